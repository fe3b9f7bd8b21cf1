"""Finding the files that a person names."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from pacwise._errors import InputError
from pacwise._files import StrPath
from pacwise._paths import files_behind
from pacwise._printing import counted, listed
from pacwise.tables.files._sources import Source

_HELM_SCORES = "per_instance_stats.json"  # the other files of a run of HELM hold its settings and totals


def find_sources(
    names: Sequence[StrPath], note: Callable[[str], None] = lambda text: None, unread: dict[Path, Path] | None = None
) -> list[Source]:
    """The files behind names, patterns and folders. A file may come up only once, or its rows would count twice.

    `note` is told of the files that are passed over, and those in folders go into `unread`, with their places there.
    """
    texts = [os.fspath(name) for name in names]
    if not texts:
        raise InputError("No file was given. Name one, or - for standard input.")
    if texts.count("-") > 1:
        raise InputError("Standard input can be read only once. Give - once.")
    seen: dict[object, Source] = {}
    for source in (source for text in texts for source in _expand(text, note, {} if unread is None else unread)):
        first = seen.setdefault(source.identity, source)
        if first is not source:
            also = "" if first.name == source.name else f" (also as {first.name})"
            raise InputError(f"{source.name} is given twice{also}, which would count its rows twice. Give it once.")
    found = [source for source in seen.values() if source.size] or list(seen.values())
    if len(found) < len(seen):  # Spark writes such a file for a part with no rows
        empty = [source.name for source in seen.values() if not source.size]
        note(f"Passed over {counted(len(empty), 'empty file')}: {listed(empty, 3)}.")
    return found


def _expand(text: str, note: Callable[[str], None], unread: dict[Path, Path]) -> Iterator[Source]:
    files = files_behind(text, note)
    by_folder = {file.folder: file.unread for file in files if file.folder}
    unread |= {path: path.relative_to(folder) for folder, paths in by_folder.items() for path in paths}
    runs_of_helm = {file.folder for file in files if file.folder and Path(file.name).name == _HELM_SCORES}
    for file in files:
        if file.folder is None:
            yield Source(file.name)
        elif file.folder not in runs_of_helm or Path(file.name).name == _HELM_SCORES:
            yield Source(file.name, partition=_partition(Path(file.name).relative_to(file.folder)))


def _partition(path: Path) -> dict[str, str]:
    """The columns that Spark and Hive write as folder names, as in region=north/part-0.parquet."""
    pairs = (os.fsencode(part).decode(errors="replace").partition("=") for part in path.parent.parts)
    return {unquote(key): unquote(value) for key, mark, value in pairs if key and mark}
