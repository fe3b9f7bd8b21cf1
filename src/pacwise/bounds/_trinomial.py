"""The chance of a lead at least as convincing as the one seen, at its worst over the unknown disagreement rate.

Each row is one of three: only A is wrong, only B is wrong, or they agree. `_difference` has the proof.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from pacwise.bounds._arguments import Floats

_CELLS = 40
_NEGLIGIBLE = 8.0  # counts of disagreements that have a chance below exp(-8) times the level are not summed


@dataclass(frozen=True)
class Region:
    """The outcomes of n rows whose score is at least `score`, for a one-sided test at the level exp(log_level).

    The score is a rough lower limit on n times the difference. It only puts outcomes in order, and that order does
    not depend on the difference under test, so the chance of a region grows with the true difference.
    """

    n: int
    log_level: float
    score: float

    @classmethod
    def reaching(cls, only_a: int, only_b: int, n: int, log_level: float) -> Self:
        """The smallest region that holds this outcome."""
        lead, square = only_a - only_b, squared_quantile(log_level)
        variance = ((only_a + only_b) * n - lead * lead + (only_a + only_b) * square) / n
        return cls(n, log_level, min(lead - square, (lead - math.sqrt(square * variance)) / (1 + square / n)))

    def least_only_a(self, disagreements: Floats) -> Floats:
        """Where the region starts among the outcomes with so many disagreements. Near ties are let in."""
        square = squared_quantile(self.log_level)
        spread = np.sqrt(square * np.maximum(disagreements - self.score**2 / self.n, square))
        edge = (disagreements + self.score + spread) / 2 - 1e-9 - 1e-13 * self.n
        return np.asarray(np.clip(np.ceil(edge), 0, disagreements + 1))

    def chances(self, rates: Floats) -> Floats:
        """An upper bound on the region's chance for each row of positive rates (only A, only B, agree).

        The bound is within a thousandth of the level, plus rounding error, of the exact chance.
        """
        disagree = rates[:, :1] + rates[:, 1:2]
        depth = _NEGLIGIBLE - self.log_level
        reach = np.sqrt(2 * depth * self.n * disagree * rates[:, 2:]) + 2 * depth / 3  # Bernstein's inequality
        first, last = (self.n * disagree - reach).min(), (self.n * disagree + reach).max()
        totals = np.arange(max(0, math.floor(first)), min(self.n, math.ceil(last)) + 1.0)
        weights = _masses(totals, np.full_like(totals, self.n), disagree, rates[:, 2:])
        rounding = 1e-12 + 2e-15 * self.n * math.log(self.n + 1)  # of a mass that is made from log-gammas
        tails = self._tails(totals, rates[:, :1] / disagree, rates[:, 1:2] / disagree, rounding)
        return np.asarray((weights * tails).sum(axis=1) * (1 + rounding) + 2 * math.exp(-depth))

    def _tails(self, totals: Floats, share_a: Floats, share_b: Floats, rounding: float) -> Floats:
        """The region's chance given each total. Its edge moves by 0 or 1 a step, so each is a mass from the last."""
        edge = self.least_only_a(totals)
        stays = edge[1:] == edge[:-1]
        steps = _masses(edge[:-1] - stays, totals[:-1], share_a, share_b) * np.where(stays, share_a, -share_b)
        # Start from the end where the tail is small, so that it is never the difference of two large numbers.
        way = 1 if self.score >= 0 else -1
        least, total = edge[::way][0], totals[::way][0]
        start = special.betainc(least, total - least + 1, share_a) if 0 < least <= total else share_a * 0 + (least == 0)
        changes = np.hstack([start, way * steps[:, ::way]])
        return np.asarray(np.cumsum(changes + rounding * np.abs(changes), axis=1)[:, ::way])

    def worst_chance(self, difference: float, low: float, high: float) -> float:
        """An upper bound on the region's chance at this difference, for every disagreement rate from low to high.

        On a cell with midpoint m, a rate p is at most m exp(p/m - 1). With that in place of each rate the chance is
        convex along the cell, so its two ends bound all that lies between them.
        """
        room = 1 - abs(difference)
        start, end = (math.asin(math.sqrt(min(max((rate - abs(difference)) / room, 0), 1))) for rate in (low, high))
        sliver = 1e-3 / math.sqrt(self.n)  # keeps every midpoint's rates positive
        angles = np.linspace(max(start - sliver, 0), min(end + sliver, math.pi / 2), _CELLS + 1)
        shared = room * np.sin(angles) ** 2 / 2
        knots = np.stack([shared + max(difference, 0), shared + max(-difference, 0), room * np.cos(angles) ** 2], 1)
        middles = np.tile((knots[1:] + knots[:-1]) / 2, (2, 1))
        tilted = middles * np.exp(np.vstack([knots[1:], knots[:-1]]) / middles - 1)
        scale = tilted.sum(axis=1)
        return float((self.chances(tilted / scale[:, None]) * scale**self.n).max())


def squared_quantile(log_level: float) -> float:
    """Roughly the square of the normal quantile, in a form that a checker can repeat. Any value would be valid."""
    return max(1.0, -2 * log_level - math.log(1 - 4 * math.pi * log_level))


def _masses(hits: Floats, trials: Floats, rate: Floats, rest: Floats) -> Floats:
    """Binomial masses: a row for each rate, and 0 where hits is -1 or trials + 1."""
    ways = special.gammaln(trials + 1) - special.gammaln(hits + 1) - special.gammaln(trials - hits + 1)
    return np.asarray(np.exp(ways + hits * np.log(rate) + (trials - hits) * np.log(rest)))
