"""Rows become counts. Tables are streamed through Polars here; `_engines` asks other engines the same questions.

Cells are grouped as they are, and only the few distinct values are turned into text and matched afterwards, so that
every source treats nulls, NaN and 1 against 1.0 alike.
"""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.bounds import GRID, Floats, cell_of
from pacwise.observations._tally._codes import Coded, Coder, count_combinations, with_shared_codes
from pacwise.observations._tally._totals import Totals
from pacwise.tables import Table, as_text, is_plain, one_ahead

MAX_CLASSES = 1_000_000
FINE = 2**24  # steps within a cell of the grid. Sums of whole steps do not depend on the order of the rows.

Keys = Mapping[str, str]  # the columns that play the roles "label", "group" and "cluster", where there are any


@dataclass(frozen=True)
class Tally:
    """Counts of rows, with a text column for each role in the keys.

    Attributes:
        rows: The `count` of each combination of keys.
        cells: The same for each `column` (its position among those asked for) and what it holds. That is a `value`,
            with the rows that spell it exactly as the label left out; or for losses a `cell` of the grid (null for a
            missing loss) and the sum of the `steps` above the cell's lower end.
        crowded: The positions of the columns that held too many distinct values, and were left out.
    """

    rows: pl.DataFrame
    cells: pl.DataFrame
    crowded: frozenset[int] = frozenset()


@functools.singledispatch
def tally_values(table: Table, keys: Keys, columns: Sequence[str], most: int = MAX_CLASSES) -> Tally:
    """Count the values of `columns`. One with over `most` distinct values unlike the label is left out."""
    rows, cells = Totals.of_rows(keys), Totals.of_cells(keys, losses=False)
    crowded: set[int] = set()
    coders: dict[object, Coder] = defaultdict(Coder)
    batches = table.batches([*keys.values(), *columns])
    if table.has_coded_text and "label" in keys:
        batches = one_ahead(with_shared_codes(batches, [keys["label"], *columns]))
    for batch in batches:
        known = {role: coders[role](batch[name]) for role, name in keys.items()}
        if rows.add(count_combinations(known) if known else pl.DataFrame({"count": [batch.height]})):
            refuse_too_many_classes(rows.coded(), keys)
        by_type: dict[pl.DataType, dict[int, pl.Series]] = defaultdict(dict)
        for position, name in enumerate(columns):
            if position not in crowded:
                values = batch[name]
                by_type[values.dtype][position] = values
        label = batch[keys["label"]] if "label" in keys else None
        for kind, alike in by_type.items():
            if cells.add(_count_unlike(alike, known, label, coders[kind])):
                cells.drop(crowded := crowded | crowded_columns(cells.coded(), most))
    return finished(rows, cells, keys, most, crowded)


def finished(rows: Totals, cells: Totals, keys: Keys, most: int, crowded: set[int]) -> Tally:
    refuse_too_many_classes(rows.coded(), keys)
    cells.drop(crowded := crowded | crowded_columns(cells.coded(), most))
    return Tally(rows.total(), _differing(cells.total()), frozenset(crowded))


def _differing(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.filter(pl.col("value").ne_missing(pl.col("label"))) if "label" in cells else cells


def crowded_columns(cells: pl.DataFrame, most: int) -> set[int]:
    if cells.height <= most or cells["value"].n_unique() <= most:
        return set()
    texts = cells.select("column", pl.col("^(label|value)$").cast(pl.String))
    distinct = _differing(texts).group_by("column").agg(pl.col("value").n_unique())
    return set(distinct.filter(pl.col("value") > most)["column"])


def refuse_too_many_classes(rows: pl.DataFrame, keys: Keys) -> None:
    if "label" in keys and rows.height > MAX_CLASSES and rows["label"].n_unique() > MAX_CLASSES:
        raise InputError(
            f"The column {listed([keys['label']])} holds over {MAX_CLASSES:,} different labels, which is the limit. "
            "Check --label, or add a right/wrong column and give it with --correct."
        )


def _count_unlike(
    columns: dict[int, pl.Series], known: dict[str, Coded], label: pl.Series | None, coder: Coder
) -> pl.DataFrame:
    """Count columns of one type in one go. Most predictions are right, and comparing is far quicker than counting."""
    values, codes = list(columns.values()), {role: [column.codes] * len(columns) for role, column in known.items()}
    if label is not None and is_plain(values[0].dtype) and _comparable(values[0], label):
        unlike = [
            cells.ne_missing(label) if cells.has_nulls() or label.has_nulls() else cells != label for cells in values
        ]
        values = [cells.filter(mask) for cells, mask in zip(values, unlike, strict=True)]
        codes = {role: [column.codes.filter(mask) for mask in unlike] for role, column in known.items()}
    places = np.repeat(np.arange(len(columns), dtype=np.uint32), [cells.len() for cells in values])
    return count_combinations(
        {
            "column": Coded(pl.Series(places), pl.Series(list(columns))),
            **{role: Coded(pl.concat(parts), known[role].values) for role, parts in codes.items()},
            "value": coder(pl.concat(values)),
        }
    )


def _comparable(values: pl.Series, label: pl.Series) -> bool:
    """Whether cells that compare equal are sure to have the same text."""
    return values.dtype == label.dtype or (label.dtype.is_integer() and values.dtype.is_integer())


@functools.singledispatch
def tally_losses(table: Table, keys: Keys, columns: Sequence[str], loss_range: tuple[float, float]) -> Tally:
    """Count the losses of `columns` on the grid."""
    rows, cells = Totals.of_rows(keys), Totals.of_cells(keys, losses=True)
    coders: dict[str, Coder] = defaultdict(Coder)
    for batch in table.batches([*keys.values(), *columns]):
        known = {role: coders[role](batch[name]) for role, name in keys.items()}
        rows.add(count_combinations(known) if known else pl.DataFrame({"count": [batch.height]}))
        for position, name in enumerate(columns):
            losses = scaled_losses(table, batch[name], loss_range)
            missing, losses = np.isnan(losses), np.nan_to_num(losses)
            cell = pl.Series("cell", cell_of(losses)).set(pl.Series(missing), None)
            steps = pl.Series("steps", np.floor(np.modf(losses * GRID)[0] * FINE + 0.5).astype(np.int64))
            frame = pl.DataFrame([*(column.codes.alias(role) for role, column in known.items()), cell, steps])
            counts = frame.group_by(*keys, "cell").agg(pl.sum("steps"), count=pl.len().cast(pl.Int64))
            names = (as_text(column.values).gather(counts[role]).alias(role) for role, column in known.items())
            cells.add(counts.with_columns(*names, column=position))
    return Tally(rows.total(), cells.total())


def scaled_losses(table: Table, cells: pl.Series, loss_range: tuple[float, float]) -> Floats:
    """Losses mapped onto [0, 1]; NaN for a missing one."""
    (low, high), losses = loss_range, table.numbers(cells)
    for loss in losses[(losses < low) | (losses > high)][:1]:
        raise outside_range(cells.name, loss, loss_range)
    return (losses - low) / (high - low)


def outside_range(column: str, loss: float, loss_range: tuple[float, float]) -> InputError:
    return InputError(
        f"The column {listed([column])} holds {float(loss)!r}, outside the range {loss_range[0]:g} to "
        f"{loss_range[1]:g}. Give --range LO HI: the least and greatest value that is possible, not just those seen."
    )
