"""The files that a name, a pattern or a folder stands for. None of them is opened."""

import glob
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pacwise._errors import InputError
from pacwise._printing import counted, listed

_HIDDEN = (".", "_", "~")  # Spark and Hive keep their bookkeeping and unfinished parts under such names
_OF_THE_SYSTEM = ("._", "~$")  # the attributes of macOS, and the locks of Excel
_TABLE_NAME = re.compile(r".*\.(csv|tsv|psv|parquet|pq|jsonl|ndjson|json|eval|xlsx|xlsm)(\.gz|\.zst)?", re.I)
# What lm-evaluation-harness and Inspect keep beside their logs.
_SUMMARY_NAME = re.compile(r"(results_\d{4}-\d\d-\d\dT[\d.-]+|logs|listing|eval-set)\.json")
_SETTINGS_NAME = re.compile(r"((run|training|generation)_)?(config|settings|(h|hyper)?params|args)\.json", re.I)


@dataclass(frozen=True)
class NamedFile:
    """A file's name, or '-'; the folder that was given for it, if one was; and the files in that which are not read."""

    name: str
    folder: Path | None = None
    unread: tuple[Path, ...] = ()


def files_behind(text: str, note: Callable[[str], None] = lambda text: None) -> list[NamedFile]:
    """The files that are read when `text` is given. `note` is told of those that are passed over."""
    if not text or "\0" in text or re.match(r"[a-z][a-z0-9]+://", text):
        raise InputError(f"{text!r} is not the name of a local file. Name one, or pipe the table in and give -.")
    if text != "-" and not os.path.lexists(text):
        text = os.path.expanduser(text)  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if text != "-" and os.path.isdir(text):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        return _in_folder(Path(text), note)
    if os.path.lexists(text) or not any(mark in text for mark in "*?["):
        return [NamedFile(text)]
    if not (matches := sorted(glob.glob(text, recursive=True))):  # noqa: PTH207 - the pattern may be absolute
        raise InputError(f"No file matches {text}. Check the pattern and the folder.")
    if "**" in text:  # it has already reached the files inside the folders
        matches = [match for match in matches if not Path(match).is_dir()] or matches
    return [file for match in matches for file in files_behind(match, note)]


def is_named_like_a_table(path: Path) -> bool:
    return bool(_TABLE_NAME.fullmatch(path.name))


def _in_folder(folder: Path, note: Callable[[str], None]) -> list[NamedFile]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check who may read the folder.")

    files: list[Path] = []
    hidden: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        # A folder with a dot is a program's own, as .git is.
        aside = [Path(parent, name) for name in folders if name.startswith(("_", "~"))]
        hidden += [Path(inner, name) for path in aside for inner, _, held in os.walk(path) for name in held]
        hidden += [Path(parent, name) for name in names if name.startswith(_HIDDEN)]
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        files += [Path(parent, name) for name in names if not name.startswith(_HIDDEN)]
    found = [path for path in files if is_named_like_a_table(path)]
    found = [path for path in found if not _SETTINGS_NAME.fullmatch(path.name)] or found
    hidden = [path for path in hidden if not path.name.startswith(_OF_THE_SYSTEM)]
    unread = tuple(sorted({*files, *hidden} - set(found)))
    if others := sorted(path.name for path in set(files) - set(found)):
        note(f"Passed over {counted(len(others), 'file')} in {folder} not named like a table: {listed(others, 3)}.")
    if tables := sorted(str(path.relative_to(folder)) for path in hidden if is_named_like_a_table(path)):
        note(f"Passed over {counted(len(tables), 'hidden file')} in {folder}: {listed(tables, 3)}.")
    found = [path for path in found if not _SUMMARY_NAME.fullmatch(path.name)] or found
    if not found:
        raise InputError(f"The folder {folder} holds no CSV, Parquet, JSON, Excel or log files. Name the file itself.")
    return [NamedFile(str(path), folder, unread) for path in sorted(found)]
