"""Gathering what the doubts need while a large table is counted, so that a clean one is read only once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from pacwise.certificate import Settings
from pacwise.observations._doubts._features import likely_features
from pacwise.observations._doubts._key_samples import KeyReader, keep_keys
from pacwise.observations._doubts._keys import key_columns, survey_of
from pacwise.observations._doubts._opening import Opening, keep_opening
from pacwise.observations._doubts._roles import Roles, keep_constants
from pacwise.observations._doubts._spread import (
    MOST_GLANCED,
    MOST_SPREAD,
    Spread,
    batches_with_files,
    in_one_file,
    keep_spread,
)
from pacwise.observations._rows._files import are_several_files
from pacwise.observations._rows._views import View, stored
from pacwise.tables import FILE, FrameTable, StoredTable, Table

_LARGE = 2**20  # bytes. A smaller file is read again in no time
_LONG_TEXT = 200  # bytes. Many such cells take much memory, and few signs need more than a glance at them


def while_counting(table: Table, keys: Mapping[str, str], results: Sequence[str], id_column: str | None) -> Table:
    """The same rows, for one whole pass. The first rows say what to gather; what else a sign needs, it reads itself."""
    if not (results and isinstance(stored(table), StoredTable) and sum(file.size for file in table.sources) > _LARGE):
        return table
    groupings = [column for role, column in keys.items() if role.startswith("group")]
    roles = Roles(
        table=FrameTable(table.head()),
        settings=Settings(id=id_column and table.find(id_column), cluster=keys.get("cluster"), by=groupings),
        label=keys.get("label"),
        results=results,
        taken=[column for role, column in keys.items() if role != "label"],
    )
    return _Gathering(table, roles) if roles.others else _GatheringOrder(table, roles)


class _GatheringOrder(View):
    """With nothing beside the labels and results, only their order can show anything."""

    def __init__(self, inner: Table, roles: Roles) -> None:
        super().__init__(inner, [], lambda frame, start: frame)
        self._column = roles.label or roles.results[0]
        is_a_pair = len(roles.results) == 2  # as in a comparison, where a run of one answer is a sign
        self._sampled = list(dict.fromkeys([self._column, *roles.results])) if is_a_pair else []

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted, opening, spread, batch = self._wanted(columns), Opening(self._column), Spread(MOST_SPREAD), None
        is_sampled = self._sampled and set(self._sampled) <= set(wanted) and not are_several_files(stored(self.inner))
        for batch in self.inner.batches(columns):
            opening.add(batch)
            if is_sampled:
                spread.add(in_one_file(batch[self._sampled]))
            yield batch
        if batch is not None:
            opening.end_with(batch)
        if spread.seen:
            keep_spread(self.inner, spread)
        keep_opening(self.inner, opening)


class _Gathering(View):
    def __init__(self, inner: Table, roles: Roles) -> None:
        super().__init__(inner, [], lambda frame, start: frame)
        self._roles = roles

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """At its end, what was gathered is kept beside the table under this one, where the signs look for it."""
        wanted, first = self._wanted(columns), self._roles.glance
        long = [cells.name for cells in first if _holds_long_texts(cells)]
        short = [name for name in first.columns if name not in long]
        spread, glance = Spread(MOST_SPREAD), Spread(MOST_GLANCED)
        survey = survey_of(self._roles, key_columns(self._roles))
        keys = KeyReader(survey.without(likely_features(self._roles.table.head(), survey)))
        opening = Opening(self._roles.label or self._roles.results[0])
        constants = {cells.name: cells[:1] for cells in first if cells.n_unique() == 1}

        def sample_rows(batch: pl.DataFrame) -> None:
            spread.add(batch[[*short, FILE]])
            if long:
                glance.add(batch[[*long, FILE]])
            opening.add(batch)
            for name in [name for name, value in constants.items() if not batch[name].eq_missing(value).all()]:
                del constants[name]

        needed = list(dict.fromkeys([*wanted, *first.columns, *survey.columns]))
        batches = batches_with_files(self.inner, needed)
        yield from (batch[wanted] for batch in _shown_to(batches, keys.add_ids, keys.add_samples, sample_rows))
        keep_keys(self.inner, keys)
        for kept in (spread, spread.thinned(MOST_GLANCED), *([glance] if long else [])):
            keep_spread(self.inner, kept)
        keep_opening(self.inner, opening)
        keep_constants(self.inner, list(constants))


def _shown_to(batches: Iterator[pl.DataFrame], *readers: Callable[[pl.DataFrame], None]) -> Iterator[pl.DataFrame]:
    """The same batches. While the caller works on one, so do the readers, each of which sees them in order."""
    with ThreadPoolExecutor(len(readers)) as pool:
        for batch in batches:
            begun = [pool.submit(reader, batch.clone()) for reader in readers]
            yield batch
            for work in begun:
                work.result()


def _holds_long_texts(cells: pl.Series) -> bool:
    return cells.dtype == pl.String and cells.str.len_bytes().sum() > _LONG_TEXT * cells.len()
