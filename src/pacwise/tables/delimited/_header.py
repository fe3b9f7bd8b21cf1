"""Telling the header from titles above it and data below it, given the first rows of a file or a sheet."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pacwise._printing import counted, listed
from pacwise.tables._formulas import unguarded_text
from pacwise.tables._names import name_columns, words
from pacwise.tables._numbers import MISSING, is_number, uses_decimal_comma
from pacwise.tables._surroundings import signs_in_titles
from pacwise.tables._table import Table
from pacwise.tables.delimited._splitter import LONE_EMPTY_CELL, Record

MOST_TITLES = 100
_MOST_RIVALS = 10
_JUDGED_COLUMNS, _JUDGED_ROWS = 60, 200
_FEW_ROWS = 10
# Words that head columns far more often than they stand in cells. They tell a header from data, and nothing else.
_USUAL_NAME = re.compile(
    r"id|score|labels?|target|actual|obs|observed|truth|gold|ground_truth|(true|gold|actual)_label|(true|actual)_class"
    r"|y_?(true|pred|hat)|y_test|preds?|predictions?|predicted|(pred|predicted|prediction)_(label|class)"
)
_LIKELY_NAME = re.compile(
    r"(is_)?correct|(.+_)?(id|uuid|guid)|(row_?)?(index|idx|number|no)|row|patient|subject|question"
    r"|(.+_)?(y_?pred|preds?|predictions?|predicted|model|clf|classifier)(_?\d+|_.+)?"
)
_ANSWERS, _OF_A_MISTAKE = {"true", "false", "yes", "no"}, {"wrong", "incorrect", "fail"}
_DIGITS = re.compile(r"\d+")
INVISIBLE = " \t\r\n\xa0\u3000\u200b\ufeff\x1a"


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Where a table's rows start, and what they look like."""

    columns: tuple[str, ...]
    index_columns: tuple[str, ...]
    header: tuple[str, ...]  # as in the file; empty if it has none
    first_line: int  # below the header
    stride: int  # cells in a row, counting empty ones after the last column
    first_cells: Counter[str]  # the first column's values in the first rows
    cells: Counter[str]  # and those of all leading columns
    decimal_comma: bool
    is_double_spaced: bool  # a blank line follows each row, as when Windows doubles the line ends
    notes: tuple[str, ...]
    titles: tuple[str, ...]  # the lines above the header

    def describe(self, table: Table) -> None:
        """Put on the table what the rest of pacwise needs to know."""
        table.columns, table.index_columns = self.columns, self.index_columns
        table.headerless, table.decimal_comma = not self.header, self.decimal_comma
        table.notes += self.notes
        table.signs = list(signs_in_titles(self.titles, table.name))


def bare(cell: str) -> str:
    return cell.strip(INVISIBLE)


def is_blank(cells: Sequence[str]) -> bool:
    return not (cells[0].strip(INVISIBLE) or bare("".join(cells))) and cells is not LONE_EMPTY_CELL


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells, leaving aside the rows of one cell that titles make."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def find_layout(
    records: Sequence[Record],
    where: str,
    *,
    separator: str = ",",
    row_names: bool = False,
    rows_span_lines: bool = True,
) -> Layout:
    """`records` are the first rows that are not blank. With `row_names`, the header may lack a first cell, as in R."""
    rows = [[bare(cell) for cell in cells] for _, cells in records]
    stride = usual_width(rows) if separator else 1
    place, has_header = _find_header(rows, [line for line, _ in records], stride)
    is_underlined = has_header and any(_is_rule(cells) for cells in rows[place + 1 : place + 2])
    start = place + has_header + is_underlined
    body = rows[start:]
    header = [unguarded_text(cell) for cell in rows[place]] if has_header else [""] * stride
    if header[0].startswith("# ") and len(header) > 1:  # as numpy.savetxt writes it
        header[0] = header[0][2:].strip()
    if row_names and len(header) == stride - 1 and any(cells[-1] for cells in body):
        header.insert(0, "")
    used = max((_filled_width(cells) for cells in body if len(cells) == stride), default=0)
    while len(header) > max(used, 1) and not header[-1]:
        header.pop()
    if used > len(header) or stride < len(header) or not body:  # rows that do not fit will be refused, with their line
        stride = len(header)
    columns, index_columns = name_columns(header, where)
    notes = _header_notes(rows, place, start, stride, where)
    if place:
        notes.append(f"Skipped {counted(place, 'title line')} at the top of {where}: {shown(rows[0])}.")
    line, cells = records[place + is_underlined]
    breaks = len(re.findall(r"\r\n|\r|\n", ",".join(cells))) if rows_span_lines else 0
    # Exports that were put together each bring their footer, which must not pass for a value that repeats.
    first_export = list(itertools.takewhile(lambda cells: cells != rows[place] or not has_header, body))
    first_export = first_export if len(first_export) >= _FEW_ROWS else body
    return Layout(
        columns=columns,
        index_columns=index_columns,
        header=tuple(header) if has_header else (),
        first_line=line + breaks + 1 if has_header else line,
        stride=stride,
        first_cells=Counter(cells[0] for cells in first_export),
        cells=Counter(cell for cells in first_export for cell in cells[:_JUDGED_COLUMNS]),
        decimal_comma=uses_decimal_comma((cell for cells in body for cell in cells[:_JUDGED_COLUMNS]), separator),
        is_double_spaced=len(records) > 2 and all(b[0] - a[0] > 1 for a, b in itertools.pairwise(records)),
        notes=tuple(notes),
        titles=tuple(" ".join(filter(None, cells)) for cells in rows[:place]),
    )


def _is_rule(cells: list[str]) -> bool:
    """A line such as |---|:--:|, which Markdown and database shells draw under a header."""
    return not "".join(cells).strip("-=+:") and any("---" in cell or "===" in cell for cell in cells)


def _header_notes(rows: list[list[str]], place: int, start: int, stride: int, where: str) -> list[str]:
    """What is in doubt about the header at `place`, above the data that begins at `start`."""
    if start == place:
        return [f"{where} has no header row, so its first row was read as data."]
    notes, votes = [], _votes(rows[: place + 1] + rows[start:], place, stride)
    if start > place + 1:
        notes.append(f"Skipped the rule under the header of {where}.")
    is_clear = votes["name"] or votes["numbering"] or votes["unseen"] - votes["value"] > 3
    if not (is_clear or any(map(_is_telling_name, rows[place][:_JUDGED_COLUMNS]))):
        notes.append(f"Took {shown(rows[place])} for the header of {where}. If it is data, add a header above it.")
    if start < len(rows) and (votes := _votes(rows, start, stride))["name"] and not votes["value"]:
        notes.append(
            f"The first row of {where} looks like a second header, but was read as data: {shown(rows[start])}."
        )
    return notes


def _is_telling_name(cell: str) -> bool:
    return bool(_USUAL_NAME.fullmatch(words(cell)) or _LIKELY_NAME.fullmatch(words(cell)))


def shown(cells: Sequence[str]) -> str:
    return listed([", ".join(filter(None, cells))])


def _filled_width(cells: Sequence[str]) -> int:
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def _find_header(rows: list[list[str]], lines: list[int], stride: int) -> tuple[int, bool]:
    """The place of the header, or of the first row of data if there is no header."""
    width = max((_filled_width(cells) for cells in rows if len(cells) == stride), default=1)
    wide = [place for place, cells in enumerate(rows[:MOST_TITLES]) if _spans(cells, width, stride)][:_MOST_RIVALS]
    if not wide:
        return 0, True
    verdict = _is_header(rows[wide[0]], _votes(rows, wide[0], stride))
    has_names_above = wide[0] > 0 and len(rows[wide[0] - 1]) > 1 and lines[wide[0]] == lines[wide[0] - 1] + 1
    rivals = wide[:1] if verdict or (verdict is None and not has_names_above) else []

    def is_set_off(place: int) -> bool:
        return place > 0 and lines[place] > lines[place - 1] + 1 and lines[place + 1 : place + 2] == [lines[place] + 1]

    def merit(place: int) -> tuple[bool, int, bool, int]:
        names = {cell for cell in rows[place] if cell and not is_number(cell)}
        return not rows[place][0].startswith("# "), len(names) + _usual_names(rows[place]), is_set_off(place), -place

    # A lower row takes the header's place only on firm evidence, as the rows above it would be lost.
    for place in wide[1:]:
        votes = _votes(rows, place, stride)
        if votes["value"] or rows[place] in rows[:place]:
            break
        is_under_setting = is_set_off(place) and any(map(is_number, rows[place - 1])) and rows[wide[0]][0]
        if (
            _usual_names(rows[place]) > 1
            or (votes["name"] and rivals)
            or (is_under_setting and _is_header(rows[place], votes))
        ):
            rivals.append(place)
    if rivals:
        return max(rivals, key=merit), True
    # Names that do not fit the rows below them must lead to an error, not pass for a title.
    return (wide[0] - 1, True) if has_names_above else (wide[0], False)


def _spans(cells: list[str], width: int, stride: int) -> bool:
    """Whether a row reaches across the table, as a header does and a title does not."""
    filled = sum(map(bool, cells))
    fits = len(cells) == stride or width == _filled_width(cells) or (stride > 1 and _usual_names(cells) > 1)
    return fits and (filled > 1 or width == 1 or (width == 2 and not cells[0]))


def _usual_names(cells: list[str]) -> int:
    return len(set(filter(_USUAL_NAME.fullmatch, map(words, cells[:_JUDGED_COLUMNS]))))


def _is_header(cells: list[str], votes: Counter[str]) -> bool | None:
    """Whether a row differs in kind from the rows below it; None where nothing shows either way."""
    if votes["name"] or votes["numbering"] or _usual_names(cells) > votes["usual value"]:
        return True
    if all(is_number(cell) or cell.lower() in MISSING for cell in cells):
        is_new = votes["rows"] >= _FEW_ROWS and votes["unseen"] > 0 and not votes["value"]
        return is_new and len(set(cells)) == len(cells) > 1
    return votes["unseen"] > votes["value"] if votes["unseen"] or votes["value"] else None


def _votes(rows: list[list[str]], place: int, stride: int) -> Counter[str]:
    """How the cells of one row stand to the columns below them."""
    cells = rows[place][:_JUDGED_COLUMNS]
    body = [row[:_JUDGED_COLUMNS] for row in rows[place + 1 : place + _JUDGED_ROWS] if len(row) == stride]
    are_names = len(set(cells)) == len(cells) and not all(map(is_number, cells))
    others = [row for row in body if set(row) != set(cells)]  # the header may come again
    is_rare = len(others) > 0.9 * len(body) and (stride > 1 or all(is_number(row[0]) for row in others))
    if are_names and (_usual_names(cells) > 1 or is_rare):
        body = others
    columns = [[cell for cell in column if cell.lower() not in MISSING] for column in zip(*body, strict=True)]
    values = [set(column) for column in columns]
    words = {cell for own in values for cell in own if not is_number(cell)}
    # A rare class may stand only in another column of the classes. 'passed' above True and False is no such class.
    strays = {
        cell
        for cell, own in zip(cells, values, strict=False)
        if cell in words and (not _are_marks(own) or any(cell in other and other & own for other in values))
    }
    votes = Counter(_vote(cell, column, strays) for cell, column in zip(cells, columns, strict=False))
    votes["rows"] = len(body)
    votes["usual value"] = _usual_names([cell for cell in cells if cell in words])
    # pandas calls columns 0, 1, 2 and so on when it has no names for them.
    numbers = cells if cells[0] else cells[1:]
    if numbers == [str(number) for number in range(len(numbers))]:
        has_index = not cells[0] and len({row[0] for row in body} - {""}) == len(body)
        votes["numbering"] = has_index or (len(numbers) > 2 and votes["unseen"] > 0)
    return votes


def _are_marks(values: set[str]) -> bool:
    return len(values) > 1 and {value.lower() for value in values} <= {"true", "false", "yes", "no", "0", "1"}


def _vote(cell: str, column: list[str], strays: set[str]) -> str:
    if not column or cell.lower() in MISSING:
        return ""
    values = set(column)
    if cell in strays or cell in values:
        return "value"
    numeric = sum(map(is_number, column)) >= 0.8 * len(column)
    if numeric and not is_number(cell):
        return "name" if any(map(str.isalpha, cell)) else ""
    if not numeric and (cell.lower() in _ANSWERS or (cell.lower() in _OF_A_MISTAKE and not _are_marks(values))):
        return "value"
    if 2 * len(values) <= len(column) or (numeric and cell.isdigit() and not any(map(str.isdigit, values))):
        return "unseen"
    is_numbered_alike = _DIGITS.search(cell) and _DIGITS.sub("0", cell) in {_DIGITS.sub("0", value) for value in values}
    return "value" if numeric or is_numbered_alike else ""
