"""A worker that can run Python plugins. The library starts it, and it lives for a whole job."""

import builtins
import importlib.machinery
import os
import sys
import threading
import time
import types
from typing import Any, ClassVar


class _FromSource(importlib.machinery.SourceFileLoader):
    """Cached bytecode is judged by the second, and would hide a quick edit."""

    imported: ClassVar[set[str]] = set()

    def get_code(self, fullname: str) -> types.CodeType:
        self.imported.add(os.path.abspath(self.path))
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> Any:
        from leaklab._sources import is_users

        spec = super().find_spec(fullname, path, target)
        is_source = spec and type(spec.loader) is importlib.machinery.SourceFileLoader
        if spec and spec.origin and is_source and is_users(fullname, spec.origin):
            spec.loader = _FromSource(fullname, spec.origin)
        return spec


class _ImportClock:
    """Times imports, which a plugin or PyTorch may put off until the first cell."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._import = builtins.__import__
        self._outermost = threading.Lock()

    def __call__(self, *arguments: Any, **keywords: Any) -> types.ModuleType:
        if not self._outermost.acquire(blocking=False):
            return self._import(*arguments, **keywords)
        modules, started = len(sys.modules), time.perf_counter()
        try:
            return self._import(*arguments, **keywords)
        finally:
            if len(sys.modules) > modules:
                self.seconds += time.perf_counter() - started
            self._outermost.release()


def main(socket: str, host: str) -> None:
    # Each worker has a core, and a result must not depend on how many there are.
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from leaklab import _native, _scripts

    sys.meta_path[sys.meta_path.index(importlib.machinery.PathFinder)] = _Finder
    clock = builtins.__import__ = _ImportClock()
    _native.serve(
        int(socket),
        int(host),
        _scripts.opened,
        lambda: clock.seconds,
        lambda: sorted(_FromSource.imported - _scripts.known_sources),
    )
