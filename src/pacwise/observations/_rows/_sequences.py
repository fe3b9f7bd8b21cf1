"""What the order of a column's values shows."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise.tables import as_text

Codes = NDArray[np.uint64]

# Two stretches of rows that take so many bits to describe are alike by chance about once in a billion times.
_DISTINCTIVE_BITS = 30
_LONGEST_MATCH = 1000


def is_counter(keys: pl.Series) -> bool:
    """Whether these ids only number the rows from 0 or 1, as those of another file may too."""
    numbers = keys.cast(pl.Int64, strict=False).to_numpy()
    return bool(numbers.size and numbers.min() >= 0 and numbers.max() <= 1.1 * np.unique(numbers).size + 1)


def codes_of(cells: pl.Series) -> Codes:
    return (cells if cells.dtype == pl.String else as_text(cells)).hash().to_numpy()


def is_distinctive(cells: pl.Series) -> bool:
    """Whether other examples would hardly give these values in this order. Sorted or cycling values they might."""
    return _bits(codes_of(cells)) >= _DISTINCTIVE_BITS


def is_periodic(cells: pl.Series) -> bool:
    """Whether the values come in rounds, as where examples are collected one of each class at a time."""
    codes = codes_of(cells)
    return 1 < _period(codes) < codes.size and _bits(codes) < _DISTINCTIVE_BITS


def _period(codes: Codes) -> int:
    shifts = range(1, codes.size // 2 + 1)
    return next((shift for shift in shifts if (codes[shift:] == codes[:-shift]).all()), codes.size)


def _bits(codes: Codes) -> float:
    """What it takes to describe one period of a sequence, given how often each value follows each other."""
    period = _period(codes)
    _, values = np.unique(codes[:period], return_inverse=True)
    pairs, pair_counts = np.unique(values[:-1] * period + values[1:], return_counts=True)
    first_counts = np.bincount(values[:-1], minlength=1)[pairs // max(period, 1)]
    return float(pair_counts @ np.log2(first_counts / pair_counts))


def restart(codes: Codes) -> int | None:
    """The row at which a distinctive sequence starts over, if it does."""
    length = min(_LONGEST_MATCH, codes.size // 2)
    if _bits(codes[:length]) < _DISTINCTIVE_BITS:
        return None
    starts = np.flatnonzero(codes == codes[0])[1:]
    for offset in range(length):
        # A start is kept while it matches the opening, until it reaches its own row or the end.
        is_complete = (starts <= offset) | (starts + offset >= codes.size)
        starts = starts[is_complete | (codes[np.minimum(starts + offset, codes.size - 1)] == codes[offset])]
        if ((starts <= offset) | (starts + offset >= codes.size)).all():
            break
    needed = _DISTINCTIVE_BITS + math.log2(max(codes.size, 1)) / 2
    for start in starts[starts > 16][:64].tolist():
        if _bits(codes[: min(start, codes.size - start, length)]) >= needed:
            return int(start)
    return None
