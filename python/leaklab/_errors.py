"""What leaklab raises and warns of."""

import re

_KEYWORDS = {"from": "source", "to": "target", "select": "count", "overrides": "settings"}


class Error(ValueError):
    """Bad input: an argument, a setting or a file must change. A plugin may raise it too."""

    __module__ = "leaklab"


class Skipped(Error):
    """A plugin does not apply to this input. In a run, its cell is skipped."""

    __module__ = "leaklab"


class Refused(Error):
    """A release does not meet its budget, or breaks a promise. Nothing was written."""

    __module__ = "leaklab"


class OverBudget(Error):
    """The ledger has too little left. Nothing was charged, and no row was read."""

    __module__ = "leaklab"


class Failure(RuntimeError):
    """A plugin raised an exception, crashed or passed a limit."""

    __module__ = "leaklab"


class Warning(UserWarning):
    """A result may mislead, or a cell of a run failed."""

    __module__ = "leaklab"


def spelled(text: str) -> str:
    """A message of the library, with the settings that it marks as keywords."""

    def keyword(marked: re.Match[str]) -> str:
        name, equals, value = marked[1].partition(" = ")
        value = {"true": "True", "false": "False"}.get(value, value)
        return f"`{_KEYWORDS.get(name, name)}{equals.strip()}{value}`"

    return re.sub("‹([^‹›]*)›", keyword, text) if "‹" in text else text
