"""Takes a plugin to a worker, and opens it there."""

import importlib
import importlib.util
import linecache
import os
import pathlib
import pickle
import sys
from typing import Any

from leaklab import _native
from leaklab._definitions import BY_FILE, Definition
from leaklab._errors import Error
from leaklab._fingerprints import Fingerprint
from leaklab._instances import described
from leaklab._sources import Sources

_texts: dict[str, tuple[str, bytes]] = {}  # each file's module, and its text when it was imported


class _Absent(Error):
    """Says all by itself, unlike what a plugin's own code raises."""


def pickled(defined: Definition) -> bytes:
    """A plugin of a module goes by its name, and any other whole. One that cannot go becomes an
    error only where it is used."""
    if defined.module:
        return pickle.dumps({"module": defined.module, "file": defined.file})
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


def _from_file(kind: str, name: str, file: str, module: str | None) -> _native.MadePlugin:
    file = os.path.abspath(file)
    if file not in _texts:
        _import(file, module)
    module, text = _texts[file]
    found = {(k, n): one for (f, k, n), one in BY_FILE.items() if f and os.path.abspath(f) == file}
    if (kind, name) not in found:
        others = ", ".join(f'{k} "{n}"' for k, n in found) or "none"
        raise _Absent(f'{file} defines no {kind} "{name}"; it has {others}')
    defined, sources = found[kind, name], Sources()
    sources.add_plugin_file(module, file, text, getattr(defined.target, "__name__", ""))
    plugin = defined.made
    plugin.file, plugin.version, plugin.sources = file, sources.version(), sources.files
    return plugin


def _from_parcel(kind: str, name: str, parcel: dict[str, Any]) -> _native.MadePlugin:
    if "error" in parcel:
        raise _Absent(
            f'{kind} "{name}" cannot be sent to a worker ({parcel["error"]}); make that object '
            'inside the plugin, put the plugin in a module, or pass executor="in_process"'
        )
    if "module" in parcel:
        return _from_file(kind, name, parcel["file"], parcel["module"])
    linecache.cache.update(parcel["lines"])
    plugin: _native.MadePlugin = pickle.loads(parcel["definition"]).made
    plugin.version, plugin.sources = parcel["version"], parcel["files"]
    return plugin


def opened(kind: _native.Kind, name: str, file: pathlib.Path, parcel: bytes) -> _native.MadePlugin:
    try:
        if parcel:
            return _from_parcel(kind.name, name, pickle.loads(parcel))
        return _from_file(kind.name, name, str(file), None)
    except _Absent:
        raise
    except BaseException as error:  # noqa: BLE001 - the file is the user's code
        raise Error(f'{kind.name} "{name}" does not load: {described(error)}') from None
