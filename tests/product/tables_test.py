"""The tables of `compare` for a paper: mean ± spread, LaTeX, and several files."""

from __future__ import annotations

import csv
import io
import json
import math
import os
import re
import shutil
import statistics
import unittest
from pathlib import Path

from workspace import WithPlots, require

SPEC = """samples = 300
repeats = 3
source = { use = "gaussian", rho = [0.5, 0.9] }
estimator = [{ use = "gaussian" }, { use = "histogram", bins = 4 }]
"""
LATIN = "".join(map(chr, range(0xA0, 0x180))) + "–—‘’“”…€"
HOSTILE = [
    "\\input{absent} \\end{table} $x^2_i$ 100% #1 & ~ <|> ^^5c",
    "[1em] !` a--b \\\\ }{",
    "*\n\\par ε ≤ σ ± 名 🙂 \u202e\u0301",
    "αβγδεζηθικλμνξπρστυφχψω ΓΔΘΛΞΠΣΦΨΩ ×≥≈∞→",
]


class WithResults(WithPlots):
    def run_spec(self, spec=SPEC, *settings, out="r.h5"):
        flags = [f"--set={setting}" for setting in settings]
        self.leaklab("run", self.write("spec.toml", spec), "--out", out, "--jobs", "1", *flags)

    def records(self, *words):
        return list(csv.DictReader(io.StringIO(self.leaklab(*words).stdout)))


class Spread(WithResults):
    def test_each_cell_is_the_mean_and_deviation_of_the_export(self):
        self.run_spec()
        rows = self.records("export", "r.h5")
        text = self.leaklab("compare", "r.h5", "--spread").stdout
        markdown = self.leaklab("compare", "r.h5", "--spread", "--format", "markdown").stdout
        records = self.records("compare", "r.h5", "--spread", "--format", "csv")
        self.assertIn("| source | truth | gaussian | histogram |", markdown)
        self.assertIn("mean ± standard deviation over 3 repeats", text)
        for rho, record in zip(("0.5", "0.9"), records, strict=False):
            cells = [f"gaussian rho={rho}", f"{-math.log(1 - float(rho) ** 2) / 2:.4f}"]
            for method in ("gaussian", "histogram"):
                own = [row for row in rows if (row["source.rho"], row["method"]) == (rho, method)]
                values = [float(row["value"]) for row in own]
                mean, spread = f"{statistics.mean(values):.4f}", f"{statistics.stdev(values):.4f}"
                cells.append(f"{mean} ± {spread}")
                self.assertEqual((record[method], record[f"{method} spread"]), (mean, spread))
            self.assertIn("| " + " | ".join(cells) + " |", markdown)
            self.assertRegex(text, " +".join(cells))

    def test_one_repeat_has_no_spread_and_pooled_rows_are_refused(self):
        self.run_spec(SPEC, "repeats=1")
        text = self.leaklab("compare", "r.h5", "--spread").stdout
        self.assertNotIn("±", text)
        self.assertIn("one repeat gives no spread", text)
        refusal = self.leaklab("compare", "r.h5", "--spread", "--by", "samples", status=2).stderr
        self.assertIn("--spread does not go with --by", refusal)

    def test_no_label_takes_the_place_of_another_column(self):
        labels = ["truth", "table", "samples", "low", "a", "a spread", "my interval"]
        methods = ", ".join(f'{{ use = "gaussian", label = "{label}" }}' for label in labels)
        self.run_spec(SPEC.partition("estimator")[0] + f"estimator = [{methods}]")
        record = self.records("compare", "r.h5", "--spread", "--format", "csv")[0]
        self.assertEqual((record["truth"], record["samples"]), ("0.1438", "300"))
        for label in set(labels) - {"a"}:
            self.assertEqual(record[f"{label} (estimator)"], record["a"])

    def test_brackets_have_no_note_on_a_spread(self):
        self.run_spec(SPEC.partition("estimator")[0] + 'estimator = { use = "bracket" }')
        self.assertNotIn("±", self.leaklab("compare", "r.h5", "--spread").stdout)

    def test_a_negative_budget_gets_a_caution(self):
        self.run_spec()
        self.assertIn("below 0", self.leaklab("compare", "r.h5", "--budgets", "-1").stdout)
        self.assertNotIn("below 0", self.leaklab("compare", "r.h5", "--budgets", "0").stdout)

    def test_leakage_needs_a_mechanism(self):
        self.run_spec()
        for words in ([], ["--spread"], ["--by", "source"], ["--against", "histogram"]):
            text = self.leaklab("compare", "r.h5", *words).stdout.lower()
            self.assertIn("mutual information", text)
            self.assertNotIn("leakage", text)
        record = self.records("compare", "r.h5", "--format", "csv")[0]
        self.assertEqual((record["table"], record["metric"]), ("Estimates", "leakage"))
        self.run_spec(SPEC + 'mechanism = { use = "gaussian", sigma = 1 }')
        self.assertIn("Leakage I(S;Y)", self.leaklab("compare", "r.h5", "--spread").stdout)


class SeveralFiles(WithResults):
    def methods(self, *files):
        rows = self.records("compare", *files, "--format", "csv")
        return {(row["method"], row["repeats"]) for row in rows if row["table"] == "Estimates"}

    def run_script(self, value, out, *settings):
        """A method that changes while its label and parameters stay, as an edited plugin does."""
        self.write("answer.sh", f"echo {value}")
        script = '{ use = "command", label = "mine", program = ["sh", "answer.sh"] }'
        spec = self.write("spec.toml", SPEC.replace('{ use = "histogram", bins = 4 }', script))
        self.leaklab("run", spec, "--out", out, "--allow-commands", *settings)

    def test_a_method_that_did_not_change_is_shown_once(self):
        self.run_script(0.1, "a.h5")
        self.run_script(0.2, "b.h5", "--set=repeats=4")
        self.assertEqual(
            self.methods("a.h5", "b.h5"),
            {("gaussian", "4"), ("mine (a.h5)", "3"), ("mine (b.h5)", "4")},
        )
        shutil.copy(self.folder / "a.h5", self.folder / "c.h5")
        self.assertEqual(
            self.methods("a.h5", "b.h5", "c.h5"),
            {("gaussian", "4"), ("mine (a.h5, c.h5)", "3"), ("mine (b.h5)", "4")},
        )


class InLatex(WithResults):
    def typeset(self, name, preamble=""):
        """The text of the PDF, and TeX's log."""
        for program in ("pdflatex", "pdftotext"):
            require(self, shutil.which(program, path=self.environment["PATH"]), program)
        tables = self.leaklab("compare", "r.h5", "--spread", "--format", "latex").stdout
        body = f"\\begin{{document}}\n{tables}\\end{{document}}\n"
        self.write("paper.tex", f"\\documentclass{{article}}{preamble}{body}")
        self.call("pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex")
        if pictures := os.environ.get("LEAKLAB_SCREENSHOTS"):
            self.call("pdftoppm", "-png", "-r", "90", "paper.pdf", Path(pictures) / name)
        text = self.call("pdftotext", "-layout", "paper.pdf", "-").stdout
        return text, (self.folder / "paper.log").read_text(errors="replace")

    def test_a_long_and_wide_table_fits_its_pages_with_every_number(self):
        rhos = [round(0.02 * i, 2) for i in range(45)]
        methods = ", ".join(f'{{ use = "gaussian", label = "method {i}" }}' for i in range(4))
        source = f'source = {{ use = "gaussian", rho = {rhos} }}'
        self.run_spec(f"samples = 100\nrepeats = 2\n{source}\nestimator = [{methods}]")
        text, log = self.typeset("latex", "\\usepackage{graphicx}")
        self.assertNotRegex(log, "Overfull|too large")
        pairs = r"(\d\.\d+(?:e-\d+)?) *± *(\d\.\d+)"
        expected = re.findall(pairs, self.leaklab("compare", "r.h5", "--spread").stdout)
        self.assertEqual(len(expected), 45 * 4)
        self.assertCountEqual(re.findall(pairs, text.replace("−", "-")), expected)

    def test_many_columns_with_long_labels_keep_a_readable_size(self):
        label = "an estimator with a very long name, of the standard_preprocessing kind, number"
        methods = ", ".join(f'{{ use = "gaussian", label = "{label} {i}" }}' for i in range(12))
        source = f'source = {{ use = "gaussian", rho = [0.5, 0.9], label = "{label}" }}'
        self.run_spec(f"samples = 100\nrepeats = 2\n{source}\nestimator = [{methods}]")
        text, log = self.typeset("latex-wide", "\\usepackage{graphicx}")
        self.assertNotRegex(log, "Overfull|too large")
        self.assertEqual(len(re.findall(r"\d *± *\d", text)), 2 * 12)
        boxes = self.call("pdftotext", "-bbox", "paper.pdf", "-").stdout
        ends = re.findall(r'yMin="(\S+)" \S+ yMax="(\S+)">(?:0\.\d{4}|Table)<', boxes)
        heights = [float(bottom) - float(top) for top, bottom in ends]
        self.assertGreater(min(heights), 0.75 * max(heights))

    def test_any_label_compiles_with_no_package_and_stays_text(self):
        def labelled(use, labels):
            items = [json.dumps(label, ensure_ascii=False) for label in labels]
            return ", ".join(f'{{ use = "{use}", label = {item} }}' for item in items)

        sources = labelled("gaussian", [*HOSTILE, LATIN])
        # The one mechanism's label goes into the captions.
        self.run_spec(
            f"samples = 100\nrepeats = 2\nsource = [{sources}]\n"
            f"mechanism = [{labelled('gaussian', [''.join(HOSTILE)])}]\n"
            f"estimator = [{labelled('gaussian', HOSTILE[:2])}]"
        )
        text, _ = self.typeset("latex-labels")
        for shown in ("\\input{absent} \\end{table}", "100% #1 &", "a--b", "ε ≤ σ", "[U+540D]"):
            self.assertIn(shown, text)


if __name__ == "__main__":
    unittest.main()
