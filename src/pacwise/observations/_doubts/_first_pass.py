"""Gathering what the doubts need while a large table is counted, so that a clean one is read only once."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from pacwise.certificate import Settings
from pacwise.observations._doubts._key_samples import KeyReader, keep_keys
from pacwise.observations._doubts._keys import key_columns, survey_of
from pacwise.observations._doubts._roles import Roles, keep_constants
from pacwise.observations._doubts._spread import MOST_GLANCED, MOST_SPREAD, Spread, batches_with_files, keep_spread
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
    return _Gathering(table, roles) if roles.others else table


class _Gathering(View):
    def __init__(self, inner: Table, roles: Roles) -> None:
        super().__init__(inner, [], lambda frame, start: frame)
        self._roles = roles

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """At its end, what was gathered is kept beside the table under this one, where the signs look for it."""
        wanted, first = self._wanted(columns), self._roles.glance
        short = [cells.name for cells in first if not _holds_long_texts(cells)]
        samples = [(Spread(MOST_GLANCED), first.columns), (Spread(MOST_SPREAD), short)]
        keys = KeyReader(survey_of(self._roles, key_columns(self._roles)))
        constants = {cells.name: cells[:1] for cells in first if cells.n_unique() == 1}
        needed = list(dict.fromkeys([*wanted, *first.columns, *keys.survey.columns]))
        for batch in batches_with_files(self.inner, needed):
            for spread, names in samples:
                spread.add(batch[[*names, FILE]])
            keys.add(batch)
            constants = {name: value for name, value in constants.items() if batch[name].eq_missing(value).all()}
            yield batch[wanted]
        for spread, _ in samples:
            keep_spread(self.inner, spread)
        keep_keys(self.inner, keys)
        keep_constants(self.inner, list(constants))


def _holds_long_texts(cells: pl.Series) -> bool:
    return cells.dtype == pl.String and cells.str.len_bytes().sum() > _LONG_TEXT * cells.len()
