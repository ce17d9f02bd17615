"""The risk and the fidelity of a table that anyone released."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from leaklab import _native
from leaklab._errors import spelled
from leaklab._jobs import job, options_of, plot_places
from leaklab._tables import Table, data_of
from leaklab._values import Path, filled, names_of, number_of, reading_of, refuse_others

_RISKS = ("membership", "singling_out", "linkability", "inference")


@dataclasses.dataclass(frozen=True)
class Risk:
    """The share of members that the best attack hits beyond chance. NaN if it is `unjudged`."""

    value: float
    low: float
    high: float
    found: bool | None  # whether the interval leaves out 0
    evidence: str | None
    basis: str | None
    confidence: float
    unjudged: str | None  # why there is no figure
    attacks: list[dict[str, Any]] = dataclasses.field(repr=False)  # the best first


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Assessment:
    """The fields of `leaklab assess --json`. It shows as that command's text."""

    membership: Risk
    singling_out: Risk
    linkability: Risk
    inference: Risk
    fidelity: dict[str, float]
    copies: dict[str, float]
    exposed: list[dict[str, Any]]  # rows count from 1: the first is `original.iloc[0]`
    confidence: float
    rows: dict[str, int]
    columns: list[str]
    secret: list[str]
    known: list[str]
    warnings: list[str]
    text: str

    def __repr__(self) -> str:
        return self.text


def _risk_of(fields: dict[str, Any]) -> Risk:
    fields |= {key: number_of(fields[key]) for key in ("value", "low", "high", "confidence")}
    fields["unjudged"] = fields["unjudged"] and spelled(fields["unjudged"])
    return Risk(**fields)


def assess(
    original: Table,
    released: Table,
    control: Table | None = None,
    *,
    secret: str | Sequence[str] | None = None,
    known: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    target: str | None = None,
    confidence: float = 0.95,
    exposed: int = 10,
    record: Path | None = None,
    report: Path | None = None,
    figures: Path | None = None,
    seed: int = 1,
    **keywords: Any,
) -> Assessment:
    """Attacks a released table, and compares it with the rows that it was made from.

    `control` has other people of the same population, whom the release never saw; without it only
    copies and fidelity are judged. An attacker is after the `secret` columns, and has the `known`
    ones. `record` names an HTML page to write for a review board, `report` one of plots alone,
    and `figures` a folder for those as SVG. Other keywords say how the tables are read, or are
    leaklab.Options.

    >>> members, control = people[:1000], people[1000:]
    >>> found = leaklab.assess(members, members[:500], control=control)
    >>> found.membership.found, found.fidelity["one_way"] < 0.1
    (True, True)
    """
    options, reading = options_of(keywords), reading_of(keywords)
    refuse_others(keywords, "assess")
    places = plot_places(report, figures)
    request = filled(
        _native.AssessRequest(),
        original=data_of(original),
        released=data_of(released),
        control=None if control is None else data_of(control),
    )
    filled(request, secret=names_of(secret), known=names_of(known), columns=names_of(columns))
    filled(request, target=target, confidence=confidence, exposed=exposed)
    filled(request, record=record, seed=seed, reading=reading)
    with job(options, "workers") as session:
        found = session.assess(request)
        session.write_record(found)
        session.write_plots(found, places)
    fields = json.loads(found.json())
    fields |= {name: _risk_of(fields[name]) for name in _RISKS}
    fields["fidelity"] = {name: number_of(value) for name, value in fields["fidelity"].items()}
    fields["warnings"] = [spelled(text) for text in fields["warnings"]]
    return Assessment(text=spelled(found.text()).rstrip(), **fields)
