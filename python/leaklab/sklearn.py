"""leaklab in scikit-learn: a score for feature selection, and a mechanism as a step of a pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from leaklab._errors import Error
from leaklab._estimates import each
from leaklab._releases import apply, release
from leaklab._specs import entries_of
from leaklab._tables import Table, data_of, frame_of
from leaklab._values import names_of

__all__ = ["Mechanism", "mutual_info"]


def mutual_info(X: Table, y: Any, **keywords: Any) -> NDArray[np.float64]:
    """The information of each column of X about y, in nats: a score function.

    Keywords are those of `leaklab.mi`; bind them with `functools.partial`. A column with no
    estimate scores NaN, which scikit-learn ranks last.

    >>> from sklearn.feature_selection import SelectKBest
    >>> best = SelectKBest(leaklab.sklearn.mutual_info, k=1)
    >>> best.fit(people[["age", "hours"]], people["sex"]).get_feature_names_out().tolist()
    ['hours']
    """
    names = data_of(X).names if hasattr(X, "columns") else names_of(range(np.shape(X)[1]))
    if len(names) != np.shape(X)[1]:
        raise Error("a column of X holds lists; give each of their items a column")
    labels = y if hasattr(y, "dtype") else np.asarray(y)
    ranking = each(X, labels, a=names, **keywords).set_index("column")
    return ranking["value"].reindex(names).to_numpy(dtype=float)


class Mechanism(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a mechanism that hides a secret, and releases rows with it.

    `secret` names columns of X, which `transform` leaves out and does not need; or give the secret
    to `fit`. A `y` is the mechanism's target. `fit` raises Refused unless the budget is met on the
    rows that it is given. `options` are further keywords of `leaklab.release`.

    Each `transform` draws new noise, so it is a release of its own, and leaks again. After `fit`,
    `statement_` says what was verified.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> hide = leaklab.sklearn.Mechanism({"use": "gaussian", "sigma": 30}, "sex", max_leakage=0.05)
    >>> model = make_pipeline(hide, LogisticRegression())
    >>> _ = model.fit(people[["age", "hours", "sex"]], people["income"])
    >>> len(model.predict(people[["age", "hours"]]))
    2000
    """

    def __init__(
        self,
        mechanism: Any = None,
        secret: str | int | Sequence[str | int] | None = None,
        max_leakage: float | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.mechanism = mechanism
        self.secret = secret
        self.max_leakage = max_leakage
        self.options = options

    def fit(self, X: Table, y: Any = None, secret: Any = None) -> Self:
        table = _named(X)
        self.n_features_in_ = table.shape[1]
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.asarray(table.columns, dtype=object)
        hidden = names_of(self.secret)
        self._data_columns = [name for name in table.columns if name not in hidden]
        self._all_columns = list(table.columns)
        hidden += _add(table, secret, "secret")
        if not hidden:
            raise Error("name the secret's columns as `secret`, or give them to `fit`")
        keywords = {"target": _add(table, y, "target") or None, **(self.options or {})}
        made = release(table, hidden, self.mechanism, self.max_leakage, **keywords)
        if made.fit is None:
            raise Error("the mechanism cannot save its fit; give it `save` and `load`")
        self.fit_, self.statement_, self.leakage_ = made.fit, made.statement, made.leakage
        self._released_columns = list(made.table.columns)
        return self

    def transform(self, X: Table) -> Any:
        check_is_fitted(self)
        entries_of(self.mechanism, "mechanism", {})  # registers a plugin that a pickle has brought
        table = _named(X)
        if not hasattr(X, "columns"):
            known = {len(names): names for names in (self._data_columns, self._all_columns)}
            if table.shape[1] not in known:
                raise Error(f"X has {table.shape[1]} features, and the fit {self.n_features_in_}")
            table.columns = known[table.shape[1]]
        keys = ("jobs", "plugin_path", "executor", "progress", "allow_commands")
        options = {key: value for key, value in (self.options or {}).items() if key in keys}
        released = apply(self.fit_, table, keep_order=True, **options).table
        if len(released) != len(table):
            raise Error("the mechanism leaves out rows with gaps; fill them in an earlier step")
        if isinstance(X, pd.DataFrame):
            released.index = X.index
        return released if hasattr(X, "columns") else released.to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.asarray(self._released_columns, dtype=object)


def _named(X: Table, stem: str = "") -> pd.DataFrame:
    table = X.reset_index(drop=True) if isinstance(X, pd.DataFrame) else frame_of(data_of(X, stem))
    return table.rename(columns=str)


def _add(table: pd.DataFrame, columns: Any, role: str) -> list[str]:
    if columns is None:
        return []
    more = _named(columns, role)
    if len(more) != len(table):
        raise Error(f"the {role} has {len(more)} rows, and X has {len(table)}")
    more.columns = [f"{role}:{name}" if name in table else name for name in more.columns]
    table[list(more.columns)] = more
    return list(more.columns)
