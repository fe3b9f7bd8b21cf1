"""Hashing a file on another core. The command line begins that while the libraries are still being loaded."""

import contextlib
import hashlib
import os
import stat
import threading
from collections.abc import Sequence
from pathlib import Path

Stamp = tuple[int, int, int, int]  # device, inode, size and time of the last change

# The thread must win the interpreter back after each read and each update, so those are few.
_READ_SIZE = 2**23


def stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as stream:
        buffer = memoryview(bytearray(min(_READ_SIZE, os.fstat(stream.fileno()).st_size + 1)))
        while size := stream.readinto(buffer):
            digest.update(buffer[:size])
    return digest.hexdigest()


class Hashing:
    """The hash of a file, worked out in a thread."""

    def __init__(self, path: Path) -> None:
        self._digest: str | None = None
        self._thread = threading.Thread(target=self._work, args=[path], daemon=True)
        self._thread.start()

    def _work(self, path: Path) -> None:
        with contextlib.suppress(OSError, MemoryError):
            self._digest = sha256_of(path)

    def result(self) -> str | None:
        """None if it failed. The caller then tries again, and reports why."""
        self._thread.join()
        return self._digest


_BEGUN_EARLY: dict[Stamp, Hashing] = {}


def begin_early(arguments: Sequence[str]) -> None:
    """For the first argument that names a large file."""
    for path in map(Path, arguments):
        with contextlib.suppress(OSError, ValueError):
            if stat.S_ISREG(path.stat().st_mode) and path.stat().st_size > _READ_SIZE:
                stamp = stamp_of(path)
                _BEGUN_EARLY[stamp] = Hashing(path)
                return


def begun_early(stamp: Stamp) -> Hashing | None:
    return _BEGUN_EARLY.get(stamp)
