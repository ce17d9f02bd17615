"""`transfer` beside ennemi, and `mi --each` beside scikit-learn, on one core.

The first needs ennemi on PYTHONPATH. LEAKLAB_SANTA_FE may name data set B of the Santa Fe contest.
"""

import importlib
import importlib.util
import json
import os
import time
from collections.abc import Iterator

import numpy as np
from estimator_timing import Array
from harness import PROGRAM, Bench, execute, print_table
from scipy.signal import lfilter
from sklearn.feature_selection import mutual_info_regression

SHUFFLES = 200


def quickest(*arguments: object) -> tuple[str, float]:
    """From start to exit, reading the file included. The peers start with their arrays in memory."""
    runs = [execute(PROGRAM, *arguments, "--json", one_core=True) for _ in range(5)]
    return runs[0].stdout, min(run.cpu_seconds for run in runs)


def cells(bench: Bench, ours: float, theirs: float, target: int) -> list[str]:
    met = bench.target(f"{target}×", theirs / ours >= target)
    return [f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}×", met]


def transfer(bench: Bench, name: str, source: Array, target: Array) -> list[str]:
    estimate = importlib.import_module("ennemi").estimate_mi
    shifts = [0, *np.random.default_rng(1).integers(len(source), size=SHUFFLES)]
    start = time.process_time()
    values = [
        estimate(target, np.roll(source, shift), lag=1, k=4, cond=target, cond_lag=1, max_threads=1)
        for shift in shifts
    ]
    seconds = time.process_time() - start
    table = bench.write_csv("series.csv", {"a": source.tolist(), "b": target.tolist()})
    options = ("--from", "a", "--to", "b", "--set", "k=4", "--permutations", SHUFFLES)
    output, ours = quickest("transfer", table, *options)
    both = f"{json.loads(output)['value']:.4f}, {values[0].item():.4f}"
    return [f"`transfer`, {name}", *cells(bench, ours, seconds, 20), both]


def rows(bench: Bench) -> Iterator[list[str]]:
    random = np.random.default_rng(1)
    if importlib.util.find_spec("ennemi") is None:
        yield ["`transfer`: skipped, for lack of ennemi", "", "", "", "", ""]
    else:
        if path := os.environ.get("LEAKLAB_SANTA_FE"):
            heart, breath, _ = np.loadtxt(path, comments="%")[2349:3550].T
            yield transfer(bench, "Santa Fe, breath → heart", breath, heart)
            yield transfer(bench, "Santa Fe, heart → breath", heart, breath)
        source, news = lfilter([1], [1, -0.5], random.standard_normal((2, 5000)))
        yield transfer(bench, "5,000 normal rows", source, news + 0.5 * np.roll(source, 1))
    wide = random.standard_normal((10_000, 101))
    wide[:, 100] += wide[:, 0]
    np.save(bench.scratch / "wide.npy", wide)
    start = time.process_time()
    best = mutual_info_regression(wide[:, :100], wide[:, 100], random_state=1).max()
    seconds = time.process_time() - start
    for interval in ("false", "true"):
        options = ("--b", "101", "--each", "--estimator", "ksg", "--set", f"interval={interval}")
        output, ours = quickest("mi", bench.scratch / "wide.npy", *options)
        both = f"{json.loads(output)[0]['value']:.4f}, {best:.4f}"
        yield [
            f"`--each`, 100 × 10,000, `interval={interval}`",
            *cells(bench, ours, seconds, 50),
            both,
        ]


def run(bench: Bench) -> None:
    print_table(["Work", "leaklab, s", "Peer, s", "Faster", "Target", "Values"], rows(bench))
