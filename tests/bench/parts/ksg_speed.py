"""ksg beside scikit-learn and SciPy, in CPU seconds on one thread."""

import time
from collections.abc import Callable

import numpy as np
from estimator_timing import Array, gaussian_pair, time_estimator
from harness import Bench, print_table
from scipy.spatial import cKDTree
from scipy.special import digamma
from sklearn.feature_selection import mutual_info_regression

K = 3
Peer = Callable[[Array, Array], float]


def scikit_learn(a: Array, b: Array) -> float:
    return float(mutual_info_regression(a, b[:, 0], n_neighbors=K, random_state=1)[0])


def scipy_tree(a: Array, b: Array) -> float:
    sides = [(side - side.mean(axis=0)) / side.std(axis=0) for side in (a, b)]
    joint = np.hstack(sides)
    radii = np.nextafter(cKDTree(joint).query(joint, k=K + 1, p=np.inf)[0][:, K], 0)
    nats = digamma(K) + digamma(len(joint))
    for side in sides:
        counts = cKDTree(side).query_ball_point(side, radii, p=np.inf, return_length=True)
        nats -= digamma(counts).mean()
    return float(nats)


def time_peer(peer: Peer, a: Array, b: Array) -> tuple[float, float]:
    """The estimate and the quickest of up to seven runs; no new run starts after five seconds."""
    seconds: list[float] = []
    while len(seconds) < 7 and sum(seconds) < 5:
        start = time.process_time()
        nats = peer(a, b)
        seconds.append(time.process_time() - start)
    return nats, min(seconds)


def compare(bench: Bench, columns: int, rows: int, least_ratio: int) -> list[str]:
    name, peer = ("scikit-learn", scikit_learn) if columns == 1 else ("cKDTree", scipy_tree)
    a, b = gaussian_pair(rows, columns)
    ours = time_estimator("ksg", a, b, bench.scratch)
    nats, seconds = time_peer(peer, a, b)
    ratio, gap = seconds / ours.cpu_seconds, abs(ours.nats - nats)
    return [
        f"{columns}×{columns}, n = {rows:,}",
        f"{ours.cpu_seconds:.3f}",
        f"{name} {seconds:.2f}",
        f"{ratio:.0f}×",
        bench.target(f"{least_ratio}×", ratio >= least_ratio),
        bench.target(f"{gap:.0e}", gap < 1e-5),
    ]


def run(bench: Bench) -> None:
    cases = [(1, 100_000, 50), (1, 1_000_000, 20), (3, 100_000, 10), (25, 10_000, 40)]
    print_table(
        ["Work", "`ksg`, s", "Peer, s", "Faster", "Target", "Estimates differ by"],
        (compare(bench, *case) for case in cases),
    )
