"""Signs that examples stand in several rows although no single column names them, as after a join with details.

Their texts name no column that describes an example, since the other signs would take that column as explained.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._keys import Key
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import first_rows, spread_rows
from pacwise.observations._doubts._times import are_copies, outcomes_by
from pacwise.observations._doubts._unusual_rows import UnusualRows
from pacwise.tables import as_text

_MOST_COLUMNS, _MOST_TRIED = 30, 4
_FEWEST_PAIRS, _FEWEST_COMBINATIONS = 10, 50


def neighbouring_copies(roles: Roles) -> Iterator[Doubt]:
    """Neighbours agree in several columns, or else in none of them beyond chance. Sorting gives all grades between."""
    if not (columns := _describing_columns(roles)) or not (effects := Effects.of(roles, columns, sample=first_rows)):
        return
    rows = pl.DataFrame([as_text(effects.rows[name]) for name in columns])
    stays = {cells.name: cells.eq_missing(cells.shift()).to_numpy()[1:] for cells in rows}
    staying = (name for name in columns if stays[name].sum() >= _FEWEST_PAIRS)
    richest = sorted(staying, key=lambda name: -rows[name].n_unique())
    for one, other in itertools.combinations(richest[:_MOST_TRIED], 2):
        is_copy = stays[one] & stays[other] & _are_uncommon(rows[one])[1:]
        if min(is_copy.sum(), (~is_copy).sum()) < _FEWEST_PAIRS:
            continue
        if is_copy.sum() < 2 * _equal_by_chance(rows[[one, other]].filter(_are_uncommon(rows[one]))) / rows.height:
            continue
        starts = np.append(True, ~is_copy)
        shared = [name for name in columns if stays[name][is_copy].mean() > 0.9]
        if not _tell_examples_apart(rows[shared].filter(starts)):
            continue
        if are_copies(outcomes_by(pl.Series(starts.cumsum()), roles, effects)):
            seen = f"Many rows, first row {is_copy.argmax() + 2:,}, repeat the one above in {len(shared)} columns"
            yield _doubt(roles, f"{seen} and in its result")
            return


def _equal_by_chance(rows: pl.DataFrame) -> float:
    """The ordered pairs of equal rows. In a random order, one in so many as the table has rows are neighbours."""
    counts = rows.hash_rows().unique_counts().to_numpy().astype(np.float64)
    return float(counts @ (counts - 1))


def _are_uncommon(cells: pl.Series) -> Mask:
    """To share a value such as 0, or an empty cell, shows nothing."""
    _, places, counts = np.unique(cells.hash().to_numpy(), return_inverse=True, return_counts=True)
    return np.asarray(5 * counts[places] < cells.len())


def _tell_examples_apart(rows: pl.DataFrame) -> bool:
    """Whether the first rows of the runs follow each other as by chance, in columns that have many combinations."""
    in_order = [cells.name for cells in rows if _is_sorted(cells)]
    if any(rows[name].n_unique() > 0.9 * rows.height for name in in_order):
        return False  # the sorting brought together whatever recurs by chance
    varied = (cells for cells in rows.drop(in_order) if cells.n_unique() > 1)
    shuffled = [cells.name for cells in varied if not _comes_in_runs(cells)]
    if len(shuffled) < 2:
        return False
    shares = rows[shuffled].hash_rows().unique_counts().to_numpy() / rows.height
    return bool(_FEWEST_COMBINATIONS * (shares @ shares) < 1)


def _is_sorted(cells: pl.Series) -> bool:
    cells = cells.filter(cells != cells.shift())
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    orders = (numbers, cells, cells.str.to_lowercase()) if numbers.count() else (cells, cells.str.to_lowercase())
    rises = ((values > values.shift()).drop_nulls().to_numpy() for values in orders)
    return any(rise.size and not 0.1 < rise.mean() < 0.9 for rise in rises)


def _comes_in_runs(cells: pl.Series) -> bool:
    shares = cells.unique_counts().to_numpy() / cells.len()
    return bool(cells.rle().len() < 0.85 * (1 - shares @ shares) * cells.len())


def numbered_copies(roles: Roles) -> Iterator[Doubt]:
    """Rows that agree in all but a column which counts them off, as 1, 2, 3 or day by day. A feature would repeat."""
    columns = _describing_columns(roles)
    counters = [name for name in columns if _may_count_off(roles, name)]
    counters += [key.name for key in (Key.of(roles.glance[name]) for name in columns) if _may_be_days(key)]
    counters = counters[:_MOST_TRIED] if len(columns) > 2 else []
    samples = (Effects.of(roles, columns, sample=sample) for sample in (spread_rows, first_rows) if counters)
    for effects, counter in itertools.product(filter(None, samples), counters):
        keys = effects.rows[[name for name in columns if name != counter]].hash_rows()
        if _counts_off(as_text(effects.rows[counter]), keys) and are_copies(outcomes_by(keys, roles, effects)):
            seen = f"{listed([counter])} counts off rows that agree in the other columns and in their results"
            yield _doubt(roles, seen)
            return


def _may_be_days(key: Key) -> bool:
    return key.is_about_the_run and 2 * key.distinct < key.cells.len()


def _counts_off(cells: pl.Series, keys: pl.Series) -> bool:
    """Whether the cells of one key are the first numbers, or are dates that hardly repeat although many would."""
    rows = pl.DataFrame({"key": keys, "cell": cells, "number": cells.cast(pl.Int64, strict=False)})
    groups = rows.group_by("key").agg(pl.len(), pl.n_unique("cell"), pl.max("number")).filter(pl.col("len") > 1)
    if rows["number"].count():
        is_counted_off = (groups["cell"] == groups["len"]) & (groups["number"] <= groups["len"])
        return bool(10 * is_counted_off.sum() > 9 * groups.height)
    sizes, counts = (own.to_numpy().astype(np.float64) for own in (groups["len"], cells.unique_counts()))
    by_chance = sizes @ (sizes - 1) / 2 * (counts @ (counts - 1)) / cells.len() ** 2
    return bool(by_chance > _FEWEST_PAIRS + 4 * (groups["len"] - groups["cell"]).sum())


def _may_count_off(roles: Roles, column: str) -> bool:
    values = roles.few_values.get(column, set())
    return {"1", "2"} <= values <= set(map(str, range(len(values) + 1)))


def copies_by_design(roles: Roles) -> Iterator[Doubt]:
    """Several columns, such as a plate, a row and a column, name sources that each have the same number of rows."""
    columns = [name for name in _describing_columns(roles) if math.gcd(*roles.glance[name].unique_counts()) > 1]
    if not 1 < len(columns) <= 2 * _MOST_TRIED or (effects := Effects.of(roles, columns)) is None:
        return
    for shared in (columns, *map(list, itertools.combinations(columns, len(columns) - 1))):
        keys = effects.rows[shared].hash_rows()
        if len(shared) < 2 or (sizes := keys.unique_counts()).n_unique() > 1:
            continue
        outcomes = outcomes_by(keys, roles, effects)
        # In an experiment, the labels follow the factors. Then only mistakes can show copies.
        if sizes[0] > _FEWEST_PAIRS or not _FEWEST_COMBINATIONS <= sizes.len() == outcomes.n_unique():
            outcomes = outcomes.with_columns(label=pl.lit(""))
        if are_copies(outcomes):
            yield _doubt(roles, f"{len(shared)} columns together make groups of {sizes[0]:,} rows with one result each")
            return


def copies_in_a_rare_class(roles: Roles) -> Iterator[Doubt]:
    """In any order. A larger class would be no sign, since columns that go together make more of its rows recur."""
    if roles.label is None or roles.label in roles.results or not (columns := _describing_columns(roles)):
        return
    rows = roles.glance.filter(as_text(roles.glance[roles.label]).is_not_null())
    labels = as_text(rows[roles.label])
    places = labels.rank("dense").to_numpy().astype(np.intp) - 1
    for shared in _all_but_a_detail(roles, rows[columns]):
        if (unusual := UnusualRows.of(rows[shared], places)) is None or (copied := unusual.copied_class()) is None:
            continue
        place, how_many = copied
        inside, outside = (rows[shared].filter(part).unique() for part in (places == place, places != place))
        # A product brings its price and its category along, and may well be common in one class.
        has_a_key = any(key.distinct > 0.9 * inside.height and not key.is_measurement for key in map(Key.of, inside))
        if 2 * inside.height < outside.height and not has_a_key:
            yield _doubt(roles, f"In the class {listed([labels.unique().sort()[place]])}, {how_many}")
            return


def _all_but_a_detail(roles: Roles, rows: pl.DataFrame) -> Iterator[list[str]]:
    """All the columns; then all but one of few values, such as a line's number, that differs where the others agree."""
    repeats = rows.height - rows.n_unique()
    if repeats:
        yield rows.columns
    for detail in [name for name in rows.columns if name in roles.few_values][: 2 * _MOST_TRIED]:
        others = [name for name in rows.columns if name != detail]
        if len(others) > 1 and rows.height - rows[others].n_unique() >= max(_FEWEST_PAIRS, 20 * repeats):
            yield others


def _describing_columns(roles: Roles) -> list[str]:
    """Those that may describe an example, if there are several."""
    if roles.settings.cluster is not None or roles.is_inner or not roles.examined:
        return []
    columns = [*(roles.results[:1] if roles.are_scores else ()), *roles.examined, *roles.settings.groupings]
    columns = [name for name in dict.fromkeys(columns) if name in roles.glance and name not in roles.alike]
    varied = (name for name in columns if 1 < roles.glance[name].n_unique() < roles.glance.height)
    varied = (name for name in varied if not (name in roles.few_values and roles.fixes_the_label(name)))  # as 'TP' does
    columns = list(itertools.islice(varied, _MOST_COLUMNS))
    return columns if len(columns) > 1 else []


def _doubt(roles: Roles, seen: str) -> Doubt:
    cure = f", or add a column that names it and {roles.cure_for_repeats('EXAMPLE')}" if roles.can_cluster else ""
    text = f"{seen}, as after a join that multiplies rows. Keep one row of each example{cure}."
    return Doubt(assumption="independent-rows", text=text)
