"""One file: its bytes, and their hash."""

import contextlib
import hashlib
import os
import stat
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from pacwise._errors import InputError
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
        self._hasher: threading.Thread | None = None
        self._digest: str | None = None
        with self._reporting():
            if name == "-":
                self._path = self._spool(chunks_of(standard_input()))
            elif not stat.S_ISREG(self._path.stat().st_mode):
                with self._path.open("rb") as stream:
                    self._path = self._spool(chunks_of(stream))
            self._stamp = self._current_stamp()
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

    def _current_stamp(self) -> tuple[int, int, int, int]:
        status = self._path.stat()
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns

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
        if self._hasher is None and self._digest is None and self.size > CHUNK:
            self._hasher = threading.Thread(target=self._hash_quietly, daemon=True)
            self._hasher.start()

    def sha256(self) -> str:
        if self._hasher:
            self._hasher.join()
        digest = self._digest or self._hash()
        with self._reporting():
            if self._current_stamp() != self._stamp:
                raise InputError(f"{self.name} changed while it was being read. Run again once it is complete.")
        return digest

    def _hash(self) -> str:
        with self._reporting(), self._path.open("rb") as stream:
            self._digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return self._digest

    def _hash_quietly(self) -> None:
        with contextlib.suppress(InputError, MemoryError):  # `sha256` tries again, and reports it
            self._hash()


def standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe a table in, or name a file.")
    return sys.stdin.buffer


def _discard(spool: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # on a full disk, closing tries to write once more
        spool.close()
