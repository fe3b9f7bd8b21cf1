"""The files that a state has counted, and which rows of another file are new.

A file that holds all the rows of one seen before takes its place, so only the difference in the counts is added.
Where that cannot be told, it is an error: counting twice and leaving out would both void the verdict.

| the file, under any name                | with ids           | without                                               |
|-----------------------------------------|--------------------|-------------------------------------------------------|
| fed again, grown, or in another format  | adds its new rows  | the same; if renamed, refused if it may match by luck |
| with rows put on top                    | adds its new rows  | the same, but refused if it may match by luck         |
| with rows put in between, or reordered  | adds its new rows  | refused                                               |
| merged from counted files               | adds its new rows  | refused                                               |
| a window that has moved on              | adds its new rows  | refused                                               |
| overwritten with other rows             | all are new        | refused                                               |
| edited or cut                           | refused            | refused                                               |

A half-written last line is counted, and mended by the next run. It is held back if that mistake would decide.
"""

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pacwise._errors import InputError
from pacwise._printing import counted
from pacwise.bounds import Mask
from pacwise.evaluation._watch import _first_format
from pacwise.evaluation._watch._fingerprint import Fingerprint, StoredFingerprint
from pacwise.evaluation._watch._overlap import Match, Relation, compare
from pacwise.evaluation._watch._tally import Tally
from pacwise.observations import Batch

_SHORT_FILE = 10  # rows; a file that grows under its own name may well go on like so short a one


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What the state keeps of one file.

    Attributes:
        paths: Where it has been seen, the latest first; '' for a table that has no path.
        n: Its rows that count towards the metric.
        mistakes: Those of them that count against it.
        rows: What its rows are known by.
        digests: Instead of that, for a file that was last seen by a state of the first format.
        score_ranges: As `Batch` has them.
        may_repeat: All that was counted before it, if it was taken for new but could hold those rows in another order.
    """

    paths: tuple[str, ...]
    n: int
    mistakes: int
    rows: StoredFingerprint | None = None
    digests: _first_format.Digests | None = None
    score_ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    may_repeat: Tally | None = None

    @property
    def size(self) -> int:
        """Its labelled rows."""
        return self.rows.size if self.rows else self.n

    @property
    def is_numbered(self) -> bool:
        if self.rows is not None:
            return self.rows.ids is not None and self.rows.weak_ids
        return self.digests is not None and self.digests.numbered

    @property
    def has_ids(self) -> bool:
        return self.rows.ids is not None if self.rows else bool(self.digests and self.digests.sample)

    @property
    def name(self) -> str:
        return self.paths[0] or "an earlier table"


def with_rows_read_again(old: Entry, read: Callable[[str], Batch]) -> Entry:
    """An entry of the first format with all its rows remembered, if its file is still there as it was counted."""
    for path in filter(os.path.isfile, old.paths if old.digests else ()):
        assert old.digests is not None
        with contextlib.suppress(InputError):  # it has been overwritten, or needs other options
            rows = Fingerprint.of(batch := read(path))
            is_held = _first_format.Rows(batch, rows).compare(old.digests, same_name=True).relation is Relation.HOLDS
            if is_held and (rows.size, rows.wrong.sum()) == (old.n, old.mistakes):
                return replace(old, rows=rows.stored(), digests=None)
    return old


class Arrival:
    """A table that is to be added to a state."""

    def __init__(self, batch: Batch, tally: Tally, path: str, tally_of: Callable[[Mask], Tally]) -> None:
        """`tally` is that of all its labelled rows, and `tally_of` gives that of some."""
        self._batch, self._tally, self._path, self._tally_of = batch, tally, path, tally_of
        self.fingerprint = Fingerprint.of(batch)
        self._old_hashes = _first_format.Rows(batch, self.fingerprint)

    def entered(self, earlier: Sequence[Entry], *, new_rows: bool) -> tuple[list[Entry], list[str]]:
        """The entries with this table last among them, and notes on what was done."""
        name, size = self._batch.name, self.fingerprint.size
        matches = [self._match(old) for old in earlier]
        if not new_rows and (counted_rows := self._counted_before(matches)) is not None:
            return self._with_the_rest(earlier, counted_rows)
        places = self._replaced(earlier, matches, new_rows=new_rows)
        replaced = [earlier[place] for place in places]
        kept = [old for place, old in enumerate(earlier) if place not in places]
        known = sum(old.size for old in replaced)
        if known > size + len(replaced):
            raise InputError(f"{name} has fewer rows than the counted files that it seems to hold. Give those instead.")

        notes = []
        if replaced:
            notes.append(f"{name} has {counted(max(size - known, 0), 'new row')}; {known:,} were counted before.")
        if not new_rows and not replaced:
            for old, match in zip(earlier, matches, strict=True):
                self._refuse_repeat(old, match)
            if earlier and not self.fingerprint.has_own_ids:
                basis = "its cells" if self._batch.has_second_keys else "its outcomes alone"
                notes.append(f"Counted all of {name} as new, going by {basis}. Unique ids would settle that.")
        elif not new_rows and known < size:
            self._refuse_merge(kept, [matches[place] for place in places], grown=any(map(self._is_own, replaced)))
        entry = Entry(
            paths=tuple(dict.fromkeys([self._path, *(path for old in replaced for path in old.paths)])),
            n=self._tally.n,
            mistakes=self._tally.mistakes,
            rows=self.fingerprint.stored(),
            score_ranges=self._batch.score_ranges(None),
            may_repeat=next((old.may_repeat for old in reversed(replaced) if old.may_repeat), None),
        )
        return [*kept, entry], notes

    def _counted_before(self, matches: Sequence[Match]) -> Mask | None:
        """The rows that were counted, where ids show that this file goes on from a part of another."""
        shared = [match for match in matches if match.relation is not Relation.APART]
        masks = [match.rows for match in shared if match.by_ids and match.rows is not None and not match.is_mended]
        if len(masks) < len(shared):
            return None
        if not any(match.relation is Relation.OVERLAPS for match in shared):
            return None
        known: Mask = np.logical_or.reduce(masks)
        is_only_cut = known.all() and not any(match.relation is Relation.HOLDS for match in shared)
        return None if is_only_cut else known

    def _with_the_rest(self, earlier: Sequence[Entry], known: Mask) -> tuple[list[Entry], list[str]]:
        note = f"{self._batch.name} has {counted(int((~known).sum()), 'new row')}; {known.sum():,} were counted before."
        if known.all():
            return list(earlier), [note]
        tally, rows = self._tally_of(~known), self.fingerprint.part(~known)
        entry = Entry(
            paths=(self._path,),
            n=tally.n,
            mistakes=tally.mistakes,
            rows=replace(rows, open_ended=rows.open_ended and not known[-1]).stored(),
            score_ranges=self._batch.score_ranges(~known),
        )
        return [*earlier, entry], [note]

    def _is_own(self, old: Entry) -> bool:
        return self._path in old.paths

    def _match(self, old: Entry, known: Mask | None = None) -> Match:
        """How the rows that are not `known` stand to an earlier file."""
        same_name = known is None and self._is_own(old)
        if old.rows is not None:
            new = self.fingerprint if known is None else self.fingerprint.part(~known)
            return compare(old.rows.opened(), new, same_name=same_name)
        assert old.digests is not None
        return self._old_hashes.compare(
            old.digests, same_name=same_name, after=0 if known is None else int(known.argmin())
        )

    def _replaced(self, earlier: Sequence[Entry], matches: Sequence[Match], *, new_rows: bool) -> list[int]:
        """The places of the earlier files whose rows this one takes over."""
        held = [place for place, match in enumerate(matches) if match.relation is Relation.HOLDS]
        own = [place for place in held if self._is_own(earlier[place])][-1:]
        if new_rows:
            return own
        # Only real ids show that one file holds the rows of several.
        merged = [place for place in held if matches[place].by_ids]
        return sorted({*own, *merged}) or sorted(held, key=lambda place: earlier[place].size)[-1:]

    def _refuse_repeat(self, old: Entry, match: Match) -> None:
        name = self._batch.name
        is_overwritten = bool(self._path) and self._is_own(old) and not match.by_ids
        if match.by_other_cells:
            raise InputError(
                f"Cannot tell which rows of {name} are new: by their other cells, many are examples or subjects that "
                f"were counted from {old.name}. Nothing was added. Give only one row for each subject, and none that "
                "was counted; or if every row is an independent draw, give --new-rows."
            )
        if match.relation is Relation.OVERLAPS or is_overwritten:
            raise InputError(
                f"Cannot tell which rows of {name} are new: it does not hold all that was counted from {old.name}, so "
                "rows were edited, removed, or (without ids) moved or filled in. Nothing was added. If every row is "
                "new, give --new-rows; otherwise undo the change, or feed all the rows to a new --state file."
            )
        if match.relation is not Relation.APART or (self._may_be_renamed(old) and not match.by_ids):
            raise InputError(
                f"Cannot tell whether {name} repeats {old.name}: their rows look alike, but have no ids that settle "
                "it. Nothing was added. If every row is new, give --new-rows; if it is the same file, use its old name."
            )

    def _may_be_renamed(self, old: Entry) -> bool:
        """Whether a file that numbered its rows as this one does is gone."""
        is_numbered = self.fingerprint.weak_ids and self.fingerprint.ids is not None
        is_gone = bool(old.paths[0]) and not os.path.exists(old.paths[0])  # noqa: PTH110 - Path.exists can raise
        return old.is_numbered and is_numbered and is_gone

    def _refuse_merge(self, others: Sequence[Entry], held: Sequence[Match], *, grown: bool) -> None:
        """The rows that would be added must not come from another counted file."""
        known = np.zeros(self.fingerprint.size, dtype=bool)
        for match in held:
            if match.rows is not None:
                known |= match.rows
        for old in others:
            relation = self._match(old, known).relation
            is_slight = relation is Relation.MAY_OVERLAP or (relation is Relation.MAY_HOLD and old.size < _SHORT_FILE)
            if relation is not Relation.APART and not (grown and is_slight):
                raise InputError(
                    f"{self._batch.name} seems to join several files that were counted, among them {old.name}, and "
                    "its new rows cannot be told. Nothing was added. Give only the new rows, as a file of their own; "
                    "or give --new-rows if none of the added rows was counted; or feed all to a new --state file."
                )
