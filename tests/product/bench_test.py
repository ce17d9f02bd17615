"""How a benchmark run's tables get into the manual."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from workspace import SOURCE

sys.path.insert(0, str(SOURCE / "tests" / "bench"))

from pages import PLACE, write_tables

FIRST, SECOND = "| a |\n|---|\n| \\1 |\n", "| b |\n|---|\n| 2 |\n"
OUTPUT = f"## speed: How fast.\n\n{FIRST}\n{SECOND}\nTook 3 s.\n"
PAGE = "<!-- bench: speed 2 -->\n\n{}\nWords.\n\n| kept |\n\n<!-- bench: speed 1 -->\n\n{}"


class Tables(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.page = Path(folder.name) / "page.md"
        self.page.write_text(PAGE.format("| old |\n|---|\n", ""))

    def test_each_table_replaces_the_one_at_its_place(self):
        write_tables(OUTPUT, self.page.parent)
        self.assertEqual(self.page.read_text(), PAGE.format(SECOND, FIRST))

    def test_a_run_that_does_not_match_the_places_changes_nothing(self):
        before = self.page.read_text()
        for output, problem in [
            (OUTPUT.replace(SECOND, "Skipped.\n"), "no table 2 of speed"),
            (f"{OUTPUT}## size: How large.\n\n{FIRST}", "no place for table 1 of size"),
        ]:
            with self.assertRaisesRegex(ValueError, problem):
                write_tables(output, self.page.parent)
            self.assertEqual(self.page.read_text(), before)

    def test_the_manual_has_a_table_at_each_place_and_a_place_for_each_part(self):
        text = "".join(page.read_text() for page in (SOURCE / "docs").glob("*.md"))
        places = list(PLACE.finditer(text))
        parts = {file.stem for file in (SOURCE / "tests/bench/parts").glob("*.py")}
        self.assertEqual({place[2] for place in places}, parts | {"machine"})
        self.assertEqual([place[1] for place in places if not re.search(r"\|---", place[0])], [])


if __name__ == "__main__":
    unittest.main()
