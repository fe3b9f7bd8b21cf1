"""The first quarter of a million cells of a column, as codes, to look for a recurring order; and how it ends."""

import weakref

import numpy as np
import polars as pl

from pacwise.observations._doubts._spread import batches_with_files
from pacwise.observations._rows._sequences import Codes, codes_of
from pacwise.tables import Table

_SEARCHED_ROWS, _LAST_ROWS = 2**18, 300


class Opening:
    """Takes a table's batches in order."""

    def __init__(self, column: str) -> None:
        self.column = column
        self.codes: Codes = np.empty(0, np.uint64)
        self.ends_mixed = False  # known only after a whole pass

    @property
    def is_full(self) -> bool:
        return self.codes.size >= _SEARCHED_ROWS

    def add(self, batch: pl.DataFrame) -> None:
        if not self.is_full:
            self.codes = np.concatenate([self.codes, codes_of(batch[self.column])])

    def end_with(self, last_batch: pl.DataFrame) -> None:
        self.ends_mixed = last_batch.tail(_LAST_ROWS)[self.column].drop_nulls().n_unique() > 1


_READ: weakref.WeakKeyDictionary[Table, Opening] = weakref.WeakKeyDictionary()


def keep_opening(table: Table, opening: Opening) -> None:
    """After a whole pass, so that `opening_codes` need not begin another."""
    _READ[table] = opening


def is_known_to_end_mixed(table: Table, column: str) -> bool:
    return (known := _READ.get(table)) is not None and known.column == column and known.ends_mixed


def opening_codes(table: Table, column: str) -> Codes:
    if (known := _READ.get(table)) is not None and known.column == column:
        return known.codes
    opening = Opening(column)
    for batch in batches_with_files(table, [column]):
        opening.add(batch)
        if opening.is_full:
            break
    return opening.codes
