"""`resample` on the census tables: a task at a certified budget, a fair tree, and fidelity."""

import itertools
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import fair_tree
import numpy as np
import pandas as pd
from harness import PROGRAM, Bench, execute, print_table
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

SEEDS = (1, 2, 3)
MOST_SECONDS = 60
CATEGORIES = ["PUMA", "SEX", "MSP", "HISP", "OWN_RENT", "INDP_CAT", "EDU"]
NUMBERS = ["AGEP", "PINCP"]


def adult_spec(path: Path, seed: int, settings: str) -> str:
    return (
        f'seed = {seed}\n[source]\nuse = "table"\npath = "{path}"\nsecret = ["sex"]\n'
        f'target = ["income"]\nmissing = "keep"\n[mechanism]\nuse = "resample"\n{settings}\n'
    )


def judged(bench: Bench, path: Path, seed: int, budget: float, settings: str) -> dict[str, float]:
    """On the half that the fit did not see. `prediction` scores a quarter of it, so it runs 8 times."""
    spec = adult_spec(path, seed, f"max_leakage = {budget}\n{settings}")
    spec += f'[estimator]\nuse = "bracket"\nbudget = {budget}\n'
    spec += f'[measure]\nuse = "prediction"\nlearner = "trees"\nmax_rows = {list(range(50000, 50008))}\n'
    values = defaultdict(list)
    for row in bench.run_spec(spec):
        values[row["metric"].removeprefix("leakage.")].append(float(row["value"] or "nan"))
    return {metric: float(np.mean(found)) for metric, found in values.items()}


def release(bench: Bench, spec: str, *options: object) -> tuple[dict[str, Any], float]:
    """The statement, and the CPU seconds. The table goes to released.csv."""
    path, out = bench.scratch / "release.toml", bench.scratch / "released.csv"
    path.write_text(spec)
    done = execute(PROGRAM, "release", path, "--out", out, "--json", *options)
    return json.loads(done.stdout), done.cpu_seconds


def each(values: Sequence[float], form: str = ".3f") -> str:
    return ", ".join(format(value, form) for value in values)


CELL_ALONE = "target_weight = 1\ndecode = false"
CERTIFY = "certify = true\n"


def task(bench: Bench, path: Path) -> Iterator[list[str]]:
    for budget, least in ((0.02, 0.88), (0.005, 0.86)):
        runs = [judged(bench, path, seed, budget, CERTIFY + CELL_ALONE) for seed in SEEDS]
        certified, areas = ([run[metric] for run in runs] for metric in ("certified", "auc"))
        spec = adult_spec(path, SEEDS[0], CELL_ALONE)
        seconds = release(bench, spec, "--max-leakage", budget, "--certify")[1]
        rows = judged(bench, path, SEEDS[0], budget, CERTIFY)
        yield [
            str(budget),
            bench.target(each(certified, ".4f"), max(certified) <= budget),
            bench.target(f"{each(areas)} (mean at least {least})", bool(np.mean(areas) >= least)),
            f"{rows['auc']:.3f}",
            bench.target(f"{seconds:.0f}", seconds <= MOST_SECONDS),
        ]


def against_tree(bench: Bench, path: Path) -> Iterator[list[str]]:
    """Each side shows the best accuracy in its sweep that is certified within the gap."""
    rows = fair_tree.Rows.of(pd.read_csv(path), "income", "sex")
    trees = [list(fair_tree.trials(rows, seed)) for seed in SEEDS]
    ours = [
        [
            (run["certified_gap"], run["accuracy"])
            for budget in (0.0007, 0.0015, 0.003)
            for run in [judged(bench, path, seed, budget, CELL_ALONE)]
        ]
        for seed in SEEDS
    ]
    blind = max(rows.target.mean(), 1 - rows.target.mean())
    for limit in (0.05, 0.1):
        mine, theirs = (
            [max([blind] + [score for gap, score in sweep if gap <= limit]) for sweep in sweeps]
            for sweeps in (ours, trees)
        )
        met = bool(np.mean(mine) >= np.mean(theirs))
        yield [str(limit), bench.target(each(mine), met), each(theirs)]


def variation(real: pd.DataFrame, made: pd.DataFrame, width: int) -> float:
    def distance(columns: list[str]) -> float:
        shares = [table.value_counts(columns, normalize=True) for table in (real, made)]
        return float(shares[0].sub(shares[1], fill_value=0).abs().sum() / 2)

    return float(np.mean([distance(list(c)) for c in itertools.combinations(CATEGORIES, width)]))


def coefficients(table: pd.DataFrame) -> Any:
    """Of being a woman, a bachelor's degree or more, and marriage, with age held fixed."""
    terms = [table.SEX == "2", table.EDU.astype(int) >= 9, table.MSP.isin(["1", "2"]), table.AGEP]
    design = np.column_stack([*terms, np.ones(len(table))]).astype(float)
    return np.linalg.lstsq(design, table.PINCP.to_numpy(float))[0][:3]


def resemblance(real: pd.DataFrame, made: pd.DataFrame) -> float:
    kappas = [cohen_kappa_score(real[name], made[name]) for name in CATEGORIES]
    return float(np.mean(kappas + [spearmanr(real[name], made[name])[0] for name in NUMBERS]))


def read_survey(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table[table.PINCP != "N"].astype(dict.fromkeys(NUMBERS, float)).reset_index(drop=True)


def release_survey(bench: Bench, table: pd.DataFrame, seed: int) -> tuple[dict[str, Any], float]:
    table[[*CATEGORIES, *NUMBERS, "RAC1P"]].to_csv(bench.scratch / "survey.csv", index=False)
    types = ", ".join(f'{name} = "categorical"' for name in [*CATEGORIES, "RAC1P"])
    spec = (
        f'seed = {seed}\n[source]\nuse = "table"\npath = "survey.csv"\nsecret = ["RAC1P"]\n'
        f'types = {{ {types} }}\n[mechanism]\nuse = "resample"\n'
    )
    return release(bench, spec, "--max-leakage", 0.05, "--keep-order")


def survey(bench: Bench, real: pd.DataFrame) -> Iterator[list[str]]:
    for seed in SEEDS:
        statement, seconds = release_survey(bench, real, seed)
        made = read_survey(bench.scratch / "released.csv")
        singly, pairs = variation(real, made, 1), variation(real, made, 2)
        errors = coefficients(made) / coefficients(real) - 1
        alike = resemblance(real, made)
        yield [
            str(seed),
            f"{statement['leakage']['high']:.4f}",
            bench.target(f"{singly:.4f}", singly <= 0.015),
            bench.target(f"{pairs:.4f}", pairs <= 0.04),
            bench.target(each(errors, "+.0%"), max(abs(errors)) <= 0.15),
            bench.target(f"{alike:.3f}", alike >= 0.4),
            bench.target(f"{seconds:.0f}", seconds <= MOST_SECONDS),
        ]


def membership(bench: Bench, real: pd.DataFrame) -> Iterator[list[str]]:
    """A random fifth of the rows is kept out of the release, as the control."""
    for seed in SEEDS:
        control = real.sample(frac=0.2, random_state=seed)
        release_survey(bench, real.drop(control.index), seed)
        files = [bench.scratch / f"{name}.csv" for name in ("survey", "released", "control")]
        control[[*CATEGORIES, *NUMBERS, "RAC1P"]].to_csv(files[2], index=False)
        risk = json.loads(bench.leaklab("assess", *files[:2], "--control", files[2], "--json"))
        low, value, high = (risk["membership"][part] for part in ("low", "value", "high"))
        yield [str(seed), bench.target(f"{value:.3f} [{low:.3f}, {high:.3f}]", low <= 0)]


def run(bench: Bench) -> None:
    if path := os.environ.get("LEAKLAB_CENSUS"):
        header = ["Budget", "Certified", "AUC of the cell", "AUC of new rows", "CPU, s"]
        print_table(header, task(bench, Path(path).resolve()))
        header = ["Certified gap", "Accuracy of `resample`", "Of the fair tree"]
        print_table(header, against_tree(bench, Path(path).resolve()))
    else:
        print("\nSet LEAKLAB_CENSUS to the UCI Adult table, with a header, for the task.")
    if path := os.environ.get("LEAKLAB_ACS"):
        real = read_survey(Path(path))
        header = ["Seed", "Leakage", "Singly", "In pairs", "Sex, degree, marriage", "Resemblance"]
        print_table([*header, "CPU, s"], survey(bench, real))
        print_table(["Seed", "Membership risk"], membership(bench, real))
    else:
        print("\nSet LEAKLAB_ACS to national2019.csv of NIST's SDNist, for fidelity.")
