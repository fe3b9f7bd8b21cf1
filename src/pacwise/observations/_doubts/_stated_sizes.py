"""Columns that state how large each part of the population is, where the rows were not drawn in those shares."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Floats
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance, row_count
from pacwise.tables import as_text, words

_OF_A_CLASS_SHARE = re.compile(r"(^|_)(prevalence|base_rate|class_prior|(positive|pos)_(rate|share))(_|$)")
_OF_A_SETTING = re.compile(r"(^|_)(max|limit|tokens|year|length|len|ms|price|width|height)(_|$)")
_MOST_COLUMNS, _FEWEST_OF_A_PART = 6, 20


def belied_prevalence(roles: Roles, *, is_sensitive: bool) -> Iterator[Doubt]:
    """A constant that is far from the share of either class.

    A 'base_rate' may be one of interest, so it counts only for a metric that `is_sensitive` to it, as precision is.
    """
    named = [name for name in roles.examined if _OF_A_CLASS_SHARE.search(words(name))]
    named = [name for name in named if is_sensitive or words(name) != "base_rate"]
    if not named or len(roles.few_values.get(str(roles.label), ())) != 2:
        return
    sizes = as_text(roles.glance[str(roles.label)]).drop_nulls().unique_counts().to_numpy()
    for column in named:
        stated = roles.constant_number(column)
        if stated is None or not 0 < stated < 1:
            continue
        seen, due = sizes.min(), min(stated, 1 - stated) * sizes.sum()
        if seen > 1.5 * due + 4 * np.sqrt(due):
            text = (
                f"{listed([column])} is {percent(stated)}, but the rarer class has {percent(seen / sizes.sum())} of "
                "the rows. If the classes were drawn apart, give their --prevalence to `pacwise certify`, or use a "
                "sample of all the rows."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def uneven_parts(roles: Roles) -> Iterator[Doubt]:
    """The stated sizes give the hard parts far more weight than the rows do."""
    for column, weights, effects in itertools.chain(_weights_by_sizes(roles), _weights_by_shares(roles)):
        if effects.rises_with(weights):
            text = (
                f"By {listed([column])}, the rows hold far less of the hard parts than the population does. Give all "
                "the rows; or give `pacwise certify` the --strata, with a --weight that is a part's size over its rows."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def uneven_classes(roles: Roles) -> Iterator[Doubt]:
    """The stated sizes are those of the classes, and in other shares than the rows."""
    for column, weights, _ in _weights_by_sizes(roles):
        if roles.fixes_the_label(column) and weights.max() > 1.5 * weights.min():
            text = (
                f"By {listed([column])}, the classes have other shares in the rows than in the population. Give their "
                "--prevalence to `pacwise certify`, or use a sample of all the rows."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _weights_by_sizes(roles: Roles) -> Iterator[tuple[str, Floats, Effects]]:
    """Under any name, a number for each part, if it or another column counts the rows of the parts."""
    few = [name for name in roles.unused if len(roles.few_values.get(name, ())) > 1]
    sizes = [name for name in few if _may_be_sizes(roles, name)][:_MOST_COLUMNS]
    parts = [name for name in few if name not in sizes][:_MOST_COLUMNS]
    if not sizes or (effects := Effects.of(roles, [*sizes, *parts])) is None:
        return
    numbers = {name: own for name in sizes if (own := roles.table.try_numbers(effects.rows[name])) is not None}
    step = row_count(roles.table, sizes[0]) * roles.step / effects.rows.height
    for size, part in itertools.product(numbers, [*parts, *numbers]):
        if size != part and effects.rows[[size, part]].n_unique() != effects.rows[part].n_unique():
            continue
        drawn = _rows_in_parts(effects.rows[part]) * step
        is_whole_part = _agree(numbers[size], drawn, step)
        is_stated = is_whole_part.mean() > 0.2 or any(_agree(own, drawn, step).all() for own in numbers.values())
        if is_stated and ((weights := np.where(is_whole_part, 1, numbers[size] / drawn)) >= 1).all():
            yield size, weights, effects


def _weights_by_shares(roles: Roles) -> Iterator[tuple[str, Floats, Effects]]:
    """Under any name, a number for each of three or more parts, if those add up to 1 or to 100."""
    few = [name for name in roles.unused if len(roles.few_values.get(name, ())) > 1 and not names.is_score(name)]
    numeric = [name for name in few if roles.table.try_numbers(roles.glance[name]) is not None]
    for column, part in itertools.product(
        numeric[:_MOST_COLUMNS], [name for name in few if name not in numeric][:_MOST_COLUMNS]
    ):
        pairs = roles.glance[[column, part]].unique()
        shares = roles.table.numbers(pairs[column])
        if pairs.height < 3 or pairs[part].is_duplicated().any() or not ((shares > 0) & (shares < 100)).all():
            continue
        if min(abs(shares.sum() - 1), abs(shares.sum() / 100 - 1)) > 0.002:
            continue
        if (effects := Effects.of(roles, [column, part], sample=glance)) is not None:
            yield column, roles.table.numbers(effects.rows[column]) / _rows_in_parts(effects.rows[part]), effects


def _rows_in_parts(parts: pl.Series) -> Floats:
    """For each row, how many have its value."""
    return np.asarray(parts.to_frame("part").select(pl.len().over("part")).to_series().to_numpy(), np.float64)


def _may_be_sizes(roles: Roles, column: str) -> bool:
    numbers = None if _OF_A_SETTING.search(words(column)) else roles.table.try_numbers(roles.glance[column].unique())
    return numbers is not None and bool(((numbers >= _FEWEST_OF_A_PART) & (numbers == np.floor(numbers))).all())


def _agree(stated: Floats, counted: Floats, step: float) -> np.ndarray:
    """Exactly, or within the error of counting only every so many rows."""
    return np.asarray(np.abs(stated - counted) <= 0.5 + 4 * np.sqrt(counted * max(step - 1, 0)))
