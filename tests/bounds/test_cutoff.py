import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pacwise._budget import Budget
from pacwise.bounds._cutoff import Curve, _first_failure, monotone_rules, pilot_rows, precise_rules

DELTA = 0.2  # large, so that few trials tell a valid method from one that is not


def precision_failures(chance_at, n, trials, spent=DELTA, sort=False):
    """Scores are whole numbers, 0 the lowest; count the trials in which any proven rule has a precision below 0.8."""
    random, levels = np.random.default_rng(0), len(chance_at)
    above = np.append(np.cumsum(chance_at[::-1])[::-1] / np.arange(levels, 0, -1), 1)  # precision of 'score >= level'
    failures = found = 0
    for _ in range(trials):
        scores = random.integers(levels, size=n)
        positive = random.random(n) < chance_at[scores]
        if sort:
            order = np.lexsort([positive, scores])
            scores, positive = scores[order], positive[order]
        curve, chosen = Curve.of(scores.astype(float), positive), pilot_rows(scores, positive, 0)
        pilot = Curve.of(scores[chosen].astype(float), positive[chosen], curve.cuts)
        proven = np.any(precise_rules(curve, pilot, 0.2, Budget.of(spent)), axis=0)
        lowest_flagged = np.append(curve.cuts + 1, curve.cuts[-1]).astype(int)
        failures, found = failures + (above[lowest_flagged[proven]] < 0.8).any(), found + proven.any()
    return failures, found


def is_too_many(failures, trials):
    return stats.binom.sf(failures - 1, trials, DELTA) < 0.001


JUST_SHORT = 0.8 - 1e-9
CHANCES = {
    "flat": np.full(5000, JUST_SHORT),
    "flat with ties": np.full(7, JUST_SHORT),
    "not monotone": np.tile(np.repeat([JUST_SHORT - 0.15, JUST_SHORT + 0.15], 100), 10),
    "good at the top": np.concatenate([np.full(1500, 0.7), np.ones(500)]),
}


@pytest.mark.long
@pytest.mark.parametrize("n", [300, 1000])
@pytest.mark.parametrize("shape", CHANCES)
def test_no_proven_rule_breaks_the_promise_on_precision_more_often_than_delta(shape, n):
    failures, found = precision_failures(CHANCES[shape], n, 250)
    assert not is_too_many(failures, 250)
    assert found > (225 if shape == "good at the top" else 0)


@pytest.mark.long
@pytest.mark.parametrize("shape", ["flat with ties", "good at the top"])
def test_the_promise_holds_for_sorted_files(shape):
    assert not is_too_many(precision_failures(CHANCES[shape], 700, 250, sort=True)[0], 250)


@pytest.mark.parametrize("n", [600, 700, 800])
def test_tied_scores_sorted_by_label_keep_the_promise_exactly(n):
    """With the same places in the pilot of every sample, the chance at 700 rows is 11%."""
    chance, scores = 0, np.ones(n)
    for wrong in range(n // 10):
        positive = np.arange(n) >= wrong
        curve, chosen = Curve.of(scores, positive), pilot_rows(scores, positive, 0)
        proven = precise_rules(curve, Curve.of(scores[chosen], positive[chosen], curve.cuts), 0.1, Budget.of(0.05))
        chance += stats.binom.pmf(wrong, n, 0.1) * np.any(proven)
    assert 0.01 < chance <= 0.05


@pytest.mark.long
def test_the_simulation_catches_a_search_that_overspends():
    assert is_too_many(precision_failures(CHANCES["good at the top"], 1000, 250, spent=0.6)[0], 250)


@given(st.integers(0, 400), st.floats(0.01, 0.99))
def test_the_order_statistic_is_the_last_one_that_is_valid(n, rate):
    most = int(monotone_rules(np.arange(n + 1), n, rate, Budget.of(0.05)).sum()) - 1
    # With so many rows let past it, the true rate is the next order statistic of a uniform sample.
    assert most < 0 or stats.beta.sf(rate, most + 1, n - most) <= 0.05
    assert most + 1 == n or stats.beta.sf(rate, most + 2, n - most - 1) > 0.05 * (1 - 1e-6)


@given(st.integers(0, 1000), st.floats(0.02, 0.3))
def test_the_shortcut_stops_where_the_exact_tails_do(seed, rate):
    n = np.arange(200, 3000)
    wrong = np.cumsum(np.random.default_rng(seed).random(n.size) < np.linspace(0, 3 * rate, n.size))
    failing = np.flatnonzero(stats.binom.cdf(wrong, n, rate) > 0.05)
    assert _first_failure(wrong, n, rate, Budget.of(0.05)) == failing[0]


def test_the_pilot_is_the_same_in_every_release():
    assert pilot_rows(np.arange(599.0), np.arange(599) % 2 == 0, 0).size == 0
    assert pilot_rows(np.arange(600.0), np.arange(600) % 2 == 0, 0)[:4].tolist() == [30, 33, 120, 131]
