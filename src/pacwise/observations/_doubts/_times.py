"""Signs in the times of rows: events that were logged again under new ids keep theirs, and frames come in bursts."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import first_rows, spread_rows
from pacwise.observations._doubts._vocabulary import OF_LABELLING
from pacwise.tables import as_text, words

_MOST_TIMES = 3  # columns
_PAUSE = 10  # usual gaps
_CLOCK = r"^(?P<day>[0-9./:-]{6,10})[ T](?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?"
_FALSE_ALARMS = 1e-6


def repeated_times(roles: Roles) -> Iterator[Doubt]:
    """The rows of one batch share a time too, but then their labels differ, or else go on into the next batch."""
    if roles.settings.cluster is not None:
        return
    columns = [name for name in roles.examined if Key.of(roles.glance[name].head(FEWEST_KEYS)).is_a_time][:_MOST_TIMES]
    # Rows at even steps through a long table miss copies that stand next to each other.
    samples = (Effects.of(roles, columns, sample=sample) for sample in (spread_rows, first_rows) if columns)
    for effects, column in itertools.product(filter(None, samples), columns):
        rows = outcomes_by(effects.rows[column], roles, effects)
        # People label many rows of one class with one click. Then only mistakes can show copies.
        if OF_LABELLING.search(words(column)) or _came_class_by_class(rows):
            rows = rows.with_columns(label=pl.lit(""))
        if are_copies(rows):
            text = (
                f"Rows that share a value of {listed([column])} have one label and one result, as copies of an event "
                f"do. Keep one of each, or if they only came together, {roles.cure_for_repeats(column)}."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def bursts_in_time(roles: Roles) -> Iterator[Doubt]:
    """Rows come seconds apart between long pauses, and each burst has one result, as a camera trap's frames do."""
    if roles.settings.cluster is not None:
        return
    columns = [name for name in roles.examined if as_text(roles.glance[name][:FEWEST_KEYS]).str.contains(_CLOCK).any()]
    columns = [name for name in columns if not OF_LABELLING.search(words(name))][:_MOST_TIMES]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        rows = outcomes_by(_bursts(effects.rows[column]), roles, effects)
        if rows.height and are_copies(rows.with_columns(label=pl.lit("")) if _came_class_by_class(rows) else rows):
            text = (
                f"By {listed([column])}, the rows come in bursts that each have one label and one result. Keep one "
                f"row of each, or add a column that names the burst and {roles.cure_for_repeats('BURST')}."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def _bursts(times: pl.Series) -> pl.Series:
    """For each row, the number of its burst. It is null where the cell is no time."""
    parts = as_text(times).str.extract_groups(_CLOCK).struct.unnest().with_row_index("row").drop_nulls("day")
    hour, minute, second = (pl.col(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute", "second"))
    rows = parts.with_columns(clock=3600 * hour + 60 * minute + second).sort("day", "clock")
    gap = pl.when(pl.col("day") == pl.col("day").shift()).then(pl.col("clock").diff())
    is_first = (gap > _PAUSE * gap.median().clip(lower_bound=1)).fill_null(True)
    numbers = rows.select(is_first.cum_sum()).to_series()
    return pl.repeat(None, times.len(), dtype=numbers.dtype, eager=True).scatter(rows["row"], numbers)


def _came_class_by_class(rows: pl.DataFrame) -> bool:
    labels = rows.unique("key", keep="first").sort("key")["label"]
    return labels.rle().len() <= 1.2 * labels.n_unique() < rows.height / 5


def outcomes_by(keys: pl.Series, roles: Roles, effects: Effects) -> pl.DataFrame:
    """The `key`, `label` and `loss` of each row that has a key."""
    labels = as_text(effects.rows[roles.label]) if roles.label else ""
    return pl.DataFrame({"key": keys, "label": labels, "loss": effects.losses}).drop_nulls("key")


def are_copies(rows: pl.DataFrame) -> bool:
    """Whether the rows of one `key` share their `label` and `loss`, far more than those of neighbouring keys do."""
    if (extra_rows := rows.height - rows["key"].n_unique()) < max(FEWEST_KEYS, rows.height / 500):
        return False
    rows = rows.select("key", outcome=pl.struct("label", "loss").rank("dense"))
    strays = pl.col("outcome").ne(pl.first("outcome")).sum()
    keys = rows.group_by("key").agg(pl.first("outcome"), pl.len(), strays=strays).sort("key")
    if 5 * keys["strays"].sum() > extra_rows or (keys["len"] > 1).sum() < FEWEST_KEYS:
        return False
    # Rows often agree by chance where one class is common, or where they come in runs.
    like_the_next = (np.count_nonzero(np.diff(keys["outcome"]) == 0) + 1) / keys.height
    chance = max(like_the_next, rows["outcome"].unique_counts().to_numpy().max() / rows.height)
    return _is_no_chance(int(keys["strays"].sum()), extra_rows * (1 - chance))


def _is_no_chance(seen: int, due: float) -> bool:
    """By Chernoff's bound."""
    return 2 * seen < due and seen - due + seen * math.log(due / max(seen, 1)) < math.log(_FALSE_ALARMS)
