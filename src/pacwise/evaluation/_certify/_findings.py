"""What the rows add to a certificate once its winner is known: the doubts, and the baseline."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict

import polars as pl

from pacwise import observations
from pacwise._printing import listed
from pacwise.certificate import Certificate
from pacwise.evaluation._certify._drawing import drawing_details
from pacwise.evaluation._certify._per_class import with_confusion

if TYPE_CHECKING:
    from pacwise.observations import Predictions

# Always guessing the commonest class, where that is as good as the model.
Baseline = TypedDict("Baseline", {"class": str, "error": float})


def with_findings(certificate: Certificate, found: "Predictions") -> Certificate:
    leader = certificate.claims[0].model
    own = next(sample for sample in found.samples if leader in sample.models)
    metrics = {claim.metric for claim in certificate.claims}
    unproven = {verdict.model or "" for verdict in certificate.requirements if verdict.status != "proven"}
    has_passed = bool(certificate.requirements) and certificate.passed
    doubted = observations.with_best(found, leader, unproven if has_passed else None, _models_paid_for(certificate))
    doubts = observations.settled_doubts(
        doubted, gated=bool(certificate.requirements), winners=[leader], metrics=metrics
    )
    details: dict[str, Any] = {**certificate.details, **found.guesses, **drawing_details(found, certificate)}
    if has_passed and (baseline := _baseline(own, leader)):
        details["baseline"] = baseline
    # The doubts stand among the notes too, for programs that look for warnings there.
    notes = (*certificate.notes, *_measure_notes(certificate, found), *(doubt.text for doubt in doubts))
    return with_confusion(replace(certificate, doubts=doubts, notes=notes, details=details), own)


def _models_paid_for(certificate: Certificate) -> float:
    settings = certificate.settings
    if settings.get("vc_dim") is not None:
        return math.inf
    if settings.get("bits") is not None:
        return round(float(2 ** min(settings["bits"], 64)), 9)  # lest the logarithm of 10 pay for only 9
    return float(min(settings.get("candidates") or 1, 2**64))


def _baseline(found: "Predictions", model: str) -> Baseline | None:
    # A sample in strata does not show which class is the commonest.
    if found.classes is None or "value" not in found.losses or "stratum" in found.rows:
        return None
    sizes = found.rows.group_by("label").agg(pl.sum("count")).sort("count", "label")
    (key, commonest), rows = sizes.row(-1), int(sizes["count"].sum())
    if found.mistakes.get(found.models.index(model), 0) < rows - commonest:
        return None
    return {"class": found.classes.names[key], "error": (rows - commonest) / rows}


def _measure_notes(certificate: Certificate, found: "Predictions") -> list[str]:
    if not certificate.requirements or not found.measures:
        return []
    columns = next(iter(found.measures.values()))
    return [
        f"{listed(columns)} are measures of one model, so the gate needs all of them. Name one with --{found.kind}."
    ]
