"""Whether the classes or topics of a stream's lines are mixed, as in random order, or come one after the other."""

import re
from collections import Counter

from pacwise.observations._columns._names import is_a_kind_of_example
from pacwise.tables import words

_OF_A_TOPIC = re.compile(r"(sub_?)?(subject|category|task|topic|level|difficulty|genre)(_(name|type))?")
_LEVELS_OF_A_LOG = {"trace", "debug", "info", "notice", "warn", "warning", "error"}  # no levels of difficulty
_MOST_VALUES = 10_000  # any further ones are counted as if each came once
_CHANGES_DUE = 8  # under a quarter of so many is beyond chance


def may_order_a_test_set(column: str) -> bool:
    """Such as 'subject' or 'language'. A 'split' or a 'dataset' is mostly the same in all the lines."""
    is_kind = is_a_kind_of_example(column) or bool(_OF_A_TOPIC.fullmatch(words(column)))
    return is_kind and not words(column).startswith(("split", "dataset"))


class Order:
    """Counts how often the value of a column changes from one labelled line to the next."""

    def __init__(self, column: str, *, is_label: bool) -> None:
        self.column, self.is_label, self._lines = column, is_label, 0
        self._may_be_a_logs_level = not is_label and words(column).startswith("level")
        self._latest: str | None = None
        self._changes = self._sum_of_squares = 0
        self._sizes: Counter[str] = Counter()

    def add(self, value: str) -> None:
        if self._may_be_a_logs_level and value.lower() in _LEVELS_OF_A_LOG:
            return
        self._changes += self._latest not in (None, value)
        self._sum_of_squares += 2 * self._sizes[value] + 1
        self._latest, self._lines = value, self._lines + 1
        if value in self._sizes or len(self._sizes) < _MOST_VALUES:
            self._sizes[value] += 1

    @property
    def _changes_due(self) -> float:
        return self._lines - self._sum_of_squares / max(self._lines, 1)

    @property
    def may_be_sorted(self) -> bool:
        """A rare class that has not come yet looks like the second class of a sorted file."""
        return self._lines > 0 and (self._changes < 2 or 4 * self._changes < self._changes_due)

    @property
    def is_sorted(self) -> bool:
        return self.may_be_sorted and self._changes_due >= _CHANGES_DUE
