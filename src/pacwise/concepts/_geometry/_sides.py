"""How few sides a convex polygon needs, to hold some points and leave out others.

A side is known by the direction that it faces. It can cut a point off if the point lies further in that direction than
all that are held, and those directions form an arc. So the sides must put a direction in every arc and, for the polygon
to be bounded, leave no gap of half a turn.

Whole numbers decide this. Directions are measured along the square |x| + |y| = 1, on which a quarter turn is an exact
shift. For whole coordinates that span W, two distinct ends of arcs, or their opposites, differ by at least 1/(2W)² of a
quarter turn. The directions are rounded to a grid 64 times finer. A solution can be moved onto that grid, since all
that matters is between which two ends each direction lies, and the order of the at most three that lie between the
same two ends or their opposites.
"""

import bisect
import itertools
from collections.abc import Iterable, Sequence

from pacwise.concepts._geometry._linear import Vector

Arc = tuple[int, int]  # its first direction, within the first turn, and its last

_SPARE_BITS = 6  # so that there is room between two directions that the points give
_CENTRING_ROUNDS = 4


def turn(a: Vector, b: Vector, c: Vector) -> int:
    """Positive if the path through the three points bends left, and 0 if they are collinear."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def convex_hull(points: Iterable[Vector]) -> list[Vector]:
    """The corners, counter-clockwise, by Andrew's monotone chain."""
    ordered = sorted(set(points))
    if len(ordered) <= 2:
        return ordered
    hull: list[Vector] = []
    for sweep in (ordered, ordered[::-1]):
        chain: list[Vector] = []
        for point in sweep:
            while len(chain) > 1 and turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        hull += chain[:-1]
    return hull


def in_hull(hull: Sequence[Vector], point: Vector) -> bool:
    if len(hull) <= 2:
        return bool(hull) and hull[0] <= point <= hull[-1] and turn(hull[0], hull[-1], point) == 0
    return all(turn(hull[place - 1], corner, point) >= 0 for place, corner in enumerate(hull))


class Compass:
    """Directions as whole numbers, evenly spaced along the square |x| + |y| = 1, for points within `width`."""

    def __init__(self, width: int) -> None:
        self._quarter = 1 << (2 * (2 * width).bit_length() + _SPARE_BITS)
        self._turn = 4 * self._quarter

    def beyond(self, held: Vector, point: Vector) -> Arc | None:
        """The directions in which `point` lies further than `held`."""
        x, y = point[0] - held[0], point[1] - held[1]
        if x == y == 0:
            return None
        quarters = 0
        while x <= 0 or y < 0:
            x, y, quarters = y, -x, quarters + 1
        first = ((quarters - 1) * self._quarter + y * self._quarter // (x + y) + 1) % self._turn
        return first, first + 2 * self._quarter - 2

    def overlap(self, arcs: Iterable[Arc | None]) -> Arc | None:
        """The directions that are in all of the arcs, which are one or more, each of less than half a turn."""
        remaining = iter(arcs)
        if (shared := next(remaining)) is None:
            return None
        first, last = shared
        for arc in remaining:
            if arc is None:
                return None
            shift = (last - arc[0]) // self._turn * self._turn
            first, last = max(first, arc[0] + shift), min(last, arc[1] + shift)
            if first > last:
                return None
        return first % self._turn, first % self._turn + last - first

    def sides(self, arcs: Sequence[Arc], most: int) -> list[int] | None:
        """At most so many directions, in rising order, with one in every arc and no gap of half a turn."""
        following = _Following(arcs, self._turn)
        # Any solution can be turned until a direction is the last of some arc. From there, the longest steps are best.
        for start in [last for _, last in arcs] or [self._quarter]:
            directions = [start]
            while len(directions) <= most:
                if (further := following.latest(directions[-1])) >= start + self._turn:
                    return directions
                directions.append(further)
        return None

    def centred(self, arcs: Sequence[Arc], directions: list[int]) -> list[int]:
        """Each direction moved to the middle of its freedom, so that no side grazes a point or runs far away."""
        following, moved = _Following(arcs, self._turn), list(directions)
        for _, place in itertools.product(range(_CENTRING_ROUNDS), range(len(moved))):
            before = moved[place - 1] if place else moved[-1] - self._turn
            after = moved[place + 1] if place + 1 < len(moved) else moved[0] + self._turn
            moved[place] = (max(following.earliest(after), before + 1) + min(following.latest(before), after - 1)) // 2
        return moved

    def vector(self, direction: int) -> Vector:
        """All of these have the same |x| + |y|."""
        quarters, y = divmod(direction % self._turn, self._quarter)
        x = self._quarter - y
        return ((x, y), (-y, x), (-x, -y), (y, -x))[quarters]


class _Following:
    """How far apart two neighbouring sides may face: by less than half a turn, with no whole arc between them."""

    def __init__(self, arcs: Sequence[Arc], turn: int) -> None:
        self._turn, self._arcs = turn, sorted(arcs)
        twice = self._arcs + [(first + turn, last + turn) for first, last in self._arcs]
        self._firsts = [first for first, _ in twice]
        self._soonest_ends = [*itertools.accumulate((last for _, last in reversed(twice)), min, initial=3 * turn)][::-1]

    def latest(self, direction: int) -> int:
        within = direction % self._turn
        end = self._soonest_ends[bisect.bisect_right(self._firsts, within)]
        return direction + min(end - within, self._turn // 2 - 1)

    def earliest(self, direction: int) -> int:
        distances = ((direction - last - 1) % self._turn + 1 + last - first for first, last in self._arcs)
        return direction - min([self._turn // 2 - 1, *distances])
