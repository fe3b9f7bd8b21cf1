"""Which values stand in a column more than once. The answer is exact, and the memory bounded."""

import functools
import itertools
import string
import tempfile
import weakref
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise.observations._identities import CASELESS_ID, with_plain_uuids
from pacwise.observations._labels import as_whole
from pacwise.tables import Table, is_plain

Hashes = NDArray[np.uint64]

_KEPT_IN_MEMORY = 2**22  # hashes, past which they go to a temporary file
_RUN = 2**18  # hashes
_GROUP_STARTS = np.arange(256, dtype=np.uint64) << np.uint64(56)  # the least hash with each first byte
_MOST_SLOTS = 2**23
_MOST_LISTED = 5
_LONGEST_CODE = 100  # bytes


def id_hashes(cells: pl.Series) -> pl.Series:
    """A hash of each cell, null for an empty one. 7, '007' and '7.0' are one id, as a spreadsheet makes them.

    So is a code in upper and in lower case, and a UUID with or without its hyphens.
    """
    ids = cells if cells.dtype.is_integer() or cells.dtype == pl.String else as_whole(cells)
    numbers = _whole_numbers(ids)
    if numbers.count() == ids.count():
        hashes = numbers.hash()
    else:
        ids = ids.cast(pl.String)  # whole numbers may be too large for 64 bits with a sign
        lengths = ids.str.len_bytes().drop_nulls().to_numpy()
        text = ids.str.join("|")[0] + "|" if 0 < lengths.min() <= lengths.max() <= _LONGEST_CODE else None
        if text is None or not _is_tidy(text):
            numbers = _whole_numbers(ids := as_whole(ids))
        ids = with_plain_uuids(ids)
        if text is None or text != text.lower():
            is_caseless = ids.str.contains(f"^({CASELESS_ID})$").fill_null(False)
            ids = ids.str.to_lowercase().zip_with(is_caseless, ids) if is_caseless.any() else ids
        hashes = numbers.hash().zip_with(numbers.is_not_null(), ids.hash()) if numbers.count() else ids.hash()
    return hashes.set(ids.is_null(), None) if ids.has_nulls() else hashes


def _whole_numbers(ids: pl.Series) -> pl.Series:
    """Null for any other cell. Failing to read each takes five times as long as seeing that none starts like one."""
    are_words = ids.dtype == pl.String and ids.count() and str(ids[:1].min()) >= ":" and str(ids.min()) >= ":"
    return pl.Series(ids.name, dtype=pl.Int64).clear(ids.len()) if are_words else ids.cast(pl.Int64, strict=False)


def _is_tidy(text: str) -> bool:
    """Whether `as_whole` would change nothing. Searching the cells as one `text` takes a fifth of its time."""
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
    """Takes hashes batch by batch. They are stored in sorted runs, and those that share a first byte are compared.

    Each step works on few enough hashes to stay in the processor's cache, and none sorts them all.
    """

    def __init__(self) -> None:
        self._waiting: list[Hashes] = []
        self._runs: list[NDArray[np.intp]] = []  # for each, where every group begins and ends in the store
        self._store = tempfile.SpooledTemporaryFile(8 * _KEPT_IN_MEMORY)  # noqa: SIM115 - lives as long as the finder
        self._comparing: Future[Repeated] | None = None
        self._numbering: range | None = range(0)  # the ids so far, for as long as they only count up
        weakref.finalize(self, self._store.close)

    def add_ids(self, cells: pl.Series) -> None:
        """Numbers that only count up cannot repeat, so they are hashed only once some id does otherwise."""
        if self._numbering is not None and (longer := _counted_on(self._numbering, cells)) is not None:
            self._numbering = longer
        else:
            self.add(id_hashes(cells))

    def add(self, hashes: pl.Series) -> None:
        numbering, self._numbering = self._numbering or range(0), None
        for start in numbering[::_RUN]:
            self._keep(id_hashes(pl.int_range(start, min(start + _RUN, numbering.stop), eager=True)))
        self._keep(hashes)

    def _keep(self, hashes: pl.Series) -> None:
        self._waiting.append(hashes.drop_nulls().to_numpy())
        if sum(map(len, self._waiting)) > _RUN:
            self._store_run()

    def begin_comparing(self) -> None:
        """On another core, once no more hashes will be added."""
        pool = ThreadPoolExecutor(1)
        self._comparing = pool.submit(self._compared)
        pool.shutdown(wait=False)

    def repeated(self) -> Repeated:
        return self._compared() if self._comparing is None else self._comparing.result()

    def _compared(self) -> Repeated:
        extra_rows, commonest, rows = 0, np.empty(0, np.uint64), np.empty(0, np.int64)
        for group in self._groups():
            hashes = np.sort(_that_may_repeat(group))
            again, counts = np.unique(hashes[1:][hashes[1:] == hashes[:-1]], return_counts=True)
            extra_rows += int(counts.sum())
            commonest, rows = np.concatenate([commonest, again]), np.concatenate([rows, counts + 1])
            kept = np.argsort(-rows, kind="stable")[:_MOST_LISTED]
            commonest, rows = commonest[kept], rows[kept]
        return Repeated(extra_rows, commonest, rows)

    def _all_waiting(self) -> Hashes:
        return np.concatenate([np.empty(0, np.uint64), *self._waiting])

    def _store_run(self) -> None:
        hashes, self._waiting = self._all_waiting(), []
        hashes.sort()
        start = self._runs[-1][-1] if self._runs else 0
        self._runs.append(start + np.append(hashes.searchsorted(_GROUP_STARTS), hashes.size))
        try:
            self._store.seek(8 * int(start))
            self._store.write(hashes.data)
        except OSError as error:
            raise InputError(
                f"Cannot sort the ids in a temporary file: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None

    def _groups(self) -> Iterator[Hashes]:
        if not self._runs:
            yield self._all_waiting()
            return
        self._store_run()
        for starts, ends in itertools.pairwise(np.transpose(self._runs)):
            yield np.frombuffer(b"".join(map(self._read, starts.tolist(), ends.tolist())), np.uint64)

    def _read(self, start: int, end: int) -> bytes:
        self._store.seek(8 * start)
        return self._store.read(8 * (end - start))


def _counted_on(numbering: range, cells: pl.Series) -> range | None:
    """The numbering with these cells at its end, if they continue it."""
    if cells.is_empty():
        return numbering
    if not (cells.dtype.is_integer() or cells.dtype == pl.String) or (numbers := _whole_numbers(cells)).has_nulls():
        return None
    start = numbering.stop if numbering else numbers[0]
    if not 0 <= start < 2**62 or not np.array_equal(numbers.to_numpy(), np.arange(start, start + numbers.len())):
        return None
    return range(numbering.start if numbering else start, start + numbers.len())


def _that_may_repeat(hashes: Hashes) -> Hashes:
    """Those whose last bits are also another's. Each claims the slot of those bits, and only one can keep it."""
    size = min(8 << hashes.size.bit_length(), _MOST_SLOTS)
    slots, places = (hashes & np.uint64(size - 1)).view(np.int64), np.arange(hashes.size, dtype=np.uint32)
    owners = np.empty(size, np.uint32)
    owners[slots] = places
    owner_of_each = owners.take(slots)
    is_shared = owner_of_each != places
    is_shared[owner_of_each[is_shared]] = True
    return hashes.compress(is_shared)


@functools.singledispatch
def has_repeats(table: Table, column: str) -> bool:
    """Whether some id stands in a column twice."""
    finder = RepeatFinder()
    for batch in table.batches([column]):
        if is_plain(batch[column].dtype):
            finder.add_ids(batch[column])
    return finder.repeated().extra_rows > 0
