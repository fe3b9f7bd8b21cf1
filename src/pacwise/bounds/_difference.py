"""An interval on the difference between two error rates that were measured on the same rows.

Let a and b count the rows where only A and only B is wrong, with true rates p and q. The difference is Δ = p - q, and
the disagreement rate θ = p + q is a nuisance. The lower limit may fail with chance ε = δ/2, and the upper limit is its
mirror image. The proof has three steps.

1. Order the outcomes. With t = ln(1/ε), fix z² = max(1, 2t - ln(1 + 4πt)), and let

       S(x) = {(a, b): a - b ≥ x + z √max(a + b - x²/n, z²)}.

   These regions shrink as x grows, and each stays closed when a rises or b falls; the floor z² ensures both. Let S be
   the smallest that holds the observed outcome. The regions are nested, so P(S) under the true rates is a valid
   p-value. S is closed in that way and does not depend on the Δ under test, so P(S) rises with p and falls with q. To
   rule out one difference is therefore to rule out all below it (Buehler's construction), and any search is sound.

2. Confine the nuisance. Exact binomial intervals for p, q and θ spend ε/600 on each of their six ends (Berger and
   Boos), and the claim stores them as `plausible`. From any rates inside them with Δ ≤ L, one reaches the line Δ = L by
   raising p or lowering q, at any θ from 2p - L to 2q + L, and P(S) does not fall on the way. That stretch holds
   2p - L, 2q + L and p + q, so it meets each of the three ranges for θ that the intervals give on the line. Hence it
   meets their intersection or, if they have none, covers the gap between them. L is ruled out when P(S) ≤ 0.99ε on all
   of the intersection, or at one point of the gap. So the limit fails only if an interval misses or the p-value is at
   most 0.99ε, which together have a chance of at most ε.

3. Bound P(S) on the whole segment. Cut it into cells. In a cell with midpoint m, each of the three rates r obeys
   r ≤ m exp(r/m - 1). With these in place of the rates, P(S) becomes a sum of exponentials of linear functions. That is
   convex, so its values at the cell's two ends bound all that lies between.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats, Mask, one_log_delta
from pacwise.bounds._binomial import binomial_lower, binomial_upper
from pacwise.bounds._cutoff import proves_below
from pacwise.bounds._gaffke._mean import gaffke_uppers
from pacwise.bounds._mean import GRID, Histogram, histogram_upper, stretched
from pacwise.bounds._search import last_passing
from pacwise.bounds._trinomial import Region, squared_quantile

MAX_EXACT_N = 10**8
MIN_EXACT_LOG_DELTA = -100.0
_SPARE = 0.002  # of the level is left unspent, so that a checker with other cells reaches the same verdict


def difference_interval(
    only_a: int, only_b: int, n: int, delta: float | None = None, *, log_delta: float | None = None
) -> tuple[float, float]:
    """Limits on A's true error minus B's, when on n rows only A was wrong `only_a` times and only B `only_b` times.

    Each limit fails with chance at most δ/2, at every n and whatever the true rates. They come from an exact
    unconditional test; above 10^8 rows, or below ln δ = -100, from Gaffke's bound for any bounded loss.

    >>> [round(limit, 3) for limit in difference_interval(30, 12, 1000)]
    [0.005, 0.032]
    """
    n = _checks.whole("n", n, least=1)
    only_a, only_b = _checks.whole("only_a", only_a), _checks.whole("only_b", only_b)
    if only_a + only_b > n:
        raise InputError(f"only_a + only_b is {only_a + only_b:,}, more than the n = {n:,} rows. Give n last.")
    budget = Budget(one_log_delta(delta, log_delta))
    side = budget.split(2)
    if not is_exact(n, budget):
        histogram = Histogram.of_cells(np.array([0, GRID, 2 * GRID]), np.array([only_b, n - only_a - only_b, only_a]))
        below, above = gaffke_uppers([histogram.mirrored(), histogram], side.log_delta).tolist()
        return stretched(below, 1.0, -1.0), stretched(above, -1.0, 1.0)
    return lower_limit(only_a, only_b, n, side), 0.0 - lower_limit(only_b, only_a, n, side)


def gap_lower(histogram: Histogram, span: float, side: Budget) -> float:
    """A lower limit on a mean difference of losses, from the differences scaled from [-span, span] to [0, 1]."""
    return stretched(histogram_upper(histogram.mirrored(), side.log_delta), span, -span)


def sign_test(only_a: ArrayLike, only_b: ArrayLike, budget: Budget) -> Mask:
    """Whether A is provably worse: if it were not, each disagreement would go against it at most half the time."""
    return proves_below(only_b, np.add(only_a, only_b), 0.5, budget)


def is_exact(n: int, budget: Budget) -> bool:
    """Whether the exact test is used. It depends on n and δ alone, never on the outcome."""
    return n <= MAX_EXACT_N and budget.log_delta >= MIN_EXACT_LOG_DELTA


def shares(side: Budget) -> tuple[Budget, float]:
    """One side's δ, divided: the share of each of the six ends of `plausible_rates`, and the test's level."""
    ranges, test = side.portions(1, 99)
    return ranges.split(6), test.delta * (1 - _SPARE)


def plausible_rates(only_a: int, only_b: int, n: int, side: Budget) -> Floats:
    """Rows (low, high) for the rates of: only A wrong, only B wrong, either (Berger and Boos, 1994)."""
    counts, share = [only_a, only_b, only_a + only_b], shares(side)[0].log_delta
    return np.stack([binomial_lower(counts, n, log_delta=share), binomial_upper(counts, n, log_delta=share)], axis=1)


def just_above_zero(n: int) -> float:
    """The first difference to be tested. The lower limit is positive exactly if this one is ruled out."""
    return 1e-6 / n


def lower_limit(only_a: int, only_b: int, n: int, side: Budget) -> float:
    """A difference that is ruled out, together with all below it; or -1."""
    region, level = Region.reaching(only_a, only_b, n, side.log_delta), shares(side)[1]
    rates_a, rates_b, rates_either = plausible_rates(only_a, only_b, n, side)

    def excess(difference: float) -> float:
        ranges = np.array([2 * rates_a - difference, 2 * rates_b + difference, rates_either])
        low, high = ranges[:, 0].max(), ranges[:, 1].min()
        if low > high:  # then every rate between the two is at least as bad as any that is plausible
            low = high = min(max((only_a + only_b) / n, high), low)
        chance = min(region.worst_chance(difference, low, high), 1.0)
        # On this scale the excess is close to a straight line, so the search takes few steps.
        return math.sqrt(-math.log(level)) - math.sqrt(-math.log(chance))

    observed, zero = (only_a - only_b) / n, just_above_zero(n)
    step = math.sqrt(only_a + only_b - n * observed**2 + squared_quantile(side.log_delta)) / n
    low, high = (zero, 1.0) if observed > 0 and excess(zero) <= 0 else (-1.0, 0.0)
    return last_passing(excess, low, high, guess=region.score / n, step=step / 4, tolerance=step / 1000)
