"""Statistics of a table under differential privacy."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from leaklab import _native
from leaklab._errors import Error, spelled
from leaklab._jobs import job, options_of
from leaklab._tables import Table, data_of, is_path
from leaklab._values import Path, filled, names_of, number_of, reading_of, refuse_others

if TYPE_CHECKING:
    import pandas as pd

Amount = float | str | Decimal


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class _Shown:
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Answer(_Shown):
    """A private answer, with the fields of `leaklab query --json`.

    The interval holds the answer without noise at least 95 times in 100. A question with several
    answers has lists, which `frame` sets side by side.
    """

    value: Any
    low: Any
    high: Any
    label: Any
    group: Any
    epsilon: Decimal
    remaining: Decimal | None  # in the ledger
    name: str | None  # in a plan

    @property
    def frame(self) -> pd.DataFrame:
        import pandas as pd

        fields = {key: getattr(self, key) for key in ("group", "label", "value", "low", "high")}
        columns = {key: item for key, item in fields.items() if item is not None}
        return pd.DataFrame(columns if isinstance(self.value, list) else [columns])


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Answers(_Shown):
    """The answers of a plan, which share one epsilon."""

    statistics: list[Answer]
    epsilon: Decimal
    remaining: Decimal | None


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Preview(_Shown):
    """What a query would do, with the fields of `leaklab query --dry-run --json`."""

    epsilon: float
    available: float | None
    fits: bool
    reading: dict[str, Any]
    statistics: list[dict[str, Any]]


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Ledger(_Shown):
    """What was spent of a budget, with the fields of `leaklab ledger --json`."""

    budget: Decimal
    spent: Decimal
    remaining: Decimal
    queries: list[dict[str, Any]]


def _exact(shown: Any) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(shown.json(), parse_float=Decimal, parse_int=Decimal)
    return {**fields, "text": spelled(shown.text()).rstrip()}


def _answer(fields: dict[str, Any]) -> Answer:
    for key in ("value", "low", "high"):
        item = fields[key]
        fields[key] = list(map(number_of, item)) if isinstance(item, list) else number_of(item)
    if "text" not in fields:
        fields["text"] = f"{fields['question']}: {fields['value']} (epsilon {fields['epsilon']})"
    return Answer(**{field.name: fields.get(field.name) for field in dataclasses.fields(Answer)})  # type: ignore[arg-type]


def _amount(given: Amount | None, key: str) -> _native.Amount | None:
    try:
        return None if given is None else _native.Amount.parse(str(given))
    except Error as error:
        raise Error(f"`{key}` {error}") from None


def _describe(item: Any, keys: dict[str, Any]) -> list[tuple[str, list[str]]]:
    """Moves one statistic from `keys` into `item`, and gives the groupings."""
    asked = {key: keys.pop(key, None) for key in _native.Statistic.__members__}
    named = [key for key, column in asked.items() if column is not None and column is not False]
    if len(named) != 1:
        raise Error(f"give one of count=True, {', '.join(list(asked)[1:])}; for several, a `plan`")
    column = None if named[0] == "count" else str(asked[named[0]])
    unreadable, q = keys.pop("unreadable", None), keys.pop("q", None)
    filled(item, statistic=_native.Statistic[named[0]], column=column, grid=keys.pop("grid", None))
    filled(item, unreadable=math.nan if unreadable == "skip" else unreadable)
    filled(item, q=[q] if isinstance(q, int | float) else q, edges=keys.pop("edges", None))
    filled(item, bounds=keys.pop("bounds", None), where=names_of(keys.pop("where", None)))
    by, groups = keys.pop("by", None), keys.pop("groups", None)
    if isinstance(by, Mapping) and groups is None:
        return [(str(key), names_of(values)) for key, values in by.items()]
    if isinstance(by, str | int) or (by is None and groups is None):
        return [] if by is None else [(str(by), names_of(groups))]
    raise Error("`by` is a column beside its `groups`, or a dict from columns to their groups")


def _planned(entry: Mapping[str, Any], number: int) -> _native.PlanItem:
    keys, item = dict(entry), _native.PlanItem()
    item.by = [_native.Grouping(*grouping) for grouping in _describe(item, keys)]
    filled(item, name=keys.pop("name", None), weight=keys.pop("weight", None))
    for key in keys:
        raise Error(f"statistic {number} of the plan has the unknown key {key!r}")
    return filled(item, origin=f"statistic {number}")


def query(
    table: Table | None = None,
    *,
    epsilon: Amount | None = None,
    plan: Path | Sequence[Mapping[str, Any]] | None = None,
    user: str | None = None,
    max_rows: int | None = None,
    ledger: Path | None = None,
    budget: Amount | None = None,
    dry_run: bool = False,
    multiline: bool | None = None,
    **keywords: Any,
) -> Any:
    """Answers a question with differential privacy, and gives an Answer.

    Ask with one of `count=True`, or `sum`, `mean`, `variance`, `quantile` or `histogram` and a
    column. Describe it with `bounds`, `edges`, `q`, `grid`, `unreadable`, `where`, and `by` with its
    `groups` (or a dict of several). A `plan`, a TOML file or a list of dicts with those keys, gives
    Answers that share the epsilon. `dry_run` gives a Preview, at no cost.

    `ledger` is charged first, and OverBudget is raised if it has too little left. Other keywords
    are those of docs/data-files.md, and leaklab.Options.

    >>> age = leaklab.query(people, mean="age", bounds=(17, 90), epsilon=0.5)
    >>> age.low < age.value < age.high
    True
    >>> leaklab.query(people, count=True, by="sex", groups=["F", "M"], epsilon=0.1).group
    ['F', 'M']
    """
    with job(options_of(keywords)) as session:
        request: _native.QueryRequest | _native.QueryPlan
        if plan is None:
            request = _native.QueryRequest()
            if groupings := _describe(request, keywords):
                request.by, request.groups = groupings[0]
                request.then_by = [_native.Grouping(*grouping) for grouping in groupings[1:]]
        elif is_path(plan):
            request = session.load_plan(plan)  # type: ignore[arg-type]
        else:
            request = _native.QueryPlan()
            request.statistics = [_planned(entry, i + 1) for i, entry in enumerate(plan)]  # type: ignore[arg-type]
        request.reading = [*request.reading, *reading_of(keywords)]
        refuse_others(keywords, "query")
        filled(request, epsilon=_amount(epsilon, "epsilon"), budget=_amount(budget, "budget"))
        filled(request, user=user, max_rows=max_rows, ledger=ledger, multiline=multiline)
        if table is not None:
            request.data = data_of(table)
        elif request.data.in_memory:
            raise Error("the table is missing")
        if str(request.epsilon) == "0":
            raise Error("`epsilon` is missing: what this query spends")
        if dry_run:
            one = isinstance(request, _native.QueryRequest)
            preview = (session.preview if one else session.preview_plan)(request)  # type: ignore[arg-type]
            return Preview(spelled(preview.text()).rstrip(), **json.loads(preview.json()))
        if isinstance(request, _native.QueryRequest):
            return _answer(_exact(session.query(request)))
        fields = _exact(session.query_plan(request))
        return Answers(**{**fields, "statistics": list(map(_answer, fields["statistics"]))})


def ledger(path: Path) -> Ledger:
    """What was spent of a privacy budget.

    >>> _ = leaklab.query(people, count=True, epsilon=0.1, ledger="people.ledger", budget=1)
    >>> leaklab.ledger("people.ledger").remaining
    Decimal('0.9')
    """
    with job() as session:
        return Ledger(**_exact(session.ledger(path)))
