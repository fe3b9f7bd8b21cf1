import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import fails_too_often
from scipy import stats

from pacwise import InputError
from pacwise.bounds import binomial_lower, macro_f1_lower, macro_lower, macro_upper

RATES = (0.3, 0.6, 0.8, 0.9, 0.97, 1.0)


def test_the_reference_values():
    # Bets that expect the same rate in every class give 0.751528.
    assert macro_lower([45, 27, 16], [50, 30, 20]) == pytest.approx(0.756568, abs=1e-6)
    # A mixture of three stakes tuned to the number of rows gives 0.734686.
    for declared in (True, False):
        assert 0.734686 < macro_f1_lower([45, 27, 16], [50, 30, 20], [49, 32, 19], declared=declared) < 0.74


def test_equal_classes_get_the_pooled_binomial_bound():
    assert macro_lower([90, 80, 100], [100] * 3) == pytest.approx(binomial_lower(270, 300), abs=1e-9)


def test_an_absent_class_counts_as_0_from_below_and_as_1_from_above():
    assert macro_lower([45, 16, 0], [50, 20, 0]) == pytest.approx(macro_lower([45, 16], [50, 20]) * 2 / 3)
    assert macro_upper([45, 16, 0], [50, 20, 0]) == pytest.approx((macro_upper([45, 16], [50, 20]) * 2 + 1) / 3)
    assert (macro_lower([0, 0], [0, 0]), macro_upper([0, 0], [0, 0])) == (0, 1)


def test_a_class_that_is_absent_or_never_predicted_has_an_f1_of_0():
    assert 0.7 < macro_f1_lower([900] * 3 + [0], [900] * 3 + [0], [900] * 3 + [0], declared=True) < 0.75
    assert 0.6 < macro_f1_lower([900, 900, 0], [900, 900, 1], [901, 900, 0]) < 2 / 3


def test_a_perfect_score_costs_little_more_than_all_misses_hiding_in_the_smallest_class():
    sizes = np.arange(95, 105)
    assert 1 < (1 - macro_lower(sizes, sizes)) / ((1 - 0.05 ** (1 / 95)) / 10) < 1.15


@pytest.mark.long
@pytest.mark.parametrize(
    ("sizes", "delta"), [((6, 6, 6), 0.05), ((5, 5), 0.3), ((3, 6, 12), 0.05), ((1, 30), 0.2), ((2, 5, 40), 0.1)]
)
def test_coverage_of_a_mean_of_rates_by_enumeration(sizes, delta):
    outcomes = np.array(list(itertools.product(*(range(size + 1) for size in sizes))))
    lowers = np.array([macro_lower(hits, sizes, delta) for hits in outcomes])
    # Failure is likeliest when the truth is just under a bound, so the first rate puts it there.
    others = np.array(list(itertools.product(RATES, repeat=len(sizes) - 1)))
    totals = np.unique(lowers)[-25:] * len(sizes) - 1e-9
    truths = np.array([[total - rest.sum(), *rest] for total in totals for rest in others])
    truths = truths[(truths[:, 0] >= 0) & (truths[:, 0] <= 1)]
    truths = np.concatenate([truths, np.outer(np.linspace(0, 1, 201), np.ones(len(sizes)))])
    chances = stats.binom.pmf(outcomes[None], sizes, truths[:, None]).prod(axis=2)

    def worst(bounds):
        return (chances * (bounds > truths.mean(axis=1)[:, None])).sum(axis=1).max()

    assert worst(lowers) <= delta < worst(lowers + 0.6 * ((outcomes / sizes).mean(axis=1) - lowers))


def test_coverage_of_a_mean_of_rates_in_a_pool_by_enumeration():
    sizes, pools = (3, 9), np.array([5, 40])
    outcomes = np.array(list(itertools.product(*(range(size + 1) for size in sizes))))
    lowers = np.array([macro_lower(hits, sizes, 0.2) for hits in outcomes])
    marked = np.array(list(itertools.product(*(range(pool + 1) for pool in pools))))
    chances = stats.hypergeom.pmf(outcomes[None], pools, marked[:, None], sizes).prod(axis=2)

    def worst(bounds):
        return (chances * (bounds > (marked / pools).mean(axis=1)[:, None])).sum(axis=1).max()

    assert worst(lowers) <= 0.2 < worst(lowers + 0.8 * ((outcomes / sizes).mean(axis=1) - lowers))


def macro_f1(tables, over):
    hits, totals = np.einsum("...ii->...i", tables), tables.sum(axis=-1) + tables.sum(axis=-2)
    return (2 * hits / np.maximum(totals, 1e-300) * over).sum(axis=-1) / over.sum(axis=-1)


@cache
def f1_bound(margins, delta, declared):
    return macro_f1_lower(*zip(*margins, strict=True), delta, declared=declared)


def f1_bounds(tables, delta, declared):
    """Each table's bound, and which classes it averages over."""
    margins = np.stack([np.einsum("nii->ni", tables), tables.sum(axis=2), tables.sum(axis=1)], axis=2)
    over = margins.any(axis=2) | declared
    keys = (tuple(sorted(map(tuple, rows[kept].tolist()))) for rows, kept in zip(margins, over, strict=True))
    return np.array([f1_bound(key, delta, declared) for key in keys]), over


@pytest.mark.long
@pytest.mark.parametrize(
    ("cells", "n", "declared"),
    [
        ([(0, 0), (0, 1), (1, 0), (1, 1)], 8, True),
        ([(0, 0), (0, 1), (1, 0), (1, 1)], 8, False),
        ([(0, 0), (1, 1), (2, 0), (2, 2)], 8, True),
        ([(0, 0), (1, 1), (2, 0), (1, 3)], 7, False),  # one class is never predicted, and one is never the label
    ],
)
def test_coverage_of_macro_f1_by_enumeration(cells, n, declared):
    delta, classes = 0.3, np.max(cells) + 1

    def tables_of(rows):
        tables = np.zeros((len(rows), classes, classes), dtype=rows.dtype)
        tables[:, *zip(*cells, strict=True)] = rows
        return tables

    counts = np.array([(*rest, n - sum(rest)) for rest in itertools.product(range(n + 1), repeat=3) if sum(rest) <= n])
    lowers, over = f1_bounds(tables_of(counts), delta, declared)
    estimates = macro_f1(tables_of(counts), over)
    random = np.random.default_rng(0)
    weights = np.array([3.0 if label == prediction else 0.4 for label, prediction in cells])
    truths = np.concatenate([random.dirichlet(weights, 150), random.dirichlet([0.5] * 4, 150)])
    chances = stats.multinomial.pmf(counts, n, truths[:, None])
    true_values = macro_f1(tables_of(truths)[:, None], over)

    def worst(bounds):
        return (chances * (bounds > true_values)).sum(axis=1).max()

    assert worst(lowers) <= delta < worst(lowers + 0.9 * (estimates - lowers))


@pytest.mark.long
@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("accuracy", [0.85, 0.997])
def test_coverage_of_macro_f1_where_the_bound_is_close(declared, accuracy):
    truth = np.where(np.eye(4), accuracy, (1 - accuracy) / 3) * np.array([[0.4], [0.3], [0.2], [0.1]])
    tables = np.random.default_rng(1).multinomial(600, truth.ravel(), 50).reshape(-1, 4, 4)
    lowers, over = f1_bounds(tables, 0.1, declared)
    true_value, estimates = macro_f1(truth, over), macro_f1(tables, over)
    assert not fails_too_often((lowers > true_value).sum(), 50, 0.1)
    assert fails_too_often((lowers + 0.95 * (estimates - lowers) > true_value).sum(), 50, 0.1)


@given(st.lists(st.tuples(st.integers(0, 10**9), st.floats(0, 1)), min_size=1, max_size=8), st.randoms())
def test_the_bounds_hold_the_estimate_and_ignore_the_order_of_classes(classes, random):
    sizes = np.array([size for size, _ in classes])
    hits = np.array([int(size * rate) for size, rate in classes])
    lower = macro_lower(hits, sizes)
    assert 0 <= lower <= np.mean(hits / np.maximum(sizes, 1)) <= macro_upper(hits, sizes) <= 1
    order = random.sample(range(sizes.size), sizes.size)
    assert macro_lower(hits[order], sizes[order]) == pytest.approx(lower, abs=1e-12)


@pytest.mark.parametrize(
    ("hits", "sizes", "message"),
    [
        ([], [], "at least one class"),
        ([3], [2], "swapped"),
        ([1], [2, 3], "each class"),
        ([0] * 1001, range(1001), "most"),
    ],
)
def test_bad_counts_are_refused(hits, sizes, message):
    with pytest.raises(InputError, match=message):
        macro_lower(hits, sizes)
