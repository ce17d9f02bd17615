"""Times one estimate of a plugin on Gaussian data, each time in a fresh process."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from harness import BUILD, execute
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Timing:
    nats: float
    cpu_seconds: float
    peak_bytes: int


def gaussian_pair(rows: int, columns: int) -> tuple[Array, Array]:
    """Each column of one side has correlation 0.8 with its partner on the other."""
    a, noise = np.random.default_rng(1).standard_normal((2, rows, columns))
    return a, 0.8 * a + 0.6 * noise


def time_estimator(name: str, a: Array, b: Array, scratch: Path, runs: int = 7) -> Timing:
    """The quickest of several runs."""
    path = scratch / "columns.bin"
    np.hstack([a, b]).T.tofile(path)
    timings = []
    for _ in range(runs):
        output = execute(BUILD / "bench" / "time-estimator", name, path, *a.shape).stdout
        nats, seconds, peak = output.split()
        timings.append(Timing(float(nats), float(seconds), int(peak)))
    return min(timings, key=lambda timing: timing.cpu_seconds)
