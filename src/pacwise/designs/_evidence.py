"""The few numbers about one model on one group of rows that its bounds are computed from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pacwise.bounds import GRID, Histogram
from pacwise.metrics import FP, TN, Cell, Form, Mean, Rate, underlying_form


class Evidence(ABC):
    @property
    @abstractmethod
    def size(self) -> int:
        """The independent observations."""

    def grown(self, factor: float, form: Form, side: str) -> "Evidence | None":
        """What so many times the observations would look like, for advice on more labels. None if that is unknown."""
        return None


@dataclass(frozen=True)
class Counts(Evidence):
    """Rows that are each right or wrong, with the confusion table if there is a positive class.

    `strays` are among the false positives: negative rows whose prediction is a value that no label has. If that value
    is a class which happens not to have been drawn, they are true negatives, so the table is the worse of the two.
    """

    n: int
    mistakes: int
    confusion: Mapping[Cell, int] = field(default_factory=dict)
    strays: int = 0

    @property
    def size(self) -> int:
        return self.n

    def rate(self, form: Form) -> tuple[int, int] | None:
        """The rows that count towards a rate, and those that it is a share of. None if `form` rests on no one rate."""
        form = underlying_form(form)
        if isinstance(form, Mean):
            return self.n - self.mistakes if form.of_rest else self.mistakes, self.n
        if isinstance(form, Rate):
            return sum(self.confusion[cell] for cell in form.counted), sum(self.confusion[cell] for cell in form.among)
        return None

    def cleared(self) -> "Counts":
        """The better of the two tables: with the strays as true negatives."""
        moved = {FP: self.confusion[FP] - self.strays, TN: self.confusion[TN] + self.strays}
        return Counts(self.n, self.mistakes, {**self.confusion, **moved})

    def grown(self, factor: float, form: Form, side: str) -> "Counts":
        form = underlying_form(form)
        if (rate := self.rate(form)) is None:
            confusion = {cell: round(count * factor) for cell, count in self.confusion.items()}
            return Counts(sum(confusion.values()), round(self.mistakes * factor), confusion)
        (k, n), total = rate, math.floor(rate[1] * factor + 1e-6)
        count = -(-k * total // n) if side == "upper" else k * total // n  # rounded against the requirement
        if isinstance(form, Rate):
            cells = {form.counted[0]: count, form.others[0]: total - count}
            return Counts(total, 0, dict.fromkeys(form.among, 0) | cells)
        return Counts(total, total - count if form == Mean(of_rest=True) else count)


@dataclass(frozen=True)
class Losses(Evidence):
    """Losses scaled to [0, 1]."""

    histogram: Histogram
    mean: float

    @property
    def size(self) -> int:
        return self.histogram.n

    def of(self, form: Mean) -> "Losses":
        """The values whose mean the metric is."""
        return Losses(self.histogram.mirrored(), 1 - self.mean) if form.of_rest else self

    def estimate(self, low: float, high: float) -> float:
        return min(max(low + round(self.mean, 11) * (high - low), low), high)

    def grown(self, factor: float, form: Form, side: str) -> "Losses":
        times, rest = divmod(math.floor(self.size * factor + 1e-6), self.size)  # so that no product overflows
        running = self.histogram.counts.cumsum()
        running = running * times + running * rest // self.size  # rounded towards high losses
        return Losses(Histogram(self.histogram.cells, np.diff(running, prepend=0)), self.mean)


@dataclass(frozen=True)
class Differences(Evidence):
    """A's loss minus B's on each observation, scaled from [-span, span] to [0, 1] and counted on the grid.

    `binary` says that every loss is 0 or 1. It follows from the options, never from the values.
    """

    a: str
    b: str
    histogram: Histogram
    span: float
    mean: float
    binary: bool

    @property
    def size(self) -> int:
        return self.histogram.n

    @property
    def only_a(self) -> int:
        """The observations on which A did worse."""
        return int(self.histogram.counts[self.histogram.cells > GRID].sum())

    @property
    def only_b(self) -> int:
        return int(self.histogram.counts[self.histogram.cells < GRID].sum())


ByGroup = dict[str | None, Evidence]  # None stands for all rows, and comes first
ByModel = dict[str, ByGroup]
