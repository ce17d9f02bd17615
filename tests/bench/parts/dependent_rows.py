"""Tests, values, intervals and warnings on series and on many rows a person."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from estimator_timing import Array
from harness import Bench, print_table
from scipy.signal import lfilter

MEASURES_TIME = False
DRAWS, LINKED_DRAWS, PERMUTATIONS = 400, 100, 19
CORRELATION = 0.7
NATS = -0.5 * np.log1p(-(CORRELATION**2))

Random: TypeAlias = np.random.Generator
Columns = dict[str, Array]


def series(random: Random, rows: int, memory: float = 0.95) -> Array:
    noise = random.standard_normal(rows + 500) * np.sqrt(1 - memory**2)
    return np.asarray(lfilter([1], [1, -memory], noise)[500:])


def visits(random: Random, person: Array, shared: float) -> Array:
    own = random.standard_normal(int(person.max()) + 1)[person.astype(int)]
    return np.asarray(
        np.sqrt(shared) * own + np.sqrt(1 - shared) * random.standard_normal(len(own))
    )


def pair(first: Array, other: Array, link: float) -> Columns:
    return {"a": first, "b": link * first + np.sqrt(1 - link**2) * other}


def two_series(rows: int) -> Callable[[Random, float], Columns]:
    return lambda random, link: pair(series(random, rows), series(random, rows), link)


def people(shared: float, equal: bool = True) -> Callable[[Random, float], Columns]:
    def draw(random: Random, link: float) -> Columns:
        person = np.repeat(np.arange(50.0), 20 if equal else random.integers(1, 40, 50))
        sides = (visits(random, person, shared) for _ in range(2))
        return pair(next(sides), next(sides), link) | {"person": person}

    return draw


def common_cause(random: Random, link: float) -> Columns:
    cause = series(random, 1000)
    sides = two_series(1000)(random, link)
    return {name: side + cause for name, side in sides.items()} | {"c": cause}


def personal_cause(random: Random, link: float) -> Columns:
    columns = people(0.9)(random, link)
    cause = visits(random, columns["person"], 1)
    return columns | {"a": columns["a"] + cause, "b": columns["b"] + cause, "c": cause}


def driven(random: Random, link: float) -> Columns:
    """Given its past, b's news has that correlation with the last a, which is white."""
    source = random.standard_normal(1000)
    news = pair(np.roll(source, 1), random.standard_normal(1000), link)["b"]
    return {"a": source, "b": lfilter([1], [1, -0.95], news)}


def backwards(random: Random, _: float) -> Columns:
    driver = series(random, 1000)
    follower = lfilter([1], [1, -0.8], np.roll(driver, 1) + random.standard_normal(1000))
    return {"a": follower, "b": driver}


@dataclass(frozen=True)
class Law:
    name: str
    draw: Callable[[Random, float], Columns]
    command: str
    linked: bool = True


MI, TRANSFER = "mi --a a --b b", "transfer --from a --to b"
LAWS = [
    Law("AR(1) at 0.95, 2,000 rows", two_series(2000), f"{MI} --serial"),
    Law("the same, 500 rows", two_series(500), f"{MI} --serial"),
    Law("the same, given a common cause", common_cause, f"{MI} --serial --given c"),
    Law("50 people × 20 rows, 99% between people", people(0.99), f"{MI} --group person"),
    Law("the same, 40% between people", people(0.4), f"{MI} --group person"),
    Law("50 people × 1 to 39 rows, 80%", people(0.8, equal=False), f"{MI} --group person"),
    Law("50 × 20, 90%, given a trait of each", personal_cause, f"{MI} --group person --given c"),
    Law("transfer, two AR(1) at 0.95", two_series(1000), TRANSFER, linked=False),
    Law("transfer, against the coupling", backwards, TRANSFER, linked=False),
    Law("transfer, from white noise", driven, TRANSFER),
]


def ask(bench: Bench, columns: Columns, command: str, *options: object) -> dict[str, Any]:
    table = bench.write_csv("rows.csv", {name: side.tolist() for name, side in columns.items()})
    return dict(json.loads(bench.leaklab(*command.split(), table, "--json", "--jobs", 1, *options)))


def row(bench: Bench, law: Law, estimator: str, draws: int) -> list[str]:
    def answers(link: float, count: int) -> list[dict[str, Any]]:
        options = ("--estimator", estimator, "--permutations", PERMUTATIONS, "--seed")
        tables = (law.draw(np.random.default_rng([7, seed]), link) for seed in range(count))
        return [ask(bench, one, law.command, *options, seed) for seed, one in enumerate(tables)]

    def holds(found: list[dict[str, Any]], truth: float) -> str:
        return f"{np.mean([one['low'] <= truth <= one['high'] for one in found]):.0%}"

    nulls = answers(0, draws)
    level = np.mean([one["p_value"] <= 0.05 for one in nulls])
    cells = [law.name, f"`{estimator}`", bench.target(f"{level:.1%}", level <= 0.08)]
    cells.append(f"{np.mean([one['low'] <= 0 for one in nulls]):.0%}")
    if not law.linked:
        return [*cells, "", "", "", ""]
    links = answers(CORRELATION, min(draws, LINKED_DRAWS))
    return [
        *cells,
        f"{np.mean([one['p_value'] <= 0.05 for one in links]):.0%}",
        f"{np.mean([one['value'] for one in links]):.3f}",
        holds(links, NATS),
        f"{np.median([one['high'] - one['low'] for one in links]):.2f}",
    ]


def sorted_by(name: str) -> Callable[[Random, float], Columns]:
    def draw(random: Random, _: float) -> Columns:
        cause, first, second = random.standard_normal((3, 1000))
        columns = {"a": cause + 0.2 * first, "b": cause + 0.2 * second, "c": cause}
        return {key: side[np.argsort(columns[name])] for key, side in columns.items()}

    return draw


UNDECLARED: dict[str, Callable[[Random, float], Columns]] = {
    "independent rows": lambda random, link: pair(
        random.standard_normal(200), random.standard_normal(200), link
    ),
    "sorted by one side": sorted_by("a"),
    "sorted by a cause of both": sorted_by("c"),
    "AR(1) at 0.95, 500 rows": two_series(500),
    "50 people × 20 rows, 40%": people(0.4),
}


def warned(bench: Bench, draw: Callable[[Random, float], Columns]) -> str:
    tables = (draw(np.random.default_rng([8, seed]), 0) for seed in range(LINKED_DRAWS))
    found = (ask(bench, table, MI, "--estimator", "gaussian")["warnings"] for table in tables)
    return f"{np.mean([any('--serial' in text for text in texts) for texts in found]):.0%}"


def run(bench: Bench) -> None:
    cases = [(law, "ksg") for law in LAWS] + [(LAWS[i], "gaussian") for i in (0, 3, 4)]
    null, linked = (
        ["Nulls rejected", "Consistent with 0"],
        ["Links found", "Mean", "Holds", "Width"],
    )
    print_table(["Rows", "By", *null, *linked], (row(bench, *case, DRAWS) for case in cases))
    print_table(
        ["Undeclared", "Warned"], ([name, warned(bench, law)] for name, law in UNDECLARED.items())
    )
