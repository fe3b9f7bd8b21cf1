"""A test of one requirement that may be looked at after every label."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise.bounds import Martingale
from pacwise.certificate import Bound, Certificate, Claim, Data, Requirement, Settings, Side, Status
from pacwise.designs import assumptions_of
from pacwise.evaluation._watch._tally import Tally, Watched
from pacwise.metrics import FN, FP, TN, TP, Cell

MODEL = "model"


class Monitor:
    """Takes outcomes as they are labelled, until a requirement on a rate, or on F1, is proven or refuted.

    For error and accuracy, feed it with `update` or `add_batch`; for any metric, with `observe` or `add_confusion`.
    However often you look, the chance of a wrong verdict is at most δ. A verdict is final: later outcomes are not
    counted. Memory does not grow.

    Args:
        require: The requirement, such as "error<=0.05" or "recall>=0.9".
        expected: The value that you expect the metric to have. A good guess saves labels; a bad one only costs some.
        max_labels: Give up, undecided, after so many outcomes.

    >>> monitor = Monitor("error<=0.05")
    >>> while not monitor.done:
    ...     status = monitor.update(True)
    >>> status, monitor.n
    ('proven', 90)
    """

    def __init__(
        self,
        require: str | Iterable[str],
        *,
        expected: float | None = None,
        max_labels: int | None = None,
        delta: float | None = None,
        confidence: float | None = None,
    ) -> None:
        self._requirement = _one_requirement(require)
        self._watched = Watched.of(self._requirement)
        self._delta = _checks.delta_of(delta, confidence)
        self._expected = None if expected is None else _checks.rate("expected", expected, zero=True, one=True)
        self._most = _checks.MAX_N if max_labels is None else _checks.whole("max_labels", max_labels, least=1)
        if self._expected == self._requirement.limit:
            raise InputError(
                f"expected is the limit itself ({self._expected!r}), where no number of labels decides. "
                f"Give the {self._requirement.metric} that you expect the model to have."
            )
        # An event is what the rate counts: a mistake for error, a right answer for accuracy.
        self._limit = limit = self._watched.rate_at(self._requirement.limit)
        self._guess = guess = None if self._expected is None else self._watched.rate_at(self._expected)
        budget = Budget.of(self._delta)
        self._below = Martingale.against(limit, 1 - limit, budget, _odds_share(guess, limit, below=True))
        self._above = Martingale.against(1 - limit, limit, budget, _odds_share(guess, limit, below=False))
        self._counts_right = bool(self._watched.metric.higher_is_better)
        self._events = self._others = self._uncounted = 0
        # The counts at which a verdict could next be due. Until one is reached, there is nothing to compute.
        self._events_due = self._others_due = 0
        self._status: Status = "undecided"

    @property
    def n(self) -> int:
        """The outcomes that count towards the metric: for recall, say, those of the positives."""
        return self._events + self._others

    @property
    def mistakes(self) -> int:
        """The counted outcomes that are wrong; for the selection rate, those that are flagged."""
        return self._others if self._counts_right else self._events

    @property
    def labels(self) -> int:
        """All outcomes so far."""
        return self._events + self._others + self._uncounted

    @property
    def status(self) -> Status:
        """One of "proven", "refuted" and "undecided"."""
        return self._status

    @property
    def done(self) -> bool:
        """Whether there is a verdict, or `max_labels` has been reached."""
        return self._status != "undecided" or self.labels >= self._most

    def update(self, correct: bool) -> Status:
        """Count the next outcome: True if the model was right."""
        self._refuse_marks()
        return self.add_row(not _truth(correct, "An outcome is True (right) or False (wrong)"))

    def observe(self, actual: bool, predicted: bool) -> Status:
        """Count the next row: whether it is positive, and whether the model said so."""
        actual, predicted = (_truth(value, "Give True (positive) or False") for value in (actual, predicted))
        if_flagged, if_cleared = (TP, FN) if actual else (FP, TN)
        return self.add_row(self._watched.is_mistake(if_flagged if predicted else if_cleared))

    def add_batch(self, mistakes: int, n: int) -> Status:
        """Count n outcomes at once, in any order. The batch is counted whole, even if that goes past `max_labels`."""
        self._refuse_marks()
        return self.add_tally(Tally(n=n, mistakes=mistakes))

    def add_confusion(
        self, *, true_positive: int = 0, false_negative: int = 0, false_positive: int = 0, true_negative: int = 0
    ) -> Status:
        """Count a confusion table at once, as `add_batch` does."""
        table: Mapping[Cell, int] = {TP: true_positive, FN: false_negative, FP: false_positive, TN: true_negative}
        return self.add_tally(self._watched.tally({cell: _checks.whole(cell, count) for cell, count in table.items()}))

    def _refuse_marks(self) -> None:
        if self._watched.needs_classes:
            raise InputError(
                f"Right and wrong alone do not give the {self._watched.metric.words}. Use observe(actual, predicted) "
                "or add_confusion."
            )

    def add_row(self, is_mistake: bool | None) -> Status:
        """Add one labelled row. None is a row that does not count, such as a negative under recall."""
        if self.done:
            return self._status
        if is_mistake is None:
            self._uncounted += 1
        elif is_mistake != self._counts_right:
            self._events += 1
        else:
            self._others += 1
        if self._others >= self._others_due or self._events >= self._events_due:
            self._look()
        return self._status

    def add_tally(self, tally: Tally) -> Status:
        n = _checks.whole("n", tally.n, most=_checks.MAX_N - self.n)
        mistakes = _checks.whole("mistakes", tally.mistakes, most=n)
        if not self.done:
            events = n - mistakes if self._counts_right else mistakes
            self._events, self._others = self._events + events, self._others + n - events
            self._uncounted += _checks.whole("uncounted", tally.uncounted)
            self._look()
        return self._status

    def _look(self) -> None:
        wants_below = self._requirement.side == "upper"
        if self._others >= self._others_due:
            self._others_due = self._below.others_needed(self._events)
            if self._others >= self._others_due:
                self._status = "proven" if wants_below else "refuted"
        if self._events >= self._events_due:
            self._events_due = self._above.others_needed(self._others)
            if self._events >= self._events_due:
                self._status = "refuted" if wants_below else "proven"

    def certificate(self) -> Certificate:
        """The evidence so far. Its one claim is the verdict, and claims nothing while there is none."""
        claim = self._claim()
        return Certificate(
            kind="watch",
            delta=self._delta,
            claims=(claim,),
            selected=MODEL if self._status == "proven" else None,
            requirements=(self._requirement.verdict(MODEL, [claim]),),
            assumptions=assumptions_of("watch", Settings(), rows=self.labels),
            data=Data(rows_read=self.labels, rows_used=self.labels),
            settings={"require": [self._requirement.text], "expected": self._expected},
            details={"out_of_labels": self.done and self._status == "undecided", **self._outlook()},
        )

    def _claim(self) -> Claim:
        limit, lower, upper = self._requirement.limit, 0.0, 1.0
        side: Side = self._requirement.side
        if self._status != "undecided":
            side = "upper" if (side == "upper") == (self._status == "proven") else "lower"
            # The test rules out the limit itself too. The claim says so where the verdict turns on it.
            if self._requirement.allows(limit) != (self._status == "proven"):
                limit = math.nextafter(limit, 0 if side == "upper" else 1)
            lower, upper = (0.0, limit) if side == "upper" else (limit, 1.0)
        bound = Bound(
            method="martingale",
            n=self.n,
            count=self._events,
            estimate=self._watched.estimate(self._events, self.n),
            lower=lower,
            upper=upper,
            parameters={"limit": self._limit, "expected": self._guess},
        )
        return bound.claim(MODEL, self._watched.metric, side, Budget.of(self._delta).log_delta)

    def _outlook(self) -> dict[str, int]:
        if self._status != "undecided":
            return {}
        others = self._below.others_needed(self._events) - self._others
        events = self._above.others_needed(self._others) - self._events
        right, wrong = (events, others) if self._counts_right else (others, events)
        return {"right_to_decide": right, "wrong_to_decide": wrong}

    def __repr__(self) -> str:
        return f"<Monitor {self._requirement.text}: {self._status}, {self.mistakes:,} wrong of {self.n:,}>"


def _one_requirement(require: str | Iterable[str]) -> Requirement:
    requirements = Requirement.parse_all(require)
    if len(requirements) != 1:
        raise InputError("Watching takes one requirement, such as --require 'error<=0.05'.")
    Watched.of(requirements[0])  # a metric that cannot be watched is refused before its limit is
    if not 1e-12 <= requirements[0].limit <= 1 - 1e-12:
        raise InputError(
            f"No number of labels can settle {requirements[0].text!r}. Give a limit between 0 and 1, such as "
            "'error<=0.001'."
        )
    return requirements[0]


def _odds_share(expected: float | None, limit: float, *, below: bool) -> float | None:
    """The odds of `expected` as a share of the limit's (or the reverse), if it lies on that side."""
    if expected is None or (expected < limit) != below:
        return None
    smaller, larger = sorted([expected * (1 - limit), limit * (1 - expected)])
    return smaller / larger


def _truth(value: object, what: str) -> bool:
    if value is True or value is False or (isinstance(value, np.generic | int | float) and value in (0, 1)):
        return bool(value)
    raise InputError(f"{what}, one at a time; got {value!r:.60}.")
