"""The examples of examples/python work as they stand."""

import math

import nbclient
import nbformat
import pytest
from conftest import workspace
from scipy import special

import leaklab

EXAMPLES = workspace.SOURCE / "examples/python"


@pytest.mark.parametrize("name", ["infonce_torch.py", "ring.py"])
def test_a_plugin_is_short(name):
    assert len((EXAMPLES / name).read_text().splitlines()) < 30


@pytest.mark.filterwarnings("ignore::leaklab.Warning")
def test_the_estimator_and_the_law_meet_the_bundled_ones():
    asked = {"plugin_path": EXAMPLES, "allow_commands": True, "overrides": "repeats=1"}
    results = leaklab.run(EXAMPLES / "compare.toml", **asked)
    frame = results.frame[results.frame["metric"] == "leakage"]
    ring = 4 * special.i1(4) / special.i0(4) - math.log(special.i0(4))
    assert frame["truth"].unique() == pytest.approx([-math.log(1 - 0.64) / 2, ring])
    # A row's term has a spread below 1, and half of the rows are scored.
    close = frame[frame["method"] != "gaussian"]
    assert (close["value"] - close["truth"]).abs().max() < 5 / math.sqrt(2048)
    assert set(results.curves["method"]) == {"infonce_torch"}


def test_the_tour_is_stored_with_its_outputs_and_still_runs(monkeypatch, scratch):
    tour = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    assert all(cell.execution_count for cell in tour.cells if cell.cell_type == "code")
    monkeypatch.setenv("IPYTHONDIR", str(scratch))
    nbclient.execute(tour, cwd=scratch, timeout=300)
    assert any(
        "text/html" in out.get("data", ()) for c in tour.cells for out in c.get("outputs", ())
    )
