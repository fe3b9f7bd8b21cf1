"""What is left of an id when it is written another way: the 64434 of '/data/img_064434.jpg' and of 'run2-64434'."""

import numpy as np
import polars as pl

_AFTER_THE_NAME = r"(\.[A-Za-z]\w{1,4})?(\?.*)?$"  # an extension, and the query of an address
_WORD_WITH_A_DIGIT = r"[0-9A-Za-z]*[0-9][0-9A-Za-z]*"
_NUMBERED_WORD = r"^[A-Za-z]*0*([0-9]+)$"
_SPARSE = 70  # numbers from one row to the next
_SHORTEST_DIGEST, _FIRST_DIGESTS = 8, 50


def inner_codes(ids: pl.Series) -> pl.Series:
    """The last word of each id that has a digit; if that is letters and then a number, the number."""
    names = ids.str.strip_chars().str.replace(_AFTER_THE_NAME, "")
    return names.str.extract_all(_WORD_WITH_A_DIGIT).list.last().str.replace(_NUMBERED_WORD, "$1")


def are_sparse(codes: pl.Series, rows: int) -> bool:
    """Whether other examples would hardly have these codes: digests, or irregular numbers from a far wider range."""
    codes = codes.drop_nulls().unique(maintain_order=True)
    numbers = codes.cast(pl.Int64, strict=False).drop_nulls()
    if 2 * numbers.len() <= codes.len():
        first = codes.filter(codes.str.len_bytes() >= _SHORTEST_DIGEST)[:_FIRST_DIGESTS]
        return 2 * first.str.replace_all("[0-9]", "").n_unique() > max(first.len(), _FIRST_DIGESTS / 5)
    steps = np.diff(numbers.sort().to_numpy().astype(np.uint64))
    if 2 * np.unique(steps).size <= steps.size or not steps.any():
        return False  # such as every 300th frame
    return bool(np.median(steps) / np.gcd.reduce(steps) * numbers.len() > _SPARSE * rows)
