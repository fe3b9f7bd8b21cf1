import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from pacwise._budget import Budget
from pacwise.bounds._cutoff import Curve, ladder_rules, proves_below


def each_at_the_whole_delta(curve, rate, budget):
    return proves_below(curve.alarms, curve.alarms + curve.hits, rate, budget)


def worst_failure_chance(search, n=7, rate=0.5, delta=0.26):
    """Over every sample of n rows with three scores, at hostile distributions. Cells: (hit, alarm) at 2, 1 and 0."""
    bars = np.array(list(itertools.combinations(range(n + 5), 5)))
    counts = np.diff(bars, prepend=-1, append=n + 5) - 1
    proven = np.zeros((len(counts), 3), dtype=bool)  # whether 'score >= 2', '>= 1' and '>= 0' are claimed
    for place, cells in enumerate(counts):
        scores, positive = np.repeat([2.0, 2, 1, 1, 0, 0], cells), np.repeat([True, False] * 3, cells)
        curve = Curve.of(scores, positive)
        lowest_flagged = np.append(curve.cuts + 1, curve.cuts[-1]).astype(int)
        proven[place, 2 - lowest_flagged[search(curve, rate, Budget.of(delta))]] = True
    random, worst = np.random.default_rng(0), 0
    ways = special.gammaln(n + 1) - special.gammaln(counts + 1).sum(axis=1)
    for _ in range(500):
        mass = np.cumsum(random.dirichlet([1, 1, 1]))
        wrong = np.where(random.random(3) < 0.7, rate + 1e-9, random.random(3))  # the share of alarms of each rule
        alarms = np.diff(mass * wrong, prepend=0)
        cells = np.column_stack([np.diff(mass, prepend=0) - alarms, alarms]).ravel()
        if (cells > 0).all():
            worst = max(worst, np.exp(ways + counts @ np.log(cells)) @ proven[:, wrong > rate].any(axis=1))
    return worst


@pytest.mark.long
def test_a_false_rule_is_proven_with_a_chance_of_at_most_delta_by_enumeration():
    assert 0.05 < worst_failure_chance(ladder_rules) <= 0.26 < worst_failure_chance(each_at_the_whole_delta)


JUST_SHORT = 0.8 - 1e-9
CHANCES = {
    "flat": np.full(5000, JUST_SHORT),
    "flat with ties": np.full(7, JUST_SHORT),
    "not monotone": np.tile(np.repeat([JUST_SHORT - 0.15, JUST_SHORT + 0.15], 100), 10),
    "good at the top": np.concatenate([np.full(1500, 0.7), np.ones(500)]),
    "bad at the very top": np.concatenate([np.full(900, 0.8), np.ones(80), np.zeros(20)]) * (1 - 1e-9),
}


def is_refuted(search, chance_at, n=400, trials=120):
    random, levels, count = np.random.default_rng(0), len(chance_at), 0
    above = np.append(np.cumsum(chance_at[::-1])[::-1] / np.arange(levels, 0, -1), 1)  # precision of 'score >= level'
    for _ in range(trials):
        scores = random.integers(levels, size=n)
        curve = Curve.of(scores.astype(float), random.random(n) < chance_at[scores])
        lowest_flagged = np.append(curve.cuts + 1, curve.cuts[-1]).astype(int)
        count += (above[lowest_flagged[search(curve, 0.2, Budget.of(0.2))]] < 0.8).any()
    return stats.binom.sf(count - 1, trials, 0.2) < 0.001


@pytest.mark.long
@pytest.mark.parametrize("shape", CHANCES)
def test_a_false_rule_is_seldom_proven_on_long_ladders(shape):
    assert not is_refuted(ladder_rules, CHANCES[shape])


def test_the_simulation_catches_a_search_that_is_not_paid_for():
    assert is_refuted(each_at_the_whole_delta, CHANCES["flat"])


@pytest.mark.parametrize(("positives", "rows"), [(110, 500), (85, 500), (85, 100_000), (59, 60), (59, 80)])
@pytest.mark.parametrize("tied", [False, True])
def test_a_perfect_scorer_needs_few_positives(positives, rows, tied):
    positive = np.arange(rows) < positives
    curve = Curve.of(1.0 * positive if tied else -np.arange(rows, dtype=float), positive)
    assert curve.hits[ladder_rules(curve, 0.05, Budget.of(0.05))].max() == positives


@given(st.integers(1, 300), st.integers(0, 300), st.floats(0.01, 0.99), st.integers(0, 99))
def test_a_proven_rule_would_pass_one_plain_test(n, unscored, rate, seed):
    random = np.random.default_rng(seed)
    scores = np.append(random.integers(40, size=n), np.full(unscored, np.nan))
    curve = Curve.of(scores, random.random(scores.size) > rate / 2)
    proven = ladder_rules(curve, rate, Budget.of(0.05))
    assert (stats.binom.cdf(curve.alarms, curve.alarms + curve.hits, rate)[proven] <= 0.05).all()


@pytest.mark.long
def test_scores_that_were_not_drawn_change_nothing():
    """The proof is about all the rules of the population, so no run may get further by skipping the unseen ones."""
    random = np.random.default_rng(0)
    for _ in range(300):
        scores, positive = -2.0 * np.arange(40), random.random(40) < 0.7
        seen, every = Curve.of(scores, positive), Curve.of(scores, positive, -np.arange(-1.0, 79))
        on_seen, on_every = (ladder_rules(curve, 0.5, Budget.of(0.2)) for curve in (seen, every))
        assert on_seen[1:-1].tolist() == on_every[3::2].tolist()
