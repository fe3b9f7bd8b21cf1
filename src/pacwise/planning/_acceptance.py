"""An acceptance plan: how many examples to label, and how many mistakes still pass."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._printing import counted, exact_percent, percent
from pacwise.planning._commands import certify_command, class_flag
from pacwise.planning._goal import Goal
from pacwise.planning._good_model import GoodModel
from pacwise.planning._plan import Plan
from pacwise.planning._proofs import Proof
from pacwise.planning._request import LEAST_DELTA, Request, Rule
from pacwise.planning._sawtooth import sizes
from pacwise.planning._share import Share, assumptions, needs_share


def plan_test(
    *,
    epsilon: float | None = None,
    n: int | None = None,
    delta: float | None = None,
    confidence: float | None = None,
    expected: float | None = None,
    power: float | None = None,
    candidates: int | None = None,
    population: int | None = None,
    metric: str | None = None,
    share: float | None = None,
    require: str | Iterable[str] | None = None,
    judge_accuracy: float | None = None,
) -> Plan:
    """The least test that proves an error of at most ε, and its pass mark. It agrees with `certify`.

    Args:
        epsilon: The limit to prove. For recall, precision or accuracy it is 1 minus the required value.
        n: The examples to label. Give two of n, ε and δ; δ is 0.05 unless the other two are given.
        delta: The chance that a model with a higher error passes.
        confidence: 1 - δ.
        expected: The error that the model is believed to have: 0.05 for a recall of 95%, unless `require` is given.
            Without it, the plan allows no mistake.
        power: The chance that such a model passes; 0.9 by default.
        candidates: How many models will be tried on the same rows.
        population: The size of the pool that the rows are drawn from, if the claim is about that pool.
        metric: "error" by default, or "recall", "precision" and so on.
        share: For such a metric, the share of rows that count: the positives for recall, say.
        require: The gate's own requirement, such as "recall>=90%", in place of `metric` and `epsilon`. `expected` is
            then the metric's value. Without `share`, n is the number of rows that count.
        judge_accuracy: How often a judge that marks every row of a pool is right. n is then the labels to check it by.

    >>> plan = plan_test(epsilon=0.05, expected=0.03)
    >>> plan.n, plan.max_errors, plan.n_stable, plan.textbook_n
    (832, 31, 900, 13189)
    """
    goal = Goal.of(require, metric, epsilon)
    request = Request.of(n, goal.epsilon(epsilon), delta, confidence)
    good = GoodModel.of(goal.expected(expected), power, request, goal)
    models = 1 if candidates is None else _checks.whole("candidates", candidates, least=1, most=None)
    population = request.checked_population(population)
    lacks_share = share is None and goal.requirement is not None and needs_share(goal.metric)
    rows = Share.of(goal.metric, 1.0 if lacks_share else share, population)
    # `certify` knows how many rows a pool has, but not how many of them count, so there it takes the binomial bound.
    proof = Proof(models, None if rows else population, goal.is_floor)
    # `core` is the request in terms of the rows that count: their number, and the share of them that is unwanted.
    core = replace(request, epsilon=goal.share_to_prove(request.epsilon))
    if rows and core.n:
        core = replace(core, n=rows.counted(core.n))
    core, mark, stable = _solved(core, good, proof)
    if rows and population is not None and (mark + 1) / core.n > core.epsilon:
        raise InputError(f"For {goal.metric.words} in a population, this plan is too small to be exact. Lower delta.")
    request = replace(
        core,
        n=request.n or (rows.needed(core.n) if rows else core.n),
        epsilon=goal.epsilon_proven(core.epsilon) if request.unknown == "epsilon" else request.epsilon,
    )
    achieved = good.chance_of_passing(mark, core.n, proof.population)
    plan = Plan(
        kind="test",
        **request.fields(*_textbook(goal, good, models, rows)),
        max_errors=mark,
        n_stable=rows.needed_if_possible(stable) if rows and stable else stable,
        power=achieved if good.share else None,
        n_counted=core.n if rows else None,
        unit=rows.noun if rows and lacks_share else "example",
        advice=_advice(request.n, core.n, mark, rows, goal),
        explanation=(*_explanation(request, goal, good, achieved, proof, rows), *_sawtooth(core.n, stable, rows)),
        command=certify_command(request, goal, class_flag(models), population),
        assumptions=assumptions(models, population, rows),
        warnings=tuple(_warnings(goal, good)),
        notes=tuple(_notes(request, goal, strict=expected is None and mark == 0, lacks_share=lacks_share)),
        details={
            "metric": goal.metric.name,
            "expected": good.epsilon,
            "candidates": models if models < 2**53 else None,
            "log_candidates": math.log(models),
            "population": population,
            "share": rows.share if rows and not lacks_share else None,
        },
    )
    if judge_accuracy is None:
        return plan
    from pacwise.planning._judge import with_judge

    return with_judge(plan, request, goal, good, proof, judge_accuracy)


def _warnings(goal: Goal, good: GoodModel) -> Iterator[str]:
    if goal.requirement is None and goal.metric.higher_is_better and good.epsilon > 0.5:
        words, given, rest = goal.metric.words, exact_percent(good.epsilon), exact_percent(goal.mirrored(good.epsilon))
        yield (
            f"Check --expected: without --require it is the shortfall from 100%, so {given} was taken for {words} of "
            f"only {rest}. For {words} of {given}, give --expected {rest}."
        )


def _notes(request: Request, goal: Goal, *, strict: bool, lacks_share: bool) -> Iterator[str]:
    words, is_typed = goal.metric.words, goal.requirement is None and request.unknown != "epsilon"
    if goal.is_floor and is_typed and request.epsilon > 0.5:
        rest = exact_percent(goal.mirrored(request.epsilon))
        yield (
            f"Epsilon is a share of mistakes, so this proves {words} of only {rest}. "
            f"For {words} of {request.limit}, give an epsilon of {rest}."
        )
    if strict:
        what = words if goal.requirement else "error"
        yield f"One mistake fails this plan. Give the {what} that you expect (--expected) for one that allows some."
    if lacks_share:
        yield f"The sizes are of the rows that count towards {words}. Give their --share for the labels in all."


def _solved(request: Request, good: GoodModel, proof: Proof) -> tuple[Request, int, int | None]:
    """The request with its answer, the pass mark, and the size from which all sizes work."""
    right = good.limit(proof.population)
    if request.unknown != "n":
        mark = 0 if right is None else request.n - 1 - right.most(request.n)
        solved = proof.solved(request, mark)
        if request.unknown == "delta" and solved.delta == LEAST_DELTA:  # rounded up so far that more mistakes pass
            mark = proof.limit(solved.epsilon, solved.delta).most(solved.n)
        return solved, mark, None
    if right is None:
        solved = proof.solved(request, 0)
        return solved, 0, solved.n
    wrong = proof.limit(request.epsilon, request.delta)
    n, stable = sizes(wrong, right)
    return replace(request, n=n), wrong.most(n), stable


def _textbook(goal: Goal, good: GoodModel, models: int, rows: Share | None) -> tuple[str, Rule]:
    def count(n: int) -> int:
        return n if rows is None else rows.counted_roughly(n)

    def hoeffding(n: int, epsilon: float, log_delta: float) -> bool:
        reach = math.sqrt(math.log(models) - log_delta) + math.sqrt(-math.log1p(-good.power))
        return math.sqrt(2 * count(n)) * (goal.share_of(epsilon) - good.share) >= reach

    def no_mistake(n: int, epsilon: float, log_delta: float) -> bool:
        return count(n) * goal.share_of(epsilon) >= math.log(models) - log_delta

    return ("Hoeffding's inequality", hoeffding) if good.share else ("The textbook bound", no_mistake)


def _advice(n: int, n_counted: int, mark: int, rows: Share | None, goal: Goal) -> str:
    few = "none is" if mark == 0 else f"at most {mark:,} {'is' if mark == 1 else 'are'}"
    if rows is None:
        return f"Label {counted(n, 'random example')}; ship if {few} {goal.unwanted}."
    return rows.advice(n, n_counted, f"; ship if, of those, {few} {goal.unwanted}")


def _explanation(
    request: Request, goal: Goal, good: GoodModel, power: float, proof: Proof, rows: Share | None
) -> Iterator[str]:
    whose = "A model" if proof.candidates == 1 else "Any model"
    together = "" if proof.candidates == 1 else ", all candidates taken together"
    if goal.requirement is None and not goal.is_dice and goal.metric.higher_is_better is not None:
        pool = f"the {proof.population:,} rows" if proof.population else "new examples"
        scope = f"the {rows.noun}s" if rows else pool
        bad = f"that is wrong on over {request.limit} of {scope}"
        expected = f"that is wrong on {exact_percent(good.epsilon)}"
    else:
        limit = goal.mirrored(request.epsilon)
        shown = percent(limit, "down") if request.unknown == "epsilon" else exact_percent(limit)
        bad = f"whose {goal.metric.words} is {'below' if goal.is_floor else 'above'} {shown}"
        expected = f"whose {goal.metric.words} is {exact_percent(goal.mirrored(good.epsilon))}"
    yield f"{whose} {bad} passes with a chance of at most {request.risk}{together}."
    if good.share:
        yield f"One {expected} passes with a chance of {percent(max(power, good.power), 'down')}."


def _sawtooth(n: int, stable: int | None, rows: Share | None) -> Iterator[str]:
    if stable is not None and stable > n:
        unit = f"{rows.noun}s" if rows else "examples"
        yield f"Some larger samples fall short of the planned chance, but none of {stable:,} {unit} or more."
