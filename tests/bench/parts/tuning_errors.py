"""How often a tuning says "met" above its budget, over all its tries, in independent draws."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from harness import Bench, print_table
from noisy_laws import PARAMETERS, Array, Noise, discrete_information
from parts.bracket_errors import DRAWS, SIZES, USUAL, count_text, shifted_rows
from scipy import interpolate

MEASURES_TIME = False


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    joint: Array
    values: Array
    noise: str
    budget: float
    effort: float = 1

    def leakages(self, sizes: Sequence[float]) -> list[float]:
        """By a spline through quadratures, over the range of those sizes of noise."""
        knots = np.geomspace(min(sizes) / 1.01, max(sizes) * 1.01, 40)
        truths = [
            discrete_information(self.joint, self.values, Noise(self.noise, size))[0]
            for size in knots
        ]
        spline = interpolate.CubicSpline(np.log(knots), truths)
        return [float(spline(math.log(size))) for size in sizes]


def bit(name: str, joint: list[list[float]], noise: str, budget: float) -> Case:
    source = f'use = "discrete"\njoint = {joint}\nvalues = [-1, 1]'
    return Case(name, source, np.array(joint), np.array([-1.0, 1.0]), noise, budget)


def cases(bench: Bench, rows: int) -> Iterator[Case]:
    """The larger sizes, which cost most, have fewer."""
    yield bit("clear bit", [[0.5, 0], [0, 0.5]], "gaussian", 0.3)
    if rows < SIZES[-1]:
        yield bit("secret of 1 in 10", [[0.85, 0.05], [0.01, 0.09]], "laplace", 0.1)
    if rows == SIZES[0]:
        path, joint, values = shifted_rows(bench, rows)
        source = f'use = "table"\npath = "{path}"\nsecret = ["s"]'
        yield Case("table", source, joint, values, "laplace", 0.05, effort=0.01)


def summary(bench: Bench, case: Case, rows: int, seed: int) -> list[str]:
    parameter = PARAMETERS[case.noise]
    found = bench.run_spec(
        f'name = "errors"\nseed = {seed}\nsamples = {rows}\nrepeats = {DRAWS}\n'
        f'[source]\n{case.source}\n[mechanism]\nuse = "{case.noise}"\n'
        f'[mechanism.tune]\nparameter = "{parameter}"\nmax_leakage = {case.budget}\n'
        f'by = {{ use = "bracket", effort = {case.effort} }}\n'
        '[[measure]]\nuse = "accuracy"\n',
        *("--jobs", "1"),
        worst_status=1,  # a tuning may find no setting
    )
    met = {row["repeat"]: row for row in found if row["tuning.verdict"] == "met"}.values()
    truths = case.leakages([float(row[f"mechanism.{parameter}"]) for row in met])
    ends = [float(row["tuning.high"]) for row in met]
    risk = (1 - USUAL) / 2
    return [
        f"{case.name}, `{case.noise}`",
        f"{rows:,}",
        f"{len(met):,} of {DRAWS:,}",
        count_text(bench, [truth > case.budget for truth in truths], risk),
        count_text(bench, [truth > end for truth, end in zip(truths, ends, strict=True)], risk),
        f"{fmean(truths) / case.budget:.0%}",
    ]


def run(bench: Bench) -> None:
    print_table(
        ["Law", "n", "Met", "Truth above the budget", "Above `tuning.high`", "Budget used"],
        (
            summary(bench, case, rows, seed=rows + index)
            for rows in SIZES
            for index, case in enumerate(cases(bench, rows))
        ),
    )
