"""Figures 3 to 8 of Wu, Tang, Dang and Chen at their settings, beside the exact values."""

import shutil
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

import h5py
import numpy as np
from harness import ROOT, Bench, print_table
from noisy_laws import Array

MEASURES_TIME = False
TRUTHS = {
    "sign": ("`sign`: sign(S) + noise", 0.658734),
    "literal": ("`literal`: S + noise", 0.895880),
}
# At rho = 0.97, by quadrature: the utility of the least plain noise that meets each budget.
PLAIN_UTILITY = {
    "gaussian": {0.5: 0.5571, 0.75: 0.8734, 1.0: 1.2565, 1.25: 1.8560},
    "laplace": {0.5: 0.5748, 0.75: 0.9063, 1.0: 1.3074, 1.25: 1.9243},
}
MOST_ERROR, MOST_WANDER, LEAST_SHARE = 0.01, 0.05, 0.97


@dataclass
class Point:
    """The repeats of one source and mechanism: rows of the export by metric, and curves by name."""

    rows: dict[str, list[dict[str, str]]] = field(default_factory=lambda: defaultdict(list))
    curves: dict[str, list[Array]] = field(default_factory=lambda: defaultdict(list))

    def setting(self, key: str) -> str:
        return self.rows["leakage"][0].get(key, "")

    def values(self, metric: str, part: str = "value") -> list[float]:
        rows = sorted(self.rows[metric], key=lambda row: int(row["repeat"]))
        return [float(row[part]) for row in rows]

    def mean(self, metric: str) -> float:
        return fmean(self.values(metric))

    def budget(self) -> float:
        return float(self.setting("mechanism.max_leakage"))


def run_figure(bench: Bench, number: int) -> list[Point]:
    spec = (ROOT / "experiments" / "paper" / f"figure-{number}.toml").read_text()
    points: dict[tuple[str, ...], Point] = defaultdict(Point)
    rows = bench.run_spec(spec)
    results = bench.scratch / "results.h5"
    with h5py.File(results) as stored:
        for row in rows:
            swept = ["max_leakage"] + ([] if row.get("mechanism.tuned") else ["sigma", "mean"])
            settings = (row.get(f"mechanism.{key}", "") for key in swept)
            point = points[row["source"], row["mechanism"], *settings]
            point.rows[row["metric"]].append(row)
            if row["metric"] == "leakage":
                for name, curve in stored.get(f"curves/{row['cell']}", {}).items():
                    point.curves[name].append(curve[:, 1])
    if bench.pictures:
        figures = bench.scratch / f"figure-{number}"
        bench.leaklab("report", results, "--figures", figures)
        opening = tomllib.loads(spec)["report"]["plot"]
        shutil.copy(figures / f"{opening}.svg", bench.pictures / f"figure-{number}.svg")
    return list(points.values())


def by_budget(points: list[Point], label: str) -> dict[float, Point]:
    return {point.budget(): point for point in points if point.setting("mechanism") == label}


def highest_leakage(bench: Bench, *points: Point) -> str:
    high = max(end for point in points for end in point.values("leakage", "high"))
    return bench.target(f"{high:.3f}", high <= points[0].budget())


def settling(bench: Bench, point: Point) -> list[str]:
    """The level of the utility over the last fifth of the epochs, and its widest range there."""
    ends = [curve[-len(curve) // 5 :] for curve in point.curves["fit.utility"]]
    wander = max(np.ptp(end) for end in ends)
    return [f"{np.mean(ends):.3f}", bench.target(f"{wander:.3f}", bool(wander <= MOST_WANDER))]


def figure_3(bench: Bench) -> Iterator[list[str]]:
    for point in run_figure(bench, 3):
        name, truth = TRUTHS[point.setting("source")]
        values = point.values("leakage")
        error = max(abs(value - truth) for value in values)
        curve = np.mean(point.curves["leakage.validation"], axis=0)
        last_miss = max(np.flatnonzero(abs(curve - truth) > 2 * MOST_ERROR), default=-1)
        yield [
            name,
            f"{truth:.6f}",
            ", ".join(f"{value:.4f}" for value in values),
            bench.target(f"{error:.4f}", error <= MOST_ERROR),
            str(last_miss + 2) if last_miss + 1 < len(curve) else "never",
        ]


def figure_4(bench: Bench) -> Iterator[list[str]]:
    for budget, point in by_budget(run_figure(bench, 4), "neural_funnel").items():
        yield [f"{budget:g}", f"{PLAIN_UTILITY['gaussian'][budget]:.4f}", *settling(bench, point)]


def figure_5(bench: Bench) -> Iterator[list[str]]:
    points = run_figure(bench, 5)
    for budget, learned in by_budget(points, "neural_funnel").items():
        tuned = by_budget(points, "gaussian")[budget]
        share = learned.mean("utility") / tuned.mean("utility")
        least = min(np.divide(learned.values("utility"), tuned.values("utility")))
        yield [
            f"{budget:g}",
            f"{PLAIN_UTILITY['gaussian'][budget]:.4f}",
            *(f"{point.mean('utility'):.3f}" for point in (tuned, learned)),
            bench.target(f"{share:.1%}", share >= LEAST_SHARE),
            f"{least:.1%}",
            highest_leakage(bench, learned),
            ", ".join(f"{point.mean('relative_squared'):.3f}" for point in (tuned, learned)),
        ]


def figure_6(bench: Bench) -> Iterator[list[str]]:
    for point in run_figure(bench, 6):
        noise = point.setting("mechanism.noise")
        yield [
            f"`{noise}`",
            f"{PLAIN_UTILITY[noise][point.budget()]:.4f}",
            *settling(bench, point),
            f"{point.mean('utility'):.3f}",
            highest_leakage(bench, point),
        ]


def figure_7(bench: Bench) -> Iterator[list[str]]:
    points = run_figure(bench, 7)
    for budget in PLAIN_UTILITY["gaussian"]:
        tuned, learned = (
            [by_budget(points, prefix + noise)[budget] for noise in PLAIN_UTILITY]
            for prefix in ("", "funnel-")
        )
        yield [
            f"{budget:g}",
            ", ".join(f"{utilities[budget]:.4f}" for utilities in PLAIN_UTILITY.values()),
            *(", ".join(f"{one.mean('utility'):.3f}" for one in pair) for pair in (tuned, learned)),
            highest_leakage(bench, *learned),
        ]


def figure_8(bench: Bench) -> Iterator[list[str]]:
    metrics = ("leakage", "utility")
    for point in run_figure(bench, 8):
        truths = [point.rows[metric][0]["truth"] for metric in metrics]
        yield [
            f"`{point.setting('mechanism')}`",
            point.setting("mechanism.sigma"),
            point.setting("mechanism.mean"),
            ", ".join(f"{float(truth):.4f}" for truth in truths if truth),
            ", ".join(f"{point.mean(metric):.3f}" for metric in metrics),
        ]


def run(bench: Bench) -> None:
    plain, leakage = "Plain noise, exact", "Funnel's leakage, at most"
    curve = ["Curve's last fifth", f"Its range (at most {MOST_WANDER})"]
    error = f"Largest error (at most {MOST_ERROR})"
    print_table(["Y", "Exact", "`mine`", error, "Within 0.02 from epoch"], figure_3(bench))
    print_table(["Budget", plain, *curve], figure_4(bench))
    shares = [f"Funnel / tuned (at least {LEAST_SHARE:.0%})", "Least seed"]
    unexplained = "Unexplained variance: tuned, funnel"
    print_table(
        ["Budget", plain, "Tuned", "Funnel", *shares, leakage, unexplained], figure_5(bench)
    )
    print_table(["Noise", plain, *curve, "Funnel", leakage], figure_6(bench))
    print_table(
        ["Budget", f"{plain}: Gaussian, Laplace", "Tuned", "Funnel", leakage], figure_7(bench)
    )
    print_table(["Mechanism", "σ", "Mean", "Exact leakage, utility", "Measured"], figure_8(bench))
