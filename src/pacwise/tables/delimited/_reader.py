"""CSV, TSV and their relatives."""

import functools
import io
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import polars as pl

from pacwise._errors import InputError
from pacwise.tables._formulas import unguarded
from pacwise.tables._limits import HEAD_ROWS
from pacwise.tables._surroundings import signs_in_footers
from pacwise.tables.delimited._blocks import parse, regular
from pacwise.tables.delimited._header import INVISIBLE, MOST_TITLES, find_layout, is_blank
from pacwise.tables.delimited._row_filter import RowFilter, text_frames
from pacwise.tables.delimited._separator import find_separator, split_lines
from pacwise.tables.delimited._splitter import SEPARATOR_LINE, Splitter
from pacwise.tables.files._sources import Source
from pacwise.tables.files._stored import Advance, StoredTable
from pacwise.tables.files._text import Text
from pacwise.tables.logs._weka import describe_weka_table

BLOCK = 2**23
_BLOCK_CELLS = 1_000_000  # each takes 16 bytes once parsed, so blocks of short cells are smaller
_AHEAD = 2  # blocks
_SAMPLE = 2**18
_FEW_VALUES = 1000
_PROBES = 3  # the first columns, in which blank rows and headers are looked for


class _Block(NamedTuple):
    content: bytes
    lines: range


_Task = tuple[_Block, Callable[[], dict[int, pl.Series] | None]]


class DelimitedTable(StoredTable):
    _keeps_empty_rows = False

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._proven: set[tuple[range, int]] = set()  # the lines and sizes of blocks that need no second check
        lines = self._first_lines()
        stated = SEPARATOR_LINE.match(lines[0]) if lines else None
        separator = stated[1] if stated else find_separator(lines, self.name)
        self._separator = separator or ","
        records, fault = split_lines(["\n", *lines[1:]] if stated else lines, self._separator, self.name)
        if fault:
            raise fault
        if not records and '"' in "".join(lines):
            raise InputError(f"The first row of {self.name} opens a quote that is not closed. Remove or close it.")
        if not records:
            raise InputError(f"{self.name} is empty. Give a table with a header and rows.")
        row_names = all(lines[line - 1].startswith('"') for line, _ in records)
        self._layout = find_layout(records, self.name, separator=separator, row_names=row_names)
        self._layout.describe(self)
        self._bytes_of_a_batch = _BLOCK_CELLS * sum(map(len, lines)) // (len(lines) * self._layout.stride)
        describe_weka_table(self, lines[: self._layout.first_line])

    def keep_empty_rows(self) -> None:
        self._keeps_empty_rows = True

    def _first_lines(self) -> list[str]:
        size = 0
        lines: list[str] = []
        for block in self.sources[0].text().blocks(BLOCK):
            for line in io.StringIO(block.decode(), newline=""):
                lines.append(line)
                size += len(line)
                if len(lines) > HEAD_ROWS + MOST_TITLES or size > (_SAMPLE if len(lines) > 30 else 32 * _SAMPLE):
                    return lines
        return lines

    def read(self, names: list[str], advance: Advance) -> Iterator[pl.DataFrame]:
        return self._read(names, advance, is_ahead=self.sources[0].size > 4 * BLOCK)

    def first_batches(self) -> Iterator[pl.DataFrame]:
        return self._read(list(self.columns), lambda size: None, is_ahead=False)

    def _read(self, names: list[str], advance: Advance, *, is_ahead: bool) -> Iterator[pl.DataFrame]:
        text, positions = self.sources[0].text(advance), self._positions(names)
        splitter, row_filter = Splitter(self._separator, self.name), RowFilter(self._layout, self.name)
        row_filter.keeps_empty_rows = self._keeps_empty_rows
        height = 0
        tasks = (
            (block, functools.partial(self._regular, block, positions, row_filter)) for block in self._blocks(text)
        )
        for block, regular_columns in _begun_ahead(tasks) if is_ahead else tasks:
            splitter.line = block.lines.start
            if row_filter.is_settled and not splitter.inside_quotes and (columns := regular_columns()):
                frames = iter(
                    [pl.DataFrame([columns[at].alias(name) for name, at in zip(names, positions, strict=True)])]
                )
                splitter.line = block.lines.stop
            else:
                rows = row_filter.rows(splitter.feed(block.content.decode()))
                frames = text_frames(rows, names, positions, self._layout.stride)
            for frame in frames:
                height += frame.height
                yield pl.DataFrame([unguarded(series) for series in frame]) if b"'" in block.content else frame
        splitter.close()
        if self._keeps_empty_rows:
            yield from text_frames(row_filter.last_rows(), names, positions, self._layout.stride)
        self.lines_skipped, notes = row_filter.finish(splitter.line - 1)
        if names:
            height += self.lines_skipped - len(row_filter.footers)  # a database counts a row of nulls too
            self.sources[0].signs = list(signs_in_footers(row_filter.footers, height, self.name))
        self._replace_pass_notes([*text.notes, *notes])

    def _blocks(self, text: Text) -> Iterator[_Block]:
        """Those below the header."""
        for content in text.blocks(min(BLOCK, self._bytes_of_a_batch)):
            above = min(max(self._layout.first_line, text.line), text.end) - text.line
            titles = itertools.islice(io.StringIO(content.decode(), newline=""), above) if above else ()
            yield _Block(content[len("".join(titles).encode()) :], range(text.line + above, text.end))

    def _regular(self, stored: _Block, positions: list[int], row_filter: RowFilter) -> dict[int, pl.Series] | None:
        """The block's columns, if the careful path would keep every one of its lines just as it is."""
        (block, lines), width, stride = stored, len(self.own_columns), self._layout.stride
        if (place := (lines, len(block))) in self._proven and positions:
            return parse(block, self._separator, stride, positions, has_quotes=b'"' in block)
        probes = range(min(width, _PROBES))
        if not (
            parsed := regular(block, len(lines), self._separator, stride, {*positions, *probes, *range(width, stride)})
        ):
            return None
        is_as_stored = parsed[0] is block
        block, columns = parsed
        if any(columns[place].count() for place in range(width, stride)):
            return None
        doubtful = _maybe_skipped([columns[place] for place in probes], row_filter)
        rows = block.split(b"\n") if doubtful else []
        last = block[block.rfind(b"\n", 0, -1) + 1 : -1]
        text = b"\n".join([*(rows[row] for row in doubtful), last, b""]).decode()
        for _, cells in Splitter(self._separator, self.name).feed(text):
            if is_blank(cells) or row_filter.is_header(cells):
                return None
        if row_filter.may_be_footer(cells):
            return None
        if is_as_stored:
            self._proven.add(place)
        return columns


def _begun_ahead(tasks: Iterator[_Task]) -> Iterator[_Task]:
    """Two blocks are parsed at a time, since one does not keep two cores busy. A result need not be asked for."""
    begun: deque[_Task] = deque()
    with ThreadPoolExecutor(_AHEAD) as pool:
        for block, work in tasks:
            begun.append((block, pool.submit(work).result))
            if len(begun) > _AHEAD:
                yield begun.popleft()
        yield from begun


def _maybe_skipped(probes: list[pl.Series], row_filter: RowFilter) -> list[int]:
    """The rows that may be blank or a header: those with nothing but blanks and column names in their first cells."""
    first, names = probes[0], row_filter.names
    alike = pl.Series(["", *names])
    if _start_with_digits(first.head(1)) and _start_with_digits(first) and not any("0" <= name < ":" for name in names):
        return []

    def is_alike(cells: pl.Series) -> pl.Series:
        keys = cells.fill_null("").str.strip_chars(INVISIBLE).str.strip_chars_start("'").str.to_lowercase()
        return keys.is_in(alike.implode())

    if first.head(_FEW_VALUES).n_unique() < _FEW_VALUES:  # or else they are ids, and costly to tell apart
        distinct = first.unique().fill_null("")
        if len(distinct) < _FEW_VALUES and not any(map(row_filter.may_be_in_skipped_row, distinct)):
            return []
    rows = pl.int_range(len(first), eager=True)
    for probe in probes:
        rows = rows.filter(is_alike(probe.gather(rows)))
    return rows.to_list()


def _start_with_digits(cells: pl.Series) -> bool:
    return not cells.has_nulls() and "0" <= str(cells.min()) <= str(cells.max()) < ":"
