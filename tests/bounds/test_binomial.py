import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import binomial_cdf, binomial_sf, mp, worst_failure_chance
from scipy import stats

from pacwise import InputError
from pacwise.bounds import binomial_lower, binomial_upper, consistent_upper, hoeffding_lower, hoeffding_upper
from pacwise.bounds._tails import log_binomial_cdf

REFERENCE = [
    (3, 1000, math.log(0.05), 0.00773524471847946),
    (0, 25, math.log(0.025), 0.137185171530713),
    (192, 600, math.log(0.025), 0.358976828067555),
    (999, 10**9, math.log(0.05), 1.05257708988529e-6),
    (3, 1000, math.log(1e-17), 0.047980021391576),
    (30, 10**6, math.log(1e-300), 0.000817014475034635),
    (100, 10**6, math.log(0.05) - 10_000 * math.log(2), 0.0074351015489145),
]


def assert_safe_and_sharp(k, n, log_delta):
    delta = mp.exp(log_delta)
    upper, lower = binomial_upper(k, n, log_delta=log_delta), binomial_lower(k, n, log_delta=log_delta)
    assert upper == 1 or binomial_cdf(k, n, upper) <= delta
    assert k == n or binomial_cdf(k, n, upper * (1 - 1e-9)) > delta
    assert lower == 0 or binomial_sf(k, n, lower) <= delta
    assert k == 0 or binomial_sf(k, n, min(max(lower * (1 + 1e-9), 1e-310), 1)) > delta


@pytest.mark.parametrize(("k", "n", "log_delta", "expected"), REFERENCE)
def test_reference_values(k, n, log_delta, expected):
    assert expected <= binomial_upper(k, n, log_delta=log_delta) <= expected * (1 + 1e-9)
    assert_safe_and_sharp(k, n, log_delta)


@given(st.floats(0, 12), st.floats(0, 4.5), st.booleans(), st.floats(-6, 6))
def test_bounds_are_on_the_safe_side_of_the_60_digit_value_and_close_to_it(size, events, mirrored, surprise):
    n = round(10**size)
    k = min(round(10**events) - 1, n)
    assert_safe_and_sharp(n - k if mirrored else k, n, -(10**surprise))


@pytest.mark.long
@pytest.mark.parametrize("log_delta", [math.log(0.45), math.log(0.05), -1e6])
def test_half_a_trillion_events_agree_with_the_integral_of_the_beta_density(log_delta):
    k, n = 4 * 10**11, 10**12

    def log_tail(p):
        p = mp.mpf(p)
        log_density = lambda t: k * mp.log(t) + (n - k - 1) * mp.log1p(-t)  # noqa: E731
        scale = min(1 / ((n - k - 1) / (1 - p) - k / p), mp.sqrt(p * (1 - p) / n))
        area = mp.quad(lambda t: mp.exp(log_density(t) - log_density(p)), [p + scale * s for s in (0, 3, 12, 150)])
        return mp.log(area) + log_density(p) + mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k)

    upper = binomial_upper(k, n, log_delta=log_delta)
    assert log_tail(upper) <= log_delta < log_tail(upper * (1 - 1e-9))


@pytest.mark.parametrize("n", [1, 2, 7, 50, 200])
@pytest.mark.parametrize("delta", [0.7, 0.05, 1e-4])
def test_coverage_by_enumeration(n, delta):
    k = np.arange(n + 1)
    assert 0.999 * delta < worst_failure_chance(binomial_upper(k, n, delta)) <= delta
    assert worst_failure_chance(1 - binomial_lower(n - k, n, delta)) <= delta


def test_the_enumeration_catches_the_normal_interval():
    rate = np.arange(51) / 50
    assert worst_failure_chance(rate + 1.645 * np.sqrt(rate * (1 - rate) / 50)) > 0.5


def test_the_solver_converges_over_the_whole_range():
    random = np.random.default_rng(0)
    n = np.floor(10 ** random.uniform(0, 12, 4000))
    k = np.floor(n ** random.uniform(0, 1, n.size)) - 1
    log_delta = -(10 ** random.uniform(0.2, 15, n.size))
    for events in (k, n - k):
        lower, upper = binomial_lower(events, n, log_delta=log_delta), binomial_upper(events, n, log_delta=log_delta)
        assert ((lower >= 0) & (lower <= events / n) & (events / n <= upper) & (upper <= 1)).all()


def test_arguments_broadcast_and_scalars_stay_floats():
    table = binomial_upper([[0], [5]], [10, 100, 1000], delta=[0.1, 0.05, 0.01])
    assert table.shape == (2, 3)
    assert table[1, 2] == pytest.approx(binomial_upper(5, 1000, 0.01), rel=1e-10)
    assert type(binomial_lower(0, 5)) is float
    assert (binomial_lower(0, 5), binomial_upper(5, 5), binomial_upper([], []).size) == (0, 1, 0)


def test_textbook_forms_match_the_lectures_and_are_never_sharper():
    assert hoeffding_upper(3, 1000) == pytest.approx(0.0417023, abs=1e-7)
    assert consistent_upper(1000, 0.05 / 100) == pytest.approx(0.0076009, abs=1e-7)
    assert binomial_upper(0, 1000, 0.05 / 100) == pytest.approx(0.0075720887, abs=1e-10)
    k = np.arange(101)
    assert (hoeffding_upper(k, 100) >= binomial_upper(k, 100)).all()
    assert (hoeffding_lower(k, 100) <= binomial_lower(k, 100)).all()


def test_the_log_tail_agrees_with_scipy_on_both_sides_of_the_mean():
    k, p = np.arange(-1, 42)[:, None], np.array([0, 0.01, 0.5, 0.93, 1])
    assert np.exp(log_binomial_cdf(k, 40, p)) == pytest.approx(stats.binom.cdf(k, 40, p), rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((11, 10), "cannot exceed n"),
        ((0, 0), "n must be at least 1"),
        ((-1, 10), "k must be at least 0"),
        ((0.03, 100), "looks like a rate"),
        ((math.nan, 10), "NaN"),
        (("3", 10), "must be a number"),
        ((1, 10**13), "at most"),
        ((1, 10, 95), "give delta 0.05"),
        ((1, 10, 0), "above 0"),
        (([1, 2], [3, 4, 5]), "do not broadcast"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        binomial_upper(*arguments)


def test_log_delta_is_checked():
    with pytest.raises(InputError, match="not both"):
        binomial_upper(1, 10, 0.05, log_delta=-3)
    with pytest.raises(InputError, match="below 0"):
        binomial_upper(1, 10, log_delta=0.05)


@given(st.integers(1, 10**6), st.floats(0, 1), st.floats(-1e4, -1))
def test_one_bound_is_the_same_as_among_many(n, share, log_delta):
    k = round(n * share)
    for bound in (binomial_upper, binomial_lower):
        assert bound(k, n, log_delta=log_delta) == pytest.approx(bound([k, k], n, log_delta=log_delta)[0], rel=2e-11)
