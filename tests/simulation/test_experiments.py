"""check_pac, learning curves and measured sample sizes."""

import json

import joblib
import numpy as np
import pytest
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeClassifier

from pacwise import InputError
from pacwise._budget import Budget
from pacwise.concepts import Box
from pacwise.learners import BoxClassifier, MemorizerClassifier, StumpClassifier, ThresholdClassifier
from pacwise.simulation import (
    BoxProblem,
    Discrete,
    SampledProblem,
    ThresholdProblem,
    check_pac,
    learning_curve,
    sample_complexity,
)
from pacwise.simulation._verdict import rate_interval


def line(n, rng):
    X = rng.random((n, 1))
    return X, np.where(X[:, 0] >= 0.4, "high", "low")


def least_positive(X, y):
    cut = X[y == "high"].min(initial=1)
    return lambda X: np.where(X[:, 0] >= cut, "high", "low")


def test_the_failure_rate_and_its_interval_are_right():
    check = check_pac(ThresholdClassifier(), ThresholdProblem(), n=20, epsilon=0.05, trials=20_000)
    oracle = stats.binomtest(check.failures, 20_000).proportion_ci(0.999)
    assert check.lower <= oracle.low < 0.95**20 < oracle.high <= check.upper
    assert (check.lower, check.upper) == pytest.approx(oracle)
    assert not check.consistent
    assert str(check).startswith("Not consistent with δ = 5%")
    assert json.loads(check.to_json())["failures"] == (check.risks > 0.05).sum()


@pytest.mark.parametrize(("trials", "delta"), [(1, 0.05), (20, 0.05), (1000, 0.05), (300, 0.5), (1000, 0.001)])
def test_a_rate_of_exactly_delta_is_rejected_no_more_often_than_the_false_alarm_chance(trials, delta):
    counts = range(trials + 1)
    least = next((k for k in counts if rate_interval(k, k, trials, Budget.of(0.001))[0] > delta), trials + 1)
    assert stats.binom.sf(least - 1, trials, delta) <= 0.001 < stats.binom.sf(trials * delta, trials, delta)


def test_a_risk_of_exactly_epsilon_is_no_failure():
    problem = ThresholdProblem(distribution=Discrete(range(10)))
    check = check_pac(ThresholdClassifier(), problem, n=3, epsilon=0.3)
    tenths = np.rint(10 * check.risks)
    assert (tenths == 3).any()
    assert check.failures == (tenths > 3).sum()


def test_a_false_claim_about_a_users_learner_is_caught():
    options = {"epsilon": 0.05, "trials": 100, "test_size": 2000}
    verdicts = [check_pac(least_positive, SampledProblem(line), n=n, **options) for n in (10, 59)]
    assert [(check.consistent, check.test_size) for check in verdicts] == [(False, 2000), (True, 2000)]
    assert "estimate from 2,000" in str(verdicts[0])


@pytest.mark.parametrize("risk", [0.05, 0.0501])
def test_the_error_of_an_estimate_neither_condemns_nor_confirms(risk):
    def fixed(X, y):
        return lambda X: np.where(X[:, 0] >= 0.4 + risk, "high", "low")

    check = check_pac(fixed, SampledProblem(line), n=1, epsilon=0.05, trials=400, test_size=200)
    assert check.failures > 100  # as estimated, though the truth is none of the trials or all of them
    assert (check.lower, check.upper, check.consistent) == (0, 1, True)
    assert "cannot tell that from luck" in str(check)


def test_a_learners_own_certificate_is_put_to_the_test():
    class Overconfident(BoxClassifier):
        def _realizable_claim(self, evidence):
            return evidence.realizable(support=1)

    honest, false = (kind(delta=0.1, realizable=True) for kind in (BoxClassifier, Overconfident))
    checks = [check_pac(learner, BoxProblem(), n=40, trials=40, test_size=1000) for learner in (honest, false)]
    assert [(check.delta, check.consistent) for check in checks] == [(0.1, True), (0.1, False)]


CASES = [
    (BoxClassifier(), BoxProblem(), 2000),
    (make_pipeline(ExtraTreeClassifier()), SampledProblem(line), 45),
]


def risks(learner, problem, trials, **options):
    return check_pac(learner, problem, n=100, epsilon=0.05, trials=trials, test_size=200, **options).risks.tolist()


@pytest.mark.long
def test_the_seed_fixes_the_result_for_any_number_of_workers():
    with joblib.parallel_config(backend="threading"):
        assert all(risks(*case) == risks(*case, n_jobs=3) != risks(*case, seed=1) for case in CASES)
    assert risks(*CASES[0], n_jobs=2) == risks(*CASES[0])


@pytest.mark.engines
def test_a_dask_cluster_gives_the_same_result():
    from distributed import Client, LocalCluster

    # Workers cannot import this module, so the sampler must be a lambda, which travels whole.
    sampled = SampledProblem(lambda n, rng: (X := rng.random((n, 1)), X[:, 0] > 0.4))
    cases = [CASES[0], (ExtraTreeClassifier(), sampled, 45)]
    here = [risks(*case) for case in cases]
    # The scheduler serves HTTP even with no dashboard, by default on a fixed port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": scheduler}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            assert [risks(*case, n_jobs=-1) for case in cases] == here
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_measured_sample_sizes_are_near_the_exact_ones():
    problem, epsilons, deltas = ThresholdProblem(), [0.2, 0.1], [0.3, 0.05]
    result = sample_complexity(ThresholdClassifier(), problem, epsilon=epsilons, delta=deltas, trials=4000)
    exact = [np.ceil(np.log(delta) / np.log(1 - epsilon)) for epsilon in epsilons for delta in deltas]
    assert [row.n for row in result.measurements] == pytest.approx(exact, rel=0.1)


def test_sample_size_grows_with_dimension_and_may_be_out_of_reach():
    result = sample_complexity(BoxClassifier(), map(BoxProblem, (1, 3, 30)), epsilon=0.2, trials=200, max_n=100)
    low, high, none = (row.n for row in result.measurements)
    assert low < high
    assert none is None
    assert "over 100" in str(result)


def test_a_learning_curve_lies_under_its_bounds():
    bounds = {"exact": lambda n: 1 - 0.05 ** (1 / n)}
    curve = learning_curve(ThresholdClassifier(), ThresholdProblem(), n=[100, 20], bounds=bounds, trials=3000)
    assert curve.mean_risk == pytest.approx([1 / 21, 1 / 101], rel=0.07)
    assert curve.risk_quantile == pytest.approx(curve.bounds["exact"], rel=0.1)
    assert np.greater(curve.bounds["certificate"], curve.risk_quantile).all()
    assert "certificate" in str(curve)
    assert learning_curve(MemorizerClassifier(), BoxProblem(), n=[5], trials=2).bounds == {}


def test_a_certificate_at_another_delta_than_the_curves_says_so():
    curve = learning_curve(BoxClassifier(), BoxProblem(), n=[5], delta=0.001, trials=2)
    assert list(curve.bounds) == ["certificate at δ = 5%"]


@pytest.mark.parametrize(
    ("learner", "problem", "options", "message"),
    [
        (BoxClassifier, BoxProblem(), {}, r"write BoxClassifier\(\)"),
        ("box", BoxProblem(), {}, "scikit-learn estimator"),
        (BoxClassifier(), line, {}, "SampledProblem"),
        (lambda X, y: None, BoxProblem(), {}, "must return a model"),
        (lambda X, y: lambda X: 1, BoxProblem(), {}, "one label a row"),
        (lambda X, y: lambda X: np.full(len(X), 0.3), BoxProblem(), {}, "scores"),
        (lambda X, y: lambda X: np.sign(X[:, 0] - 2), BoxProblem(), {}, "label -1.0, but"),
        (lambda X, y: lambda X: ["yes"] * len(X), BoxProblem(), {}, "label 'yes', but"),
        (lambda X, y: Box((np.nan, 0), (1, 1)), BoxProblem(), {}, "not NaN"),
        (MemorizerClassifier(), BoxProblem(), {"epsilon": None}, "has no certificate. It can fit any"),
        (ExtraTreeClassifier(), BoxProblem(), {"epsilon": None}, "Give epsilon"),
        (StumpClassifier(), BoxProblem(), {"epsilon": 5}, "write 0.05"),
        (StumpClassifier(), BoxProblem(), {"n": 10**9}, "at most 50,000,000"),
        (StumpClassifier(), BoxProblem(), {"trials": 0}, "at least 1"),
        (StumpClassifier(), BoxProblem(), {"n_jobs": 0}, "workers"),
    ],
)
def test_bad_input_is_named(learner, problem, options, message):
    with pytest.raises(InputError, match=message):
        check_pac(learner, problem, **{"n": 10, "epsilon": 0.1, "trials": 2, **options})
