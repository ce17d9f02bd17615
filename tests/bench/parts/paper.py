"""Figures 3, 7 and 8 of Wu, Tang, Dang and Chen at their settings; 4 to 6 plot the same settings."""

from collections.abc import Iterator

import h5py
from harness import ROOT, Bench, print_table

Rows = list[dict[str, str]]


def run_figure(bench: Bench, number: int) -> Rows:
    return bench.run_spec((ROOT / "experiments" / "paper" / f"figure-{number}.toml").read_text())


def calibration(bench: Bench) -> Iterator[list[str]]:
    rows = [row for row in run_figure(bench, 3) if row["metric"] == "leakage"]
    with h5py.File(bench.scratch / "results.h5") as results:
        for row in rows:
            truth = {"sign": 0.658734, "literal": 0.895880}[row["source"]]
            curve = results["curves"][row["cell"]]["leakage.validation"][:]
            last_miss = max((epoch for epoch, nats in curve if abs(nats - truth) > 0.02), default=0)
            value = float(row["value"])
            yield [
                row["source"],
                f"{truth:.4f}",
                bench.target(f"{value:.4f}", abs(value - truth) <= 0.02),
                f"{last_miss + 1:.0f}" if last_miss < curve[-1][0] else "never",
            ]


def trade_off(bench: Bench, number: int) -> Iterator[list[str]]:
    keys = ("max_leakage", "sigma", "scale", "mean")
    points: dict[tuple[str, ...], dict[str, dict[str, str]]] = {}
    for row in run_figure(bench, number):
        settings = (row.get(f"mechanism.{key}", "")[:6] for key in keys)
        points.setdefault((row["mechanism"], *settings), {})[row["metric"]] = row
    for (label, budget, sigma, scale, mean), metrics in points.items():
        leakage, high = float(metrics["leakage"]["value"]), float(metrics["leakage"]["high"])
        yield [
            label,
            budget,
            sigma or scale,
            mean,
            bench.target(f"{leakage:.3f} ({high:.3f})", not budget or high <= float(budget)),
            f"{float(metrics['utility']['value']):.3f}",
            f"{float(metrics['relative_squared']['value']):.3f}",
        ]


def run(bench: Bench) -> None:
    print_table(
        ["Figure 3", "Truth", "`mine`, unseen rows", "Validation within 0.02 from epoch"],
        calibration(bench),
    )
    for number in (7, 8):
        settings = [f"Figure {number}", "Budget", "Noise", "Mean"]
        print_table(
            [*settings, "Leakage (upper end)", "Utility", "Unexplained variance"],
            trade_off(bench, number),
        )
