"""Rechecks a limit on the difference between two rates. `bounds/_difference.py` has the proof that this follows."""

import math
from collections.abc import Sequence
from itertools import pairwise

from flint import arb

from pacwise.certificate import Claim
from pacwise.metrics import METRICS, Difference
from pacwise.verification._methods._tails import binomial_cdf, binomial_sf, log_choose

MAX_N = 10**8
MIN_LOG_DELTA = -100
_MOST_HALVINGS = 7


def disagreements(claim: Claim) -> tuple[int, int]:
    """The rows on which only A was wrong and only B was, if they are what the rest of the claim says."""
    only_a, only_b = claim.parameters["only_a"], claim.parameters["only_b"]
    if not (type(only_a) is type(only_b) is int and min(only_a, only_b) >= 0 and only_a + only_b <= claim.n):
        raise ValueError("impossible counts of disagreements")
    if not isinstance(METRICS[claim.metric].form, Difference) or claim.parameters["range"] != [-1, 1]:
        raise ValueError("not a difference in a rate")
    if claim.count != only_a - only_b or claim.estimate != ((only_a - only_b) / claim.n if claim.n else None):
        raise ValueError("the count or the estimate does not follow from the disagreements")
    return only_a, only_b


def check(claim: Claim, side: str, bound: float, log_delta: arb) -> bool:
    (only_a, only_b), n = disagreements(claim), claim.n
    for_a, for_b, either = ([arb(float(low)), arb(float(high))] for low, high in claim.parameters["plausible"])
    if side == "upper":
        only_a, only_b, for_a, for_b, bound = only_b, only_a, for_b, for_a, -bound
    if bound <= -1:
        return True
    if bound >= 1 or n > MAX_N or claim.log_delta < MIN_LOG_DELTA:
        return False
    level = log_delta.exp()
    ranges = zip((only_a, only_b, only_a + only_b), (for_a, for_b, either), strict=True)
    if not all(_holds(count, n, low, high, level / 600) for count, (low, high) in ranges):
        return False

    low = either[0].max(2 * for_a[0] - bound).max(2 * for_b[0] + bound)
    high = either[1].min(2 * for_a[1] - bound).min(2 * for_b[1] + bound)
    inside = (arb(only_a + only_b) / n).max(low.min(high)).min(low.max(high))
    test = _Test(only_a, only_b, n, bound, log_delta)
    return all(test.passes(*cell) for cell in test.cells(low.min(inside), high.max(inside)))


def _holds(count: int, n: int, low: arb, high: arb, share: arb) -> bool:
    """Whether a range holds the exact binomial interval, and little more."""
    if not 0 <= low <= high <= 1:
        return False
    # A needlessly wide range proves no more, and would take minutes to search. By Bernstein's inequality the exact
    # interval lies well within this reach.
    rate, cost = arb(count) / n, -share.log() / n
    reach = 2 * (2 * cost * rate * (1 - rate)).sqrt() + 4 * cost
    if not (rate - low <= reach and high - rate <= reach):
        return False
    below = low == 0 or binomial_sf(count, n, low) <= share
    return bool(below and (high == 1 or binomial_cdf(count, n, high) <= share))


class _Test:
    """The chance of an outcome at least as convincing, along the line of rates that have one difference.

    A point of the line is an angle from 0 (the fewest disagreements possible) to π/2 (nothing else).
    """

    def __init__(self, only_a: int, only_b: int, n: int, difference: float, log_level: arb) -> None:
        self._n, self._difference, self._level = n, arb(difference), log_level.exp() * 99 / 100
        self._depth = 8 - float(log_level)
        self._square = square = (-2 * log_level - (1 - 4 * arb.pi() * log_level).log()).max(arb(1))
        lead, total = only_a - only_b, only_a + only_b
        variance = (total * n - lead * lead + total * square) / n
        self._score = (lead - square).min((lead - (square * variance).sqrt()) / (1 + square / n))
        self._edges: dict[int, int] = {}

    def cells(self, low: arb, high: arb) -> list[tuple[float, float]]:
        """Angles that cover the disagreement rates from low to high."""
        size = abs(self._difference)
        start, end = (((rate - size) / (1 - size)).max(arb(0)).min(arb(1)) for rate in (low, high))
        sliver = 1e-3 / math.sqrt(self._n)  # far more than the rounding of the two angles
        first, last = (math.atan2(math.sqrt(max(float(x), 0)), math.sqrt(max(float(1 - x), 0))) for x in (start, end))
        first, last = max(first - sliver, 0), min(last + sliver, math.pi / 2)
        return list(pairwise([*(first + (last - first) * step / 40 for step in range(40)), last]))

    def passes(self, start: float, end: float, halvings: int = 0) -> bool:
        ends = self._rates(start), self._rates(end)
        middle = [(one + other) / 2 for one, other in zip(*ends, strict=True)]
        tilted = ([mid * (rate / mid - 1).exp() for rate, mid in zip(rates, middle, strict=True)] for rates in ends)
        if all(self._weighted_chance(weights) <= self._level for weights in tilted):
            return True
        halves = pairwise([start, (start + end) / 2, end])
        return halvings < _MOST_HALVINGS and all(self.passes(*half, halvings + 1) for half in halves)

    def _rates(self, angle: float) -> list[arb]:
        along = arb(1) if angle == math.pi / 2 else arb(angle).sin() ** 2
        room = 1 - abs(self._difference)
        ahead, behind = self._difference.max(arb(0)), (-self._difference).max(arb(0))
        return [room * along / 2 + ahead, room * along / 2 + behind, room * (1 - along)]

    def _edge(self, total: int) -> int:
        """Among so many disagreements, the fewest against A that are not provably less convincing."""
        if total not in self._edges:
            spread = (self._square * (total - self._score**2 / self._n).max(self._square)).sqrt()
            least = int(((total + self._score + spread) / 2).lower().ceil().unique_fmpz())
            self._edges[total] = min(max(least, 0), total + 1)
        return self._edges[total]

    def _weighted_chance(self, weights: Sequence[arb]) -> arb:
        """The sum that defines the chance, at weights that need not add up to 1."""
        n, either = self._n, weights[0] + weights[1]
        scale = either + weights[2]
        rate, odds = either / scale, either / weights[2]
        mean = n * float(rate)
        reach = math.sqrt(2 * self._depth * mean * float(weights[2] / scale)) + 2 * self._depth / 3
        totals = range(max(0, math.floor(mean - reach)), min(n, math.ceil(mean + reach)) + 1)
        mass = (log_choose(n, totals[0]) + totals[0] * odds.log() + n * (weights[2] / scale).log()).exp()
        chance = arb(1)  # whatever is not shown to lie outside the region counts in full
        for total, outside in zip(totals, self._outside(totals, weights[0] / either), strict=True):
            chance -= mass * outside
            mass = mass * odds * (n - total) / (total + 1)
        return chance * scale**n

    def _outside(self, totals: range, share: arb) -> list[arb]:
        """For each total, the chance of falling short of the edge. The edge moves by 0 or 1 from one to the next."""
        edges = [self._edge(total) for total in totals]
        # At the start the region may hold all or none of the outcomes; once it holds some, that stays so.
        plain = [arb(int(edge > 0)) for total, edge in zip(totals, edges, strict=True) if not 0 < edge <= total]
        totals, edges, rest = totals[len(plain) :], edges[len(plain) :], 1 - share
        if not edges:
            return plain
        mass = (log_choose(totals[0], edges[0]) + edges[0] * share.log() + (totals[0] - edges[0]) * rest.log()).exp()
        changes = [arb(0)]
        for total, (edge, following) in zip(totals, pairwise(edges), strict=False):
            if following == edge:
                mass = mass * rest * (total + 1) / (total + 1 - edge)
                changes.append(changes[-1] - mass * edge / (total + 1))
            else:
                changes.append(changes[-1] + mass * rest)
                mass = mass * share * (total + 1) / following
        anchor = 0 if self._score > 0 else -1  # where the tail is small, and so its ball is too
        start = 1 - binomial_sf(edges[anchor], totals[anchor], share) - changes[anchor]
        return plain + [start + change for change in changes]
