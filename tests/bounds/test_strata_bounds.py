import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fails_too_often
from scipy import stats

from pacwise import InputError
from pacwise.bounds import (
    Count,
    Histogram,
    binomial_upper,
    histogram_upper,
    judged_pool_upper,
    judged_upper,
    plain_labels_for,
    stratified_lower,
    stratified_upper,
)
from pacwise.bounds._strata._judge import lift_levels
from pacwise.verification._methods._lift import _above_binomial_cdf, proves_new_rate, proves_pool_count
from pacwise.verification._methods._stratified_betting import proves_stratified

LOG = math.log(0.05)
SHARE = [(1, 1), (0, 1), (0, 0)]


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(192):
        yield


def worst_pool_failure(sizes, labelled, delta, shave=0):
    """Over every number of errors in each stratum, a judge that is always wrong included."""
    chances = [
        stats.hypergeom.pmf(np.arange(n + 1), size, np.arange(size + 1)[:, None], n) if n else np.ones((size + 1, 1))
        for size, n in zip(sizes, labelled, strict=True)
    ]
    truth, failure = np.add.outer(np.arange(sizes[0] + 1), np.arange(sizes[1] + 1)), 0
    for i, j in itertools.product(*(range(n + 1) for n in labelled)):
        most = pool_bound((i, labelled[0], sizes[0]), (j, labelled[1], sizes[1]), delta)
        failure += np.outer(chances[0][:, i], chances[1][:, j]) * (truth > most - shave)
    return failure.max()


@functools.cache
def pool_bound(passed, flagged, delta):
    return judged_pool_upper(Count(*passed), Count(*flagged), math.log(delta))


def test_every_pool_of_up_to_six_rows_is_covered_however_it_is_labelled():
    pools = [sizes for sizes in itertools.product(range(1, 6), repeat=2) if sum(sizes) <= 6 and sizes[0] >= sizes[1]]
    cases = [(sizes, labelled) for sizes in pools for labelled in itertools.product(*(range(n + 1) for n in sizes))]
    assert max(worst_pool_failure(*case, 0.3) for case in cases) <= 0.3
    assert all(worst_pool_failure(*case, 0.3, shave=1) > 0.3 for case in cases)


@pytest.mark.parametrize(("sizes", "labelled"), [((80, 20), (12, 8)), ((500, 9), (9, 2)), ((30, 30), (0, 25))])
def test_larger_pools_are_covered(sizes, labelled):
    assert worst_pool_failure(sizes, labelled, 0.05) <= 0.05 < worst_pool_failure(sizes, labelled, 0.05, shave=2)


def test_the_reference_pool():
    assert pool_bound((0, 12, 80), (3, 8, 20), 0.05) == 22


@pytest.mark.long
def test_new_examples_are_covered_at_hostile_rates_and_judges():
    """Five rows, of which three are labelled: two flagged ones if there are as many, which is far from proportional."""
    rows, delta = 5, 0.3
    rates = np.linspace(0, 1, 21)
    flags, passed_error, flagged_error = np.meshgrid(rates, rates, rates, indexing="ij")
    truth = flags * flagged_error + (1 - flags) * passed_error
    failures = {1.0: 0, 0.75: 0}
    for flagged in range(rows + 1):
        n1 = max(min(flagged, 2), 3 - (rows - flagged))
        for k0, k1 in itertools.product(range(3 - n1 + 1), range(n1 + 1)):
            counts = [
                Count(k, n, size) if size else None for k, n, size in [(k0, 3 - n1, rows - flagged), (k1, n1, flagged)]
            ]
            chance = stats.binom.pmf(flagged, rows, flags)
            chance *= stats.binom.pmf(k0, 3 - n1, passed_error) * stats.binom.pmf(k1, n1, flagged_error)
            upper = judged_upper(*counts, math.log(delta))
            for factor in failures:
                failures[factor] += chance * (factor * upper < truth)
    assert failures[1.0].max() <= delta < failures[0.75].max()


@pytest.mark.parametrize(("labelled", "rows"), [(300, 10**4), (1, 10**12), (999, 1000), (0, 5)])
@pytest.mark.parametrize("delta", [0.9, 0.05, 1e-9, 1e-40])
def test_the_levels_of_the_lift_fit_within_delta(labelled, rows, delta):
    a, b = np.exp(lift_levels(labelled, rows, math.log(delta)))
    assert (np.diff(a) > 0).all()
    assert (np.diff(b) < 0).all()
    assert 0.3 * delta < a[0] + np.diff(a, append=1) @ b <= delta


def test_a_pool_that_is_all_labelled_gives_the_binomial_bound():
    assert judged_upper(Count(1, 80, 80), Count(9, 20, 20), LOG) == binomial_upper(10, 100)


@pytest.mark.parametrize(
    "strata", [[(1, 40, 900), (7, 12, 100)], [(2, 30, 500)], [(0, 0, 3), (4, 9, 10)], [(3, 20, 2 * 10**6)]]
)
@pytest.mark.parametrize("log_delta", [LOG, -35.0])
def test_the_checks_accept_a_judges_bounds_and_nothing_tighter(strata, log_delta):
    counts = [*(Count(*stratum) for stratum in strata), None][:2]
    most, upper = judged_pool_upper(*counts, log_delta), Fraction(judged_upper(*counts, log_delta))
    assert proves_pool_count(most, strata, arb(log_delta))
    assert not proves_pool_count(most - 2, strata, arb(log_delta))
    assert proves_new_rate(upper, strata, arb(log_delta))
    assert not proves_new_rate(upper * 98 / 100, strata, arb(log_delta))


@pytest.mark.parametrize("p", [1e-4, 0.1, 0.5, 0.97])
def test_the_quick_tail_lies_between_two_binomial_ones(p):
    for n in (2, 9, 60):
        quick = np.array([float(_above_binomial_cdf(k, n, arb(p))) for k in range(n - 1)])
        assert (stats.binom.cdf(np.arange(n - 1), n, p) <= quick * (1 + 1e-12)).all()
        assert (quick <= stats.binom.cdf(np.arange(1, n), n, p) * (1 + 1e-12)).all()


def test_a_plain_sample_is_worth_its_own_size():
    assert plain_labels_for(0.1, binomial_upper(30, 300), LOG) == 300


def test_three_strata_are_covered_for_a_ratio_at_all_rates():
    """Recall, where the strata hold only found positives, only missed ones, or both."""
    sizes, n, delta = np.array([1.0, 3.0, 2.0]), 5, 0.4
    rates = np.linspace(0.001, 1, 14)
    found, missed, mixed = np.meshgrid(rates, rates, rates, indexing="ij")
    truth = (sizes[0] * found + sizes[2] * mixed) / (sizes[0] * found + sizes[1] * missed + sizes[2])
    failures = {1.0: 0, 2.5: 0}
    for counts in itertools.product(range(n + 1), repeat=3):
        a, b, c = counts
        lower = stratified_lower(sizes, [[a, None, n - a], [None, b, n - b], [c, n - c, None]], SHARE, math.log(delta))
        chance = np.einsum("i,j,k->ijk", *(stats.binom.pmf(k, n, rates) for k in counts))
        for factor in failures:
            failures[factor] += chance * (factor * lower > truth)
    assert failures[1.0].max() <= delta < failures[2.5].max()


def test_many_strata_drawn_without_replacement_are_covered():
    """The errors hide in the largest stratum, which has the fewest labels."""
    sizes, labelled, wrong = np.array([4000, 300, 200, 100, 50]), np.array([30, 60, 60, 60, 50]), [300, 0, 5, 0, 50]
    draws = np.random.default_rng(0).hypergeometric(wrong, sizes - wrong, labelled, size=(150, 5))
    uppers = np.array([stratified_upper(sizes, np.c_[k, labelled - k], SHARE[:2], LOG) for k in draws])
    truth = sum(wrong) / sizes.sum()
    assert not fails_too_often((uppers < truth).sum(), 150, 0.05)
    assert fails_too_often((uppers / 3.5 < truth).sum(), 150, 0.05)


def test_one_stratum_gives_the_betting_bound_on_a_mean():
    expected = histogram_upper(Histogram.of(np.repeat([1.0, 0.0], [7, 193])), LOG)
    assert stratified_upper([9], [[7, 193]], SHARE[:2], LOG) == pytest.approx(expected, abs=1e-9)


TALLIES = st.lists(st.one_of(st.none(), st.integers(0, 300)), min_size=3, max_size=3).filter(any)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 10**6), TALLIES), min_size=1, max_size=5), st.sampled_from(["lower", "upper"]))
def test_the_betting_check_accepts_the_bound_and_nothing_tighter(strata, side):
    sizes, tallies = zip(*strata, strict=True)
    cells = [(1, 1), (0, 0.75), (0.125, 0.25)]
    bound = (stratified_upper if side == "upper" else stratified_lower)(sizes, tallies, cells, LOG)
    exact = [Fraction(size) for size in sizes], tallies, [(Fraction(u), Fraction(v)) for u, v in cells], arb(LOG)
    assert proves_stratified(side, Fraction(bound), *exact)
    assert not proves_stratified(side, Fraction(bound + (-1e-6 if side == "upper" else 1e-6)), *exact)


def test_impossible_strata_are_refused():
    with pytest.raises(InputError, match="at least one labelled row"):
        stratified_upper([1, 1], [[1, 2], [0, 0]], SHARE[:2], LOG)
    with pytest.raises(InputError, match="0 <= u <= v"):
        stratified_upper([1], [[1]], [(2, 1)], LOG)
    with pytest.raises(InputError, match="rows in each stratum"):
        judged_upper(Count(1, 2), None, LOG)
