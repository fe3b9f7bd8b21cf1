"""Files beside those that were read, and names of shards, which say that some rows are missing."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from pacwise._paths import is_named_like_a_table
from pacwise._printing import listed
from pacwise.tables._facts import Sign
from pacwise.tables._names import words
from pacwise.tables._surroundings import ADD_THEM, OF_FAILURES

_OF_A_LOG = re.compile(r"_(log|txt|md|py|sh|html)$")
_OF_A_LIST = re.compile(r"(^|_)(ids|examples|samples|items|rows|images)_txt$")
_OF_A_CHECKSUM = re.compile(r"_(crc|md5|sha\d*)$")
_OF_A_BACKUP = re.compile(r"(^|_)(bak|backups?|orig|old|previous|archived?|swp)(_|$)")
_OF_TABLES_WITH_A_SCHEMA = ("ARROW1\0", "Obj\x01")  # Feather and Avro begin so, and then name their columns
_GLIMPSE = 4000  # bytes
_SHARD = re.compile(r"(.*?)(?:\d{3,9}-of-(?=0)|(?:part|shard|chunk)[-_]?\d{1,4}[-_]?of[-_]?)(\d{1,9})\D[^/\\]*")


def signs_in_unread_files(paths: Mapping[Path, Path], read: Sequence[str], columns: Sequence[str]) -> Iterator[Sign]:
    """`paths` are the files of a folder that are hidden or not named like tables, each with its place in it."""
    stems = {_stem(Path(name)) for name in read}
    if names := [str(place) for path, place in paths.items() if _may_hold_rows(place, path, stems, columns)]:
        text = f"The folder also holds {listed(names, 3)}, which may be further rows, and was not read."
        yield Sign("random-sample", text, f"{ADD_THEM} If there are none, name the files instead of the folder.")


def _may_hold_rows(place: Path, path: Path, stems: Collection[str], columns: Sequence[str]) -> bool:
    """By its first bytes, or by its name where those cannot tell. The backup of a file that was read holds no more."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as stream:
        start = stream.read(_GLIMPSE).decode(errors="replace")
    name, keys = words(str(place)), sum(f'"{column}":' in start for column in columns)
    if OF_FAILURES.search(name) and not _OF_A_CHECKSUM.search(name):
        is_a_log = _OF_A_LOG.search(name) and not _OF_A_LIST.search(name)
        return keys > 0 if is_a_log else bool(start)
    if (_OF_A_BACKUP.search(name) or path.name.endswith("~")) and _stem(path) in stems:
        return False
    header, _, rows = start.partition("\n")
    in_header = len({*map(words, re.split(r"[,;\t|]", header))} & {*map(words, columns)}) if rows.strip() else 0
    is_binary_table = is_named_like_a_table(path) and "\0" in start
    if start.startswith(_OF_TABLES_WITH_A_SCHEMA) and _stem(path) not in stems:
        is_binary_table = 2 * sum(column in start for column in columns) > len(columns)
    return is_binary_table or 2 * max(keys, in_header) > max(len(columns), 2) or in_header == len(columns)


def _stem(path: Path) -> str:
    """'day_1' for 'day_1.csv', '.day_1.csv.swp' and '_day_1_old.csv'."""
    return _OF_A_BACKUP.sub("_", words(path.name.lstrip(".").partition(".")[0])).strip("_")


def signs_in_shard_names(names: Sequence[str]) -> Iterator[Sign]:
    """Names such as 'test-00001-of-00004', of which some are not there. A data set is often stored in order."""
    shards = Counter((found[1], int(found[2])) for found in filter(None, map(_SHARD.fullmatch, names)))
    for (_, total), given in shards.items():
        if given < total:
            text = f"The files' names speak of {total:,} shards, but the rows come from {given:,} of them."
            yield Sign("random-sample", text, "Give all the shards.")
            return
