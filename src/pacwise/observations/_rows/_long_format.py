"""A table with one row for each model and example."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import polars as pl

from pacwise._errors import InputError
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.observations._columns import _names as names
from pacwise.observations._columns._detection import may_hold_predictions
from pacwise.observations._labels import as_name
from pacwise.observations._rows._files import outcome_columns
from pacwise.observations._rows._joining import JoinedTable, join_models, refuse_too_large
from pacwise.observations._rows._views import Values, only_where
from pacwise.tables import FrameTable, Table

MOST_MODELS = 10_000


def side_by_side_models(table: Table, whole: Table, options: Reading) -> JoinedTable:
    """The same rows with a column for each model. `table` is what --where keeps of the `whole`."""
    model_column = table.find(options["model_column"] or "")
    outcomes = [column for column in outcome_columns(table, options) if column != model_column]
    if not outcomes:
        raise InputError(
            f"With --model-column, name the column of results with --prediction, --correct or --loss. {table.choices()}"
        )
    if len(outcomes) > 1 and _goes_by_marks(table, options, model_column):
        outcomes = list(filter(names.is_mark, outcomes)) or outcomes
    elif not any(options.get(name) is not None for name in names.RESULT_OPTIONS):
        outcomes = [name for name in outcomes if not names.is_mark(name)] or outcomes  # marks are no predictions
    key = _key(table, options, {model_column, *outcomes})
    refuse_too_large(table)
    rows = table.collect()
    for column in (model_column, key):
        if as_name(rows[column]).has_nulls():
            raise InputError(f"The column {listed([column])} is empty in some rows. Fill it in.")
    frames = _by_model(rows, model_column)
    label = options.get("label")
    joined = join_models(
        table,
        frames,
        [as_name(frame[key]) for frame in frames.values()],
        labels=names.usual_labels(table.columns) if label is None else [table.find(label)],
        outcomes=outcomes,
        match=options.get("match"),
        plain_names=len(outcomes) == 1,
    )
    joined.notes.append(f"Took each value of {listed([model_column])} for a model, and joined them by {listed([key])}.")
    joined.key, joined.outcomes = key, outcomes
    joined.before_where = _rows_of_each(whole, model_column, frames)
    return joined


def _rows_of_each(whole: Table, column: str, models: Iterable[str]) -> dict[str, Callable[[], Table]]:
    """Files are read once for all the models, and only if some model's rows are asked for."""

    @cache
    def all_rows() -> Table:
        return FrameTable(whole.collect(), whole.name) if whole.sources else whole

    def rows_of(model: str) -> Table:
        return only_where(all_rows(), {column: Values.of(model)})

    return {model: cache(partial(rows_of, model)) for model in models}


def _goes_by_marks(table: Table, options: Reading, model_column: str) -> bool:
    """As in a table of one model: with no label, open answers leave only the marks to count."""
    if any(options.get(name) is not None for name in ("label", "match", *names.RESULT_OPTIONS)):
        return False
    columns = [name for name in table.columns if name != model_column]
    return not (names.usual_labels(columns) or may_hold_predictions(table, columns, None))


def _key(table: Table, options: Reading, taken: set[str]) -> str:
    if (named := options.get("id")) is not None:
        return table.find(named)
    if len(ids := [column for column in table.columns if names.is_id(column) and column not in taken]) != 1:
        raise InputError(
            f"With --model-column, name the column that identifies an example with --id. {table.choices()}"
        )
    return ids[0]


def _by_model(rows: pl.DataFrame, column: str) -> dict[str, pl.DataFrame]:
    models = as_name(rows[column])
    if not 0 < (count := models.n_unique()) <= MOST_MODELS:
        raise InputError(
            f"The column {listed([column])} names {count:,} models; the limit is {MOST_MODELS:,}. Check --model-column."
        )
    places = models.to_frame("model").with_row_index("row").group_by("model", maintain_order=True).agg("row")
    others = pl.DataFrame([cells for cells in rows if cells.name != column])
    return {model: others[row] for model, row in zip(places["model"], places["row"], strict=True)}
