"""Python's values as the library's settings and requests."""

import enum
import math
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from leaklab._errors import Error

Request = TypeVar("Request")
Choice = TypeVar("Choice", bound=enum.Enum)
Path = str | os.PathLike[str]

READING_KEYS = [
    "types",
    "missing",
    "na",
    "delimiter",
    "decimal",
    "header",
    "encoding",
    "skip",
    "first_line",
    "last_line",
    "dates",
    "dataset",
    "sheet",
    "read_as",
    "comment",
]


def plain(value: Any, key: str) -> Any:
    """The value as TOML could hold it. None leaves a key out."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool | str | float):
        return value
    if isinstance(value, numbers.Integral):
        if abs(int(value)) >= 2**63:
            raise Error(f"`{key}` is too large: {value}")
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(name): plain(item, name) for name, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [plain(item, key) for item in value]
    raise Error(
        f"`{key}` must be a number, a text, True or False, or a list or dict, not {value!r}"
    )


def settings_of(values: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return list(plain(values, "settings").items()) if values else []


def reading_of(keywords: dict[str, Any]) -> list[tuple[str, Any]]:
    """Takes the keys that say how a table is read out of `keywords`."""
    reading = {key: keywords.pop(key) for key in READING_KEYS if key in keywords}
    if "na" in reading:
        reading["na"] = names_of(reading["na"])
    return settings_of(reading)


def refuse_others(keywords: Mapping[str, Any], function: str) -> None:
    for key in keywords:
        raise TypeError(f"{function}() got an unexpected keyword argument {key!r}")


def names_of(names: Any) -> list[str]:
    """One name or several, as texts."""
    if names is None:
        return []
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return [str(name) for name in (names if several else [names])]


def choice(options: type[Choice], word: str | None, key: str) -> Choice:
    try:
        return options[str(word).lower().replace(" ", "_").replace("-", "_")]
    except KeyError:
        allowed = ", ".join(repr(name) for name in options.__members__ if name != "none")
        raise Error(f"`{key}` must be one of {allowed}, not {word!r}") from None


def filled(request: Request, **members: Any) -> Request:
    """The request with each member that is not None."""
    for key, value in members.items():
        if value is None:
            continue
        try:
            setattr(request, key, value.item() if getattr(value, "ndim", None) == 0 else value)
        except TypeError:
            raise Error(f"`{key}` must be {_allowed(request, key)}, not {value!r}") from None
    return request


def _allowed(request: object, key: str) -> str:
    declared = str(getattr(type(request), key).fget.__doc__).rpartition("->")[2]
    words = {
        "tuple": "two numbers",
        "list[float": "a list of numbers",
        "list": "a list",
        "bool": "True or False",
        "float": "a number",
        "int": "a whole number that is not negative",
        "Path": "a path",
    }
    return next((text for word, text in words.items() if word in declared), "a text")


def number_of(field: float | str | None) -> float:
    """A number of the command line's JSON, where null is unknown and infinity is a text."""
    return math.nan if field is None else float(field)
