"""Takes a plugin to a worker, and opens it there."""

import importlib
import importlib.util
import inspect
import linecache
import os
import pathlib
import pickle
import random
import sys
from typing import Any

import numpy as np

from leaklab import _native
from leaklab._definitions import BY_FILE, Definition
from leaklab._errors import Error
from leaklab._fingerprints import Fingerprint
from leaklab._instances import described
from leaklab._sources import Sources
from leaklab._values import filled

_PLAIN = (bool, int, float, str, type(None))

_texts: dict[str, tuple[str, bytes]] = {}  # each file's module, and its text when it was imported
known_sources: set[str] = set()  # the files that the versions of the opened plugins stand for


class _Unusable(Error):
    """Says all by itself, unlike what a plugin's own code raises."""


def _variables_of(files: list[str]) -> dict[tuple[str, str], str]:
    """The plain variables of the modules in these files, by module and name."""
    modules = (
        [
            m
            for m in list(sys.modules.values())
            if getattr(m, "__dict__", {}).get("__file__") in files
        ]
        if files
        else []
    )
    return {
        (module.__name__, name): repr(value)
        for module in modules
        for name, value in vars(module).items()
        if not name.startswith("_") and _is_plain(value)
    }


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, dict) and len(value) <= 100:
        items = value.values() if isinstance(value, dict) else value
        return all(type(item) in _PLAIN for item in items)
    return type(value) in _PLAIN


def _changed_variables(theirs: dict[tuple[str, str], str]) -> list[str]:
    """A worker imports modules anew, and does not see what the caller has done to them."""
    changes = []
    for (module, name), value in theirs.items():
        own = repr(getattr(sys.modules[module], name, None)) if module in sys.modules else value
        if own != value:
            changes.append(
                f"{module}.{name} is {value:.40} in your process, but workers take {own:.40} from "
                "its file; make it a parameter, or reload the module if you have edited it"
            )
    return changes


def _refuse_own_generator(defined: Definition) -> None:
    """Each worker would start from the same state, and so repeat the draws."""
    members = (
        vars(defined.target).values() if isinstance(defined.target, type) else [defined.target]
    )
    for function in filter(inspect.isfunction, members):
        found = inspect.getclosurevars(function)
        for name, value in {**found.globals, **found.nonlocals}.items():
            if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
                raise _Unusable(
                    f'{defined.kind} "{defined.name}" draws from `{name}`, a generator of its own, '
                    "whose draws each worker would repeat; give the function a parameter `rng`"
                )


def pickled(defined: Definition) -> bytes:
    """A plugin of a module goes by its name, and any other whole. One that cannot go becomes an
    error only where it is used."""
    if defined.module:
        variables = _variables_of([defined.file or ""])
        return pickle.dumps(
            {"module": defined.module, "file": defined.file, "variables": variables}
        )
    import cloudpickle

    try:
        parcel: dict[str, Any] = {"definition": cloudpickle.dumps(defined)}
    except Exception as error:  # noqa: BLE001 - an object may refuse in any way
        return pickle.dumps({"error": f"{type(error).__name__}: {error}"})
    fingerprint = Fingerprint()
    try:
        fingerprint.add_value((defined.target, defined.abilities))
        parcel.update(version=fingerprint.version(), files=fingerprint.files)
    except Exception:  # noqa: BLE001 - with no version, its cells are computed anew each time
        parcel.update(version="", files=[])
    parcel["variables"] = _variables_of(parcel["files"])
    # A notebook's cells are in no file, and a traceback should show their lines.
    lines = {name: entry for name, entry in linecache.cache.items() if len(entry) == 4}
    parcel["lines"] = {name: entry for name, entry in lines.items() if not os.path.exists(name)}
    return pickle.dumps(parcel)


def _is_found_at(module: str, file: str) -> bool:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return False
    return spec is not None and spec.origin is not None and os.path.abspath(spec.origin) == file


def _import(file: str, module: str | None) -> None:
    text = pathlib.Path(file).read_bytes()
    if module is None or not _is_found_at(module, file):
        sys.path.insert(0, os.path.dirname(file))  # as for a script
        module = pathlib.Path(file).stem
    if "." not in pathlib.Path(file).stem and _is_found_at(module, file):
        importlib.import_module(module)
    else:
        module = f"_plugin_file_{len(_texts)}"
        made = sys.modules[module] = type(sys)(module)
        made.__file__ = file
        exec(compile(text, file, "exec"), vars(made))  # noqa: S102 - its name is none to import
    _texts[file] = module, text


def _from_file(kind: str, name: str, file: str, module: str | None) -> Definition:
    file = os.path.abspath(file)
    if file not in _texts:
        _import(file, module)
    module, text = _texts[file]
    found = {(k, n): one for (f, k, n), one in BY_FILE.items() if f and os.path.abspath(f) == file}
    if (kind, name) not in found:
        others = ", ".join(f'{k} "{n}"' for k, n in found) or "none"
        raise _Unusable(f'{file} defines no {kind} "{name}"; it has {others}')
    defined, sources = found[kind, name], Sources()
    sources.add_plugin_file(module, file, text, getattr(defined.target, "__name__", ""))
    filled(defined.made, file=file, version=sources.version(), sources=sources.files)
    return defined


def _from_parcel(kind: str, name: str, parcel: dict[str, Any]) -> Definition:
    if "error" in parcel:
        raise _Unusable(
            f'{kind} "{name}" cannot be sent to a worker ({parcel["error"]}); make that object '
            'inside the plugin, put the plugin in a module, or pass executor="in_process"'
        )
    if "module" in parcel:
        defined = _from_file(kind, name, parcel["file"], parcel["module"])
    else:
        linecache.cache.update(parcel["lines"])
        defined = pickle.loads(parcel["definition"])
        filled(defined.made, version=parcel["version"], sources=parcel["files"])
    defined.caveats = _changed_variables(parcel["variables"])
    return defined


def opened(kind: _native.Kind, name: str, file: pathlib.Path, parcel: bytes) -> _native.MadePlugin:
    try:
        if parcel:
            defined = _from_parcel(kind.name, name, pickle.loads(parcel))
        else:
            defined = _from_file(kind.name, name, str(file), None)
        _refuse_own_generator(defined)
        known_sources.update(map(os.path.abspath, defined.made.sources))
        return defined.made
    except _Unusable:
        raise
    except BaseException as error:  # noqa: BLE001 - the file is the user's code
        raise Error(f'{kind.name} "{name}" does not load: {described(error)}') from None
