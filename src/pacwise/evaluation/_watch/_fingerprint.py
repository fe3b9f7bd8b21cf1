"""What a state keeps of a file's rows, so that it knows them again: a hash of each outcome and of each id."""

import base64
import hashlib
import itertools
import math
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise.bounds import Mask
from pacwise.observations import Batch, Row, are_irregular_times, are_sparse, in_one_case

Outcomes = NDArray[np.uint32]
Ids = NDArray[np.uint64]

_FIRST_ROWS = 1000
_LONG_RUN, _SHORT_RUN = 16, 4  # times. Short runs outlast more rows put in between, but in a dense log they recur


def line_of(values: str, wrong: bool) -> bytes:
    """A row without its id, as it is hashed."""
    return f"{values}\t{wrong:d}\n".encode()


def hash_of(text: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


def content_hash(row: Row) -> int:
    cells, values, wrong = row
    return hash_of(cells.encode() + line_of(values, wrong))


def key_hash(row: Row) -> int:
    """Of a row with a second key in place of its id. The first format knew only `content_hash`."""
    cells, values, wrong = row
    return content_hash((in_one_case(cells), values, wrong))


def key_hashes(block: pl.DataFrame) -> Ids:
    """The `key_hash` of each row in a block of a `Batch`."""
    has_capitals = block["identity"].str.contains("[A-Z]").any()
    cells = pl.Series(map(in_one_case, block["identity"].to_list())) if has_capitals else pl.col("identity")
    lines = pl.concat_str(cells, "values", pl.lit("\t"), pl.col("wrong").cast(pl.UInt8), pl.lit("\n"))
    return _hashes_of(block.select(lines).to_series().cast(pl.Binary).to_list())


def _hashes_of(texts: Iterable[bytes]) -> Ids:
    """The `hash_of` each."""
    digests = np.fromiter((hashlib.blake2b(text, digest_size=8).digest() for text in texts), "S8")
    return digests.view(">u8").astype(np.uint64)


def _identities(blocks: Iterable[pl.DataFrame]) -> Iterator[str]:
    return itertools.chain.from_iterable(block["identity"].to_list() for block in blocks)


def _outcome_hash(values: str, wrong: bool) -> int:
    """32 bits, of which the lowest says whether the row is a mistake."""
    return hash_of(line_of(values, wrong)) >> 33 << 1 | wrong


_MARKS = np.array([_outcome_hash("", False), _outcome_hash("", True)], dtype=np.uint32)


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """The labelled rows of a file, in order.

    Attributes:
        outcomes: A hash of each row's label and prediction, or of its mark.
        ids: A hash of each row's id. None unless they are all distinct.
        contents: A column of hashes for each second key; or with no ids but other columns, one for the whole rows.
        numbers: A column of hashes for each further column that numbers the rows, or that has numbers within its
            codes. They are made as those of ids are.
        id_columns: Where the ids stood.
        weak_ids: Whether other examples may have the same ids: they number the rows, or are fractions such as scores.
        open_ended: The last line has no line end, so it may be half written.
    """

    outcomes: Outcomes
    ids: Ids | None
    contents: Ids | None = None
    numbers: Ids | None = None
    id_columns: tuple[str, ...]
    weak_ids: bool
    open_ended: bool

    @classmethod
    def of(cls, batch: Batch) -> Self:
        found = cls.of_rows(batch.rows(), batch.id_columns, batch.data.rows_read)
        if batch.has_second_keys or not found.has_own_ids:
            hashes = (map(key_hashes, blocks()) for blocks in batch.by_contents)
            found = found.with_contents([itertools.chain.from_iterable(parts) for parts in hashes])
        found = found.with_numbers([_identities(blocks()) for blocks in batch.by_numbers])
        found = found.with_subjects([_identities(blocks()) for blocks in batch.by_subjects])
        if batch.by_plain_ids:
            found = found.with_plain_ids(list(_identities(batch.by_plain_ids())), batch.data.rows_read)
        return replace(found, open_ended=batch.open_ended)

    def with_contents(self, keys: Sequence[Iterable[int]]) -> Self:
        columns = [np.fromiter(hashes, dtype=np.uint64) for hashes in keys]
        return replace(self, contents=np.column_stack(columns)) if columns else self

    def with_plain_ids(self, ids: Sequence[str], rows_read: int) -> Self:
        """Ids in their plain spelling are a second key, which meets the `keys` of a file that spells them so."""
        if all(_is_weak_id(text.strip(), rows_read) for text in ids):
            return self
        key = _hashes_of(in_one_case(text).encode() for text in ids) ^ self.outcomes
        return replace(self, contents=np.column_stack([key] if self.contents is None else [self.contents, key]))

    def with_numbers(self, numberings: Sequence[Iterable[str]]) -> Self:
        """Numbers that other examples would hardly have are a second key as well.

        So are runs of irregular times, where the outcomes are too much alike to show that rows of one time are copies.
        """
        are_alike = self.size and np.unique(self.outcomes, return_counts=True)[1].max() >= 0.8 * self.size
        columns, keys = [], [] if self.contents is None else list(self.contents.T)
        for texts in map(iter, numberings):
            first = list(itertools.islice(texts, _FIRST_ROWS))
            is_timed = are_alike and are_irregular_times(pl.Series(first))
            first += texts if is_timed else ()
            columns.append(_hashes_of(map(str.encode, itertools.chain(first, texts))))
            if is_timed:
                times = pl.Series(first)
                lengths = [_LONG_RUN, _SHORT_RUN] if are_irregular_times(times, share=1 / 8) else [_LONG_RUN]
                keys += [_with_later_times(columns[-1], times, length) ^ self.outcomes for length in lengths]
            elif first and are_sparse(pl.Series(first).str.strip_chars(), self.size):
                keys.append(columns[-1] ^ self.outcomes)
        if not columns:
            return self
        return replace(self, numbers=np.column_stack(columns), contents=np.column_stack(keys) if keys else None)

    def with_subjects(self, subjects: Sequence[Iterable[str]]) -> Self:
        """They are among the `numbers` and never a key, since a shop may well come again with other outcomes."""
        columns = [
            *(() if self.numbers is None else self.numbers.T),
            *(_hashes_of(map(str.encode, own)) for own in subjects),
        ]
        return replace(self, numbers=np.column_stack(columns)) if columns else self

    @property
    def numberings(self) -> list[Ids]:
        """The ids are one of them, since another file may have them within its own."""
        own = [] if self.ids is None else [self.ids]
        return [*own, *(() if self.numbers is None else self.numbers.T)]

    @property
    def keys(self) -> Ids | None:
        """The `contents`, and the ids as they are among the contents of a file that has them within its own."""
        own = [self.ids ^ self.outcomes] if self.ids is not None and not self.weak_ids else []
        columns = [*own, *(() if self.contents is None else self.contents.T)]
        return np.column_stack(columns) if columns else None

    @property
    def content_keys(self) -> int:
        return 0 if self.contents is None else self.contents.shape[1]

    @classmethod
    def of_rows(cls, rows: Iterable[Row], id_columns: tuple[str, ...], rows_read: int) -> Self:
        hashes: dict[tuple[str, bool], int] = {}
        outcomes, ids, weak = array("I"), array("Q"), True
        for identity, values, wrong in rows:
            if (values, wrong) not in hashes:
                hashes[values, wrong] = _outcome_hash(values, wrong)
            outcomes.append(hashes[values, wrong])
            if identity:
                ids.append(hash_of(in_one_case(identity).encode()))
                weak = weak and _is_weak_id(identity.strip(), rows_read)
        has_ids = np.unique(ids).size == len(outcomes) > 0
        return cls(
            outcomes=np.array(outcomes, dtype=np.uint32),
            ids=np.array(ids, dtype=np.uint64) if has_ids else None,
            id_columns=id_columns,
            weak_ids=weak,
            open_ended=False,
        )

    @property
    def size(self) -> int:
        return self.outcomes.size

    @property
    def has_own_ids(self) -> bool:
        return self.ids is not None and not self.weak_ids

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.outcomes & 1 == 1)

    @property
    def only_marks(self) -> bool:
        return bool(np.isin(self.outcomes, _MARKS).all())

    def as_marks(self) -> Self:
        """The same rows, had they been written as right or wrong."""
        return replace(self, outcomes=_MARKS[self.outcomes & 1])

    def part(self, rows: Mask | slice) -> Self:
        ids, contents, numbers = (None if own is None else own[rows] for own in (self.ids, self.contents, self.numbers))
        return replace(self, outcomes=self.outcomes[rows], ids=ids, contents=contents, numbers=numbers)

    def stored(self) -> "StoredFingerprint":
        return StoredFingerprint(
            size=self.size,
            outcomes=_packed(self.outcomes.astype("<u4")),
            ids=None if self.ids is None else _packed(self.ids.astype("<u8")),
            contents=None if self.contents is None else _packed(self.contents.astype("<u8")),
            content_keys=self.content_keys,
            numbers=() if self.numbers is None else tuple(_packed(own.astype("<u8")) for own in self.numbers.T),
            id_columns=self.id_columns,
            weak_ids=self.weak_ids,
            open_ended=self.open_ended,
        )


@dataclass(frozen=True, kw_only=True)
class StoredFingerprint:
    """A `Fingerprint` of `size` rows as JSON holds it: the hashes little-endian, then zlib, then Base64."""

    size: int
    outcomes: str
    ids: str | None
    contents: str | None = None
    content_keys: int = 1
    numbers: tuple[str, ...] = ()
    id_columns: tuple[str, ...]
    weak_ids: bool
    open_ended: bool

    def opened(self) -> Fingerprint:
        """Raises ValueError if it is damaged."""
        contents = None
        if self.contents is not None:
            shape = (self.size, self.content_keys)
            contents = _unpacked(self.contents, "<u8", math.prod(shape)).reshape(shape)
        numbers = [_unpacked(text, "<u8", self.size) for text in self.numbers]
        return Fingerprint(
            outcomes=_unpacked(self.outcomes, "<u4", self.size),
            ids=None if self.ids is None else _unpacked(self.ids, "<u8", self.size),
            contents=contents,
            numbers=np.column_stack(numbers) if numbers else None,
            id_columns=self.id_columns,
            weak_ids=self.weak_ids,
            open_ended=self.open_ended,
        )


def _with_later_times(hashes: Ids, times: pl.Series, length: int) -> Ids:
    """A hash of each time and those that follow it. Two logs of one hour share single times by chance."""
    order, runs = times.arg_sort().to_numpy(), np.zeros_like(hashes)
    for step in range(length):
        runs[order] += np.roll(hashes[order], -step) * np.uint64(2 * step + 1)
    return runs


def _is_weak_id(text: str, rows: int) -> bool:
    if text.isdecimal():
        return len(text) < 14 and int(text) <= rows
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


def _packed(hashes: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(hashes.tobytes())).decode()


def _unpacked(text: str, kind: str, size: int) -> NDArray[Any]:
    length = size * np.dtype(kind).itemsize
    try:
        raw = zlib.decompressobj().decompress(base64.b64decode(text), length + 1)
    except (zlib.error, OverflowError) as error:
        raise ValueError(error) from None
    if len(raw) != length:
        raise ValueError("the hashes are not one for each row")
    return np.frombuffer(raw, dtype=kind)
