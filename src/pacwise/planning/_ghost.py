"""The VC bound, solved for n."""

import functools
import math

import numpy as np

from pacwise._checks import MAX_N
from pacwise.bounds import (
    Floats,
    Pair,
    coarse,
    ghost_mistakes,
    ghost_rate,
    log_growth_of,
    log_split_tail,
    pair_columns,
    pairs_for,
    vc_upper,
)
from pacwise.planning._request import too_many
from pacwise.planning._search import least, widest_gap


def least_consistent_size(vc_dim: int, epsilon: float, log_delta: float) -> int:
    """The least n at which no mistake proves ε. The bound falls with n while the pairs stay: try each stretch.

    It falls because a useful c exceeds the dimension, so that the tail falls faster than Sauer's sum grows.
    """

    def excess(n: int) -> float:
        return float(vc_upper(0, n, vc_dim, log_delta=log_delta)) - epsilon

    # No ghost sample of at most 2n points can do with fewer: a pair (g, q) proves ε only if
    # τ/δ <= C(n + g, c) ε^c <= exp(3nε), and τ >= 2^d.
    start = max(int(min((vc_dim * math.log(2) - log_delta) / (3 * epsilon), 2 * MAX_N)), 1)
    while start <= MAX_N:
        end = min(coarse(start) + (1 << max(start.bit_length() - 4, 0)) - 1, MAX_N)
        if excess(end) <= 0:
            return least(excess, end, start, end)
        start = end + 1
    raise too_many()


def widest_vc_gap(n: int, log_delta: float, vc_dim: int) -> float:
    """A number that `vc_upper(k, n) - k/n` stays under for every k."""
    pairs = pairs_for(n, log_growth_of(vc_dim, None), log_delta)
    return widest_gap(functools.partial(_envelope, n=n, pairs=pairs), n, rounds=2)


def _envelope(k: Floats, n: int, pairs: tuple[Pair, ...]) -> Floats:
    """A smooth curve over the teeth of the bound: c is taken as a fraction, plus the 1 that rounding up may add."""
    ghost, log_q, log_level = pair_columns(pairs)
    c = ghost_mistakes(k, n, ghost, log_level)
    before, at = log_split_tail(k, n, np.minimum([c - 1, c], ghost), ghost)
    fraction = np.clip((before - log_level) / np.maximum(before - at, 1e-200), 0, 1)
    rate, next_rate = ghost_rate(np.array([c, c + 1]), ghost, log_q)
    return np.asarray((rate + fraction * (next_rate - rate)).min(axis=0))
