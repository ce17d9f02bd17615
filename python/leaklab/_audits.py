"""A test of a claim of differential privacy."""

import dataclasses
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from leaklab import _definitions, _native
from leaklab._errors import Error, spelled
from leaklab._jobs import ExecutorName, job, options_of
from leaklab._signatures import Call
from leaklab._tables import Table, data_of
from leaklab._values import choice, filled, names_of, number_of, reading_of, settings_of

_NUMBERS = ("epsilon_lower", "epsilon_exact", "claim", "delta", "steps", "confidence")


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Audit:
    """The trial that came nearest to the claim, with the fields of `leaklab audit --json`."""

    violated: bool
    epsilon_lower: float  # epsilon is at least this
    epsilon_exact: float  # by the mechanism's own density, if it states one
    claim: float
    delta: float
    steps: float
    confidence: float
    inputs: str
    event: str
    evidence: str
    basis: str
    trials: list[dict[str, Any]]
    text: str

    def __repr__(self) -> str:
        return self.text


def _row_by_row(
    function: Callable[..., Any], settings: dict[str, Any], takes_rows: bool
) -> _definitions.Definition:
    """Given all rows at once, a function of one answer would add the same noise to each."""
    call = Call(function, settings, ("rng",))
    for key in settings.keys() - call.settings.keys():
        raise Error(f"the function has no parameter {key!r}")

    def prepare(data: Any, context: Any) -> None:
        kinds = [column.type for column in context.columns(data)]
        if not takes_rows and kinds not in (["integer"], ["continuous"]):
            raise Error("a plain function is tried on one number, unless there are `inputs`")

    def audited(data: Any, rng: Any, context: Any) -> Any:
        columns = [
            np.array(column.levels, dtype=object)[values.astype(int)] if column.levels else values
            for column, values in zip(context.columns(data), data.T, strict=True)
        ]
        rows = columns[0] if len(columns) == 1 else np.column_stack(columns)
        answers = np.array([call((row,), lambda _: rng) for row in rows])
        return {f"y{i + 1}": one for i, one in enumerate(answers.reshape(len(rows), -1).T)}

    return _definitions.define("mechanism", audited, "audited", {"prepare": prepare})


def audit(
    mechanism: _definitions.PluginName | None = None,
    claim: float | None = None,
    *,
    samples: tuple[Table, Table] | None = None,
    delta: float | None = None,
    neighbours: str | None = None,
    sensitivity: float | None = None,
    inputs: Sequence[Any] | None = None,
    draws: int = 300_000,
    confidence: float = 0.99,
    bits: bool = False,
    seed: int = 1,
    **keywords: Any,
) -> Audit:
    """Tests a claim of epsilon. It can refute one, and never proves one.

    `mechanism` is a plugin, its name, or a plain function. That is called for each draw with one
    input (a number, or one of the two `inputs`) and, if it has the parameter, an `rng`. Or
    give `samples` of outputs under two neighbouring inputs. What is left unset is the mechanism's
    own. Other keywords are its parameters, and leaklab.Options.

    >>> leaklab.audit(lambda x, rng: x + rng.laplace(scale=0.5), claim=1, draws=20_000).violated
    True
    >>> leaklab.audit("geometric", epsilon=1).violated
    False
    """
    options, reading = options_of(keywords), reading_of(keywords)
    settings = {**keywords.pop("settings", {}), **keywords}
    request = filled(_native.AuditRequest(), claim=claim, delta=delta, sensitivity=sensitivity)
    filled(request, draws=draws, confidence=confidence, bits=bits, seed=seed, reading=reading)
    if neighbours is not None:
        request.neighbours = choice(_native.Neighbours, neighbours, "neighbours")
    request.inputs = [names_of(row) for row in (() if inputs is None else inputs)]
    request.samples = [data_of(table, "y") for table in (() if samples is None else samples)]
    more = []
    if callable(mechanism) and not _definitions.is_plugin(mechanism):
        more = [_row_by_row(mechanism, settings, inputs is not None)]
        mechanism, settings = more[0].name, {}
    name = None if mechanism is None else _definitions.name_of(mechanism, "mechanism")
    filled(request, mechanism=name, settings=settings_of(settings))
    in_python = bool(more) or ("mechanism", name) in _definitions.REGISTERED
    executor: ExecutorName = "in_process" if in_python else "workers"
    with job(options, executor, names_of(name), more) as session:
        found = session.audit(request)
    fields = json.loads(found.json())
    fields.update({key: number_of(fields[key]) for key in _NUMBERS})
    return Audit(text=spelled(found.text()).rstrip(), **fields)
