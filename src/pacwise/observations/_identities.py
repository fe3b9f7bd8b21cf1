"""What a row is known by, so that it can be known again: alike in a table and in a stream."""

import re
from collections.abc import Sequence

import polars as pl

from pacwise.tables import as_text

# A labelled row: its id (or ''), its label and prediction (or ''), and whether it is a mistake.
Row = tuple[str, str, bool]
# UUIDs, digests and codes such as T-1042. In other ids, as in Base64, letter case may tell two examples apart.
CASELESS_ID = r"\{?[0-9A-Fa-f-]{16,}\}?|[A-Za-z]{1,12}[-_]?[0-9]{3,}"
_UUID = r"(?i)^(?:\{|urn:uuid:)?([0-9a-f]{8})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{12})\}?$"
_LENGTHS_OF_OTHER_UUIDS = [32, 38, 45]  # bare, in braces, and as a URN
_SEPARATOR = r"[,.\s'\u2019]"
_GROUPED = rf"^[1-9]\d{{0,2}}({_SEPARATOR}\d{{3}})+$"
_CASELESS_CELL = re.compile(rf"(?<![^\t])({CASELESS_ID})(?=\t)")


def in_one_case(identity: str) -> str:
    """One of the `identities`, alike in whichever letter case its codes were written."""
    return identity if identity == identity.lower() else _CASELESS_CELL.sub(lambda code: code[0].lower(), identity)


def with_plain_uuids(ids: pl.Series) -> pl.Series:
    """Texts in which each UUID has its hyphens and nothing around it."""
    lengths = ids.str.len_bytes().to_numpy()
    if not any((lengths == length).any() for length in _LENGTHS_OF_OTHER_UUIDS):
        return ids
    if ids.str.contains("^[0-9A-Fa-f]{32}$").all():  # as digests are too. Slices are far quicker than groups
        parts = (pl.first().str.slice(*part) for part in ((0, 8), (8, 4), (12, 4), (16, 4), (20, 12)))
        return ids.to_frame().select(pl.concat_str(parts, separator="-")).to_series()
    return ids.str.replace(_UUID, "${1}-${2}-${3}-${4}-${5}")


def have_a_plainer_spelling(ids: pl.Series) -> bool:
    """Whether they may be whole numbers with separators of thousands, or UUIDs in an unusual spelling."""
    texts = as_text(ids).drop_nulls().str.strip_chars()
    if (with_plain_uuids(texts) != texts).any():
        return True
    grouped = texts.str.contains(_GROUPED)
    return bool(grouped.any()) and 20 * (grouped | texts.str.contains(r"^\d+$")).sum() >= 19 * texts.len()


def spelled_plainly(ids: pl.Series) -> pl.Series:
    texts = with_plain_uuids(as_text(ids).str.strip_chars())
    return texts.str.replace_all(_SEPARATOR, "").zip_with(texts.str.contains(_GROUPED).fill_null(False), texts)


def identities(columns: Sequence[pl.Series], rows: int) -> pl.Series:
    """The cells of each row as one text; '' if there are no columns."""
    return sum((_steady(cells) + "\t" for cells in columns), pl.repeat("", rows, eager=True))


def _steady(cells: pl.Series) -> pl.Series:
    """Ids as text that survives a spreadsheet, which drops leading zeros and the last digits of fractions."""
    text = as_text(cells).str.strip_chars().fill_null("")
    fractions = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    is_fraction = fractions.is_finite() & (fractions % 1 != 0)  # the digest 9e3712715771 reads as infinity
    rounded = fractions.round_sig_figs(8).cast(pl.String).zip_with(is_fraction.fill_null(False), text)
    return rounded.str.replace(r"^0*(\d+?)(\.0+|,00?)?$", "$1")
