"""The peak memory of a run's worker, in tables, beside pandas reading the same file."""

import sys

import numpy as np
from harness import PROGRAM, Bench, print_table, seconds_and_peak

ROWS, COLUMNS = 1_000_000, 40
TABLE_MIB = 8 * ROWS * COLUMNS / 2**20


def run(bench: Bench) -> None:
    table = bench.scratch / "table.csv"
    digits = np.random.default_rng(1).integers(ord("0"), ord("9") + 1, (ROWS, COLUMNS, 2), np.uint8)
    digits[:, :, 1] = ord(",")
    digits[:, -1, 1] = ord("\n")
    table.write_bytes(",".join(f"c{i}" for i in range(COLUMNS)).encode() + b"\n" + digits.tobytes())

    def run_peak(head: str) -> float:
        spec = bench.scratch / "memory.toml"
        spec.write_text(
            f'{head}\n[source]\nuse = "table"\npath = "table.csv"\nsecret = ["c0"]\n'
            '[measure]\nuse = "distortion"\n'
        )
        results = bench.scratch / "memory.h5"
        results.unlink(missing_ok=True)
        return seconds_and_peak(PROGRAM, "run", spec, "--out", results, "--jobs", "1")[1]

    _, theirs = seconds_and_peak(
        sys.executable, "-c", f"import pandas; pandas.read_csv({str(table)!r})"
    )
    cases = {"all rows, 3 repeats": "repeats = 3", "10,000 of the rows": "samples = 10000"}
    peaks = {name: run_peak(head) for name, head in cases.items()}
    print_table(
        ["Run", "Peak, MiB", "Of the table", "Of pandas' peak"],
        (
            [
                name,
                f"{peak:.0f}",
                bench.target(f"{peak / TABLE_MIB:.2f}", peak < 1.5 * TABLE_MIB),
                f"{peak / theirs:.2f}",
            ]
            for name, peak in peaks.items()
        ),
    )
