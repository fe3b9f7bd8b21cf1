"""What matters only to a test that runs on: the order of the lines, and whether the model stays the same."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pacwise._printing import listed
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._roles import MOST_COLUMNS
from pacwise.observations._doubts._statistics import rank_correlation
from pacwise.observations._doubts._vocabulary import is_model_family, tells_of_difficulty
from pacwise.tables import Table, as_text, is_plain, words

_OF_A_CLOCK = re.compile(
    r"time|elapsed|clock|date|cumul|running|total|progress|offset|so_far|spent"
    r"|(^|_)(t|ts|at|s|ms|secs?|seconds?|minutes?|hours?|days?|start|end|step|epoch|cum|sum|version)(_|$)"
)
_OF_WHAT_ANSWERED = re.compile(r"(engine|llm|deployment|backend|system|variant|classifier|arch)(_name|_id)?|served_by")

Ranges = dict[str, tuple[float, float]]
_MOST_RANGES, _FEWEST_MISTAKES = 5, 8
_FEWEST_IN_A_RANGE = 12  # two such draws lie apart by chance less than once in a million times


def model_names(table: Table, others: Iterable[str]) -> tuple[str, ...]:
    """Such as 'model_version=v2', for each column that names one model in all the first rows."""
    head = table.head()
    named = (name for name in others if names.names_a_model(name) or _OF_WHAT_ANSWERED.fullmatch(words(name)))
    values = {name: as_text(head[name]).drop_nulls().unique() for name in named if is_plain(head[name].dtype)}
    only = {name: seen[0].strip() for name, seen in values.items() if seen.len() == 1}
    return tuple(
        f"{words(name)}={value}" for name, value in only.items() if names.names_a_model(name) or is_model_family(value)
    )


def score_ranges(table: Table, others: Iterable[str], label: str | None, rows: Mask | None) -> Ranges:
    """The least and the greatest of each score or difficulty that has many values, in these of the labelled `rows`."""
    if not (columns := list(filter(tells_of_difficulty, others))[:_MOST_RANGES]):
        return {}
    frame, ranges = table.collect([*columns, *filter(None, [label])]), {}
    frame = frame if label is None else frame.filter(as_text(frame[label]).is_not_null())
    for cells in (frame if rows is None else frame[np.flatnonzero(rows)])[columns]:
        numbers = table.try_numbers(cells)
        if numbers is not None and (values := np.unique(numbers[np.isfinite(numbers)])).size >= _FEWEST_IN_A_RANGE:
            ranges[words(cells.name)] = (float(values[0]), float(values[-1]))
    return ranges


def _may_measure_rows(table: Table, column: str) -> bool:
    """As small fractions may. Any other number in order is taken for a clock or a counter."""
    if _OF_A_CLOCK.search(words(column)) or names.is_id(column) or column not in table.columns[:MOST_COLUMNS]:
        return False
    first = as_text(table.head()[column].head(100))
    return bool(first.str.contains(r"^-?\d{1,4}([.,]\d+|(\.\d+)?[eE]-\d+)$").sum() > first.len() / 2)


def _is_a_time_to_finish(table: Table, column: str) -> bool:
    """Where requests were sent together and come as they finish, their numbers are mixed, and none is quick."""
    head = table.head()
    if "elapsed" not in words(column) or (times := table.try_numbers(head[column].drop_nulls())) is None:
        return False
    ids = (table.try_numbers(head[name]) for name in filter(names.is_id, table.columns[:MOST_COLUMNS]))
    are_mixed = any(
        own is not None and rank_correlation(own, np.arange(own.size, dtype=np.float64)) < 0.5 for own in ids
    )
    if not (are_mixed and times.size > 1 and np.isfinite(times).all()):
        return False
    short_gap, usual_gap = np.quantile(np.diff(times), [0.1, 0.5])  # one after another, each takes some time
    return bool(times[0] > 10 * usual_gap and 3 * short_gap <= usual_gap)


def sorted_lines(table: Table, is_right: Sequence[bool]) -> Iterator[Doubt]:
    """A stream is judged by its first lines, which must not be those that the model is surest of."""
    mistakes = np.flatnonzero(np.logical_not(is_right)) / len(is_right)
    are_all_over = mistakes.size >= _FEWEST_MISTAKES and 1 / 3 < mistakes.mean() < 2 / 3
    for column in table.columns:
        may_measure = not are_all_over and (_may_measure_rows(table, column) or _is_a_time_to_finish(table, column))
        if not (tells_of_difficulty(column) or may_measure):
            continue
        numbers = table.try_numbers(table.head()[column].drop_nulls())
        if numbers is None or np.unique(numbers).size < 9:  # so many are in order by chance once in 180,000 times
            continue
        if (numbers[1:] >= numbers[:-1]).all() or (numbers[1:] <= numbers[:-1]).all():
            text = f"The lines are sorted by {listed([column])}. Name the file instead of piping it, or shuffle them."
            yield Doubt(assumption="random-sample", text=text)
            return
