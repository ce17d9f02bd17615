"""Exact geometric draws beside NumPy's, and a private mean beside pandas.read_csv."""

import json
import math
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from harness import BUILD, PROGRAM, Bench, execute, print_table

DRAWS = 2_000_000
BLOCK_ROWS = 1_000_000


def least_cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def time_draws(bench: Bench, epsilon: float) -> list[str]:
    random, success = np.random.default_rng(1), -math.expm1(-epsilon)
    peer = least_cpu_seconds(
        lambda: random.geometric(success, DRAWS) - random.geometric(success, DRAWS)
    )
    command = (BUILD / "bench" / "time-mechanism", "geometric", epsilon, DRAWS)
    seeded, secure = (
        min(float(execute(*command, stream).stdout) for _ in range(3))
        for stream in ("seeded", "secure")
    )
    return [
        f"{epsilon:g}",
        f"{peer / DRAWS * 1e9:.0f}",
        f"{seeded / DRAWS * 1e9:.0f}",
        bench.target(f"{seeded / peer:.2f}×", seeded <= 3 * peer),
        f"{secure / DRAWS * 1e9:.0f}",
    ]


def write_people(bench: Bench, blocks: int) -> Path:
    random = np.random.default_rng(1)
    ages = random.integers(17, 91, BLOCK_ROWS).tolist()
    incomes = random.uniform(0, 100_000, BLOCK_ROWS).tolist()
    block = "".join(f"{age},{pay:.2f},north\n" for age, pay in zip(ages, incomes, strict=True))
    path = bench.scratch / f"people-{blocks}.csv"
    with path.open("w") as file:
        file.write("age,income,region\n")
        file.writelines([block] * blocks)
    return path


def peak_megabytes(*command: object) -> float:
    """Read while it runs, since getrusage would count this interpreter's memory too."""
    peak = 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            words = Path(f"/proc/{process.pid}/status").read_text().split()
            if "VmHWM:" in words:
                peak = int(words[words.index("VmHWM:") + 1])
            time.sleep(0.002)
    return peak * 1024 / 1e6


def time_mean(bench: Bench) -> list[str]:
    small, large = write_people(bench, 1), write_people(bench, 10)
    flags = ("--mean", "income", "--bounds", "0:100000", "--epsilon", 1, "--json")
    runs = [execute(PROGRAM, "query", large, *flags, one_core=True) for _ in range(3)]
    ours = min(run.cpu_seconds for run in runs)
    peer = least_cpu_seconds(lambda: pd.read_csv(large, usecols=["income"]))
    error = json.loads(runs[0].stdout)["value"] - pd.read_csv(small)["income"].mean()
    if abs(error) > 1:
        raise RuntimeError(f"the private mean is off by {error}")
    before, after = (peak_megabytes(PROGRAM, "query", path, *flags) for path in (small, large))
    return [
        f"{peer:.2f}",
        f"{ours:.2f}",
        bench.target(f"{peer / ours:.1f}×", ours < peer),
        bench.target(f"{before:.1f} → {after:.1f}", after <= 1.1 * before),
    ]


def run(bench: Bench) -> None:
    print_table(
        ["ε", "NumPy, ns", "`geometric`, ns", "Cost (at most 3×)", "With libsodium's stream, ns"],
        (time_draws(bench, epsilon) for epsilon in (0.01, 0.1, 0.5, 1, 2, 8)),
    )
    print_table(
        ["pandas, s", "`query --mean`, s", "Speed-up (over 1×)", "Peak MB, 10⁶ → 10⁷ rows"],
        [time_mean(bench)],
    )
