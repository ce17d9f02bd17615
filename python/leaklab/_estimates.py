"""Mutual information between columns: one question, or many at once."""

from __future__ import annotations

import dataclasses
import json
import math
import operator
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from leaklab import _native
from leaklab._definitions import PluginName, name_of
from leaklab._errors import Error, spelled
from leaklab._figures import Estimate
from leaklab._jobs import ExecutorName, job, options_of, plot_places
from leaklab._tables import Question, Table
from leaklab._values import filled, names_of, number_of, reading_of, settings_of

if TYPE_CHECKING:
    import pandas as pd

Unit = Literal["nats", "bits"]

_NUMBERS = ("value", "low", "high", "room_for_bias", "confidence", "p_value", "p_adjusted")
_COLUMNS = ("value", "low", "high", "p_value", "p_adjusted", "rows", "warnings")


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Finding(Estimate):
    """An estimate, with the fields of `leaklab mi --json`. What is unknown is NaN."""

    a: list[str]
    b: list[str]
    given: list[str]
    open: bool  # the rows are too few to give an upper end
    p_value: float
    p_adjusted: float
    unit: str
    estimator: str
    rows: int
    warnings: list[str]
    notes: list[str]
    group: str | None
    serial: bool
    lag: int
    history: int
    text: str = dataclasses.field(default="", compare=False)

    def __repr__(self) -> str:
        return self.text


def _finding(fields: dict[str, Any], text: str = "") -> Finding:
    fields.update({key: number_of(fields[key]) for key in _NUMBERS})
    fields["warnings"] = [spelled(warning) for warning in fields["warnings"]]
    return Finding(text=spelled(text).rstrip(), **fields)


def _ask(
    request: _native.EstimateRequest | _native.TransferRequest,
    table: Table | None,
    sides: dict[str, Any],
    estimator: PluginName,
    keywords: dict[str, Any],
) -> _native.Estimates:
    options = options_of(keywords)
    places = plot_places(keywords.pop("report", None), keywords.pop("figures", None))
    question = Question(table, reading_of(keywords))
    columns: dict[str, Any] = {role: question.columns(side, role) for role, side in sides.items()}
    group = columns.pop("group")
    if len(group) > 1:
        raise Error(f"`group` must be one column, and it is {len(group)}")
    settings = {**keywords.pop("settings", {}), **keywords}
    name = name_of(estimator, "estimator")
    filled(request, data=question.data, group=group[0] if group else None, **columns)
    filled(request, estimator=name, settings=settings_of(settings), reading=question.reading)
    # LibTorch cannot share a process with another version of itself.
    apart = settings.get("fused") is False or settings.get("device") == "cuda"
    executor: ExecutorName = "workers" if apart else "in_process"
    with job(options, executor, [name, *names_of(settings.get("candidates"))]) as session:
        if isinstance(request, _native.TransferRequest):
            found = session.transfer(request)
        else:
            found = session.estimate(request)
        session.write_plots(found, places)
    return found


def _frame(found: _native.Estimates, labels: Mapping[str, str]) -> pd.DataFrame:
    import pandas as pd

    rows = [_finding(fields) for fields in json.loads(found.json())]
    frame = pd.DataFrame(
        {label: [" + ".join(getattr(row, key)) for row in rows] for label, key in labels.items()}
    )
    for key in _COLUMNS:
        if not key.startswith("p_") or not all(math.isnan(row.p_value) for row in rows):
            frame[key] = [getattr(row, key) for row in rows]
    frame["warnings"] = ["; ".join(row.warnings) for row in rows]
    frame.attrs.update(unit=rows[0].unit, estimator=rows[0].estimator)
    return frame


def mi(
    a: Any,
    b: Any,
    given: Any = None,
    estimator: PluginName = "auto",
    group: Any = None,
    serial: bool = False,
    permutations: int = 0,
    *,
    data: Table | None = None,
    lag: int = 0,
    seed: int = 1,
    unit: Unit = "nats",
    **keywords: Any,
) -> Finding:
    """Estimates I(a; b), or I(a; b | given).

    Each side is a column or a table, or with `data` the names of its columns. `group` tells whose a
    row is, and `serial` that the rows are in time order; `lag` takes `a` that many rows earlier.
    `permutations` tests against independence. `report` names an HTML page to plot the answer on,
    and `figures` a folder for that plot as SVG.

    Other keywords are the estimator's parameters (or give those as `settings`), the keys of
    docs/data-files.md such as `types` and `missing`, and leaklab.Options.

    >>> found = leaklab.mi(people["hours"], people["sex"], permutations=99)
    >>> found.low < found.value < found.high, found.p_value
    (True, 0.01)
    >>> leaklab.mi("hours", "sex", given="job", data="people.csv", estimator="ksg", k=5).rows
    2000
    """
    if data is None and (a is None or b is None):
        raise Error("`a` and `b` each need a column or a table")
    request = _native.EstimateRequest()
    filled(request, serial=serial, lag=lag, permutations=permutations, seed=seed, unit=unit)
    sides = {"a": a, "b": b, "given": given, "group": group}
    found = _ask(request, data, sides, estimator, keywords)
    return _finding(json.loads(found.json()), found.text())


def transfer(
    source: Any,
    target: Any,
    history: int = 1,
    lag: int = 1,
    *,
    given: Any = None,
    group: Any = None,
    data: Table | None = None,
    estimator: PluginName = "ksg",
    permutations: int = 0,
    seed: int = 1,
    unit: Unit = "nats",
    **keywords: Any,
) -> Finding:
    """The transfer entropy from one series to another.

    It is what `source`, `lag` rows earlier, tells of `target` beyond the last `history` rows of
    `target` and `given`. `group` tells several recordings apart. The rest is as for `mi`.

    >>> x, noise = np.random.default_rng(1).normal(size=(2, 3000))
    >>> found = leaklab.transfer(x, np.roll(x, 1) + noise)
    >>> found.low < 0.3466 < found.high
    True
    """
    request = _native.TransferRequest()
    filled(request, history=history, lag=lag, permutations=permutations, seed=seed, unit=unit)
    sides = {"source": source, "target": target, "given": given, "group": group}
    found = _ask(request, data, sides, estimator, keywords)
    return _finding(json.loads(found.json()), found.text())


def lags(
    a: Any,
    b: Any,
    lags: Iterable[int],
    *,
    history: int = 0,
    given: Any = None,
    group: Any = None,
    data: Table | None = None,
    **keywords: Any,
) -> pd.DataFrame:
    """What `a`, so many rows earlier, tells of `b`: a row for each of the `lags`.

    With a `history` it is the transfer entropy. Other keywords are those of `mi` or `transfer`;
    `p_adjusted` allows for the number of lags.

    >>> x, noise = np.random.default_rng(1).normal(size=(2, 3000))
    >>> found = leaklab.lags(x, np.roll(x, 2) + noise, range(-3, 4), estimator="ksg")
    >>> int(found.set_index("lag")["value"].idxmax())
    2
    """
    try:
        steps = [operator.index(lag) for lag in lags]
    except TypeError:
        steps = []
    if not steps:
        raise Error(f"`lags` must be one or more whole numbers, not {lags!r}")
    if data is None and (a is None or b is None):
        raise Error("`a` and `b` each need a column or a table")
    request: _native.EstimateRequest | _native.TransferRequest = _native.EstimateRequest()
    sides = {"a": a, "b": b}
    if history != 0:
        request = filled(_native.TransferRequest(), history=history)
        sides = {"source": a, "target": b}
    members = {key: keywords.pop(key, None) for key in ("permutations", "seed", "unit")}
    filled(request, lags=steps, **members)
    estimator = keywords.pop("estimator", request.estimator)
    found = _ask(request, data, sides | {"given": given, "group": group}, estimator, keywords)
    frame = _frame(found, {})
    frame.insert(0, "lag", steps)
    return frame


def _ask_many(
    table: Table, sides: dict[str, Any], keywords: dict[str, Any], **members: Any
) -> _native.Estimates:
    for key in ("serial", "lag", "permutations", "seed", "unit"):
        members[key] = keywords.pop(key, None)
    sides.update(given=keywords.pop("given", None), group=keywords.pop("group", None))
    request = filled(_native.EstimateRequest(), **members)
    return _ask(request, table, sides, keywords.pop("estimator", "auto"), keywords)


def each(
    table: Table, b: Any, *, a: Any = None, pairs: bool = False, **keywords: Any
) -> pd.DataFrame:
    """Ranks the columns `a` of a table, by default all others, by what each tells of `b`.

    `b` is names, or a column of its own. With `pairs`, every two columns are ranked together as
    well. Other keywords are those of `mi`; `p_adjusted` allows for the number of tests.

    >>> list(leaklab.each(people, b="sex", estimator="ksg")["column"][:2])
    ['job', 'hours']
    """
    found = _ask_many(table, {"a": a, "b": b}, keywords, each=True, pairs=pairs)
    return _frame(found, {"column": "a"})


def select(table: Table, b: Any, count: int, *, a: Any = None, **keywords: Any) -> pd.DataFrame:
    """Chooses `count` columns, each time the one that tells most of `b` beyond those before.

    Other keywords are those of `mi`.

    >>> list(leaklab.select(people, b="sex", count=2, estimator="ksg")["column"])
    ['job', 'hours']
    """
    if count == 0:
        raise Error("`count` must be at least 1")
    return _frame(_ask_many(table, {"a": a, "b": b}, keywords, count=count), {"column": "a"})


def matrix(
    table: Table, *, a: Any = None, b: Any = None, long: bool = False, **keywords: Any
) -> pd.DataFrame:
    """The information between every two columns, or between each of `a` and each of `b`.

    It is shaped like `DataFrame.corr()`. With `long` it has a row for each pair, with its interval
    and its p-value. Other keywords are those of `mi`.

    >>> leaklab.matrix(people, estimator="ksg").shape
    (5, 5)
    """
    import pandas as pd

    pairs = _frame(_ask_many(table, {"a": a, "b": b}, keywords, matrix=True), {"a": "a", "b": "b"})
    if long:
        return pairs
    down, across = list(pairs["a"].unique()), list(pairs["b"].unique())
    if b is None:
        down = across = [*down, across[-1]]
        pairs = pd.concat([pairs, pairs.rename(columns={"a": "b", "b": "a"})])
    square = pairs.pivot(index="a", columns="b", values="value").loc[down, across]
    return square.rename_axis(index=None, columns=None)
