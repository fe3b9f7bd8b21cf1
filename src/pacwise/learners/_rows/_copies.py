"""Signs that rows were copied before learning. A copy in the training part gives the answer to its scored twin.

Independent draws repeat rows too, but only likely ones. So only rows that are too unusual to recur by chance count.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.learners._rows._made_up import made_up_rows
from pacwise.learners._rows._subjects import unnamed_subjects
from pacwise.models import Flags, Floats, Indices, Rows

_MOST_COLUMNS = 200  # enough to show that a row is unusual
_UNUSUAL = 0.1  # twins that a row would have by chance, if the columns were independent within its class
_SHARE = 0.15  # of the unusual rows that recur. Oversampling from 45% to 55% of the rows gives 20%
_SHARE_IF_BALANCED = 0.02  # where the classes are exactly as large as each other, as oversampling leaves them
_FEWEST, _MANY_CLUSTERS = 5, 10


def copy_doubts(
    frame: pl.DataFrame, rows: Rows, labels: Indices, clusters: Indices | None, classes: Sequence[str]
) -> list[Doubt]:
    """About exact copies, or else altered ones or those of one subject. Clusters are taken to keep those together."""
    exact = list(_copied_rows(frame, labels, clusters, classes))
    if exact or clusters is not None:
        return exact or list(_class_in_one_cluster(labels, clusters, classes))
    return list(made_up_rows(rows, labels, classes)) or list(unnamed_subjects(rows, labels))


def _class_in_one_cluster(labels: Indices, clusters: Indices | None, classes: Sequence[str]) -> Iterator[Doubt]:
    """A value such as 'none' or 99991231 would count once, so a model could get that whole class wrong and pass."""
    if clusters is None:
        return
    names, sizes = np.unique(clusters, return_counts=True)
    largest = names[sizes.argmax()]
    inside, everywhere = (np.bincount(own, minlength=len(classes)) for own in (labels[clusters == largest], labels))
    place = int(inside.argmax())
    if names.size >= _MANY_CLUSTERS and inside[place] >= max(20 * np.median(sizes), everywhere[place] / 2):
        yield Doubt(
            assumption="independent-rows",
            text=f"One cluster has most rows of the class {listed([classes[place]])}, but counts as one of "
            f"{names.size:,}. If its value stands for many, as 'none' or 'N/A' does, give each its own value.",
        )


def _copied_rows(
    frame: pl.DataFrame, labels: Indices, clusters: Indices | None, classes: Sequence[str]
) -> Iterator[Doubt]:
    # A column that never repeats is an id, which may have been given after the copying.
    cells = pl.DataFrame(
        [column for column in frame if not column.dtype.is_nested() and column.n_unique() < frame.height]
    )
    if cells.width < 2:
        return
    rows = pl.DataFrame({"key": cells.hash_rows(), "label": labels}).with_row_index("first")
    if clusters is not None:  # copies within a cluster stay on one side of a split
        rows = rows.with_columns(cluster=clusters).unique(["key", "label", "cluster"])
    distinct = rows.group_by("key", "label").agg(pl.min("first"), copies=pl.len()).sort("first")
    recurs, own = distinct["copies"].to_numpy() > 1, distinct["label"].to_numpy()
    if recurs.sum() < _FEWEST:
        return
    twins, has_own_value = _chance_twins(cells[distinct["first"], :_MOST_COLUMNS], own)
    unusual = twins < _UNUSUAL
    share = _SHARE_IF_BALANCED if np.ptp(np.bincount(labels)) == 0 else _SHARE
    for place, name in enumerate(classes):
        inside, outside = recurs[unusual & (own == place)], recurs[unusual & (own != place)]
        if _are_many(inside, share) and _recur_far_more(inside, outside):
            yield _doubt(f"In the class {listed([name])}, {_how_many(inside)}, as after oversampling.")
            return
    # Rows that share their features but not their label are different examples, such as the people of one town.
    keep_their_label = distinct["key"].is_duplicated().sum() <= 0.1 * recurs.sum()
    if keep_their_label and _are_many(measured := recurs[unusual & has_own_value], _SHARE):
        yield _doubt(f"In this table, {_how_many(measured)}, as after resampling or pasting twice.")


def _chance_twins(distinct: pl.DataFrame, labels: Indices) -> tuple[Floats, Flags]:
    """For each distinct row: the twins that chance would give it, and whether it has a value that no other row has."""
    sizes = np.bincount(labels)[labels]
    log_twins, has_own_value = np.log(sizes), np.zeros(labels.size, dtype=bool)
    for column in distinct:
        alike = pl.DataFrame({"value": column, "label": labels}).select(pl.len().over("value", "label"))
        log_twins += np.log(alike.to_series().to_numpy() / sizes)
        has_own_value |= column.is_unique().to_numpy()
    return np.exp(log_twins), has_own_value


def _are_many(recurs: Flags, share: float) -> bool:
    return bool(recurs.sum() >= max(_FEWEST, share * recurs.size))


def _recur_far_more(inside: Flags, outside: Flags) -> bool:
    return bool(outside.size >= _FEWEST and inside.mean() > 4 * (outside.sum() + 1) / outside.size)


def _how_many(recurs: Flags) -> str:
    return f"{recurs.sum():,} of the {counted(recurs.size, 'row')} that are too unusual to recur by chance do recur"


def _doubt(evidence: str) -> Doubt:
    cure = (
        "A model is then scored on rows that it was trained on. Give the rows as they were drawn (for a rare class, "
        "ask for recall or f1), or give --cluster with a column that names the original."
    )
    return Doubt(assumption="independent-rows", text=f"{evidence} {cure}")
