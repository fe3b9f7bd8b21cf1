"""A cut-off on a score."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pacwise._printing import confidence, counted, percent
from pacwise.certificate import Certificate, Requirement, Settings
from pacwise.metrics import (
    ACCURACY,
    ERROR,
    FALSE_NEGATIVE_RATE,
    FALSE_POSITIVE_RATE,
    FP,
    METRICS,
    PRECISION,
    RECALL,
    SELECTION_RATE,
    SPECIFICITY,
    TP,
    Metric,
)
from pacwise.report._figure import BLUE, GREEN, PALE_GREY, RED
from pacwise.report._requirements import limit_in_words, requirement_in_words
from pacwise.report._view import Block, Grid, Listing, Picture, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COMPLEMENTS = {SPECIFICITY: FALSE_POSITIVE_RATE, FALSE_NEGATIVE_RATE: RECALL, ACCURACY: ERROR}
_SHARE_ANSWERED = "share_answered"


def view(certificate: Certificate) -> View:
    settings, details = Settings.of(certificate.settings), certificate.details
    requirements, answering = Requirement.parse_all(settings.require), bool(settings.correct or settings.prediction)
    promise, level = " and ".join(map(requirement_in_words, requirements)), confidence(certificate.delta)
    kind = "right" if answering else "positive"
    rows = f"{counted(certificate.data.rows_used, 'row')} ({details['positives']:,} {kind})"
    evidence: list[Block]
    if certificate.threshold is None:
        answer = f"At {level} confidence, no cut-off on {settings.score} can be proven to give {promise}."
        evidence = [f"There are {rows}.", *_advice(details["advice"])]
    else:
        # The cut-off is printed with every digit: a rounded one would be another rule.
        rule = f"{settings.score} {details['operator']} {certificate.threshold!r}"
        if answering:
            answer = f"With {level} confidence, answering only where {rule} gives {promise} on new examples."
            opening = (
                f"It answers {percent(details['observed'][_SHARE_ANSWERED])} of the rows; the error is among those."
            )
        else:
            answer = f"With {level} confidence, flagging {rule} gives {promise} on new examples."
            opening = f"The positive class is {str(settings.positive).strip()}."
        evidence = [
            f"{opening} On the {rows}, the rule did as below; only what is under 'proven' is a guarantee.",
            _grid(certificate, requirements, answering),
        ]
    if details["positives"] and details["negatives"]:
        caption = "The trade-off on these rows as the cut-off moves. A dashed line is a required limit."
        if certificate.claims:
            caption += " The dot is the certified cut-off, which keeps a margin for chance."
        evidence.insert(1, Picture(caption, lambda axes: _draw(axes, certificate, requirements, answering)))
    return View(
        title="Threshold",
        answer=answer,
        evidence=evidence,
        assumptions=certificate.assumptions,
        notes=certificate.notes,
    )


def _advice(choices: Sequence[Sequence[str]]) -> Iterator[Block]:
    if not choices:
        yield "No weaker limit would have passed either. Label more rows."
        return
    yield f"These rows would have passed {'any one of these lines' if len(choices) > 1 else 'this'}:"
    yield Listing([" ".join(f"--require '{text}'" for text in choice) for choice in choices])
    yield "That is advice, not a guarantee: a limit chosen after seeing the rows must be proven on new ones."


def _words(metric: Metric, answering: bool) -> str:
    return "share answered" if answering and metric == SELECTION_RATE else metric.words


def _observed(certificate: Certificate) -> dict[Metric, float | None]:
    rates = certificate.details["observed"].items()
    return {SELECTION_RATE if name == _SHARE_ANSWERED else METRICS[name]: value for name, value in rates}


def _grid(certificate: Certificate, requirements: Sequence[Requirement], answering: bool) -> Grid:
    observed = {METRICS[claim.metric]: claim.estimate for claim in certificate.claims} | _observed(certificate)
    proven = {requirement.metric: limit_in_words(requirement) for requirement in requirements}
    rows = [
        [_words(metric, answering), "-" if value is None else percent(value), proven.get(metric.name, "")]
        for metric, value in observed.items()
    ]
    return Grid(["metric", "observed", "proven"], rows)


def _draw(axes: Axes, certificate: Certificate, requirements: Sequence[Requirement], answering: bool) -> None:
    import numpy as np
    from matplotlib.ticker import PercentFormatter

    details, limits = certificate.details, {METRICS[each.metric]: each.limit for each in requirements}
    limits |= {other: 1 - limits[metric] for metric, other in _COMPLEMENTS.items() if metric in limits}
    hits, alarms = (np.array(details["curve"][cell]) for cell in (TP, FP))
    rates = {
        RECALL: hits / details["positives"],
        PRECISION: hits / (hits + alarms),
        FALSE_POSITIVE_RATE: alarms / details["negatives"],
        ERROR: alarms / (hits + alarms),
        SELECTION_RATE: (hits + alarms) / certificate.data.rows_used,
    }
    if answering:
        gain, cost = SELECTION_RATE, ERROR
    elif FALSE_POSITIVE_RATE in limits and PRECISION not in limits:
        gain, cost = RECALL, FALSE_POSITIVE_RATE
    else:
        gain, cost = RECALL, PRECISION
    axes.plot(rates[gain], rates[cost], ".-", color=BLUE, markersize=3)
    for metric, line in ((gain, axes.axvline), (cost, axes.axhline)):
        if metric in limits:
            line(limits[metric], color=RED, linestyle="--", linewidth=1.2)
    if certificate.claims and None not in (point := [_observed(certificate)[metric] for metric in (gain, cost)]):
        axes.plot(*np.array(point), "o", color=GREEN, markersize=9, label="the certified cut-off")
        axes.legend(loc="lower left" if cost == PRECISION else "upper left", frameon=True)  # or it reads as a point
    axes.set(xlim=(-0.02, 1.02), xlabel=_words(gain, answering), ylabel=cost.words)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(color=PALE_GREY)
