"""How often each end of `bracket` is on the wrong side of the truth, in independent draws."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import Bench, print_table
from noisy_laws import Array, Noise, discrete_information, normal_information
from scipy import special, stats

MEASURES_TIME = False
DRAWS = 2000
SIZES = (200, 2000, 20_000)
USUAL = 0.95
HIGHEST = 1 - (1 - USUAL) / 8  # what the last tries of a tuning ask for


@dataclass(frozen=True)
class Law:
    name: str
    source: str
    mechanism: str
    truths: tuple[float, float]  # leakage and utility
    cheap: bool = True
    effort: float = 1


def discrete(name: str, joint: list[list[float]], values: list[float], noise: Noise) -> Law:
    source = f'use = "discrete"\njoint = {joint}\nvalues = {values}'
    return Law(name, source, noise.entry(), discrete_information(joint, values, noise))


def normal(name: str, noise: Noise) -> Law:
    source = 'use = "gaussian"\nrho = 0.97'
    return Law(name, source, noise.entry(), normal_information(0.97, noise), cheap=False)


# Of the laws that cost most, the one that is also drawn at the largest sizes.
COSTLY_LAW = normal("normal, `laplace`", Noise("laplace", 0.3409))


# A table's draws do not shrink with its rows unless `effort` is low, so it is the lowest allowed.
def table(name: str, path: Path, mechanism: str, truths: tuple[float, float]) -> Law:
    source = f'use = "table"\npath = "{path}"\nsecret = ["s"]'
    return Law(name, source, mechanism, truths, effort=0.01)


def shifted_rows(bench: Bench, rows: int) -> tuple[Path, Array, Array]:
    """A file, its joint law and its numbers. One row in twenty has a secret that adds 3."""
    rare = np.arange(rows) % 20 == 0
    values = np.round(np.random.default_rng(rows).standard_normal(rows) + 3 * rare, 3)
    path = bench.write_csv("noisy.csv", {"s": np.where(rare, "yes", "no"), "x": values})
    return path, np.array([rare, ~rare]) / rows, values


def noisy_table(bench: Bench, rows: int) -> Law:
    path, joint, values = shifted_rows(bench, rows)
    noise = Noise("laplace", 0.5)
    truths = discrete_information(joint, values, noise)
    return table("table, `laplace`", path, noise.entry(), truths)


def answered_table(bench: Bench, rows: int) -> Law:
    """Randomized response on the secret. Noise on a constant keeps it from being summed exactly."""
    epsilon, share = 0.5, 0.05
    answers = np.where(np.arange(rows) < share * rows, "yes", "no")
    path = bench.write_csv("answers.csv", {"s": answers, "a": answers, "x": np.zeros(rows)})
    mechanism = (
        f'steps = [{{ use = "randomized_response", columns = ["a"], epsilon = {epsilon} }}, '
        '{ use = "laplace", columns = ["x"] }]'
    )
    flip = 1 / (1 + math.exp(epsilon))
    yes = share * (1 - flip) + (1 - share) * flip
    truth = float(special.entr([yes, 1 - yes]).sum() - special.entr([flip, 1 - flip]).sum())
    return table("table, `randomized_response`", path, mechanism, (truth, truth))


def laws(bench: Bench, rows: int) -> list[Law]:
    bit = [[0.5, 0], [0, 0.5]]
    return [
        discrete("clear bit", bit, [-1, 1], Noise("gaussian", 0.4)),
        discrete("faint bit", [[0.4, 0.1], [0.1, 0.4]], [-1, 1], Noise("laplace", 4)),
        Law(
            "bit shown 1 time in 50",
            f'use = "discrete"\njoint = {bit}\nvalues = [-1, 1]',
            'use = "uniform"\nhalf_width = 50',
            (math.log(2) / 50, math.log(2) / 50),
        ),
        discrete("secret of 1 in 100", [[0.99, 0], [0, 0.01]], [0, 1], Noise("gaussian", 0.1)),
        normal("normal, `gaussian`", Noise("gaussian", 0.4595)),
        COSTLY_LAW,
        normal("normal, `uniform`", Noise("uniform", 0.8314)),
        noisy_table(bench, rows),
        answered_table(bench, rows),
    ]


def count_text(bench: Bench, misses: list[bool], risk: float) -> str:
    """The target is missed by a count that a true rate of `risk` gives once in a thousand runs."""
    return bench.target(str(sum(misses)), sum(misses) <= stats.binom.isf(1e-3, len(misses), risk))


def summaries(
    bench: Bench, law: Law, rows: int, seed: int, draws: int = DRAWS
) -> Iterator[list[str]]:
    # Skew matters most far out in the tail and on few rows.
    confidences = [USUAL, HIGHEST] if law.cheap and rows < SIZES[-1] else [USUAL]
    found = bench.run_spec(
        f'name = "errors"\nseed = {seed}\nsamples = {rows}\nrepeats = {draws}\n'
        f"[source]\n{law.source}\n[mechanism]\n{law.mechanism}\n"
        f'[estimator]\nuse = "bracket"\neffort = {law.effort}\n'
        f"confidence = {confidences}\n",
        *("--jobs", "1"),
    )
    for confidence in confidences:
        risk = (1 - confidence) / 2
        cells = [law.name, f"{rows:,}", f"{draws:,}", f"{risk * draws:.4g}"]
        for metric, truth in zip(("leakage", "utility"), law.truths, strict=True):
            ends = [
                (float(row["low"]), float(row["high"]))
                for row in found
                if row["metric"] == metric and float(row["method.confidence"]) == confidence
            ]
            assert len(ends) == draws
            cells += [
                count_text(bench, [high < truth for _, high in ends], risk),
                count_text(bench, [low > truth for low, _ in ends], risk),
                f"{fmean(high - low for low, high in ends):.4f}",
            ]
        yield cells


def all_summaries(bench: Bench) -> Iterator[list[str]]:
    for rows in SIZES:
        for index, law in enumerate(laws(bench, rows)):
            if law.cheap or rows < SIZES[-1] or law.name == COSTLY_LAW.name:
                yield from summaries(bench, law, rows, seed=rows + index)
    yield from summaries(bench, COSTLY_LAW, 100_000, seed=100_000, draws=DRAWS // 4)


def run(bench: Bench) -> None:
    ends = [
        column
        for quantity in ("Leakage", "Utility")
        for column in (f"{quantity}: `high` below", "`low` above", "Width")
    ]
    print_table(["Law", "n", "Draws", "Misses stated", *ends], all_summaries(bench))
