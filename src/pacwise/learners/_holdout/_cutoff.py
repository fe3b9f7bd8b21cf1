"""Training for a metric other than error. All of it happens within the training part, so no guarantee depends on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri_exp

from pacwise._budget import Budget
from pacwise.certificate import Requirement
from pacwise.learners._goal import Goal
from pacwise.learners._holdout._averaged import fit_average
from pacwise.learners._rows._examples import Examples
from pacwise.metrics import FN, FP, PRECISION, TN, TP, Cell, Dice, Mean, Metric, Rate, metric_named, underlying_form
from pacwise.models import Average, Floats, Predictor

_FOLDS = 3
_ENOUGH = 500  # rows of the rarer class, after which another fold would hardly move the cut-off
_SAFE = 2.5  # standard errors to spare, beyond which a requirement gains no more

Confusions = dict[Cell, Floats]  # each cell's count, at each cut-off


def fit_for_goal(training: Examples, goal: Goal, share: Budget, seed: int) -> Predictor:
    """The averaged learner with its classes counted alike and, for two classes, the cut-off that best serves `goal`.

    `share` is the part of δ that each metric's claim will have.
    """
    predictor = fit_average(training, seed, balanced=True)
    sizes = np.unique(training.labels, return_counts=True)[1]
    if len(sizes) != 2 or sizes.min() < _FOLDS:
        return predictor
    assert isinstance(predictor.form, Average)
    cutoffs, confusions = _cross_validated(training, seed)
    spare = np.full(cutoffs.size, _SAFE)
    for requirement in goal.requirements:
        spare = np.minimum(spare, _standard_errors_clear(requirement, confusions) + ndtri_exp(share.log_delta))
    merits = np.where(spare >= spare.max() - 0.1, _merit(goal.metrics, confusions), -np.inf)
    cutoff = float(cutoffs[merits.argmax()]) * _votes(predictor.form)
    return replace(predictor, form=replace(predictor.form, intercepts=(cutoff, 0.0)))


def _votes(form: Average) -> float:
    return 2 + form.boosting_weight + form.linear_weight


def _cross_validated(training: Examples, seed: int) -> tuple[Floats, Confusions]:
    """Cut-offs on the second class's lead, and the confusion table that each would give on as many fresh rows."""
    is_second = training.labels == training.labels.max()
    folds = np.argsort(np.argsort(is_second, kind="stable")) % _FOLDS  # each class is dealt round the folds
    leads = np.full(folds.size, np.nan)
    for fold in range(_FOLDS):
        predictor = fit_average(training.take(np.flatnonzero(folds != fold)), seed, balanced=True)
        assert isinstance(predictor.form, Average)
        scores = predictor.form.scores(training.rows.take(np.flatnonzero(folds == fold)).filled(predictor.fills))
        leads[folds == fold] = (scores[1] - scores[0]) / _votes(predictor.form)
        if np.bincount(is_second[folds <= fold]).min() >= _ENOUGH:
            break
    done = ~np.isnan(leads)
    edges = np.concatenate([[-1.01], np.unique(leads[done]), [1.01]])
    cutoffs = (edges[1:] + edges[:-1]) / 2
    positives, negatives = np.sort(leads[done & is_second]), np.sort(leads[done & ~is_second])
    missed, cleared = np.searchsorted(positives, cutoffs), np.searchsorted(negatives, cutoffs)
    counts = {TP: positives.size - missed, FN: missed, FP: negatives.size - cleared, TN: cleared}
    return cutoffs, {cell: count / done.mean() for cell, count in counts.items()}


def _rate(rate: Rate, confusions: Confusions) -> tuple[Floats, Floats]:
    """The rate, drawn a little towards a half so that it is always defined, and the rows that it is a share of."""
    counted, rows = (np.sum([confusions[cell] for cell in cells], axis=0) for cells in (rate.counted, rate.among))
    return (counted + 0.5) / (rows + 1), rows


def _balanced_accuracy(confusions: Confusions) -> tuple[Floats, Floats]:
    """Likewise: as many rows as a plain rate of the same variance would need."""
    recall, positives = _rate(Rate((TP,), (FN,)), confusions)
    specificity, negatives = _rate(Rate((TN,), (FP,)), confusions)
    mean = (recall + specificity) / 2
    variance = (recall * (1 - recall) / positives + specificity * (1 - specificity) / negatives) / 4
    return mean, mean * (1 - mean) / variance


def _standard_errors_clear(requirement: Requirement, confusions: Confusions) -> Floats:
    """How far the metric lies on the right side of its limit."""
    form, limit = metric_named(requirement.metric).form, requirement.limit
    if isinstance(form, Dice):
        form, limit = form.rate, limit / (2 - limit)
    if isinstance(form, Mean):
        form = Rate((FP, FN), (TP, TN))
    rate, rows = _rate(form, confusions) if isinstance(form, Rate) else _balanced_accuracy(confusions)
    # The arcsine of its root gives a rate the same variance everywhere.
    distance = 2 * np.sqrt(rows) * (np.arcsin(np.sqrt(rate)) - np.arcsin(np.sqrt(limit)))
    return np.asarray(distance if requirement.side == "lower" else -distance)


def _merit(metrics: Sequence[Metric], confusions: Confusions) -> Floats:
    """Recall alone would flag every row, and precision alone next to none, so both kinds of mistake count."""
    rates = [underlying_form(metric.form) for metric in metrics]
    if not any(isinstance(rate, Rate) and {TP, FP} <= rate.among for rate in rates):
        return _balanced_accuracy(confusions)[0]
    weight = 0.25 if list(metrics) == [PRECISION] else 1.0  # the square of an F-score's beta
    hits = (1 + weight) * confusions[TP]
    return hits / (hits + weight * confusions[FN] + confusions[FP])
