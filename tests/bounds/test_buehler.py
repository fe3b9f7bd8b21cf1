import itertools
import math

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pacwise import InputError
from pacwise.bounds import Count, binomial_upper, ratio_lower, ratio_upper, sum_lower, sum_rules_out, sum_upper
from pacwise.verification._methods._buehler import proves_ratio, proves_sum

LOG = math.log(0.05)
RATES = np.unique(np.concatenate([np.linspace(0, 1, 301), np.geomspace(1e-6, 0.01, 30)]))


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(192):
        yield


def all_bounds(bound, n0, n1, pools=(None, None)):
    return np.array(
        [[bound(Count(i, n0, pools[0]), Count(j, n1, pools[1])) for j in range(n1 + 1)] for i in range(n0 + 1)]
    )


def masses(n, pool):
    """The rates that are tried, and the chance of each outcome at each."""
    if pool is None:
        return RATES, stats.binom.pmf(np.arange(n + 1), n, RATES[:, None])
    marked = np.arange(pool + 1)
    return marked / pool, stats.hypergeom.pmf(np.arange(n + 1), pool, marked[:, None], n)


def worst_failure_chance(uppers, target, pools=(None, None)):
    (rates0, first), (rates1, second) = (masses(size - 1, pool) for size, pool in zip(uppers.shape, pools, strict=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        truth = target(rates0[:, None], rates1)
    cases = np.ndenumerate(uppers)
    return sum(np.outer(first[:, i], second[:, j]) * (upper < truth) for (i, j), upper in cases).max()


@pytest.mark.parametrize(
    ("n0", "n1", "weights"), [(7, 4, (0.9, 0.1)), (5, 5, (1, -1)), (1, 12, (0.5, 0.5)), (0, 6, (0.2, 0.8))]
)
def test_a_sum_is_covered_at_all_rates(n0, n1, weights):
    uppers = all_bounds(lambda first, second: sum_upper(first, second, weights, LOG), n0, n1)

    def target(p0, p1):
        return weights[0] * p0 + weights[1] * p1

    assert worst_failure_chance(uppers, target) <= 0.05 < worst_failure_chance(uppers - 0.015, target)


@pytest.mark.parametrize("offsets", [(0, 0), (0.3, 0), (0, 0.3)])
def test_a_ratio_is_covered_at_all_rates(offsets):
    uppers = all_bounds(lambda top, bottom: ratio_upper(top, bottom, LOG, offsets), 6, 5)

    def target(p0, p1):
        return (offsets[0] + p0) / (offsets[1] + p1)

    assert worst_failure_chance(uppers, target) <= 0.05 < worst_failure_chance(0.93 * uppers, target)


def test_a_difference_and_a_ratio_between_pools_are_covered():
    pools = (23, 14)
    gaps = all_bounds(lambda first, second: sum_upper(first, second, (1, -1), LOG), 6, 4, pools)
    assert (
        worst_failure_chance(gaps, np.subtract, pools) <= 0.05 < worst_failure_chance(gaps - 0.02, np.subtract, pools)
    )
    ratios = all_bounds(lambda top, bottom: ratio_upper(top, bottom, LOG), 6, 4, pools)
    assert worst_failure_chance(ratios, np.divide, pools) <= 0.05 < worst_failure_chance(ratios / 1.1, np.divide, pools)


@pytest.mark.parametrize(
    ("first", "second", "weight", "limit"),
    [((0, 20), (0, 10), 0.2, 0.1113), ((0, 20), (3, 10), 0.2, 0.1729), ((1, 78), (8, 22), 0.077, 0.0785)],
)
def test_reference_values(first, second, weight, limit):
    assert limit - 2e-4 <= sum_upper(Count(*first), Count(*second), (1 - weight, weight), LOG) <= limit + 4e-4


def test_a_count_of_no_rows_allows_any_rate_and_leaves_the_binomial_bound():
    exact = 0.3 + 0.7 * binomial_upper(3, 80)
    assert exact <= sum_upper(Count(0, 0), Count(3, 80), (0.3, 0.7), LOG) <= exact + 5e-4
    assert sum_upper(Count(0, 0), Count(0, 0), (1, -1), LOG) == 1
    assert ratio_upper(Count(0, 9), Count(0, 9), LOG) == math.inf
    assert ratio_lower(Count(0, 9), Count(3, 9), LOG) == 0


@pytest.mark.parametrize("n", [2000, 10**6, 10**9])
def test_large_samples_are_close_to_the_normal_interval(n):
    margin = stats.norm.isf(0.05) * math.sqrt((0.3 * 0.7 + 0.2 * 0.8) / n)
    lower = sum_lower(Count(3 * n // 10, n), Count(n // 5, n), (1, -1), LOG)
    assert 0.99 * margin < 0.1 - lower < 1.04 * margin


def test_one_test_agrees_with_the_bound():
    counts = Count(2, 90), Count(20, 30)
    upper = sum_upper(*counts, (0.9, 0.1), LOG)
    assert sum_rules_out(*counts, (0.9, 0.1), upper, LOG)
    assert not sum_rules_out(*counts, (0.9, 0.1), 0.99 * upper, LOG)


@st.composite
def counts(draw):
    n = draw(st.integers(0, 40))
    pool = draw(st.one_of(st.none(), st.integers(max(n, 1), 60), st.just(10**7)))
    return draw(st.integers(0, n)), n, pool


WEIGHTS = st.sampled_from([1, -1, 0.3, -1e-3, 700])
LOG_DELTAS = st.sampled_from([-0.1, LOG, -12.0, -59.0, -61.0, -1e4])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(counts(), counts(), st.tuples(WEIGHTS, WEIGHTS), LOG_DELTAS, st.sampled_from(["lower", "upper"]))
def test_every_bound_on_a_sum_is_proven_again(first, second, weights, log_delta, side):
    bound = (sum_upper if side == "upper" else sum_lower)(Count(*first), Count(*second), weights, log_delta)
    assert proves_sum(side, bound, first, second, weights, arb(log_delta))


@pytest.mark.long
@settings(max_examples=20, deadline=None, derandomize=True)
@given(counts(), counts(), st.sampled_from([(0, 0), (0.2, 0)]), LOG_DELTAS, st.sampled_from(["lower", "upper"]))
def test_every_bound_on_a_ratio_is_proven_again(top, bottom, offsets, log_delta, side):
    bound = (ratio_upper if side == "upper" else ratio_lower)(Count(*top), Count(*bottom), log_delta, offsets)
    assert proves_ratio(side, bound, top, bottom, arb(log_delta), offsets)


@pytest.mark.long
@pytest.mark.parametrize(
    ("first", "second"), [((3, 30), (9, 20)), ((4, 40, 900), (9, 20, 300)), ((400_000, 10**6), (7, 10))]
)
def test_the_check_refuses_a_bound_that_is_a_little_too_tight(first, second):
    gap, ratio = first[0] / first[1] - second[0] / second[1], first[0] * second[1] / (first[1] * second[0])
    upper, lower = (
        sum_upper(Count(*first), Count(*second), (1, -1), LOG),
        ratio_lower(Count(*first), Count(*second), LOG),
    )
    assert proves_sum("upper", upper, first, second, (1, -1), arb(LOG))
    assert not proves_sum("upper", upper - 0.03 * (upper - gap), first, second, (1, -1), arb(LOG))
    assert proves_ratio("lower", lower, first, second, arb(LOG))
    assert not proves_ratio("lower", lower + 0.03 * (ratio - lower), first, second, arb(LOG))


@pytest.mark.parametrize("pool", [None, 3 * 10**6])
def test_blocks_of_outcomes_hold_at_least_their_true_chance(pool):
    from pacwise.bounds._strata._count import Outcomes

    outcomes = Outcomes(Count(300_000, 10**6, pool), 0.298, 0.302, 12.0)
    law = stats.binom(10**6, 0.3) if pool is None else stats.hypergeom(pool, 900_000, 10**6)
    size = int(outcomes.starts[1] - outcomes.starts[0])
    middle = outcomes.starts.size // 2 + np.arange(-200, 200, 40)
    exact = law.pmf(outcomes.starts[middle, None] + np.arange(size)).sum(axis=1)
    found = outcomes.masses(np.array([0.3 if pool is None else 900_000.0]))[0, middle]
    assert size > 1
    assert (exact <= found).all()
    assert (found <= 1.001 * exact).all()


def test_impossible_input_is_refused():
    for k, n, pool in [(3, 2, None), (-1, 2, None), (1, 5, 4), (0, 0, 0), (0.5, 2, None)]:
        with pytest.raises(InputError):
            Count(k, n, pool)
        with pytest.raises(ValueError, match="impossible"):
            proves_sum("upper", 0.5, (k, n, pool), (1, 2), (1, 1), arb(LOG))
    for weights in itertools.permutations([0, 1]):
        with pytest.raises(InputError, match="weight of 0"):
            sum_upper(Count(1, 2), Count(1, 2), weights, LOG)
