"""`leaklab assess`, on tables as other programs save them."""

from __future__ import annotations

import csv
import datetime
import json
import random
import unittest
from collections.abc import Callable
from typing import Any

from workspace import LEAKLAB, Workspace

RISKS = ("membership", "singling_out", "linkability", "inference")
ROWS, COPIES = 600, 120
Rows = list[dict[str, Any]]


def people(count: int, seed: int) -> Rows:
    draw = random.Random(seed)
    return [
        {
            "age": draw.randint(18, 80),
            "net pay": round(draw.lognormvariate(10, 0.5), 2),
            "hours": draw.randint(5, 60) if draw.random() > 0.1 else "",
            "job": draw.choice(["Self-employed", "Clerk", "Night nurse"]),
            "blood": draw.choice(["A+", "A-", "B+", "B-"]),
            "owner": draw.choice(["yes", "no"]),
            "joined": datetime.date(2000, 1, 1) + datetime.timedelta(draw.randrange(8000)),
        }
        for _ in range(count)
    ]


class WithTables(Workspace):
    """The release starts with copies of the original's first rows."""

    def setUp(self) -> None:
        super().setUp()
        self.original, self.control = people(ROWS, 1), people(ROWS // 2, 2)
        self.released = self.original[:COPIES] + people(ROWS - COPIES, 3)
        self.save("o.csv", self.original)
        self.save("c.csv", self.control)
        self.save("r.csv", self.released)

    def save(self, name: str, rows: Rows, delimiter: str = ",") -> None:
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)

    def change(self, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self.save("r.csv", [edit(row) for row in self.released])

    def assess(self, *flags: str) -> Any:
        command = ("assess", "o.csv", "r.csv", "--control", "c.csv", "--json", *flags)
        return json.loads(self.call(LEAKLAB, *command).stdout)

    def refusal(self, *arguments: str) -> str:
        return self.call(LEAKLAB, "assess", *arguments, status=2).stderr


class Findings(WithTables):
    def test_copies_are_found_and_named(self):
        found = self.assess("--confidence", "0.999")
        self.assertEqual(found["copies"]["exact"], COPIES / ROWS)
        self.assertEqual(found["warnings"], [])
        for risk in RISKS[:3]:
            self.assertTrue(0 < found[risk]["low"] <= found[risk]["value"], risk)
            self.assertGreaterEqual(found[risk]["high"], COPIES / ROWS, risk)
        self.assertEqual(len(found["exposed"]), 10)
        for exposed in found["exposed"]:
            self.assertLessEqual(exposed["row"], COPIES)
            self.assertEqual((exposed["released_row"], exposed["distance"]), (exposed["row"], 0))
        text = self.call(LEAKLAB, "assess", "o.csv", "r.csv", "--control", "c.csv").stdout
        self.assertIn("RISK FOUND: membership, singling out, linkability", text)

    def test_a_fresh_sample_is_not_accused(self):
        self.save("r.csv", people(ROWS, 4))
        found = self.assess("--confidence", "0.999")
        self.assertEqual([found[risk]["low"] for risk in RISKS], [0] * 4)

    def test_the_original_itself_has_all_the_risk_and_no_distortion(self):
        self.save("r.csv", self.original[::-1])
        found = self.assess("--secret", "JOB", "--known", "age..hours")
        self.assertEqual([found[risk]["value"] for risk in ("membership", "inference")], [1, 1])
        self.assertEqual((found["secret"], found["known"]), (["job"], ["age", "net pay", "hours"]))
        self.assertEqual([found["fidelity"][key] for key in ("one_way", "two_way")], [0, 0])

    def test_repeated_rows_hide_no_singling_out_and_are_told_of(self):
        self.save("r.csv", self.original * 2)
        self.assertGreater(self.assess()["singling_out"]["low"], 0.5)
        self.save("o.csv", self.original * 2)
        self.assertIn("copies of others", " ".join(self.assess()["warnings"]))

    def test_with_no_control_only_copies_and_fidelity_are_judged(self):
        found = json.loads(self.call(LEAKLAB, "assess", "o.csv", "r.csv", "--json").stdout)
        for risk in RISKS:
            self.assertEqual([found[risk][key] for key in ("value", "low", "high")], [None] * 3)
            self.assertIn("control", found[risk]["unjudged"])
        self.assertEqual(found["copies"]["exact"], COPIES / ROWS)
        self.assertIn("far more near copies", self.call(LEAKLAB, "assess", "o.csv", "r.csv").stdout)

    def test_threads_change_nothing(self):
        self.assertEqual(self.assess("--jobs", "1"), self.assess("--jobs", "3"))

    def test_a_spec_can_use_the_measures(self):
        measures = "".join(f'[[measure]]\nuse = "{risk}"\n' for risk in RISKS)
        spec = self.write(
            "s.toml",
            '[source]\nuse = "table"\npath = "o.csv"\nsecret = ["owner"]\nmissing = "keep"\n'
            f'[mechanism]\nuse = "laplace"\nrelative = true\nscale = 0.0001\n{measures}',
        )
        risks = [row for row in self.results(spec) if row["metric"] == "risk"]
        self.assertEqual([float(row["low"]) > 0.5 for row in risks], [True] * 4)


class Spellings(WithTables):
    def test_another_program_s_habits_change_no_figure(self):
        plain = self.assess()
        respelled = [
            {
                "JOINED": row["joined"].strftime("%d %b %Y"),
                "Owner": int(row["owner"] == "yes"),
                "vendor note": "x",
                "Blood": row["blood"].lower(),
                "job": row["job"].upper().replace("-", " ").replace(" ", "_"),
                "hours": "NA" if row["hours"] == "" else f"{row['hours']},0",
                "Net_Pay": str(row["net pay"]).replace(".", ","),
                "age": row["age"],
            }
            for row in self.released
        ]
        self.save("r.csv", respelled, ";")
        self.save("c.csv", [dict(reversed(row.items())) for row in self.control], "\t")
        found = self.assess()
        warnings = "\n".join(found["warnings"])
        self.assertIn('also has "vendor note"', warnings)
        self.assertIn('"SELF_EMPLOYED" for "Self-employed"', warnings)
        self.assertEqual(found | {"warnings": []}, plain)

    def test_ranges_stand_for_their_middles(self):
        def age(years: int) -> str:
            return f"{years - 2}-{years + 2}" if years > 72 else str(years)

        plain = self.assess()
        self.change(lambda row: row | {"age": age(row["age"])})
        found = self.assess()
        self.assertIn("for their middles", found["warnings"][0])
        self.assertEqual(found | {"warnings": []}, plain)

    def test_a_column_that_is_not_released_is_left_out(self):
        self.change(lambda row: {key: row[key] for key in row if key != "job"})
        found = self.assess("--secret", "job", "--known", "age", "--type", "job=categorical")
        self.assertEqual(found["warnings"], ['r.csv lacks "job"; the other columns are compared'])
        self.assertEqual(found["copies"]["exact"], COPIES / ROWS)
        self.assertEqual(found["inference"]["attacks"][0]["attack"], "job")

    def test_codes_and_units_that_do_not_match_are_told_of(self):
        self.change(lambda row: row | {"job": row["job"][0], "net pay": row["net pay"] / 1000})
        warnings = "\n".join(self.assess()["warnings"])
        self.assertIn("600 rows with a category that the original lacks", warnings)
        self.assertIn('"net pay": most values lie outside', warnings)

    def test_bad_input_is_refused_with_its_cause(self):
        self.save("short.csv", self.original[:3])
        self.save("other.csv", [{"x": row["age"]} for row in self.released])
        self.save("words.csv", [row | {"age": "old"} for row in self.released])
        for arguments, words in [
            (["o.csv", "absent.csv"], "absent.csv"),
            (["o.csv", "short.csv"], "has 3 rows"),
            (["o.csv", "other.csv"], "none of the original's columns"),
            (["o.csv", "words.csv"], '"old" is no number'),
            (["o.csv", "r.csv", "--control", "other.csv"], 'lacks the column "age"'),
            (["o.csv", "r.csv", "--control", "./o.csv"], "other people"),
            (["o.csv", "r.csv", "--secret", "jbo"], '"job"'),
            (["o.csv", "r.csv", "--secret", "job", "--known", "job"], "both --secret and --known"),
            (["o.csv", "r.csv", "--confidence", "1"], "--confidence must be"),
        ]:
            self.assertIn(words, self.refusal(*arguments))


if __name__ == "__main__":
    unittest.main()
