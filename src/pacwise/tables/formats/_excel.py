"""Excel workbooks."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import ParseError

import fastexcel
import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.tables._facts import Sign
from pacwise.tables._limits import HEAD_ROWS
from pacwise.tables._names import folded, words
from pacwise.tables._surroundings import (
    TAKEN_OUT,
    is_named_for_failures,
    signs_in_footers,
    signs_in_sheets,
    signs_in_titles,
)
from pacwise.tables._table import stacked
from pacwise.tables.delimited._header import MOST_TITLES, Layout, find_layout, is_blank
from pacwise.tables.delimited._row_filter import RowFilter, text_frames
from pacwise.tables.delimited._splitter import Record
from pacwise.tables.files._compression import Archive, damaged
from pacwise.tables.files._sources import Source
from pacwise.tables.files._stored import HeldTable
from pacwise.tables.formats._excel_colours import signs_in_colours, signs_in_comments
from pacwise.tables.formats._excel_markup import Markup, read_markup
from pacwise.tables.formats._excel_size import check_size

Shapes = dict[str, tuple[int, int]]  # the height and width of sheets

# Stands for a formula without a result until the rows are sorted. It looks like a number, so a total stays a footer.
_UNCALCULATED = "0e-00000"
_FEW_ROWS = 20  # below more than these, a row of nothing but formulas holds totals
_OF_A_SUMMARY = re.compile(
    r"summary|overview|metrics|stats|statistics|read_?me|notes|info|about|config|settings|legend"
)
_LONGEST_SUMMARY = 50  # rows
_FEW_CODES = 3  # such as top1, top3 and top5
_LEFT_OUT = rf"(?i)\b({TAKEN_OUT}|misclassified|fail(ed|ures?)|wrong|mistakes)\b"


class ExcelTable(HeldTable):
    def __init__(self, source: Source, archive: Archive, sheet: str | None) -> None:
        super().__init__(source)
        check_size(archive)
        with source.stored() as stream:
            content = stream.read()
        try:
            book = fastexcel.read_excel(content)
            shapes = _shapes(book) if sheet is None else {}
            title = self._choose(book, sheet, shapes)
            self._remarks = _remarks(book, title, shapes)
            markup = read_markup(archive, title)
            columns = _columns(book, title, markup)
            self._cells = pl.DataFrame(list(columns.values()))
            aside = [name for name in book.sheet_names if name != title and is_named_for_failures(name)]
            self._aside = {name: book.load_sheet(name, dtypes="string").to_polars() for name in aside}
        except BaseException as error:
            is_damage = isinstance(error, fastexcel.FastExcelError | LookupError | ParseError)
            if is_damage or type(error).__name__ == "PanicException":
                raise damaged(self.name, error) from None
            raise
        if len(book.sheet_names) > 1:
            self._note(f"Read the sheet {title!r} of {self.name}.")
        self.sheets = list(dict.fromkeys([title, *book.sheet_names]))
        self._where = f"sheet {title!r} of {self.name}"
        self._layout = self._find_layout()
        self._layout.describe(self)
        self._titles = (title, *self._layout.titles)
        names = dict(zip(columns, self._layout.columns, strict=False))
        self._copies = [
            self._copy(names[one], names[other]) for one, other in sorted(markup.copies) if {one, other} <= names.keys()
        ]
        first = self._layout.first_line - 1
        self._marked_rows = [
            *signs_in_colours(self._cells, markup.coloured.values(), first, self.name),
            *signs_in_comments(self._cells, markup.comments, first, self.name),
        ]
        self._filter_rows(keep_empty=False)

    def _choose(self, book: Any, wanted: str | None, shapes: Shapes) -> str:
        titles: list[str] = book.sheet_names
        if wanted is not None:
            found = [title for title in titles if folded(title) == folded(str(wanted))]
            if not found:
                raise InputError(f"{self.name} has no sheet {wanted!r}. Its sheets are {listed(titles, 30)}.")
            return wanted if wanted in found else found[0]
        tables = [title for title, shape in shapes.items() if min(shape) > 1]
        tables = tables or [title for title, shape in shapes.items() if min(shape) > 0] or titles[:1]
        tables = [title for title in tables if not _is_a_summary(book, title, tables)] or tables
        if len(tables) != 1:
            raise InputError(
                f"{self.name} has tables on the sheets {listed(tables, 30)}. Choose one with --sheet. If they are "
                "parts of one table, as when mistakes were moved aside, put all the rows on one sheet first."
            )
        return tables[0]

    def keep_empty_rows(self) -> None:
        self._filter_rows(keep_empty=True)

    def _records(self) -> Iterator[Record]:
        return enumerate(map(list, self._cells.iter_rows()), 1)

    def _find_layout(self) -> Layout:
        filled = (record for record in self._records() if not is_blank(record[1]))
        if not (first := list(itertools.islice(filled, HEAD_ROWS + MOST_TITLES))):
            raise InputError(f"The {self._where} is empty. Give a table with a header and rows.")
        return find_layout(first, self._where, rows_span_lines=False)

    def _filter_rows(self, *, keep_empty: bool) -> None:
        row_filter, names = RowFilter(self._layout, self._where, "row"), self._layout.columns
        row_filter.keeps_empty_rows = keep_empty
        rows = row_filter.rows(itertools.islice(self._records(), self._layout.first_line - 1, None))
        rows = itertools.chain(rows, row_filter.last_rows())
        frame = stacked(list(text_frames(rows, names, range(len(names)), self._cells.width)), names)
        self.lines_skipped, notes = row_filter.finish(0)
        notes = [note.replace(_UNCALCULATED, "a formula") for note in notes]
        counts = {cells.name: int((cells == _UNCALCULATED).sum()) for cells in frame}
        unknown = [self._uncalculated(name, count) for name, count in counts.items() if count]
        self.signs = [
            *unknown,
            *self._copies,
            *self._marked_rows,
            *signs_in_titles(self._titles, self.name),
            *signs_in_footers(row_filter.footers, frame.height + self.lines_skipped, self.name),
            *signs_in_titles(self._remarks, self.name, "remark", frame.height),
            *signs_in_sheets(self._aside, frame, self.name),
        ]
        self.frame = pl.DataFrame([cells.replace(_UNCALCULATED, None) for cells in frame]) if unknown else frame
        if len(names) == 1:
            self.frame = self.frame.to_series().replace("#N/A", None).to_frame()
        self._replace_pass_notes([*notes, *(f"{sign.text} They were read as empty." for sign in unknown)])

    def _copy(self, column: str, source: str) -> Sign:
        repeated = f"only repeat {listed([source])}, or fall back on it"
        text = f"{listed([column])} in {self.name} holds formulas that {repeated}."
        return Sign(
            "true-labels", text, "Empty the cells that nobody checked or answered.", column, other_column=source
        )

    def _uncalculated(self, column: str, count: int) -> Sign:
        text = f"{listed([column])} in {self.name} holds formulas that were never calculated ({count:,} of them)."
        return Sign("true-labels", text, "Open the workbook in a spreadsheet, recalculate it and save it.", column)


def _shapes(book: Any) -> Shapes:
    """Of the visible sheets, if there is a choice."""
    titles = book.sheet_names
    sheets = (book.load_sheet(title, header_row=None, dtypes="string") for title in titles if len(titles) > 1)
    return {sheet.name: (sheet.height, sheet.width) for sheet in sheets if sheet.visible == "visible"}


def _remarks(book: Any, chosen: str, shapes: Shapes) -> list[str]:
    """The sentences atop the other sheets that are no tables, or that are named like 'Notes'."""
    no_tables = [title for title, shape in shapes.items() if min(shape) == 1]
    titles = [title for title in book.sheet_names if title in no_tables or _OF_A_SUMMARY.fullmatch(words(title))]
    sheets = (
        book.load_sheet(title, header_row=None, n_rows=_LONGEST_SUMMARY, dtypes="string")
        for title in titles
        if title != chosen
    )
    texts = (text for sheet in sheets for cells in sheet.to_polars() for text in cells.drop_nulls())
    return [text for text in texts if text.count(" ") > 2]


def _is_a_summary(book: Any, title: str, tables: Sequence[str]) -> bool:
    """A short sheet with a name such as 'Summary', which neither looks like another sheet nor lists examples."""
    if len(tables) < 2 or not _OF_A_SUMMARY.fullmatch(words(title)):
        return False
    # A header may stand under titles.
    sheets = {name: book.load_sheet(name, header_row=None, n_rows=MOST_TITLES + 1, dtypes="string") for name in tables}
    first_rows = {name: [set(row) - {None} for row in sheet.to_polars().rows()] for name, sheet in sheets.items()}
    own = first_rows.pop(title)
    is_apart = not any(_are_alike(own, rows) for rows in first_rows.values())
    if not is_apart or sheets[title].total_height > _LONGEST_SUMMARY:
        return False
    cells = book.load_sheet(title, header_row=None, dtypes="string").to_polars()
    return not any(_lists_examples(column.drop_nulls()) for column in cells)


def _are_alike(own: Sequence[set[str]], others: Sequence[set[str]]) -> bool:
    """Whether two sheets share two cells of one row, such as a header, or two values that recur, such as classes."""
    recurring = {cell for cell, rows in Counter(itertools.chain(*others)).items() if rows > 1}
    share_a_row = any(len(row & other) > 1 for row in own for other in others)
    return share_a_row or len(recurring.intersection(itertools.chain(*own))) > 1


def _lists_examples(cells: pl.Series) -> bool:
    """Whether a column holds ids such as q17 and q52, or speaks of rows that were left out."""
    codes = cells.str.extract(r"^(\D+)\d+(\.\w+)?$").drop_nulls()
    return codes.is_duplicated().sum() > _FEW_CODES or bool(cells.str.contains(_LEFT_OUT).any())


def _columns(book: Any, title: str, markup: Markup) -> dict[int, pl.Series]:
    """The sheet as text, from its first row on, by the place of each column."""
    sheet, numbers = (book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind) for kind in ("string", "float"))
    columns = {}
    for about, text, number in zip(sheet.selected_columns, sheet.to_polars(), numbers.to_polars(), strict=True):
        # fastexcel rounds a number to nine decimals when it spells it, which could move a score across a threshold.
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        columns[about.absolute_index] = number.cast(pl.String).zip_with(rounded, text).fill_null("")
    ends_in_totals = all(
        len(cells) > _FEW_ROWS and (not cells[-1] or len(cells) - 1 in markup.uncalculated[place])
        for place, cells in columns.items()
    )
    for place, cells in columns.items():
        # As in a CSV file saved from the sheet, an error such as #REF! is text. #N/A is how a sheet says "missing",
        # but alone in its row it is kept for now, or that row would pass for a blank one.
        special = {row: error for row, error in markup.errors[place].items() if error != "#N/A" or len(columns) == 1}
        is_a_total = ends_in_totals and markup.uncalculated[place] == [len(cells) - 1]
        special |= dict.fromkeys(markup.uncalculated[place], "" if is_a_total else _UNCALCULATED)
        if rows := sorted(row for row in special if 0 <= row < len(cells)):
            cells.scatter(rows, [special[row] for row in rows])
    if markup.merged and columns:
        is_row = pl.DataFrame(list(columns.values())).select(pl.any_horizontal(pl.all() != "")).to_series().to_numpy()
        columns = {place: _unmerged(cells, markup.merged[place], is_row) for place, cells in columns.items()}
    return columns


def _unmerged(cells: pl.Series, merged: list[range], is_row: NDArray[np.bool_]) -> pl.Series:
    """A merged cell's value in each row that it spans. A row with nothing of its own would count twice.

    A cell that is merged sideways gives its value to the first column only.
    """
    origins = np.arange(len(cells))
    for rows in merged:
        origins[max(rows.start, 0) : rows.stop] = max(rows.start, 0)
    return cells.gather(np.where(is_row, origins, np.arange(len(cells))))
