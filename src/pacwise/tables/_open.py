"""The one way in: a path, a pattern, a folder or a frame becomes a `Table`."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pacwise._errors import InputError
from pacwise.certificate import SourceFile
from pacwise.tables._limits import MAX_ROW
from pacwise.tables._neighbours import signs_in_shard_names, signs_in_unread_files
from pacwise.tables._parts import PartsTable
from pacwise.tables._table import Table
from pacwise.tables.delimited._reader import DelimitedTable
from pacwise.tables.files._compression import Archive, peek
from pacwise.tables.files._finding import find_sources
from pacwise.tables.files._sources import Source
from pacwise.tables.files._stored import StoredTable
from pacwise.tables.formats._parquet import FeatherTable, ParquetTable
from pacwise.tables.frames._frames import frame_table
from pacwise.tables.logs import (
    _inspect,
    _lighteval,
    _promptfoo_csv,
)
from pacwise.tables.logs._run import Run
from pacwise.tables.logs._table import LogTable
from pacwise.tables.logs._weka import WekaTextTable, is_weka_text

_PARQUET, _FEATHER, _ZIP = b"PAR1\x15", b"ARROW1\0", b"PK\x03\x04"
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook. Save it as .xlsx or CSV",
    rb"\x80[\x02-\x05]": "a pickle, which can run code when it is loaded. Save the table as Parquet or CSV",
    rb"\x93NUMPY|SQLite format 3\0|\x89HDF|%PDF-": "not in a format that pacwise reads. Save it as CSV or Parquet",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf": "packed in a way that pacwise does not read. Unpack it, or use gzip",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with `git lfs pull`",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML, not a table. Download or export the table as CSV",
}
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*([{\[\]]|$))')
_JSON_LINES_START = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*[^\s,}\]]")


@dataclass
class _Files:
    sources: list[Source]
    notes: list[str]
    unread: dict[Path, Path]
    counted_before: Collection[str] | None = None


def open_table(source: object, *, sheet: str | None = None, progress: bool = False, may_differ: bool = False) -> Table:
    """Open files or a frame. A file's format is told from its content, not its name.

    Args:
        source: A path, '-' for standard input, a pattern, a folder or a list of those; a mapping of names to columns;
            or a pandas, Polars or PyArrow frame. Several tables are parts of one, and several logs are several models.
        sheet: The sheet of an Excel workbook.
        progress: Whether a long pass shows a bar in a terminal.
        may_differ: Whether several files may have different columns, as the files of several models do.
    """
    if (files := _files(source)) is None:
        if sheet is not None:
            raise InputError("A sheet can be chosen only in an Excel workbook. Leave out `sheet`.")
        return source if isinstance(source, Table) else frame_table(source)
    opened = [_open_file(file, sheet, as_released=files.counted_before is not None) for file in files.sources]
    runs = [run for each in opened if isinstance(each, list) for run in each]
    parts = [each for each in opened if not isinstance(each, list)]
    if runs and parts:
        raise InputError(f"{runs[0].source.name} is an evaluation log but {parts[0].name} is not. Give one kind only.")
    table = LogTable(runs, files.counted_before) if runs else _joined(parts, progress, may_differ=may_differ)
    table.notes[:0] = files.notes
    read = [file.name for file in files.sources]
    unread = signs_in_unread_files(files.unread, read, table.columns)
    table.signs = [*table.signs, *unread, *signs_in_shard_names(read)]
    return table


def as_certified(
    source: object, certified: Sequence[SourceFile], counted_before: Collection[str] | None = None
) -> object:
    """A source for `open_table` whose files, known by their hashes, have their certified names and order.

    The models in logs are called after their files, which may have been moved since. With `counted_before`, logs are
    read as by the first release, which counted mistakes in these scores.
    """
    if (files := _files(source)) is None:
        return source
    waiting = defaultdict(list)
    for file in reversed(files.sources):
        waiting[file.sha256()].append(file)
    known, counted_before = [], files.counted_before if counted_before is None else counted_before
    for stated in certified:
        if waiting[stated.sha256]:
            known.append(waiting[stated.sha256].pop())
            known[-1].name = stated.name
    sources = known + [file for rest in waiting.values() for file in rest]
    return _Files(sources, files.notes, files.unread, counted_before)


def _files(source: object) -> _Files | None:
    if isinstance(source, _Files):
        return source
    names: Any = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return None
    notes: list[str] = []
    unread: dict[Path, Path] = {}
    return _Files(find_sources(names, notes.append, unread), notes, unread)


def _joined(parts: list[StoredTable], progress: bool, *, may_differ: bool) -> Table:
    table = (
        parts[0] if len(parts) == 1 and not parts[0].sources[0].partition else PartsTable(parts, may_differ=may_differ)
    )
    table.progress = progress
    return table


def _open_file(source: Source, sheet: str | None, *, as_released: bool) -> StoredTable | list[Run]:
    start, _ = peek(source.chunks(), 64)
    with source.stored() as stream:
        is_packed = stream.read(5) != start[:5]
    if is_packed and start.startswith((_PARQUET, _FEATHER, _ZIP)):
        source.unpack()
    with source.stored() as stream:
        archive = Archive(stream, source.name) if start.startswith(_ZIP) else None
        if archive and "xl/workbook.xml" in archive.sizes:
            from pacwise.tables.formats._excel import ExcelTable

            return ExcelTable(source, archive, sheet)
        if sheet is not None:
            raise InputError(f"{source.name} is not an .xlsx workbook, so it has no sheets. Leave out --sheet.")
        if archive and _inspect.is_archive(archive):
            return [_inspect.read_archive(source, archive)]
    if archive:
        raise InputError(
            f"{source.name} is a zip file, but no .xlsx workbook or Inspect log. Give a CSV or .xlsx file."
        )
    if start.startswith(_FEATHER):
        return FeatherTable(source)
    if not start.startswith(_PARQUET):
        return _open_text(source, as_released)
    table = ParquetTable(source)
    return [_lighteval.read_details(table)] if _lighteval.is_details(table) else table


def _open_text(source: Source, as_released: bool) -> StoredTable | list[Run]:
    start, _ = peek(source.chunks(), 64)
    for pattern, what in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise InputError(f"{source.name} is {what}.")
    start, chunks = peek(source.text().chunks(), 2**12)
    if not (_JSON_START.match(start) or (re.search(r"\.(json|jsonl|ndjson)$", source.name, re.I) and start.strip())):
        if _promptfoo_csv.is_results_csv(start) and not as_released:  # which read it as any other table
            return _promptfoo_csv.read_results_csv(source, start)
        return WekaTextTable(source) if is_weka_text(start) else DelimitedTable(source)
    if not re.search(rb"\S[ \t]*[\r\n]\s*\S", start):
        start, chunks = peek(chunks, MAX_ROW + 2**12)
    from pacwise.tables._open_json import open_document, open_json_lines

    return open_json_lines(source) if _JSON_LINES_START.match(start) else open_document(source)
