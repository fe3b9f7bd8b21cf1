"""What every source of rows looks like to the rest of pacwise."""

import fnmatch
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.certificate import Data, SourceFile
from pacwise.tables._facts import Score, Sign
from pacwise.tables._limits import HEAD_ROWS, batch_rows
from pacwise.tables._names import folded
from pacwise.tables._numbers import read_numbers
from pacwise.tables.files._sources import Source

_JSON_TYPES: list[tuple[set[type], type[pl.DataType], str]] = [
    ({bool}, pl.Boolean, "true|false"),
    ({int}, pl.Int64, "0|-?[1-9][0-9]{0,17}"),
    ({int, float}, pl.Float64, r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]{1,2})?"),
]


class Table(ABC):
    """Named columns whose rows can be streamed, more than once, in file order.

    Cells of a text file are `pl.String`, and an empty cell is null; typed sources keep their types.
    `notes` and `lines_skipped` are complete once `batches` has been run to its end.
    Take a column with `frame[name]`: `pl.col` and `select` read the name `*` as a pattern.
    """

    name: str
    columns: tuple[str, ...]
    notes: list[str]
    sources: tuple[Source, ...] = ()
    index_columns: tuple[str, ...] = ()  # row names, as pandas and R write them: neither features nor predictions
    headerless: bool = False  # the first row is data, and the columns are called column_1, column_2, ...
    lines_skipped: int = 0  # rows below the header that `batches` leaves out: blanks, repeated headers, footers
    decimal_comma: bool = False  # whether 0,5 is a half in this table
    scores: Mapping[str, Score] = {}  # empty unless this is an evaluation log
    signs: Sequence[Sign] = ()
    json_types: Mapping[str, set[type]] = {}  # of the values behind each column's text, where the file is JSON
    sheets: Sequence[str] = ()  # of a workbook: the one that was read, and then the others
    has_coded_text: bool = False  # whether Polars holds its text as codes, so that a cast to categories is cheap
    _head: pl.DataFrame | None = None

    @abstractmethod
    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """The rows, a bounded number at a time, with the columns in the order asked for."""

    @property
    def files(self) -> tuple[SourceFile, ...]:
        """The name of each file behind the table, and the SHA-256 of its bytes as stored."""
        return tuple(SourceFile(name=source.name, sha256=source.sha256()) for source in self.sources)

    def data(self, rows_used: int, rows_skipped: int = 0) -> Data:
        """The record of a full pass. `rows_skipped` counts the rows of `batches` that the caller left out."""
        skipped = rows_skipped + self.lines_skipped
        return Data(rows_read=rows_used + skipped, rows_used=rows_used, rows_skipped=skipped, files=self.files)

    def head(self) -> pl.DataFrame:
        """The first rows: up to 1,000, and fewer where there are thousands of columns."""
        if self._head is None:
            frames, rows, most = [], 0, min(HEAD_ROWS, batch_rows(len(self.columns)))
            for frame in self.first_batches():
                frames.append(frame.head(most - rows))
                if (rows := rows + frame.height) >= most:
                    break
            self._head = stacked(frames, self.columns)
        return self._head

    def unread_keys(self) -> set[str]:
        """The keys that the passes so far have met, and that are not among the columns."""
        return set()

    def first_batches(self) -> Iterator[pl.DataFrame]:
        """Batches that hold the head. A table that has a cheaper way to them overrides this."""
        return self.batches()

    def collect(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """All rows at once."""
        return stacked(list(self.batches(columns)), self._wanted(columns))

    def find(self, name: str) -> str:
        """The column or field that a person means: letter case and spaces count only where they tell two apart."""
        name = str(name)
        if name in self.columns:
            return name
        if self.headerless and (numbered := f"column_{name.strip()}") in self.columns:
            return numbered
        is_a_field = "." in name and name in self.field_names()  # as for a column, a name wins over a pattern
        alike = [name] if is_a_field else _alike(name, self.columns) or _alike(name, self.field_names())
        if len(alike) > 1:
            raise InputError(f"{name!r} could mean {listed(alike)} in {self.name}. Spell it as the table does.")
        if not alike:
            raise InputError(f"{self.name} has no column {name!r}. {self.choices()}")
        if alike[0] not in self.columns:
            self._add_field(alike[0])
        return alike[0]

    def field_names(self) -> Sequence[str]:
        """What else can be named where a column is: paths into nested cells, and a log's metadata."""
        return ()

    def _add_field(self, name: str) -> None:
        raise KeyError(name)

    def keep_empty_rows(self) -> None:  # noqa: B027 - frames and JSON always do
        """From now on, a row whose cells are all empty is data. Call it if every column may hold a missing mark."""

    def select(self, names_or_patterns: str | Iterable[str]) -> list[str]:
        """The columns that these names or shell patterns stand for, each once. A name wins over a pattern."""
        asked = [names_or_patterns] if isinstance(names_or_patterns, str) else names_or_patterns
        exact = set(self.columns)
        chosen = (column for text in map(str, asked) for column in ([text] if text in exact else self._matching(text)))
        return list(dict.fromkeys(chosen))

    def choices(self) -> str:
        """A sentence for an error message that lists the columns."""
        if not self.headerless and len(self.columns) == 1 and " " in self.columns[0]:
            return f"Its one column is {listed(self.columns)}. If spaces separate the cells, save it with commas."
        if not self.headerless:
            inner = f" These can be named too: {listed(fields, 30)}." if (fields := self.field_names()) else ""
            return f"Its columns are {listed(self.columns, 30)}.{inner}"
        first = [cell for row in self.head().head(1).rows() for cell in row]
        shown = ", ".join(f"{place} ({listed([cell or ''])})" for place, cell in enumerate(first[:30], 1))
        more = f" and so on to {len(first):,}" if len(first) > 30 else ""
        return f"It has no header row, so add one or choose its columns by position: {shown}{more}."

    def numbers(self, series: pl.Series) -> NDArray[np.float64]:
        """A column as numbers, NaN where one is missing. Reads decimal commas and percentages; refuses other text."""
        try:
            return read_numbers(series, decimal_comma=self.decimal_comma)
        except InputError as error:
            raise InputError(f"Column {series.name!r} of {self.name} {error}") from None

    def try_numbers(self, series: pl.Series) -> NDArray[np.float64] | None:
        """As `numbers`, but None for a column that holds text."""
        try:
            read_numbers(series.head(1), decimal_comma=self.decimal_comma)  # most text is known by its first cell
            return read_numbers(series, decimal_comma=self.decimal_comma)
        except InputError:
            return None

    def typed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Rows to write out again: what was a number or a truth value in JSON is one once more."""
        return pl.DataFrame([_typed(series, self.json_types.get(series.name, set())) for series in frame])

    def _matching(self, text: str) -> list[str]:
        key = folded(text)
        if not any(mark in text for mark in "*?[") or any(folded(column) == key for column in self.columns):
            return [self.find(text)]
        found = _fitting(text, self.columns)
        if "." in text or not found:
            found += [self.find(name) for name in _fitting(text, self.field_names())]
        if not found:
            raise InputError(f"No column of {self.name} matches {text!r}. {self.choices()}")
        return found

    def _note(self, *texts: str) -> None:
        self.notes.extend(text for text in dict.fromkeys(texts) if text not in self.notes)

    def _wanted(self, columns: Sequence[str] | None) -> list[str]:
        return list(self.columns if columns is None else dict.fromkeys(columns))

    def _positions(self, columns: Sequence[str] | None) -> list[int]:
        places = {name: place for place, name in enumerate(self.columns)}
        return [places[name] for name in self._wanted(columns)]


def _alike(name: str, names: Sequence[str]) -> list[str]:
    key = folded(name)
    alike = [name] if name in names else [other for other in names if folded(other) == key]
    if not alike and any(mark in name for mark in "*?["):
        return [other for other in names if fnmatch.fnmatchcase(folded(other), key)]
    return alike


def _fitting(pattern: str, names: Sequence[str]) -> list[str]:
    found = [name for name in names if fnmatch.fnmatchcase(name, pattern)]
    return found or [name for name in names if fnmatch.fnmatchcase(folded(name), folded(pattern))]


def _typed(text: pl.Series, types: set[type]) -> pl.Series:
    """The column stays text if any cell would change."""
    for allowed, kind, spelling in _JSON_TYPES:
        if types and types <= allowed and text.dtype == pl.String and text.str.contains(f"^({spelling})$").all():
            return text == "true" if kind == pl.Boolean else text.cast(kind)
    return text


def stacked(frames: list[pl.DataFrame], names: Sequence[str]) -> pl.DataFrame:
    return pl.concat(frames) if frames else pl.DataFrame(schema=dict.fromkeys(names, pl.String))
