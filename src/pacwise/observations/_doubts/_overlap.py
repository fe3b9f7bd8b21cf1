"""The sign that the rows which --where keeps also stand among the training rows which it drops."""

from collections.abc import Iterator, Sequence

import polars as pl

from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._guesses import agree_beyond_chance
from pacwise.observations._doubts._key_evidence import names_an_example
from pacwise.observations._doubts._keys import Key, key_columns
from pacwise.observations._doubts._origins import is_a_training_flag, is_training
from pacwise.observations._doubts._roles import TRUE, Roles, values_of
from pacwise.observations._doubts._spread import affordable_batches
from pacwise.observations._labels import as_cluster, loose_key
from pacwise.observations._rows._views import Values, unfiltered
from pacwise.observations._tally._repeated import id_hashes
from pacwise.tables import as_text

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
    labels = _labels(roles, effects.rows)
    trained, training_rows = _training_rows(roles, training, hashes)
    for key in keys:
        own = pl.DataFrame({"key": hashes[key.name], "label": labels, "number": _numbers_in(effects.rows[key.name])})
        is_shared = own["key"].is_in(trained[key.name]["key"].implode()).fill_null(False)
        if (shared := int(is_shared.sum())) < max(_FEWEST_SHARED, _LEAST_SHARE * own.height):
            continue
        contrast = effects.contrast_of_part(is_shared)
        may_start_over = _counts_from_the_start(key, own["number"])
        is_plain = _are_the_same(roles, key, own.filter(is_shared), trained[key.name])
        is_plain &= not (key.is_phrases and 2 * shared <= own.height) and not (may_start_over and _follow_classes(own))
        # Clusters that are numbered afresh in each split have many more numbers in the larger one.
        has_its_own_numbers = may_start_over and trained[key.name]["rows"].sum() < 0.8 * training_rows
        if contrast or is_plain or (key.name == roles.settings.cluster and not has_its_own_numbers):
            results = (
                f" Of those, {percent(contrast.easy_rate)} are wrong, and of the rest {percent(contrast.other_rate)}."
                if contrast
                else ""
            )
            text = (
                f"In {percent(shared / own.height)} of the rows that --where keeps, the value of {listed([key.name])} "
                f"also stands in a training row.{results} Leave those rows out, or split the data by that column."
            )
            yield Doubt(assumption="held-out", text=text)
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


def _training_rows(
    roles: Roles, marks: dict[str, Values], hashes: dict[str, pl.Series]
) -> tuple[dict[str, pl.DataFrame], int]:
    """For each column, how many training `rows` have each `label` and each `key` of these. And all training rows."""
    whole, columns = unfiltered(roles.table), list(dict.fromkeys([*marks, *hashes, *filter(None, [roles.label])]))
    found: dict[str, list[pl.DataFrame]] = {name: [] for name in hashes}
    total = 0
    for batch in affordable_batches(whole, columns):
        rows = batch.filter(pl.any_horizontal(_marked(batch, marks)))
        total += rows.height
        for name, wanted in hashes.items():
            is_wanted = (keys := _hashes(roles, rows[name])).is_in(wanted.implode()).fill_null(False)
            pairs = {"key": keys.filter(is_wanted), "label": _labels(roles, rows.filter(is_wanted))}
            found[name].append(pl.DataFrame(pairs).group_by("key", "label").len("rows"))
    return {name: pl.concat(parts).group_by("key", "label").sum() for name, parts in found.items()}, total


def _numbers_in(cells: pl.Series) -> pl.Series:
    """7 for '7', 'q_7' and 'cat_0007.jpg'."""
    return as_text(cells).str.extract(r"^\D*(\d{1,15})(\.\w+)?$").cast(pl.Int64, strict=False)


def _counts_from_the_start(key: Key, numbers: pl.Series) -> bool:
    """Whether a key is numbered from 0 or 1, with no more numbers than it needs."""
    if numbers.count() < numbers.len() / 2:
        return False
    known = numbers.drop_nulls().to_numpy()
    return bool(known.min() <= 1 and known.max() <= 1.1 * max(key.distinct, numbers.n_unique()) + 1)


def _follow_classes(rows: pl.DataFrame) -> bool:
    """Whether rows are numbered class after class, or afresh in each, so that equal labels show nothing."""
    in_order = rows.drop_nulls().unique("key").sort("number")
    if in_order["number"].n_unique() < 0.9 * in_order.height:
        return True
    return agree_beyond_chance(in_order["label"][1:], in_order["label"][:-1])


def _marked(rows: pl.DataFrame, marks: dict[str, Values]) -> Sequence[pl.Series]:
    return [values.found_in(rows[column]) for column, values in marks.items()]


def _are_the_same(roles: Roles, key: Key, shared: pl.DataFrame, trained: pl.DataFrame) -> bool:
    """Whether the rows have the labels of the training rows with their keys, and not by chance."""
    pairs = shared.drop("number").join(trained, on="key", suffix=" trained").drop_nulls()
    if pairs.height < _FEWEST_SHARED or pairs["label"].n_unique() == 1:
        names_examples = key.is_phrases or key.name == roles.settings.id or names_an_example(key.name)
        return names_examples and not (key.is_whole or key.is_one_series)
    differing = (pairs["label"] != pairs["label trained"]).sum()
    by_always_guessing = pairs.height - int(pairs["label"].unique_counts().to_numpy().max())
    return by_always_guessing >= _FEWEST_SHARED and 10 * differing <= by_always_guessing
