"""Reads an SVG file as a person would: by its labels and the ticks of its axes."""

from __future__ import annotations

import re
from pathlib import Path
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def place_of(element: ElementTree.Element) -> tuple[float, float]:
    found = re.match(r"translate\((.+?),(.+?)\)", element.attrib["transform"])
    assert found
    return float(found[1]), float(found[2])


class Figure:
    def __init__(self, file: Path) -> None:
        self.root = ElementTree.parse(file).getroot()
        self.caption = self.root.findtext(f"{SVG}desc", "")

    def items(self, *classes: str) -> list[ElementTree.Element]:
        """The children of the groups that have all these classes."""
        groups = self.root.iter(f"{SVG}g")
        return [
            item for g in groups if set(classes) <= set(g.get("class", "").split()) for item in g
        ]

    def texts(self, role: str) -> list[str]:
        return ["".join(item.itertext()) for item in self.items("mark-text", f"role-{role}")]

    def axes(self) -> list[ElementTree.Element]:
        return [g for g in self.root.iter(f"{SVG}g") if g.get("aria-roledescription") == "axis"]

    def reading(self, axis: int, pixels: float) -> float:
        """The value at a place along the linear x (0) or y (1) axis, by the labels of its ticks."""
        for group in self.axes():
            if not group.get("aria-label", "").startswith("XY"[axis] + "-axis"):
                continue
            parts = {g.get("class"): list(g) for g in group.iter(f"{SVG}g")}
            labels = parts["mark-text role-axis-label"]
            ticks = [place_of(tick)[axis] for tick in parts["mark-rule role-axis-tick"]]
            first, last = (float((labels[i].text or "").replace("−", "-")) for i in (0, -1))
            return first + (last - first) * (pixels - ticks[0]) / (ticks[-1] - ticks[0])
        raise AssertionError("no such axis")

    def dots(self, axis: int, filled: bool = True) -> list[float]:
        marks = self.items("mark-symbol", "role-mark")
        chosen = [mark for mark in marks if (mark.get("fill", "none") != "none") == filled]
        return [self.reading(axis, place_of(mark)[axis]) for mark in chosen]

    def bar_ends(self, axis: int) -> list[float]:
        ends = []
        for bar in self.items("mark-rule", "role-mark"):
            start = place_of(bar)[axis]
            ends += [start, start + float(bar.attrib["xy"[axis] + "2"])]
        return [self.reading(axis, end) for end in ends]

    def pixel(self, axis: int) -> float:
        """Ticks are rounded to whole pixels, so a reading may be off by about this much."""
        return abs(self.reading(axis, 1) - self.reading(axis, 0))
