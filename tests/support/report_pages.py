"""What tests of reports share: a folder to run leaklab in, and a reader of its pages.

Set LEAKLAB_SCREENSHOTS to a folder to keep pictures of the pages.
"""

import csv
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import REQUIRED, Browser, find_chromium

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LEAKLAB_BUILD", ROOT / "build" / "release"))
UNTIL_DRAWN = """new Promise((resolve) => {
  const look = () => document.querySelector("[aria-busy=true]") ? setTimeout(look, 5) : resolve();
  requestAnimationFrame(() => requestAnimationFrame(look));
})"""


class InAFolder(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def leaklab(self, *arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        command = [BUILD / "bin" / "leaklab", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if "built without its plotting libraries" in done.stderr and not REQUIRED:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def run_spec(
        self, spec: str | Path, *settings: str, status: int = 0, out: str = "r.h5"
    ) -> subprocess.CompletedProcess[str]:
        if isinstance(spec, str):
            (self.folder / "spec.toml").write_text('name = "test"\n' + spec)
            spec = "spec.toml"
        flags = [f"--set={setting}" for setting in settings]
        flags += ["--plugin-path", str(BUILD / "test-plugins")] if status else []
        return self.leaklab("run", spec, "--out", out, "--jobs", "1", *flags, status=status)

    def rows_of(self, *arguments: str) -> list[dict[str, str]]:
        """The CSV that a command prints."""
        return list(csv.DictReader(io.StringIO(self.leaklab(*arguments).stdout)))


class InABrowser(InAFolder):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        chromium = find_chromium()
        if chromium is None:
            raise unittest.SkipTest("Chromium is not installed")
        cls.browser = Browser(chromium)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.problems, [])

    def each(self, selector: str, expression: str = "e.textContent") -> Any:
        return self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})"
        )

    def data(self, selector: str, expression: str) -> Any:
        """What the marks were drawn from."""
        return self.each(f"{selector}.role-mark > *", f"e.__data__.datum.{expression}")

    def texts(self, selector: str) -> Any:
        """Of a plot's texts, with their lines joined."""
        lines = "[...e.childNodes].map((line) => line.textContent).join(' ')"
        return self.each(f"{selector} text", lines)

    def facts(self, selector: str) -> dict[str, str]:
        return dict(zip(self.each(f"{selector} dt"), self.each(f"{selector} dd"), strict=True))

    def box(self, selector: str, index: int = 0) -> Any:
        """Scrolls to an element, and gives its place in the window."""
        return self.browser.evaluate(f"""(() => {{
          const e = [...document.querySelectorAll({json.dumps(selector)})].at({index});
          e.scrollIntoView({{block: "center"}});
          return e.getBoundingClientRect().toJSON();
        }})()""")

    def act(self, plot: str, selector: str, action: str) -> None:
        """Changes a control, and waits for its plot."""
        self.browser.evaluate(f"""{{
          const e = document.querySelector(`#{plot} {selector}`);
          {action};
          for (const type of ["input", "change"]) e.dispatchEvent(new Event(type));
        }}""")
        self.settle()

    def settle(self) -> None:
        self.browser.evaluate(UNTIL_DRAWN)

    def keep_picture(self, name: str, whole: bool = True) -> None:
        if pictures := os.environ.get("LEAKLAB_SCREENSHOTS"):
            self.browser.screenshot(Path(pictures) / f"{name}.png", whole)


def main() -> None:
    """Exits with 77, which CTest takes for a skip, if no test ran."""
    result = unittest.main(exit=False, verbosity=2).result
    all_skipped = len(result.skipped) >= result.testsRun
    sys.exit(1 if not result.wasSuccessful() else 77 if all_skipped else 0)
