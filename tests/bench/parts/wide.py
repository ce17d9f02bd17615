"""auto and flow on wide sides: two published benchmarks, and how the time grows."""

import itertools
import statistics

import numpy as np
from accuracy import estimate
from harness import Bench, print_table
from laws import Array, Law, Random, pairs

# The best rival's value, read from the plot in cyz-ai/neural-MI-estimate-clean.
RIVALS = {"wrapped-64": 17.0, "mixture-64": 11.5, "student-64": 18.4, "spiral-64": 22.4}
LMI_ERROR = 0.38  # in bits, over the whole grid of ggdna/latent-mutual-information

SPEC = """
name = "wide"
seed = 2027
samples = {rows}
source = {{ use = "benchmark", task = "{task}" }}
estimator = {{ use = "{estimator}" }}
"""


def padded(columns: int, shared: int, bits: float) -> Law:
    """The law of Gowri et al. (2024): shared pairs, then half copies of those and half noise."""
    core = pairs(shared, shared, bits * float(np.log(2)))
    noise = (columns - shared) // 2

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        def widened(side: Array) -> Array:
            copies = side[:, random.integers(shared, size=columns - shared - noise)]
            return np.hstack([side, copies, random.normal(size=(rows, noise))])

        a, b = core.draw(random, rows)
        return widened(a), widened(b)

    return Law(draw, core.truth)


def grid_errors(bench: Bench) -> None:
    """Each of the grid's 15 widths twice, with its other two settings drawn at random."""
    random = np.random.default_rng(2027)
    errors = []
    for scale, multiple, _ in itertools.product((10, 100, 1000), range(1, 6), range(2)):
        law = padded(scale * multiple, int(random.integers(1, 10)), random.integers(10) * 2 / 9)
        value = estimate(bench, law, int(random.integers(10**6)), 2000)["value"]
        errors.append(abs(value - law.truth()) / np.log(2))
    mean = statistics.mean(errors)
    print_table(
        ["Points", "Mean error, bits", "Largest", "LMI's mean"],
        [
            [
                len(errors),
                bench.target(f"{mean:.3f}", mean < LMI_ERROR),
                f"{max(errors):.3f}",
                LMI_ERROR,
            ]
        ],
    )


def timed(
    bench: Bench, task: str, rows: int, estimator: str = "auto"
) -> tuple[float, float, float]:
    """The truth, the value and the seconds of the estimate alone, on one core."""
    spec = SPEC.format(rows=rows, task=task, estimator=estimator)
    (row,) = bench.run_spec(spec, "--jobs", "1")
    return float(row["truth"]), float(row["value"]), float(row["seconds"])


def strong_task(bench: Bench, name: str) -> list[str]:
    truth, value, seconds = timed(bench, f"strong/{name}", 10_000)
    _, by_flow, flow_seconds = timed(bench, f"strong/{name}", 10_000, "flow")
    nearer = abs(value - truth) <= abs(RIVALS[name] - truth)
    return [
        f"`strong/{name}`",
        f"{truth:.2f}",
        f"{RIVALS[name]}",
        bench.target(f"{value:.2f}", nearer),
        f"{seconds:.0f}",
        f"{by_flow:.2f}",
        bench.target(f"{flow_seconds:.0f}", flow_seconds <= 300),
    ]


def embedding(bench: Bench, name: str) -> list[str]:
    truth, value, seconds = timed(bench, f"embedding/{name}", 5000)
    return [
        f"`{name}`",
        f"{truth:.2f}",
        f"{value:.2f}",
        bench.target(f"{seconds:.1f}", seconds <= 20),
    ]


def growth(bench: Bench, small: tuple[int, int], large: tuple[int, int]) -> list[str]:
    first, second = (
        estimate(bench, padded(columns, 4, 2), 1, rows)["cpu_seconds"]
        for rows, columns in (small, large)
    )
    sizes = (f"{rows:,} × {columns:,}" for rows, columns in (small, large))
    ratio = bench.target(f"{second / first:.1f}×", second <= 15 * first)
    return [" → ".join(sizes), f"{first:.1f} → {second:.1f}", ratio]


def run(bench: Bench) -> None:
    grid_errors(bench)
    print_table(
        ["Task", "Truth", "Best rival", "`auto`", "Seconds", "`flow`", "Seconds (at most 300)"],
        (strong_task(bench, name) for name in RIVALS),
    )
    print_table(
        ["Embedding, 5,000 rows", "Truth", "`auto`", "Seconds (at most 20)"],
        (embedding(bench, name) for name in ("linear-768", "network-768")),
    )
    steps = [
        ((2000, 4), (20_000, 4)),
        ((2000, 200), (20_000, 200)),
        ((2000, 20), (2000, 200)),
        ((2000, 200), (2000, 2000)),
    ]
    print_table(
        ["Rows × columns a side", "CPU, s", "Growth (at most 15×)"],
        (growth(bench, *step) for step in steps),
    )
