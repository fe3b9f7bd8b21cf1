"""Limits on A's F-beta minus B's, on the same rows. Precision is F-beta at beta = 0.

Each model's F-beta is a ratio of means, E u/E v. Let V_A = E v_A, V_B = E v_B and r = V_A/(V_A + V_B), let f be B's
true F-beta, and let f₀ and r₀ be grid values near f and r. The score

    (1 - r₀)(u_A - (f₀ + θ)v_A) - r₀(u_B - f₀v_B)

has a mean of at most (V_A + V_B)(f - f₀)(r - r₀) when the difference is at most θ. So r₀ can be any value near r, as
long as f is rounded to f₀ in the direction that makes this product negative: up if r > r₀, and otherwise down.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pacwise.bounds._arguments import Floats
from pacwise.bounds._gaffke._nuisance import PAD, cells_between, confined, rows_per_nat, shares
from pacwise.bounds._gaffke._ratio import least_of_limits, tables_and_logs

# The cells are (label, A, B) in binary order, with 1 for the positive class.
_LABEL, _A, _B = np.array([[cell >> bit & 1 for cell in range(8)] for bit in (2, 1, 0)], dtype=np.float64)
_SWAPPED = [0, 2, 1, 3, 4, 6, 5, 7]


def paired_fbeta_lower(counts: ArrayLike, beta: float, log_delta: ArrayLike) -> tuple[Floats, Floats]:
    """A lower limit for each row of eight counts; and the ranges of f and of r, which a claim stores for its check."""
    tables, logs = tables_and_logs(counts, log_delta)
    share, level = shares(logs)
    of_flag, of_label = 1 / (1 + beta**2), beta**2 / (1 + beta**2)
    u_a, u_b, v_a, v_b = _LABEL * _A, _LABEL * _B, of_label * _LABEL + of_flag * _A, of_label * _LABEL + of_flag * _B
    ranges = np.stack([confined(u_b, v_b, tables, share), confined(v_a, v_a + v_b, tables, share)], axis=1)
    # The other rows score 0 in every test, so the argument can be made given how many of these there are.
    rows = tables[:, v_a + v_b > 0].sum(axis=1)
    grids = [_grid(*case) for case in zip(rows.tolist(), logs.tolist(), ranges.tolist(), strict=True)]
    owners = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
    f, r = np.concatenate(grids).T[:, :, None]
    lower = least_of_limits((1 - r) * (u_a - f * v_a) - r * (u_b - f * v_b), (1 - r) * v_a, tables, level, owners)
    return lower, ranges


def paired_fbeta_upper(counts: ArrayLike, beta: float, log_delta: ArrayLike) -> tuple[Floats, Floats]:
    """The same with the models swapped, in the ranges too."""
    lower, ranges = paired_fbeta_lower(np.asarray(counts)[:, _SWAPPED], beta, log_delta)
    return 0.0 - lower, ranges


def _grid(rows: float, log_delta: float, ranges: list[list[float]]) -> list[tuple[float, float]]:
    """Points (f₀, r₀). Every r near 1/2 rounds to 1/2, so that similar models pay for one unknown value only."""
    (least_f, most_f), (low, high) = ranges
    steps = 4 * (math.isqrt(rows_per_nat(rows, log_delta)) + 1)
    near = 2 / steps
    weights = [(0.5, steps)] if low - PAD <= 0.5 + near and high + PAD >= 0.5 - near else []
    for place, start, end in cells_between(low, high, steps):
        if max(start, low) < 0.5 - near + PAD or min(end, high) > 0.5 + near - PAD:
            # Near r = 1, B has few rows: the range of f is wide, and a coarse grid does.
            weights.append(((start + end) / 2, min(steps, 2 * steps - place)))
    points = []
    for r, parts in weights:
        first, last = max(math.floor(least_f * parts - PAD), 0), min(math.ceil(most_f * parts + PAD), parts)
        points += [(i / parts, r) for i in range(first, last + 1)]
    return points
