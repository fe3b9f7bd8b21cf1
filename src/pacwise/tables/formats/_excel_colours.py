"""Rows that somebody struck out, coloured from red to yellow, or commented on. It may be all that calls them wrong."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from xml.etree import ElementTree

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._printing import counted
from pacwise.tables._facts import Sign
from pacwise.tables._names import words
from pacwise.tables._objections import are_objections

Mask = NDArray[np.bool_]
Look = tuple[str | None, str | None]  # the font and the fill, each only if it warns

_FEWEST, _FEW_VALUES, _MOST_COLUMNS = 5, 50, 30
_WARM_IN_THE_PALETTE = {"2", "5", "10", "13", "29", "43", "45", "47", "51", "52", "53"}
_OF_MARKS, _MARKED_WRONG = re.compile("(^|_)(correct|right|pass|passed)$"), r"(?i)^(0|false|no?|wrong|fail(ed)?)$"
_RGB = re.compile("([0-9A-Fa-f]{2})?([0-9A-Fa-f]{6})")


def warning_styles(styles: bytes, theme: bytes | None) -> dict[bytes, Look]:
    """The cell styles that strike text out, or have a warm colour, by their numbers."""
    root = _parsed(styles)
    scheme = _parsed(theme).iterfind(".//{*}clrScheme/*/*") if theme else ()
    palette = {str(place): colour.get("val", "") for place, colour in enumerate(scheme)}
    fonts = {
        str(place)
        for place, font in enumerate(root.iterfind("{*}fonts/*"))
        if _is_struck_out(font) or _is_warm(font.find("{*}color"), palette)
    }
    fills = {
        str(place)
        for place, fill in enumerate(root.iterfind("{*}fills/*"))
        if _is_warm(fill.find("{*}patternFill[@patternType='solid']/{*}fgColor"), palette)
    }
    formats = enumerate(root.iterfind("{*}cellXfs/*"))
    looks = {b"%d" % place: (style.get("fontId"), style.get("fillId")) for place, style in formats}
    return {
        number: (font if font in fonts else None, fill if fill in fills else None)
        for number, (font, fill) in looks.items()
        if font in fonts or fill in fills
    }


def _parsed(xml: bytes) -> ElementTree.Element:
    return ElementTree.fromstring(xml.decode(errors="replace"))


def _is_struck_out(font: ElementTree.Element) -> bool:
    strike = font.find("{*}strike")
    return strike is not None and strike.get("val") not in ("0", "false")


def _is_warm(colour: ElementTree.Element | None, of_the_theme: Mapping[str, str]) -> bool:
    if colour is None:
        return False
    if not (rgb := _RGB.fullmatch(colour.get("rgb") or of_the_theme.get(colour.get("theme", ""), ""))):
        return colour.get("indexed") in _WARM_IN_THE_PALETTE
    red, green, blue = bytes.fromhex(rgb[2])
    return red >= max(green, 150) and red > blue + 20


def signs_in_colours(
    cells: pl.DataFrame, marked: Collection[Collection[int]], first: int, where: str
) -> Iterator[Sign]:
    """`marked` are the rows of each look in each column of the sheet. `first` is the row below the header."""
    for rows in _unexplained(cells, marked, first):
        text = (
            f"In {where}, {counted(rows.size, 'row')} are coloured or struck out, such as row {rows[0] + 1:,}, and "
            "the results do not show why. Colours are not read."
        )
        yield Sign(
            "true-labels", text, "If they mark mistakes, put those into the labels or marks, and clear the colours."
        )
        return


def signs_in_comments(cells: pl.DataFrame, comments: Mapping[int, str], first: int, where: str) -> Iterator[Sign]:
    objections = np.array(list(comments), np.int64)[are_objections(pl.Series(comments.values(), dtype=pl.String))]
    for column in cells if objections.size and first else ():
        if _OF_MARKS.search(words(column[first - 1] or "")):  # a comment on a mistake that is counted only explains it
            objections = np.setdiff1d(objections, column.str.contains(_MARKED_WRONG).arg_true())
    for rows in _unexplained(cells, [objections] if objections.size else [], first):
        text = (
            f"In {where}, comments say that {counted(rows.size, 'row')} are wrong, such as row {rows[0] + 1:,}, and "
            "the results do not show it. Comments are not read as labels."
        )
        yield Sign("true-labels", text, "Put what they say into the labels or marks, and delete them.")


def _unexplained(cells: pl.DataFrame, marked: Collection[Collection[int]], first: int) -> Iterator[NDArray[np.intp]]:
    """The sets of rows that are neither few, nor a pattern, nor what the cells themselves would single out."""
    if not marked:
        return
    is_row = cells.select(pl.any_horizontal(pl.all() != "")).to_series().to_numpy() & (np.arange(cells.height) >= first)
    places, rows = np.flatnonzero(is_row), cells.filter(is_row)
    masks = (np.isin(places, list(own)) for own in marked)
    for mask in {mask.tobytes(): mask for mask in masks}.values():
        is_some = max(_FEWEST, mask.size / 200) <= mask.sum() <= 0.9 * mask.size
        if is_some and not (_are_stripes(mask) or _follows_a_column(mask, rows) or _shows_differences(mask, rows)):
            yield places[mask]


def _are_stripes(mask: Mask) -> bool:
    lengths = np.diff(np.flatnonzero(mask[1:] != mask[:-1]))
    return lengths.size >= _FEWEST and bool((lengths[2:] == lengths[:-2]).mean() > 0.9)


def _follows_a_column(mask: Mask, rows: pl.DataFrame) -> bool:
    """Whether they are just the rows of some values, of a range of numbers, or with a gap."""
    for cells in rows:
        numbers = cells.str.strip_chars_end("%").cast(pl.Float64, strict=False).to_numpy()
        parts = [(numbers >= numbers[mask].min()) & (numbers <= numbers[mask].max()), (cells == "").to_numpy()]
        if cells.n_unique() <= _FEW_VALUES:
            values = pl.DataFrame({"value": cells, "marked": mask})
            parts.append(values.select(pl.mean("marked").over("value") > 0.5).to_series().to_numpy())
        if any(5 * (part != mask).sum() <= mask.sum() for part in parts):
            return True
    return False


def _shows_differences(mask: Mask, rows: pl.DataFrame) -> bool:
    """Whether two columns that mostly agree differ in these rows, so that they are mistakes which are counted."""
    texts = (cells for cells in rows if cells.n_unique() <= _FEW_VALUES or not cells.str.contains(r"^-?\d+\.\d").all())
    classes = [cells.str.strip_chars().str.to_lowercase() for cells in texts]
    differences = ((one != other).to_numpy() for one, other in itertools.combinations(classes[:_MOST_COLUMNS], 2))
    return any(differ[mask].mean() >= 0.8 and differ[~mask].mean() < 0.4 for differ in differences)
