"""Axis-aligned squares.

A square can shrink until two opposite sides touch positive points, so a search need try only those: they fix its
size, and leave it free to slide one way.

No four points are shattered. If one is not needed to mark out their bounding box, it cannot be the only negative one.
Otherwise each has a side of the box to itself, and a square that holds the two that are furthest apart along an axis is
too large to pass between the other two.
"""

import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pacwise.concepts._classes._base import ConceptClass
from pacwise.concepts._classes._boxes import Box
from pacwise.concepts._geometry._grid import float_if_exact, on_grid
from pacwise.concepts._geometry._linear import Vector
from pacwise.concepts._masks import check_room, too_many, unpacked
from pacwise.concepts._points import Labels, Points, coordinates, labels_of

_MAX_STEPS = 10**7  # of sliding


@dataclass(frozen=True)
class Squares(ConceptClass):
    """Closed axis-aligned squares of any size, and the empty one. `consistent` gives one of the smallest, as a `Box`.

    >>> Squares().consistent([(0, 0), (4, 1), (2, 2)], [1, 1, 0])
    Box(low=(0.0, -2.5), high=(4.0, 1.5))
    """

    _reads_decimals = True

    @property
    def vc_dimension(self) -> int:
        return 3

    def shattered_set(self) -> Points:
        return np.array([(0.0, 0.0), (4.0, 0.0), (2.0, 3.0)])

    def consistent(self, points: Any, labels: Any) -> Box | None:
        sample = self._sample(points)
        positive = labels_of(labels, len(sample))
        if not positive.any():
            return Box((math.inf, math.inf), (-math.inf, -math.inf))
        grid, scale = on_grid(sample.tolist())
        spans = [(min(values), max(values)) for values in zip(*itertools.compress(grid, positive), strict=True)]
        side, fixed = max((high - low, axis) for axis, (low, high) in enumerate(spans))
        (left, right), (bottom, top) = spans[fixed], spans[1 - fixed]
        obstacles = [point[1 - fixed] for point in itertools.compress(grid, ~positive) if left <= point[fixed] <= right]
        lowest = max([top - side, *(height for height in obstacles if height < bottom)])
        highest = min([bottom, *(height - side for height in obstacles if height > top)])
        start = Fraction(lowest + highest, 2)
        if lowest > highest or any(start <= height <= start + side for height in obstacles):
            return None
        corner = (Fraction(left), start) if fixed == 0 else (start, Fraction(left))
        return Box(
            tuple(float_if_exact(value / scale) for value in corner),
            tuple(float_if_exact((value + side) / scale) for value in corner),
        )

    def labellings(self, points: Any) -> Labels:
        sample = self._sample(points)
        across, up = (len(np.unique(values)) for values in sample.T)
        # Points in general position have about n³/10 labellings; on a grid each step handles more of them.
        if across * up * (across + up) * (1 + len(sample) // 1000) > _MAX_STEPS:
            raise too_many(len(sample))
        grid, _ = on_grid(sample.tolist())
        masks = {0}
        for fixed in (0, 1):
            for found in _slides(_levels(grid, fixed), _levels(grid, 1 - fixed)):
                masks.update(found)
                check_room(len(masks), len(sample))
        return unpacked(masks, len(sample))

    def _sample(self, points: Any) -> Points:
        return coordinates(points, 2)


def _levels(grid: Sequence[Vector], axis: int) -> list[tuple[int, int]]:
    """Each distinct coordinate on an axis, in order, with the mask of the points that have it."""
    masks: dict[int, int] = {}
    for place, point in enumerate(grid):
        masks[point[axis]] = masks.get(point[axis], 0) | 1 << place
    return sorted(masks.items())


def _slides(columns: Sequence[tuple[int, int]], rows: Sequence[tuple[int, int]]) -> Iterator[Iterator[int]]:
    """For each pair of columns, the sets of points that a square between them holds as it slides upward."""
    for start, (left, _) in enumerate(columns):
        slab = 0
        for right, column in columns[start:]:
            slab |= column
            within = [(height, row & slab) for height, row in rows if row & slab]
            # The square is closed, so at one height a row enters before another leaves.
            entering = [(height - (right - left), 0, row) for height, row in within]
            leaving = [(height, 1, row) for height, row in within]
            yield itertools.accumulate((row for _, _, row in sorted(entering + leaving)), operator.xor)
