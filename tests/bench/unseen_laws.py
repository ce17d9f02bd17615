"""Forty laws written without sight of the estimators, each with its number of rows.

They imitate embeddings, a label against many columns, small studies and near copies. A truth is
in nats, and is that of the columns as drawn: a closed form, a quadrature, or a Monte Carlo mean
over the exact density ratio with a standard error under 0.003. At a law's rows, the mean of the
true log ratio has a standard error under half of max(10%, 0.03 nats); see `sampling_error`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from laws import Array, Law, Random
from numpy.random import default_rng
from scipy import signal, special, stats

Sampler: TypeAlias = Callable[[Random, int], Array]
Change: TypeAlias = Callable[[Array], Any]
Sides: TypeAlias = tuple[Array, Array]


@dataclass(frozen=True)
class Solved(Law):
    """`ratios` gives ln p(a, b) / p(a) p(b) on fresh rows."""

    ratios: Sampler = field(kw_only=True)


def sampling_error(law: Solved, rows: int) -> float:
    """The error left to an estimator that knows the density ratio."""
    return float(law.ratios(default_rng(0), 10_000).std() / np.sqrt(rows))


def settled_mean(values: Sampler) -> float:
    random = default_rng(0)
    drawn = values(random, 10_000)
    while drawn.std() > 0.0028 * np.sqrt(drawn.size):
        drawn = np.append(drawn, values(random, 10_000))
    return float(drawn.mean())


def pick(random: Random, chances: Array) -> Array:
    """A code for each set of chances along the last axis."""
    edges = chances.cumsum(-1)[..., :-1]
    return np.asarray((random.random((*edges.shape[:-1], 1)) > edges).sum(-1))


def zipf(count: int, power: float) -> Array:
    weights = np.arange(1.0, count + 1) ** -power
    return np.asarray(weights / weights.sum())


def scatter(seed: int, *shape: int) -> Array:
    return default_rng(seed).normal(size=shape)


def half_log_det(matrix: Array) -> float:
    return float(np.linalg.slogdet(matrix)[1] / 2)


# ---- One-to-one changes of a side


def seen(law: Solved, of_a: Change = np.asarray, of_b: Change = np.asarray) -> Solved:
    def draw(random: Random, rows: int) -> Sides:
        a, b = law.draw(random, rows)
        return of_a(a), of_b(b)

    return replace(law, draw=draw)


def with_rogue_columns(x: Array) -> Any:
    """Every 97th column is huge and off centre, as in a transformer's states."""
    return np.where(np.arange(x.shape[1]) % 97 == 5, 25 * x + 60, x)


def unit_length(x: Array) -> Any:
    """Adds a common direction and normalises. That direction's share still tells the length."""
    lifted = np.column_stack([x, np.full(len(x), np.sqrt(x.shape[1]))])
    turned = lifted @ np.linalg.qr(scatter(0, lifted.shape[1], lifted.shape[1]))[0]
    return turned / np.linalg.norm(turned, axis=1, keepdims=True)


def activations(x: Array) -> Any:
    return np.logaddexp(0, 1.5 * x - 1)


def amounts(x: Array) -> Any:
    return np.exp(x * np.linspace(0.2, 0.6, x.shape[1]) + 3)


def ranges_and_bearings(x: Array) -> Any:
    return np.hstack([10 * np.exp(0.35 * x[:, ::2]), 0.5 * x[:, 1::2]])


def positions(x: Array) -> Any:
    """One-to-one but for bearings beyond π, which are six deviations out."""
    distance, bearing = np.hsplit(ranges_and_bearings(x), 2)
    return np.hstack([distance * np.cos(bearing), distance * np.sin(bearing)])


# ---- Encoders of a continuous content


class Encoder:
    """Columns that hold a blurred content, `own` factors of fading size, and uneven noise."""

    def __init__(self, seed: int, columns: int, blur: Any, own: int, gain: float = 0.4) -> None:
        random = default_rng(seed)
        self.size = len(blur)
        self.loadings = gain * random.normal(size=(self.size, columns))
        others = 2 * gain * random.normal(size=(own, columns)) / np.sqrt(np.c_[1 : own + 1])
        self.nuisance = np.vstack([np.c_[blur] * self.loadings, others])
        self.noise = random.lognormal(0, 0.3, columns)
        # By Woodbury's identity. Columns times `weights` are sufficient for the content.
        scaled = self.nuisance / self.noise**2
        explained = np.linalg.solve(np.eye(len(scaled)) + scaled @ self.nuisance.T, scaled)
        self.weights = (self.loadings / self.noise**2 - self.loadings @ scaled.T @ explained).T
        self.precision = self.loadings @ self.weights

    def draw(self, random: Random, content: Array) -> Array:
        nuisance = random.normal(size=(len(content), len(self.nuisance))) @ self.nuisance
        noise = self.noise * random.normal(size=nuisance.shape)
        return np.asarray(content @ self.loadings + nuisance + noise)

    def summary(self, random: Random, content: Array) -> Array:
        """Has the law of `draw` times `weights`."""
        noise = random.normal(size=content.shape) @ np.linalg.cholesky(self.precision).T
        return np.asarray(content @ self.precision + noise)


def evidence(summary: Array, precision: Array) -> Array:
    """The log likelihood of a standard normal content, against that of the content 0."""
    total = np.eye(len(precision)) + precision
    return np.asarray((summary @ np.linalg.inv(total) * summary).sum(1) / 2 - half_log_det(total))


def encoded(first: Encoder, second: Encoder, mismatched: float = 0) -> Solved:
    """Both sides encode one normal content, except in the `mismatched` share of the rows."""
    both = first.precision + second.precision

    def contents(random: Random, rows: int) -> Sides:
        content, other = random.normal(size=(2, rows, first.size))
        return content, np.where(random.random((rows, 1)) < mismatched, other, content)

    def draw(random: Random, rows: int) -> Sides:
        of_a, of_b = contents(random, rows)
        return first.draw(random, of_a), second.draw(random, of_b)

    def ratio(a: Array, b: Array) -> Array:
        apart = evidence(a, first.precision) + evidence(b, second.precision)
        return np.asarray(
            np.log((1 - mismatched) * np.exp(evidence(a + b, both) - apart) + mismatched)
        )

    def ratios(random: Random, rows: int) -> Array:
        a, b = draw(random, rows)
        return ratio(a @ first.weights, b @ second.weights)

    def quick_ratios(random: Random, rows: int) -> Array:
        of_a, of_b = contents(random, rows)
        return ratio(first.summary(random, of_a), second.summary(random, of_b))

    def truth() -> float:
        if mismatched:
            return settled_mean(quick_ratios)
        one = np.eye(first.size)
        apart = half_log_det(one + first.precision) + half_log_det(one + second.precision)
        return apart - half_log_det(one + both)

    return Solved(draw, truth, ratios=ratios)


def derived(first: Encoder, second: Encoder) -> Solved:
    """B encodes one coordinate of A, the energy of two more, and the larger of another two."""
    spread = first.precision + first.precision @ first.precision
    whiten = first.weights @ np.linalg.inv(np.linalg.cholesky(spread)).T

    def content(a: Array) -> Array:
        z = a @ whiten
        shares = [np.exp(-(z[:, 1:3] ** 2).sum(1) / 2), special.ndtr(z[:, 3:5].max(1)) ** 2]
        return np.column_stack([z[:, 0], *special.ndtri(shares)])

    def draw(random: Random, rows: int) -> Sides:
        a = first.draw(random, random.normal(size=(rows, first.size)))
        return a, second.draw(random, content(a))

    def ratios(random: Random, rows: int) -> Array:
        a, b = draw(random, rows)
        z, summary = content(a), b @ second.weights
        given = ((summary - z @ second.precision / 2) * z).sum(1)
        return np.asarray(given - evidence(summary, second.precision))

    return Solved(draw, lambda: half_log_det(np.eye(3) + second.precision), ratios=ratios)


def two_domains(first: Solved, second: Solved, share: float) -> Solved:
    """A `share` of the rows follows `second`, so far away that each side shows which."""

    def draw(random: Random, rows: int) -> Sides:
        (a, b), (far_a, far_b) = first.draw(random, rows), second.draw(random, rows)
        far = random.random((rows, 1)) < share
        far_a, far_b = far_a + 2 * scatter(1, a.shape[1]), far_b + 2 * scatter(2, b.shape[1])
        return np.where(far, far_a, a), np.where(far, far_b, b)

    def ratios(random: Random, rows: int) -> Array:
        near = first.ratios(random, rows) - np.log1p(-share)
        far = second.ratios(random, rows) - np.log(share)
        return np.where(random.random(rows) < share, far, near)

    def truth() -> float:
        within = (1 - share) * first.truth() + share * second.truth()
        return float(stats.entropy([share, 1 - share]) + within)

    return Solved(draw, truth, ratios=ratios)


# ---- Views of a hidden state


@dataclass(frozen=True)
class View:
    """`scores` are the states' log likelihoods. `quick` draws them without the idle columns."""

    draw: Callable[[Random, Array], Array]
    scores: Change
    quick: Callable[[Random, Array], Array] | None = None
    categories: tuple[int, ...] = ()

    def posterior(self, random: Random, states: Array, shares: Array, whole: bool) -> Array:
        if whole or self.quick is None:
            scores = self.scores(self.draw(random, states))
        else:
            scores = self.quick(random, states)
        return np.asarray(special.softmax(scores + np.log(shares), axis=1))


def placed(encoder: Encoder, places: Array) -> View:
    """Each state has its own place among the encoder's contents."""
    offsets = (places @ encoder.precision * places).sum(1) / 2
    return View(
        lambda random, states: encoder.draw(random, places[states]),
        lambda x: x @ encoder.weights @ places.T - offsets,
        lambda random, states: encoder.summary(random, places[states]) @ places.T - offsets,
    )


def counted(rates: Array, evenness: float) -> View:
    """Poisson counts, times a depth for each row that is gamma with the shape `evenness`."""

    def view(means: Array) -> View:
        def draw(random: Random, states: Array) -> Array:
            depth = random.gamma(evenness, 1 / evenness, (len(states), 1))
            return np.asarray(random.poisson(depth * means[states]))

        totals = np.log(means.sum(1) + evenness)
        return View(draw, lambda x: x @ np.log(means).T - np.outer(x.sum(1) + evenness, totals))

    idle = np.ptp(rates, axis=0) == 0
    few = view(np.column_stack([rates[:, ~idle], rates[:, idle].sum(1)]))
    return replace(view(rates), quick=lambda random, states: few.scores(few.draw(random, states)))


def marked(seed: int, states: int, columns: int, markers: int, rate: float, fold: float) -> Array:
    """Uneven rates, of which each state raises `markers` by about `fold`."""
    random = default_rng(seed)
    rates = np.tile(rate * random.lognormal(0, 1, columns), (states, 1))
    for row in rates:
        row[random.choice(columns, markers, replace=False)] *= random.lognormal(
            np.log(fold), 0.3, markers
        )
    return rates


def answered(logits: Array, ordered: bool = False) -> View:
    """Columns that are independent given the state; `logits` is states by columns by levels."""

    def view(chances: Array) -> View:
        logs = np.log(chances).T
        return View(
            lambda random, states: pick(random, chances[states]),
            lambda x: sum((x == level) @ of_level for level, of_level in enumerate(logs)),
        )

    chances = special.softmax(logits, axis=2)
    few = view(chances[:, np.ptp(logits, axis=0).any(1)])
    return replace(
        view(chances),
        quick=lambda random, states: few.scores(few.draw(random, states)),
        categories=() if ordered else tuple(range(logits.shape[1])),
    )


def items(seed: int, traits: Array, columns: int, levels: int, slope: float) -> View:
    """Ordered answers that each follow one of the traits, by the partial credit model."""
    random = default_rng(seed)
    slopes = slope * random.uniform(0.6, 1.4, columns) * random.choice([-1, 1], columns)
    pull = slopes * (
        traits[:, np.arange(columns) % traits.shape[1]] - random.normal(0, 0.6, columns)
    )
    steps = np.arange(levels) - (levels - 1) / 2
    return answered(pull[..., None] * steps - steps**2 / 2, ordered=True)


def genotypes(seed: int, groups: int, columns: int, telling: int, drift: float) -> View:
    random = default_rng(seed)
    moved = random.permutation(columns) < telling
    odds = random.normal(-1, 0.7, columns) + drift * moved * random.normal(size=(groups, columns))
    return answered(odds[..., None] * np.arange(3) + np.log([1, 2, 1]))


def clouds(means: Array, roots: Array, freedom: float) -> View:
    """A Student law for each state, with its own mean and its own root of the dispersion."""
    columns = means.shape[1]
    inverses = np.linalg.inv(roots)

    def draw(random: Random, states: Array) -> Array:
        x = random.normal(size=(len(states), columns))
        x /= np.sqrt(random.chisquare(freedom, (len(states), 1)) / freedom)
        for state, root in enumerate(roots):
            x[states == state] = x[states == state] @ root + means[state]
        return x

    def scores(x: Array) -> Any:
        squares = [
            (((x - mean) @ undo) ** 2).sum(1) for mean, undo in zip(means, inverses, strict=True)
        ]
        tails = (freedom + columns) / 2 * np.log1p(np.column_stack(squares) / freedom)
        return -tails - np.linalg.slogdet(roots)[1]

    return View(draw, scores)


def shared(shares: Array, first: View, second: View) -> Solved:
    """The two sides are independent views of one state."""

    def draw(random: Random, rows: int) -> Sides:
        states = random.choice(len(shares), rows, p=shares)
        return first.draw(random, states), second.draw(random, states)

    def ratios(random: Random, rows: int, whole: bool = True) -> Array:
        states = random.choice(len(shares), rows, p=shares)
        a, b = (view.posterior(random, states, shares, whole) for view in (first, second))
        return np.asarray(np.log((a * b) @ (1 / shares)))

    def truth() -> float:
        return settled_mean(lambda random, rows: ratios(random, rows, False))

    return Solved(draw, truth, first.categories, second.categories, ratios=ratios)


def labelled(shares: Array, view: View, styles: int = 1, wrong: float = 0) -> Solved:
    """A is a class with `styles` states; a `wrong` share of the labels is drawn anew."""
    classes = len(shares)
    naming = np.repeat((1 - wrong) * np.eye(classes) + wrong * shares, styles, axis=0)
    of_state = np.repeat(shares / styles, styles)

    def draw(random: Random, rows: int) -> Sides:
        states = random.choice(len(of_state), rows, p=of_state)
        return pick(random, naming[states])[:, None], view.draw(random, states)

    def ratios(random: Random, rows: int) -> Array:
        states = random.choice(len(of_state), rows, p=of_state)
        lift = view.posterior(random, states, of_state, True) @ naming / shares
        return np.asarray(np.log(lift[np.arange(rows), pick(random, naming[states])]))

    def gains(random: Random, rows: int) -> Array:
        states = random.choice(len(of_state), rows, p=of_state)
        chances = view.posterior(random, states, of_state, False) @ naming
        return np.asarray(stats.entropy(shares) - special.entr(chances).sum(1))

    return Solved(draw, lambda: settled_mean(gains), (0,), view.categories, ratios=ratios)


def unrelated(law: Solved) -> Solved:
    """Each side keeps its own structure, but comes from another row."""

    def draw(random: Random, rows: int) -> Sides:
        return law.draw(random, rows)[0], law.draw(random, rows)[1]

    return replace(law, draw=draw, truth=lambda: 0.0, ratios=lambda _, rows: np.zeros(rows))


# ---- An outcome that follows a table of features


def decided(features: Sampler, chances: Change, categories: tuple[int, ...] = ()) -> Solved:
    """A is a class, drawn with the `chances` of the features B."""

    @cache
    def population() -> Array:
        random = default_rng(0)
        return np.vstack([chances(features(random, 10_000)) for _ in range(10)])

    def draw(random: Random, rows: int) -> Sides:
        b = features(random, rows)
        return pick(random, chances(b))[:, None], b

    def ratios(random: Random, rows: int) -> Array:
        a, b = draw(random, rows)
        return np.asarray(np.log((chances(b) / population().mean(0))[np.arange(rows), a[:, 0]]))

    def truth() -> float:
        return float(special.rel_entr(population(), population().mean(0)).sum(1).mean())

    return Solved(draw, truth, (0,), categories, ratios=ratios)


def grades(score: Array, *cuts: float) -> Any:
    """The chances of an ordered logit."""
    return np.diff(special.expit(np.array(cuts) - score[:, None]), prepend=0, append=1)


def chained(random: Random, rows: int, columns: int, rho: float) -> Array:
    """Standard normals, each correlated with the column before it."""
    x = random.normal(size=(columns, rows))
    for i in range(1, columns):
        x[i] = rho * x[i - 1] + np.sqrt(1 - rho**2) * x[i]
    return x.T


def records(categories: int, counts: int, numbers: int) -> Sampler:
    """Correlated columns: skewed categories of 2 to 7 levels, then counts, then amounts."""

    def draw(random: Random, rows: int) -> Array:
        x = chained(random, rows, categories + counts + numbers, 0.4)
        for i in range(categories):
            x[:, i] = np.searchsorted(special.ndtri(zipf(2 + i % 6, 0.7).cumsum()[:-1]), x[:, i])
        x[:, categories:] = np.exp(0.6 * x[:, categories:] + 0.5)
        x[:, categories : categories + counts] //= 1
        return x

    return draw


def default_chances(x: Array) -> Any:
    burden = np.log(x[:, 20] / x[:, 27])
    risk = 1.3 * burden + 0.7 * np.minimum(x[:, 12], 3) + 1.2 * (x[:, 3] == 2) - 0.9 * x[:, 0]
    return grades(risk + 1.5 * (x[:, 33] > 2.5) * (x[:, 15] == 0), 3.6)


def rating_chances(x: Array) -> Any:
    taste = x[:, ::7] @ scatter(3, 15) * 0.9
    return grades(taste + 1.5 * np.tanh(2 * x[:, 40]), -5, -3, -0.5, 2.5)


def click_chances(x: Array) -> Any:
    return grades(1.2 * (x[:, 2] == 1) - 0.9 * x[:, 6] + 1.4 * (x[:, 17] == 3), 1.5)


def responding(features: Sampler, mean: Change, noise: float, categories: int = 0) -> Solved:
    """B is a function of the features A, plus normal noise. The first features are categories."""
    error = stats.norm(scale=noise)

    @cache
    def marginal() -> Sides:
        means = mean(features(default_rng(0), 300_000))
        masses, edges = np.histogram(means, 1000)
        grid = np.linspace(edges[0] - 8 * noise, edges[-1] + 8 * noise, 1000)
        return grid, error.pdf(grid[:, None] - (edges[1:] + edges[:-1]) / 2) @ masses / len(means)

    def draw(random: Random, rows: int) -> Sides:
        a = features(random, rows)
        return a, np.c_[mean(a) + noise * random.normal(size=rows)]

    def ratios(random: Random, rows: int) -> Array:
        a, b = draw(random, rows)
        return np.asarray(error.logpdf(b[:, 0] - mean(a)) - np.log(np.interp(b[:, 0], *marginal())))

    def truth() -> float:
        grid, density = marginal()
        return float(special.entr(density).sum() * (grid[1] - grid[0]) - error.entropy())

    return Solved(draw, truth, tuple(range(categories)), ratios=ratios)


def log_wage(x: Array) -> Any:
    sector = np.array([0, 0.45, -0.3])[x[:, 1].astype(int)]
    return 2 + 0.25 * x[:, 0] + sector + 0.3 * np.sqrt(x[:, 3]) + 0.5 * np.log(x[:, 4])


def reactor_yield(x: Array) -> Any:
    return 3 * x[:, 0] * (1 + x[:, 1]) - 12 * (x[:, 2] - 0.6) ** 2 + 2 * np.sqrt(x[:, 3])


# ---- Pairs with a density of their own


def crashing_together(strength: float) -> Solved:
    """Two heavy-tailed returns under Clayton's copula, which binds their losses most."""

    def shares(random: Random, rows: int) -> Array:
        frailty = random.gamma(1 / strength, size=(rows, 1))
        return np.asarray((1 + random.exponential(size=(rows, 2)) / frailty) ** (-1 / strength))

    def draw(random: Random, rows: int) -> Sides:
        returns = stats.t(4).ppf(shares(random, rows))
        return returns[:, :1], returns[:, 1:]

    def ratios(random: Random, rows: int) -> Array:
        u = shares(random, rows)
        joint = (2 + 1 / strength) * np.log((u**-strength).sum(1) - 1)
        return np.asarray(np.log1p(strength) - (1 + strength) * np.log(u).sum(1) - joint)

    nats = np.log1p(strength) - strength / (1 + strength)
    return Solved(draw, lambda: float(nats), ratios=ratios)


def remeasured(rho: float, errors: Array) -> Solved:
    """A is a chain of correlated normals, and B repeats each with its own size of error."""
    places = np.arange(len(errors))
    spread = rho ** np.abs(places[:, None] - places) + np.diag(errors**2)

    def draw(random: Random, rows: int) -> Sides:
        a = chained(random, rows, len(errors), rho)
        return a, a + errors * random.normal(size=a.shape)

    def ratios(random: Random, rows: int) -> Array:
        a, b = draw(random, rows)
        given = stats.norm.logpdf(b, a, errors).sum(1)
        return np.asarray(given - stats.multivariate_normal(cov=spread).logpdf(b))

    return Solved(draw, lambda: half_log_det(spread) - float(np.log(errors).sum()), ratios=ratios)


def released(shapes: list[float], scale: float, levels: list[int], kept: float) -> Solved:
    """Independent categories under randomised response, then gammas under Laplace noise."""
    noise = stats.laplace(scale=scale)
    grid, step = np.linspace(-60, 60, 24_001, retstep=True)
    masses = [np.diff(stats.gamma(shape).cdf(grid + step / 2), prepend=0) for shape in shapes]
    kernel = np.diff(noise.cdf(grid + step / 2), prepend=0) / step
    densities = [signal.fftconvolve(mass, kernel, "same").clip(1e-300) for mass in masses]
    tables = [np.c_[zipf(n, 0.6)] * (kept * np.eye(n) + (1 - kept) / n) for n in levels]
    lifts = [np.log(table / np.outer(table.sum(1), table.sum(0))) for table in tables]

    def draw(random: Random, rows: int) -> Sides:
        cells = np.column_stack([random.choice(t.size, rows, p=t.ravel()) for t in tables])
        values = random.gamma(shapes, size=(rows, len(shapes)))
        noisy = values + random.laplace(0, scale, values.shape)
        return np.hstack([cells // levels, values]), np.hstack([cells % levels, noisy])

    def ratios(random: Random, rows: int) -> Array:
        a, b = (side.T for side in draw(random, rows))
        terms = [lift[a[i].astype(int), b[i].astype(int)] for i, lift in enumerate(lifts)]
        for i, density in enumerate(densities, len(levels)):
            terms.append(noise.logpdf(b[i] - a[i]) - np.log(np.interp(b[i], grid, density)))
        return np.asarray(sum(terms))

    def truth() -> float:
        numbers = sum(special.entr(density).sum() * step - noise.entropy() for density in densities)
        return float(numbers + sum((t * lift).sum() for t, lift in zip(tables, lifts, strict=True)))

    categories = tuple(range(len(levels)))
    return Solved(draw, truth, categories, categories, ratios=ratios)


# ---- The laws


def encoders(
    seed: int, columns: tuple[int, int], blur: Any, own: int, gain: float = 0.4
) -> tuple[Encoder, Encoder]:
    return Encoder(seed, columns[0], blur, own, gain), Encoder(
        seed + 1, columns[1], blur, own, gain
    )


def bell(points: Array) -> Array:
    """Shares that make a grid of points stand for a standard normal."""
    return np.asarray(special.softmax(-(points**2).sum(1) / 2))


def embedding_laws() -> dict[str, tuple[Solved, int]]:
    wide = encoded(*encoders(10, (1000, 384), np.linspace(0.3, 1, 6), 40))
    sentences = encoded(*encoders(12, (511, 511), np.linspace(0.35, 0.9, 10), 30))
    distilled = encoded(*encoders(14, (64, 32), np.geomspace(0.2, 2, 20), 6, 1))
    layers = encoded(*encoders(16, (256, 128), [0.25, 0.4, 0.6, 0.8], 20))
    captions = encoded(*encoders(18, (96, 160), [0.3, 0.4, 0.5], 12, 0.6), mismatched=0.15)
    near, far = (encoded(*encoders(seed, (144, 144), [0.4, 0.6, 0.9], 10)) for seed in (20, 22))
    topics = [placed(e, scatter(24, 12, 7)) for e in encoders(25, (300, 200), [0.6] * 7, 25)]
    apart = [placed(e, scatter(27, 6, 4)) for e in encoders(28, (640, 640), [0.7] * 4, 30)]
    genes, proteins = marked(30, 8, 500, 12, 0.5, 3), marked(31, 8, 32, 3, 4, 2.8)
    time = np.linspace(0, 1, 50)
    path = np.column_stack([3 * time, np.sin(5 * time), np.cos(8 * time)])
    stages = [placed(e, path) for e in encoders(32, (100, 64), [0.25] * 3, 8, 0.8)]
    traits = np.linspace(-3, 3, 25)[:, None]
    bits = shared(bell(traits), items(34, traits, 96, 2, 1), items(35, traits, 48, 2, 1.3))
    scores = derived(Encoder(36, 200, [0.3] * 5, 6, 0.6), Encoder(37, 40, [0.4, 0.8, 0.6], 4, 0.8))
    return {
        "two-encoders-1000x384": (seen(wide, with_rogue_columns), 4000),
        "unit-length-512x512": (seen(sentences, unit_length, unit_length), 3000),
        "distilled-64x32": (distilled, 2500),
        "activations-256x128": (seen(layers, activations, lambda x: np.tanh(x / 2)), 2000),
        "mismatched-captions-96x160": (captions, 4000),
        "two-domains-144x144": (two_domains(near, far, 0.3), 5000),
        "shared-topics-300x200": (shared(zipf(12, 0.6), *topics), 3000),
        "genes-and-proteins-500x32": (
            seen(shared(zipf(8, 0.8), counted(genes, 6), counted(proteins, 8)), np.log1p),
            3000,
        ),
        "trajectory-100x64": (shared(zipf(50, 0), *stages), 1500),
        "binary-codes-96x48": (bits, 2000),
        "derived-scores-200x40": (scores, 5000),
        "faint-link-128x128": (encoded(*encoders(38, (128, 128), [1.7], 15)), 5000),
        "unrelated-encoders-640x640": (unrelated(shared(zipf(6, 0.5), *apart)), 1000),
    }


def label_laws() -> dict[str, tuple[Solved, int]]:
    moods = placed(Encoder(40, 768, [1] * 3, 40), np.outer([-1, 1], [1.3, 0.8, 0.5]))
    intents = placed(Encoder(41, 384, [1] * 16, 20), 0.85 * scatter(42, 30, 16))
    glyphs = placed(Encoder(43, 196, [0.7] * 9, 10), scatter(44, 30, 9))
    assay = np.zeros((2, 1000))
    assay[1, [71, 333, 508, 940]] = [2.4, -2, 1.7, 1.5]
    markers = View(
        lambda random, states: random.normal(size=(len(states), 1000)) + assay[states],
        lambda x: x @ assay.T - (assay**2).sum(1) / 2,
        lambda random, states: np.outer(
            random.normal((states - 0.5) * (assay**2).sum(), np.linalg.norm(assay)), [0, 1]
        ),
    )
    energies = np.exp(0.25 * scatter(45, 6, 24, 1))
    moves = clouds(
        0.45 * scatter(46, 6, 24), energies * (np.eye(24) + 0.1 * scatter(47, 24, 24)), 8
    )
    opinions = answered(0.7 * scatter(48, 1, 30, 4) + 0.55 * scatter(49, 4, 30, 4))
    cells = labelled(zipf(6, 1.2), counted(marked(50, 6, 600, 10, 0.6, 2.4), 4))
    ratings = decided(lambda random, rows: chained(random, rows, 100, 0.6), rating_chances)
    return {
        "sentiment-2x768": (labelled(zipf(2, 0), moods, wrong=0.1), 4000),
        "intents-30x384": (labelled(zipf(30, 0.7), intents), 5000),
        "glyph-styles-10x196": (
            seen(labelled(zipf(10, 0), glyphs, styles=3), of_b=activations),
            5000,
        ),
        "word-counts-8x1000": (
            labelled(zipf(8, 0.3), counted(marked(51, 8, 1000, 15, 0.08, 4.5), 3)),
            4000,
        ),
        "cell-types-6x600": (cells, 2500),
        "ancestry-3x400": (labelled(zipf(3, 0.8), genotypes(52, 3, 400, 30, 0.75)), 1500),
        "biomarkers-2x1000": (seen(labelled(zipf(2, 0.5), markers), of_b=amounts), 500),
        "activities-6x24": (labelled(zipf(6, 0.4), moves), 3000),
        "parties-4x30": (labelled(zipf(4, 0.9), opinions), 2000),
        "ratings-5x100": (ratings, 2500),
        "defaults-2x40": (decided(records(10, 10, 20), default_chances, tuple(range(10))), 5000),
        "clicks-2x24": (decided(records(24, 0, 0), click_chances, tuple(range(24))), 5000),
        "unrelated-label-6x600": (unrelated(cells), 600),
    }


def short_laws() -> dict[str, tuple[Solved, int]]:
    doses = 2.0 ** np.arange(8)
    effect = doses[:, None] / (doses[:, None] + 12)
    response = labelled(zipf(8, 0), clouds(effect, 0.03 + 0.05 * effect[..., None], 10))
    week = np.arange(52)[:, None] * 2 * np.pi / 52
    climate = np.hstack([-9 * np.cos(week - 0.3), 4 * np.sin(week) + 1.5 * np.cos(2 * week)])
    spreads = (1 + 0.25 * np.cos(week))[..., None] * np.array([[2.2, 0.3], [0, 1.2]])
    seasons = labelled(zipf(52, 0), clouds(climate, spreads, 20))
    species = clouds(1.0 * scatter(60, 3, 4), np.eye(4) + 0.3 * scatter(61, 3, 4, 4), 30)
    traits = np.linspace(-3, 3, 25)[:, None]
    arms = clouds(np.outer([0, 1], [0.35, 0.15, 0]), np.tile(np.eye(3), (2, 1, 1)), 6)
    patients = Solved(
        lambda random, rows: (records(3, 2, 3)(random, rows), records(5, 3, 12)(random, rows)),
        lambda: 0.0,
        tuple(range(3)),
        tuple(range(5)),
        ratios=lambda _, rows: np.zeros(rows),
    )
    bodies = encoded(*encoders(62, (5, 4), [0.1, 0.3], 0, 2))
    return {
        "dose-response-1x1": (replace(seen(response, doses.take), a_categories=()), 400),
        "seasons-1x2": (replace(seasons, a_categories=()), 730),
        "species-3x4": (labelled(zipf(3, 0.5), species), 200),
        "body-measures-5x4": (
            seen(bodies, lambda x: amounts(x / 3), lambda x: amounts(x / 3)),
            300,
        ),
        "questionnaires-8x6": (
            shared(bell(traits), items(64, traits, 8, 5, 1.2), items(65, traits, 6, 5, 1.2)),
            1200,
        ),
        "wages-6x1": (seen(responding(records(3, 1, 2), log_wage, 0.25, 3), of_b=np.exp), 1000),
        "reactor-10x1": (
            responding(lambda random, rows: random.random((rows, 10)), reactor_yield, 0.7),
            2000,
        ),
        "returns-1x1": (crashing_together(5), 600),
        "small-trial-2x3": (labelled(zipf(2, 0), arms), 400),
        "unrelated-records-8x20": (patients, 250),
    }


def strong_laws() -> dict[str, tuple[Solved, int]]:
    compressed = encoded(*encoders(70, (300, 40), np.linspace(0.1, 0.4, 16), 10, 1.2))
    radar = remeasured(0.3, np.array([0.15, 0.1] * 3))
    return {
        "replicates-12x12": (
            seen(remeasured(0.5, np.geomspace(0.1, 0.4, 12)), amounts, amounts),
            1000,
        ),
        "compressed-300x40": (seen(compressed, of_b=lambda x: np.tanh(x / 6)), 4000),
        "noisy-release-10x10": (released([2, 3, 4, 6, 9, 12], 0.25, [3, 4, 6, 8], 0.9), 5000),
        "radar-6x6": (seen(radar, positions, ranges_and_bearings), 3000),
    }


UNSEEN_LAWS: dict[str, tuple[Law, int]] = {
    f"{kind}/{name}": entry
    for kind, laws in {
        "embedding": embedding_laws(),
        "label": label_laws(),
        "short": short_laws(),
        "strong": strong_laws(),
    }.items()
    for name, entry in laws.items()
}
