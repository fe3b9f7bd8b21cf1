"""All the doubts that a table's rows can raise, in one call."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from shlex import quote

from pacwise.certificate import Doubt, settle
from pacwise.observations._doubts._behind_marks import (
    behind_marks,
    for_repeats,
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
from pacwise.observations._doubts._graders import (
    below_the_pass_mark,
    lists_of_options,
    one_sided_tolerance,
    parts_of_other_classes,
    parts_of_other_numbers,
)
from pacwise.observations._doubts._guesses import stale_predictions
from pacwise.observations._doubts._inner_tables import before_joining, inner_tables
from pacwise.observations._doubts._joined_rows import (
    copies_in_a_rare_class,
    neighbouring_copies,
    numbered_copies,
)
from pacwise.observations._doubts._label_origins import labels_by_rule, labels_from_models
from pacwise.observations._doubts._lists import lists_of_wrong_classes
from pacwise.observations._doubts._made_up import marked_rows, names_of_versions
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
from pacwise.observations._doubts._mirrored import mirrored_pairs
from pacwise.observations._doubts._mixtures import (
    odd_models,
    pooled_runs,
    uneven_results,
)
from pacwise.observations._doubts._nested import with_nested_keys
from pacwise.observations._doubts._origins import (
    cross_validation,
    mixed_splits,
    training_rows,
    unnamed_folds,
)
from pacwise.observations._doubts._other_tables import failures_beside, uncounted_labels
from pacwise.observations._doubts._overlap import shared_with_training
from pacwise.observations._doubts._pieces import pieces_of_recordings
from pacwise.observations._doubts._probes import monitors, probes, self_pairs
from pacwise.observations._doubts._prompts import labels_in_prompts
from pacwise.observations._doubts._raised import is_doubted, still_open, text_of
from pacwise.observations._doubts._reasons import checking_before_a_join
from pacwise.observations._doubts._rebalanced import rebalanced_classes
from pacwise.observations._doubts._renamed import renamed_copies
from pacwise.observations._doubts._repeats import repeated_examples
from pacwise.observations._doubts._retries import (
    lists_of_failed_tries,
    names_of_retries,
    retried_mistakes,
    revised_with_the_label,
)
from pacwise.observations._doubts._reworded import reworded_copies
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._run_settings import swapped_runs, unlike_grading
from pacwise.observations._doubts._runs_of_mistakes import runs_of_labels, runs_of_mistakes, shuffled_runs_of_labels
from pacwise.observations._doubts._scores import (
    ceiling_of_loss,
    copied_scores,
    floor_of_confidence,
    scales_by_class,
    surest_rows,
    top_of_a_ranking,
)
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._standstill import answers_without_a_call
from pacwise.observations._doubts._stated_sizes import uneven_parts
from pacwise.observations._doubts._takeovers import edited_answers, handled_by_people, replaced_answers
from pacwise.observations._doubts._times import repeated_times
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
from pacwise.observations._labels import as_cluster
from pacwise.observations._tally._repeated import has_repeats
from pacwise.tables import FILE, FrameTable, Table

_OF_REPEATS_WITHOUT_A_KEY = (
    runs_of_mistakes,
    runs_of_labels,
    shuffled_runs_of_labels,
    marked_rows,
    names_of_versions,
    copied_scores,
    probes,
    monitors,
    renamed_copies,
    reworded_copies,
    repeated_times,
    pieces_of_recordings,
    neighbouring_copies,
    numbered_copies,
    copies_in_a_rare_class,
    mirrored_pairs,
)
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
        *_first(roles, _OF_LOST_ROWS),
        *checking_before_a_join(roles),
        *of_weights,
        *cross_validation(roles.table, roles.label),
    ]
    if roles.label in roles.results:  # before a model is learned. Otherwise the metric decides
        doubts += rebalanced_classes(roles, ())
    if not roles.may_be_training_rows:
        doubts += [*unnamed_folds(roles), *training_rows(roles), *shared_with_training(roles)]
    restated = behind_marks(roles)
    repeats = next(filter(None, (_repeats(own, notes) for own in for_repeats(_without_idle_cluster(roles)))), [])
    repeats = repeats or _repeats_across_small_clusters(roles)
    doubts += [*_first(roles, _OF_MISREAD_COLUMNS), *_first(roles, _OF_KEEPING_THE_SUREST)]
    of_answers = _first(roles, _OF_ANSWERS_FROM_ELSEWHERE)
    doubts += of_answers
    filters = (doubt for own in (roles, *before_joining(roles)) for doubt in _first(own, _OF_FILTERS))
    doubts += [*itertools.islice(filters, 1), *odd_models(roles), *pooled_runs(roles, notes), *repeats]
    # These do not say why the results would differ with a column that they name.
    of_other_evidence = set(doubts) - {*of_answers, *of_weights, *repeats}
    if not is_doubted("true-labels", doubts):  # first, or the second verdict would pass for a flag of checked rows
        doubts += _first(roles, [overruled_results])
    # A class on which the model never errs is judged as a class, below.
    beside = replace(roles, taken=[*roles.taken, str(restated[0].label), *restated[0].results]) if restated else roles
    doubts = [*uneven_results(beside, doubts), *doubts]
    # The remaining signs would only say again, less exactly, what a doubt so far may have said.
    if not is_doubted("true-labels", doubts):
        doubts += _first(roles, _OF_UNEARNED_CREDIT)
    doubts = [*itertools.islice(unchecked_rows(beside, text_of(doubts)), 1), *doubts]
    if not is_doubted("true-labels", doubts):
        doubts += _first(roles, _OF_LABELS_THAT_NOBODY_GAVE)
    if not is_doubted("fixed-models", doubts):
        doubts += _first(roles, _OF_HELP_FROM_PEOPLE)
    if not is_doubted("held-out", doubts):
        doubts += itertools.islice(memorised_rows(roles, text_of(doubts)), 1)
    if doubts and not still_open(doubts, roles.settings):
        doubts += _behind_overruled(beside, [doubt for doubt in doubts if doubt not in of_other_evidence])
    for where, own in inner_tables(roles):
        doubts += _further(doubts, where, [*named_corrections(own), *doubts_about(own, [])])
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


def _first(roles: Roles, signs: Iterable[Callable[[Roles], Iterator[Doubt]]]) -> list[Doubt]:
    """Of signs of one fault, the first that shows is enough."""
    return list(itertools.islice((doubt for sign in signs for doubt in sign(roles)), 1))


def _without_idle_cluster(roles: Roles) -> Roles:
    """Clusters of one row each put no rows together, so they must not switch off a sign that clusters would cure."""
    cluster = roles.settings.cluster
    if cluster is None or roles.table.scores:
        return roles
    if (cluster in roles.glance and roles.glance[cluster].is_duplicated().any()) or has_repeats(roles.table, cluster):
        return roles
    taken = [name for name in roles.taken if name != cluster]
    return replace(roles, settings=replace(roles.settings, cluster=None), taken=taken)


def _repeats_across_small_clusters(roles: Roles) -> list[Doubt]:
    """Nor must a few clusters of several rows. With one row of each, the table is as if it had no --cluster."""
    cluster = roles.settings.cluster
    if cluster is None or roles.table.scores or cluster not in roles.glance:
        return []
    if not 0.5 < roles.glance[cluster].n_unique() / roles.glance.height < 1:
        return []
    rows = spread_rows(roles.table, roles.glance.columns)
    singles = rows.filter(as_cluster(rows[cluster]).is_first_distinct()).drop(cluster, FILE)
    results = [name for name in roles.results if name in singles]
    return _first(
        replace(roles.within(FrameTable(singles), results, roles.alike), is_inner=False), _OF_REPEATS_WITHOUT_A_KEY
    )


def _repeats(roles: Roles, notes: list[str]) -> list[Doubt]:
    if roles.table.scores or roles.is_inner:
        return _first(roles, _OF_REPEATS_WITHOUT_A_KEY)
    return list(repeated_examples(roles, notes)) or _first(roles, [_repeats_in_fields, *_OF_REPEATS_WITHOUT_A_KEY])


def repeats_for(roles: Roles, model: str) -> list[Doubt]:
    """`doubts_about` goes by the mistakes of the first model, and those of another may show what they do not."""
    if roles.table.scores or model == roles.results[0]:
        return []
    own = replace(_without_idle_cluster(roles), results=[model, *(name for name in roles.results if name != model)])
    found = (_repeats_by_keys(each) or _first(each, [runs_of_mistakes]) for each in for_repeats(own))
    return next(filter(None, found), [])


def repeated_labels(roles: Roles) -> list[Doubt]:
    """For a metric such as precision, rows that share their label go together however their mistakes fall."""
    return _repeats_by_keys(replace(roles, labels_matter=True))


def _repeats_by_keys(roles: Roles) -> list[Doubt]:
    return _first(roles, [lambda own: repeated_examples(own, []), _repeats_in_fields, renamed_copies])


def _repeats_in_fields(roles: Roles) -> Iterator[Doubt]:
    for own in with_nested_keys(roles):
        yield from _repeats(own, [])


def _signs(roles: Roles) -> Iterator[Doubt]:
    used = {None, roles.label, *roles.results, *roles.taken}
    signs = [*roles.table.signs, *(sign for source in roles.table.sources for sign in source.signs)]
    signs = [sign for sign in signs if not (sign.is_about_sampling and is_told_of_the_draw(roles))]
    of_accuracy = [sign for sign in signs if sign.stated_error is not None]
    signs = [sign for sign in signs if sign.stated_error is None]
    for sign in (*signs, *belied_accuracy(roles, of_accuracy)):
        if {sign.column, sign.other_column} <= used and not (sign.is_about_fitting and roles.may_be_training_rows):
            yield Doubt(assumption=sign.assumption, text=f"{sign.text} {sign.cure}")
