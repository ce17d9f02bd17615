"""Python and the command line give equal values for one seed, in every job."""

import dataclasses
import io
import json
import math
import re
import shlex
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import leaklab

pytestmark = pytest.mark.filterwarnings("ignore::leaklab.Warning")

SPEC = """
    repeats = 2
    samples = 500
    [source]
    use = "gaussian"
    rho = [0.3, 0.9]
    [mechanism]
    use = "laplace"
    scale = 0.5
    [[estimator]]
    use = "ksg"
    k = [3, 5]
    [[measure]]
    use = "distortion"
"""
AS_DICT = {
    "repeats": 2,
    "samples": 500,
    "source": {"use": "gaussian", "rho": np.array([0.3, 0.9])},
    "mechanism": {"use": "laplace", "scale": 0.5},
    "estimator": [{"use": "ksg", "k": [3, 5]}],
    "measure": "distortion",
}
RELEASE = """
    source = { use = "table", path = "people.csv", secret = ["sex"], data = ["age", "hours"] }
    mechanism = { use = "generalize", k = 100 }
"""


def as_json(value):
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def fields_of(result, like):
    return {key: as_json(getattr(result, key)) for key in like}


def exported(cli, file):
    return pd.read_csv(io.StringIO(cli("export", file).stdout), float_precision="round_trip")


def test_every_command_has_a_function(cli):
    commands = set(re.findall(r"^  (\w+) ", cli("--help").stdout, re.MULTILINE))
    methods = {"compare", "export", "report"}
    assert methods <= set(dir(leaklab.Results))
    assert commands - methods - set(leaklab.__all__) == {"completion"}


@pytest.mark.parametrize("estimator", ["auto", "ksg", "histogram"])
def test_mi(cli, people, estimator):
    flags = shlex.split("--a age,hours --b sex --seed 7 --unit bits --json")
    printed = json.loads(cli("mi", "people.csv", *flags, "--estimator", estimator).stdout)
    asked = {"estimator": estimator, "seed": 7, "unit": "bits"}
    by_name = leaklab.mi(["age", "hours"], "sex", data="people.csv", **asked)
    in_memory = leaklab.mi(people[["age", "hours"]], people["sex"], **asked)
    assert fields_of(by_name, printed) == fields_of(in_memory, printed) == printed
    assert set(printed) <= {field.name for field in dataclasses.fields(leaklab.Finding)}


def test_mi_given_with_a_test(cli, people):
    flags = "--a hours --b income --given job --estimator ksg --set k=5 --permutations 19 --json"
    printed = json.loads(cli("mi", "people.csv", *flags.split()).stdout)
    found = leaklab.mi(people.hours, people.income, people.job, "ksg", permutations=19, k=5)
    assert fields_of(found, printed) == printed


@pytest.mark.parametrize(
    ("flags", "ask"),
    [
        ("--each --b sex", lambda t, **k: leaklab.each(t, "sex", **k)),
        ("--each --pairs --b sex", lambda t, **k: leaklab.each(t, "sex", pairs=True, **k)),
        ("--select 2 --b sex", lambda t, **k: leaklab.select(t, "sex", 2, **k)),
        ("--matrix", lambda t, **k: leaklab.matrix(t, long=True, **k)),
    ],
)
def test_many_questions(cli, people, flags, ask):
    more = shlex.split("--estimator histogram --permutations 9 --json")
    printed = json.loads(cli("mi", "people.csv", *flags.split(), *more).stdout)
    frame = ask(people, estimator="histogram", permutations=9)
    assert list(frame.iloc[:, 0]) == [" + ".join(row["a"]) for row in printed]
    for key in ("value", "low", "high", "p_value", "p_adjusted", "rows"):
        assert list(map(as_json, frame[key])) == [row[key] for row in printed]


def test_transfer(cli, people):
    flags = shlex.split("--from age --to hours --history 2 --lag 3 --permutations 9 --json")
    printed = json.loads(cli("transfer", "people.csv", *flags).stdout)
    found = leaklab.transfer(people.age, people.hours, 2, 3, permutations=9)
    assert fields_of(found, printed) == printed


def test_run_export_and_load(cli, write):
    cli("run", write("spec.toml", SPEC), "--out", "theirs.h5")
    theirs = exported(cli, "theirs.h5")
    keys = ["cell", "metric", "value", "low", "high", "truth", "source.rho"]
    for ours in (leaklab.run("spec.toml"), leaklab.run(AS_DICT), leaklab.load("theirs.h5")):
        assert list(ours.frame.columns) == list(theirs.columns)
        pd.testing.assert_frame_equal(
            ours.frame[keys], theirs[keys], check_exact=True, check_dtype=False
        )
    assert leaklab.run(AS_DICT, out="theirs.h5").computed == 0
    for name in ("csv", "json"):
        ours = leaklab.load("theirs.h5").export(f"ours.{name}").read_text()
        assert ours == cli("export", "theirs.h5", "--format", name).stdout


def test_compare_report_and_merge(cli, write):
    write("spec.toml", SPEC)
    for part in (1, 2):
        leaklab.run("spec.toml", f"{part}.h5", shard=(part, 2))
    cli("merge", "1.h5", "2.h5", "--out", "theirs.h5")
    ours = leaklab.merge(["1.h5", "2.h5"], "ours.h5")
    assert exported(cli, "ours.h5").equals(exported(cli, "theirs.h5"))
    assert repr(ours.compare()) == cli("compare", "ours.h5").stdout.rstrip()
    pooled = cli("compare", "ours.h5", "--by", "source.rho", "--format", "markdown").stdout
    assert ours.compare(by="source.rho").to_markdown() == pooled
    cli("report", "ours.h5", "--out", "theirs.html")
    assert ours.report("ours.html").read_bytes() == Path("theirs.html").read_bytes()
    cli("report", "ours.h5", "--out", "theirs.html", "--budgets", "0.125")
    page = ours.report("ours.html", budgets=[0.125]).read_text()
    assert page == Path("theirs.html").read_text()
    assert '"budgets":[0.125]' in page


def test_a_report_has_the_mean_and_range_of_learning_curves():
    mine = {"use": "mine", "width": 8, "folds": 2}
    results = leaklab.run({"samples": 300, "repeats": 3, "source": "gaussian", "estimator": mine})
    page = results.report("curves.html").read_text()
    curves = json.loads(re.search(r'id="results">(.*?)</script>', page)[1])["curves"]
    ((*_, epochs, mean, least, most, counts),) = (c for c in curves if c[2] == "leakage.validation")
    stored = results.curves.query("curve == 'leakage.validation'")
    by_repeat = stored.pivot_table(index="x", columns="repeat", values="y")
    assert counts == list(by_repeat.loc[epochs].count(axis=1))
    held = by_repeat.ffill().loc[epochs]
    for drawn, how in [(mean, "mean"), (least, "min"), (most, "max")]:
        assert drawn == pytest.approx(list(held.agg(how, axis=1)), abs=1e-6)


def test_release_and_apply(cli, write):
    """Noise comes from the system, so the mechanism here has none."""
    flags = shlex.split("--keep-order --out theirs.csv --save-fit theirs.fit --max-leakage 0.2")
    statement = cli("release", write("release.toml", RELEASE), *flags).stdout
    ours = leaklab.release(spec="release.toml", max_leakage=0.2, keep_order=True, out="ours.csv")
    assert ours.statement == statement.replace("theirs.csv", "ours.csv").rstrip()
    assert Path("ours.csv").read_text() == Path("theirs.csv").read_text()
    assert ours.fit == Path("theirs.fit").read_bytes()
    cli("apply", "theirs.fit", "people.csv", "--keep-order", "--carry", "job", "--out", "again.csv")
    again = leaklab.apply(ours.fit, "people.csv", keep_order=True, carry="job").table
    pd.testing.assert_frame_equal(again.astype(str), pd.read_csv("again.csv", dtype=str))
    pd.testing.assert_frame_equal(again.drop(columns="job"), ours.table)


def test_certificate_and_exposure(cli, write):
    spec = RELEASE.replace('"hours"] }', '"hours"], known = ["job"] }')
    flags = shlex.split("--out theirs.csv --max-leakage 0.3 --certify --json")
    printed = json.loads(cli("release", write("release.toml", spec), *flags).stdout)
    ours = leaklab.release(spec="release.toml", max_leakage=0.3, certify=True)
    assert vars(ours.certificate).items() <= printed["certificate"].items()
    assert list(ours.exposure) == list(printed["exposure"])
    for name, figure in printed["exposure"].items():
        assert fields_of(ours.exposure[name], figure) == figure
    assert ours.exposure["added"].about == "sex, given job"
    assert leaklab.apply(ours, "people.csv").certificate == ours.certificate


def test_query_and_ledger(cli, people):
    """At so large an epsilon a count has no noise, but once in 1e21 draws."""
    flags = shlex.split("--count --by sex --groups F,M --where age>40 --epsilon 50 --json")
    asked = {"count": True, "by": "sex", "groups": ["F", "M"], "where": "age>40", "epsilon": 50}
    book = shlex.split("--ledger theirs.ledger --budget 50.3")
    printed = json.loads(cli("query", "people.csv", *flags, *book).stdout, parse_float=Decimal)
    answer = leaklab.query(people, ledger="ours.ledger", budget=50.3, **asked)
    assert fields_of(answer, printed) == printed
    assert answer.value == people[people.age > 40].sex.value_counts().sort_index().tolist()
    preview = json.loads(cli("query", "people.csv", *flags, "--dry-run").stdout)
    assert fields_of(leaklab.query("people.csv", dry_run=True, **asked), preview) == preview
    printed = json.loads(cli("ledger", "ours.ledger", "--json").stdout, parse_float=Decimal)
    assert fields_of(leaklab.ledger("ours.ledger"), printed) == printed


def test_plan(cli, people, write):
    write("plan.toml", "epsilon = 100\n[[statistic]]\ncount = true\n")
    printed = json.loads(cli("query", "people.csv", "--plan", "plan.toml", "--json").stdout)
    for plan in ("plan.toml", [{"count": True}]):
        answers = leaklab.query(people, plan=plan, epsilon=100)
        assert answers.statistics[0].value == printed["statistics"][0]["value"] == 2000


def test_audit(cli):
    flags = shlex.split("laplace --set scale=0.5 --claim 1 --draws 20000 --seed 3 --json")
    printed = json.loads(cli("audit", *flags, status=1).stdout)
    found = leaklab.audit("laplace", 1, draws=20_000, seed=3, scale=0.5)
    assert fields_of(found, printed) == printed


def test_plugins(cli):
    listed = re.findall(r"^ *(\w+/\w+) ", cli("plugins", "list").stdout, re.MULTILINE)
    ours = leaklab.plugins()
    assert list(ours["kind"] + "/" + ours["name"]) == listed
    file = leaklab.new_plugin("source", "coin") / "coin.py"
    assert repr(leaklab.check_plugin(file)) == cli("plugins", "check", file).stdout.rstrip()
