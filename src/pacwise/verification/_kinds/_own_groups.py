"""Claims of `certify` that do not follow the groups of `--by`: those on single classes, and those on gaps.

A metric's share of δ is divided equally among its K classes. Without `--classes` the sample decides K, and the shares
still add up, for these reasons:

- Recall and the false-negative rate are claimed for the labels seen. K is fixed given the labels.
- Precision is claimed for those and for all that the model predicts. Given the predictions, K is at least the number
  of classes that can fail. Taking only the labels seen would pick the lucky classes.
- F1 and Jaccard are claimed for the same classes, at half the share. Given the rows that do not name class c, K is at
  least 1 plus the number of classes in them, which is K - v(c), where v(c) other classes stand only in rows that
  name c. A class vanishes with at most one other, so the v(c) add up to at most K, and Σ 1/(K - v(c)) ≤ 2.

Rates that count true negatives have no such argument, and need `--classes`.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pacwise.certificate import Claim, Settings
from pacwise.metrics import FN, FP, METRICS, TN, Dice, Rate, Spread
from pacwise.verification._consistency import describe


def has_own_groups(metric: str, settings: Settings) -> bool:
    form = METRICS[metric].form
    return isinstance(form, Spread) or (bool(settings.per_class) and isinstance(form, Rate | Dice))


def parts_of_share(claims: Sequence[Claim], settings: Settings) -> dict[str, int]:
    """For each such metric, into how many parts its share of δ must be divided."""
    parts = Counter(claim.metric for claim in claims if has_own_groups(claim.metric, settings))
    for metric in parts:
        if is_entangled(metric, settings):
            parts[metric] *= 2
    return parts


def is_entangled(metric: str, settings: Settings) -> bool:
    """Whether one row counts for two classes, of those that the sample chose."""
    return settings.classes is None and (rate := _rate(metric)) is not None and {FN, FP} <= rate.among


def _rate(metric: str) -> Rate | None:
    form = METRICS[metric].form
    return form.rate if isinstance(form, Dice) else form if isinstance(form, Rate) else None


def own_group_problems(
    claims: Sequence[Claim], settings: Settings, groupings: Mapping[str, Sequence[str]], rows: int
) -> Iterator[str]:
    for metric in parts_of_share(claims, settings):
        own = [claim for claim in claims if claim.metric == metric]
        if (rate := _rate(metric)) is not None:
            if not _has_every_class(own, rate, settings, rows):
                yield f"{describe(own[0])} is not one of a claim for each class."
        elif not _has_every_grouping(own, groupings):
            yield f"{describe(own[0])} is not between the groups that the certificate states."


def _has_every_class(claims: Sequence[Claim], rate: Rate, settings: Settings, rows: int) -> bool:
    names = Counter(claim.group for claim in claims)
    if settings.classes is not None:
        return names == Counter(settings.classes)
    if TN in rate.among or None in names or len(names) < len(claims):
        return False
    # Every row has a label, and a prediction or a missing one that counts against its label.
    return sum(claim.n for claim in claims) >= rows


def _has_every_grouping(claims: Sequence[Claim], groupings: Mapping[str, Sequence[str]]) -> bool:
    expected = {column if len(groupings) > 1 else None: sorted(groups) for column, groups in groupings.items()}
    found = {claim.group: sorted(claim.parameters["groups"]) for claim in claims}
    return len(claims) == len(expected) and found == expected
