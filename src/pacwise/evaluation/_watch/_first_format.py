"""Knowing a file again from the few digests that a state of the format pacwise-watch/1 kept of it.

Those digests and a sample of 256 ids can miss an overlap. So each file that is still at its path is read again, and its
rows are remembered. For one that is gone, `_unseen_overlap` keeps a verdict from resting on rows that may recur.
"""

import functools
import hashlib
from dataclasses import dataclass

import numpy as np

from pacwise.evaluation._watch._fingerprint import Fingerprint, content_hash, line_of
from pacwise.evaluation._watch._overlap import BEYOND_IDS, Match, Relation, are_near, choice_bits
from pacwise.observations import Batch

_OPENING_ROWS = 64
_MOST_BYTES_HASHED = 2 * 10**8


@dataclass(frozen=True, kw_only=True)
class Digests:
    """What was kept of a file of `size` rows.

    Attributes:
        complete_rows: The rows that were hashed: all but a last line that may have been half written.
        digest: Of those rows' labels and predictions, in order.
        opening: The same for the first few rows, or '' if other files might well start so too.
        distinctive: Whether the digest is unlikely to be met by chance.
        sample: The smallest hashes of the rows with their ids. Empty if the ids are not distinct.
        numbered: Whether the ids only count the rows from 0 or 1, as those of another file may too.
    """

    size: int
    mistakes: int
    complete_rows: int
    digest: str
    opening: str
    distinctive: bool
    sample: tuple[str, ...]
    numbered: bool

    @property
    def is_sound(self) -> bool:
        are_hashes = all(len(text) == 16 and set(text) <= set("0123456789abcdef") for text in self.sample)
        return are_hashes and 0 <= self.mistakes <= self.size and 0 <= self.complete_rows <= self.size


class Rows:
    """A new file's rows, hashed as that format hashed them, once that is needed."""

    def __init__(self, batch: Batch, fingerprint: Fingerprint) -> None:
        self._batch, self._fingerprint = batch, fingerprint

    @functools.cached_property
    def _lines(self) -> list[bytes]:
        return [line_of(values, wrong) for _, values, wrong in self._batch.rows()]

    @functools.cached_property
    def _hashes(self) -> set[int]:
        return set(map(content_hash, self._batch.rows()))

    def compare(self, old: Digests, *, same_name: bool, after: int = 0) -> Match:
        """`after` rows at the start are known to be another file's."""
        new, is_certain = self._fingerprint, same_name or old.distinctive
        mistakes, slack = int(new.wrong.sum()), old.size - old.complete_rows
        has_grown = mistakes >= old.mistakes - slack and new.size - mistakes >= old.size - old.mistakes - slack
        if old.sample and new.ids is not None:
            shared = sum(int(text, 16) in self._hashes for text in old.sample)
            if shared == len(old.sample) and has_grown:
                relation = Relation.HOLDS if is_certain or not old.numbered else Relation.MAY_HOLD
                return Match(relation, by_ids=not old.numbered)
            if shared and (same_name or not (old.numbered and new.weak_ids)):
                return Match(Relation.OVERLAPS)
            if not shared and not old.numbered:
                has_other_ids = choice_bits(old.size, old.mistakes) > BEYOND_IDS and self._starts_with(old)
                return Match(Relation.MAY_OVERLAP if has_other_ids else Relation.APART, by_ids=True)
        if not after and has_grown and self._starts_with(old) and (old.complete_rows or same_name):
            return Match(Relation.HOLDS if is_certain else Relation.MAY_HOLD, np.arange(new.size) < old.complete_rows)
        if has_grown and old.complete_rows and self._may_contain(old, after):
            return Match(Relation.OVERLAPS if old.distinctive else Relation.MAY_HOLD)
        if not after and old.opening == _digest(b"".join(self._lines[:_OPENING_ROWS])):
            return Match(Relation.OVERLAPS)
        has_shrunk = mistakes <= old.mistakes and new.size - mistakes <= old.size - old.mistakes
        could_be_reordered = (has_grown or has_shrunk) and are_near(old.size, new.size)
        return Match(Relation.MAY_OVERLAP if could_be_reordered else Relation.APART)

    def _starts_with(self, old: Digests) -> bool:
        return not old.complete_rows or _digest(b"".join(self._lines[: old.complete_rows])) == old.digest

    def _may_contain(self, old: Digests, after: int) -> bool:
        """Hashes every stretch that has the right number of mistakes; True if those are too many to try."""
        text, edges = memoryview(b"".join(self._lines)), np.cumsum([0, *map(len, self._lines)])
        wrong, length = np.cumsum(np.append(0, self._fingerprint.wrong)), old.complete_rows
        missing = old.mistakes - (wrong[length:] - wrong[:-length])
        starts = after + np.flatnonzero(((missing >= 0) & (missing <= old.size - length))[after:])
        if (edges[starts + length] - edges[starts]).sum() > _MOST_BYTES_HASHED:
            return True
        return any(_digest(text[edges[start] : edges[start + length]]) == old.digest for start in starts)


def _digest(text: bytes | memoryview) -> str:
    return hashlib.blake2b(text, digest_size=16).hexdigest()


@dataclass(frozen=True, kw_only=True)
class StoredEntry:
    """A file as that format names its fields."""

    paths: tuple[str, ...]
    n: int
    mistakes: int
    firm: int
    digest: str
    opening: str
    telling: bool
    sample: tuple[str, ...]
    numbered: bool

    @property
    def digests(self) -> Digests:
        return Digests(
            size=self.n,
            mistakes=self.mistakes,
            complete_rows=self.firm,
            digest=self.digest,
            opening=self.opening,
            distinctive=self.telling,
            sample=self.sample,
            numbered=self.numbered,
        )
