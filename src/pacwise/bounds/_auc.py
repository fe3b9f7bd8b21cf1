"""Bounds on the area under the ROC curve: the chance that a positive outscores a negative, a tie counting half.

Each value ℓ of the loss 1 - AUC has one test, chosen from the classes' sizes and δ alone, and the bound is the highest
ℓ that is not rejected. Small or similar classes use the binomial that dominates the U-statistic; others use a pair of
e-values that adapt to the variance.

Let the classes have m ≤ n rows. Wᵢ and Uⱼ are the shares of misordered pairs that a row of the smaller and of the
larger class is in. Both average to the observed loss V.

The binomial test. V is an average, over orderings, of means of m independent pairs (Hoeffding, 1963), so mV is below
Bin(m, ℓ) in convex order. Hence P(mV ≤ x) ≤ E(h - Bin(m, ℓ))₊/(h - x) for every h > x, and ℓ is rejected if some whole
h makes that at most δ.

The adaptive test. Let c be the lower end of the block that holds ℓ, t a stake that is fixed from c, m, n and δ, λ =
t/n, and ψ(x) = -ln(1 - x) - x. With D ranging from 1 + λc - λ to 1 + λc, reject ℓ if

    t(ℓ - V) - Σⱼ ψ(λ(Uⱼ - c)) - Σᵢ max over D of ψ((t/m)(Wᵢ/D - c)) ≥ ln(1/δ).

Let uⱼ be row j's share against the smaller class's true distribution, and Dⱼ = 1 - λ(uⱼ - c). Then t(ℓ - c) + Σ ln Dⱼ
is the logarithm of an e-value. It is concave in that distribution, so putting the sample in its place adds at most the
tangent, (t/m) Σᵢ (E g - gᵢ), where gᵢ is the mean over j of row i's misordering with row j, divided by Dⱼ. Given the
larger class, the gᵢ are independent, and that tangent less Σ ψ((t/m)(gᵢ - c)) is the logarithm of a second e-value.
Each gᵢ is Wᵢ/D for some D in the range above, so the left side is at most the logarithm of the two e-values' product.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats, floats, one_log_delta
from pacwise.bounds._macro import OUTWARD, highest_survivor
from pacwise.bounds._misordered import SHARES, Misordered, Wholes

_ODDS = 2.0 ** (np.arange(-360, 81) / 8)
# The e-values are tuned to the loss under test, and are constant from each of these to the next.
_EDGES = np.append(_ODDS / (1 + _ODDS), 1.0)
_LARGE_CLASS = 2000
_UNEQUAL = 3


def auc_lower(
    is_positive: ArrayLike, scores: ArrayLike, delta: float | None = None, *, log_delta: float | None = None
) -> float:
    """A value that the true AUC is below with chance at most δ. Higher scores are meant for the positive rows.

    >>> round(auc_lower([1] * 20 + [0] * 20, range(40, 0, -1)), 4)
    0.8609
    """
    labels, values = floats("is_positive", is_positive), floats("scores", scores)
    if labels.ndim != 1 or labels.shape != values.shape or not np.isin(labels, (0, 1)).all():
        raise InputError("Give a vector of true or false (1 or 0), and a vector of as many scores.")
    return misordered_lower(Misordered.of(labels == 1, values), one_log_delta(delta, log_delta))


def misordered_lower(summary: Misordered, log_delta: float) -> float:
    """`auc_lower` from the summary."""
    if not summary.pairs:
        return 0.0
    m, n = sorted(summary.sizes)
    loss = summary.halves / (2 * summary.pairs)
    adaptive = (m * _EDGES[:-1] >= -2 * log_delta) & (n >= _UNEQUAL * m or m >= _LARGE_CLASS)
    edges = np.append(_EDGES[:-1][adaptive], 1.0)
    upper = highest_survivor(loss + _adaptive_margins(summary, edges[:-1], -log_delta), edges)
    if not upper:
        upper = _binomial_test_upper(m, m * loss, float(edges[0]), log_delta)
    return max(1 - upper - OUTWARD, 0.0)


def misordered_upper(summary: Misordered, log_delta: float) -> float:
    """The mirror image of `misordered_lower`."""
    return 1 - misordered_lower(summary.mirrored(), log_delta)


def _adaptive_margins(summary: Misordered, centres: Floats, log_inverse_delta: float) -> Floats:
    """How far above the observed loss the e-values of each block begin to reject."""
    m, n = sorted(summary.sizes)
    smaller, larger = summary.positives, summary.negatives
    if smaller.sum() > m:
        smaller, larger = larger, smaller
    c = centres[:, None]
    stake = np.minimum(np.sqrt(8 * log_inverse_delta / (c * (1 - c) * (1 / m + 1 / n))), 0.9 / ((1 - c) / n + 1 / m))
    low, high, bet = SHARES[:-1], SHARES[1:], stake / n
    first = _worst_cost(bet * (low - c), bet * (high - c), larger)
    second = _worst_cost(stake / m * (low / (1 + bet * c) - c), stake / m * (high / (1 + bet * c - bet) - c), smaller)
    return np.asarray((log_inverse_delta + first + second) / stake[:, 0])


def _worst_cost(low: Floats, high: Floats, rows: Wholes) -> Floats:
    """The most that Σ -ln(1 - x) - x can be, with so many x in each range. It is convex, so an end is worst."""
    low, high = low[:, rows > 0], high[:, rows > 0]
    return np.asarray(np.maximum(-np.log1p(-low) - low, -np.log1p(-high) - high) @ rows[rows > 0])


def _binomial_test_upper(m: int, misordered: float, most: float, log_delta: float) -> float:
    """The least loss, up to `most`, at which some whole h has δ(h - misordered) >= E(h - Bin(m, loss))₊."""
    # The best h is at most a quantile of the binomial, and so is not far past its mean.
    counts = np.arange(min(m, math.ceil(m * most) + 1), dtype=np.float64)
    room = counts + 1 - misordered * (1 + 1e-15)
    if not (usable := room > 0).any():
        return most
    log_ways = np.append(0.0, np.cumsum(np.log((m - counts[:-1]) / counts[1:])))
    log_room = np.log(room[usable])
    low, high = 0.0, most
    while high - low > OUTWARD / 10:
        loss = (low + high) / 2
        masses = log_ways + counts * math.log(loss) + (m - counts) * math.log1p(-loss)
        shortfalls = np.logaddexp.accumulate(np.logaddexp.accumulate(masses))  # for h = 1, 2, ...
        rejected = (shortfalls[usable] - log_room).min() <= log_delta - 1e-9
        low, high = (low, loss) if rejected else (loss, high)
    return high
