"""The doubts that depend on what is claimed: the metric, the winner, and the model that a gate protects."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from pacwise.certificate import Doubt, settle
from pacwise.observations._doubts._agreements import unchecked_agreements
from pacwise.observations._doubts._all import doubts_about
from pacwise.observations._doubts._all_repeats import repeated_labels, repeats_for
from pacwise.observations._doubts._aspects import aspects_of_one_model
from pacwise.observations._doubts._flagged import only_flagged_rows
from pacwise.observations._doubts._guesses import former_model, key_among_models, reversed_order, suspicious_models
from pacwise.observations._doubts._labels import free_for_the_winner, label_counts, placeholders
from pacwise.observations._doubts._mined import mined_mistakes, never_both_right
from pacwise.observations._doubts._miscounts import failed_calls, handicap, missing_predictions, missing_results
from pacwise.observations._doubts._picked import picked_by_result
from pacwise.observations._doubts._raised import is_doubted, still_open, text_of
from pacwise.observations._doubts._rebalanced import depend_on_prevalence, rebalanced_classes
from pacwise.observations._doubts._standstill import answers_that_are_not_its_own
from pacwise.observations._doubts._vocabulary import is_a_response
from pacwise.observations._outcomes import Predictions


def settled_doubts(
    found: Predictions,
    *,
    gated: bool,
    winners: Sequence[str] | None = None,
    metrics: Collection[str] = (),
    compared: Collection[str] = (),
    may_grow: bool = False,
) -> tuple[Doubt, ...]:
    """All the doubts; with `gated`, an open one is an error. By default the fewest mistakes win.

    `compared` are two models of which nothing is claimed but their difference in error. Rows that `may_grow` may
    yet get a class that they lack.
    """
    doubts = list(found.doubts)
    winners = winners or [_with_fewest_mistakes(found)]
    for labelling in found.labellings:
        is_flawless = not all(map(found.mistakes.get, range(len(found.models))))
        if of_gaps := labelling.doubts(metrics, found.given, may_grow=may_grow, is_flawless=is_flawless):
            doubts += of_gaps
            break
    if not found.table.scores:
        roles = found.roles_for(list(dict.fromkeys([*winners[:1], *found.models])))
        doubts += only_flagged_rows(roles, metrics, are_scores=found.kind == "score")
        doubts += rebalanced_classes(roles, metrics)
        if depend_on_prevalence(metrics) and found.kind == "prediction" and not is_doubted("independent-rows", doubts):
            doubts += repeated_labels(found.roles)
        if not is_doubted("true-labels", doubts):
            doubts += unchecked_agreements(found.roles, compared)
    if found.classes is not None and "value" in found.losses:
        counts = label_counts(found.rows, found.losses, 0 if found.kind == "score" else len(found.models))
        doubts += placeholders(found.classes, counts, found.positive)
        if counts.models > 1 and winners[0] in found.models and not is_doubted("true-labels", doubts):
            own = found.losses.filter(pl.col("column") == found.models.index(winners[0]))
            doubts += free_for_the_winner(found.classes, label_counts(found.rows, own, 1))
    if found.models_are_guess:
        suspects = suspicious_models(found.table, found.models, found.mistakes, found.data.rows_used, f"--{found.kind}")
        doubts += [suspects[model] for model in winners if model in suspects]
    if winners[0] in found.models and not is_doubted("fixed-models", doubts):
        doubts += key_among_models(winners[0], found.models, found.mistakes)
    return settle(doubts, found.given.assume, refuse=gated)


def with_best(found: Predictions, winner: str, unproven: Collection[str] | None, paid_for: float) -> Predictions:
    """With the doubts about a claim for the best model alone. If it passes a gate, `unproven` are those that do not."""
    doubts = list(found.doubts)
    if found.models_are_guess:
        doubts += former_model(winner, found.models, found.mistakes, unproven, f"--{found.kind}")
    if unproven:
        by_pattern = found.guesses.get("asked", {}).get(found.kind) is not None and not found.table.scores
        roles = found.roles_for(found.models)
        doubts += aspects_of_one_model(roles, winner, unproven, found.kind, by_pattern=by_pattern)
    return _judging(with_choice_of(replace(found, doubts=doubts), winner, paid_for), winner)


def with_choice_of(found: Predictions, model: str, paid_for: float | None) -> Predictions:
    """With the doubts that the model was picked from more than are `paid_for`, which is None if none can be."""
    doubts = picked_by_result(found.roles_for([model]), found.others, paid_for, len(found.models))
    return replace(found, doubts=[*found.doubts, *doubts])


def with_handicap_of(found: Predictions, model: str, rival: str) -> Predictions:
    """With the doubts about a comparison in which the mistakes of `model` count in favour of `rival`."""
    own, rivals = (found.losses.filter(pl.col("column") == found.models.index(name)) for name in (model, rival))
    if found.has_losses:
        total = found.mistakes.get(found.models.index(model), 0)
        signs = missing_results(model, _unscored(found, model), _unscored(found, rival), total)
    elif found.given.pool is None:
        signs = handicap(model, own, rivals, found.rows)
    else:  # among disagreements, a sound model may well be no better than chance
        signs = missing_predictions(model, own, rivals, found.rows)
    roles = found.roles_for([model])
    of_the_model = list(signs) or list(failed_calls(roles, rival))
    doubts = [*found.doubts, *of_the_model]
    said = text_of([*still_open(found.doubts, roles.settings), *of_the_model])
    doubts += mined_mistakes(replace(roles, alike=found.others), rival, said)
    if not is_doubted("true-labels", doubts) and found.given.pool is None:
        doubts += answers_that_are_not_its_own(roles, rival)
    may_lack_easy_rows = int(own["count"].sum()) + int(rivals["count"].sum()) >= int(found.rows["count"].sum())
    counts_all_mistakes = not found.has_losses and found.given.pool is None
    if may_lack_easy_rows and counts_all_mistakes and not is_doubted("random-sample", doubts):
        doubts += never_both_right(roles, rival)
    return _judging(_with_repeats_for(replace(found, doubts=doubts), model), rival)


def with_gate_for(found: Predictions, rival: str, model: str) -> Predictions:
    """With the doubt about a requirement that `rival` do as well as `model`, which did worse."""
    return replace(found, doubts=[*found.doubts, *reversed_order(model, rival)])


def _judging(found: Predictions, model: str) -> Predictions:
    """The signs so far went by the first model or by the best, and a gate need not be about either."""
    if len(found.models) == 1 or not ((roles := found.roles).unused or any(map(is_a_response, found.models))):
        return found
    known = {doubt.assumption for doubt in found.doubts}
    doubts = (doubt for doubt in doubts_about(roles.of_one(model), []) if doubt.assumption not in known)
    return _with_repeats_for(replace(found, doubts=[*found.doubts, *doubts]), model)


def _with_repeats_for(found: Predictions, model: str) -> Predictions:
    if is_doubted("independent-rows", found.doubts) or not (roles := found.roles).others:
        return found
    return replace(found, doubts=[*found.doubts, *repeats_for(roles, model)])


def _with_fewest_mistakes(found: Predictions) -> str:
    mistakes = found.mistakes
    return found.models[min(range(len(found.models)), key=lambda position: mistakes.get(position, 0))]


def _unscored(found: Predictions, model: str) -> int:
    if model in found.table.scores:
        return found.table.scores[model].unscored
    return found.blanks.get(found.models.index(model), 0)
