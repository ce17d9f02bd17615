"""Reports of each kind of experiment, opened offline in Chromium.

Set LEAKLAB_SCREENSHOTS to a folder to keep a picture of each page.
"""

import csv
import io
import math
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("LEAKLAB_BUILD", ROOT / "build" / "release"))
sys.path.insert(0, str(ROOT / "tests" / "support"))

from browser import Browser, find_chromium

HOSTILE = "</script><img src=x onerror=alert(1)>"
AWKWARD = '<!--<script> {{script}} "\\'
GAUSSIAN = 'samples = 500\nrepeats = 2\n[source]\nuse = "gaussian"\n'
ESTIMATORS = '[[estimator]]\nuse = "gaussian"\n[[estimator]]\nuse = "histogram"\n'
TEXT_SECTIONS = {"tables", "troubles", "provenance"}


class InAFolder(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def leaklab(self, *arguments, status=0):
        command = [BUILD / "bin" / "leaklab", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if "built without its plotting libraries" in done.stderr:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def run_spec(self, spec, *settings, status=0):
        if isinstance(spec, str):
            (self.folder / "spec.toml").write_text('name = "test"\n' + spec)
            spec = "spec.toml"
        flags = [f"--set={setting}" for setting in settings]
        flags += ["--plugin-path", BUILD / "test-plugins"] if status else []
        self.leaklab("run", spec, "--out", "r.h5", "--jobs", "1", *flags, status=status)


class FromTheCommandLine(InAFolder):
    def test_the_page_never_replaces_results(self):
        self.run_spec(GAUSSIAN + ESTIMATORS)
        before = (self.folder / "r.h5").read_bytes()
        self.assertIn(".html", self.leaklab("report", "r.h5", "--out", "r.h5", status=2).stderr)
        self.assertEqual((self.folder / "r.h5").read_bytes(), before)

    def embed(self):
        """Runs the build's step on a machine without npm."""
        script = ROOT / "framework" / "render" / "report" / "Embed.cmake"
        command = [os.environ["LEAKLAB_CMAKE"], f"-DFOLDER={self.folder}", "-P", script]
        subprocess.run(command, env={"PATH": str(self.folder)}, check=True, capture_output=True)
        return (self.folder / "page.cpp").read_text()

    def test_the_build_goes_on_without_npm(self):
        self.assertIn("npm was not found", self.embed())

    def test_the_build_refuses_a_library_with_another_hash(self):
        (self.folder / "vega-6.4.0.tgz").write_text("altered")
        self.assertIn("did not have its pinned SHA-256 hash", self.embed())


@unittest.skipUnless(find_chromium(), "Chromium is not installed")
class InChromium(InAFolder):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(find_chromium())
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.problems, [])

    def each(self, selector, expression="e.textContent"):
        return self.browser.evaluate(
            f"[...document.querySelectorAll(`{selector}`)].map((e) => {expression})"
        )

    def data(self, selector, expression):
        """What the marks were drawn from."""
        return self.each(f"{selector}.role-mark > *", f"e.__data__.datum.{expression}")

    def show(self, plots):
        """Opens the report, which must have just these plots, each with marks."""
        self.leaklab("report", "r.h5", "--out", "pages/r.html")
        self.browser.open_report(self.folder / "pages" / "r.html")
        if pictures := os.environ.get("LEAKLAB_SCREENSHOTS"):
            self.browser.screenshot(Path(pictures) / f"{self._testMethodName}.png")
        self.assertEqual(self.browser.problems, [])
        self.assertEqual(set(self.each("section", "e.id")) - TEXT_SECTIONS, set(plots))
        for plot in plots:
            sizes = self.each(f"#{plot} .role-mark > *", "e.getBoundingClientRect().width")
            self.assertGreater(max(sizes, default=0), 0, plot)

    def act(self, plot, selector, action):
        """Changes a control, and waits for the plot that replaces the old one."""
        self.browser.evaluate(f"""new Promise((resolve) => {{
          const marks = () => document.querySelector("#{plot} .role-mark > *");
          const [before, e] = [marks(), document.querySelector(`#{plot} {selector}`)];
          {action};
          for (const type of ["input", "change"]) e.dispatchEvent(new Event(type));
          const done = () => marks() && marks() !== before;
          const look = (left) => (done() || !left ? resolve() : setTimeout(look, 20, left - 1));
          look(1000);
        }})""")

    def hover(self, selector):
        scroll = "(e.scrollIntoView({block: 'center'}), e.getBoundingClientRect().toJSON())"
        box = self.each(selector, scroll)[-1]
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.browser.call("Input.dispatchMouseEvent", type="mouseMoved", **centre)
        return "".join(self.each("#vg-tooltip-element.visible"))

    def test_one_task_with_its_download(self):
        self.run_spec(GAUSSIAN + ESTIMATORS)
        self.show(["estimates", "error-time"])
        rows = list(csv.DictReader(io.StringIO(self.leaklab("export", "r.h5").stdout)))
        means = self.data("#estimates .mark-symbol", "x")
        for name, drawn in zip(["gaussian", "histogram"], means, strict=True):
            own = [row for row in rows if (row["method"], row["metric"]) == (name, "leakage")]
            self.assertAlmostEqual(drawn, sum(float(row["value"]) for row in own) / 2, 6)
        self.assertEqual(self.each(".notice") + self.each("#troubles"), [])
        self.assertIn("Redistribution and use", self.each("#provenance")[0])
        svg = self.browser.evaluate("""new Promise((resolve) => {
          const create = URL.createObjectURL;
          URL.createObjectURL = (blob) => (resolve(blob.text()), create(blob));
          HTMLAnchorElement.prototype.click = () => {};
          document.querySelector("#estimates button").click();
        })""")
        self.assertIn("leakage I(S;Y) (nats)", ElementTree.fromstring(svg).itertext())

    def test_estimators_over_tasks_and_sizes(self):
        self.run_spec(
            GAUSSIAN + "rho = [0.3, 0.6, 0.9]\n" + ESTIMATORS, "samples=[300,3000]", 'unit="bits"'
        )
        self.show(["truth", "tasks", "error-rows", "error-time"])
        truths = sorted(set(self.data("#truth .mark-symbol", "x")))
        for drawn, rho in zip(truths, [0.3, 0.6, 0.9], strict=True):
            self.assertAlmostEqual(drawn, -math.log2(1 - rho**2) / 2, 6)
        self.assertIn("RMSE (bits)", self.each("#error-rows text"))
        self.act("truth", "select", "e.selectedIndex = 2")
        self.assertEqual(self.data("#truth .mark-symbol", "tip.rows"), ["3,000"] * 6)

    def test_the_benchmark_tasks(self):
        spec = 'samples = 300\n[source]\nuse = "benchmark"\ntask = "all"\n'
        self.run_spec(spec + ESTIMATORS.replace('"\n', '"\ninterval = false\n'))
        self.show(["truth", "tasks", "error-time"])
        self.assertEqual(len(set(self.data("#tasks .mark-text", "row"))), 40)

    def test_a_frontier_with_brackets_and_budgets(self):
        self.run_spec(
            GAUSSIAN
            + """
            [[mechanism]]
            use  = "gaussian"
            tune = { parameter = "sigma", max_leakage = [0.1, 0.3], by = "bracket" }
            [[mechanism]]
            use   = "laplace"
            scale = [0.5, 1, 2]
            [[estimator]]
            use = "bracket"
            [[measure]]
            use = "distortion"
            """,
            "repeats=1",
            "samples=1000",
        )
        self.show(["frontier", "truth", "sweeps"])
        self.assertEqual(self.data("#frontier .mark-text", "x"), [0.1, 0.3])
        self.assertIn("leakage I(S;Y) (nats), by bracket", self.each("#frontier text"))
        self.assertIn(
            "upper bound, at 95% confidence", self.hover("#frontier .mark-symbol.role-mark > *")
        )
        self.act("frontier", "label:last-child select", "e.value = 'mean_squared, by distortion'")
        self.assertIn("mean_squared, by distortion", self.each("#frontier text"))

    def test_the_slider_moves_through_the_epsilons_that_were_run(self):
        self.run_spec(
            ROOT / "experiments/dp/3-geometric.toml",
            "samples=20000",
            "mechanism.epsilon=[1,0.1,2,0.5]",
        )
        self.show(["laws", "audit"])
        for stop, epsilon in reversed(list(enumerate([0.1, 0.5, 1, 2]))):
            self.act("laws", "input", f"e.value = {stop}")
            self.assertEqual(self.each("#laws output")[0].split()[0], str(epsilon))
            peak = math.tanh(epsilon / 2)  # of the two-sided geometric law
            five_errors = 5 * math.sqrt(peak * (1 - peak) / 10000)
            self.assertAlmostEqual(max(self.data("#laws .mark-rect", "y")), peak, delta=five_errors)

    def test_refuted_claims_and_an_infinite_epsilon(self):
        self.run_spec(
            ROOT / "experiments/dp/2-bounded-noise.toml",
            "samples=10000",
            "mechanism.half_width=[3,6]",
        )
        self.show(["laws", "audit", "estimates", "frontier", "sweeps"])
        self.assertEqual(self.data("#audit .mark-rect", "verdict"), ["refuted"] * 4)
        self.assertIn("∞", self.each("#laws .note")[0])

    def test_learning_curves(self):
        self.run_spec(
            GAUSSIAN
            + """
            [mechanism]
            use = "neural_funnel"
            max_leakage = 0.3
            epochs = 10
            width = 8
            [estimator]
            use = "mine"
            epochs = 10
            width = 8
            folds = 2
            """,
            "repeats=1",
            "samples=1000",
        )
        self.show(["frontier", "estimates", "curves"])
        self.assertLessEqual(
            {"leakage.validation", "fit.leakage"}, set(self.each("#curves option"))
        )
        self.act("curves", "select", "e.value = 'fit.leakage'")
        self.assertEqual(self.data("#curves .mark-rule", "y"), [0.3])

    def test_a_real_table_with_failed_cells(self):
        draws = random.Random(1)
        lines = [f"{draws.choice('FM')},{draws.randint(17, 90)}\n" for _ in range(500)]
        (self.folder / "people.csv").write_text("sex,age\n" + "".join(lines))
        self.run_spec(
            """
            [source]
            use = "table"
            path = "people.csv"
            secret = ["sex"]
            data = ["age"]
            [[estimator]]
            use = "histogram"
            [[estimator]]
            use = "moody"
            mood = "throw"
            """,
            status=1,
        )
        self.show(["estimates"])
        self.assertIn("not private", self.each(".notice")[0])
        self.assertEqual(
            self.each("#troubles tr:nth-child(2) td")[:3], ["1", "moody", "in a bad mood"]
        )

    def test_labels_stay_text(self):
        self.run_spec(
            GAUSSIAN
            + f"""
            label = '{HOSTILE}'
            [mechanism]
            use   = "laplace"
            label = '{AWKWARD}'
            scale = [0.5, 1, 2]
            [[estimator]]
            use   = "gaussian"
            label = '{HOSTILE}'
            [[estimator]]
            use   = "histogram"
            label = '{AWKWARD}'
            """
        )
        self.show(["frontier", "truth", "tasks", "error-time", "sweeps"])
        self.assertLessEqual({HOSTILE, AWKWARD}, set(self.each("#truth text")))
        self.assertIn(HOSTILE, self.each("#tables th"))
        self.assertIn(HOSTILE, self.each("#provenance pre")[0])
        self.assertIn(HOSTILE, self.hover("#truth .mark-symbol.role-mark > *"))
        self.act("frontier", "select", "e.selectedIndex = e.length - 1")
        self.act("sweeps", "select", "e.selectedIndex = e.length - 1")
        self.assertEqual(self.each("img"), [])


if __name__ == "__main__":
    result = unittest.main(exit=False, verbosity=2).result
    all_skipped = len(result.skipped) >= result.testsRun
    sys.exit(1 if not result.wasSuccessful() else 77 if all_skipped else 0)
