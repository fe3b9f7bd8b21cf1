"""The doubts about a comparison that depend on which of the two models it favours."""

from collections import defaultdict
from collections.abc import Sequence

from pacwise.certificate import Claim, Requirement
from pacwise.metrics import METRICS, subject_of
from pacwise.observations import Predictions


def with_handicaps(
    found: Predictions,
    models: Sequence[str],
    requirements: Sequence[Requirement],
    claims: Sequence[Claim],
    selected: str | None,
) -> Predictions:
    """With the doubts about each of two models whose mistakes help a requirement, or else the winner, to hold."""
    if len(models) != 2:
        return found
    (a, b), protected = models, defaultdict(set)
    for rule in requirements:
        if (higher_is_better := subject_of(METRICS[rule.metric]).higher_is_better) is not None:
            protected[rule.metric].add(a if (rule.side == "lower") == higher_is_better else b)
    for model, rival in sorted([(a, b), (b, a)]):
        if any(rival in own for own in protected.values()) or (not requirements and rival == selected):
            found = found.with_handicap_of(model, rival)
        # If the model that is named like the newer is also the better, the other may well be meant to catch up.
        one_sided = (claim for claim in claims if protected.get(claim.metric) == {rival})
        if any(_is_behind(claim, is_first=model == a) for claim in one_sided):
            found = found.with_gate_for(rival, model)
    return found


def _is_behind(difference: Claim, *, is_first: bool) -> bool:
    """Whether the first of the two models, or else the second, did worse on these rows."""
    if not difference.estimate:
        return difference.estimate is None
    first_leads = (difference.estimate > 0) == subject_of(METRICS[difference.metric]).higher_is_better
    return first_leads != is_first
