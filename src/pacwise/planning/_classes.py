"""Plans for learning: enough examples for every hypothesis of a class at once."""

import functools
import math
from dataclasses import replace

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise._printing import counted
from pacwise.bounds import binomial_upper, log_sauer_bound, vc_upper
from pacwise.certificate import INDEPENDENCE
from pacwise.metrics import ERROR
from pacwise.planning._commands import certify_command, class_flag
from pacwise.planning._gap import solve_gap
from pacwise.planning._ghost import least_consistent_size, widest_vc_gap
from pacwise.planning._goal import Goal
from pacwise.planning._limits import typed
from pacwise.planning._plan import Plan
from pacwise.planning._proofs import Proof
from pacwise.planning._request import Request
from pacwise.planning._search import widest_gap

_ASSUMED = (INDEPENDENCE.text, "the class is fixed before they are seen")


def plan_finite(
    *,
    size: int,
    epsilon: float | None = None,
    n: int | None = None,
    delta: float | None = None,
    confidence: float | None = None,
    agnostic: bool = False,
) -> Plan:
    """Examples enough for a class of `size` hypotheses, which may be as many as 2**10000.

    ε bounds the true error of every hypothesis that makes no mistake on them. If `agnostic`, it bounds true error
    minus training error, for every hypothesis.

    >>> plan = plan_finite(size=100, epsilon=0.02)
    >>> plan.n, plan.textbook_n
    (377, 381)
    """
    request, size = Request.of(n, epsilon, delta, confidence), _checks.whole("size", size, least=1, most=None)
    log_size = math.log(size)

    def gap(n: int, log_delta: float) -> float:
        share = Budget(log_delta).split(size).log_delta
        return widest_gap(lambda k: binomial_upper(k, n, log_delta=share), n, rounds=4)

    def textbook(n: int, epsilon: float, log_delta: float) -> bool:
        return n * (2 * epsilon**2 if agnostic else epsilon) >= log_size - log_delta

    request = solve_gap(request, gap, log_size) if agnostic else Proof(size).solved(request, 0)
    return Plan(
        kind="finite",
        **request.fields("Hoeffding's inequality" if agnostic else "The textbook bound", textbook),
        max_errors=None if agnostic else 0,
        n_stable=request.n if request.unknown == "n" and not agnostic else None,
        advice=_advice(request, agnostic),
        explanation=_explanation(request, agnostic),
        command=_command(request, class_flag(size), agnostic),
        assumptions=_ASSUMED,
        details={"size": size if size < 2**53 else None, "log_size": log_size, "agnostic": bool(agnostic)},
    )


def plan_boxes(
    *,
    epsilon: float | None = None,
    n: int | None = None,
    delta: float | None = None,
    confidence: float | None = None,
    dim: int | None = None,
    faces: int | None = None,
) -> Plan:
    """Examples enough for the smallest box around the positives, in `dim` dimensions (2 by default).

    This is also Wilks' tolerance limit. For a region with open sides, give its number of `faces` in place of `dim`.

    >>> plan_boxes(epsilon=0.05).n, plan_boxes(epsilon=0.05, faces=1).n
    (153, 59)
    """
    request = Request.of(n, epsilon, delta, confidence)
    if faces is None:
        sides = 2 * _checks.whole("dim", 2 if dim is None else dim, least=1)
    elif dim is None:
        sides = _checks.whole("faces", faces, least=1)
    else:
        raise InputError("Give dim or faces, not both: a box in d dimensions has 2d faces.")
    request = Proof().solved(request, sides - 1)
    return Plan(
        kind="boxes",
        **request.fields(
            "The proof by strips", lambda n, eps, log_delta: n * eps >= sides * (math.log(sides) - log_delta)
        ),
        n_stable=request.n if request.unknown == "n" else None,
        advice=f"Label {counted(request.n, 'random example')}; take the smallest box around the positive ones.",
        explanation=_explanation(request, agnostic=False),
        assumptions=(
            INDEPENDENCE.text,
            f"the positives are exactly the points of some box with {counted(sides, 'face')}",
        ),
        details={"faces": sides},
    )


def plan_vc(
    *,
    vc_dim: int,
    epsilon: float | None = None,
    n: int | None = None,
    delta: float | None = None,
    confidence: float | None = None,
    agnostic: bool = False,
) -> Plan:
    """Examples enough for a class of VC dimension `vc_dim`, by the bound of `pacwise.bounds.vc_upper`.

    ε means what it does in `plan_finite`.

    >>> plan = plan_vc(vc_dim=10, epsilon=0.05, delta=0.01)
    >>> plan.n_lower < plan.n < plan.textbook_n
    True
    """
    request, vc_dim = Request.of(n, epsilon, delta, confidence), _checks.whole("vc_dim", vc_dim, least=1)

    def textbook(n: int, epsilon: float, log_delta: float) -> bool:
        cost = log_sauer_bound(2 * n, vc_dim) - log_delta
        return n * epsilon**2 >= 8 * (cost + math.log(4)) if agnostic else n * epsilon >= 2 * (cost / math.log(2) + 1)

    if agnostic:
        request = solve_gap(request, functools.partial(widest_vc_gap, vc_dim=vc_dim), 10 * vc_dim)
    elif request.unknown == "n":
        request = replace(request, n=least_consistent_size(vc_dim, request.epsilon, Budget.of(request.delta).log_delta))
    else:
        request = solve_gap(request, lambda n, log_delta: vc_upper(0, n, vc_dim, log_delta=log_delta), 10 * vc_dim)
    lower = _no_learner_below(vc_dim, request)
    return Plan(
        kind="vc",
        **request.fields("The textbook bound", textbook),
        max_errors=None if agnostic else 0,
        n_lower=lower,
        advice=_advice(request, agnostic),
        explanation=(*_explanation(request, agnostic), *_floor_in_words(lower)),
        command=_command(request, f" --vc-dim {vc_dim}", agnostic),
        assumptions=_ASSUMED,
        details={"vc_dim": vc_dim, "agnostic": bool(agnostic)},
    )


def _no_learner_below(vc_dim: int, request: Request) -> int | None:
    """Ehrenfeucht, Haussler, Kearns and Valiant (1989)."""
    if vc_dim < 2 or request.epsilon > 1 / 8 or request.delta > 1 / 100:
        return None
    return math.ceil((vc_dim - 1) / (32 * typed(request.epsilon)))


def _floor_in_words(lower: int | None) -> tuple[str, ...]:
    if lower is None:
        return (
            "That many examples are enough. A size that is too few for every learner is shown only at a VC dimension "
            "of 2 or more, ε at most 12.5% and δ at most 1%.",
        )
    if lower == 1:
        return ()
    return (f"No learner can promise that on every distribution with fewer than {lower:,} examples.",)


def _advice(request: Request, agnostic: bool) -> str:
    choice = "the hypothesis with the fewest mistakes" if agnostic else "any hypothesis that gets them all right"
    return f"Label {counted(request.n, 'random example')}; take {choice}."


def _explanation(request: Request, agnostic: bool) -> tuple[str, ...]:
    if not agnostic:
        return (f"Its true error is at most {request.limit}, except with a chance of {request.risk}.",)
    return (
        f"Except with a chance of {request.risk}, no hypothesis has a true error above its training error plus "
        f"{request.limit}.",
        "That bounds this one-sided gap: not the error itself, and not the distance from the best hypothesis.",
    )


def _command(request: Request, flags: str, agnostic: bool) -> str:
    return (
        f"pacwise certify FILE{flags}{request.flags}"
        if agnostic
        else certify_command(request, Goal(ERROR, is_floor=False), flags)
    )
