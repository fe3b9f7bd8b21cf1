"""For a gate that is not met: about how many more labels would meet it, if the rates stayed as observed."""

import math
from collections.abc import Sequence
from dataclasses import replace

from pacwise._checks import MAX_N
from pacwise._printing import listed, number
from pacwise.certificate import Claim, Requirement
from pacwise.designs import Counts, Losses
from pacwise.methods import Question, claims_for
from pacwise.metrics import counted_rate


def top_up_notes(
    requirements: Sequence[Requirement], claims: Sequence[Claim], questions: Sequence[Question]
) -> list[str]:
    """`claims` are one model's answers to `questions`, the overall ones first."""
    notes, worth_more = [], False
    size, pool = questions[0].evidence.size, questions[0].design.largest_sample
    unit = "independent observations" if isinstance(questions[0].evidence, Losses) else "labels"
    for requirement in requirements:
        unmet = [
            (claim, question)
            for claim, question in zip(claims, questions, strict=True)
            if claim.metric == requirement.metric
            and claim.estimate is not None
            and requirement.status(claim) != "proven"
        ]
        if not unmet:
            continue
        claim, question = max(unmet, key=lambda pair: _shortfall(pair[0], requirement))
        if question.evidence.grown(1, question.metric.form, requirement.side) is None:
            continue
        is_in_reach = _shortfall(claim, requirement) < math.inf
        factor = _least_factor(requirement, question, (pool or MAX_N) / size) if is_in_reach else None
        rate = "At the observed rate" + ("" if claim.group is None else f" for {listed([claim.group])}")
        if factor is None and pool and is_in_reach:
            notes.append(f"{rate}, nothing short of the whole pool would prove {requirement.text}.")
        elif factor is None:
            notes.append(f"{rate}, no number of further {unit} would prove {requirement.text}.")
        else:
            worth_more = True
            more = number(max(math.ceil((factor - 1) * size), 1), "up", 2)
            where = "" if claim.group is None else ", from all groups together,"
            notes.append(f"{rate}, about {more} more {unit}{where} would prove {requirement.text}.")
    if worth_more:
        cure = "Use a fresh, larger sample."
        if all(map(_can_be_watched, questions)) and all(claim.group is None for claim in claims):
            cure = "Use `pacwise watch` for that, or a fresh sample sized by `pacwise plan test`."
        notes.append(f"Topping up and testing again until it passes voids the guarantee. {cure}")
    return notes


def _can_be_watched(question: Question) -> bool:
    return isinstance(question.evidence, Counts) and counted_rate(question.metric) is not None


def _shortfall(claim: Claim, requirement: Requirement) -> float:
    """How many times narrower the claim would have to be."""
    if claim.estimate is None or not requirement.allows(claim.estimate):
        return math.inf
    room = abs(requirement.limit - claim.estimate)
    bound = claim.upper if requirement.side == "upper" else claim.lower
    return abs(bound - claim.estimate) / max(room, 1e-300)


def _least_factor(requirement: Requirement, question: Question, most: float) -> float | None:
    """By how much the sample must grow, to a percent or so of the growth, under the certificate's own method."""

    def proves(factor: float) -> bool:
        evidence = question.evidence.grown(factor, question.metric.form, requirement.side) or question.evidence
        (claim,) = claims_for([replace(question, refutable=False, evidence=evidence)])
        return requirement.status(claim) == "proven"

    low, high = 1.0, min(2.0, most)
    while not proves(high):
        if high >= most:
            return None
        low, high = high, min(high * min(high, 64), most)
    while high - low > 0.01 * (high - 1) + 1e-4:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if proves(middle) else (middle, high)
    return high
