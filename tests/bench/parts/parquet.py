"""Loading Parquet beside pyarrow.parquet.read_table, in CPU seconds on one thread."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness import BUILD, Bench, execute, print_table
from parts.reader import people

MOST = 1.3  # times the peer's seconds

# In a fresh process, as ours is, so that neither finds its memory ready.
PEER = """
import sys, time
import pyarrow, pyarrow.dataset, pyarrow.parquet
pyarrow.set_cpu_count(1)
pyarrow.set_io_thread_count(1)
start = time.process_time()
table = pyarrow.parquet.read_table(sys.argv[1], columns=sys.argv[2:] or None, use_threads=False)
print(time.process_time() - start)
"""


def totals(path: Path, columns: list[str]) -> list[float]:
    """The rows, then each column's sum; a text counts as its place among the sorted ones."""
    table = pd.read_parquet(path, columns=columns or None)
    sums = [float(len(table))]
    for name in table.columns:
        if pd.api.types.is_numeric_dtype(table[name]):
            sums.append(float(table[name].to_numpy().sum()))
        elif isinstance(table[name].iloc[0], str):
            sums.append(float(pd.factorize(table[name], sort=True)[0].sum()))
        else:
            sums.extend(np.stack(table[name].to_list()).sum(axis=0, dtype=float))
    return sums


def race(bench: Bench, work: str, path: Path, columns: list[str]) -> list[str]:
    mine, theirs = [], []
    for _ in range(3):
        done = execute(BUILD / "bench" / "time-reader", "clocked", path, *columns)
        seconds, *sums, kilobytes = map(float, done.stdout.split())
        mine.append(seconds)
        theirs.append(float(execute(sys.executable, "-c", PEER, path, *columns).stdout))
    np.testing.assert_allclose(sums, totals(path, columns), rtol=1e-8, atol=1e-6)
    ratio = min(mine) / min(theirs)
    return [
        f"{work} ({path.stat().st_size / 1e6:.0f} MB)",
        f"{min(mine):.2f}",
        f"{min(theirs):.2f}",
        bench.target(f"{ratio:.2f}", ratio <= MOST),
        f"{kilobytes * 1024 / 1e6:.0f} MB",
    ]


def cases(bench: Bench) -> Iterator[list[str]]:
    path = bench.scratch / "table.parquet"
    people(5_000_000).to_parquet(path)
    yield race(bench, "5 million rows, all 7 columns", path, [])
    yield race(bench, "A text and a decimal column of those", path, ["sex", "income"])
    yield race(bench, "Two columns of doubles", path, ["x", "y"])
    yield race(bench, "Two columns of integers", path, ["age", "weight"])

    random = np.random.default_rng(2)
    pd.DataFrame(random.normal(size=(4000, 5000))).add_prefix("gene").to_parquet(path)
    yield race(bench, "4,000 rows of 5,000 columns", path, [])
    items = pa.array(random.normal(size=40_000 * 384).astype(np.float32))
    pq.write_table(pa.table({"embedding": pa.FixedSizeListArray.from_arrays(items, 384)}), path)
    yield race(bench, "40,000 lists of 384 floats", path, [])
    path.unlink()


def run(bench: Bench) -> None:
    print_table(["Load", "leaklab, s", "pyarrow, s", "Ratio", "Peak memory"], cases(bench))
