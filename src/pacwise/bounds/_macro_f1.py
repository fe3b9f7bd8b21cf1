"""A lower bound on macro F1.

With precision P and recall R, F1 is the least value over t of 2t²P + 2(1 - t)²R. At each class's true t, macro F1 is
thus a weighted sum of recalls and precisions. Given the labels the recalls have an e-value, as for macro recall; given
the predictions the precisions have one; and the geometric mean of two e-values is another. Both must use one stake μ,
so each side spreads its own weights over a fixed ladder of stakes, and a rung gets the geometric mean of its two
weights.

Proof. Write α = 2t² and β = 2(1 - t)². The nearest t among 0, 1/64, ..., 1 overstates a class's F1 by at most 1/4096.
Fix that t for each class, from its true P and R, and a stake μ. Let A be the e-value for the recalls, with stake 2μβ on
each class, and B that for the precisions, with 2μα. With C classes, θ = 1 - macro F1, and macro recall's φ,

    ½ ln AB ≥ μC(θ - 1/4096) + Σ min over t of [μ(α + β - 1) + ½φ(labelled, missed, 2μβ) + ½φ(predicted, wrong, 2μα)].

A class with no rows has a factor of 1 in A and B, so this holds for every set of classes that includes those seen, even
one that the sample chose. A's stakes may depend only on the labels and B's only on the predictions, so neither can
choose μ. The weights aⱼ on the ladder come from the labels' counts and bⱼ from the predictions', and each set adds up
to 1. Then Σ √(aⱼAⱼ·bⱼBⱼ) is an e-value, since each term is at most the mean of aⱼAⱼ and bⱼBⱼ.

With declared classes θ is a fixed number, so the weights can be tuned to its block. One or two declared classes get the
mean of their own F1 bounds instead, which is much tighter when one class is rare.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacwise._budget import Budget
from pacwise.bounds._arguments import Floats, one_log_delta
from pacwise.bounds._macro import (
    EDGES,
    MIDDLES,
    OUTWARD,
    class_counts,
    highest_survivor,
    least_terms,
    macro_lower,
    tuned_stakes,
)

_T = np.arange(65) / 64
_T_SLACK = 1 / 4096  # the most by which the nearest of those t overstates a class's F1
_ON_PRECISION, _ON_RECALL = 2 * _T**2, 2 * (1 - _T) ** 2
_LOWEST_RUNG = -16  # rung j stakes 2^(j/2)
_RUNGS_KEPT = 5
_USUAL_MISS_RATE = 0.2
_SPREAD = 0.15
_CROWDING = 2.0


@dataclass(frozen=True)
class MacroF1Bound:
    """The bound, and the rungs of the ladder that prove it."""

    lower: float
    rungs: tuple[int, ...] = ()


def macro_f1_lower(
    hits: ArrayLike,
    labelled: ArrayLike,
    predicted: ArrayLike,
    delta: float | None = None,
    *,
    log_delta: float | None = None,
    declared: bool = False,
) -> float:
    """A value that the mean of the classes' true F1 is below with chance at most δ.

    Class i is the label of `labelled[i]` rows, the prediction of `predicted[i]`, and both in `hits[i]`. The classes
    are all those in the sample, unless they were `declared` before it was seen, which gives a tighter bound.

    >>> round(macro_f1_lower([45, 27, 16], [50, 30, 20], [49, 32, 19], declared=True), 3)
    0.738
    """
    return macro_f1_bound(hits, labelled, predicted, one_log_delta(delta, log_delta), declared=declared).lower


def macro_f1_bound(
    hits: ArrayLike, labelled: ArrayLike, predicted: ArrayLike, log_delta: float, *, declared: bool
) -> MacroF1Bound:
    """`macro_f1_lower`, with what `verify` needs to recheck it quickly."""
    (hit, by_label), (_, by_prediction) = class_counts(hits, labelled), class_counts(hits, predicted)
    if not hit.any():
        return MacroF1Bound(0.0)
    if declared and hit.size <= 2:
        return MacroF1Bound(_class_by_class(hit, by_label + by_prediction - hit, log_delta))

    # With classes that the sample chose, the value under test is random too, and no stake may be tuned to it.
    edges, tuned_to = (EDGES, MIDDLES) if declared else (np.array([0.0, 1.0]), np.array([_USUAL_MISS_RATE]))
    recall, precision = _Side(by_label, -log_delta), _Side(by_prediction, -log_delta)
    rungs = np.arange(_LOWEST_RUNG, min(recall.top_rung, precision.top_rung) + 1)
    stakes = 2.0 ** (rungs / 2)
    log_weights = (recall.log_weights(tuned_to)[:, : rungs.size] + precision.log_weights(tuned_to)[:, : rungs.size]) / 2
    kinds, repeats = np.unique(np.stack([hit, by_label, by_prediction]), axis=1, return_counts=True)
    offsets = log_weights + [_least_sum(kinds, repeats, stake, recall, precision) for stake in stakes]
    slopes = stakes * hit.size

    missed = highest_survivor(_rejected_from(offsets, slopes, log_delta), edges)
    block = min(int(np.searchsorted(edges, missed, side="right")), tuned_to.size) - 1
    # Leaving terms out of a sum of e-values is safe, and the few largest carry nearly all of it.
    kept = np.sort(np.argsort(offsets[block] + slopes * (missed - _T_SLACK))[-_RUNGS_KEPT:])
    missed = highest_survivor(_rejected_from(offsets[:, kept], slopes[kept], log_delta), edges)
    return MacroF1Bound(max(1 - missed - OUTWARD, 0.0), tuple(rungs[kept].tolist()))


def _class_by_class(hits: Floats, either: Floats, log_delta: float) -> float:
    """The mean of each class's own bound. Its F1 is 2J/(1 + J), and J is a rate among the rows that name it."""
    share = Budget(log_delta).split(hits.size).log_delta
    jaccard = np.array([macro_lower([hit], [rows], log_delta=share) for hit, rows in zip(hits, either, strict=True)])
    return max(float(np.mean(2 * jaccard / (1 + jaccard))) - OUTWARD, 0.0)


class _Side:
    """The bets on the recalls, which know only the labels, or on the precisions, which know only the predictions."""

    def __init__(self, sizes: Floats, log_inverse_delta: float) -> None:
        self._sizes = sizes[sizes > 0]
        self._log_inverse_delta = log_inverse_delta
        self._least_stake = np.sqrt(8 * log_inverse_delta / np.sum(1 / self._sizes))
        self.top_rung = 2 * int(sizes.max()).bit_length()

    def log_weights(self, miss_rates: Floats) -> Floats:
        """For each miss rate, weights on the rungs that add up to 1 and peak at the stake that suits it."""
        stakes = 2.0 ** (np.arange(_LOWEST_RUNG, self.top_rung + 1) / 2)
        # A stake that nears a class's size loses much to the search over t.
        crowding = _CROWDING * np.mean(1 / self._sizes)
        ratios = (
            stakes * np.hypot(1 / tuned_stakes(self._sizes, miss_rates, self._log_inverse_delta), crowding)[:, None]
        )
        weights = np.minimum(ratios, 1) / (_SPREAD**2 + np.log(ratios) ** 2)
        return np.asarray(np.log(weights / weights.sum(axis=1, keepdims=True)))

    def terms(self, sizes: Floats, hits: Floats, stake: float, shares: Floats) -> Floats:
        """Half of φ, for each class and each t."""
        boldness = min(self._least_stake / stake, 1.0)  # the stake suits a miss rate of about a third of its square
        staked = shares > 0
        per_miss, per_class = least_terms(
            sizes[:, None], 2 * stake * shares[staked], boldness**2 / 3, 0.95 - 0.25 * boldness
        )
        terms = np.zeros((sizes.size, shares.size))
        terms[:, staked] = ((sizes - hits)[:, None] * per_miss + per_class) / 2
        return terms


def _least_sum(kinds: Floats, repeats: NDArray[np.intp], stake: float, recall: _Side, precision: _Side) -> float:
    hits, labelled, predicted = kinds
    terms = recall.terms(labelled, hits, stake, _ON_RECALL) + precision.terms(predicted, hits, stake, _ON_PRECISION)
    return float((stake * (_ON_PRECISION + _ON_RECALL - 1) + terms).min(axis=1) @ repeats)


def _rejected_from(offsets: Floats, slopes: Floats, log_delta: float) -> Floats:
    """For each block, the 1 - F1 from which the e-value is 1/δ or more."""
    # The logarithm is convex, so Newton's steps from where one term suffices alone never pass the root.
    missed = ((-log_delta - offsets) / slopes).min(axis=1)
    for _ in range(8):
        terms = np.exp(offsets + slopes * missed[:, None] + log_delta)
        total = terms.sum(axis=1)
        missed -= np.log(total) * total / (terms @ slopes)
    return np.asarray(missed + _T_SLACK)
