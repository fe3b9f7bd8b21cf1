"""Convex polygons in the plane, with a limit on their sides or without.

A polygon is bounded, which three halfplanes need not be. With k sides the VC dimension is 2k + 1. Points that are not
all corners of their hull are not shattered. Round the hull, one side can cut off one run of negative points and no
more, and alternating labels on 2k + 2 points have k + 1 runs. The corners of a regular polygon reach 2k + 1.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from pacwise import _checks
from pacwise.concepts._classes._base import MAX_DIM, ConceptClass, point_by_point
from pacwise.concepts._geometry._grid import float_if_exact, on_grid, roundings, width
from pacwise.concepts._geometry._linear import Vector
from pacwise.concepts._geometry._sides import Arc, Compass, convex_hull, in_hull
from pacwise.concepts._masks import too_many
from pacwise.concepts._points import Labels, Number, Points, coordinates, labels_of

_MAX_LISTED_POINTS = 100  # even on a line, more take too long

# A labelling of the first few points: the positive ones, and for each other one the directions that cut it off.
_Partial = tuple[tuple[int, ...], dict[int, Arc | None]]


@dataclass(frozen=True)
class Polygon:
    """1 in the convex hull of the `vertices`, edges included, in exact arithmetic. With no vertices it is empty."""

    vertices: tuple[tuple[Number, Number], ...]

    def __call__(self, points: Any) -> Labels:
        grid, _ = on_grid([*self.vertices, *coordinates(points, 2).tolist()])
        hull = convex_hull(grid[: len(self.vertices)])
        return np.array([in_hull(hull, point) for point in grid[len(self.vertices) :]], dtype=bool)


@dataclass(frozen=True)
class ConvexPolygons(ConceptClass):
    """Closed, bounded convex polygons of at most so many `sides`, or of any number, and the empty one.

    >>> ConvexPolygons(4).vc_dimension, ConvexPolygons().vc_dimension
    (9, inf)
    >>> ConvexPolygons().consistent([(0, 0), (4, 0), (0, 4), (1, 1), (3, 3)], [1, 1, 1, 1, 0])
    Polygon(vertices=((0.0, 0.0), (4.0, 0.0), (0.0, 4.0)))
    """

    sides: int | None = None

    _reads_decimals = True

    def __post_init__(self) -> None:
        if self.sides is not None:
            object.__setattr__(self, "sides", _checks.whole("The number of sides", self.sides, least=3, most=MAX_DIM))

    @property
    def vc_dimension(self) -> float:
        return math.inf if self.sides is None else 2 * self.sides + 1

    def shattered_set(self, size: int | None = None) -> Points:
        """Points round a circle: `size` of them, or else as many as can be shattered, or 10 if any number can."""
        if size is None:
            size = 10 if self.sides is None else 2 * self.sides + 1
        n = _checks.whole("size", size, most=2 * (self.sides or MAX_DIM) + 1)
        radius = 10 ** len(str(n * n // 5))  # large enough that whole coordinates leave every point a corner
        angles = 2 * np.pi * np.arange(n) / max(n, 1)
        return np.asarray(np.round(radius * np.column_stack([np.sin(angles), np.cos(angles)])), dtype=int)

    def consistent(self, points: Any, labels: Any) -> Polygon | None:
        sample = self._sample(points)
        positive = labels_of(labels, len(sample))
        grid, scale = on_grid(sample.tolist())
        hull, outside = convex_hull(itertools.compress(grid, positive)), list(itertools.compress(grid, ~positive))
        if any(in_hull(hull, point) for point in outside):
            return None
        if self.sides is None or not hull:
            return Polygon(
                tuple((float_if_exact(Fraction(x, scale)), float_if_exact(Fraction(y, scale))) for x, y in hull)
            )
        compass = Compass(width(grid))
        arcs = [arc for point in outside if (arc := compass.overlap(compass.beyond(held, point) for held in hull))]
        if (directions := compass.sides(arcs, self.sides)) is None:
            return None
        normals = list(map(compass.vector, compass.centred(arcs, directions)))
        corners = _corners(hull, outside, normals, width(grid))
        polygons = (
            Polygon(tuple((rounded(x / scale), rounded(y / scale)) for x, y in corners))
            for rounded in roundings(Fraction(width(grid), scale))
        )
        return next(polygon for polygon in polygons if np.array_equal(polygon(sample), positive))

    def labellings(self, points: Any) -> Labels:
        places: dict[Vector, int] = {}
        copies = [places.setdefault(point, len(places)) for point in on_grid(self._sample(points).tolist())[0]]
        if len(places) > _MAX_LISTED_POINTS:
            raise too_many(len(copies))
        compass = Compass(width(list(places)))
        beyond = [[compass.beyond(held, point) for held in places] for point in places]

        def extended(partial: _Partial, point: int, label: bool) -> _Partial | None:
            held, arcs = partial
            if label and held:
                arcs = {other: compass.overlap((arc, beyond[other][point])) for other, arc in arcs.items()}
            elif label:
                arcs = {other: beyond[other][point] for other in range(point)}
            elif held:
                arcs = arcs | {point: compass.overlap(beyond[point][other] for other in held)}
            if not self._can_cut_off(compass, list(arcs.values())):
                return None
            return ((*held, point) if label else held), arcs

        nothing: _Partial = (), {}
        return point_by_point(len(places), nothing, extended, copies)

    def effective_size(self, points: Any) -> int:
        distinct = set(on_grid(self._sample(points).tolist())[0])
        if len(distinct) <= self.vc_dimension and self.shatters(list(distinct)):
            return 1 << len(distinct)
        return len(self.labellings(points))

    def _can_cut_off(self, compass: Compass, arcs: Sequence[Arc | None]) -> bool:
        if None in arcs:
            return False
        return self.sides is None or compass.sides(list(filter(None, arcs)), self.sides) is not None

    def _sample(self, points: Any) -> Points:
        return coordinates(points, 2)

    def _hardest_labellings(self, sample: Points) -> Iterator[Labels]:
        grid, _ = on_grid(sample[: None if self.sides is None else 2 * self.sides + 2].tolist())
        places = {point: place for place, point in enumerate(grid)}
        corners, n = [places[corner] for corner in convex_hull(grid)], len(grid)
        if len(corners) < n:
            yield np.isin(np.arange(n), corners)
        elif self.sides is not None and n >= 2 * self.sides:
            # One side cuts off each run of 0s round the hull, and one more at most is needed to close the polygon.
            for start, label in itertools.product(range(n if n % 2 else 1), (0, 1)):
                yield (np.argsort(corners) - start) % n % 2 == label

    def _largest_shattered(self, sample: Points) -> list[int] | None:
        return list(range(len(sample))) if len(sample) <= self.vc_dimension and self.shatters(sample) else None


@dataclass(frozen=True)
class Triangles(ConvexPolygons):
    """Closed triangles, and the empty one.

    >>> Triangles().vc_dimension, Triangles().effective_size([(0, 0), (1, 1), (2, 2)])
    (7, 7)
    """

    sides: int | None = field(default=3, init=False, repr=False)


def _corners(
    hull: Sequence[Vector], outside: Sequence[Vector], normals: Sequence[Vector], size: int
) -> list[tuple[Fraction, Fraction]]:
    """Where the sides meet. All stand equally far off the hull, so that none is hidden behind its neighbours."""
    sides = [(a, b, max(a * x + b * y for x, y in hull)) for a, b in normals]
    clearances = (max(a * x + b * y - reach for a, b, reach in sides) for x, y in outside)
    margin = Fraction(min([sum(map(abs, normals[0])) * size // 8, *clearances]), 2)
    lines = [(a, b, reach + margin) for a, b, reach in sides]
    return [
        ((c * e - b * f) / (a * e - b * d), (a * f - c * d) / (a * e - b * d))
        for (a, b, c), (d, e, f) in itertools.pairwise([*lines, lines[0]])
    ]
