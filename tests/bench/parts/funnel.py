"""neural_funnel on two Gaussian columns, and a release of the census table."""

import json
import math
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from harness import PROGRAM, Bench, execute, print_table
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

# Budget: the exact utility of the best linear encoder, and of plain noise.
EXACT = {0.05: (1.8087, 0.1250), 0.1: (1.8705, 0.2533), 0.2: (1.9990, 0.5226)}
REPEATS = 3
UNSEEN_ROWS = 8000


def two_columns(bench: Bench) -> Iterator[list[str]]:
    c = 0.9 / math.sqrt(2)
    rows = bench.run_spec(f"""
        name = "two-columns"
        samples = 20000
        repeats = {REPEATS}
        source = {{ use = "gaussian", covariance = [[1, {c}, {c}], [{c}, 1, 0], [{c}, 0, 1]] }}
        mechanism = {{ use = "neural_funnel", max_leakage = {list(EXACT)} }}
        estimator = {{ use = "bracket" }}
    """)
    for budget, (linear, plain) in EXACT.items():
        own = [row for row in rows if float(row["mechanism.max_leakage"]) == budget]
        leakage = max(float(row["high"]) for row in own if row["metric"] == "leakage")
        utility = min(float(row["low"]) for row in own if row["metric"] == "utility")
        yield [
            str(budget),
            bench.target(f"{leakage:.3f}", leakage <= budget),
            bench.target(f"{utility:.3f} ({utility / linear:.0%})", utility >= 0.9 * linear),
            f"{linear:.4f}",
            f"{plain:.4f}",
        ]


def release(bench: Bench, people: pd.DataFrame, *options: object) -> tuple[pd.DataFrame, float]:
    """The released rows, in their order, and the command's seconds."""
    table, spec, out = (bench.scratch / name for name in ("people.csv", "release.toml", "out.csv"))
    people.to_csv(table, index=False)
    spec.write_text(f"""
        name = "census"
        mechanism = {{ use = "neural_funnel", keep = "target", max_leakage = 0.02 }}
        [source]
        use = "table"
        path = {json.dumps(str(table))}
        secret = ["sex"]
        target = ["income"]
        missing = "keep"
    """)
    finished = execute(PROGRAM, "release", spec, "--out", out, "--keep-order", *options)
    return pd.read_csv(out), finished.wall_seconds


def boosted_score(released: pd.DataFrame, label: pd.Series, scoring: str) -> float:
    folds = StratifiedKFold(5, shuffle=True, random_state=1)
    model = HistGradientBoostingClassifier(random_state=1)
    return float(cross_val_score(model, released, label, cv=folds, scoring=scoring).mean())


def judge(bench: Bench, people: pd.DataFrame, released: pd.DataFrame, seconds: float) -> list[str]:
    majority = people["sex"].value_counts(normalize=True).max()
    points = 100 * (boosted_score(released, people["sex"], "accuracy") - majority)
    area = boosted_score(released, people["income"], "roc_auc")
    return [
        bench.target(f"{points:+.1f}", points <= 3),
        bench.target(f"{area:.3f}", area >= 0.87),
        bench.target(f"{seconds:.0f}", seconds < 300),
    ]


def census(bench: Bench, path: Path) -> Iterator[list[str]]:
    people = pd.read_csv(path, keep_default_na=False)
    yield [f"all {len(people):,} rows", *judge(bench, people, *release(bench, people))]

    # A release does not say which rows its fit saw, so here some are kept from it altogether.
    unseen = people.sample(UNSEEN_ROWS, random_state=1)
    fit = bench.scratch / "census.fit"
    _, fitting = release(bench, people.drop(unseen.index), "--save-fit", fit)
    released, applying = release(bench, unseen, "--load-fit", fit)
    yield [f"{UNSEEN_ROWS:,} unseen rows", *judge(bench, unseen, released, fitting + applying)]


def run(bench: Bench) -> None:
    print_table(
        [
            "Budget",
            f"Leakage at most, worst of {REPEATS}",
            f"Utility at least, worst of {REPEATS}",
            "Best linear",
            "Plain noise",
        ],
        two_columns(bench),
    )
    if path := os.environ.get("LEAKLAB_CENSUS"):
        print_table(
            ["Census release", "`sex`, points over the majority", "`income`, AUC", "Seconds"],
            census(bench, Path(path)),
        )
    else:
        print("\nThe census release is skipped: set LEAKLAB_CENSUS to the UCI Adult table.")
