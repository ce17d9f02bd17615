"""Numbers with what stands behind them, as plugins give them and as calls return them."""

import dataclasses
import math
from typing import Any, Literal

from leaklab import _native
from leaklab._errors import Error
from leaklab._values import choice, filled


@dataclasses.dataclass(frozen=True)
class Estimate:
    """A value in nats, and its interval if it has one. docs/evidence.md explains the rest.

    >>> leaklab.Estimate(0.5, 0.4, 0.6).value
    0.5
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    _: dataclasses.KW_ONLY
    interval: Literal["sampling", "bound"] | None = None  # "sampling" if it has both ends
    side: Literal["lower", "upper"] | None = None  # which way it errs by construction
    evidence: str | None = None  # "estimate", "lower bound", "upper bound" or "exact"
    confidence: float = math.nan
    basis: str | None = None  # "asymptotic" or "finite-sample"
    law: str | None = None  # "source", "table" or "population"
    room_for_bias: float = 0.0
    about: str | None = None  # leaklab fills in these two: the secret, and any side knowledge
    release_unit: str | None = None  # "row", "window" or "person"

    def __float__(self) -> float:
        return float(self.value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Metric(Estimate):
    """A number of a measure. One in "nats" is converted to the spec's unit.

    >>> leaklab.Metric(0.2, unit="nats", truth=0.19).unit
    'nats'
    """

    unit: str = ""
    truth: float = math.nan


@dataclasses.dataclass(frozen=True)
class Claim:
    """(epsilon, delta)-differential privacy of a mechanism's output row.

    `neighbours` are "any" two rows, or two within `sensitivity` in the norm "l1", "l2" or "max".
    It is `exact` if it holds for the very bits of the output, and `from_data` if a scale or a bound
    came from the rows.

    >>> leaklab.Claim(1.0, neighbours="l1", sensitivity=1).delta
    0.0
    """

    epsilon: float
    delta: float = 0.0
    _: dataclasses.KW_ONLY
    neighbours: str = "any"
    sensitivity: float = 0.0
    exact: bool = False
    from_data: bool = False
    grid: float = 0.0


@dataclasses.dataclass(frozen=True)
class Certificate:
    """Upper bounds for the population behind a table; docs/certificate.md has their conditions.

    >>> noise = {"use": "randomized_response", "epsilon": 0.5}
    >>> made = leaklab.release(people, "sex", noise, 0.1, data=["job"], certify=True)
    >>> made.certificate.leakage <= 0.1, made.certificate.confidence
    (True, 0.95)
    """

    leakage: float  # in nats
    gap: float  # the most by which a true-positive rate can exceed the false-positive rate
    guess: float  # the most that the release adds to anyone's share of right guesses
    confidence: float  # that all three hold
    about: str
    release_unit: str
    rows: int  # that it rests on


def number(value: Any) -> float:
    """Also of a tensor or an array with one item."""
    if hasattr(value, "item") and math.prod(value.shape) == 1:
        value = value.item()
    if not isinstance(value, int | float):
        raise Error(f"a number is needed, and this is {value!r:.60}")
    return float(value)


def figure_of(answer: Any) -> Estimate:
    """What a plugin returned: a number, (value, low, high) or an Estimate."""
    if isinstance(answer, Estimate):
        return answer
    if isinstance(answer, tuple | list):
        if len(answer) != 3:
            raise Error(f"an interval is (value, low, high), and this has {len(answer)} items")
        return Estimate(*answer)
    return Estimate(answer)


def _members(figure: Estimate) -> dict[str, Any]:
    low, high = number(figure.low), number(figure.high)
    if low > high:
        raise Error(f"the interval's low end {low} is above its high end {high}")
    interval = figure.interval or (None if math.isnan(low + high) else "sampling")
    evidence = filled(
        _native.Evidence(),
        kind=choice(_native.EvidenceKind, figure.evidence, "evidence"),
        confidence=number(figure.confidence),
        basis=choice(_native.Basis, figure.basis, "basis"),
        law=choice(_native.Law, figure.law, "law"),
    )
    return {
        "value": number(figure.value),
        "low": low,
        "high": high,
        "interval": choice(_native.Interval, interval, "interval"),
        "evidence": evidence,
    }


def native_estimate(answer: Any) -> _native.Estimate:
    figure = figure_of(answer)
    if getattr(figure, "unit", "nats") == "bits":
        raise Error("an estimator gives nats, and this is in bits")
    side = choice(_native.Side, figure.side, "side")
    room = number(figure.room_for_bias)
    return filled(_native.Estimate(), side=side, room_for_bias=room, **_members(figure))


def native_metric(name: str, answer: Any) -> _native.Metric:
    figure = figure_of(answer)
    unit, truth = getattr(figure, "unit", ""), number(getattr(figure, "truth", math.nan))
    return filled(_native.Metric(), name=name, unit=unit, truth=truth, **_members(figure))


def native_claim(answer: Any) -> _native.Claim:
    claim = answer if isinstance(answer, Claim) else Claim(number(answer))
    neighbours = choice(_native.Neighbours, claim.neighbours, "neighbours")
    return filled(_native.Claim(), **{**vars(claim), "neighbours": neighbours})


def _word(member: Any, gap: str = " ") -> Any:
    return None if member.name == "none" else member.name.replace("_", gap)


def estimate_from(found: _native.Estimate | _native.Metric) -> Estimate:
    members = {
        "interval": _word(found.interval),
        "evidence": _word(found.evidence.kind),
        "confidence": found.evidence.confidence,
        "basis": _word(found.evidence.basis, "-"),
        "law": _word(found.evidence.law),
        "about": found.evidence.about or None,
        "release_unit": _word(found.evidence.unit),
    }
    ends = (found.value, found.low, found.high)
    if isinstance(found, _native.Metric):
        return Metric(*ends, unit=found.unit, truth=found.truth, **members)
    return Estimate(*ends, side=_word(found.side), room_for_bias=found.room_for_bias, **members)


def certificate_from(found: _native.Certificate | None) -> Certificate | None:
    if found is None:
        return None
    evidence = found.evidence
    conditions = (evidence.confidence, evidence.about, evidence.unit.name, found.rows)
    return Certificate(found.leakage, found.gap, found.guess, *conditions)


def claim_from(found: _native.Claim) -> Claim:
    members = {field.name: getattr(found, field.name) for field in dataclasses.fields(Claim)}
    return Claim(**{**members, "neighbours": found.neighbours.name})
