"""What the Python package adds: to a process as it is imported, to a call, and to a cell."""

import json

import numpy as np
from estimator_timing import gaussian_pair, time_estimator
from harness import BUILD, Bench, execute, print_table

PYTHON = BUILD / "bin" / "python3"
IMPORT = """
import time
started = time.perf_counter()
import {}
print(time.perf_counter() - started)
"""
CALLS = """
import json, sys, time, timeit
import numpy as np, pandas as pd, polars as pl
import leaklab

@leaklab.estimator
def nothing(a, b, rng):
    return 0.0

a, b = np.load(sys.argv[1])
kinds = {"NumPy": np.asarray, "pandas": pd.Series, "Polars": pl.Series}
calls = {}
for kind, estimator in [*((kind, "gaussian") for kind in kinds), ("NumPy", "nothing")]:
    sides = kinds[kind](a), kinds[kind](b)
    call = lambda: leaklab.mi(*sides, estimator=estimator, jobs=1)
    calls[f"{kind} {estimator}"] = min(timeit.repeat(call, number=1, repeat=500))

def seconds(repeats):
    spec = {"source": "gaussian", "samples": 100, "repeats": repeats, "estimator": nothing}
    return min(timeit.repeat(lambda: leaklab.run(spec, jobs=1), number=1, repeat=3))

print(json.dumps({**calls, "cell": (seconds(5010) - seconds(10)) / 5000}))
"""


def import_seconds(modules: str) -> float:
    return min(float(execute(PYTHON, "-c", IMPORT.format(modules)).stdout) for _ in range(7))


def run(bench: Bench) -> None:
    a, b = gaussian_pair(10_000, 1)
    alone = time_estimator("gaussian", a, b, bench.scratch, runs=15).cpu_seconds
    np.save(bench.scratch / "pair.npy", [a[:, 0], b[:, 0]])
    found = json.loads(execute(PYTHON, "-c", CALLS, bench.scratch / "pair.npy").stdout)
    peer = import_seconds("sklearn.feature_selection")
    lines = [
        (
            f"`import leaklab` (scikit-learn's selection: {peer * 1e3:.0f})",
            import_seconds("leaklab"),
            200,
        ),
        *(
            (
                f"a call on {kind}, beyond `gaussian`'s {alone * 1e3:.2f}",
                found[f"{kind} gaussian"] - alone,
                1,
            )
            for kind in ("NumPy", "pandas", "Polars")
        ),
        ("a whole call of a Python estimator that does nothing", found["NumPy nothing"], 1),
        ("a whole cell of it, with 100 drawn rows", found["cell"], 2),
    ]
    print_table(
        ["Work", "ms", "Target"],
        (
            [work, f"{seconds * 1e3:.2f}", bench.target(f"under {most}", seconds * 1e3 < most)]
            for work, seconds, most in lines
        ),
    )
