"""Calls a plugin's function with just the arguments that it names."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

_P = inspect.Parameter


@functools.lru_cache(maxsize=256)
def _declared(function: Callable[..., Any]) -> tuple[inspect.Parameter, ...]:
    return tuple(inspect.signature(function).parameters.values())


def parameters_of(function: Callable[..., Any]) -> Sequence[inspect.Parameter]:
    if inspect.ismethod(function):
        return _declared(function.__func__)[1:]
    if inspect.isfunction(function):
        return _declared(function)
    return tuple(inspect.signature(function).parameters.values())


class Call:
    """A parameter named as a setting, or among `lent`, gets that. The others get the arguments in
    their order, as many as there is room for."""

    def __init__(
        self, function: Callable[..., Any], settings: Mapping[str, Any], lent: Sequence[str]
    ) -> None:
        self._function = function
        self._parameters = parameters_of(function)
        names = {parameter.name for parameter in self._parameters}
        takes_any = any(parameter.kind is _P.VAR_KEYWORD for parameter in self._parameters)
        self.settings = {key: value for key, value in settings.items() if takes_any or key in names}
        self.lent = [name for name in lent if name in names and name not in settings]

    def needs(self, name: str) -> bool:
        return any(one.name == name and one.default is _P.empty for one in self._parameters)

    def __call__(self, arguments: Sequence[Any], lend: Callable[[str], Any]) -> Any:
        named = {**self.settings, **{name: lend(name) for name in self.lent}}
        left, ordered = list(arguments), []
        for parameter in self._parameters:
            if parameter.kind is _P.VAR_POSITIONAL:
                ordered += left
            if parameter.kind > _P.POSITIONAL_OR_KEYWORD:
                break
            if parameter.name in named:
                ordered.append(named.pop(parameter.name))
            elif left:
                ordered.append(left.pop(0))
            else:
                break
        return self._function(*ordered, **named)
