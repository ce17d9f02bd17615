"""Plots as files for a paper, and the plots of matrices, lags, risks and fidelity.

Set LEAKLAB_SCREENSHOTS to a folder to keep a picture of each page.
"""

from __future__ import annotations

import csv
import io
import json
import math
import os
import random
import shutil
import statistics
import sys
import unittest
from pathlib import Path

from figures import Figure
from workspace import SOURCE, WithPlots, people_csv, require

sys.path.insert(0, str(SOURCE / "tests" / "support"))

from browser import Browser, find_chromium

HOSTILE = "../../<b>&\x01 Wide WWWW ε 名前 " + "long " * 30
MATRIX = ("mi", "people.csv", "--matrix", "--estimator", "histogram")
RANKING = ("mi", "people.csv", "--each", "--b", "sex", "--estimator", "histogram")
PAIR = ("mi", "series.csv", "--a", "x", "--b", "y", "--estimator", "gaussian")
LAGS = (*PAIR, "--lags", "-2..4")
ASSESS = ("assess", "original.csv", "released.csv", "--control", "control.csv")
RISKS = ("membership", "singling_out", "linkability", "inference")
MEASURED = """repeats = 2
samples = 600
source = { use = "table", path = "people.csv", secret = ["sex"] }
mechanism = { use = "laplace", scale = [0.1, 10], columns = ["age", "hours"] }
measure = [{ use = "membership" }, { use = "inference" }, { use = "fidelity" }]
"""


class WithTables(WithPlots):
    def setUp(self):
        super().setUp()
        header, *rows = self.write("people.csv", people_csv()).read_text().splitlines()
        parts = {"original": rows[:400], "released": rows[:150], "control": rows[400:800]}
        for name, part in parts.items():
            self.write(f"{name}.csv", "\n".join([header, *part]))
        # y is x of two rows before, with as much noise: they share ln(2) / 2 at that lag alone.
        draw = random.Random(1)
        x = [draw.gauss(0, 1) for _ in range(4000)]
        lines = [f"{x[t]},{x[t - 2] + draw.gauss(0, 1)}" for t in range(len(x))]
        self.write("series.csv", "\n".join(["x,y", *lines]))

    def run_spec(self, spec, *settings):
        spec = self.write("spec.toml", spec) if isinstance(spec, str) else spec
        self.leaklab("run", spec, "--out", "r.h5", "--jobs", "1", *(f"--set={s}" for s in settings))

    def run_labelled(self, labels):
        methods = [f'{{ use = "gaussian", label = {json.dumps(label)} }}' for label in labels]
        source = 'source = { use = "gaussian", rho = [0.2, 0.5, 0.8] }'
        self.run_spec(f"samples = 200\n{source}\nestimator = [{', '.join(methods)}]")

    def figures(self, folder="figures"):
        return {file.name: Figure(file) for file in sorted((self.folder / folder).iterdir())}

    def answer(self, *words):
        return json.loads(self.leaklab(*words, "--json", "--figures", "figures").stdout)

    def assert_drawn(self, figure, axis, drawn, values):
        self.assertEqual(len(drawn), len(values))
        for shown, value in zip(drawn, values, strict=True):
            self.assertAlmostEqual(shown, value, delta=1.5 * figure.pixel(axis))

    def assert_spans(self, figure, axis, findings):
        self.assert_drawn(figure, axis, figure.dots(axis), [one["value"] for one in findings])
        ends = [one[end] for one in findings for end in ("low", "high")]
        self.assert_drawn(figure, axis, figure.bar_ends(axis), ends)


class OfJobs(WithTables):
    def test_lags_find_the_delay_and_equal_single_estimates(self):
        found = self.answer(*LAGS, "--permutations", "99")
        self.assertEqual([one["lag"] for one in found], list(range(-2, 5)))
        # The estimate's standard error is rho / sqrt(n).
        self.assertAlmostEqual(found[4]["value"], math.log(2) / 2, delta=4 * math.sqrt(0.5 / 4000))
        self.assertEqual([one["lag"] for one in found if one["p_adjusted"] <= 0.01], [2])
        for one in found:
            self.assertGreaterEqual(one["p_adjusted"], one["p_value"])
            alone = self.leaklab(*PAIR, "--serial", f"--lag={one['lag']}", "--json").stdout
            for key in ("value", "low", "high", "rows"):
                self.assertEqual(one[key], json.loads(alone)[key])
        figure = self.figures()["lags.svg"]
        self.assert_spans(figure, 1, found)
        self.assertEqual(figure.texts("axis-title"), ["lag (rows)", "mutual information (nats)"])
        self.assertCountEqual(figure.texts("legend-label"), ["gaussian", "95% interval"])

    def test_transfer_entropy_against_lag(self):
        transfer = ("transfer", "series.csv", "--from", "x", "--to", "y", "--estimator", "gaussian")
        found = self.answer(*transfer, "--lags", "1,2..3", "--unit", "bits")
        alone = self.leaklab(*transfer, "--lag", "2", "--unit", "bits", "--json").stdout
        self.assertEqual(found[1], json.loads(alone))
        self.assertIn("transfer entropy (bits)", self.figures()["lags.svg"].texts("axis-title"))
        self.assertIn("at least 1", self.leaklab(*transfer, "--lags", "0..2", status=2).stderr)

    def test_bad_requests_are_refused_before_any_output(self):
        for words, message in [
            (("--lags", "3..1"), "go up"),
            (("--lags", "1,1"), "twice"),
            (("--lags", "1..x"), "--lags"),
            (("--lags", "1..99999999999"), "too long"),
            (("--lags", "1,5000"), "too few"),
            (("--lags", "1", "--lag", "2"), "not both"),
            (("--lags", "1", "--each"), "--each"),
            (("--report", "series.csv"), "--report must end in .html"),
            (("--figures", "series.csv"), "--figures must name a folder"),
        ]:
            done = self.leaklab(*PAIR, *words, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_matrix_has_each_pair_on_both_sides_of_its_diagonal(self):
        values = {(*one["a"], *one["b"]): one["value"] for one in self.answer(*MATRIX)}
        figure = self.figures()["matrix.svg"]
        names = ["age", "hours", "sex", "job", "income"]
        self.assertEqual(figure.texts("axis-label"), names * 2)
        self.assertEqual(
            [text.strip("()").replace("−", "-") for text in figure.texts("mark")],
            [
                f"{values.get((a, b), values.get((b, a))):.3f}"
                for a in names
                for b in names
                if a != b
            ],
        )
        self.assertIn("mutual information (nats)", figure.texts("legend-title")[0])

    def test_a_figure_shows_warnings_with_their_columns(self):
        rows = [f"{t % 7 + t / 500},{'common' if t > 60 else f'rare{t}'}" for t in range(200)]
        self.write("rare.csv", "\n".join(["size,kind,same", *(f"{r},{len(r)}" for r in rows)]))
        words = ("mi", "rare.csv", "--matrix", "--estimator", "ksg", "--figures", "figures")
        self.assertIn("warning: size with kind", self.leaklab(*words).stderr)
        self.assertIn("size with kind", self.figures()["matrix.svg"].texts("title-text")[0])

    def test_a_ranking_has_its_intervals(self):
        found = self.answer(*RANKING)
        self.assert_spans(self.figures()["columns.svg"], 0, found)

    def test_an_assessment_draws_its_numbers(self):
        found, figures = self.answer(*ASSESS), self.figures()
        self.assert_spans(figures["risks.svg"], 0, [found[name] for name in RISKS])
        self.assertEqual(figures["membership.svg"].texts("legend-label"), ["best attack", "chance"])
        columns = [name for name in found["fidelity"] if name.startswith("one_way.")]
        for file, names in (("fidelity", ["one_way", "two_way"]), ("fidelity-columns", columns)):
            figure = figures[f"{file}.svg"]
            for prefix, filled in (("", True), ("halves_", False)):
                values = [found["fidelity"][prefix + name] for name in names]
                self.assert_drawn(figure, 0, figure.dots(0, filled), values)

    def test_with_no_control_no_risk_is_drawn(self):
        self.answer(*ASSESS[:3])
        self.assertCountEqual(self.figures(), ["fidelity.svg", "fidelity-columns.svg"])


class OfResults(WithTables):
    def test_risks_and_fidelity_are_the_means_of_the_export(self):
        self.run_spec(MEASURED)
        self.leaklab("report", "r.h5", "--figures", "figures")
        rows = list(csv.DictReader(io.StringIO(self.leaklab("export", "r.h5").stdout)))

        def means(*metrics):
            groups = {}
            for row in filter(lambda row: row["metric"] in metrics, rows):
                key = row["mechanism.scale"], row["method"], row["metric"]
                groups.setdefault(key, []).append(float(row["value"]))
            return sorted(map(statistics.mean, groups.values()))

        figures = self.figures()
        for name, metrics in (("risks", ["risk"]), ("fidelity", ["one_way", "two_way"])):
            figure = figures[f"{name}.svg"]
            self.assert_drawn(figure, 0, sorted(figure.dots(0)), means(*metrics))
        self.assertIn("hours", figures["fidelity-columns.svg"].texts("axis-label"))
        self.assertEqual([name for name in figures if "halves" in name], [])
        self.assertFalse((self.folder / "r.html").exists())

    def test_each_figure_of_a_stopped_run_says_so(self):
        for file in (SOURCE / "tests/fixtures").glob("version-2-stopped.h5*"):
            shutil.copy(file, self.folder)
        said = self.leaklab("report", "version-2-stopped.h5", "--figures", "figures").stderr
        self.assertIn("warning: incomplete: 61 of 90", said)
        self.assertTrue(self.figures())
        for figure in self.figures().values():
            self.assertIn("incomplete: 61 of 90", figure.texts("title-text")[0])
            self.assertIn("incomplete: 61 of 90", figure.caption)

    def test_labels_stay_text_and_inside_the_folder(self):
        labels = [HOSTILE + "a", HOSTILE + "b", "KSG", "ksg", "/", ".."]
        self.run_labelled(labels)
        before = set(self.folder.rglob("*"))
        self.leaklab("report", "r.h5", "--figures", "a/b/figures")
        made = {file for file in self.folder.rglob("*") if file.is_file()} - before
        self.assertEqual({file.parent for file in made}, {self.folder / "a/b/figures"})
        figures = self.figures("a/b/figures")
        for name in figures:
            self.assertRegex(name, r"^[a-z][a-z0-9_.-]{,130}\.svg$")
        self.assertEqual(sum(name.startswith("truth") for name in figures), 1 + len(labels))
        key = figures["truth.svg"].texts("legend-label")
        self.assertEqual(len(set(key)), len(key))
        self.assertLessEqual(set(labels[2:]), set(key))
        for ending in "ab":
            label = HOSTILE.replace("\x01", "\ufffd") + ending
            self.assertTrue(any(label in figure.caption for figure in figures.values()))

    def test_a_plot_has_at_most_forty_files_and_a_key_for_each_line(self):
        labels = [f"m{i}" for i in range(44)]
        self.run_labelled(labels)
        said = self.leaklab("report", "r.h5", "--figures", "figures").stderr
        self.assertRegex(said, '"truth" has 5 more choices than the 40 .* --where')
        figures = self.figures()
        self.assertEqual(sum(name.startswith("truth") for name in figures), 40)
        self.assertLessEqual(set(labels), set(figures["truth.svg"].texts("legend-label")))
        self.leaklab("report", "r.h5", "--figures", "last", "--where", "method=m42,m43")
        self.assertIn("truth_m43.svg", self.figures("last"))


class OfExperiments(WithTables):
    def assert_explained(self, name, figure):
        for group in figure.axes():
            if "discrete" not in group.attrib["aria-label"]:
                self.assertIn("titled", group.attrib["aria-label"], name)
        for title in figure.texts("axis-title"):
            self.assertNotRegex(title, r"[a-z][._][a-z]|undefined|^[xy]$", name)
        key = figure.items("role-legend-symbol")
        colours = {symbol.get(paint) for symbol in key for paint in ("fill", "stroke")}
        dashes = {symbol.get("stroke-dasharray") for symbol in key}
        for line in figure.items("mark-line", "role-mark") + figure.items("mark-rule", "role-mark"):
            dash = line.get("stroke-dasharray")
            # A dashed line may take the colour of its series, and an interval always does.
            if dash not in (None, "1,0"):
                self.assertIn(dash, dashes, name)
            elif line.tag.endswith("path"):
                self.assertIn(line.get("stroke"), colours, name)

    def test_each_figure_has_plain_titles_and_a_key_for_every_line(self):
        few, short = ("samples=300", "repeats=2"), ("samples=1000", "mechanism.epochs=4")
        for spec, settings, plots in [
            ("compare-estimators", (*few, "source.dim=[1,2]"), "ranking truth tasks error-time"),
            ("noise-vs-leakage", ("samples=500", "repeats=1"), "frontier trade-offs sweeps"),
            ("dp/4-choosing-epsilon", (), "laws belief audit"),
            ("paper/figure-3-quick", (*few, "estimator.epochs=10"), "estimate-by-epoch"),
            ("paper/figure-4-quick", short, "utility-by-epoch"),
            ("paper/figure-5-quick", short, "utility-by-budget"),
        ]:
            with self.subTest(spec):
                (self.folder / "r.h5").unlink(missing_ok=True)
                self.run_spec(SOURCE / f"experiments/{spec}.toml", *settings)
                self.leaklab("report", "r.h5", "--figures", spec)
                figures = self.figures(spec)
                self.assertLessEqual({f"{plot}.svg" for plot in plots.split()}, set(figures))
                for name, figure in figures.items():
                    self.assert_explained(name, figure)

    def test_the_frontier_is_drawn_at_each_budget_with_its_answer(self):
        self.run_spec(SOURCE / "experiments/noise-vs-leakage.toml", "samples=500", "repeats=1")
        flags = ("--budgets", "0.05,0.2", "--where", "metric=leakage,utility")
        self.leaklab("report", "r.h5", "--figures", "figures", *flags)
        frontiers = {name: one for name, one in self.figures().items() if "frontier" in name}
        self.assertEqual(list(frontiers), ["frontier.svg", "frontier_budget-nats-0.2.svg"])
        for figure, budget in zip(frontiers.values(), ("0.05", "0.2"), strict=True):
            self.assertIn(f"Best within a leakage of {budget} nats", figure.caption)
            self.assertNotIn("Move the budget", figure.caption)


# The texts that are not wholly inside their picture.
CUT_TEXTS = """[...document.querySelectorAll("svg text")].filter((text) => {
  const [inner, outer] = [text, text.closest("svg")].map((one) => one.getBoundingClientRect());
  return inner.width > 0 && getComputedStyle(text).opacity > 0 && (inner.left < outer.left - 1 ||
    inner.right > outer.right + 1 || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1);
}).map((text) => text.textContent)"""


class InChromium(WithTables):
    def setUp(self):
        super().setUp()
        require(self, find_chromium(), "Chromium")
        self.browser = Browser(find_chromium())
        self.addCleanup(self.browser.close)

    def each(self, selector, expression):
        script = f"[...document.querySelectorAll(`{selector}`)].map((e) => {expression})"
        return self.browser.evaluate(script)

    def test_a_page_has_the_marks_of_its_figures_and_fits_its_screen(self):
        self.run_spec(MEASURED)
        for name, words, plots in [
            ("matrix", (*MATRIX, "--report"), ["matrix"]),
            ("ranking", (*RANKING, "--report"), ["columns"]),
            ("lags", (*LAGS, "--report"), ["lags"]),
            (
                "assess",
                (*ASSESS, "--report"),
                ["risks", "membership", "fidelity", "fidelity-columns"],
            ),
            ("run", ("report", "r.h5", "--out"), ["risks", "fidelity", "fidelity-columns"]),
        ]:
            self.leaklab(*words, f"{name}.html", "--figures", name)
            for width in (1366, 390):
                with self.subTest(name, width=width):
                    self.show(name, width)
                    for plot in plots:
                        self.check_plot(plot, self.figures(name)[f"{plot}.svg"], width)

    def show(self, name, width):
        self.browser.resize(width)
        self.browser.open_report(self.folder / f"{name}.html")
        if pictures := os.environ.get("LEAKLAB_SCREENSHOTS"):
            self.browser.screenshot(Path(pictures) / f"{name}-{width}.png")
        self.assertEqual(self.browser.problems, [])

    def check_plot(self, plot, figure, width):
        marks = self.each(f"#{plot} .role-mark > *", "e.getAttribute('aria-label')")
        self.assertGreater(len(marks), 0)
        self.assertEqual(marks, [mark.get("aria-label") for mark in figure.items("role-mark")])
        for left, right in self.each(
            f"#{plot} svg text", "[e.getBoundingClientRect().left, e.getBoundingClientRect().right]"
        ):
            self.assertTrue(0 <= left <= right <= width, (plot, left, right))

    def test_no_label_of_a_figure_is_cut(self):
        self.run_labelled([HOSTILE + "a", "W" * 40, "illicit", "名前" * 20])
        self.leaklab("report", "r.h5", "--figures", "figures")
        table = (self.folder / "people.csv").read_text()
        self.write("people.csv", table.replace("hours", "HOURS WORKED @ WEEK µ Ж", 1))
        self.answer(*MATRIX)
        self.answer(*RANKING)
        pictures = [file.read_text() for file in (self.folder / "figures").iterdir()]
        self.browser.open_page(self.write("all.html", "<meta charset=utf-8>" + "".join(pictures)))
        self.assertEqual(self.browser.evaluate(CUT_TEXTS), [])
        self.assertEqual([t for t in self.each("text", "e.textContent") if t.endswith("…")], [])


if __name__ == "__main__":
    unittest.main()
