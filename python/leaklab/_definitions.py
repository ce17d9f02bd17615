"""The decorators that make plugins of functions and classes, and the plugins that they have made."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeVar, overload

from leaklab import _native
from leaklab._errors import Error, Warning
from leaklab._parameters import Setting, settings_of
from leaklab._signatures import parameters_of
from leaklab._values import filled

Kind = Literal["source", "mechanism", "estimator", "measure"]
Target = Callable[..., Any]
PluginName = str | Target
Decorated = TypeVar("Decorated", bound=Target)

# The attribute by which a plugin is still one after a pickle has taken it to another process.
MARK = "_leaklab_definition"

_ROWS = ("gap_treatment", "takes_blocks")
# The first of each kind is required. They are named as the methods of a C++ plugin are.
ABILITIES: dict[str, tuple[str, ...]] = {
    "source": ("draw", "information", "covariance", "atoms", "draw_given", "population")
    + ("exact_secret", "hand_over_rows", "counts_gaps", "groups", "serial"),
    "mechanism": ("apply", "prepare", "fit", "log_density", "decode", "noise", "claim")
    + ("check_promises", "save", "load", *_ROWS),
    "estimator": ("estimate", "estimate_given", *_ROWS),
    "measure": ("measure", *_ROWS),
}
# What a function gets by naming it.
LENT: dict[str, tuple[str, ...]] = {
    "source": ("rng", "context"),
    "mechanism": ("rng", "context"),
    "estimator": ("rng", "context", "cell", "quantity"),
    "measure": ("rng", "context", "cell", "secret", "data", "release", "target"),
}


@dataclasses.dataclass(eq=False)
class Definition:
    kind: Kind
    name: str
    target: Target
    abilities: dict[str, Any]  # those that were given to the decorator
    settings: list[Setting]
    module: str | None = None  # if importing it defines the plugin again
    file: str | None = None
    caveats: list[str] = dataclasses.field(default_factory=list)  # of running it in this worker
    adopted: bool = False  # it came in a pickle, and no decorator registered it here

    @functools.cached_property
    def made(self) -> _native.MadePlugin:
        summary = inspect.cleandoc(self.target.__doc__ or "").partition("\n")[0].rstrip(".")
        if not summary or summary.startswith(f"{getattr(self.target, '__name__', '')}("):
            summary = f"The {self.kind} {self.name}, in Python"
        plugin = filled(_native.MadePlugin(self._instance), kind=_native.Kind[self.kind])
        parameters = [setting.native() for setting in self.settings]
        return filled(plugin, name=self.name, summary=summary, parameters=parameters)

    def _instance(self, context: _native.Context, values: dict[str, Any]) -> object:
        from leaklab._instances import Instance

        return Instance(self, context, values)

    def pickled(self) -> bytes:
        from leaklab._scripts import pickled

        return pickled(self)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "made"}


# A later plugin of the same kind and name replaces an earlier one, as when a cell is run again.
REGISTERED: dict[tuple[str, str | None], Definition] = {}
BY_FILE: dict[tuple[str | None, str, str], Definition] = {}


def _settable(kind: Kind, target: Target) -> list[inspect.Parameter]:
    is_class = inspect.isclass(target)
    if (
        isinstance(target, type)
        and "__init__" not in vars(target)
        and inspect.get_annotations(target)
    ):
        dataclasses.dataclass(eq=False, kw_only=True)(target)
    names = {one.name for one in parameters_of(target)}
    from_cell = names & {"cell", "secret", "data", "release", "target"} & set(LENT[kind])
    arguments = 0 if is_class else 2 if kind == "estimator" else 0 if from_cell else 1
    settable = []
    for one in parameters_of(target):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) or one.name in LENT[kind]:
            continue
        if arguments and one.kind is not one.KEYWORD_ONLY and one.default is one.empty:
            arguments -= 1
        elif not (is_class and one.name in ABILITIES[kind]):
            settable.append(one)
    return settable


def define(kind: Kind, target: Target, name: str | None, abilities: dict[str, Any]) -> Definition:
    if not callable(target):
        raise Error(f'@leaklab.{kind} takes a function or a class; a name is given as name="..."')
    for key in abilities.keys() - set(ABILITIES[kind][1:]):
        raise Error(f'there is no ability "{key}"; a {kind} has {", ".join(ABILITIES[kind][1:])}')
    required = ABILITIES[kind][0]
    if inspect.isclass(target) and not {required, "__call__"} & set(dir(target)):
        raise Error(f"class {target.__name__} needs the method `{required}`")
    scope = vars(sys.modules[target.__module__]) if target.__module__ in sys.modules else {}
    scope = getattr(inspect.unwrap(target), "__globals__", scope)
    name = name or _native.plugin_name_of(getattr(target, "__name__", ""))
    defined = Definition(kind, name, target, abilities, settings_of(_settable(kind, target), scope))
    try:
        _native.Job(_native.SessionOptions(), print, False).add_plugin(defined.made)
    except Error as error:
        raise Error(f'{kind} "{name}": {error}') from None
    return defined


def _register(kind: Kind, target: Decorated, name: str | None, more: dict[str, Any]) -> Decorated:
    defined = define(kind, target, name, more)
    caller = sys._getframe()
    while caller.f_back and caller.f_globals is globals():
        caller = caller.f_back
    module, file = caller.f_globals.get("__name__", ""), caller.f_globals.get("__file__")
    imported = getattr(sys.modules.get(module), "__dict__", None) is caller.f_globals
    if file and imported and module != "__main__" and caller.f_code.co_name == "<module>":
        defined.module, defined.file = module, file
    REGISTERED[kind, defined.name] = BY_FILE[defined.file, kind, defined.name] = defined
    if inspect.isfunction(target) or inspect.isclass(target):
        setattr(target, MARK, defined)
    if (_native.prefix() / f"lib/leaklab/plugins/{kind}-{defined.name}.so").exists():
        text = f'{kind} "{defined.name}" takes the place of the bundled one; name="..." keeps both'
        warnings.warn(text, Warning, stacklevel=3 if name is None and not more else 4)
    return target


class Decorator(Protocol):
    @overload
    def __call__(
        self, target: Decorated, /, *, name: str | None = None, **abilities: Any
    ) -> Decorated: ...

    @overload
    def __call__(
        self, /, *, name: str | None = None, **abilities: Any
    ) -> Callable[[Decorated], Decorated]: ...


def _decorator(kind: Kind, text: str) -> Decorator:
    def decorate(target: Any = None, /, *, name: str | None = None, **abilities: Any) -> Any:
        if target is None:
            return lambda later: _register(kind, later, name, abilities)
        return _register(kind, target, name, abilities)

    decorate.__name__ = decorate.__qualname__ = kind
    decorate.__doc__ = f"""{inspect.cleandoc(text)}

The plugin is named after the function or class, or by `name`. Its keyword parameters can be set and
swept in a spec, and one named `rng` or `context` gets a seeded Generator or a leaklab.Context.
Further abilities are methods of a class, or keywords here; docs/python-plugins.md lists them.
"""
    return decorate


source = _decorator(
    "source",
    """Makes a source of a function that draws (secret, data), or of a class with `draw`.

    >>> @leaklab.source(information=lambda rho: -np.log(1 - rho**2) / 2)
    ... def pair(rows, rng, *, rho: float = 0.6):
    ...     s, noise = rng.normal(size=(2, rows))
    ...     return s, rho * s + np.sqrt(1 - rho**2) * noise
    >>> leaklab.run({"source": pair, "estimator": "ksg"}).frame["truth"].round(3).item()
    0.223
    """,
)
mechanism = _decorator(
    "mechanism",
    """Makes a mechanism of a function from rows to released rows, or of a class with `apply`.

    >>> @leaklab.mechanism
    ... def dither(data, rng, *, step: float = 1.0):
    ...     return step * np.floor(data / step + rng.random(data.shape))
    >>> len(leaklab.run({"source": "gaussian", "mechanism": {"use": dither, "step": [1, 2]},
    ...                  "measure": "distortion"}))
    2
    """,
)
estimator = _decorator(
    "estimator",
    """Makes an estimator of a function of two arrays, or of a class with `estimate`.

    It gives nats: a number, (value, low, high), or a leaklab.Estimate.

    >>> @leaklab.estimator
    ... def pearson(a, b):
    ...     return -np.log(1 - np.corrcoef(a[:, 0], b[:, 0])[0, 1] ** 2) / 2
    >>> leaklab.mi(people["age"], people["hours"], estimator=pearson).value < 0.01
    True
    """,
)
measure = _decorator(
    "measure",
    """Makes a measure of a function of a leaklab.Cell, or of a class with `measure`.

    It gives one number, or a dict of them by name.

    >>> @leaklab.measure
    ... def worst(cell):
    ...     return {"largest_change": np.abs(cell.release - cell.data).max()}
    >>> leaklab.run({"source": "gaussian", "measure": worst}).frame["value"].item()
    0.0
    """,
)


def is_plugin(target: object) -> bool:
    marked = MARK in getattr(target, "__dict__", ())
    return marked or any(defined.target is target for defined in REGISTERED.values())


def definition_of(target: object, kind: str | None = None) -> Definition:
    for defined in reversed(REGISTERED.values()):
        if defined.target is target and kind in (None, defined.kind):
            return defined
    own: Definition | None = getattr(target, "__dict__", {}).get(MARK)
    if own is not None and own.target is target and kind in (None, own.kind):
        rival = REGISTERED.get((own.kind, own.name))
        if rival is None or rival.adopted:
            own.adopted = True
            REGISTERED[own.kind, own.name] = own
            return own
    raise Error(
        f"{getattr(target, '__name__', repr(target))} is no {kind or 'plugin'}: decorate it with "
        f"@leaklab.{kind or 'estimator'}, or if a later one has taken its name, rename one"
    )


def name_of(plugin: PluginName, kind: str) -> str:
    return plugin if isinstance(plugin, str) else definition_of(plugin, kind).name
