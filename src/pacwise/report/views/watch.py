"""The state of a sequential test."""

from collections.abc import Mapping
from typing import Any

from pacwise._printing import confidence, counted, percent
from pacwise.certificate import Certificate, Requirement
from pacwise.metrics import METRICS, Mean, Metric
from pacwise.report._requirements import requirement_in_words
from pacwise.report._view import View


def view(certificate: Certificate) -> View:
    (claim,), (verdict,), details = certificate.claims, certificate.requirements, certificate.details
    promise, level = requirement_in_words(Requirement.parse(verdict.text)), confidence(certificate.delta)
    model = certificate.settings.get("prediction")
    model = "the model" if model in (None, "prediction") else model
    if verdict.status == "proven":
        answer, step = f"Proven: with {level} confidence, {model} has {promise}.", "You can stop labelling."
    elif verdict.status == "refuted":
        answer = f"Refuted: with {level} confidence, {model} does not have {promise}."
        step = "You can stop labelling."
    elif details["out_of_labels"]:
        answer = f"Undecided: the labels allowed by --max-labels neither prove nor refute {promise}."
        step = "To go on, raise --max-labels."
    else:
        answer = f"Still undecided: the labels so far neither prove nor refute {promise}."
        step = f"Keep labelling. {_soonest(METRICS[claim.metric], details)}"
    return View(
        title="Sequential test",
        answer=answer,
        evidence=[f"{_seen(certificate)} {step}"],
        assumptions=certificate.assumptions,
        notes=certificate.notes,
    )


def _seen(certificate: Certificate) -> str:
    (claim,), labels = certificate.claims, counted(certificate.data.rows_used, "label")
    metric, count = METRICS[claim.metric], claim.count or 0
    if not certificate.data.rows_used:
        return "No outcome has been counted yet."
    if claim.estimate is None:
        return f"Of {labels}, none counts towards the {metric.words} yet."
    if isinstance(metric.form, Mean):
        mistakes = claim.n - count if metric.form.of_rest else count
        return f"It made {counted(mistakes, 'mistake')} on {labels} ({percent(mistakes / claim.n)})."
    positive = certificate.settings.get("positive")
    among = "" if positive is None else f", with {str(positive).strip()} as the positive class"
    return (
        f"In {labels}{among}, {count:,} of {claim.n:,} {metric.count_words} ({metric.words} {percent(claim.estimate)})."
    )


def _soonest(metric: Metric, details: Mapping[str, Any]) -> str:
    right, wrong = ("unflagged row", "flagged row") if metric.higher_is_better is None else ("right answer", "mistake")
    among = "" if isinstance(metric.form, Mean) or metric.higher_is_better is None else ", of the rows that count"
    return (
        f"The soonest verdict would follow {counted(details['right_to_decide'], right)} in a row, or "
        f"{counted(details['wrong_to_decide'], wrong)} in a row{among}."
    )
