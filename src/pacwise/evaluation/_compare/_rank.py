"""Many models: which are provably worse than the one that did best, or an interval on each one's rank."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.bounds import GRID
from pacwise.certificate import Bound, Certificate, Claim
from pacwise.designs import Clusters, Differences, Independent, no_sound_bound
from pacwise.evaluation._compare._contest import Contest
from pacwise.evaluation._compare._measures import MeanMeasure, Measure
from pacwise.evaluation._compare._tally import Tally
from pacwise.methods import Orders, SignTest, by_gaffke_tests, by_sign_tests, claims_for
from pacwise.metrics import RANK

MAX_RANKED = 3000
MAX_RANKED_BY_MEANS = 200
MAX_CELLS = 3 * 10**7  # in the histograms of all the pairs


def rank(contest: Contest) -> Certificate:
    name, measure = _the_measure(contest)
    tally, losses = Tally(measure, contest.models), Tally(contest.usual_measure, contest.models)
    contest.count(tally, losses)
    values, sign = tally.values(), (-1 if measure.metric.higher_is_better else 1)
    badness = [math.inf if value is None else sign * value for value in values]
    order = sorted(range(len(values)), key=badness.__getitem__)
    # The rows chose the order, so every ordered pair is paid for, not only those that are reported.
    test = Budget.of(contest.request.delta).split(contest.candidates * (contest.candidates - 1))
    if contest.request.ranks:
        claims, is_worse = _intervals(contest, measure, order, badness, test)
    else:
        claims, is_worse = _against_the_best(contest, name, order, test)
    rivals = [contest.models[place] for place in order[1:]]
    details: dict[str, Any] = {
        **contest.observed(losses, order),
        "undecided": [rival for rival, proven in zip(rivals, is_worse, strict=True) if not proven],
        "worse": [rival for rival, proven in zip(rivals, is_worse, strict=True) if proven],
    }
    if measure != contest.usual_measure:
        details["observed"] = {contest.models[place]: values[place] for place in order}
    return contest.certificate("rank", claims=tuple(claims), selected=contest.models[order[0]], details=details)


def _the_measure(contest: Contest) -> tuple[str, Measure]:
    for flag, is_given in (("--require", contest.request.requirements), ("--by", contest.predictions.groupings)):
        if is_given and contest.request.ranks:
            raise InputError(f"{flag} is about the difference between two models, so it does not go with --ranks.")
        if is_given:
            raise InputError(
                f"{flag} is about two models, and there are {len(contest.models):,}: {listed(contest.models, 5)}. "
                "Name two with --models A B."
            )
    (name, measure), *others = contest.measures.items()
    if others:
        raise InputError("Models are ranked by one metric. Give one --metric, or name two models with --models A B.")
    if measure.metric.higher_is_better is None:
        raise InputError(f"No {measure.metric.words} is better than another, so it gives no ranking. Change --metric.")
    return name, measure


def _against_the_best(contest: Contest, name: str, order: list[int], test: Budget) -> tuple[list[Claim], list[bool]]:
    """Each claim is on a difference that is positive where the rival is worse."""
    measure, (best, *rivals) = contest.measures[name], order
    pairs = [(best, rival) if measure.metric.higher_is_better else (rival, best) for rival in rivals]
    contest.count(tally := Tally(measure, contest.models, pairs=pairs))
    claims = claims_for([contest.question(name, pair, "lower", test) for pair in tally.evidence()[0]])
    return claims, [claim.lower > 0 or (claim.method in SignTest.names and claim.lower == 0) for claim in claims]


def _intervals(
    contest: Contest, measure: Measure, order: list[int], badness: list[float], test: Budget
) -> tuple[list[Claim], list[bool]]:
    if not isinstance(measure, MeanMeasure):
        raise InputError(
            f"There are no intervals on ranks by {measure.metric.words}. Leave out --ranks to test each model against "
            "the best, or rank by error, recall or specificity."
        )
    if not isinstance(contest.design, Independent | Clusters):
        raise no_sound_bound(RANK, contest.design, cure="Leave out --ranks.")
    orders, n = (_by_signs if measure.binary else _by_means)(contest, measure, test)
    models, ahead = len(order), np.searchsorted(np.sort(badness), badness)
    claims = [
        Bound(
            method=orders.method,
            n=n,
            count=None,
            estimate=1.0 + int(ahead[place]),
            lower=1 + orders.is_worse[place].sum(),
            upper=models - orders.is_worse[:, place].sum(),
            ends=(1.0, float(models)),
            parameters={"range": [1, models], "behind": orders.behind[place], "ahead": orders.ahead[place]},
        ).claim(contest.models[place], RANK, "both", _share_of_a_rank(test, models))
        for place in order
    ]
    return claims, orders.is_worse[order[1:], order[0]].tolist()


def _share_of_a_rank(test: Budget, models: int) -> float:
    """That of the two tests against each other model. It is rounded down by less than the tests leave unspent.

    Every test serves two ranks, so these shares add up to twice what is spent.
    """
    return test.log_delta + math.log(2 * (models - 1)) - 1e-10


def _by_signs(contest: Contest, measure: Measure, test: Budget) -> tuple[Orders, int]:
    _refuse_too_many(contest, MAX_RANKED)
    together, n = np.zeros((len(contest.models),) * 2), 0
    for rows in contest.rows():
        counted, among = measure.terms(rows)
        together += (counted * rows.counts[:, None]).T @ counted
        n += int(rows.counts[among[:, 0] > 0].sum())
    only: NDArray[np.int64] = (together.diagonal()[:, None] - together).astype(np.int64)
    return by_sign_tests(only.T if measure.metric.higher_is_better else only, test), n


def _by_means(contest: Contest, measure: Measure, test: Budget) -> tuple[Orders, int]:
    cells = min(contest.observations, 2 * GRID + 1)
    _refuse_too_many(contest, min(MAX_RANKED_BY_MEANS, math.isqrt(2 * MAX_CELLS // cells)))
    pairs = list(combinations(range(len(contest.models)), 2))
    contest.count(tally := Tally(measure, contest.models, pairs=pairs))
    found = [pair for pair in tally.evidence()[0] if isinstance(pair, Differences)]
    if measure.metric.higher_is_better:
        pairs = [(second, first) for first, second in pairs]
    gains = {places: pair.histogram for places, pair in zip(pairs, found, strict=True)}
    return by_gaffke_tests(len(contest.models), gains, test), found[0].size


def _refuse_too_many(contest: Contest, most: int) -> None:
    if len(contest.models) > most:
        raise InputError(
            f"--ranks tests every pair, and on these rows it takes at most {most:,} models; there are "
            f"{len(contest.models):,}. Leave it out to test each against the best, or name fewer and give --candidates."
        )
