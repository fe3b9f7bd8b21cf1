"""Buehler's limit on a weighted sum or a ratio of two rates, from two independent counts.

The counts are binomial, or hypergeometric in a pool. The target g(p₀, p₁) rises in both rates; where it would fall, the
other outcome is counted.

1. Order the outcomes by T = estimate + √(e₀² + e₁²), where eᵢ is count i's part of the way to its Wilson limit.
   T rises in each count, since the estimate and the Wilson limit both do, and eᵢ is at most the root.
2. So R = {T ≤ T observed} is a staircase, and P(R) falls as either rate rises. At the true rates P(R) is a p-value.
3. Confine each rate by Bernstein's inequality, at δ/2000 a side. It holds without replacement too (Hoeffding, 1963).
4. Rule out g > θ if P(R) ≤ 0.998 δ at all those rates with g > θ (Berger and Boos, 1994). Cover the range of p₁ with
   cells. In a cell from a to b, all such rates lie above the corner (the p₀ with g(p₀, b) = θ, a), so one sum covers
   the cell. Halve those that fail.

If the true g exceeds the bound, either the rates were not confined or the p-value was small, and the two chances add up
to δ. The order decides only how tight the bound is.
"""

import math

import numpy as np

from pacwise import _checks
from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats, one_log_delta
from pacwise.bounds._search import last_passing
from pacwise.bounds._strata._count import Count, Outcomes
from pacwise.bounds._strata._targets import LogRatio, Sum, Target

MIN_LOG_DELTA = -60.0  # below this the bound is the corner of the plausible rates
_LEVEL = 0.998 - 0.0005 - 0.0002  # less the tails that are cut off, and a spare for a checker that rounds otherwise
_MOST_CELLS = 2000
_MOST_TERMS = 2**20
_MOST_HALVINGS = 36
_MAX_LOG_RATIO = 80.0
_NODES = np.sin(np.linspace(0, math.pi / 2, 48)) ** 2


def sum_upper(first: Count, second: Count, weights: tuple[float, float], log_delta: float) -> float:
    """A value that w₀p₀ + w₁p₁ exceeds with chance at most δ. The weights may have either sign.

    >>> round(sum_upper(Count(0, 20), Count(3, 10), (0.8, 0.2), math.log(0.05)), 3)
    0.173
    """
    test, shift = _sum_test(first, second, weights, log_delta)
    bound = test.bound() + shift
    if shift:
        bound += 4 * math.ulp(sum(map(abs, weights)))
    return min(bound, sum(max(weight, 0.0) for weight in weights))


def sum_lower(first: Count, second: Count, weights: tuple[float, float], log_delta: float) -> float:
    """The mirror image of `sum_upper`."""
    return 0.0 - sum_upper(first, second, (-weights[0], -weights[1]), log_delta)


def sum_rules_out(first: Count, second: Count, weights: tuple[float, float], bound: float, log_delta: float) -> bool:
    """Whether w₀p₀ + w₁p₁ is proven to be at most `bound`: one step of the search that `sum_upper` makes."""
    test, shift = _sum_test(first, second, weights, log_delta)
    return test.rules_out(bound - shift - 4 * math.ulp(shift))


def ratio_upper(top: Count, bottom: Count, log_delta: float, offsets: tuple[float, float] = (0.0, 0.0)) -> float:
    """A value that (o₀ + p₀)/(o₁ + p₁) exceeds with chance at most δ. It is infinite if the divisor may be 0.

    >>> round(ratio_upper(Count(30, 100), Count(50, 100), math.log(0.05)), 2)
    0.81
    """
    if min(_checks.finite("An offset", offset) for offset in offsets) < 0:
        raise InputError(f"The offsets of a ratio must be at least 0; got {offsets}.")
    if bottom.k == 0 and offsets[1] == 0:
        return math.inf
    log_ratio = Staircase(top, bottom.mirrored(), LogRatio(offsets), log_delta).bound()
    return math.exp(log_ratio) * (1 + 1e-15)


def ratio_lower(top: Count, bottom: Count, log_delta: float, offsets: tuple[float, float] = (0.0, 0.0)) -> float:
    """The mirror image of `ratio_upper`."""
    return (1 - 1e-15) / ratio_upper(bottom, top, log_delta, (offsets[1], offsets[0]))


def _sum_test(first: Count, second: Count, weights: tuple[float, float], log_delta: float) -> tuple["Staircase", float]:
    """The test of a sum that rises in both rates, and what to add to that sum: w·p is w + |w|(1 - p) if w < 0."""
    w0, w1 = (_checks.finite("A weight", weight) for weight in weights)
    if w0 == 0 or w1 == 0:
        raise InputError("A weight of 0 leaves one rate. Bound that with binomial_upper or population_upper.")
    first, second = first if w0 > 0 else first.mirrored(), second if w1 > 0 else second.mirrored()
    return Staircase(first, second, Sum((abs(w0), abs(w1))), log_delta), min(w0, 0.0) + min(w1, 0.0)


class Staircase:
    """The test of "the target exceeds this value". `effort` is the share of the usual work that a proof may take."""

    def __init__(self, first: Count, second: Count, target: Target, log_delta: float, effort: float = 1.0) -> None:
        self._counts, self._target, self._log_delta = (first, second), target, one_log_delta(None, log_delta)
        self._box = [count.plausible_rates((math.log(2000) - log_delta) * (1 + 1e-9)) for count in self._counts]
        self._ceiling = target.value(self._box[0][1], self._box[1][1])
        if log_delta < MIN_LOG_DELTA:
            return
        self._level = _LEVEL * math.exp(log_delta)
        self._square = max(1.0, -2 * log_delta - math.log1p(-4 * math.pi * log_delta))
        depth = math.log(8000) - log_delta
        self._outcomes = [Outcomes(count, *ends, depth) for count, ends in zip(self._counts, self._box, strict=True)]
        rows, columns = (outcomes.starts for outcomes in self._outcomes)
        estimate, margin = self._order(np.array([float(first.k)]), np.array([float(second.k)]))
        self._estimate, self._margin = estimate.item(), margin.item()
        # A block is in the staircase if its first outcome is, and a near tie counts as in.
        inside = np.add(*self._order(rows, columns)) <= self._estimate + self._margin + target.tie
        self._steps = inside.sum(axis=0)
        self._most_cells = min(_MOST_CELLS, effort * _MOST_TERMS / (rows.size + columns.size))

    def bound(self, grain: float = 0.0) -> float:
        """A value that is ruled out together with all above it, within about 1% of its margin of the least such.

        If the target takes only multiples of some `grain`, the search is no finer than it need be.
        """
        if self._log_delta < MIN_LOG_DELTA:
            return self._ceiling
        top = self._ceiling if math.isfinite(self._ceiling) else _MAX_LOG_RATIO
        scale = max(self._margin, 1000 * self._target.tie, 200 * grain)
        # First find, from a few points of each line, about where the limit is. Then step out until there is a proof.
        floor = self._target.value(self._box[0][0], self._box[1][0])
        guess, stride = self._estimate + self._margin, max(self._margin / 8, scale / 400)
        limit = -last_passing(
            lambda negated: self._excess(-negated), -top, -floor, guess=-guess, step=stride, tolerance=scale / 1000
        )
        step = scale / 500 * max(1.0, _MOST_CELLS / self._most_cells)
        while limit + step < top:
            if self.rules_out(limit + step):
                return limit + step
            step *= 1.6
        return self._ceiling

    def rules_out(self, value: float) -> bool:
        """Cover the second rate with cells. In each, no pair of rates that exceeds `value` lies below one corner."""
        if value >= self._ceiling or self._log_delta < MIN_LOG_DELTA:
            return value >= self._ceiling
        edges = np.linspace(*self._box[1], 17)
        starts, ends, cells = edges[:-1], edges[1:], 0
        for _ in range(_MOST_HALVINGS):
            if (cells := cells + starts.size) > max(self._most_cells, 64):
                return False
            failing = self._chances(value, starts, ends) > self._level
            if not failing.any():
                return True
            starts, ends = starts[failing], ends[failing]
            middles = (starts + ends) / 2
            if starts.size > 16 and (self._chances(value, middles[::8], middles[::8], near=True) > self._level).any():
                return False
            starts, ends = np.concatenate([starts, middles]), np.concatenate([middles, ends])
        return False

    def _order(self, rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
        """The estimate and the margin of each pair of outcomes."""
        (estimate0, margin0), (estimate1, margin1) = (
            self._target.term(which, count, events, self._square) if count.n else (np.zeros(1), np.zeros(1))
            for which, (count, events) in enumerate(zip(self._counts, (rows, columns), strict=True))
        )
        return estimate0[:, None] + estimate1, np.sqrt(margin0[:, None] ** 2 + margin1**2)

    def _excess(self, value: float) -> float:
        """How far the greatest chance at a few points of the line is above the level, on a scale near to linear."""
        a, b, c = self._target.line(value)
        start, end = np.clip([(c - a * rate) / b for rate in self._box[0][::-1]], *self._box[1])
        nodes = start + (end - start) * _NODES
        chance = min(max(self._chances(value, nodes, nodes, near=True).max(), 1e-300), 1.0)
        return math.sqrt(-math.log(self._level)) - math.sqrt(-math.log(chance))

    def _chances(self, value: float, starts: Floats, ends: Floats, *, near: bool = False) -> Floats:
        """For each cell of the second rate, at least the staircase's chance wherever the target exceeds `value`.

        With `near`, each cell is a point, which in a pool moves to the nearest whole number of rows.
        """
        (low, high), pools = self._box[0], [count.pool for count in self._counts]
        if pools[1] is not None:
            if near:
                starts = ends = np.round(starts * pools[1]) / pools[1]
            starts, ends = np.ceil(starts * pools[1] * (1 - 1e-15)), np.floor(ends * pools[1] * (1 + 1e-15))
        possible = starts <= ends
        a, b, c = self._target.line(value)
        needed = (c - b * ends / (pools[1] or 1) - 2e-15 * (abs(c) + b)) / a
        if pools[0] is None:
            firsts = np.maximum(needed, low)
        else:
            firsts = np.maximum(np.floor(needed * pools[0]) + 1, math.ceil(low * pools[0] * (1 - 1e-15)))
        possible &= firsts <= high * (pools[0] or 1)
        below = np.zeros((np.count_nonzero(possible), self._outcomes[0].starts.size + 1))
        np.cumsum(self._outcomes[0].masses(firsts[possible]), axis=1, out=below[:, 1:])
        chances = np.zeros(starts.size)
        chances[possible] = np.einsum("ij,ij->i", below[:, self._steps], self._outcomes[1].masses(starts[possible]))
        return chances
