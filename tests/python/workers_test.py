"""Python plugins in workers: what a fault costs, what is timed, and which cells an edit makes stale."""

import importlib
import os
import re
import shutil
import sys
import threading
import time

import pytest
from conftest import runner, workspace

import leaklab

pytestmark = pytest.mark.filterwarnings("ignore::leaklab.Warning")
SMALL = {"source": "gaussian", "samples": 20}
SPEC = """
    samples = 20
    repeats = 2
    source = { use = "gaussian" }
    estimator = [{ use = "first" }, { use = "second_one" }, { use = "gaussian" }]
"""
TWO_PLUGINS = """
    import leaklab

    OFFSET = 0

    @leaklab.estimator
    def first(a, b):
        from helpers import scale
        return 1 * scale.FACTOR + OFFSET

    @leaklab.estimator
    class SecondOne:
        def estimate(self, a, b):
            return 2 + OFFSET
"""


def test_a_fault_costs_its_cell_and_no_other(capfd):
    @leaklab.estimator
    def moody(a, b, *, mood: str = "fine"):
        print("chatter", flush=True)
        os.write(1, b"\0\xff")
        if mood == "raises":
            return 1 / 0
        if mood == "skips":
            raise leaklab.Skipped("not today")
        acts = {"crashes": os.abort, "exits": sys.exit, "hangs": lambda: time.sleep(60)}
        return acts.get(mood, os.getpid)()

    moods = ["fine", "raises", "skips", "exits", "calm", "crashes", "hangs", "well"]
    with pytest.warns(leaklab.Warning, match="a cell failed.*ZeroDivisionError"):
        results = leaklab.run(
            {**SMALL, "estimator": {"use": moody, "mood": moods}}, jobs=1, timeout=3
        )
    rows = results.frame.set_index("method.mood")
    assert list(rows["status"]) == [
        "ok",
        "failed",
        "skipped",
        "failed",
        "ok",
        "failed",
        "failed",
        "ok",
    ]
    assert not results.succeeded
    assert re.search(
        r'workers_test.py", line \d+, in moody\n +return 1 / 0', rows.message["raises"]
    )
    assert "_instances" not in rows.message["raises"]
    assert "crashed" in rows.message["crashes"] and "timed out" in rows.message["hangs"]
    assert rows.value["fine"] == rows.value["calm"] != rows.value["well"]  # their processes
    printed = capfd.readouterr()
    assert "chatter" in printed.err and not printed.out


def test_seconds_leave_out_imports(write, monkeypatch, scratch):
    """The import would add 2 s; a quarter of that is far more than the method takes."""
    write("sluggish.py", "import time\ntime.sleep(2)")
    monkeypatch.syspath_prepend(scratch)

    @leaklab.estimator
    def late(a, b):
        import sluggish  # noqa: F401

        return 0

    assert 0 <= leaklab.run({**SMALL, "estimator": late}).frame["seconds"].item() < 0.5


def test_what_cannot_be_sent_says_so_only_where_it_is_used():
    lock = threading.Lock()

    @leaklab.estimator
    def locked(a, b):
        return float(lock.locked())

    assert leaklab.run({**SMALL, "estimator": "gaussian"}).succeeded
    with pytest.raises(leaklab.Error, match="cannot be sent to a worker.*lock"):
        leaklab.run({**SMALL, "estimator": locked})
    assert leaklab.run({**SMALL, "estimator": locked}, executor="in_process").succeeded


class TestFiles:
    @pytest.fixture(autouse=True)
    def files(self, write):
        write("spec.toml", SPEC)
        write("plugins/two.py", TWO_PLUGINS + "\n    open('ran', 'w')\n")
        write("plugins/helpers/__init__.py", "")
        write("plugins/helpers/scale.py", "from .base import FACTOR\n")
        write("plugins/helpers/base.py", "FACTOR = 1\n")
        write("plugins/analysis.py", "import leaklab\nraise SystemExit('no plugin, so never run')")

    def run(self, **more):
        results = leaklab.run(
            "spec.toml", "out.h5", plugin_path="plugins", allow_commands=True, **more
        )
        return results.computed, results.frame["value"].tolist()[:2]

    def test_an_edit_makes_exactly_its_cells_stale(self, scratch):
        def edit(name, old, new):
            file = scratch / "plugins" / name
            file.write_text(file.read_text().replace(old, new))

        assert self.run() == (6, [1, 2])
        assert self.run() == (0, [1, 2])
        edit("two.py", "return 2", "return 3")
        assert self.run() == (2, [1, 3])
        # Bytecode from the same second and of the same size must not hide an edit.
        runner(sys.executable)("-m", "compileall", "plugins")
        before = (scratch / "plugins/helpers/base.py").stat()
        edit("helpers/base.py", "1", "5")
        os.utime("plugins/helpers/base.py", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert self.run() == (2, [5, 3])
        edit("two.py", "OFFSET = 0", "OFFSET = 1")
        assert self.run() == (4, [6, 4])
        edit("analysis.py", "never", "not")
        assert self.run() == (0, [6, 4])
        assert self.run(force=True) == (6, [6, 4])

    def test_a_spec_runs_no_file_without_leave(self, cli, scratch):
        refusal = cli("run", "spec.toml", "--plugin-path", "plugins", status=2).stderr
        assert "spec.toml:5" in refusal and "two.py" in refusal and "--allow-commands" in refusal
        assert not (scratch / "ran").exists()
        cli("run", "spec.toml", "--plugin-path", "plugins", "--allow-commands", "--out", "out.h5")
        assert self.run() == (0, [1, 2])

    def test_the_command_line_knows_them(self, cli):
        path = ("--plugin-path", "plugins")
        assert "estimator/second_one" in cli("plugins", "list", *path).stdout
        asked = cli("mi", "people.csv", "--a", "age", "--b", "sex", "--estimator", "first", *path)
        assert "= 1.0000 nats" in asked.stdout
        check = cli("plugins", "check", "plugins/two.py", status=1).stdout
        assert "first: independence" in check and "second_one: independence" in check
        assert (
            "first" not in cli("plugins", "check", "plugins/two.py", "second_one", status=1).stdout
        )

    def test_a_file_that_does_not_load_shows_its_line(self, cli, write):
        write("plugins/two.py", TWO_PLUGINS + "\n    import absent_module\n")
        with pytest.raises(leaklab.Error, match=r'(?s)absent_module.*two.py", line 16'):
            self.run()
        assert "absent_module" in cli("plugins", "list", "--plugin-path", "plugins").stderr

    def test_a_python_without_the_package_is_named(self, cli, monkeypatch):
        words = ("run", "spec.toml", "--plugin-path", "plugins", "--allow-commands")
        for python in ("/bin/false", "no-such-python"):
            monkeypatch.setenv("LEAKLAB_PYTHON", python)
            assert f"{python} did not serve" in cli(*words, status=2).stderr
        cli("mi", "people.csv", "--a", "age", "--b", "sex", "--plugin-path", "plugins")

    def test_slurm_runs_files_and_registered_plugins(self, scratch, monkeypatch):
        cluster = runner(workspace.SOURCE / "tests/slurm/cluster")
        daemons = workspace.tempfile.mkdtemp()
        if cluster("installed", daemons, status=None).returncode != 0:
            pytest.skip("Slurm is not installed")

        @leaklab.estimator
        def gaussian(a, b):
            return int(os.environ["SLURM_ARRAY_TASK_ID"])

        cluster("start", daemons)
        try:
            monkeypatch.setenv("SLURM_CONF", f"{daemons}/slurm.conf")
            assert self.run(executor="slurm") == (6, [1, 2])
            assert leaklab.load("out.h5").frame["value"].tolist()[2::3] == [1, 2]
            assert self.run() == (0, [1, 2])
        finally:
            cluster("stop", daemons)
            shutil.rmtree(daemons)


def test_a_scripts_plugin_is_stale_when_what_it_uses_changes(python, write):
    script = """
        import dataclasses, numpy as np, leaklab, helper
        WEIGHTS, WORDS, UNUSED = np.ones(3), {"a", "b", "c"}, 0

        @dataclasses.dataclass
        class Part:
            size: int = 1

        def inner():
            return WEIGHTS.sum() + len(WORDS) + Part().size

        @leaklab.estimator
        def one(a, b):
            return inner()

        @leaklab.estimator
        class Two:
            k: int = 1

            def estimate(self, a, b):
                return helper.VALUE

        spec = {"source": "gaussian", "samples": 20, "estimator": ["one", "two"]}
        results = leaklab.run(spec, out="out.h5")
        print(results.computed, *results.frame["value"])
    """
    write("helper.py", "VALUE = 1")
    for old, new, expected in [
        ("", "", "2 7.0 1.0"),
        ("}, 0\n", "}, 1\n\n", "0 7.0 1.0"),
        ("ones(3)", "ones(4)", "1 8.0 1.0"),
        ("size: int = 1", "size: int = 2", "1 9.0 1.0"),
        ("helper.VALUE", "-helper.VALUE", "1 9.0 -1.0"),
    ]:
        script = script.replace(old, new)
        assert python(write("script.py", script)).stdout.strip() == expected
    write("helper.py", "VALUE = 20")
    assert python("script.py").stdout.strip() == "1 9.0 -20.0"


@pytest.mark.parametrize(
    "plugin",
    [
        "@leaklab.estimator\ndef it(a, b, *, net='net'):\n  return importlib.import_module(net).V",
        "if __name__ == '__main__':\n  pass\nelse:\n  V = 1\n@leaklab.estimator\ndef it():\n  return V",
        (
            "ALL = []\n@leaklab.estimator\n@(lambda f: ALL.append(f) or f)\ndef other():\n  V = 1\n"
            "  return V\n@leaklab.estimator\ndef it():\n  return ALL[0]()"
        ),
    ],
)
def test_an_edit_counts_however_the_plugin_reaches_it(write, plugin):
    spec = {**SMALL, "estimator": ["it", "gaussian"]}
    for value, computed in [(1, 2), (1, 0), (2, 1)]:
        write("my plugins/net.py", f"V = {value}")
        write(
            "my plugins/p.py",
            f"import importlib, leaklab\n{plugin}".replace("V = 1", f"V = {value}"),
        )
        results = leaklab.run(spec, "out.h5", plugin_path="my plugins", allow_commands=True)
        assert (results.computed, results.frame["value"][0]) == (computed, value)


def test_a_variable_that_workers_do_not_see_draws_a_warning(write, monkeypatch, scratch):
    write("knobs.py", "SCALE = 9")
    monkeypatch.syspath_prepend(scratch)
    knobs = importlib.import_module("knobs")
    knobs.SCALE = 1

    @leaklab.estimator
    def scaled(a, b):
        return knobs.SCALE

    with pytest.warns(
        leaklab.Warning, match="knobs.SCALE is 1 in your process, but workers take 9"
    ):
        leaklab.run({**SMALL, "estimator": scaled})
