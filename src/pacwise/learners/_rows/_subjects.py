"""The sign of several rows for each subject, in a table with no id: what a subject is like recurs with its label."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.models import Indices, Rows
from pacwise.tables import words

_MOST_COLUMNS, _MOST_ROWS = 12, 20_000
_FEWEST_VALUES, _FEWEST_SUBJECTS = 15, 30
_OF_A_PLACE = re.compile("(^|_)(lat|latitude|lon|lng|longitude)$")
_STEPS = 200  # of the grid, in each direction


def unnamed_subjects(rows: Rows, labels: Indices) -> Iterator[Doubt]:
    """Two numbers, such as an age and a height, that come in far fewer pairs than when one is shuffled in its class.

    Fine measurements, such as a place, vary a little within a subject. So they are rounded to a grid first.
    """
    order = np.random.default_rng(0).permutation(labels.size)[:_MOST_ROWS]
    numeric = [(name, own.numbers) for name, own in rows.columns.items() if own.holds_numbers]
    numeric.sort(key=lambda column: not _OF_A_PLACE.search(words(column[0])))

    def columns_with(fewest: float, most: float) -> Iterator[pl.Series]:
        sampled = (pl.Series(name, numbers[order]) for name, numbers in numeric)
        return itertools.islice((cells for cells in sampled if fewest <= cells.n_unique() <= most), _MOST_COLUMNS)

    recurring = columns_with(_FEWEST_VALUES, order.size / 3)
    rounded = map(_on_a_grid, columns_with(2 * _STEPS, order.size))
    own_labels = labels[order]
    shuffle = np.empty(order.size, np.intp)
    shuffle[np.argsort(own_labels, kind="stable")] = np.lexsort((order, own_labels))
    for columns in (recurring, rounded):
        for one, other in itertools.combinations(columns, 2):
            pairs = pl.DataFrame({"one": one, "other": other, "label": own_labels})
            by_chance = pairs.with_columns(other=other.gather(shuffle)).n_unique()
            if _name_subjects(pairs, by_chance, are_rounded=columns is rounded):
                yield _doubt([one.name, other.name])
                return


def _doubt(columns: list[str]) -> Doubt:
    return Doubt(
        assumption="independent-rows",
        text=f"The values of {listed(columns)} recur together, and with one label, as in several rows of one subject. "
        "A model is then scored on subjects that it was trained on. Give --cluster a column that names the subject; "
        "add one if there is none.",
    )


def _on_a_grid(cells: pl.Series) -> pl.Series:
    numbers = cells.to_numpy().clip(-1e100, 1e100)
    low, high = np.nanquantile(numbers, [0.01, 0.99])
    return pl.Series(cells.name, np.round(_STEPS * (numbers - low) / max(high - low, 1e-100)))


def _name_subjects(pairs: pl.DataFrame, by_chance: int, *, are_rounded: bool) -> bool:
    distinct = pairs.unique(["one", "other"], keep="first", maintain_order=True)
    if not _FEWEST_SUBJECTS <= distinct.height <= by_chance / 2:
        return False
    strays_by_chance = _strays(pairs.with_columns(pl.col("label").shuffle(seed=0)))
    if strays_by_chance < max(_FEWEST_SUBJECTS, 8 * _strays(pairs)):
        return False
    if are_rounded:  # a subject that lies across a line of the grid counts once
        for across, down in ((1, -1), (1, 0), (1, 1), (0, 1)):
            neighbours = pairs.select(pl.col("one") + across, pl.col("other") + down)
            distinct = distinct.join(neighbours, on=["one", "other"], how="anti")
    # One measure may follow from the other, as a total does from a count, and a rule on either may give the label.
    for column in ("one", "other"):
        in_order = distinct.sort(column, "one", "other")["label"].to_numpy()
        if np.count_nonzero(np.diff(in_order)) < max(_FEWEST_VALUES, 0.6 * changes_by_chance(in_order)):
            return False
    return not abs(distinct.select(pl.corr("one", "other", method="spearman")).item()) > 0.8


def _strays(pairs: pl.DataFrame) -> int:
    """The rows that have another label than most rows with their two values."""
    counts = pairs.group_by("one", "other", "label").len()
    return pairs.height - int(counts.group_by("one", "other").agg(pl.max("len"))["len"].sum())


def changes_by_chance(labels: Indices) -> float:
    """How often the class would change from one row to the next in a random order."""
    sizes = np.bincount(labels)
    return float(labels.size - sizes @ sizes / labels.size)
