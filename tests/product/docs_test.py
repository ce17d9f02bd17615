"""Runs the commands and specs on a page of the manual. CONTRIBUTING.md has the convention."""

import os
import re
import shlex
import shutil
import sys
import textwrap
import unittest

from workspace import BUILD, CMAKE, LEAKLAB, SOURCE, SUBJECT, Workspace, people_csv

FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
SHOWN = {"text", "json", "csv", "cpp", "c", "cmake", "markdown", "latex"}
TABLE = '[source]\nuse = "table"\npath = "people.csv"\nsecret = "sex"\ndata = ["age", "hours"]\n'

# Each block has a shell of its own, which takes over the last one's folder and variables.
RESUME = 'set -a; source "$HOME/.state"; trap \'(export -p; printf "cd %q\\n" "$PWD") > "$HOME/.state"\' EXIT'


def completed(fragment):
    """A whole spec, from a part of one."""

    def has(keys):
        return re.search(rf"^(\[+({keys})\]|({keys}) *=)", fragment, re.MULTILINE)

    head = "" if has("name") else 'name = "fragment"\n'
    if has("source") and not has("samples") and '"table"' not in fragment:
        head += "samples = 1000\n"
    tail = "" if has("source") else TABLE
    if not has("estimator|measure"):
        tail += '[estimator]\nuse = "ksg"\n'
    return head + fragment + "\n" + tail


def anchors(page):
    """What a link may name after #, as GitHub spells the headings."""
    headings = re.findall("^#+ (.*)", FENCE.sub("", page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(file):
    page = FENCE.sub("", file.read_text(encoding="utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page):
        path, _, anchor = link.partition("#")
        target = file.parent / path if path else file
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
            yield link


class Reader(Workspace):
    def setUp(self):
        super().setUp()
        for folder in ("experiments", "examples", "framework/include"):
            shutil.copytree(SOURCE / folder, self.folder / folder)
        self.write("people.csv", people_csv())
        self.write(".state", "")
        self.write("lab", f'#!/bin/sh\nexec {shlex.quote(str(LEAKLAB))} "$@"\n').chmod(0o755)
        self.python = next(BUILD.glob("bin/python3"), None)
        tools = self.folder / ".tools"
        tools.mkdir()
        for tool in (CMAKE, CMAKE.with_name("ctest")):
            (tools / tool.name).symlink_to(tool)
        python = shlex.quote(str(self.python or sys.executable))
        self.write(".tools/python3", f'#!/bin/sh\nexec {python} "$@"\n').chmod(0o755)
        self.environment["PATH"] = f"{tools}:{LEAKLAB.parent}:{self.environment['PATH']}"
        self.left_out = []

    def shell(self, where, script, status=0):
        done = self.call("bash", "-eo", "pipefail", "-c", f"{RESUME}\n{script}", status=None)
        self.assertEqual(done.returncode, status, f"{where}\n{script}\n{done.stdout}{done.stderr}")

    def follow(self, name, page):
        blocks = list(FENCE.finditer(page))
        self.assertEqual(len(re.findall("^ *```", page, re.MULTILINE)), 2 * len(blocks), name)
        for block in blocks:
            line = page.count("\n", 0, block.start()) + 1
            self.follow_block(f"{name}:{line}", block[2].split(), textwrap.dedent(block[3]))

    def follow_block(self, where, words, text):
        self.assertTrue(words, f"{where}: the fence names no language")
        language = words[0]
        marks = dict(word.partition("=")[::2] for word in words[1:])
        self.assertLessEqual(set(marks), {"file", "skip", "status"}, where)
        status = int(marks.get("status", 0))
        file = shlex.quote(marks.get("file", f".block.{language}"))
        self.shell(where, f"mkdir -p $(dirname {file}); printf %s {shlex.quote(text)} > {file}")
        if "skip" in marks or ("file" in marks and language != "toml"):
            return
        lacks_python = self.python is None and (language == "python" or "--python" in text)
        lacks_engine = os.environ.get("QUICKJS") == "0" and re.search("--figures|figures=", text)
        if lacks_python or lacks_engine:
            self.left_out.append(where)
        elif language == "sh":
            self.shell(where, text, status)
        elif language == "toml" and "[[statistic]]" in text:
            self.shell(where, f"leaklab query {file} --dry-run", status)
        elif language == "toml":
            # A spec for `release` has no method, so even a whole file may need completing.
            copy = f"{file}.whole.toml"
            script = f"printf %s {shlex.quote(completed(text))} > {copy}\n"
            self.shell(where, script + f"leaklab run {copy} --dry-run --allow-commands", status)
        elif language == "python":
            self.shell(where, f"python3 {file}", status)
        else:
            self.assertIn(language, SHOWN, f"{where}: write sh, toml, python or text")


class Page(Reader):
    def test_every_link(self):
        self.assertEqual(list(broken_links(SOURCE / SUBJECT)), [])

    def test_every_block(self):
        self.follow(SUBJECT, (SOURCE / SUBJECT).read_text(encoding="utf-8"))
        if self.left_out:
            self.skipTest(f"all else ran, but {self.left_out} need the Python package or QuickJS")


class Convention(Reader):
    def test_a_wrong_block_fails(self):
        for block in [
            "sh\nleaklab mi people.csv --a age --b salary\ntrue",
            "sh\nleaklab frobnicate | cat",
            "sh status=1\ntrue",
            'toml\n[[mechanism]]\nuse = "laplace"\nscael = 1',
            "sh skipp\ntrue",
            "bash\ntrue",
            "\ntrue",
        ]:
            with self.subTest(block), self.assertRaises(AssertionError):
                self.follow("page", f"```{block}\n```\n")

    def test_a_wrong_link_is_found(self):
        page = self.write("a.md", "# `A`, b\n[1](#a-b) [2](a.md#a-b) [3](#c) [4](b.md)\n")
        self.assertEqual(list(broken_links(page)), ["#c", "b.md"])

    def test_blocks_build_on_each_other(self):
        blocks = ["text file=a/b\n'c'", "sh\ncd a; WORD=c", "sh\ngrep $WORD b > ../found"]
        self.follow("page", "".join(f"```{block}\n```\n" for block in blocks))
        self.assertEqual((self.folder / "found").read_text(), "'c'\n")


class Reference(Workspace):
    def test_it_is_current(self):
        page = (SOURCE / "docs/plugins.md").read_text(encoding="utf-8")
        current = self.call(LEAKLAB, "plugins", "reference").stdout
        advice = "run ./lab plugins reference > docs/plugins.md"
        self.assertEqual(page, current, advice)
        for section in current.split("\n## ")[1:]:
            self.assertIn(section, page.split("\n## "), advice)


if __name__ == "__main__":
    unittest.main()
