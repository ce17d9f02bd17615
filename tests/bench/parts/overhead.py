"""The host's own cost on grids of 10,000 and 100,000 trivial cells."""

from harness import PROGRAM, Bench, print_table, seconds_and_peak

SPEC = """
samples = 2
repeats = {repeats}
[source]
use = "gaussian"
rho = {{ from = 0, to = 0.9, steps = {points} }}
[measure]
use = "distortion"
"""


def timed_run(bench: Bench, name: str) -> tuple[float, float]:
    spec = bench.scratch / f"{name}.toml"
    return seconds_and_peak(PROGRAM, "run", spec, "--out", spec.with_suffix(".h5"))


def grid_row(bench: Bench, repeats: int) -> list[str]:
    names = {cells: f"grid-{cells}-{repeats}" for cells in (10_000, 100_000)}
    for cells, name in names.items():
        text = SPEC.format(repeats=repeats, points=cells // repeats)
        (bench.scratch / f"{name}.toml").write_text(text)
    small, _ = timed_run(bench, names[10_000])
    large, peak = timed_run(bench, names[100_000])
    rerun, rerun_peak = timed_run(bench, names[100_000])
    peak = max(peak, rerun_peak)
    return [
        f"{100_000 // repeats:,} points × {repeats:,}",
        bench.target(f"{large / 100:.3f}", large < 100),
        bench.target(f"{large / small:.1f}×", large <= 12 * small),
        bench.target(f"{peak:.0f}", peak < 300),
        bench.target(f"{rerun:.1f}", rerun < 3),
    ]


def run(bench: Bench) -> None:
    print_table(
        [
            "100,000 cells as",
            "ms a cell (under 1)",
            "Against 10,000 (at most 12×)",
            "Peak, MB (under 300)",
            "Rerun, s (under 3)",
        ],
        (grid_row(bench, repeats) for repeats in (1000, 1)),
    )
