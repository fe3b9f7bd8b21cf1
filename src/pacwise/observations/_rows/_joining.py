"""Several models' rows, joined by example into one table with a column for each model."""

import functools
import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.observations._columns import _names as names
from pacwise.observations._labels import Classes, as_name
from pacwise.tables import FrameTable, PartsTable, Sign, Table, as_text, is_plain

MOST_BYTES = 2**29  # of files that are joined, which happens in memory


class JoinedTable(FrameTable):
    """A column that differs between the models is there once for each, as 'model/column'. Either half selects it.

    Attributes:
        halves: For each such column, the model and the column that it came from.
        examples: The key of each row. It recurs where a model has several rows for one example.
        present: For each model that lacks some of the rows, which ones it has.
        key, outcomes: For a table in long format, the column that named the examples, and those of results.
        before_where: For each model, what reads its own rows, with those that --where dropped.
    """

    halves: dict[str, tuple[str, str]]
    examples: pl.Series
    present: dict[str, pl.Series]
    key: str | None = None
    outcomes: Sequence[str] = ()
    before_where: Mapping[str, Callable[[], Table]]

    def find(self, name: str) -> str:
        name = self._as_spelled(name)
        halves = {column: half for column, (model, half) in self.halves.items() if model == name}
        own = [column for column, half in halves.items() if not (names.is_score(half) or names.is_run(half))]
        own = [column for column in own if names.is_model(column)] or own
        return own[0] if len(own) == 1 and name not in self.columns else super().find(name)

    def marks_of(self, model: str) -> str | None:
        """The model's column 'correct', if it has one."""
        model = self._as_spelled(model)
        own = (column for column, (owner, _) in self.halves.items() if owner == model)
        return next(filter(names.is_mark, own), None)

    def refuse_uneven_repeats(self, shared: pl.Series) -> None:
        """Only the `shared` rows are compared. Of an example's rows, the order of the file must not choose some."""
        is_uneven = ~shared & self.examples.is_in(self.examples.filter(shared).implode())
        if (uneven := self.examples.filter(is_uneven).unique(maintain_order=True)).len():
            raise InputError(
                f"The models have different numbers of rows for {counted(uneven.len(), 'example')}, such as "
                f"{listed(uneven[:1])}, so the rows cannot be paired. If failures were run again, keep each first try. "
                "If the rows are samples, give each model's mean for an example in one row, with --reward."
            )

    def refuse_pooled(self, results: Iterable[str], cure: str) -> None:
        """A column on which the models agree is kept once. If they share few examples, it is a blend of theirs."""
        is_shared = functools.reduce(
            operator.and_, self.present.values(), pl.repeat(True, self.examples.len(), eager=True)
        )
        if 2 * is_shared.sum() <= is_shared.len():
            for column in (name for name in results if name not in self.halves):
                raise InputError(
                    f"The models have different examples, so {listed([column])} would pool their results. {cure}"
                )

    def _as_spelled(self, name: str) -> str:
        """A workbook keeps the version 2.0 as the number 2."""
        models = {model for model, _ in self.halves.values()}
        whole = str(name).removesuffix(".0")
        return whole if whole in models and name not in {*models, *self.columns} else name

    def select(self, names_or_patterns: str | Iterable[str]) -> list[str]:
        chosen = []
        for text in [names_or_patterns] if isinstance(names_or_patterns, str) else names_or_patterns:
            copies = [column for column, (_, half) in self.halves.items() if half == text]
            chosen += copies or super().select(text)
        return list(dict.fromkeys(chosen))


def refuse_too_large(table: Table) -> None:
    if sum(file.size for file in table.sources) > MOST_BYTES:
        raise InputError(
            f"{table.name} holds several models, which are joined in memory, and the limit for that is "
            f"{MOST_BYTES >> 20} MB. Give each model a column of one table, or certify each with --candidates."
        )


def join_models(
    table: Table,
    frames: Mapping[str, pl.DataFrame],
    keys: Sequence[pl.Series],
    *,
    labels: Collection[str],
    outcomes: Collection[str],
    match: str | None,
    plain_names: bool = False,
) -> JoinedTable:
    """One row for each example that any model has. A key that recurs within a model is matched turn by turn.

    Args:
        table: Where the rows came from.
        frames: Each model's rows, all with the same columns.
        keys: What names the example in each frame's rows.
        outcomes: The columns that hold a model's results, which are kept apart even if they are equal.
        plain_names: Whether to call the one outcome column after its model alone.
    """
    examples, places = line_up(keys)
    columns, halves = [], {}
    # A column that some files lack keeps its name, by which it may raise a doubt.
    odd_columns = table.odd_columns if isinstance(table, PartsTable) else ()
    indices = []
    for column in next(iter(frames.values())).columns:
        versions = [frame[column].gather(rows) for frame, rows in zip(frames.values(), places, strict=True)]
        if column in table.index_columns:
            # One that differs between the models only counts their rows.
            indices += [_filled_in(versions)] if _are_alike(versions, places, may_be_absent=False) else []
        elif column in labels:
            _refuse_other_labels(versions, list(frames), examples, match)
            columns.append(_filled_in([as_text(version) for version in versions]))
        elif column not in outcomes and _are_alike(versions, places, may_be_absent=column in odd_columns):
            columns.append(_filled_in(versions))
        else:
            for model, cells in zip(frames, versions, strict=True):
                is_plain_name = plain_names and column in outcomes and model not in table.columns
                columns.append(cells.alias(model if is_plain_name else f"{model}/{column}"))
                halves[columns[-1].name] = model, column
    columns += indices
    joined = JoinedTable(pl.DataFrame(columns), table.name)
    if list(joined.columns) != [column.name for column in columns]:
        raise InputError(f"The models {listed(frames)} have names that are too much alike. Rename them.")
    joined.halves, joined.sources, joined.decimal_comma = halves, table.sources, table.decimal_comma
    joined.examples, joined.index_columns = examples, tuple(index.name for index in indices)
    joined.present = {model: rows.is_not_null() for model, rows in zip(frames, places, strict=True) if rows.has_nulls()}
    joined.notes, joined.lines_skipped = list(table.notes), table.lines_skipped
    joined.signs = [*_renamed_signs(table.signs, halves), *_gaps(dict(zip(frames, keys, strict=True)))]
    return joined


def line_up(keys: Sequence[pl.Series]) -> tuple[pl.Series, list[pl.Series]]:
    """Every example, in order of first appearance, and where each model has it (null if it does not)."""
    turn = pl.int_range(pl.len()).over("id").alias("turn")
    tagged = [key.to_frame("id").with_columns(turn).with_row_index("place") for key in keys]
    examples = pl.concat(frame.drop("place") for frame in tagged).unique(maintain_order=True)
    found = (examples.join(frame, on=["id", "turn"], how="left", maintain_order="left") for frame in tagged)
    return examples["id"], [frame["place"] for frame in found]


def label_conflicts(versions: Sequence[pl.Series], match: str | None) -> pl.Series:
    """The rows that have two labels. One that a model's file leaves blank contradicts nothing."""
    keys = [Classes([], match=match or "loose").keys_of(version) for version in versions]
    known = _filled_in(keys)
    differing = pl.DataFrame({str(place): (key != known).fill_null(False) for place, key in enumerate(keys)})
    return differing.select(pl.any_horizontal(pl.all())).to_series()


def _refuse_other_labels(
    versions: Sequence[pl.Series], models: Sequence[str], examples: pl.Series, match: str | None
) -> None:
    conflicts = label_conflicts(versions, match).arg_true()
    if conflicts.len():
        row = conflicts[0]
        labels = {model: version[row] for model, version in zip(models, versions, strict=True)}
        shown = ", ".join(
            f"{listed([label])} for {listed([model])}" for model, label in labels.items() if label is not None
        )
        raise InputError(
            f"The models' rows disagree on the label of {counted(conflicts.len(), 'example')}: "
            f"{listed([examples[row]])} has {shown}. Correct the labels, or name the examples' key with --id."
        )


def _filled_in(versions: Sequence[pl.Series]) -> pl.Series:
    """The fullest version, with its gaps filled from the others."""
    return pl.select(pl.coalesce(sorted(versions, key=pl.Series.null_count))).to_series()


def _are_alike(versions: Sequence[pl.Series], places: Sequence[pl.Series], *, may_be_absent: bool) -> bool:
    if not is_plain(versions[0].dtype):
        return True  # it can play no part, so one copy will do
    known = as_name(_filled_in(versions))
    return all(
        (as_name(cells).eq_missing(known) | rows.is_null()).all() or (may_be_absent and cells.is_null().all())
        for cells, rows in zip(versions, places, strict=True)
    )


def _renamed_signs(signs: Sequence[Sign], halves: Mapping[str, tuple[str, str]]) -> list[Sign]:
    split = {half for _, half in halves.values()}
    signs = [replace(sign, column=None) if sign.column in split else sign for sign in signs]
    return [replace(sign, other_column=None) if sign.other_column in split else sign for sign in signs]


def _gaps(keys: Mapping[str, pl.Series]) -> list[Sign]:
    """Examples that only some models have, unless no two models have any in common."""
    distinct = {model: key.unique() for model, key in keys.items()}
    examples = pl.concat(distinct.values()).n_unique()
    model = min(distinct, key=lambda model: distinct[model].len())
    if distinct[model].len() == examples or examples == sum(key.len() for key in distinct.values()):
        return []
    text = (
        f"The ids do not line up: {listed([model])} lacks {examples - distinct[model].len():,} of the {examples:,} "
        "examples, and what is left is a fair sample only if results played no part in which are missing."
    )
    return [Sign("random-sample", text, "Add the missing rows, with an empty prediction where a model failed.")]
