"""Puts the tables of a benchmark run into the manual.

A page marks the place of a part's second table with the line `<!-- bench: PART 2 -->`.
"""

import re
from pathlib import Path

TABLE = r"(?:^\|.*\n)+"
PLACE = re.compile(rf"^(<!-- bench: (\w+) (\d+) -->\n\n)(?:{TABLE})?", re.MULTILINE)


def tables_of(output: str) -> dict[tuple[str, int], str]:
    sections = re.findall(r"^## (\w+)(.*?)(?=^## |\Z)", output, re.MULTILINE | re.DOTALL)
    return {
        (part, number): table
        for part, text in sections
        for number, table in enumerate(re.findall(TABLE, text, re.MULTILINE), start=1)
    }


def write_tables(output: str, folder: Path) -> None:
    """Changes no page unless the tables and their places match, so that runs are never mixed."""
    tables = tables_of(output)
    pages = {path: path.read_text() for path in sorted(folder.glob("*.md"))}
    places = {
        (found[2], int(found[3])) for text in pages.values() for found in PLACE.finditer(text)
    }
    problems = [f"no table {number} of {part}" for part, number in sorted(places - set(tables))]
    problems += [f"no place for table {n} of {part}" for part, n in sorted(set(tables) - places)]
    if problems:
        raise ValueError(f"{folder} is unchanged, as there is {', '.join(problems)}")
    for path, text in pages.items():
        path.write_text(PLACE.sub(lambda found: found[1] + tables[found[2], int(found[3])], text))
