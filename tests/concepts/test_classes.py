"""Every built-in class against a brute-force list of its hypotheses, on small samples full of ties."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacwise import InputError
from pacwise.concepts import (
    Boxes,
    ConceptClass,
    Conjunctions,
    FiniteSets,
    Halfspaces,
    Intervals,
    IntervalUnions,
    Stumps,
    Threshold,
    Thresholds,
)

CUTS = np.arange(-3, 4)
RANGES = list(itertools.product(CUTS, repeat=2))


def grid(reach, dim):
    return np.array(list(itertools.product(range(-reach, reach + 1), repeat=dim)))


def rows(table):
    return set(map(tuple, np.asarray(table, dtype=bool).tolist()))


def boxes(x):
    found = {(True,) * len(x)}
    for values in x.T:
        slabs = rows([(low <= values) & (values <= high) for low, high in RANGES])
        found = rows([np.logical_and(a, b) for a in found for b in slabs])
    return found


def unions(x):
    return rows([np.logical_or(a, b) for a in boxes(x) for b in boxes(x)])


def stumps(x):
    return rows([sign * values >= cut for values in x.T for sign in (1, -1) for cut in CUTS])


def affine(x):
    products = grid(8 if x.shape[1] < 3 else 5, x.shape[1]) @ x.T
    return rows(np.unique(products[:, :, None] >= products[:, None, :], axis=0).transpose(0, 2, 1).reshape(-1, len(x)))


def homogeneous(x):
    weights = grid(6, x.shape[1])
    return rows(weights[weights.any(axis=1)] @ x.T >= 0)


def subsets(x):
    return {labels for labels in itertools.product((False, True), repeat=len(x)) if respects_ties(x, labels)}


def respects_ties(x, labels):
    return len(set(zip(map(tuple, x), labels, strict=True))) == len(set(map(tuple, x)))


# The class, its number of coordinates, their least and greatest value, and the oracle.
CASES = [
    (Thresholds(), 1, -2, 2, lambda x: rows([x[:, 0] >= cut for cut in CUTS])),
    (Intervals(), 1, -2, 2, boxes),
    (IntervalUnions(2), 1, -3, 3, unions),
    *[(Boxes(dim), dim, -2, 2, boxes) for dim in (1, 2, 3, 4)],
    *[(Stumps(dim), dim, -2, 2, stumps) for dim in (1, 3)],
    *[(Conjunctions(dim), dim, 0, 1, boxes) for dim in (1, 2, 4)],
    *[(Halfspaces(dim), dim, low, 2 - dim // 3, affine) for dim, low in ((1, -2), (2, -2), (3, 0))],
    *[(Halfspaces(dim, through_origin=True), dim, -1, 1, homogeneous) for dim in (1, 2, 3)],
    (FiniteSets(), 2, 0, 1, subsets),
]
CLASSES = [case[0] for case in CASES]


@pytest.mark.long
@pytest.mark.parametrize(("concepts", "dim", "low", "high", "oracle"), CASES, ids=map(repr, CLASSES))
@settings(max_examples=15)
@given(seed=st.integers(0, 2**32), n=st.integers(1, 6))
def test_a_class_agrees_with_brute_force(concepts, dim, low, high, oracle, seed, n):
    x = np.random.default_rng(seed).integers(low, high + 1, (n, dim))
    expected = oracle(x) | ({(False,) * n} if oracle is affine else set())
    assert sorted(map(tuple, concepts.labellings(x).tolist())) == sorted(expected)
    assert concepts.effective_size(x) == len(expected) <= concepts.growth(n)
    assert concepts.growth(n) <= sum(math.comb(n, i) for i in range(min(n, concepts.vc_dimension) + 1))
    for labels in itertools.product((False, True), repeat=n):
        hypothesis = concepts.consistent(x, labels)
        assert (hypothesis is not None) == (labels in expected)
        assert hypothesis is None or tuple(hypothesis(x)) == labels
    verdict = concepts.shatters(x)
    assert bool(verdict) == (len(expected) == 2**n)
    assert verdict or (len(verdict.impossible) == n and verdict.impossible not in expected)


@pytest.mark.parametrize("concepts", [*CLASSES[:-1], *map(Stumps, (2, 5, 10, 18, 35, 63))], ids=repr)
def test_the_shattered_set_is_as_large_as_the_dimension(concepts):
    points = concepts.shattered_set()
    assert len(points) == concepts.vc_dimension
    assert len(concepts.labellings(points)) == concepts.effective_size(points) == 2 ** len(points)
    if len(points) <= 6:
        hypotheses = concepts.shatters(points).hypotheses
        assert len(hypotheses) == 2 ** len(points)
        assert all(tuple(hypothesis(points)) == labels for labels, hypothesis in hypotheses.items())


@pytest.mark.parametrize("concepts", CLASSES, ids=repr)
def test_no_points_have_one_labelling(concepts):
    assert concepts.effective_size([]) == concepts.growth(0) == 1
    assert concepts.labellings([]).shape == (1, 0)
    assert concepts.shatters([])
    assert concepts.consistent([], []) is not None


@pytest.mark.parametrize("concepts", CLASSES[:-1], ids=repr)
def test_growth_rises_with_n_and_its_logarithm_rounds_up(concepts):
    sizes = [*range(40), 10**6, 10**12]
    counts = [concepts.growth(n) for n in sizes]
    assert counts == sorted(counts)
    for n, count in zip(sizes, counts, strict=True):
        assert 0 <= Decimal(concepts.log_growth(n)) - Decimal(count).ln() < 1e-12


def test_the_memorizers_class_has_every_labelling():
    assert FiniteSets().vc_dimension == math.inf
    assert FiniteSets().shatters(FiniteSets().shattered_set(500))
    assert FiniteSets().log_growth(10**12) == pytest.approx(10**12 * math.log(2))
    assert FiniteSets().effective_size([1, "1", 2**53, 2**53 + 1, 0.5]) == 32
    with pytest.raises(InputError, match="log_growth"):
        FiniteSets().growth(10**12)


@pytest.mark.parametrize("n", range(1, 9))
def test_the_growth_of_rectangles_is_the_best_over_all_orders(n):
    orders = np.array(list(itertools.permutations(range(n))), dtype=np.int8)
    counts = np.ones(len(orders), dtype=int)
    for mask in range(1, 2**n):
        chosen = [i for i in range(n) if mask >> i & 1]
        heights, slab = orders[:, chosen], orders[:, chosen[0] : chosen[-1] + 1]
        inside = (slab >= heights.min(axis=1, keepdims=True)) & (slab <= heights.max(axis=1, keepdims=True))
        counts += inside.sum(axis=1) == len(chosen)
    assert Boxes(2).growth(n) == counts.max()
    assert Boxes(2).growth_is_exact(n)
    assert not Boxes(2).growth_is_exact(9)


@pytest.mark.parametrize(("dim", "n"), [(1, 5), (2, 4), (2, 7), (3, 6), (4, 9), (5, 30)])
def test_stumps_reach_their_growth_where_it_is_called_exact(dim, n):
    spread = [(step + 1) // 2 * (-1) ** step for step in range(n)]
    points = np.column_stack([np.argsort((np.array(spread) + centre) % n) for centre in range(dim)])
    assert Stumps(dim).growth_is_exact(n)
    assert Stumps(dim).effective_size(points) == Stumps(dim).growth(n) == 2 + 2 * dim * (n - 1)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_no_more_points_of_the_cube_are_shattered_by_conjunctions(dim):
    concepts, cube = Conjunctions(dim), list(itertools.product((0, 1), repeat=dim))
    for n in range(1, len(cube) + 1):
        most = max(len(concepts.labellings(points)) for points in itertools.combinations(cube, n))
        assert (most == 2**n) == (n <= concepts.vc_dimension)
        assert most == concepts.growth(n) if concepts.growth_is_exact(n) else most <= concepts.growth(n)


def test_large_samples_are_counted_without_listing():
    points = np.random.default_rng(0).random((200_000, 2))
    assert Thresholds().effective_size(points[:, 0]) == 200_001
    assert Intervals().effective_size(points[:500, 0]) == math.comb(501, 2) + 1
    assert Halfspaces(2).effective_size(points[:150]) == 150 * 149 + 2
    assert Stumps(3).effective_size(points[:9999, [0, 0, 0]] * [1, -1, 2]) == 2 * 9999
    assert Boxes(2).effective_size(grid(10, 2)) == math.comb(22, 2) ** 2 + 1
    assert Boxes(2).effective_size(points[:30]) == len(Boxes(2).labellings(points[:30]))


@pytest.mark.parametrize(
    ("work", "shape"),
    [
        (Thresholds().labellings, 10**5),
        (Boxes(2).effective_size, (5000, 2)),
        (Halfspaces(6).effective_size, (500, 6)),
        (Halfspaces(2).labellings, (5000, 2)),
        (FiniteSets().labellings, 40),
    ],
)
def test_too_much_to_enumerate_is_refused(work, shape):
    with pytest.raises(InputError, match="too many labellings"):
        work(np.random.default_rng(0).random(shape))


def test_numbers_that_floats_cannot_tell_apart_stay_apart():
    big = 2**60
    assert Thresholds().effective_size([big, big + 1, 0.5]) == 4
    assert Intervals().consistent(np.array([big, big + 1, big + 2]), [0, 1, 0]).low == big + 1
    assert Boxes(2).effective_size([(Fraction(1, 3), 0), (1 / 3, 0)]) == 4
    assert Threshold(big + 1)(np.array([float(big)])).tolist() == [False]


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: Thresholds().effective_size([1, math.nan]), "NaN"),
        (lambda: Thresholds().effective_size(["a"]), "finite number"),
        (lambda: Boxes(2).effective_size([(1, 2, 3)]), "2 coordinate"),
        (lambda: Boxes(2).effective_size([(1, 2), (3,)]), "same number"),
        (lambda: Boxes(0), "at least 1"),
        (lambda: Intervals().consistent([1, 2], [1]), "one label for each"),
        (lambda: Intervals().consistent([1, 2], [1, 2]), "found 2"),
        (lambda: Conjunctions(2).effective_size([(0, 3)]), "found 3"),
        (lambda: Stumps(2).growth(-1), "at least 0"),
    ],
)
def test_bad_input_is_named(work, message):
    with pytest.raises(InputError, match=message):
        work()


class Balls(ConceptClass):
    """|x| <= r, written as a user would."""

    def consistent(self, points, labels):
        radius = max(np.abs(points[labels]), default=-1)
        return None if (np.abs(points[~labels]) <= radius).any() else lambda x: np.abs(x) <= radius


def test_a_users_class_needs_only_consistent():
    assert Balls().effective_size(np.arange(-30, 31)) == 32
    assert Balls().shatters([1, -2, 5]).impossible == (0, 1, 0)
    assert Balls().shatters([3]).hypotheses[1,]([3, 4]).tolist() == [True, False]
    assert (Balls().vc_dimension, Balls().growth(5), Balls().growth_is_exact(5)) == (None, 32, False)
