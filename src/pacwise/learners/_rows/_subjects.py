"""The sign of several rows for each subject, in a table with no id: what a subject is like recurs with its label."""

import itertools
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.models import Indices, Rows

_MOST_COLUMNS, _MOST_ROWS = 12, 20_000
_FEWEST_VALUES, _FEWEST_SUBJECTS = 15, 30


def unnamed_subjects(rows: Rows, labels: Indices) -> Iterator[Doubt]:
    """Two numbers, such as an age and a height, that come in far fewer pairs than when one is shuffled in its class."""
    order = np.random.default_rng(0).permutation(labels.size)[:_MOST_ROWS]
    numeric = (pl.Series(name, own.numbers[order]) for name, own in rows.columns.items() if own.holds_numbers)
    recurring = (cells for cells in numeric if _FEWEST_VALUES <= cells.n_unique() <= order.size / 3)
    own_labels = labels[order]
    shuffle = np.empty(order.size, np.intp)
    shuffle[np.argsort(own_labels, kind="stable")] = np.lexsort((order, own_labels))
    for one, other in itertools.combinations(itertools.islice(recurring, _MOST_COLUMNS), 2):
        pairs = pl.DataFrame({"one": one, "other": other, "label": own_labels})
        if _name_subjects(pairs, pairs.with_columns(other=other.gather(shuffle)).n_unique()):
            text = (
                f"The values of {listed([one.name, other.name])} recur together, and with one label, as in several "
                "rows of one subject. A model is then scored on subjects that it was trained on. Add a column that "
                "names the subject, and give it to --cluster."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def _name_subjects(pairs: pl.DataFrame, by_chance: int) -> bool:
    distinct = pairs.unique(["one", "other"])
    if not _FEWEST_SUBJECTS <= distinct.height <= by_chance / 2 or pairs.n_unique() > 1.05 * distinct.height:
        return False
    # One measure may follow from the other, as a total does from a count, and a rule on either may give the label.
    for column in ("one", "other"):
        in_order = distinct.sort(column, "one", "other")["label"].to_numpy()
        if np.count_nonzero(np.diff(in_order)) < max(_FEWEST_VALUES, 0.6 * changes_by_chance(in_order)):
            return False
    return not abs(distinct.select(pl.corr("one", "other", method="spearman")).item()) > 0.8


def changes_by_chance(labels: Indices) -> float:
    """How often the class would change from one row to the next in a random order."""
    sizes = np.bincount(labels)
    return float(labels.size - sizes @ sizes / labels.size)
