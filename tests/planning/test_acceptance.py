import math
import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import pacwise
from pacwise import InputError
from pacwise.planning import _sawtooth, plan_test
from pacwise.planning._limits import Certified, Limit


def working_sizes(bad, good, delta, power, top):
    """Every n up to `top` that works, and its pass mark. `bad(n)` and `good(n)` are the mistakes' distributions."""
    ns = np.arange(1, top + 1)
    marks = bad(ns).ppf(delta)
    marks -= bad(ns).cdf(marks) > delta
    return ns[good(ns).cdf(marks) >= power], marks


def assert_least(plan, bad, good, delta, power, top):
    working, marks = working_sizes(bad, good, delta, power, top)
    assert plan.n == working[0]
    assert plan.max_errors == marks[plan.n - 1]
    assert plan.n_stable == max(set(range(top + 1)) - set(working.tolist())) + 1
    assert plan.power == pytest.approx(good(plan.n).cdf(plan.max_errors))


def binomial(rate):
    return lambda n: stats.binom(n, rate)


def test_five_percent_when_it_is_really_three():
    plan = plan_test(epsilon=0.05, expected=0.03)
    assert (plan.n, plan.max_errors, plan.n_stable, plan.textbook_n) == (832, 31, 900, 13189)
    assert plan.advice == "Label 832 random examples; ship if at most 31 are wrong."
    assert_least(plan, binomial(0.05), binomial(0.03), 0.05, 0.9, 3000)


@pytest.mark.long
@given(
    st.floats(0.03, 0.97),
    st.floats(0.01, 0.75),
    st.sampled_from([0.3001, 0.0501, 0.0013]),
    st.sampled_from([0.5003, 0.8003, 0.9903]),
    st.sampled_from([1, 7]),
)
def test_no_smaller_n_works_and_every_n_from_the_stable_one_does(epsilon, ratio, delta, power, candidates):
    expected = ratio * epsilon
    plan = plan_test(epsilon=epsilon, expected=expected, delta=delta, power=power, candidates=candidates)
    assert_least(plan, binomial(epsilon), binomial(expected), delta / candidates, power, 2 * plan.n_stable + 50)


def pool_tails(marked, pool):
    """P(at most k marked), with a row for each k and a column for each n from 1."""
    ks, ns = np.arange(pool + 1)[:, None], np.arange(1, pool + 1)
    return (special.comb(marked, ks) * special.comb(pool - marked, ns - ks) / special.comb(pool, ns)).cumsum(axis=0)


@pytest.mark.long
@settings(max_examples=40)
@given(st.integers(20, 250), st.integers(5, 90), st.integers(30, 99))
def test_the_same_holds_in_a_population(pool, percent, ratio):
    plan = plan_test(
        epsilon=percent / 100, expected=percent * ratio / 10**4, population=pool, delta=0.0501, power=0.9003
    )
    ns = np.arange(1, pool + 1)
    marks = (pool_tails(percent * pool // 100 + 1, pool) <= 0.0501).sum(axis=0) - 1
    works = (marks >= 0) & (pool_tails(percent * ratio * pool // 10**4, pool)[marks, ns - 1] >= 0.9003)
    assert (plan.n, plan.max_errors) == (ns[works][0], marks[works][0])
    assert plan.n_stable == max(ns[~works], default=0) + 1


@pytest.mark.parametrize(
    "question",
    [
        {"epsilon": 0.5, "expected": 0.498},
        {"epsilon": 0.25, "expected": 0.2485, "power": 0.55},
        {"epsilon": 0.9, "expected": 0.8993, "delta": 0.2},
        {"epsilon": 0.3183, "expected": 0.315, "candidates": 10**6},
        {"epsilon": 0.5, "expected": 0.497, "population": 10**6},
    ],
)
def test_sketching_skips_no_count_that_matters(question, monkeypatch):
    monkeypatch.setattr(_sawtooth, "_MANY_COUNTS", 10)
    sketched = plan_test(**question)
    monkeypatch.setattr(_sawtooth, "_MANY_COUNTS", math.inf)
    assert plan_test(**question) == sketched


@pytest.mark.parametrize(("expected", "power"), [(0.1993, 0.9), (0.19977, 0.5)])
def test_a_plan_of_millions_agrees_with_a_scan_around_it(expected, power):
    plan = plan_test(epsilon=0.2, expected=expected, power=power)
    ns = np.arange(plan.n - 4000, plan.n_stable + 4000)
    marks = stats.binom.ppf(0.05, ns, 0.2) - 1
    works = stats.binom.cdf(marks, ns, expected) >= power
    assert (plan.n, plan.n_stable) == (ns[works][0], ns[~works][-1] + 1)


def test_without_an_expected_error_it_is_the_zero_failure_plan():
    plan = plan_test(epsilon=0.05)
    assert (plan.n, plan.max_errors, plan.n_stable, plan.textbook_n, plan.power) == (59, 0, 59, 60, None)
    assert plan_test(epsilon=0.028, population=1000).n <= 100 < plan_test(epsilon=0.027, population=1000).n


@pytest.mark.parametrize(
    "question",
    [
        {"epsilon": 0.05, "expected": 0.03},
        {"epsilon": 0.05, "expected": 0.03, "candidates": 20, "delta": 0.01},
        {"epsilon": 0.07, "expected": 0.04, "population": 1100},
        {"epsilon": 0.07, "expected": 0.04, "population": 1100, "metric": "accuracy"},
        {"epsilon": 0.1, "expected": 0.07, "metric": "accuracy"},
        {"epsilon": 0.05, "expected": 0.04998},
        {"epsilon": 0.02, "candidates": 2**10000},
        {"epsilon": 0.5, "delta": 0.25},  # an exact tie
        {"epsilon": 0.05, "population": 20},
        {"n": 832, "expected": 0.03},
        {"n": 832, "expected": 0.03, "metric": "accuracy"},
        {"n": 300, "expected": 0.03, "population": 777},
        {"n": 832, "epsilon": 0.05, "expected": 0.03, "candidates": 3},
        {"n": 30_234_042, "expected": 0.3},  # six digits of ε would let more mistakes pass
        {"n": 10**6, "epsilon": 0.05, "expected": 0.03},  # δ is rounded up to 1e-300
        {"n": 100, "epsilon": 0.05, "population": 100},
        {"n": 20_648_279, "epsilon": 2.6e-7, "expected": 1.4e-7, "metric": "accuracy"},  # 1 - ε loses digits
        {"n": 181_871_302_407, "expected": 3.4e-11, "metric": "accuracy"},
        {"n": 300, "epsilon": 0.07, "expected": 0.03, "population": 777},
    ],
    ids=lambda question: str(question)[:80],
)
def test_the_printed_command_passes_at_the_pass_mark_and_not_beyond(cli, question):
    plan = plan_test(**question)
    flags = shlex.split(plan.command)[3:]
    statuses = [cli("certify", "--errors", plan.max_errors + more, "--n", plan.n, *flags).status for more in (0, 1)]
    assert statuses == [0, 1]
    if plan.solved_for == "n":
        assert cli("certify", "--errors", plan.max_errors, "--n", plan.n - 1, *flags).status == 1


@pytest.mark.parametrize(("epsilon", "expected"), [(4.5e-8, 2e-8), (2.8e-10, 3.1e-11), (1e-11, None)])
def test_an_accuracy_of_many_nines_is_still_proven_by_its_plan(epsilon, expected):
    plan = plan_test(epsilon=epsilon, expected=expected, metric="accuracy", delta=0.001)
    require = shlex.split(plan.command)[-1]
    assert pacwise.certify_counts(plan.max_errors, plan.n, require=require, delta=0.001).passed
    assert not pacwise.certify_counts(plan.max_errors + 1, plan.n, require=require, delta=0.001).passed


def test_a_required_recall_given_as_epsilon_is_pointed_out():
    assert "recall of only 10%" in plan_test(epsilon=0.9, metric="recall", share=0.1).notes[0]
    assert plan_test(epsilon=0.1, expected=0.05, metric="recall", share=0.1).notes == ()


@given(st.floats(2, 12), st.floats(-9, -0.01), st.booleans(), st.floats(0.7, 4))
def test_the_rough_cut_is_as_close_as_it_says(digits, rate_digits, mirrored, level_digits):
    n, rate = int(10**digits), 1 - 10**rate_digits if mirrored else 10**rate_digits
    limit = Certified(rate, -(10**level_digits))
    assert abs(limit.rough_cut(n) - limit.most(n)) <= limit.roughness(n)


def test_a_request_far_beyond_the_largest_sample_is_refused_without_an_exact_tail(monkeypatch):
    monkeypatch.delattr(Limit, "excess")
    with pytest.raises(InputError, match="more than 1,000,000,000,000"):
        plan_test(epsilon=0.5, expected=0.49999999, power=0.5, delta=0.49)


@pytest.mark.parametrize("population", [None, 50_000])
@pytest.mark.parametrize("metric", ["recall", "precision"])
def test_a_plan_for_the_rows_that_count_agrees_with_certify(metric, population):
    plan = plan_test(epsilon=0.1, expected=0.05, metric=metric, share=0.1, population=population)
    alone = plan_test(epsilon=0.1, expected=0.05)
    assert (plan.n_counted, plan.max_errors) == (alone.n, alone.max_errors)
    counting = binomial(0.1) if population is None else lambda n: stats.hypergeom(population, population // 10, n)
    assert counting(plan.n).sf(plan.n_counted - 1) >= 0.95 > counting(plan.n - 1).sf(plan.n_counted - 1)
    assert plan_test(n=plan.n, expected=0.05, metric=metric, share=0.1, population=population).n_counted == alone.n

    def passes(wrong):
        vectors = np.arange(plan.n) < plan.n_counted, np.arange(plan.n) < plan.n_counted - wrong
        y_true, y_pred = vectors if metric == "recall" else vectors[::-1]
        return pacwise.certify(y_true, y_pred, require=shlex.split(plan.command)[-1], population=population).passed

    assert passes(plan.max_errors)
    assert not passes(plan.max_errors + 1)


def test_each_of_the_three_follows_from_the_other_two():
    epsilon = plan_test(n=832, expected=0.03)
    assert epsilon.max_errors == 31
    assert 0 < epsilon.epsilon - stats.beta.isf(0.05, 32, 801) < 1e-10
    assert epsilon.textbook_epsilon == pytest.approx(0.03 + (math.log(20) ** 0.5 + math.log(10) ** 0.5) / 1664**0.5)
    delta = plan_test(n=832, epsilon=0.05, expected=0.03)
    assert 0 < delta.delta - stats.binom.cdf(31, 832, 0.05) < 1e-9
    assert delta.textbook_delta == 1
    assert plan_test(n=10**9, epsilon=0.05).delta == 1e-300


def test_the_textbook_size_is_given_however_large_and_is_none_only_if_infinite():
    assert plan_test(epsilon=1e-8, expected=3e-9).textbook_n == pytest.approx(13188.87 * (0.02 / 7e-9) ** 2, rel=1e-6)
    whole_pool = plan_test(n=20, population=20)
    assert (whole_pool.epsilon, whole_pool.textbook_n) == (0, None)
    assert "infinitely many" in str(whole_pool)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({}, "Give epsilon to get n"),
        ({"epsilon": 0.05, "n": 100, "delta": 0.05}, "all given"),
        ({"epsilon": 0.05, "n": 100, "confidence": 0.95}, "all given"),
        ({"epsilon": 0}, "exactly 0"),
        ({"epsilon": 5}, "write 0.05"),
        ({"epsilon": math.nan}, "finite"),
        ({"epsilon": 0.05, "expected": 0.05}, "must be below epsilon"),
        ({"epsilon": 0.1, "expected": 0.95, "metric": "recall", "share": 0.1}, "1 - recall"),
        ({"epsilon": 0.05, "expected": 0.03, "power": 1}, "power must be below 1"),
        ({"epsilon": 0.05, "expected": 0.03, "power": 0.01}, "above delta"),
        ({"epsilon": 0.05, "expected": 0.03, "power": 1e-30, "delta": 1e-40}, "above 1%"),
        ({"epsilon": 0.05, "power": 0.9}, "Give expected"),
        ({"epsilon": 1e-13}, "more than 1,000,000,000,000"),
        ({"epsilon": 0.05, "expected": 0.049999999}, "more than 1,000,000,000,000"),
        ({"epsilon": 1e-300, "expected": 1e-301}, "more than 1,000,000,000,000"),
        ({"n": 1, "expected": 0.5}, "vacuous"),
        ({"n": 10, "epsilon": 0.01, "candidates": 5}, "no delta below 1"),
        ({"n": 200, "population": 100}, "cannot exceed the population"),
        ({"epsilon": 0.1, "metric": "recall"}, "share"),
        ({"epsilon": 0.1, "share": 0.5}, "All rows count"),
        ({"epsilon": 0.1, "metric": "loss"}, "not for mean loss"),
        ({"n": 5, "metric": "recall", "share": 0.01}, "no actual positive"),
        ({"epsilon": 0.01, "metric": "recall", "share": 0.1, "population": 1000}, "more than the population holds"),
        ({"epsilon": 0.1, "metric": "recall", "share": 0.5, "population": 1000, "delta": 0.6}, "Lower delta"),
    ],
)
def test_an_impossible_request_says_why(question, cause):
    with pytest.raises(InputError, match=cause):
        plan_test(**question)
