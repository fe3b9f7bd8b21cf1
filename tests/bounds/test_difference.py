import functools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from pacwise import InputError
from pacwise._budget import Budget
from pacwise.bounds import difference_interval
from pacwise.bounds._difference import lower_limit, sign_test
from pacwise.bounds._trinomial import Region


def outcomes(most):
    return np.array([(a, total - a) for total in range(most + 1) for a in range(total + 1)]).T


def chances(a, b, n, rate_a, rate_b):
    """A row of multinomial masses for each pair of rates."""
    rate_a, rate_b = np.reshape(rate_a, (-1, 1)), np.reshape(rate_b, (-1, 1))
    ways = special.gammaln(n + 1) - sum(special.gammaln(count + 1) for count in (a, b, n - a - b))
    rest = np.maximum(1 - rate_a - rate_b, 0)
    return np.exp(ways + special.xlogy(a, rate_a) + special.xlogy(b, rate_b) + special.xlogy(n - a - b, rest))


@functools.cache
def lower_limits(n, most):
    side = Budget.of(0.05).split(2)
    return np.array([lower_limit(int(a), int(b), n, side) for a, b in outcomes(most).T])


def worst_miss(limits, n, most, highest_rate):
    """The greatest chance that the lower limit is too high. Outcomes that are not enumerated count as misses.

    That chance jumps where the difference passes a limit, so the differences tried lie just below each.
    """
    a, b = outcomes(most)
    worst = 0.0
    for difference in np.unique(limits[(limits > -highest_rate) & (limits < highest_rate)]) - 1e-12:
        either = abs(difference) + (highest_rate - abs(difference)) * np.linspace(0, 1, 60) ** 2
        masses = chances(a, b, n, (either + difference) / 2, (either - difference) / 2)
        worst = max(worst, 1 - masses[:, limits <= difference].sum(axis=1).min())
    return worst


@pytest.mark.long
@pytest.mark.parametrize(("n", "most", "highest_rate"), [(1, 1, 1), (20, 20, 1), (100, 27, 0.1), (10**5, 20, 6e-5)])
def test_each_limit_fails_at_most_half_of_delta_of_the_time(n, most, highest_rate):
    assert 0.02 < worst_miss(lower_limits(n, most), n, most, highest_rate) <= 0.025


@pytest.mark.long
def test_the_enumeration_catches_the_normal_interval_and_a_slightly_narrower_one():
    a, b = outcomes(20)
    assert worst_miss((a - b - 1.96 * np.sqrt(a + b - (a - b) ** 2 / 20)) / 20, 20, 20, 1) > 0.1
    assert worst_miss(lower_limits(20, 20) + 0.005, 20, 20, 1) > 0.025


@given(st.integers(1, 60), st.floats(0, 1), st.floats(0, 1), st.floats(-0.95, 0.95), st.floats(0, 1), st.floats(0, 1))
def test_the_worst_chance_bounds_every_rate_between_the_knots(n, total, share, difference, start, width):
    only_a = round(round(total * n) * share)
    region = Region.reaching(only_a, round(total * n) - only_a, n, math.log(0.025))
    low = abs(difference) + (1 - abs(difference)) * start
    rates = np.linspace(low, low + (1 - low) * width, 97)
    a, b = outcomes(n)
    inside = a >= region.least_only_a((a + b).astype(float))
    exact = chances(a, b, n, (rates + difference) / 2, (rates - difference) / 2)[:, inside].sum(axis=1).max()
    assert exact <= region.worst_chance(difference, rates[0], rates[-1]) <= 1.1 * exact + 1e-4


@pytest.mark.parametrize("log_level", [-0.7, -3.7, -30])
@pytest.mark.parametrize("n", [3, 40])
def test_regions_are_nested_and_grow_with_the_lead(n, log_level):
    a, b = outcomes(n)
    regions = [Region.reaching(int(x), int(y), n, log_level) for x, y in zip(a, b, strict=True)]
    scores = np.array([region.score for region in regions])
    for region in regions:
        edge = region.least_only_a(np.arange(n + 1.0))
        assert set(np.diff(edge)) <= {0, 1}
        assert ((a >= edge[a + b]) == (scores >= region.score - 1e-10)).all()


@pytest.mark.parametrize(
    ("a", "b", "n", "ratio"), [(50, 30, 1000, 1.05), (30_000, 20_000, 10**7, 1.01), (500, 3, 10**4, 1.02)]
)
def test_it_is_hardly_wider_than_the_normal_interval(a, b, n, ratio):
    lower, upper = difference_interval(a, b, n)
    assert 1 < (upper - lower) / (2 * stats.norm.isf(0.025) * math.sqrt(a + b - (a - b) ** 2 / n) / n) < ratio


def test_thirty_against_twelve_excludes_zero():
    assert difference_interval(30, 12, 1000)[0] > 0.005


@pytest.mark.parametrize("n", [1, 1000, 10**8, 10**12])
def test_identical_models_get_an_interval_that_allows_for_an_unseen_disagreement(n):
    lower, upper = difference_interval(0, 0, n)
    assert -lower == upper >= -math.expm1(math.log(0.025) / n)


@pytest.mark.long
@settings(max_examples=25)
@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 10**9), st.sampled_from([-0.7, -3, -20, -99, -500]))
def test_it_holds_the_observed_difference_and_mirrors_when_the_models_swap(a, b, rest, log_delta):
    n = a + b + rest
    lower, upper = difference_interval(a, b, n, log_delta=log_delta)
    assert -1 <= lower < (a - b) / n < upper <= 1
    assert difference_interval(b, a, n, log_delta=log_delta) == (-upper, -lower)


@given(st.integers(0, 200), st.integers(0, 200))
def test_the_sign_test_agrees_with_scipy(a, b):
    assert sign_test(a, b, Budget.of(0.003)) == (stats.binom.sf(a - 1, a + b, 0.5) <= 0.003)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1000, 30, 12), "Give n last"),
        ((0.03, 1, 100), "whole"),
        ((0, 0, 0), "at least 1"),
        ((1, 1, 9, [0.1, 0.2]), "one"),
    ],
)
def test_impossible_counts_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        difference_interval(*arguments)
