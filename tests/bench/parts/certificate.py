"""How often the certificate is below the truth, and how tight it is, on laws with known leakage."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from harness import Bench, print_table
from noisy_laws import Array
from scipy import special, stats

MEASURES_TIME = False
DRAWS = 2000
LARGE_DRAWS = 20
SIZES = (1000, 16_000)
LARGE = 1_000_000
RISK = 0.05


@dataclass(frozen=True)
class Law:
    name: str
    joint: Array
    # The mean bounds of the plain union of the risks, at the three sizes, to four decimals.
    to_match: tuple[float, ...] = ()
    sigma: float = 0  # of normal noise on the values -1 and 1

    def released(self) -> Array:
        """The law of (S, Y), with noise on a fine grid."""
        if not self.sigma:
            return self.joint
        grid = np.linspace(-1 - 9 * self.sigma, 1 + 9 * self.sigma, 20_001)
        channel = stats.norm.pdf(grid, np.array([[-1], [1]]), self.sigma)
        return np.asarray(self.joint @ (channel / channel.sum(axis=1, keepdims=True)))

    def truths(self) -> tuple[float, float]:
        """The leakage, and the largest total variation between a class and the rest."""
        joint = self.released()
        prior = joint.sum(axis=1)
        apart = np.outer(prior, joint.sum(axis=0))
        gaps = np.abs(joint - apart).sum(axis=1) / (2 * prior * (1 - prior))
        return float(special.rel_entr(joint, apart).sum()), float(gaps.max())


def laws() -> Iterator[Law]:
    def law(name: str, weights: object, *to_match: float, sigma: float = 0) -> Law:
        joint = np.array(weights, dtype=float)
        return Law(name, joint / joint.sum(), to_match, sigma)

    yield law("a bit, flipped 40% of the time", [[0.3, 0.2], [0.2, 0.3]], 0.0648, 0.0258, 0.0207)
    yield law("a rare output that tells all", [[0.49, 0.01], [0.5, 0]], 0.0413, 0.0110, 0.0074)
    yield law("a class of 2%", [[0.93, 0.05], [0.005, 0.015]], 0.1413, 0.0441, 0.0331)
    yield law("independent, 2 x 32", np.ones((2, 32)), 0.0566, 0.0042, 0.0003)
    yield law("a bit, flipped 10% of the time", [[9, 1], [1, 9]])
    yield law("a bit, erased 97% of the time", [[3, 97, 0], [0, 97, 3]])
    yield law("a class of 0.1%, shown outright", [[999, 0], [0, 1]])
    yield law("a class of 0.02% beside two", [[2999, 2000, 0], [2000, 2999, 0], [0, 0, 2]])
    shares = 0.5 ** np.arange(9)
    yield law("9 classes that halve, 16 outputs", shares[:, None] * (1 + 2 * np.eye(9, 16)))
    yield law("a bit, 32 graded outputs", [np.linspace(1, 2, 32), np.linspace(2, 1, 32)])
    yield law("a class of 10%, normal noise", [[0.85, 0.05], [0.01, 0.09]], sigma=2)


def bounds(bench: Bench, law: Law, rows: int, draws: int) -> tuple[list[float], list[float]]:
    noise = f'values = [-1, 1]\n[mechanism]\nuse = "gaussian"\nsigma = {law.sigma}\n'
    found = bench.run_spec(
        f'name = "certificate"\nsamples = {rows}\nrepeats = {draws}\n'
        f'[source]\nuse = "discrete"\njoint = {law.joint.tolist()}\n{noise if law.sigma else ""}'
        '[estimator]\nuse = "bracket"\ncertificate = true\neffort = 0.1\n'
    )

    def values(metric: str) -> list[float]:
        return [float(row["value"]) for row in found if row["metric"] == metric]

    return values("leakage.certified"), values("leakage.certified_gap")


def tightness(bench: Bench, leakages: list[float], law: Law, size: int) -> str:
    mean = fmean(leakages)
    if not law.to_match:
        return f"{mean:.4f}"
    room = 0.00005 + 2 * stdev(leakages) / math.sqrt(len(leakages))
    return bench.target(f"{mean:.4f} ({law.to_match[size]:.4f})", mean <= law.to_match[size] + room)


def summary(bench: Bench, law: Law) -> list[str]:
    leakage, gap = law.truths()
    means, failures = ["", "", ""], []
    for size, rows in enumerate(SIZES[:1] if law.sigma else SIZES):
        leakages, gaps = bounds(bench, law, rows, DRAWS)
        means[size] = tightness(bench, leakages, law, size)
        count = sum(a < leakage or b < gap for a, b in zip(leakages, gaps, strict=True))
        text = f"{count} of {len(leakages):,}"
        failures.append(bench.target(text, count <= RISK * len(leakages)))
    if law.to_match:
        means[2] = tightness(bench, bounds(bench, law, LARGE, LARGE_DRAWS)[0], law, 2)
    return [law.name, f"{leakage:.4f}", *means, *failures, *[""] * (2 - len(failures))]


def run(bench: Bench) -> None:
    header = ["Law", "Truth", "Mean bound, n = 1,000", "16,000", "10⁶", "Wrong, 1,000", "16,000"]
    print_table(header, (summary(bench, law) for law in laws()))
