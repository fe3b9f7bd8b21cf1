"""What the lectures' learners fit, and how they take labels and bad input."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from pacwise import InputError
from pacwise.concepts import Box, Boxes, Conjunctions, FiniteClass, Halfspaces, Intervals, Stumps, Thresholds
from pacwise.learners import (
    BoxClassifier,
    ConjunctionClassifier,
    FiniteClassifier,
    HalfspaceClassifier,
    IntervalClassifier,
    MemorizerClassifier,
    StumpClassifier,
    ThresholdClassifier,
)

GEOMETRIC = [BoxClassifier, ThresholdClassifier, IntervalClassifier, StumpClassifier, HalfspaceClassifier]


def always(row):
    return True


def high(row):
    return float(row[0]) > 0.5


def samples(dim, values=range(4)):
    """Few distinct values, so that ties are the rule."""
    row = st.tuples(st.tuples(*[st.sampled_from(values)] * dim), st.booleans())
    return st.lists(row, min_size=1, max_size=8).map(lambda rows: tuple(map(np.array, zip(*rows, strict=True))))


@pytest.mark.long
@pytest.mark.parametrize(
    "estimator",
    [
        *(kind() for kind in GEOMETRIC),
        HalfspaceClassifier(through_origin=True),
        ConjunctionClassifier(),
        FiniteClassifier([always, high]),
        MemorizerClassifier(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learns_contract(estimator):
    assert any(check["status"] == "passed" for check in check_estimator(estimator, on_skip=None))


@pytest.mark.parametrize(
    ("kind", "concept_class", "dim"),
    [(ThresholdClassifier, Thresholds(), 1), (IntervalClassifier, Intervals(), 1), (StumpClassifier, Stumps(2), 2)],
)
@given(data=st.data())
def test_no_hypothesis_of_the_class_makes_fewer_mistakes(kind, concept_class, dim, data):
    X, y = data.draw(samples(dim))
    fewest = (concept_class.labellings(X) != y).sum(axis=1).min()
    model = kind().fit(X, y)
    assert (model.predict(X) != y).sum() == fewest
    assert model.training_error_ == fewest / len(y)


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "concept_class", "dim"),
    [
        (ThresholdClassifier, Thresholds(), 1),
        (IntervalClassifier, Intervals(), 1),
        (BoxClassifier, Boxes(2), 2),
        (ConjunctionClassifier, Conjunctions(2), 2),
    ],
)
@given(data=st.data())
def test_realizable_gives_the_smallest_hypothesis_or_is_refused(kind, concept_class, dim, data):
    X, y = data.draw(samples(dim, range(2 if kind is ConjunctionClassifier else 4)))
    if (smallest := concept_class.consistent(X, y)) is None:
        with pytest.raises(InputError, match=r"realizable=True asserts.*none fits"):
            kind(realizable=True).fit(X, y)
    else:
        assert kind(realizable=True).fit(X, y).hypothesis_ == smallest


@pytest.mark.long
@pytest.mark.parametrize("through_origin", [False, True])
@given(sample=samples(2, range(-1, 3)))
def test_a_halfspace_fits_exactly_when_one_can(through_origin, sample):
    X, y = sample
    separable = (Halfspaces(2, through_origin=through_origin).labellings(X) == y).all(axis=1).any()
    assert (HalfspaceClassifier(through_origin=through_origin).fit(X, y).training_error_ == 0) == separable
    asserted = HalfspaceClassifier(through_origin=through_origin, realizable=True)
    if separable:
        assert asserted.fit(X, y).score(X, y) == 1
    else:
        with pytest.raises(InputError, match="none fits"):
            asserted.fit(X, y)


@pytest.mark.parametrize("realizable", [False, True])
@pytest.mark.parametrize(
    "X",
    [
        [[0, 0], [2, 2], [1, 1 + 2**-52]],
        [[1e300, 0], [1.7e308, 1], [-1.7e308, 3]],
        [[1e-310, 0], [2e-310, 0], [3e-310, 0]],
        [[1e15, 7], [1e15 + 1, 7], [1e15 + 2, 7]],
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_halfspace_is_found_at_the_limits_of_floating_point(X, realizable):
    assert HalfspaceClassifier(realizable=realizable).fit(X, [0, 0, 1]).training_error_ == 0


def test_the_realizable_halfspace_has_the_widest_margin():
    X = np.random.default_rng(0).standard_normal((30, 3))
    y = X @ [1, 2, -1] > 0.3
    rows = np.column_stack([X, np.ones(30)]) * np.where(y, 1, -1)[:, None]
    best = minimize(
        lambda w: w @ w, np.zeros(4), constraints={"type": "ineq", "fun": lambda w: rows @ w - 1}, tol=1e-12
    ).x
    found = HalfspaceClassifier(realizable=True).fit(X, y).hypothesis_
    assert [weight / found.offset for weight in found.weights] == pytest.approx(best[:3] / best[3], rel=1e-5)


def test_a_halfspace_on_noisy_unscaled_rows_is_near_the_noise_rate():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 3))
    y = (X.sum(axis=1) > 1) ^ (rng.random(2000) < 0.1)
    model = HalfspaceClassifier().fit(X * [1e-6, 1, 1e6] + [0, 2000, 0], y)
    assert model.training_error_ < 0.125 < model.certificate_.claims[0].upper < 0.2


@pytest.mark.parametrize("kind", [*GEOMETRIC, ConjunctionClassifier, MemorizerClassifier])
@pytest.mark.parametrize("pair", [("ham", "spam"), (-1, 1), (0.5, 1.5), (False, True), (-1, 0)])
def test_any_two_labels_work(kind, pair):
    X, y = [[0], [0], [1], [1]], [pair[0], pair[0], pair[1], pair[1]]
    assert kind().fit(X, y).predict(X).tolist() == y


def test_labels_names_the_positive_side():
    X, y = [[0], [1], [2], [3]], ["b", "a", "a", "b"]
    assert BoxClassifier().fit(X, y).hypothesis_ == Box((0,), (3,))
    model = BoxClassifier(labels=("b", "a")).fit(X, y)
    assert (model.hypothesis_, model.predict(X).tolist()) == (Box((1,), (2,)), y)
    assert model.classes_.tolist() == ["a", "b"]


@pytest.mark.parametrize("kind", GEOMETRIC)
@pytest.mark.parametrize("label", [0, False, "ham", -1, 1])
def test_one_label_alone_is_predicted_everywhere_and_certified(kind, label):
    model = kind().fit(np.arange(200)[:, None], [label] * 200)
    assert model.predict([[-5], [7], [500]]).tolist() == [label] * 3
    assert 1 - 0.05 ** (1 / 200) < model.certificate_.claims[0].upper < 0.15


def test_a_box_with_no_negative_example_stays_smallest_when_both_labels_are_known():
    assert BoxClassifier(labels=("no", "yes")).fit([[1], [2]], ["yes"] * 2).predict([[2], [3]]).tolist() == [
        "yes",
        "no",
    ]


def test_a_line_learner_reads_the_feature_that_it_was_fitted_on():
    model = ThresholdClassifier(feature=1).fit([[5, 0], [0, 1]], [0, 1]).set_params(feature=0)
    assert model.predict([[0, 9], [9, 0]]).tolist() == [1, 0]


def test_the_version_space_and_the_best_of_a_finite_class():
    table = np.array(list(itertools.product([0, 1], repeat=3))).T
    model = FiniteClassifier(FiniteClass.from_table(table)).fit([[0], [2]], [1, 1])
    assert [hypothesis.name for hypothesis in model.version_space_] == [5, 7]
    model.fit([[0], [0], [0], [1], [2]], [1, 1, 0, 0, 0])
    assert (model.version_space_, model.hypothesis_.name, model.training_error_) == ([], 4, 0.2)


def test_a_finite_class_of_fitted_models_keeps_its_positive_label_and_column_names():
    frame, y = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}), ["bad", "good", "bad", "good"]
    trees = {"a": DecisionTreeClassifier().fit(frame, sorted(y)), "b": DecisionTreeClassifier().fit(frame, y)}
    model = FiniteClassifier(FiniteClass(trees, positive="bad")).fit(frame, y)
    assert (model.hypothesis_.name, model.predict(frame).tolist()) == ("b", y)


def test_the_memorizer_explains_why_it_has_no_certificate():
    model = MemorizerClassifier().fit([[0.1], [0.2]], [0, 1])
    assert model.training_error_ == 0
    assert not hasattr(model, "certificate_")
    with pytest.raises(InputError, match="VC dimension is infinite"):
        _ = model.certificate_


@pytest.mark.parametrize(
    ("estimator", "X", "y", "message"),
    [
        (BoxClassifier(), [[0], [1], [2]], ["a", "b", "c"], "Only binary.*'a', 'b', 'c'"),
        (BoxClassifier(), [[0], [math.nan]], [0, 1], "NaN"),
        (BoxClassifier(), [[0], [1]], [None, "a"], "missing"),
        (BoxClassifier(), [[0], [1]], np.array([1, "a"], dtype=object), "different types"),
        (BoxClassifier(delta=95), [[0], [1]], [0, 1], "give delta 0.05"),
        (BoxClassifier(realizable="no"), [[0], [1]], [0, 1], "True or False"),
        (BoxClassifier(labels=(0, 2)), [[0], [1]], [0, 1], "y holds 1"),
        (BoxClassifier(labels="ab"), [[0], [1]], [0, 1], "two different values"),
        (ThresholdClassifier(feature=1), [[0], [1]], [0, 1], "feature must be at most 0"),
        (HalfspaceClassifier(through_origin="no"), [[0], [1]], [0, 1], "True or False"),
        (FiniteClassifier([always]), [[0], [1]], ["a", "a"], "one class only"),
    ],
)
def test_bad_input_is_named(estimator, X, y, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(X, y)


def test_a_refused_fit_leaves_no_certificate_behind():
    model = BoxClassifier(realizable=True).fit([[0], [1]], [0, 1])
    with pytest.raises(InputError):
        model.fit([[0], [1], [2]], [1, 0, 1])
    with pytest.raises(NotFittedError):
        _ = model.certificate_


def test_changing_options_after_fit_does_not_change_the_certificate():
    model = BoxClassifier().fit(np.arange(100)[:, None], np.arange(100) > 50)
    before = model.certificate_
    assert model.set_params(delta=0.5, realizable=True).certificate_ == before
