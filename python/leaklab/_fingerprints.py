"""The version of a plugin from a script or a notebook: its code, and all that the code refers to."""

import copyreg
import dis
import pickle
import sys
import types
from collections.abc import Iterator
from typing import Any

from leaklab._definitions import MARK
from leaklab._sources import Sources, is_users

# What a class has by being one, and what tells where it stands in its file.
_INCIDENTAL = {"__dict__", "__weakref__", "__firstlineno__", "_abc_impl", "__slotnames__"}
_INCIDENTAL |= {"__dataclass_fields__", "__annotate_func__", "__annotations_cache__"}
_INCIDENTAL |= {"__static_attributes__", MARK}


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


def _is_importable(value: Any) -> bool:
    """Whether a worker gets this function or class by importing it."""
    name = getattr(value, "__module__", None) or "__main__"
    module = None if name == "__main__" else sys.modules.get(name)
    found: Any = module
    for part in value.__qualname__.split("."):
        found = getattr(found, part, None)
    installed = module is not None and not is_users(name, getattr(module, "__file__", None))
    return found is value or (installed and isinstance(value, type))


class Fingerprint(Sources):
    """Unlike a pickle, it is the same in every process, and when lines above the code move."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[int, tuple[int, Any]] = {}

    def add_value(self, value: Any) -> None:
        self.add(type(value).__name__.encode())
        if value is None or value is ... or type(value) in (bool, int, float, complex, str):
            self.add(repr(value).encode())
        elif isinstance(value, bytes | bytearray | pickle.PickleBuffer):
            self.add(bytes(value))
        elif type(value) is tuple:
            self._add_all(*value)
        elif type(value) in (set, frozenset):
            self._add_all(*sorted(value, key=repr))
        elif id(value) in self._seen:
            self.add(b"%d" % self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            self._add_object(value)

    def _add_all(self, *values: Any) -> None:
        self.add(b"%d" % len(values))
        for value in values:
            self.add_value(value)

    def _add_object(self, value: Any) -> None:
        if type(value) is list:
            self._add_all(*value)
        elif type(value) in (dict, types.MappingProxyType):
            self._add_all(*value.items())
        elif isinstance(value, types.ModuleType):
            self.add(value.__name__.encode())
            self._add_package(value.__name__)
        elif isinstance(value, types.CodeType):
            names = value.co_names, value.co_varnames, value.co_argcount, value.co_kwonlyargcount
            self._add_all(value.co_code, value.co_consts, value.co_exceptiontable, names)
        elif isinstance(value, type | types.FunctionType) and _is_importable(value):
            self._add_all(value.__module__, value.__qualname__)
            self.add_module(value.__module__)
        elif isinstance(value, types.FunctionType):
            self._add_function(value)
        elif isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _INCIDENTAL}
            self._add_all(value.__name__, value.__bases__, sorted(members.items()))
        elif isinstance(value, staticmethod | classmethod):
            self.add_value(value.__func__)
        elif isinstance(value, property):
            self._add_all(value.fget, value.fset)
        elif hasattr(value, "cache_info") and hasattr(value, "__wrapped__"):
            self.add_value(value.__wrapped__)
        elif type(value).__module__ == "torch" and hasattr(value, "numpy"):
            self.add_value(value.detach().cpu().numpy())  # its pickle holds an address
        else:
            self._add_reduced(value)

    def _add_reduced(self, value: Any) -> None:
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        parts = (
            [reduced, getattr(value, "__wrapped__", None)] if isinstance(reduced, str) else reduced
        )
        self._add_all(*(list(part) if isinstance(part, Iterator) else part for part in parts))

    def _add_package(self, name: str) -> None:
        """A package in hand gives its submodules that are imported too."""
        for loaded in sorted(n for n in list(sys.modules) if f"{n}.".startswith(f"{name}.")):
            if is_users(loaded, getattr(sys.modules[loaded], "__file__", None)):
                self.add_module(loaded)
            elif loaded == name and getattr(sys.modules[loaded], "__file__", None):
                return

    def _add_function(self, function: types.FunctionType) -> None:
        cells = []
        for cell in function.__closure__ or ():
            try:
                cells.append(cell.cell_contents)
            except ValueError:
                cells.append(None)
        self._add_all(function.__code__, function.__defaults__, function.__kwdefaults__, cells)
        self.add_value({key: item for key, item in vars(function).items() if key != MARK})
        module = ""
        for step in _instructions(function.__code__):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                self.add_value(function.__globals__[step.argval])
            elif step.opname == "IMPORT_NAME":
                self.add_module(module := step.argval)
            elif step.opname == "IMPORT_FROM":
                self.add_module(f"{module}.{step.argval}")
