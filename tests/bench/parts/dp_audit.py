"""The auditor: how close it comes, how rarely it accuses wrongly, and how fast it catches faults."""

import json
import statistics
import subprocess

from harness import BUILD, PROGRAM, Bench, children_cpu_seconds, print_table

SEEDS = 200
FAULTS = {
    "bounded": "uniform noise from −3 to 3",
    "one_sided": "one-sided noise",
    "small_scale": "Laplace noise of 0.8 times the scale",
    "gaussian": "Gaussian noise of the Laplace variance",
    "rare_leak": "the exact answer plus a half, once in 1,000",
    "exact_zero": "a count of zero left exact",
    "unshared_budget": "several answers, each with the whole ε",
    "shared_noise": "one noise shared by several answers",
    "noisy_max_value": "the noisy maximum's value",
    "sparse_vector": "sparse vector with no noise on the queries",
    "floating_point": "floating-point Laplace noise, with `--bits`",
}


def bounds(bench: Bench, mechanism: str, epsilon: float, draws: int, repeats: int) -> list[float]:
    rows = bench.run_spec(
        f"name = 'audit'\nrepeats = {repeats}\nsamples = {2 * draws}\n"
        "[source]\nuse = 'neighbours'\n"
        f"[mechanism]\nuse = '{mechanism}'\nepsilon = {epsilon}\n"
        "[measure]\nuse = 'dp_audit'\n"
    )
    return [float(row["value"]) for row in rows if row["metric"] == "epsilon_lower"]


def judge(bench: Bench, mechanism: str, epsilon: float) -> list[str]:
    shares = [bound / epsilon for bound in bounds(bench, mechanism, epsilon, 1_000_000, 10)]
    accused = sum(bound > epsilon for bound in bounds(bench, mechanism, epsilon, 20_000, SEEDS))
    return [
        f"`{mechanism}`",
        f"{epsilon:g}",
        f"{statistics.mean(shares):.3f}",
        bench.target(f"{min(shares):.3f}", min(shares) >= (0.85 if epsilon == 0.1 else 0.9)),
        bench.target(f"{accused} of {SEEDS}", accused <= 0.05 * SEEDS),
    ]


def catch(bench: Bench, fault: str) -> list[str]:
    command = [str(PROGRAM), "audit", "broken", "--set", f"fault={fault}", "--json"]
    command += ["--plugin-path", str(BUILD / "test-plugins")]
    command += ["--bits"] if fault == "floating_point" else []
    start = children_cpu_seconds()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = children_cpu_seconds() - start
    return [
        FAULTS[fault],
        bench.target(f"{json.loads(done.stdout)['epsilon_lower']:.2f}", done.returncode == 1),
        bench.target(f"{seconds:.2f}", seconds < 10),
    ]


def run(bench: Bench) -> None:
    print_table(
        ["Mechanism", "ε", "Bound / ε, mean", "Least", "Accused (at most 5%)"],
        (judge(bench, name, eps) for name in ("geometric", "laplace") for eps in (0.1, 0.5, 1)),
    )
    print_table(
        ["Fault", "ε at least (claim: 1)", "CPU, s (under 10)"],
        (catch(bench, fault) for fault in FAULTS),
    )
