"""Time and peak memory from 100,000 rows to 1,000,000, one column a side."""

from estimator_timing import gaussian_pair, time_estimator
from harness import Bench, print_table


def growth(bench: Bench, name: str) -> list[str]:
    small, large = (
        time_estimator(name, *gaussian_pair(rows, 1), bench.scratch) for rows in (10**5, 10**6)
    )
    time, memory = large.cpu_seconds / small.cpu_seconds, large.peak_bytes / small.peak_bytes
    return [
        f"`{name}`",
        f"{small.cpu_seconds * 1e3:.1f} → {large.cpu_seconds * 1e3:.0f}",
        bench.target(f"{time:.1f}×", time <= 15),
        f"{small.peak_bytes / 1e6:.0f} → {large.peak_bytes / 1e6:.0f}",
        bench.target(f"{memory:.1f}×", memory <= 11),
    ]


def run(bench: Bench) -> None:
    print_table(
        ["Estimator", "CPU, ms", "Growth (at most 15×)", "Peak, MB", "Growth (at most 11×)"],
        (growth(bench, name) for name in ("ksg", "histogram")),
    )
