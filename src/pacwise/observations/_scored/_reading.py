"""Choosing the columns of scores, and the positive class that high scores stand for."""

from dataclasses import replace

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import ScoredReading
from pacwise._printing import listed
from pacwise.certificate import Settings
from pacwise.observations._columns import _detection
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._choices import persons_score
from pacwise.observations._doubts._first_pass import while_counting
from pacwise.observations._matching import Pairs
from pacwise.observations._outcomes import Predictions
from pacwise.observations._readers import chosen_columns, free_columns, matching_columns, missing_note
from pacwise.observations._rows._views import Values, emptied
from pacwise.observations._scored._counting import mistakes_at
from pacwise.observations._tally._tally import Keys, tally_values
from pacwise.tables import Table


def read_score_columns(table: Table, keys: Keys, options: ScoredReading) -> Predictions:
    """Labels and scores. With no name in `score`, the one column that is called so is taken."""
    from pacwise.tables import EngineTable  # here, since it brings Narwhals, which labels and marks do not need

    if isinstance(table, EngineTable):
        from pacwise.observations._scored import _engines  # noqa: F401 - it registers an engine's pieces

    cutoff, asked = options.get("cutoff"), _checks.texts(options.get("score"))
    cutoff = None if cutoff is None else _checks.finite("cutoff", cutoff)
    notes, label_is_guess = [], "label" not in keys
    if label_is_guess:
        free = [column for column in free_columns(table, keys) if column not in asked]
        if (label := names.find_label(free)) is None:
            raise _detection.no_label(table, free)
        keys = {**keys, "label": label}
        notes.append(f"Took {listed([label])} for the true labels.")
    models = _score_columns(table, keys, asked)
    if not asked:
        notes.append(f"Took {listed(models)} for the scores.")
    if (unlabelled := Values.of(options.get("unlabelled"), options.get("match"))).texts:
        table = emptied(table, [keys["label"]], unlabelled)
    tally = tally_values(while_counting(table, keys, models, options.get("id")), keys, [])
    if not tally.rows["count"].sum():
        raise InputError(f"{table.name} has no rows. Give at least one.")
    pairs = Pairs.of(tally, keys["label"], match=options.get("match"), decimal_comma=table.decimal_comma)
    found = Predictions(
        table=table,
        kind="score",
        models=tuple(models),
        keys=keys,
        rows=pairs.rows,
        losses=pairs.mistakes,
        binary=(True,) * len(models),
        classes=pairs.classes,
        given=Settings(cutoff=cutoff),
        unlabelled=pairs.unlabelled,
        others=[column for column in free_columns(table, keys) if names.is_score(column) and column not in models],
        label_is_guess=label_is_guess,
        doubts=[] if asked else list(persons_score(models[0], free_columns(table, keys))),
        notes=notes,
    )
    if options.get("classes") is not None:
        found = found.with_classes(options["classes"])
    found = found.with_positive(options.get("positive"))
    mistakes = mistakes_at(found, cutoff)
    count_notes = [*pairs.notes(models), *missing_note(mistakes, "value", models, "score", "the worst possible")]
    if len(pairs.classes.names) > 2:
        count_notes.append(f"Took every label but {listed([found.given.positive])} for negative.")
    return replace(found, losses=mistakes, count_notes=count_notes)


def _score_columns(table: Table, keys: Keys, asked: list[str]) -> list[str]:
    if not asked:
        if len(usual := [column for column in free_columns(table, keys) if names.is_score(column)]) != 1:
            raise _detection.cannot_tell(table, "which column holds the scores", "Name it with --score.")
        return usual
    # A pattern takes every match, so that the values never decide how many models there are.
    models = chosen_columns(table, asked, matching_columns(table, asked, keys), "--score")
    if keys["label"] in models:
        raise InputError(f"{listed([keys['label']])} is the label, so it cannot be a score too. Check the options.")
    for column in models:
        if column not in asked and names.is_another_label(column) and not names.is_score(column):
            raise InputError(f"--score matches {listed([column])}, which looks like a label. Name the scores instead.")
    return models
