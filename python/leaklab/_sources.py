"""The version of a plugin that stands in a file: its text, and the user's modules that it imports."""

import ast
import hashlib
import importlib.machinery
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_KINDS = ("source", "mechanism", "estimator", "measure")
_IMPORTERS = ("import_module", "__import__")
_INSTALLED = tuple(
    os.path.join(os.path.realpath(folder), "")
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
)


def is_users(name: str, file: str | None) -> bool:
    """Whether a module is the user's own, and not installed."""
    if file is None or name.partition(".")[0] == "leaklab" or not os.path.isfile(file):
        return False
    real = os.path.realpath(file)
    return not real.startswith(_INSTALLED) and "site-packages" not in real.split(os.sep)


def _files_of(name: str) -> Iterator[tuple[str, str]]:
    """The user's modules that importing `name` runs, found without running them."""
    parts, folders = name.split("."), None
    for count in range(1, len(parts) + 1):
        dotted = ".".join(parts[:count])
        spec = getattr(sys.modules.get(dotted), "__spec__", None)
        if spec is None and count == 1 and dotted not in sys.modules:
            spec = importlib.util.find_spec(dotted)
        elif spec is None and folders:
            spec = importlib.machinery.PathFinder.find_spec(parts[count - 1], list(folders))
        if spec is None or (spec.has_location and not is_users(dotted, spec.origin)):
            return
        if spec.has_location and spec.origin:
            yield dotted, spec.origin
        folders = spec.submodule_search_locations


def _imported(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, (above, node.module)))
            yield from (f"{base}.{alias.name}" for alias in node.names if base)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_IMPORTERS):
            names = (one.value for one in node.args[:1] if isinstance(one, ast.Constant))
            yield from (str(name).lstrip(".") for name in names)


def _package_of(name: str, file: str) -> str:
    return name if os.path.basename(file) == "__init__.py" else name.rpartition(".")[0]


def _parsed(file: str, text: bytes) -> list[ast.stmt]:
    try:
        return ast.parse(text).body if file.endswith(".py") else []
    except (SyntaxError, ValueError):
        return []  # importing it will say so


def _plugin_name(node: ast.stmt) -> str | None:
    """None for a plugin with another decorator too, which may have kept it somewhere."""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return None
    called = (ast.unparse(getattr(one, "func", one)) for one in node.decorator_list)
    decorators = {name.rpartition(".")[2] for name in called} - {"dataclass"}
    return node.name if decorators and decorators <= set(_KINDS) else None


def _runs_only_as_script(node: ast.stmt) -> bool:
    is_test = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    return is_test and not getattr(node, "orelse", None)


def _without_others(body: list[ast.stmt], own: str) -> list[ast.stmt]:
    """Leaves out the other plugins that nothing refers to, and what only a script would run."""
    body = [node for node in body if not _runs_only_as_script(node)]
    used, kept = {own, None}, None
    while kept != (kept := [node for node in body if _plugin_name(node) in used]):
        used |= {n.id for node in kept for n in ast.walk(node) if isinstance(n, ast.Name)}
    return kept


class Sources:
    """Collects texts and modules into one hash."""

    def __init__(self) -> None:
        self._hash = hashlib.blake2b(digest_size=16)
        self.files: list[str] = []

    def version(self) -> str:
        return self._hash.hexdigest()

    def add(self, text: bytes) -> None:
        self._hash.update(len(text).to_bytes(8, "little") + text)

    def add_module(self, name: str) -> None:
        for dotted, file in _files_of(name) if name else ():
            if file not in self.files:
                self.files.append(file)
                text = Path(file).read_bytes()
                self.add(text)
                self._add_imports(_parsed(file, text), _package_of(dotted, file))

    def add_plugin_file(self, module: str, file: str, text: bytes, own: str) -> None:
        """`own` is the function or class of the plugin; editing another one changes nothing."""
        self.files.append(file)
        body = _parsed(file, text)
        kept = _without_others(body, own)
        lines = text.splitlines()
        for node in set(body) - set(kept):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            lines[first - 1 : node.end_lineno] = [b""] * ((node.end_lineno or first) - first + 1)
        self.add(b"\n".join(filter(None, lines)))
        self.add("".join(map(ast.dump, kept)).encode())  # a blank line inside a text counts
        self.add_module(module.rpartition(".")[0])
        self._add_imports(kept, _package_of(module, file))

    def _add_imports(self, nodes: list[ast.stmt], package: str) -> None:
        for name in _imported(nodes, package):
            self.add_module(name)
