"""A whole table as one batch of outcomes."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from pacwise._keywords import only
from pacwise._options import Reading
from pacwise._printing import counted
from pacwise.bounds import Mask
from pacwise.certificate import Data, Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._keys import Key
from pacwise.observations._doubts._labels import blank_marks
from pacwise.observations._doubts._roles import MOST_COLUMNS
from pacwise.observations._doubts._streams import Ranges, model_names, score_ranges
from pacwise.observations._gate_doubts import settled_doubts, with_choice_of
from pacwise.observations._identities import Row, have_a_plainer_spelling, identities, spelled_plainly
from pacwise.observations._inner_codes import spellings_of
from pacwise.observations._live import OutcomeStream, starts_with_outcome
from pacwise.observations._one_model import (
    OneModel,
    mistakes_in,
    names_columns,
    no_classes,
    read_one_model,
    with_positive,
)
from pacwise.observations._outcomes import Predictions
from pacwise.observations._rows._opening import open_rows, row_settings
from pacwise.observations._second_keys import (
    coded_columns,
    measured_keys,
    numberings,
    second_keys,
    subject_columns,
    trait_columns,
    views_of,
    without_queries,
)
from pacwise.observations._waiting import unmarked_rows
from pacwise.tables import Table, as_text, stream_rows

# Gives rows in blocks, with the parts of a `Row` as the columns 'identity', 'values' and 'wrong'.
Blocks = Callable[[], Iterator[pl.DataFrame]]

_MOST_CELLS = 20  # of a row, to know it by


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Counts, and the rows behind them, which can be gone through again.

    Attributes:
        by_plain_ids: The same rows with their ids `spelled_plainly`, if that changes them.
        by_contents: The same rows with other cells in place of an id: once for each of their `second_keys`, or else
            once with all the cells that tell them apart, if there are any; and once for each of their `measured_keys`,
            and for their `trait_columns`.
        by_numbers: The same for each of their `numberings` that is not the id, and of their `coded_columns`.
        by_subjects: The same for each of their `subject_columns`.
        open_ended: The last line has no line end, so it may be half written.
        gaps: Rows without a mark that stand before the last marked row. They are among the mistakes.
        model_names: What the rows call the model, such as 'model_version=v2'.
        score_ranges: The least and the greatest value of each confidence or difficulty, in some rows or in all.
        predictions: What was counted, unless the file is bare words.
    """

    name: str
    mistakes: int
    data: Data
    rows: Callable[[], Iterator[Row]]
    by_plain_ids: Blocks | None = None
    by_contents: Sequence[Blocks] = ()
    has_second_keys: bool = False
    by_numbers: Sequence[Blocks] = ()
    by_subjects: Sequence[Blocks] = ()
    id_columns: tuple[str, ...] = ()
    open_ended: bool
    gaps: int = 0
    model_names: tuple[str, ...] = ()
    score_ranges: Callable[[Mask | None], Ranges] = lambda rows: {}
    predictions: Predictions | None = None
    settings: dict[str, Any]
    doubts: tuple[Doubt, ...] = ()
    notes: list[str]


def read_batch(source: object, options: OneModel, progress: bool, *, metric: str, needs_classes: bool) -> Batch:
    """An open doubt is an error, since a verdict is final."""
    table = open_rows(source, only(Reading, options), progress)
    if not names_columns(options) and _is_bare(table):
        if needs_classes:
            raise no_classes()
        return _bare_batch(table, options)
    found = read_one_model(table, only(Reading, options))
    if needs_classes:
        found = with_positive(found, options)
    wrong = found.losses.filter(pl.col("cell") > 0) if table.scores else found.losses
    n, mistakes, notes = found.data.rows_used, int(wrong["count"].sum()), found.notes
    others = _other_columns(found)
    waiting, gaps = unmarked_rows(found, others)
    if waiting:
        notes = [note for note in notes if "missing mark" not in note]
        notes.append(f"Left out the last {counted(waiting, 'row')} as not marked yet.")
        if gaps:
            notes.append(f"Counted {counted(gaps, 'earlier row')} with no mark as wrong.")
        with_waiting = list(blank_marks(found.models, found.blanks, n))
        standing = [doubt for doubt in found.doubts if doubt not in with_waiting]
        found = replace(found, doubts=[*standing, *blank_marks(found.models, {0: gaps}, n - waiting)])
    id_columns = _id_columns(found, others)
    cells = [name for name in others if _tells_rows_apart(table.head()[name], found.data.rows_read)][:_MOST_CELLS]
    keys = second_keys((table.head()[name] for name in cells), found.given.id)
    measured = measured_keys(table.head()[name] for name in cells if name != found.given.id and not names.is_id(name))
    unnamed = [name for name in others[:MOST_COLUMNS] if name not in id_columns or Key.of(table.head()[name]).is_a_time]
    labels = found.table.head()[found.keys.get("label", found.models[0])]
    numbered = numberings((table.head()[name] for name in unnamed), labels, found.given.id)
    coded = coded_columns((table.head()[name] for name in (id_columns if found.given.id else cells)), labels)
    traits = trait_columns(table.head()[name] for name in others if name != found.given.id)
    subjects = subject_columns((table.head()[name] for name in others[:MOST_COLUMNS]), labels, found.given.id)

    def blocks(columns: Sequence[str], change: Callable[[pl.Series], pl.Series] = as_text) -> Iterator[pl.DataFrame]:
        left = n - waiting
        for block in _blocks(found, columns, change):
            yield block.head(left)
            left -= min(left, block.height)
        table.data(n)  # raises if the file has changed since it was counted

    are_respelled = any(have_a_plainer_spelling(table.head()[name]) for name in id_columns)
    whole_rows = [functools.partial(blocks, cells)] if cells and not keys else []
    by_keys = [
        functools.partial(blocks, [key], view) for key in (*keys, *measured) for view in views_of(table.head()[key])
    ]
    by_numbers = [
        functools.partial(blocks, [name], spelling)
        for name in (*numbered, *coded)
        for spelling in spellings_of(table.head()[name], is_coded=name in coded)
    ]
    return Batch(
        name=table.name,
        mistakes=mistakes - waiting,
        data=found.table.data(n - waiting, found.unlabelled + waiting),
        rows=lambda: (row for block in blocks(id_columns) for row in block.iter_rows()),
        by_plain_ids=functools.partial(blocks, id_columns, spelled_plainly) if are_respelled else None,
        by_contents=[*whole_rows, *by_keys, *([functools.partial(blocks, traits)] if traits else [])],
        has_second_keys=bool(keys or measured or traits),
        by_numbers=by_numbers,
        by_subjects=[functools.partial(blocks, [name], without_queries) for name in subjects],
        id_columns=id_columns,
        open_ended=_is_open_ended(table),
        gaps=gaps,
        model_names=model_names(found.table, others),
        score_ranges=functools.partial(score_ranges, found.table, others, found.keys.get("label")),
        predictions=found,
        settings=found.settings.to_dict() | {found.kind: found.models[0]},
        doubts=settled_doubts(with_choice_of(found, found.models[0], None), gated=True, metrics=[metric]),
        notes=notes,
    )


def _is_bare(table: Table) -> bool:
    if len(table.columns) != 1 or len(table.sources) != 1 or table.scores:
        return False
    second = [str(cell) for cell in table.head().to_series().drop_nulls().head(1)]
    return table.headerless or starts_with_outcome(table.columns, second or None)


def _bare_batch(table: Table, options: OneModel) -> Batch:
    """The table's reader would take the first word for a header, and skip its repeats."""

    def rows() -> Iterator[Row]:
        with table.sources[0].stored() as stream:
            for outcome in OutcomeStream(options, table.name).read(stream_rows(stream, table.name)):
                if outcome.kind != "unlabelled":
                    yield "", "", outcome.kind != "right"
        table.data(0)  # raises if the file has changed since it was opened

    n = mistakes = 0
    for _, _, wrong in rows():
        n, mistakes = n + 1, mistakes + wrong
    return Batch(
        name=table.name,
        mistakes=mistakes,
        data=Data(rows_read=n, rows_used=n, files=table.files),
        rows=rows,
        open_ended=_is_open_ended(table),
        settings={"correct": None} | row_settings(table, only(Reading, options)).to_dict(),
        notes=[],
    )


def _other_columns(found: Predictions) -> list[str]:
    table, (model,), label = found.table, found.models, found.keys.get("label")
    kinds = table.head().schema
    others = [name for name in table.columns if name not in (model, label, *table.scores)]
    return [name for name in others if not (kinds[name].is_nested() or kinds[name] == pl.Binary)]


def _tells_rows_apart(cells: pl.Series, rows: int) -> bool:
    """Whether a column is of many values, as a score or a text is, and does more than number the rows."""
    numbers = as_text(cells).cast(pl.Int64, strict=False)
    is_numbering = not numbers.has_nulls() and numbers.is_between(0, 2 * rows).all()
    return 4 * cells.n_unique() > cells.len() and not is_numbering


def _id_columns(found: Predictions, others: Sequence[str]) -> tuple[str, ...]:
    if found.given.id is not None:
        return (found.given.id,)
    named = [name for name in others if names.is_id(name) and name not in found.table.index_columns]
    return tuple(named or others[:1])


def _blocks(found: Predictions, ids: Sequence[str], change: Callable[[pl.Series], pl.Series]) -> Iterator[pl.DataFrame]:
    table, (model,), label = found.table, found.models, found.keys.get("label")
    for batch in table.batches([model, *([label] if label else []), *ids]):
        identity = identities([change(batch[name]) for name in ids], batch.height)
        values, wrong = pl.repeat("", batch.height, eager=True), mistakes_in(found, batch)
        if found.classes and label:
            values = found.classes.keys_of(batch[label]) + "\t" + found.classes.keys_of(batch[model]).fill_null("")
        yield pl.DataFrame({"identity": identity, "values": values, "wrong": wrong}).drop_nulls("wrong")


def _is_open_ended(table: Table) -> bool:
    if len(table.sources) != 1:
        return False
    with table.sources[0].stored() as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 64))
        tail = stream.read()
    # Packed and binary formats have a zero byte near their end, and are never read half written.
    return not tail.endswith((b"\n", b"\r", b"}", b"]")) and b"\0" not in tail
