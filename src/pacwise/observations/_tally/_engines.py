"""The tallies of a lazy frame. The counting runs inside its engine, and only counts come back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.bounds import GRID
from pacwise.observations._tally._repeated import has_repeats
from pacwise.observations._tally._tally import (
    FINE,
    MAX_CLASSES,
    Keys,
    Tally,
    finished,
    outside_range,
    tally_losses,
    tally_values,
)
from pacwise.observations._tally._totals import Totals
from pacwise.tables import EngineTable

_COLUMNS_A_QUERY = 32


def _query(table: EngineTable, keys: Keys, **more: nw.Expr) -> Any:
    return table.query(**{role: table.column(name) for role, name in keys.items()}, **more)


def _row_totals(table: EngineTable, keys: Keys) -> Totals:
    totals = Totals.of_rows(keys)
    counts = _query(table, keys).group_by(*keys).agg(count=nw.len()) if keys else _query(table, {}, count=nw.len())
    totals.add(table.fetch(counts))
    return totals


def _stacks(table: EngineTable, keys: Keys, columns: dict[int, str]) -> Iterator[Any]:
    """The columns one under another, as `column` and `value`. Only columns of one type are stacked."""
    by_type = defaultdict(list)
    for position, name in columns.items():
        part = _query(table, keys, value=table.column(name)).with_columns(column=nw.lit(position))
        by_type[table.type_of(name)].append(part)
    for parts in by_type.values():
        for start in range(0, len(parts), _COLUMNS_A_QUERY):
            yield nw.concat(parts[start : start + _COLUMNS_A_QUERY])


@tally_values.register
def _values(table: EngineTable, keys: Keys, columns: Sequence[str], most: int = MAX_CLASSES) -> Tally:
    distinct = {f"n{place}": table.column(name).n_unique() for place, name in enumerate(columns)}
    sizes = table.fetch(_query(table, {}, **distinct)).row(0) if columns else ()
    rows, cells = _row_totals(table, keys), Totals.of_cells(keys, losses=False)
    # A value that only ever stands beside the same label is not counted against the limit.
    labels = rows.total()["label"].n_unique() if "label" in keys else 0
    crowded = {position for position, size in enumerate(sizes) if (size or 0) > most + labels}
    for stack in _stacks(table, keys, {place: name for place, name in enumerate(columns) if place not in crowded}):
        cells.add(table.fetch(stack.group_by("column", *keys, "value").agg(count=nw.len())))
    if columns:
        _require_stable(rows, cells)
    return finished(rows, cells, keys, most, crowded)


@tally_losses.register
def _losses(table: EngineTable, keys: Keys, columns: Sequence[str], loss_range: tuple[float, float]) -> Tally:
    low, high = loss_range
    for name in columns:
        if not (table.type_of(name).is_numeric() or table.type_of(name) == nw.Boolean):
            raise InputError(f"The column {listed([name])} is not numeric. Cast it to a number in the engine first.")
    rows, cells = _row_totals(table, keys), Totals.of_cells(keys, losses=True)
    loss, place = nw.col("value"), nw.col("place")
    for stack in _stacks(table, keys, dict(enumerate(columns))):
        stack = stack.with_columns(loss.cast(nw.Float64)).with_columns(value=nw.when(~loss.is_nan()).then(loss))
        for stray in table.fetch(stack.filter((loss < low) | (loss > high)).head(1)).iter_rows(named=True):
            raise outside_range(columns[stray["column"]], stray["value"], loss_range)
        gridded = stack.with_columns(place=(loss - low) / (high - low) * GRID).with_columns(
            cell=(place.floor() + place.ceil()).cast(nw.Int64),
            steps=((place - place.floor()) * FINE + 0.5).floor().cast(nw.Int64).fill_null(0),
        )
        cells.add(table.fetch(gridded.group_by("column", *keys, "cell").agg(nw.col("steps").sum(), count=nw.len())))
    _require_stable(rows, cells)
    return Tally(rows.total(), cells.total())


def _require_stable(rows: Totals, cells: Totals) -> None:
    """The frame is queried more than once, and an unseeded sample would give other rows each time."""
    expected = rows.total()
    found = (
        cells.total().group_by(*(name for name in expected.columns if name != "count"), "column").agg(pl.sum("count"))
    )
    unexpected = found.join(expected, on=expected.columns, how="anti", nulls_equal=True)
    if unexpected.height or (expected["count"].sum() and found.height != expected.height * found["column"].n_unique()):
        raise InputError("The frame gave different rows when it was queried again. Cache it or save it first.")


@has_repeats.register
def _repeats(table: EngineTable, column: str) -> bool:
    ids = _query(table, {"id": column}).drop_nulls()
    if table.type_of(column).is_float():
        ids = ids.filter(~nw.col("id").is_nan())
    rows, distinct = table.fetch(ids.select(rows=nw.len(), distinct=nw.col("id").n_unique())).row(0)
    return bool(rows) and distinct < rows
