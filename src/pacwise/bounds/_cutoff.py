"""Which cut-offs on a score provably keep a promise.

Rule i flags the rows that have one of the i highest distinct scores. Each function returns, for every rule, whether
it is proven; the chance that any proven rule breaks the promise is at most the budget. A rule is *bad* if it truly
breaks the promise. Each function's docstring has its proof.
"""

import bisect
import hashlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from pacwise._budget import Budget
from pacwise.bounds._arguments import Floats, Mask
from pacwise.bounds._tails import log_binomial_cdf

Counts: TypeAlias = NDArray[np.int64]

_START_RATIO = 1.5  # each start of the ladder lies about so many times deeper than the last, and has that much less δ
PILOT_FROM = 600  # with fewer rows a pilot is too small to say where to start
_PILOT_SHARE = 20  # one row in so many
# Where the runs start, as shares of the depth at which the pilot's lead over the limit is greatest; and their weights.
_AIMED = ((0.4, 28), (0.55, 36), (0.75, 18), (1.0, 4))
_LADDER_WEIGHT = 10
_RANKS_WEIGHT = 4
_MOST_RANKS = 16
_LEAST_RATE = 1e-12  # no table is long enough to prove a lower one


@dataclass(frozen=True)
class Curve:
    """For each rule, the positives and negatives that it flags. `cuts` are the distinct scores, highest first."""

    cuts: Floats
    hits: Counts
    alarms: Counts
    positives: int
    negatives: int

    @classmethod
    def of(cls, scores: Floats, positive: Mask, cuts: Floats | None = None) -> Self:
        """A score of NaN is flagged by no rule."""
        known = ~np.isnan(scores)
        cuts = np.unique(scores[known])[::-1] if cuts is None else cuts
        hits, alarms = (
            np.concatenate([[0], np.searchsorted(np.sort(-scores[known & rows]), -cuts, side="right")])
            for rows in (positive, ~positive)
        )
        return cls(cuts, hits, alarms, int(positive.sum()), int((~positive).sum()))

    def without(self, part: "Curve") -> "Curve":
        totals = self.positives - part.positives, self.negatives - part.negatives
        return Curve(self.cuts, self.hits - part.hits, self.alarms - part.alarms, *totals)


def pilot_rows(scores: Floats, positive: Mask, seed: int) -> NDArray[np.intp]:
    """The rows that only say where the tests of precision start.

    A hash of the rows goes into the draw. The seed alone would pick the same places in every sample, and in sorted
    files those can hold more than their share of the false alarms every time.
    """
    size = scores.size // _PILOT_SHARE if scores.size >= PILOT_FROM else 0
    digest = hashlib.blake2b(np.packbits(positive).tobytes())
    # By rank, so that the scale of the scores does not matter.
    digest.update(np.argsort(scores, kind="stable").astype("<i8").tobytes())
    # A bit generator's raw output is the same in every NumPy release, which a recount relies on.
    draws = np.random.PCG64([seed, int.from_bytes(digest.digest())]).random_raw(scores.size)
    return np.flatnonzero(draws < np.partition(draws, size)[size])


def proves_below(wrong: ArrayLike, n: ArrayLike, rate: float, budget: Budget) -> Mask:
    """Whether so few wrong of n rule out a true rate of `rate` or more, beyond rounding doubt."""
    return np.asarray(log_binomial_cdf(wrong, n, rate) <= budget.log_delta * (1 + 1e-9) - 1e-9)


def monotone_rules(wrong: Counts, n: int, rate: float, budget: Budget) -> Mask:
    """For misses among positives, or alarms among negatives. The rules are nested, so trying them all is free.

    If any bad rule passes its test, so does the bad rule nearest to the good ones, which has chance at most δ.
    """
    too_many = bisect.bisect_left(range(n + 1), True, key=lambda count: not proves_below(count, n, rate, budget))
    return wrong < too_many


def ladder_rules(curve: Curve, rate: float, budget: Budget) -> Mask:
    """For false alarms among the flagged, with no random draw: runs of tests that start at fixed ranks.

    A proven rule holds as 'score > the next lower score seen', or if there is none as 'score >= the lowest'.

    The starts are at ranks k₁ < k₂ < ..., down to n - 1, with weights wₛ that add up to 1. k₁ is the fewest rows that
    prove the rate at its own weight if none is wrong. All of this depends on n, δ and the rate alone. A run starts at
    the rule 'above the (kₛ + 1)th highest score' and tests every rule in turn, downward, at wₛδ′ until one fails. A run
    that passes at the next start too adds its share to that one's. δ′ is δ/(1 + δ), or δ if there is one start.

    Proof. Scores take finitely many values, so number the rules 0, 1, ... by what they flag in the population, and let
    N(j) be the rows of the sample that rule j flags. Start s begins at the rule j with N(j) ≤ kₛ < N(j + 1). For a bad
    rule b, let g be the rule after the last bad one before it, or 0. If b is the first bad rule to be proven, no run
    has crossed a bad rule. (Those that lie between two seen scores flag the same rows, which is why a run must pass at
    the next start too.) So b was tested at a level of at most δ′W, where W adds up the wₛ with N(g) ≤ kₛ < N(b + 1).
    Each start counts towards one b, so the W add up to at most 1.

    Fix N(b) and N(b + 1). The false alarms e of rule b are then binomial at its true rate, and its p-value p(e) rises
    with e. Rule g is good or is b itself, so a false alarm of b is no more likely than a hit to be flagged by g. Hence
    N(g) falls stochastically with e, and W rises. Let V have the distribution of W given p(e) > δ′, independently of e.
    Given any e with p(e) ≤ δ′, W is stochastically below V, so

        P(p ≤ δ′W) ≤ P(p ≤ δ′V) ≤ δ′ E V ≤ δ′ E W/(1 - δ′) = δ E W.

    Summing over b gives δ. With one start W is 0 or 1, and P(p ≤ δ, W = 1) ≤ δ P(W = 1) by the same ordering.
    """
    rows = curve.positives + curve.negatives
    if not _LEAST_RATE < rate < 1 or (fewest := _fewest(rate, budget)) >= rows:
        return np.zeros(curve.hits.size, dtype=bool)
    count = 1 + math.floor(math.log((rows - 1) / fewest, _START_RATIO))
    if count > 1:
        # The δ that reaches a rule depends on the rows, which can raise its chance of passing by a factor 1/(1 - δ).
        budget = Budget(budget.log_delta - math.log1p(budget.delta))
    shares = list(budget.portions(*(_START_RATIO**-step for step in range(count)))) if count > 1 else [budget]
    ranks = np.rint(np.geomspace(min(_fewest(rate, shares[0]), rows - 1), rows - 1, count))
    starts = _rules_above(curve, ranks).tolist()
    # A start lies just above a score, and the unseen scores on the way there flag the same rows as it does.
    return _in_sequence(curve, starts, shares[: len(starts)], rate, tests_next_start=True)


def precise_rules(curve: Curve, pilot: Curve, rate: float, budget: Budget) -> tuple[Mask, Mask]:
    """The same with a random pilot: the rules proven on all rows, and those proven on all but the pilot.

    The pilot picks the starts, and is left out of the runs of tests. Given the pilot, the first bad rule after each
    start is fixed, and a bad rule is proven only if one of those passes. The δ that can reach them adds up to no more
    than the runs' share. δ is a chance over both the sample and the draw of the pilot.
    """
    none = np.zeros(curve.hits.size, dtype=bool)
    if not _LEAST_RATE < rate < 1:
        return none, none
    if not pilot.positives + pilot.negatives:
        return _at_ranks(curve, rate, budget, math.inf), none
    starts, weights = zip(*_starts(pilot, rate, budget), strict=True)
    # The ranks are a net for when the positives are so few that the pilot misses them.
    ranks, *shares = budget.portions(_RANKS_WEIGHT, *weights)
    in_sequence = _in_sequence(curve.without(pilot), starts, shares, rate)
    # No draw of the pilot may pass a rule that all the rows would fail, even if it were the only one tested.
    rules = np.flatnonzero(in_sequence)
    wrong, flagged = curve.alarms[rules], curve.alarms[rules] + curve.hits[rules]
    doubtful = _doubtful(wrong, flagged, rate, budget)
    in_sequence[rules[doubtful]] = proves_below(wrong[doubtful], flagged[doubtful], rate, budget)
    return _at_ranks(curve, rate, ranks, 2), in_sequence


def _at_ranks(curve: Curve, rate: float, budget: Budget, span: float) -> Mask:
    """Test 'above the (k + 1)th highest score' for a few k that depend on no score, with δ split among them.

    Given that score and the number of rows above it, those rows are independent draws from all that score above it,
    ties or not. So each test is an exact binomial one.
    """
    proven = np.zeros(curve.hits.size, dtype=bool)
    rows, fewest = curve.positives + curve.negatives, _fewest(rate, budget)
    if fewest >= rows:
        return proven
    deepest = min(rows - 1, span * fewest)
    count = min(_MOST_RANKS, max(1, math.floor(math.log(deepest / fewest, 1.15))))
    share, flagged = budget.split(count), curve.hits + curve.alarms
    ranks = np.rint(np.geomspace(min(_fewest(rate, share), deepest), deepest, count))
    rules = _rules_above(curve, ranks)
    proven[rules] = proves_below(curve.alarms[rules], flagged[rules], rate, share)
    return proven


def _rules_above(curve: Curve, ranks: Floats) -> NDArray[np.intp]:
    """For each k, the rule 'above the (k + 1)th highest score', as long as so many rows have a score."""
    rules = np.searchsorted(curve.hits + curve.alarms, ranks, side="right") - 1
    return rules[rules < curve.cuts.size]


def _starts(pilot: Curve, rate: float, budget: Budget) -> list[tuple[int, float]]:
    """Rules that each end at one of the pilot's scores, in order, with their weights."""
    flagged, rows = pilot.hits + pilot.alarms, pilot.positives + pilot.negatives
    best = flagged[np.argmax(rate * flagged - pilot.alarms)]
    depths = [(best * share, weight) for share, weight in _AIMED]
    # In case the pilot misleads, a ladder of further starts reaches all the way down.
    first = max(1.0, 3 * _fewest(rate, budget) / _PILOT_SHARE)
    rungs = np.arange(1, 2 + max(0, math.log(rows / first, 1.4)))
    depths += zip(first * 1.4 ** (rungs - 1), _LADDER_WEIGHT / rungs / (1 / rungs).sum(), strict=True)
    return sorted((int(np.searchsorted(flagged, max(1, round(depth)))), float(weight)) for depth, weight in depths)


def _fewest(rate: float, budget: Budget) -> int:
    """The rows that prove the rate if none of them is wrong."""
    return math.floor(budget.log_delta * (1 + 1e-6) / math.log1p(-rate)) + 1


def _in_sequence(
    curve: Curve, starts: Sequence[int], shares: list[Budget], rate: float, *, tests_next_start: bool = False
) -> Mask:
    """Go down from each start until a test fails. A run that reaches the next start hands on its δ (Wiens, 2003).

    With `tests_next_start`, it has reached that start only if it passes there too, on its own δ.
    """
    proven = np.zeros(curve.hits.size, dtype=bool)
    carried = -math.inf
    for (start, end), share in zip(itertools.pairwise([*starts, proven.size]), shares, strict=True):
        budget = Budget(float(np.logaddexp(carried, share.log_delta)))
        if tests_next_start and end > start:
            end += 1
        alarms = curve.alarms[start:end]
        passed = _first_failure(alarms, alarms + curve.hits[start:end], rate, budget)
        proven[start : start + passed] = True
        carried = budget.log_delta if passed == alarms.size else -math.inf
    return proven


def _doubtful(wrong: Counts, n: Counts, rate: float, budget: Budget) -> NDArray[np.intp]:
    """The tests that need the exact tail. Chernoff's bound passes the others at a fraction of the cost."""
    exponent = special.rel_entr(wrong, n * rate) + special.rel_entr(n - wrong, n * (1 - rate))
    return np.flatnonzero((wrong >= n * rate) | (exponent < 1 - budget.log_delta))


def _first_failure(wrong: Counts, n: Counts, rate: float, budget: Budget) -> int:
    doubtful = _doubtful(wrong, n, rate, budget)
    # Most runs fail at once, so the first block is small.
    for block in np.split(doubtful, range(8, doubtful.size, 256)):
        if block.size and not (passes := proves_below(wrong[block], n[block], rate, budget)).all():
            return int(block[np.argmin(passes)])
    return wrong.size
