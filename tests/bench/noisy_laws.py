"""Sources under added noise, with their information by quadrature on a fine grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import signal, special, stats

Array: TypeAlias = NDArray[np.float64]
PARAMETERS = {"gaussian": "sigma", "laplace": "scale", "uniform": "half_width"}


@dataclass(frozen=True)
class Noise:
    name: str
    size: float

    def entry(self) -> str:
        return f'use = "{self.name}"\n{PARAMETERS[self.name]} = {self.size}'

    def cdf(self, points: Array) -> Array:
        law = {"gaussian": stats.norm, "laplace": stats.laplace, "uniform": stats.uniform(-1, 2)}
        return np.asarray(law[self.name].cdf(points / self.size))

    def entropy(self) -> float:
        width = {"gaussian": math.sqrt(2 * math.pi * math.e), "laplace": 2 * math.e, "uniform": 2}
        return math.log(width[self.name] * self.size)


def mixture_entropy(values: Array, weights: Array, noise: Noise) -> float:
    """h(X + noise), for an X with those values. Cells are a thousandth of the noise's size."""
    step = noise.size / 1000
    reach = 25_000
    places = np.rint((values - values.min()) / step).astype(int)
    cells = np.diff(noise.cdf((np.arange(-reach, reach + 2) - 0.5) * step))
    masses = signal.fftconvolve(np.bincount(places, weights / weights.sum()), cells)
    return float(special.entr(masses.clip(0)).sum()) + math.log(step)


def discrete_information(
    joint: Sequence[Sequence[float]] | Array, values: Sequence[float] | Array, noise: Noise
) -> tuple[float, float]:
    """Leakage and utility, where `joint` has a row for each secret and a column for each value."""
    table, points = np.asarray(joint), np.asarray(values, dtype=float)
    of_release = mixture_entropy(points, table.sum(axis=0), noise)
    given_secret = sum(row.sum() * mixture_entropy(points, row, noise) for row in table)
    return of_release - given_secret, of_release - mixture_entropy(np.zeros(1), np.ones(1), noise)


def normal_information(rho: float, noise: Noise) -> tuple[float, float]:
    """Leakage and utility for the source `gaussian`."""
    points = np.arange(-8, 8, noise.size / 1000)
    of_release, given_secret = (
        mixture_entropy(points, stats.norm.pdf(points, scale=spread), noise)
        for spread in (1, math.sqrt(1 - rho**2))
    )
    return of_release - given_secret, of_release - noise.entropy()
