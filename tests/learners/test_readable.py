"""The readable estimators, and their guarantee."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta, binom
from sklearn.datasets import load_breast_cancer
from sklearn.utils.estimator_checks import check_estimator

import pacwise
from pacwise import InputError
from pacwise.learners import RuleSetClassifier, ScorecardClassifier, TreeClassifier
from pacwise.learners._readable._search._problem import Problem
from pacwise.learners._rows._split import split_rows

ESTIMATORS = [RuleSetClassifier, ScorecardClassifier, TreeClassifier]
every_family = pytest.mark.parametrize("estimator", ESTIMATORS)


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    """Each search stops at its first local optimum. No guarantee depends on how long it goes on."""
    monkeypatch.setattr(Problem, "is_out_of_effort", True)


def people(n, noise=0.0, seed=0):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": generator.integers(18, 80, n).astype(float),
            "job": generator.choice(["clerk", "chef", "pilot", "nurse"], n),
            "noise": generator.normal(size=n),
        }
    )
    truth = (frame.age > 40) & frame.job.isin(["pilot", "chef"])
    return frame, np.where(truth ^ (generator.random(n) < noise), "yes", "no")


@pytest.mark.long
@every_family
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_estimator(estimator):
    check_estimator(estimator())


@every_family
def test_the_claim_counts_the_mistakes_of_predict(estimator):
    X, y = people(600, noise=0.1)
    model = estimator(delta=0.01, random_state=3).fit(X, y)
    (claim,) = model.certificate_.claims
    scored = split_rows((y == "yes") * 1, None, 3).scored
    assert (claim.count, claim.n) == ((model.predict(X) != y)[scored].sum(), 575)
    exact = beta.isf(0.01 * 2 ** -claim.parameters["bits"], claim.count + 1, claim.n - claim.count)
    assert exact <= claim.upper < exact + 1e-8 < 0.25
    assert pacwise.verify(model.certificate_)
    assert model.rule_ in str(model) and "scored rows" in str(model.certificate_)


@every_family
def test_it_finds_a_planted_rule_in_any_kind_of_frame(estimator):
    X, y = people(500)
    model = estimator(random_state=0).fit(X, y)
    assert model.score(*people(500, seed=1)) > 0.97
    assert "noise" not in model.rule_
    assert estimator(random_state=0).fit(pl.from_pandas(X), y).rule_ == model.rule_
    assert estimator(random_state=0).fit(X.astype({"job": "category"}), y).rule_ == model.rule_
    assert estimator(random_state=0).fit(X.to_numpy(), y).rule_ == model.rule_.replace("age", "x0").replace("job", "x1")
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == model.predict(X).tolist()


def test_missing_numbers_and_unseen_categories_follow_the_stated_rule():
    model = RuleSetClassifier(random_state=0).fit(*people(500))
    fill = float(model.rule_.rpartition("counts as ")[2].split()[0])
    rows = pd.DataFrame({"age": [np.nan, fill, 70, 70], "job": ["chef", "chef", "diver", None], "noise": 0.0})
    gap, filled, unseen, blank = model.predict(rows)
    named = [job for job in ("clerk", "chef", "pilot", "nurse") if job in model.rule_]
    unnamed = next(job for job in ("clerk", "chef", "pilot", "nurse") if job not in named)
    assert gap == filled
    assert unseen == blank == model.predict(rows.assign(job=unnamed))[2]


def test_a_category_that_the_anchor_lacks_and_a_gap_can_be_tested():
    y = np.arange(900) % 3 == 0
    scored = split_rows(y * 1, None, 0).scored
    kind, size = np.where(y, "a", "b").astype(object), np.ones(900)
    rare, gaps = np.array_split(scored[y[scored]][:120], 2)
    kind[rare], kind[gaps], size[gaps] = "z", "b", np.nan
    model = ScorecardClassifier(random_state=0).fit(pd.DataFrame({"kind": kind, "size": size}), y)
    assert model.certificate_.claims[0].count == 0
    assert "size is missing" in model.rule_


def test_a_retyped_column_is_not_misread_in_silence():
    frame = pl.DataFrame({"member": [True, False] * 150, "age": np.arange(300) % 7})
    model = RuleSetClassifier(random_state=0).fit(frame, frame["member"] & (frame["age"] > 2))
    with pytest.warns(UserWarning, match="in 'member' does not count as the model's category"):
        model.predict(frame.cast(pl.Int64))
    with pytest.raises(InputError, match="needs numbers in 'age'"):
        model.predict(frame.with_columns(age=pl.lit("7 years")))


def test_a_printed_scorecard_can_be_applied_by_hand():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    model = ScorecardClassifier(random_state=0).fit(X, y)
    _, *terms, decision, _ = model.rule_.splitlines()
    totals = [Decimal(0)] * len(X)
    for points, name in (term.split(" x ") for term in terms):
        totals = [total + Decimal(points) * Decimal(repr(value)) for total, value in zip(totals, X[name], strict=True)]
    cutoff = Decimal(decision.split("at least ")[1].split(",")[0])
    assert [int(total >= cutoff) for total in totals] == model.predict(X).tolist()
    assert model.certificate_.claims[0].upper < 0.11


@pytest.mark.long
@every_family
def test_with_a_table_as_the_population_the_bound_fails_no_more_often_than_delta(estimator):
    X, y = people(3000, noise=0.15)
    X = X.assign(job=X.job.isin(["pilot", "chef"])).to_numpy(dtype=float)
    trials, delta, generator = 30, 0.3, np.random.default_rng(0)
    failures = observed_too_low = 0
    for _ in range(trials):
        rows = np.sort(generator.integers(len(y), size=120))
        rows = rows[np.argsort(y[rows], kind="stable")]  # as in a file sorted by label
        model = estimator(delta=delta, random_state=int(generator.integers(1000))).fit(X[rows], y[rows])
        claim, risk = model.certificate_.claims[0], 1 - model.score(X, y)
        failures += risk > claim.upper
        observed_too_low += risk > claim.estimate
    assert binom.sf(failures - 1, trials, delta) > 0.05
    assert binom.sf(observed_too_low - 1, trials, delta) < 0.01  # the training error itself would fail this test


@pytest.mark.long
def test_pure_noise_in_a_thousand_columns_promises_nothing():
    generator = np.random.default_rng(0)
    columns = {f"x{place}": generator.integers(0, 3, 80) for place in range(1000)}
    model = pacwise.learn({**columns, "y": generator.integers(0, 2, 80)}, label="y", model="readable", seed=0)
    assert min(claim.upper for claim in model.certificate.claims) > 0.47
    assert "does not show that any model beats" in str(model)


def test_clusters_count_once():
    X, y = people(60, noise=0.1)
    copies = np.repeat(np.arange(60), 10)
    (claim,) = TreeClassifier(random_state=0).fit(X.iloc[copies], y[copies], cluster=copies).certificate_.claims
    (naive,) = TreeClassifier(random_state=0).fit(X.iloc[copies], y[copies]).certificate_.claims
    assert (claim.method, claim.n) == ("gaffke", 52)
    assert claim.upper > naive.upper + 0.1


odd_numbers = st.sampled_from(
    [0.0, -0.0, 1.0, 1 + 2**-52, 5e-324, 1e-200, 1e17, -1e308, np.inf, np.nan, 1.7e9, 1.7e9 + 1]
)


@pytest.mark.long
@settings(max_examples=20)
@given(st.lists(st.lists(odd_numbers, min_size=1, max_size=4), min_size=1, max_size=3), st.integers(0, 99))
@pytest.mark.filterwarnings("error")
def test_odd_numbers_give_a_certificate_that_verifies(pools, seed):
    generator = np.random.default_rng(seed)
    picks = [generator.integers(len(pool), size=90) for pool in pools]
    columns = {f"x{place}": np.array(pool)[picks[place]] for place, pool in enumerate(pools)}
    table = {**columns, "y": (sum(picks) % 3 == 0) ^ (np.arange(90) % 15 == 0)}
    assert pacwise.verify(pacwise.learn(table, label="y", model="readable", seed=0), data=table).problems == ()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1] * 6, "only one class"),
        ([0, 1, 2] * 2, "HoldoutClassifier"),
        ([0, 1], "Too few rows"),
        (["a", None], "missing"),
    ],
)
def test_unusable_labels_are_refused_and_leave_no_certificate(y, message):
    model = TreeClassifier(random_state=0).fit([[0], [1]] * 10, [0, 1] * 10)
    with pytest.raises(InputError, match=message):
        model.fit([[0]] * len(y), y)
    assert not hasattr(model, "certificate_")
