"""0/1 tables and sets of points, from files and data frames."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.concepts._masks import MAX_CELLS
from pacwise.concepts._points import Points
from pacwise.observations import as_name, loose_key
from pacwise.tables import Table, as_text, folded, is_number, open_table

_VALUES = {"1": 1, "yes": 1, "0": 0, "no": 0, "-1": -1}
_NAMING = {"id", "name", "point", "row", "index"}
_LABELS = {"label", "labels", "target", "class", "y_true", "ytrue"}
_UNNAMED = re.compile(r"column_\d+")
_MAY_ROUND_ALIKE = r".{16}|[eE]-0*[3-9]\d\d"  # shorter decimals get different floats, unless they underflow


@dataclass(frozen=True)
class Rows:
    """The values of a table, with a name for each row and column."""

    values: Points
    names: Sequence[Hashable]
    columns: Sequence[str]
    notes: tuple[str, ...]


def read_bits(source: Any, columns: Sequence[str] | None, sheet: str | None, progress: bool) -> Rows:
    """A table of 0 and 1, true and false, yes and no, or -1 and +1."""
    table = _split_at_spaces(open_table(source, sheet=sheet, progress=progress))
    naming, chosen = _roles(table, columns, bits=True)
    blocks, names, rows = [], [], 0
    for frame in table.batches([*naming, *chosen]):
        if (rows + frame.height) * len(chosen) > MAX_CELLS:
            raise InputError(
                f"{table.name} has over {MAX_CELLS:,} cells, which is the limit. Use fewer rows or columns."
            )
        blocks.append(_bits(table, frame.get_columns()[len(naming) :], rows))
        names += frame.get_columns()[: len(naming)]
        rows += frame.height
    values = np.concatenate(blocks)
    if values.min() < 0 and not values.all():
        raise InputError(f"{table.name} holds -1, 0 and 1. Give a table with two values only: 0 and 1, or -1 and 1.")
    return Rows(values > 0, _row_names(source, names, rows), chosen, _notes(table, naming, chosen))


def _bits(table: Table, columns: list[pl.Series], rows_above: int) -> Points:
    texts = pl.concat([column if column.dtype == pl.String else as_text(column) for column in columns], rechunk=True)
    meaning = {}
    for text in texts.unique(maintain_order=True):
        if (key := loose_key(text or "", decimal_comma=table.decimal_comma)) not in _VALUES:
            column, row = divmod(texts.eq_missing(text).arg_true()[0], len(columns[0]))
            raise InputError(
                f"Row {rows_above + row + 1:,} of column {listed([columns[column].name])} in {table.name} "
                f"{f'holds {listed([text])}' if key else 'is empty'}, but the table must hold only 0 and 1: a row for "
                "each point and a column for each hypothesis. Write two classes as 0 and 1, and choose their columns "
                "with --column. For coordinates use --class with --points, and for edges --graph."
            )
        meaning[text] = _VALUES[key]
    return texts.replace_strict(meaning, return_dtype=pl.Int8).to_numpy().reshape(len(columns), -1).T


def read_points(source: Any, columns: Sequence[str] | None, sheet: str | None, progress: bool, *, exact: bool) -> Rows:
    """A row of coordinates for each point. With `exact`, a file's 0.1 is a tenth, and not the float next to it."""
    table = _split_at_spaces(open_table(source, sheet=sheet, progress=progress))
    naming, chosen = _roles(table, columns, bits=False)
    series = table.collect([*naming, *chosen]).get_columns()
    values = np.column_stack(
        [_coordinate(table, column, exact and _is_file(source)) for column in series[len(naming) :]]
    )
    return Rows(values, _row_names(source, series[: len(naming)], len(values)), chosen, _notes(table, naming, chosen))


def _coordinate(table: Table, column: pl.Series, exact: bool) -> Points:
    if column.dtype == pl.String and column.str.to_lowercase().is_in(["true", "false"]).all():
        column = column.str.to_lowercase() == "true"
    try:
        values = table.numbers(column)
    except InputError as error:
        raise InputError(f"{error} If it is not a coordinate, choose the columns with --column.") from None
    if not (finite := np.isfinite(values)).all():
        raise InputError(
            f"Row {finite.argmin() + 1:,} of column {listed([column.name])} in {table.name} is empty or not finite. "
            "Fill it in, or remove the row."
        )
    texts = column.cast(pl.String)
    may_merge = not column.dtype.is_float() and texts.str.contains(_MAY_ROUND_ALIKE).any()
    if exact or (may_merge and len(np.unique(values)) < texts.n_unique()):
        return np.array([_as_written(text, value) for text, value in zip(texts, values.tolist(), strict=True)])
    return values


def _as_written(text: str, value: float) -> Decimal:
    """All the digits in `text` if it is a plain number, and otherwise the shortest decimal that reads as `value`."""
    try:
        written = Decimal(text.strip().replace(",", "."))
    except InvalidOperation:
        return Decimal(repr(value))
    return written if float(written) == value else Decimal(repr(value))


def _split_at_spaces(table: Table) -> Table:
    """A matrix with spaces between its numbers, as NumPy saves one, arrives as a single column."""
    first = [str(row[0]).split() for row in table.head().head(1).rows() if len(row) == 1]
    if not (first and len(first[0]) > 1 and all(map(is_number, first[0]))):
        return table
    lines, names = table.collect().to_series().fill_null(""), table.columns[0].removeprefix("#").split()
    if table.headerless or all(map(is_number, names)):
        lines = lines if table.headerless else pl.concat([pl.Series([table.columns[0]]), lines])
        names = [f"column_{place + 1}" for place in range(len(first[0]))]
    cells = lines.str.extract_all(r"\S+")
    if len(set(names)) < len(names) or (cells.list.len() != len(names)).any():
        raise InputError(f"{table.name} has spaces between its cells, but its rows do not line up. Save it as CSV.")
    split = open_table({name: cells.list.get(place) for place, name in enumerate(names)})
    split.name, split.notes = table.name, table.notes
    return split


def _roles(table: Table, asked: Sequence[str] | None, *, bits: bool) -> tuple[list[str], list[str]]:
    """The column that names the rows, if there is one, and the columns of values."""
    head = table.head()
    if head.is_empty():
        raise InputError(f"{table.name} has no rows. Give one for each point.")
    if asked is None:
        spacers = [name for name in table.columns if _UNNAMED.fullmatch(name) and not head[name].count()]
        if spacers:
            table.notes.append(f"Left out {listed(spacers)}, with no name and no values at the top.")
        chosen = [name for name in table.columns if name not in spacers]
        naming = _naming_columns(table, chosen, bits)
    else:
        chosen = table.select(asked)
        by_name = {folded(name) for name in asked}
        naming = _naming_columns(table, [name for name in table.columns if folded(name) not in by_name], bits)
    chosen = [name for name in chosen if name not in naming]
    if not chosen and naming and not bits and not _is_words(head[naming[-1]]):
        chosen = [naming.pop()]  # points on the line, whatever their column is called
    if not chosen:
        raise InputError(f"{table.name} has only the names of its rows ({listed(naming)}). Add columns of values.")
    return sorted(naming, key=lambda name: name in table.index_columns)[:1], chosen


def _naming_columns(table: Table, free: list[str], bits: bool) -> list[str]:
    """Those that are called so; or else the first column, or the only one with words, if it holds names."""
    head = table.head()
    called = [name for name in free if folded(name) in _NAMING or folded(name).endswith("_id")]
    called = [name for name in called if head[name].n_unique() == head.height or _is_words(head[name])]
    if naming := [name for name in free if name in called or name in table.index_columns]:
        return naming
    top = head.row(0, named=True)
    worded = [name for name in free if isinstance(top[name], str) and _is_word(top[name])]
    return [name for name in (worded if len(worded) == 1 else free[:1]) if _looks_like_names(head[name], bits)]


def _is_word(cell: str) -> bool:
    return not (is_number(key := loose_key(cell)) or key in _VALUES)


def _is_words(column: pl.Series) -> bool:
    return all(map(_is_word, as_text(column).drop_nulls()))


def _looks_like_names(column: pl.Series, bits: bool) -> bool:
    """Words; or, beside bits, whole numbers that count the rows."""
    texts = as_name(column)
    if texts.has_nulls():
        return False
    if (
        bits
        and len(texts) > 2
        and texts.n_unique() == len(texts)
        and (numbers := texts.cast(pl.Int64, strict=False)).count()
    ):
        return len(texts) > 3 or numbers.to_list() in ([0, 1, 2], [1, 2, 3])
    return _is_words(column) and 2 * texts.n_unique() > len(texts)


def _row_names(source: Any, parts: list[pl.Series], rows: int) -> Sequence[Hashable]:
    if not parts:
        if hasattr(getattr(source, "index", None), "tolist"):
            return list(source.index.tolist())
        return range(1, rows + 1) if _is_file(source) else range(rows)
    names = as_name(pl.concat(parts)).fill_null("").to_list()
    uses = Counter(names)
    return [name if name and uses[name] == 1 else f"{name} (row {row})".strip() for row, name in enumerate(names, 1)]


def _notes(table: Table, naming: list[str], chosen: list[str]) -> tuple[str, ...]:
    notes = list(table.notes)
    if naming and naming[0] not in table.index_columns and not _is_words(table.head()[naming[0]]):
        notes.append(f"The column {listed(naming)} was read as the names of the rows.")
    if labels := [name for name in chosen if folded(name) in _LABELS]:
        notes.append(f"The column {listed(labels)} was used like the others. To leave it out, use --column.")
    return tuple(notes)


def _is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)
