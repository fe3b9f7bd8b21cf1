"""Choosing and counting each kind of column: predictions, right/wrong marks, losses and the scores of a log."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Literal, cast

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import Names, Reading
from pacwise._printing import counted, listed
from pacwise.bounds import GRID, checked_range
from pacwise.observations._columns import _detection
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._first_pass import while_counting
from pacwise.observations._doubts._guessed_labels import answer_key
from pacwise.observations._doubts._labels import IF_NEVER_CHECKED
from pacwise.observations._doubts._miscounts import loosely_matched_codes, shortened_labels
from pacwise.observations._doubts._roles import MOST_COLUMNS
from pacwise.observations._labels import Classes, holds_truths
from pacwise.observations._matching import Pairs
from pacwise.observations._outcomes import Predictions, marks_of
from pacwise.observations._rows._views import Values, emptied, with_truths_as_numbers, without_rows_of
from pacwise.observations._tally._tally import MAX_CLASSES, Keys, tally_losses, tally_values
from pacwise.tables import Table, as_text, is_plain, words


def chosen_columns(table: Table, asked: Names, allowed: Sequence[str], flag: str) -> list[str]:
    """A name stands for its column, and a pattern for those among `allowed` that it matches."""
    chosen, eligible = [], set(allowed)
    for text in _checks.texts(asked):
        matches = table.select([text])
        if not (
            matches := [column for column in matches if column in eligible] if _is_pattern(table, text) else matches
        ):
            raise InputError(f"None of the columns that {text!r} matches will do for {flag}. {table.choices()}")
        chosen += matches
    if not chosen:
        raise InputError(f"{flag} names no column. {table.choices()}")
    return list(dict.fromkeys(chosen))


def _is_pattern(table: Table, text: str) -> bool:
    return text not in table.columns and any(mark in text for mark in "*?[")


def _exact_names(table: Table, asked: Names) -> list[str]:
    return [text for text in _checks.texts(asked) if not _is_pattern(table, text)]


def _is_everything(table: Table, asked: Names) -> bool:
    """Whether the columns were left to pacwise to pick out of all that there are."""
    return asked is None or any(_is_pattern(table, text) and not text.strip("*") for text in _checks.texts(asked))


def _takes_any_name(table: Table, asked: Names) -> bool:
    """'*_ok' says what kind of column to take, but not that each is a model."""
    return any(_is_pattern(table, text) and text.startswith("*") for text in _checks.texts(asked))


def matching_columns(table: Table, asked: Names, keys: Keys) -> list[str]:
    """What the names and patterns match, but for columns with another part, and for ids where the pattern is '*'."""
    matches = [
        name for name in table.select(_checks.texts(asked)) if name not in (*keys.values(), *table.index_columns)
    ]
    return [name for name in matches if not names.is_id(name)] if _is_everything(table, asked) else matches


def _set_aside(
    table: Table, asked: Names, matches: Sequence[str], models: Sequence[str], is_of_type: Callable[[pl.Series], bool]
) -> list[str]:
    """The matches that cannot be counted. Each keeps a share of δ, unless '*' matched a column of another type."""
    rest, is_everything = [name for name in matches if name not in models], _is_everything(table, asked)
    return [name for name in rest if not is_everything or is_of_type(table.head()[name])]


def _rivals(table: Table, alike: Sequence[str], models: Sequence[str]) -> list[str]:
    """The columns of the models' kind that were not taken, but may have been tried."""
    taken, head = set(models), table.head()
    return [name for name in alike if not (name in taken or names.is_id(name) or _detection.is_a_setting(head[name]))]


def read_usual(table: Table, keys: dict[str, str], options: Reading) -> Predictions:
    """Labels and predictions, looked for unless named; or else a column that is called 'correct'."""
    prediction, free = options.get("prediction"), free_columns(table, keys)
    asked = None if prediction is None else _checks.texts(prediction)
    if asked is None and table.headerless:
        raise _detection.no_label(table, free)
    if "label" in keys:
        return _read_predicted(table, keys, asked, options)
    label = names.label_beside(free, [column for column in free if column in (asked or ())])
    marks = names.usual_marks(free)
    if (
        marks
        and asked is None
        and options.get("match") is None
        and not _detection.may_hold_predictions(table, free, label)
    ):
        found = read_marks(table, keys, marks, options)
        notes = [f"Took {listed(marks)} for right/wrong marks.", *found.notes]
        return replace(found, notes=notes, doubts=list(answer_key(table, marks[0], free)) if label is None else [])
    groupings = [column for role, column in keys.items() if role.startswith("group")]
    if (label := label or names.find_label(groupings)) is None:  # as with --by label, for the error in each class
        raise _detection.no_label(table, free)
    found = _read_predicted(table, {**keys, "label": label}, asked, options)
    return replace(found, notes=[f"Took {listed([label])} for the true labels.", *found.notes], label_is_guess=True)


class ReadingOfDisagreements(Reading, total=False):
    """Where one model wins every disagreement, only the pool shows that what the other predicts is a class."""

    predicted_by_both: Collection[str]


def free_columns(table: Table, keys: Keys) -> list[str]:
    taken = {*keys.values(), *table.index_columns}
    return [column for column in table.columns if column not in taken]


def _possible_predictions(table: Table, keys: Keys, asked: list[str] | None) -> tuple[list[str], bool]:
    """The columns that may be models by their names and types, and whether their values have yet to show it."""
    free = free_columns(table, keys)
    if asked is not None:
        matches = matching_columns(table, asked, keys)
        usable = [name for name in matches if _detection.may_be_classes(table, name, keys["label"])]
        return chosen_columns(table, asked, usable, "--prediction"), False
    models, usual = _detection.worth_detecting(table, free), names.named(free, names.PREDICTIONS)
    if usual:
        rivals = {column for column in models if names.is_model(column) and not names.is_run(column)}
        models = [column for column in free if column in usual or column in rivals]
    return models, models != usual or not usual


def _likeliest(table: Table, models: Sequence[str], keys: Keys) -> Sequence[str]:
    """Of the columns that may be models, those that the first rows speak for."""
    if len(models) > MOST_COLUMNS:
        return models
    classes = Classes(as_text(table.head()[keys["label"]]), match="loose")
    return _detection.look_like_predictions(table, models, classes)


def _read_predicted(table: Table, keys: Keys, asked: list[str] | None, options: Reading) -> Predictions:
    models, detect = _possible_predictions(table, keys, asked)
    if keys["label"] in models:
        raise InputError(
            f"{listed([keys['label']])} is the label, so it cannot be a prediction too. Check the options."
        )
    if (unlabelled := Values.of(options.get("unlabelled"), options.get("match"))).texts:
        table = emptied(table, [keys["label"]], unlabelled)
    likely = _likeliest(table, models, keys) if detect else models
    # A column such as 'age' is unlike the label in every row, so its counts by cluster would be as long as the table.
    first_keys = {"label": keys["label"]} if "cluster" in keys and len(likely) < len(models) else keys
    counted_rows = while_counting(table, keys, likely or models, options.get("id"))
    tally = tally_values(counted_rows, first_keys, models, _detection.MOST_VALUES if detect else MAX_CLASSES)
    if detect and tally.crowded and tally.rows["label"].n_unique() > _detection.MOST_VALUES / 10:
        tally = tally_values(table, first_keys, models)  # among open-ended answers, many wrong ones are normal
    if not tally.rows["count"].sum():
        raise InputError(f"{table.name} has no rows. Give at least one.")
    pairs = Pairs.of(tally, keys["label"], match=options.get("match"), decimal_comma=table.decimal_comma)
    if detect:
        chosen, set_aside = _detection.choose_predictions(table, models, pairs, tally.crowded)
    else:
        matches = [] if asked is None else matching_columns(table, asked, keys)
        chosen, set_aside = models, _set_aside(table, asked, matches, models, lambda cells: False)
    taken = set(chosen)
    kept = [position for position, column in enumerate(models) if column in taken]
    for position in tally.crowded.intersection(kept):
        raise InputError(
            f"The column {listed([models[position]])} holds too many different values for classes. If they are "
            "scores, use `pacwise threshold`; otherwise add a right/wrong column and give it with --correct."
        )
    if first_keys == keys:
        pairs = pairs.only(kept)
    else:
        tally = tally_values(table, keys, [models[position] for position in kept])
        pairs = Pairs.of(tally, keys["label"], match=options.get("match"), decimal_comma=table.decimal_comma)
    pairs.refuse_other_vocabularies(chosen, cast("ReadingOfDisagreements", options).get("predicted_by_both", ()))
    taken.update(set_aside)
    labels = pairs.classes.names.values()
    unused = [column for column in free_columns(table, keys) if column not in taken]
    return Predictions(
        table=table,
        kind="prediction",
        models=tuple(chosen),
        keys=keys,
        rows=pairs.rows,
        losses=pairs.mistakes,
        binary=(True,) * len(chosen),
        classes=pairs.classes,
        unlabelled=pairs.unlabelled,
        others=_rivals(table, _detection.look_like_predictions(table, unused, pairs.classes), chosen),
        set_aside=set_aside,
        models_are_guess=_is_everything(table, asked),
        doubts=[
            *shortened_labels(labels),
            *(() if options.get("match") else loosely_matched_codes(pairs.respelled, labels)),
        ],
        notes=_detection.choice_notes(chosen, pairs) if asked is None else [],
        count_notes=[*pairs.notes(chosen), *missing_note(pairs.mistakes, "value", chosen, "prediction", "wrong")],
    )


def _without_unlabelled(table: Table, models: Sequence[str], options: Reading) -> Table:
    """A row is left out only if no model has a result in it. Otherwise that would favour the model that has none."""
    if not (unlabelled := Values.of(options.get("unlabelled"))).texts:
        return table
    return emptied(without_rows_of(table, models, unlabelled), models, unlabelled)


def read_marks(table: Table, keys: Keys, asked: Names, options: Reading) -> Predictions:
    matches = matching_columns(table, asked, keys)
    head, unlabelled = table.head(), Values.of(options.get("unlabelled"))
    free = [
        column
        for column in free_columns(table, keys)
        if is_plain(head[column].dtype) and words(column) not in names.LABELS[0]
    ]
    known = {column: head[column].filter(~unlabelled.found_in(head[column])).drop_nulls() for column in free}
    # A column with nothing in its first rows may be marks further down.
    possible = [column for column, cells in known.items() if cells.is_empty() or _detection.is_right_or_wrong(cells)]
    models = chosen_columns(table, asked, [column for column in possible if column in matches], "--correct")
    matches = [column for column in matches if column in free]
    table = _without_unlabelled(table, models, options)
    tally = tally_values(while_counting(table, keys, models, options.get("id")), keys, models, 1000)
    for position in tally.crowded:
        raise InputError(f"The column {listed([models[position]])} holds more than right/wrong marks. Check --correct.")
    wrong = [tally.cells.clear()]
    for (position,), cells in tally.cells.partition_by("column", as_dict=True).items():
        marks = marks_of(table, cells["value"], models[position])
        wrong.append(
            cells.with_columns(value=pl.when(marks.is_not_null()).then("value")).filter(~marks.fill_null(False))
        )
    mistakes, cure = pl.concat(wrong), "" if unlabelled.texts else f" {IF_NEVER_CHECKED}."
    return Predictions(
        table=table,
        kind="correct",
        models=tuple(models),
        keys=keys,
        rows=tally.rows,
        losses=mistakes,
        binary=(True,) * len(models),
        others=_rivals(table, [name for name in possible if known[name].len()], models),
        set_aside=_set_aside(table, asked, matches, models, _detection.has_marks),
        models_are_guess=_takes_any_name(table, asked),
        blanks=missing_counts(mistakes, "value"),
        count_notes=[note + cure for note in missing_note(mistakes, "value", models, "mark", "wrong")],
    )


def read_losses(
    table: Table, keys: Keys, asked: Names, options: Reading, kind: Literal["loss", "reward"] = "loss"
) -> Predictions:
    """A missing value is the worst possible one."""
    worst_cell, worst = (2 * GRID, "greatest") if kind == "loss" else (0, "least")
    matches, given = matching_columns(table, asked, keys), options.get("loss_range")
    truths = [name for name in matches if holds_truths(table.head()[name])]
    if len(truths) < len(matches):  # beside numbers, a flag that a pattern happens to match is no model
        truths = [name for name in table.select(_exact_names(table, asked)) if name in truths]
    table = with_truths_as_numbers(table, truths)
    head, ends = table.head(), checked_range((0, 1) if given is None else given)
    unlabelled = Values.of(options.get("unlabelled"))
    plain = (head[name] for name in free_columns(table, keys) if is_plain(head[name].dtype))
    numeric = [
        cells.name for cells in plain if table.try_numbers(cells.filter(~unlabelled.found_in(cells))) is not None
    ]
    models = chosen_columns(table, asked, [name for name in numeric if name in matches], f"--{kind}")
    table = _without_unlabelled(table, models, options)
    tally = tally_losses(while_counting(table, keys, models, options.get("id")), keys, models, ends)
    return Predictions(
        table=table,
        kind=kind,
        models=tuple(models),
        keys=keys,
        rows=tally.rows,
        losses=tally.cells.with_columns(pl.col("cell").fill_null(worst_cell)),
        binary=(False,) * len(models),
        loss_range=ends,
        others=_rivals(table, numeric, models),
        set_aside=_set_aside(table, asked, matches, models, _detection.has_numbers),
        models_are_guess=_takes_any_name(table, asked),
        blanks=missing_counts(tally.cells, "cell"),
        count_notes=missing_note(tally.cells, "cell", models, kind, f"the {worst} possible"),
    )


def missing_counts(cells: pl.DataFrame, held: str) -> dict[int, int]:
    return dict(cells.filter(pl.col(held).is_null()).group_by("column").agg(pl.sum("count")).iter_rows())


def missing_note(cells: pl.DataFrame, held: str, models: Sequence[str], noun: str, taken_as: str) -> list[str]:
    missing = cells.filter(pl.col(held).is_null())
    if missing.is_empty():
        return []
    count = counted(int(missing["count"].sum()), f"missing {noun}", f"missing {noun}{'es' if noun == 'loss' else 's'}")
    return [f"Counted {count} as {taken_as}, from {listed(models[p] for p in missing['column'].unique().sort())}."]
