"""Python plugins have the abilities of C++ ones."""

import math
import random
import warnings
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import pytest

import leaklab

pytestmark = pytest.mark.filterwarnings("ignore::leaklab.Warning")
PAIR = {"use": "gaussian", "rho": 0.8}


def row_of(results, metric="leakage"):
    (row,) = results.frame[results.frame["metric"] == metric].to_dict("records")
    return row


def test_parameters_arrive_in_their_types_and_are_checked(scratch):
    seen = {}

    @leaklab.estimator
    def typed(
        a,
        b,
        rate=0.5,
        *,
        width: Annotated[int, leaklab.Parameter("How wide", at_least=1, below=9)],
        way: Literal["up", "down"] = "up",
        layers: tuple[int, ...] = (1,),
        names: dict[str, list[float]] | None = None,
        file: Path | None = None,
        maker=dict,
    ):
        seen.update(locals())
        return 0

    leaklab.mi([1, 2], [2, 1], estimator=typed, width=2.0, rate=1, layers=[3, 4], names={"a": [1]})
    assert [seen[key] for key in ("rate", "width", "way", "layers", "names", "file", "maker")] == [
        *(1.0, 2, "up", (3, 4), {"a": [1.0]}, None, dict)
    ]
    assert (type(seen["rate"]), type(seen["width"])) == (float, int)
    assert leaklab.plugin("estimator/typed").loc["width", "meaning"] == "How wide"
    for wrong, words in [
        ({}, 'needs "width"'),
        ({"width": 9}, "below 9"),
        ({"way": "dwon"}, "down"),
    ]:
        with pytest.raises(leaklab.Error, match=words):
            leaklab.mi(
                [1, 2], [2, 1], estimator="typed", **({"width": 1, **wrong} if wrong else {})
            )


def test_a_faulty_definition_is_refused_at_once():
    for target, words in [
        (lambda a, b, *, label="": 0, "reserved"),
        (lambda a, b, *, K=1: 0, "lower-case"),
        (lambda a, b, *, net: 0, "needs a default"),
        (type("Idle", (), {}), "needs the method `estimate`"),
    ]:
        with pytest.raises(leaklab.Error, match=words):
            leaklab.estimator(target, name="faulty")


def test_an_estimator_is_swept_with_its_interval_curve_and_messages():
    @leaklab.estimator
    def talkative(a, b, context, *, width: int = 1):
        context.curve("loss", [0, 1], [width, 0], x_label="epoch")
        context.metric("rows", len(a))
        context.note("a note")
        warnings.warn("a doubt", stacklevel=1)
        return width, width - 1, width + 2

    spec = {"source": PAIR, "samples": 50, "estimator": {"use": talkative, "width": [3, 4]}}
    with pytest.warns(leaklab.Warning, match="talkative: a doubt"):
        results = leaklab.run(spec)
    rows = results.frame[results.frame["metric"] == "leakage"]
    assert rows[["method.width", "value", "low", "high"]].values.tolist() == [
        [3, 3, 2, 5],
        [4, 4, 3, 6],
    ]
    assert set(rows["message"]) == {"warning: a doubt; a note"}
    assert set(results.frame[results.frame["metric"] == "leakage.rows"]["value"]) == {50}
    assert results.curves["y"].tolist() == [3, 0, 4, 0]


def test_arrays_are_read_only_and_know_their_columns(people):
    @leaklab.estimator
    def looks(a, b, context):
        assert (a.shape, b.shape) == ((2000, 2), (2000, 1))
        assert [(c.name, c.type) for c in context.columns(a)] == [
            ("age", "integer"),
            ("job", "categorical"),
        ]
        assert [context.columns(b)[0].levels[int(code)] for code in b[:, 0]] == list(people.sex)
        a[0] = 1

    with pytest.raises(leaklab.Failure, match="read-only"):
        leaklab.mi(people[["age", "job"]], people.sex, estimator=looks)


def test_draws_follow_the_seed_and_leave_the_callers_generators_alone():
    @leaklab.estimator
    def lucky(a, b, rng):
        return rng.random() + np.random.random() + random.random()

    np.random.seed(5)
    values = [leaklab.mi([1, 2], [2, 1], estimator=lucky, seed=seed).value for seed in (1, 2, 1)]
    assert values[0] == values[2] != values[1]
    assert np.random.random() == np.random.RandomState(5).random()
    assert leaklab.mi([1, 2], [2, 1], estimator=lucky, executor="workers").value == values[0]
    spec = {"source": PAIR, "samples": 9, "repeats": 6, "estimator": lucky}
    one, two = (leaklab.run(spec, jobs=jobs).frame["value"] for jobs in (1, 2))
    assert one.equals(two)
    assert one.nunique() == 6


def test_published_rows_are_drawn_from_no_seed(people):
    @leaklab.mechanism
    def shake(data, rng):
        return np.column_stack([rng.normal(size=len(data)), np.random.normal(size=len(data))])

    first, second = (
        leaklab.release(people, "sex", shake, data=["age", "hours"], keep_order=True).table
        for _ in range(2)
    )
    for name in ("age", "hours"):
        assert abs(first[name].corr(second[name])) < 5 / math.sqrt(2000)
        assert first[name].std() == pytest.approx(1, abs=5 / math.sqrt(2 * 2000))


def test_a_sources_law_and_a_mechanisms_noise_give_the_truth():
    @leaklab.source(covariance=lambda rho: [[1, rho], [rho, 1]])
    def normal(rows, rng, *, rho: float = 0.8):
        s, noise = rng.normal(size=(2, rows))
        return s, rho * s + math.sqrt(1 - rho**2) * noise

    @leaklab.mechanism
    class Blur:
        sigma: float = 1.0

        def apply(self, data, rng):
            return data + rng.normal(scale=self.sigma, size=data.shape)

        def noise(self, column):
            return "gaussian", self.sigma

        def log_density(self, data, release):
            z = (release[:, None] - data[None]) / self.sigma
            return -(z**2 / 2 + math.log(self.sigma * math.sqrt(2 * math.pi))).sum(axis=2)

    results = leaklab.run({"source": normal, "mechanism": Blur, "estimator": "gaussian"})
    truth = -math.log(1 - 0.64 / 2) / 2
    assert row_of(results)["truth"] == pytest.approx(truth, abs=1e-12)
    assert row_of(results)["value"] == pytest.approx(truth, abs=4 * math.sqrt(0.32 / 10_000))
    assert leaklab.check_plugin(Blur).rules["density"] is None


def test_a_density_lets_bracket_bound_a_discrete_channel():
    @leaklab.source
    class Coin:
        def draw(self, rows, rng):
            side = rng.choice(["heads", "tails"], rows)
            return {"coin": side}, {"seen": side}

        def draw_given(self, secret):
            return secret

        def atoms(self):
            return {"coin": ["heads", "tails"]}, {"seen": ["heads", "tails"]}, [0.5, 0.5]

    @leaklab.mechanism(
        log_density=lambda data, release, flip: np.log(np.where(release == data.T, 1 - flip, flip)),
        claim=lambda flip: leaklab.Claim(math.log((1 - flip) / flip)),
    )
    def turn(data, rng, *, flip: float = 0.2):
        return np.where(rng.random(data.shape) < flip, 1 - data, data)

    row = row_of(leaklab.run({"source": Coin, "mechanism": turn, "estimator": "bracket"}))
    truth = math.log(2) + 0.2 * math.log(0.2) + 0.8 * math.log(0.8)
    assert row["truth"] == pytest.approx(truth, abs=1e-12)
    assert row["low"] <= truth <= row["high"] < truth + 0.05
    audit = leaklab.audit(turn, inputs=["a", "b"], draws=20_000)
    assert not audit.violated
    assert audit.claim == pytest.approx(audit.epsilon_exact) == pytest.approx(math.log(4))


def test_a_fit_is_saved_and_applied_to_rows_with_no_secret(people):
    @leaklab.mechanism
    class Split:
        def fit(self, secret, data, target):
            self.middle = float(np.median(data))

        def apply(self, data):
            return {"long": data[:, 0] > self.middle}

        def save(self):
            return repr(self.middle).encode()

        def load(self, saved):
            self.middle = float(saved)

    made = leaklab.release(people, "sex", Split, data="hours")
    later = pd.DataFrame({"hours": [1, 99], "id": ["007", "8"]})
    table = leaklab.apply(made, later, carry="id", keep_order=True).table
    assert table.astype(str).values.tolist() == [["007", "False"], ["8", "True"]]
    assert leaklab.check_plugin(Split).passed


def test_a_measure_sees_its_cell_and_calls_its_plugins():
    @leaklab.measure
    def probe(cell, context):
        again = cell.mechanism.apply(np.zeros((20_000, 1)))
        bound = context.create("estimator", "bracket").estimate(cell, "leakage")
        assert not cell.source.has("population")
        return {
            "spread": again.std(),
            "density": cell.mechanism.log_density([0.0], [0.0, 2.0])[1, 0],
            "bits": leaklab.Metric(cell.source.information(), unit="nats"),
            "bound": bound,
        }

    @leaklab.measure
    def change(data, release):
        return np.mean((release - data) ** 2)

    spec = {"source": PAIR, "mechanism": {"use": "gaussian", "sigma": 2}, "unit": "bits"}
    results = leaklab.run({**spec, "samples": 2000, "measure": [probe, change]})
    assert row_of(results, "spread")["value"] == pytest.approx(2, abs=4 * 2 / math.sqrt(40_000))
    assert row_of(results, "density")["value"] == pytest.approx(-0.5 - math.log(8 * math.pi) / 2)
    assert row_of(results, "bits")["value"] == pytest.approx(-math.log2(1 - 0.64) / 2)
    assert row_of(results, "bound")["evidence"] == "upper bound"
    assert row_of(results, "change")["value"] == pytest.approx(4, abs=4 * 4 * math.sqrt(2 / 2000))


def test_gaps_blocks_and_given_columns_reach_a_plugin_that_takes_them():
    @leaklab.estimator
    class Counting:
        gap_treatment = "marked"
        takes_blocks = True

        def estimate(self, a, b, context):
            return context.blocks.count if context.blocks else a.shape[1]

        def estimate_given(self, a, b, given):
            return 10 * given.shape[1]

    a, b, c = np.random.default_rng(1).normal(size=(3, 200))
    assert leaklab.mi(a, b, estimator=Counting, group=np.arange(200) // 5).value == 40
    assert leaklab.mi(a, b, c, estimator=Counting).value == 10
    a[0] = np.nan
    assert leaklab.mi(a, b, estimator=Counting, missing="keep").value == 2


def test_a_population_is_split_by_its_groups_and_a_promise_can_refuse():
    @leaklab.source
    class Clinic:
        population = 400
        groups = np.arange(400) // 4

        def draw(self, rows):
            return self.groups % 2 == 0, np.arange(400.0)

    @leaklab.mechanism
    class Strict:
        least: int = 100

        def apply(self, data):
            return np.zeros(data.shape)

        def check_promises(self, secret, data, context):
            context.metric("k", len(data))
            if len(data) < self.least:
                raise ValueError("too few")

    @leaklab.measure(takes_blocks=True)
    def blocks(context):
        return context.blocks.count

    assert row_of(leaklab.run({"source": Clinic, "measure": blocks}), "blocks")["value"] == 100
    assert len(leaklab.release(spec={"source": Clinic, "mechanism": Strict}).table) == 400
    with pytest.raises(leaklab.Refused, match="too few"):
        leaklab.release(spec={"source": Clinic, "mechanism": {"use": Strict, "least": 500}})


def test_tuning_finds_a_python_mechanisms_scale(people):
    @leaklab.mechanism
    def shift(data, *, by: Annotated[float, leaklab.Parameter(above=0)] = 1):
        return data + by

    tune = {"parameter": "by", "max_distortion": 4, "by": "distortion"}
    made = leaklab.release(people, "sex", {"use": shift, "tune": tune}, data="hours")
    assert made.tuned**2 <= 4


def test_a_plain_function_is_audited_one_draw_at_a_time():
    def count(x, rng, scale=1.0):
        return x + rng.laplace(scale=scale)

    assert not leaklab.audit(count, claim=1, draws=10_000).violated
    assert leaklab.audit(count, claim=1, draws=10_000, scale=0.5).violated


def test_a_context_is_of_no_use_after_its_call():
    kept = []

    @leaklab.estimator
    def keeps(a, b, context):
        kept.append(context)
        return 0

    leaklab.mi([1, 2], [2, 1], estimator=keeps)
    with pytest.raises(leaklab.Error, match="after its call"):
        kept[0].note("late")


@pytest.mark.parametrize("kind", ["source", "mechanism", "estimator", "measure"])
def test_a_new_plugin_passes_its_own_test(cli, python, kind):
    cli("plugins", "new", kind, "fresh", "--python")
    assert "Ran 2 tests" in python("fresh/test_fresh.py").stderr


def test_apply_runs_only_the_mechanism_that_was_verified(people):
    def blur(scale):
        return leaklab.mechanism(
            lambda data, rng: data + rng.normal(0, scale, data.shape), name="blur"
        )

    @leaklab.mechanism
    class Relative:
        def prepare(self, data):
            self.scale = data.std()

        def apply(self, data, rng):
            return data + rng.normal(0, self.scale, data.shape)

    made = leaklab.release(people, people.sex, blur(100), data="hours")
    blur(100)
    assert len(leaklab.apply(made, people.head(1)).table) == 1
    blur(0.01)
    with pytest.raises(leaklab.Error, match="has changed since the fit"):
        leaklab.apply(made, people.head(1))
    made = leaklab.release(people, "sex", Relative, data="hours")
    with pytest.raises(leaklab.Error, match="give it `save` and `load`"):
        leaklab.apply(made, people.head(1))


def test_a_generator_that_workers_would_repeat_is_refused(people):
    rng = np.random.default_rng()

    @leaklab.mechanism
    def forgetful(data):
        return data + rng.normal(size=data.shape)

    with pytest.raises(leaklab.Error, match="a generator of its own"):
        leaklab.release(people, "sex", forgetful, data="hours")


def test_taking_a_bundled_name_draws_a_warning():
    with pytest.warns(leaklab.Warning, match="the bundled one") as caught:

        @leaklab.estimator
        def mine(a, b):
            return 0

    assert caught[0].filename == __file__
