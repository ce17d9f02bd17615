"""The time that headless Chromium takes to open a report of 100,000 result rows."""

import sys
import time
from pathlib import Path

from harness import PROGRAM, ROOT, Bench, execute, print_table

sys.path.insert(0, str(ROOT / "tests" / "support"))

from browser import Browser, find_chromium

# 10,000 tasks of 10 rows each. With one repeat no rows are averaged, which is the worst case.
SPEC = """
name    = "large"
samples = [50, 100]
[source]
use = "gaussian"
rho = { from = 0.05, to = 0.95, steps = 200 }
[mechanism]
use   = "gaussian"
sigma = { from = 0.1, to = 10, steps = 25, log = true }
[[estimator]]
use        = "gaussian"
preprocess = ["none", "rank"]
interval   = false
[[estimator]]
use      = "ksg"
k        = [3, 5]
interval = false
[[measure]]
use = "distortion"
"""


def open_once(chromium: str, page: Path) -> tuple[float, float]:
    """Wall seconds until every plot is painted, and the CPU seconds of the page's thread."""
    browser = Browser(chromium)
    try:
        browser.call("Performance.enable")
        started = time.perf_counter()
        browser.open_report(page)
        browser.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        seconds = time.perf_counter() - started
        if browser.problems:
            raise RuntimeError(f"the page has errors: {browser.problems}")
        metrics = browser.call("Performance.getMetrics")["metrics"]
        return seconds, next(one["value"] for one in metrics if one["name"] == "ThreadTime")
    finally:
        browser.close()


def run(bench: Bench) -> None:
    chromium = find_chromium()
    if chromium is None:
        print("Skipped: Chromium is not installed.")
        return
    rows = len(bench.run_spec(SPEC))
    writing = execute(PROGRAM, "report", bench.scratch / "results.h5")
    page = bench.scratch / "results.html"
    wall, cpu = open_once(chromium, page)
    header = ["Result rows", "Writing, CPU s", "Page, MB", "Opening, CPU s", "Wall s", "Target, s"]
    figures = [writing.cpu_seconds, page.stat().st_size / 1e6, cpu, wall]
    verdict = bench.target("5", wall < 5 and rows >= 100_000)
    print_table(header, [[f"{rows:,}", *(f"{figure:.1f}" for figure in figures), verdict]])
