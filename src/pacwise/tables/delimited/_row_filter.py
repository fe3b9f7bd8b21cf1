"""Sorting the rows below a header into data, rows to skip with a note, and errors.

Blank rows and the header again are skipped. So is a footer such as 'Total,,,1.7' or '(200 rows)', if no data follows
and it is unlike the first column's values. A subtotal with data below it is read as data, and so is a row of units. A
row of separators alone is blank, unless every column holds marks or losses: then it is a row whose marks are missing.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.tables._limits import batch_rows
from pacwise.tables._numbers import is_number
from pacwise.tables.delimited._header import Layout, bare, is_blank, shown
from pacwise.tables.delimited._splitter import Record

_MOST_FOOTERS = 50
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|overall|accuracy|error rate|count|summe|gesamt|totale?|合計|合计"
    r"|precision|recall|f1|median|std)"
    r"\s*([:=].{0,60}|[(\d][\d.,%) ]*)?|\(?\d+ (rows?|records?)( \w+)?\)?\.?|[-=_*`]{3,}|sep=.?",
    re.I,
)
_NAME = re.compile(r"[^\W\d_]+([ '-][^\W\d_]+)?")  # as of a class: one or two plain words


class RowFilter:
    """One pass over a table's rows. A row that may be a footer is held back until it is known whether data follows."""

    keeps_empty_rows = False

    def __init__(self, layout: Layout, where: str, unit: str = "line") -> None:
        self._layout, self._where, self._unit = layout, where, unit
        self._width = len(layout.columns)
        self._header = [header_key(name) for name in layout.header]
        # When it comes again, a header of numbers cannot be told from data, nor can one word among other words.
        is_word_among_words = self._width == 1 and not any(map(is_number, layout.cells))
        is_distinct = any(name and not is_number(name) for name in self._header) and not is_word_among_words
        self.names = set(self._header) - {""} if is_distinct else set()
        self._has_phrases = sum(map(_is_phrase, layout.first_cells.elements())) > max(
            3, layout.first_cells.total() / 10
        )
        self._has_phrases |= all(map(_is_phrase, layout.first_cells))
        # Where some names come only once, a name that has not come before is no sign of a footer.
        rare = (cell for cell, count in layout.first_cells.items() if count == 1 and not _SUMMARY.fullmatch(cell))
        self._rare_names = set(filter(_NAME.fullmatch, rare))
        self.footers: set[str] = set()  # their first cells
        self._held: list[Record] = []
        self._empty_rows: list[int] = []  # the lines of those that will be kept if data follows
        self._in_data = False  # whether the rows in hand that look like footers have turned out to be data
        self._skipped: Counter[str] = Counter()
        self._first: dict[str, Record] = {}
        self._empty_lines = (0, 0)  # the first and last of the latest run

    @property
    def is_settled(self) -> bool:
        """Whether the next rows can be judged without those before them."""
        return not (self._held or self._in_data or self._empty_rows)

    def rows(self, records: Iterable[Record]) -> Iterator[list[str]]:
        for line, cells in records:
            if self.keeps_empty_rows and self._is_empty_row(cells):
                self._empty_rows.append(line)
            elif is_blank(cells):
                self._skip_blank(line, cells)
            elif self.is_header(cells):
                self._skip_header(line, cells)
            elif (is_suspect := self.may_be_footer(cells)) and not self._goes_on_like_data(cells):
                self._held.append((line, cells))
            else:
                self._in_data = is_suspect
                if self._empty_rows:
                    yield from self._kept_empty_rows()
                if self._held:
                    yield from [self._fitted(*record) for record in self._held]
                    self._held.clear()
                yield cells if len(cells) == self._width == self._layout.stride else self._fitted(line, cells)

    def last_rows(self) -> Iterator[list[str]]:
        """Rows of bare separators that end a file are kept, as a crash leaves them so. Empty lines there are not."""
        if self._width > 1 and not self._held:
            yield from self._kept_empty_rows()
        for line in self._empty_rows:
            self._skip_blank(line, [""] * self._width)

    def _is_empty_row(self, cells: Sequence[str]) -> bool:
        is_spacing = self._layout.is_double_spaced and len(cells) == 1
        return is_blank(cells) and len(cells) >= self._width and not is_spacing and not self._held

    def _kept_empty_rows(self) -> Iterator[list[str]]:
        count, self._empty_rows = len(self._empty_rows), []
        return itertools.repeat([""] * self._width, count)

    def finish(self, last_line: int) -> tuple[int, list[str]]:
        """How many rows were skipped, and the notes that say so. Empty lines that end a file are not rows."""
        self._skip_footers()
        if self._empty_lines[1] == last_line > 0:
            self._skipped["blank row"] -= last_line - self._empty_lines[0] + 1
        notes = []
        for kind, count in (+self._skipped).items():
            line, cells = self._first[kind]
            text = f": {shown(cells)}" if kind == "footer" else ""
            place = f"{'on' if count == 1 else 'from'} {self._unit} {line:,}"
            notes.append(f"Skipped {counted(count, kind)} in {self._where}, {place}{text}.")
        return self._skipped.total(), notes

    def is_header(self, cells: Sequence[str]) -> bool:
        if (first := header_key(cells[0])) and first not in self.names:
            return False
        return bool(self.names) and {header_key(cell) for cell in cells} - {""} == self.names

    def may_be_in_skipped_row(self, cell: str) -> bool:
        """Whether a blank row or a repeated header could hold this cell."""
        return not (key := header_key(cell)) or key in self.names

    def may_be_footer(self, cells: Sequence[str]) -> bool:
        """A total, or a remark unlike the first column's values. The start of a row that was cut short is neither."""
        first = cells[0] or next(filter(None, cells), "")
        if first.isdigit() or self._layout.cells[first := bare(first)] > 1:
            return False
        if _SUMMARY.fullmatch(first):
            others = list(filter(None, map(bare, cells)))[1:]
            return len(cells) < self._width or all(is_number(cell) or cell == "-" for cell in others)
        is_alone = len(cells) < self._width or (not any(cells[1:]) and (self._width > 1 or ": " in first))
        return is_alone and not self._has_phrases and _is_phrase(cells[0]) and not self._is_like_data(cells)

    def _is_like_data(self, cells: Sequence[str]) -> bool:
        """A whole row with a name that its column could well hold, and otherwise only values that other rows have."""
        first = bare(cells[0])
        is_name = _NAME.fullmatch(first) and len(self._rare_names) > (first in self._rare_names)
        others = filter(None, map(bare, cells[1:]))
        return bool(is_name) and len(cells) >= self._width and all(self._layout.cells[cell] > 1 for cell in others)

    def _goes_on_like_data(self, cells: Sequence[str]) -> bool:
        """Footers are few and differ, unlike the rows of a class called 'average' at the end of a sorted file."""
        repeats = _NAME.fullmatch(cells[0]) and any(cells[0] == other[0] for _, other in self._held)
        return self._in_data or len(self._held) >= _MOST_FOOTERS or bool(repeats and len(cells) >= self._width)

    def _skip(self, kind: str, line: int, cells: list[str]) -> None:
        self._skipped[kind] += 1
        self._first.setdefault(kind, (line, cells))

    def _skip_blank(self, line: int, cells: list[str]) -> None:
        self._skip("blank row", line, cells)
        if len(cells) == 1:
            first, last = self._empty_lines
            self._empty_lines = (first if last == line - 1 > 0 else line), line

    def _skip_header(self, line: int, cells: list[str]) -> None:
        if [key for key in map(header_key, cells) if key] != [name for name in self._header if name]:
            raise InputError(
                f"The header comes again on {self._unit} {line:,} of {self._where}, with its columns in another "
                "order. Split the file there, and give both parts."
            )
        self._skip_footers()
        self._skip("repeated header", line, cells)

    def _skip_footers(self) -> None:
        for line, cells in self._held:
            if self._is_like_data(cells) and "total" not in cells[0].lower():
                raise InputError(
                    f"{self._unit.capitalize()} {line:,} of {self._where} could be a footer or data: {shown(cells)}. "
                    "Remove it if it is a footer, or else move it above another row."
                )
            self._skip("footer", line, cells)
            self.footers.add(bare(cells[0]))
        self._held.clear()
        self._in_data = False

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width, count = self._width, len(cells)
        if (count == self._layout.stride and not bare("".join(cells[width:]))) or (count == width and cells[-1]):
            return cells[:width]
        expected = width if count <= width or any(cells[width:]) else self._layout.stride
        cure = "Complete the row or remove it" if count <= width else "Quote any cell that holds the separator"
        raise InputError(
            f"{self._unit.capitalize()} {line:,} of {self._where} has {counted(count - (count == width), 'cell')}, but "
            f"the table has {counted(expected, 'column')}: {listed(cells, 6)}. {cure}, or correct the header."
        )


def header_key(cell: str) -> str:
    # Where exports were put together, a byte-order mark hides the quote that follows it from the splitter.
    return bare(cell.strip('\ufeff"') if cell.startswith('\ufeff"') else cell).lstrip("'").lower()


def _is_phrase(cell: str) -> bool:
    return re.search(r"[^\W\d_][ :]|[ :][^\W\d_]", bare(cell)) is not None


def text_frames(
    rows: Iterator[list[str]], names: Sequence[str], positions: Sequence[int], stride: int
) -> Iterator[pl.DataFrame]:
    """The cells at these positions, in batches, with null for an empty one."""
    while batch := list(itertools.islice(rows, 1 + batch_rows(stride) // 8)):
        columns = {name: [row[place] or None for row in batch] for name, place in zip(names, positions, strict=True)}
        yield pl.DataFrame([pl.Series(name, cells, dtype=pl.String) for name, cells in columns.items()])
