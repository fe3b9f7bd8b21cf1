"""The least sample that tells two rates apart, and the size from which all samples do.

A size n works if some pass mark fails the bad model and passes the good one, each often enough. That comes and goes as
n grows, so bisection would miss the first n. The *lead*, the same question with fractional counts, does not: once it
has reached 0 or 1 it stays there. Nothing works below a lead of 0 and everything from a lead of 1, which leaves a short
stretch to look through, at one size for each count.

Proof, in the words of an acceptance test. Spread the chance of each count j evenly from j - 1 to j, so that a pass mark
can be a fraction. At size n, let a(n) be the mark that the bad model passes with a chance of exactly δ, and b(n) the
one that the good model passes with exactly the power. Size n works when a whole number lies between b(n) and a(n).
That cannot be if the lead a(n) - b(n) is negative, and must be if it is 1 or more.

Add one example. This moves some chance from every count to the next, and a mark must rise by some s between 0 and 1 to
keep the same chance below it. Let the mark lie a fraction θ of the way from j - 1 to j, and let o(j) be the odds that
the new example is a mistake, given j so far. Setting what flows out equal to what is taken in gives

    s = θ o(j) + (1 - s - θ) j/(n - j + 1)                    if θ + s ≤ 1
    1 - s = (1 - θ)/o(j) + (s + θ - 1)(n - j)/(j + 1)         otherwise

In both, s grows with o(j), and with j at fixed odds. The bad model has the higher odds; in a pool it holds at least one
more mistake, so they are no lower even one count further on. So if a = b or a = b + 1, then a rises at least as far as
b; and a higher a stays higher.

Between a lead of 0 and of 1, with the pass mark fixed, a larger n only lowers the power. So the first size that works
is the least size of some mark, and the last that fails comes just before one.
"""

import math
from collections.abc import Iterator

import numpy as np

from pacwise.bounds import Floats
from pacwise.planning._limits import Limit
from pacwise.planning._request import too_many
from pacwise.planning._search import least
from pacwise.planning._sketch import Sketch, may_follow_failure, may_start_working

_DOUBT = 1e-3  # of a count; far more than rounding can move the lead
_MANY_COUNTS = 200  # beyond this, sketching first is quicker than an exact look at each
_BATCH = 8192


def sizes(one: Limit, other: Limit) -> tuple[int, int | None]:
    """The least n that works, and the least from which all do; None if that is beyond the largest sample."""
    if one.rate > other.rate:  # the rarer event has the fewer counts to look through
        one, other = other, one
    guess = _normal_size(one, other)  # at most a few times too large
    if guess > 100 * one.top or _out_of_reach(one, other) or (start := _reaching(one, other, -_DOUBT, guess)) > one.top:
        raise too_many()
    reached = _reaching(one, other, 1 + _DOUBT, start)
    end = min(reached, one.top)
    low, high = max(one.most(start), 0), one.most(end)
    upward, downward = _batches(low, high + 1, 1), _batches(high, low - 1, -1)
    if high - low > _MANY_COUNTS and min(limit.variance(n) for limit in (one, other) for n in (start, end)) > 1e4:
        sketches = Sketch.of(one, start, end), Sketch.of(other, start, end)
        upward = (may_start_working(*sketches, counts) for counts in upward)
        downward = (may_follow_failure(*sketches, counts) for counts in downward)
    first = _first(one, other, upward)
    if reached > one.top and one.top != one.pool:  # a whole pool always works
        return first, None
    return first, _stable(one, other, downward)


def _normal_size(one: Limit, other: Limit) -> float:
    spread = sum(limit.deviations * math.sqrt(limit.rate * (1 - limit.rate)) for limit in (one, other))
    n = (max(spread, 0) / max(one.rate + other.rate - 1, 1e-15)) ** 2
    return n / (1 + n / one.pool)


def _out_of_reach(one: Limit, other: Limit) -> bool:
    """Whether the lead is plainly negative at the largest sample, where exact tails near the mean take seconds."""
    return sum(limit.rough_cut(one.top) + limit.roughness(one.top) for limit in (one, other)) < one.top - 1


def _reaching(one: Limit, other: Limit, lead: float, guess: float) -> int:
    return least(lambda n: (lead + n - 1 - one.cut(n) - other.cut(n)) / math.sqrt(n), guess, 1, one.top)


def _first(one: Limit, other: Limit, batches: Iterator[Floats]) -> int:
    """With the count fixed, more rows only hurt the other limit: so the first n is the least size of some count."""
    for counts, ns in _with_sizes(one, batches):
        if (working := ns[other.excess(ns - 1 - counts, ns) <= 0]).size:
            return int(working[0])
    raise too_many()


def _stable(one: Limit, other: Limit, batches: Iterator[Floats]) -> int:
    """Likewise, the last n to fail comes just before the least size of some count."""
    return next(
        int(n) for counts, ns in _with_sizes(one, batches) for n in ns[other.excess(ns - 1 - counts, ns - 1) > 0]
    )


def _with_sizes(one: Limit, batches: Iterator[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """Counts and their least sizes: a few at first, since the answer is usually near."""
    size = 8
    for left in batches:
        while left.size:
            counts, left, size = left[:size], left[size:], min(2 * size, _BATCH)
            yield counts, one.least_sizes(counts)


def _batches(start: int, stop: int, direction: int) -> Iterator[Floats]:
    """The counts from `start` up to but without `stop`."""
    for first in range(start, stop, direction * _BATCH):
        yield first + direction * np.arange(min(_BATCH, abs(stop - first)), dtype=np.float64)
