"""Whether a certificate says what a second count of the data gives."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pacwise._errors import InputError, OpenDoubtError
from pacwise._printing import listed
from pacwise.certificate import ASSUMPTION_IDS, Certificate, Claim, Data, Doubt, build
from pacwise.verification._consistency import describe

# The parameters that are evidence, and not part of a proof.
_EVIDENCE = (
    "cells",
    "confusion",
    "counts",
    "declared",
    "grid",
    "groups",
    "halves",
    "hits",
    "negatives",
    "positives",
    "predicted",
    "range",
    "sizes",
    "strata",
    "strays",
)


def recount_problems(stated: Certificate, found: Certificate) -> Iterator[str]:
    yield from data_problems(stated.data, found.data)
    yield from count_problems(stated.claims, found.claims)
    yield from lost_doubts(stated, found.doubts)


def lost_doubts(stated: Certificate, found: Sequence[Doubt]) -> Iterator[str]:
    """Doubts are matched by their assumption, since their wording may change."""
    if stated.version is None and not stated.requirements:
        return  # the first release put its warnings in the notes, and a bound alone is no verdict
    missing = Counter(doubt.assumption for doubt in found) - Counter(doubt.assumption for doubt in stated.doubts)
    for doubt in found:
        if doubt.assumption in missing:
            yield f"The data raises a doubt about {doubt.assumption} that the certificate leaves out. {doubt.text}"


def data_problems(stated: Data, found: Data) -> Iterator[str]:
    """Whether the data that was given is the data that the certificate names."""
    if stated.files and found.files and _hashes(stated) != _hashes(found):
        yield f"The data is not what was certified: its SHA-256 differs from that of {_names(stated)}."
    if (stated.rows_used, stated.rows_skipped) != (found.rows_used, found.rows_skipped):
        yield (
            f"The data has {found.rows_used:,} usable rows and {found.rows_skipped:,} skipped; the certificate says "
            f"{stated.rows_used:,} and {stated.rows_skipped:,}."
        )


def count_problems(stated: Sequence[Claim], found: Sequence[Claim]) -> Iterator[str]:
    """Whether two sets of claims rest on the same evidence."""
    recounted = {(claim.model, claim.metric, claim.group): claim for claim in found}
    for claim in stated:
        other = recounted.pop((claim.model, claim.metric, claim.group), None)
        if other is None:
            yield f"{describe(claim)} is not in the data."
        elif (claim.n, claim.count) != (other.n, other.count):
            yield f"{describe(claim)} rests on {_evidence(claim)}, but the data has {_evidence(other)}."
        elif _summary(claim) != _summary(other) or not math.isclose(claim.estimate or 0, other.estimate or 0):
            yield f"{describe(claim)} rests on other values than the data has."
    for claim in recounted.values():
        yield f"{describe(claim)} is in the data, but was left out of the certificate."


def _hashes(data: Data) -> list[str]:
    return sorted(file.sha256 for file in data.files)


def _names(data: Data) -> str:
    return listed(file.name for file in data.files)


def _evidence(claim: Claim) -> str:
    return f"n = {claim.n:,}" if claim.count is None else f"{claim.count:,} of {claim.n:,}"


def _summary(claim: Claim) -> list[object]:
    return [claim.parameters.get(key) for key in _EVIDENCE]


def made_again(make: Callable[..., Certificate], sources: Any, certificate: Certificate) -> Certificate:
    """The certificate that the data gives. Columns that were guessed are guessed again, so that their doubts recur."""
    options = {name: value for name, value in certificate.settings.items() if name != "by_test"}
    options["delta"] = certificate.delta
    if asked := build(dict[str, list[str] | None], certificate.details.get("asked", {}), "details"):
        as_asked = {name: asked[name] for name in asked.keys() & options.keys()}
        with contextlib.suppress(InputError):  # a later release may guess otherwise, and the settings still stand
            found = _despite_doubts(make, sources, options | as_asked)
            if all(found.settings.get(name) == certificate.settings.get(name) for name in asked):
                return found
    return _despite_doubts(make, sources, options)


def _despite_doubts(make: Callable[..., Certificate], sources: Any, options: dict[str, Any]) -> Certificate:
    """Open doubts are let through, to be reported. Some are raised only under the certificate's own --assume."""
    try:
        return make(sources, **options)
    except OpenDoubtError as refusal:
        found = make(sources, **options | {"assume": ASSUMPTION_IDS})
        known = {doubt.text for doubt in found.doubts}
        return replace(found, doubts=(*found.doubts, *(doubt for doubt in refusal.doubts if doubt.text not in known)))
