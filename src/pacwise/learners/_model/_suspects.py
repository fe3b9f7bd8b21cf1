"""Columns that deserve a second look. They are only pointed out: dropping one would be a choice made on the rows."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.learners._rows._examples import Examples
from pacwise.models import Column, Indices, Rows
from pacwise.observations import is_id, usual_labels
from pacwise.tables import as_text, is_plain, words

_SAMPLE = 4000
# A date or a time, or a number with a currency or a short unit.
_QUANTITY = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d\d?:\d\d.*|-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+ ?[^\d\s]{1,3}"
)
_LIKE_EMPTY = r"(?i)^\s*(n/?a|not[ _]applicable|none|null|-+)\s*$"
_OF_A_VARIABLE = re.compile(r"[a-z]|[a-z]*_?\d+")
_CODE = re.compile("[A-Z]{2,5}")
_ENOUGH = 10  # with fewer rows outside the commonest class, any column may fit by chance


def suspect_notes(examples: Examples) -> Iterator[str]:
    order = np.random.default_rng(0).permutation(examples.rows.count)
    sample = examples.take(order[:_SAMPLE])
    columns = sample.rows.columns
    if quantities := [name for name, column in columns.items() if _is_like_a_quantity(column)]:
        yield (
            f"{_columns(quantities, 'seem')} to hold dates or amounts, which are read as categories with no order. "
            "To let a model use thresholds, give plain numbers."
        )
    if ids := [name for name, column in columns.items() if name not in quantities and _is_like_an_id(name, column)]:
        yield (
            f"{_columns(ids, 'look')} like an id. An id says nothing about new rows, and in a sorted file it can "
            "give the label away: leave it out with --id or --ignore."
        )
    if coded := [name for name, column in columns.items() if _has_na_among_codes(column)]:
        yield (
            f"{_columns(coded, 'hold')} 'NA' among codes like it, and that is read as missing. If it is a code, as "
            "for North America, spell it out."
        )
    baseline_mistakes = sample.labels.size - np.bincount(sample.labels).max()
    most = baseline_mistakes / 100
    leaks = (name for name, column in columns.items() if _fewest_mistakes(column, sample.labels) <= most)
    if baseline_mistakes >= _ENOUGH and (names := list(leaks)):
        yield (
            f"{_columns(names, 'seem')} to give the label away. If that will not be known when a prediction is needed, "
            "leave it out with --ignore."
        )


def filled_for_one_class(cells: pl.DataFrame, labels: Indices, classes: Sequence[str]) -> Iterator[Doubt]:
    """A column such as 'churn_reason' is filled in after the outcome, so new rows will not have it."""
    for column in cells:
        is_filled = (~as_text(column).str.contains(_LIKE_EMPTY)).fill_null(False).to_numpy()
        if not _ENOUGH <= is_filled.sum() <= is_filled.size - _ENOUGH:
            continue
        is_own = labels == (place := int(np.bincount(labels[is_filled]).argmax()))
        if (~is_own).sum() >= _ENOUGH and is_filled[is_own].mean() >= 0.8 and is_filled[~is_own].mean() <= 0.02:
            text = (
                f"{listed([column.name])} is filled in most rows of the class {listed([classes[place]])}, and in "
                "hardly any other. If it is filled in after the outcome, new rows will not have it: leave it out "
                "with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def recoded_labels(cells: pl.DataFrame, label: str, labels: Indices) -> Iterator[Doubt]:
    """A column such as 'diagnosis_encoded' or 'refunded' has one value for each class.

    Alone, or under a name such as 'x3', it is rather the concept of an exercise.
    """
    classes = np.unique(labels).size
    for column in cells:
        is_named = f"_{words(label)}_" in f"_{words(column.name)}_" or usual_labels([column.name])
        is_suspect = is_named or (cells.width > 1 and not _OF_A_VARIABLE.fullmatch(words(column.name)))
        if not (is_suspect and is_plain(column.dtype) and 1 < column.n_unique() == classes <= labels.size / _ENOUGH):
            continue
        if pl.DataFrame({"value": column, "label": labels}).n_unique() == classes:
            text = (
                f"{listed([column.name])} is {listed([label])} in another spelling, which new rows will not have. "
                "Leave it out with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def means_of_the_label(rows: Rows, label: str, labels: Indices) -> Iterator[Doubt]:
    """A column such as 'zip_churn_mean' is 0 in one class and 1 in another, since it averages each row's own label."""
    for name, column in rows.columns.items():
        if not (column.holds_numbers and re.search(f"(^|_)({re.escape(words(label))}|target|te)(_|$)", words(name))):
            continue
        low, high = (labels[column.numbers == end] for end in (0, 1))
        if min(low.size, high.size) < _ENOUGH or not labels.size / 4 <= low.size + high.size < labels.size:
            continue
        if np.unique(low).size == np.unique(high).size == 1 and low[0] != high[0]:
            text = (
                f"{listed([name])} seems to be a mean of {listed([label])} that includes each row's own, which new "
                "rows will not have. Leave it out with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def ids_sorted_by_class(rows: Rows, labels: Indices) -> Iterator[Doubt]:
    """A number that counts the rows of a table that was sorted by class gives the label away, for these rows only."""
    baseline_mistakes = labels.size - np.bincount(labels).max()
    if baseline_mistakes < _ENOUGH:
        return
    for name, column in rows.columns.items():
        is_named = is_id(name) or words(name) == "level_0"
        is_counter = column.holds_numbers and (is_named or (len(rows.columns) > 1 and _counts_on(column)))
        if is_counter and _is_like_an_id(name, column) and _come_in_runs(labels[np.argsort(column.numbers)]):
            text = f"{listed([name])} only numbers the rows, class by class. Leave it out with --ignore."
            yield Doubt(assumption="random-sample", text=text)
            return


def _come_in_runs(labels: Indices) -> bool:
    """Whether the class changes under a tenth as often as in random order, beyond the changes that must happen."""
    sizes = np.bincount(labels)
    by_chance, fewest = labels.size - sizes @ sizes / labels.size, np.count_nonzero(sizes) - 1
    return bool(10 * (np.count_nonzero(np.diff(labels)) - fewest) < by_chance - fewest)


def _counts_on(column: Column) -> bool:
    """As the numbers of rows do: they lie so close that fifteen would repeat by chance, or rise from row to row."""
    size = column.numbers.size
    return bool(np.ptp(column.numbers) <= max(2 * size, size**2 / 30) or (np.diff(column.numbers) > 0).all())


def _columns(names: list[str], verb: str) -> str:
    return f"The column {listed(names)} {verb}s" if len(names) == 1 else f"The columns {listed(names)} each {verb}"


def _is_like_a_quantity(column: Column) -> bool:
    texts = [] if column.holds_numbers else column.categories[1]
    return sum(_QUANTITY.fullmatch(text) is not None for text in texts) > max(_ENOUGH, 0.8 * len(texts))


def _has_na_among_codes(column: Column) -> bool:
    others = [] if column.holds_numbers else list(filter(None, column.categories[1]))
    return bool(others) and all(map(_CODE.fullmatch, others)) and column.has_cell("NA")


def _is_like_an_id(name: str, column: Column) -> bool:
    if not column.holds_numbers:
        codes, texts = column.categories
        return len(texts) >= max(_ENOUGH, codes.size * (0.5 if is_id(name) else 0.95))
    values = column.numbers
    distinct = np.unique(values)
    if is_id(name):
        return bool(distinct.size >= values.size / 2)
    if distinct.size < max(values.size, 2 * _ENOUGH) or (distinct % 1 != 0).any():
        return False
    # Whole numbers that never repeat, though in so narrow a range they would by chance.
    return bool(distinct[-1] - distinct[0] < values.size**2 / 10)


def _fewest_mistakes(column: Column, labels: Indices) -> float:
    """Of a table from this column's values to classes or, for two classes, of one threshold on it."""
    codes = np.unique(column.numbers, return_inverse=True)[1] if column.holds_numbers else column.categories[0]
    counts = np.zeros((codes.max() + 1, labels.max() + 1))
    np.add.at(counts, (codes, labels), 1)
    mistakes = [labels.size - counts.max(axis=1).sum() if len(counts) <= labels.size / 10 else np.inf]
    if column.holds_numbers and counts.shape[1] == 2:
        if_above = counts[:, 0].sum() + np.cumsum(counts[:, 1] - counts[:, 0])
        mistakes += [if_above.min(), labels.size - if_above.max()]
    return float(min(mistakes))
