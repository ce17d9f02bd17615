"""auto on laws outside the 40: strong, not monotone, zero-inflated, categorical and mixed."""

from accuracy import estimate, solved
from harness import Bench, print_table
from laws import OTHER_LAWS, Law

MEASURES_TIME = False
SEED = 2027


def judge(bench: Bench, name: str, law: Law) -> list[str]:
    truth = law.truth()
    value = estimate(bench, law, SEED)["value"]
    error = bench.target(f"{value / truth - 1:+.1%}", solved(value, truth))
    return [f"`{name}`", f"{truth:.3f}", f"{value:.3f}", error]


def run(bench: Bench) -> None:
    print_table(
        ["Law", "Truth", "`auto`", "Error"],
        (judge(bench, name, law) for name, law in OTHER_LAWS.items()),
    )
