"""Signs that one example stands in several rows, under a key of any name.

Independent draws repeat values too, and must not raise a doubt. What tells the two apart is in `Repeats`.
"""

from collections.abc import Iterator, Mapping
from shlex import quote

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._features import features_among
from pacwise.observations._doubts._key_evidence import KeyEvidence
from pacwise.observations._doubts._key_samples import Survey, sample_keys, spread_keys
from pacwise.observations._doubts._keys import (
    MEASUREMENTS,
    WHOLE_ROW,
    Key,
    key_columns,
    survey_of,
)
from pacwise.observations._doubts._opening import opening_codes
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import is_whole
from pacwise.observations._doubts._statistics import Repeats
from pacwise.observations._rows._sequences import restart
from pacwise.tables import FILE

_FEW_GROUPS = 2000


def repeated_examples(roles: Roles, notes: list[str]) -> Iterator[Doubt]:
    columns = key_columns(roles)
    survey, cluster = survey_of(roles, columns), roles.settings.cluster
    survey = survey.without(features_among(roles.table, survey))
    samples = sample_keys(roles.table, survey) if survey.keys else {}
    found = {key: _repeats_in(rows, roles, survey) for key, rows in samples.items() if rows.height}
    for name in (name for name, repeats in found.items() if roles.settings.prediction and repeats.is_one_hot):
        text = (
            f"Each value of {listed([name])} seems to have a row for each class, so a wrong example counts as two "
            "wrong rows among many. Give one row for each example, with its class and the predicted one."
        )
        yield Doubt(assumption="independent-rows", text=text)
        return
    if cluster is not None:
        yield from _models_within_clusters(roles, cluster, found.pop(cluster, None), columns)
        found = {key: repeats.across_clusters() for key, repeats in found.items()}
    own = [key for name, key in columns.items() if key.is_unique and not (name in found and found[name].extra_rows)]
    evidence = KeyEvidence(roles, survey, columns, own)
    for name, repeats in found.items():
        if repeats.extra_rows and evidence.names_examples(name, repeats):
            yield Doubt(assumption="independent-rows", text=_described(roles, name, repeats, columns))
            return
        if repeats.extra_rows and cluster is None and evidence.is_worth_a_note(name, repeats):
            notes.append(_described(roles, name, repeats, columns))
    for name, repeats in _large_groups(roles, survey, columns) if cluster is None else ():
        if evidence.names_examples(name, repeats):
            yield Doubt(assumption="independent-rows", text=_described(roles, name, repeats, columns))
            return
    # Data sets are sometimes collected in rounds with one order of classes, so order counts only where no key does.
    is_settled = roles.settings.id is not None or cluster is not None or any(key.numbers is None for key in own)
    is_raised = any(sign.assumption == "independent-rows" for sign in roles.table.signs)
    if not (is_settled or is_raised or roles.label in roles.results):
        yield from _repeated_stretch(roles)


def _repeats_in(rows: pl.DataFrame, roles: Roles, survey: Survey) -> Repeats:
    return Repeats(rows, [*survey.companions, FILE], roles.weighs_labels)


def _large_groups(roles: Roles, survey: Survey, columns: Mapping[str, Key]) -> Iterator[tuple[str, Repeats]]:
    """The keys of so few values that a sample of a long table's rows has only a handful of them whole."""
    few = [name for name in survey.keys if name in columns and columns[name].distinct <= _FEW_GROUPS]
    if few and not is_whole(roles.table, few):
        for name, rows in spread_keys(roles.table, survey, few).items():
            if (repeats := _repeats_in(rows, roles, survey)).extra_rows:
                yield name, repeats


def _described(roles: Roles, key: str, repeats: Repeats, columns: Mapping[str, Key]) -> str:
    if key == MEASUREMENTS:
        return (
            "Many rows have the very measurements and the label of another, as after drawing with replacement. If they "
            f"are copies, keep one of each. If they share a source, add it and {roles.cure_for_repeats('SOURCE')}."
        )
    if key == WHOLE_ROW:
        return (
            "Whole rows are there several times, but for any column that differs in most rows, such as an id. Keep "
            f"one row of each example, or add a column that names it and {roles.cure_for_repeats('EXAMPLE')}."
        )
    if key not in columns:
        like = (
            ", as it does for several tries at one question"
            if roles.label is None
            else ", as it does for the tiles of a picture"
            if repeats.labels_differ
            else " with one label, as it does for the frames of a video or for altered copies"
        )
        return f"The {key} repeats{like}. Add a column that names the source, and {roles.cure_for_repeats('SOURCE')}."
    seen = f"Some values of {listed([key])} stand in several rows"
    within, cure = repeats.crossed_by, roles.cure_for_repeats(key)
    if within == FILE:
        models = (
            f"If each file is a model, give --files models --id {quote(key)}. " if roles.settings.files is None else ""
        )
        return f"{seen}, in different files. {models}If one file repeats another, leave it out, or {cure}."
    if within is not None and _may_name_models(columns[within]) and repeats.stand_once_for_each(within):
        models = (
            f"give --model-column {quote(within)} --id {quote(key)}"
            if roles.takes_model_column
            else f"keep one with --where {quote(within)}=NAME"
        )
        checks = f" If it names checks that must all pass, gate each in turn with --where {quote(within)}=NAME."
        seen += f", once for each {listed([within])}"
        return (
            f"{seen}. If that tells models apart, {models}; if it marks repeats, {cure}.{'' if roles.label else checks}"
        )
    harm = "they are not independent and the bound is too tight"
    return f"{seen}. If they are copies, keep one of each. If those rows share a subject or a question, {harm}: {cure}."


def _may_name_models(key: Key) -> bool:
    return not (key.is_whole or names.is_a_kind_of_example(key.name))


def _models_within_clusters(
    roles: Roles, cluster: str, repeats: Repeats | None, columns: Mapping[str, Key]
) -> Iterator[Doubt]:
    """Clusters cure repeats, but the mean over two models is the error of neither."""
    if repeats is None:
        return
    for companion in repeats.crossing:
        if companion == FILE and roles.settings.files is None:
            cure = (
                f"Give --files models --id {quote(cluster)} if each file is a model, "
                "or --files parts if they are runs of one."
            )
            yield Doubt(
                assumption="independent-rows", text=f"The same values of {listed([cluster])} are in every file. {cure}"
            )
        elif (
            companion != FILE
            and _may_name_models(columns[companion])
            and not names.is_run(companion)
            and repeats.outcomes_vary_with(companion)
            and not repeats.outcomes_never_change
        ):
            text = (
                f"Each cluster has rows for every {listed([companion])}, with different results, and those were "
                f"averaged. If it tells models apart, give --model-column {quote(companion)} --id {quote(cluster)}."
            )
            yield Doubt(assumption="fixed-models", text=text)


def _repeated_stretch(roles: Roles) -> Iterator[Doubt]:
    """With no key at all, rows that were pasted twice or stacked for each model still show in their order."""
    if (start := restart(opening_codes(roles.table, roles.label or roles.results[0]))) is not None:
        what = "labels" if roles.label is not None else "results"
        cure = ", or say what they are with --id and --model-column, or --files"
        text = (
            f"From row {start + 1:,} on, the {what} repeat those of the first rows in order, so the same examples seem "
            f"to be there twice. Remove the copies{cure if roles.takes_model_column else ''}."
        )
        yield Doubt(assumption="independent-rows", text=text)
