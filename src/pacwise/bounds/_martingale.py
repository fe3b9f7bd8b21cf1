"""Evidence that a rate is below a limit, which may be looked at after every outcome.

After k events in n outcomes, an alternative whose odds are u times those of the limit ε has the likelihood ratio
u^k / (1 - ε + εu)^n. At a true rate p, each outcome multiplies it by (1 - p + pu) / (1 - ε + εu) on average, which is
at most 1 if u < 1 and p ≥ ε. So it is then a nonnegative supermartingale that starts at 1, and so is any fixed mixture
over u. By Ville's inequality the mixture ever reaches 1/δ with chance at most δ; when it does, p < ε is proven. The
mirror image proves p > ε.

The mixture depends on the counts alone, so a batch of outcomes is merely a stretch in which nobody looked.
"""

import bisect
from dataclasses import dataclass
from typing import Self

import numpy as np

from pacwise._budget import Budget
from pacwise.bounds._arguments import Floats

_DOUBT = 1e-6  # far more than the rounding error of the logarithm of the wealth


@dataclass(frozen=True)
class Martingale:
    """For each alternative: its log weight, and what an event and a non-event add to its log likelihood ratio."""

    log_weights: Floats
    event: Floats
    other: Floats
    goal: float

    @classmethod
    def against(cls, limit: float, rest: float, budget: Budget, expected_odds: float | None = None) -> Self:
        """`rest` is 1 - limit. An alternative's odds are a share of the limit's, as is `expected_odds`.

        The shares are spread evenly over (0, 1), with a thin trail towards 1 so that a narrow lead is found in the end.
        """
        shares = np.concatenate([(np.arange(32) + 0.5) / 32, 1 - 2.0 ** -np.arange(7, 23)])
        weights = np.concatenate([np.full(32, 31 / 1024), np.full(16, 1 / 512)])
        if expected_odds is not None:
            shares, weights = np.append(shares, max(expected_odds, 2.0**-20)), np.append(weights / 4, 3 / 4)
        fall = limit * (1 - shares)
        other = -np.where(fall < 0.5, np.log1p(-fall), np.log(rest + limit * shares))
        return cls(np.log(weights), np.log(shares) + other, other, _DOUBT - budget.log_delta)

    def proves(self, events: int, others: int) -> bool:
        return bool(np.logaddexp.reduce(self.log_weights + events * self.event + others * self.other) >= self.goal)

    def others_needed(self, events: int) -> int:
        """The fewest non-events that, beside so many events, are proof. It grows with `events`."""
        # One alternative reaching the goal alone is enough, and one reaching a 64th of it is necessary.
        alone = (self.goal - self.log_weights - events * self.event) / np.maximum(self.other, 1e-300)
        nearly = alone - np.log(64) / np.maximum(self.other, 1e-300)
        low, high = (int(min(max(counts.min(), 0), 2.0**62)) for counts in (nearly, alone + 2))
        return low + bisect.bisect_left(range(low, high), True, key=lambda others: self.proves(events, others))
