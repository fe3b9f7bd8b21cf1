import functools
import tracemalloc

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pacwise
from pacwise import InputError, Monitor
from pacwise._budget import Budget
from pacwise.bounds._martingale import Martingale

HORIZON = 8000


@functools.cache
def boundaries(expected=None):
    """For each n, the most mistakes that prove 'error<=0.05' and the fewest that refute it."""

    def status(mistakes, n):
        return Monitor("error<=0.05", expected=expected).add_batch(mistakes, n)

    below, above = (getattr(Monitor("error<=0.05", expected=expected), name) for name in ("_below", "_above"))
    proving, refuting, most, fewest = [], [], -1, 1
    for n in range(1, HORIZON + 1):
        most += below.proves(most + 1, n - most - 1)
        fewest += not above.proves(n - fewest, fewest)
        proving.append(most)
        refuting.append(fewest)
    assert [status(k, HORIZON) for k in (most, most + 1, fewest - 1, fewest)] == [
        "proven",
        *["undecided"] * 2,
        "refuted",
    ]
    return proving, refuting


def exact_run(error, proving, refuting):
    """The chances of proof and of refutation, and the mean number of labels, by recursion over the counts."""
    alive, proven, refuted, labels = np.eye(1, 600)[0], 0.0, 0.0, 0.0
    for most, fewest in zip(proving, refuting, strict=True):
        labels += alive.sum()
        alive = alive * (1 - error) + np.roll(alive, 1) * error
        proven, refuted = proven + alive[: most + 1].sum(), refuted + alive[fewest:].sum()
        alive[: most + 1] = alive[fewest:] = 0
    return proven, refuted, labels


@pytest.mark.parametrize("expected", [None, 0.03, 0.1])
def test_a_model_at_the_limit_gets_either_verdict_with_chance_at_most_delta(expected):
    proven, refuted, _ = exact_run(0.05, *boundaries(expected))
    assert 0.005 < proven <= 0.05
    assert 0.005 < refuted <= 0.05


def test_the_recursion_catches_a_fixed_bound_that_is_checked_after_every_label():
    proving = stats.binom.ppf(0.05, np.arange(1, HORIZON + 1), 0.05).astype(int) - 1
    assert exact_run(0.05, proving, [599] * HORIZON)[0] > 0.2


@pytest.mark.parametrize(("error", "expected", "most"), [(0.01, None, 160), (0.03, None, 750), (0.03, 0.03, 650)])
def test_good_models_are_proven_in_few_labels(error, expected, most):
    proven, _, labels = exact_run(error, *boundaries(expected))
    assert proven > 0.98
    assert labels <= most


@pytest.mark.long
@given(st.integers(0, 1000), st.floats(0, 0.15))
def test_updates_stop_at_the_first_crossing_and_stay_there(seed, error):
    wrong = np.random.default_rng(seed).random(1500) < error
    mistakes, (proving, refuting) = np.cumsum(wrong), boundaries()
    crossings = np.flatnonzero((mistakes <= proving[:1500]) | (mistakes >= refuting[:1500]))
    by_error, by_accuracy = Monitor("error<=0.05"), Monitor("accuracy>=95%")
    for outcome in wrong:
        assert by_error.update(~outcome) == by_accuracy.update(~outcome)
    n = crossings[0] + 1 if crossings.size else 1500
    assert (by_error.n, by_error.mistakes) == (by_accuracy.n, by_accuracy.mistakes) == (n, mistakes[n - 1])
    assert by_error.done == bool(crossings.size)


@given(st.floats(1e-9, 0.999), st.integers(0, 10**5), st.none() | st.floats(0, 0.99))
def test_the_wealth_reaches_the_goal_in_high_precision(limit, events, expected_odds):
    martingale = Martingale.against(limit, 1 - limit, Budget.of(0.05), expected_odds)
    others = martingale.others_needed(events)
    assert martingale.proves(events, others)
    assert not martingale.proves(events, others - 1)
    if others < 10**12:
        with mpmath.workdps(40):
            shares = [mpmath.exp(share) for share in martingale.event - martingale.other]
            weights, p = [mpmath.exp(weight) for weight in martingale.log_weights], mpmath.mpf(limit)
            ratios = [share**events / (1 - p + p * share) ** (events + others) for share in shares]
            assert sum(weights) <= 1 + 1e-14
            assert mpmath.fdot(weights, ratios) >= 20


@pytest.mark.parametrize("expected", [None, 0, 0.2, 1])
@pytest.mark.parametrize("require", ["error<=0.3", "error<0.3", "error>=0.3", "accuracy>=0.7", "accuracy>0.7"])
@pytest.mark.parametrize("mistakes", [0, 100, 300, 500])
def test_the_certificate_says_what_the_monitor_does_and_verifies(require, expected, mistakes):
    monitor = Monitor(require, expected=expected)
    status = monitor.add_batch(mistakes, 1000)
    good = (mistakes < 300) != require.startswith("error>")
    assert status == ("undecided" if mistakes == 300 else "proven" if good else "refuted")
    certificate = monitor.certificate()
    assert (certificate.requirements[0].status, certificate.passed) == (status, status == "proven")
    assert pacwise.verify(certificate).problems == ()


def test_the_outlook_names_the_shortest_runs_that_decide():
    def after(wrong, n):
        return Monitor("error<=0.05").add_batch(2 + wrong, 50 + n)

    monitor = Monitor("error<=0.05")
    monitor.add_batch(2, 50)
    right, wrong = (monitor.certificate().details[key] for key in ("right_to_decide", "wrong_to_decide"))
    assert [after(0, right - 1), after(0, right)] == ["undecided", "proven"]
    assert [after(wrong - 1, wrong - 1), after(wrong, wrong)] == ["undecided", "refuted"]


def test_a_borderline_model_ends_at_max_labels_in_constant_memory():
    monitor = Monitor("error<=0.05", max_labels=20_000)
    tracemalloc.start()
    for label in range(25_000):
        monitor.update(label % 20 != 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (monitor.n, monitor.status, monitor.done, monitor.certificate().passed) == (20_000, "undecided", True, False)
    assert peak < 30_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "kappa>=0.9"}, "on a rate"),
        ({"require": ["error<=0.1", "error>=0.01"]}, "one requirement"),
        ({"require": "error<=0"}, "No number of labels"),
        ({"require": "error<=0.05", "expected": 0.05}, "limit itself"),
        ({"require": "error<=0.05", "max_labels": 0}, "at least 1"),
    ],
)
def test_a_test_that_cannot_work_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Monitor(**options)


@pytest.mark.parametrize("outcome", ["wrong", None, 0.5, float("nan"), [True], 2])
def test_an_outcome_is_never_guessed_from_its_truth_value(outcome):
    with pytest.raises(InputError, match="True"):
        Monitor("error<=0.05").update(outcome)
