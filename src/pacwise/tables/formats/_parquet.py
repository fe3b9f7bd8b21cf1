"""Parquet and Feather files."""

from collections.abc import Iterator
from typing import IO

import polars as pl

from pacwise.tables._limits import HEAD_ROWS, batch_rows
from pacwise.tables._names import name_columns
from pacwise.tables.files._compression import damaged
from pacwise.tables.files._sources import Source
from pacwise.tables.files._stored import Advance, StoredTable
from pacwise.tables.frames._frames import polars_errors, tidied

_BATCH_BYTES = 2**26
_BATCHES_A_SLICE = 4  # a row group that two slices share is decoded twice


class ParquetTable(StoredTable):
    has_coded_text = not pl.__version__.startswith("1.")  # earlier versions spell out a dictionary as they read it

    def _scan(self, stream: IO[bytes]) -> pl.LazyFrame:
        return pl.scan_parquet(stream)

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        with source.stored() as stream, polars_errors(self.name):
            query = self._scan(stream)
            self._schema = query.collect_schema()
            self._rows: int = query.select(pl.len()).collect().item()
        self.columns, self.index_columns = name_columns(self._schema.names(), self.name)

    def kinds(self) -> dict[str, pl.DataType]:
        return dict(zip(self.columns, self._schema.dtypes(), strict=True))

    def read(self, names: list[str], advance: Advance) -> Iterator[pl.DataFrame]:
        # Slice by slice: Polars' own streaming reads many row groups ahead, which takes several times the memory.
        (source,), start = self.sources, 0
        most = batch_rows(len(names))
        step = min(most, 2**14)
        with source.stored() as stream, polars_errors(self.name):
            query = self._scan(stream).select(pl.nth(self._positions(names)))
            while start < self._rows:
                end = min(start + _BATCHES_A_SLICE * step if start else step, self._rows)
                for frame in query.slice(start, end - start).collect_batches():
                    start += frame.height
                    step = min(most, 1 + int(_BATCH_BYTES * frame.height / (1 + frame.estimated_size())))
                    advance(source.size * frame.height / self._rows)
                    yield from tidied(frame, names).iter_slices(step)
                if start != end:
                    raise damaged(self.name, f"it does not hold the {self._rows:,} rows that it states")

    def first_batches(self) -> Iterator[pl.DataFrame]:
        with self.sources[0].stored() as stream, polars_errors(self.name):
            head = self._scan(stream).head(min(HEAD_ROWS, batch_rows(len(self.columns)))).collect()
        yield tidied(head, self.columns)


class FeatherTable(ParquetTable):
    has_coded_text = False

    def _scan(self, stream: IO[bytes]) -> pl.LazyFrame:
        return pl.scan_ipc(stream)
