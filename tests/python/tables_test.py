"""Every kind of table gives what its values do, and bad input a clear error."""

import math
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import leaklab

RHO = 0.8
TRUTH = -math.log(1 - RHO**2) / 2


@pytest.fixture
def pair():
    a, noise = np.random.default_rng(1).normal(size=(2, 4000))
    return a, RHO * a + math.sqrt(1 - RHO**2) * noise


def test_a_normal_pair_has_its_closed_form(pair):
    found = leaklab.mi(*pair)
    assert abs(found.value - TRUTH) < 4 * RHO / math.sqrt(4000)
    assert found.low < found.value < found.high
    assert math.isnan(found.p_value)
    assert f"{found.value:.4f} nats" in repr(found)


@pytest.mark.parametrize(
    "kind",
    [
        list,
        pd.Series,
        pd.DataFrame,
        pl.Series,
        pa.array,
        lambda v: pa.chunked_array([v[:7], v[7:]]),
        lambda v: pa.table({"v": v}),
        lambda v: pl.DataFrame({"v": v}).lazy(),
        lambda v: {"v": v},
        lambda v: {"v": v[:, None]},
        lambda v: v[:, None],
        lambda v: np.column_stack([v, v])[:, 1],
        lambda v: v.astype(">f8"),
        lambda v: pd.Series(v, dtype="Float64"),
        np.ma.masked_invalid,
    ],
)
def test_each_container_gives_the_same_value(pair, kind):
    expected = leaklab.mi(*pair, estimator="ksg").value
    assert leaklab.mi(kind(pair[0]), kind(pair[1]), estimator="ksg").value == expected


def test_labels_of_any_type_give_the_entropy_that_they_share():
    bits = np.arange(1000) % 4 == 0
    entropy = -0.25 * math.log(0.25) - 0.75 * math.log(0.75)
    words = np.where(bits, "yes", "no")
    days = np.datetime64("2024-01-01") + bits.astype(int)
    kinds = bits.astype(np.uint8), words, list(words), pd.Categorical(words), pd.cut(1 * bits, 2)
    for labels in (bits, days, *kinds):
        with warnings.catch_warnings(action="ignore"):
            found = leaklab.mi(labels, pl.Series(words), estimator="histogram")
        assert found.value == pytest.approx(entropy, abs=1 / 1000)


def test_gaps_of_any_spelling_leave_their_rows_out(pair):
    a, b = pair
    gone = np.arange(len(a)) % 10 == 0
    expected = leaklab.mi(a[~gone], b[~gone], estimator="gaussian")
    nones = [None if gap else value for gap, value in zip(gone, a, strict=True)]
    for gappy in (np.where(gone, np.nan, a), np.ma.array(a, mask=gone), nones, pl.Series(nones)):
        with pytest.warns(leaklab.Warning, match='`missing="keep"`'):
            found = leaklab.mi(gappy, b, estimator="gaussian")
        assert (found.value, found.rows) == (expected.value, 3600)


def test_a_warning_points_at_the_callers_line(pair):
    with pytest.warns(leaklab.Warning, match="another index") as caught:
        leaklab.mi(pd.Series(pair[0]), pd.Series(pair[1])[::-1], estimator="gaussian")
    with pytest.warns(leaklab.Warning, match="too few rows") as later:
        leaklab.mi(pair[0][:9], pair[1][:9], estimator="ksg")
    assert caught[0].filename == later[0].filename == __file__


def test_a_label_may_be_given_beside_its_table(people):
    by_name = leaklab.each(people, "sex", estimator="histogram")
    for labels in (people.sex, list(people.sex), people.sex.to_numpy()):
        beside = leaklab.each(people.drop(columns="sex"), labels, estimator="histogram")
        pd.testing.assert_frame_equal(beside, by_name)


def test_a_matrix_is_symmetric_and_in_the_tables_order(people):
    square = leaklab.matrix(people, estimator="histogram")
    assert list(square.index) == list(square.columns) == list(people.columns)
    pd.testing.assert_frame_equal(square, square.T)
    assert square.loc["job", "sex"] == leaklab.mi(people.sex, people.job, None, "histogram").value


def test_a_file_may_be_a_side(people):
    people[["job"]].to_csv("job.csv", index=False)
    expected = leaklab.mi(people.job, people.sex, estimator="histogram").value
    assert leaklab.mi("job.csv", people.sex, estimator="histogram").value == expected


@pytest.mark.parametrize("kind", [lambda t: t, pl.from_pandas, pa.table])
def test_a_release_comes_back_as_it_went_in(people, kind):
    people["id"] = pd.array([None, *range(2**60, 2**60 + 1999)], dtype="Int64")
    people["day"] = pd.date_range("2024-01-01", periods=2000, unit="ms")
    people["job"] = people["job"].astype("category")
    table = kind(people)
    noise = {"use": "laplace", "scale": 5, "columns": ["hours"]}
    with warnings.catch_warnings(action="ignore"):
        made = leaklab.release(table, "sex", noise, keep_order=True, out="released.csv")
    assert type(made.table) is type(table)
    ours, theirs = pa.table(made.table), pa.table(table)
    assert ours.column_names == [name for name in people if name != "sex"]
    for name in ("age", "job", "income", "id", "day"):
        assert ours[name].to_pylist() == theirs[name].to_pylist()
    change = np.abs(ours["hours"].to_numpy() - people.hours)
    assert change.mean() == pytest.approx(5, abs=4 * 5 / math.sqrt(2000))


def test_a_budget_that_is_not_met_raises_and_writes_nothing(people, scratch):
    with pytest.raises(leaklab.Refused, match="budget"):
        leaklab.release(people, "sex", {"use": "laplace"}, 0.001, data="hours", out="out.csv")
    assert not (scratch / "out.csv").exists()


def test_a_ledger_stops_what_it_cannot_pay(people):
    with pytest.raises(leaklab.OverBudget):
        leaklab.query(people, count=True, epsilon=2, ledger="book", budget=1)


def test_users_text_stays_text_in_a_notebook():
    results = leaklab.run({"source": {"use": "sign", "label": "<b>&"}, "estimator": "gaussian"})
    assert "&lt;b&gt;&amp;" in results._repr_html_()
    (table,) = results.compare().tables.values()
    assert table["mean"].item() == results.frame["value"].item()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: leaklab.mi([1, 2, 3], [1, 2]), "`b` has 2 rows, and the other columns 3"),
        (lambda: leaklab.mi(np.zeros((2, 2, 2)), [1, 2]), r"shape \(2, 2, 2\)"),
        (lambda: leaklab.mi([], []), "no rows"),
        (lambda: leaklab.mi([1j, 2], [1, 2]), "complex"),
        (lambda: leaklab.mi([1.5, np.inf], [1, 2]), "inf"),
        (lambda: leaklab.mi("age", "sex"), "needs its table as `data`"),
        (lambda: leaklab.mi("agee", "sex", data="people.csv"), 'nearest is "age"'),
        (lambda: leaklab.mi([1], [2], estimator="kgs"), 'nearest is "ksg"'),
        (lambda: leaklab.mi([1], [2], estimator="ksg", kk=1), 'no parameter "kk"'),
        (lambda: leaklab.mi([1], [2], estimator="ksg", k=object()), "`k` must be a number"),
        (lambda: leaklab.mi([1], [2], permutations=-1), "`permutations` must be a whole number"),
        (lambda: leaklab.mi([1], [2], estimator=len), "decorate it with @leaklab.estimator"),
        (lambda: leaklab.mi([1], [2], jobs=0), "`jobs` must be from 1"),
        (lambda: leaklab.run({"source": "gaussian"}), "needs an"),
        (lambda: leaklab.run("absent.toml"), "absent.toml"),
        (lambda: leaklab.load("people.csv"), "people.csv"),
        (lambda: leaklab.query("people.csv", mean="age", epsilon=1), "bounds"),
        (lambda: leaklab.query("people.csv", count=True), "`epsilon` is missing"),
        (lambda: leaklab.query("people.csv", count=True, epsilon=-1), "`epsilon`"),
        (lambda: leaklab.apply(b"junk", "people.csv"), "no fit"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(call, words):
    with pytest.raises(leaklab.Error, match=words) as caught:
        call()
    assert isinstance(caught.value, ValueError)
