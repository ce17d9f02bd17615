"""What `leaklab assess` finds of copied rows, how often it accuses falsely, and its time."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import PROGRAM, ROOT, Bench, execute, print_table

RISKS = ("membership", "singling_out", "linkability", "inference")
SHARES = (0.02, 0.05, 0.2, 1.0)
JITTER = 0.05  # of each number, in standard deviations
ROWS, SEEDS = 5000, 3
NULL_DRAWS = 100
MOST_GROWTH = 15
CENSUS = Path(os.environ.get("LEAKLAB_CENSUS", ROOT.parent / "shared/data/adult.csv"))

Law = Callable[[int, np.random.Generator], pd.DataFrame]


def normal(width: int) -> Law:
    def draw(rows: int, random: np.random.Generator) -> pd.DataFrame:
        values = random.standard_normal((rows, width)) + 0.5 * random.standard_normal((rows, 1))
        return pd.DataFrame(values.round(5)).add_prefix("x")

    return draw


def mixed(rows: int, random: np.random.Generator) -> pd.DataFrame:
    """Whole and skewed numbers, one with gaps, and categories, all tied by one factor."""
    table = normal(12)(rows, random)
    table["x0"] = (40 + 12 * table["x0"]).round()
    table["x1"] = np.exp(10 + table["x1"]).round(2)
    table["x2"] = table["x2"].where(random.random(rows) > 0.1)
    for column, levels in zip(table.columns[6:], (2, 2, 3, 5, 8, 20), strict=True):
        codes = np.digitize(table[column], np.linspace(-2, 2, levels + 1)[1:-1])
        table[column] = np.char.add("c", codes.astype(str))
    return table


def coarse(rows: int, random: np.random.Generator) -> pd.DataFrame:
    return (normal(5)(rows, random) / 1.5).round()


def laws() -> dict[str, Law]:
    found = {"6 numbers": normal(6), "30 numbers": normal(30), "12 mixed": mixed}
    if CENSUS.exists():
        census = pd.read_csv(CENSUS, dtype={"native-country": str}, keep_default_na=False)
        found["census"] = lambda rows, random: census.sample(rows, random_state=random)
        found["census less `fnlwgt`"] = lambda rows, random: found["census"](rows, random).drop(
            columns="fnlwgt"
        )
    return found


def write_tables(
    bench: Bench, law: Law, sizes: tuple[int, int, int], share: float, seed: int
) -> list[object]:
    """The arguments for an original, a control and a release of these sizes."""
    random = np.random.default_rng(seed)
    rows = law(sum(sizes), random)
    original, control = rows[: sizes[0]], rows[sizes[0] : sizes[0] + sizes[1]]
    copies = original[: round(share * sizes[2])].copy()
    for column in copies.select_dtypes("number"):
        noise = JITTER * original[column].std() * random.standard_normal(len(copies))
        copies[column] = (copies[column] + noise).round(5)
    fresh = rows[sizes[0] + sizes[1] + len(copies) :]
    released = pd.concat([part for part in (copies, fresh) if len(part)])
    tables = {"o": original, "r": released.sample(frac=1, random_state=random), "c": control}
    for name, table in tables.items():
        table.to_csv(bench.scratch / f"{name}.csv", index=False)
    return [bench.scratch / "o.csv", bench.scratch / "r.csv", "--control", bench.scratch / "c.csv"]


def assess(bench: Bench, law: Law, sizes: tuple[int, int, int], share: float, seed: int) -> Any:
    files = write_tables(bench, law, sizes, share, seed)
    return json.loads(bench.leaklab("assess", *files, "--json", "--seed", seed))


def copies_found(bench: Bench, name: str, law: Law) -> list[str]:
    row, last = [name], 0.0
    for share in SHARES:
        runs = [assess(bench, law, (ROWS,) * 3, share, seed)["membership"] for seed in range(SEEDS)]
        value, low = np.mean([run["value"] for run in runs]), min(run["low"] for run in runs)
        row.append(bench.target(f"{value:.3f} ({low:.3f})", low > 0 and value > last))
        last = float(value)
    return row


def false_accusations(bench: Bench) -> Iterator[list[str]]:
    cases = {"5 coarse": coarse} | laws()
    for name, sizes in [
        ("6 numbers", (500, 500, 500)),
        ("12 mixed", (1000, 200, 1000)),
        ("5 coarse", (300, 1000, 2000)),
        ("census", (1000, 500, 500)),
    ]:
        if name not in cases:
            continue
        runs = [assess(bench, cases[name], sizes, 0, seed) for seed in range(NULL_DRAWS)]
        accused = np.array([[run[risk]["low"] > 0 for risk in RISKS] for run in runs])
        share = accused.any(axis=1).mean()
        counts = map(str, accused.sum(axis=0))
        yield [name, str(sizes), *counts, bench.target(f"{share:.1%}", share <= 0.05)]


def growth(bench: Bench, name: str) -> list[str]:
    seconds = []
    for rows in (10_000, 100_000):
        files = write_tables(bench, laws()[name], (rows,) * 3, 0.02, 1)
        run = execute(PROGRAM, "assess", *files, "--json", "--jobs", 1, one_core=True)
        seconds.append(run.cpu_seconds)
    small, large = seconds
    found = json.loads(run.stdout)["membership"]
    return [
        name,
        f"{small:.1f}",
        bench.target(f"{large:.1f}", large < 60),
        bench.target(f"{large / small:.1f}×", large <= MOST_GROWTH * small),
        bench.target(f"{found['value']:.3f} ({found['low']:.3f})", found["low"] > 0),
    ]


def print_copies(bench: Bench) -> None:
    header = ["Table", *(f"{share:.0%} copied" for share in SHARES)]
    print_table(header, (copies_found(bench, name, law) for name, law in laws().items()))


def print_accusations(bench: Bench) -> None:
    header = ["Table", "Original, control, release", *RISKS, "Any (at most 5%)"]
    print_table(header, false_accusations(bench))


def print_growth(bench: Bench) -> None:
    header = ["Table", "10,000 rows, s", "100,000 rows, s", "Growth", "2% copied"]
    print_table(header, (growth(bench, name) for name in ("6 numbers", "12 mixed", "30 numbers")))


def run(bench: Bench) -> None:
    print_copies(bench)
    print_accusations(bench)
    print_growth(bench)
