"""Rows that recur although they are too unusual to. Independent draws repeat rows too, but only likely ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._printing import counted
from pacwise.bounds import Floats, Mask

_MOST_COLUMNS = 200  # enough to show that a row is unusual
_UNUSUAL = 0.1  # twins that a row would have by chance, if the columns were independent within its class
_SHARE = 0.15  # of the unusual rows that recur. Oversampling from 45% to 55% of the rows gives 20%
_SHARE_IF_BALANCED = 0.02  # where the classes are exactly as large as each other, as oversampling leaves them
_FEWEST = 5


@dataclass(frozen=True)
class UnusualRows:
    """One entry for each distinct row that is unusual.

    Attributes:
        has_own_value: Whether some cell of it is in no other distinct row.
        share: How many of a class's unusual rows must recur to be a sign.
        keep_their_label: Whether rows with equal cells seldom differ in their label.
    """

    labels: NDArray[np.integer]
    recurs: Mask
    has_own_value: Mask
    share: float
    keep_their_label: bool

    @classmethod
    def of(
        cls, frame: pl.DataFrame, labels: NDArray[np.integer], clusters: NDArray[np.integer] | None = None
    ) -> Self | None:
        """None if hardly any row recurs. Copies within a cluster count once."""
        # A column that never repeats is an id, which may have been given after the copying.
        cells = pl.DataFrame(
            [column for column in frame if not column.dtype.is_nested() and column.n_unique() < frame.height]
        )
        if cells.width < 2:
            return None
        rows = pl.DataFrame({"key": cells.hash_rows(), "label": labels}).with_row_index("first")
        if clusters is not None:
            rows = rows.with_columns(cluster=clusters).unique(["key", "label", "cluster"])
        distinct = rows.group_by("key", "label").agg(pl.min("first"), copies=pl.len()).sort("first")
        recurs, own = distinct["copies"].to_numpy() > 1, distinct["label"].to_numpy()
        if recurs.sum() < _FEWEST:
            return None
        twins, has_own_value = _chance_twins(cells[distinct["first"], :_MOST_COLUMNS], own)
        unusual = twins < _UNUSUAL
        return cls(
            labels=own[unusual],
            recurs=recurs[unusual],
            has_own_value=has_own_value[unusual],
            share=_SHARE_IF_BALANCED if np.ptp(np.bincount(labels)) == 0 else _SHARE,
            keep_their_label=bool(distinct["key"].is_duplicated().sum() <= 0.1 * recurs.sum()),
        )

    def copied_class(self) -> tuple[int, str] | None:
        """The first class whose unusual rows recur far more than the others' do, and in words how many."""
        for label in np.flatnonzero(np.bincount(self.labels[self.recurs]) >= _FEWEST):
            inside, outside = self.recurs[self.labels == label], self.recurs[self.labels != label]
            if _are_many(inside, self.share) and _recur_far_more(inside, outside):
                return int(label), _how_many(inside)
        return None

    def copied_throughout(self) -> str | None:
        """Rows that share their features but not their label are different examples, such as the people of one town."""
        measured = self.recurs[self.has_own_value]
        return _how_many(measured) if self.keep_their_label and _are_many(measured, _SHARE) else None


def _chance_twins(distinct: pl.DataFrame, labels: NDArray[np.integer]) -> tuple[Floats, Mask]:
    """For each distinct row: the twins that chance would give it, and whether it has a value that no other row has."""
    sizes = np.bincount(labels)[labels]
    log_twins, has_own_value = np.log(sizes), np.zeros(labels.size, dtype=bool)
    for column in distinct:
        alike = pl.DataFrame({"value": column, "label": labels}).select(pl.len().over("value", "label"))
        log_twins += np.log(alike.to_series().to_numpy() / sizes)
        has_own_value |= column.is_unique().to_numpy()
    return np.exp(log_twins), has_own_value


def _are_many(recurs: Mask, share: float) -> bool:
    return bool(recurs.sum() >= max(_FEWEST, share * recurs.size))


def _recur_far_more(inside: Mask, outside: Mask) -> bool:
    return bool(outside.size >= _FEWEST and inside.mean() > 4 * (outside.sum() + 1) / outside.size)


def _how_many(recurs: Mask) -> str:
    return f"{recurs.sum():,} of the {counted(recurs.size, 'row')} that are too unusual to recur by chance do recur"
