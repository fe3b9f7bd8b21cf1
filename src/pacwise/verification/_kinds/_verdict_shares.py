"""The shares of δ that one model's claims may have under `--verdict-only`.

A model that misses some requirement passes only if that one test errs, so each test may have the model's whole share.
That argument needs the test that errs to be known beforehand. But a pass is about the groups and classes that appear,
and a rare one may miss its requirement. Given one column's groups the test is known again; but conditioning on a second
column would change a group's true rate. So the claims that depend on what appears form families, which divide the
model's share equally: one for each `--by` column, and, without `--classes`, one for each required macro average or
metric of single classes. Two kinds of family divide their part further:

- F1 and Jaccard of single classes have half. A false pass needs the test to err for a failing class in the first row
  that names one, and a row names at most two classes.
- A macro average shares its part among groups as usual, since the classes that appear decide which groups fail.
"""

from collections.abc import Iterator, Sequence

from flint import arb

from pacwise.certificate import Claim, Requirement, Settings
from pacwise.metrics import METRICS, Macro, Spread
from pacwise.verification._groups import Groupings, group_shares
from pacwise.verification._kinds._own_groups import has_own_groups, is_entangled


def verdict_shares(of_model: arb, claims: Sequence[Claim], settings: Settings, groupings: Groupings) -> Iterator[arb]:
    of_family = of_model / _families(claims, settings, groupings)
    among_groups = group_shares(of_family, groupings)
    for claim in claims:
        form = METRICS[claim.metric].form
        if not _is_of_seen_classes(claim, settings):
            is_of_seen_groups = isinstance(form, Spread) or (claim.group is not None and not settings.per_class)
            yield of_family if is_of_seen_groups else of_model
        elif isinstance(form, Macro):
            yield among_groups.get(claim.group, arb(0))
        else:
            yield of_family / 2 if is_entangled(claim.metric, settings) else of_family


def _families(claims: Sequence[Claim], settings: Settings, groupings: Groupings) -> int:
    names = {requirement.metric for requirement in Requirement.parse_all(settings.require)}
    required = [claim for claim in claims if claim.metric in names]
    of_seen = [claim for claim in required if _is_of_seen_classes(claim, settings)]
    columns = len(groupings) if len(of_seen) < len(required) else 0
    return max(columns + len({METRICS[claim.metric].event(claim.side) for claim in of_seen}), 1)


def _is_of_seen_classes(claim: Claim, settings: Settings) -> bool:
    form = METRICS[claim.metric].form
    if settings.classes is not None or settings.cutoff is not None or isinstance(form, Spread):
        return False
    return isinstance(form, Macro) or has_own_groups(claim.metric, settings)
