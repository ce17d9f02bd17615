"""A scratch folder in which a test runs programs. CMakeLists.txt sets the variables read here."""

from __future__ import annotations

import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
CMAKE = Path(os.environ["CMAKE"])
LEAKLAB = Path(os.environ.get("LEAKLAB_PROGRAM", BUILD / "bin/leaklab"))
TORCH = os.environ["TORCH"] == "1"
SUBJECT = os.environ.get("SUBJECT", "")


def python_with(modules: str) -> Path | None:
    """An interpreter that has these modules: the benchmarks' own, or this one."""
    peers = Path(os.environ.get("LEAKLAB_DEPS_DIR", SOURCE / ".deps")) / "peers/bin/python3"
    probe = f"import importlib.util as u; assert all(map(u.find_spec, {modules.split()}))"
    for python in filter(Path.exists, (peers, Path(sys.executable))):
        if subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode == 0:
            return python
    return None


def people_csv() -> str:
    script = SOURCE / "examples/people.py"
    return subprocess.check_output([sys.executable, script], text=True)


class Workspace(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="leaklab-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        # A user's shell: the system's compiler, and nothing of this build's environment.
        self.environment = {
            "PATH": f"/usr/bin:/bin:{CMAKE.parent}",
            "HOME": str(self.folder),
            "LC_ALL": "C.UTF-8",
        }
        if shutil.which("make", path=self.environment["PATH"]) is None:
            self.environment["CMAKE_GENERATOR"] = "Ninja"

    def write(self, name: str, text: str) -> Path:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def call(
        self, *command: str | Path, status: int | None = 0, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env={**self.environment, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def results(
        self, spec: str | Path, *flags: str | Path, status: int = 0, program: Path = LEAKLAB
    ) -> list[dict[str, str]]:
        """Runs a spec afresh, and gives the exported rows."""
        out = Path(tempfile.mkdtemp(dir=self.folder)) / "results.h5"
        self.call(program, "run", spec, "--out", out, "--jobs", "1", *flags, status=status)
        table = self.call(program, "export", out, "--format", "csv").stdout
        return list(csv.DictReader(io.StringIO(table)))


def require(test: unittest.TestCase, present: object, what: str) -> None:
    """Skips the test for want of something, unless it is CI that lacks it."""
    if present:
        return
    if os.environ.get("LEAKLAB_NO_SKIPS"):
        test.fail(f"{what} is missing")
    test.skipTest(f"{what} is missing")


class WithPlots(Workspace):
    def leaklab(self, *words: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = self.call(LEAKLAB, *words, status=None)
        require(self, "was built without" not in done.stderr, "a library for plots")
        self.assertEqual(done.returncode, status, done.stderr)
        return done
