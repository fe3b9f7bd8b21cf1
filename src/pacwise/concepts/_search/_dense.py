"""The search for a shattered set of a given size in a table of bits.

j chosen points cut the hypotheses into 2^j cells. If r more are to follow, each of them must leave 2^(r-1) hypotheses
on both sides of every cell. A branch picks a candidate and hands on those that stand before it in the list.
Once cells have at most 64 members, the smallest are repacked into a word each, where a few vector instructions test a
candidate. A set must be shattered within each cell, so a branch that fails there is closed.
"""

import numpy as np
from numpy.typing import NDArray

from pacwise._compiled import kernel
from pacwise.concepts._points import Integers
from pacwise.concepts._search._simd import (
    LANES,
    count_common,
    exchange,
    filter_one_vector,
    filter_two_vectors,
    is_raised,
    lowest_bit,
    split,
)

Words = NDArray[np.uint64]
# Repacked rows, their cells, lists of candidates, the cells' members, and which blocks of points are repacked.
Repacked = tuple[Words, Words, Integers, Integers, Integers]
Search = tuple[tuple[Words, Words, int, int, int, int], tuple[Words, Integers, Integers, Integers], Repacked]

CELL_WORDS = 2**19  # room for the cells of one level
_LOW = 2**32 - 1  # lists hold a sort key in the high half of each entry, and an index in the low half
_SMALL_CELLS = 4  # as many must fit in a word each before they are worth repacking
_REPACKED_DEPTH = 7  # a word holds 2^6 hypotheses


@kernel(exposed=True, allocates=True)
def new_words(count: int) -> Words:
    """Zeros that start on a cache line."""
    words = np.zeros(count + LANES, dtype=np.uint64)
    start = -(np.int64(words.ctypes.data) // 8) % LANES
    return words[start : start + count]


@kernel(allocates=True)
def new_integers(count: int) -> Integers:
    return np.zeros(count, dtype=np.int64)


@kernel()
def _sort(keys: Integers, count: int) -> None:
    """Shell's sort, which compiles in a fraction of the time that NumPy's takes."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for place in range(gap, count):
            key = keys[place]
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key
        gap //= 3


@kernel()
def _repack(
    columns: Words, hypotheses: int, cells: Words, order: Integers, width: int, candidates: Integers, repacked: Repacked
) -> None:
    """Give each of the eight smallest cells a word, and rewrite the rows of the `candidates` to match."""
    rows, small_cells, lists, members, done = repacked
    for lane in range(LANES):
        cell, place = order[lane] if order[lane] >> 32 <= 64 else order[0], lane
        small_cells[LANES + lane] = ~np.uint64(0) >> np.uint64(64 - (cell >> 32))
        for word in range(width):
            bits = cells[(cell & _LOW) + word]
            while bits:
                members[np.uint64(place)] = 64 * word + lowest_bit(bits)
                place += LANES
                bits &= bits - np.uint64(1)
    for entry in candidates:
        done[(entry & _LOW) // 64] = 0
    for position in range(len(candidates)):
        point = candidates[position] & _LOW
        lists[3 * _REPACKED_DEPTH + position], block = LANES * point, point // 64
        if done[block]:
            continue
        done[block] = 1
        # Past the end of a cell the members are stale; its word in `small_cells` masks them out.
        for place in range(64 * LANES):
            rows[np.uint64(64 * LANES * block + place)] = columns[np.uint64(block * hypotheses + members[place])]
        # That was a word of points for each hypothesis; transposing gives a word of hypotheses for each point.
        shift, mask = 32, _LOW
        while shift:
            for pair in range(32):
                at = LANES * (64 * block + pair + (pair & -shift))
                exchange(rows, at, at + LANES * shift, shift, mask)
            shift >>= 1
            mask ^= mask << shift


@kernel()
def _may_extend(rows: Words, cells: Words, lists: Integers, count: int, wanted: int, stop: Integers) -> bool:
    """Whether `wanted` of the first `count` candidates are shattered within each of eight one-word cells.

    Level k has its 2^k vectors of cells at vector 2^k. The lists follow one another, after the saved positions.
    """
    depth, start, place = 0, 3 * _REPACKED_DEPTH, wanted - 1
    while not is_raised(stop):
        if place >= count:
            if depth == 0:
                return False
            depth -= 1
            start, count, place = lists[3 * depth], lists[3 * depth + 1], lists[3 * depth + 2]
            continue
        pivot, left, out = lists[np.uint64(start + place)], wanted - depth - 1, start + count
        here, least = LANES << depth, 1 << (left - 1)
        if depth == 0:
            end = filter_one_vector(cells, here, rows, pivot, least, lists, start, start + place, out)
        else:
            end = filter_two_vectors(cells, here, rows, pivot, least, lists, start, start + place, out)
            if depth > 1:
                for at in range(here + 2 * LANES, 2 * here, 2 * LANES):
                    end = filter_two_vectors(cells, at, rows, pivot, least, lists, out, end, out)
        place += 1
        if end - out >= left:
            if left == 1:
                return True
            for at in range(here, 2 * here, LANES):
                split(cells, at, rows, pivot, here + at, 2 * here + at, LANES)
            lists[3 * depth], lists[3 * depth + 1], lists[3 * depth + 2] = start, count, place
            depth, start, count, place = depth + 1, out, end - out, left - 1
    return False


@kernel()
def _keep_splitting(
    rows: Words, width: int, cells: Words, cell: int, least: int, candidates: Integers, count: int
) -> int:
    """Keep the `candidates` that leave `least` on both sides of `cell`. Keys rise as the smallest part falls."""
    kept = 0
    for position in range(count):
        entry = candidates[position]
        inside = count_common(cells, cell & _LOW, rows, (entry & _LOW) * width, width)
        smaller = min(inside, (cell >> 32) - inside)
        candidates[kept] = max(entry, ((_LOW >> 1) - smaller) << 32 | (entry & _LOW))
        kept += smaller >= least
    return kept


@kernel(exposed=True, allocates=True)
def begin(rows: Words, columns: Words, points: int, hypotheses: int, size: int, cell_words: int) -> Search:
    """A search for `size` points.

    `rows` has each point's bits, padded to whole vectors; `columns` has, for each 64 points, a word for each
    hypothesis. At each level, only the smallest cells that fit in `cell_words` are followed.
    """
    width, blocks = len(rows) // points, (points + 63) // 64
    room = min(max(2, cell_words // width), 1 << (size - 1))
    cells = new_words(size * room * width)
    for word in range((hypotheses + 63) // 64):
        cells[word] = ~np.uint64(0) >> np.uint64(max(0, 64 * word + 64 - hypotheses))
    order, lists = new_integers(size * room), new_integers(size * points)
    order[0] = hypotheses << 32
    for point in range(points):
        lists[point] = point
    # For each level: where it stands in its list, and where it must stop. The last entry is the level that is open.
    levels = new_integers(2 * size + 1)
    levels[0], levels[1] = size - 1, _keep_splitting(rows, width, cells, order[0], 1 << (size - 1), lists, points)
    _sort(lists, levels[1])
    repacked = (
        new_words(64 * LANES * blocks),
        new_words(LANES << _REPACKED_DEPTH),
        new_integers(_REPACKED_DEPTH * (points + 3)),
        new_integers(64 * LANES),
        new_integers(blocks),
    )
    return (rows, columns, points, hypotheses, size, room), (cells, order, lists, levels), repacked


@kernel(exposed=True)
def advance(search: Search, chosen: Integers, stop: Integers) -> bool:
    """Go on to the next set that splits every cell followed, and put it in `chosen`. False at the end, or on `stop`."""
    (rows, columns, points, hypotheses, size, room), (cells, order, lists, levels), repacked = search
    width, depth = len(rows) // points, levels[-1]
    while depth >= 0 and not is_raised(stop):
        place, start = levels[2 * depth], depth * points
        if place >= levels[2 * depth + 1]:
            depth -= 1
            continue
        levels[2 * depth] += 1
        chosen[depth] = point = lists[start + place] & _LOW
        left = size - depth - 1
        if left == 0:
            levels[-1] = depth
            return True
        parts = order[(depth + 1) * room : (depth + 1) * room + 2 * min(1 << depth, room // 2)]
        candidates, count = lists[start + points :], place
        for position in range(count):
            candidates[position] = lists[start + position] & _LOW
        # The smallest cells go first, since they reject the most, and often the others need never be split.
        for part in range(len(parts)):
            at = ((depth + 1) * room + part) * width
            if part % 2 == 0:
                cell = order[depth * room + part // 2]
                inside = split(cells, cell & _LOW, rows, point * width, at, at + width, width)
                parts[part], parts[part + 1] = inside << 32 | at, ((cell >> 32) - inside) << 32 | (at + width)
                if parts[part] > parts[part + 1]:
                    parts[part], parts[part + 1] = parts[part + 1], parts[part]
            count = _keep_splitting(rows, width, cells, parts[part], 1 << (left - 1), candidates, count)
            if count < left:
                break
        if count < left:
            continue
        _sort(parts, len(parts))
        if left > 1 and count > left + 2 and len(parts) >= LANES and parts[_SMALL_CELLS - 1] >> 32 <= 64:
            packed, small_cells, small_lists, _, _ = repacked
            _repack(columns, hypotheses, cells, parts, width, candidates[:count], repacked)
            if not _may_extend(packed, small_cells, small_lists, count, left, stop):
                continue
        _sort(candidates, count)
        depth += 1
        levels[2 * depth], levels[2 * depth + 1] = left - 1, count
    return False
