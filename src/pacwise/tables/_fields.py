"""Values inside a cell of JSON or a struct, named by a dotted path such as metric.acc."""

import contextlib
import functools
import json
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.tables._limits import MAX_COLUMNS
from pacwise.tables._table import Table
from pacwise.tables.formats._json import as_cell

_DEEPEST = 8
_LIST_PLACES = 10

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Field:
    column: str
    keys: Keys


class TableWithFields(Table):
    """A field becomes a column once it is named. So none is ever guessed to be a label, a model or a feature."""

    skips_broken_cells = False  # whether a cell that is not valid JSON has no fields, or is an error
    _named: Mapping[str, Field] = {}

    @property
    def own_columns(self) -> tuple[str, ...]:
        return self.columns[: len(self.columns) - len(self._named)]

    @abstractmethod
    def own_batches(self, names: list[str]) -> Iterator[pl.DataFrame]:
        """As `batches`, for columns that are not fields."""

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return self._with_fields(self._wanted(columns), self.own_batches)

    def field_names(self) -> Sequence[str]:
        return [name for name in self._fields if name not in self.columns]

    @functools.cached_property
    def _fields(self) -> dict[str, Field]:
        found: dict[str, Field] = {}
        for cells in filter(_may_be_nested, self.head()):
            for keys in (keys for cell in cells.drop_nulls().to_list() for keys in _paths(_unpacked(cell), ())):
                found.setdefault(".".join([cells.name, *map(str, keys)]), Field(cells.name, keys))
                if len(found) >= MAX_COLUMNS:
                    return found
        return found

    def _add_field(self, name: str) -> None:
        field, head = self._fields[name], self.head()
        self._named, self.columns = {**self._named, name: field}, (*self.columns, name)
        self._head = head.with_columns(self._fields_of(head, {name: field}))
        # The cell that holds a label must not pass for a feature or a prediction.
        self.index_columns = tuple(dict.fromkeys([*self.index_columns, field.column]))

    def _with_fields(
        self, names: Sequence[str], read: Callable[[list[str]], Iterator[pl.DataFrame]]
    ) -> Iterator[pl.DataFrame]:
        if self._named.keys().isdisjoint(names):
            return read(list(names))
        fields = {name: self._named.get(name, Field(name, ())) for name in names}
        return (
            self._fields_of(frame, fields)
            for frame in read(list(dict.fromkeys(field.column for field in fields.values())))
        )

    def _fields_of(self, frame: pl.DataFrame, fields: Mapping[str, Field]) -> pl.DataFrame:
        @functools.cache  # a cell is parsed once for all its fields
        def unpack(cell: str | None) -> Any:
            value = _unpacked(cell)
            return None if self.skips_broken_cells and value is cell else value

        return pl.DataFrame([_extract(frame[field.column], field.keys, name, unpack) for name, field in fields.items()])


def _may_be_nested(cells: pl.Series) -> bool:
    return cells.dtype.is_nested() or (cells.dtype == pl.String and cells.str.contains(r'^(\{\s*"|\[)').any())


def _unpacked(cell: Any) -> Any:
    if isinstance(cell, str):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _paths(value: Any, keys: Keys) -> Iterator[Keys]:
    if isinstance(value, dict | list) and len(keys) < _DEEPEST:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:_LIST_PLACES]):
            yield from _paths(inner, (*keys, as_cell(key) if isinstance(key, str) else key))
    elif keys:
        yield keys


def _extract(cells: pl.Series, keys: Keys, name: str, unpack: Callable[[Any], Any]) -> pl.Series:
    for place, key in enumerate(keys):
        if cells.dtype == pl.String:
            return pl.Series(name, [_inside(cell, unpack(cell), keys[place:], name) for cell in cells], pl.String)
        if isinstance(key, str):
            cells = cells.struct.field(key)
        else:
            cells = (cells.arr.to_list() if cells.dtype == pl.Array else cells).list.get(key, null_on_oob=True)
    return (cells.fill_nan(None) if keys and cells.dtype.is_float() else cells).alias(name)


def _inside(cell: str | None, value: Any, keys: Keys, name: str) -> str | None:
    """`value` is the cell unpacked. A row that lacks the field has an empty cell."""
    if value == cell and cell and cell.lstrip().startswith(("{", "[")):
        raise InputError(f"Cannot find {listed([name])} in {listed([cell])}, which is not valid JSON. Correct it.")
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return as_cell(value) or None
