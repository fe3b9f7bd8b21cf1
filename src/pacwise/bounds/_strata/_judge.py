"""Bounds on a rate when a judge's verdict on every row splits the pool in two, and a few rows of each are labelled.

Buehler's limit bounds the pool's own count. The pool is in turn a sample of new examples, and the two margins are
added nearly in quadrature by using many pairs of levels at once.

The pool's N rows are independent, so its number of events K is binomial, with a p-value v at the true rate. Take pairs
of levels, aⱼ rising and bⱼ falling, with a₀ + Σ (aⱼ₊₁ - aⱼ)bⱼ ≤ δ, where the a after the last is 1. Let Kⱼ be the
pool's bound at level aⱼ. The bound is the greatest of the exact binomial bounds for Kⱼ of N at level bⱼ.

Proof. Given the pool, take the first j with bⱼ < v. The bound fails only if Kⱼ < K, which has chance at most aⱼ, or 1
if there is no such j. Averaging over v gives the sum above. The levels depend on n, N and δ alone, which is why the
number n of labelled rows must not depend on the verdicts.
"""

import bisect
import math

import numpy as np

from pacwise._checks import MAX_N
from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats, one_log_delta
from pacwise.bounds._binomial import binomial_upper
from pacwise.bounds._population import most_marked
from pacwise.bounds._strata._buehler import MIN_LOG_DELTA, Staircase
from pacwise.bounds._strata._count import Count
from pacwise.bounds._strata._targets import Sum

_LEVELS = 20
_EFFORT = 0.125  # for each level


def judged_pool_upper(passed: Count | None, flagged: Count | None, log_delta: float) -> int:
    """A number of rows that the pool's events exceed with chance at most δ, whatever the judge does.

    Each count has its stratum's size as its `pool`. A stratum of no rows is None.

    >>> judged_pool_upper(Count(0, 12, 80), Count(3, 8, 20), math.log(0.05))
    22
    """
    return _most_events(_strata(passed, flagged), one_log_delta(None, log_delta), 1.0)


def judged_upper(passed: Count | None, flagged: Count | None, log_delta: float) -> float:
    """The same for the rate among new examples, drawn as the pool's rows were.

    How many rows are labelled in all must not depend on the verdicts. How they are spread over the two may.

    >>> round(judged_upper(Count(2, 258, 8600), Count(28, 42, 1400), math.log(0.05)), 3)
    0.123
    """
    strata, log_delta = _strata(passed, flagged), one_log_delta(None, log_delta)
    labelled, rows = sum(count.n for count in strata), sum(count.pool or 0 for count in strata)
    if labelled == rows:
        return float(binomial_upper(sum(count.k for count in strata), rows, log_delta=log_delta))
    of_pool, of_draw = lift_levels(labelled, rows, log_delta)
    most = [_most_events(strata, level, _EFFORT) for level in of_pool]
    return float(binomial_upper(most, rows, log_delta=of_draw).max())


def plain_labels_for(estimate: float, upper: float, log_delta: float, pool: int | None = None) -> float:
    """About how many rows of a plain random sample, with this rate of events, it takes to prove `upper`."""
    from scipy.special import betaincc

    def is_enough(n: int) -> bool:
        return bool(betaincc(estimate * n + 1, (1 - estimate) * n, upper) <= math.exp(log_delta))

    independent = bisect.bisect_left(range(MAX_N), True, lo=1, key=is_enough)
    return independent if pool is None else 1 / (1 / independent + 1 / pool)


def lift_levels(labelled: int, rows: int, log_delta: float) -> tuple[Floats, Floats]:
    """ln aⱼ, rising, for the pool's count, and ln bⱼ, falling, for its draw, with a₀ + Σ (aⱼ₊₁ - aⱼ)bⱼ ≤ δ.

    Their normal quantiles lie on a line, tilted by how the two variances are expected to compare, and as near to the
    origin as the sum allows.
    """
    from scipy.special import log_ndtr

    far, tangent = math.sqrt(4 - 2 * log_delta), min(math.sqrt(2 * max(labelled, 1) / (rows - labelled)), 8)
    cos, sin = 1 / math.hypot(1, tangent), tangent / math.hypot(1, tangent)

    def levels(step: int) -> tuple[Floats, Floats]:
        distance = far * step / 1024
        start = -min((far - distance * cos) / sin, (distance * sin + 2) / cos)
        along = np.linspace(start, min((far - distance * sin) / cos, (distance * cos + 2) / sin), _LEVELS)
        return log_ndtr(along * sin - distance * cos), log_ndtr(-distance * sin - along * cos)

    def is_affordable(step: int) -> bool:
        a, b = np.exp(levels(step))
        return bool(a[0] + np.diff(a, append=1) @ b <= 0.9999 * math.exp(log_delta))

    step = bisect.bisect_left(range(1024), True, key=is_affordable) if log_delta >= MIN_LOG_DELTA / 2 else 1024
    of_pool, of_draw = levels(step) if step < 1024 else np.full((2, 1), log_delta - math.log(2))
    return of_pool * (1 + 1e-11), of_draw * (1 + 1e-11)


def _strata(*given: Count | None) -> list[Count]:
    strata = [count for count in given if count is not None]
    if not strata or any(count.pool is None for count in strata):
        raise InputError("Give the number of rows in each stratum, as Count(k, n, pool).")
    return strata


def _most_events(strata: list[Count], log_delta: float, effort: float) -> int:
    sizes = [count.pool or 0 for count in strata]
    if len(strata) == 1:
        return most_marked(strata[0].k, strata[0].n, sizes[0], log_delta)
    return math.floor(Staircase(strata[0], strata[1], Sum((sizes[0], sizes[1])), log_delta, effort).bound(grain=1))
