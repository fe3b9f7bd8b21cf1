"""Overlaps that the ledger can neither see nor rule out. The rows are added, but no verdict may hinge on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pacwise._printing import counted
from pacwise.certificate import Doubt
from pacwise.evaluation._watch._fingerprint import Fingerprint
from pacwise.evaluation._watch._ledger import Entry
from pacwise.evaluation._watch._state import State
from pacwise.evaluation._watch._tally import Tally

_CHANCE_OF_MISSING = 1e-6  # that a larger overlap than is allowed for misses a sample of a file's ids


def with_possible_repeats(latest: Entry, before: State) -> Entry:
    """An export of everything so far, in another order and with no ids, looks just like a larger file of new rows."""
    assert latest.rows is not None
    rows, earlier = latest.rows.opened(), [*before.files, *_piped_entries(before)]
    own = Tally(n=latest.n, mistakes=latest.mistakes, uncounted=latest.size - latest.n)
    is_possible = bool(earlier) and own.holds(before.tally) and all(_has_room_for(rows, old) for old in earlier)
    return replace(latest, may_repeat=before.tally) if is_possible else latest


def if_a_file_held_all_before_it(state: State, *, arriving: Entry | None = None) -> Iterator[Doubt]:
    for entry in reversed(state.files):
        if entry.may_repeat is not None and _changes_the_verdict(state, entry.may_repeat):
            cure = "If every row is new, give --new-rows. " if entry is arriving else ""
            text = (
                f"This would decide, but only if {entry.paths[0] or 'a table'} does not hold the "
                f"{counted(entry.may_repeat.labels, 'row')} before it in another order, and no ids show that. Nothing "
                f"was added. {cure}If it does hold them, start a new --state file with it."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def _piped_entries(state: State) -> list[Entry]:
    return [Entry(paths=("",), n=run.rows.size, mistakes=0, rows=run.rows) for run in state.piped]


def _has_room_for(new: Fingerprint, entry: Entry) -> bool:
    if entry.rows is None:
        return False  # see `if_digests_hide_repeats`
    old = entry.rows.opened()
    if old.has_own_ids and new.has_own_ids and old.id_columns == new.id_columns:
        return False
    if old.contents is not None and new.contents is not None:
        has_a_key_whole = np.isin(old.contents, new.contents).all(axis=0).any()
        if not has_a_key_whole:
            return False
    if old.only_marks != new.only_marks:
        old, new = old.as_marks(), new.as_marks()
    kinds, counts = np.unique(old.outcomes, return_counts=True)
    ordered = np.sort(new.outcomes)
    return bool((np.searchsorted(ordered, kinds, "right") - np.searchsorted(ordered, kinds) >= counts).all())


def if_digests_hide_repeats(state: State, files: Sequence[Entry]) -> Iterator[Doubt]:
    """The first format kept only digests of a file, and a sample of its ids."""
    piped = _piped_entries(state)
    hidden = {
        place: _most_hidden(old, [*files[:place], *files[place + 1 :], *piped]) for place, old in enumerate(files)
    }
    rights = sum(min(rows, files[place].n - files[place].mistakes) for place, rows in hidden.items())
    mistakes = sum(min(rows, files[place].mistakes) for place, rows in hidden.items())
    if any(_changes_the_verdict(state, each) for each in (Tally(n=rights), Tally(n=mistakes, mistakes=mistakes))):
        old = files[max(hidden, key=hidden.__getitem__)]
        text = (
            f"This would decide, but only if no row of {old.name} was counted again, and the state kept too little of "
            "that file to tell. Nothing was added. Feed all the files to a new --state file."
        )
        yield Doubt(assumption="independent-rows", text=text)


def _most_hidden(old: Entry, others: Sequence[Entry]) -> int:
    """How many of a file's rows the others could repeat unseen."""
    if old.digests is None:
        return 0
    rows, sampled = min(old.n, sum(other.n for other in others)), len(old.digests.sample)
    if not (sampled and all(entry.has_ids and not (entry.is_numbered and old.is_numbered) for entry in others)):
        return rows
    return (
        0
        if sampled >= old.digests.complete_rows
        else min(rows, math.ceil(old.n * (1 - _CHANCE_OF_MISSING ** (1 / sampled))))
    )


def _changes_the_verdict(state: State, doubled: Tally) -> bool:
    return state.with_tally(state.tally - doubled).monitor().status != state.monitor().status
