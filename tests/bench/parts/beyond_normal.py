"""The 40 "Beyond Normal" tasks at 10,000 rows, as the mean of three seeds (one for mine)."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from accuracy import ROWS, close, solved
from harness import Bench, children_cpu_seconds, print_table

SPEC = """
name = "beyond-normal"
seed = 1
repeats = {repeats}
samples = {rows}
source = {{ use = "benchmark", task = "all" }}
estimator = {{ use = "{estimator}"{settings} }}
"""
RANK = ', preprocess = "rank", interval = false'
SETTINGS = {"auto": "", "gaussian": RANK, "cca": RANK, "ksg": RANK, "histogram": RANK, "mine": RANK}


@dataclass(frozen=True)
class Column:
    truths: dict[str, float]
    means: dict[str, float]
    cpu_seconds: float  # for each estimate, drawing and storing included

    def count_solved(self) -> int:
        return sum(solved(mean, self.truths[task]) for task, mean in self.means.items())

    def count_close(self) -> int:
        return sum(close(mean, self.truths[task]) for task, mean in self.means.items())

    def cell(self, task: str) -> str:
        if task not in self.means:
            return "skipped"
        mean = self.means[task]
        return f"{mean:.3f}" if solved(mean, self.truths[task]) else f"*{mean:.3f}*"


def measure(bench: Bench, estimator: str) -> Column:
    repeats = 1 if estimator == "mine" else 3
    spec = SPEC.format(
        repeats=repeats, rows=ROWS, estimator=estimator, settings=SETTINGS[estimator]
    )
    before = children_cpu_seconds()
    rows = bench.run_spec(spec)
    seconds = (children_cpu_seconds() - before) / len(rows)
    values = defaultdict(list)
    truths = {}
    for row in rows:
        if row["status"] == "ok":
            values[row["source.task"]].append(float(row["value"]))
            truths[row["source.task"]] = float(row["truth"])
    return Column(truths, {task: statistics.mean(draws) for task, draws in values.items()}, seconds)


def run(bench: Bench) -> None:
    installed = bench.leaklab("plugins", "list")
    columns = {name: measure(bench, name) for name in SETTINGS if name in installed}
    auto, *others = columns.values()
    solved = bench.target(str(auto.count_solved()), auto.count_solved() == 40)
    close = bench.target(str(auto.count_close()), auto.count_close() >= 36)
    seconds = bench.target(f"{auto.cpu_seconds:.2f}", auto.cpu_seconds <= 1)
    summary: list[list[object]] = [
        ["Within 10% or 0.03", "", solved, *(column.count_solved() for column in others)],
        ["Within 3% or 0.01", "", close, *(column.count_close() for column in others)],
        ["CPU seconds a task", "", seconds, *(f"{column.cpu_seconds:.2f}" for column in others)],
    ]
    tasks: list[list[object]] = [
        [f"`{task}`", f"{truth:.3f}", *(column.cell(task) for column in columns.values())]
        for task, truth in auto.truths.items()
    ]
    print_table(["Task", "Truth", *(f"`{name}`" for name in columns)], summary + tasks)
