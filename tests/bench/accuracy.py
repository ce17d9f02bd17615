"""What the accuracy parts share: the tolerances, and `leaklab mi` on a draw from a law."""

from typing import Any

import numpy as np
from harness import Bench
from laws import Array, Law

ROWS = 10_000


def solved(value: float, truth: float) -> bool:
    return abs(value - truth) <= max(0.1 * truth, 0.03)


def close(value: float, truth: float) -> bool:
    return abs(value - truth) <= max(0.05 * truth, 0.02)


def named_columns(prefix: str, side: Array, categories: tuple[int, ...]) -> dict[str, list[object]]:
    return {
        f"{prefix}{i}": [f"c{int(x)}" for x in column] if i in categories else column.tolist()
        for i, column in enumerate(side.T)
    }


def estimate(bench: Bench, law: Law, seed: int, estimator: str = "auto") -> dict[str, Any]:
    first, second = law.draw(np.random.default_rng(seed), ROWS)
    a = named_columns("a", first, law.a_categories)
    b = named_columns("b", second, law.b_categories)
    return bench.mi(bench.write_csv("law.csv", a | b), a, b, "--estimator", estimator)
