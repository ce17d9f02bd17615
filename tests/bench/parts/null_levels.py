"""How often the test of conditional independence rejects a true null, and finds a real link."""

from collections.abc import Callable

import numpy as np
from estimator_timing import Array
from harness import Bench, print_table

MEASURES_TIME = False
DRAWS, ROWS, PERMUTATIONS = 400, 400, 19
POWER_DRAWS = 40

# Each makes one side from the three given columns and its noise.
Side = Callable[[Array, Array], Array]
LAWS: dict[str, Side] = {
    "their sum": lambda given, noise: given.sum(1) + 0.3 * noise,
    "a sine and a product": lambda given, noise: (
        np.sin(2 * given[:, 0]) + given[:, 1] * given[:, 2] + 0.3 * noise
    ),
    "noise that grows with their sum": lambda given, noise: np.exp(given.sum(1) / 2) * noise,
    "the exponential of their sum": lambda given, noise: np.exp(given.sum(1) + 0.3 * noise),
    "a jump and a kink": lambda given, noise: (given[:, 0] > 0) + abs(given[:, 1]) + 0.3 * noise,
    "the sign of their sum": lambda given, noise: np.sign(given.sum(1) + noise),
}


def rejected(bench: Bench, side: Side, correlation: float, draws: int) -> float:
    count = 0
    for seed in range(draws):
        random = np.random.default_rng([seed, int(correlation > 0)])
        given = random.standard_normal((ROWS, 3))
        first, other = random.standard_normal((2, ROWS))
        second = correlation * first + np.sqrt(1 - correlation**2) * other
        columns = {"a": side(given, first), "b": side(given, second)}
        table = bench.write_csv("null.csv", columns | dict(zip("cde", given.T, strict=True)))
        options = ("--given", "c,d,e", "--estimator", "ksg", "--permutations", str(PERMUTATIONS))
        count += bench.mi(table, "a", "b", *options, "--seed", str(seed))["p_value"] <= 0.05
    return count / draws


def run(bench: Bench) -> None:
    def row(name: str, side: Side) -> list[str]:
        level = rejected(bench, side, 0, DRAWS)
        power = rejected(bench, side, 0.7, POWER_DRAWS)
        return [name, bench.target(f"{level:.1%}", level <= 0.08), f"{power:.0%}"]

    print_table(
        ["Both sides follow the given columns by", "True nulls rejected", "Links found"],
        (row(name, side) for name, side in LAWS.items()),
    )
