"""A law in NumPy that no correlation sees: two angles that differ by von Mises noise."""

from typing import Annotated

import numpy as np

import leaklab


@leaklab.source
class Ring:
    """An angle, and the cosine and sine of a noisy copy of it."""

    kappa: Annotated[float, leaklab.Parameter("How close the copy stays", above=0, at_most=500)] = 4

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        angle = rng.uniform(-np.pi, np.pi, rows)
        copy = angle + rng.vonmises(0, self.kappa, rows)
        return angle, np.column_stack([np.cos(copy), np.sin(copy)])

    def information(self) -> float:
        """The copy is uniform, so I = ln 2 pi less the entropy of the noise."""
        noise = np.linspace(-np.pi, np.pi, 2000, endpoint=False)
        ratio = np.exp(self.kappa * np.cos(noise)) / np.i0(self.kappa)
        return float(np.mean(ratio * np.log(ratio + 1e-300)))
