"""The samples of `_key_samples` and `_spread` for a lazy frame: the rows of a few keys, those that repeat first."""

from collections.abc import Iterator, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from pacwise.observations._doubts._key_samples import Survey, sample_keys
from pacwise.observations._doubts._spread import (
    affordable_batches,
    batches_with_files,
    first_rows,
    glance,
    glance_in_order,
    in_one_file,
    row_count,
    spread_rows,
)
from pacwise.tables import FILE, EngineTable

_ROWS, _SPREAD_ROWS, _REPEATED_ROWS = 1000, 5000, 20_000


@sample_keys.register
def _in_engine(table: EngineTable, survey: Survey) -> dict[str, pl.DataFrame]:
    aliases = {name: f"c{place}" for place, name in enumerate(survey.columns)}
    rows, samples = table.query(**{alias: table.column(name) for name, alias in aliases.items()}), {}
    for key, parts in survey.keys.items():
        by = [aliases[name] for name in parts]
        repeated = rows.drop_nulls(by).group_by(*by).agg(size=nw.len()).filter(nw.col("size") > 1)
        if key not in survey.stems and table.fetch(repeated.head(1)).is_empty():
            found = table.fetch(rows.head(_ROWS))
        else:
            # Sorted, the first rows hold whole keys. Those of one key that repeats are added, lest there be none.
            first = rows.drop_nulls(by).sort(*by).head(_REPEATED_ROWS)
            last = rows.join(repeated.sort(*by, descending=True).head(1), on=by, how="semi").head(_ROWS)
            found, more = table.fetch(first), table.fetch(last)
            found = pl.concat([found.join(more, on=by, how="anti"), more])
        found.columns = list(aliases)
        samples[key] = survey.described(in_one_file(found), survey.hashes(found, key)).drop_nulls("key")
    return samples


@batches_with_files.register
def _first_rows(table: EngineTable, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    yield in_one_file(table.head()[list(columns)])


@affordable_batches.register
def _sample_as_a_batch(table: EngineTable, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    yield spread_rows(table, columns)


@glance.register
def _glance_in_engine(table: EngineTable, columns: Sequence[str]) -> pl.DataFrame:
    return spread_rows(table, columns).drop(FILE)


glance_in_order.register(EngineTable, first_rows)  # an engine's sample has no order


@row_count.register
def _count_in_engine(table: EngineTable, column: str) -> int:
    return int(table.fetch(table.query(cells=table.column(column)).select(nw.len())).item() or 0)


@spread_rows.register
def _spread_in_engine(table: EngineTable, columns: Sequence[str]) -> pl.DataFrame:
    columns = list(dict.fromkeys(columns))
    rows = table.query(**{f"c{place}": table.column(name) for place, name in enumerate(columns)})
    share = _SPREAD_ROWS / max(row_count(table, columns[0]), _SPREAD_ROWS)
    found = table.fetch(nw.from_native(_sampled(rows.to_native(), share)) if share < 1 else rows)
    found.columns = columns
    return in_one_file(found)


def _sampled(native: Any, share: float) -> Any:
    """Narwhals has no sample of a lazy frame."""
    if isinstance(native, pl.LazyFrame):
        return native.filter(pl.int_range(pl.len()).hash() <= int(share * 2**64))
    if hasattr(type(native), "toDF"):
        return native.sample(fraction=share, seed=0)
    return native.query(
        "pacwise_rows", f"SELECT * FROM pacwise_rows USING SAMPLE {100 * share:.12f} PERCENT (bernoulli, 0)"
    )
