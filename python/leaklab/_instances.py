"""A plugin with its settings, as the binding calls it: frames in, and checked answers out."""

import contextlib
import functools
import inspect
import os
import traceback
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from leaklab import _native
from leaklab._context import Cell, Context, abi_name, current
from leaklab._definitions import ABILITIES, LENT, Definition
from leaklab._errors import Error, Failure, Skipped
from leaklab._figures import native_claim, native_estimate, number
from leaklab._frames import Array, Coder, Given, Shape, Shown
from leaklab._randomness import seeded_globals
from leaklab._signatures import Call
from leaklab._values import choice

Lent = _native.Context | None


def described(error: BaseException) -> str:
    """The exception, and then its traceback without leaklab's own frames."""
    trace = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__) + os.sep, "<frozen importlib", contextlib.__file__)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(ours)]
    headline = f"{type(error).__name__}: {error}".partition("\n")[0]
    return f"{headline}\n{''.join(trace.format())}".rstrip()


@contextlib.contextmanager
def _calling(lent: Lent) -> Iterator[Any]:
    outer = getattr(current, "context", None)
    context = current.context = lent and Context(lent)
    try:
        if lent is None:
            yield None
            return
        with seeded_globals(lent), warnings.catch_warnings(record=True) as caught:
            yield context
        for warning in caught:
            lent.warn(str(warning.message))
    except (Error, KeyboardInterrupt):
        raise
    except BaseException as error:  # noqa: BLE001 - even sys.exit() fails only its cell
        raise Failure(described(error)) from None
    finally:
        current.context = outer


class Instance:
    def __init__(self, defined: Definition, lent: _native.Context, values: dict[str, Any]) -> None:
        self._name, self._lendable = defined.name, LENT[defined.kind]
        self._coder = Coder()
        self._data_shapes: list[Shape] = []
        self._calls: dict[str, Call] = {}
        settings = {one.name: one.received(values.get(one.name)) for one in defined.settings}
        for caveat in defined.caveats:
            lent.warn(caveat)
        with _calling(lent) as context:
            members = self._members(defined, settings, context)
            offers = members.pop("offers", lambda _: True)
            for method, member in members.items():
                if member is not None and (method == "start" or offers(method)):
                    function = member if callable(member) else functools.partial(_same, member)
                    own = {} if inspect.ismethod(member) else settings
                    self._calls[method] = Call(function, own, self._lendable)
            if ("save" in self._calls) != ("load" in self._calls):
                raise Error("`save` and `load` go together")
            self._ask("start", context)
            self.abilities = {abi_name(method) for method in self._calls}
            gaps = self._ask("gap_treatment", context, otherwise="left_out")
            self.gap_treatment = choice(_native.GapTreatment, gaps, "gap_treatment")
            self.takes_blocks = bool(self._ask("takes_blocks", context))

    def _members(
        self, defined: Definition, settings: dict[str, Any], context: Context
    ) -> dict[str, Any]:
        required, *optional = ABILITIES[defined.kind]
        if not inspect.isclass(defined.target):
            return {required: defined.target, **defined.abilities}
        construct = Call(defined.target, settings, ("rng", "context"))
        made = construct((), lambda name: context.rng if name == "rng" else context)
        # An attribute that holds a setting, such as `noise`, is no ability.
        names = [name for name in (*optional, "start", "offers") if name not in settings]
        members = {name: getattr(made, name) for name in names if hasattr(type(made), name)}
        main = getattr(made, required) if hasattr(made, required) else made.__call__
        return {required: main, **members, **defined.abilities}

    def _ask(
        self, method: str, context: Any, *arguments: Any, otherwise: Any = None, **more: Any
    ) -> Any:
        if method not in self._calls:
            return otherwise

        def lend(name: str) -> Any:
            if name in ("rng", "context"):
                return context.rng if context and name == "rng" else context
            return more.get(name)

        return self._calls[method](arguments, lend)

    def _sample(self, answer: Any, stems: str, least: int) -> list[Given]:
        if not isinstance(answer, tuple | list) or not least <= len(answer) <= len(stems):
            wanted = "(secret, data, probability)" if least == 3 else "(secret, data)"
            raise Error(f"the source must give {wanted}, and gave {type(answer).__name__}")
        parts = [*answer, *[None] * (len(stems) - len(answer))]
        frames = [self._coder.frame(part, stem) for part, stem in zip(parts, stems, strict=True)]
        self._data_shapes = [shape for shape, _ in frames[1]]
        return frames

    def _stated(self, method: str, otherwise: Any = None) -> Any:
        with _calling(None):
            return self._ask(method, None, otherwise=otherwise)

    def draw(self, lent: Lent, rows: int) -> list[Given]:
        with _calling(lent) as context:
            return self._sample(self._ask("draw", context, rows), "sxt", 2)

    def draw_given(self, lent: Lent, secret: Shown) -> list[Given]:
        with _calling(lent) as context:
            data = self._ask("draw_given", context, context._array(secret))
            return [self._coder.frame(data, "x", self._data_shapes)]

    def atoms(self, _: None) -> list[Given]:
        return self._sample(self._stated("atoms"), "sxp", 3)

    def hand_over_rows(self, _: None) -> list[Given]:
        return self._sample(self._stated("hand_over_rows"), "sxts", 2)

    def exact_secret(self, _: None) -> list[Given]:
        return [self._coder.frame(self._stated("exact_secret"), "s")]

    def covariance(self, _: None) -> list[Given]:
        return [self._coder.frame(np.asarray(self._stated("covariance"), dtype=float), "c")]

    def groups(self, _: None) -> list[Given]:
        return [self._coder.frame(self._stated("groups"), "group")]

    def serial(self, _: None) -> bool:
        return bool(self._stated("serial"))

    def counts_gaps(self, _: None) -> bool:
        return bool(self._stated("counts_gaps"))

    def population(self, _: None) -> int:
        return int(number(self._stated("population")))

    def information(self, _: None) -> float:
        return number(self._stated("information"))

    def _tell(self, method: str, lent: Lent, *frames: Shown) -> None:
        with _calling(lent) as context:
            self._ask(method, context, *map(context._array, frames))

    def prepare(self, lent: Lent, data: Shown) -> None:
        self._data_shapes = data[1]
        self._tell("prepare", lent, data)

    def fit(self, lent: Lent, secret: Shown, data: Shown, target: Shown) -> None:
        self._tell("fit", lent, secret, data, target)

    def check_promises(self, lent: Lent, secret: Shown, data: Shown) -> None:
        self._tell("check_promises", lent, secret, data)

    def apply(self, lent: Lent, data: Shown) -> list[Given]:
        self._data_shapes = data[1]
        with _calling(lent) as context:
            release = self._ask("apply", context, context._array(data))
            if release is None:
                raise Error("the mechanism returned nothing; return the released rows")
            return [self._coder.frame(release, "y", () if "decode" in self._calls else data[1])]

    def decode(self, lent: Lent, code: Shown) -> list[Given]:
        with _calling(lent) as context:
            published = self._ask("decode", context, context._array(code))
            return [self._coder.frame(published, "published", self._data_shapes)]

    def log_density(self, lent: Lent, data: Shown, release: Shown) -> Array:
        with _calling(lent) as context:
            answer = self._ask("log_density", context, *map(context._array, (data, release)))
            densities = np.ascontiguousarray(answer, dtype=np.float64)
        wanted = (len(release[0]), len(data[0]))
        if densities.shape != wanted:
            raise Error(
                f"`log_density` must give a row for each released row and a column for each row "
                f"of the data, so the shape {wanted}, and gave {densities.shape}"
            )
        return densities.ravel()

    def noise(self, lent: Lent, column: int) -> tuple[_native.NoiseFamily, float]:
        with _calling(lent) as context:
            family, scale = self._ask("noise", context, column) or (None, 0)
            return choice(_native.NoiseFamily, family, "noise"), number(scale)

    def claim(self, lent: Lent) -> _native.Claim:
        with _calling(lent) as context:
            return native_claim(self._ask("claim", context))

    def save(self, lent: Lent) -> bytes:
        with _calling(lent) as context:
            saved = self._ask("save", context)
        if not isinstance(saved, bytes):
            raise Error(f"`save` must give bytes, and gave {type(saved).__name__}")
        return saved

    def load(self, lent: Lent, saved: bytes) -> None:
        try:
            with _calling(lent) as context:
                self._ask("load", context, saved)
        except Failure as failure:
            raise Error(f"the saved fit cannot be loaded: {failure}") from None

    def estimate(
        self,
        lent: Lent,
        a: Shown,
        b: Shown,
        cell: _native.Cell | None = None,
        utility: bool = False,
    ) -> _native.Estimate:
        call = self._calls["estimate"]
        if cell is None and call.needs("cell"):
            raise Skipped("this estimator needs a source and a mechanism: use it in a spec")
        with _calling(lent) as context:
            more = {
                "cell": Cell(cell, context) if cell and "cell" in call.lent else None,
                "quantity": cell and ("utility" if utility else "leakage"),
            }
            sides = map(context._array, (a, b))
            return native_estimate(self._ask("estimate", context, *sides, **more))

    def estimate_given(self, lent: Lent, a: Shown, b: Shown, given: Shown) -> _native.Estimate:
        with _calling(lent) as context:
            answer = self._ask("estimate_given", context, *map(context._array, (a, b, given)))
            return native_estimate(np.nan if answer is None else answer)

    def measure(self, lent: Lent, cell: _native.Cell) -> None:
        with _calling(lent) as context:
            shown = Cell(cell, context)
            answer = self._ask("measure", context, shown, cell=shown, **vars(shown))
            if answer is not None:
                named = answer if isinstance(answer, Mapping) else {self._name: answer}
                for name, value in named.items():
                    context.metric(str(name), value)


def _same(value: Any) -> Any:
    return value
