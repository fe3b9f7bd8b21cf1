"""L4, L11, L12 and L16: how far training error can be from true risk when nothing is assumed of the labels."""

import math
from typing import Any

import numpy as np

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._printing import confidence, exact_percent
from pacwise.bounds import binomial_upper, hoeffding_upper, vc_textbook_upper, vc_upper
from pacwise.concepts import Box, Intervals
from pacwise.learners import FiniteClassifier, IntervalClassifier
from pacwise.planning import Plan, plan_finite, plan_test, plan_vc
from pacwise.simulation._boxes import BoxProblem
from pacwise.simulation._curves import learning_curve
from pacwise.simulation._finite import FiniteProblem
from pacwise.simulation._problem import Problem
from pacwise.simulation._scenarios._settings import MAX_TABLE, Settings, needed
from pacwise.simulation._simulation import Comparison, Exhibit, Simulation
from pacwise.simulation._trials import Outcomes
from pacwise.simulation._verdict import above, all_but, rate_interval

# On the default BoxProblem its risk is one half, at which training error varies most.
_FIXED = Box((0.25, 0.4), (0.75, 0.6))
_POINTS = 2000


def _fixed(X: Any, y: Any) -> Box:
    return _FIXED


def _run(settings: Settings, learner: Any, problem: Problem, plan: Plan, usual: int) -> tuple[int, int, Outcomes]:
    n = settings.n_for(plan)
    trials = settings.trials_for(usual, 2 * n)
    return n, trials, settings.experiment(learner, problem).run(n, trials)


def unbiased(settings: Settings) -> Simulation:
    # A gap on either side costs what two hypotheses cost on one side.
    plan = plan_finite(size=2, agnostic=True, **settings.goal)
    n, trials, outcomes = _run(settings, _fixed, BoxProblem(), plan, 4000)
    risk, errors = float(outcomes.risks[0]), outcomes.training_errors
    mistakes = round(errors.sum() * n)
    lower, upper = rate_interval(mistakes, mistakes, n * trials, settings.alarm(2))
    spread = math.sqrt(risk * (1 - risk) / n)
    picture = {"values": {"": errors}, "limit": risk, "limit_name": "true risk", "quantity": "empirical risk"}
    return settings.judged(
        f"a fixed hypothesis's empirical risk was over {exact_percent(settings.epsilon)} from its true risk",
        n=n,
        trials=trials,
        failures=above(np.abs(errors - risk), settings.epsilon).sum(),
        checks=2,
        contradicted=not lower <= risk <= upper,
        comparisons=[
            Comparison("L4", "mean empirical risk", "rate", risk, risk, float(errors.mean())),
            Comparison("L4", "its standard deviation", "rate", None, spread, float(errors.std())),
        ],
        exhibits=[Exhibit("histogram", "Empirical risk is centred on true risk.", {**picture, "tail": False})],
    )


def hoeffding(settings: Settings) -> Simulation:
    plan = plan_finite(size=1, agnostic=True, **settings.goal)
    n, _, outcomes = _run(settings, _fixed, BoxProblem(), plan, 4000)
    mistakes = np.rint(outcomes.training_errors * n)
    bounds = hoeffding_upper(mistakes, n, settings.delta), binomial_upper(mistakes, n, settings.delta)
    rare = [bound(3, 1000, settings.delta) for bound in (hoeffding_upper, binomial_upper)]
    more = [Comparison("L11", "bound after 3 mistakes in 1,000", "bound", *rare)]
    return _gaps(settings, "L11", "a fixed hypothesis", plan, n, outcomes, bounds, more, [])


def agnostic(settings: Settings) -> Simulation:
    size = _checks.whole("size", settings.size, most=MAX_TABLE // _POINTS)
    plan, rng = plan_finite(size=size, agnostic=True, **settings.goal), settings.rng()
    # The hard case: hypotheses that are all about as good as guessing, so that the best in training is only lucky.
    problem = FiniteProblem(rng.random((_POINTS, size)) < 0.5, target=rng.random(_POINTS) < 0.5, noise=0.4)
    n, _, outcomes = _run(settings, FiniteClassifier(problem.hypotheses), problem, plan, 10_000)
    mistakes, share = np.rint(outcomes.training_errors * n), Budget.of(settings.delta).split(size).log_delta
    bounds = hoeffding_upper(mistakes, n, log_delta=share), binomial_upper(mistakes, n, log_delta=share)
    return _gaps(settings, "L12", f"the best of {size:,} hypotheses", plan, n, outcomes, bounds, [], [])


def vc(settings: Settings) -> Simulation:
    plan, delta = plan_vc(vc_dim=2, agnostic=True, **settings.goal), settings.delta
    learner, problem = IntervalClassifier(delta=delta), BoxProblem(1, noise=0.2)
    n, trials, outcomes = _run(settings, learner, problem, plan, 1000)
    mistakes = np.rint(outcomes.training_errors * n)
    bounds = vc_textbook_upper(mistakes, n, 2, delta), vc_upper(mistakes, n, 2, delta)
    lines = {
        "textbook VC bound": lambda n: vc_textbook_upper(round(problem.noise * n), n, 2, delta),
        "ghost-sample VC bound": lambda n: vc_upper(round(problem.noise * n), n, 2, delta),
    }
    sizes = [30, 100, 300, 1000, 3000, 10_000]
    curve = learning_curve(learner, problem, n=sizes, bounds=lines, trials=min(trials, 40), **settings.running)
    exhibits = [
        Exhibit("growth", "Intervals label n points in far fewer than 2ⁿ ways.", {"concept_class": Intervals()}),
        Exhibit("learning_curve", "With 20% of labels flipped, risk and bounds close in on 20%.", {"curve": curve}),
    ]
    return _gaps(settings, "L16", "the best interval", plan, n, outcomes, bounds, [], exhibits)


def _gaps(
    settings: Settings,
    lecture: str,
    name: str,
    plan: Plan,
    n: int,
    outcomes: Outcomes,
    bounds: tuple[Any, Any],
    more: list[Comparison],
    exhibits: list[Exhibit],
) -> Simulation:
    """Judge the planned gap ε, and also the sharp bound of each trial, which holds at any n."""
    gaps, trials, delta = outcomes.risks - outcomes.training_errors, len(outcomes.risks), settings.delta
    loose, sharp = (float(np.mean(bound - outcomes.training_errors)) for bound in bounds)
    broken = int(above(outcomes.risks, bounds[1]).sum())
    picture = {
        "values": {"": gaps},
        "limit": settings.epsilon,
        "limit_name": f"ε = {exact_percent(settings.epsilon)}",
        "quantity": "true risk − training error",
    }
    return settings.judged(
        f"{name} had a risk over {exact_percent(settings.epsilon)} above its training error",
        n=n,
        trials=trials,
        failures=above(gaps, settings.epsilon).sum(),
        checks=2,
        contradicted=rate_interval(broken, broken, trials, settings.alarm(2))[0] > delta,
        comparisons=[
            needed(lecture, plan),
            Comparison(lecture, f"gap at {confidence(delta)} confidence", "bound", loose, sharp, all_but(delta, gaps)),
            Comparison(lecture, "chance that the bound fails", "rate", delta, delta, broken / trials),
            *more,
        ],
        exhibits=[*exhibits, Exhibit("histogram", f"How far training error flatters {name}.", picture)],
    )


def selection(settings: Settings) -> Simulation:
    """Every model is just too bad to ship, and the one with the fewest mistakes is put to the gate."""
    epsilon, size, delta = settings.epsilon, settings.size, settings.delta
    plan = plan_test(expected=epsilon / 2, candidates=size, **settings.goal)
    n, trials, rng = settings.n_for(plan), settings.trials_for(20_000, size), settings.rng()
    single = rng.binomial(n, epsilon, trials)
    fewest = single
    for _ in range(size - 1):
        fewest = np.minimum(fewest, rng.binomial(n, epsilon, trials))

    def passed(budget: Budget) -> int:
        counts, times = np.unique(fewest, return_counts=True)
        return int(times[binomial_upper(counts, n, log_delta=budget.log_delta) <= epsilon].sum())

    plain, failures = passed(Budget.of(delta)), passed(Budget.of(delta).split(size))
    picture = {
        "values": {"one model": single / n, f"best of {size:,}": fewest / n},
        "limit": epsilon,
        "limit_name": "true error of each",
        "quantity": "observed error",
    }
    return settings.judged(
        f"the best of {size:,} models, all with an error of {exact_percent(epsilon)}, was certified as better",
        n=n,
        trials=trials,
        failures=failures,
        comparisons=[
            needed("L12", plan),
            Comparison("L12", "winner's observed error", "rate", None, None, float(fewest.mean() / n)),
            Comparison("L12", "passed, ignoring the choice", "rate", None, None, plain / trials),
            Comparison("L12", f"passed, with δ/{size:,}", "rate", delta, delta, failures / trials),
        ],
        exhibits=[Exhibit("histogram", "The winner's curse: the best score is too good.", picture)],
    )
