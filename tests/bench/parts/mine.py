"""The neural estimators: a training step beside plain PyTorch, accuracy, and intervals."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from estimator_timing import Array, gaussian_pair
from harness import PROGRAM, Bench, execute, print_table

ESTIMATORS = ("mine", "nwj", "infonce", "smile")
# Each of two folds has 25,000 rows to learn from, and sets 5,000 of them aside for validation.
ROWS, FOLDS, TRAINING_ROWS = 50_000, 2, 20_000
RUNS = 3


def pytorch_step_seconds(a: Array, b: Array, batch: int, epochs: int) -> float:
    """The same network, bound, moving average and optimiser, with no validation."""
    torch.set_num_threads(1)
    torch.manual_seed(1)
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    critic = torch.nn.Sequential(linear(2, 64), relu(), linear(64, 64), relu(), linear(64, 1))
    optimiser = torch.optim.Adam(critic.parameters(), lr=0.002)
    left, right = (torch.tensor(side[:TRAINING_ROWS], dtype=torch.float32) for side in (a, b))
    average, epoch_steps = 1.0, TRAINING_ROWS // batch
    start = time.process_time()
    for _ in range(epochs):
        for rows in torch.randperm(TRAINING_ROWS)[: epoch_steps * batch].view(epoch_steps, batch):
            x, y = left[rows], right[rows]
            joint = critic(torch.cat([x, y], dim=1)).mean()
            marginal = critic(torch.cat([x, y.roll(1, 0)], dim=1)).exp().mean()
            average = 0.99 * average + 0.01 * marginal.item()
            optimiser.zero_grad()
            (marginal / average - joint).backward()
            optimiser.step()
    return (time.process_time() - start) / (epochs * epoch_steps)


def our_step_seconds(table: Path, batch: int, epochs: int, fused: bool) -> float:
    """What more epochs add to the whole command's CPU time, so validation is counted."""

    def seconds(count: int) -> float:
        settings = {"batch": batch, "epochs": count, "folds": FOLDS, "patience": 0, "fused": fused}
        options = [f"--set={key}={str(value).lower()}" for key, value in settings.items()]
        command = (PROGRAM, "mi", table, "--a", "a", "--b", "b", "--estimator", "mine", *options)
        return min(execute(*command, one_core=True).cpu_seconds for _ in range(RUNS))

    return (seconds(1 + epochs) - seconds(1)) / (FOLDS * epochs * (TRAINING_ROWS // batch))


def speed(bench: Bench) -> Iterator[list[str]]:
    a, b = gaussian_pair(ROWS, 1)
    table = bench.write_csv("pair.csv", {"a": a[:, 0], "b": b[:, 0]})
    for batch, least_ratio in ((256, 4), (20_000, 2)):
        peer = min(pytorch_step_seconds(a, b, batch, 20) for _ in range(RUNS))
        fused = our_step_seconds(table, batch, 60, fused=True)
        autograd = our_step_seconds(table, batch, 15, fused=False)
        yield [
            f"{batch:,}",
            *(f"{1000 * seconds:.2f}" for seconds in (fused, autograd, peer)),
            f"{peer / fused:.1f}×",
            bench.target(f"{least_ratio}×", peer / fused >= least_ratio),
        ]


def estimates(
    bench: Bench, source: str, names: tuple[str, ...], rows: int, repeats: int
) -> list[dict[str, str]]:
    entries = "".join(f'[[estimator]]\nuse = "{name}"\n' for name in names)
    head = f'name = "neural"\nrepeats = {repeats}\nsamples = {rows}\n'
    return bench.run_spec(f"{head}source = {{ {source} }}\n{entries}")


def accuracy(bench: Bench) -> Iterator[list[str]]:
    laws = [
        ("independent", 'use = "gaussian", rho = 0', 1),
        ("ρ = 0.8", 'use = "gaussian", rho = 0.8', 5),
        ("ρ = 0.8, 5×5", 'use = "gaussian", rho = 0.8, dim = 5', 1),
        ("ρ = 0.8, 15×15", 'use = "gaussian", rho = 0.8, dim = 15', 1),
        ("`pairs-25`", 'use = "benchmark", task = "pairs-25"', 1),
        ("`student-3-2`", 'use = "benchmark", task = "student-3-2"', 1),
        ("`spiral-pairs-5`", 'use = "benchmark", task = "spiral-pairs-5"', 1),
    ]
    for label, source, repeats in laws:
        rows = estimates(bench, source, ESTIMATORS, 10_000, repeats)
        truth = float(rows[0]["truth"])
        cells = [label, f"{truth:.3f}"]
        for name in ESTIMATORS:
            own = [row for row in rows if row["method"] == name]
            mean = statistics.mean(float(row["value"]) for row in own)
            seconds = statistics.mean(float(row["seconds"]) for row in own)
            held_to_target = (name, label) == ("mine", "ρ = 0.8")
            text = f"{mean:.3f} ({seconds:.1f} s)"
            cells.append(bench.target(text, not held_to_target or abs(mean - truth) <= 0.03))
        yield cells


def coverage(bench: Bench) -> Iterator[list[str]]:
    for rho in (0.3, 0.8):
        rows = estimates(bench, f'use = "gaussian", rho = {rho}', ("mine",), 2000, 40)
        truth = float(rows[0]["truth"])
        values = [float(row["value"]) for row in rows]
        held = sum(float(row["low"]) <= truth <= float(row["high"]) for row in rows)
        width = statistics.mean(float(row["high"]) - float(row["low"]) for row in rows)
        yield [
            str(rho),
            f"{statistics.mean(values) - truth:+.4f}",
            f"{held} of {len(rows)}",
            f"{width / statistics.stdev(values):.1f}",
        ]


def run(bench: Bench) -> None:
    print_table(
        ["Batch", "`mine`, ms a step", "`fused = false`", "PyTorch", "Faster", "Target"],
        speed(bench),
    )
    print_table(["n = 10,000", "Truth", *(f"`{name}`" for name in ESTIMATORS)], accuracy(bench))
    print_table(
        ["`mine`, n = 2,000, ρ", "Bias", "Interval holds the truth", "Width / spread"],
        coverage(bench),
    )
