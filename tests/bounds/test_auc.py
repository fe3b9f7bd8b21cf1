import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import fails_too_often
from scipy import stats
from sklearn.metrics import roc_auc_score

from pacwise import InputError
from pacwise.bounds import Misordered, auc_lower, misordered_lower, misordered_upper


def summary_of(positives, negatives):
    """From the rows of each class at each score, lowest first."""
    return Misordered.of_ascending(
        [(np.array(positives), np.array(negatives))], int(sum(positives)), int(sum(negatives))
    )


def true_auc(positives, negatives):
    return (positives * (np.cumsum(negatives, axis=-1) - negatives / 2)).sum(axis=-1)


def test_the_reference_values():
    log_delta = math.log(0.05)
    assert misordered_lower(summary_of([0, 20], [20, 0]), log_delta) == pytest.approx(0.8609, abs=1e-4)
    assert misordered_lower(summary_of([2, 0, 18], [0, 20, 0]), log_delta) == pytest.approx(0.7062, abs=1e-4)
    assert misordered_lower(summary_of([10, 0, 90, 0], [0, 950, 0, 50]), log_delta) == pytest.approx(0.7477, abs=2e-3)


def splits(rows, levels):
    rests = itertools.product(range(rows + 1), repeat=levels - 1)
    return np.array([(*rest, rows - sum(rest)) for rest in rests if sum(rest) <= rows])


@pytest.mark.parametrize(
    ("m", "n", "delta", "positive_levels", "negative_levels"),
    [
        (4, 4, 0.2, [0, 1, 2], [0, 1, 2]),  # ties
        (10, 12, 0.05, [0, 2], [1, 3]),
        (10, 30, 0.4, [0, 2], [1, 3]),  # the e-values
        (24, 8, 0.45, [1, 2], [0, 1]),  # the e-values, with ties and the negatives the smaller class
    ],
)
def test_coverage_by_enumeration(m, n, delta, positive_levels, negative_levels):
    first, second = np.eye(4, dtype=int)[positive_levels], np.eye(4, dtype=int)[negative_levels]
    positives, negatives = splits(m, len(first)), splits(n, len(second))
    summaries = [summary_of(a @ first, b @ second) for a in positives for b in negatives]
    lowers = np.reshape([misordered_lower(one, math.log(delta)) for one in summaries], (len(positives), -1))
    estimates = np.reshape([one.auc for one in summaries], lowers.shape)
    random = np.random.default_rng(0)
    p, q = random.dirichlet([0.4] * len(first), 3000), random.dirichlet([0.4] * len(second), 3000)
    of_positives = stats.multinomial.pmf(positives, m, p[:, None])
    of_negatives = stats.multinomial.pmf(negatives, n, q[:, None])
    truths = true_auc(p @ first, q @ second)
    assert (truths > 0.99).any()

    def worst(bounds):
        return np.einsum("ta,tb,tab->t", of_positives, of_negatives, bounds > truths[:, None, None]).max()

    assert worst(lowers) <= delta < worst(lowers + 0.7 * (estimates - lowers))


@pytest.mark.parametrize(("m", "n", "auc"), [(100, 1000, 0.9), (2000, 2000, 0.9), (300, 3000, 0.999)])
def test_coverage_on_normal_scores(m, n, auc):
    random, labels = np.random.default_rng(2), np.arange(m + n) < m
    scores = random.normal(size=(60, m + n)) + labels * stats.norm.ppf(auc) * math.sqrt(2)
    summaries = [Misordered.of(labels, row) for row in scores]
    lowers = np.array([misordered_lower(one, math.log(0.1)) for one in summaries])
    estimates = np.array([one.auc for one in summaries])
    assert not fails_too_often((lowers > auc).sum(), 60, 0.1)
    assert fails_too_often((lowers + 0.99 * (estimates - lowers) > auc).sum(), 60, 0.1)


@pytest.mark.long
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), max_size=40))
def test_the_estimate_is_scikit_learns_and_lies_between_the_bounds(rows):
    labels, scores = map(np.array, zip(*[(True, 3), (False, 2), *rows], strict=True))
    summary = Misordered.of(labels, scores)
    assert summary.auc == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
    assert 0 <= misordered_lower(summary, -3) <= summary.auc <= misordered_upper(summary, -3) <= 1


def test_the_summary_is_the_same_in_pieces():
    positives, negatives = np.random.default_rng(3).integers(0, 4, (2, 500))
    pieces = zip(np.array_split(positives, 7), np.array_split(negatives, 7), strict=True)
    whole = summary_of(positives, negatives)
    assert Misordered.of_ascending(pieces, *whole.sizes).parameters() == whole.parameters()


def test_one_class_alone_proves_nothing():
    summary = summary_of([5, 5], [0, 0])
    assert (summary.auc, misordered_lower(summary, -3), misordered_upper(summary, -3)) == (None, 0, 1)


@pytest.mark.parametrize(("labels", "scores"), [([0, 2], [1, 2]), ([0, 1], [1]), ([0, 1], [1, np.nan])])
def test_bad_vectors_are_refused(labels, scores):
    with pytest.raises(InputError, match=r"vector|NaN"):
        auc_lower(labels, scores)
