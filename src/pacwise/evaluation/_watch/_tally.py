"""What the rows of a sequential test come to for its metric."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from pacwise._errors import InputError
from pacwise.certificate import Requirement
from pacwise.metrics import FN, FP, METRICS, TP, Cell, Dice, Mean, Metric, Rate, counted_rate


@dataclass(frozen=True, kw_only=True)
class Tally:
    """`n` rows count towards the metric, `mistakes` of them against it, and `uncounted` others were labelled too."""

    n: int = 0
    mistakes: int = 0
    uncounted: int = 0

    @property
    def labels(self) -> int:
        return self.n + self.uncounted

    def holds(self, part: "Tally") -> bool:
        """Whether the rows of `part` could be some of these."""
        return all(0 <= each.mistakes <= each.n <= each.labels for each in (part, self - part))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            n=self.n + other.n, mistakes=self.mistakes + other.mistakes, uncounted=self.uncounted + other.uncounted
        )

    def __sub__(self, other: "Tally") -> "Tally":
        return self + Tally(n=-other.n, mistakes=-other.mistakes, uncounted=-other.uncounted)


@dataclass(frozen=True)
class Watched:
    """A metric, and the rate that is tested for it."""

    metric: Metric
    rate: Mean | Rate

    @classmethod
    def of(cls, requirement: Requirement) -> Self:
        metric = METRICS[requirement.metric]
        if (rate := counted_rate(metric)) is None:
            raise InputError(
                f"Watching takes one requirement on a rate, such as error, recall or F1, and the {metric.words} is "
                "none. Use `pacwise certify` on a sample of fixed size."
            )
        return cls(metric, rate)

    @property
    def needs_classes(self) -> bool:
        return isinstance(self.rate, Rate)

    @property
    def mixes_classes(self) -> bool:
        """Whether both positive and negative rows count."""
        return isinstance(self.rate, Mean) or len({cell in (TP, FN) for cell in self.rate.among}) > 1

    def rate_at(self, value: float) -> float:
        """The rate at which the metric has this value.

        For F1 it is the share of true positives among the rows that are positive or flagged.
        """
        return value / (2 - value) if isinstance(self.metric.form, Dice) else value

    def estimate(self, events: int, n: int) -> float | None:
        if not n:
            return None
        return 2 * events / (n + events) if isinstance(self.metric.form, Dice) else events / n

    def is_mistake(self, cell: Cell) -> bool | None:
        """None if such a row does not count."""
        if isinstance(self.rate, Mean):
            return cell in (FP, FN)
        if cell not in self.rate.among:
            return None
        return (cell in self.rate.counted) != bool(self.metric.higher_is_better)

    def tally(self, confusion: Mapping[Cell, int]) -> Tally:
        wrong, right, uncounted = (
            sum(count for cell, count in confusion.items() if self.is_mistake(cell) is kind)
            for kind in (True, False, None)
        )
        return Tally(n=wrong + right, mistakes=wrong, uncounted=uncounted)
