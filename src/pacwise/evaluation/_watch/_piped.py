"""Knowing piped lines again. Lines are taken for new, unless they plainly repeat rows that were counted."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pacwise.evaluation._watch._fingerprint import Fingerprint, StoredFingerprint, content_hash
from pacwise.evaluation._watch._ledger import Entry
from pacwise.evaluation._watch._overlap import is_plainly_replayed, plainly_share_rows
from pacwise.observations import Row

_MOST_RUNS = 200  # each new line is compared with them all


@dataclass(frozen=True, kw_only=True)
class PipedRun:
    """The first rows of one run, under a random name that tells it from the runs of other processes."""

    name: str
    rows: StoredFingerprint


def new_name() -> str:
    return secrets.token_hex(8)


def with_run(runs: Sequence[PipedRun], name: str, rows: Fingerprint) -> tuple[PipedRun, ...]:
    """The runs with this one brought up to date. Once there are many, they are merged into a few."""
    others = [run for run in runs if run.name != name]
    if len(others) >= _MOST_RUNS:
        others = list(_merged(others))
    return (*others, PipedRun(name=name, rows=rows.stored()))


def _merged(runs: Sequence[PipedRun]) -> Iterator[PipedRun]:
    alike: dict[tuple[object, ...], list[Fingerprint]] = {}
    for rows in (run.rows.opened() for run in runs):
        alike.setdefault((rows.has_own_ids, rows.id_columns, rows.only_marks, rows.content_keys), []).append(rows)
    for parts in alike.values():
        outcomes = np.concatenate([part.outcomes for part in parts])
        ids = [part.ids for part in parts if part.has_own_ids and part.ids is not None]
        contents = [part.contents for part in parts if part.contents is not None]
        rows = replace(
            parts[0],
            outcomes=outcomes,
            ids=np.concatenate(ids) if ids else None,
            contents=np.concatenate(contents) if contents else None,
            numbers=None,
        )
        yield PipedRun(name=new_name(), rows=rows.stored())


def repeats_piped_rows(rows: Fingerprint, runs: Iterable[PipedRun]) -> bool:
    earlier = [run.rows.opened() for run in runs]
    return any(plainly_share_rows(old, rows) for old in earlier) or is_plainly_replayed(earlier, rows)


def repeated_file(rows: Fingerprint, lines: Sequence[Row], files: Iterable[Entry]) -> Entry | None:
    """`rows` is the fingerprint of the `lines`."""
    for file in files:
        if file.rows is not None and plainly_share_rows(file.rows.opened(), rows):
            return file
        if file.digests is not None and not (file.is_numbered and rows.weak_ids):
            sample = {int(text, 16) for text in file.digests.sample}
            if sample and not sample.isdisjoint(map(content_hash, lines)):
                return file
    return None
