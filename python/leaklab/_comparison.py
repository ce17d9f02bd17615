"""Results summed up over their repeats."""

from __future__ import annotations

import html
import math
from typing import TYPE_CHECKING, Any

from leaklab import _native
from leaklab._errors import spelled

if TYPE_CHECKING:
    import pandas as pd

_MOST_SHOWN_ROWS = 200
_SUMMARY = [
    "source",
    "samples",
    "mechanism",
    "method",
    "metric",
    "unit",
    "repeats",
    "mean",
    "low",
    "high",
    "spread",
    "truth",
    "bias",
    "rmse",
    "seconds",
]


def _frame_of(table: _native.Table) -> pd.DataFrame:
    import pandas as pd

    columns: dict[str, list[Any]] = {}
    for place, name in enumerate(table.header):
        items = [row[place] for row in table.rows]
        numbers = not all(math.isnan(item.value) for item in items)
        if not all(math.isnan(item.low) for item in items):
            prefix = f"{name} " if numbers or "low" in columns else ""
            columns[prefix + "low"] = [item.low for item in items]
            columns[prefix + "high"] = [item.high for item in items]
            if not numbers:
                continue
        columns[name] = [item.value if numbers else item.text for item in items]
        if not all(math.isnan(item.spread) for item in items):
            columns[f"{name} spread"] = [item.spread for item in items]
    return pd.DataFrame(columns)


def _html_of(table: _native.Table) -> str:
    def line(tag: str, texts: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

    rows = "".join(line("td", [item.text for item in row]) for row in table.rows)
    grid = f"<table><thead>{line('th', table.header)}</thead><tbody>{rows}</tbody></table>"
    notes = "".join(f"<p><small>{html.escape(spelled(note))}</small></p>" for note in table.notes)
    return f"<p><b>{html.escape(table.title)}</b></p>{grid if rows else ''}{notes}"


class Comparison:
    """The tables that `leaklab compare` prints, and their numbers."""

    def __init__(self, compared: _native.Comparison) -> None:
        self._compared = compared

    @property
    def frame(self) -> pd.DataFrame:
        """One row for each metric of each method: its mean, spread, bias and time."""
        import pandas as pd

        rows = [[getattr(row, key) for key in _SUMMARY] for row in self._compared.summaries]
        return pd.DataFrame(rows, columns=_SUMMARY)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table by its title, with numbers in place of their texts."""
        return {table.title: _frame_of(table) for table in self._compared.tables() if table.rows}

    @property
    def worse(self) -> bool:
        """Whether an estimator is worse than in the baseline."""
        return self._compared.worse

    def to_markdown(self) -> str:
        return spelled(_native.tables_markdown(self._compared.tables()))

    def to_latex(self) -> str:
        return _native.tables_latex(self._compared.tables())

    def __repr__(self) -> str:
        return spelled(_native.tables_text(self._compared.tables(_MOST_SHOWN_ROWS))).rstrip()

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading users' $ signs as mathematics.
        tables = "".join(map(_html_of, self._compared.tables(_MOST_SHOWN_ROWS)))
        return f'<div class="tex2jax_ignore mathjax_ignore">{tables}</div>'
