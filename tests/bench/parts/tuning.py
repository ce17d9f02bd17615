"""Tuned noise at n = 100,000 against the exact optimum: how often within budget, and how useful."""

from collections.abc import Iterator

from harness import Bench, print_table

MEASURES_TIME = False
SEEDS = 5
BUDGETS = (0.5, 0.75, 1, 1.25)

# The utility of the least noise that meets each budget at rho = 0.97, by quadrature.
BEST_UTILITY = {
    ("gaussian", "sigma"): (0.5571, 0.8734, 1.2565, 1.8560),
    ("laplace", "scale"): (0.5748, 0.9063, 1.3074, 1.9243),
    ("uniform", "half_width"): (0.6628, 1.0141, 1.4215, 2.0315),
}

SPEC = """
samples = 100000
repeats = {seeds}
[source]
use = "gaussian"
rho = 0.97
[mechanism]
use = "{name}"
tune = {{ parameter = "{parameter}", max_leakage = {budgets} }}
[estimator]
use = "gaussian"
"""


def rows(bench: Bench) -> Iterator[list[str]]:
    for (name, parameter), best in BEST_UTILITY.items():
        spec = SPEC.format(seeds=SEEDS, name=name, parameter=parameter, budgets=list(BUDGETS))
        within: list[bool] = []
        kept: list[float] = []
        for row in bench.run_spec(spec):
            budget, truth = float(row["mechanism.max_leakage"]), float(row["truth"])
            if row["metric"] == "leakage":
                within.append(row["mechanism.budget"] == "met" and truth <= budget)
            elif row["metric"] == "utility":
                kept.append(truth / best[BUDGETS.index(budget)])
        yield [
            f"`{name}`",
            bench.target(f"{sum(within)} of {len(within)}", sum(within) >= 0.95 * len(within)),
            f"{sum(kept) / len(kept):.1%}",
            bench.target(f"{min(kept):.1%}", min(kept) >= 0.93),
        ]


def run(bench: Bench) -> None:
    print_table(
        ["Noise", "Within budget (95%)", "Utility kept, mean", "Least (at least 93%)"], rows(bench)
    )
