"""A test in which a judge marks every row of a pool, and a few rows of either verdict are labelled.

The labels are spread as `sample` spreads them. The power is the sum of the hypergeometric chances of the outcomes that
pass the test that `certify` makes.
"""

import bisect
import functools
import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._printing import exact_percent, percent
from pacwise.bounds import Count, log_hypergeometric_cdf, sum_rules_out
from pacwise.metrics import Mean
from pacwise.planning._allocation import allocate
from pacwise.planning._commands import certify_command, class_flag
from pacwise.planning._goal import Goal
from pacwise.planning._good_model import GoodModel
from pacwise.planning._limits import typed
from pacwise.planning._plan import Plan
from pacwise.planning._proofs import Proof
from pacwise.planning._request import Request
from pacwise.planning._search import least

_LARGE_POOL = 10**7
_MOST_PLAIN_LABELS = 20_000
_MOST_STEPS = 24  # of the staircase of pass marks; beyond that, counts share the mark of the highest among them
_SPARE = 0.005  # of the room under the limit: `certify` stops its search for the bound a little early
_SMALLER_TRIES = 30
_TOOTHED_UP_TO = 600  # labels


@dataclass(frozen=True)
class _Stratum:
    rows: int
    wrong: int

    def chance_of_at_most(self, count: int, n: int) -> float:
        if count < 0 or count >= n:
            return float(count >= n)
        return math.exp(log_hypergeometric_cdf(count, n, self.wrong, self.rows))


@dataclass(frozen=True)
class JudgedTest:
    """A pool as the good model and the judge would split it, and the `limit` on its share of mistakes."""

    passed: _Stratum
    flagged: _Stratum
    limit: float
    log_delta: float

    def labels(self, n: int) -> list[int]:
        return allocate(n, [self.passed.rows, self.flagged.rows])

    def pass_marks(self, n: int) -> dict[int, int]:
        """For some counts of mistakes among the passed rows, the most among the flagged that pass, or -1."""
        n0, n1 = self.labels(n)
        rows = self.passed.rows + self.flagged.rows
        weights = self.passed.rows / rows, self.flagged.rows / rows

        def fails(k0: int, k1: int) -> bool:
            counts = Count(k0, n0, self.passed.rows), Count(k1, n1, self.flagged.rows)
            return not sum_rules_out(*counts, weights, self.limit, self.log_delta)

        mean = n0 * self.passed.wrong / self.passed.rows
        reach = 4 * math.sqrt(mean) + 2
        slope = (weights[0] / n0) / (weights[1] / n1)
        counts = np.unique(np.linspace(max(mean - reach, 0), min(mean + reach, n0), _MOST_STEPS).astype(int)).tolist()
        mark = bisect.bisect_left(range(n1 + 1), True, key=functools.partial(fails, counts[0])) - 1
        marks = {counts[0]: mark}
        for before, k0 in itertools.pairwise(counts):
            # The edge is nearly straight, so each mark is a step or two from where the last one points.
            highest, mark = mark, max(mark - round(slope * (k0 - before)), -1)
            while mark < highest and not fails(k0, mark + 1):
                mark += 1
            while mark >= 0 and fails(k0, mark):
                mark -= 1
            marks[k0] = mark
        return marks

    def power(self, n: int) -> float:
        (n0, n1), power, below = self.labels(n), 0.0, 0.0
        for k0, mark in self.pass_marks(n).items():
            up_to = self.passed.chance_of_at_most(k0, n0)
            power, below = power + (up_to - below) * self.flagged.chance_of_at_most(mark, n1), up_to
        return power


def judged_test(error: float, accuracy: float, limit: float, rows: int, log_delta: float) -> JudgedTest:
    """The judge is taken to be as accurate on right answers as on wrong ones."""
    wrong = math.floor(typed(error) * rows)
    caught, false_alarms = round(wrong * accuracy), round((rows - wrong) * (1 - accuracy))
    flagged = _Stratum(max(caught + false_alarms, 1), caught)
    passed = _Stratum(max(rows - flagged.rows, 1), wrong - caught)
    return JudgedTest(passed, flagged, limit - _SPARE * (limit - error), log_delta)


def with_judge(plain: Plan, request: Request, goal: Goal, good: GoodModel, proof: Proof, accuracy: float) -> Plan:
    """The plan with a judge, beside the `plain` one."""
    accuracy = _checks.rate("judge_accuracy", accuracy, one=True)
    _refuse_unplannable(plain, request, goal, good, accuracy)
    rows = proof.population or _LARGE_POOL
    test = judged_test(good.share, accuracy, goal.share_to_prove(request.epsilon), rows, proof.log_share(request.delta))
    power = functools.cache(test.power)
    n = min(least(lambda n: good.power - power(n), plain.n / 2, 2, rows), rows)
    # The power rises in teeth, so a somewhat smaller size may have it too.
    smaller = np.linspace(max(0.9 * n, 2), n, _SMALLER_TRIES).astype(int).tolist() if n <= _TOOTHED_UP_TO else []
    n = next((size for size in smaller if power(size) >= good.power), n)
    n_passed, n_flagged = test.labels(n)
    pool = f"the {rows:,} rows" if proof.population else "a large pool"
    flags = f" --correct correct --judge JUDGE --pool POOL{class_flag(proof.candidates)}"
    command = certify_command(
        request, goal, flags if proof.population else f"{flags} --population ROWS", proof.population
    )
    return replace(
        plain,
        n=n,
        max_errors=None,
        n_stable=None,
        power=power(n),
        advice=f"Label {n:,} random examples: about {n_flagged:,} that the judge calls wrong, and {n_passed:,} others.",
        explanation=(
            f"A model that is wrong on over {request.limit} of {pool} passes with a chance of at most {request.risk}, "
            "however bad the judge is.",
            f"One that is wrong on {exact_percent(good.epsilon)} passes with a chance of {percent(power(n), 'down')}.",
            f"Without the judge it takes {plain.n:,} labels.",
        ),
        draw_command=f"pacwise sample POOL --judge JUDGE --n {n} --out FILE",
        command=command,
        assumptions=(
            "the rows are drawn at random from each of the judge's verdicts, and the claim is about the pool",
            "the model and the judge are fixed before the rows are seen",
            f"for the power alone, the judge is right on {exact_percent(accuracy)} of right and of wrong answers alike",
        ),
        notes=("This judge saves no labels. Leave out --judge-accuracy.",) if n >= plain.n else (),
        details={
            **plain.details,
            "judge_accuracy": accuracy,
            "n_flagged": n_flagged,
            "n_passed": n_passed,
            "n_without_judge": plain.n,
        },
    )


def _refuse_unplannable(plain: Plan, request: Request, goal: Goal, good: GoodModel, accuracy: float) -> None:
    if not isinstance(goal.metric.form, Mean):
        raise InputError(f"A test with a judge is planned for error or accuracy, not for {goal.metric.words}.")
    if request.unknown != "n":
        raise InputError("With a judge, the plan finds n. Give epsilon or --require, and leave out n.")
    if not good.share:
        raise InputError("What a judge saves depends on the model's error. Give one above 0 with --expected.")
    if accuracy < 0.5:
        raise InputError(f"A judge that is right on {exact_percent(accuracy)} is worse than a coin. Reverse its marks.")
    if plain.n > _MOST_PLAIN_LABELS:
        raise InputError(
            f"Without a judge that takes {plain.n:,} labels, and plans with one go up to {_MOST_PLAIN_LABELS:,}. "
            "Raise epsilon."
        )
