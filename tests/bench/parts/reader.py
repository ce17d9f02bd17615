"""Loading and streaming CSV beside pandas.read_csv, in CPU seconds on one thread."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from harness import BUILD, Bench, execute, print_table

BLOCK_ROWS = 100_000


@dataclass(frozen=True)
class Reading:
    seconds: float
    totals: list[float]  # the rows, then each column's sum
    megabytes: float = 0


def people(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "age": random.integers(18, 90, rows),
            "sex": random.choice(["Female", "Male"], rows),
            "job": random.choice([f"occupation-{i}" for i in range(40)], rows),
            "income": random.lognormal(10, 1, rows).round(2),
            "weight": random.integers(10_000, 1_000_000, rows),
            "x": random.normal(size=rows),
            "y": random.normal(size=rows),
        }
    )


def write(path: Path, table: pd.DataFrame, copies: int = 1) -> Path:
    block = table.to_csv(index=False, header=False)
    with path.open("w") as file:
        file.write(",".join(table.columns) + "\n")
        for _ in range(copies):
            file.write(block)
    return path


def ours(mode: str, path: Path, columns: list[str]) -> Reading:
    done = execute(BUILD / "bench" / "time-reader", mode, path, *columns)
    *totals, kilobytes = map(float, done.stdout.split())
    return Reading(done.cpu_seconds, totals, kilobytes * 1024 / 1e6)


def peer(path: Path, columns: list[str]) -> Reading:
    start = time.process_time()
    table = pd.read_csv(path, usecols=columns or None)
    seconds = time.process_time() - start
    totals = [float(len(table))]
    for name in columns or table.columns:
        numeric = pd.api.types.is_numeric_dtype(table[name])
        values = table[name] if numeric else pd.factorize(table[name], sort=True)[0]
        totals.append(float(values.sum()))
    return Reading(seconds, totals)


def race(mode: str, path: Path, columns: list[str]) -> tuple[Reading, Reading]:
    """The quicker of two runs each, after checking that both read the same values."""
    runs = [(ours(mode, path, columns), peer(path, columns)) for _ in range(2)]
    np.testing.assert_allclose(runs[0][0].totals, runs[0][1].totals, rtol=1e-8, atol=1e-6)
    mine, theirs = (min(side, key=lambda run: run.seconds) for side in zip(*runs, strict=True))
    return mine, theirs


def speed(bench: Bench, mine: Reading, theirs: Reading) -> list[str]:
    ratio = theirs.seconds / mine.seconds
    cell = bench.target(f"{ratio:.1f}×", ratio > 1)
    return [f"{mine.seconds:.2f}", f"{theirs.seconds:.2f}", cell]


def load(bench: Bench, work: str, path: Path, columns: list[str], lean: bool) -> list[str]:
    mine, theirs = race("load", path, columns)
    share = mine.megabytes / (8e-6 * mine.totals[0] * (len(mine.totals) - 1))
    memory = f"{mine.megabytes:.0f} MB, {share:.2f}× the columns"
    return [
        f"{work} ({path.stat().st_size / 1e6:.0f} MB)",
        *speed(bench, mine, theirs),
        bench.target(memory, share <= 2 or not lean),
    ]


def cases(bench: Bench) -> Iterator[list[str]]:
    path = bench.scratch / "table.csv"
    block = people(BLOCK_ROWS)
    write(path, block, 130)
    yield load(bench, "Load 13 million rows, all 7 columns", path, [], True)
    yield load(bench, "Load 2 of those columns", path, ["sex", "income"], True)

    few = ours("stream", write(path, block), ["income"])
    mine, theirs = race("stream", write(path, block, 100), ["income"])
    memory = f"{mine.megabytes:.0f} MB; {few.megabytes:.0f} MB at 100,000 rows"
    yield [
        "Stream 1 column of 10 million rows",
        *speed(bench, mine, theirs),
        bench.target(memory, mine.megabytes < few.megabytes + 2),
    ]

    random = np.random.default_rng(2)
    wide = pd.DataFrame(random.normal(size=(500, 5000)).round(6)).add_prefix("gene")
    yield load(bench, "Load 4,000 rows of 5,000 columns", write(path, wide, 8), [], True)
    names = pd.DataFrame({"name": [f"user-{i:x}" for i in random.integers(0, 2**40, 1_000_000)]})
    yield load(bench, "Worst case: a million different texts", write(path, names), [], False)
    path.unlink()


def run(bench: Bench) -> None:
    print_table(["Work", "leaklab, s", "pandas, s", "Faster", "Peak memory"], cases(bench))
