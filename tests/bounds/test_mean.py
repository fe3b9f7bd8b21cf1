import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import fails_too_often, worst_failure_chance
from scipy import stats

from pacwise import InputError
from pacwise.bounds import hoeffding_upper, mean_lower, mean_upper


@pytest.mark.parametrize("n", [1, 5, 40])
def test_coverage_on_zeros_and_ones_by_enumeration(n):
    uppers = np.array([mean_upper([1] * k + [0] * (n - k)) for k in range(n + 1)])
    assert worst_failure_chance(uppers) <= 0.05 < worst_failure_chance(0.7 * uppers)


@pytest.mark.long
def test_coverage_on_three_values_by_enumeration():
    n, values = 12, np.array([0.0, 0.3, 1.0])
    samples = np.array([(n - b - c, b, c) for b in range(n + 1) for c in range(n + 1 - b)])
    uppers = np.array([mean_upper(np.repeat(values, sample), 0.2) for sample in samples])
    for chances in np.random.default_rng(0).dirichlet([0.5] * 3, 200):
        assert stats.multinomial.pmf(samples, n, chances)[uppers < chances @ values].sum() <= 0.2


@pytest.mark.long
def test_a_rare_large_loss_is_allowed_for_where_the_normal_interval_fails():
    random = np.random.default_rng(1)
    losses = np.where(random.random((200, 100)) < 0.02, 1.0, 0.1 * random.random((200, 100)))
    truth = 0.02 + 0.98 * 0.05
    assert not fails_too_often(sum(mean_upper(row) < truth for row in losses), 200, 0.05)
    assert fails_too_often((losses.mean(1) + 1.645 * losses.std(1) / 10 < truth).sum(), 200, 0.05)


def test_a_small_variance_gives_a_far_smaller_gap_than_hoeffding():
    losses = np.random.default_rng(0).beta(2, 18, 1000)
    assert mean_upper(losses) - losses.mean() < 0.0068
    assert hoeffding_upper(losses.sum(), 1000) - losses.mean() > 0.038


@pytest.mark.long
@given(st.lists(st.floats(-3, 7), min_size=1, max_size=30), st.randoms())
def test_the_bounds_hold_the_mean_stay_in_range_and_ignore_order(losses, random):
    lower, upper = mean_lower(losses, loss_range=(-3, 7)), mean_upper(losses, loss_range=(-3, 7))
    assert -3 <= lower <= np.mean(losses) <= upper <= 7
    assert mean_upper(random.sample(losses, len(losses)), loss_range=(-3, 7)) == upper


@pytest.mark.parametrize(
    ("losses", "loss_range", "message"),
    [
        ([1.5], (0, 1), "outside the range"),
        ([], (0, 1), "at least one"),
        ([np.nan], (0, 1), "NaN"),
        ([1], (1, 1), "low to"),
    ],
)
def test_bad_losses_are_refused(losses, loss_range, message):
    with pytest.raises(InputError, match=message):
        mean_upper(losses, loss_range=loss_range)
