"""One file: its bytes, and their hash."""

import contextlib
import os
import stat
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from pacwise._errors import InputError
from pacwise._hashing import Hashing, begun_early, sha256_of, stamp_of
from pacwise.tables._facts import Sign
from pacwise.tables.files._compression import CHUNK, chunks_of, unpacked
from pacwise.tables.files._text import Text


class Source:
    """One file, which can be read any number of times. Standard input and pipes are spooled to a temporary one."""

    def __init__(self, name: str, *, partition: dict[str, str] | None = None) -> None:
        self.name = "standard input" if name == "-" else name.encode(errors="backslashreplace").decode()
        self.partition = partition or {}
        self.path = Path(os.path.abspath(name))  # noqa: PTH100 - as it was named, with no links followed
        self._path = Path(name).absolute()
        self.signs: list[Sign] = []  # those that only a whole pass over its rows shows
        self._digest: str | None = None
        with self._reporting():
            if name == "-":
                self._path = self._spool(chunks_of(standard_input()))
            elif not stat.S_ISREG(self._path.stat().st_mode):
                with self._path.open("rb") as stream:
                    self._path = self._spool(chunks_of(stream))
            self._stamp = stamp_of(self._path)
        self._hashing = begun_early(self._stamp)
        self._seekable_path = self._path
        self.identity, self.size = self._stamp[:2], self._stamp[2]

    def _spool(self, chunks: Iterator[bytes]) -> Path:
        spool = tempfile.NamedTemporaryFile(prefix="pacwise-")  # noqa: SIM115 - lives as long as the source
        weakref.finalize(self, _discard, spool)
        try:
            spool.writelines(chunks)
            spool.flush()
        except OSError as error:
            raise InputError(
                f"Cannot keep a copy of {self.name}: {error.strerror}. Set TMPDIR to a folder with free space."
            ) from None
        return Path(spool.name)

    def unpack(self) -> None:
        """Make `stored` give the content of a compressed file, for the formats that cannot be read front to back."""
        with self._reporting():
            self._seekable_path = self._spool(self.chunks())

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot read {self.name}: {error.strerror or error}. Check the name and the folder."
            ) from None

    @contextlib.contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """The bytes on disk, open for seeking."""
        with self._reporting(), self._seekable_path.open("rb") as stream:
            yield stream

    def chunks(self, advance: Callable[[float], None] = lambda size: None) -> Iterator[bytes]:
        """The content, unpacked if it is compressed. `advance` is told how many stored bytes have gone by."""

        def stored_chunks() -> Iterator[bytes]:
            with self._reporting(), self._path.open("rb") as stream:
                for chunk in chunks_of(stream):
                    advance(len(chunk))
                    yield chunk

        return unpacked(stored_chunks(), self.name)

    def text(self, advance: Callable[[float], None] = lambda size: None) -> Text:
        return Text(self.chunks(advance), self.name)

    def start_hashing(self) -> None:
        """Work out the hash on another core while the rows are read."""
        if self._hashing is None and self._digest is None and self.size > CHUNK:
            self._hashing = Hashing(self._path)

    def sha256(self) -> str:
        with self._reporting():
            self._digest = self._digest or (self._hashing and self._hashing.result()) or sha256_of(self._path)
            if stamp_of(self._path) != self._stamp:
                raise InputError(f"{self.name} changed while it was being read. Run again once it is complete.")
        return self._digest


def standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe a table in, or name a file.")
    return sys.stdin.buffer


def _discard(spool: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # on a full disk, closing tries to write once more
        spool.close()
