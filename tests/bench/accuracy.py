"""What the accuracy parts share: the tolerances, and `leaklab mi` on a draw from a law."""

import json
from typing import Any

import numpy as np
import pandas as pd
from harness import PROGRAM, Bench, execute
from laws import Array, Law

ROWS = 10_000


def solved(value: float, truth: float) -> bool:
    return abs(value - truth) <= max(0.1 * truth, 0.03)


def close(value: float, truth: float) -> bool:
    return abs(value - truth) <= max(0.03 * truth, 0.01)


def named_columns(prefix: str, side: Array, categories: tuple[int, ...]) -> dict[str, Array]:
    return {
        f"{prefix}{i}": np.char.add("c", column.astype(int).astype(str))
        if i in categories
        else column
        for i, column in enumerate(side.T)
    }


def estimate(bench: Bench, law: Law, seed: int, rows: int = ROWS) -> dict[str, Any]:
    """The JSON of `auto`, and the CPU seconds that it took on one core."""
    first, second = law.draw(np.random.default_rng(seed), rows)
    a = named_columns("a", first, law.a_categories)
    b = named_columns("b", second, law.b_categories)
    path = bench.scratch / "law.parquet"
    pd.DataFrame(a | b).to_parquet(path, compression=None)
    done = execute(PROGRAM, "mi", path, "--a", "a*", "--b", "b*", "--json", "--jobs", 1)
    return {**json.loads(done.stdout), "cpu_seconds": done.cpu_seconds}
