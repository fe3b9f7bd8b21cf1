"""Reading a table of predictions, right/wrong marks or losses, as every command does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack, cast

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import Reading, ScoredReading
from pacwise._printing import counted, listed
from pacwise.certificate import Settings
from pacwise.observations._columns._names import (
    RESULT_OPTIONS,
    ends_like_a_mark,
    is_mark,
    may_be_a_mark,
    names_a_model,
    paired_labels,
    usual_labels,
    usual_marks,
)
from pacwise.observations._doubts._all import doubts_about, refuse_void_rows
from pacwise.observations._doubts._guessed_labels import (
    label_cut_from_the_score,
    label_follows_score,
    label_of_a_pipeline,
    other_labels,
    verdicts_of_authorities,
)
from pacwise.observations._doubts._guesses import marks_as_predictions
from pacwise.observations._doubts._labelling import Labelling
from pacwise.observations._doubts._labels import blank_marks
from pacwise.observations._doubts._miscounts import catch_all_cluster, harder_rows_than_clusters, tried_until_right
from pacwise.observations._doubts._raised import is_doubted
from pacwise.observations._doubts._vocabulary import is_a_guessed_label
from pacwise.observations._doubts._weights import sampling_weights
from pacwise.observations._labels import with_named_keys
from pacwise.observations._logs import for_comparison, read_scores, rivals_in_logs, with_declared_cluster
from pacwise.observations._outcomes import Predictions
from pacwise.observations._readers import read_losses, read_marks, read_usual
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._opening import open_rows, row_settings
from pacwise.observations._rows._views import only_at, stored
from pacwise.observations._scored._reading import read_score_columns
from pacwise.observations._tally._repeated import has_repeats
from pacwise.tables import Table, as_text, folded

MAX_GROUPS = 10_000


def read_predictions(
    source: object,
    *,
    progress: bool = False,
    can_cluster: bool = True,
    may_be_training_rows: bool = False,
    drawing: Settings | None = None,
    **options: Unpack[ScoredReading],
) -> Predictions:
    """Choose the columns, with the usual ones for those not named; count them; and look for doubts.

    Args:
        can_cluster: Whether the command has a --cluster.
        may_be_training_rows: Whether the claim pays for fitting to these rows.
        drawing: The settings that say how the rows were drawn, if not plainly.
    """
    table = open_rows(source, options, progress)
    found = _chosen_and_counted(table, options, can_cluster=can_cluster)
    if drawing is not None:
        found = replace(found, given=found.given.updated(drawing))
    if apart := _counted_apart(found, options):
        found = replace(found, apart=apart, count_notes=[note for each in apart for note in each.count_notes])
    return _with_doubts(found, table, can_cluster=can_cluster, may_be_training_rows=may_be_training_rows)


def read_rivals(source: object, models: Sequence[str] | None, options: Reading, progress: bool) -> Predictions:
    """As `read_predictions`, for a comparison: files without ids are models, and only shared examples count."""
    options = options.copy()
    table = open_rows(source, options, progress, comparing=True)
    models = models and _with_their_marks(models, table, options)
    if models and not table.scores and not _kinds_given(options) and options.get("model_column") is None:
        _refuse_models_among_values(table, models)
        columns = [table.find(name) for name in models]
        options = _with_results(options, _kind_of(columns, table, options.get("label")), columns)
    found = _chosen_and_counted(table, options, can_cluster=True)
    if found.models_are_guess and found.kind == "prediction" and len(found.models) == 1 and found.others:
        # One column has a usual name for predictions, and so its rivals were passed over.
        options["prediction"] = sorted({*found.models, *found.others}, key=table.columns.index)
        found = replace(_chosen_and_counted(table, options, can_cluster=True), models_are_guess=True)
        found.notes.append(f"Took {listed(found.models, 5)} for the predictions.")
    if models:
        found = replace(found, models_are_guess=False)
    rivals = rivals_in_logs(found, models)[0] if table.scores else [table.find(name) for name in models or found.models]
    if table.scores:
        found = for_comparison(found, rivals)
    if gaps := [present for name in rivals if (present := _presence(table, name)) is not None]:
        shared = pl.select(
            pl.all_horizontal(present.alias(str(place)) for place, present in enumerate(gaps))
        ).to_series()
        if not shared.any():
            raise InputError(f"No example was put to all of {listed(rivals)}. Certify each on its own, or check --id.")
        if isinstance(table, JoinedTable):
            table.refuse_uneven_repeats(shared)
        note = f"Skipped {counted(int((~shared).sum()), 'example')} that not every model has."
        again = _counted_again(found, only_at(table, shared), found.models, options)
        found = replace(
            found,
            table=again.table,
            rows=again.rows,
            losses=again.losses,
            blanks={place: count for place, count in again.blanks.items() if found.models[place] in rivals},
            unlabelled=again.unlabelled,
            count_notes=[note],
        )
    return _with_doubts(found, table, can_cluster=True, may_be_training_rows=False)


def _chosen_and_counted(table: Table, options: Reading, *, can_cluster: bool) -> Predictions:
    given = row_settings(table, options)
    _refuse_mixtures(table, options)
    # What the first rows show is refused before a column such as 'fold' can be taken for anything else.
    refuse_void_rows(table, options.get("label"), given.assume, by_first_rows=True)
    keys, notes = _keys(table, options), []
    if can_cluster and given.id is not None and "cluster" not in keys and has_repeats(table, given.id):
        keys["cluster"] = given.id
        notes.append(f"Some examples have several rows, so each {listed([given.id])} is one observation: its mean.")
    keys = with_declared_cluster(table, keys, notes, can_cluster=can_cluster)
    if isinstance(table, JoinedTable) and table.outcomes and not _kinds_given(options):
        # Beside a label such as 'human_correct', the verdicts of graders are their predictions.
        are_marks = _are_marks(table) and not may_be_a_mark(options.get("label") or "")
        options = _with_results(options, "correct" if are_marks else "prediction", table.outcomes)
    found = _counted(table, keys, options)
    if isinstance(table, JoinedTable):
        table.refuse_pooled(found.models, f"Give its exact name to --{found.kind}.")
    refuse_void_rows(table, options.get("label"), given.assume)
    if not found.rows["count"].sum():
        raise InputError(f"{table.name} has no rows. Give at least one.")
    if found.set_aside:
        notes.append(
            f"Left out {listed(found.set_aside, 5)} for its values. It could be a model, so it has a share of delta."
        )
    unused = [name for name in table.columns if name not in {*found.keys.values(), *found.models, *found.others}]
    if options.get("label") is None and "label" in found.keys and (targets := paired_labels(unused)):
        notes.append(f"The claim is not about {listed(targets, 3)}. For that, give --label and --prediction.")
    asked = [text for kind in RESULT_OPTIONS for text in _checks.texts(options.get(kind))] or None
    return replace(found, asked=asked, given=found.given.updated(given), notes=[*found.notes, *notes])


def _are_marks(table: JoinedTable) -> bool:
    return set(table.outcomes) <= set(usual_marks([*table.outcomes, table.key or ""]))


def _counted(table: Table, keys: dict[str, str], options: Reading) -> Predictions:
    if table.scores:
        found = read_scores(table, keys, options)
    elif options.get("loss") is not None:
        found = read_losses(table, keys, options["loss"], options)
    elif options.get("reward") is not None:
        found = read_losses(table, keys, options["reward"], options, "reward")
    elif options.get("score") is not None:
        found = read_score_columns(table, keys, cast("ScoredReading", options))
    elif options.get("correct") is not None:
        found = read_marks(table, keys, options["correct"], options)
    else:
        found = read_usual(table, keys, options)
    return _with_named_groups(found)


def _with_results(options: Reading, kind: str, columns: Sequence[str]) -> Reading:
    changed: Any = {**options, kind: list(columns)}
    return changed  # type: ignore[no-any-return]


def _counted_again(found: Predictions, rows: Table, models: Sequence[str], options: Reading) -> Predictions:
    kind = next((name for name in RESULT_OPTIONS if options.get(name) is not None), found.kind)
    return replace(_counted(rows, dict(found.keys), _with_results(options, kind, models)), given=found.given)


def _presence(table: Table, column: str) -> pl.Series | None:
    """Which rows a model was given, unless that is all of them."""
    if column in table.scores:
        given = table.collect([column]).to_series().is_not_null()
        return None if given.all() else given
    if isinstance(table, JoinedTable) and column in table.halves:
        return table.present.get(table.halves[column][0])
    return None


def _counted_apart(found: Predictions, options: Reading) -> list[Predictions]:
    """Models that were given different examples are each counted on their own, and lose none of them."""
    table = found.table if found.table.scores else stored(found.table)
    masks = {model: _presence(table, model) for model in found.models}
    if all(mask is None for mask in masks.values()):
        return []
    alike = defaultdict(list)
    for model, mask in masks.items():
        alike[None if mask is None else mask.to_numpy().tobytes()].append(model)
    samples = []
    for models in alike.values():
        mask = masks[models[0]]
        samples.append(_counted_again(found, table if mask is None else only_at(table, mask), models, options))
        if not samples[-1].rows["count"].sum():
            raise InputError(f"{listed(models)} has no rows in {table.name}. Leave it out.")
    return samples


def _with_doubts(found: Predictions, opened: Table, *, can_cluster: bool, may_be_training_rows: bool) -> Predictions:
    """`opened` has the rows without a label too."""
    table, label = found.table, found.keys.get("label")
    found = replace(found, may_be_training_rows=may_be_training_rows)
    roles = replace(found.roles, can_cluster=can_cluster)
    hints: list[str] = []
    doubts = [*found.doubts]
    for sample in found.samples:
        doubts += blank_marks(sample.models, sample.blanks, int(sample.rows["count"].sum()))
    if found.cluster is not None:
        doubts += catch_all_cluster(found.cluster, found.rows, found.as_mistakes)
    if found.cluster is not None and not found.has_losses:
        doubts += tried_until_right(found.cluster, found.rows, found.losses)
        hints += harder_rows_than_clusters(found.cluster, found.models, found.rows, found.losses)
    if label is not None and found.classes is not None:
        doubts += other_labels(table, label, roles.unused, found.classes, is_guess=found.label_is_guess)
        if found.kind == "prediction":
            doubts += marks_as_predictions(found.models, label, found.asked or ())
        if found.label_is_guess and found.models_are_guess and len(found.models) == 1:
            doubts += label_follows_score(table, label, found.models[0], roles.unused, found.classes)
        if found.label_is_guess:
            doubts += label_of_a_pipeline(table, label, found.others, found.classes)
            doubts += label_cut_from_the_score(roles, found.classes)
        if (found.label_is_guess or is_a_guessed_label(label)) and not is_doubted("true-labels", doubts):
            doubts += verdicts_of_authorities(roles)
    doubts += doubts_about(roles, hints)
    # Any of the models may have chosen which rows were drawn or got a label, however poor it is.
    every_model = replace(roles, results=found.models)
    if len(roles.results) < len(found.models) and not is_doubted("random-sample", doubts):
        doubts += sampling_weights(every_model)
    labellings = Labelling.of(opened, every_model, has_gaps=bool(found.unlabelled or found.given.unlabelled))
    notes = list(dict.fromkeys([*table.notes, *found.notes, *found.count_notes, *hints]))
    return replace(found, doubts=doubts, labellings=labellings, hints=hints, notes=notes)


def _keys(table: Table, options: Reading) -> dict[str, str]:
    """The columns that the options name for each role. Further groupings are 'group 2', 'group 3' and so on."""
    groupings = dict.fromkeys(table.find(name) for name in _checks.texts(options.get("by")))
    keys = {"group" if place == 1 else f"group {place}": column for place, column in enumerate(groupings, 1)}
    named = {"label": options.get("label"), "cluster": options.get("cluster")}
    return keys | {role: table.find(name) for role, name in named.items() if name is not None}


def _kinds_given(options: Reading) -> list[str]:
    return [f"--{kind}" for kind in RESULT_OPTIONS if options.get(kind) is not None]


def _refuse_mixtures(table: Table, options: Reading) -> None:
    flags, label, match = _kinds_given(options), options.get("label"), options.get("match")
    if len(flags) > 1:
        raise InputError(f"{' and '.join(flags)} cannot be mixed. Give one kind of column at a time.")
    if options.get("cutoff") is not None and flags != ["--score"]:
        raise InputError("--cutoff is for --score columns. Name those, or leave it out.")
    if table.scores and (
        flags not in ([], ["--correct"], ["--loss"], ["--reward"]) or label is not None or match is not None
    ):
        raise InputError(f"{table.name} is an evaluation log, already scored. Choose among its scores with --correct.")
    if flags in (["--correct"], ["--loss"], ["--reward"]) and (label is not None or match is not None):
        raise InputError(f"{flags[0]} columns need no labels. Leave out --label and --match, or use --prediction.")
    if options.get("loss_range") is not None and flags not in (["--loss"], ["--reward"]):
        raise InputError("--range is the range of the --loss or --reward columns. Name those, or leave it out.")


def _with_named_groups(found: Predictions) -> Predictions:
    """Groups and clusters by their names, however those were spelled."""
    rows = with_named_keys(found.rows)
    if found.cluster and (orphans := int(rows.filter(pl.col("cluster").is_null())["count"].sum())):
        raise InputError(
            f"The column {listed([found.cluster])} is empty in {counted(orphans, 'row')}. Give every row its cluster."
        )
    for role in found.group_roles:
        if (groups := rows[role].n_unique()) > MAX_GROUPS:
            raise InputError(
                f"The column {listed([found.keys[role]])} makes {groups:,} groups, and the limit is {MAX_GROUPS:,}. "
                "For rows that belong together, use --cluster."
            )
    return replace(found, rows=rows, losses=with_named_keys(found.losses))


def _with_their_marks(models: Sequence[str], table: Table, options: Reading) -> Sequence[str]:
    """'old/correct' for the file 'old', if marks were asked for, or if there are no labels to compare anything with."""
    joined, kinds = stored(table), _kinds_given(options)
    has_labels = options.get("label") is not None or usual_labels(table.columns)
    if not isinstance(joined, JoinedTable) or not (options.get("correct") if kinds else not has_labels):
        return models
    return [name if name in table.columns else joined.marks_of(name) or name for name in models]


def _kind_of(models: Sequence[str], table: Table, label: str | None) -> str:
    """Whether these columns hold marks or predictions. Beside labels, 'old_correct' could be either."""
    if not any(map(may_be_a_mark, models)) or (label is not None and may_be_a_mark(label)):
        return "prediction"
    if label is None and not usual_labels(table.columns):
        return "correct" if all(map(ends_like_a_mark, models)) else "prediction"
    if label is None and all(map(is_mark, models)):
        return "correct"
    raise InputError(
        f"Beside labels, {listed(models)} could be right/wrong marks or predictions. Say which they are: give each "
        "to --correct if they are marks, or to --prediction if they are to be compared with the labels."
    )


def _refuse_models_among_values(table: Table, models: Sequence[str]) -> None:
    if not set(map(folded, models)).isdisjoint(map(folded, table.columns)):
        return
    for column in filter(names_a_model, table.columns):
        if found := [name for name in models if name in as_text(table.head()[column])]:
            raise InputError(
                f"{listed(found[:1])} is no column of {table.name}, but a value of {listed([column])}. Give that as "
                "--model-column, and the examples' key as --id."
            )
