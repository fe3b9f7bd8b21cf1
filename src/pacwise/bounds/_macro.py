"""Bounds on the plain mean of several rates, each seen in trials of its own: macro recall and macro precision.

An e-value is never negative and has mean at most 1, so it reaches 1/δ with chance at most δ. A class with n rows, k
misses and a true miss rate e has E (1 - q)^k = (1 - qe)^n for any q in [0, 1), so the product of (1 - q)^k/(1 - qe)^n
over the classes is an e-value. Let θ be the mean of the C miss rates. For any stake μ, and however the misses are
shared among the classes, the e-value's logarithm is at least μCθ + Σ φ(n, k, μ). So θ is rejected when that reaches
ln(1/δ), where

    φ(n, k, μ) = k ln(1 - q) + min over e of [-n ln(1 - qe) - μe].

The range of θ is cut into fixed blocks, each with a stake μ and values of q that follow from the sizes and δ alone. So
the true θ meets one test, fixed in advance. The bound is the highest θ that is not rejected, over all blocks.

In a finite pool the counts are hypergeometric. Such a count is below the binomial in convex order, and is itself a sum
of independent 0/1 trials. So this bound and that on macro F1 hold there as they are.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats, one_log_delta, wholes
from pacwise.bounds._binomial import binomial_upper

# What `verify` rechecks in seconds. Classes of one size are checked together.
MAX_CLASSES = 20_000
MAX_SIZES = 1_000
OUTWARD = 1e-10  # covers the rounding of the sums, whose terms are about μ each
# The stake μ is tuned to the miss rate under test, and is constant between two of these.
EDGES = np.sin(np.pi * np.arange(129) / 256) ** 2
MIDDLES = (EDGES[:-1] + EDGES[1:]) / 2
_MOST_STAKED = 0.9
_DAMPING = 0.9  # the normal approximation overstates the best stake, as a count of misses is skewed


def macro_lower(
    hits: ArrayLike, sizes: ArrayLike, delta: float | None = None, *, log_delta: float | None = None
) -> float:
    """A value that the mean of the classes' true rates is below with chance at most δ.

    Class i has `hits[i]` of `sizes[i]` rows. A class with no rows counts as 0.

    >>> round(macro_lower([45, 27, 16], [50, 30, 20]), 6)
    0.756568
    """
    hit, size = class_counts(hits, sizes)
    seen, log_delta = size > 0, one_log_delta(delta, log_delta)
    if not seen.any():
        return 0.0
    missed = _mean_upper((size - hit)[seen], size[seen], log_delta)
    return max(float((1 - missed) * seen.mean()) - OUTWARD, 0.0)


def macro_upper(
    hits: ArrayLike, sizes: ArrayLike, delta: float | None = None, *, log_delta: float | None = None
) -> float:
    """The mirror image of `macro_lower`. Nothing is known of a class with no rows, so here it counts as 1."""
    hit, size = class_counts(hits, sizes)
    return 1 - macro_lower(size - hit, size, delta, log_delta=log_delta)


def class_counts(hits: ArrayLike, sizes: ArrayLike) -> tuple[Floats, Floats]:
    """Both vectors, checked."""
    hit, size = wholes("hits", hits), wholes("sizes", sizes)
    if hit.ndim != 1 or not hit.size or hit.shape != size.shape:
        raise InputError("Give one count of hits and one size for each class, and at least one class.")
    if (hit > size).any():
        raise InputError("A class cannot have more hits than rows. Are the two swapped?")
    if size.size > MAX_CLASSES or np.unique(size).size > MAX_SIZES:
        raise InputError(
            f"A macro average takes at most {MAX_CLASSES:,} classes of {MAX_SIZES:,} different sizes; "
            f"got {size.size:,} of {np.unique(size).size:,}. Average over fewer classes, or certify accuracy."
        )
    return hit, size


def _mean_upper(misses: Floats, sizes: Floats, log_delta: float) -> float:
    if sizes.min() == sizes.max():
        # Unequal rates only thin the tail of the total, from a whole row past its mean on (Hoeffding 1956).
        k, n = misses.sum(), sizes.sum()
        return float(min(max(binomial_upper(k, n, log_delta=log_delta), (k + 1) / n), 1.0))
    stakes = tuned_stakes(sizes, MIDDLES, -log_delta, _DAMPING)
    distinct, which, repeats = np.unique(sizes, return_inverse=True, return_counts=True)
    # The truth that is hardest to reject hides its extra misses in the small classes, so the bets expect that.
    mean_inverse = np.mean(1 / sizes)
    margins = np.minimum(stakes * MIDDLES * (1 - MIDDLES) * mean_inverse, MIDDLES)
    expected = np.minimum(MIDDLES[:, None] + margins[:, None] * (1 / (distinct * mean_inverse) - 1), 1)
    per_miss, per_class = least_terms(distinct, stakes[:, None], expected, _MOST_STAKED)
    offsets = per_miss @ np.bincount(which, misses) + per_class @ repeats
    return highest_survivor((-log_delta - offsets) / (stakes * sizes.size), EDGES)


def tuned_stakes(sizes: Floats, miss_rates: Floats, log_inverse_delta: float, damping: float = 1.0) -> Floats:
    """The μ that tests each of these mean miss rates best."""
    normal = damping * np.sqrt(2 * log_inverse_delta / (miss_rates * (1 - miss_rates) * np.sum(1 / sizes)))
    # Near a perfect score, all the misses could hide in the smallest class, and a larger stake only loses.
    hiding = np.maximum(1 / _MOST_STAKED - sizes.size * miss_rates, 0) / sizes.min()
    return np.asarray(1 / np.maximum(1 / normal, hiding))


def least_terms(sizes: Floats, stakes: Floats, expected: Floats | float, most: float) -> tuple[Floats, Floats]:
    """ln(1 - q) and the least value of -n ln(1 - qe) - μe, so that φ is k times the first plus the second.

    q puts that least value at e = `expected`, unless it would then exceed `most`. The stakes must be positive.
    """
    q = np.minimum(stakes / (sizes + stakes * expected), most)
    worst = np.clip(1 / q - sizes / stakes, 0, 1)
    return np.log1p(-q), -sizes * np.log1p(-q * worst) - stakes * worst


def highest_survivor(rejected_from: Floats, edges: Floats) -> float:
    """The highest value not rejected, when each block between two edges is rejected from a point of its own up."""
    surviving = np.flatnonzero(rejected_from + OUTWARD > edges[:-1])
    if not surviving.size:
        return 0.0
    return math.nextafter(min(rejected_from[surviving[-1]], edges[surviving[-1] + 1]), 2)
