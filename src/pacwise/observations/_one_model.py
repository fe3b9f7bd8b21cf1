"""What the commands that follow one model's right and wrong rows have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import polars as pl

from pacwise._errors import InputError
from pacwise._keywords import Option
from pacwise._options import DeclaredClasses, Positive, Reading, Rows
from pacwise._printing import listed
from pacwise.observations._labels import spelled
from pacwise.observations._logs import whole_scores_as_marks
from pacwise.observations._outcomes import Predictions, marks_of
from pacwise.observations._predictions import read_predictions
from pacwise.tables import Table, as_text


class OneModel(Rows, Positive, DeclaredClasses, total=False):
    prediction: Annotated[str | None, Option("The column of predicted classes.", "COL")]
    correct: Annotated[str | None, Option("Or the column that marks each row right or wrong.", "COL")]


def names_columns(options: OneModel) -> bool:
    """Whether the options rule out that the rows are bare words with no header."""
    return any(options.get(name) is not None for name in ("label", "prediction", "correct", "match", "where", "id"))


def refuse_several(models: Sequence[str], flag: str) -> None:
    if len(models) > 1:
        raise InputError(f"This takes one model at a time, and there are {listed(models)}. Name one with {flag}.")


def read_one_model(table: Table, options: Reading) -> Predictions:
    """A log's scores may be taken for marks by their values, since any other value ends in a refusal."""
    found = whole_scores_as_marks(read_predictions(table, can_cluster=False, **options))
    refuse_several(found.models, f"--{found.kind}")
    if found.kind not in ("prediction", "correct") or not found.binary[0]:
        raise InputError(f"The scores {listed(found.models)} are not all right or wrong. Use `pacwise certify`.")
    if found.apart:
        raise InputError(f"{listed(found.models)} was not given every example. Name its file alone.")
    return found


def with_positive(found: Predictions, options: OneModel) -> Predictions:
    if found.classes is None:
        raise no_classes()
    if options.get("classes") is not None:
        return found.with_classes(options.get("classes")).with_positive(options.get("positive"))
    if len(found.classes.names) == 1 and (given := options.get("positive")) is not None:
        # A day's rows may well be all negative. A misspelt class would show as a stray prediction.
        key = found.classes.positive(given, predicted=[found.classes.key(spelled(given))])
        return replace(
            found, positive=key, given=replace(found.given, positive=found.classes.names.get(key, spelled(given)))
        )
    return found.with_positive(options.get("positive"))


def mistakes_in(found: Predictions, batch: pl.DataFrame) -> pl.Series:
    """For each row of a batch, whether the model is wrong; null if the row has no label."""
    table, (model,), label = found.table, found.models, found.keys.get("label")
    if found.classes is not None and label is not None:
        truth = found.classes.keys_of(batch[label])
        return found.classes.keys_of(batch[model]).ne_missing(truth).set(truth.is_null(), None)
    if table.scores:
        return pl.Series(table.numbers(batch[model]) != 1)
    return ~marks_of(table, as_text(batch[model]), model).fill_null(False)


def no_classes() -> InputError:
    return InputError(
        "That metric needs labels and predictions, and right/wrong marks do not say which rows are positive. Give "
        "--label and --prediction."
    )


def unknown_class(what: str) -> InputError:
    return InputError(
        f"{what} no label has had, and the count depends on whether that is a class or a false alarm. List all the "
        "classes with --classes."
    )
