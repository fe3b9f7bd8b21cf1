"""Rechecks Buehler's limit on a sum or a ratio of two rates. It follows the proof in `bounds._strata._buehler`.

Nothing but the counts is taken from a claim: the order of the outcomes and the plausible rates are rebuilt here.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from flint import arb, ctx

from pacwise.verification._methods._sampled_count import SampledCount, ball, wilson

Number = int | float | Fraction
Counts = Sequence[int | None]  # (k, n), or (k, n, pool)
Term = Callable[[int], tuple[arb, arb]]

_MIN_LOG_DELTA = -60.000001
_MOST_CELLS = 5000
_MOST_TERMS = 3 * 2**20
_MOST_HALVINGS = 48


def proves_sum(
    side: str,
    bound: Number,
    first: Counts,
    second: Counts,
    weights: Sequence[Number],
    log_delta: arb,
    effort: float = 1.0,
) -> bool:
    """Whether `bound` holds for w₀p₀ + w₁p₁. `effort` is the share of the usual work after which the answer is no."""
    sign = 1 if side == "upper" else -1
    w0, w1 = (sign * _exact(weight) for weight in weights)
    if w0 == 0 or w1 == 0:
        raise ValueError("a weight of 0")
    counts = [SampledCount.of(given, mirrored=weight < 0) for given, weight in ((first, w0), (second, w1))]
    if sign * bound >= sum(max(sign * weight, 0) for weight in weights):
        return True
    line = abs(w0), abs(w1), sign * _exact(bound) - sum(weight for weight in (w0, w1) if weight < 0)
    terms = [_sum_term(count, weight, log_delta) for count, weight in zip(counts, line, strict=False)]
    return _ruled_out(counts, terms, line, log_delta, effort)


def proves_ratio(
    side: str, bound: Number, top: Counts, bottom: Counts, log_delta: arb, offsets: Sequence[Number] = (0, 0)
) -> bool:
    """Whether `bound` holds for (o₀ + p₀)/(o₁ + p₁)."""
    if side == "lower":
        if bound <= 0:
            return True
        return bound < math.inf and proves_ratio("upper", 1 / Fraction(bound), bottom, top, log_delta, offsets[::-1])
    counts = [SampledCount.of(top), SampledCount.of(bottom, mirrored=True)]
    above, below = map(_exact, offsets)
    if bound == math.inf:
        return True
    if bound <= 0 or min(above, below) < 0 or (bottom[0] == 0 and below == 0):
        return False
    terms = [_log_term(counts[0], above, 1, log_delta), _log_term(counts[1], below, -1, log_delta)]
    ratio = Fraction(bound)
    return _ruled_out(counts, terms, (Fraction(1), ratio, ratio * (below + 1) - above), log_delta, 1.0)


def _exact(number: Number) -> Fraction:
    if not isinstance(number, Number):
        raise TypeError("not a number")
    return Fraction(number)


def _squared_quantile(log_delta: arb) -> arb:
    return (-2 * log_delta - (1 - 4 * arb.pi() * log_delta).log()).max(arb(1))


def _sum_term(count: SampledCount, weight: Fraction, log_delta: arb) -> Term:
    """A count's part of the estimate, and its margin, as a function of the outcome."""
    square, scale = _squared_quantile(log_delta), ball(weight)

    def term(events: int) -> tuple[arb, arb]:
        rate = arb(events) / count.n
        return scale * rate, scale * count.shrinkage * (wilson(rate, square / count.n, 1) - rate)

    return term


def _log_term(count: SampledCount, offset: Fraction, sign: int, log_delta: arb) -> Term:
    square, shift = _squared_quantile(log_delta), ball(offset)

    def term(events: int) -> tuple[arb, arb]:
        events = events if sign > 0 else count.n - events
        estimate = (shift + arb(2 * events + 1) / (2 * count.n + 2)).log()
        if sign < 0 and events == 0 and offset == 0:
            return -estimate, arb(10**6)  # stands for infinity: no other outcome comes near it
        end = (shift + wilson(arb(events) / count.n, square / count.n, sign)).log()
        return sign * estimate, sign * count.shrinkage * (end - estimate)

    return term


def _ruled_out(
    counts: Sequence[SampledCount], terms: Sequence[Term], line: Sequence[Fraction], log_delta: arb, effort: float
) -> bool:
    """Whether all plausible rates with a·p₀ + b·p₁ > c make the staircase unlikely."""
    if not log_delta < 0:
        return False
    (a, b, c), (first, second) = line, counts
    (low0, high0), (low1, high1) = box = [count.plausible_rates(arb(2000).log() - log_delta) for count in counts]
    if a * first.possible_between(low0, high0)[1] + b * second.possible_between(low1, high1)[1] <= c:
        return True
    if not log_delta >= _MIN_LOG_DELTA:
        return False
    # Of δ, a 500th went to the four plausible limits, and a 2000th goes to the four tails that are not summed.
    level, depth = log_delta.exp() * 9975 / 10000, math.log(8000) - float(log_delta) + 1e-9
    rows, columns = (count.blocks(*ends, depth) for count, ends in zip(counts, box, strict=True))
    steps = _staircase(counts, terms, rows, columns)

    def is_unlikely(rate0: Fraction, rate1: Fraction) -> bool:
        skipped0, below = first.chances(rate0, rows, depth, cumulative=True)
        skipped1, masses = second.chances(rate1, columns, depth)
        chance, last = arb(0), len(below) - 1
        for mass, step in zip(masses, steps[skipped1:], strict=False):
            if step <= skipped0:
                break
            chance += mass * below[min(step - skipped0 - 1, last)]
        return bool(chance <= level)

    work = max(min(_MOST_CELLS, effort * _MOST_TERMS / (len(rows) + len(columns))), 200)
    cells = [(low1, high1, 0)]
    while cells:
        start, end, halvings = cells.pop()
        least, most = second.possible_between(start, end)
        needed = (c - b * most) / a
        if least > most or needed >= high0 or (rate := first.least_above(needed, low0)) > high0:
            continue
        work -= 1
        with ctx.workprec(128):
            if is_unlikely(rate, least):
                continue
        if least == most or halvings == _MOST_HALVINGS or work <= 0:
            return False
        middle = (start + end) / 2
        cells += [(start, middle, halvings + 1), (middle, end, halvings + 1)]
    return True


def _staircase(counts: Sequence[SampledCount], terms: Sequence[Term], rows: range, columns: range) -> list[int]:
    """For each block of the second count, how many blocks of the first are not provably later than the outcome seen.

    The order rises in both counts, so one walk along the edge finds them all.
    """

    def order(*events: int) -> arb:
        parts = [term(k) for count, term, k in zip(counts, terms, events, strict=True) if count.n]
        squares = sum((margin * margin for _, margin in parts), arb(0))
        return sum((estimate for estimate, _ in parts), arb(0)) + squares.nonnegative_part().sqrt()

    seen, step, steps = order(counts[0].k, counts[1].k), len(rows), []
    for column in columns:
        while step and order(rows[step - 1], column) > seen:
            step -= 1
        steps.append(step)
    return steps
