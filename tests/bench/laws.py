"""Laws outside the 40 benchmark tasks, each with its true information in nats.

A truth is a closed form, a sum over a table, or a Monte Carlo value from far more draws.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

Array: TypeAlias = NDArray[Any]
Random: TypeAlias = np.random.Generator
Draw = Callable[[Random, int], tuple[Array, Array]]
Map = Callable[[Array, int], Array]  # the second argument is 0 for A and 1 for B


@dataclass(frozen=True)
class Law:
    """`draw` gives A and B as rows by columns. The listed columns hold codes of categories."""

    draw: Draw
    truth: Callable[[], float]
    a_categories: tuple[int, ...] = ()
    b_categories: tuple[int, ...] = ()


def pairs(dimension: int, linked: int, nats: float) -> Law:
    rho = np.sqrt(-np.expm1(-2 * nats / linked)) if linked else 0.0

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a, b = random.normal(size=(2, rows, dimension))
        b[:, :linked] = rho * a[:, :linked] + np.sqrt(1 - rho**2) * b[:, :linked]
        return a, b

    return Law(draw, lambda: nats)


def mapped(law: Law, *maps: Map) -> Law:
    """Both sides through one-to-one maps, which keep the information."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a, b = law.draw(random, rows)
        for change in maps:
            a, b = change(a, 0), change(b, 1)
        return a, b

    return Law(draw, law.truth)


def cube(x: Array, _side: int) -> Array:
    return x**3


def rotate(x: Array, side: int) -> Array:
    turn: Array = stats.ortho_group.rvs(x.shape[1], random_state=7 + side)
    turned: Array = x @ turn
    return turned


def cut(x: Array, _side: int) -> Array:
    """Cuts each coordinate into three pieces and reverses their order."""
    share = special.ndtr(x)
    moved: Array = share + np.select([share < 0.3, share < 0.55], [0.7, 0.15], -0.55)
    return moved


def bend(x: Array, _side: int) -> Array:
    return np.column_stack([x[:, 0] + x[:, -1] ** 2, x[:, 1] + np.sin(2 * x[:, 0]), x[:, 2:]])


def student(dimension: int, freedom: float, rho: float) -> Law:
    gaussian = pairs(dimension, dimension, -dimension * np.log1p(-(rho**2)) / 2)

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a, b = gaussian.draw(random, rows)
        scale = np.sqrt(random.chisquare(freedom, (rows, 1)) / freedom)
        return a / scale, b / scale

    def f(t: float) -> float:
        return float(special.gammaln(t / 2) - t / 2 * special.digamma(t / 2))

    extra = f(freedom) + f(freedom + 2 * dimension) - 2 * f(freedom + dimension)
    return Law(draw, lambda: gaussian.truth() + extra)


def signal(
    function: Callable[[Array], Array], noise: float, dimension: int, others: int = 0
) -> Law:
    """B = function(A) + normal noise, followed by `others` columns of noise alone."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a = random.normal(size=(rows, dimension))
        b = random.normal(size=(rows, 1 + others))
        b[:, 0] = function(a) + noise * b[:, 0]
        return a, b

    def truth() -> float:
        b = draw(np.random.default_rng(0), 1_000_000)[1][:, 0]
        marginal = stats.differential_entropy(b, window_length=200, method="ebrahimi")
        return float(marginal - stats.norm(scale=noise).entropy())

    return Law(draw, truth)


def narrow_uniform(width: float, dimension: int) -> Law:
    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a = random.uniform(size=(rows, dimension))
        return a, a + random.uniform(-width, width, a.shape)

    return Law(draw, lambda: dimension * float(width - np.log(2 * width)))


def zero_inflated(law: Law, share: float) -> Law:
    """Both sides are zero together in `share` of the rows."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a, b = law.draw(random, rows)
        present = random.uniform(size=(rows, 1)) > share
        return np.exp(a) * present, np.exp(b) * present

    return Law(draw, lambda: float(stats.bernoulli(share).entropy()) + (1 - share) * law.truth())


def masked(law: Law, share: float) -> Law:
    """B alone is zero in `share` of the rows, at random."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a, b = law.draw(random, rows)
        return a, b * (random.uniform(size=(rows, 1)) > share)

    return Law(draw, lambda: (1 - share) * law.truth())


def poisson(dimension: int) -> Law:
    """A is exponential and B is Poisson with mean A (Gao, Kannan, Oh and Viswanath 2017)."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a = random.exponential(size=(rows, dimension))
        return a, random.poisson(a)

    k = np.arange(1, 200)
    one = 2 * np.log(2) - np.euler_gamma - np.sum(np.log(k) * 0.5**k)
    return Law(draw, lambda: dimension * float(one))


def table(joint: Array, ordered: bool = False) -> Law:
    joint = joint / joint.sum()

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        cells = random.choice(joint.size, size=(rows, 1), p=joint.ravel())
        return cells // joint.shape[1], cells % joint.shape[1]

    nats = special.rel_entr(joint, np.outer(joint.sum(1), joint.sum(0))).sum()
    categories = () if ordered else (0,)
    return Law(draw, lambda: float(nats), categories, categories)


def channel(levels: int, kept: float, skew: float = 0) -> Law:
    """A has shares proportional to rank^-skew; B repeats it, or else is uniform."""
    shares = np.arange(1.0, levels + 1)[:, None] ** -skew
    return table(shares * (kept * np.eye(levels) + (1 - kept) / levels))


def clusters(levels: int, dimension: int, spread: float) -> Law:
    """A is a category, and B a standard normal around that category's centre."""
    centres = spread * np.random.default_rng(3).normal(size=(levels, dimension))

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a = random.integers(levels, size=(rows, 1))
        return a, centres[a[:, 0]] + random.normal(size=(rows, dimension))

    def ratio(seed: int) -> float:
        a, b = draw(np.random.default_rng(seed), 5000)
        scores = b @ centres.T - (centres**2).sum(1) / 2
        own = np.take_along_axis(scores, a, 1)[:, 0]
        return float(np.mean(own - special.logsumexp(scores, axis=1)) + np.log(levels))

    return Law(draw, lambda: float(np.mean([ratio(seed) for seed in range(20)])), (0,))


def switched(dimension: int, rho: float) -> Law:
    """A is a sign and some normals; the sign decides whether B follows them or their negatives."""
    gaussian = pairs(dimension, 1, -np.log1p(-(rho**2)) / 2)

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a, b = gaussian.draw(random, rows)
        sign = random.integers(2, size=(rows, 1))
        return np.hstack([sign, a]), b * (2 * sign - 1)

    return Law(draw, gaussian.truth, (0,))


def parity(columns: int, levels: int, flipped: float) -> Law:
    """B is the parity of the first two of A's categories, sometimes flipped."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        a = random.integers(levels, size=(rows, columns))
        return a, (a[:, :1] + a[:, 1:2] + (random.uniform(size=(rows, 1)) < flipped)) % 2

    nats = np.log(2) - stats.bernoulli(flipped).entropy()
    return Law(draw, lambda: float(nats), tuple(range(columns)), (0,))


def beside(first: Law, second: Law, a_width: int = 1, b_width: int = 1) -> Law:
    """Two independent laws side by side; the widths are those of the first."""

    def draw(random: Random, rows: int) -> tuple[Array, Array]:
        (a1, b1), (a2, b2) = first.draw(random, rows), second.draw(random, rows)
        return np.hstack([a1, a2]), np.hstack([b1, b2])

    return Law(
        draw,
        lambda: first.truth() + second.truth(),
        first.a_categories + tuple(a_width + i for i in second.a_categories),
        first.b_categories + tuple(b_width + i for i in second.b_categories),
    )


def dirichlet_table(rows: int, columns: int, concentration: float) -> Law:
    return table(np.random.default_rng(5).dirichlet(np.full(columns, concentration), rows))


def band(levels: int, width: float) -> Law:
    places = np.arange(levels)
    return table(np.exp(-(((places[:, None] - places) / width) ** 2) / 2), ordered=True)


OTHER_LAWS = {
    "strong-1": pairs(1, 1, 10),
    "strong-cube-1": mapped(pairs(1, 1, 10), cube),
    "strong-cube-5": mapped(pairs(5, 5, 10), rotate, cube),
    "strong-cube-20": mapped(pairs(20, 20, 10), rotate, cube),
    "strong-uniform-3": narrow_uniform(0.02, 3),
    "strong-student-5": student(5, 3, 0.99),
    "strong-bent-5": mapped(pairs(5, 5, 10), rotate, bend),
    "strong-cut-5": mapped(pairs(5, 5, 10), cut),
    "strong-cut-rotated-4": mapped(pairs(4, 4, 10), rotate, cut),
    "strong-zeros-4": zero_inflated(mapped(pairs(4, 4, 10), rotate), 0.3),
    "cut-1": mapped(pairs(1, 1, 1), cut),
    "cut-rotated-5": mapped(pairs(5, 2, 1), rotate, cut),
    "bent-3": mapped(pairs(3, 2, 1), bend),
    "bent-10": mapped(pairs(10, 2, 1), bend),
    "cube-rotated-5": mapped(pairs(5, 2, 1), cube, rotate),
    "square-1": signal(lambda a: a[:, 0] ** 2, 0.3, 1),
    "sine-1": signal(lambda a: np.sin(8 * a[:, 0]), 0.1, 1),
    "sine-of-sum-5": signal(lambda a: np.sin(a.sum(1)), 0.3, 5, 4),
    "product-10": signal(lambda a: a[:, 0] * a[:, 1], 0.5, 10, 9),
    "radius-10": signal(lambda a: np.linalg.norm(a, axis=1), 0.3, 10),
    "zeros-1": zero_inflated(pairs(1, 1, 0.8), 0.4),
    "zeros-5": zero_inflated(pairs(5, 3, 1.5), 0.5),
    "masked-3": masked(mapped(pairs(3, 3, 1.5), rotate), 0.3),
    "poisson-1": poisson(1),
    "poisson-5": poisson(5),
    "integers-200": band(200, 5),
    "channel-100": channel(100, 0.3),
    "channel-1000": channel(1000, 0.5),
    "channel-skewed-500": channel(500, 0.7, 1),
    "table-100x100": dirichlet_table(100, 100, 0.5),
    "table-1000x2": dirichlet_table(1000, 2, 2),
    "clusters-2x25": clusters(2, 25, 0.3),
    "clusters-10x5": clusters(10, 5, 1),
    "clusters-500x1": clusters(500, 1, 2),
    "clusters-200x8": clusters(200, 8, 1),
    "switched-5": switched(5, 0.8),
    "parity-8": parity(8, 4, 0.1),
    "mixed-7": beside(channel(20, 0.6), beside(poisson(1), pairs(5, 2, 1))),
}

INDEPENDENT_LAWS = {
    "normal-1": pairs(1, 0, 0),
    "normal-5": pairs(5, 0, 0),
    "normal-25": pairs(25, 0, 0),
    "bent-cube-5": mapped(pairs(5, 0, 0), bend, cube),
    "categories-5": channel(5, 0),
    "categories-100": channel(100, 0),
    "category-and-normal": clusters(50, 1, 0),
    "mixed-7": beside(channel(20, 0), beside(clusters(3, 1, 0), pairs(5, 0, 0))),
}
