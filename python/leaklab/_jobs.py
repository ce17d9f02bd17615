"""Makes one call of the library, with its options, its progress and its warnings."""

import contextlib
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypedDict

from leaklab import _definitions, _native
from leaklab._errors import Warning, spelled
from leaklab._values import Path, choice, filled

ExecutorName = Literal["in_process", "workers", "slurm"]

_MOST_WARNINGS = 20
_QUIET_SECONDS = 2


class Options(TypedDict, total=False):
    """Keywords that every call takes.

    jobs         the cores to use; all by default
    plugin_path  folders of plugins, searched before those of LEAKLAB_PLUGIN_PATH
    executor     where plugins run: "in_process", in "workers", or on "slurm"
    timeout      the seconds that a cell or a job may take in a worker
    memory       the bytes that a worker may use
    progress     False for silence, or a function of a text and a fraction
    """

    jobs: int
    plugin_path: Path | Sequence[Path]
    executor: ExecutorName
    timeout: float
    memory: int
    progress: bool | Callable[[str, float], None]


def options_of(keywords: dict[str, Any]) -> dict[str, Any]:
    """Takes the Options out of `keywords`."""
    return {key: keywords.pop(key) for key in Options.__optional_keys__ if key in keywords}


def plot_places(report: Path | None, figures: Path | None) -> _native.PlotPlaces:
    """Where a page and figures go. It is checked now, before the work that they show."""
    places = filled(_native.PlotPlaces(), report=report, figures=figures)
    places.check()
    return places


class _ProgressLine:
    """One line on standard error, for work that takes a while."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS
        self._width = 0

    def __call__(self, text: str, fraction: float) -> None:
        if time.monotonic() < self._next or sys.stderr is None:
            return
        redrawn = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._next = time.monotonic() + (0.2 if redrawn else 10)
        line = f"[{'#' * int(fraction * 30):.<30}] {text}" if fraction >= 0 else text
        if redrawn:
            line, self._width = "\r" + line[:79].ljust(self._width), len(line[:79])
        print(line, end="" if redrawn else "\n", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._width:
            print("\r" + " " * self._width, end="\r", file=sys.stderr, flush=True)


def warn(text: str) -> None:
    """Warns at the line that called leaklab."""
    ours, frame, level = (os.path.dirname(__file__), contextlib.__file__), sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(ours):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Warning, stacklevel=level)


def _pass_on(messages: list[tuple[_native.Level, str]]) -> None:
    grave = []
    for level, text in messages:
        if level is _native.Level.note:
            logging.getLogger("leaklab").info(spelled(text))
        else:
            grave.append(("a cell failed: " if level is _native.Level.failure else "") + text)
    for text in grave[:_MOST_WARNINGS]:
        warn(spelled(text))
    if len(grave) > _MOST_WARNINGS:
        warn(f"{len(grave) - _MOST_WARNINGS} more warnings are in the result")


def _folders(given: Path | Sequence[Path]) -> list[Path]:
    listed = os.environ.get("LEAKLAB_PLUGIN_PATH", "").split(":")
    return [*([given] if isinstance(given, str | os.PathLike) else given), *filter(None, listed)]


@contextlib.contextmanager
def job(
    keywords: Any = None,
    executor: ExecutorName | None = None,
    uses: Sequence[str] | None = None,
    more: Sequence[_definitions.Definition] = (),
) -> Iterator[_native.Job]:
    """A session for one call. With no `executor` it calls no plugin; `uses` names those that it
    calls, if that is known, and `more` are plugins beside the registered ones."""
    options = dict(keywords or {})
    folders = _folders(options.pop("plugin_path", ()))
    progress = options.pop("progress", True)
    if executor and (folders or options.get("timeout") or options.get("memory")):
        executor = "workers"
    where = choice(_native.Executor, options.pop("executor", executor or "in_process"), "executor")
    here = where is _native.Executor.in_process
    defined = [*_definitions.REGISTERED.values(), *more] if executor else []
    calls_python = here and any(uses is None or plugin.name in uses for plugin in defined)
    for key in options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {key!r}")
    session = filled(_native.SessionOptions(), executor=where, plugin_path=folders, **options)
    if calls_python:  # such calls take turns anyway, and Ctrl-C reaches only this thread
        session.jobs = 1
    if not here:
        filled(session, python=sys.executable, python_path=[os.path.abspath(p) for p in sys.path])
    line = _ProgressLine()
    show = progress if callable(progress) else line if progress else lambda *_: None
    made = _native.Job(session, show, calls_python)
    for plugin in defined:
        if here:
            made.add_plugin(plugin.made)
        else:
            made.add_script(_native.Kind[plugin.kind], plugin.name, plugin.pickled())
    try:
        yield made
    finally:
        line.erase()
        _pass_on(made.messages())
