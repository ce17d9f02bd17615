"""leaklab as parts of scikit-learn."""

import functools
import math
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest, mutual_info_regression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline

import leaklab
from leaklab.sklearn import Mechanism, mutual_info

pytestmark = pytest.mark.filterwarnings("ignore::leaklab.Warning")


def test_scores_are_in_column_order_and_agree_with_scikit_learns():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(1000, 12))
    y = X[:, 10] ** 2 + X[:, 2] + 0.3 * rng.normal(size=1000)
    ours = functools.partial(mutual_info, estimator="ksg", k=3)
    assert np.maximum(ours(X, y), 0) == pytest.approx(mutual_info_regression(X, y), abs=1e-5)
    best = SelectKBest(leaklab.sklearn.mutual_info, k=2).fit(X[:, 8:], y - X[:, 2] + X[:, 8])
    assert best.get_support(indices=True).tolist() == [0, 2]


def test_a_pipeline_predicts_rows_that_have_no_secret(people):
    noise = {"use": "laplace", "columns": ["hours"], "scale": 40}
    model = make_pipeline(Mechanism(noise, "sex", max_leakage=0.05), LogisticRegression())
    X = people[["age", "sex", "hours"]]
    assert cross_val_score(model, X, people.income, cv=2, scoring="roc_auc").min() > 0.6
    model = pickle.loads(pickle.dumps(model.fit(X, people.income)))
    assert model[0].leakage_.high <= 0.05
    assert model[:-1].get_feature_names_out().tolist() == ["age", "hours"]
    assert len(model.predict(X[["hours", "age"]].head(1))) == 1


def test_rows_keep_their_order_and_get_the_fitted_noise(people):
    X = people[["age", "hours"]].to_numpy(dtype=float) + 0.5
    hide = Mechanism({"use": "gaussian", "sigma": 0.5, "relative": True})
    with pytest.raises(NotFittedError):
        clone(hide).transform(X)
    hide.fit(X, secret=people.sex)
    same = np.repeat(X[:1], 2000, axis=0)
    spread = (hide.transform(same) - same).std(axis=0)
    assert spread == pytest.approx(0.5 * X.std(axis=0), rel=5 / math.sqrt(2 * 2000))
    assert np.corrcoef(hide.transform(X)[:, 0], X[:, 0])[0, 1] > 0.85


def test_a_frame_keeps_its_index_and_a_budget_binds(people):
    X = people[["job", "sex"]].set_index(people.index[::-1])
    released = Mechanism({"use": "randomized_response", "epsilon": 30}, "sex").fit_transform(X)
    assert released.job.astype(str).equals(X.job.astype(str))
    with pytest.raises(leaklab.Refused):
        Mechanism({"use": "randomized_response", "epsilon": 30}, "sex", 0.001).fit(X)


def test_a_plugin_of_ones_own_goes_to_other_processes(people):
    @leaklab.mechanism
    class Jitter:
        scale: float = 1.0

        def apply(self, data, rng):
            return data + rng.normal(0, self.scale, data.shape)

    model = make_pipeline(Mechanism(Jitter, "sex"), LogisticRegression())
    X = people[["age", "sex", "hours"]]
    done = cross_validate(model, X, people.income, cv=2, n_jobs=2, return_estimator=True)
    assert done["test_score"].min() > people.income.value_counts(normalize=True).max()
    assert len(done["estimator"][0].predict(X.head())) == 5
