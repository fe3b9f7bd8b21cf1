"""What is left of an id when it is written another way: the 64434 of '/data/img_064434.jpg' and of 'run2-64434'."""

import polars as pl

_AFTER_THE_NAME = r"(\.[A-Za-z]\w{1,4})?(\?.*)?$"  # an extension, and the query of an address
_WORD_WITH_A_DIGIT = r"[0-9A-Za-z]*[0-9][0-9A-Za-z]*"
_NUMBERED_WORD = r"^[A-Za-z]*0*([0-9]+)$"
_SPARSE = 100  # numbers for each row


def inner_codes(ids: pl.Series) -> pl.Series:
    """The last word of each id that has a digit; if that is letters and then a number, the number."""
    names = ids.str.strip_chars().str.replace(_AFTER_THE_NAME, "")
    return names.str.extract_all(_WORD_WITH_A_DIGIT).list.last().str.replace(_NUMBERED_WORD, "$1")


def are_sparse(codes: pl.Series, rows: int) -> bool:
    """Whether other examples would hardly have these codes: they are digests, or numbers from a far wider range."""
    numbers = codes.cast(pl.Float64, strict=False).drop_nulls()
    if 2 * numbers.len() <= codes.count():
        return bool(2 * (codes.str.len_bytes() >= 8).sum() > codes.len())
    return bool(numbers.to_numpy().max() - numbers.to_numpy().min() > _SPARSE * rows)
