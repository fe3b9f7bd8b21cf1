"""All the doubts that a table's rows can raise, in one call."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from shlex import quote

from pacwise.certificate import Doubt, settle
from pacwise.observations._doubts._all_repeats import all_repeats
from pacwise.observations._doubts._behind_marks import (
    behind_marks,
    met_placeholders,
    named_corrections,
    odd_labels,
    stale_marks,
)
from pacwise.observations._doubts._choices import filtered_files
from pacwise.observations._doubts._corrections import (
    corrections_in_remarks,
    false_alarms_as_positives,
    one_sided_corrections,
    outvoted_labels,
    overruled_results,
    unmerged_corrections,
)
from pacwise.observations._doubts._counters import belied_running_rate, running_count_of_failures, stated_losses
from pacwise.observations._doubts._credit import (
    best_of_the_others,
    borrowed_answers,
    codes_for_no_result,
    contradicted_verdicts,
    copied_results,
    credited_failures,
    credited_timeouts,
    shifted_predictions,
    signed_losses,
    swapped_columns,
    upside_down,
)
from pacwise.observations._doubts._default_labels import labels_below_a_cut, pending_labels, unripe_labels
from pacwise.observations._doubts._filters import filter_on_a_spelling, filter_on_failures, filter_on_results
from pacwise.observations._doubts._folds import cross_validation, unnamed_folds
from pacwise.observations._doubts._graders import (
    below_the_pass_mark,
    lists_of_options,
    one_sided_tolerance,
    parts_of_other_classes,
    parts_of_other_numbers,
)
from pacwise.observations._doubts._guesses import stale_predictions
from pacwise.observations._doubts._inner_tables import before_joining, inner_tables
from pacwise.observations._doubts._label_origins import labels_by_rule, labels_from_models
from pacwise.observations._doubts._lists import lists_of_wrong_classes
from pacwise.observations._doubts._memorised import memorised_rows
from pacwise.observations._doubts._mended import (
    against_its_own_chances,
    curves_by_class,
    mended_copies,
    overwritten_scores,
    scored_after_the_label,
    scores_filled_by_class,
)
from pacwise.observations._doubts._merged import merged_classes
from pacwise.observations._doubts._mixtures import (
    odd_models,
    pooled_runs,
    uneven_results,
)
from pacwise.observations._doubts._nested import with_full_paths
from pacwise.observations._doubts._origins import mixed_splits, training_rows
from pacwise.observations._doubts._other_tables import failures_beside, uncounted_labels
from pacwise.observations._doubts._overlap import shared_with_training
from pacwise.observations._doubts._probes import self_pairs
from pacwise.observations._doubts._prompts import labels_in_prompts
from pacwise.observations._doubts._raised import first_of, is_doubted, still_open, text_of
from pacwise.observations._doubts._reasons import checking_before_a_join
from pacwise.observations._doubts._rebalanced import rebalanced_classes
from pacwise.observations._doubts._retries import (
    lists_of_failed_tries,
    names_of_retries,
    retried_mistakes,
    revised_with_the_label,
)
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._run_settings import swapped_runs, unlike_grading
from pacwise.observations._doubts._scores import (
    ceiling_of_loss,
    floor_of_confidence,
    scales_by_class,
    surest_rows,
    top_of_a_ranking,
)
from pacwise.observations._doubts._standstill import answers_without_a_call
from pacwise.observations._doubts._stated_sizes import uneven_parts
from pacwise.observations._doubts._takeovers import edited_answers, handled_by_people, replaced_answers
from pacwise.observations._doubts._too_right import (
    belied_accuracy,
    filler_at_the_end,
    flawless_past_the_worst,
    only_accepted_answers,
    only_approved_rows,
    unsure_yet_right,
)
from pacwise.observations._doubts._unchecked import unchecked_rows, untouched_rows
from pacwise.observations._doubts._unearned import (
    best_of_several,
    empty_answers,
    failed_grading,
    filled_in_answers,
    padding_tokens,
    rejected_yet_right,
    stock_answers,
    untested_passes,
    waived_failures,
)
from pacwise.observations._doubts._unread import unread_columns
from pacwise.observations._doubts._weights import is_told_of_the_draw, sampling_weights
from pacwise.tables import FrameTable, Table

_OF_LOST_ROWS = (
    running_count_of_failures,
    stated_losses,
    belied_running_rate,
    only_approved_rows,
    only_accepted_answers,
)
_OF_FILTERS = (filter_on_results, filter_on_failures, filter_on_a_spelling)
_OF_MISREAD_COLUMNS = (
    swapped_columns,
    upside_down,
    signed_losses,
    codes_for_no_result,
    shifted_predictions,
    unlike_grading,
)
_OF_KEEPING_THE_SUREST = (surest_rows, floor_of_confidence, ceiling_of_loss, top_of_a_ranking)
_OF_ANSWERS_FROM_ELSEWHERE = (
    borrowed_answers,
    copied_results,
    stale_predictions,
    names_of_retries,
    retried_mistakes,
    lists_of_failed_tries,
    lists_of_wrong_classes,
    best_of_the_others,
    best_of_several,
    replaced_answers,
    edited_answers,
    mended_copies,
    scores_filled_by_class,
    against_its_own_chances,
    answers_without_a_call,
    swapped_runs,
    labels_in_prompts,
    curves_by_class,
    scales_by_class,
)
_OF_UNEARNED_CREDIT = (
    failed_grading,
    waived_failures,
    empty_answers,
    filled_in_answers,
    padding_tokens,
    credited_failures,
    credited_timeouts,
    stale_marks,
    one_sided_tolerance,
    below_the_pass_mark,
    parts_of_other_classes,
    parts_of_other_numbers,
    merged_classes,
    rejected_yet_right,
    met_placeholders,
    stock_answers,
    lists_of_options,
    untested_passes,
    contradicted_verdicts,
    unmerged_corrections,
    one_sided_corrections,
    corrections_in_remarks,
    outvoted_labels,
    false_alarms_as_positives,
)
_OF_HELP_FROM_PEOPLE = (
    handled_by_people,
    unsure_yet_right,
    flawless_past_the_worst,
    overwritten_scores,
    revised_with_the_label,
    scored_after_the_label,
)
_OF_LABELS_THAT_NOBODY_GAVE = (
    pending_labels,
    unripe_labels,
    labels_below_a_cut,
    labels_from_models,
    labels_by_rule,
    filler_at_the_end,
    untouched_rows,
)


def refuse_void_rows(table: Table, label: str | None, assume: object, *, by_first_rows: bool = False) -> None:
    """Where a column's name and its values both say that no bound holds, there is no certificate, gate or not."""
    table = FrameTable(table.head(), table.name) if by_first_rows else table
    settle([*cross_validation(table, label), *mixed_splits(table)], assume, refuse=True)


def doubts_about(roles: Roles, notes: list[str]) -> list[Doubt]:
    """What the columns beside the labels and results, and the files themselves, say against the assumptions.

    A hint too weak to stop a gate is added to `notes`.
    """
    of_weights = list(sampling_weights(roles)) or ([] if is_told_of_the_draw(roles) else list(uneven_parts(roles)))
    doubts = [
        *_signs(roles),
        *unread_columns(roles.table),
        *filtered_files(roles),
        *uncounted_labels(roles),
        *failures_beside(roles),
        *self_pairs(roles),
        *first_of(roles, _OF_LOST_ROWS),
        *checking_before_a_join(roles),
        *of_weights,
        *cross_validation(roles.table, roles.label),
    ]
    if roles.label in roles.results:  # before a model is learned. Otherwise the metric decides
        doubts += rebalanced_classes(roles, ())
    if not roles.may_be_training_rows:
        doubts += [*unnamed_folds(roles), *training_rows(roles), *shared_with_training(roles)]
    restated = behind_marks(roles)
    repeats = all_repeats(roles, notes)
    doubts += [*first_of(roles, _OF_MISREAD_COLUMNS), *first_of(roles, _OF_KEEPING_THE_SUREST)]
    of_answers = first_of(roles, _OF_ANSWERS_FROM_ELSEWHERE)
    doubts += of_answers
    filters = (doubt for own in (roles, *before_joining(roles)) for doubt in first_of(own, _OF_FILTERS))
    doubts += [*itertools.islice(filters, 1), *odd_models(roles), *pooled_runs(roles, notes), *repeats]
    # These do not say why the results would differ with a column that they name.
    of_other_evidence = set(doubts) - {*of_answers, *of_weights, *repeats}
    if not is_doubted("true-labels", doubts):  # first, or the second verdict would pass for a flag of checked rows
        doubts += first_of(roles, [overruled_results])
    # A class on which the model never errs is judged as a class, below.
    beside = replace(roles, taken=[*roles.taken, str(restated[0].label), *restated[0].results]) if restated else roles
    doubts = [*uneven_results(beside, doubts), *doubts]
    # The remaining signs would only say again, less exactly, what a doubt so far may have said.
    if not is_doubted("true-labels", doubts):
        doubts += first_of(roles, _OF_UNEARNED_CREDIT)
    doubts = [*itertools.islice(unchecked_rows(beside, text_of(doubts)), 1), *doubts]
    if not is_doubted("true-labels", doubts):
        doubts += first_of(roles, _OF_LABELS_THAT_NOBODY_GAVE)
    if not is_doubted("fixed-models", doubts):
        doubts += first_of(roles, _OF_HELP_FROM_PEOPLE)
    if not is_doubted("held-out", doubts):
        doubts += itertools.islice(memorised_rows(roles, text_of(doubts)), 1)
    if doubts and not still_open(doubts, roles.settings):
        doubts += _behind_overruled(beside, [doubt for doubt in doubts if doubt not in of_other_evidence])
    for where, own in inner_tables(roles):
        found = [*named_corrections(own), *doubts_about(own, [])]
        doubts += _further(doubts, where, [with_full_paths(doubt, own.paths) for doubt in found])
    for own in restated:
        where = (
            f"Give --label {quote(str(own.label))} --prediction {quote(own.results[0])} in place of the results. Then"
        )
        doubts += _further(doubts, where, [*odd_labels(own), *doubts_about(replace(own, is_inner=True), [])])
        doubts += _further(doubts, where, list(rebalanced_classes(own, ["error"])))
    return doubts


def _behind_overruled(roles: Roles, of_results: list[Doubt]) -> list[Doubt]:
    """The first open doubt that overruled ones kept from being raised. Only the evidence `of_results` is spent."""
    said = text_of(of_results)
    found = [*uneven_results(roles, of_results), *unchecked_rows(roles, said), *memorised_rows(roles, said)]
    return still_open(found, roles.settings)[:1]


def _further(doubts: list[Doubt], where: str, found: list[Doubt]) -> list[Doubt]:
    """Those about assumptions that are not yet in doubt. Repeats were judged already, by the examples' key."""
    known = {"independent-rows", *(doubt.assumption for doubt in doubts)}
    return [replace(doubt, text=f"{where}: {doubt.text}") for doubt in found if doubt.assumption not in known]


def _signs(roles: Roles) -> Iterator[Doubt]:
    used = {None, roles.label, *roles.results, *roles.taken}
    signs = [*roles.table.signs, *(sign for source in roles.table.sources for sign in source.signs)]
    signs = [sign for sign in signs if not (sign.is_about_sampling and is_told_of_the_draw(roles))]
    of_accuracy = [sign for sign in signs if sign.stated_error is not None]
    signs = [sign for sign in signs if sign.stated_error is None]
    for sign in (*signs, *belied_accuracy(roles, of_accuracy)):
        if {sign.column, sign.other_column} <= used and not (sign.is_about_fitting and roles.may_be_training_rows):
            yield Doubt(assumption=sign.assumption, text=f"{sign.text} {sign.cure}")
