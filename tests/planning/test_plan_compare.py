import pytest
from scipy import stats

from pacwise import InputError
from pacwise.bounds import difference_interval
from pacwise.planning import plan_compare


def exact_power(n, epsilon, disagreement, delta):
    """From `compare`'s own interval, by walking along the edge of the outcomes that exclude 0."""
    fewest, most = map(int, stats.binom.ppf([1e-4, 1 - 1e-4], n, disagreement))
    power, only_a = 0.0, fewest // 2
    for total in range(fewest, most + 1):
        while only_a <= total and difference_interval(only_a, total - only_a, n, delta)[0] <= 0:
            only_a += 1
        share = (1 + epsilon / disagreement) / 2
        power += stats.binom.pmf(total, n, disagreement) * stats.binom.sf(only_a - 1, total, share)
    return power


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "delta"),
    [
        ({"epsilon": 0.05, "disagreement": 0.1}, 0.05),
        ({"epsilon": 0.01, "disagreement": 0.01, "power": 0.8}, 0.05),
        ({"epsilon": 0.5, "disagreement": 1, "candidates": 5}, 0.005),
        ({"n": 150, "disagreement": 0.2}, 0.05),
        ({"n": 100, "epsilon": 0.2, "disagreement": 0.25}, None),
    ],
)
def test_the_plan_really_has_its_power_and_not_much_more(options, delta):
    plan = plan_compare(**options)
    power = exact_power(plan.n, plan.epsilon, options["disagreement"], delta or plan.delta)
    assert options.get("power", 0.9) <= plan.power <= power <= plan.power + 0.06


@pytest.mark.long
def test_a_smaller_sample_falls_short():
    plan = plan_compare(epsilon=0.05, disagreement=0.1)
    assert exact_power(round(0.9 * plan.n), 0.05, 0.1, 0.05) < 0.9


def test_large_plans_come_close_to_the_normal_approximation():
    plan = plan_compare(epsilon=0.001, disagreement=0.02, delta=0.01, candidates=3)
    assert 1 < plan.n / plan.textbook_n < 1.03
    assert plan.command.endswith("--candidates 3 --delta 0.01")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epsilon": 0.2}, "cannot differ"),
        ({"epsilon": 0.02, "power": 0.1}, "power"),
        ({"epsilon": 0.02, "candidates": 1}, "at least 2"),
        ({"epsilon": 1e-7}, "more than"),
        ({"epsilon": 0.02, "delta": 1e-60}, "raise delta"),
        ({"n": 10}, "Raise n"),
    ],
)
def test_a_plan_that_cannot_be_made_says_why(options, message):
    with pytest.raises(InputError, match=message):
        plan_compare(disagreement=0.1, **options)
