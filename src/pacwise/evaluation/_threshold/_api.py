"""The cut-off on a score that provably keeps a promise."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._keywords import only, spelled_out
from pacwise.bounds import Curve
from pacwise.certificate import RANDOM_SEED, Certificate, Settings, settle
from pacwise.designs import assumptions_of
from pacwise.evaluation._threshold._options import ThresholdOptions, VectorOptions
from pacwise.evaluation._threshold._promises import Promise
from pacwise.evaluation._threshold._search import Search
from pacwise.metrics import ERROR, FALSE_POSITIVE_RATE, PRECISION, RECALL
from pacwise.observations import ScoreOptions, Scores, read_scored_rows, side_by_side

_CURVE_POINTS = 200


@spelled_out
def threshold(y_true: ArrayLike, scores: ArrayLike, **options: Unpack[VectorOptions]) -> Certificate:
    """The best cut-off on `scores` that provably meets every requirement. See `threshold_table`.

    >>> certificate = threshold([0] * 100 + [1] * 100, range(200), require="recall>=0.9")
    >>> certificate.details["operator"], certificate.threshold
    ('>=', 104.0)
    """
    columns, _ = side_by_side({"score": scores}, label=y_true)
    return threshold_table(columns, **only(ThresholdOptions, {**options, "score": "score", "label": "label"}))


@spelled_out
def threshold_table(source: object, *, progress: bool = False, **options: Unpack[ThresholdOptions]) -> Certificate:
    """The best cut-off on a column of scores that provably meets every requirement.

    The rule is "positive if score `details['operator']` `threshold`". It flags as few rows as it can if only recall
    is required, and otherwise as many. With `correct` or `prediction`, it says which rows to answer, and the
    requirement is on the error among those. If no cut-off is proven, `threshold` is None and `details['advice']`
    lists weaker requirements that these rows would have met.

    >>> rows = {"correct": [0] * 50 + [1] * 150, "confidence": range(200)}
    >>> threshold_table(rows, correct="correct", require="error<=0.1").details["observed"]["share_answered"]
    0.795
    """
    delta = _checks.delta_of(options.get("delta"), options.get("confidence"))
    answering = options.get("correct") is not None or options.get("prediction") is not None
    promises = Promise.all_of(options.get("require"), answering=answering)
    candidates, seed = options.get("candidates"), options.get("seed")
    tried = 1 if candidates is None else _checks.whole("candidates", candidates, least=1, most=None)
    seed = None if seed is None else _checks.whole("seed", seed)
    rows = read_scored_rows(
        source, only(ScoreOptions, options), [each.requirement.metric for each in promises], tried, progress
    )
    doubts = settle(rows.doubts, options.get("assume"), refuse=True)
    search = Search(rows, Budget.of(delta).split(tried), seed)
    model, curve, cutoff = str(rows.settings.score), search.curve, search.best_cutoff(promises)

    details: dict[str, Any] = {"positives": curve.positives, "negatives": curve.negatives}
    claims, notes = [], [*rows.notes, *(doubt.text for doubt in doubts)]
    if cutoff is None:
        details |= {"operator": None, "advice": search.advice(promises)}
        notes += _backwards_note(rows, answering)
    else:
        claims = [search.claim(model, promise, len(promises), cutoff) for promise in promises]
        details |= {"operator": cutoff.operator, "observed": _observed(curve, cutoff.rule, answering)}
    required = [promise.requirement.text for promise in promises]
    settings = rows.settings.updated(Settings(require=required, candidates=tried))
    assumptions = assumptions_of("threshold", settings, rows=rows.data.rows_used)
    if seed is not None and any(promise.is_about_flagged_rows for promise in promises):
        assumptions += (RANDOM_SEED.text,)
    return Certificate(
        kind="threshold",
        delta=delta,
        claims=tuple(claims),
        selected=None if cutoff is None else model,
        requirements=tuple(promise.requirement.verdict(model, claims) for promise in promises),
        assumptions=assumptions,
        doubts=doubts,
        notes=tuple(notes),
        data=rows.data,
        threshold=None if cutoff is None else cutoff.value,
        settings=settings.to_dict() | {"seed": seed},
        details=details | {"curve": _outline(curve, None if cutoff is None else cutoff.rule)},
    )


def _observed(curve: Curve, rule: int, answering: bool) -> dict[str, float | None]:
    hits, alarms = int(curve.hits[rule]), int(curve.alarms[rule])
    flagged = hits + alarms
    if answering:
        shares = {ERROR.name: (alarms, flagged), "share_answered": (flagged, curve.positives + curve.negatives)}
    else:
        shares = {
            PRECISION.name: (hits, flagged),
            RECALL.name: (hits, curve.positives),
            FALSE_POSITIVE_RATE.name: (alarms, curve.negatives),
        }
    return {name: count / n if n else None for name, (count, n) in shares.items()}


def _outline(curve: Curve, rule: int | None) -> dict[str, list[Any]]:
    """Enough of the trade-off to draw it: what 'score >= cut' flags, at even steps in each count."""
    marks = [np.searchsorted(each, np.linspace(1, each[-1], _CURVE_POINTS // 2)) for each in (curve.hits, curve.alarms)]
    rules = np.unique(np.clip(np.concatenate([*marks, [rule or 1]]), 1, curve.cuts.size))
    columns = {"cut": curve.cuts[rules - 1], "true_positive": curve.hits[rules], "false_positive": curve.alarms[rules]}
    return {name: values.tolist() for name, values in columns.items()}


def _backwards_note(rows: Scores, answering: bool) -> list[str]:
    positives, negatives = (rows.values[side & ~np.isnan(rows.values)] for side in (rows.positive, ~rows.positive))
    if not (positives.size and negatives.size and np.median(positives) < np.median(negatives)):
        return []
    if answering:
        return ["The right answers tend to have the lower scores. If those measure doubt, negate them."]
    return ["The positives tend to have the lower scores. Check --positive, or negate the scores."]
