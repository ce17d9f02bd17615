"""How the package behaves in the user's process: threads, Ctrl-C, progress, help and neighbours."""

import doctest
import importlib
import os
import pkgutil
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import leaklab

pytestmark = pytest.mark.filterwarnings("ignore::leaklab.Warning")
ENDLESS = {"estimator": "ksg", "permutations": 1_000_000}


@pytest.fixture
def pair():
    return np.random.default_rng(1).normal(size=(2, 20_000))


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize("executor", ["in_process", "workers"])
def test_another_thread_runs_during_a_call_and_ctrl_c_ends_it(pair, executor):
    """The call would take hours, and only a thread that gets the interpreter can end it."""
    under_way = threading.Event()
    thread = threading.Thread(target=lambda: under_way.wait(60) and interrupt())
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        leaklab.mi(*pair, **ENDLESS, executor=executor, progress=lambda *_: under_way.set())
    thread.join()


def test_ctrl_c_reaches_a_plugin_in_this_process(pair):
    @leaklab.estimator
    def sleepy(a, b):
        interrupt()
        time.sleep(600)

    with pytest.raises(KeyboardInterrupt):
        leaklab.mi(*pair, estimator=sleepy, permutations=99)


def test_a_stopped_run_keeps_its_cells_and_a_forced_one_resumes():
    @leaklab.estimator
    def patient(a, b, *, step: int = 0):
        while step == 2 and os.path.exists("wait"):
            time.sleep(0.01)
        return step

    def stop_after_two(text, fraction):
        if text.startswith("2/4"):
            interrupt()

    spec = {"source": "sign", "samples": 9, "estimator": {"use": patient, "step": range(4)}}
    leaklab.run(spec, "out.h5")
    Path("wait").touch()
    with pytest.raises(KeyboardInterrupt):
        leaklab.run(spec, "out.h5", force=True, jobs=1, progress=stop_after_two)
    Path("wait").unlink()
    assert leaklab.run(spec, "out.h5").computed == 2


def test_only_long_work_shows_progress(capsys):
    @leaklab.estimator
    def slow(a, b, context, *, steps: int = 0):
        for step in range(steps):
            context.progress(step / steps)
            time.sleep(0.1)
        return 0

    leaklab.mi([1, 2], [2, 1], estimator=slow)
    assert capsys.readouterr().err == ""
    leaklab.mi([1, 2], [2, 1], estimator=slow, steps=25)
    assert "estimating" in capsys.readouterr().err


def test_a_plugin_may_call_leaklab_from_several_threads(people):
    @leaklab.estimator
    def inner(a, b):
        return leaklab.mi(a, b, estimator="gaussian").value

    @leaklab.estimator
    def outer(a, b):
        return leaklab.mi(a, b, estimator=inner, jobs=2).value

    numbers = people[["age", "hours"]].assign(more=people.age % 7)
    expected = leaklab.matrix(numbers, estimator="gaussian")
    assert leaklab.matrix(numbers, estimator=outer, jobs=3).equals(expected)


def test_the_import_loads_no_other_package(python):
    loaded = python("-c", "import leaklab, sys; print(*sys.modules)").stdout.split()
    assert not {"numpy", "pandas", "pyarrow", "sklearn", "cloudpickle"} & set(loaded)


def test_it_ships_types():
    package = Path(leaklab.__file__).parent
    assert (package / "py.typed").exists()
    assert "class EstimateRequest" in (package / "_native.pyi").read_text()


def test_every_function_has_an_example():
    for name in set(leaklab.__all__) - {"__version__"}:
        public = getattr(leaklab, name)
        assert public.__doc__, name
        assert isinstance(public, type) or name == "sklearn" or ">>>" in public.__doc__, name


@pytest.mark.parametrize(
    "name", ["", *(f".{module.name}" for module in pkgutil.iter_modules(leaklab.__path__))]
)
def test_the_examples_hold(name, people):
    given = {"leaklab": leaklab, "np": np, "people": people}
    assert doctest.testmod(importlib.import_module(f"leaklab{name}"), extraglobs=given).failed == 0
