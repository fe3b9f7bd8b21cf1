"""HoldoutClassifier, and the export of scikit-learn's models."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import softmax
from scipy.stats import beta, binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import pacwise
from pacwise import InputError
from pacwise.learners import HoldoutClassifier
from pacwise.learners._holdout._exports import (
    export_boosting,
    export_forest,
    export_logistic,
    export_network,
    export_tree,
)
from pacwise.learners._rows._split import split_rows
from pacwise.models._cells import Rows
from pacwise.models._forms._feature import Feature

X, Y = load_iris(return_X_y=True)


class ByColumn(ClassifierMixin, BaseEstimator):
    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, self.column]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(HoldoutClassifier([GaussianNB()]))


def test_preprocessing_sees_the_training_part_only_and_nothing_is_refitted():
    model = HoldoutClassifier(
        [make_pipeline(StandardScaler(), LogisticRegression()), GaussianNB()], random_state=0
    ).fit(X, Y)
    split = split_rows(Y, None, 0, test_size=0.5)
    np.testing.assert_allclose(model.estimators_["LogisticRegression"][0].mean_, X[split.first].mean(axis=0))
    best, other = model.certificate_.claims
    assert best.count == (model.predict(X) != Y)[split.scored].sum() <= other.count
    assert best.upper == pytest.approx(beta.isf(0.025, best.count + 1, 75 - best.count))
    assert pacwise.verify(model.certificate_)
    assert "choosing it from 2 models" in str(model.certificate_)


@pytest.mark.long
def test_the_best_of_many_coin_flips_is_not_promised_to_be_better():
    trials, delta, generator = 60, 0.2, np.random.default_rng(0)
    candidates = {str(column): ByColumn(column) for column in range(10)}
    failures = undivided = 0
    for _ in range(trials):
        flips = generator.integers(2, size=(200, 11))
        claim = (
            HoldoutClassifier(candidates, delta=delta, random_state=0).fit(flips, flips[:, 10]).certificate_.claims[0]
        )
        failures += claim.upper < 0.5
        undivided += beta.isf(delta, claim.count + 1, claim.n - claim.count) < 0.5
    assert binom.sf(failures - 1, trials, delta) > 0.05
    assert binom.sf(undivided - 1, trials, delta) < 1e-6


def test_it_takes_texts_and_frames():
    texts, labels = ["good fine", "bad awful"] * 30, ["+", "-"] * 30
    assert (
        HoldoutClassifier(make_pipeline(CountVectorizer(), MultinomialNB())).fit(texts, labels).predict(["bad"]) == "-"
    )
    claims = [
        HoldoutClassifier(GaussianNB(), random_state=0).fit(frame, Y).certificate_.claims
        for frame in (X, pd.DataFrame(X), pl.DataFrame(X))
    ]
    assert claims[0] == claims[1] == claims[2]


def test_clusters_are_split_whole():
    copies = np.repeat(np.arange(150), 4)
    generator = np.random.default_rng(0)
    labels = generator.integers(2, size=150)[copies]
    model = HoldoutClassifier(DecisionTreeClassifier(), random_state=0).fit(
        generator.random((150, 1))[copies], labels, cluster=copies
    )
    (claim,) = model.certificate_.claims
    assert (claim.n, claim.method, claim.upper > 0.5) == (75, "gaffke", True)


def test_candidates_of_one_kind_each_get_a_name_and_a_share():
    claims = HoldoutClassifier([GaussianNB(), GaussianNB()]).fit(X, Y).certificate_.claims
    assert [claim.model for claim in claims] == ["GaussianNB 1", "GaussianNB 2"]
    assert sum(math.exp(claim.log_delta) for claim in claims) <= 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimators": []}, "one or more"),
        ({"estimators": ["tree"]}, "classifiers"),
        ({"estimators": GaussianNB}, "Give an instance"),
        ({"test_size": 1}, "test_size"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        HoldoutClassifier(**{"estimators": GaussianNB(), **options}).fit(X, Y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("labels", [Y, Y % 2])
def test_exported_forms_predict_as_scikit_learn_does(labels):
    generator = np.random.default_rng(0)
    fresh = generator.uniform(X.min(axis=0), X.max(axis=0), size=(500, 4))
    features = tuple(Feature(name, "value") for name in "abcd")
    rows = Rows.of(pl.DataFrame(fresh, schema=list("abcd"))).filled(dict.fromkeys("abcd", 0.0))
    with threadpool_limits(1):
        for model, export in (
            (DecisionTreeClassifier(random_state=0), export_tree),
            (HistGradientBoostingClassifier(max_iter=8), export_boosting),
        ):
            assert export(model.fit(X, labels), features).decide(rows).tolist() == model.predict(fresh).tolist()
    centres, scales = X.mean(axis=0), X.std(axis=0)
    model = LogisticRegression().fit((X - centres) / scales, labels)
    expected = model.predict((fresh - centres) / scales)
    assert export_logistic(model, features, centres, scales).decide(rows).tolist() == expected.tolist()
    model = MLPClassifier((5,), solver="lbfgs", max_iter=20, random_state=0).fit(
        np.arcsinh((X - centres) / scales), labels
    )
    scores = export_network(model, features, centres, 1 / scales).scores(rows)
    np.testing.assert_allclose(
        softmax(scores, axis=0).T, model.predict_proba(np.arcsinh((fresh - centres) / scales)), atol=1e-9
    )
    model = ExtraTreesClassifier(5, max_leaf_nodes=6, random_state=0).fit(X, Y % 2)
    leads = np.diff(export_forest(model, features).scores(rows), axis=0)
    np.testing.assert_allclose(leads, np.diff(model.predict_proba(fresh)).T, atol=1e-9)
