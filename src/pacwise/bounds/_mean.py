"""Bounds on the mean of losses in a known range, which adapt to the variance and ignore the order of the rows.

For losses x in [0, 1] with mean m, each factor 1 + λ(m - x)/(1 - m) is positive and has mean 1. So has their
product over independent rows, and so has an average of such products over a fixed set of bets λ. That average grows
with m, and by Markov's inequality it reaches 1/δ at the true mean with chance at most δ.

The product is a convex function of a sum over the rows, so the bound also holds for a sample without replacement
(Hoeffding, 1963).
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pacwise import _checks
from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats

GRID = 2**14
_OUTWARD = 1e-10  # covers the rounding of losses before they are put on the grid, and of the sums below


@dataclass(frozen=True)
class Histogram:
    """Losses in [0, 1], counted on a grid.

    Cell 2j holds the losses equal to j/GRID and cell 2j + 1 those between that and the next point, so one histogram
    can be rounded outward in either direction.
    """

    cells: NDArray[np.int64]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, losses: Floats) -> Self:
        return cls.of_cells(cell_of(losses))

    @classmethod
    def of_cells(cls, cells: NDArray[np.int64], counts: NDArray[np.int64] | None = None) -> Self:
        totals = np.bincount(cells, weights=counts).astype(np.int64)
        return cls(np.flatnonzero(totals), totals[totals > 0])

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def rounded_up(self) -> Floats:
        return (self.cells + 1) // 2 / GRID

    def mirrored(self) -> "Histogram":
        """The histogram of 1 - loss."""
        return Histogram(2 * GRID - self.cells[::-1], self.counts[::-1])

    def parameters(self) -> dict[str, object]:
        """As a claim stores it."""
        return {"grid": GRID, "cells": self.cells.tolist(), "counts": self.counts.tolist()}


def cell_of(losses: Floats) -> NDArray[np.int64]:
    return (np.floor(losses * GRID) + np.ceil(losses * GRID)).astype(np.int64)


def bets(n: int) -> Floats:
    """λ with odds 256, 64, 16, 4, 2, 1, 1/2 and so on down to about 1/√n. They depend on n alone."""
    odds = np.concatenate([[256.0, 64.0, 16.0], 2.0 ** -np.arange(-2, (n.bit_length() + 1) // 2 + 1)])
    return np.asarray(odds / (1 + odds))


def histogram_upper(histogram: Histogram, log_delta: float) -> float:
    """An upper bound on the mean, in [0, 1]."""
    return betting_upper(1 - histogram.rounded_up, 1.0, histogram.counts.astype(np.float64), log_delta)


def betting_upper(room: Floats, whole: Floats | float, rows: Floats, log_delta: float) -> float:
    """Never below the m at which the wealth reaches 1/δ, with `rows` factors 1 + λ(room/(1 - m) - whole) a cell."""
    stakes = bets(int(rows.sum()))[:, None]
    goal = math.log(stakes.size) - log_delta
    low, high = 0.0, 1.0
    while high - low > _OUTWARD / 10:
        middle = (low + high) / 2
        log_wealth = np.log1p(stakes * (room / (1 - middle) - whole)) @ rows
        low, high = (low, middle) if np.logaddexp.reduce(log_wealth) >= goal else (middle, high)
    return min(high + _OUTWARD, 1.0)


def checked_range(loss_range: object) -> tuple[float, float]:
    if not isinstance(loss_range, tuple | list) or len(loss_range) != 2:
        raise InputError(f"The range of the losses is a pair (least, greatest); got {loss_range!r}.")
    low, high = (_checks.finite("An end of the range", end) for end in loss_range)
    if not 0 < high - low < math.inf:
        raise InputError(f"The range of the losses must go from low to high; got {low:g} and {high:g}.")
    return low, high


def stretched(share: float, start: float, end: float) -> float:
    """The point so far along from `start` to `end`, rounded towards `end`."""
    value = math.nextafter(start + share * (end - start), end)
    return end if share >= 1 else min(value, end) if start < end else max(value, end)
