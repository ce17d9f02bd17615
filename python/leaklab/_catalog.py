"""What plugins there are, whether one keeps the rules, and the start of a new one."""

from __future__ import annotations

import dataclasses
import pathlib
from typing import TYPE_CHECKING, Any, Literal, Unpack

from leaklab import _definitions, _native
from leaklab._errors import spelled
from leaklab._jobs import Options, job, options_of
from leaklab._tables import is_path
from leaklab._values import Path, filled, settings_of

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True, repr=False)
class PluginCheck:
    """The rules that apply to a plugin, each with its fault or None."""

    passed: bool
    rules: dict[str, str | None]
    text: str

    def __repr__(self) -> str:
        return self.text


def plugins(**options: Unpack[Options]) -> pd.DataFrame:
    """Every plugin, with its kind and its summary.

    >>> "ksg" in list(leaklab.plugins()["name"])
    True
    """
    import pandas as pd

    with job(options, "in_process") as session:
        rows = [(one.kind.name, one.name, one.summary) for one in session.plugins()]
    return pd.DataFrame(rows, columns=["kind", "name", "summary"])


def plugin(path: str, **options: Unpack[Options]) -> pd.DataFrame:
    """The parameters of the plugin "KIND/NAME".

    >>> leaklab.plugin("estimator/ksg").loc["k", "allowed"].startswith("a whole number")
    True
    """
    import pandas as pd

    with job(options, "in_process") as session:
        found = session.plugin(path)
    rows = [(one.name, one.default_value, one.allowed(), one.help) for one in found.parameters]
    columns = ["parameter", "default", "allowed", "meaning"]
    return pd.DataFrame(rows, columns=columns, dtype=object).set_index("parameter")


def check_plugin(plugin: Path | _definitions.Target, **keywords: Any) -> PluginCheck:
    """Holds a plugin to the rules of `leaklab plugins check`, in a worker.

    It is a decorated function or class, a .py file or a library. Other keywords are its parameters,
    and leaklab.Options.

    >>> @leaklab.estimator
    ... def always_one(a, b):
    ...     return 1.0
    >>> leaklab.check_plugin(always_one).rules["independence"][:20]
    'it finds 1.000 nats '
    """
    options = options_of(keywords)
    settings = {**keywords.pop("settings", {}), **keywords}
    request = filled(_native.CheckRequest(), settings=settings_of(settings))
    if is_path(plugin):
        filled(request, library=plugin)
    else:
        defined = _definitions.definition_of(plugin)
        request.name = f"{defined.kind}/{defined.name}"
    with job(options, "workers") as session:
        check = session.check_plugin(request)
    rules = {rule.name: rule.fault for rule in check.rules}
    return PluginCheck(check.passed(), rules, spelled(check.text()).rstrip())


def new_plugin(
    kind: _definitions.Kind,
    name: str,
    out: Path | None = None,
    *,
    language: Literal["python", "c++"] = "python",
) -> pathlib.Path:
    """Writes a working plugin with a spec and a test into the folder `out`, by default `name`.

    >>> (leaklab.new_plugin("estimator", "pearson") / "pearson.py").exists()
    True
    """
    folder = pathlib.Path(out or name)
    with job() as session:
        (session.new_script if language == "python" else session.new_plugin)(kind, name, folder)
    return folder
