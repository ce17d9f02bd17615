"""The package lives beside the user's own libraries: in the checkout, and as a wheel has it."""

import os
import shutil
import sys

import pytest
from conftest import runner, workspace

USES = {
    "leaklab": """
import leaklab
spec = {"source": "gaussian", "samples": 300, "estimator": {"use": "mine", "epochs": 1}}
leaklab.run(spec, out="out.h5").export("out.parquet")
assert leaklab.query("out.parquet", count=True, epsilon=99).value >= 1
if TORCH:
    leaklab.mi("age", "hours", data="people.csv", estimator="mine", epochs=1, fused=False)
""",
    "others": """
import h5py, pyarrow as pa, pyarrow.parquet as pq, torch
with h5py.File("own.h5", "w") as file:
    file["v"] = (torch.ones(2, 2, requires_grad=True) @ torch.ones(2)).detach().numpy()
pq.write_table(pa.table({"v": h5py.File("own.h5")["v"][:]}), "own.parquet")
""",
}
AFTER_BOTH = """
assert leaklab.read("own.parquet")["v"].tolist() == leaklab.read("own.h5").iloc[:, 0].tolist() == [2, 2]
assert pq.read_table("out.parquet")["value"][0].as_py() == leaklab.load("out.h5").frame["value"][0]
@leaklab.estimator
def tensor(a, b):
    return torch.rand(1)
assert leaklab.run({**spec, "estimator": tensor}).succeeded
print(leaklab.__file__)
"""


def use_both(python, first, second):
    script = f"TORCH = {workspace.TORCH}\n{USES[first]}{USES[second]}{AFTER_BOTH}"
    return python("-W", "error:h5py", "-c", script).stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    script = workspace.BUILD / "cmake_install.cmake"
    flags = (f"-DCMAKE_INSTALL_PREFIX={prefix}", "-DLEAKLAB_RENAME_LIBRARIES=ON")
    path = f"PATH={os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    runner("env", path, workspace.CMAKE)(*flags, "-P", script)
    yield next(prefix.glob("lib/python*/site-packages"))
    shutil.rmtree(prefix)


@pytest.mark.parametrize("order", [("leaklab", "others"), ("others", "leaklab")])
def test_in_the_checkout(python, order):
    assert str(workspace.BUILD) in use_both(python, *order)


@pytest.mark.parametrize("order", [("leaklab", "others"), ("others", "leaklab")])
def test_installed_beside_other_versions(site, order):
    peers = workspace.python_with("cloudpickle h5py pandas pyarrow torch")
    assert str(site) in use_both(runner("env", f"PYTHONPATH={site}", peers), *order)


def test_installed_it_is_also_the_command_line(site):
    python = runner("env", f"PYTHONPATH={site}", sys.executable)
    python("-m", "leaklab", "plugins", "new", "source", "coin", "--python")
    assert "same seed" in python("-m", "leaklab", "plugins", "check", "coin/coin.py").stdout


def test_the_conda_recipe_has_the_projects_version(cli):
    version = cli("--version").stdout.split()[1]
    assert f'version: "{version}"' in (workspace.SOURCE / "conda/recipe.yaml").read_text()
