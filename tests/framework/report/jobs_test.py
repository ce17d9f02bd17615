"""What readers do with the reports of the shipped experiments, on a laptop and on a phone."""

import math
import os
import random
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "support"))

from report_pages import BUILD, ROOT, InABrowser, main

EXPERIMENTS = ROOT / "experiments"
# The texts that leave the window or their drawing, and the drawings that were shrunk to fit.
UNREADABLE = """[...document.querySelectorAll("svg text, p, dd, pre, select, input")].filter((e) => {
  const [box, svg] = [e, e.closest("svg")].map((one) => one?.getBoundingClientRect());
  const [left, right] = svg ? [svg.left - 1, svg.right + 1] : [0, innerWidth];
  const shrunk = svg && svg.width < 0.95 * e.closest("svg").getAttribute("width");
  return box.width > 0 && (box.left < left || box.right > right || shrunk);
}).map((e) => e.textContent)"""


class Jobs(InABrowser):
    def opened(self, name, *arguments):
        """Opens the report at each width, and holds it to be whole and readable there."""
        self.leaklab("report", *(arguments or ["r.h5"]), "--out", "r.html")
        for width in (1366, 390):
            self.browser.resize(width)
            self.browser.open_report(self.folder / "r.html")
            self.assertEqual(self.each("html", "e.scrollWidth"), [width])
            self.assertEqual(self.browser.evaluate(UNREADABLE), [])
            self.keep_picture(f"{name}-{width}")
            yield width
            self.assertEqual(self.browser.problems, [])

    def opens_on(self, plot):
        self.assertEqual(self.each("section", "e.id")[0], plot)

    def answer(self, plot):
        self.assertLess(self.each(f"#{plot} .verdict", "e.offsetTop + e.offsetHeight")[0], 700)
        return self.each(f"#{plot} .verdict strong")[0]

    def press(self, selector, *keys):
        self.each(selector, "e.focus()")
        for key in keys:
            self.browser.press(key)
        self.settle()

    def drag(self, slider, share):
        """With a finger, from the middle."""
        box = self.box(slider)
        y = box["y"] + box["height"] / 2
        self.browser.touch(*[(box["x"] + box["width"] * part, y) for part in (0.5, share)])
        self.settle()

    def type_budget(self, text):
        self.each("#frontier [type=number]", "(e.focus(), e.select())")
        self.browser.call("Input.insertText", text=text)
        self.settle()


class Answers(Jobs):
    def test_find_the_best_estimator(self):
        settings = ["samples=400", "repeats=2", "source.dim=[1,2]"]
        self.run_spec(EXPERIMENTS / "compare-estimators.toml", *settings)
        rows = self.rows_of("export", "r.h5")
        errors = defaultdict(lambda: defaultdict(list))
        for row in rows:
            task = (row["source.rho"], row["source.dim"], float(row["truth"]))
            errors[row["method"]][task].append(float(row["value"]) - task[2])
        scores = {
            name: (
                -sum(abs(fmean(own)) <= max(0.1 * task[2], 0.03) for task, own in tasks.items()),
                math.sqrt(fmean(error**2 for own in tasks.values() for error in own)),
            )
            for name, tasks in errors.items()
        }
        order = sorted(scores, key=scores.get)
        for _ in self.opened("best-estimator"):
            self.opens_on("ranking")
            self.assertEqual(self.answer("ranking"), order[0])
            self.assertEqual(self.data("#ranking .mark-rect", "row"), order)
            for name, drawn in zip(order, self.data("#ranking .mark-rect", "x"), strict=True):
                self.assertAlmostEqual(drawn, scores[name][1], 5)
            facts = self.facts("#ranking .answer")
            self.assertIn(f"{-scores[order[0]][0]} of 6 tasks", facts["solved"])
            self.assertIn("estimate", facts["evidence"])
            own = {f"{row['cell']} in r.h5" for row in rows if row["method"] == order[0]}
            self.assertIn(facts["cell"], own)
            said = " ".join(self.each("header, section:not(#provenance)")).lower()
            self.assertNotIn("leakage", said)
            self.assertIn("mutual information", self.each("#tables")[0].lower())

    def agrees_with_compare(self, file="r.h5"):
        budget = self.each("#frontier [type=number]", "e.value")[0]
        rows = self.rows_of("compare", file, "--budgets", budget, "--format", "csv")
        (row,) = [row for row in rows if row["table"].startswith("Frontier")]
        if row["mechanism"] == "none fits":
            self.assertIn("None fits", self.each("#frontier .verdict")[0])
            return row["mechanism"]
        self.assertEqual(self.answer("frontier"), row["mechanism"])
        facts = self.facts("#frontier .answer")
        self.assertEqual(facts["cell"], f"{row['cell']} in {file}")
        self.assertIn(f"{row['leakage']} nats, {row['which is']}", facts["leakage"])
        self.assertIn(row["utility"], facts["utility I(X;Y)"])
        for field, column in [("x", "leakage"), ("y", "utility")]:
            ringed = self.data("#frontier .mark-symbol", field)[-1]
            self.assertAlmostEqual(ringed, float(row[column]), delta=0.00005)
        return row["mechanism"]

    def test_move_the_budget(self):
        self.run_spec(EXPERIMENTS / "noise-vs-leakage.toml", "samples=1000")
        for _ in self.opened("best-mechanism", "r.h5", "--budgets", "0.15"):
            self.opens_on("frontier")
            self.assertIn("0.15 nats", self.each("#frontier .verdict")[0])
            winners = [self.agrees_with_compare()]
            self.drag("#frontier [type=range]", 0.95)
            winners.append(self.agrees_with_compare())
            self.press("#frontier [type=range]", "Home")
            winners.append(self.agrees_with_compare())
            self.press("#frontier [type=range]", "ArrowRight", "ArrowRight")
            winners.append(self.agrees_with_compare())
            self.type_budget("0.3141")
            winners.append(self.agrees_with_compare())
            self.assertEqual(len(set(winners)), 5, winners)
            self.assertEqual(self.each("#frontier pre"), [])  # a law has no rows to release
            self.assertIn("The menus hide 30 of 60 results.", self.texts("#truth"))

    def test_release_the_winner_and_see_what_went_wrong(self):
        draws = random.Random(1)
        people = [(sex, draws.gauss(40 + 8 * (sex == "M"), 8)) for sex in "FM" * 1000]
        lines = [f"{sex},{hours:.1f}\n" for sex, hours in people]
        (self.folder / "people.csv").write_text("sex,hours\n" + "".join(lines))
        file = "Ann's $(run).h5"
        spec = """
            source = { use = "table", path = "people.csv", secret = ["sex"], data = ["hours"] }
            estimator = [{ use = "bracket" }, { use = "moody", mood = "throw" }]
            [[mechanism]]
            use  = "laplace"
            tune = { parameter = "scale", max_leakage = [0.03, 0.06] }
            [[mechanism]]
            use  = "gaussian"
            tune = { parameter = "sigma", max_leakage = 0.03, from = 0.1, to = 0.2 }
            """
        self.run_spec(spec, status=1, out=file)
        failed = {row["cell"] for row in self.rows_of("export", file) if row["status"] == "failed"}
        for width in self.opened("release", file):
            self.assertIn("laplace max_leakage=0.03", self.agrees_with_compare(file))
            self.assertIn("upper bound", self.facts("#frontier .answer")["leakage"])
            self.assertIn("Budget not met: 1 mechanism (gaussian", self.texts("#frontier")[-1])
            self.assertLessEqual(failed, set(self.each("#troubles dt")))
            self.assertIn(f"cells in {file}", self.each("#troubles .trouble summary")[0])
            command = self.each("#frontier pre")[0]
            self.assertIn(self.facts("#frontier .answer")["cell"].split()[0], command)
            self.box("#troubles")
            self.keep_picture(f"failures-{width}", whole=False)
        paths = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
        command += f" --plugin-path {BUILD / 'test-plugins'}"
        shell = {"cwd": self.folder, "env": os.environ | paths, "stdout": subprocess.DEVNULL}
        subprocess.run(["bash", "-c", command], check=True, **shell)
        self.assertEqual(len((self.folder / "released.csv").read_text().splitlines()), 2001)

    def test_learn_what_epsilon_buys(self):
        self.run_spec(EXPERIMENTS / "dp/4-choosing-epsilon.toml")
        for _ in self.opened("epsilon"):
            self.opens_on("laws")
            axes = "#laws > .figure .role-axis-label text"
            ticks = self.each(axes, "[e.textContent, e.getAttribute('transform')]")
            self.drag("#laws input", 0.01)
            for epsilon in (0.1, 0.25, 0.5, 1, 2):
                self.assertEqual(self.each("#laws output")[0].split()[0], str(epsilon))
                self.assertEqual(
                    self.each(axes, "[e.textContent, e.getAttribute('transform')]"), ticks
                )
                bins = "#laws > .figure .mark-rect"
                self.assertEqual(set(self.data(bins, "series")), {"original", "neighbour"})
                five_errors = 5 * 0.5 / math.sqrt(20000)
                peak = math.tanh(epsilon / 2)  # of the two-sided geometric law
                self.assertAlmostEqual(max(self.data(bins, "y")), peak, delta=five_errors)
                belief = 1 / (1 + math.exp(-epsilon))
                before, high, low = self.data("#belief .mark-rect", "x")
                self.assertEqual(before, 0.5)
                self.assertAlmostEqual(high, belief, delta=five_errors)
                self.assertAlmostEqual(low, 1 - belief, delta=five_errors)
                self.assertAlmostEqual(max(self.data("#belief .mark-rule", "x")), belief, 5)
                self.assertEqual(self.answer("laws"), f"from 50% to {100 * high:.1f}%")
                self.press("#laws input", "ArrowRight")


class Reading(Jobs):
    def test_tell_long_labels_apart(self):
        label = "the nearest neighbours of the pilot study, with {} of them, as the board agreed"
        words = ["three", "five", "seven"]
        spec = (EXPERIMENTS / "quickstart.toml").read_text().partition("[source]")[2]
        spec = "samples = 300\n[source]" + spec.partition("[[estimator]]")[0]
        for k, word in zip([3, 5, 7], words, strict=True):
            spec += f'[[estimator]]\nuse = "ksg"\nk = {k}\nlabel = "{label.format(word)}"\n'
        self.run_spec(spec, "source.rho=[0.3,0.6,0.9]")
        for _ in self.opened("long-labels"):
            for plot in ("#ranking", "#truth .role-legend", "#tasks"):
                shown = " ".join(self.texts(plot))
                self.assertEqual([shown.count(word) for word in words], [1, 1, 1], shown)

    def test_read_points_by_touch_and_keys_and_turn_the_phone(self):
        self.run_spec(EXPERIMENTS / "beyond-normal.toml", "samples=100", "repeats=1")
        for width in self.opened("benchmark"):
            names = self.data("#ranking .mark-rect", "row")
            self.press("#ranking .figure", "ArrowRight", "ArrowRight")
            self.assertEqual(self.facts("#ranking .tip")["estimator"], names[1])
            self.press("#ranking .figure", "End")
            self.assertEqual(self.facts("#ranking .tip")["estimator"], names[-1])
            self.press("#ranking .figure", "Escape", "Tab")
            self.assertEqual(self.each("#ranking .tip"), [""])
            self.browser.press("Tab", shift=True)
            self.assertEqual(self.each("#ranking .figure:focus", "e.className"), ["figure"])

            cell = "#tasks .mark-rect"
            box = self.box(f"{cell}.role-mark > *", 17)
            self.browser.touch((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
            self.settle()
            self.assertEqual(self.facts("#tasks .tip"), self.data(cell, "tip")[17])
            self.assertEqual(self.browser.evaluate(UNREADABLE), [])
            self.assertEqual(len(set(self.texts("#tasks .role-axis-label"))), 40 + 6)
            self.keep_picture(f"touch-{width}", whole=False)

            self.browser.resize(700)
            self.settle()
            drawn, room = self.each(
                "#truth .drawing", "[e.firstChild.width.baseVal.value, e.clientWidth]"
            )[0]
            self.assertAlmostEqual(drawn, room, delta=2)
            self.assertEqual(self.browser.evaluate(UNREADABLE), [])


class PaperFigures(Jobs):
    def figure(self, number, plot, *settings):
        spec = EXPERIMENTS / f"paper/figure-{number}-quick.toml"
        self.assertIn(f'plot = "{plot}"', (spec.parent / f"figure-{number}.toml").read_text())
        self.run_spec(spec, "samples=2000", *settings)
        for _ in self.opened(f"figure-{number}"):
            self.opens_on(plot)
            for title in self.texts(".role-axis-title"):
                self.assertIsNone(re.search(r"\w[._]\w", title), title)
            yield self.texts(f"#{plot} .role-legend-label")

    def test_figure_3_has_both_sources_against_their_truths(self):
        for key in self.figure(3, "estimate-by-epoch", "repeats=3", "estimator.epochs=40"):
            self.assertLessEqual({"sign", "literal", "truth", "range of the repeats"}, set(key))
            truths = self.data("#estimate-by-epoch .mark-rule", "y")
            for drawn, truth in zip(truths, [0.658734, 0.895880], strict=True):
                self.assertAlmostEqual(drawn, truth, 4)

    def test_figures_4_6_and_8_have_each_fit_and_every_final_utility(self):
        for number, fits, finals in [(4, 2, 2), (6, 2, 2), (8, 2, 6)]:
            for _ in self.figure(number, "utility-by-epoch", "mechanism.epochs=10"):
                self.assertEqual(len(self.data("#utility-by-epoch .mark-line", "series")), fits)
                drawn = self.data("#utility-by-epoch .mark-symbol", "y")[-finals:]
                rows = self.rows_of("export", "r.h5")
                stored = [float(row["value"]) for row in rows if row["metric"] == "utility"]
                for one, other in zip(drawn, stored, strict=True):
                    self.assertAlmostEqual(one, other, 5)

    def test_figures_5_and_7_have_learned_and_plain_noise_at_each_budget(self):
        for number, mechanisms in [(5, 2), (7, 4)]:
            for key in self.figure(number, "utility-by-budget", "mechanism.epochs=10"):
                self.assertIn("exact value", key)
                points = "#utility-by-budget .mark-symbol"
                self.assertEqual(self.data(points, "x"), [0.5, 1.25] * mechanisms)
                self.assertEqual(len(set(self.data(points, "series"))), mechanisms)


if __name__ == "__main__":
    main()
