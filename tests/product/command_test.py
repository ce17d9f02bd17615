"""The estimator and the mechanism `command`."""

import csv
import json
import unittest

from workspace import LEAKLAB, SOURCE, Workspace, python_with

HEAD = 'name = "x"\nsamples = 100\n[source]\nuse = "gaussian"\n'
TABLE = 'name = "x"\n[source]\nuse = "table"\npath = "table.csv"\nsecret = "s"\n'
DISTORTION = '[measure]\nuse = "distortion"\n'


class Protocol(Workspace):
    def spec(self, kind, program, head=HEAD):
        entry = f'[{kind}]\nuse = "command"\nprogram = {json.dumps(program)}\n'
        return self.write(
            "specs/x.toml", head + entry + (DISTORTION if kind == "mechanism" else "")
        )

    def shell(self, kind, script, head=HEAD, status=0):
        spec = self.spec(kind, ["sh", "-c", script, "sh"], head)
        return self.results(spec, "--allow-commands", status=status)

    def test_nothing_runs_without_consent(self):
        for kind in ("estimator", "mechanism"):
            refusal = self.call(LEAKLAB, "run", self.spec(kind, ["touch", "ran"]), status=2)
            self.assertIn("--allow-commands", refusal.stderr)
            self.assertFalse((self.folder / "ran").exists())

    def test_an_estimator_gets_its_file_and_variables(self):
        script = 'cp "$1" seen; echo "$LEAKLAB_TYPES" > types; echo "$LEAKLAB_SEED" >> seeds; '
        for _ in range(2):
            (row,) = self.shell("estimator", script + "echo 0.25 0.125 0.5")
        self.assertEqual([row["value"], row["low"], row["high"]], ["0.25", "0.125", "0.5"])
        lines = (self.folder / "seen").read_text().splitlines()
        self.assertEqual((lines[0], len(lines)), ("a1,b1", 101))
        self.assertEqual((self.folder / "types").read_text(), "continuous,continuous\n")
        first, second = map(int, (self.folder / "seeds").read_text().split())
        self.assertEqual(first, second)

    def test_arguments_meet_no_shell(self):
        word = "$(touch ran); *"
        spec = self.spec("estimator", ["sh", "-c", 'printf %s "$1" > seen; echo 0', "sh", word])
        self.results(spec, "--allow-commands")
        self.assertEqual((self.folder / "seen").read_text(), word)

    def test_a_changed_script_runs_again(self):
        spec = self.spec("estimator", ["sh", "answer.sh"])
        for answer in ("0.1234", "0.4321"):
            self.write("specs/answer.sh", f"echo {answer}")
            self.assertIn(answer, self.call(LEAKLAB, "run", spec, "--allow-commands").stdout)

    def test_status_77_skips(self):
        (row,) = self.shell("estimator", "echo too wide >&2; exit 77")
        self.assertEqual(row["status"], "skipped")
        self.assertIn("too wide", row["message"])

    def test_a_bad_answer_fails_its_cell(self):
        for kind, script, words in [
            ("estimator", "echo 1; echo broke >&2; exit 3", "status 3: broke"),
            ("estimator", "kill -TERM $$", "died"),
            ("estimator", "true", "must print"),
            ("estimator", "echo nan", "must print"),
            ("estimator", "echo 0,5", "must print"),
            ("estimator", "echo 1 2", "must print"),
            ("estimator", "echo 1 2 0", "ends before"),
            ("estimator", "yes", "printed more than"),
            ("mechanism", "true", "0 rows"),
            ("mechanism", 'head -50 "$1"', "49 rows"),
            ("mechanism", 'sed "3s/.*//" "$1"', "lacks a value"),
            ("mechanism", 'sed "3s/.*/1e999/" "$1"', "infinity"),
            ("mechanism", 'sed "3s/$/,1/" "$1"', "row 2 has 2 cells"),
            ("mechanism", 'cat "$1"; echo \\"', "never closed"),
        ]:
            with self.subTest(script=script):
                (row,) = self.shell(kind, script, status=1)
                self.assertEqual(row["status"], "failed")
                self.assertIn(words, row["message"])

    def test_a_missing_program_is_named(self):
        spec = self.spec("estimator", ["no-such-program"])
        (row,) = self.results(spec, "--allow-commands", status=1)
        self.assertIn('cannot run "no-such-program"', row["message"])

    def test_a_mechanism_changes_what_its_program_changes(self):
        rows = self.shell("mechanism", """awk 'NR == 1; NR > 1 { printf "%.17g\\n", $1 + 3 }' $1""")
        values = {row["metric"]: float(row["value"]) for row in rows}
        self.assertAlmostEqual(values["mean_squared"], 9, places=9)

    def test_text_and_digits_survive_and_a_release_has_no_seed(self):
        labels = ["a,b", 'say "no"', "żółć", "two\nlines"]
        table = [[i % 2, labels[i % 4], repr(i / 7)] for i in range(40)]
        with self.write("specs/table.csv", "").open("w", encoding="utf-8") as file:
            csv.writer(file).writerows([["s", "label", "number"], *table])
        values = {row["metric"]: row["value"] for row in self.shell("mechanism", "cat $1", TABLE)}
        self.assertEqual((values["mean_squared"], values["hamming"]), ("0", "0"))

        spec = self.spec("mechanism", ["sh", "-c", 'echo "$LEAKLAB_SEED" > seed; cat $0'], TABLE)
        self.call(LEAKLAB, "release", spec, "--out", "out.csv", "--allow-commands")
        self.assertEqual((self.folder / "seed").read_text(), "\n")


class ScikitLearn(Workspace):
    def test_it_agrees_with_ksg_on_the_same_rows(self):
        python = python_with("sklearn")
        if python is None:
            self.skipTest("scikit-learn is not installed")
        self.environment["PATH"] = str(python.parent)
        spec = SOURCE / "examples/command/scikit-learn.toml"
        rows = self.results(spec, "--allow-commands", "--set", "repeats=1")
        values = {row["method"]: float(row["value"]) for row in rows if row["metric"] == "leakage"}
        error = 0.016  # of an estimate from 5,000 rows
        self.assertAlmostEqual(values["scikit-learn"], 0.5108, delta=5 * error)
        self.assertAlmostEqual(values["scikit-learn"], values["ksg"], delta=2 * error)


if __name__ == "__main__":
    unittest.main()
