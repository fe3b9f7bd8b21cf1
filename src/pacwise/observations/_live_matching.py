"""Matching labels and predictions as for a whole table, with each check made as soon as the rows so far allow it."""

import functools
from collections.abc import Callable
from typing import Literal, NamedTuple

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.metrics import FN, FP, TN, TP, Cell
from pacwise.observations._labels import ABSENT, Classes, is_right, is_usual_pair, loose_key, number_of, spelled
from pacwise.observations._one_model import OneModel, unknown_class
from pacwise.observations._rows._views import Values

_REMEMBERED = 10_000  # spellings, so that memory stays bounded


class Outcome(NamedTuple):
    """What one row comes to. It has a `cell` if it is labelled and there is a positive class."""

    kind: Literal["right", "wrong", "missing", "unlabelled"]
    cell: Cell | None = None


UNLABELLED = Outcome("unlabelled")


def mark_reader(column: str | None, unlabelled: Values) -> Callable[[str], Outcome]:
    """For the cells of a right/wrong column, or with no column for bare words."""

    @functools.lru_cache(_REMEMBERED)
    def outcome(text: str) -> Outcome:
        if unlabelled.holds(text):
            return UNLABELLED
        try:
            right = is_right(text if text.strip() else None, column or "", decimal_comma=True)
        except InputError:
            if column is None:
                raise InputError(f"{listed([text])} is neither right nor wrong. Give one of the two a line.") from None
            raise
        return Outcome("missing" if right is None else "right" if right else "wrong")

    return outcome


class Matcher:
    """`outcome(label, prediction)`, for one row after another. `positive` is that class's name once it is known."""

    def __init__(self, options: OneModel, notes: list[str], *, needs_classes: bool) -> None:
        self._match, self._notes, self._needs_classes = options.get("match"), notes, needs_classes
        self._unlabelled = Values.of(options.get("unlabelled"), self._match)
        self._given, self._declared = options.get("positive"), options.get("classes")
        self._key = Classes([], match=self._match).key
        self._spellings: dict[str, str] = {}
        self._positive_key, self._known = "", frozenset[str]()
        self.positive: str | None = None
        self.outcome = functools.lru_cache(_REMEMBERED)(self._outcome)

    def keys(self, label: str, prediction: str) -> str:
        return f"{self._key(label)}\t{self._key(prediction) if prediction.strip() else ''}"

    def _outcome(self, label: str, prediction: str) -> Outcome:
        if not label.strip() or self._unlabelled.holds(label):
            return UNLABELLED
        truth, guess = self._key(label), self._key(prediction) if prediction.strip() else None
        if truth not in self._spellings and len(self._spellings) < _REMEMBERED:
            self._learn(label)
        Classes([label, self._spellings.get(truth)], match=self._match)  # refuses spellings that may be two classes
        if guess not in (None, truth):
            _refuse_unlike(label, prediction)
        cell = self._cell(truth, guess, prediction) if self._needs_classes else None
        return Outcome("missing" if guess is None else "right" if guess == truth else "wrong", cell)

    def _learn(self, label: str) -> None:
        if label.strip().lower() in ABSENT:
            self._notes.append(
                f"Took {listed([label])} for a class. If it stands for no label, leave those cells empty."
            )
        self._spellings[self._key(label)] = label
        if self._needs_classes:
            classes = Classes(self._spellings.values(), match=self._match)
            classes = classes if self._declared is None else classes.declared(self._declared)
            self._positive_key, self._known = self._positive_of(classes), frozenset(classes.names)
            self.positive = classes.names.get(self._positive_key, self._positive_key)

    def _positive_of(self, classes: Classes) -> str:
        """While one label alone has come, the positive class may be yet to come. After two, it may be misspelt."""
        if self._given is None:
            return classes.positive()
        try:
            to_come = [self._key(spelled(self._given))] if len(classes.names) == 1 else []
            return classes.positive(self._given, predicted=to_come)
        except InputError as error:
            raise InputError(f"{error} If it is yet to come, list all the classes with --classes.") from None

    def _cell(self, truth: str, guess: str | None, prediction: str) -> Cell:
        """As in a table, nothing but a negative class clears a row."""
        if truth == self._positive_key:
            return TP if guess == truth else FN
        if guess is None or guess == self._positive_key:
            return FP
        if guess in self._known or guess == truth:
            return TN
        if self._declared is None:
            raise unknown_class(f"The prediction {listed([prediction])} is a value that")
        return FP


def _refuse_unlike(label: str, prediction: str) -> None:
    """Predictions that could never match would be refuted within a few rows, and a verdict is final."""
    truth, guess = loose_key(label), loose_key(prediction, decimal_comma=True)
    if guess in ABSENT or not is_usual_pair([truth]):
        return
    is_chance = (number := number_of(guess)) is not None and 0 < number < 1
    both_numbers = number is not None and number_of(truth) is not None
    letters = len(truth) == len(guess) == 1 and (truth + guess).isalpha()
    if is_chance or (is_usual_pair([guess]) and not (is_usual_pair([truth, guess]) or both_numbers or letters)):
        raise InputError(
            f"the prediction {listed([prediction])} is not written in the same values as the label "
            f"{listed([label])}. Write both as classes, in the same words."
        )
