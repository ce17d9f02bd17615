"""A fair tree in the manner of FARE (Jovanović, Balunović, Dimitrov and Vechev 2023).

Its leaves are the release. It grows best first by (1 - gamma) Gini(target) + gamma (1/2 -
Gini(secret)), so that a leaf is pure in the target and mixed in the secret.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
FEWEST_ROWS = 100


@dataclass(frozen=True)
class Rows:
    codes: Array  # [column][row]; a number is coded by its rank among the values
    categorical: list[bool]
    target: Array
    secret: Array

    @staticmethod
    def of(table: pd.DataFrame, target: str, secret: str) -> "Rows":
        coded = {name: pd.factorize(table[name], sort=True)[0] for name in table}
        data = [name for name in table if name not in (target, secret)]
        kinds = [not pd.api.types.is_numeric_dtype(table[name]) for name in data]
        return Rows(np.array([coded[name] for name in data]), kinds, coded[target], coded[secret])


def impurity(sums: Array, gamma: float) -> Any:
    """Times the rows. `sums` has the rows, and their ones in the target and in the secret."""
    rows = np.maximum(sums[0], 1)
    target, secret = 2 * sums[1:] / rows * (1 - sums[1:] / rows)
    return sums[0] * ((1 - gamma) * target + gamma * (0.5 - secret))


def orders(sums: Array, categorical: bool) -> Iterator[Array]:
    """Categories go by their target rate: among all, and within 2 or 4 bands of the secret's."""
    present = np.flatnonzero(sums[0])
    if not categorical:
        yield present
        return
    target, secret = sums[1:, present] / sums[0, present]
    for bands in (1, 2, 4):
        place = np.zeros(len(present))
        for band in np.array_split(np.argsort(secret), min(bands, len(present))):
            place[band[np.argsort(target[band])]] = (np.arange(len(band)) + 0.5) / len(band)
        yield present[np.argsort(place, kind="stable")]


def best_split(rows: Rows, members: Array, gamma: float) -> tuple[float, Array]:
    """The gain, and for every row of the table whether it would go left."""
    best = (0.0, np.zeros(0, bool))
    labels = (None, rows.target[members], rows.secret[members])
    for codes, categorical in zip(rows.codes, rows.categorical, strict=True):
        sums = np.array([np.bincount(codes[members], weights) for weights in labels], float)
        whole = sums.sum(axis=1, keepdims=True)
        for order in orders(sums, categorical):
            left = sums[:, order].cumsum(axis=1)
            gains = impurity(whole, gamma) - impurity(left, gamma) - impurity(whole - left, gamma)
            gains[np.minimum(left[0], whole[0] - left[0]) < FEWEST_ROWS] = 0
            if gains[cut := int(gains.argmax())] > best[0]:
                side = np.isin(codes, order[: cut + 1]) if categorical else codes <= order[cut]
                best = (float(gains[cut]), side)
    return best


def grow(rows: Rows, training: Array, gamma: float, most_leaves: int) -> Iterator[Array]:
    """Every row's leaf, after each split."""
    leaves = np.zeros(len(training), int)
    splits = [best_split(rows, training, gamma)]
    while len(splits) < most_leaves:
        leaf = int(np.argmax([gain for gain, _ in splits]))
        gain, goes_left = splits[leaf]
        if gain <= 0:
            return
        leaves = np.where((leaves == leaf) & ~goes_left, len(splits), leaves)
        splits[leaf] = best_split(rows, training & (leaves == leaf), gamma)
        splits.append(best_split(rows, training & (leaves == len(splits)), gamma))
        yield leaves


def gap_and_accuracy(rows: Rows, training: Array, leaves: Array) -> tuple[float, float]:
    """On the other rows. The gap is certified at 95% by the inequality that leaklab uses."""
    count = leaves.max() + 1
    sides = [np.bincount(leaves[~training & (rows.secret == s)], minlength=count) for s in (0, 1)]
    own = np.abs(sides[0] / sides[0].sum() - sides[1] / sides[1].sum()).sum() / 2
    room = math.sqrt(math.log(20) * (1 / sides[0].sum() + 1 / sides[1].sum()) / 2)
    votes = np.bincount(leaves[training], 2 * rows.target[training] - 1, minlength=count) > 0
    return own + room, float(np.mean(votes[leaves[~training]] == rows.target[~training]))


def trials(rows: Rows, seed: int) -> Iterator[tuple[float, float]]:
    """The gap and accuracy of each tree of a sweep, on one random split into halves."""
    training = np.random.default_rng(seed).permutation(len(rows.target)) % 2 == 0
    for gamma in (0.3, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.995):
        for leaves in grow(rows, training, gamma, 32):
            yield gap_and_accuracy(rows, training, leaves)
