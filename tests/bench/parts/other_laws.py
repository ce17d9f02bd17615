"""auto on laws outside the 40: strong, not monotone, zero-inflated, categorical and mixed."""

import statistics

from accuracy import estimate, solved
from harness import Bench, print_table
from laws import OTHER_LAWS, Law


def judge(bench: Bench, name: str, law: Law) -> list[str]:
    truth = law.truth()
    mean = statistics.mean(estimate(bench, law, seed)["value"] for seed in (1, 2, 3))
    error = bench.target(f"{mean / truth - 1:+.1%}", solved(mean, truth))
    return [f"`{name}`", f"{truth:.3f}", f"{mean:.3f}", error]


def run(bench: Bench) -> None:
    print_table(
        ["Law", "Truth", "`auto`", "Error"],
        (judge(bench, name, law) for name, law in OTHER_LAWS.items()),
    )
