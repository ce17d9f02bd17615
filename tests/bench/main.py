"""Runs the benchmark parts and prints their tables as Markdown.

A part is a file parts/NAME.py with a docstring and a function run(bench: Bench) -> None.
The exit status is 1 if a target was missed.
"""

import argparse
import ast
import importlib
import importlib.metadata
import os
import platform
import sys
import tempfile
from pathlib import Path

from harness import Bench

PEERS = ("numpy", "scipy", "scikit-learn", "pandas", "pyarrow", "torch")


def find_parts() -> dict[str, str]:
    """The first line of each part's docstring, read without importing its peers."""
    files = sorted((Path(__file__).parent / "parts").glob("*.py"))
    return {
        file.stem: (ast.get_docstring(ast.parse(file.read_text())) or "").partition("\n")[0]
        for file in files
    }


def describe_machine(bench: Bench) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    versions = [bench.leaklab("--version").partition("\n")[0]]
    versions += [f"{name} {importlib.metadata.version(name)}" for name in PEERS]
    return (
        f"{models[0] if models else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load {os.getloadavg()[0]:.1f}; {', '.join(versions)}"
    )


def main() -> int:
    parts = find_parts()
    parser = argparse.ArgumentParser(
        prog="tests/bench/run",
        epilog="parts:\n" + "\n".join(f"  {name:18}{text}" for name, text in parts.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("part", nargs="*", help="by default, all")
    chosen = parser.parse_args().part or list(parts)
    for name in chosen:
        if name not in parts:
            parser.error(f"there is no part {name!r}; there are {', '.join(parts)}")

    # Peers get one thread. Their libraries read these when they are first imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    with tempfile.TemporaryDirectory(prefix="leaklab-bench-") as scratch:
        bench = Bench(Path(scratch))
        print(describe_machine(bench), flush=True)
        for name in chosen:
            print(f"\n## {name}: {parts[name]}", flush=True)
            importlib.import_module(f"parts.{name}").run(bench)
    if bench.missed:
        print(f"\nMissed targets: {bench.missed}")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
