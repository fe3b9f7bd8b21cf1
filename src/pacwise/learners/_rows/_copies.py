"""Signs that rows were copied before learning. A copy in the training part gives the answer to its scored twin."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.learners._rows._made_up import made_up_rows
from pacwise.learners._rows._subjects import unnamed_subjects
from pacwise.models import Indices, Rows
from pacwise.observations import UnusualRows

_MANY_CLUSTERS = 10


def copy_doubts(
    frame: pl.DataFrame, rows: Rows, labels: Indices, clusters: Indices | None, classes: Sequence[str]
) -> list[Doubt]:
    """About exact copies, or else altered ones or those of one subject. Those within one cluster do no harm."""
    if found := [*_copied_rows(frame, labels, clusters, classes), *_class_in_one_cluster(labels, clusters, classes)]:
        return found[:1]
    if clusters is not None:
        firsts = np.sort(np.unique(clusters, return_index=True)[1])
        rows, labels = rows.take(firsts), labels[firsts]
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
    if (unusual := UnusualRows.of(frame, labels, clusters)) is None:
        return
    if copied := unusual.copied_class():
        yield _doubt(f"In the class {listed([classes[copied[0]]])}, {copied[1]}, as after oversampling.")
    elif seen := unusual.copied_throughout():
        yield _doubt(f"In this table, {seen}, as after resampling or pasting twice.")


def _doubt(evidence: str) -> Doubt:
    cure = (
        "A model is then scored on rows that it was trained on. Give the rows as they were drawn (for a rare class, "
        "ask for recall or f1), or give --cluster with a column that names the original."
    )
    return Doubt(assumption="independent-rows", text=f"{evidence} {cure}")
