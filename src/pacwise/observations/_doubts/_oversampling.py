"""The sign that one class was oversampled: its scores recur, far apart, while those of another class do not."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.bounds import Floats
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._key_samples import spread_rows
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.tables import as_text

_FEWEST_COPIED, _FEWEST_OTHERS = 10, 50


def oversampled_class(roles: Roles) -> Iterator[Doubt]:
    label, head = roles.label, roles.table.head()
    if label is None or label in roles.results or roles.settings.cluster is not None:
        return
    scores = [*([] if roles.settings.prediction else roles.results), *filter(names.is_score, roles.unused)][:1]
    if not scores or head[label].n_unique() > FEW_VALUES:
        return
    # The first rows clear most tables, unless they are sorted by class.
    if head[label].n_unique() > 1 and not head[scores[0]].drop_nulls().is_duplicated().any():
        return
    rows = spread_rows(roles.table, [label, *scores])
    if (numbers := roles.table.try_numbers(rows[scores[0]])) is None:
        return
    frame = (
        pl.DataFrame({"label": as_text(rows[label]), "score": numbers}).drop_nulls().filter(pl.col("score").is_finite())
    )
    by_class = {
        name: own["score"].to_numpy() for (name,), own in frame.sort("label").group_by("label", maintain_order=True)
    }
    control = max((own for own in by_class.values() if np.unique(own).size > 0.98 * own.size), key=len, default=None)
    for name, own in by_class.items():
        if control is not None and control.size >= _FEWEST_OTHERS and _are_copies(own, control):
            text = (
                f"In the class {listed([name])}, {own.size:,} rows have only {np.unique(own).size:,} values of "
                f"{listed(scores)}, while the others' hardly recur, as after oversampling. Give the rows as they "
                "were drawn."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def _are_copies(scores: Floats, control: Floats) -> bool:
    """Scores that were rounded recur too, but then they stand only a step of the rounding apart."""
    values, counts = np.unique(scores, return_counts=True)
    copied = values[counts > 1]
    if copied.size < max(_FEWEST_COPIED, values.size / 4):
        return False
    step = np.diff(np.unique(np.concatenate([values, control]))).min()
    return bool(np.median(np.diff(copied)) > max(20 * step, 1e-5 * np.abs(copied).max()))
