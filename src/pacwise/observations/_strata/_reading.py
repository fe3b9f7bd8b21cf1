"""Reading a sample that was drawn in strata: by a judge's verdicts, by a column's values, or by class."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import Drawing, Reading
from pacwise._printing import listed
from pacwise.certificate import Doubt, Settings, SourceFile
from pacwise.observations._columns._names import find_label, is_mark, is_model
from pacwise.observations._doubts._choices import overwritten_verdicts
from pacwise.observations._labels import Classes
from pacwise.observations._outcomes import Predictions
from pacwise.observations._predictions import read_predictions
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._opening import open_rows
from pacwise.observations._rows._views import stored
from pacwise.observations._strata._labelled import LabelledRows, Labelling
from pacwise.observations._strata._other_draws import changed_predictions, finer_strata, predictions_beside_marks
from pacwise.observations._strata._pool_doubts import pool_doubts
from pacwise.observations._strata._sizes import Sizes, sizes_by_weight, sizes_in_file, sizes_in_pool
from pacwise.observations._strata._splitters import Splitter, by_marks, by_stand_in_label, by_values
from pacwise.observations._strata._survey import shared_id
from pacwise.tables import Table

_SURELY_LEFT_OUT = 5  # so many rows of a stratum a plain draw would have had, on average


@dataclass(frozen=True, kw_only=True)
class StratifiedRows(Predictions):
    """Labelled rows whose tallies have a `stratum`. `pool_sizes` are the strata's rows, or shares of new examples."""

    pool_sizes: Mapping[str, float]
    pool_files: tuple[SourceFile, ...] = ()
    weighted_sizes: Mapping[str, float] | None = None


def read_stratified(
    source: object, drawing: Drawing, options: Reading, *, population: int | None, progress: bool
) -> StratifiedRows:
    """The rows of a sample with a --judge or with --strata."""
    table, judge = open_sample(source, options, progress), drawing.get("judge")
    column = table.find(str(judge if judge is not None else drawing.get("strata")))
    weight = None if (name := drawing.get("weight")) is None else table.find(name)
    labelling, options, notes = labelling_of(table, options, {column, weight or column})
    is_a_model = judge is None and (
        is_model(column) or column in table.select(_checks.texts(options.get("prediction")))
    )
    hidden = [name for name in (None if is_a_model else column, weight) if name is not None]
    splitter_of: Callable[[Table], Splitter] = lambda rows: by_values(rows.find(column))  # noqa: E731
    if judge is not None:
        splitter_of = _by_judge(LabelledRows(table, labelling, {column}, None), column, labelling, options)
    splitter, pool = splitter_of(table), open_pool(drawing.get("pool"), options, progress)
    is_about_pool = judge is None or population is not None
    if weight is not None:
        sizes = sizes_by_weight(table, splitter, labelling, weight, is_confirmed=population is not None)
    elif pool is not None:
        sizes = sizes_in_pool(
            table,
            pool,
            splitter_of,
            labelling,
            id_column=id_of(table, options),
            population=population,
            is_about_pool=is_about_pool,
        )
    else:
        sizes = sizes_in_file(table, splitter, labelling, is_confirmed=population is not None)
        _refuse_all_labelled(table, sizes, population, is_judged=judge is not None)
    sizes.require_total(population)
    if weight is None:
        sizes = with_pool_doubts(sizes, pool or table, splitter, labelling, options, is_about_pool=is_about_pool)
    notes += _empty_strata(sizes, is_judged=judge is not None)

    given = Settings(
        judge=None if judge is None else column,
        strata=column if judge is None else None,
        weight=weight,
        population=sizes.total if judge is None else population,
    )
    labelled = LabelledRows(table, labelling, hidden, splitter)
    found = count_labelled(labelled, options, given, sizes, notes, pool)
    found = replace(found, weighted_sizes=sizes.weighted)
    if judge is None:
        return found
    doubts = overwritten_verdicts(found.table, column, labelled.stratum, found.rows, found.losses)
    return replace(found, doubts=[*found.doubts, *doubts])


def with_pool_doubts(
    sizes: Sizes, pool: Table, splitter: Splitter, labelling: Labelling, options: Reading, *, is_about_pool: bool
) -> Sizes:
    doubts = pool_doubts(pool, splitter.columns, labelling.columns, options.get("id"), is_about_pool=is_about_pool)
    return replace(sizes, doubts=[*sizes.doubts, *doubts])


def count_labelled(
    labelled: LabelledRows, options: Reading, given: Settings, sizes: Sizes, notes: list[str], pool: Table | None
) -> StratifiedRows:
    given = replace(given, pool=None if pool is None else pool.name)
    found = read_predictions(labelled, can_cluster=False, drawing=given, **options | {"by": labelled.stratum})
    if labelled.labelling.columns != ([found.keys["label"]] if "label" in found.keys else list(found.models)):
        raise InputError(f"Cannot tell which column was labelled in {labelled.name}. Give --label or --correct.")
    doubts = [*found.doubts, *(doubt for doubt in sizes.doubts if not _is_among(doubt, found.doubts))]
    if pool is not None and (key := id_of(labelled, options) or shared_id(labelled, pool)):
        models = found.models if "label" in found.keys else predictions_beside_marks(labelled)
        doubts += changed_predictions(labelled, pool, key, models)
    found = replace(
        found,
        keys={role: name for role, name in found.keys.items() if role != "group"},
        doubts=doubts,
        notes=[*notes, *sizes.notes, *found.notes],
    )
    return _in_strata(found, pl.col("group"), dict(sorted(sizes.rows.items())), () if pool is None else pool.files)


def _is_among(doubt: Doubt, others: Sequence[Doubt]) -> bool:
    """What the labelled rows have shown is not said again of the pool."""
    return any(doubt.text.endswith(other.text) for other in others)


def by_class(found: Predictions) -> StratifiedRows:
    """The rows of a sample whose positives and negatives were drawn apart."""
    prevalence = found.given.prevalence
    assert prevalence is not None
    if found.positive is None:
        raise InputError("--prevalence needs labels and predictions. Give --label and --prediction.")
    is_positive = pl.col("label") == found.positive
    for name, rows in (("positive", is_positive), ("negative", ~is_positive)):
        if found.rows.filter(rows).is_empty():
            raise InputError(f"With --prevalence each class is a stratum, and no row is {name}. Add some.")
    doubts = finer_strata(found.table, by_values(found.keys["label"]))
    if len(negatives := sorted(set(found.rows.filter(~is_positive)["label"]))) > 1:
        text = (
            f"The negative classes {listed(negatives)} were pooled in the sample's mix, which is that of new examples "
            "only if they were drawn together. If they were, give them one label."
        )
        doubts.append(Doubt(assumption="random-sample", text=text))
    found = replace(found, doubts=[*found.doubts, *doubts])
    stratum = pl.when(is_positive).then(pl.lit("positive")).otherwise(pl.lit("negative"))
    return _in_strata(found, stratum, {"negative": 1 - prevalence, "positive": prevalence}, ())


def open_sample(source: object, options: Reading, progress: bool) -> Table:
    table = open_rows(source, options, progress)
    if table.scores or isinstance(stored(table), JoinedTable):
        raise InputError(
            f"{table.name} is an evaluation log, or has a file or a row for each model. --judge, --strata and --pool "
            "need one table with a row for each example."
        )
    return table


def open_pool(pool: object, options: Reading, progress: bool) -> Table | None:
    kept: Reading = {"where": options.get("where"), "match": options.get("match"), "files": "parts"}
    return None if pool is None else open_rows(pool, kept, progress)


def id_of(table: Table, options: Reading) -> str | None:
    return None if (name := options.get("id")) is None else table.find(name)


def labelling_of(table: Table, options: Reading, taken: set[str]) -> tuple[Labelling, Reading, list[str]]:
    """The columns that say which rows are labelled, the options with those named, and a note if they were guessed."""
    options, free, notes = options.copy(), [name for name in table.columns if name not in taken], []
    if (asked := options.get("correct")) is not None:
        columns = [name for name in table.select(_checks.texts(asked)) if name not in taken]
    elif (label := options.get("label")) is not None:
        columns = [name for name in [table.find(label)] if name not in taken]
    elif (label := find_label(free)) is not None:
        columns = [label]  # the reader makes the same guess, and says so
    elif options.get("prediction") is None and (columns := [name for name in free if is_mark(name)]):
        options["correct"], notes = columns, [f"Took {listed(columns)} for right/wrong marks."]
    else:
        raise InputError(
            f"Cannot tell which column was labelled in {table.name}. {table.choices()} Name it with --label, or with "
            "--correct if it marks each row right or wrong."
        )
    if not columns:
        raise InputError(
            f"{listed(sorted(taken))} says how the rows were drawn, so it cannot hold the labels too. If positives and "
            "negatives were drawn apart, give --prevalence."
        )
    are_marks = options.get("correct") is not None
    if are_marks:
        options["correct"] = columns
    return Labelling.of(columns, options, are_marks=are_marks), options, notes


def _by_judge(labelled: Table, judge: str, labelling: Labelling, options: Reading) -> Callable[[Table], Splitter]:
    are_marks, asked = options.get("correct") is not None, _checks.texts(options.get("prediction"))
    if judge in asked:
        raise InputError(f"{listed([judge])} cannot be its own judge. Name another column as --judge.")
    if are_marks:
        models = labelling.columns
    elif len(asked) == 1 and asked[0] in labelled.columns:
        models = asked
    else:
        models = list(read_predictions(labelled, can_cluster=False, **options).models)
    if len(models) > 1:
        raise InputError(
            f"A judge's verdicts split the rows by one model's answers, and there are several: {listed(models)}. "
            f"Name one, and if it was picked by these labels give --candidates {len(models)}."
        )

    def splitter_of(table: Table) -> Splitter:
        if are_marks:
            return by_marks(table, table.find(judge))
        classes = Classes([], match=options.get("match"), decimal_comma=table.decimal_comma)
        return by_stand_in_label(table.find(judge), table.find(models[0]), classes)

    return splitter_of


def _refuse_all_labelled(table: Table, sizes: Sizes, population: int | None, *, is_judged: bool) -> None:
    """Taken for the whole pool, a sample would prove its own estimate."""
    if sum(sizes.labelled.values()) == sizes.total != population:
        cure = (
            "Give the unlabelled rows with --pool; or if it is a plain sample, leave out --judge."
            if is_judged
            else "Give --pool or --weight."
        )
        raise InputError(f"Every row of {table.name} is labelled, so it does not show the sizes of the strata. {cure}")


def _empty_strata(sizes: Sizes, *, is_judged: bool) -> list[str]:
    """A plain draw can miss a judge's rare verdict, and the bound allows for that. Any other gap is a mistake."""
    empty = sorted(name for name in sizes.rows if not sizes.labelled.get(name))
    if not empty:
        return []
    rows = sum(sizes.rows[name] for name in empty)
    gap = f"The stratum {listed(empty)} is empty: none of its {rows:,} rows is labelled"
    if not is_judged or rows * sum(sizes.labelled.values()) >= _SURELY_LEFT_OUT * sizes.total:
        raise InputError(f"{gap}. Label some rows of every stratum, as `pacwise sample` draws them.")
    return [f"{gap}, so the bound allows for anything there."]


def _in_strata(
    found: Predictions, stratum: pl.Expr, sizes: Mapping[str, float], files: tuple[SourceFile, ...]
) -> StratifiedRows:
    fields: dict[str, Any] = {
        field.name: getattr(found, field.name) for field in dataclasses.fields(found) if field.init
    }
    for name in ("rows", "losses"):
        fields[name] = fields[name].with_columns(stratum=stratum).drop("group", strict=False)
    return StratifiedRows(**fields, pool_sizes=sizes, pool_files=files)
