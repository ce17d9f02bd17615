"""Runs the benchmark parts and prints their tables as Markdown.

A part is a file parts/NAME.py with a docstring and a function run(bench: Bench) -> None. Parts that
set MEASURES_TIME = False run side by side, after the others have each had the machine alone.
The exit status is 1 if a target was missed, or a part failed.
"""

import argparse
import ast
import contextlib
import importlib
import importlib.metadata
import io
import os
import platform
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import PROGRAM, ROOT, Bench, execute, print_table
from pages import write_tables

PEERS = ("numpy", "scipy", "scikit-learn", "pandas", "pyarrow", "torch")


def find_parts() -> dict[str, str]:
    """The first line of each part's docstring, read without importing its peers."""
    files = sorted((Path(__file__).parent / "parts").glob("*.py"))
    return {
        file.stem: (ast.get_docstring(ast.parse(file.read_text())) or "").partition("\n")[0]
        for file in files
    }


@dataclass(frozen=True)
class Outcome:
    text: str
    missed: int = 0


def describe_machine() -> Outcome:
    info = Path("/proc/cpuinfo").read_text()
    lines = info.splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    vectors = [name for name in ("avx2", "avx512f") if name in info.split()]
    peers = (f"{name} {importlib.metadata.version(name)}" for name in PEERS)
    row = [
        ", ".join([models[0] if models else platform.machine(), *vectors]),
        len(os.sched_getaffinity(0)),
        f"{os.getloadavg()[0]:.1f}",
        execute(PROGRAM, "--version").stdout.partition("\n")[0],
        ", ".join(peers),
    ]
    with contextlib.redirect_stdout(io.StringIO()) as text:
        print("## machine")
        print_table(["Processor", "Cores", "Load at the start", "Program", "Peers"], [row])
    return Outcome(text.getvalue())


def run_part(name: str, pictures: Path | None) -> Outcome:
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory(prefix="leaklab-bench-") as scratch,
        contextlib.redirect_stdout(io.StringIO()) as text,
    ):
        print(f"\n## {name}: {find_parts()[name]}")
        bench = Bench(Path(scratch), pictures)
        try:
            importlib.import_module(f"parts.{name}").run(bench)
        except Exception:  # noqa: BLE001  (the other parts are still worth their hour)
            return Outcome(f"\n## {name} failed\n\n{traceback.format_exc()}", missed=1)
        print(f"\nTook {time.perf_counter() - start:.0f} s.")
    return Outcome(text.getvalue(), bench.missed)


def run_parts(names: list[str], pictures: Path | None) -> Iterator[Outcome]:
    yield describe_machine()
    modules = {name: importlib.import_module(f"parts.{name}") for name in names}
    timed = [name for name in names if getattr(modules[name], "MEASURES_TIME", True)]
    run = partial(run_part, pictures=pictures)
    yield from map(run, timed)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(run, [name for name in names if name not in timed])


def main() -> int:
    parts = find_parts()
    parser = argparse.ArgumentParser(
        prog="tests/bench/run",
        epilog="parts:\n" + "\n".join(f"  {name:18}{text}" for name, text in parts.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("part", nargs="*", help="by default, all")
    parser.add_argument("--write", action="store_true", help="put a whole run's tables into docs/")
    arguments = parser.parse_args()
    if arguments.write and arguments.part:
        parser.error("--write takes no parts: the manual's figures come from one whole run")
    chosen = arguments.part or list(parts)
    for name in chosen:
        if name not in parts:
            parser.error(f"there is no part {name!r}; there are {', '.join(parts)}")

    # Peers get one thread. Their libraries read these when they are first imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    output, missed = "", 0
    with tempfile.TemporaryDirectory(prefix="leaklab-pictures-") as pictures:
        for outcome in run_parts(chosen, Path(pictures) if arguments.write else None):
            print(outcome.text, end="", flush=True)
            output += outcome.text
            missed += outcome.missed
        if arguments.write:
            write_tables(output, ROOT / "docs")
            for picture in Path(pictures).iterdir():
                shutil.copy(picture, ROOT / "docs" / "images")
    if missed:
        print(f"\nMissed targets: {missed}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
