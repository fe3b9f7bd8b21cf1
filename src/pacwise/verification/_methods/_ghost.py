"""Rechecks the VC bound with a ghost sample, as `bounds._vc` states it.

The proof holds only for pairs (g, q) that were fixed before the mistakes were counted, and a file cannot show when
something was chosen. So there is no choice: the pairs must be those of its `RULE`, which is restated here.
"""

import bisect
import math
from collections.abc import Mapping
from typing import Any

from flint import arb

from pacwise._checks import MAX_N
from pacwise.certificate import Claim, Settings
from pacwise.designs import Design, Independent
from pacwise.verification._methods._stated import is_trivial
from pacwise.verification._methods._tails import binomial_cdf, binomial_sf, log_choose
from pacwise.verification._rates import rate_of

_RULE = ((3, 24), (6, 32), (32, 8))
_TERMS = 40


def applies(claim: Claim, design: Design, settings: Settings) -> bool:
    return rate_of(claim) is not None and isinstance(design, Independent) and settings.vc_dim is not None


def check(claim: Claim, side: str, bound: float, log_delta: arb) -> bool:
    if is_trivial(side, bound):
        return True
    k, n, parameters = claim.count, claim.n, claim.parameters
    if k is None or k < 0 or not _follows_the_rule(parameters, n, log_delta):
        return False
    # Seen from the lower side, the rows that do not count are bounded from above.
    events, ceiling = (k, arb(bound)) if side == "upper" else (n - k, 1 - arb(bound))
    return any(_proves(pair, events, n, ceiling) for pair in parameters["pairs"])


def _follows_the_rule(parameters: Mapping[str, Any], n: int, log_delta: arb) -> bool:
    pairs, vc_dim, size = parameters["pairs"], parameters["vc_dim"], four_leading_bits(n)
    if vc_dim is not None and (type(vc_dim) is not int or not 0 <= vc_dim <= MAX_N):
        return False
    log_growth = parameters["log_growth"] if vc_dim is None else float(log_sauer(size, vc_dim))
    if not math.isclose(log_growth, parameters["log_growth"], rel_tol=1e-11):
        return False
    cost = log_growth - float(log_delta)
    # Within rounding error of a whole number, either neighbour may have been taken.
    costs = {four_leading_bits(math.ceil(cost * doubt)) for doubt in (1 - 1e-11, 1 + 1e-11)}
    allowed = [[(-(-size * g // 16), -cost * q / 16) for g, q in _RULE] for cost in costs]
    if [(pair["ghost"], pair["log_q"]) for pair in pairs] not in allowed:
        return False
    return all(
        arb(pair["log_delta"]) + arb(len(_RULE)).log() <= log_delta  # equal shares: unequal ones could be tuned
        and arb(pair["log_growth"]) >= (0 if vc_dim is None else log_sauer(n + pair["ghost"], vc_dim))
        for pair in pairs
    )


def four_leading_bits(count: int) -> int:
    dropped = max(count.bit_length() - 4, 0)
    return count >> dropped << dropped


def log_sauer(points: int, vc_dim: int) -> arb:
    """ln of Sauer's sum."""
    if vc_dim == 0:
        return arb(0)
    return points * arb.const_log2() + binomial_cdf(vc_dim, points, arb(0.5)).log()


def _proves(pair: Mapping[str, Any], k: int, n: int, ceiling: arb) -> bool:
    ghost, log_q = pair["ghost"], arb(pair["log_q"])
    level = (log_q + arb(pair["log_delta"]) - arb(pair["log_growth"])).exp()
    # Bisection returns only a c that it has seen pass, and any such c is sound.
    c = bisect.bisect_left(range(ghost + 1), True, key=lambda c: bool(_split_tail_above(k, n, c, ghost) <= level))
    return c <= ghost and bool(binomial_sf(c, ghost, ceiling) >= log_q.exp())


def _split_tail_above(k: int, n: int, c: int, ghost: int) -> arb:
    """At least P(Hypergeometric(n + g, k + c, n) <= k). The ratio of one term to the last only falls."""
    total, term = arb(0), (log_choose(n, k) + log_choose(ghost, c) - log_choose(n + ghost, k + c)).exp()
    for step in range(_TERMS):
        ratio = arb((k - step) * (ghost - c - step)) / ((n - k + step + 1) * (c + step + 1))
        if not ratio < 1:
            return arb(1)
        total, term = total + term, term * ratio
        if ratio == 0:
            return total
    return total + term / (1 - ratio)
