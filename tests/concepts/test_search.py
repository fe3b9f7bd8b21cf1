"""The solver against the definition of shattering."""

import _thread
import contextlib
import itertools
import math
import signal
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacwise._compiled import kernel
from pacwise.concepts import Boxes, Halfspaces, IntervalUnions, vc
from pacwise.concepts._search import _dense, _problems


def is_shattered(table, rows):
    return len(set((1 << np.arange(len(rows))) @ table[list(rows)])) == 2 ** len(rows)


def brute_force(table):
    level, size = [()], -1
    while level:
        longer = ((*rows, row) for rows in level for row in range(rows[-1] + 1 if rows else 0, len(table)))
        level, size = [rows for rows in longer if is_shattered(table, rows)], size + 1
    return size


def check(result, table):
    assert result.vc_dimension == result.lower == result.upper == len(result.witness) == brute_force(table)
    assert is_shattered(table, result.witness)
    assert result.effective_size == len(set(map(tuple, table.T))) <= result.sauer_bound
    assert result.sauer_bound == sum(math.comb(len(table), i) for i in range(result.lower + 1))


@given(
    st.integers(0, 2**32), st.integers(1, 10), st.sampled_from([1, 2, 7, 30, 64, 65, 200, 600]), st.floats(0.05, 0.95)
)
def test_tables_agree_with_brute_force(seed, points, hypotheses, density):
    chance = np.random.default_rng(seed)
    table = chance.random((points, hypotheses)) < density
    table = np.vstack([table, table[:1], ~table[-1:]])
    check(vc(table), table)


@pytest.mark.long
@settings(max_examples=120)
@given(st.integers(0, 2**32), st.integers(1, 22), st.floats(0, 1), st.booleans())
def test_graphs_agree_with_brute_force(seed, vertices, density, is_open):
    chance = np.random.default_rng(seed)
    weights = chance.random(vertices) ** chance.integers(3)
    table = np.triu(chance.random((vertices, vertices)) < 2 * density * np.outer(weights, weights), 1)
    graph = {vertex: np.flatnonzero(row).tolist() for vertex, row in enumerate(table)}
    check(vc(graph=graph, open=is_open), table | table.T | (np.eye(vertices, dtype=bool) & (not is_open)))


def every_set_found(table, size, cell_words=_dense.CELL_WORDS):
    problem = _problems.TableProblem(table)
    search = _dense.begin(*problem._bits, len(problem.origin), problem.effective_size, size, cell_words)
    chosen, stop, found = np.zeros(size, dtype=np.int64), np.zeros(1, dtype=np.int64), []
    while _dense.advance(search, chosen, stop):
        found.append(tuple(sorted(problem.origin[chosen].tolist())))
    return found


@pytest.mark.long
@pytest.mark.parametrize(("points", "hypotheses", "size"), [(21, 150, 6), (19, 420, 7), (17, 1100, 8), (27, 64, 5)])
def test_pruning_loses_no_shattered_set(points, hypotheses, size):
    """Sizes at which shattered sets are rare, so that nearly all the work is done on repacked cells."""
    for seed in range(3):
        table = np.random.default_rng(seed).random((points, hypotheses)) < 0.5
        sets = np.array(list(itertools.combinations(range(points), size)))
        codes = sum(table[sets[:, bit]].astype(np.uint8) << bit for bit in range(size))
        seen = np.zeros((len(sets), 2**size), dtype=bool)
        seen[np.arange(len(sets))[:, None], codes] = True
        expected = list(map(tuple, sets[seen.all(axis=1)].tolist()))
        assert expected
        assert sorted(every_set_found(table, size)) == expected


@pytest.mark.parametrize(("points", "hypotheses", "size"), [(150, 64, 6), (140, 140, 7), (70, 600, 9)])
def test_a_planted_set_is_found_among_many_points(points, hypotheses, size):
    chance = np.random.default_rng(size)
    table = chance.random((points, hypotheses)) < 0.5
    planted = np.sort(chance.choice(points, size, replace=False))
    table[planted] = np.arange(hypotheses) >> np.arange(size)[:, None] & 1
    assert vc(table).witness == tuple(planted)


def test_the_answer_holds_when_there_is_room_for_only_two_cells(monkeypatch):
    table = np.random.default_rng(0).random((12, 60)) < 0.5
    assert len(every_set_found(table, 5, cell_words=1)) > len(every_set_found(table, 5))
    monkeypatch.setattr(_dense, "CELL_WORDS", 1)
    check(vc(table), table)


@pytest.mark.parametrize(
    ("concepts", "points"),
    [
        (Boxes(2), list(itertools.product(range(6), repeat=2))),
        (Halfspaces(2), np.random.default_rng(0).random((30, 2))),
        (IntervalUnions(3), range(13)),
    ],
)
def test_the_solver_finds_a_known_dimension_from_the_labellings_alone(concepts, points):
    assert vc(concepts.labellings(points), transpose=True).vc_dimension == concepts.vc_dimension


def test_a_hub_joined_to_a_long_cycle():
    rim = np.arange(1, 50_001)
    result = vc(graph=np.concatenate([np.column_stack([rim, rim % len(rim) + 1]), np.column_stack([0 * rim, rim])]))
    assert (result.vc_dimension, result.effective_size) == (2, 50_001)


HARD = np.random.default_rng(0).random((300, 1000)) < 0.5


@pytest.mark.parametrize("seconds", [0, 0.2])
def test_a_time_limit_gives_a_proven_range(seconds):
    result = vc(HARD, time_limit=seconds)
    assert (result.vc_dimension, result.stopped, result.upper) == (None, "time limit", 9)
    assert len(result.witness) == result.lower > 0
    assert is_shattered(HARD, result.witness)


def test_ctrl_c_gives_a_proven_range(monkeypatch):
    search = _problems.TableProblem.search

    def interrupting(self, size, first, last, stop):
        if size == 9 and first == 0 and not stop[0]:
            _thread.interrupt_main()
        return search(self, size, first, last, stop)

    monkeypatch.setattr(_problems.TableProblem, "search", interrupting)
    result = vc(HARD, time_limit=60)
    assert (result.vc_dimension, result.stopped, result.upper) == (None, "interrupted", 9)
    assert is_shattered(HARD, result.witness)


def test_a_false_witness_is_never_returned(monkeypatch):
    monkeypatch.setattr(_problems.TableProblem, "search", lambda self, size, *_: [0] * size)
    with pytest.raises(AssertionError, match="not shattered"):
        vc(HARD)


def test_a_kernel_runs_where_it_cannot_be_cached():
    nowhere = eval(compile("lambda x: x + 1", "<no file>", "eval"))
    assert kernel(exposed=True)(nowhere)(1) == 2


@pytest.mark.parametrize(("vertices", "density"), [(90, 0.5), (70, 0.9), (200, 0.12), (600, 0.01)])
def test_a_larger_graph_agrees_with_its_table(vertices, density):
    table = np.triu(np.random.default_rng(0).random((vertices, vertices)) < density, 1)
    graph = {vertex: np.flatnonzero(row).tolist() for vertex, row in enumerate(table)}
    assert vc(graph=graph, open=True).vc_dimension == vc(table | table.T).vc_dimension


def test_ctrl_c_while_compiling_is_not_lost(monkeypatch):
    def compiling(*_):
        with contextlib.suppress(KeyboardInterrupt):  # as a callback from LLVM does
            _thread.interrupt_main()
            time.sleep(0.01)

    monkeypatch.setattr(_problems.TableProblem, "search", compiling)
    assert vc(HARD, time_limit=60).stopped == "interrupted"
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def cube(dim):
    return np.array(list(itertools.product((0, 1), repeat=dim)))


def reed_muller(order, dim):
    monomials = [chosen for size in range(order + 1) for chosen in itertools.combinations(range(dim), size)]
    return np.column_stack([cube(dim)[:, chosen].prod(axis=1) for chosen in monomials]) @ cube(len(monomials)).T % 2


PARITIES = cube(8) @ cube(8).T % 2


@pytest.mark.parametrize(
    ("table", "dimension"),
    [
        (lambda: PARITIES, 8),
        (lambda: reed_muller(1, 7), 8),
        (lambda: reed_muller(2, 4), 11),
        (lambda: 1 - (cube(9) @ cube(9).T % 2)[1:, 1:], 8),  # the hyperplanes of a projective space
    ],
    ids=["parities", "affine parities", "Reed-Muller", "projective"],
)
def test_structured_tables_in_their_natural_order_do_not_stall(table, dimension):
    """Their first rows are dependent. The limit only keeps a failure from hanging."""
    assert vc(table(), time_limit=60).vc_dimension == dimension


def test_a_structured_graph_in_its_natural_order_does_not_stall():
    assert vc(graph=np.argwhere(PARITIES) + np.array([0, 256]), open=True, time_limit=60).vc_dimension == 8


@pytest.mark.parametrize("without", ["_PROBES", "_GREEDY_TRIES"])
def test_either_kind_of_probe_finds_what_the_first_points_lack(monkeypatch, without):
    monkeypatch.setattr(_problems, without, 0)
    monkeypatch.setattr(_problems, "_FEW_TIES", 10**9)
    problem, stop = _problems.TableProblem(PARITIES == 1), np.zeros(1, dtype=np.int64)
    assert problem.search(8, 0, 20, stop) is None
    assert is_shattered(PARITIES, problem.origin[problem.probe(8, stop)])
    assert vc(PARITIES, time_limit=60).vc_dimension == 8
