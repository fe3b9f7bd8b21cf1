"""The counts of a sequential test, kept in a file between runs."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import filelock

from pacwise._errors import InputError
from pacwise._files import StrPath, write_text
from pacwise._printing import listed
from pacwise._result import plain
from pacwise.certificate import Doubt, build, read_document, require_format, settle
from pacwise.evaluation._watch._fingerprint import StoredFingerprint
from pacwise.evaluation._watch._first_format import StoredEntry
from pacwise.evaluation._watch._ledger import Entry
from pacwise.evaluation._watch._monitor import Monitor
from pacwise.evaluation._watch._piped import PipedRun
from pacwise.evaluation._watch._tally import Tally
from pacwise.observations import loose_key

FORMAT = "pacwise-watch/2"
_FIRST_FORMAT = "pacwise-watch/1"
_MOST_ROWS = 5_000_000  # of files, in all: their hashes must fit in a file that can be loaded again
_PATIENCE = 300  # seconds


@dataclass(frozen=True, kw_only=True)
class State:
    """A test and its counts. The counts stop at a verdict, so the verdict follows from them and is not stored."""

    require: str
    delta: float
    expected: float | None
    positive: str | None = None
    classes: tuple[str, ...] | None = None
    n: int = 0
    mistakes: int = 0
    uncounted: int = 0
    doubts: tuple[Doubt, ...] = ()
    files: tuple[Entry, ...] = ()
    piped: tuple[PipedRun, ...] = ()
    model_names: tuple[str, ...] = ()

    @property
    def rows_remembered(self) -> int:
        return sum(entry.rows.size for entry in self.files if entry.rows) + sum(run.rows.size for run in self.piped)

    def monitor(self, max_labels: int | None = None) -> Monitor:
        monitor = Monitor(self.require, expected=self.expected, max_labels=max_labels, delta=self.delta)
        monitor.add_tally(self.tally)
        return monitor

    @property
    def tally(self) -> Tally:
        return Tally(n=self.n, mistakes=self.mistakes, uncounted=self.uncounted)

    def with_tally(self, tally: Tally) -> Self:
        return replace(self, n=tally.n, mistakes=tally.mistakes, uncounted=tally.uncounted)

    @property
    def labels(self) -> int:
        return self.n + self.uncounted

    def accepting(self, doubts: Iterable[Doubt]) -> Self:
        """With these doubts on record too, one for each assumption."""
        return replace(self, doubts=tuple({doubt.assumption: doubt for doubt in (*self.doubts, *doubts)}.values()))

    def of_model(self, names: tuple[str, ...], assume: object) -> Self:
        """With what the latest rows call the model. Another name than before is a doubt."""
        before, now = ({name.partition("=")[0]: name for name in each} for each in (self.model_names, names))
        doubts = [
            Doubt(
                assumption="fixed-models",
                text=f"The rows so far had {listed([before[column]])}, and these have {listed([name])}. What is known "
                "of one model says nothing of another, so start a new --state file.",
            )
            for column, name in now.items()
            if before.get(column, name) != name
        ]
        known = replace(self, model_names=tuple((before | now).values()))
        return known.accepting(settle(doubts, assume, refuse=True))

    def with_classes(self, where: StrPath, positive: str | None, classes: tuple[str, ...] | None) -> Self:
        """Either may be said late, but only once."""
        if None not in (positive, self.positive) and loose_key(str(positive)) != loose_key(str(self.positive)):
            self.refuse_changes(where, positive=positive)
        if classes and self.classes and set(map(loose_key, classes)) != set(map(loose_key, self.classes)):
            self.refuse_changes(where, classes=classes)
        return replace(self, positive=self.positive or positive, classes=self.classes or classes)

    def refuse_changes(self, where: StrPath, **asked: object) -> None:
        """A test that is changed after its outcomes have been seen proves nothing."""
        for name, value in asked.items():
            if value is not None and value != (kept := getattr(self, name)):
                option = f"no --{name}" if kept is None else f"--{name} {kept!r}"
                raise InputError(
                    f"{where} was started with {option}, which cannot be changed to {value!r} once outcomes have been "
                    "seen. Leave the option out, or start a new --state file with new rows."
                )


class Store:
    """Where the state lives: in a file that several processes may share, or with no path in memory only."""

    def __init__(self, path: StrPath | None) -> None:
        if path is not None and (str(path) == "-" or (Path(path).exists() and not Path(path).is_file())):
            raise InputError(f"The state cannot be kept in {path}. Name a regular file, such as watch.json.")
        self.path = path
        self._held: State | None = None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system drops the lock of a process that is killed."""
        if self.path is None:
            yield
            return
        target = Path(self.path).resolve()
        if not target.parent.is_dir():
            raise InputError(f"Cannot keep the state in {self.path}: the folder does not exist. Create it first.")
        try:
            lock = filelock.FileLock(f"{target}.lock", timeout=_PATIENCE).acquire()
        except filelock.Timeout:
            raise InputError(f"Another process has held {self.path} for {_PATIENCE} s. Try again later.") from None
        except OSError as error:
            raise InputError(
                f"Cannot lock {self.path}: {error.strerror}. Use a folder that you may write to."
            ) from None
        with lock:
            yield

    def load(self) -> State | None:
        if self.path is None or not Path(self.path).exists():
            return self._held
        document = read_document(self.path)
        try:
            if not str(document.get("format")).startswith("pacwise-watch/"):
                raise InputError("This is not a state file. Name one that --state wrote, or a new file.")
            if document["format"] == _FIRST_FORMAT:
                document = _migrated(document)
            require_format(document, FORMAT)
            state = build(State, document, "state")
            if not document.keys() >= {"n", "mistakes", "files"} or not _is_sound(state):
                raise InputError("The file is damaged: its counts do not add up. Give it as pacwise saved it.")
            state.monitor()  # refuses a requirement, a delta or counts that no test can have
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        return state

    def save(self, state: State) -> None:
        if (state.files or state.piped) and state.monitor().done:  # no more is counted, so no row need be known again
            state = replace(state, files=(), piped=())
        if state.rows_remembered > _MOST_ROWS:
            raise InputError(f"A state remembers at most {_MOST_ROWS:,} rows. Nothing was added. Leave out --state.")
        if self.path is None:
            self._held = state
        else:
            write_text(self.path, json.dumps({"format": FORMAT, **plain(state)}, indent=1) + "\n")


@dataclass(frozen=True)
class _FirstFormat:
    files: tuple[StoredEntry, ...]


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    """A document of the first format in today's."""
    entries = [
        Entry(paths=old.paths, n=old.n, mistakes=old.mistakes, digests=old.digests)
        for old in build(_FirstFormat, document, "state").files
    ]
    return document | {"format": FORMAT, "files": plain(entries)}


def _is_sound(state: State) -> bool:
    if state.rows_remembered > _MOST_ROWS or not all(map(_is_sound_entry, state.files)):
        return False
    if not all(_opens(run.rows) for run in state.piped) or not all(doubt.accepted for doubt in state.doubts):
        return False
    if not all(state.tally.holds(entry.may_repeat) for entry in state.files if entry.may_repeat):
        return False
    rights = sum(entry.n - entry.mistakes for entry in state.files)
    return sum(entry.mistakes for entry in state.files) <= state.mistakes <= state.n - rights


def _is_sound_entry(entry: Entry) -> bool:
    if not entry.paths or not 0 <= entry.mistakes <= entry.n <= entry.size:
        return False
    if entry.rows is None:
        return entry.digests is not None and entry.digests.is_sound
    return _opens(entry.rows)


def _opens(rows: StoredFingerprint) -> bool:
    try:
        rows.opened()
    except ValueError:
        return False
    return True
