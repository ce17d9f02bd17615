"""Experiments and their results."""

from __future__ import annotations

import functools
import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from leaklab import _native
from leaklab._comparison import Comparison
from leaklab._errors import Error
from leaklab._jobs import Options, job, plot_places
from leaklab._specs import Spec, spec_of
from leaklab._tables import Table, frame_of
from leaklab._values import Path, filled, names_of

if TYPE_CHECKING:
    import pandas as pd


def _as_numbers(column: pd.Series[Any]) -> pd.Series[Any]:
    import pandas as pd

    try:
        return pd.to_numeric(column)
    except ValueError:
        return column


class Results:
    """The cells of a run. It shows as their comparison.

    succeeded  no cell failed, missed its budget or was left unfinished; None if it was loaded
    computed   how many cells the run had to compute, or would have in a dry run
    """

    def __init__(self, cells: _native.Results, outcome: _native.RunOutcome | None = None) -> None:
        self._cells = cells
        self.succeeded = None if outcome is None else outcome.succeeded
        self.computed = 0 if outcome is None else outcome.plan.to_run
        self._plan = "no cells" if outcome is None else outcome.plan.text().strip()

    @functools.cached_property
    def frame(self) -> pd.DataFrame:
        """One row for each number, with the columns of `leaklab export`."""
        frame: pd.DataFrame = frame_of(self._cells.tidy())
        for name in frame.select_dtypes(exclude="number"):
            if "." in str(name):  # a parameter, which is stored as text
                frame[name] = _as_numbers(frame[name])
        return frame

    @functools.cached_property
    def curves(self) -> pd.DataFrame:
        """One row for each point of each curve, with the cell that it is of."""
        import pandas as pd

        points = [
            (cell, curve.name, curve.x_label, curve.y_label, x, y)
            for cell, curve in self._cells.curves()
            for x, y in zip(curve.x, curve.y, strict=True)
        ]
        curves = pd.DataFrame(points, columns=["cell", "curve", "x_label", "y_label", "x", "y"])
        cells = self.frame[["cell", "source", "samples", "mechanism", "method", "repeat"]]
        return cells.drop_duplicates("cell").merge(curves, on="cell")

    @property
    def provenance(self) -> dict[str, str]:
        """The spec, the hashes of its inputs, and the machine."""
        return dict(self._cells.provenance)

    def compare(
        self,
        *,
        where: str | Sequence[str] | None = None,
        by: str | Sequence[str] | None = None,
        long: bool = False,
        utility: str | None = None,
        loss: str | None = None,
        budgets: Sequence[float] | None = None,
        against: str | None = None,
        baseline: Results | Path | None = None,
        tolerance: float | None = None,
        spread: bool = False,
    ) -> Comparison:
        """Estimators against the truth, and mechanisms by their frontier.

        The keywords are the flags of `leaklab compare`.

        >>> results = leaklab.run({"source": "gaussian", "estimator": ["gaussian", "ksg"]})
        >>> list(results.compare(where="method=ksg").frame["method"])
        ['ksg']
        """
        request = filled(_native.CompareRequest(), where=names_of(where), by=names_of(by))
        filled(request, spread=spread)
        filled(request, long=long, utility=utility, loss=loss, budgets=budgets, against=against)
        if baseline is not None:
            earlier = baseline if isinstance(baseline, Results) else load(baseline)
            filled(request, baseline=earlier._cells)
        with job() as session:
            return Comparison(session.compare(self._cells, filled(request, tolerance=tolerance)))

    def report(
        self,
        path: Path | None = None,
        *,
        figures: Path | None = None,
        where: str | Sequence[str] | None = None,
        budgets: Sequence[float] | None = None,
        utility: str | None = None,
        loss: str | None = None,
    ) -> pathlib.Path:
        """Writes one HTML page of plots, which works offline, and gives its path.

        `figures` names a folder for each plot as SVG; with no page, that is the path given back.
        `where` keeps some results, and the rest choose the best mechanism, as in `compare`.

        >>> results = leaklab.run({"source": "gaussian", "estimator": "ksg"})
        >>> results.report("ksg.html").exists()
        True
        >>> [file.name for file in results.report(figures="figures").iterdir()]
        ['estimates.svg']
        """
        written = figures if path is None else path
        if written is None:
            raise Error("name a page, or a folder for `figures`")
        places = plot_places(path, figures)
        request = filled(_native.CompareRequest(), where=names_of(where))
        filled(request, budgets=budgets, utility=utility, loss=loss)
        with job() as session:
            session.write_plots(session.compare(self._cells, request), places)
        return pathlib.Path(written)

    def export(self, path: Path) -> pathlib.Path:
        """Writes the tidy table as `leaklab export` does: to a .csv, .json or .parquet file."""
        file = pathlib.Path(path)
        with job() as session:
            match file.suffix.lower():
                case ".parquet":
                    session.export_parquet(self._cells, file)
                case ".json":
                    session.write_file(file, self._cells.json())
                case ".csv":
                    session.write_file(file, self._cells.csv())
                case _:
                    raise Error(f'"{file}" must end in .csv, .json or .parquet')
        return file

    def __len__(self) -> int:
        return self._cells.cells

    def __repr__(self) -> str:
        return repr(self.compare()) if len(self) else self._plan

    def _repr_html_(self) -> str | None:
        return self.compare()._repr_html_() if len(self) else None


def run(
    spec: Spec,
    out: Path | None = None,
    *,
    tables: Mapping[str, Table] | None = None,
    overrides: str | Sequence[str] | None = None,
    force: bool = False,
    dry_run: bool = False,
    shard: tuple[int, int] | None = None,
    only: Sequence[str] | None = None,
    allow_commands: bool = False,
    **options: Unpack[Options],
) -> Results:
    """Runs an experiment: a TOML file, or a dict with the same keys.

    In a dict, `use` may be a plugin itself, and `path` a table in memory; `tables` lends such
    tables under the names that a file's `path` has. With `out` the results are stored, and a later
    run computes only the cells that are missing or stale, or all with `force`. `overrides` are
    texts such as "seed=2". A cell that fails draws a warning, and its `message` says why.

    >>> results = leaklab.run({"source": {"use": "gaussian", "rho": [0.3, 0.9]},
    ...                        "estimator": [{"use": "ksg", "k": [3, 10]}]})
    >>> results.frame["truth"].round(3).unique().tolist()
    [0.047, 0.83]
    """
    request = filled(_native.RunRequest(), spec=spec_of(spec, tables, overrides, allow_commands))
    filled(request, out=out, force=force, dry_run=dry_run, only=only)
    if shard is not None:
        if len(shard) != 2 or not 1 <= shard[0] <= shard[1]:
            raise Error(f"`shard` must be (i, n) with i from 1 to n, not {shard!r}")
        request.shard = _native.Shard(*shard)
    with job(options, "workers") as session:
        outcome = session.run(request)
    return Results(outcome.results, outcome)


def load(*files: Path) -> Results:
    """Stored results. Several files are set side by side, in one unit.

    >>> _ = leaklab.run({"source": "gaussian", "estimator": "ksg", "repeats": 3}, out="ksg.h5")
    >>> len(leaklab.load("ksg.h5"))
    3
    """
    if not files:
        raise Error("name a result file")
    with job() as session:
        if len(files) == 1:
            return Results(session.load(files[0]))
        return Results(session.load_side_by_side([os.fspath(file) for file in files]))


def merge(files: Sequence[Path], out: Path) -> Results:
    """Adds the cells of shards or runs to those in `out`, refusing any that conflict.

    >>> spec = {"source": "gaussian", "estimator": "ksg", "repeats": 2}
    >>> for i in (1, 2):
    ...     _ = leaklab.run(spec, out=f"part{i}.h5", shard=(i, 2))
    >>> len(leaklab.merge(["part1.h5", "part2.h5"], out="whole.h5"))
    2
    """
    with job() as session:
        session.merge(names_of(files), out)
    return load(out)
