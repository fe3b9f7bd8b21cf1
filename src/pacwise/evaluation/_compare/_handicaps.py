"""The doubts about a comparison that depend on which of the two models it favours."""

from collections.abc import Sequence

from pacwise.certificate import Claim, Requirement
from pacwise.metrics import METRICS, subject_of
from pacwise.observations import Predictions, with_choice_of, with_gate_for, with_handicap_of


def with_handicaps(
    found: Predictions,
    models: Sequence[str],
    requirements: Sequence[Requirement],
    claims: Sequence[Claim],
    selected: str | None,
    candidates: int,
) -> Predictions:
    """With the doubts about each of two models whose mistakes help a requirement, or else the winner, to hold."""
    if len(models) != 2:
        return found
    a, b = models
    protected = [(rule, _protected(rule, a, b)) for rule in requirements]
    for model, rival in sorted([(a, b), (b, a)]):
        own = [rule for rule, name in protected if name == rival]
        if own or (not requirements and rival == selected):
            found = with_choice_of(with_handicap_of(found, model, rival), rival, candidates)
        both_ways = {rule.metric for rule, name in protected if name == model}
        one_way = (rule for rule in own if rule.metric not in both_ways)
        if any(_hides_a_setback(rule, claim) for rule in one_way for claim in claims if claim.metric == rule.metric):
            found = with_gate_for(found, rival, model)
    return found


def _protected(rule: Requirement, a: str, b: str) -> str | None:
    """The model that a requirement asks to do as well as the other."""
    if (higher_is_better := subject_of(METRICS[rule.metric]).higher_is_better) is None:
        return None
    return a if (rule.side == "lower") == higher_is_better else b


def _hides_a_setback(rule: Requirement, difference: Claim) -> bool:
    """Whether the model that the rule does not protect did worse. If it did better, the other may be meant to catch up.

    One of many groups will be worse by chance, so there it must also fail the same rule the other way round.
    """
    if difference.estimate is None:
        return True
    if rule.side == "lower":
        is_worse, would_fail = difference.estimate > 0, difference.upper > -rule.limit
    else:
        is_worse, would_fail = difference.estimate < 0, difference.lower < -rule.limit
    return is_worse and (difference.group is None or would_fail)
