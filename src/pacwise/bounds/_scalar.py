"""The solver of `_binomial` for one case of ordinary size, in plain floats.

On an array of one element NumPy's overhead is twenty times the arithmetic. The steps are those of the array code.
"""

import math

MOST_N = 10**6
LEAST_LOG_DELTA = -1e4

_LOG_2PI = math.log(2 * math.pi)
_SMALL = 32


def stirling(m: float) -> float:
    """ln m! - (m ln m - m), for whole m."""
    if m < _SMALL:
        return math.log(math.factorial(int(m)) / int(m) ** int(m)) + m
    square = 1 / (m * m)
    return 0.5 * (_LOG_2PI + math.log(m)) + (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / m


def _log_sigmoid(log_odds: float) -> float:
    return min(log_odds, 0) - math.log1p(math.exp(-abs(log_odds)))


def _deviance(count: float, n: float, log_p: float) -> float:
    if count == 0:
        return n * math.exp(log_p)
    log_ratio = log_p - math.log(count / n)
    return count * (math.expm1(log_ratio) - log_ratio)


def tail_over_mass(k: float, n: float, odds_against: float) -> float:
    a, m = n - k, 0
    odd = odds_against * k / (a + 1)
    value = upper = 1 - odd
    lower = change = 0.0
    while abs(change - 1) > 1e-15 or m % 4:
        m += 1
        middle = a + 2 * m
        scale = odds_against / middle
        even = scale * m * (n + m) / (middle - 1)
        numerator = even * odd
        odd = scale * (a + m) * max(k - m, 0) / (middle + 1)
        denominator = 1 + even - odd
        lower = 1 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        change = upper * lower
        value *= change
    return 1 / value


def root_above(k: float, n: float, log_delta: float, point: float, least_margin: float) -> float | None:
    """The log odds a margin above the root, from the guess `point`. None if a step leaves the short tail."""
    constant, edge = stirling(n) - stirling(k) - stirling(n - k), math.log((k + 1) / (n - k))
    for _ in range(50):
        if not edge <= point < 700:
            return None
        log_p = _log_sigmoid(point)
        mass = constant - _deviance(k, n, log_p) - _deviance(n - k, n, _log_sigmoid(-point))
        tail = mass + math.log(tail_over_mass(k, n, math.exp(-point)))
        spread = (n + 1) * math.exp(log_p) - (k + 1)
        slope = max((n - k) * math.exp(log_p + min(mass - tail, 0)), spread)
        past, margin = (log_delta - tail) / slope, least_margin + 1e-14 * abs(point)
        if abs(past - margin) <= margin / 2:
            return point
        point += margin - past / min(max(1 - past * (slope - spread) / (2 * max(abs(past), 1)), 0.5), 2)
    return None
