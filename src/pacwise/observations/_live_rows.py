"""What is kept of a stream's labelled rows, so that they can be known again as a table's are."""

import sys
from array import array
from collections.abc import Callable, Mapping

import polars as pl

from pacwise.observations._doubts._keys import FEWEST_KEYS, Key, coded_columns, numberings, second_keys
from pacwise.observations._identities import Row, identities
from pacwise.observations._inner_codes import inner_codes

_ROWS_AT_A_TIME = 100


class KeptRows:
    """The outcome and the ids of each row, its `numberings` and `coded_columns`, and a hash of its `second_keys`.

    The first rows show which those are. `ids` and `others` are columns, each with its place in a row.
    """

    def __init__(
        self,
        ids: Mapping[str, int],
        others: Mapping[str, int],
        hash_of: Callable[[Row], int],
        *,
        ids_are_guessed: bool = False,
        given_id: str | None = None,
    ) -> None:
        self._places, self._ids_are_guessed, self._given_id = {**ids, **others}, ids_are_guessed, given_id
        self._ids: dict[str, list[str]] = {name: [] for name in ids}
        self._others: dict[str, list[str]] = {name: [] for name in others}  # of the rows not hashed yet
        self._numbers: dict[str, list[str]] | None = None
        self._coded: list[str] = []  # those of them that hold codes
        self._hash_of = hash_of
        self._hashes: dict[str, array[int]] = {}
        self._values: list[str] = []
        self._wrong: list[bool] = []

    def add(self, cells: list[str], values: str, wrong: bool) -> None:
        for name, column in (*self._ids.items(), *self._others.items(), *(self._numbers or {}).items()):
            column.append(cells[self._places[name]])
        self._values.append(sys.intern(values))
        self._wrong.append(wrong)
        if self._others and len(self._wrong) % _ROWS_AT_A_TIME == 0:
            self._numbers, keys = self._numberings(), self._second_keys()
            for key in keys:
                self._hashes.setdefault(key, array("Q")).extend(self._latest_hashes(key))
            self._others = {key: [] for key in keys}

    @property
    def has_ids(self) -> bool:
        """A column that is not named like an id counts as one if it starts with distinct codes, such as file names."""
        if not (self._ids and self._ids_are_guessed):
            return bool(self._ids)
        (cells,) = self._ids.values()
        key = Key("", pl.Series(cells[:_ROWS_AT_A_TIME], dtype=pl.String))
        return key.distinct >= FEWEST_KEYS and key.is_a_coded_id

    def by_ids(self) -> list[Row]:
        columns = list(self._ids.values()) if self.has_ids else []
        ids = identities([pl.Series(cells, dtype=pl.String) for cells in columns], len(self._wrong))
        return list(zip(ids, self._values, self._wrong, strict=True))

    def content_hashes(self) -> list[list[int]]:
        """For each second key, of the same rows with that in place of the id."""
        return [[*self._hashes.get(key, ()), *self._latest_hashes(key)] for key in self._second_keys()]

    def numbers(self) -> list[list[str]]:
        columns = (pl.Series(name, cells, dtype=pl.String) for name, cells in self._numberings().items())
        numbers = (inner_codes(cells) if cells.name in self._coded else cells for cells in columns)
        return [identities([cells], len(self._wrong)).to_list() for cells in numbers]

    def _numberings(self) -> dict[str, list[str]]:
        if self._numbers is not None:
            return self._numbers
        unnamed = [name for name in self._others if self._ids_are_guessed or name not in self._ids]
        found = [] if self._given_id else numberings(map(self._waiting, unnamed))
        rows = zip(self._values, self._wrong, strict=True)
        labels = pl.Series([values.partition("\t")[0] or str(wrong) for values, wrong in rows], dtype=pl.String)
        self._coded = coded_columns(
            (self._waiting(name) for name in self._others if self._given_id in (None, name)), labels
        )
        return {name: list(self._others[name]) for name in (*found, *self._coded)}

    def _second_keys(self) -> list[str]:
        if self._hashes:
            return list(self._others)
        return second_keys(map(self._waiting, self._others), self._given_id)

    def _waiting(self, column: str) -> pl.Series:
        return pl.Series(column, self._others[column], dtype=pl.String)

    def _latest_hashes(self, key: str) -> list[int]:
        start = len(self._wrong) - len(self._others[key])
        if start == len(self._wrong):
            return []
        cells = identities([self._waiting(key)], len(self._wrong) - start)
        return list(map(self._hash_of, zip(cells, self._values[start:], self._wrong[start:], strict=True)))
