"""How often the 95% intervals of gaussian and ksg hold the truth in 200 draws, and their width."""

import itertools
import statistics

from harness import Bench, print_table

MEASURES_TIME = False
SPEC = """
name = "intervals"
seed = 1
repeats = 200
samples = {rows}
source = {{ use = "gaussian", rho = {rho}, dim = {columns} }}
estimator = {{ use = "{estimator}" }}
"""


def judge(bench: Bench, estimator: str, columns: int, rows: int, rho: float) -> list[str]:
    """The share of intervals that hold the truth, and their width in standard deviations."""
    draws = bench.run_spec(SPEC.format(estimator=estimator, columns=columns, rows=rows, rho=rho))
    value, low, high, truth = (
        [float(draw[key]) for draw in draws] for key in ("value", "low", "high", "truth")
    )
    held = statistics.mean(a <= t <= b for a, t, b in zip(low, truth, high, strict=True))
    width = (statistics.mean(high) - statistics.mean(low)) / statistics.stdev(value)
    return [bench.target(f"{held:.1%}", held >= 0.9), bench.target(f"{width:.1f}", width <= 6)]


def run(bench: Bench) -> None:
    print_table(
        ["Columns", "Rows", "ρ", "`gaussian` holds", "Width", "`ksg` holds", "Width"],
        (
            [f"{columns}×{columns}", f"{rows:,}", rho]
            + judge(bench, "gaussian", columns, rows, rho)
            + judge(bench, "ksg", columns, rows, rho)
            for columns, rows, rho in itertools.product((1, 2), (1000, 10_000), (0.0, 0.4, 0.8))
        ),
    )
