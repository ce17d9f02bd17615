"""A table released under a budget, and its fit applied to other rows."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

from leaklab import _native
from leaklab._errors import Error, Refused, spelled
from leaklab._figures import (
    Certificate,
    Claim,
    Estimate,
    certificate_from,
    claim_from,
    estimate_from,
)
from leaklab._jobs import job, options_of
from leaklab._specs import Spec, spec_of
from leaklab._tables import Question, Table, data_of, frame_of, is_path
from leaklab._values import Path, filled, names_of, reading_of, refuse_others

_SPEC_KEYS = ("seed", "unit", "include_target", "measure")


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Release:
    """Released rows, and what stands behind them. It shows as its statement."""

    table: Any  # Polars or Arrow if the input was, and else pandas
    statement: str
    fit: bytes | None  # for `apply`; as sensitive as the secret. None if it cannot be saved
    leakage: Estimate | None  # the check with the highest upper end, in nats
    utility: dict[str, Estimate]
    claim: Claim | None
    tuned: float | None  # the value that tuning found
    certificate: Certificate | None
    uncertified: str  # why there is none
    exposure: dict[str, Estimate]  # by secret and class, and with `known` columns

    def __repr__(self) -> str:
        return self.statement


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Applied:
    """Rows that a saved fit has released. It shows as its statement."""

    table: Any
    statement: str
    certificate: Certificate | None  # the fit's; it covers rows of the same population

    def __repr__(self) -> str:
        return self.statement


def _spec_for(table: Table, secret: Any, mechanism: Any, keys: dict[str, Any]) -> dict[str, Any]:
    if table is None or secret is None or mechanism is None:
        raise Error("a release needs a table, its `secret` and a `mechanism`; or else a `spec`")
    spec = {key: keys.pop(key) for key in _SPEC_KEYS if key in keys}
    if isinstance(table, list | tuple):
        raise Error("`table` must be an array, a frame or a path, not a list")
    roles = {role: keys.pop(role, None) for role in ("data", "target", "known")} | {
        "secret": secret
    }
    if is_path(table):
        keys.update({role: names_of(names) for role, names in roles.items() if names is not None})
    else:
        whole = Question(table, [])
        keys.update({role: whole.columns(side, role) or None for role, side in roles.items()})
        table = whole.data
    source = {"use": "table", "path": table, **keys}
    steps = {"steps": mechanism} if isinstance(mechanism, list | tuple) else mechanism
    return {**spec, "source": source, "mechanism": steps}


def release(
    table: Table | None = None,
    secret: Any = None,
    mechanism: Any = None,
    max_leakage: float | None = None,
    *,
    certify: bool = False,
    out: Path | None = None,
    keep_order: bool = False,
    save_fit: Path | None = None,
    load_fit: Path | None = None,
    record: Path | None = None,
    spec: Spec | None = None,
    results: Path | None = None,
    cell: str | None = None,
    tables: Mapping[str, Table] | None = None,
    overrides: str | Sequence[str] | None = None,
    allow_commands: bool = False,
    **keywords: Any,
) -> Release:
    """Applies a mechanism to a table, and raises Refused unless its leakage is within the budget.

    `secret` is names, or beside a table in memory a column of its own. `mechanism` is an entry of a spec, or a list of steps. The rows are shuffled unless
    `keep_order`, and are also written if there is an `out`. In place of the first three arguments,
    give a `spec`, or stored `results` and one `cell` of them. With `certify`, the budget holds for
    the rows' population, and tuning and the fit aim at that.

    `record` names an HTML page to write for a review board.

    Other keywords are those of the source "table", such as `data`, `known` and `missing`; a spec's
    `seed`, `unit`, `include_target` and `measure`; and leaklab.Options.

    >>> noise = {"use": "laplace", "tune": {"parameter": "scale", "max_leakage": 0.03}}
    >>> made = leaklab.release(people, secret="sex", mechanism=noise, data=["age", "hours"])
    >>> list(made.table.columns), made.leakage.high <= 0.03
    (['age', 'hours'], True)
    """
    options = options_of(keywords)
    if spec is None and results is None:
        spec = _spec_for(table, secret, mechanism, keywords)
    elif not all(part is None for part in (table, secret, mechanism)):
        raise Error("a `spec` or `results` name the table, the secret and the mechanism themselves")
    else:
        refuse_others(keywords, "release")
    request = filled(
        _native.ReleaseRequest(), spec=spec_of(spec, tables, overrides, allow_commands)
    )
    filled(request, max_leakage=max_leakage, out=out, keep_order=keep_order, in_memory=True)
    filled(request, save_fit=save_fit, load_fit=load_fit, results=results, cell=cell)
    filled(request, certify=certify)
    with job(options, "workers") as session:
        made = session.release(filled(request, record=record))
        session.write_record(made)
    if made.refusal:
        raise Refused(spelled(made.refusal))
    checks = [estimate_from(check.figure) for check in made.checks]
    return Release(
        table=frame_of(made.cells(), table),
        statement=spelled(made.text()).rstrip(),
        fit=made.fit() or None,
        leakage=max(checks, key=lambda c: c.value if math.isnan(c.high) else c.high, default=None),
        utility={metric.name: estimate_from(metric) for metric in made.utility},
        claim=claim_from(made.claim) if made.claim else None,
        tuned=made.tuned,  # type: ignore[arg-type]
        certificate=certificate_from(made.certificate),
        uncertified=spelled(made.uncertified),
        exposure={metric.name: estimate_from(metric) for metric in made.exposure},
    )


def apply(
    fit: Release | bytes | Path | None,
    table: Table,
    *,
    out: Path | None = None,
    carry: str | Sequence[str] | None = None,
    keep_order: bool = False,
    allow_commands: bool = False,
    **keywords: Any,
) -> Applied:
    """Releases other rows with a saved fit. They need no secret, and so nothing is verified.

    The columns `carry`, such as ids, are copied as they are. Other keywords are those of
    docs/data-files.md, and leaklab.Options.

    >>> made = leaklab.release(people, "sex", {"use": "laplace", "scale": 9}, data=["hours"])
    >>> leaklab.apply(made.fit, people.drop(columns="sex").head(3), carry="job").table.shape
    (3, 2)
    """
    options, reading = options_of(keywords), reading_of(keywords)
    refuse_others(keywords, "apply")
    request = filled(_native.ApplyRequest(), data=data_of(table), out=out, reading=reading)
    filled(request, carry=names_of(carry), keep_order=keep_order, allow_commands=allow_commands)
    saved = fit.fit if isinstance(fit, Release) else fit
    if isinstance(saved, bytes):
        request.set_fit(saved)
    elif is_path(saved):
        filled(request, fit_file=saved)
    else:
        raise Error("there is no fit to apply; a mechanism that fits needs `save` and `load`")
    with job(options, "workers") as session:
        made = session.apply(filled(request, in_memory=True))
    statement = spelled(made.text()).rstrip()
    return Applied(frame_of(made.cells(), table), statement, certificate_from(made.certificate))
