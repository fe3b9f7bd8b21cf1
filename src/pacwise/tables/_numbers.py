"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise._printing import listed

MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", "-"]
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+)*[.,]?|[.,]\d+)([eE][-+]?\d+)? ?%?")
_WITH_MARK = re.compile(r"[-+−]?\d+([.,])\d+([eE][-+]?\d+)? ?%?")
_COULD_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[%s]\d{3}%%?$"


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number in any country's spelling."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def uses_decimal_comma(cells: Iterable[str], separator: str) -> bool:
    """Whether these cells write a half as 0,5. A cell such as 1,234 is evidence only between semicolons."""
    either = re.compile(_COULD_BE_THOUSANDS % ".,")
    sure, unsure = set[str](), set[str]()
    for cell in set(cells):
        if match := _WITH_MARK.fullmatch(cell.strip()):
            (unsure if either.match(match[0]) else sure).add(match[1])
    return sure == {","} or (not sure and unsure == {","} and separator == ";")


def read_numbers(series: pl.Series, *, decimal_comma: bool) -> NDArray[np.float64]:
    """The values, NaN where missing. An error's message continues a sentence that starts with the column."""
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        return series.cast(pl.Float64).to_numpy(writable=True)
    if series.dtype not in (pl.String, pl.Categorical, pl.Enum):
        raise InputError(f"holds {series.dtype} values, not numbers. Choose a column of numbers.")
    text = series.cast(pl.String)
    values = text.cast(pl.Float64, strict=False)
    if values.null_count() > text.null_count():
        first = text[(values.is_null() & text.is_not_null()).arg_max() or 0]
        if first.isascii() and first[:1].isalpha() and first.isalnum() and first.lower() not in MISSING:
            raise _no_number(first)  # trying every spelling of a number takes far longer
    if decimal_comma or values.null_count() > text.null_count():
        values = _spelled_numbers(text, decimal_comma)
    return values.to_numpy(writable=True)


def _spelled_numbers(text: pl.Series, decimal_comma: bool) -> pl.Series:
    cells = text.str.normalize("NFKC").str.strip_chars().str.replace("−", "-", literal=True).str.replace(r" %$", "%")
    unclear = cells.str.contains(_COULD_BE_THOUSANDS % ("." if decimal_comma else ","))
    plain = _without_thousands(cells, decimal_comma).str.replace(",", ".", literal=True)
    # Moving the exponent, unlike dividing by 100, gives 7% the very value that 0.07 has.
    values = plain.str.replace(r"%$", "e-2").cast(pl.Float64, strict=False)
    words = values.is_null() & ~cells.str.to_lowercase().is_in(MISSING)
    if words.any():
        raise _no_number(text.filter(words)[0])
    if unclear.any():
        raise InputError(
            f"holds {listed(text.filter(unclear).head(1))}, whose mark could set off decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separators."
        )
    return values


def _no_number(cell: str) -> InputError:
    cure = (
        "Write a number near that limit." if cell.strip().startswith(("<", ">", "≤", "≥")) else "Correct or empty it."
    )
    return InputError(f"holds {listed([cell])}, which is not a number. {cure}")


def _without_thousands(cells: pl.Series, decimal_comma: bool) -> pl.Series:
    for mark, decimal in ((",", r"\."), (r"\.", ","), ("[ '’]", "[.,]")):
        grouped = cells.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+({decimal}\d+)?$")
        if mark == ("," if decimal_comma else r"\."):  # once, and with nothing after it, this is the decimal mark
            grouped &= ~cells.str.contains(_COULD_BE_THOUSANDS % mark)
        if grouped.any():
            cells = cells.str.replace_all(mark, "").zip_with(grouped.fill_null(False), cells)
    return cells
