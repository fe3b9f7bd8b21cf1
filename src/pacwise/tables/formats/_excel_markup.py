"""What a sheet's XML says and fastexcel does not pass on: merged cells, errors, colours, comments, formulas."""

import html
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from pacwise.tables.files._compression import Archive
from pacwise.tables.formats._excel_colours import Look, warning_styles

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*?ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_HAS_FORMULAS_OR_ERRORS = re.compile(rb"""<(?:\w+:)?f[\s/>]|\bt=["']e["']""")
_CELL = re.compile(
    rb"<(?:\w+:)?c\s([^<>]*+)(?<!/)>\s*+"
    rb"(<(?:\w+:)?f\b[^<>]*+>(?:[^<>]*+</(?:\w+:)?f>)?)?\s*+(?:<(?:\w+:)?v\b[^<>]*+>([^<>]*+))?"
)
_STYLES, _THEME = "xl/styles.xml", "xl/theme/theme1.xml"
_STYLED_CELL = re.compile(rb"""<(?:\w+:)?c(?=\s)[^<>]*?\ss=["'](\d+)["'][^<>]*+>""")
_PLACE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,7})["']""")
# A whole formula, or what one such as IF or IFERROR falls back on.
_REFERENCE = re.compile(rb"(?:>\s*+[=+]?|,\s*+)\$?([A-Z]{1,3})\$?(\d{1,7})\s*+(?=[<,)])")
_TYPE = re.compile(rb"""\bt=["'](\w+)""")
_TO_BE_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


@dataclass
class Markup:
    """By column, with rows and columns counted from 0."""

    merged: dict[int, list[range]] = field(default_factory=lambda: defaultdict(list))
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    uncalculated: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    coloured: dict[tuple[int, Look], list[int]] = field(default_factory=lambda: defaultdict(list))  # also by look
    comments: dict[int, str] = field(default_factory=lambda: defaultdict(str))  # by row
    copies: set[tuple[int, int]] = field(default_factory=set)  # a column, and one whose cells its formulas may repeat


def read_markup(archive: Archive, title: str) -> Markup:
    book, markup = archive.read("xl/workbook.xml"), Markup()
    path = _sheet_path(archive, book, title)
    sheet = archive.read(path)
    for row, text in _comments(archive, path):
        markup.comments[row] += f"{text}\n"
    for letters, first, last in _MERGED.findall(sheet):
        markup.merged[column_number(letters) - 1].append(range(int(first) - 1, int(last)))
    for column, row, look in _coloured_cells(archive, sheet):
        markup.coloured[column, look].append(row)
    results: dict[int, dict[int, bytes]] = defaultdict(dict)
    for cell in _CELL.finditer(sheet) if _HAS_FORMULAS_OR_ERRORS.search(sheet) else ():
        kind, value = found[1] if (found := _TYPE.search(cell[1])) else b"n", cell[3]
        if not (cell[2] or kind == b"e") or not (place := _PLACE.search(cell[1])):
            continue
        column, row = column_number(place[1]) - 1, int(place[2]) - 1
        sources = (letters for letters, number in _REFERENCE.findall(cell[2] or b"") if number == place[2])
        markup.copies.update((column, column_number(letters) - 1) for letters in sources)
        if kind == b"e" and value:
            markup.errors[column][row] = value.decode(errors="replace")
        elif value is None or (not value and kind != b"str"):
            markup.uncalculated[column].append(row)
        else:
            results[column][row] = value
    # A program that cannot calculate writes 0 for each result, and asks the spreadsheet to calculate on opening.
    if _TO_BE_CALCULATED.search(book):
        for column, values in results.items():
            if set(values.values()) <= {b"0", b""}:
                markup.uncalculated[column] += values
    return markup


def _coloured_cells(archive: Archive, sheet: bytes) -> Iterator[tuple[int, int, Look]]:
    theme = archive.read(_THEME) if _THEME in archive.sizes else None
    if _STYLES in archive.sizes and (styles := warning_styles(archive.read(_STYLES), theme)):
        for cell in _STYLED_CELL.finditer(sheet):
            if cell[1] in styles and (place := _PLACE.search(cell[0])):
                yield column_number(place[1]) - 1, int(place[2]) - 1, styles[cell[1]]


def _comments(archive: Archive, sheet: str) -> Iterator[tuple[int, str]]:
    """Each with its row. A threaded comment is among these too, as Excel keeps a copy for its older versions."""
    folder, name = posixpath.split(sheet)
    links = f"{folder}/_rels/{name}.rels"
    for link in _tags(archive.read(links), b"Relationship") if links in archive.sizes else ():
        path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
        if link.get("Type", "").endswith("/comments") and path in archive.sizes:
            try:
                comments = ElementTree.fromstring(archive.read(path)).findall(".//{*}comment")
            except (ElementTree.ParseError, LookupError, ValueError):
                continue  # a spreadsheet drops damaged comments too, and opens the rows
            for comment in comments:
                if row := re.search(r"[0-9]{1,7}", comment.get("ref", "")):
                    yield int(row[0]) - 1, "".join(comment.itertext())


def column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum(26**place * (code - 64) for place, code in enumerate(letters.upper()[::-1]))


def _sheet_path(archive: Archive, book: bytes, title: str) -> str:
    ids = [tag.get("id") for tag in _tags(book, b"sheet") if tag.get("name") == title]
    for link in _tags(archive.read("xl/_rels/workbook.xml.rels"), b"Relationship"):
        name = "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
        if link.get("Id") in ids and name in archive.sizes:
            return name
    raise LookupError(title)


def _tags(xml: bytes, name: bytes) -> Iterator[dict[str, str]]:
    """The attributes of each such tag, without their namespaces."""
    for tag in re.findall(rb"""<(?:\w+:)?%s\s((?:[^<>"']|"[^"]*"|'[^']*')*+)>""" % name, xml):
        pairs = re.findall(r"""(\w++)\s*=\s*(["'])(.*?)\2""", tag.decode(errors="replace"))
        yield {key: html.unescape(value) for key, _, value in pairs}
