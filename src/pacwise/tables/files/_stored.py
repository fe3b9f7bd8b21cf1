"""What tables in files share."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from pacwise._progress import progress_bar
from pacwise.tables._fields import TableWithFields
from pacwise.tables._limits import batch_rows
from pacwise.tables.files._sources import Source

Advance = Callable[[float], None]
_LARGE = 2**23


class StoredTable(TableWithFields):
    """A table in one or more files, whose passes show a progress bar and start the hashing."""

    progress = False
    _pass_notes: Sequence[str] = ()

    def __init__(self, source: Source) -> None:
        self.name, self.notes, self.sources = source.name, [], (source,)

    @abstractmethod
    def read(self, names: list[str], advance: Advance) -> Iterator[pl.DataFrame]:
        """One pass. `advance` is told how many stored bytes have gone by."""

    def _replace_pass_notes(self, notes: Sequence[str]) -> None:
        """What an earlier pass skipped may have been kept in this one."""
        self.notes[:] = [note for note in self.notes if note in notes or note not in self._pass_notes]
        self._pass_notes = notes
        self._note(*notes)

    def kinds(self) -> dict[str, pl.DataType]:
        return dict.fromkeys(self.columns, pl.String())

    def own_batches(self, names: list[str]) -> Iterator[pl.DataFrame]:
        size = sum(source.size for source in self.sources)
        self.sources[0].start_hashing()
        with progress_bar(f"Reading {self.name}", size, show=self.progress and size > _LARGE) as advance:
            frames = self.read(names, advance)
            yield from one_ahead(frames) if size > _LARGE else frames

    def first_batches(self) -> Iterator[pl.DataFrame]:
        return self.read(list(self.columns), lambda size: None)


def one_ahead(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Read the next batch while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, frames, None)
        while (frame := coming.result()) is not None:
            coming = pool.submit(next, frames, None)
            yield frame


class HeldTable(StoredTable):
    """A file whose format cannot be streamed, held in memory as text."""

    frame: pl.DataFrame

    def read(self, names: list[str], advance: Advance) -> Iterator[pl.DataFrame]:
        advance(self.sources[0].size)
        return pl.DataFrame([self.frame[name] for name in names]).iter_slices(batch_rows(len(names)))
