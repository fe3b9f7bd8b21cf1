"""Whether the rows of a counted file are among those of another: by their ids, or else by their outcomes alone.

Evidence is measured in bits: two unrelated files share something of b bits with a chance of about 2^-b.

Without ids, a file under a new name is taken for new unless it shares too much with a counted one:

- outcomes: it holds the other's rows in a run, is a large part of it, or could be the other in another order;
- content, even under new ids: whole rows, long texts, fine measurements, several traits together, or a column's codes;
- numbers, times or subjects whose rows have like outcomes in both, far beyond chance.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pacwise.bounds import Floats, Mask
from pacwise.evaluation._watch._fingerprint import Fingerprint, Ids, Outcomes

Places = NDArray[np.intp]

BEYOND_CHANCE = 12  # bits
BEYOND_IDS = 40  # bits that it takes to doubt ids which say that two files are apart
_PLAINLY = 20  # bits that it takes to doubt piped lines, which may meet the rows of hundreds of runs
_FEW_ROWS = 10
_MOST_OF_A_FILE = 0.75
_HASH_BASE = 0x9E3779B97F4A7C15


class Relation(Enum):
    """How a file stands to one that was counted. `MAY_HOLD` and `MAY_OVERLAP` could be chance."""

    APART = auto()
    HOLDS = auto()
    MAY_HOLD = auto()
    OVERLAPS = auto()
    MAY_OVERLAP = auto()


@dataclass(frozen=True)
class Match:
    """A relation, whether the ids settle it, and the `rows` of the new file that were counted, if that is known."""

    relation: Relation
    rows: Mask | None = None
    by_ids: bool = False
    is_mended: bool = False  # it holds all but a half-written last line, and the whole line in its place
    by_other_cells: bool = False  # the rows are alike in more than chance explains, but not in their ids or order


def compare(old: Fingerprint, new: Fingerprint, *, same_name: bool) -> Match:
    old, new = _in_like_terms(old, new)
    match = _compare(old, new, same_name)
    if old.open_ended and match.relation is not Relation.HOLDS and (old.size > 1 or same_name):
        mended = _compare(old.part(slice(-1)), new, same_name)
        if mended.relation in (Relation.HOLDS, Relation.MAY_HOLD) and _has_the_whole_line(old, new, mended.rows):
            if old.size == 1 and old.has_own_ids and match.relation is Relation.APART:
                return Match(Relation.MAY_OVERLAP)  # its id was cut short, or the file was overwritten
            return replace(mended, is_mended=True)
    if match.relation is Relation.APART and (_share_whole_rows(old, new) or _agree_by_number(old, new)):
        return Match(Relation.OVERLAPS, by_other_cells=True)
    return match


def _in_like_terms(old: Fingerprint, new: Fingerprint) -> tuple[Fingerprint, Fingerprint]:
    return (old.as_marks(), new.as_marks()) if old.only_marks != new.only_marks else (old, new)


def _has_the_whole_line(old: Fingerprint, new: Fingerprint, held: Mask | None) -> bool:
    """Whether the last row of `old` is in `new` too, by its id or by its place after the `held` rows."""
    assert held is not None
    if old.ids is None or new.ids is None or old.weak_ids:
        return bool(new.size) and not held[-1]
    return old.ids[-1] in new.ids or (new.size >= old.size and bool(held[: old.size - 1].all()))


def _have_ids_to_compare(old: Fingerprint, new: Fingerprint) -> bool:
    """Two files that each number their rows share ids anyway."""
    have_ids = old.ids is not None and new.ids is not None and old.id_columns == new.id_columns
    return have_ids and not (old.weak_ids and new.weak_ids)


def plainly_share_rows(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether they have long texts or an id in common, or the same outcomes: by number, from the start or in a run."""
    if not (old.size and new.size):
        return False
    if _share_whole_rows(old, new) or _agree_by_number(*_in_like_terms(old, new)):
        return True
    if _has_the_ids_as_numbers(old, new) or _has_the_ids_as_numbers(new, old):
        return True
    has_ids = _have_ids_to_compare(old, new)
    if has_ids or (old.has_own_ids and new.has_own_ids):  # the column may have been renamed
        assert old.ids is not None and new.ids is not None
        if np.isin(new.ids, old.ids).any():
            return True
    if has_ids:
        return False
    old, new = _in_like_terms(old, new)
    old_bits, new_bits = _surprise(old.outcomes, new.outcomes)
    size = min(old.size, new.size)
    start_alike = np.logical_and.accumulate(old.outcomes[:size] == new.outcomes[:size])
    return new_bits[:size][start_alike].sum() >= _PLAINLY or _share_a_run(
        old.outcomes, new.outcomes, old_bits, new_bits, _PLAINLY
    )


def _has_the_ids_as_numbers(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether the ids of `one` are in `other` under a name such as 'ticket', with the same outcomes."""
    one, other = _in_like_terms(one, other)
    if one.ids is None or one.weak_ids or other.has_own_ids:
        return False
    for numbers in other.numberings:
        _, in_one, in_other = np.intersect1d(one.ids, numbers, return_indices=True)
        if in_one.size >= _FEW_ROWS and (one.outcomes[in_one] == other.outcomes[in_other]).mean() >= _MOST_OF_A_FILE:
            return True
    return False


def is_plainly_replayed(earlier: Sequence[Fingerprint], new: Fingerprint) -> bool:
    """Whether so many runs have just these outcomes that it is no chance, although one alone might be."""
    copies = sum(old.size == new.size >= _FEW_ROWS and _is_a_copy(old, new) for old in earlier)
    return copies > 1 and copies * _pattern_bits(new) - choice_bits(len(earlier), copies) >= _PLAINLY


def _is_a_copy(old: Fingerprint, new: Fingerprint) -> bool:
    orders = [(np.arange(old.size), np.arange(new.size)), *_rows_of_like_numbers(old, new)]
    return any(
        np.array_equal(old.wrong[in_old], new.wrong[in_new]) for in_old, in_new in orders if in_new.size == new.size
    )


def _agree_by_number(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether the rows with like numbers have like outcomes, far beyond chance and in any order."""
    for in_old, in_new in _rows_of_like_numbers(old, new):
        old_bits, new_bits = _surprise(old.outcomes, new.outcomes)
        agree = old.outcomes[in_old] == new.outcomes[in_new]
        if _bits_of_agreeing(agree, old_bits[in_old], new_bits[in_new]) >= _PLAINLY:
            return True
    return False


def _rows_of_like_numbers(old: Fingerprint, new: Fingerprint) -> Iterator[tuple[Places, Places]]:
    for old_numbers, new_numbers in itertools.product(old.numberings, new.numberings):
        _, in_old, in_new = np.intersect1d(old_numbers, new_numbers, return_indices=True)
        if in_old.size >= _FEW_ROWS:
            yield in_old, in_new


def _bits_of_agreeing(agree: Mask, old_bits: Floats, new_bits: Floats) -> float:
    """One of the two may have been sorted since, which makes its rows look less of a surprise than they are."""
    return float(max(old_bits[agree].sum(), new_bits[agree].sum())) - choice_bits(agree.size, int(agree.sum()))


def _share_whole_rows(old: Fingerprint, new: Fingerprint) -> bool:
    """By any key of one and any of the other, since columns may have been moved or renamed."""
    if (of_old := old.keys) is None or (of_new := new.keys) is None or min(old.size, new.size) < _FEW_ROWS:
        return False
    pairs = ((of_old, of_new), (of_new, of_old))
    old_keys, new_keys = (own.T[np.isin(own, other).any(axis=0)] for own, other in pairs)
    return any(itertools.starmap(_share_values, itertools.product(old_keys, new_keys)))


def _share_values(old: Ids, new: Ids) -> bool:
    """Whether they have far more in common than the repeats within each explain, in any order.

    Two independent rows are equal as often within a file as between two files.
    """
    _, codes = np.unique(np.concatenate([old, new]), return_inverse=True)
    in_old, in_new = (np.bincount(part, minlength=codes.max() + 1) for part in np.split(codes, [old.size]))
    # Of the values that occur just twice, chance puts this share into both files, and the rest into one.
    twice, chance = in_old + in_new == 2, 2 * old.size * new.size / (codes.size * (codes.size - 1))
    shared = int((in_old[twice] == 1).sum())
    return shared > 0 and bool(special.bdtrc(shared - 1, int(twice.sum()), chance) < 2.0**-_PLAINLY)


def _compare(old: Fingerprint, new: Fingerprint, same_name: bool) -> Match:
    if not old.size:
        return Match(Relation.HOLDS if same_name else Relation.APART, np.zeros(new.size, dtype=bool))
    if not new.size:
        return Match(Relation.APART)
    old_bits, new_bits = _surprise(old.outcomes, new.outcomes)
    if old.ids is not None and new.ids is not None and (match := _by_ids(old, new, old_bits, new_bits, same_name)):
        return match
    return _by_order(old.outcomes, new.outcomes, old_bits, new_bits, same_name) or _by_counts(old, new)


def _by_ids(old: Fingerprint, new: Fingerprint, old_bits: Floats, new_bits: Floats, same_name: bool) -> Match | None:
    """None if the ids do not settle it."""
    assert old.ids is not None and new.ids is not None
    _, in_old, in_new = np.intersect1d(old.ids, new.ids, assume_unique=True, return_indices=True)
    if not in_old.size:
        if old.id_columns != new.id_columns:
            return None
        start = _find(old.outcomes, new.outcomes)
        has_other_ids = start >= 0 and _pattern_bits(old) > BEYOND_IDS + math.log2(start + 1)
        return Match(Relation.MAY_OVERLAP if has_other_ids else Relation.APART, by_ids=True)
    agree = old.outcomes[in_old] == new.outcomes[in_new]
    is_certain = same_name or _bits_of_agreeing(agree, old_bits[in_old], new_bits[in_new]) >= BEYOND_CHANCE
    if agree.sum() == old.size:
        rows = np.isin(np.arange(new.size), in_new)
        return Match(Relation.HOLDS if is_certain or not old.weak_ids else Relation.MAY_HOLD, rows, not old.weak_ids)
    if agree.all() and _have_ids_to_compare(old, new):
        return Match(Relation.OVERLAPS, np.isin(np.arange(new.size), in_new), by_ids=True)
    return Match(Relation.OVERLAPS) if is_certain or not (old.weak_ids and new.weak_ids) else None


def _by_order(old: Outcomes, new: Outcomes, old_bits: Floats, new_bits: Floats, same_name: bool) -> Match | None:
    """None if the two share no run of rows that is worth a doubt."""
    places_bits = math.log2(abs(new.size - old.size) + 1)
    if (start := _find(old, new)) >= 0:
        rows = (np.arange(new.size) >= start) & (np.arange(new.size) < start + old.size)
        has_grown = same_name and start == 0
        is_certain = has_grown or old_bits.sum() >= BEYOND_CHANCE + (places_bits if start else 0)
        return Match(Relation.HOLDS if is_certain else Relation.MAY_HOLD, rows)
    if _find(new, old) >= 0:
        if new_bits.sum() >= BEYOND_CHANCE + places_bits:
            return Match(Relation.OVERLAPS)
        if 2 * new.size >= old.size or np.array_equal(new, old[: new.size]) or np.array_equal(new, old[-new.size :]):
            return Match(Relation.MAY_OVERLAP)
    return Match(Relation.OVERLAPS) if _share_a_run(old, new, old_bits, new_bits, BEYOND_CHANCE) else None


def _share_a_run(old: Outcomes, new: Outcomes, old_bits: Floats, new_bits: Floats, bits: float) -> bool:
    enough = bits + math.log2(old.size * new.size)
    return bool(np.isin(_run_hashes(old, old_bits, enough), _run_hashes(new, new_bits, enough)).any())


def _by_counts(old: Fingerprint, new: Fingerprint) -> Match:
    """Whether one file could be the other with rows moved, added or removed, and some sign speaks for that."""
    smaller, larger = sorted([old.outcomes, new.outcomes], key=len)
    kinds, codes = np.unique(np.concatenate([smaller, larger]), return_inverse=True)
    few, many = (np.bincount(part, minlength=kinds.size) for part in np.split(codes, [smaller.size]))
    if (few > many).any():
        return Match(Relation.APART)
    shares_rare_outcomes = ((few == 1) & (many == 1)).sum() >= _FEW_ROWS
    may_be_reordered = are_near(smaller.size, larger.size) or _is_sorted(old) or _is_sorted(new)
    if may_be_reordered or shares_rare_outcomes or _is_thinned(smaller, larger):
        return Match(Relation.MAY_OVERLAP)
    return Match(Relation.APART)


def _is_thinned(smaller: Outcomes, larger: Outcomes) -> bool:
    """Whether one is most of the other, in the same order, with rows left out here and there."""
    remaining = iter(larger.tolist())
    return smaller.size >= _MOST_OF_A_FILE * larger.size and all(outcome in remaining for outcome in smaller.tolist())


def are_near(one: int, other: int) -> bool:
    """Whether files of these sizes differ by just a few rows."""
    return abs(one - other) <= max(_FEW_ROWS, max(one, other) // 50)


def choice_bits(n: int, chosen: int) -> float:
    """What it takes to say which so many of n rows are."""
    return (math.lgamma(n + 1) - math.lgamma(chosen + 1) - math.lgamma(n - chosen + 1)) / math.log(2)


def _pattern_bits(rows: Fingerprint) -> float:
    return choice_bits(rows.size, int(rows.wrong.sum()))


def _is_sorted(rows: Fingerprint) -> bool:
    """Whether like outcomes stand together far more than in a random order."""
    counts = np.unique(rows.outcomes, return_counts=True)[1].astype(float)
    changes, expected = np.count_nonzero(np.diff(rows.outcomes)), rows.size - (counts**2).sum() / rows.size
    return bool(changes < expected - 4 * math.sqrt(expected) and changes < 0.75 * expected)


def _find(part: Outcomes, whole: Outcomes) -> int:
    """Where `part` first stands in `whole`, or -1."""
    place = whole.tobytes().find(part.tobytes())
    return -1 if place % whole.itemsize else place // whole.itemsize


def _surprise(old: Outcomes, new: Outcomes) -> list[Floats]:
    """The bits that each row of either file adds to a run. In sorted files, one like the row before adds few."""
    _, codes, counts = np.unique(np.concatenate([old, new]), return_inverse=True, return_counts=True)
    chances, repeats = counts[codes] / codes.size, np.diff(codes, prepend=-1) == 0
    chances[repeats] = np.maximum(chances[repeats], repeats.mean())
    return np.split(-np.log2(chances), [old.size])


def _run_hashes(outcomes: Outcomes, bits: Floats, enough: float) -> Ids:
    """A hash of the shortest run from each row on that has `enough` bits after its first row."""
    total = np.cumsum(np.floor(bits * 256).astype(np.int64))  # whole numbers, so that like runs end alike
    ends = np.searchsorted(total, total + math.ceil(enough * 256)) + 1
    starts = np.flatnonzero(ends <= outcomes.size)
    powers, inverses = (
        np.cumprod(np.full(outcomes.size, base, dtype=np.uint64)) for base in (_HASH_BASE, pow(_HASH_BASE, -1, 2**64))
    )
    sums = np.concatenate([np.zeros(1, dtype=np.uint64), np.cumsum(outcomes * powers)])
    return np.asarray((sums[ends[starts]] - sums[starts]) * inverses[starts])
