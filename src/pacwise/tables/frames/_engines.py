"""Lazy frames of Polars, DuckDB and Spark, which are queried inside their engine."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from pacwise._errors import InputError
from pacwise.tables._fields import Field, TableWithFields
from pacwise.tables._limits import HEAD_ROWS
from pacwise.tables._names import name_columns

# The types of DuckDB that Polars cannot take in, also inside a list or a struct.
_UNFETCHABLE = re.compile(r"\b(INTERVAL|VARIANT|UNION|BIGNUM|VARINT|GEOMETRY)\b")


class EngineTable(TableWithFields):
    """A lazy frame. Its columns are renamed by position, so that no name of the user's ever enters a query."""

    def __init__(self, native: Any) -> None:
        self.name, self.notes = "the frame", []
        with _engine_errors():
            self.columns = tuple(native.collect_schema() if isinstance(native, pl.LazyFrame) else native.columns)
            if len(set(self.columns)) < len(self.columns):
                raise InputError("Two columns of the frame have the same name. Rename one of them.")
            self.columns, self.index_columns = name_columns(self.columns, self.name)
            self._aliases = {name: f"c{position}" for position, name in enumerate(self.columns)}
            self._frame: Any = nw.from_native(_renamed(native, list(self._aliases.values())))
            self._types = self._frame.collect_schema()

    def own_batches(self, names: list[str]) -> Iterator[pl.DataFrame]:
        yield self._rows(self._frame, names)

    def field_names(self) -> Sequence[str]:
        """Only a struct's fields can be reached in every engine."""
        return [name for name in super().field_names() if self._is_in_structs(self._fields[name])]

    def _is_in_structs(self, field: Field) -> bool:
        kind = self.type_of(field.column)
        for key in field.keys:
            inner = kind.to_schema() if kind == nw.Struct else {}
            if key not in inner or not re.fullmatch(r"\w+", str(key)):  # only a plain word may enter a query
                return False
            kind = inner[key]
        return True

    def _add_field(self, name: str) -> None:
        super()._add_field(name)
        cells = self.column(self._fields[name].column)
        for key in self._fields[name].keys:
            cells = cells.struct.field(str(key))
        self._aliases[name] = f"c{len(self._aliases)}"
        with _engine_errors():
            self._frame = self._frame.with_columns(cells.alias(self._aliases[name]))
            self._types = self._frame.collect_schema()

    def first_batches(self) -> Iterator[pl.DataFrame]:
        yield self._rows(self._frame.head(HEAD_ROWS), self.columns)

    def _rows(self, frame: Any, names: Sequence[str]) -> pl.DataFrame:
        rows = _fetched(frame.select(self._aliases[name] for name in names))
        rows.columns = list(names)
        return rows

    def column(self, name: str) -> nw.Expr:
        return nw.col(self._aliases[name])

    def type_of(self, name: str) -> Any:
        return self._types[self._aliases[name]]

    def query(self, **columns: nw.Expr) -> Any:
        return self._frame.select(**columns)

    @staticmethod
    def fetch(query: Any) -> pl.DataFrame:
        """Run a query, and bring back its answer."""
        return _fetched(query)


def _renamed(native: Any, names: list[str]) -> Any:
    if isinstance(native, pl.LazyFrame):
        return native.select(pl.nth(position).alias(name) for position, name in enumerate(names))
    if hasattr(type(native), "toDF"):
        kinds = (kind for _, kind in native.dtypes)
        columns = (_spark_column(name, kind) for name, kind in zip(names, kinds, strict=True))
        return native.toDF(*names).selectExpr(*columns)
    columns = (f"{_duckdb_column(place + 1, str(kind))} AS {names[place]}" for place, kind in enumerate(native.types))
    return native.project(", ".join(columns))


def _spark_column(name: str, kind: str) -> str:
    return f"CAST({name} AS STRING) AS {name}" if kind.startswith(("string collate", "interval", "variant")) else name


def _duckdb_column(position: int, kind: str) -> str:
    """Text is compared byte for byte, or a collation such as NOCASE would merge classes before they are counted."""
    if kind == "VARCHAR" or _UNFETCHABLE.search(re.sub(r'"[^"]*"', "", kind)):
        return f'CAST(#{position} AS VARCHAR) COLLATE "binary"'
    return f"#{position}"


@contextlib.contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each engine has exceptions of its own
        raise InputError(f"The engine could not compute the frame: {error!s:.500}") from error


def _fetched(frame: Any) -> pl.DataFrame:
    with _engine_errors():
        streaming = {"engine": "streaming"} if frame.implementation.is_polars() else {}
        rows: pl.DataFrame = frame.collect(backend="polars", **streaming).to_native()
    return rows
