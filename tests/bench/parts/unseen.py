"""auto on 40 laws that were written without sight of it: embeddings, labels, few rows, 20 nats."""

from dataclasses import dataclass

from accuracy import estimate, solved
from harness import Bench, print_table
from unseen_laws import UNSEEN_LAWS

MEASURES_TIME = False
SEEDS = (2029, 2030)


@dataclass(frozen=True)
class Draw:
    name: str
    rows: int
    truth: float
    value: float
    low: float
    high: float

    def is_open(self) -> bool:
        return self.high == float("inf")

    def holds(self) -> bool:
        return self.low <= self.truth <= self.high

    def cell(self) -> str:
        value = f"{self.value:.3f}" if solved(self.value, self.truth) else f"*{self.value:.3f}*"
        ends = f"{self.low:.2f} to {self.high:.2f}"
        return f"{value} ({ends if self.holds() else f'*{ends}*'})"


def draws_of(bench: Bench, name: str) -> list[Draw]:
    law, rows = UNSEEN_LAWS[name]
    answers = (estimate(bench, law, seed, rows) for seed in SEEDS)
    return [
        Draw(name, rows, law.truth(), one["value"], one["low"], float(one["high"]))
        for one in answers
    ]


def run(bench: Bench) -> None:
    draws: list[Draw] = []

    def judge(name: str) -> list[str]:
        own = draws_of(bench, name)
        draws.extend(own)
        return [f"`{name}`", f"{own[0].rows:,}", f"{own[0].truth:.3f}", *map(Draw.cell, own)]

    print_table(["Law", "Rows", "Truth", "First draw", "Second draw"], map(judge, UNSEEN_LAWS))
    near = sum(solved(one.value, one.truth) for one in draws) / len(draws)
    held = sum(one.holds() or one.is_open() for one in draws) / len(draws)
    opened = sum(map(Draw.is_open, draws)) / len(draws)
    print_table(
        ["Of all draws", "Share", "Target"],
        [
            ["Within 10% or 0.03", bench.target(f"{near:.0%}", near >= 0.85), "85%"],
            ["The interval holds, or is open", bench.target(f"{held:.0%}", held >= 0.9), "90%"],
            ["Open", bench.target(f"{opened:.0%}", opened <= 0.2), "at most 20%"],
        ],
    )
