"""Circles, squares, polygons, decision lists, parities and sines against brute force, on points full of ties."""

import functools
import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from pacwise import InputError
from pacwise.concepts import (
    Ball,
    Balls,
    ConvexPolygons,
    DecisionList,
    DecisionLists,
    Parities,
    Parity,
    Polygon,
    Sine,
    Sines,
    Squares,
    Triangles,
    vc,
)
from pacwise.concepts._classes import _sines

COCIRCULAR = [(5, 0), (4, 3), (0, 5), (-3, 4), (-5, 0), (3, -4)]
COLLINEAR = [(0, 0), (1, 2), (2, 4), (3, 6), (1, 2), (4, 8)]
FLAT_ARC = [(x, x * x) for x in range(7)]


def rows(table):
    return set(map(tuple, np.asarray(table, dtype=bool).tolist()))


def all_labels(n):
    return itertools.product((False, True), repeat=n)


def cube(dim):
    return np.array(list(itertools.product((0, 1), repeat=dim)))


def balls(x):
    """A centre must be nearer to every positive point than to every negative one."""

    def has_centre(labels):
        pairs = [(p, q) for p in x[labels] for q in x[~labels]]
        if not pairs:
            return True
        system, limits = [[*2 * (q - p), 1] for p, q in pairs], [q @ q - p @ p for p, q in pairs]
        return (
            linprog([0] * x.shape[1] + [-1], system, limits, bounds=[(None, None)] * x.shape[1] + [(None, 1)]).fun
            < -1e-6
        )

    return {labels for labels in all_labels(len(x)) if has_centre(np.array(labels))}


def squares(x):
    starts, found = np.arange(-40, 41)[:, None, None] / 4, set()
    for side in np.arange(41) / 4:
        across, up = (rows(axis) for axis in np.moveaxis((starts <= x) & (x <= starts + side), 2, 0))
        found |= rows([np.logical_and(a, b) for a in across for b in up])
    return found


def cross(a, b):
    return a[0] * b[1] - a[1] * b[0]


def hulls(x):
    """No negative point is a mixture of three positive ones."""

    def in_triangle(q, corners):
        turns = [cross(corners[i - 1] - q, corners[i] - q) for i in range(3)]
        in_box = (corners.min(axis=0) <= q).all() and (q <= corners.max(axis=0)).all()
        return in_box and (min(turns) >= 0 or max(turns) <= 0)

    triples = list(itertools.combinations_with_replacement(range(len(x)), 3))
    forced = [(three, q) for three in triples for q in range(len(x)) if in_triangle(x[q], x[list(three)])]
    return {y for y in all_labels(len(x)) if all(y[q] or not all(y[i] for i in three) for three, q in forced)}


def polygons(sides, x):
    """Intersect halfplanes that face every way that matters, less than half a turn apart, all round."""
    gaps = {(int(a), int(b)) for a, b in (x[:, None] - x).reshape(-1, 2) if a or b} | {(1, 0), (-1, 0), (0, 1), (0, -1)}
    critical = sorted({round(math.atan2(a, -b) % (2 * math.pi), 9) for a, b in gaps})
    angles = [a + (b - a) * t for a, b in itertools.pairwise([*critical, 2 * math.pi]) for t in (0.3, 0.7)]
    heights = [x @ (math.cos(angle), math.sin(angle)) for angle in angles]
    apart = (np.array(angles) - np.array(angles)[:, None]) % (2 * math.pi)
    found = {(False,) * len(x)}
    for labels in map(np.array, hulls(x) - found):
        cuts = [int((height > height[labels].max() + 1e-9) @ (1 << np.arange(len(x)))) for height in heights]
        # steps[a, b]: b may follow a. Each round adds a side; paths[set cut off][first, last] says that there is a way.
        steps = np.triu(apart < math.pi - 1e-7, 1).astype(np.float32)
        facing = {cut: np.equal(cuts, cut) for cut in set(cuts)}
        paths = {cut: np.diag(among) for cut, among in facing.items()}
        for _ in range(sides - 1):
            for done, path in [(done, path @ steps > 0) for done, path in paths.items()]:
                for cut, among in facing.items():
                    paths[done | cut] = paths.get(done | cut, False) | (path & among)
        closing = np.triu(math.pi - 1e-7 > apart.T, 1)
        if np.any(paths.get(int(~labels @ (1 << np.arange(len(x)))), False) & closing):
            found.add(tuple(labels.tolist()))
    return found


def decision_lists(x):
    found = {(False,) * len(x), (True,) * len(x)}
    for _ in x.T:
        found |= rows([np.where(v == b, y, rest) for rest in found for v in x.T for b in (0, 1) for y in (0, 1)])
    return found


def parities(x):
    return rows(cube(x.shape[1]) @ x.T % 2)


def sines(x):
    return rows(np.sin(2 * np.pi * np.arange(1680)[:, None] / 1680 * x[:, 0]) > 1e-9)


# The class, its number of coordinates, their least and greatest value, and the oracle.
CASES = [
    *[(Balls(dim), dim, -2, 2, balls) for dim in (1, 2, 3)],
    (Squares(), 2, -2, 2, squares),
    (Triangles(), 2, -2, 2, functools.partial(polygons, 3)),
    (ConvexPolygons(), 2, -2, 2, hulls),
    *[(DecisionLists(dim), dim, 0, 1, decision_lists) for dim in (1, 3, 5)],
    *[(Parities(dim), dim, 0, 1, parities) for dim in (1, 4)],
    (Sines(), 1, -7, 7, sines),
]
CLASSES = [*(case[0] for case in CASES), ConvexPolygons(4)]


def check(concepts, x, expected):
    n = len(x)
    assert sorted(map(tuple, concepts.labellings(x).tolist())) == sorted(expected)
    assert concepts.effective_size(x) == len(expected) <= concepts.growth(n)
    for labels in all_labels(n):
        hypothesis = concepts.consistent(x, labels)
        assert (hypothesis is not None) == (labels in expected)
        assert hypothesis is None or tuple(hypothesis(x)) == labels
        if isinstance(hypothesis, Polygon):
            assert len(hypothesis.vertices) <= (concepts.sides or n)
        if hypothesis and isinstance(concepts, Squares) and any(labels):
            assert len({Fraction(b) - Fraction(a) for a, b in zip(hypothesis.low, hypothesis.high, strict=True)}) == 1
    verdict = concepts.shatters(x)
    assert bool(verdict) == (len(expected) == 2**n)
    assert verdict or (len(verdict.impossible) == n and verdict.impossible not in expected)
    subsets = (subset for size in range(n + 1) for subset in itertools.combinations(range(n), size))
    shattered = [s for s in subsets if len({tuple(y[i] for i in s) for y in expected}) == 2 ** len(s)]
    result = vc(concepts, points=x)
    assert result.witness in shattered
    assert result.vc_dimension == len(shattered[-1]) <= concepts.vc_dimension


@pytest.mark.long
@pytest.mark.parametrize(("concepts", "dim", "low", "high", "oracle"), CASES, ids=map(repr, CLASSES[:-1]))
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32), n=st.sampled_from([5, 4, 2]))
def test_a_class_agrees_with_brute_force(concepts, dim, low, high, oracle, seed, n):
    x = np.random.default_rng(seed).integers(low, high + 1, (n, dim))
    check(concepts, x, oracle(x))


@pytest.mark.parametrize(("concepts", "oracle"), [(case[0], case[4]) for case in CASES if case[1] == 2])
@pytest.mark.parametrize("points", [COCIRCULAR, COLLINEAR], ids=["cocircular", "collinear"])
def test_points_out_of_general_position(concepts, oracle, points):
    check(concepts, np.array(points), oracle(np.array(points)))


def test_a_triangle_is_bounded_though_three_halfplanes_need_not_be():
    """Three chords cut off the 0s, but on so flat an arc they open like a cup."""
    assert Triangles().consistent(FLAT_ARC, [1, 0, 1, 0, 1, 0, 1]) is None
    assert len(ConvexPolygons(4).consistent(FLAT_ARC, [1, 0, 1, 0, 1, 0, 1]).vertices) == 4
    check(Triangles(), np.array(FLAT_ARC), polygons(3, np.array(FLAT_ARC)))


@pytest.mark.parametrize("concepts", CLASSES, ids=repr)
def test_the_shattered_set_is_as_large_as_the_dimension(concepts):
    points = concepts.shattered_set()
    assert len(points) == (10 if concepts.vc_dimension == math.inf else concepts.vc_dimension)
    assert len(concepts.labellings(points)) == concepts.effective_size(points) == 2 ** len(points)
    assert concepts.shatters(points)


@pytest.mark.parametrize("concepts", CLASSES, ids=repr)
def test_no_points_have_one_labelling(concepts):
    assert concepts.effective_size([]) == concepts.growth(0) == 1
    assert concepts.labellings([]).shape == (1, 0)
    assert concepts.shatters([])
    assert concepts.consistent([], []) is not None


@pytest.mark.parametrize(
    ("concepts", "points"),
    [
        (ConvexPolygons(12), ConvexPolygons(12).shattered_set()),
        (ConvexPolygons(), ConvexPolygons().shattered_set(300)),
        (Sines(), Sines().shattered_set(200)),
        (Sines(), [Fraction(1, 10**power) for power in range(1, 40)]),
        *[(concepts, concepts.shattered_set()) for concepts in (Balls(30), DecisionLists(60), Parities(200))],
    ],
    ids=lambda value: type(value).__name__,
)
def test_large_shattered_sets_are_known_without_trying_every_labelling(concepts, points):
    verdict = concepts.shatters(points)
    assert concepts.effective_size(points) == 2 ** len(points)
    labels = tuple(np.random.default_rng(0).integers(2, size=len(points)).tolist())
    assert tuple(verdict.hypotheses[labels](points)) == labels


@pytest.mark.parametrize("sides", [3, 4, 9])
def test_one_more_point_round_the_circle_is_too_many(sides):
    assert not ConvexPolygons(sides).shatters(ConvexPolygons().shattered_set(2 * sides + 2))


@pytest.mark.parametrize(("dim", "n"), [(1, 9), (2, 12), (3, 9)])
def test_balls_reach_sauers_bound_in_general_position(dim, n):
    points = np.random.default_rng(0).random((n, dim))
    assert Balls(dim).effective_size(points) == Balls(dim).growth(n) == sum(math.comb(n, i) for i in range(dim + 2))


@pytest.mark.parametrize("dim", [1, 2, 3, 4])
def test_the_sizes_of_the_boolean_classes_are_their_functions_on_the_cube(dim):
    assert DecisionLists(dim).size == len(decision_lists(cube(dim))) == len(DecisionLists(dim).labellings(cube(dim)))
    assert Parities(dim).size == len(parities(cube(dim)))
    assert vc(DecisionLists(dim).labellings(cube(dim)), transpose=True).vc_dimension == dim + 1


@given(st.lists(st.integers(-40, 40), min_size=1, max_size=6))
def test_the_sweep_of_sines_agrees_with_the_table_of_a_period(values):
    table = rows(Sines().labellings(values))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_sines, "_MAX_CELLS", -1)
        assert rows(Sines().labellings(values)) == table


def test_sines_refuse_what_they_cannot_decide(monkeypatch):
    monkeypatch.setattr(_sines, "_MAX_STEPS", 10_000)
    labels = [1, 1, 0, 1, 0, 0, 0, 1, 1, 1, 1, 0]
    assert Sines().consistent([Decimal(k) / 10 for k in range(1, 13)], labels) is None
    with pytest.raises(InputError, match="too hard to decide"):
        Sines().consistent([k / 10 for k in range(1, 13)], labels)


@pytest.mark.parametrize("concepts", [Balls(2), Squares(), Triangles()], ids=repr)
@pytest.mark.parametrize(
    ("shift", "scale"), [(10**30, 1), (0, Fraction(1, 10**350)), (1, 10**350)], ids=["far", "tiny", "huge"]
)
def test_labellings_do_not_depend_on_place_or_scale(concepts, shift, scale):
    moved = [(shift + scale * x, shift + scale * y) for x, y in COCIRCULAR[:5]]
    expected = rows(concepts.labellings(COCIRCULAR[:5]))
    assert rows(concepts.labellings(moved)) == expected
    assert rows([h(moved) for labels in all_labels(5) if (h := concepts.consistent(moved, labels))]) == expected


def test_a_files_decimals_are_cocircular_as_written(tmp_path):
    (tmp_path / "points.csv").write_text("x,y\n0.5,0\n0.4,0.3\n0,0.5\n-0.3,0.4\n")
    assert vc(class_name="circles", points=tmp_path / "points.csv").effective_size == 14
    assert Balls(2).effective_size([(0.5, 0), (0.4, 0.3), (0, 0.5), (-0.3, 0.4)]) == 15


def test_hypotheses_are_closed_and_exact():
    assert Ball((0, 0), 5)([(3, 4), (3, 4 + 2**-50)]).tolist() == [True, False]
    assert Polygon(((0, 0), (0, 3), (3, 0)))([(1, 2), (1, 2 + 2**-50), (1, 1)]).tolist() == [True, False, True]
    assert Sine(0.25)([0, 1, 2, 3, -3]).tolist() == [False, True, False, False, True]
    assert Parity((0, 1))(cube(2)).tolist() == [False, True, True, False]
    assert DecisionList(((1, 1, 0), (0, 0, 1)), 0)(cube(2)).tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: ConvexPolygons(2), "at least 3"),
        (lambda: Parities(2).effective_size([(0, 3)]), "found 3"),
        (lambda: Parity((4,))([(0, 1)]), "reads column 4"),
        (lambda: vc(class_name="triangles", count=4), "only with --class interval-unions or convex-polygons"),
        (lambda: vc(class_name="convex-polygons", dim=5), "number of sides with --count"),
        (lambda: vc(class_name="squares", dim=3), "Leave out --dim"),
        *[
            (lambda c=c: c.effective_size(np.random.default_rng(0).random((1000, 2))), "too many labellings")
            for c in (Balls(2), Squares(), Triangles(), ConvexPolygons())
        ],
    ],
)
def test_bad_or_excessive_input_is_named(work, message):
    with pytest.raises(InputError, match=message):
        work()


def test_points_given_as_fractions_have_their_number_of_coordinates():
    points = [(Fraction(k, 3), Decimal(k) / 10) for k in range(3)]
    assert (
        vc(class_name="circles", points=points).effective_size
        == vc(class_name="lines", points=points).effective_size + 1
    )


def test_a_sine_keeps_off_its_zeros_where_it_can():
    for labels, sine in Sines().shatters([1, 2, 4, 8]).hypotheses.items():
        heights = np.sin(2 * np.pi * float(sine.frequency) * np.array([1, 2, 4, 8]))
        assert not any(labels) or (np.where(labels, heights, -heights) > 0.01).all()
