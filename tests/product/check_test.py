"""`plugins check`, on plugins that are sound and on plugins that break one rule each."""

import math
import re
import unittest

from workspace import BUILD, LEAKLAB, SUBJECT, Workspace, people_csv

SPECIMENS = BUILD / "specimens"

# The specimen, its fault, the first rule that must fail, and words of the finding.
FAULTS = [
    ("measure", "crash on loading", "abi", "crashed"),
    ("measure", "version", "abi", "version 99"),
    ("measure", "reserved name", "abi", "reserved"),
    ("measure", "other name", "file name", "measure-other.so"),
    ("measure", "no help", "schema", "no help"),
    ("measure", "bad default", "schema", "it is -1"),
    ("measure", "no ability", "abilities", "lacks"),
    ("measure", "any ability", "abilities", "cannot know"),
    ("measure", "no size", "abilities", "its size"),
    ("measure", "mute", "output", "reports nothing"),
    ("measure", "crash", "output", "crashed"),
    ("estimator", "refuses", "output", "not today"),
    ("estimator", "silent", "output", "no message"),
    ("estimator", "nan", "output", "not finite"),
    ("source", "nan", "output", "NaN"),
    ("source", "extra row", "output", "2001 rows"),
    ("mechanism", "nan", "output", "NaN"),
    ("mechanism", "overwrite", "output", "only borrows"),
    ("source", "own generator", "random stream", "ignore the seed"),
    ("mechanism", "own generator", "random stream", "ignore the seed"),
    ("estimator", "nan on one row", "one row", "not finite"),
    ("mechanism", "nan on one row", "one row", "NaN"),
    ("estimator", "nan on constants", "constant", "not finite"),
    ("estimator", "biased", "independence", "0.30"),
    ("estimator", "blind", "dependence", "0.000"),
    ("mechanism", "density scale", "density", "ratio"),
    ("mechanism", "transposed", "density", "ratio"),
    ("mechanism", "density mass", "density", "stated probability"),
    ("mechanism", "atoms", "density", "samples"),
    ("mechanism", "family", "noise", "family"),
    ("mechanism", "epsilon, no density", "privacy", "an event"),
    ("mechanism", "neighbours", "privacy", "an event"),
    ("mechanism", "epsilon, slightly", "privacy", "its own density"),
    ("mechanism", "lossy fit", "saved fit", "acts differently"),
    ("mechanism", "loads junk", "saved fit", "no saved fit"),
] + [
    (kind, fault, rule, words)
    for kind in ("source", "mechanism", "estimator", "measure")
    for fault, rule, words in [
        ("memory", "same seed", "two results"),
        ("threads", "threads", "different"),
        ("crash on no rows", "no rows", "crashed"),
    ]
]


class Faults(Workspace):
    def finding(self, library, *flags, fault=""):
        printed = self.call(LEAKLAB, "plugins", "check", library, *flags, status=1, FAULT=fault)
        return re.search("^FAILED +(.*?): (.*)", printed.stdout, re.MULTILINE).groups()

    def test_each_fault_fails_its_rule(self):
        for kind, fault, rule, words in FAULTS:
            with self.subTest(kind=kind, fault=fault):
                found = self.finding(SPECIMENS / f"{kind}-specimen.so", fault=fault)
                self.assertEqual(found[0], rule, found)
                self.assertIn(words, found[1])

    def test_a_hang_is_a_finding(self):
        found = self.finding(SPECIMENS / "source-specimen.so", "--timeout", "1", fault="hang")
        self.assertIn("timed out", found[1])

    def test_a_file_that_is_no_library_is_a_finding(self):
        self.assertEqual(self.finding(self.write("source-text.so", "text"))[0], "abi")

    def test_bad_usage_is_no_finding(self):
        for words, arguments in [
            ("no file", ["absent.so"]),
            ("--set", [BUILD / "lib/leaklab/plugins/source-table.so"]),
            ("at most 10", [SPECIMENS / "source-specimen.so", "--set", "scale=11"]),
        ]:
            self.assertIn(
                words, self.call(LEAKLAB, "plugins", "check", *arguments, status=2).stderr
            )


class VersionOne(Workspace):
    """The specimens are compiled against v1/, a copy of the header that must never change."""

    def test_they_pass_and_run_together(self):
        kinds = ["source", "mechanism", "estimator", "measure"]
        for kind in kinds:
            self.call(LEAKLAB, "plugins", "check", SPECIMENS / f"{kind}-specimen.so")
        entries = "".join(f'[{kind}]\nuse = "specimen"\n' for kind in kinds[:3])
        entries += '[measure]\nuse = "specimen"\nlabel = "count"\n'
        spec = self.write("old.toml", 'name = "old"\nsamples = 20000\n' + entries)
        rows = self.results(spec, "--plugin-path", SPECIMENS)
        values = {row["metric"]: float(row["value"]) for row in rows}
        self.assertEqual(values["rows"], 20000)
        # Noise of variance 2 leaves r^2 = 0.64 / 3; the standard error is about r / sqrt(n).
        squared = 0.64 / 3
        error = math.sqrt(squared / 20000)
        self.assertAlmostEqual(values["leakage"], -math.log1p(-squared) / 2, delta=5 * error)


# For a plugin that needs settings, is slow without, or has several modes: each list is checked.
SETTINGS = {
    "source-table": [["path=people.csv", "secret=sex"]],
    "source-discrete": [["joint=[[0.4,0.1],[0.1,0.4]]"]],
    "mechanism-laplace": [[], ["epsilon=1", "bounds={x=[0,1]}"]],
    "mechanism-gaussian": [[], ["epsilon=1", "delta=0.01"]],
    "mechanism-optimal_funnel": [["symbols=4", "starts=2"]],
    "mechanism-neural_funnel": [["max_leakage=0.2", "epochs=3", "width=8"]],
    "mechanism-resample": [["max_leakage=0.1", "cells=4"], ["cells=2", "decode=false"]],
    "mechanism-command": [['program=["cat"]']],
    "estimator-command": [['program=["awk", "-F,", "-f", "correlation.awk"]']],
    **{
        f"estimator-{name}": [["epochs=5", "width=16", "folds=2", "rate=0.01"]]
        for name in ("mine", "nwj", "infonce", "smile")
    },
}

CORRELATION = """
NR > 1 { n++; x += $1; y += $2; xx += $1 * $1; yy += $2 * $2; xy += $1 * $2 }
END {
  spread = (n * xx - x * x) * (n * yy - y * y)
  if (spread <= 0) exit 77
  print -log(1 - (n * xy - x * y) ^ 2 / spread) / 2
}
"""


class Bundled(Workspace):
    def test_it_passes(self):
        self.write("people.csv", people_csv())
        self.write("correlation.awk", CORRELATION)
        for settings in SETTINGS.get(SUBJECT, [[]]):
            flags = [f"--set={setting}" for setting in settings]
            library = LEAKLAB.parents[1] / f"lib/leaklab/plugins/{SUBJECT}.so"
            self.call(LEAKLAB, "plugins", "check", library, *flags)


if __name__ == "__main__":
    unittest.main()
