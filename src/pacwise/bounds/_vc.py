"""A bound on the true error of every hypothesis in a class at once.

Let τ be the growth function, or any function above it. Before the examples are seen, fix a whole number g and a
chance q. For each k, define

    c(k), the least c for which P(Hypergeometric(n + g, k + c, n) ≤ k) ≤ qδ/τ(n + g), and
    ε(k), the p for which P(Bin(g, p) ≥ c(k)) = q; or 1 if no c up to g will do.

Then the chance that some hypothesis with k mistakes on the n examples has a true error above ε(k) is at most δ.

Proof. Imagine g further examples from the same source, the ghost sample. Call a hypothesis lopsided if it makes k
mistakes on the real examples and at least c(k) on the ghosts. Bound the chance that one exists from both sides.

1. It is at least q times the chance of failure. Take any real sample on which the bound fails, and pick one hypothesis
   for which it does. The choice depends on the real sample alone, so its mistakes on the ghosts are binomial, at a rate
   above ε(k). By the definition of ε(k), they number c(k) or more with a chance of at least q.
2. It is at most qδ. Draw all n + g examples first, and only then deal them at random into real ones and ghosts.
   Hypotheses that err on the same examples behave alike, and there are at most τ(n + g) such kinds. Take one kind,
   with K mistakes in all. The number k that the deal puts among the real examples is hypergeometric; let F be its
   distribution function. If the kind is lopsided then K ≥ k + c(k), and since more mistakes in all make a low count
   rarer, F(k) ≤ qδ/τ(n + g). Any random variable has F at or below a level with a chance of at most that level. Adding
   over the kinds gives qδ.

Dividing by q completes the proof. A lower bound on the error is the same statement about right answers.

Leboeuf, LeBlanc and Marchand (2021) argue in this way with q = 1/4. With a tiny q, a small ghost sample is enough, and
τ is then taken at barely more than n points. No one pair (g, q) suits every error rate, so three fixed pairs share δ
equally, and the least of their bounds is taken.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise.bounds._arguments import Broadcast, Floats, counts, log_deltas, unwrapped
from pacwise.bounds._binomial import LOG_ODDS_MARGIN, log_odds_above
from pacwise.bounds._growth import log_sauer_bound
from pacwise.bounds._tails import log_mass, log_sigmoid

Growth = Callable[[int], int]
LogGrowth = Callable[[int], float]

# Each row makes a pair: g in sixteenths of n, and ln(1/q) in sixteenths of ln(growth/δ). From the top, they suit
# error rates near 0, moderate and high. Saved certificates are checked against this table: it cannot change.
RULE = ((3, 24), (6, 32), (32, 8))
_TERMS = 32
_BLOCK = 512


@dataclass(frozen=True)
class Pair:
    """A ghost size g and a chance q, with ln τ(n + g) and the pair's share of δ."""

    ghost: int
    log_q: float
    log_growth: float
    log_delta: float

    @property
    def log_level(self) -> float:
        """ln(qδ/τ), less an allowance for the rounding error of a tail that is compared with it."""
        return (self.log_q + self.log_delta - self.log_growth) * (1 + 1e-12) - 1e-12 * math.sqrt(self.ghost)


def vc_upper(
    k: ArrayLike,
    n: int,
    vc_dim: int | None = None,
    delta: float | None = None,
    *,
    log_delta: float | None = None,
    growth: Growth | None = None,
) -> Broadcast:
    """A bound on the true error of a hypothesis with k mistakes on n examples, though it was fitted to them.

    With probability at least 1 - δ it holds for the whole class at once. Give the class's `vc_dim`, or `growth`,
    which maps a number of points to an upper bound on their labellings. The result is rounded up, and 1 is
    vacuous. k broadcasts.

    >>> round(vc_upper(100, 1000, 10), 3)
    0.237
    """
    ks, n, log_delta = _checked(k, n, delta, log_delta)
    return unwrapped(_bounds(ks, n, pairs_for(n, log_growth_of(vc_dim, growth), log_delta)))


def vc_textbook_upper(
    k: ArrayLike,
    n: int,
    vc_dim: int | None = None,
    delta: float | None = None,
    *,
    log_delta: float | None = None,
    growth: Growth | None = None,
) -> Broadcast:
    """k/n + sqrt(8 (ln τ(2n) + ln(4/δ))/n), rounded up and capped at 1. The arguments are those of `vc_upper`.

    >>> round(vc_textbook_upper(100, 1000, 10), 3)
    0.823
    """
    ks, n, log_delta = _checked(k, n, delta, log_delta)
    gap = math.sqrt(8 * (log_growth_of(vc_dim, growth)(2 * n) + math.log(4) - log_delta) / n)
    return unwrapped(np.minimum((ks / n + gap) * (1 + 1e-14), 1))


def ghost_bound(
    k: int, n: int, log_delta: float, *, vc_dim: int | None = None, growth: Growth | None = None
) -> tuple[float, dict[str, Any]]:
    """`vc_upper`, and the `parameters` of a claim with method "vc". They do not depend on k, so serve both sides."""
    ks, n, log_delta = _checked(k, n, None, log_delta)
    log_growth = log_growth_of(vc_dim, growth)
    pairs = pairs_for(n, log_growth, log_delta)
    return float(_bounds(ks, n, pairs)), {
        "vc_dim": None if vc_dim is None else int(vc_dim),
        "log_growth": log_growth(coarse(n)),
        "pairs": [asdict(pair) for pair in pairs],
    }


def log_growth_of(vc_dim: int | None, growth: Growth | None) -> LogGrowth:
    """ln τ, rounded up, from whichever was given."""
    if vc_dim is not None and growth is None:
        return functools.partial(log_sauer_bound, vc_dim=_checks.whole("vc_dim", vc_dim))
    if vc_dim is not None or not callable(growth):
        raise InputError("Give either vc_dim, or growth: a function from a number of points to their labellings.")
    return lambda points: math.log(_checks.whole(f"growth({points})", growth(points), least=1, most=None)) * (1 + 1e-14)


def coarse(count: int) -> int:
    """`count` rounded down to four binary digits, so that the pairs stay the same over long stretches of n and δ."""
    dropped = max(count.bit_length() - 4, 0)
    return count >> dropped << dropped


def pairs_for(n: int, log_growth: LogGrowth, log_delta: float) -> tuple[Pair, ...]:
    """The pairs that share δ. The proof needs them fixed before the mistakes are counted, so k is no argument."""
    size = coarse(n)
    cost = coarse(math.ceil(log_growth(size) - log_delta))
    share = Budget(log_delta).split(len(RULE)).log_delta
    ghosts = [-(-size * sixteenths // 16) for sixteenths, _ in RULE]
    return tuple(
        Pair(ghost, -cost * sixteenths / 16, log_growth(n + ghost), share)
        for ghost, (_, sixteenths) in zip(ghosts, RULE, strict=True)
    )


def pair_columns(pairs: tuple[Pair, ...]) -> Floats:
    """g, ln q and the level, each with a row for every pair."""
    return np.array([[pair.ghost, pair.log_q, pair.log_level] for pair in pairs]).T[..., None]


def ghost_mistakes(k: Floats, n: int, ghost: Floats, log_level: Floats) -> Floats:
    """c: the fewest mistakes on the ghost sample that put the split's tail at or below the level; g + 1 if none do."""
    low = np.floor(k * ghost / n)  # up to here the tail is near one half or more
    high = np.broadcast_to(ghost + 1, low.shape)
    while (open_ := high - low > 1).any():
        middle = np.minimum(np.floor((low + high) / 2), ghost)
        rare = log_split_tail(k, n, middle, ghost) <= log_level
        low, high = np.where(open_ & ~rare, middle, low), np.where(open_ & rare, middle, high)
    return high


def log_split_tail(k: Floats, n: int, c: Floats, ghost: Floats) -> Floats:
    """ln P(Hypergeometric(n + g, k + c, n) <= k), from above: its first terms, then a geometric series."""
    k, c, ghost = np.broadcast_arrays(k, c, ghost)
    log_odds = np.log((k + c + 0.5) / (n + ghost - k - c + 0.5))  # any rate gives the same mass; this one, best
    hits, trials = np.stack([k, c, k + c]), np.stack([np.full(k.shape, float(n)), ghost, n + ghost])
    masses = log_mass(hits, trials, log_sigmoid(log_odds), log_sigmoid(-log_odds))
    step = np.arange(_TERMS + 1.0).reshape(-1, *[1] * k.ndim)
    ratios = np.maximum(k - step, 0) * np.maximum(ghost - c - step, 0) / ((n - k + step + 1) * (c + step + 1))
    terms = np.cumprod(ratios[:-1], axis=0)
    # The ratios only fall, so the last one bounds all that follow.
    rest = terms[-1] * ratios[-1] / np.maximum(1 - ratios[-1] * (1 + 1e-15), 1e-200)
    return np.asarray(masses[0] + masses[1] - masses[2] + np.log1p(terms.sum(axis=0) + rest))


def ghost_rate(c: Floats, ghost: Floats, log_q: Floats) -> Floats:
    """Never below the p with P(Bin(g, p) >= c) = q; 1 where c exceeds g."""
    c, ghost, log_q = np.broadcast_arrays(c, ghost, log_q)
    # This is an exact lower bound on a rate, whose solver stops just below the root. Here the safe side is above.
    log_odds = -log_odds_above(np.maximum(ghost - c, 0), ghost, log_q)
    return np.where(c > ghost, 1.0, np.minimum(np.nextafter(np.exp(log_sigmoid(log_odds + 5 * LOG_ODDS_MARGIN)), 2), 1))


def _bounds(ks: Floats, n: int, pairs: tuple[Pair, ...]) -> Floats:
    ghost, log_q, log_level = pair_columns(pairs)
    distinct, places = np.unique(ks, return_inverse=True)
    result = np.empty_like(distinct)
    for start in range(0, distinct.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        result[block] = ghost_rate(ghost_mistakes(distinct[block], n, ghost, log_level), ghost, log_q).min(axis=0)
    return result[places].reshape(ks.shape)


def _checked(k: ArrayLike, n: int, delta: float | None, log_delta: float | None) -> tuple[Floats, int, float]:
    n = _checks.whole("n", n, least=1)
    logs = log_deltas(delta, log_delta)
    if logs.ndim:
        raise InputError("The VC bound takes one delta; only k may be an array.")
    return counts(k, n, None, logs)[0], n, float(logs)
