"""Tables in JSON Lines, and in the shapes that one JSON document gives them."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.tables._json_summaries import is_about_the_run, signs_beside_rows, signs_in_summary
from pacwise.tables._limits import HEAD_ROWS, MAX_CELLS, batch_rows
from pacwise.tables._names import check_width, folded, name_columns
from pacwise.tables.delimited._header import bare
from pacwise.tables.files._sources import Source
from pacwise.tables.files._stored import Advance, HeldTable, StoredTable
from pacwise.tables.formats._json import as_cell, block_objects, parse_lines
from pacwise.tables.formats._json_blocks import JsonPattern

_BLOCK = 2**22


def json_lines(source: Source) -> Iterator[dict[str, Any]]:
    text = source.text()
    return parse_lines(text.blocks(), text)


class JsonLinesTable(StoredTable):
    """The columns are the keys of the first rows. A key that a row lacks is an empty cell."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        types: dict[str, set[type]] = defaultdict(set)
        uses: Counter[str] = Counter()

        def first_rows() -> Iterator[dict[str, Any]]:
            for record in itertools.islice(json_lines(source), HEAD_ROWS):
                for key, value in record.items():
                    types[key] |= _types([value])
                uses.update(record.keys())
                yield record

        self._keys, self._unread = _keys(first_rows(), self.name), set[str]()
        self.columns, self.index_columns = _names(self._keys, self.name)
        most = max(uses.values())
        self._usual = {key for key, count in uses.items() if 2 * count > most}
        self._pattern = JsonPattern.of({key: min(types[key], key=str, default=str) for key in self._keys})
        self.json_types = {name: types[key] for name, key in zip(self.columns, self._keys, strict=True)}

    def read(self, names: list[str], advance: Advance) -> Iterator[pl.DataFrame]:
        keys, known = [self._keys[place] for place in self._positions(names)], set(self._keys)
        text, rows, last_row = self.sources[0].text(advance), 0, 0
        asides, summary = 0, None  # the lines that lack most of the usual keys, and the last of them
        for block in text.blocks(_BLOCK):
            if self._pattern and (columns := self._pattern.parse(block, keys)):
                rows, last_row = rows + len(columns[0]), text.line + len(columns[0]) - 1
                yield pl.DataFrame(dict(zip(names, columns, strict=True)))
                continue
            records = block_objects(block, self.name, text.line)
            while batch := list(itertools.islice(records, 1 + batch_rows(len(self._keys)) // 8)):
                for at, record in batch:
                    known = known if known.issuperset(record) else self._pass_over(record, known, at)
                    if 2 * len(self._usual & record.keys()) < len(self._usual):
                        asides, summary = asides + 1, record
                rows, last_row = rows + len(batch), batch[-1][0]
                yield _frame(names, ([record.get(key) for _, record in batch] for key in keys))
        self.lines_skipped = last_row - rows
        if summary is not None:
            self.sources[0].signs = list(signs_in_summary(summary, rows - asides, self.name))
        self._note(*text.notes)
        if self.lines_skipped:
            self._note(f"Skipped {counted(self.lines_skipped, 'blank line')} in {self.name}.")

    def _pass_over(self, record: dict[str, Any], known: set[str], line: int) -> set[str]:
        new = [key for key in record if key not in known]
        _refuse_respelling([*self._keys, *new], new, f"Line {line:,} of {self.name}")
        if len(known) == len(self._keys):
            self._note(
                f"Keys that are not in the first {HEAD_ROWS:,} rows of {self.name} were not read, "
                f"such as {listed(new)} on line {line:,}."
            )
        check_width(len(known) + len(new), self.name)
        self._unread.update(new)
        return known | set(new)

    def unread_keys(self) -> set[str]:
        return self._unread


class JsonTable(HeldTable):
    def __init__(self, source: Source, document: Any) -> None:
        super().__init__(source)
        if (key := _key_of_rows(document)) is not None:
            self.signs = list(signs_beside_rows(document, key, self.name))
            document = document[key]
        keys, columns = _columns(document, self.name)
        self.columns, self.index_columns = _names(keys, self.name)
        values = list(map(list, columns))
        self.frame = _frame(self.columns, values)
        self.json_types = dict(zip(self.columns, map(_types, values), strict=True))


def _types(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def _keys(records: Iterable[dict[str, Any]], where: str) -> list[str]:
    keys: dict[str, None] = {}
    for record in records:
        if not record.keys() <= keys.keys():
            new = [key for key in record if key not in keys]
            _refuse_respelling([key for key in keys if key not in record], new, where)
            keys.update(dict.fromkeys(new))
            check_width(len(keys), where)
    return list(keys)


def _refuse_respelling(old: list[str], new: list[str], where: str) -> None:
    """With `label` in some rows and `Label` in others, each column would seem half empty."""
    spellings = {folded(key): key for key in old if key not in new}
    for key in new:
        if other := spellings.get(folded(key)):
            raise InputError(f"{where} spells one key as both {listed([other, key])}. Use one spelling in all rows.")


def _names(keys: list[Any], where: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if not keys:
        raise InputError(f"{where} holds no rows with columns. Give one object for each row.")
    return name_columns([bare(as_cell(key)) for key in keys], where)


def _frame(names: Iterable[str], columns: Iterable[Iterable[Any]]) -> pl.DataFrame:
    pairs = zip(names, columns, strict=True)
    return pl.DataFrame(
        [pl.Series(name, [as_cell(cell) or None for cell in cells], pl.String) for name, cells in pairs]
    )


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)


def _columns(document: Any, where: str) -> tuple[list[Any], Iterable[Iterable[Any]]]:
    """The names and values of the columns, from a list of rows or from any shape that pandas writes."""
    if _all(dict, document) or document == []:
        keys = _keys(document, where)
        _check_cells(len(keys) * len(document), where)
        return keys, ([row.get(key) for row in document] for key in keys)
    if _all(list, document) and _all(str, document[0]):
        return _from_lists(document[0], document[1:], where)
    if isinstance(document, dict):
        return _from_object(document, where)
    raise _no_table(where)


def _key_of_rows(document: Any) -> str | None:
    """Where an object holds its one list of rows, beside settings and totals."""
    if not isinstance(document, dict) or _is_split(document) or (len(document) > 1 and _holds_columns(document)):
        return None
    keys = [key for key, value in document.items() if _all(dict, value)]
    if len(keys) > 1:
        keys = [key for key in keys if not is_about_the_run(key, document[key])]
    return keys[0] if len(keys) == 1 else None


def _is_split(document: dict[str, Any]) -> bool:
    return isinstance(document.get("columns"), list) and _all(list, document.get("data"))


def _holds_columns(document: dict[str, Any]) -> bool:
    return _all(list, list(document.values())) and len(set(map(len, document.values()))) == 1


def _from_object(document: dict[str, Any], where: str) -> tuple[list[Any], Iterable[Iterable[Any]]]:
    values = list(document.values())
    if _is_split(document):
        return _from_lists(document["columns"], document["data"], where)
    if _holds_columns(document):
        return list(document), values
    if _all(dict, values):
        inner = _keys(values, where)
        _check_cells(len(inner) * len(values), where)
        if all(map(str.isdigit, inner)) or (len(inner) > len(values) and not all(map(str.isdigit, document))):
            return ["", *document], [inner, *([column.get(row) for row in inner] for column in values)]
        return ["", *inner], [list(document), *([row.get(key) for row in values] for key in inner)]
    if len(lists := [key for key, value in document.items() if _all(dict, value)]) > 1:
        raise InputError(
            f"{where} has several lists of rows: {listed(lists)}. Give one list with all the rows of the test, those "
            "that failed included."
        )
    if any(isinstance(value, list | dict) for value in values):
        raise _no_table(where)
    return _columns([document], where)


def _from_lists(names: list[Any], rows: list[list[Any]], where: str) -> tuple[list[Any], Iterable[Iterable[Any]]]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise InputError(
                f"Row {number:,} of {where} has {counted(len(row), 'value')}, but the table has "
                f"{counted(len(names), 'column')}. Give one value for each."
            )
    return names, ([row[place] for row in rows] for place in range(len(names)))


def _check_cells(count: int, where: str) -> None:
    if count > MAX_CELLS:
        raise InputError(f"{where} makes a table of over {MAX_CELLS:,} cells, the limit for JSON. Use JSON Lines.")


def _no_table(where: str) -> InputError:
    return InputError(
        f"{where} is JSON, but neither a table nor an evaluation log. Give a list with one object for each row, "
        "those that failed included, or an object with one list for each column, all of one length."
    )
