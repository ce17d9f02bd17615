"""`leaklab.assess` on frames gives what the command line gives on their files."""

import dataclasses
import hashlib
import json
import math
from pathlib import Path

import pytest

import leaklab


@pytest.fixture
def tables(people):
    made = {"o": people[:800], "r": people[600:1400], "c": people[1400:]}
    for name, table in made.items():
        table.to_csv(f"{name}.csv", index=False)
    return made.values()


def test_it_equals_the_command_line(tables, cli):
    found = leaklab.assess(*tables, secret="income", known=["age", "hours"], target="sex", seed=3)
    flags = ["--secret", "income", "--known", "age,hours", "--target", "sex", "--seed", 3]
    printed = cli("assess", "o.csv", "r.csv", "--control", "c.csv", "--json", *flags).stdout
    assert dataclasses.asdict(found) == json.loads(printed) | {"text": found.text}
    assert found.membership.found
    assert "model_auc" in found.fidelity


def test_with_no_control_a_risk_is_unknown(tables):
    original, released, _ = tables
    found = leaklab.assess(original, released, executor="in_process", record="page.html")
    assert math.isnan(found.membership.value)
    assert found.membership.found is None
    assert "of the table in memory" in Path("page.html").read_text()


def test_a_release_of_a_frame_has_a_record(people):
    noise = {"use": "laplace", "scale": 20}
    leaklab.release(people, "sex", noise, data=["age"], out="out.csv", record="page.html")
    digest = hashlib.blake2b(Path("out.csv").read_bytes(), digest_size=16).hexdigest()
    assert digest in Path("page.html").read_text()
    leaklab.release(people, "sex", noise, data=["age"], record="page.html")
    assert "none was written" in Path("page.html").read_text()


def test_bad_input_names_the_table(tables):
    original, released, control = tables
    with pytest.raises(leaklab.Error, match='the control lacks the column "age"'):
        leaklab.assess(original, released, control.drop(columns="age"))
