"""Which of a file's rows without a mark only wait for one, and which count as mistakes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pacwise.bounds import Mask
from pacwise.observations._doubts._failures import (
    columns_of_bad_ends,
    ended_badly,
    may_tell_of_failures,
    tell_of_failure,
)
from pacwise.observations._doubts._roles import MOST_COLUMNS
from pacwise.observations._outcomes import Predictions, marks_of
from pacwise.tables import Table, as_text


def unmarked_rows(found: Predictions, others: Sequence[str]) -> tuple[int, int]:
    """The rows with no mark that wait at the end, and the rest of those with none. `others` may tell of failures."""
    if found.kind != "correct" or found.table.scores or not found.losses["value"].has_nulls():
        return 0, 0
    (column,) = found.models
    waiting = _rows_that_wait(found.table, column, others)
    return waiting, int(found.losses.filter(pl.col("value").is_null())["count"].sum()) - waiting


def _rows_that_wait(table: Table, column: str, others: Sequence[str]) -> int:
    if len(table.columns) == 1:
        return 0  # a bare 'NA' names no example that could wait
    states = [name for name in others if may_tell_of_failures(table, name)]
    rows = table.collect([column, *states])
    marks = marks_of(table, as_text(rows[column]), column)
    failures = (tell_of_failure(as_text(rows[name])) for name in states)
    waiting = _rows_after_the_last(np.any([marks.is_not_null().to_numpy(), *failures], axis=0))
    if not waiting or _are_sorted(marks.drop_nulls()):
        return 0
    is_right, ends = marks.fill_null(False).to_numpy(), columns_of_bad_ends(table, others[:MOST_COLUMNS])
    for cells in table.collect(ends)[ends] if ends else ():
        waiting = _waiting_after(ended_badly(table, cells, is_right), waiting)
    return waiting


def _waiting_after(failed: Mask, waiting: int) -> int:
    """The rows after the last failure, if failures crowd into those that seem to wait. A few strays settle nothing."""
    before, last = np.split(failed, [failed.size - waiting])
    rest = _rows_after_the_last(last)
    share = last.sum() / max(waiting - rest, 1)
    return rest if share > min(0.5, max(0.1, 2 * before.sum() / max(before.size, 1))) else waiting


def _are_sorted(marks: pl.Series) -> bool:
    """Sorting by the marks puts the empty cells last, whatever they stand for."""
    runs = marks.rle().struct["len"].to_numpy()
    return bool(runs.size == 2 and runs.min() >= 3 and marks.len() >= 40)  # by chance, under 1 in 4,000


def _rows_after_the_last(rows: Mask) -> int:
    return rows.size - 1 - int(np.flatnonzero(rows).max(initial=-1))
