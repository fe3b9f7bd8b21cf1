"""The sign that the rows are consecutive stretches of one recording: at even steps of time, results come in runs."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import MOST_COLUMNS, Roles
from pacwise.observations._doubts._spread import first_rows, spread_rows
from pacwise.tables import FILE, FrameTable, as_text, words

_OF_TIME = re.compile(r"t|ts|(.+_)?(time|timestamp|window|frame|tick)(_(start|end|idx|index|no|s|sec|ms))?")
_MOMENT = r"^\s*(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)?"
_MOST_CLOCKS, _FEWEST_MISTAKES = 2, 10


def runs_of_mistakes(roles: Roles) -> Iterator[Doubt]:
    """Rows that were drawn at random have uneven steps between them, and are independent whatever their times."""
    if roles.settings.cluster is not None:
        return
    head = roles.table.head()
    clocks = [name for name in roles.unused[:MOST_COLUMNS] if _may_be_a_clock(head[name], roles.rows)][:_MOST_CLOCKS]
    # The first rows show short runs in a long table, which rows from all over it would step across.
    for sample in (first_rows, spread_rows):
        if not clocks or (effects := Effects.of(roles, clocks, sample=sample)) is None:
            return
        for column in clocks:
            if doubt := _of_clock(roles, column, effects):
                yield doubt
                return


def runs_of_labels(roles: Roles) -> Iterator[Doubt]:
    """The frames of a few clips, each of one class. However few the mistakes, the clips are what was drawn."""
    head = roles.table.head()
    if roles.settings.cluster is not None or roles.label is None or head.height < 100:
        return
    labels = as_text(head[roles.label])
    changes, shares = labels.ne_missing(labels.shift())[1:].to_numpy(), labels.unique_counts() / labels.len()
    if changes.mean() > (1 - (shares**2).sum()) / 10:
        return
    if seen := _counts_on(roles, returns=changes.sum() > shares.len()) or _drift(roles, ~changes):
        text = (
            f"{seen}, and the label hardly changes in between, so the rows seem to be stretches of a few recordings. "
            f"Name the column that tells them apart: {roles.cure_for_repeats('RECORDING')}."
        )
        yield Doubt(assumption="independent-rows", text=text)


def shuffled_runs_of_labels(roles: Roles) -> Iterator[Doubt]:
    """The same, in the order of a clock."""
    head = roles.table.head()
    if roles.settings.cluster is not None or roles.label is None or roles.is_inner:
        return
    clocks = (name for name in roles.examined if _may_be_a_clock(head[name], roles.rows))
    if (clock := next(clocks, None)) is None or (np.diff(seconds_of(head[clock])) > 0).all():
        return
    rows = spread_rows(roles.table, roles.glance.columns).drop(FILE)
    in_order = FrameTable(rows[np.argsort(seconds_of(rows[clock]), kind="stable")])
    for doubt in runs_of_labels(roles.within(in_order, roles.results[:1])):
        yield replace(doubt, text=f"In the order of {listed([clock])}: {doubt.text}")


def _counts_on(roles: Roles, *, returns: bool) -> str | None:
    """`returns` says that a class comes back after others, as it does not in rows that are merely sorted."""
    for column in (name for name in roles.unused[:MOST_COLUMNS] if _OF_TIME.fullmatch(words(name))):
        steps = np.diff(seconds_of(roles.table.head()[column]))
        if np.isfinite(steps).all() and _are_shortest(steps).mean() > 0.9 and ((steps < 0).any() or returns):
            return f"{listed([column])} counts on{' and starts over' if (steps < 0).any() else ' at even steps'}"
    return None


def _drift(roles: Roles, is_in_a_run: Mask) -> str | None:
    """Features that hardly move from row to row. A model that is learned on such rows is tested on their neighbours."""
    if roles.label not in roles.results:
        return None
    head, runs = roles.table.head(), np.cumsum(np.append(0, ~is_in_a_run))
    columns = [name for name in roles.examined if name not in roles.few_values and not _OF_TIME.fullmatch(words(name))]
    numbers = [own for name in columns if (own := roles.table.try_numbers(head[name])) is not None]
    numbers = [own for own in numbers if (np.abs(own) < 1e30).all()]
    # Of independent rows, the squared step is twice the variance within a class.
    variances = [np.mean((own - (np.bincount(runs, own) / np.bincount(runs))[runs]) ** 2) for own in numbers]
    steps = [np.diff(own)[is_in_a_run] for own in numbers]
    slow = [
        np.mean(own**2) < variance / 4 and own.min() < 0 < own.max()
        for own, variance in zip(steps, variances, strict=True)
    ]
    return "Most features hardly move from row to row" if sum(slow) >= max(2, len(slow) / 2) else None


def _may_be_a_clock(cells: pl.Series, rows: int | None) -> bool:
    is_text = cells.dtype == pl.String
    is_dated = cells.dtype.is_temporal() or (
        is_text and all(re.search(_MOMENT, text) for text in cells.head(5).drop_nulls())
    )
    if not (is_dated or _OF_TIME.fullmatch(words(cells.name))) or cells.n_unique() < 0.9 * cells.len():
        return False
    steps = np.diff(np.sort(seconds_of(cells)))
    if not (steps.size and np.isfinite(steps).all()):
        return False
    return _are_shortest(steps).mean() > 0.01 or _has_a_row_at_each_tick(steps, rows)


def _has_a_row_at_each_tick(steps: Floats, rows: int | None) -> bool:
    """Whether a table of so many rows fills the grid that these steps, between a few of its times, lie on."""
    milliseconds = np.round(1000 * steps[np.isfinite(steps)].clip(max=1e9)).astype(np.int64)
    ticks = milliseconds.sum() / max(np.gcd.reduce(milliseconds), 1)
    return rows is not None and 0.8 * ticks <= rows <= 1.25 * ticks


def seconds_of(cells: pl.Series) -> Floats:
    """Seconds, or the numbers as they are. NaN for a cell that is no time."""
    parts = as_text(cells).str.extract_groups(_MOMENT).struct.unnest()
    moment = parts["1"] + " " + parts["2"].fill_null("00:00") + parts["3"].fill_null(":00")
    seconds = moment.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False).dt.epoch("ms") / 1000
    times = seconds.fill_null(as_text(cells).cast(pl.Float64, strict=False)).to_numpy()
    return np.where(np.abs(times) < 1e30, times, np.nan)


def _are_shortest(steps: Floats) -> Mask:
    return np.asarray(np.isclose(steps, steps[steps > 0].min(initial=np.inf), rtol=0.05))


def _are_even(steps: Floats) -> Mask:
    """The steps of the usual length, if most have one, and otherwise the shortest."""
    are_usual = np.isclose(steps, np.median(steps), rtol=0.05) & (steps > 0) if steps.size else steps > 0
    return np.asarray(are_usual) if 2 * are_usual.sum() > steps.size else _are_shortest(steps)


def _of_clock(roles: Roles, column: str, effects: Effects) -> Doubt | None:
    times = seconds_of(effects.rows[column])
    order = np.argsort(times)
    steps = np.diff(times[order])
    is_wrong, are_neighbours = effects.losses[order] > 0.5, _are_even(steps)
    after_mistakes = is_wrong[1:][are_neighbours & is_wrong[:-1]]
    # A part of a shuffled recording has that share of its neighbours.
    share = times.size / roles.rows if roles.rows and _has_a_row_at_each_tick(steps, roles.rows) else 1
    if after_mistakes.size < _FEWEST_MISTAKES or are_neighbours.mean() < 0.8 * share:
        return None
    again, usual = float(after_mistakes.mean()), float(is_wrong.mean())
    if again - usual < max((1 - usual) / 2, 5 * np.sqrt(usual * (1 - usual) / after_mistakes.size)):
        return None
    return Doubt(
        assumption="independent-rows",
        text=f"The rows follow each other at even steps of {listed([column])}, and after a mistake {percent(again)} of "
        f"them are wrong, against {percent(usual)} of all. Add a column that names long stretches, such as days or "
        f"recordings, and {roles.cure_for_repeats('STRETCH')}.",
    )
