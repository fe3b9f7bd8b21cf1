"""The views of `_views` for a lazy frame, where they become part of the engine's query."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw

from pacwise.observations._rows._views import Values, emptied, only_where, unfiltered, without_rows_of
from pacwise.tables import EngineTable, Table


class EngineView(EngineTable):
    def __init__(
        self, table: EngineTable, *, keep: nw.Expr | None = None, cells: Mapping[str, nw.Expr] | None = None
    ) -> None:
        vars(self).update(vars(table))
        self.inner, self._head = table, None
        self._frame = (
            self._frame.with_columns(**{self._aliases[name]: new for name, new in cells.items()})
            if cells
            else self._frame
        )
        if keep is not None:
            self._frame = self._frame.filter(keep)
            self.lines_skipped += _height(table) - _height(self)


def _height(table: EngineTable) -> int:
    return int(table.fetch(table.query(rows=nw.len())).item() or 0)


def _found_in(table: EngineTable, column: str, values: Values) -> nw.Expr:
    """The distinct cells are matched here, so that every engine agrees on how a value may be spelled."""
    distinct = table.fetch(table.query(cell=table.column(column)).unique())["cell"]
    present = distinct.drop_nulls().drop_nans() if distinct.dtype.is_float() else distinct.drop_nulls()
    matches: list[Any] = present.filter(values.found_in(present)).to_list()
    cells = table.column(column)
    is_empty = (cells.is_null() | cells.is_nan()) if distinct.dtype.is_float() else cells.is_null()
    found = (~is_empty & cells.is_in(matches)) if matches else (is_empty & ~is_empty)
    return found | is_empty if values.holds(None) else found


@unfiltered.register
def _unfiltered(table: EngineView) -> Table:
    return unfiltered(table.inner)


@only_where.register
def _only_where(table: EngineTable, conditions: Mapping[str, Values]) -> Table:
    tests = (_found_in(table, column, values) for column, values in conditions.items())
    return EngineView(table, keep=nw.all_horizontal(*tests, ignore_nulls=False))


@without_rows_of.register
def _without_rows_of(table: EngineTable, columns: Sequence[str], values: Values) -> Table:
    tests = (_found_in(table, column, values) for column in columns)
    return EngineView(table, keep=~nw.all_horizontal(*tests, ignore_nulls=False))


@emptied.register
def _emptied(table: EngineTable, columns: Sequence[str], values: Values) -> Table:
    cells = {name: nw.when(~_found_in(table, name, values)).then(table.column(name)) for name in columns}
    return EngineView(table, cells=cells)
