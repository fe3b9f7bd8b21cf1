"""Plans in the gate's own words, for a margin, and with a judge."""

import math
import shlex

import numpy as np
import pytest
from scipy import stats

import pacwise
from pacwise import InputError, bounds
from pacwise.metrics import FN, FP, METRICS, TN, TP, Dice, Rate
from pacwise.planning import plan_margin, plan_test

PAIRS = {TP: (1, 1), FN: (1, 0), FP: (0, 1), TN: (0, 0)}
RATES = {
    name: metric.form.rate if isinstance(metric.form, Dice) else metric.form
    for name, metric in METRICS.items()
    if isinstance(metric.form, Rate | Dice)
}


@pytest.mark.parametrize("population", [None, 50_000])
@pytest.mark.parametrize("name", RATES)
def test_the_pass_mark_of_every_rate_is_the_gates_own(name, population):
    rate, is_floor = RATES[name], bool(METRICS[name].higher_is_better)
    rule, expected = (f"{name}>=90%", 0.95) if is_floor else (f"{name}<10%", 0.05)
    plan = plan_test(require=rule, expected=expected, population=population)
    good, bad = (rate.counted[0], rate.others[0]) if is_floor else (rate.others[0], rate.counted[0])
    for n, mistakes, passes in ((plan.n, 0, True), (plan.n, 1, False), (plan.n - 1, 0, False)):
        mistakes += plan.max_errors
        y, p = zip(*[PAIRS[bad]] * mistakes, *[PAIRS[good]] * (n - mistakes), strict=True)
        # Only the rows that count are made, so for F1 every one of them is flagged.
        gate = shlex.split(plan.command)[-1]
        certificate = pacwise.certify(y, p, require=gate, population=population, assume="random-sample")
        assert certificate.passed == passes


def test_a_requirement_is_the_same_plan_as_its_epsilon(cli):
    worded = cli("plan", "test", "--require", "recall>=90%", "--expected", "95%", "--share", "10%", "--json").json
    plan = plan_test(metric="recall", epsilon=0.1, expected=0.05, share=0.1)
    assert (worded["n"], worded["n_counted"], worded["max_errors"]) == (plan.n, 239, 16)
    assert "29 actual positives" in cli("plan", "test", "--require", "recall>=90%").out


def test_f1_is_planned_on_the_rows_that_are_positive_or_flagged():
    plan = plan_test(require="f1>=0.9", expected=0.95)
    assert stats.binom.cdf(plan.max_errors, plan.n, 1 - 0.9 / 1.1) <= 0.05
    assert plan.power == pytest.approx(stats.binom.cdf(plan.max_errors, plan.n, 1 - 0.95 / 1.05))
    found = plan_test(metric="f1", n=plan.n, expected=0.05, share=1)
    y, p = [1] * plan.n, [0] * found.max_errors + [1] * (plan.n - found.max_errors)
    assert 1 - pacwise.certify(y, p, metric="f1").claims[0].lower <= found.epsilon <= 0.1


def test_a_strict_limit_on_a_pool_costs_the_row_at_the_limit():
    strict, loose = (plan_test(require=rule, population=100) for rule in ("error<5%", "error<=5%"))
    assert strict.n == plan_test(epsilon=0.04, population=100).n > loose.n


@pytest.mark.parametrize("name", METRICS)
def test_every_metric_is_planned_or_refused_by_name(name):
    metric = METRICS[name]
    try:
        assert plan_test(require=f"{name}>=0.9" if metric.higher_is_better else f"{name}<=0.1").max_errors == 0
    except InputError as error:
        assert f"not for {metric.words}" in str(error)


def margins(n, population):
    k = np.arange(n + 1)
    if population is None:
        lower, upper = stats.beta.ppf(0.025, k, n - k + 1), stats.beta.isf(0.025, k + 1, n - k)
    else:
        lower, upper = (side(k, n, population, 0.025) for side in (bounds.population_lower, bounds.population_upper))
    return np.fmax(upper - k / n, k / n - lower)


@pytest.mark.parametrize(("epsilon", "population"), [(0.05, None), (0.2, None), (0.1, 300), (0.2, 40), (0.01, 30)])
def test_the_margin_holds_for_every_outcome_and_a_smaller_sample_misses_it(epsilon, population):
    n = plan_margin(epsilon=epsilon, population=population).n
    assert margins(n, population).max() <= epsilon
    assert margins(n - 1, population).max() > epsilon - (1 / population if population else 0)


@pytest.mark.parametrize("expected", [0.02, 0.1, 0.45, 0.9])
def test_with_an_expected_value_the_margin_is_met_with_the_power(expected):
    n = plan_margin(epsilon=0.05, expected=expected).n
    chance = [stats.binom.pmf(range(size + 1), size, expected) @ (margins(size, None) <= 0.05) for size in (n, n - 15)]
    assert chance[0] >= 0.9 > chance[1]


def test_the_printed_command_gives_the_planned_margin(cli):
    plan = cli("plan", "margin", "--epsilon", "4%", "--confidence", "99%", "--candidates", 3, "--json").json
    flags = shlex.split(plan["command"])[3:]
    (claim,) = cli("certify", "--errors", round(0.46 * plan["n"]), "--n", plan["n"], *flags, "--json").json["claims"]
    assert 0.0399 < claim["upper"] - claim["estimate"] <= 0.04


@pytest.mark.long
def test_a_good_judge_saves_over_half_the_labels_and_the_bound_itself_has_the_planned_power():
    plan = plan_test(epsilon=0.05, expected=0.03, judge_accuracy=0.95)
    assert plan.n <= 360 < plan.details["n_without_judge"] == 832
    (n0, n1), rows = (plan.details["n_passed"], plan.details["n_flagged"]), 10**6
    power, k1 = 0, n1 // 2 + 5
    for k0 in range(4):
        while k1 >= 0:
            counts = bounds.Count(k0, n0, 923_000), bounds.Count(k1, n1, 77_000)
            if bounds.sum_upper(*counts, (0.923, 0.077), math.log(0.05)) <= 0.05:
                break
            k1 -= 1
        power += stats.hypergeom.pmf(k0, 923_000, 1500, n0) * stats.hypergeom.cdf(k1, 77_000, 0.0285 * rows, n1)
    assert 0.9 <= plan.power <= power + 1e-3 < 0.93


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"require": "recall>=0.9", "epsilon": 0.1}, "already says"),
        ({"require": ["recall>=0.9", "error<=0.1"]}, "one requirement"),
        ({"require": "recall<=0.9"}, "recall>="),
        ({"require": "recall>=1"}, "between 0 and 1"),
        ({"require": "recall>=0.9", "expected": 0.05}, "believed to have"),
        ({"require": "recall>=0.9", "expected": 0.95, "judge_accuracy": 0.9}, "error or accuracy"),
        ({"epsilon": 0.05, "judge_accuracy": 0.9}, "--expected"),
        ({"n": 300, "expected": 0.03, "judge_accuracy": 0.9}, "leave out n"),
        ({"epsilon": 0.05, "expected": 0.03, "judge_accuracy": 0.2}, "worse than a coin"),
        ({"epsilon": 0.05, "expected": 0.0499, "judge_accuracy": 0.9}, "go up to"),
    ],
)
def test_a_plan_that_cannot_be_made_says_why(question, cause):
    with pytest.raises(InputError, match=cause):
        plan_test(**question)


def test_a_margin_in_a_pool_has_its_power_near_the_median_too():
    n = plan_margin(epsilon=0.08, population=1000, delta=1e-4, expected=0.05, power=0.5).n
    claims = [pacwise.certify_counts(k, n, delta=1e-4, population=1000, two_sided=True).claims[0] for k in range(25)]
    narrow = [k for k, claim in enumerate(claims) if max(claim.upper - k / n, k / n - claim.lower) <= 0.08]
    assert stats.hypergeom.pmf(narrow, 1000, 50, n).sum() >= 0.5
