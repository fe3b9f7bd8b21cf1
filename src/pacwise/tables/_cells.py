"""Cells of any type as text."""

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed

_MOST_DAYS = 90_000_000  # from 1970
_A_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}


def is_plain(kind: pl.DataType) -> bool:
    """Whether cells of this type can name a class."""
    return not (kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration))


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as text, so that all sources agree: 1.0 is '1', and NaN and blanks are null."""
    if not is_plain(cells.dtype):
        raise InputError(f"The column {listed([cells.name])} holds {cells.dtype} values. Give one plain value a row.")
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    text = (_within_the_calendar(cells) if cells.dtype in (pl.Date, pl.Datetime) else cells).cast(pl.String)
    if str(text.min()) >= "!" and str(text.max()).isascii():  # then each starts with a visible character
        return text
    return text.set(blank, None) if (blank := (text.str.strip_chars() == "").fill_null(False)).any() else text


def _within_the_calendar(moments: pl.Series) -> pl.Series:
    """Databases store an endless date as the greatest number, which Polars cannot print."""
    kind, numbers = moments.dtype, moments.to_physical()
    a_day = 86_400 * _A_SECOND[kind.time_unit] if isinstance(kind, pl.Datetime) else 1
    limit = min(_MOST_DAYS * a_day, 2**63 - 1)
    return moments if numbers.is_between(-limit, limit).all() else numbers.clip(-limit, limit).cast(kind)
