"""auto on independent data, and how often its 95% interval holds the truth in 200 draws."""

from accuracy import estimate
from harness import Bench, print_table
from laws import INDEPENDENT_LAWS, Law
from parts.intervals import judge

MEASURES_TIME = False
GAUSSIAN_CASES = [(1, 1000, 0.0), (1, 1000, 0.4), (1, 1000, 0.8), (2, 3000, 0.8)]


def furthest_from_zero(bench: Bench, law: Law) -> str:
    worst = max((estimate(bench, law, seed)["value"] for seed in range(1, 6)), key=abs)
    return bench.target(f"{worst:.4f}", abs(worst) <= 0.01)


def run(bench: Bench) -> None:
    print_table(
        ["Independent law", "Furthest from 0 in five draws"],
        ([f"`{name}`", furthest_from_zero(bench, law)] for name, law in INDEPENDENT_LAWS.items()),
    )
    print_table(
        ["Columns", "Rows", "ρ", "`auto` holds", "Width"],
        (
            [f"{columns}×{columns}", f"{rows:,}", rho, *judge(bench, "auto", columns, rows, rho)]
            for columns, rows, rho in GAUSSIAN_CASES
        ),
    )
