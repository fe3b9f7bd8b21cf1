"""Which values stand in a column more than once. The answer is exact, and the memory bounded."""

import functools
import string
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise.observations._identities import CASELESS_ID
from pacwise.observations._labels import as_whole
from pacwise.tables import Table, is_plain

Hashes = NDArray[np.uint64]

_KEPT_IN_MEMORY = 2**22  # hashes, past which they go to a temporary file
_RANGE_STARTS = np.arange(256, dtype=np.uint64) << np.uint64(56)
_MOST_LISTED = 5
_LONGEST_CODE = 100  # bytes


def id_hashes(cells: pl.Series) -> pl.Series:
    """A hash of each cell, null for an empty one. 7, '007' and '7.0' are one id, as a spreadsheet makes them.

    So is a code in upper and in lower case.
    """
    ids = cells if cells.dtype.is_integer() or cells.dtype == pl.String else as_whole(cells)
    numbers = ids.cast(pl.Int64, strict=False)
    if numbers.count() == ids.count():
        hashes = numbers.hash()
    else:
        text = ids.str.join("|")[0] + "|"
        if not _is_tidy(ids, text):
            numbers = (ids := as_whole(ids)).cast(pl.Int64, strict=False)
        if text != text.lower():
            ids = ids.str.to_lowercase().zip_with(ids.str.contains(f"^({CASELESS_ID})$").fill_null(False), ids)
        hashes = numbers.hash().zip_with(numbers.is_not_null(), ids.hash()) if numbers.count() else ids.hash()
    return hashes.set(ids.is_null(), None) if ids.has_nulls() else hashes


def _is_tidy(ids: pl.Series, text: str) -> bool:
    """Whether `as_whole` would change nothing. Searching the cells as one `text` takes a fifth of its time."""
    if not ids.str.len_bytes().is_between(1, _LONGEST_CODE).all():
        return False
    # One character is found many times quicker than three.
    endings = [f"{point}0|" for point in ".," if point in text]
    return text.isascii() and not any(mark in text for mark in (*string.whitespace, *endings))


@dataclass(frozen=True)
class Repeated:
    """The `extra_rows` that repeat an earlier one, and the `commonest` of the hashes that repeat, with their `rows`."""

    extra_rows: int
    commonest: Hashes
    rows: NDArray[np.int64]


class RepeatFinder:
    """Takes hashes batch by batch. They are stored in sorted runs, and compared a range of hashes at a time."""

    def __init__(self) -> None:
        self._waiting: list[Hashes] = []
        self._runs: list[NDArray[np.intp]] = []  # for each, where every range of hashes begins and ends in the store
        self._store = tempfile.SpooledTemporaryFile(1)  # noqa: SIM115 - lives as long as the finder
        weakref.finalize(self, self._store.close)

    def add(self, hashes: pl.Series) -> None:
        self._waiting.append(hashes.drop_nulls().to_numpy())
        if sum(map(len, self._waiting)) > _KEPT_IN_MEMORY:
            self._store_run()

    def repeated(self) -> Repeated:
        extra_rows, commonest, rows = 0, np.empty(0, np.uint64), np.empty(0, np.int64)
        for hashes in self._sorted_ranges():
            again, counts = np.unique(hashes[1:][hashes[1:] == hashes[:-1]], return_counts=True)
            extra_rows += int(counts.sum())
            commonest, rows = np.concatenate([commonest, again]), np.concatenate([rows, counts + 1])
            kept = np.argsort(-rows, kind="stable")[:_MOST_LISTED]
            commonest, rows = commonest[kept], rows[kept]
        return Repeated(extra_rows, commonest, rows)

    def _take_waiting(self) -> Hashes:
        hashes, self._waiting = np.concatenate([np.empty(0, np.uint64), *self._waiting]), []
        hashes.sort()
        return hashes

    def _store_run(self) -> None:
        hashes, start = self._take_waiting(), self._runs[-1][-1] if self._runs else 0
        self._runs.append(start + np.append(np.searchsorted(hashes, _RANGE_STARTS), hashes.size))
        try:
            self._store.seek(8 * int(start))
            self._store.write(hashes.data)
        except OSError as error:
            raise InputError(
                f"Cannot sort the ids in a temporary file: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None

    def _sorted_ranges(self) -> Iterator[Hashes]:
        if not self._runs:
            self._waiting = [self._take_waiting()]
            yield self._waiting[0]
            return
        self._store_run()
        for place in range(_RANGE_STARTS.size):
            yield np.sort(np.concatenate([self._read(*edges[place : place + 2]) for edges in self._runs]))

    def _read(self, start: int, end: int) -> Hashes:
        self._store.seek(8 * start)
        return np.frombuffer(self._store.read(8 * (end - start)), np.uint64)


@functools.singledispatch
def has_repeats(table: Table, column: str) -> bool:
    """Whether some id stands in a column twice."""
    finder = RepeatFinder()
    for batch in table.batches([column]):
        if is_plain(batch[column].dtype):
            finder.add(id_hashes(batch[column]))
    return finder.repeated().extra_rows > 0
