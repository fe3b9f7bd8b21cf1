"""A table as labelled rows."""

from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Reading
from pacwise._printing import counted, listed
from pacwise.certificate import Data, Doubt, Settings
from pacwise.learners._model._labels import read_labels
from pacwise.learners._model._leaks import (
    filled_for_one_class,
    gaps_filled_by_class,
    ids_sorted_by_class,
    means_of_other_labels,
    means_of_the_label,
    recoded_labels,
    telltale_measures,
    times_apart_by_class,
)
from pacwise.learners._model._options import TableReading
from pacwise.learners._rows._copies import copy_doubts
from pacwise.learners._rows._examples import Examples
from pacwise.learners._rows._split import cluster_codes
from pacwise.models import Flags, Rows
from pacwise.observations import (
    Classes,
    Roles,
    Values,
    as_cluster,
    doubts_about,
    is_id,
    open_rows,
    row_settings,
)
from pacwise.tables import Table, as_text, open_table


@dataclass(frozen=True)
class Dataset:
    """Examples, with what a certificate records of their source.

    Attributes:
        values: Each class as the source holds it.
        settings: The options with which `read_dataset` reads the same again.
        frame: The columns and rows of `examples` as the user gave them, if they came in a frame that was to be kept.
    """

    examples: Examples
    values: tuple[Any, ...]
    data: Data
    notes: tuple[str, ...]
    doubts: tuple[Doubt, ...]
    settings: dict[str, Any]
    frame: nw.DataFrame[Any] | None


def read_dataset(
    source: Any,
    options: TableReading,
    *,
    needs_positive: bool = False,
    keep_frame: bool = False,
    progress: bool = False,
) -> Dataset:
    if options.get("files") not in (None, "parts"):
        raise InputError("learn reads several files as the parts of one table. Give --files parts, or leave it out.")
    reading = only(Reading, options)
    table = open_rows(source, {**reading, "files": "parts"}, progress)
    settings = _with_columns(row_settings(table, reading), table, options)
    roles = list(dict.fromkeys(filter(None, (settings.label, settings.cluster, settings.id))))
    ignored = [name for name in table.select(options.get("ignore") or ()) if name not in (*roles, *table.index_columns)]
    taken = {*roles, *ignored, *table.index_columns}
    if not (features := [name for name in table.columns if name not in taken]):
        raise InputError(f"No column of {table.name} is left to learn from. {table.choices()}")

    every_row, label = table.collect([*features, *roles]), roles[0]
    is_labelled = _is_labelled(every_row[label], settings)
    frame, unlabelled = every_row.filter(is_labelled), int((~is_labelled).sum())
    if not frame.height:
        raise InputError(f"Too few rows: {table.name} has none with a label in {listed([label])}. Give labelled rows.")
    data, notes = table.data(frame.height, unlabelled), list(table.notes)
    if unlabelled:
        notes.append(f"Left out {counted(unlabelled, 'row')} with no label.")
    # The code of a readable model pays for the id too, or naming a column as the id would save bits.
    left_out = len(ignored) + (settings.id is not None)
    if settings.cluster is None and settings.id is not None and _has_repeats(frame[settings.id]):
        settings = replace(settings, cluster=settings.id)
        notes.append(f"Some examples have several rows, so each {listed([settings.id])} is one observation: its mean.")

    known = Classes(as_text(frame[label]).unique(), match=settings.match, decimal_comma=table.decimal_comma)
    has_positive = needs_positive or options.get("positive") is not None
    positive = known.positive(options.get("positive")) if has_positive else None
    labels = read_labels(frame[label], known, positive=positive, is_exact=settings.match == "exact")
    cells = pl.DataFrame([frame[name] for name in features])
    clusters = None if settings.cluster is None else cluster_codes(frame[settings.cluster])

    rows = Rows.of(cells, decimal_comma=table.decimal_comma)
    copies = copy_doubts(cells, rows, labels.places, clusters, labels.names)
    leaks = [*filled_for_one_class(cells, labels.places, labels.names), *recoded_labels(cells, label, labels.places)]
    leaks += [*means_of_the_label(rows, label, labels.places), *ids_sorted_by_class(rows, labels.places)]
    leaks += [*gaps_filled_by_class(rows, labels.places), *means_of_other_labels(rows, labels.places)]
    leaks += [*times_apart_by_class(cells, labels.places), *telltale_measures(rows, labels.places, table)]
    doubts = [*labels.doubts, *copies, *leaks, *_shared_doubts(table, settings, notes, has_copies=bool(copies))]
    return Dataset(
        Examples(rows, labels.places, labels.names, clusters, left_out),
        labels.values,
        data,
        (*notes, *labels.notes()),
        tuple(doubts),
        {**replace(settings, positive=labels.positive).to_dict(), "ignore": ignored or None},
        _as_given(source, options, features, is_labelled) if keep_frame else None,
    )


def _with_columns(settings: Settings, table: Table, options: TableReading) -> Settings:
    label, cluster = options.get("label"), options.get("cluster")
    if label is None:
        raise InputError(f"Which column is to be predicted? Name it with --label. {table.choices()}")
    settings = replace(settings, label=table.find(label), cluster=None if cluster is None else table.find(cluster))
    if settings.label in (settings.cluster, settings.id):
        role = "cluster" if settings.label == settings.cluster else "id"
        raise InputError(f"{listed([settings.label])} cannot be both the label and the {role}. Choose another column.")
    return settings


def _shared_doubts(table: Table, settings: Settings, notes: list[str], *, has_copies: bool) -> list[Doubt]:
    """Of the doubts that every command raises, those about the rows.

    The others are about models that were made elsewhere: in a training table, 'fold' and 'model' are plain columns.
    """
    wanted = {"independent-rows", "random-sample", "true-labels"}
    if has_copies and not any(map(is_id, table.columns)):
        wanted.remove("independent-rows")  # it would name some column of measurements as the key to cluster by
    assert settings.label is not None
    roles = Roles(
        table=table, settings=settings, label=settings.label, results=[settings.label], may_be_training_rows=True
    )
    return [doubt for doubt in doubts_about(roles, notes) if doubt.assumption in wanted]


def _is_labelled(cells: pl.Series, settings: Settings) -> Flags:
    placeholders = Values.of(settings.unlabelled, settings.match)
    return np.asarray((as_text(cells).is_not_null() & ~placeholders.found_in(cells)).to_numpy())


def _has_repeats(ids: pl.Series) -> bool:
    return bool(as_cluster(ids).drop_nulls().is_duplicated().any())


def _as_given(source: Any, options: TableReading, features: list[str], is_labelled: Flags) -> nw.DataFrame[Any] | None:
    frame = nw.from_native(source, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return None
    # The positions of the rows go through the same filter as the rows did.
    table = open_table(source)
    counter = nw.generate_temporary_column_name(8, table.columns)
    numbered = open_rows(
        table.collect().with_row_index(counter), {"where": options.get("where"), "match": options.get("match")}
    )
    rows = numbered.collect([counter]).to_series().to_numpy().astype(np.int64)[is_labelled]
    places = {name: place for place, name in enumerate(table.columns[-len(frame.columns) :])}  # after a named index
    return frame[rows, [places[name] for name in features]]
