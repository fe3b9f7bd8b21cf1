"""Limits on Cohen's kappa for two classes, and through it on the Matthews correlation.

With a label Y and a prediction P of 0 or 1, s = E(Y + P) and d = E(Y - P), chance disagreement is s - s²/2 + d²/2, and
kappa is 1 - error/chance. The tangent to chance at (s₀, d₀) is a mean over rows. It is too high by at most (s - s₀)²/2
and too low by at most (d - d₀)²/2, so allowing for that on a grid leaves a ratio of means.

In full, for a grid point (s₀, d₀) within h of (s, d) in each coordinate, the tangent is the mean of

    t = (Y + P)(1 - s₀) + s₀²/2 + (Y - P)d₀ - d₀²/2,   and   E t = chance + (s - s₀)²/2 - (d - d₀)²/2.

Then E t - h²/2 ≤ chance, and the score (1 - θ)(t - h²/2) - 1{Y ≠ P} has a mean of at most 0 when kappa is at most θ.
For the upper limit, add h²/2 and change the sign.

MCC and kappa both have the numerator 2(TP·TN - FP·FN). Kappa's denominator is the sum of two products, and MCC's is
twice their geometric mean, which is no greater.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pacwise.bounds._arguments import Floats
from pacwise.bounds._gaffke._nuisance import PAD, cells_between, confined, rows_per_nat, shares
from pacwise.bounds._gaffke._ratio import least_of_limits, tables_and_logs

# The cells are the true positives, false positives, false negatives and true negatives.
_SUM = np.array([2.0, 1.0, 1.0, 0.0])
_GAP = np.array([0.0, -1.0, 1.0, 0.0])
_WRONG = np.abs(_GAP)


def kappa_ranges(counts: ArrayLike, log_delta: ArrayLike) -> Floats:
    """For each row (TP, FP, FN, TN), the ranges of s/2 and of d. A claim stores them for its check."""
    tables, logs = tables_and_logs(counts, log_delta)
    share = shares(logs)[0]
    return np.stack([confined(_SUM / 2, 1.0, tables, share), confined(_GAP, 1.0, tables, share, (-1.0, 1.0))], axis=1)


def kappa_lower(counts: ArrayLike, log_delta: ArrayLike, ranges: Floats) -> Floats:
    """A lower limit for each row of counts, given its `kappa_ranges` at the same δ."""
    return _limits(*tables_and_logs(counts, log_delta), ranges, 1.0)


def kappa_upper(counts: ArrayLike, log_delta: ArrayLike, ranges: Floats) -> Floats:
    """The mirror image of `kappa_lower`."""
    return 0.0 - _limits(*tables_and_logs(counts, log_delta), ranges, -1.0)


def mcc_lower(counts: ArrayLike, log_delta: ArrayLike, ranges: Floats) -> Floats:
    """MCC has the sign of kappa and is at least as far from 0. So only a limit of 0 or more carries over."""
    lower = kappa_lower(counts, log_delta, ranges)
    return np.where(lower >= 0, lower, -1.0)


def _limits(tables: Floats, logs: Floats, ranges: Floats, sign: float) -> Floats:
    """Lower limits on `sign` times kappa."""
    grids = [_grid(*case) for case in zip(tables.sum(axis=1).tolist(), logs.tolist(), ranges.tolist(), strict=True)]
    owners = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
    s, d, radius = np.concatenate(grids).T[:, :, None]
    # The tangent less the error, in a form that keeps its digits when one class is rare.
    gain = ((_SUM - s) ** 2 - (_GAP - d) ** 2 - sign * radius**2) / 2
    return least_of_limits(sign * gain, gain + _WRONG, tables, shares(logs)[1], owners)


def _grid(n: float, log_delta: float, ranges: list[list[float]]) -> list[tuple[float, float, float]]:
    """Points (s₀, d₀), each with how far from it the values that round to it can lie."""
    (low, high), (least_gap, most_gap) = ranges
    steps = max(math.isqrt(math.isqrt(9**4 * rows_per_nat(n, log_delta))), 6)
    points = []
    for _, start, end in cells_between(low, high, steps):
        radius, widest = end - start, 2 * min(end, 1 - start)  # |d| is at most s and at most 2 - s
        first, last = (
            math.floor(min(max(gap, -widest), widest) / (2 * radius) + 0.5 + pad)
            for gap, pad in ((least_gap, -PAD), (most_gap, PAD))
        )
        points += [(start + end, 2 * radius * i, radius) for i in range(first, last + 1)]
    return points
