"""Balls: intervals on the line, discs in the plane.

A ball is w · x + b - t |x|² >= 0 with t > 0. If two balls give opposite labellings, the difference of their equations
is a halfspace that gives one of them. Hence points are shattered exactly when they are affinely independent, and the
VC dimension is d + 1.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pacwise import _checks
from pacwise.concepts._classes._base import ConceptClass, check_size
from pacwise.concepts._classes._halfspaces import Halfspaces
from pacwise.concepts._geometry import _arrangement, _linear
from pacwise.concepts._geometry._grid import on_grid, roundings, width
from pacwise.concepts._geometry._linear import Vector
from pacwise.concepts._masks import check_room, too_many, unpacked
from pacwise.concepts._points import EXACT_INTEGERS, Labels, Number, Points, coordinates, labels_of


@dataclass(frozen=True)
class Ball:
    """1 within `radius` of the `centre`, the boundary included, in exact arithmetic. A negative radius is empty."""

    centre: tuple[Number, ...]
    radius: Number

    def __call__(self, points: Any) -> Labels:
        ((radius,), centre, *grid), _ = on_grid(
            [[self.radius], self.centre, *coordinates(points, len(self.centre)).tolist()]
        )
        return np.array([radius >= 0 and _squared_distance(point, centre) <= radius**2 for point in grid], dtype=bool)


@dataclass(frozen=True)
class Balls(ConceptClass):
    """Closed balls in `dim` dimensions, positive inside, and the empty one.

    >>> square = [(0, 0), (0, 1), (1, 1), (1, 0)]
    >>> Balls(2).vc_dimension, Balls(2).effective_size(square), Balls(2).consistent(square, [1, 1, 0, 0])
    (3, 14, Ball(centre=(0.0, 0.5), radius=0.6))
    """

    dim: int = 2

    _reads_decimals = True

    def __post_init__(self) -> None:
        check_size(self, "dim")

    @property
    def vc_dimension(self) -> int:
        return self.dim + 1

    def shattered_set(self) -> Points:
        return np.eye(self.dim + 1, self.dim)

    def growth_is_exact(self, n: int) -> bool:
        """Points in general position reach Sauer's bound."""
        _checks.whole("n", n)
        return True

    def consistent(self, points: Any, labels: Any) -> Ball | None:
        sample = self._sample(points)
        positive = labels_of(labels, len(sample))
        if not positive.any():
            return Ball((0.0,) * self.dim, -1.0)
        grid, scale = on_grid(sample.tolist())
        for centre in _centres(grid, positive):
            if (radius := _radius(centre, grid, positive)) is not None:
                balls = (
                    Ball(tuple(rounded(value / scale) for value in centre), rounded(radius / scale))
                    for rounded in roundings(Fraction(width(grid), scale))
                )
                return next(ball for ball in balls if np.array_equal(ball(sample), positive))
        return None

    def labellings(self, points: Any) -> Labels:
        sample = self._sample(points)
        vectors, rank = self._vectors(sample)
        n, distinct = len(sample), len(set(vectors))
        check_room(_arrangement.most_regions(distinct, rank) // 2, n)
        if not _arrangement.can_list(len(vectors), distinct, rank):
            raise too_many(n)
        masks = _arrangement.patterns(vectors, on_planes=False)
        return unpacked([mask >> 1 for mask in masks if mask & 1], n)

    def effective_size(self, points: Any) -> int:
        vectors, rank = self._vectors(self._sample(points))
        regions = 1 << rank if rank == len(set(vectors)) else _arrangement.count_regions(vectors)
        return regions // 2  # the other half are the outsides of balls

    def _vectors(self, sample: Points) -> tuple[list[Vector], int]:
        """The lifted points and the dimension that they span. Too many to count are refused."""
        for end in sorted({min(_arrangement.TOO_MANY_PLANES, len(sample)), len(sample)}):
            vectors = _lifted(on_grid(sample[:end].tolist())[0], self.dim, 1)
            rank = len(_linear.independent(np.array(vectors, dtype=object)))
            if not _arrangement.can_count(len(set(vectors)), rank):
                raise too_many(len(sample))
        return vectors, rank

    def _sample(self, points: Any) -> Points:
        return coordinates(points, self.dim)

    def _hardest_labellings(self, sample: Points) -> Iterator[Labels]:
        # If two balls give opposite labels, so does the plane through their intersection.
        for labels in Halfspaces(self.dim)._hardest_labellings(sample):
            yield from (labels, ~labels)

    def _largest_shattered(self, sample: Points) -> list[int]:
        return Halfspaces(self.dim)._largest_shattered(sample)


def _squared_distance(point: Vector, other: Vector) -> int:
    return sum((a - b) ** 2 for a, b in zip(point, other, strict=True))


def _lifted(grid: Sequence[Vector], dim: int, unit: int) -> list[Vector]:
    """A ball is w · x + b - t |x|² >= 0, which is linear in (w, b, t). The first vector stands for t > 0."""
    return [(0,) * (dim + 1) + (unit,), *((*point, 1, -sum(value**2 for value in point)) for point in grid)]


def _centres(grid: Sequence[Vector], positive: Labels) -> Iterator[list[Fraction]]:
    """The middle of the positive points, which gives a small ball; then a centre that works, if any does."""
    yield [Fraction(min(values) + max(values), 2) for values in zip(*itertools.compress(grid, positive), strict=True)]
    # The unit decides only which solution is found: this one tends to keep a visible distance from the points.
    vectors = _lifted(grid, len(grid[0]), width(grid) ** 2 // 16 + 1)
    is_small = max(abs(vector[-1]) for vector in vectors) < EXACT_INTEGERS
    rows = np.array(vectors, dtype=float if is_small else object)
    rows[1:][~positive] *= -1
    if (weights := _linear.solve(rows, np.ones(len(rows), dtype=bool))) is not None:
        yield [Fraction(weight, 2 * weights[-1]) for weight in weights[:-2]]


def _radius(centre: Sequence[Fraction], grid: Sequence[Vector], positive: Labels) -> Fraction | None:
    """One that is strictly between the furthest positive point and the nearest negative one, if there is room."""
    (middle, *points), scale = on_grid([centre, *grid])
    squares = [_squared_distance(point, middle) for point in points]
    inner = max(itertools.compress(squares, positive))
    outer = min(itertools.compress(squares, ~positive), default=None)
    if outer is not None and outer <= inner:
        return None
    steps = 1000 * (math.isqrt(inner) + 1)  # the roots of two whole numbers this large are many such steps apart
    least = math.isqrt(inner * steps**2) + 1
    most = least + width(grid) * scale * steps // 5
    if outer is not None:
        most = min(most, math.isqrt(outer * steps**2) - 1)
    return Fraction(least + most, 2 * steps * scale)
