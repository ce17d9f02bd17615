"""How often `bracket` holds values known by quadrature, and how wide it is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from harness import Bench, print_table

MEASURES_TIME = False
PARAMETERS = {"gaussian": "sigma", "laplace": "scale", "uniform": "half_width"}


@dataclass(frozen=True)
class Case:
    noise: str
    size: float
    leakage: float
    utility: float


# By the body of the source's entry in a spec.
CASES = {
    'use = "gaussian"\nrho = 0.8': [
        Case("gaussian", 0.5, 0.358720, 0.804719),
        Case("gaussian", 1, 0.192831, 0.346574),
        Case("laplace", 0.5, 0.286930, 0.620010),
        Case("laplace", 1, 0.140072, 0.258848),
        Case("uniform", 0.5, 0.446777, 1.458959),
        Case("uniform", 1, 0.329050, 0.869502),
    ],
    'use = "gaussian"\nrho = 0.97': [
        Case("gaussian", 0.6989, 0.5, 0.5571),
        Case("gaussian", 0.4595, 0.75, 0.8734),
        Case("gaussian", 0.2969, 1, 1.2565),
        Case("gaussian", 0.1582, 1.25, 1.8560),
        Case("laplace", 0.5355, 0.5, 0.5748),
        Case("laplace", 0.3409, 0.75, 0.9063),
        Case("laplace", 0.2149, 1, 1.3074),
        Case("laplace", 0.1124, 1.25, 1.9243),
        Case("uniform", 1.3489, 0.5, 0.6628),
        Case("uniform", 0.8314, 0.75, 1.0141),
        Case("uniform", 0.5208, 1, 1.4215),
        Case("uniform", 0.2744, 1.25, 2.0315),
        Case("gaussian", 0.1117, 1.324691, 2.198138),
        Case("gaussian", 1, 0.317864, 0.346574),
    ],
    'use = "sign"': [Case("gaussian", math.sqrt(0.2), 0.658734, 0.658734)],
    'use = "discrete"\njoint = [[0.5, 0], [0, 0.5]]\nvalues = [-1, 1]': [
        Case("gaussian", math.sqrt(0.2), 0.658734, 0.658734),
        Case("uniform", 2, math.log(2) / 2, math.log(2) / 2),
    ],
}


@dataclass(frozen=True)
class Bracket:
    noise: str
    low: float
    high: float
    truth: float


def brackets(bench: Bench, samples: int, repeats: int) -> Iterator[Bracket]:
    """Each case has a seed of its own, so that cases do not miss together."""
    cases = [(source, case) for source, listed in CASES.items() for case in listed]
    for seed, (source, case) in enumerate(cases):
        spec = (
            f'name = "bracket"\nseed = {seed}\nsamples = {samples}\nrepeats = {repeats}\n'
            f"[source]\n{source}\n"
            f'[mechanism]\nuse = "{case.noise}"\n{PARAMETERS[case.noise]} = {case.size}\n'
            '[estimator]\nuse = "bracket"\n'
        )
        truths = {"leakage": case.leakage, "utility": case.utility}
        for row in bench.run_spec(spec, "--jobs", "1"):
            if row["metric"] in truths:
                low, high = float(row["low"]), float(row["high"])
                yield Bracket(case.noise, low, high, truths[row["metric"]])


def summaries(bench: Bench) -> Iterator[list[object]]:
    for samples, repeats in ((200, 40), (2000, 20), (100_000, 8)):
        found = list(brackets(bench, samples, repeats))
        for noise in PARAMETERS:
            part = [one for one in found if one.noise == noise]
            held = fmean(one.low <= one.truth <= one.high for one in part)
            least_held = 0.95 - 3 * math.sqrt(0.95 * 0.05 / len(part))
            widest = max(one.high - one.low for one in part)
            yield [
                f"{samples:,}",
                noise,
                len(part),
                bench.target(f"{held:.1%}", held >= least_held),
                f"{fmean(one.high < one.truth for one in part):.1%}",
                f"{fmean(one.high - one.low for one in part):.4f}",
                bench.target(f"{widest:.4f}", samples < 100_000 or widest < 0.02),
            ]


def run(bench: Bench) -> None:
    header = ["n", "noise", "brackets", "hold the truth", "end below it", "mean width", "widest"]
    print_table(header, summaries(bench))
