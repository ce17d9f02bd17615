"""A plugin's parameters, read from the annotations and defaults of its signature."""

import dataclasses
import inspect
import math
import os
import pathlib
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any

from leaklab import _native
from leaklab._errors import Error
from leaklab._values import filled, plain

_TYPES = {bool: "boolean", int: "integer", float: "real", str: "text"}
_NOTHING = inspect.Parameter.empty


@dataclasses.dataclass(frozen=True)
class Parameter:
    """Describes a parameter of a plugin, inside `Annotated`. A text alone is its help.

    A value of `information` is written in the spec's unit and received in nats. A `program` is a
    command, which needs `allow_commands`. With `sweeps_all`, "all" sweeps a Literal's choices.

    >>> from typing import Annotated
    >>> @leaklab.mechanism
    ... def clip(data, *, limit: Annotated[float, leaklab.Parameter("The most", above=0)] = 1):
    ...     return data.clip(-limit, limit)
    """

    help: str = ""
    _: dataclasses.KW_ONLY
    at_least: float | None = None
    at_most: float | None = None
    above: float | None = None
    below: float | None = None
    information: bool = False
    program: bool = False
    sweeps_all: bool = False


@dataclasses.dataclass
class Setting:
    name: str
    default: Any = _NOTHING
    described: Parameter = Parameter()
    scalar: str = ""
    containers: tuple[type, ...] = ()  # from the outside in
    choices: tuple[str, ...] = ()
    is_path: bool = False

    def native(self) -> _native.Parameter:
        limits = self.described
        flags = {
            _native.REQUIRED: self.default is _NOTHING,
            _native.KEYED: dict in self.containers,
            _native.ABOVE_MINIMUM: limits.above is not None,
            _native.BELOW_MAXIMUM: limits.below is not None,
            _native.PATH: self.is_path,
            _native.PROGRAM: limits.program,
            _native.SWEEPS_ALL: limits.sweeps_all,
            _native.INFORMATION: limits.information,
        }
        default = None if self.default in (None, _NOTHING) else plain(self.default, self.name)
        return filled(
            _native.Parameter(),
            name=self.name,
            help=limits.help or self.name.replace("_", " ").capitalize(),
            type=_native.ValueType[self.scalar],
            depth=len(self.containers) - (dict in self.containers),
            flags=sum(flag for flag, is_set in flags.items() if is_set),
            minimum=next(v for v in (limits.above, limits.at_least, -math.inf) if v is not None),
            maximum=next(v for v in (limits.below, limits.at_most, math.inf) if v is not None),
            choices=list(self.choices),
            default_value=default,
        )

    def received(self, value: Any, depth: int = 0) -> Any:
        """A checked value, in the type that was declared."""
        if value is None or depth == len(self.containers):
            return pathlib.Path(value) if self.is_path and value is not None else value
        if self.containers[depth] is dict:
            return {key: self.received(item, depth + 1) for key, item in value.items()}
        return self.containers[depth](self.received(item, depth + 1) for item in value)

    def read(self, hint: Any) -> bool:
        """Takes what the annotation says, and tells whether a spec can hold such a value."""
        origin, parts = typing.get_origin(hint), typing.get_args(hint)
        if origin is typing.Annotated:
            for note in parts[1:]:
                if isinstance(note, str | Parameter):
                    self.described = Parameter(note) if isinstance(note, str) else note
            return self.read(parts[0])
        if origin in (typing.Union, types.UnionType):
            kinds = [part for part in parts if part is not type(None)]
            for wider, other in ((float, int), (pathlib.Path, str)):
                kinds = [wider] if set(kinds) == {wider, other} else kinds
            return len(kinds) == 1 and self.read(kinds[0])
        if origin is typing.Literal:
            self.choices = parts
            return all(isinstance(part, str) for part in parts) and self.read(str)
        if origin in (dict, Mapping) and not self.containers:
            self.containers = (dict,)
            return parts[0] is str and self.read(parts[1])
        if origin in (list, tuple, Sequence) and len(set(parts) - {...}) == 1:
            self.containers += (tuple if origin is tuple else list,)
            return sum(kind is not dict for kind in self.containers) <= 2 and self.read(parts[0])
        self.is_path = hint in (pathlib.Path, os.PathLike)
        self.scalar = "text" if self.is_path else _TYPES.get(hint, "")
        return bool(self.scalar)


def _hint_for(default: Any) -> Any:
    if isinstance(default, list | tuple) and default:
        return types.GenericAlias(type(default), (_hint_for(default[0]),))
    return pathlib.Path if isinstance(default, pathlib.Path) else type(default)


def settings_of(parameters: Sequence[inspect.Parameter], scope: dict[str, Any]) -> list[Setting]:
    """One with a default that no spec can hold, such as a class, just keeps that default."""
    settings = []
    for parameter in parameters:
        setting, hint = Setting(parameter.name, parameter.default), parameter.annotation
        if isinstance(hint, str):
            holder = types.SimpleNamespace(__annotations__={"it": hint})
            hint = typing.get_type_hints(holder, scope, include_extras=True)["it"]
        if setting.read(_hint_for(parameter.default) if hint is _NOTHING else hint):
            settings.append(setting)
        elif parameter.default is _NOTHING:
            raise Error(
                f'parameter "{parameter.name}" needs a default, or a type that a spec can hold: '
                "bool, int, float, str, Path, a Literal of texts, or a list or dict of those"
            )
    return settings
