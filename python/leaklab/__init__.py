"""How much does a data release leak, and what is it still good for?

>>> import leaklab, numpy as np
>>> a, noise = np.random.default_rng(1).normal(size=(2, 5000))
>>> round(leaklab.mi(a, a + noise).value, 1)  # ln(2) / 2 nats
0.3

Estimate     mi, each, lags, matrix, select, transfer
Experiment   run, load, merge
Publish      release, apply, assess, query, ledger, audit
Extend       source, mechanism, estimator, measure, plugins, check_plugin, new_plugin
Pipelines    leaklab.sklearn
"""

import importlib
from typing import TYPE_CHECKING

from leaklab._errors import Error, Failure, OverBudget, Refused, Skipped, Warning
from leaklab._native import version as __version__

if TYPE_CHECKING:
    from leaklab import sklearn
    from leaklab._assessments import Assessment, Risk, assess
    from leaklab._audits import Audit, audit
    from leaklab._catalog import PluginCheck, check_plugin, new_plugin, plugin, plugins
    from leaklab._comparison import Comparison
    from leaklab._context import Blocks, Cell, Context, Handle
    from leaklab._definitions import estimator, measure, mechanism, source
    from leaklab._estimates import Finding, each, matrix, mi, select, transfer
    from leaklab._figures import Certificate, Claim, Estimate, Metric
    from leaklab._frames import Column
    from leaklab._jobs import Options
    from leaklab._parameters import Parameter
    from leaklab._queries import Answer, Answers, Ledger, Preview, ledger, query
    from leaklab._releases import Applied, Release, apply, release
    from leaklab._runs import Results, load, merge, run
    from leaklab._tables import read

# Each module is imported when it is first used, and NumPy or pandas only then.
_MODULES = {
    "_assessments": "Assessment Risk assess",
    "_audits": "Audit audit",
    "_catalog": "PluginCheck check_plugin new_plugin plugin plugins",
    "_comparison": "Comparison",
    "_context": "Blocks Cell Context Handle",
    "_definitions": "estimator measure mechanism source",
    "_estimates": "Finding each lags matrix mi select transfer",
    "_figures": "Certificate Claim Estimate Metric",
    "_frames": "Column",
    "_jobs": "Options",
    "_parameters": "Parameter",
    "_queries": "Answer Answers Ledger Preview ledger query",
    "_releases": "Applied Release apply release",
    "_runs": "Results load merge run",
    "_tables": "read",
}

__all__ = [
    "Answer",
    "Answers",
    "Applied",
    "Assessment",
    "Audit",
    "Blocks",
    "Cell",
    "Certificate",
    "Claim",
    "Column",
    "Comparison",
    "Context",
    "Error",
    "Estimate",
    "Failure",
    "Finding",
    "Handle",
    "Ledger",
    "Metric",
    "Options",
    "OverBudget",
    "Parameter",
    "PluginCheck",
    "Preview",
    "Refused",
    "Release",
    "Results",
    "Risk",
    "Skipped",
    "Warning",
    "__version__",
    "apply",
    "assess",
    "audit",
    "check_plugin",
    "each",
    "estimator",
    "lags",
    "ledger",
    "load",
    "matrix",
    "measure",
    "mechanism",
    "merge",
    "mi",
    "new_plugin",
    "plugin",
    "plugins",
    "query",
    "read",
    "release",
    "run",
    "select",
    "sklearn",
    "source",
    "transfer",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "sklearn":
            return importlib.import_module("leaklab.sklearn")
        for module, names in _MODULES.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(f"leaklab.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'leaklab' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
