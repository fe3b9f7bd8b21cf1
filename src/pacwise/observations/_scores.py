"""Reading a column of scores beside the true labels, or beside whether a model was right."""

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Positive, Reading, Rows
from pacwise._printing import counted, listed
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Data, Doubt, Settings
from pacwise.observations._columns import _names as names
from pacwise.observations._columns._detection import cannot_tell, has_numbers
from pacwise.observations._doubts._all import doubts_about, refuse_void_rows
from pacwise.observations._doubts._choices import (
    graders_score,
    harmless_positives,
    outliers_as_negatives,
    persons_score,
    raters_score,
    score_of_the_truth,
)
from pacwise.observations._doubts._first_pass import while_counting
from pacwise.observations._doubts._flagged import only_flagged_rows
from pacwise.observations._doubts._guessed_labels import label_cut_from_the_score, other_labels, verdicts_of_authorities
from pacwise.observations._doubts._labelling import Labelling
from pacwise.observations._doubts._labels import LabelCounts, placeholders
from pacwise.observations._doubts._picked import picked_by_result, scores_beside
from pacwise.observations._doubts._raised import is_doubted
from pacwise.observations._doubts._rebalanced import rebalanced_classes
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._scores import unscored_negatives
from pacwise.observations._doubts._vocabulary import is_a_guessed_label
from pacwise.observations._gate_doubts import settled_doubts, with_choice_of
from pacwise.observations._labels import ABSENT, Classes
from pacwise.observations._one_model import OneModel, mistakes_in, read_one_model
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._opening import open_rows, row_settings
from pacwise.observations._rows._views import Values, emptied
from pacwise.tables import Table, as_text, words


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The labelled rows, in file order. A missing score is NaN. `settings` reads the same columns again."""

    values: Floats
    positive: Mask
    data: Data
    settings: Settings
    notes: list[str]
    doubts: list[Doubt]


class ScoreColumns(TypedDict, total=False):
    score: str | None
    correct: str | None
    prediction: str | None


class ScoreOptions(Rows, Positive, ScoreColumns, total=False):
    pass


def read_scored_rows(
    source: object, options: ScoreOptions, metrics: Collection[str], candidates: int, progress: bool
) -> Scores:
    """With `correct` or `prediction`, the positive rows are those that the model got right."""
    reading = only(Reading, only(OneModel, options))
    table = open_rows(source, reading, progress)
    if options.get("correct") is None and options.get("prediction") is None:
        return _beside_labels(table, options, metrics, candidates)
    if options.get("positive") is not None:
        raise InputError("Answers are right or wrong, and have no positive class. Leave out --positive.")
    return _beside_answers(table, options.get("score"), reading, candidates)


def _beside_answers(table: Table, score: str | None, options: Reading, candidates: int) -> Scores:
    score = None if score is None else table.find(score)
    found = read_one_model(table, options)
    notes, (model,), label = [*found.notes], found.models, found.keys.get("label")
    score = _score_column(table, score, [model, label], notes)
    parts, rights = [], []
    for batch in found.table.batches([score, model, *([label] if label else [])]):
        wrong = mistakes_in(found, batch)
        parts.append(found.table.numbers(batch[score])[wrong.is_not_null().to_numpy()])
        rights.append(~wrong.drop_nulls().to_numpy())
    values, is_right = np.concatenate(parts), np.concatenate(rights)
    _check_scores(values, score, "not answered", notes)
    classes = None if found.classes is None else len(found.classes.names)
    doubts = [*score_of_the_truth(score, values, is_right, classes), *graders_score(table, score, values, is_right)]
    named = {"correct": model} if found.kind == "correct" else {"prediction": model}
    return Scores(
        values=values,
        positive=is_right,
        data=found.data,
        settings=found.settings.updated(Settings.of({"score": score, **named})),
        notes=notes,
        doubts=[*settled_doubts(with_choice_of(found, model, candidates), gated=False), *doubts[:1]],
    )


def _beside_labels(table: Table, options: ScoreOptions, metrics: Collection[str], candidates: int) -> Scores:
    score, positive, match = options.get("score"), options.get("positive"), options.get("match")
    given = row_settings(table, only(Reading, only(Rows, options)))
    refuse_void_rows(table, options.get("label"), given.assume)
    label = options.get("label")
    score, label, notes = _columns(table, score, label, positive)
    if given.unlabelled:
        table = emptied(table, [label], Values.of(given.unlabelled, match))
    values, spellings, places = _read(while_counting(table, {"label": label}, [score], given.id), score, label)
    classes = Classes(spellings, match=match, decimal_comma=table.decimal_comma)
    key, labelled = classes.positive(positive), places >= 0
    is_positive = np.array([classes.key(text) == key for text in spellings])[places[labelled]]
    values, name = values[labelled], classes.names.get(key, key)
    _check_scores(values, score, "not flagged", notes)
    if skipped := int((~labelled).sum()):
        notes.append(f"Skipped {counted(skipped, 'row')} with no label.")
    if len(classes.names) > 2:
        notes.append(f"Took every label but {listed([name])} for negative.")
    if absent := [text for text in classes.names.values() if text.strip().lower() in ABSENT]:
        notes.append(f"Took {listed(absent)} for a class. If it stands for a missing label, leave those cells empty.")
    rows: Counter[str] = Counter()
    for text, count in zip(spellings, np.bincount(places[labelled]).tolist(), strict=True):
        rows[classes.key(text)] += count
    roles = Roles(table=table, settings=given, label=label, results=[score], rows=places.size, can_cluster=False)
    doubts = [*placeholders(classes, LabelCounts(rows), key), *doubts_about(roles, notes)]
    for labelling in Labelling.of(table, roles, has_gaps=bool(skipped)):
        # A row without a score is not flagged, which is a mistake only if it is positive.
        is_flawless = values[is_positive].min(initial=np.inf) > np.nanmax(values[~is_positive], initial=-np.inf)
        if of_gaps := labelling.doubts(metrics, given, is_flawless=is_flawless):
            doubts += of_gaps
            break
    doubts += other_labels(table, label, roles.unused, classes, is_guess=options.get("label") is None)
    doubts += [*only_flagged_rows(roles, metrics, are_scores=True), *rebalanced_classes(roles, metrics)]
    doubts += picked_by_result(roles, scores_beside(roles), candidates)
    doubts += unscored_negatives(score, values, is_positive, metrics)
    if options.get("label") is None:
        doubts += label_cut_from_the_score(roles, classes)
    if (options.get("label") is None or is_a_guessed_label(label)) and not is_doubted("true-labels", doubts):
        doubts += verdicts_of_authorities(roles)
    if options.get("score") is None:
        doubts += [*raters_score(table, score, values, is_positive), *persons_score(score, roles.unused)]
    if positive is None:
        doubts += [*outliers_as_negatives(rows), *harmless_positives(table, label, key)]
    return Scores(
        values=values,
        positive=is_positive,
        data=table.data(values.size, skipped),
        settings=replace(given, score=score, label=label, positive=name),
        notes=[*table.notes, *notes],
        doubts=doubts,
    )


def _columns(table: Table, score: str | None, label: str | None, positive: object) -> tuple[str, str, list[str]]:
    score, label = (None if name is None else table.find(name) for name in (score, label))
    free, notes = [column for column in table.columns if column not in (score, label)], []
    if label is None:
        if (label := names.find_label(free)) is None:
            raise cannot_tell(table, "which column holds the true labels", "Name it with --label.")
        notes.append(f"Took {listed([label])} for the true labels.")
    if score is None and (score := _chance_of_the_positive(table, free, positive)) is not None:
        notes.append(f"Took {listed([score])} for the scores.")
    return _score_column(table, score, [label], notes), label, notes


def _chance_of_the_positive(table: Table, columns: Sequence[str], positive: object) -> str | None:
    """Of scores such as 'proba_0' and 'proba_1', which add up to 1, the one that is named for the positive class."""
    scores = list(filter(names.is_score, columns)) or [name for name in columns if words(name).startswith("p_")]
    numbers = [own for name in scores if (own := table.try_numbers(table.head()[name])) is not None]
    if not 1 < len(scores) == len(numbers) or (np.abs(np.sum(numbers, axis=0) - 1) > 0.02).any():
        return None
    endings = [re.sub(r"^[^_]*?(_|(?=\d+$))(class_)?", "", words(name)) for name in scores]
    with contextlib.suppress(InputError):  # the names say nothing of classes
        classes = Classes(endings, match="loose")
        wanted = classes.positive(positive)
        return next((name for name, ending in zip(scores, endings, strict=True) if classes.key(ending) == wanted), None)
    return None


def _score_column(table: Table, score: str | None, taken: list[str | None], notes: list[str]) -> str:
    score = _chosen_score(table, score, taken, notes)
    if isinstance(table, JoinedTable):
        table.refuse_pooled([score], "A cut-off is for one model: give only its rows.")
    cells = table.head()[score]
    if cells.dtype == pl.String and cells.str.strip_chars().str.ends_with("%").any():
        notes.append(f"Read the percentages in {listed([score])} as fractions, so a cut-off of 0.8 means 80%.")
    return score


def _chosen_score(table: Table, score: str | None, taken: list[str | None], notes: list[str]) -> str:
    if score is None:
        found = [name for name in table.columns if name not in taken and names.is_score(name)]
        if len(found) > 1:  # one such as 'score_source' may hold words
            found = [name for name in found if has_numbers(table.head()[name]) or not table.head()[name].count()]
        if len(found) > 1:
            found = [name for name in found if not names.is_a_chance_of_being_drawn(name)]
        if len(found) != 1:
            raise cannot_tell(table, "which column holds the scores", "Name it with --score.")
        notes.append(f"Took {listed(found)} for the scores.")
        return found[0]
    if score in taken:
        raise InputError(
            f"{listed([score])} is the label or the answer, so it cannot be the score too. Check the options."
        )
    return score


def _check_scores(values: Floats, score: str, taken_as: str, notes: list[str]) -> None:
    if np.isnan(values).all():
        raise InputError(f"The column {listed([score])} holds no scores. Choose another with --score.")
    if np.isinf(values).any():
        raise InputError(f"The column {listed([score])} holds an infinite score. Clip the scores to a finite range.")
    if missing := int(np.isnan(values).sum()):
        notes.append(f"Counted {counted(missing, 'row')} with no score as {taken_as}, whatever the cut-off.")


def _read(table: Table, score: str, label: str) -> tuple[Floats, list[str], Any]:
    """The scores, the labels' spellings, and for each row the place of its spelling (-1 if it has no label)."""
    spellings: dict[str, int] = {}
    values, places = [], []
    for batch in table.batches([label, score]):
        texts = as_text(batch[label])
        for text in texts.drop_nulls().unique():
            spellings.setdefault(text, len(spellings))
        values.append(table.numbers(batch[score]))
        places.append(texts.replace_strict(spellings, default=-1, return_dtype=pl.Int32).fill_null(-1).to_numpy())
    if not spellings:
        raise InputError(f"{table.name} has no rows with a label in {listed([label])}. Give at least one.")
    return np.concatenate(values), list(spellings), np.concatenate(places)
