"""Rechecks a bound from a judge's two strata, on the pool or on new examples. `bounds._strata._judge` proves it."""

import bisect
from collections.abc import Sequence
from fractions import Fraction

from flint import arb

from pacwise._checks import MAX_N
from pacwise.verification._methods._buehler import proves_sum
from pacwise.verification._methods._sampled_count import SampledCount, ball
from pacwise.verification._methods._tails import binomial_cdf, hypergeometric_cdf

Strata = Sequence[tuple[int, int, int]]  # events, labelled rows, all rows
_LEVELS = 20
_HUGE_POOL = 10**6


def proves_pool_count(most: int, strata: Strata, log_delta: arb, effort: float = 1.0) -> bool:
    """Whether one or two strata hold at most so many events."""
    _require_possible(strata)
    if most >= sum(rows - labelled + events for events, labelled, rows in strata):
        return True
    if len(strata) == 1:
        events, labelled, rows = strata[0]
        return most >= events and bool(hypergeometric_cdf(events, labelled, most + 1, rows) <= log_delta.exp())
    first, second = strata
    return proves_sum("upper", most, first, second, (first[2], second[2]), log_delta, effort)


def proves_new_rate(bound: Fraction, strata: Strata, log_delta: arb) -> bool:
    """Whether events among new examples, drawn as the pool was, have at most this rate."""
    _require_possible(strata)
    if not 0 < bound < 1:
        return bound >= 1
    events, labelled, rows = (sum(column) for column in zip(*strata, strict=True))
    if labelled == rows:
        return bool(binomial_cdf(events, rows, ball(bound)) <= log_delta.exp())
    return all(_holds_at(ball(bound), strata, rows, *pair) for pair in _levels(labelled, rows, log_delta))


def _holds_at(rate: arb, strata: Strata, rows: int, of_pool: arb, of_draw: arb) -> bool:
    """Whether the pool is proven, at one level, to hold so few events that they rule out `rate` at the other."""

    def pool_has_at_most(count: int) -> bool:
        return proves_pool_count(count, strata, of_pool.log(), effort=0.125)

    most = (
        bisect.bisect_left(range(rows - 1), True, key=lambda k: not _above_binomial_cdf(k, rows, rate) <= of_draw) - 1
    )
    # The exact tail may allow one event more, but in a huge pool it takes seconds to sum.
    if rows > _HUGE_POOL and pool_has_at_most(most):
        return True
    return pool_has_at_most(most + 1 if binomial_cdf(most + 1, rows, rate) <= of_draw else most)


def _require_possible(strata: Strata) -> None:
    counts = [SampledCount.of(stratum) for stratum in strata]
    if len(counts) not in (1, 2) or sum(count.pool or MAX_N + 1 for count in counts) > MAX_N:
        raise ValueError("not one or two strata of a pool")


def _above_binomial_cdf(k: int, n: int, p: arb) -> arb:
    """For k < n - 1, a number between P(Bin(n, p) <= k) and P(Bin(n, p) <= k + 1) (Zubkov and Serov, 2013)."""
    share = arb(k + 1) / n
    divergence = share * (share / p).log() + (1 - share) * ((1 - share) / (1 - p)).log()
    return _normal_tail((p - share).sgn() * (2 * n * divergence).nonnegative_part().sqrt())


def _levels(labelled: int, rows: int, log_delta: arb) -> list[tuple[arb, arb]]:
    """The levels are rebuilt from the sizes and δ: levels picked after seeing the counts would prove nothing."""
    far = (4 - 2 * log_delta).sqrt()
    tangent = (arb(2 * max(labelled, 1)) / (rows - labelled)).sqrt().min(arb(8))
    sin, cos = tangent.atan().sin_cos()

    def pairs(step: int) -> list[tuple[arb, arb]]:
        x, y = (far * step / 1024 * part for part in (cos, sin))
        back, ahead = ((far - x) / sin).min((y + 2) / cos), ((far - y) / cos).min((x + 2) / sin)
        moves = [(back + ahead) * j / (_LEVELS - 1) - back for j in range(_LEVELS)]
        return [(_normal_tail(x - move * sin), _normal_tail(y + move * cos)) for move in moves]

    def is_affordable(step: int) -> bool:
        found = pairs(step)
        following = [a for a, _ in found[1:]] + [arb(1)]
        total = sum(((after - a) * b for (a, b), after in zip(found, following, strict=True)), found[0][0])
        return bool(total <= log_delta.exp() * 9999 / 10000)

    step = bisect.bisect_left(range(1024), True, key=is_affordable) if log_delta >= -30 else 1024
    return pairs(step) if step < 1024 else [(log_delta.exp() / 2, log_delta.exp() / 2)]


def _normal_tail(z: arb) -> arb:
    return (z / arb(2).sqrt()).erfc() / 2
