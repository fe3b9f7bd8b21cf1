"""Counting combinations of cells by way of small integer codes, several times quicker than a group-by on them."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise.tables import as_text

_FEW = 2**12
_DENSE = 2**21


class Coded(NamedTuple):
    """Cells as positions in `values`, which may hold values that no cell has."""

    codes: pl.Series
    values: pl.Series


class Coder:
    """Codes one stream of cells, batch after batch. It remembers a few texts, which are then quicker to look up."""

    def __init__(self) -> None:
        self._known: pl.Enum | None = None
        self._by_hash: NDArray[np.uint16] | None = None  # the known texts' positions, if their short hashes differ

    def __call__(self, cells: pl.Series) -> Coded:
        if (cells.dtype.is_integer() or cells.dtype == pl.Boolean) and not cells.null_count():
            least, most = (int(end or 0) for end in (cells.min(), cells.max()))  # type: ignore[arg-type]
            if least >= 0 and most < _FEW:
                return Coded(cells.cast(pl.UInt16), pl.Series(np.arange(most + 1)).cast(cells.dtype))
        if isinstance(cells.dtype, pl.Enum) and cells.dtype.categories.len() < _FEW:
            return _with_missing(cells, cells.dtype.categories)
        text = cells if cells.dtype == pl.String else as_text(cells)
        if self._known is not None and self._by_hash is not None and not text.has_nulls():
            # A guess by the hash, then checked, takes half the time of a cast.
            guess = Coded(pl.Series(text.name, self._by_hash.take(_short_hashes(text))), self._known.categories)
            if (guess.values.gather(guess.codes) == text).all():
                return guess
        if (
            self._known is not None
            and (found := text.cast(self._known, strict=False)).null_count() == text.null_count()
        ):
            return _with_missing(found, self._known.categories)
        kind = pl.Enum(text.drop_nulls().unique())
        if self._known is not None and kind.categories.len() < _FEW:
            kind = pl.Enum(pl.concat([self._known.categories, kind.categories]).unique())
        self._known = kind if kind.categories.len() < _FEW else None
        self._by_hash = None if self._known is None else _positions_by_hash(kind.categories)
        return _with_missing(text.cast(kind), kind.categories)


def with_shared_codes(batches: Iterable[pl.DataFrame], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """With these columns of text as one `Enum`, which compares far quicker, for as long as they hold few values."""
    known = pl.Series(dtype=pl.String)
    for batch in batches:
        # Taking a column out of the batch would spell its codes out, so only the whole batch is asked.
        texts = {name for name, kind in batch.schema.items() if kind == pl.String}.intersection(columns)
        coded = _as_enum(batch, texts, known)
        if coded is not batch and not coded.null_count().equals(batch.null_count()):
            known = pl.concat([known, *(batch[name].drop_nulls().unique() for name in texts)]).unique()
            coded = _as_enum(batch, texts, known)
        yield coded


def _as_enum(batch: pl.DataFrame, columns: Collection[str], values: pl.Series) -> pl.DataFrame:
    if not columns or values.len() >= _FEW:
        return batch
    places = [place for place, name in enumerate(batch.columns) if name in columns]
    return batch.lazy().with_columns(pl.nth(places).cast(pl.Enum(values), strict=False)).collect(engine="in-memory")


def _short_hashes(texts: pl.Series) -> NDArray[np.uint16]:
    return texts.hash().to_numpy().astype(np.uint16)


def _positions_by_hash(texts: pl.Series) -> NDArray[np.uint16] | None:
    hashes, places, positions = _short_hashes(texts), np.arange(texts.len()), np.zeros(2**16, np.uint16)
    positions[hashes] = places
    return positions if texts.len() and (positions[hashes] == places).all() else None


def _with_missing(cells: pl.Series, values: pl.Series) -> Coded:
    codes = cells.to_physical()
    if codes.has_nulls():
        return Coded(codes.cast(pl.UInt32).fill_null(values.len()), values.extend_constant(None, 1))
    return Coded(codes, values)


def count_combinations(columns: Mapping[str, Coded]) -> pl.DataFrame:
    """The `count` of each combination of values that occurs in these columns, which are equally long."""
    sizes = [max(column.values.len(), 1) for column in columns.values()]
    combinations = math.prod(sizes)
    if combinations >= 2**63:
        groups = pl.DataFrame({name: column.codes for name, column in columns.items()}).group_by(list(columns)).len()
        *found, counts = (column.to_numpy() for column in groups.iter_columns())
    else:
        first, *rest = (column.codes.to_numpy() for column in columns.values())
        flat = first.astype(np.uint16 if combinations < 2**16 else np.int64)
        for size, codes in zip(sizes[1:], rest, strict=True):
            np.multiply(flat, size, out=flat)
            np.add(flat, codes, out=flat, casting="unsafe")
        if combinations > _DENSE:
            seen, counts = np.unique(flat, return_counts=True)
        else:
            seen = np.flatnonzero(totals := np.bincount(flat))
            counts = totals[seen]
        found = list(np.unravel_index(seen.astype(np.intp), sizes))
    values = [
        column.values.gather(codes).alias(name) for (name, column), codes in zip(columns.items(), found, strict=True)
    ]
    return pl.DataFrame([*values, pl.Series("count", counts, dtype=pl.Int64)])
