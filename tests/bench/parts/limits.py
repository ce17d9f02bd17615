"""Where gaussian, cca, histogram and ksg fail: means of five draws of 10,000 rows, in nats."""

import math
import statistics
from collections.abc import Callable

import numpy as np
from estimator_timing import Array
from harness import Bench, print_table

MEASURES_TIME = False
ROWS = 10_000
Law = Callable[[np.random.Generator], tuple[Array, Array]]

METHODS = {
    "`gaussian`": ["--estimator", "gaussian"],
    "`cca`": ["--estimator", "cca"],
    "`histogram`": ["--estimator", "histogram"],
    "`ksg`": ["--estimator", "ksg"],
    "`ksg`, ranks": ["--estimator", "ksg", "--set", 'preprocess="rank"'],
}


def normal(rho: float, columns: int = 1, linked: int = 1) -> Law:
    """The first `linked` columns of the two sides are pairs with correlation `rho`."""

    def draw(random: np.random.Generator) -> tuple[Array, Array]:
        a, noise = random.standard_normal((2, ROWS, columns))
        weights = rho * (np.arange(columns) < linked)
        return a, weights * a + np.sqrt(1 - weights**2) * noise

    return draw


def heavy_tailed(random: np.random.Generator) -> tuple[Array, Array]:
    a, b = normal(0.8)(random)
    return np.exp(4 * a), b


def folded(random: np.random.Generator) -> tuple[Array, Array]:
    """A coin decides the sign of a positive column, which adds no information."""
    a, b = normal(0.8)(random)
    return random.choice([-1, 1], a.shape) * np.exp(a / 2), b


def independent_lattice(random: np.random.Generator) -> tuple[Array, Array]:
    a, b = normal(0)(random)
    return np.round(20 * a), np.round(20 * b)


def pair_nats(rho: float) -> float:
    return -math.log(1 - rho**2) / 2


LAWS: list[tuple[str, Law, float]] = [
    ("Gaussian, ρ = 0.8", normal(0.8), pair_nats(0.8)),
    ("The same, A → exp(4A)", heavy_tailed, pair_nats(0.8)),
    ("The same, A → ±exp(A/2)", folded, pair_nats(0.8)),
    ("Gaussian, 5 nats", normal(math.sqrt(1 - math.exp(-10))), 5),
    ("Gaussian, 10 nats", normal(math.sqrt(1 - math.exp(-20))), 10),
    ("Independent, rounded to 0.05", independent_lattice, 0),
    *(
        (f"{columns}×{columns}, two pairs at ρ = 0.8", normal(0.8, columns, 2), 2 * pair_nats(0.8))
        for columns in (2, 3, 5, 25)
    ),
]


def means(bench: Bench, law: Law) -> list[str]:
    """A mean is marked with † if every draw came with a warning."""
    found: dict[str, list[tuple[float, bool]]] = {method: [] for method in METHODS}
    for seed in range(5):
        a, b = (
            {f"{prefix}{i}": column for i, column in enumerate(side.T)}
            for prefix, side in zip("ab", law(np.random.default_rng(seed)), strict=True)
        )
        table = bench.write_csv("law.csv", a | b)
        for method, options in METHODS.items():
            result = bench.mi(table, a, b, *options)
            found[method].append((result["value"], bool(result["warnings"])))
    return [
        f"{statistics.mean(value for value, _ in draws):.3f}"
        + (" †" if all(warned for _, warned in draws) else "")
        for draws in found.values()
    ]


def run(bench: Bench) -> None:
    print_table(
        ["Law", "Truth", *METHODS],
        ([name, f"{truth:.3f}", *means(bench, law)] for name, law, truth in LAWS),
    )
