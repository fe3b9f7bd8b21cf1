"""Signs that a sample was drawn otherwise than the options say, or from another state of its pool."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._columns._names import PREDICTIONS, named
from pacwise.observations._doubts._roles import FEW_VALUES
from pacwise.observations._doubts._weights import is_about_sampling, may_be_weights
from pacwise.observations._labels import Classes
from pacwise.observations._rows._views import stored
from pacwise.observations._strata._splitters import DIFFERENT, JUDGED_RIGHT, JUDGED_WRONG, Splitter
from pacwise.observations._strata._survey import plain_ids
from pacwise.tables import Table, as_text, is_plain, words


def finer_strata(table: Table, splitter: Splitter, pool: Table | None = None) -> list[Doubt]:
    """Weights or strata that vary within a stratum say that the rows were drawn by something else.

    Give the `pool` of a claim about it, to which it does not matter how the pool itself was drawn.
    """
    kinds = table.head().schema
    free = (name for name in table.columns if name not in splitter.columns and is_plain(kinds[name]))
    # A sample rate is more often that of a recording.
    suspects = (name for name in free if is_about_sampling(name) or may_be_weights(table, name))
    for column in (name for name in suspects if not words(name).endswith("rate")):
        pairs = pl.concat(
            pl.DataFrame({"stratum": splitter.names_of(batch), "value": as_text(batch[column])}).drop_nulls().unique()
            for batch in table.batches([*splitter.columns, column])
        )
        drawn_for = pairs["value"].filter(pairs["value"].str.starts_with(DIFFERENT))
        if others := sorted(set(drawn_for) - {DIFFERENT + splitter.detail}):
            text = (
                f"The column {listed([column])} says that the rows were drawn for being {others[0]}, and they serve "
                "only that comparison. Draw another sample."
            )
        elif pairs.unique()["stratum"].is_duplicated().any() and not (pool and is_on_every_row(pool, column)):
            cure = "Give the column that they were drawn by as --strata, with the values that it had then."
            if pairs["value"].is_in([JUDGED_RIGHT, JUDGED_WRONG]).any():
                cure = "They serve only the judge and the model that they were drawn for. Draw another sample."
            text = (
                f"The column {listed([column])} varies within a stratum, so it seems that some of its rows were drawn "
                f"more often than others. {cure}"
            )
        else:
            continue
        return [Doubt(assumption="random-sample", text=text)]
    return []


def is_on_every_row(table: Table, column: str) -> bool:
    return column in table.columns and not any(as_text(batch[column]).has_nulls() for batch in table.batches([column]))


def missing_weight(table: Table, pool: Table, rows: int) -> list[Doubt]:
    """Weights that were written when the sample was drawn add up to the pool, unless rows were deleted since."""
    if stored(table) is not table:
        return []  # those of the rows that --where keeps add up only on average
    own = (name for name in table.columns if name not in pool.columns and is_plain(table.head()[name].dtype))
    for column in (name for name in own if is_about_sampling(name) or may_be_weights(table, name)):
        weights = table.try_numbers(table.collect([column])[column])
        if weights is None or not np.isfinite(weights).all():
            continue
        rounding = max(weights.size / 2 if (weights % 1 == 0).all() else 0, rows / 100)
        if rows / 2 < weights.sum() < rows - rounding:
            text = (
                f"The weights in {listed([column])} add up to {weights.sum():,.0f} of the pool's {rows:,} rows, so "
                "some that were drawn seem to have been removed. Label them all."
            )
            return [Doubt(assumption="random-sample", text=text)]
    return []


def copies_in_pool(pool: Table, id_column: str, ids: Sequence[str], labels: Sequence[str]) -> list[Doubt]:
    """Copies swell their strata, as when a file of the flagged rows is given beside one of all the rows."""
    # Copies may differ in a column of few values, such as the one that says where each came from.
    plain = (cells for cells in pool.head() if is_plain(cells.dtype) and cells.name not in labels)
    columns = [cells.name for cells in plain if not as_text(cells).has_nulls() and cells.n_unique() > FEW_VALUES]
    rows = _with_ids(pool, id_column, pl.Series(ids, dtype=pl.String), columns)
    if not (copies := rows.height - rows.n_unique()):
        return []
    text = (
        f"{pool.name} holds {counted(copies, 'copy', 'copies')} of labelled rows, with the same {listed([id_column])}, "
        "so its strata are not their true size. Keep each row once."
    )
    return [Doubt(assumption="random-sample", text=text)]


def _with_ids(pool: Table, id_column: str, ids: pl.Series, columns: Sequence[str]) -> pl.DataFrame:
    batches = pool.batches(list(dict.fromkeys([id_column, *columns])))
    found = (batch.filter(plain_ids(batch[id_column]).is_in(ids.implode()).fill_null(False)) for batch in batches)
    return pl.concat(pl.DataFrame([as_text(cells) for cells in rows]) for rows in found)


def predictions_beside_marks(table: Table) -> list[str]:
    """Those that are classes or texts. Numbers get rounded on the way."""
    plain = [
        cells for cells in table.head() if cells.name in named(table.columns, PREDICTIONS) and is_plain(cells.dtype)
    ]
    numbers = {cells.name: table.try_numbers(cells) for cells in plain}
    return [name for name, found in numbers.items() if found is None or not (found % 1 > 0).any()]


def changed_predictions(labelled: Table, pool: Table, id_column: str, models: Sequence[str]) -> list[Doubt]:
    """The claim is read as one about the pool's predictions, but the sample's were counted."""
    classes = Classes([], match="loose", decimal_comma=labelled.decimal_comma or pool.decimal_comma)
    if not (shared := [name for name in models if name in pool.columns and name != id_column]):
        return []

    def keyed(rows: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
        keys = (classes.keys_of(rows[name]).fill_null("").alias(str(place)) for place, name in enumerate(shared))
        return pl.DataFrame([ids.alias("id"), *keys])

    rows, in_pool = labelled.collect([id_column, *shared]), pool.find(id_column)
    drawn = keyed(rows, plain_ids(rows[id_column])).drop_nulls("id")
    rows = _with_ids(pool, in_pool, drawn["id"], shared)
    now = keyed(rows, plain_ids(rows[in_pool]))
    if not (changed := drawn.join(now, on="id", how="semi").join(now, on=drawn.columns, how="anti").height):
        return []
    text = (
        f"On {counted(changed, 'labelled row')}, {listed(shared)} is not what {pool.name} has under the same "
        f"{listed([id_column])}. If the model was run again, bring the sample's predictions up to date."
    )
    return [Doubt(assumption="fixed-models", text=text)]
