"""Rows from a live stream, each as soon as its line has arrived."""

import io
import itertools
from collections.abc import Callable, Iterator
from typing import IO

from pacwise.tables._formulas import unguarded_text
from pacwise.tables.delimited._header import is_blank
from pacwise.tables.delimited._splitter import SEPARATOR_LINE, SEPARATORS, Splitter
from pacwise.tables.files._compression import unpacked
from pacwise.tables.files._text import Text
from pacwise.tables.formats._json import as_cell, parse_lines

_MOST_KEYS = 200  # past which new ones are data, such as ids, and not columns


class Keys(list[str]):
    """A header of JSON Lines. It may come again with further names at its end, which the rows have from there on."""


def stream_rows(
    stream: IO[bytes], where: str = "standard input", *, before_read: Callable[[], None] = lambda: None
) -> Iterator[list[str]]:
    """The cells of each row that is not blank, the header included. JSON Lines gives its first row's `Keys`,
    and all of them again before any row that has a new one.

    Nothing is read ahead, so the first line that holds a separator settles which it is, and the caller judges the
    header and the rows' widths. `before_read` is called when all rows so far are handed over and the stream may block.
    """

    def read() -> bytes:
        before_read()
        return bytes(getattr(stream, "read1", stream.read)(2**16))

    return text_rows(Text(unpacked(iter(read, b""), where), where), may_grow=True)


def text_rows(text: Text, separator: str | None = None, *, may_grow: bool = False) -> Iterator[list[str]]:
    blocks = itertools.dropwhile(bytes.isspace, text.blocks())
    first = next(blocks, b"")
    if first.lstrip().startswith(b"{"):
        yield from _objects(itertools.chain([first], blocks), text, may_grow=may_grow)
    else:
        yield from _delimited(itertools.chain([first], blocks), text, separator)


def _objects(blocks: Iterator[bytes], text: Text, *, may_grow: bool) -> Iterator[list[str]]:
    keys: dict[str, None] = {}
    for record in parse_lines(blocks, text):
        if not record.keys() <= keys.keys() and (not keys or (may_grow and len(keys) < _MOST_KEYS)):
            keys |= dict.fromkeys(record)
            yield Keys(map(as_cell, keys))
        if keys:
            yield [as_cell(record.get(key)) for key in keys]


def _delimited(blocks: Iterator[bytes], text: Text, separator: str | None) -> Iterator[list[str]]:
    splitter, settled = Splitter(separator or ",", text.where, text.line), separator is not None
    for block in blocks:
        for piece in [block.decode()] if settled else io.StringIO(block.decode(), newline=""):
            if not settled and (stated := SEPARATOR_LINE.match(piece)):
                splitter.separator, settled, piece = stated[1], True, "\n"
            elif not settled and not splitter.inside_quotes:
                unquoted = "".join(piece.strip(" \r\n").split('"')[::2])
                splitter.separator = max(SEPARATORS, key=unquoted.count)
                settled = splitter.separator in unquoted and bool(unquoted.strip())
            rows = (cells for _, cells in splitter.feed(piece) if not is_blank(cells))
            yield from ([unguarded_text(cell) for cell in cells] for cells in rows) if "'" in piece else rows
    splitter.close()
