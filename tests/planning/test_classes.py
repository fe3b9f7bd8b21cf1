import math
import shlex

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pacwise import InputError
from pacwise.bounds import sauer_bound, vc_textbook_upper, vc_upper
from pacwise.planning import plan_boxes, plan_finite, plan_vc


def test_the_lectures_finite_class():
    plan = plan_finite(size=100, epsilon=0.02)
    assert (plan.n, plan.textbook_n) == (377, 381)
    assert 100 * 0.98**377 <= 0.05 < 100 * 0.98**376
    plan = plan_finite(size=100, n=1000)
    assert (plan.epsilon, plan.textbook_epsilon) == pytest.approx((0.0075720887, 0.0076009), rel=1e-6)
    plan = plan_finite(size=100, n=1000, epsilon=0.02)
    assert (plan.delta, plan.textbook_delta) == pytest.approx((100 * 0.98**1000, 100 * math.exp(-20)), rel=1e-8)
    assert plan_finite(size=100, epsilon=0.05, agnostic=True).textbook_n == 1521


def test_a_class_of_two_to_the_ten_thousand():
    plan = plan_finite(size=2**10000, epsilon=0.01)
    with mpmath.workdps(40):
        assert plan.n == mpmath.ceil(mpmath.log(mpmath.mpf("0.05") / 2**10000) / mpmath.log("0.99"))
    assert "--candidates 2^10000 " in plan.command
    assert plan.to_dict()["details"]["log_size"] == pytest.approx(10000 * math.log(2))


def worst_chance_of_gap(n, epsilon):
    """The largest chance, over all true errors, that the training error lies more than ε below."""
    ks = np.arange(n + 1)
    return stats.binom.cdf(ks, n, np.minimum(ks / n + epsilon, 1))[ks / n + epsilon < 1].max()


@pytest.mark.parametrize(
    ("size", "epsilon", "delta"), [(100, 0.05, 0.05), (1, 0.1, 0.3), (2, 0.6, 0.05), (10**9, 0.2, 0.01), (1, 0.02, 0.6)]
)
def test_the_agnostic_plan_is_the_least_n_for_the_worst_true_error(size, epsilon, delta):
    plan = plan_finite(size=size, epsilon=epsilon, delta=delta, agnostic=True)
    assert size * worst_chance_of_gap(plan.n, epsilon) <= delta
    assert all(size * worst_chance_of_gap(n, epsilon) > delta for n in range(1, plan.n))
    assert "training error plus" in str(plan)


def test_the_agnostic_plan_solves_for_epsilon_and_delta():
    epsilon = plan_finite(size=100, n=50_000, agnostic=True).epsilon
    assert 100 * worst_chance_of_gap(50_000, epsilon) <= 0.05 < 100 * worst_chance_of_gap(50_000, epsilon - 1e-9)
    assert (
        1
        <= plan_finite(size=100, n=2000, epsilon=0.05, agnostic=True).delta / 100 / worst_chance_of_gap(2000, 0.05)
        < 1.00001
    )


def test_the_lectures_boxes_and_wilks_sizes():
    assert (plan_boxes(epsilon=0.05).n, plan_boxes(epsilon=0.05).textbook_n) == (153, 351)
    assert [plan_boxes(epsilon=0.05, dim=dim).n for dim in (1, 5, 10)] == [93, 311, 554]
    assert [plan_boxes(epsilon=0.05, faces=faces).n for faces in range(1, 6)] == [59, 93, 124, 153, 181]


@settings(max_examples=30)
@given(st.integers(1, 10**4), st.floats(1e-4, 0.9), st.floats(1e-9, 0.4))
def test_the_boxes_plan_is_the_least_n(dim, epsilon, delta):
    n = plan_boxes(dim=dim, epsilon=epsilon, delta=delta).n
    assert stats.binom.cdf(2 * dim - 1, n, epsilon) <= delta < stats.binom.cdf(2 * dim - 1, n - 1, epsilon) * (1 + 1e-6)


@pytest.mark.parametrize(("shortfall", "holds"), [(0, True), (10, False)])
def test_the_smallest_interval_covers_what_the_plan_says(shortfall, holds):
    points = np.random.default_rng(0).random((4000, plan_boxes(dim=1, epsilon=0.05).n - shortfall))
    failures = int((np.ptp(points, axis=1) < 0.95).sum())
    assert (stats.binomtest(failures, 4000, 0.05, alternative="greater").pvalue > 0.001) == holds


@pytest.mark.long
@pytest.mark.parametrize(
    ("vc_dim", "epsilon", "delta"), [(1, 0.1, 0.05), (3, 0.15, 0.2), (10, 0.4, 0.01), (2, 0.9, 0.5)]
)
def test_the_vc_plan_is_the_least_n_that_the_bound_allows(vc_dim, epsilon, delta):
    plan = plan_vc(vc_dim=vc_dim, epsilon=epsilon, delta=delta)
    assert vc_upper(0, plan.n, vc_dim, delta) <= epsilon
    assert all(vc_upper(0, n, vc_dim, delta) > epsilon for n in range(1, plan.n))
    n = plan.textbook_n
    assert 2 * sauer_bound(2 * n, vc_dim) * 2 ** (-epsilon * n / 2) <= delta
    assert 2 * sauer_bound(2 * n - 2, vc_dim) * 2 ** (-epsilon * (n - 1) / 2) > delta


@pytest.mark.long
@pytest.mark.parametrize(("vc_dim", "epsilon"), [(1, 0.05), (10, 0.1), (3, 0.2), (50, 0.3), (200, 0.4), (5, 0.6)])
def test_the_agnostic_vc_plan_covers_every_number_of_mistakes(vc_dim, epsilon):
    plan = plan_vc(vc_dim=vc_dim, epsilon=epsilon, agnostic=True)
    ks = np.arange(plan.n + 1)
    assert 0.95 * epsilon < (vc_upper(ks, plan.n, vc_dim) - ks / plan.n).max() <= epsilon
    assert vc_textbook_upper(0, plan.textbook_n, vc_dim) <= epsilon < vc_textbook_upper(0, plan.textbook_n - 1, vc_dim)


@pytest.mark.parametrize("agnostic", [False, True])
def test_the_vc_plan_solves_for_epsilon_and_delta(agnostic):
    n = plan_vc(vc_dim=4, epsilon=0.1, agnostic=agnostic).n
    assert (
        plan_vc(vc_dim=4, n=n, agnostic=agnostic).epsilon <= 0.1 < plan_vc(vc_dim=4, n=n - 1, agnostic=agnostic).epsilon
    )
    delta = plan_vc(vc_dim=4, n=n, epsilon=0.1, agnostic=agnostic).delta
    assert 0.03 < delta <= 0.05
    assert plan_vc(vc_dim=4, n=n, delta=delta, agnostic=agnostic).epsilon <= 0.1


@pytest.mark.long
@pytest.mark.parametrize(("n", "delta"), [(7_742_824, 0.05), (7_313_768, 1e-9), (10**12, 0.05)])
def test_the_agnostic_gap_covers_a_peak_between_the_points_of_its_grid(n, delta):
    low, high = 0, n
    while high - low > 400:
        ks = np.round(np.linspace(low, high, 400))
        peak = ks[(vc_upper(ks, n, 10**6, delta) - ks / n).argmax()]
        low, high = int(peak - (high - low) / 40), int(peak + (high - low) / 40)
    ks = np.arange(low, high)
    widest = (vc_upper(ks, n, 10**6, delta) - ks / n).max()
    assert widest <= plan_vc(vc_dim=10**6, n=n, delta=delta, agnostic=True).epsilon <= widest * (1 + 1e-4)


@pytest.mark.parametrize(("vc_dim", "epsilon"), [(2, 0.125), (2, 0.001), (10, 0.05), (97, 0.01)])
def test_below_the_lower_bound_every_learner_fails_too_often(vc_dim, epsilon):
    def failure(n):
        """With random labels on vc_dim - 1 points that share a mass of 8ε, whatever is guessed for the unseen ones."""
        seen, chances = np.arange(vc_dim), np.eye(vc_dim)[0]
        for _ in range(n):
            moving = chances * 8 * epsilon * (1 - seen / (vc_dim - 1))
            chances = chances - moving + np.roll(moving, 1)
        return chances @ stats.binom.sf((vc_dim - 1) // 8, vc_dim - 1 - seen, 0.5)

    lower = plan_vc(vc_dim=vc_dim, epsilon=epsilon, delta=0.01).n_lower
    assert failure(lower - 1) > 0.01 > failure(30 * lower)


@pytest.mark.long
def test_the_lower_bound_is_given_only_where_its_theorem_applies():
    assert plan_vc(vc_dim=97, epsilon=0.01, delta=0.01).n_lower == 300
    assert plan_vc(vc_dim=10, epsilon=0.125, delta=0.01).n_lower == 3
    for vc_dim, epsilon, delta in ((97, 0.01, 0.05), (97, 0.13, 0.01), (1, 0.01, 0.01)):
        assert plan_vc(vc_dim=vc_dim, epsilon=epsilon, delta=delta).n_lower is None


@pytest.mark.parametrize(
    "plan",
    [
        lambda: plan_finite(size=100, epsilon=0.02),
        lambda: plan_finite(size=3**200, epsilon=0.02, delta=0.001),
        lambda: plan_finite(size=7**200, epsilon=0.02),
        lambda: plan_finite(size=7**200, n=20_000, epsilon=0.02),
        lambda: plan_vc(vc_dim=10, epsilon=0.05),
        lambda: plan_vc(vc_dim=10, n=1300, epsilon=0.06),
    ],
)
def test_the_printed_command_passes_without_a_mistake_and_not_with_one(cli, plan):
    plan = plan()
    flags = shlex.split(plan.command)[3:]
    assert [cli("certify", "--errors", errors, "--n", plan.n, *flags).status for errors in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    ("planner", "question", "cause"),
    [
        (plan_finite, {"size": 0, "epsilon": 0.1}, "at least 1"),
        (plan_finite, {"size": 2**10000, "epsilon": 1e-9}, "more than"),
        (plan_finite, {"size": 2, "epsilon": 1e-200, "agnostic": True}, "more than"),
        (plan_finite, {"size": 2**10000, "n": 10}, "vacuous"),
        (plan_finite, {"size": 100, "n": 10, "epsilon": 0.01, "agnostic": True}, "vacuous"),
        (plan_boxes, {"dim": 2, "faces": 4, "epsilon": 0.1}, "not both"),
        (plan_boxes, {"dim": 5, "n": 9}, "vacuous"),
        (plan_boxes, {"dim": 5, "n": 3, "epsilon": 0.1}, "vacuous"),
        (plan_boxes, {"dim": 10**12, "epsilon": 0.1}, "more than"),
        (plan_vc, {"vc_dim": 10, "epsilon": 1e-11}, "more than"),
        (plan_vc, {"vc_dim": 10, "epsilon": 1e-7, "agnostic": True}, "more than"),
        (plan_vc, {"vc_dim": 100, "n": 50}, "vacuous"),
    ],
)
def test_an_impossible_request_says_why(planner, question, cause):
    with pytest.raises(InputError, match=cause):
        planner(**question)
