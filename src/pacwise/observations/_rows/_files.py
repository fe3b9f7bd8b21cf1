"""Whether several files are the parts of one table, or a model each on the same examples."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePath
from typing import Self

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.observations._columns import _names as names
from pacwise.observations._labels import Classes, as_cluster, as_name
from pacwise.observations._rows._joining import (
    MOST_BYTES,
    join_models,
    label_conflicts,
    line_up,
    refuse_too_large,
)
from pacwise.observations._rows._sequences import is_counter, is_distinctive
from pacwise.observations._rows._views import Values, meeting
from pacwise.tables import FrameTable, PartsTable, Sign, Table, is_plain, words

_WHICH = "Give --files models if each file is a model, or --files parts if they are the parts of one table."
_NAMES_A_MODEL = re.compile("model(_(name|id|version))?")
_OF_A_CONDITION = re.compile(r"noise|blur|(^|_)light|weather|distance|angle|accent|camera|microphone|difficulty")
_LONG_CODE = r"^[\w./:-]{8,}$"
_IF_PAIRED = "If equal numbers name the same example in every file, give --files models."


@dataclass(frozen=True)
class _Files:
    table: PartsTable
    conditions: Mapping[str, Values]
    plain: list[str]
    ids: list[str]
    labels: list[str]
    outcomes: list[str]
    match: str | None

    @classmethod
    def of(cls, table: PartsTable, options: Reading, conditions: Mapping[str, Values]) -> Self:
        plain = [name for name, kind in table.kinds().items() if is_plain(kind) and name not in table.index_columns]
        named_id, label = options.get("id"), options.get("label")
        ids = list(filter(names.is_id, plain)) if named_id is None else [table.find(named_id)]
        labels = names.usual_labels(plain) if label is None else [table.find(label)]
        return cls(table, conditions, plain, ids, labels, outcome_columns(table, options), options.get("match"))

    def frames(self, columns: Sequence[str]) -> list[pl.DataFrame]:
        whole = self.table.each(list(dict.fromkeys([*columns, *self.conditions])))
        return [meeting(frame, self.conditions) for frame in whole]


def outcome_columns(table: Table, options: Reading) -> list[str]:
    """The columns that hold a model's results: those that the options name, or else those with the usual names."""
    asked = [text for kind in names.RESULT_OPTIONS for text in _checks.texts(options.get(kind))]
    if named := [column for text in asked if text in table.columns for column in table.select(text)]:
        return named
    marks = names.usual_marks(table.columns)
    return [column for column in table.columns if names.is_model(column) or column in marks]


def are_several_files(table: Table) -> bool:
    return (
        isinstance(table, PartsTable) and len(table.sources) > 1 and not any(file.partition for file in table.sources)
    )


def is_named_as_a_part(path: str) -> bool:
    return bool(re.search(r"(?i)(^|[\W_])(part|shard|chunk|batch)[\W_]?\d|\d-of-\d", PurePath(path).name))


def as_models(table: PartsTable, options: Reading, conditions: Mapping[str, Values]) -> Table:
    """Files that the user says are models."""
    refuse_too_large(table)
    files = _Files.of(table, options, conditions)
    frames = files.frames(table.columns)
    key = files.ids[0] if options.get("id") is not None else _best_key(files, frames)
    if key is not None:
        keys = [as_name(frame[key]) for frame in frames]
        if any(each.has_nulls() for each in keys):
            raise InputError(f"The column {listed([key])} is empty in some rows. Give every row its id.")
        if respelled := _respelled(keys):
            keys, frames = respelled, [frame.with_columns(own) for own, frame in zip(respelled, frames, strict=True)]
        joined = _joined(files, frames, keys, f"by {listed([key])}")
        if all(is_named_as_a_part(file.name) for file in table.sources) and not _share_most(keys):
            text = "The files are named as parts are, and hold different examples, so the best may only be the easiest."
            joined.signs = [*joined.signs, Sign("independent-rows", text, "Give --files parts.")]
        return joined
    keys = _positions(frames)
    if len({frame.height for frame in frames}) == 1 and _labels_agree(files, frames, keys):
        return _joined(files, frames, keys, "row by row")
    apart = [pl.select(pl.format(f"{number}:{{}}", key)).to_series() for number, key in enumerate(keys)]
    return _joined(files, frames, apart, "as different examples, for want of an --id")


def _respelled(keys: Sequence[pl.Series]) -> list[pl.Series] | None:
    """As clusters are spelled, if only that lines the files up, as after a spreadsheet took away leading zeros."""
    if _share_most(keys):
        return None
    plain = [as_cluster(own) for own in keys]
    stay_apart = all(own.n_unique() == before.n_unique() for own, before in zip(plain, keys, strict=True))
    return plain if stay_apart and _share_most(plain) else None


def as_they_seem(
    table: PartsTable, options: Reading, conditions: Mapping[str, Values], *, comparing: bool
) -> Table | None:
    """The files as models, if they share most of their ids and agree on those labels; otherwise None, for parts.

    Files without ids are joined row by row only when `comparing`. Where either reading could be right, a sign says so.
    """
    files = _Files.of(table, options, conditions)
    # True parts are told in bounded memory, before anything is held whole.
    is_small = sum(file.size for file in table.sources) <= MOST_BYTES
    if is_small and _overlap(files):
        frames = files.frames([*files.ids, *files.labels])
        key = next((name for name in files.ids if all(_is_key(frame[name]) for frame in frames)), None)
        keys = _positions(frames) if key is None else [as_name(frame[key]) for frame in frames]
        if key is not None and _share_most(keys) and _labels_agree(files, frames, keys):
            joined = _joined(files, files.frames(table.columns), keys, f"by {listed([key])}")
            if all(map(is_counter, keys)) and not _is_confirmed(files, joined):
                text = f"The files were read as a model each, but their {listed([key])} only counts rows, as in parts."
                joined.signs = [*joined.signs, Sign("independent-rows", text, _IF_PAIRED if comparing else _WHICH)]
            elif not comparing and (kind := _kind_of_each_file(files)):
                text = f"The files were read as a model each, but each has its own {listed([kind])}, as parts may."
                joined.signs = [*joined.signs, Sign("independent-rows", text, _WHICH)]
            return joined
        if (
            key is None
            and files.labels
            and len({frame.height for frame in frames}) == 1
            and _labels_agree(files, frames, keys)
        ):
            if comparing:
                return _joined(files, files.frames(table.columns), keys, "row by row")
            text = "The files have the same labels row for row, and were read as one model on different examples."
            table.signs = [*table.signs, Sign("independent-rows", text, _WHICH)]
            return None
    if comparing and is_small and (by_key := _by_an_unnamed_key(files)) is not None:
        return by_key
    if _could_be_models(files):
        text = "The files were read as one model on different examples, but have no ids that show them to be different."
        table.signs = [*table.signs, Sign("independent-rows", text, _WHICH)]
    return None


def _by_an_unnamed_key(files: _Files) -> Table | None:
    """The files as models, if they share most values of a column of codes, such as 'recording', and those labels."""
    table = files.table
    if files.ids or len(files.outcomes) != 1:
        return None
    for name in (name for name in files.plain if name not in (*files.labels, *files.outcomes)):
        if not _is_key(head := table.part_head(0, name)) or table.try_numbers(head) is not None:
            continue
        if not (files.labels or as_name(head).str.contains(_LONG_CODE).all()):
            continue  # with no labels to bear it out, it may hold the models' answers
        frames = files.frames([name, *files.labels])
        keys = [as_name(frame[name]) for frame in frames]
        if all(map(_is_key, keys)) and _share_most(keys) and _labels_agree(files, frames, keys):
            return _joined(files, files.frames(table.columns), keys, f"by {listed([name])}")
    return None


def _kind_of_each_file(files: _Files) -> str | None:
    """A column such as 'language' that has one value in each file, and not the same in all.

    Where all the files name one model, so is one such as 'blur', which could otherwise tell how a model was trained.
    """
    is_one_model = any(
        _values_of_files(files, name) == 1 for name in files.plain if _NAMES_A_MODEL.fullmatch(words(name))
    )
    for name in files.plain:
        is_a_condition = is_one_model and _OF_A_CONDITION.search(words(name))
        if (is_a_condition or names.is_a_kind_of_example(name)) and _values_of_files(files, name) > 1:
            return name
    return None


def _values_of_files(files: _Files, column: str) -> int:
    """How many there are, if each file begins with one value in the column; otherwise 0."""
    heads = (files.table.part_head(number, column) for number in range(len(files.table.sources)))
    values = [frozenset(as_name(head).drop_nulls()) for head in heads]
    return len(set(values)) if all(len(own) == 1 for own in values) else 0


def _overlap(files: _Files) -> bool:
    """Whether the second file starts with rows of the first, by an id or else by their labels in order."""
    table = files.table
    for name in files.ids:
        wanted = as_name(table.part_head(1, name)).drop_nulls().implode()
        if any(as_name(batch[name]).is_in(wanted).any() for batch in table.part_batches(0, [name])):
            return True
    heads = ([table.part_head(number, name) for number in (0, 1)] for name in files.labels)
    return any(
        first.len() == second.len() and not label_conflicts([first, second], files.match).any()
        for first, second in heads
    )


def _is_key(cells: pl.Series) -> bool:
    text = as_name(cells)
    return not text.has_nulls() and text.n_unique() == text.len()


def _best_key(files: _Files, frames: Sequence[pl.DataFrame]) -> str | None:
    """A column that tells each file's rows apart, or failing that one named like an id, which then marks repeats."""
    others = [name for name in files.plain if name not in (*files.labels, *files.outcomes) and not names.is_score(name)]
    shared = (name for name in others if all(_is_key(frame[name]) for frame in frames))
    usable = [name for name in shared if name in files.ids or _share_most([as_name(frame[name]) for frame in frames])]
    # A running number says less about an example than any other key does.
    usable.sort(key=lambda name: (is_counter(as_name(frames[0][name])), name not in files.ids))
    return next(iter(usable or files.ids), None)


def _positions(frames: Sequence[pl.DataFrame]) -> list[pl.Series]:
    return [pl.int_range(1, frame.height + 1, eager=True).cast(pl.String) for frame in frames]


def _share_most(keys: Sequence[pl.Series]) -> bool:
    shared = (pl.concat(key.alias("id") for key in keys).value_counts()["count"] == len(keys)).sum()
    return 2 * shared > min(key.len() for key in keys)


def _labels_agree(files: _Files, frames: Sequence[pl.DataFrame], keys: Sequence[pl.Series]) -> bool:
    _, places = line_up(keys)
    versions = (
        [frame[label].gather(rows) for frame, rows in zip(frames, places, strict=True)] for label in files.labels
    )
    return not any(label_conflicts(each, files.match).any() for each in versions)


def _is_confirmed(files: _Files, joined: Table) -> bool:
    """Whether the files agree on a column, such as the label, in a way that different examples hardly would."""
    head = joined.head()
    shared = (name for name in files.plain if name in head.columns and name not in files.ids)
    return any(
        is_distinctive(head[name]) or (head.height > 9 and _is_key(head[name]) and not is_counter(as_name(head[name])))
        for name in shared
    )


def _could_be_models(files: _Files) -> bool:
    """With a key, the search for repeated examples settles it. Without one, only labels or names can."""
    table = files.table
    others = (name for name in files.plain if name not in (*files.labels, *files.outcomes) and not names.is_score(name))
    if files.ids or any(
        _is_key(head := table.part_head(0, name)) and head.len() > 1 and not _are_fractions(table, head)
        for name in others
    ):
        return False
    if not files.labels:
        return not all(is_named_as_a_part(file.name) for file in table.sources)
    if all(is_named_as_a_part(file.name) for file in table.sources):
        return False
    counts = [_label_counts(files, number) for number in range(len(table.sources))]
    return any(first == second for place, first in enumerate(counts) for second in counts[:place])


def _are_fractions(table: Table, cells: pl.Series) -> bool:
    numbers = table.try_numbers(cells)
    return numbers is not None and bool((numbers % 1 > 0).any())


def _label_counts(files: _Files, number: int) -> dict[str | None, int]:
    counts: dict[str | None, int] = {}
    for batch in files.table.part_batches(number, files.labels[:1]):
        for key, count in Classes([], match="loose").keys_of(batch.to_series()).alias("key").value_counts().iter_rows():
            counts[key] = counts.get(key, 0) + count
    return counts


def _model_names(table: Table) -> list[str]:
    paths = [file.name for file in table.sources]
    stems = [PurePath(path).name.removesuffix(".gz").rpartition(".")[0] or path for path in paths]
    return stems if len(set(stems)) == len(stems) else paths


def _joined(files: _Files, frames: Sequence[pl.DataFrame], keys: Sequence[pl.Series], how: str) -> Table:
    models = dict(zip(_model_names(files.table), frames, strict=True))
    for model in (model for model, frame in models.items() if frame.is_empty()):
        raise InputError(f"The file of {listed([model])} has no rows to use. Leave it out, or check --where.")
    joined = join_models(files.table, models, keys, labels=files.labels, outcomes=files.outcomes, match=files.match)
    joined.notes.append(f"Took each file for a model, and joined them {how}.")
    joined.before_where = {model: cache(partial(_one_file, files.table, number)) for number, model in enumerate(models)}
    return joined


def _one_file(table: PartsTable, number: int) -> Table:
    return FrameTable(pl.concat(table.part_batches(number, table.columns)), table.name)
