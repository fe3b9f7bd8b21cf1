import math
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import mp
from scipy import special

from pacwise import bounds
from pacwise.bounds import GRID, Histogram, cell_of
from pacwise.bounds._gaffke._p_value import log_chances, log_p_values

LOG = math.log(0.05)
F2 = [5, 0, 0], [5, 1, 4]


def exact_chance(scores):
    """P(Σ c·Exp <= 0) in fractions: the two sums race, and each step ends one exponential of either."""
    gains, losses = [c for c in scores if c > 0], [-c for c in scores if c < 0]

    @cache
    def race(i, j):
        if i == 0 or j == 0:
            return Fraction(i == 0)
        a, b = gains[i - 1], losses[j - 1]
        return (b * race(i - 1, j) + a * race(i, j - 1)) / (a + b)

    return race(len(gains), len(losses))


def tables(n, cells):
    bars = np.array(list(combinations(range(n + cells - 1), cells - 1)))
    return np.diff(bars, prepend=-1, append=n + cells - 1) - 1


def worst_failure(samples, lowers, metric, truths):
    """The greatest chance, over the distributions given, that the lower limit is above the true value."""
    ways = special.gammaln(samples.sum(axis=1) + 1) - special.gammaln(samples + 1).sum(axis=1)
    chances = np.exp(ways + np.log(truths + 1e-300) @ samples.T)
    return (chances * (lowers > metric(truths)[:, None])).sum(axis=1).max()


def too_tight(lowers, estimates):
    return np.where(np.isnan(estimates), lowers, lowers + 0.6 * (estimates - lowers))


def distributions(cells, count=300):
    """Anywhere, near the edges, and with the middle cells (the mistakes) rare."""
    random, rare = np.random.default_rng(0), [2.0, *[0.15] * (cells - 2), 2.0]
    found = np.vstack([random.dirichlet(shape, count) for shape in ([1.0] * cells, [0.3] * cells, rare)]) + 1e-9
    return found / found.sum(axis=1, keepdims=True)


def kappa(table):
    tp, fp, fn, tn = table.T
    with np.errstate(invalid="ignore"):
        return 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


def mcc(table):
    tp, fp, fn, tn = table.T
    with np.errstate(invalid="ignore"):
        return (tp * tn - fp * fn) / np.sqrt((tp + fp) * (fp + tn) * (tp + fn) * (fn + tn))


def fbeta_gap(table, beta):
    y, a, b = np.array([[cell >> bit & 1 for cell in range(8)] for bit in (2, 1, 0)])
    with np.errstate(invalid="ignore"):
        first, second = ((1 + beta**2) * (table @ (y * p)) / (table @ (beta**2 * y + p)) for p in (a, b))
    return first - second


def test_the_reference_values():
    assert exact_chance([Fraction(1), Fraction(1), Fraction(1, 2), Fraction(-1), Fraction(-1)]) == Fraction(7, 18)
    assert math.exp(log_chances(np.array([[1, 0.5, -1]]), np.array([[2.0, 1, 2]]))[0]) == pytest.approx(7 / 18)
    assert bounds.mean_ratio_lower(*F2, [[8, 1, 2]], LOG)[0] == pytest.approx(0.535838, abs=1e-6)
    assert bounds.mean_ratio_lower([2, 0, 0], [2, 1, 1], [[8, 1, 2]], LOG)[0] == pytest.approx(0.606879, abs=1e-6)
    table = [[32, 12, 8, 148]]
    assert 0.567 < bounds.kappa_lower(table, LOG, bounds.kappa_ranges(table, LOG))[0] < 0.572
    assert bounds.paired_fbeta_lower([[144, 6, 4, 6, 5, 2, 4, 29]], 1, LOG)[0][0] == pytest.approx(-0.053, abs=1e-3)


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=6))
def test_the_p_value_is_that_of_exact_fractions(cells):
    scores, counts = [Fraction(top, 7**power) for top, power, _ in cells], [count for *_, count in cells]
    rows = [min(scores), *(score for score, count in zip(scores, counts, strict=True) for _ in range(count))]
    found = log_p_values(np.array([scores], dtype=float), np.array([counts]))[0]
    assert math.exp(found) == pytest.approx(float(exact_chance(rows)), rel=2e-8, abs=0)


def test_on_two_scores_the_p_value_is_the_binomial_tail_at_any_size():
    random = np.random.default_rng(0)
    n = np.ceil(10 ** random.uniform(0, 12, 1000))
    k = np.floor(n * random.random(1000) ** random.choice([1, 10, 40], 1000))
    rate = np.clip((k + 1 + random.uniform(-3, 9, 1000) * np.sqrt((k + 1) * (n - k) / n)) / (n + 1), 1e-14, 1 - 1e-9)
    found = log_p_values(np.c_[rate, rate - 1], np.c_[n - k, k])
    assert found == pytest.approx(bounds.log_binomial_cdf(k, n, rate), abs=2e-8)


@pytest.mark.parametrize("rows", [30, 10**4, 10**12])
def test_near_a_perfect_score_the_bound_is_just_outside_a_sum_of_residues(rows):
    """With one row at 1/2 and the added row at 1, only two simple poles lie to the right of the path."""
    upper = bounds.gaffke_uppers([Histogram.of_cells(np.array([0, GRID]), np.array([rows, 1]))], LOG)[0]

    def chance(mean):
        big, small = 1 - mp.mpf(mean), mp.mpf(0.5) - mp.mpf(mean)
        return 2 * (big * (1 + mean / big) ** -rows - small * (1 + mean / small) ** -rows)

    assert chance(upper) <= 0.05 < chance((upper - 1e-10) * (1 - 1e-3))


def test_marks_get_the_binomial_bound_itself():
    histograms = [Histogram.of(np.repeat([0.0, 1.0], [40 - k, k])) for k in range(41)]
    assert bounds.gaffke_uppers(histograms, LOG).tolist() == bounds.binomial_upper(range(41), 40).tolist()


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.sampled_from([-0.5, -3.0, -15.0, -80.0]))
def test_a_long_histogram_is_rejected_at_its_bound_and_betting_is_never_tighter(seed, log_delta):
    random = np.random.default_rng(seed)
    shapes = random.beta(*10 ** random.uniform(-1, 2, 2), 600), 0.5 + random.standard_cauchy(600) / 500
    counts = np.floor(10 ** (random.integers(0, 8) * random.random(600) ** 20))
    histogram = Histogram.of_cells(cell_of(shapes[seed % 2].clip(0, 1)), counts)
    upper = bounds.gaffke_uppers([histogram], log_delta)[0]
    scores = upper - 1e-10 - np.append(histogram.rounded_up, 1)
    assert log_delta - 1e-4 < log_p_values(scores[None], np.append(histogram.counts, 0)[None])[0] < log_delta
    assert upper < bounds.histogram_upper(histogram, log_delta)


def test_a_small_variance_gives_a_small_gap():
    losses = np.random.default_rng(0).beta(2, 18, 1000)
    assert bounds.gaffke_uppers([Histogram.of(losses)], LOG)[0] - losses.mean() < 0.0048


@pytest.mark.parametrize(("n", "values"), [(2, [0, 0.5, 1]), (25, [0, 0.875, 1]), (10, [0.125, 0.25, 0.5, 1])])
def test_the_mean_is_covered(n, values):
    samples, cells, truths = tables(n, len(values)), cell_of(np.array(values)), distributions(len(values))
    lowers = -bounds.gaffke_uppers([Histogram.of_cells(cells, sample) for sample in samples], LOG)

    def failure(limits):
        return worst_failure(samples, limits, lambda chances: -chances @ values, truths)

    assert failure(lowers) <= 0.05 < failure(too_tight(lowers, -samples @ values / n))


@pytest.mark.parametrize("sign", [1, -1])
def test_fbeta_is_covered(sign):
    samples, truths = tables(30, 3), distributions(3)
    lowers = sign * (bounds.mean_ratio_lower if sign > 0 else bounds.mean_ratio_upper)(*F2, samples, LOG)

    def metric(table):
        return sign * (table @ F2[0]) / (table @ F2[1])

    assert worst_failure(samples, lowers, metric, truths) <= 0.05
    assert worst_failure(samples, too_tight(lowers, metric(samples)), metric, truths) > 0.05


@pytest.mark.long
def test_kappa_and_mcc_are_covered():
    samples, truths, log_delta = tables(9, 4), distributions(4), math.log(0.2)
    ranges = bounds.kappa_ranges(samples, log_delta)
    limits = {
        kappa: bounds.kappa_lower(samples, log_delta, ranges),
        mcc: bounds.mcc_lower(samples, log_delta, ranges),
        (lambda table: -kappa(table)): -bounds.kappa_upper(samples, log_delta, ranges),
    }
    for metric, lowers in limits.items():
        assert worst_failure(samples, lowers, metric, truths) <= 0.2
        assert worst_failure(samples, too_tight(lowers, metric(samples)), metric, truths) > 0.2


@pytest.mark.long
def test_a_nearly_perfect_kappa_is_covered_at_its_full_confidence():
    n, truths = 100, np.array([[0.3, wrong / 3, wrong * 2 / 3, 0.7 - wrong] for wrong in np.linspace(0.02, 0.065, 200)])
    samples = np.array([(tp, fp, fn, n - tp - fp - fn) for tp in range(10, 52) for fp, fn, _ in tables(3, 3)])
    lowers = bounds.kappa_lower(samples, LOG, bounds.kappa_ranges(samples, LOG))
    # With more mistakes the limit is below every truth here. Other class counts have a chance of under 1e-4.
    assert lowers[samples[:, 1] + samples[:, 2] == 3].max() < kappa(truths).min()
    assert 0.02 < worst_failure(samples, lowers, kappa, truths) <= 0.05 - 1e-4
    assert worst_failure(samples, lowers + 0.02, kappa, truths) > 0.05


@pytest.mark.long
@pytest.mark.parametrize(("cells", "beta", "n"), [([6, 5, 7], 1, 18), ([7, 2, 6], 0, 18), ([4, 2, 5, 7], 2, 8)])
def test_the_paired_difference_is_covered(cells, beta, n):
    spread = np.eye(8)[cells]
    samples, truths = tables(n, len(cells)) @ spread, distributions(len(cells)) @ spread
    lowers = bounds.paired_fbeta_lower(samples, beta, math.log(0.2))[0]

    def metric(table):
        return fbeta_gap(table, beta)

    assert worst_failure(samples, lowers, metric, truths) <= 0.2
    assert worst_failure(samples, too_tight(lowers, metric(samples)), metric, truths) > 0.2


@pytest.mark.long
@settings(max_examples=6)
@given(st.lists(st.sampled_from([0, 0, 1, 3, 50, 10**4, 10**11]), min_size=8, max_size=8))
def test_any_table_gets_limits_around_its_estimate(counts):
    table = np.array([counts], dtype=float)
    ranges = bounds.kappa_ranges(table[:, :4], LOG)
    found = [
        (
            bounds.kappa_lower(table[:, :4], LOG, ranges),
            kappa(table[:, :4]),
            bounds.kappa_upper(table[:, :4], LOG, ranges),
        ),
        (bounds.paired_fbeta_lower(table, 0, LOG)[0], fbeta_gap(table, 0), bounds.paired_fbeta_upper(table, 0, LOG)[0]),
    ]
    for (lower,), (estimate,), (upper,) in found:
        assert -1 <= lower <= np.nan_to_num(estimate, nan=lower) <= upper <= 1
