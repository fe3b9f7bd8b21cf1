"""A bounded number of rows from all over a table. The first rows alone would hide a sign in a file that is sorted."""

import functools
import weakref
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise.observations._rows._files import are_several_files
from pacwise.observations._rows._views import stored
from pacwise.tables import FILE, Table

_MOST_ROWS, _MOST_GLANCED = 2**16, 2**12
WHOLE_BELOW = 32_000  # `spread_rows` leaves rows out only when it gives more than this
_STRETCH = 2**12  # rows. Each stretch starts its steps elsewhere, so that rows which take turns are all seen
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Spread:
    """Takes a table's batches in order, and keeps rows at even steps. Which ones depends only on how many there are."""

    def __init__(self) -> None:
        self._frames: list[pl.DataFrame] = []
        self.places: NDArray[np.int64] = np.empty(0, np.int64)
        self._step, self._seen = 1, 0

    def add(self, batch: pl.DataFrame) -> None:
        start, self._seen = self._seen, self._seen + batch.height
        if (step := _step_for(self._seen, _MOST_ROWS)) > self._step:
            is_kept = _are_at_step(self.places, step)
            self._frames = [self.rows().filter(is_kept)] if self._frames else []
            self.places, self._step = self.places[is_kept], step
        places = _places_at_step(start, self._seen, step)
        self._frames.append(batch[places - start])
        self.places = np.concatenate([self.places, places])

    def rows(self) -> pl.DataFrame:
        return pl.concat(self._frames, how="vertical_relaxed")


def _step_for(rows: int, most: int) -> int:
    """The least power of two that leaves about `most` of the rows, or fewer."""
    return 1 << (max(rows - 1, 0) // most).bit_length()


def _offsets(places: NDArray[np.int64]) -> NDArray[np.int64]:
    return ((places // _STRETCH).astype(np.uint64) * _SCRAMBLE >> np.uint64(32)).astype(np.int64)


def _are_at_step(places: NDArray[np.int64], step: int) -> NDArray[np.bool_]:
    return np.asarray((places - _offsets(places)) % step == 0)


def _places_at_step(start: int, end: int, step: int) -> NDArray[np.int64]:
    near = min(step, _STRETCH)
    grid = np.arange(start - start % near, end, near)
    places = grid + _offsets(grid) % near
    return np.asarray(places[(start <= places) & (places < end) & _are_at_step(places, step)])


class _Kept:
    """The columns of a table's spread rows that have been read so far."""

    def __init__(self) -> None:
        self.columns: dict[str, pl.Series] = {}
        self.places: NDArray[np.int64] = np.empty(0, np.int64)


_KEPT: weakref.WeakKeyDictionary[Table, _Kept] = weakref.WeakKeyDictionary()


def keep_spread(table: Table, spread: Spread) -> None:
    """After a whole pass, so that no sign need read these columns again."""
    kept = _KEPT.setdefault(table, _Kept())
    kept.columns |= {cells.name: cells for cells in spread.rows()}
    kept.places = spread.places


@functools.singledispatch
def batches_with_files(table: Table, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The rows in order, each with the number of its `FILE`."""
    if are_several_files(stored(table)):
        return table.batches([*columns, FILE])
    return map(in_one_file, table.batches(columns))


def in_one_file(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.hstack([pl.Series(FILE, np.zeros(rows.height, np.int32))])


@functools.singledispatch
def spread_rows(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """Up to 65,536 rows, in order, each with its `FILE`."""
    kept = _KEPT.setdefault(table, _Kept())
    if missing := [name for name in dict.fromkeys(columns) if name not in kept.columns]:
        spread = Spread()
        spread.add(in_one_file(table.head()[missing].clear()))
        for batch in batches_with_files(table, missing):
            spread.add(batch)
        keep_spread(table, spread)
    return pl.DataFrame([kept.columns[name] for name in dict.fromkeys([*columns, FILE])])


@functools.singledispatch
def glance(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """All the rows of a table of up to 4,096. Of a longer one, the first rows and a few thousand from all over it."""
    rows, places = spread_rows(table, columns).drop(FILE), _KEPT[table].places
    if places.size <= _MOST_GLANCED:
        return rows
    head = table.head()[rows.columns]
    is_kept = _are_at_step(places, _step_for(int(places[-1]), _MOST_GLANCED)) & (places >= head.height)
    return pl.concat([head, rows.filter(is_kept)], how="vertical_relaxed")


def first_rows(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """For the signs that go by neighbouring rows."""
    return table.head()[list(columns)]
