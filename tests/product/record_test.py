"""The page that `--record` writes."""

from __future__ import annotations

import datetime
import hashlib
import html
import json
import re
import sys
import unittest

from workspace import LEAKLAB, SOURCE, Workspace, people_csv

sys.path.insert(0, str(SOURCE / "tests" / "support"))

from browser import Browser, find_chromium

MARKUP = "<img src=x onerror=alert(1)>&amp;"
ASSESS = ("assess", "o.csv", "r.csv", "--control", "c.csv")


class WithPeople(Workspace):
    def setUp(self) -> None:
        super().setUp()
        header, *rows = people_csv().replace("hours", MARKUP).splitlines(keepends=True)
        for name, part in {"o": rows[:800], "r": rows[400:1300], "c": rows[1300:]}.items():
            self.write(f"{name}.csv", header + "".join(part))

    def hash_of(self, name: str) -> str:
        return hashlib.blake2b((self.folder / name).read_bytes(), digest_size=16).hexdigest()

    def parts(self) -> dict[str, str]:
        """The page's text, by who may see it."""
        page = (self.folder / "page.html").read_text()
        self.assertNotIn("<img", page)
        found = {"anyone": "", "board": "", "owner": ""}
        for audience, part in re.findall(
            r'<section class="(\w+)">(.*?)</section>', page, re.DOTALL
        ):
            found[audience] += html.unescape(re.sub("<[^>]*>", " ", part))
        return found

    def files(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in self.folder.iterdir() if file.is_file()}


class Pages(WithPeople):
    def test_an_assessment_shares_only_what_the_release_shows(self):
        before = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
        found = json.loads(self.call(LEAKLAB, *ASSESS, "--json", "--record", "page.html").stdout)
        parts = self.parts()
        [date] = re.findall(r"\S+T\S+Z", parts["anyone"])
        self.assertLessEqual(before, datetime.datetime.fromisoformat(date))
        for shared in (self.hash_of("r.csv"), MARKUP, "900"):
            self.assertIn(shared, parts["anyone"])
        risk = f"{found['membership']['low']:.4f} to {found['membership']['high']:.4f}"
        for private in (self.hash_of("o.csv"), self.hash_of("c.csv"), risk, "RISK FOUND"):
            self.assertIn(private, parts["board"])
            self.assertNotIn(private, parts["anyone"])
        self.assertIn(f" {found['exposed'][0]['row']} ", parts["owner"])

    def test_a_place_that_will_not_do_is_refused_before_any_work(self):
        (self.folder / "link.html").symlink_to("c.csv")
        (self.folder / "twin.html").hardlink_to(self.folder / "o.csv")
        before = self.files()
        for page, words in [
            ("r.csv", "would replace r.csv"),
            ("link.html", "would replace c.csv"),
            ("twin.html", "would replace o.csv"),
            ("other.csv", "end --record in .html"),
            ("absent/page.html", "a folder that exists"),
        ]:
            done = self.call(LEAKLAB, *ASSESS, "--record", page, status=2)
            self.assertIn(words, done.stderr)
            self.assertEqual((done.stdout, self.files()), ("", before))

    def test_a_page_that_cannot_be_finished_leaves_the_old_one(self):
        self.write("page.html", "old")
        before = self.files()
        limited = ("bash", "-c", 'ulimit -f 4; exec "$@"', "bash", LEAKLAB)
        done = self.call(*limited, *ASSESS, "--record", "page.html", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("page.html", done.stderr)
        self.assertEqual(self.files(), before)


class Releases(WithPeople):
    def release(self, noise: str, *flags: str, status: int = 0) -> str:
        source = '[source]\nuse = "table"\npath = "o.csv"\nsecret = ["sex"]\ndata = ["age"]\n'
        self.write("s.toml", f'{source}[mechanism]\nuse = "laplace"\n{noise}\n')
        done = self.call(LEAKLAB, "release", "s.toml", "--out", "out.csv", *flags, status=status)
        return done.stdout + done.stderr

    def test_it_has_the_statement_and_the_hashes(self):
        flags = ("--max-leakage", "0.1", "--record", "page.html", "--save-fit", "noise.fit")
        statement = self.release("scale = 20", *flags)
        parts = self.parts()
        self.assertIn(self.hash_of("out.csv"), parts["anyone"])
        self.assertIn("A second release leaks more", parts["anyone"])
        hashes = [self.hash_of(name) for name in ("o.csv", "s.toml", "noise.fit")]
        figures = re.findall(r"(?m)^  (.*(?:at most|budget of|the mean for).*nats.*)$", statement)
        self.assertGreaterEqual(len(figures), 4)
        for private in (*hashes, *figures):
            self.assertIn(private, parts["board"])
            self.assertNotIn(private, parts["anyone"])
        self.assertEqual((self.folder / "page.html").read_text().count("<svg"), 3)

    def test_a_claim_of_privacy_may_be_shared_but_not_the_table_s_hash(self):
        self.release("epsilon = 1\nbounds = { age = [0, 100] }", "--record", "page.html")
        self.assertIn("epsilon = 1", self.parts()["anyone"])
        self.assertNotIn(self.hash_of("o.csv"), self.parts()["anyone"])

    def test_nothing_is_written_if_the_release_or_its_record_is_refused(self):
        (self.folder / "link.html").symlink_to("o.csv")
        self.release("scale = 20", "--max-leakage", "1e-9", "--record", "page.html", status=1)
        for flags in (["link.html"], ["out.csv"], ["page.html", "--save-fit", "page.html"]):
            self.assertIn("would replace", self.release("scale = 20", "--record", *flags, status=2))
        self.assertEqual(set(self.files()), {"o.csv", "r.csv", "c.csv", "s.toml", "link.html"})


class InChromium(WithPeople):
    def test_it_needs_no_network_and_can_hide_what_is_private(self):
        program = find_chromium()
        if program is None:
            self.skipTest("Chromium is missing")
        self.call(LEAKLAB, *ASSESS, "--record", "page.html")
        browser = Browser(program)
        self.addCleanup(browser.close)
        browser.open_page(self.folder / "page.html")
        self.assertEqual(browser.evaluate("document.querySelectorAll('svg').length"), 3)
        self.assertIn("RISK FOUND", browser.evaluate("document.body.innerText"))
        shown = browser.evaluate("document.querySelector('label').click(); document.body.innerText")
        self.assertIn(MARKUP, shown)
        self.assertNotIn("Keep private", shown)
        self.assertNotIn("RISK FOUND", shown)
        self.assertEqual(browser.problems, [])


if __name__ == "__main__":
    unittest.main()
