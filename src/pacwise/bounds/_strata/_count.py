"""One count, binomial or hypergeometric: the rates that it leaves open, and its distribution at each of them."""

import math
from dataclasses import dataclass

import numpy as np

from pacwise import _checks
from pacwise._errors import InputError
from pacwise.bounds._arguments import Floats

_MOST_BLOCKS = 2048


@dataclass(frozen=True)
class Count:
    """k events among n rows: independent ones, or ones drawn without replacement from `pool` rows. n may be 0."""

    k: int
    n: int
    pool: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", _checks.whole("k", self.k))
        object.__setattr__(self, "n", _checks.whole("n", self.n))
        if self.k > self.n:
            raise InputError(f"k cannot exceed n; got k = {self.k:,} and n = {self.n:,}. Are they swapped?")
        if self.pool is not None:
            object.__setattr__(self, "pool", _checks.whole("The pool", self.pool, least=max(self.n, 1)))

    def mirrored(self) -> "Count":
        """The count of the other outcome."""
        return Count(self.n - self.k, self.n, self.pool)

    @property
    def unseen_share(self) -> float:
        return 1.0 if self.pool is None else 1 - self.n / self.pool

    @property
    def varying_rows(self) -> int:
        """In a pool the count varies exactly as that of the rows left behind does, so the fewer of the two matter."""
        return self.n if self.pool is None else min(self.n, self.pool - self.n)

    @property
    def log_tail_ratio(self) -> float:
        """At least ln(a tail's chance / its binomial chance), in this pool and in every larger one.

        If n - 1 ≤ N/2, the ratio is at most (1 - 1/N)^(1 - n) (Dümbgen, Samworth and Wellner, 2021). Otherwise it is at
        most 4. A hypergeometric count is a sum of independent trials (Vatutin and Mikhailov, 1982), so a tail that ends
        a whole row short of the mean is no likelier than the binomial one (Hoeffding, 1956). Any other binomial tail
        exceeds 1/4 (Greenberg and Mohri, 2014), unless it is "at least one" with a mean m ≤ 1, where the two chances
        lie between m(1 - 1/e) and m.
        """
        if self.pool is None or self.n <= 1:
            return 0.0
        if 2 * (self.n - 1) > self.pool:
            return math.log(4) * (1 + 1e-15)
        return -(self.n - 1) * math.log1p(-1 / self.pool) * (1 + 1e-15)

    def plausible_rates(self, depth: float) -> tuple[float, float]:
        """Limits that each miss the true rate with chance at most exp(-depth), by Bernstein's inequality."""
        if self.n == 0:
            return 0.0, 1.0
        square, slack = 2 * depth * self.varying_rows / self.n**2, 2 * depth / 3
        low = float(wilson_lower(np.float64(max(self.k - slack, 0) / self.n), square)) * (1 - 1e-15)
        high = min(float(wilson_upper(np.float64(min((self.k + slack) / self.n, 1)), square)) * (1 + 1e-15), 1.0)
        if self.pool is None:
            return low, high
        most = self.pool - self.n + self.k
        return max(low, self.k / self.pool * (1 - 1e-15)), min(high, most / self.pool * (1 + 1e-15))


def wilson_upper(rate: Floats | np.float64, square: float) -> Floats:
    """The greater p with (p - rate)² = square·p(1 - p)."""
    return np.asarray((rate + square / 2 + np.sqrt(square * (rate * (1 - rate) + square / 4))) / (1 + square))


def wilson_lower(rate: Floats | np.float64, square: float) -> Floats:
    """The smaller root, from the product of the two: a difference would lose a small rate's digits."""
    return np.asarray(rate**2 / ((1 + square) * np.maximum(wilson_upper(rate, square), 1e-300)))


class Outcomes:
    """The values that a count can take at rates from `low` to `high`, in blocks, but for two tails of exp(-depth).

    A block is one value until there are thousands, so the work does not grow with n.
    """

    def __init__(self, count: Count, low: float, high: float, depth: float) -> None:
        self._count = count
        widest = min(max(0.5, low), high)
        reach = math.sqrt(2 * depth * count.varying_rows * widest * (1 - widest)) + 2 * depth / 3
        first, last = max(math.floor(count.n * low - reach), 0), min(math.ceil(count.n * high + reach), count.n)
        self._size = 1 << ((last - first) // _MOST_BLOCKS).bit_length()
        self.starts = np.arange(first - first % self._size, last + 1, self._size, dtype=np.float64)
        self._points = self.starts if self._size == 1 else np.append(self.starts[0] - self._size, self.starts)
        # A sum of log-gammas loses digits as they grow, and the loss is added back.
        rows = count.n if count.pool is None else count.pool
        self._log_ways = _log_choose(count.n, self._points) + 2e-15 * (rows + 2) * math.log(rows + 2)

    def masses(self, rates: Floats) -> Floats:
        """For each rate (in a pool, each number of marked rows), at least the chance of each block."""
        n, pool, points, rates = self._count.n, self._count.pool, self._points, rates[:, None]
        if pool is None:
            rates = np.clip(rates, 1e-300, 1 - 2**-53)
            logs = points * np.log(rates) + (n - points) * np.log1p(-rates)
        else:
            logs = _log_choose(pool - n, rates - points) - _log_choose(pool, rates)
        masses = np.exp(logs + self._log_ways)
        if self._size == 1:
            return np.asarray(masses)
        # The masses are log-concave, so they grow through a block by no more than through the one before it.
        growth = np.divide(masses[:, 1:], masses[:, :-1], out=np.ones_like(masses[:, 1:]), where=masses[:, :-1] > 0)
        return np.asarray(masses[:, 1:] * ((self._size + 1) / 2 + (self._size - 1) / 2 * growth))


def _log_choose(n: int, k: Floats) -> Floats:
    """-∞ where k is outside 0 to n."""
    from scipy.special import gammaln

    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))
