"""The prefix code: Kraft's inequality, and that a codeword gives its model back."""

import contextlib
import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from pacwise.models._cells import Rows
from pacwise.models._code._codebook import Codebook
from pacwise.models._code._models import code_length, decode, encode, rule_set
from pacwise.models._code._scorecards import scorecard
from pacwise.models._code._stream import NoCodeError, Reader, Writer
from pacwise.models._forms._feature import Feature
from pacwise.models._forms._readable import Node, RuleSet, Scorecard, Term, Tree


def codebook(ignored=0, **columns):
    rows = Rows.of(pl.DataFrame(columns))
    return Codebook.of(rows, np.arange(rows.count) % 2 == 1, ignored)


BOOK = codebook(x=[0, 1, 0, 1], c=["a", "b", "a", "a"])
X, C, NUMBER = Feature("x", ">", 0.0), Feature("c", "in", categories=("b",)), Feature("x", "value")
CONDITIONS = [X, C, Feature("x", ">", 2.0), Feature("x", "missing"), Feature("c", "in", categories=("a",))]
WIDE = codebook(x=[0.5, 17.25, None, -3.0, 9.0, 4.5], y=[1, 5, 2, 7, 3, 9], c=["a", "b", "c", "d", None, "é"])
WIDE_CONDITIONS = [
    *WIDE.entries["x"].comparisons("x"),
    *(Feature("y", ">", value) for value in (0.0, -0.07, 1230.0, 1e-20)),
    Feature("x", "missing"),
    Feature("c", "in", categories=WIDE.entries["c"].categories),
    *(Feature("c", "in", categories=texts) for texts in [("",), ("a", "d"), ("b", "c", "é"), ("not in the anchor ✓",)]),
]


def subsets(items, sizes):
    return [subset for size in sizes for subset in itertools.combinations(items, size)]


def small_rule_sets():
    rules = subsets([test for condition in CONDITIONS[:3] for test in (condition, condition.negated())], (1, 2))
    return [rule_set(chosen, then) for chosen in subsets(rules, (0, 1, 2)) for then in (0, 1)]


def small_trees(depth=2):
    leaves = [(Node(predict=0),), (Node(predict=1),)]
    if not depth:
        return leaves
    pairs = [(yes, no) for yes, no in itertools.product(small_trees(depth - 1), repeat=2) if yes != no or len(yes) > 1]
    return leaves + [(Node(condition), *yes, *no) for condition in CONDITIONS for yes, no in pairs]


def small_scorecards():
    cards = [Scorecard((), 0.0), Scorecard((), 1.0)]
    for features in subsets([X, C, NUMBER], (1, 2, 3)):
        cutoffs = np.arange(-4, 5, 0.5 if NUMBER in features else 1)
        for weights in itertools.product((-2, -1, 1, 2), repeat=len(features)):
            cards += [scorecard(BOOK, dict(zip(features, weights, strict=True)), cutoff) for cutoff in cutoffs]
    return cards


FAMILIES = {RuleSet: small_rule_sets, Tree: lambda: list(map(Tree, small_trees())), Scorecard: small_scorecards}


@pytest.fixture(scope="module", params=FAMILIES)
def lengths(request):
    return {model: code_length(BOOK, model) for model in FAMILIES[request.param]()}


def test_the_kraft_sum_of_all_small_models_is_at_most_one(lengths):
    total = math.fsum(2**-bits for bits in lengths.values())
    assert len(lengths) > 400
    assert 1 / 8 < total <= 1  # so a code that were three bits shorter would fail


@pytest.mark.long
def test_a_random_codeword_decodes_to_each_model_as_often_as_its_length_claims(lengths):
    """The chances of all outcomes add up to 1, so this is Kraft's inequality for large models too."""
    draws, generator, seen = 1500, random.Random(0), Counter()
    family = type(next(iter(lengths)))
    for _ in range(draws):
        with contextlib.suppress(ValueError, ArithmeticError):  # some words stand for no model
            seen[decode(BOOK, family, Fraction(generator.getrandbits(48), 2**48))] += 1

    def least_p_value(discount):
        groups = Counter(), Counter()
        for model, bits in lengths.items():
            groups[0][len(model.features)] += seen[model]
            groups[1][len(model.features)] += 2 ** (discount * (len(model.features) > 1) - bits)
        return min(binom.cdf(count, draws, min(1, groups[1][size])) for size, count in groups[0].items())

    assert least_p_value(0) > 1e-3
    # One more ordering discount is noticed.
    assert least_p_value(1) < 1e-3


literals = st.builds(
    lambda test, flip: test.negated() if flip else test, st.sampled_from(WIDE_CONDITIONS), st.booleans()
)
rule_sets = st.builds(
    rule_set, st.frozensets(st.frozensets(literals, min_size=1, max_size=5), max_size=4), st.integers(0, 1)
)
features = st.sampled_from([*WIDE_CONDITIONS, Feature("x", "value"), Feature("y", "value")])
weights = st.dictionaries(features, st.integers(-9, 9).filter(bool), min_size=1, max_size=8)
scorecards = st.builds(scorecard, st.just(WIDE), weights, st.integers(-500, 500))
trees = st.recursive(
    st.integers(0, 1).map(lambda leaf: (Node(predict=leaf),)),
    lambda branch: (
        st.tuples(st.sampled_from(WIDE_CONDITIONS), branch, branch)
        .filter(lambda parts: parts[1] != parts[2])
        .map(lambda parts: (Node(parts[0]), *parts[1], *parts[2]))
    ),
    max_leaves=8,
).map(Tree)


@given(rule_sets | scorecards | trees)
def test_a_model_survives_encoding_and_decoding(model):
    assert decode(WIDE, type(model), encode(WIDE, model)) == model


@given(st.integers(-(10**20), 10**20), st.integers(1, 50), st.sets(st.integers(0, 40)))
def test_the_stream_gives_back_its_choices(number, scale, members):
    out = Writer()
    out.integer(number, scale)
    out.subset(sorted(members), 41)
    source = Reader(out.codeword())
    assert (source.integer(scale), source.subset(len(members), 41)) == (number, sorted(members))


@pytest.mark.parametrize(
    "model",
    [
        RuleSet(((X,), (X,)), 1),
        RuleSet(((X, X),), 1),
        RuleSet(((X,), (C,)), 1),  # out of order
        RuleSet(((Feature("x", ">", 0.12345),),), 1),
        Scorecard((Term(X, 1.5),), 1.0),
        Scorecard((Term(X, 10.0),), 1.0),
        Scorecard((Term(X, 1.0), Term(X, 1.0)), 1.0),
        Scorecard((Term(NUMBER, 2.0),), 0.3),
        Tree((Node(X), Node(predict=1), Node(predict=1))),
    ],
)
def test_a_model_outside_the_code_has_no_length(model):
    with pytest.raises(NoCodeError):
        code_length(BOOK, model)


def test_a_column_that_is_left_out_is_still_paid_for():
    fewer = codebook(ignored=6, x=[0, 1, 0, 1], c=["a", "b", "a", "a"])
    stump = rule_set([[X]], 1)
    assert code_length(fewer, stump) == pytest.approx(code_length(BOOK, stump) + 2)
    assert code_length(BOOK.only(["x"]), stump) == code_length(BOOK, stump)
