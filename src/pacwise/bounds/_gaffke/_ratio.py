"""Limits on a ratio of means E u/E v: the values θ at which Gaffke's test rejects "the mean of u - θv is at most 0".

With v >= 0, the p-value rises with θ, so the lower limit is the last θ that is rejected. F-beta is such a ratio, with
u = (1 + β²)·TP and v = (1 + β²)·TP + β²·FN + FP. A mean is one with v = 1.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacwise.bounds._arguments import Floats
from pacwise.bounds._gaffke._p_value import log_p_values

# This share of δ is left unspent. It is many times the error of the p-value, here or in `verification`.
_SPARE = 1e-7
_OUTWARD = 2e-15  # covers the rounding of the scores, on a scale where the ratio is at most 1


def mean_ratio_lower(
    u: ArrayLike, v: ArrayLike, counts: ArrayLike, log_delta: ArrayLike, ends: tuple[float, float] = (0.0, 1.0)
) -> Floats:
    """A lower limit for each row of `counts`. Every possible cell has a column, v >= 0, and `ends` lie in [-1, 1]."""
    tops, bottoms, tables = np.broadcast_arrays(*(np.asarray(array, dtype=np.float64) for array in (u, v, counts)))
    return last_rejected(tops, bottoms, *tables_and_logs(tables, log_delta), *ends)


def mean_ratio_upper(
    u: ArrayLike, v: ArrayLike, counts: ArrayLike, log_delta: ArrayLike, ends: tuple[float, float] = (0.0, 1.0)
) -> Floats:
    """The mirror image of `mean_ratio_lower`."""
    return 0.0 - mean_ratio_lower(np.negative(u), v, counts, log_delta, (-ends[1], -ends[0]))


def tables_and_logs(counts: ArrayLike, log_delta: ArrayLike) -> tuple[Floats, Floats]:
    """Rows of counts, and a ln δ for each."""
    tables = np.asarray(counts, dtype=np.float64)
    return tables, np.broadcast_to(np.asarray(log_delta, dtype=np.float64), len(tables))


def last_rejected(u: Floats, v: Floats, counts: Floats, log_level: Floats, least: float, most: float) -> Floats:
    """Nearly the highest θ that was tested and rejected; `least` if none was. The p-value must rise with θ.

    The search is the secant method inside a bracket, on √(-ln p), which is close to a straight line in θ.
    """
    low, high = np.full(len(u), least), np.full(len(u), most)
    spare = _spare(log_level)
    goal, rows = np.sqrt(1.5 * spare - log_level), np.arange(len(u))
    point, slope = _first_guess(u, v, counts, goal)
    point = np.where((least < point) & (point < most), point, least + (most - least) / 64)
    before = None
    for attempt in range(200):
        log_p = log_p_values(u[rows] - point[:, None] * v[rows], counts[rows])
        room = (log_level[rows] - log_p) / spare[rows]
        low[rows], high[rows] = np.where(room >= 1, point, low[rows]), np.where(room >= 1, high[rows], point)
        excess = np.sqrt(-log_p) - goal[rows]
        with np.errstate(divide="ignore", invalid="ignore"):  # a step that is no number falls outside the bracket
            if before is not None:
                slope = (excess - before[1]) / (point - before[0])
            step = point - excess / slope
        # The secant can creep, so late in the search every other step halves the bracket.
        trusted = (low[rows] < step) & (step < high[rows]) & (attempt < 10 or attempt % 2 == 0)
        step = np.where(trusted, step, (low[rows] + high[rows]) / 2)
        going = ((room < 1) | (room > 2)) & (high[rows] - low[rows] > _OUTWARD)
        if attempt == 2:  # do not halve fifty times towards an end that is not rejected
            going &= _may_reject(u[rows], v[rows], counts[rows], log_level[rows], least, low[rows] == least)
        rows, before, point = rows[going], (point[going], excess[going]), step[going]
        if not rows.size:
            break
    return np.asarray(np.maximum(low - _OUTWARD, least))


def least_of_limits(u: Floats, v: Floats, counts: Floats, log_level: Floats, owners: NDArray[np.intp]) -> Floats:
    """For each row of `counts`, a θ from -1 to 1 that all its tests reject. `owners` gives the row of each test.

    Only the weakest test is solved. The others are tried at its limit, and one that rejects it rejects all below it.
    """
    limits = np.ones(len(counts))
    tests = np.arange(len(owners))
    weakness = -_first_guess(u, v, counts[owners], np.sqrt(-log_level[owners]))[0]
    while tests.size:
        tests = tests[np.lexsort((-weakness, owners[tests]))]
        rows, first = np.unique(owners[tests], return_index=True)
        found = last_rejected(u[tests[first]], v[tests[first]], counts[rows], log_level[rows], -1.0, 1.0)
        limits[rows] = np.minimum(limits[rows], found)
        tests = np.delete(tests, first)
        tests = tests[limits[owners[tests]] > -1]
        rows = owners[tests]
        log_p = log_p_values(u[tests] - (limits[rows, None] + _OUTWARD) * v[tests], counts[rows])
        standing = log_p > log_level[rows] - _spare(log_level[rows])
        tests, weakness = tests[standing], log_p[standing]
    return limits


def _spare(log_level: Floats) -> Floats:
    return _SPARE * np.maximum(1, -log_level / 100)


def _may_reject(
    u: Floats, v: Floats, counts: Floats, log_level: Floats, least: float, in_doubt: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    possible = ~in_doubt
    scores = u[in_doubt] - (least + _OUTWARD) * v[in_doubt]
    possible[in_doubt] = log_p_values(scores, counts[in_doubt]) < log_level[in_doubt]
    return possible


def _first_guess(u: Floats, v: Floats, counts: Floats, goal: Floats) -> tuple[Floats, Floats]:
    """The normal approximation, with the added row: its limit, and the slope of √(-ln p) there."""
    weight = np.maximum((counts * v).sum(axis=1), 1e-9)
    estimate = (counts * u).sum(axis=1) / weight
    scores = u - estimate[:, None] * v
    lowest = scores.min(axis=1)
    error = np.maximum(np.sqrt((counts * scores**2).sum(axis=1) + lowest**2) / weight, 1e-15)
    quantile = np.sqrt(np.maximum(2 * goal**2 - np.log1p(4 * np.pi * goal**2), 0.1))
    return estimate + lowest / weight - quantile * error, -0.6 / error
