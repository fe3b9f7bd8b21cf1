"""A bounded number of rows from all over a table. The first rows alone would hide a sign in a file that is sorted."""

import functools
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise.observations._rows._files import are_several_files
from pacwise.observations._rows._views import stored
from pacwise.tables import FILE, Table

MOST_SPREAD, MOST_GLANCED = 2**16, 2**12
_STRETCH = 2**12  # rows. Each stretch starts its steps elsewhere, so that rows which take turns are all seen
_SHORT_TEXT = 12  # bytes, up to which Polars keeps a text in its own cell
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Spread:
    """Takes a table's batches in order, and keeps rows at even steps. Which ones depends only on how many there are."""

    def __init__(self, most: int = MOST_SPREAD) -> None:
        self.most = most
        self._frames: list[pl.DataFrame] = []
        self.places: NDArray[np.int64] = np.empty(0, np.int64)
        self._step, self.seen = 1, 0

    def add(self, batch: pl.DataFrame) -> None:
        start, self.seen = self.seen, self.seen + batch.height
        if (step := _step_for(self.seen, self.most)) > self._step:
            is_kept = _are_at_step(self.places, step)
            self._frames = [self.rows().filter(is_kept)] if self._frames else []
            self.places, self._step = self.places[is_kept], step
        places = _places_at_step(start, self.seen, step)
        is_kept = np.zeros(batch.height, bool)  # filtering takes half the time of gathering
        is_kept[places - start] = True
        self._frames.append(detached(batch.filter(is_kept)))
        self.places = np.concatenate([self.places, places])

    def rows(self) -> pl.DataFrame:
        return pl.concat(self._frames, how="vertical_relaxed")

    def thinned(self, most: int) -> "Spread":
        """What a spread of fewer rows would have kept, since those are among these."""
        thin = Spread(most)
        thin._step, thin.seen = _step_for(self.seen, most), self.seen
        is_kept = _are_at_step(self.places, thin._step)
        thin._frames, thin.places = [self.rows().filter(is_kept)], self.places[is_kept]
        return thin


def detached(rows: pl.DataFrame) -> pl.DataFrame:
    """A copy of a few rows of a batch. Otherwise their text would keep that of the whole batch in memory."""
    longest = rows.select(pl.col(pl.String).str.len_bytes().max())
    return rows.with_columns(rows[cells.name] + "" for cells in longest if (cells[0] or 0) > _SHORT_TEXT)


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


@dataclass
class _Kept:
    """The columns of one of a table's samples that have been read so far."""

    columns: dict[str, pl.Series] = field(default_factory=dict)
    places: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    rows: int = 0  # of the table


_KEPT: weakref.WeakKeyDictionary[Table, dict[int, _Kept]] = weakref.WeakKeyDictionary()


def _kept(table: Table, most: int) -> _Kept:
    return _KEPT.setdefault(table, {}).setdefault(most, _Kept())


def keep_spread(table: Table, spread: Spread) -> None:
    """After a whole pass, so that no sign need read these columns again."""
    kept = _kept(table, spread.most)
    kept.columns |= {cells.name: cells for cells in spread.rows()}
    kept.places, kept.rows = spread.places, spread.seen


def _sampled(table: Table, columns: Sequence[str], most: int) -> pl.DataFrame:
    kept = _kept(table, most)
    if missing := [name for name in dict.fromkeys(columns) if name not in kept.columns]:
        spread = Spread(most)
        spread.add(in_one_file(table.head()[missing].clear()))
        for batch in batches_with_files(table, missing):
            spread.add(batch)
        keep_spread(table, spread)
    return pl.DataFrame([kept.columns[name] for name in dict.fromkeys([*columns, FILE])])


@functools.singledispatch
def batches_with_files(table: Table, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The rows in order, each with the number of its `FILE`."""
    if are_several_files(stored(table)):
        return table.batches([*columns, FILE])
    return map(in_one_file, table.batches(columns))


@functools.singledispatch
def affordable_batches(table: Table, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """All the rows, but of a query engine only a sample."""
    return table.batches(columns)


def in_one_file(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.hstack([pl.Series(FILE, np.zeros(rows.height, np.int32))])


@functools.singledispatch
def spread_rows(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """Up to 65,536 rows, in order, each with its `FILE`."""
    return _sampled(table, columns, MOST_SPREAD)


def is_whole(table: Table, columns: Sequence[str]) -> bool:
    """Whether `spread_rows` surely gives every row. When it leaves some out, it still gives about half its most."""
    return spread_rows(table, columns).height < 0.49 * MOST_SPREAD


@functools.singledispatch
def row_count(table: Table, column: str) -> int:
    """At no cost, if the spread of this column is known."""
    spread_rows(table, [column])
    return _kept(table, MOST_SPREAD).rows


@functools.singledispatch
def glance(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """All the rows of a table of up to 4,096. Of a longer one, the first rows and a few thousand from all over it."""
    rows, head = _sampled(table, columns, MOST_GLANCED).drop(FILE), table.head()
    is_later = _kept(table, MOST_GLANCED).places >= head.height
    return pl.concat([head[rows.columns], rows.filter(is_later)], how="vertical_relaxed")


def first_rows(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """For the signs that go by neighbouring rows."""
    return table.head()[list(columns)]


@functools.singledispatch
def glance_in_order(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """A glance, where the rows have an order that it keeps."""
    return glance(table, columns)
