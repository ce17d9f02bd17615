"""CPU time of `leaklab release` at ten times the categories, or ten times the columns."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import PROGRAM, Bench, execute, print_table

MOST_GROWTH = 15
ROWS_A_LEVEL = 3
WIDE_ROWS = 5000
# Above ln 2, so that the binary secret meets it: the check is timed, and not its verdict.
BUDGET = ("--max-leakage", "0.7")

Columns = dict[str, Iterable[object]]


@dataclass(frozen=True)
class Case:
    mechanism: str
    what: str  # grows: the "levels" of one column, or columns of "numbers" or "categories"
    size: int
    remark: str = ""
    settings: Callable[[int], str] = lambda _: ""

    @property
    def label(self) -> str:
        return f"`{self.mechanism}` {self.remark}".strip()


def many_levels(levels: int) -> Columns:
    """One column in which every category occurs, and whose parity tells a little of the secret."""
    random = np.random.default_rng(levels)
    codes = random.permutation(ROWS_A_LEVEL * levels) % levels
    secret = (codes + (random.random(len(codes)) < 0.3)) % 2
    return {"s": np.where(secret, "yes", "no"), "c0": np.char.add("v", codes.astype(str))}


def many_columns(columns: int, categorical: bool) -> Columns:
    random = np.random.default_rng(columns)
    secret = random.random(WIDE_ROWS) < 0.5
    values = random.standard_normal((columns, WIDE_ROWS))
    values[0] += secret
    cells = (
        np.array(list("abc"))[np.digitize(values, [-0.5, 0.5])] if categorical else values.round(3)
    )
    return {"s": np.where(secret, "yes", "no")} | {f"c{i}": cells[i] for i in range(columns)}


def table_of(bench: Bench, what: str, size: int) -> Path:
    name = f"{what}-{size}.csv"
    if (bench.scratch / name).exists():
        return bench.scratch / name
    columns = many_levels(size) if what == "levels" else many_columns(size, what == "categories")
    return bench.write_csv(name, columns)


def release_seconds(bench: Bench, case: Case, size: int, *options: str) -> float:
    """The least of three runs, or of as many as start within five seconds."""
    spec, out = bench.scratch / "growth.toml", bench.scratch / "released.csv"
    table = table_of(bench, case.what, size)
    spec.write_text(
        f'[source]\nuse = "table"\npath = "{table}"\nsecret = ["s"]\n'
        f'[mechanism]\nuse = "{case.mechanism}"\n{case.settings(size)}\n'
    )
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        out.unlink(missing_ok=True)
        command = (PROGRAM, "release", spec, "--out", out, *options)
        times.append(execute(*command, one_core=True).cpu_seconds)
    return min(times)


def growth(bench: Bench, case: Case) -> list[str]:
    sizes = (case.size, 10 * case.size)
    what = case.what if case.what == "levels" else f"columns of {case.what}"
    row = [case.label, f"{sizes[0]:,} → {sizes[1]:,} {what}"]
    for options in ((), BUDGET):
        small, large = (release_seconds(bench, case, size, *options) for size in sizes)
        ratio = bench.target(f"{large / small:.1f}×", large <= MOST_GROWTH * small)
        row.append(f"{small:.2f} → {large:.2f}, {ratio}")
    return row


def declared_categories(levels: int) -> str:
    return f"categories = {{ c0 = {json.dumps([f'v{code}' for code in range(levels)])} }}"


def declared_bounds(columns: int) -> str:
    bounds = ", ".join(f"c{i} = [-4, 4]" for i in range(columns))
    return f"epsilon = 1\nbounds = {{ {bounds} }}"


def cases() -> Iterator[Case]:
    response, grouping = "randomized_response", ("generalize", "merge_funnel", "optimal_funnel")
    for levels in (1000, 3000):
        for name in (response, *grouping):
            yield Case(name, "levels", levels)
        yield Case(response, "levels", levels, "with `categories`", declared_categories)
    noises = ("laplace", "gaussian", "uniform", "geometric", "discrete_gaussian", "exponential")
    for name in (*noises, *grouping):
        yield Case(name, "numbers", 100)
    yield Case("laplace", "numbers", 100, "with `bounds`", declared_bounds)
    yield Case("laplace", "numbers", 100, "on one column", lambda _: 'columns = ["c0"]')
    for name in (response, "generalize"):
        yield Case(name, "categories", 100)


def run(bench: Bench) -> None:
    header = ["Mechanism", "Size", f"CPU, s (at most {MOST_GROWTH}×)", "With `--max-leakage`"]
    print_table(header, (growth(bench, case) for case in cases()))
