"""Reports of each kind of experiment, opened offline in Chromium."""

import csv
import io
import math
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "support"))

from report_pages import ROOT, InABrowser, InAFolder, main

HOSTILE = "</script><img src=x onerror=alert(1)>"
AWKWARD = '<!--<script> {{script}} "\\'
GAUSSIAN = 'samples = 500\nrepeats = 2\n[source]\nuse = "gaussian"\n'
ESTIMATORS = '[[estimator]]\nuse = "gaussian"\n[[estimator]]\nuse = "histogram"\n'
TEXT_SECTIONS = {"tables", "troubles", "provenance"}


class FromTheCommandLine(InAFolder):
    def test_the_page_never_replaces_results(self):
        self.run_spec(GAUSSIAN + ESTIMATORS)
        before = (self.folder / "r.h5").read_bytes()
        self.assertIn(".html", self.leaklab("report", "r.h5", "--out", "r.h5", status=2).stderr)
        self.assertEqual((self.folder / "r.h5").read_bytes(), before)

    def test_a_spec_names_its_first_plot_and_no_cell_goes_stale(self):
        self.run_spec(GAUSSIAN + ESTIMATORS)
        again = self.run_spec(GAUSSIAN + ESTIMATORS + '[report]\nplot = "estimates"\n')
        self.assertIn("0 to run", again.stderr)
        self.leaklab("report", "r.h5")
        self.assertIn('["opening_plot","estimates"]', (self.folder / "r.html").read_text())
        for text, words in [
            ('[report]\nplot = "estimate"', r"spec.toml:11: .*estimates"),
            ('[report]\nplots = "truth"', r"spec.toml:11: .*plot"),
            ('[[report]]\nplot = "truth"', r"spec.toml:10: write \[report\]"),
        ]:
            self.assertRegex(self.run_spec(GAUSSIAN + ESTIMATORS + text, status=2).stderr, words)

    def test_a_spec_can_name_every_plot(self):
        scripts = (ROOT / "framework/render/report/page").glob("*.js")
        scripts = [script for script in scripts if script.name != "findings.js"]  # of no spec
        declared = r'\{\s+id: "([a-z-]+)"'
        ids = {name for script in scripts for name in re.findall(declared, script.read_text())}
        names = (ROOT / "framework/api/results/plots.hpp").read_text()
        self.assertEqual(set(re.findall(r'"([a-z-]+)"', names)), ids)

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


class InChromium(InABrowser):
    def show(self, plots):
        """Opens the report, which must have just these plots, each with marks."""
        self.leaklab("report", "r.h5", "--out", "pages/r.html")
        self.browser.open_report(self.folder / "pages" / "r.html")
        self.keep_picture(self._testMethodName)
        self.assertEqual(self.browser.problems, [])
        self.assertEqual(set(self.each("section", "e.id")) - TEXT_SECTIONS, set(plots))
        for plot in plots:
            sizes = self.each(f"#{plot} .role-mark > *", "e.getBoundingClientRect().width")
            self.assertGreater(max(sizes, default=0), 0, plot)

    def hover(self, selector):
        box = self.box(selector, -1)
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.browser.call("Input.dispatchMouseEvent", type="mouseMoved", **centre)
        self.settle()
        return "".join(self.each(".tip"))

    def test_one_task_with_its_download(self):
        self.run_spec(GAUSSIAN + ESTIMATORS)
        self.show(["ranking", "estimates", "error-time"])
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
        self.assertIn("mutual information I(S;X) (nats)", ElementTree.fromstring(svg).itertext())

    def test_estimators_over_tasks_and_sizes(self):
        self.run_spec(
            GAUSSIAN + "rho = [0.3, 0.6, 0.9]\n" + ESTIMATORS, "samples=[300,3000]", 'unit="bits"'
        )
        self.show(["ranking", "truth", "tasks", "error-rows", "error-time"])
        truths = sorted(set(self.data("#truth .mark-symbol", "x")))
        for drawn, rho in zip(truths, [0.3, 0.6, 0.9], strict=True):
            self.assertAlmostEqual(drawn, -math.log2(1 - rho**2) / 2, 6)
        self.assertIn("root mean squared error (bits)", self.each("#error-rows text"))
        self.act("truth", "select", "e.selectedIndex = 2")
        self.assertEqual(self.data("#truth .mark-symbol", "tip.rows"), ["3,000"] * 6)

    def test_the_benchmark_tasks(self):
        spec = 'samples = 300\n[source]\nuse = "benchmark"\ntask = "all"\n'
        self.run_spec(spec + ESTIMATORS.replace('"\n', '"\ninterval = false\n'))
        self.show(["ranking", "truth", "tasks", "error-time"])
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
        self.show(["frontier", "utility-by-budget", "trade-offs", "truth", "sweeps"])
        self.assertEqual(self.data("#utility-by-budget .mark-symbol", "x"), [0.1, 0.3])
        self.assertIn("leakage I(S;Y), upper bound (nats)", self.texts("#frontier"))
        self.assertIn("at 95% confidence", self.hover("#trade-offs .mark-symbol.role-mark > *"))
        self.act("trade-offs", "select", "e.value = 'mean absolute error, by distortion'")
        self.assertIn("mean absolute error", self.texts("#trade-offs"))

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
            self.assertAlmostEqual(
                max(self.data("#laws > .figure .mark-rect", "y")), peak, delta=five_errors
            )

    def test_refuted_claims_and_an_infinite_epsilon(self):
        self.run_spec(
            ROOT / "experiments/dp/2-bounded-noise.toml",
            "samples=10000",
            "mechanism.half_width=[3,6]",
        )
        self.show(["laws", "audit", "estimates", "frontier", "sweeps"])
        self.assertEqual(self.data("#audit .mark-rect", "verdict"), ["refuted"] * 4)
        self.assertIn("∞", self.each("#laws .note")[0])
        # Each end of the noise rules a table out.
        self.assertEqual(self.data("#belief .mark-rect", "x"), [0.5, 1, 0])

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
        self.show(["frontier", "estimates", "estimate-by-epoch", "utility-by-epoch", "curves"])
        self.act("curves", "select", "e.value = 'leakage I(S;Y) in training (nats)'")
        self.assertIn("budget", self.texts("#curves .role-legend"))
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
        self.assertEqual(self.each("#troubles .trouble p")[0], "moody: in a bad mood")
        self.assertIn("No exact value", self.each("#estimates .verdict")[0])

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
        self.show(["frontier", "ranking", "truth", "tasks", "error-time", "sweeps"])
        drawn = {text.replace(" ", "") for text in self.each("#truth text")}
        self.assertLessEqual({label.replace(" ", "") for label in (HOSTILE, AWKWARD)}, drawn)
        self.assertIn(HOSTILE, self.each("#tables th"))
        self.assertIn(HOSTILE, self.each("#provenance pre")[0])
        self.assertIn(HOSTILE, self.hover("#truth .mark-symbol.role-mark > *"))
        self.act("frontier", "[type=range]", "e.value = e.max")
        self.assertIn(AWKWARD, self.each("#frontier .verdict")[0])
        self.act("sweeps", "select", "e.selectedIndex = e.length - 1")
        self.assertEqual(self.each("img"), [])


if __name__ == "__main__":
    main()
