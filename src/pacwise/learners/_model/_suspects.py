"""Columns that deserve a second look. They are only pointed out: dropping one would be a choice made on the rows."""

import re
from collections.abc import Iterator

import numpy as np

from pacwise._printing import listed
from pacwise.learners._rows._examples import Examples
from pacwise.models import Column, Indices
from pacwise.observations import is_id

_SAMPLE = 4000
# A date or a time, or a number with a currency or a short unit.
_QUANTITY = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d\d?:\d\d.*|-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+ ?[^\d\s_-]{1,3}"
)
_CODE = re.compile("[A-Z]{2,5}")
ENOUGH = 10  # with fewer rows outside the commonest class, any column may fit by chance


def suspect_notes(examples: Examples) -> Iterator[str]:
    order = np.random.default_rng(0).permutation(examples.rows.count)
    sample = examples.take(order[:_SAMPLE])
    columns = sample.rows.columns
    if quantities := [name for name, column in columns.items() if _is_like_a_quantity(column)]:
        yield (
            f"{_columns(quantities, 'seem')} to hold dates or amounts, which are read as categories with no order. "
            "To let a model use thresholds, give plain numbers."
        )
    if ids := [name for name, column in columns.items() if name not in quantities and is_like_an_id(name, column)]:
        yield (
            f"{_columns(ids, 'look')} like an id. An id says nothing about new rows, and in a sorted file it can "
            "give the label away: leave it out with --id or --ignore."
        )
    if coded := [name for name, column in columns.items() if _has_na_among_codes(column)]:
        yield (
            f"{_columns(coded, 'hold')} 'NA' among codes like it, and that is read as missing. If it is a code, as "
            "for North America, spell it out."
        )
    if names := [name for name, column in columns.items() if gives_the_label_away(column, sample.labels)]:
        yield (
            f"{_columns(names, 'seem')} to give the label away. If that will not be known when a prediction is needed, "
            "leave it out with --ignore."
        )


def _columns(names: list[str], verb: str) -> str:
    return f"The column {listed(names)} {verb}s" if len(names) == 1 else f"The columns {listed(names)} each {verb}"


def _is_like_a_quantity(column: Column) -> bool:
    texts = [] if column.holds_numbers else column.categories[1]
    return sum(_QUANTITY.fullmatch(text) is not None for text in texts) > max(ENOUGH, 0.8 * len(texts))


def _has_na_among_codes(column: Column) -> bool:
    others = [] if column.holds_numbers else list(filter(None, column.categories[1]))
    return bool(others) and all(map(_CODE.fullmatch, others)) and column.has_cell("NA")


def is_like_an_id(name: str, column: Column) -> bool:
    if not column.holds_numbers:
        codes, texts = column.categories
        return len(texts) >= max(ENOUGH, codes.size * (0.5 if is_id(name) else 0.95))
    values = column.numbers
    distinct = np.unique(values)
    if is_id(name):
        return bool(distinct.size >= values.size / 2)
    if distinct.size < max(values.size, 2 * ENOUGH) or (distinct % 1 != 0).any():
        return False
    # Whole numbers that never repeat, though in so narrow a range they would by chance.
    return bool(distinct[-1] - distinct[0] < values.size**2 / 10)


def gives_the_label_away(column: Column, labels: Indices) -> bool:
    baseline_mistakes = int(labels.size - np.bincount(labels).max())
    return baseline_mistakes >= ENOUGH and _fewest_mistakes(column, labels) <= baseline_mistakes / 100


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
