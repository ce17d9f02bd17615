"""A spec as the library takes it, from a path or a dict."""

import os
from collections.abc import Mapping
from typing import Any

from leaklab import _native
from leaklab._definitions import name_of
from leaklab._errors import Error
from leaklab._tables import Table, data_of, is_path
from leaklab._values import Path, filled, names_of, settings_of

Spec = Path | Mapping[str, Any]

_KINDS = ("source", "mechanism", "estimator", "measure")


def entries_of(value: Any, kind: str, tables: dict[str, Table]) -> Any:
    """A plugin alone stands for {"use": plugin}, and a table in `path` is lent under a name."""
    if value is None:
        return None
    if isinstance(value, list | tuple):
        return [entries_of(item, kind, tables) for item in value]
    entry = dict(value) if isinstance(value, Mapping) else {"use": value}
    if "use" in entry:
        entry["use"] = name_of(entry["use"], kind)
    if "steps" in entry:
        entry["steps"] = entries_of(entry["steps"], kind, tables)
    path = entry.get("path")
    if path is not None and not is_path(path) and not isinstance(path, list | tuple):
        names = (name for name, table in tables.items() if table is path)
        entry["path"] = next(names, f"table{len(tables) + 1}" if tables else "table")
        tables[entry["path"]] = path
    return entry


def spec_of(
    spec: Spec | None, tables: Mapping[str, Table] | None, overrides: Any, allow_commands: bool
) -> _native.SpecInput:
    made = filled(_native.SpecInput(), overrides=names_of(overrides), allow_commands=allow_commands)
    lent = dict(tables or {})
    if isinstance(spec, Mapping):
        keys = {k: entries_of(v, k, lent) if k in _KINDS else v for k, v in spec.items()}
        made.keys = settings_of(keys)
        if not made.keys:
            raise Error("the spec is empty; it needs a source, and an estimator or a measure")
    elif isinstance(spec, str | os.PathLike):
        filled(made, file=spec)
    elif spec is not None:
        raise Error(f"a spec is a dict or the path of a TOML file, not {type(spec).__name__}")
    made.tables = {name: data_of(table) for name, table in lent.items()}
    return made
