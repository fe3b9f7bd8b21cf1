"""The fast way through a text file: Polars parses each block that is proven to hold nothing but regular rows.

Any other block goes through the slower `Splitter`, which names the faulty line, and tests/tables/test_fuzz.py checks
that the two agree. `pyarrow.csv` (version 27) is no substitute: it is large and no faster, merges the rows between two
stray quotes, reads repeated headers and totals as data, drops empty lines uncounted, and refuses rows that end in a
separator.
"""

from collections.abc import Collection, Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

WIDE = 5000  # columns
_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


def regular(
    block: bytes, lines: int, separator: str, stride: int, positions: Collection[int]
) -> tuple[bytes, dict[int, pl.Series]] | None:
    """The block in its plainest spelling and these columns of it, if its `lines` are each one row of `stride` cells."""
    block = _with_newlines(block)
    if stride - 1 in positions and stride <= WIDE and b'"' not in block:
        # Polars gives a short row an empty last cell. If no row is short and the separators add up, none is long.
        if not lines or np.count_nonzero(np.frombuffer(block, np.uint8) == ord(separator)) != lines * (stride - 1):
            return None
        try:
            columns = parse(block, separator, stride, positions, has_quotes=False)
        except pl.exceptions.PolarsError:
            return None
        is_proven = columns[stride - 1].count() == lines or _checked(block, separator, stride)
        return (block, columns) if is_proven else None
    if not (checked := _checked(block, separator, stride)):
        return None
    return checked, parse(checked, separator, stride, positions, has_quotes=b'"' in checked)


def _checked(block: bytes, separator: str, stride: int) -> bytes | None:
    """The block without needless quotes, if each line is one row of exactly `stride` well-formed cells.

    Polars pads short rows, and overlooks long ones and stray quotes in columns that it is not asked for. So the
    separators and line ends outside quotes must form one pattern, repeated.
    """
    mark = separator.encode()
    skeleton = block.translate(None, bytes(set(range(256)) - {_QUOTE, _NEWLINE, *mark}))
    if b'"' in skeleton:
        marks = np.frombuffer(skeleton, np.uint8)
        is_quote = marks == _QUOTE
        if stride > 1 and _quotes_are_needless(block, mark[0], is_quote):
            block, skeleton = block.translate(None, b'"'), skeleton.translate(None, b'"')
        else:
            inside = np.logical_xor.accumulate(is_quote)
            if stride > WIDE or (inside & (marks == _NEWLINE)).any() or not _quotes_are_at_cell_ends(block, mark[0]):
                return None
            skeleton = marks[~(inside | is_quote)].tobytes()
    return block if block and skeleton == (mark * (stride - 1) + b"\n") * (len(skeleton) // stride) else None


def _with_newlines(block: bytes) -> bytes:
    if b"\r" not in block:
        return block
    text = np.frombuffer(block, np.uint8)
    is_return = text == _RETURN
    if np.count_nonzero(is_return) == np.count_nonzero(is_return[:-1] & (text[1:] == _NEWLINE)):
        return block.translate(None, b"\r")
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _quotes_are_needless(block: bytes, separator: int, is_quote: NDArray[np.bool_]) -> bool:
    """Whether quotes only wrap cells that hold no quote, separator or line end, as when R or Excel quotes them all."""
    count, pairs = np.count_nonzero(is_quote), is_quote[:-1] & is_quote[1:]
    if 2 * np.count_nonzero(pairs) != count or (pairs[:-1] & pairs[1:]).any():  # each cell has two quotes or none
        return False
    text = np.frombuffer(block, np.uint8)
    quotes, ends = text == _QUOTE, (text == separator) | (text == _NEWLINE)
    return bool(
        quotes[0] + np.count_nonzero(quotes[1:] & ends[:-1]) + np.count_nonzero(quotes[:-1] & ends[1:]) == count
    )


def _quotes_are_at_cell_ends(block: bytes, separator: int) -> bool:
    text = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(text == _QUOTE)
    # Index -1 is the block's last byte, a line end, as it should be. A doubled quote closes and opens at once.
    beside = np.concatenate([text[quotes[0::2] - 1], text[quotes[1::2] + 1]])
    return bool(((beside == separator) | (beside == _NEWLINE) | (beside == _QUOTE)).all())


def parse(
    block: bytes, separator: str, stride: int, positions: Iterable[int], *, has_quotes: bool
) -> dict[int, pl.Series]:
    """These columns of a regular block, as text."""
    wanted = sorted(set(positions))
    if stride > WIDE:  # read as one long column, since Polars spends kilobytes on each
        cells = _read(block.replace(separator.encode(), b"\n"), separator, 1, [0], has_quotes).to_series()
        rows = len(cells) // stride
        cells = cells.gather(np.add.outer(wanted, np.arange(rows) * stride).ravel())
        return {place: cells.slice(number * rows, rows) for number, place in enumerate(wanted)}
    return dict(zip(wanted, _read(block, separator, stride, wanted, has_quotes).get_columns(), strict=True))


def _read(block: bytes, separator: str, stride: int, wanted: list[int], has_quotes: bool) -> pl.DataFrame:
    names = [f"c{place}" for place in range(stride)]
    # Polars would take these first bytes for gzip, zlib, zstd, a BOM or a line to skip, so they go under a header.
    has_header = block[:1] in b"\x1fx(\xef\n"
    query = pl.scan_csv(
        b"".join([separator.join(names).encode(), b"\n", block]) if has_header else block,
        has_header=has_header,
        separator=separator,
        schema=dict.fromkeys(names, pl.String),
        quote_char='"' if has_quotes else None,
        null_values=[""] if has_quotes else None,
    )
    return (query if len(wanted) == stride else query.select(pl.nth(wanted))).collect(engine="streaming")
