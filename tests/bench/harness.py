"""What benchmark parts share: running leaklab, timing a process, and printing tables."""

import csv
import io
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "release"
PROGRAM = BUILD / "bin" / "leaklab"


@dataclass(frozen=True)
class Finished:
    stdout: str
    wall_seconds: float
    cpu_seconds: float


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(*command: object, one_core: bool = False, worst_status: int = 0) -> Finished:
    """Runs a command to its end, and raises with its messages if it fails."""
    cores = os.sched_getaffinity(0)
    if one_core:
        os.sched_setaffinity(0, {max(cores)})
    try:
        cpu, wall = children_cpu_seconds(), time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        finished = Finished(done.stdout, time.perf_counter() - wall, children_cpu_seconds() - cpu)
    finally:
        os.sched_setaffinity(0, cores)
    if not 0 <= done.returncode <= worst_status:
        raise RuntimeError(f"{done.args} gave status {done.returncode}:\n{done.stderr}")
    return finished


# A child's peak starts at its parent's size, so a small interpreter stands between.
MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def seconds_and_peak(*command: object) -> tuple[float, float]:
    """Wall seconds, and the peak resident MiB of the command's largest process."""
    seconds, kibibytes = execute(sys.executable, "-c", MEASURE, *command).stdout.split()
    return float(seconds), int(kibibytes) / 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it comes, so a generator shows progress."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


class Bench:
    def __init__(self, scratch: Path, pictures: Path | None = None) -> None:
        self.scratch = scratch
        self.pictures = pictures  # where a part keeps its plots, if they are wanted
        self.missed = 0

    def target(self, text: str, met: bool) -> str:
        """A table cell that states a target. A miss is marked, and fails the run."""
        self.missed += not met
        return text if met else f"{text} **missed**"

    def leaklab(self, *arguments: object) -> str:
        return execute(PROGRAM, *arguments).stdout

    def write_csv(self, name: str, columns: Mapping[str, Iterable[object]]) -> Path:
        path = self.scratch / name
        with path.open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns)
            writer.writerows(zip(*columns.values(), strict=True))
        return path

    def mi(self, table: Path, a: Iterable[str], b: Iterable[str], *options: str) -> dict[str, Any]:
        """The JSON of `leaklab mi`."""
        sides = ("--a", ",".join(a), "--b", ",".join(b))
        return dict(json.loads(self.leaklab("mi", table, *sides, "--json", *options)))

    def run_spec(self, spec: str, *options: str, worst_status: int = 0) -> list[dict[str, str]]:
        """Runs the text of a spec from scratch, and gives the rows of `leaklab export`."""
        path, results = self.scratch / "spec.toml", self.scratch / "results.h5"
        path.write_text(spec)
        results.unlink(missing_ok=True)
        execute(PROGRAM, "run", path, "--out", results, *options, worst_status=worst_status)
        return list(csv.DictReader(io.StringIO(self.leaklab("export", results, "--format", "csv"))))
