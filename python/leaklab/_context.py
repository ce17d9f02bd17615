"""What a plugin is lent for one call: its context, its cell, and other plugins."""

import dataclasses
import functools
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from leaklab import _native
from leaklab._definitions import Kind, PluginName, name_of
from leaklab._errors import Error
from leaklab._figures import Claim, Estimate, claim_from, estimate_from, native_metric
from leaklab._frames import Array, Coder, Column, Given, Shape, Shown
from leaklab._randomness import generator_for
from leaklab._values import Path, choice, filled, settings_of

# The names of abi.h, by the method that has the ability.
ABI_NAMES = {
    "draw": "source",
    "covariance": "gaussian-law",
    "atoms": "discrete-law",
    "hand_over_rows": "hand-over",
    "groups": "dependence",
    "serial": "dependence",
    "apply": "mechanism",
    "log_density": "density",
    "noise": "additive",
    "claim": "privacy",
    "check_promises": "promises",
    "save": "state",
    "load": "state",
    "estimate": "estimator",
    "estimate_given": "conditional",
    "gap_treatment": "gaps",
    "takes_blocks": "blocks",
}

current = threading.local()  # its `context` is that of the call under way on this thread


def abi_name(method: str) -> str:
    return "leaklab." + ABI_NAMES.get(method, method.replace("_", "-"))


@dataclasses.dataclass(frozen=True)
class Blocks:
    """How rows depend on each other. Keep each of the `count` blocks on one side of every split.

    Two rows whose `places` differ by at most `reach` are no evidence about each other.
    """

    of_row: NDArray[np.int64]
    count: int
    places: NDArray[np.int64]
    reach: int


class Context:
    """What the host lends a plugin for one call. A function gets it by naming it `context`.

    >>> @leaklab.estimator
    ... def by_k(a, b, context):
    ...     ks = [3, 10, 30]
    ...     nats = [context.create("estimator", "ksg", k=k).estimate(a, b).value for k in ks]
    ...     context.curve("by_k", ks, nats, x_label="k", y_label="nats")
    ...     return nats[1]
    >>> leaklab.run({"source": "gaussian", "estimator": by_k}).curves["x"].tolist()
    [3.0, 10.0, 30.0]
    """

    def __init__(self, lent: _native.Context) -> None:
        self._lent = lent
        self._shown: dict[int, Shown] = {}

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        """Seeded by the cell. For the rows that a release publishes it is cryptographic."""
        return generator_for(self._lent)

    @property
    def threads(self) -> int:
        """How many the call may keep busy."""
        return self._lent.threads()

    @property
    def blocks(self) -> Blocks | None:
        """Of dependent rows, for a plugin that has `takes_blocks`."""
        of_row, count, places, reach = self._lent.blocks()
        return Blocks(np.array(of_row), count, np.array(places), reach) if of_row else None

    def columns(self, array: Array) -> list[Column]:
        """The names, types and levels of an array that this call was given."""
        if id(array) not in self._shown:
            raise Error("only an array as it was given has columns, and no copy or part of one")
        shapes = self._shown[id(array)][1]
        return [Column(name, kind.name, tuple(levels)) for name, kind, levels in shapes]  # type: ignore[arg-type]

    def note(self, text: str) -> None:
        """Stores a remark with the result."""
        self._lent.note(str(text))

    def warn(self, text: str) -> None:
        """Stores and shows that the result may mislead. So does `warnings.warn`."""
        self._lent.warn(str(text))

    def metric(self, name: str, value: float | tuple[float, float, float] | Estimate) -> None:
        """Stores a number beside the result."""
        self._lent.metric(native_metric(name, value))

    def curve(
        self, name: str, x: ArrayLike, y: ArrayLike, *, x_label: str = "x", y_label: str = ""
    ) -> None:
        """Stores a curve, such as a loss by epoch."""
        xs, ys = (np.asarray(values, dtype=float).ravel().tolist() for values in (x, y))
        if len(xs) != len(ys):
            raise Error(f'curve "{name}" has {len(xs)} values of x and {len(ys)} of y')
        curve = filled(_native.Curve(), name=name, x_label=x_label, y_label=y_label or name)
        self._lent.curve(filled(curve, x=xs, y=ys))

    def progress(self, fraction: float) -> None:
        """Tells how far the call is, from 0 to 1, and ends it if the job has been cancelled."""
        self._lent.progress(fraction)
        self._lent.stop_if_cancelled()

    def create(self, kind: Kind, plugin: PluginName, /, **settings: Any) -> "Handle":
        """Another plugin with these parameters. Raises Skipped if it is not installed."""
        which = choice(_native.Kind, kind, "kind")
        return Handle(self._lent.create(which, name_of(plugin, kind), settings_of(settings)))

    def read_table(self, path: Path, **reading: Any) -> Array:
        """A data file, by the host's reader; `columns` chooses among its columns."""
        return self._array(self._lent.read_table(os.fspath(path), settings_of(reading)))

    def _array(self, shown: Shown) -> Array:
        shown[0].flags.writeable = False
        self._shown[id(shown[0])] = shown
        return shown[0]

    def _frame(self, value: Any, stem: str, like: Sequence[Shape] = ()) -> Given:
        if id(value) not in self._shown:
            return Coder().frame(value, stem, like)
        return list(zip(self._shown[id(value)][1], np.ascontiguousarray(value.T), strict=True))


def _now() -> Context:
    context: Context | None = getattr(current, "context", None)
    if context is None:
        raise Error("another plugin can be called only during a call, and on its thread")
    return context


class Handle:
    """Another plugin. A method that it lacks raises Skipped, and `has` tells beforehand."""

    def __init__(self, handle: _native.Handle, **like: Sequence[Shape]) -> None:
        self._handle = handle
        self._like = like

    def _given(self, **frames: Any) -> list[Given]:
        return [_now()._frame(v, role, self._like.get(role, ())) for role, v in frames.items()]

    def has(self, method: str) -> bool:
        return self._handle.has(abi_name(method))

    def draw(self, rows: int) -> tuple[Array, Array, Array]:
        """The secret, the data and the target, which may have no columns."""
        secret, data, target = map(_now()._array, self._handle.draw(_now()._lent, rows))
        return secret, data, target

    def draw_given(self, secret: Any) -> Array:
        return _now()._array(self._handle.draw_given(_now()._lent, *self._given(secret=secret)))

    def information(self) -> float:
        return self._handle.information(_now()._lent)

    def population(self) -> int:
        return self._handle.population(_now()._lent)

    def exact_secret(self) -> Array:
        return _now()._array(self._handle.exact_secret(_now()._lent))

    def covariance(self) -> Array:
        return _now()._array(self._handle.covariance(_now()._lent))

    def atoms(self) -> tuple[Array, Array, Array]:
        secret, data, probability = self._handle.atoms(_now()._lent)
        return _now()._array(secret), _now()._array(data), np.array(probability)

    def prepare(self, data: Any) -> None:
        self._handle.prepare(_now()._lent, *self._given(data=data))

    def fit(self, secret: Any, data: Any, target: Any = None) -> None:
        self._handle.fit(_now()._lent, *self._given(secret=secret, data=data, target=target))

    def apply(self, data: Any) -> Array:
        return _now()._array(self._handle.apply(_now()._lent, *self._given(data=data)))

    def decode(self, code: Any) -> Array:
        return _now()._array(self._handle.decode(_now()._lent, *self._given(release=code)))

    def log_density(self, data: Any, release: Any) -> Array:
        """Item [i, j] is ln p(release row i | data row j)."""
        frames = self._given(data=data, release=release)
        out = np.empty([len(frame[0][1]) for frame in reversed(frames)])
        self._handle.log_density(_now()._lent, frames[0], frames[1], out)
        return out

    def noise(self, column: int) -> tuple[str, float]:
        family, scale = self._handle.noise(_now()._lent, column)
        return family.name, scale

    def claim(self) -> Claim:
        return claim_from(self._handle.claim(_now()._lent))

    def save(self) -> bytes:
        return self._handle.save(_now()._lent)

    def load(self, saved: bytes) -> None:
        self._handle.load(_now()._lent, saved)

    def estimate(self, a: Any, b: Any) -> Estimate:
        """Of two arrays; or of a Cell, and "leakage" or "utility"."""
        if isinstance(a, Cell):
            return estimate_from(self._handle.estimate_cell(_now()._lent, a._lent, b == "utility"))
        return estimate_from(self._handle.estimate(_now()._lent, *self._given(a=a, b=b)))

    def estimate_given(self, a: Any, b: Any, given: Any) -> Estimate:
        frames = self._given(a=a, b=b, given=given)
        return estimate_from(self._handle.estimate_given(_now()._lent, *frames))

    def measure(self, cell: "Cell") -> None:
        """Its metrics are stored as the caller's."""
        self._handle.measure(_now()._lent, cell._lent)


class Cell:
    """What a method may know of its cell. With no mechanism, the release is the data.

    secret, data, release, target  read-only arrays of rows by columns; the target may have none
    source, mechanism              a Handle of each
    """

    def __init__(self, lent: _native.Cell, context: Context) -> None:
        self._lent = lent
        frames = lent.frames()
        self.secret, self.data, self.release, self.target = map(context._array, frames)
        roles = ("secret", "data", "release", "target")
        like = {role: shapes for role, (_, shapes) in zip(roles, frames, strict=True)}
        self.source = Handle(lent.source(), **like)
        self.mechanism = Handle(lent.mechanism(), **like)
