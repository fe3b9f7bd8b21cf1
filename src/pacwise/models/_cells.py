"""A column read as numbers or as categories.

Each reading depends on the cell alone, never on its neighbours, so it tells a model nothing about the scored rows.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.tables import as_text, read_numbers

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]

LARGEST = 1e30  # numbers are clipped here, so that no sum of products overflows
MISSING = ""  # the category of a missing cell
_SHORT = 4096
_SYNONYMS = dict.fromkeys(["na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?"], MISSING)
_SYNONYMS |= {"true": "true", "false": "false"}
# Either decimal mark, since the one that a table uses is read off its other rows. But 1,000 may be a thousand.
_WHOLE = re.compile(r"(-?[0-9]+)(\.0+|,(?!000$)0+)")
_GROUPED = r"[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+(,\d+)?|(['’\s]\d{3})+([.,]\d+)?)"
_NUMBER = rf"(?i)^\s*([-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|({_GROUPED}|\d+[.,]?\d*)(\s?%)?))\s*$"
_NUMBER = _NUMBER.replace(r"\d", "[0-9]")


def _category(cell: str | None) -> str:
    """One text for the ways in which programs save the same category. Saved models rely on it staying as it is."""
    text = unicodedata.normalize("NFKC", cell or MISSING).strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else _SYNONYMS.get(text.lower(), text)


class Column:
    """The cells of one column. `decimal_comma` decides only whether 1,234 or 1.234 is refused as ambiguous."""

    def __init__(self, cells: pl.Series, *, decimal_comma: bool = False) -> None:
        self._cells, self._decimal_comma = cells, decimal_comma

    def take(self, rows: Indices) -> "Column":
        return Column(self._cells.gather(rows), decimal_comma=self._decimal_comma)

    def has_cell(self, text: str) -> bool:
        return text in self._text()

    @cached_property
    def numbers(self) -> Floats:
        """NaN for a cell that is missing or is not a finite number."""
        try:
            values = read_numbers(self._numerals, decimal_comma=self._decimal_comma)
        except InputError as error:
            raise InputError(f"The column {listed([self._cells.name])} {error}") from None
        return np.where(np.isinf(values), np.nan, np.clip(values, -LARGEST, LARGEST))

    @cached_property
    def _numerals(self) -> pl.Series:
        """The cells that have the shape of a number, and null for the others."""
        cells = self._cells
        # Other types go by their digits: a single-precision 0.1 would otherwise exceed a printed threshold of 0.1.
        if not (cells.dtype.is_integer() or cells.dtype == pl.Float64):
            cells = self._text()
        values = cells.cast(pl.Float64, strict=False)
        if cells.dtype == pl.String and (self._decimal_comma or values.null_count() > cells.null_count()):
            cells = cells.str.normalize("NFKC")
            return cells.set(~cells.str.contains(_NUMBER).fill_null(True), None)
        return values if values.is_finite().all() else values.set(~values.is_finite().fill_null(True), None)

    @cached_property
    def categories(self) -> tuple[Indices, list[str]]:
        """For each row a position in a sorted list of texts, and that list."""
        cells = self._text()
        # A call to Polars costs as much as a few thousand look-ups, which matters in a wide table.
        short = cells.to_list() if len(cells) <= _SHORT else None
        spellings = cells.unique().to_list() if short is None else list(set(short))
        names = [_category(spelling) for spelling in spellings]
        texts = sorted(set(names))
        places = {text: place for place, text in enumerate(texts)}
        codes = {spelling or "": places[name] for spelling, name in zip(spellings, names, strict=True)}
        if short is None:
            return cells.fill_null("").replace_strict(codes, return_dtype=pl.Int64).to_numpy(), texts
        return np.array([codes[cell or ""] for cell in short], dtype=np.int64), texts

    def _text(self) -> pl.Series:
        is_plain = self._cells.dtype == pl.String or self._cells.dtype.is_numeric()
        return self._cells.cast(pl.String) if is_plain else as_text(self._cells)

    def among(self, categories: Iterable[str]) -> Flags:
        codes, texts = self.categories
        wanted = set(categories)
        return np.array([text in wanted for text in texts], dtype=bool)[codes]

    @cached_property
    def words(self) -> Flags:
        """The cells that hold something other than a number."""
        blank = self._numerals.is_null().to_numpy(writable=True)
        if blank.any():
            blank[blank] = ~self.take(np.flatnonzero(blank)).among([MISSING])
        return blank

    @property
    def holds_numbers(self) -> bool:
        """Whether numbers outnumber words four to one. Ask this of the anchor or the training part only."""
        return bool(self._numerals.count() > 4 * np.count_nonzero(self.words))


@dataclass(frozen=True)
class Rows:
    """Named columns of one length. `fills` says what a missing number counts as."""

    columns: Mapping[str, Column]
    count: int
    fills: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pl.DataFrame, *, decimal_comma: bool = False) -> "Rows":
        return cls({cells.name: Column(cells, decimal_comma=decimal_comma) for cells in frame}, frame.height)

    def take(self, rows: Indices) -> "Rows":
        return Rows({name: column.take(rows) for name, column in self.columns.items()}, len(rows), self.fills)

    def filled(self, fills: Mapping[str, float]) -> "Rows":
        return Rows(self.columns, self.count, fills)

    def numbers(self, name: str) -> Floats:
        values = self.columns[name].numbers
        return np.where(np.isnan(values), self.fills[name], values)


def middle(values: Floats) -> float:
    """The lower median, which is a value that occurs; 0 if all are missing."""
    present = np.sort(values[~np.isnan(values)])
    return float(present[(present.size - 1) // 2]) if present.size else 0.0
