"""The sign that the rows which --where keeps also stand among the training rows which it drops."""

from collections.abc import Iterator, Sequence

import polars as pl

from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._key_evidence import names_an_example
from pacwise.observations._doubts._keys import Key, key_columns
from pacwise.observations._doubts._origins import is_a_training_flag, is_training
from pacwise.observations._doubts._roles import TRUE, Roles, values_of
from pacwise.observations._doubts._spread import affordable_batches
from pacwise.observations._labels import as_cluster, loose_key
from pacwise.observations._rows._views import Values, unfiltered
from pacwise.observations._tally._repeated import id_hashes

_FEWEST_SHARED, _LEAST_SHARE, _MOST_KEYS = 5, 0.05, 4


def shared_with_training(roles: Roles) -> Iterator[Doubt]:
    """The same cluster, id or text on both sides of a split.

    Ids may start over in each split, and texts recur by chance. So those count only if the rows that are shared go
    better than the rest, or are plainly the same examples.
    """
    if not (training := _training_values(roles)) or not (keys := _keys(roles)):
        return
    columns = [key.name for key in keys]
    if (effects := Effects.of(roles, columns)) is None:
        return
    hashes = {name: _hashes(roles, effects.rows[name]) for name in columns}
    labels, trained = _labels(roles, effects.rows), _training_rows(roles, training, hashes)
    are_shared = {name: hashes[name].is_in(trained[name]["key"].implode()).fill_null(False) for name in columns}
    shares = {name: int(is_shared.sum()) / is_shared.len() for name, is_shared in are_shared.items()}
    texts_differ = any(key.is_phrases and shares[key.name] < _LEAST_SHARE for key in keys)
    for key in keys:
        is_shared, share = are_shared[key.name], shares[key.name]
        if is_shared.sum() < _FEWEST_SHARED or share < _LEAST_SHARE:
            continue
        contrast = effects.contrast_of_part(is_shared)
        shared = pl.DataFrame({"key": hashes[key.name], "label": labels}).filter(is_shared)
        may_be_chance = share <= 0.5 if key.is_phrases else texts_differ and _is_a_numbering(key)
        is_plain = not may_be_chance and _are_the_same(roles, key, shared, trained[key.name])
        if contrast or is_plain or key.name == roles.settings.cluster:
            results = (
                f" Of those, {percent(contrast.easy_rate)} are wrong, and of the rest {percent(contrast.other_rate)}."
                if contrast
                else ""
            )
            text = (
                f"In {percent(share)} of the rows that --where keeps, the value of {listed([key.name])} "
                f"also stands in a training row.{results} Leave those rows out, or split the data by that column."
            )
            afresh = " If each split is numbered afresh, put its name into the numbers." if _is_a_numbering(key) else ""
            yield Doubt(assumption="held-out", text=text + afresh)
            return


def _training_values(roles: Roles) -> dict[str, Values]:
    """For each column of --where that drops training rows, the values that mark them."""
    found = {}
    for column, kept in roles.conditions.items():
        dropped = [value for value in values_of(unfiltered(roles.table), column) or () if not kept.holds(value)]
        is_flag = is_a_training_flag(column)
        if marks := [value for value in dropped if (loose_key(value) in TRUE if is_flag else is_training(value))]:
            found[column] = Values(tuple(marks))
    return found


def _keys(roles: Roles) -> list[Key]:
    """The cluster, the id that was given, and other columns that may name or hold an example."""
    given, whole = [roles.settings.cluster, roles.settings.id], unfiltered(roles.table)
    keys = [
        key
        for key in key_columns(roles).values()
        if key.name in whole.columns and (key.name in given or _may_be_an_example(key))
    ]
    return sorted(keys, key=lambda key: (key.name not in given, -key.distinct))[:_MOST_KEYS]


def _may_be_an_example(key: Key) -> bool:
    is_varied = 4 * key.distinct > key.cells.len()
    return is_varied and not key.is_about_the_run and (names.is_id(key.name) or key.is_code or key.is_phrases)


def _hashes(roles: Roles, cells: pl.Series) -> pl.Series:
    return id_hashes(as_cluster(cells) if cells.name == roles.settings.cluster else cells)


def _labels(roles: Roles, rows: pl.DataFrame) -> pl.Series:
    if roles.label is None:
        return pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    return roles.new_classes().keys_of(rows[roles.label])


def _training_rows(roles: Roles, marks: dict[str, Values], hashes: dict[str, pl.Series]) -> dict[str, pl.DataFrame]:
    """For each column, the `key` and `label` of the training rows that have one of these hashes."""
    whole, columns = unfiltered(roles.table), list(dict.fromkeys([*marks, *hashes, *filter(None, [roles.label])]))
    found: dict[str, list[pl.DataFrame]] = {name: [] for name in hashes}
    for batch in affordable_batches(whole, columns):
        rows = batch.filter(pl.any_horizontal(_marked(batch, marks)))
        for name, wanted in hashes.items():
            is_wanted = (keys := _hashes(roles, rows[name])).is_in(wanted.implode()).fill_null(False)
            pairs = {"key": keys.filter(is_wanted), "label": _labels(roles, rows.filter(is_wanted))}
            found[name].append(pl.DataFrame(pairs).unique())
    return {name: pl.concat(parts).unique() for name, parts in found.items()}


def _is_a_numbering(key: Key) -> bool:
    return key.is_whole or key.is_one_series


def _marked(rows: pl.DataFrame, marks: dict[str, Values]) -> Sequence[pl.Series]:
    return [values.found_in(rows[column]) for column, values in marks.items()]


def _are_the_same(roles: Roles, key: Key, shared: pl.DataFrame, trained: pl.DataFrame) -> bool:
    """Whether the rows have the labels of the training rows with their keys, and not by chance."""
    pairs = shared.join(trained, on="key", suffix=" trained").drop_nulls()
    if pairs.height < _FEWEST_SHARED or pairs["label"].n_unique() == 1:
        names_examples = key.is_phrases or key.name == roles.settings.id or names_an_example(key.name)
        return names_examples and not _is_a_numbering(key)
    differing = (pairs["label"] != pairs["label trained"]).sum()
    by_always_guessing = pairs.height - int(pairs["label"].unique_counts().to_numpy().max())
    return by_always_guessing >= _FEWEST_SHARED and 10 * differing <= by_always_guessing
