"""Learning for recall, precision, F1 and balanced accuracy, where one class is rare."""

import numpy as np
import polars as pl
import pytest
from oracles import fails_too_often
from scipy.stats import beta
from sklearn import metrics as peer
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import pacwise
from pacwise import InputError
from pacwise.learners import HoldoutClassifier
from pacwise.learners._rows._split import split_rows


def payments(n, seed):
    generator = np.random.default_rng(seed)
    fraud = generator.random(n) < 0.05
    speed, size = (generator.normal(size=(2, n)) + 1.6 * fraud).round(2)
    return pl.DataFrame({"speed": speed, "size": size, "fraud": fraud * 1})


PAYMENTS, FRESH = payments(1600, 0), payments(20_000, 1)


@pytest.fixture(scope="module")
def gated():
    return pacwise.learn(PAYMENTS, label="fraud", require="recall>=60%", metric="precision", seed=0)


@pytest.mark.long
def test_it_trains_for_the_requirement_and_counts_on_a_plain_hold_out(gated):
    precision, recall = gated.certificate.claims
    scored = PAYMENTS[split_rows(PAYMENTS["fraud"].to_numpy(), None, 0, test_size=0.5).scored]
    (_, alarms), (missed, found) = peer.confusion_matrix(scored["fraud"], gated.predict(scored))
    assert (recall.count, recall.n, precision.n) == (found, found + missed, found + alarms)
    assert recall.lower == pytest.approx(beta.ppf(0.025, found, missed + 1))
    assert gated.certificate.passed
    assert peer.recall_score(FRESH["fraud"], gated.predict(FRESH)) > recall.lower
    assert peer.precision_score(FRESH["fraud"], gated.predict(FRESH)) > precision.lower > 0.1
    assert pacwise.verify(gated, data=PAYMENTS).problems == ()


def test_the_page_names_the_target_the_date_the_confusion_table_and_the_baseline(gated):
    page = pacwise.report.to_html(gated)
    date = gated.certificate.details["date"]
    assert all(text in page for text in ("Learned model for fraud", f"on {date}", "predicted 1", "the commonest class"))
    assert "bits" not in str(gated)


def test_a_count_that_the_confusion_table_contradicts_does_not_verify(gated):
    document = gated.to_dict()
    document["certificate"]["details"]["confusion"][-1][2] -= 1
    assert "does not follow from the confusion table" in " ".join(pacwise.verify(document).problems)
    assert "not that of the model" in " ".join(pacwise.verify(document, data=PAYMENTS).problems)


def test_a_gate_that_a_useless_model_passes_says_so_in_its_answer():
    def answer(model, rule):
        certificate = pacwise.learn(PAYMENTS, label="fraud", model=model, require=rule, seed=0).certificate
        assert certificate.passed
        return str(certificate).splitlines()[0]

    assert "no better than always guessing" in answer(DummyClassifier(), "error<=10%")
    assert "answered '1' on every" in answer(DummyClassifier(strategy="constant", constant=1), "recall>=80%")
    assert "no better than always guessing '0'" in answer(GaussianNB(priors=[0.7, 0.3]), "error<=15%")
    assert "does not show it to be better" in answer(GaussianNB(priors=[0.995, 0.005]), "error<=10%")
    assert "guessing" not in answer(GaussianNB(), "error<=10%")


def test_a_third_class_does_not_change_what_positive_means():
    named = PAYMENTS.with_columns(fraud=pl.col("fraud").replace_strict({0: "ok", 1: "fraud"}))
    third = named.with_columns(named["fraud"].clone().scatter(np.flatnonzero(PAYMENTS["fraud"] == 0)[:200], "test"))
    two, three = (
        pacwise.learn(rows, label="fraud", positive="fraud", model="stump", seed=0) for rows in (named, third)
    )
    assert two.certificate.claims == three.certificate.claims
    assert str(two).splitlines()[0] == str(three).splitlines()[0]
    assert (two.classes, three.classes) == (("ok", "fraud"), ("not fraud", "fraud"))
    assert "'ok' stands for every label but 'fraud'" in str(two)


class ByColumn(ClassifierMixin, BaseEstimator):
    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, self.column]


def test_the_hold_out_prefers_a_candidate_that_meets_the_requirements():
    y = PAYMENTS["fraud"].to_numpy()
    X = np.column_stack([PAYMENTS["speed"] > 2.5, PAYMENTS["speed"] > 0]) * 1
    candidates = {"strict": ByColumn(0), "lax": ByColumn(1)}
    free = HoldoutClassifier(candidates, metric="precision", random_state=0).fit(X, y).certificate_
    gated = HoldoutClassifier(candidates, metric="precision", require="recall>=0.7", random_state=0).fit(X, y)
    assert (free.selected, gated.certificate_.selected, gated.estimator_.column) == ("strict", "lax", 1)
    assert np.exp([claim.log_delta for claim in gated.certificate_.claims]) == pytest.approx([0.05 / 4] * 4)
    assert pacwise.verify(gated.certificate_).problems == ()
    with pytest.raises(InputError, match="Which class is positive"):
        HoldoutClassifier(GaussianNB(), metric="f1").fit(X, np.where(y, "a", "b"))


@pytest.mark.long
def test_the_best_recall_of_many_coin_flips_is_not_promised_to_be_better():
    trials, delta, generator = 30, 0.2, np.random.default_rng(0)
    candidates, failures, undivided = [ByColumn(column) for column in range(10)], 0, 0
    for seed in range(trials):
        flips, y = generator.integers(2, size=(300, 10)), (generator.random(300) < 0.2) * 1
        model = HoldoutClassifier(candidates, delta=delta, metric="recall", random_state=seed).fit(flips, y)
        claim = model.certificate_.claims[0]
        failures += claim.lower > 0.5
        undivided += beta.ppf(delta, claim.count, claim.n - claim.count + 1) > 0.5
    assert not fails_too_often(failures, trials, delta)
    assert fails_too_often(undivided, trials, delta)


@pytest.mark.long
def test_balanced_accuracy_finds_the_rare_classes():
    generator = np.random.default_rng(0)
    kinds = generator.choice(3, size=5600, p=[0.86, 0.07, 0.07])
    rows = pl.DataFrame({"x": generator.normal(size=5600) + np.array([0, -2, 2])[kinds], "kind": kinds})
    model = pacwise.learn(rows[:600], label="kind", require="balanced_accuracy>=45%", seed=0)
    (claim,) = model.certificate.claims
    assert 0.45 < claim.lower < peer.balanced_accuracy_score(kinds[600:], model.predict(rows[600:]))
    assert "over the 3 classes seen" in str(model)
    assert pacwise.verify(model, data=rows[:600]).problems == ()
    document = model.to_dict()
    document["certificate"]["details"]["confusion"][-1][2] -= 1
    assert "does not follow from the confusion table" in " ".join(pacwise.verify(document).problems)
