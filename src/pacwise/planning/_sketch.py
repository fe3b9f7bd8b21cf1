"""A cheap stand-in for a limit over a short stretch of large sizes, to tell which counts need an exact look.

It is a parabola. A count is skipped only if it misses by more than ten times the misfit plus a bound on the ripple, and
the answer itself is always confirmed by the exact tails.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import Polynomial

from pacwise.bounds import Floats
from pacwise.planning._limits import Limit


@dataclass(frozen=True)
class Sketch:
    """The fractional cut as a function of n, its inverse, and by how many counts either may be off."""

    cut: Polynomial
    size: Polynomial
    doubt: float

    @classmethod
    def of(cls, limit: Limit, start: int, end: int) -> Self:
        ns = np.round(np.linspace(start, end, 5))
        cuts = np.array([limit.cut(int(n)) for n in ns])
        cut, size = Polynomial.fit(ns, cuts, 2), Polynomial.fit(cuts, ns, 2)
        misfit = max(np.abs(cut(ns) - cuts).max(), np.abs(size(cuts) - ns).max() * limit.rate)
        # The cut ripples about a smooth curve by about z/8σ, since it is drawn straight between whole counts.
        ripple = (1 + abs(limit.deviations)) / math.sqrt(min(limit.variance(start), limit.variance(end)))
        return cls(cut, size, float(ripple + 10 * misfit + 1e-14 * end))


def may_start_working(one: Sketch, other: Sketch, counts: Floats) -> Floats:
    """The counts that might work at their least size, with every doubt in their favour."""
    ns = np.ceil(one.size(counts - one.doubt))
    return np.asarray(counts[other.cut(ns) + other.doubt >= ns - 1 - counts])


def may_follow_failure(one: Sketch, other: Sketch, counts: Floats) -> Floats:
    """The counts whose least size might come after one that fails, with every doubt against them."""
    ns = np.ceil(one.size(counts + one.doubt)) - 1
    return np.asarray(counts[other.cut(ns) - other.doubt < ns - counts])
