"""`leaklab mi` on a 10,000-row CSV beside pandas with scikit-learn, from start to exit."""

import json
import sys

from estimator_timing import gaussian_pair
from harness import PROGRAM, Bench, Finished, execute, print_table

PEER = """
import sys
import pandas
from sklearn.feature_selection import mutual_info_regression
table = pandas.read_csv(sys.argv[1])
print(mutual_info_regression(table[["a"]], table["b"], random_state=1)[0])
"""


def quickest(*command: object) -> Finished:
    runs = (execute(*command, one_core=True) for _ in range(7))
    return min(runs, key=lambda finished: finished.cpu_seconds)


def run(bench: Bench) -> None:
    a, b = gaussian_pair(10_000, 1)
    table = bench.write_csv("pair.csv", {"a": a[:, 0], "b": b[:, 0]})
    options = ["--a", "a", "--b", "b", "--estimator", "ksg", "--set", "interval=false", "--json"]
    ours = quickest(PROGRAM, "mi", table, *options)
    peer = quickest(sys.executable, "-c", PEER, table)
    ratio = peer.cpu_seconds / ours.cpu_seconds
    gap = abs(json.loads(ours.stdout)["value"] - float(peer.stdout))
    row = [
        f"{ours.cpu_seconds * 1e3:.1f}",
        f"{peer.cpu_seconds * 1e3:.0f}",
        f"{ratio:.0f}×",
        bench.target("30×", ratio >= 30),
        bench.target(f"{gap:.0e}", gap < 1e-5),
    ]
    print_table(["`mi`, CPU ms", "Peer, CPU ms", "Faster", "Target", "Estimates differ by"], [row])
