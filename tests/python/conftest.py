"""What the tests of the package share: a scratch folder, a table, and the command line."""

import importlib
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

from leaklab import _definitions

sys.path.insert(0, str(Path(__file__).parents[1] / "product"))
workspace: Any = importlib.import_module("workspace")

Run = Callable[..., subprocess.CompletedProcess[str]]


def runner(*program: object) -> Run:
    def run(*words: object, status: int | None = 0) -> subprocess.CompletedProcess[str]:
        command = [str(word) for word in (*program, *words)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert status in (None, done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    return run


@pytest.fixture(autouse=True)
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.csv").write_text(workspace.people_csv())
    yield tmp_path
    _definitions.REGISTERED.clear()


@pytest.fixture
def people() -> pd.DataFrame:
    return pd.read_csv("people.csv")


@pytest.fixture
def cli() -> Run:
    return runner(workspace.LEAKLAB)


@pytest.fixture
def python() -> Run:
    return runner(sys.executable)


@pytest.fixture
def write() -> Callable[[str, str], Path]:
    def written(name: str, text: str) -> Path:
        file = Path(name).absolute()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    return written
