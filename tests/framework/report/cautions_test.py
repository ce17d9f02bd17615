"""A report's answers keep their conditions, and say what they leave out."""

import json
import math
import random
import shlex
import shutil
import subprocess
import sys
from statistics import fmean

from jobs_test import EXPERIMENTS, Jobs
from report_pages import ROOT, main

TABLE = """samples = 500
source = { use = "table", path = "people.csv", secret = ["sex"], data = ["hours"] }
estimator = { use = "bracket" }
"""
NOISE = 'mechanism = { use = "gaussian", sigma = [8, 30] }\n'
DOWNLOAD = """new Promise((resolve) => {
  const create = URL.createObjectURL;
  URL.createObjectURL = (blob) => (resolve(blob.text()), create(blob));
  HTMLAnchorElement.prototype.click = () => {};
  document.querySelector(".below button").click();
})"""


class Cautions(Jobs):
    def setUp(self):
        super().setUp()
        draws = random.Random(1)
        lines = [f"{sex},{draws.gauss(40 + 8 * (sex == 'M'), 8):.1f}\n" for sex in "FM" * 500]
        (self.folder / "people.csv").write_text("sex,hours\n" + "".join(lines))

    def show(self, *arguments):
        self.leaklab("report", *(arguments or ["r.h5"]), "--out", "r.html")
        self.browser.resize(1366)
        self.browser.open_report(self.folder / "r.html")

    def offered(self):
        return shlex.split(self.each("#frontier pre")[0])[1:]

    def test_the_command_enforces_the_budget_that_is_shown(self):
        self.run_spec('unit = "bits"\n' + TABLE + NOISE, out="bits.h5")
        self.run_spec('source = { use = "gaussian" }\nestimator = { use = "gaussian" }')
        for files, in_bits in [(["bits.h5"], 0.3), (["r.h5", "bits.h5"], 0.3 / math.log(2))]:
            self.show(*files, "--budgets", "0.3")
            statement = json.loads(self.leaklab(*self.offered(), "--json").stdout)
            (budgets,) = [one for key, one in statement.items() if key.startswith("budget")]
            self.assertAlmostEqual(budgets["leakage"], in_bits, 9)
        self.assertIn("sex in 1 source (table)", self.each("header p")[0])
        self.show("bits.h5")
        self.type_budget("0.25")
        self.assertEqual(self.offered()[-2:], ["--max-leakage", "0.25"])
        self.assertNotIn("unverified", self.each("#frontier .verdict")[0])

    def test_a_winner_says_that_another_repeat_missed_its_budget(self):
        spec = """repeats = 3
            samples = 1000
            source = { use = "gaussian", rho = 0.8 }
            estimator = { use = "bracket" }
            [[mechanism]]
            use  = "gaussian"
            tune = { parameter = "sigma", max_leakage = [0.05, 0.2] }"""
        self.run_spec(spec, status=1)
        rows = self.rows_of("compare", "r.h5", "--format", "csv")
        verdicts = [row["budget"] for row in rows if row["table"] == "Tuning"]
        self.assertRegex(verdicts[0], "not met in . of 3 repeats")
        self.show()
        self.assertEqual(self.facts("#frontier .answer")["its own budget"], f"0.05, {verdicts[0]}")
        for plot in ("#frontier", "#utility-by-budget"):
            self.assertIn("Budget not met: 1 mechanism", self.texts(plot)[-1])

    def test_a_tuned_setting_is_drawn_at_its_own_measure_and_misses_are_counted(self):
        spec = """repeats = 3
            samples = 2000
            source = { use = "gaussian", rho = 0.8 }
            estimator = { use = "bracket" }
            measure = { use = "distortion" }
            [[mechanism]]
            use  = "gaussian"
            tune = { parameter = "sigma", max_leakage = [1e-7, 0.2, 0.3] }"""
        self.run_spec(spec, status=1)
        self.show()
        errors = {
            (row["mechanism.max_leakage"], row["repeat"]): row["value"]
            for row in self.rows_of("export", "r.h5")
            if row["metric"] == "mean_squared" and row["status"] == "ok"
        }
        self.assertEqual(len(set(errors.values())), 6)
        self.act("trade-offs", "select", "e.value = 'mean squared error, by distortion'")
        drawn = self.data("#trade-offs .mark-symbol", "y")
        for y, budget in zip(drawn, ("0.2", "0.3"), strict=True):
            self.assertAlmostEqual(y, float(errors[budget, "1"]), 5)
        for plot in ("#frontier", "#trade-offs", "#sweeps", "#truth"):
            self.assertIn("Budget not met: 1 mechanism", " ".join(self.texts(plot)), plot)

    def test_a_plot_counts_the_warnings_of_what_it_shows(self):
        self.run_spec("""samples = 200
            source = { use = "gaussian", rho = [0.3, 0.6, 0.9], dim = 3 }
            estimator = [{ use = "gaussian" }, { use = "histogram" }]""")
        self.show()
        warned = [row for row in self.rows_of("export", "r.h5") if "warning" in row["message"]]
        self.assertEqual([row["method"] for row in warned], ["histogram"] * 3)
        for plot, count in [("#ranking", "1 of 2 estimators"), ("#truth", "3 of 6 results")]:
            self.assertIn(f"Warnings: {count}", " ".join(self.texts(plot)))
            self.assertIn(warned[0]["message"].removeprefix("warning: "), self.each(plot)[0])
        self.act("truth", "select", "e.value = 'gaussian'")
        self.assertNotIn("Warning", self.each("#truth")[0])

    def test_a_fit_for_a_target_is_not_drawn_as_utility_and_its_warning_is_in_the_answer(self):
        people = subprocess.check_output([sys.executable, ROOT / "examples/people.py"])
        (self.folder / "people.csv").write_bytes(people)
        self.run_spec("""estimator = { use = "bracket" }
            source = { use = "table", path = "people.csv", secret = ["sex"], target = ["income"] }
            mechanism = { use = "neural_funnel", keep = "target", max_leakage = 0.01, epochs = 2 }
            """)
        self.show()
        self.assertEqual(self.each("#utility-by-epoch"), [])
        self.assertIn(
            "information about the target in training (nats)", self.each("#curves option")
        )
        self.assertIn("training did not settle", self.facts("#frontier .answer")["warning"])

    def test_the_worst_task_is_unsolved_and_its_cell_holds_the_value(self):
        self.run_spec("""repeats = 2
            samples = 300
            source = { use = "gaussian", rho = [0.3, 0.6, 0.9], dim = [1, 5] }
            estimator = [{ use = "gaussian" }, { use = "ksg", label = "all" },
                         { use = "ksg", k = 400, label = "idle" }]""")
        self.show()
        facts = self.facts("#ranking .answer")
        self.assertEqual(list(facts)[-1], "next")
        rows = self.rows_of("export", "r.h5")
        (named,) = [row for row in rows if row["cell"] == facts["cell"].split()[0]]
        self.assertEqual(float(facts["furthest repeat"].split()[0]), rounded(named["value"]))
        task = [(row["method"], row["truth"]) for row in rows]
        own = [r for r, key in zip(rows, task) if key == (named["method"], named["truth"])]
        mean, truth = fmean(float(row["value"]) for row in own), float(named["truth"])
        self.assertIn(f"over 2 repeats of {rounded(mean)} nats", facts["its worst task"])
        self.assertGreater(abs(mean - truth), max(0.1 * truth, 0.03))
        self.assertIn("on every task: 1 estimator (idle)", self.texts("#ranking")[-1])
        self.assertIn("all", self.each("#truth option"))
        self.assertEqual(set(self.data("#truth .mark-symbol", "series")), {"gaussian", "all"})
        self.assertNotIn("`", "".join(self.each("section:not(#provenance) p")))
        self.press("#ranking .figure", "ArrowRight")
        self.assertEqual(self.each("#ranking .ring", "getComputedStyle(e).borderStyle"), ["dashed"])

    def test_an_estimate_is_unverified_in_the_headline(self):
        self.run_spec(TABLE.replace("bracket", "histogram") + NOISE)
        self.show("r.h5", "--budgets", "0.3")
        self.assertIn("0.3 nats (unverified):", self.each("#frontier .verdict")[0])

    def test_a_download_says_that_cells_are_missing(self):
        for file in (ROOT / "tests/fixtures").glob("version-2-stopped.h5*"):
            shutil.copy(file, self.folder)
        self.show("version-2-stopped.h5")
        self.assertIn("incomplete: 61 of 90 cells", self.browser.evaluate(DOWNLOAD))

    def test_a_refuted_claim_is_said_first_and_its_limits_are_drawn(self):
        self.run_spec(EXPERIMENTS / "dp/2-bounded-noise.toml", "samples=20000")
        self.show()
        self.assertRegex(self.each(".verdict")[0], "^The claim of ε = 1 is refuted")
        limit = max(self.data("#belief .mark-rule", "x"))
        self.assertAlmostEqual(limit, 1 / (1 + math.exp(-1)), 5)

    def test_a_page_of_a_table_is_not_private(self):
        self.leaklab("mi", "people.csv", "--matrix", "--estimator", "ksg", "--report", "r.html")
        self.browser.open_report(self.folder / "r.html")
        self.assertIn("not private", self.each(".notice")[0])


def rounded(value):
    return float(f"{float(value):.4g}")


if __name__ == "__main__":
    main()
