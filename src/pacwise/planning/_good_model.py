"""The model that a test should let through."""

import math
from dataclasses import dataclass
from typing import Self

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._printing import exact_percent
from pacwise.planning._goal import Goal
from pacwise.planning._limits import Binomial, Limit, Pooled, typed
from pacwise.planning._plan import DEFAULT_POWER
from pacwise.planning._request import Request


@dataclass(frozen=True)
class GoodModel:
    """It falls `epsilon` short, being wrong on a `share` of the rows that count, and is to pass with chance `power`."""

    epsilon: float
    share: float
    power: float

    @classmethod
    def of(cls, expected: float | None, power: float | None, request: Request, goal: Goal) -> Self:
        if expected is None and power is not None:
            raise InputError("power is the chance that a model with the expected error passes. Give expected too.")
        if power is not None and _checks.finite("power", power) == 1:
            raise InputError("power must be below 1: no sample makes passing certain. Try 0.99.")
        chance, expected = DEFAULT_POWER if power is None else _checks.rate("power", power), expected or 0.0
        if expected >= request.epsilon:
            hint = f" Both are shares of mistakes, that is 1 - {goal.metric.words}." if goal.is_floor else ""
            if goal.metric.higher_is_better and expected > 0.5:
                rest = exact_percent(goal.mirrored(expected))
                hint += f" For {goal.metric.words} of {exact_percent(expected)}, give --expected {rest}."
            raise InputError(
                f"The expected error ({exact_percent(expected)}) must be below epsilon ({request.limit}): "
                f"no sample proves a limit that the model does not beat. Raise epsilon.{hint}"
            )
        if expected and chance <= max(request.delta, 0.01):
            raise InputError("power must be above delta and above 1%, or a good model would hardly pass. Try 0.9.")
        return cls(expected, goal.share_of(expected), chance)

    def limit(self, population: int | None) -> Limit | None:
        """Its low counts are numbers of right answers that such a model seldom falls to. None if it never errs."""
        right, level = 1 - typed(self.share), 1 - typed(self.power)
        if population is None:
            return Binomial(right, level) if right < 1 else None
        marked = math.ceil(right * population)
        return Pooled(marked, population, math.log(level) + 1e-11) if marked < population else None  # a tie will do

    def chance_of_passing(self, mark: int, n: int, population: int | None) -> float:
        if (right := self.limit(population)) is None:
            return 1.0
        return -math.expm1(float(right.excess(n - 1 - mark, n)) + right.log_level)
