"""Figures, lags and tables for a paper are the command line's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import leaklab

SPEC = {
    "source": {"use": "gaussian", "rho": [0.2, 0.5, 0.8]},
    "estimator": ["gaussian", "histogram"],
    "samples": 200,
    "repeats": 3,
}


def files_in(folder):
    files = {file.name: file.read_text() for file in Path(folder).iterdir()}
    assert files
    return files


def test_figures_of_results(cli):
    leaklab.run(SPEC, out="r.h5")
    cli("report", "r.h5", "--figures", "theirs", "--where", "method=gaussian")
    results = leaklab.load("r.h5")
    assert results.report(figures="ours", where="method=gaussian") == Path("ours")
    assert files_in("ours") == files_in("theirs")
    assert results.report("page.html", figures="all").exists()
    assert "truth_histogram.svg" in files_in("all")
    for keywords in ({}, {"figures": "r.h5"}, {"path": "r.h5"}):
        with pytest.raises(leaklab.Error):
            results.report(**keywords)


def test_mean_and_spread(cli):
    results = leaklab.run(SPEC, out="r.h5")
    compared = results.compare(spread=True)
    assert compared.to_latex() == cli("compare", "r.h5", "--spread", "--format", "latex").stdout
    table = next(iter(compared.tables.values()))
    values = results.frame.query("method == 'histogram'").groupby("source.rho")["value"]
    assert list(table["histogram"]) == pytest.approx(list(values.mean()))
    assert list(table["histogram spread"]) == pytest.approx(list(values.std()))


@pytest.mark.parametrize(
    ("history", "words"),
    [(0, ("mi", "--a", "x", "--b", "y")), (1, ("transfer", "--from", "x", "--to", "y"))],
)
def test_lags(cli, history, words):
    x, noise = np.random.default_rng(1).normal(size=(2, 500))
    pd.DataFrame({"x": x, "y": np.roll(x, 2) + noise}).to_csv("s.csv", index=False)
    flags = ("--lags", "1..3", "--estimator", "ksg", "--figures", "theirs", "--json")
    theirs = json.loads(cli(*words, "s.csv", *flags).stdout)
    ours = leaklab.lags(
        "x", "y", np.arange(1, 4), history=history, data="s.csv", estimator="ksg", figures="ours"
    )
    for key in ("lag", "value", "low", "high"):
        assert list(ours[key]) == [one[key] for one in theirs]
    assert files_in("ours") == files_in("theirs")
    for lags in (3, [], [1.5]):
        with pytest.raises(leaklab.Error, match="whole numbers"):
            leaklab.lags(x, noise, lags)


def test_figures_of_a_matrix_and_an_assessment(cli, people):
    people[:300].to_csv("o.csv", index=False)
    people[300:600].to_csv("c.csv", index=False)
    cli("mi", "o.csv", "--matrix", "--estimator", "ksg", "--figures", "theirs")
    cli("assess", "o.csv", "o.csv", "--control", "c.csv", "--figures", "theirs")
    leaklab.matrix("o.csv", estimator="ksg", figures="ours", report="matrix.html")
    leaklab.assess("o.csv", "o.csv", "c.csv", figures="ours", report="risks.html")
    assert files_in("ours") == files_in("theirs")
    assert '"form":"matrix"' in Path("matrix.html").read_text()
    assert '"form":"assessment"' in Path("risks.html").read_text()
