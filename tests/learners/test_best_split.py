"""The best of several splits: the estimator, a user's own pipeline in `learn`, and the guarantee of both."""

import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fails_too_often
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import pacwise
from pacwise import InputError, _seeds
from pacwise._budget import Budget
from pacwise.bounds import best_split_upper, binomial_upper
from pacwise.learners import BestOfSplitsClassifier
from pacwise.learners._choices import arms_for
from pacwise.learners._claims import Answers
from pacwise.learners._holdout._arms import best_arm
from pacwise.learners._rows import _split
from pacwise.learners._rows._split import half_splits

X, Y = load_iris(return_X_y=True)
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(
    size=pd.Categorical(np.where(X[:, 2] > 4, "big", "small")), kind=np.array(["setosa", "versicolor", "virginica"])[Y]
)


class Commonest(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.label_ = max(set(y), key=list(y).count)
        return self

    def predict(self, X):
        return np.full(len(X), self.label_)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(BestOfSplitsClassifier(GaussianNB(), arms=2))


def test_it_returns_the_very_model_that_was_scored():
    model = BestOfSplitsClassifier(make_pipeline(StandardScaler(), GaussianNB())).fit(X, Y)
    (claim,), seed = model.certificate_.claims, model.certificate_.settings["seed"]
    position, errors = claim.parameters["position"], claim.parameters["errors"]
    split = half_splits(Y, None, seed, 10)[position - 1]
    np.testing.assert_allclose(model.estimator_[0].mean_, X[split.first].mean(axis=0))
    assert claim.count == (model.predict(X) != Y)[split.scored].sum()
    assert (len(errors), position) == (10, np.argmin(errors) + 1)
    assert claim.upper == pytest.approx(best_split_upper(claim.count, 75, position=position, arms=10))
    assert pacwise.verify(model.certificate_).problems == ()
    assert f"their mean is {100 * np.mean(errors):.2f}%" in str(model.certificate_)
    again = BestOfSplitsClassifier(model.estimator, random_state=seed).fit(X, Y)
    assert again.certificate_.claims == (claim,)


def test_parallel_arms_give_the_same_claim():
    from joblib import parallel_config

    with parallel_config("threading"):
        models = [BestOfSplitsClassifier(GaussianNB(), n_jobs=jobs, random_state=1).fit(X, Y) for jobs in (1, 2)]
    assert models[0].certificate_.claims == models[1].certificate_.claims


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 40), st.integers(1, 10), st.integers(0, 2**32 - 1), st.integers(1, 3))
def test_all_arms_train_on_equally_many_units_and_score_the_others(units, arms, seed, size):
    clusters = np.repeat(np.arange(units), size)
    splits = half_splits((clusters == 0) * 1, clusters if size > 1 else None, seed, arms)
    assert len(splits) == arms
    for split in splits:
        assert sorted([*split.first, *split.scored]) == list(range(units * size))
        assert not set(clusters[split.first]) & set(clusters[split.scored])
        assert len(set(clusters[split.scored])) == split.n == units // 2


def test_a_training_half_with_one_class_predicts_that_class():
    y = ["rare"] + ["usual"] * 19
    errors = BestOfSplitsClassifier(LogisticRegression()).fit(np.zeros((20, 1)), y).certificate_.claims[0]
    assert sorted(errors.parameters["errors"]) == [0.0] * 5 + [0.1] * 5
    model = pacwise.learn({"x": [1, 2], "y": ["a", "b"]}, label="y", model="average")
    assert pacwise.Model.from_dict(model.to_dict()).predict({"x": [1, 2]}).tolist() == list(model.classes) * 2
    assert model.certificate.claims[0].upper == 1


def test_clusters_pay_by_the_union_bound():
    model = BestOfSplitsClassifier(GaussianNB(), require="error<=1e-9").fit(X, Y, cluster=np.arange(150) % 50)
    (claim,) = model.certificate_.claims
    assert (claim.method, claim.n, np.exp(claim.log_delta)) == ("gaffke", 25, pytest.approx(0.005))
    assert pacwise.verify(model.certificate_).problems == ()


@pytest.mark.long
def test_with_a_table_as_the_population_and_an_unstable_learner_the_bound_holds_and_the_plain_one_does_not():
    """The learner copies the column that its first training row points to. The columns differ in their error."""
    generator, trials, delta = np.random.default_rng(0), 120, 0.2
    wrong = generator.random((3000, 50)) < np.linspace(0.25, 0.35, 50)
    labels, failures, uncorrected = generator.integers(2, size=3000), 0, 0
    for seed in range(trials):
        rows = generator.integers(3000, size=120)

        def run(split, rows=rows):
            column, truth = rows[split.first[0]] % 50, labels[rows[split.scored]]
            return column, Answers(split, truth, truth ^ wrong[rows[split.scored], column])

        column, _, claim = best_arm("copy", run, half_splits(labels[rows], None, seed, 10), Budget.of(delta))
        failures += claim.upper < wrong[:, column].mean()
        uncorrected += binomial_upper(claim.count, claim.n, delta) < wrong[:, column].mean()
    assert failures > 0
    assert not fails_too_often(failures, trials, delta)
    assert fails_too_often(uncorrected, trials, delta)


@pytest.mark.long
def test_the_whole_command_keeps_the_guarantee_on_files_sorted_by_label(tmp_path, monkeypatch):
    """Any model is wrong on at least 30%, since the one column says nothing."""
    generator, file = np.random.default_rng(0), tmp_path / "sorted.csv"
    monkeypatch.setattr(_seeds.secrets, "randbelow", random.Random(0).randrange)

    def failures(trials, **options):
        uppers = []
        for rare in generator.binomial(100, 0.3, trials):
            file.write_text("x,y\n" + "1,no\n" * (100 - rare) + "1,yes\n" * rare)
            uppers.append(
                pacwise.learn(file, label="y", model=Commonest(), delta=0.2, **options).certificate.claims[0].upper
            )
        return np.sum(np.array(uppers) < 0.3)

    assert not fails_too_often(failures(40), 40, 0.2)
    # One fixed shuffle, whose luckiest half happens to miss the end of the file.
    monkeypatch.setattr(_split, "_digest", lambda labels: [])
    sorted_labels = (np.arange(100) >= 70) * 1
    luck = [
        min(sorted_labels[s.scored].sum() for s in half_splits(sorted_labels, None, seed, 10)) for seed in range(300)
    ]
    assert fails_too_often(failures(15, seed=int(np.argmin(luck))), 15, 0.2)


def test_the_number_of_arms_follows_from_the_number_of_rows():
    from pacwise.verification._kinds._learn_plan import arms_for as restated

    sizes = [2, 5000, 5001, 10_000, 10_001, 20_000, 20_001]
    assert [*map(arms_for, sizes)] == [*map(restated, sizes)] == [10, 10, 4, 4, 2, 2, 1]


def test_a_pipeline_gets_the_frame_with_its_types_and_only_the_certificate_is_saved(tmp_path):
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")), ("passthrough", ["d"])
    )
    frame = FRAME.assign(kind=FRAME["kind"].where(FRAME.index > 1)).rename_axis("flower").iloc[::-1]
    model = pacwise.learn(frame, label="kind", model=make_pipeline(encode, LogisticRegression()), ignore="a", seed=0)
    assert list(model.estimator.feature_names_in_) == list(model.columns) == ["b", "c", "d", "size"]
    assert model.certificate.data.rows_used == 148
    assert np.mean(model.predict(FRAME.iloc[:, ::-1]) != FRAME["kind"]) < model.certificate.claims[0].upper < 0.25
    assert "no JSON form for this LogisticRegression" in model.certificate.notes[-1]
    with pytest.warns(UserWarning, match="only the certificate was saved"):
        model.save(saved := tmp_path / "model.json")
    assert json.loads(saved.read_text()) == model.certificate.to_dict()
    assert pacwise.verify(saved).problems == ()
    with pytest.raises(InputError, match="your own estimator is not saved"):
        pacwise.verify(saved, data=frame)
    with pytest.raises(InputError, match="needs 'd'"):
        model.predict(FRAME.drop(columns="d"))


@pytest.mark.long
def test_a_pipeline_gets_a_file_as_numbers_and_text(tmp_path):
    FRAME.to_csv(file := tmp_path / "flowers.csv", index=False, sep=";", decimal=",")
    encode = make_column_transformer((OneHotEncoder(), ["size"]), remainder=StandardScaler())
    model = pacwise.learn(file, label="kind", model=make_pipeline(encode, LogisticRegression()), seed=0)
    assert model.predict(file).tolist() == model.predict(FRAME).tolist()
    assert model.certificate.claims[0].upper < 0.25


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_xgboost_and_lightgbm_take_named_labels_and_categories(library):
    module = pytest.importorskip(library)
    if library == "xgboost":
        estimator = module.XGBClassifier(n_estimators=3, enable_categorical=True, n_jobs=1)
    else:
        estimator = module.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1)
    model = pacwise.learn(FRAME, label="kind", model=estimator, seed=0)
    assert np.mean(model.predict(FRAME) != FRAME["kind"]) < model.certificate.claims[0].upper < 0.25
    wrapped = BestOfSplitsClassifier(estimator, arms=2, random_state=0).fit(pl.DataFrame(X), FRAME["kind"])
    assert set(wrapped.predict(pl.DataFrame(X))) == set(FRAME["kind"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": [GaussianNB(), LogisticRegression()]}, "takes scikit-learn classifiers"),
        ({"estimator": LinearRegression()}, "takes scikit-learn classifiers"),
        ({"estimator": GaussianNB}, "Give an instance"),
        ({"arms": 0}, "arms"),
        ({"require": "recall>=0.5"}, "HoldoutClassifier"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        BestOfSplitsClassifier(**options).fit(X, Y)
