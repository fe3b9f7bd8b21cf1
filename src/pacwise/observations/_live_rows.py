"""What is kept of a stream's labelled rows, so that they can be known again as a table's are."""

import sys
from array import array
from collections.abc import Callable, Mapping

import polars as pl

from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._identities import Row, have_a_plainer_spelling, identities, spelled_plainly
from pacwise.observations._inner_codes import spellings_of
from pacwise.observations._second_keys import (
    coded_columns,
    measured_keys,
    numberings,
    second_keys,
    subject_columns,
    trait_columns,
    views_of,
    without_queries,
)
from pacwise.tables import as_text

_ROWS_AT_A_TIME = 100
_Key = tuple[tuple[str, ...], Callable[[pl.Series], pl.Series]]  # columns, and one of their `views_of`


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
        self._numbered: list[str] = []  # those of them that number the rows,
        self._coded: list[str] = []  # if only within codes,
        self._subjects: list[str] = []  # and those that name subjects
        self._hash_of = hash_of
        self._hashes: dict[_Key, array[int]] = {}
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
            self._others = {name: [] for columns, _ in keys for name in columns}

    @property
    def has_ids(self) -> bool:
        """A column that is not named like an id counts as one if it starts with distinct codes, such as file names."""
        if not (self._ids and self._ids_are_guessed):
            return bool(self._ids)
        (cells,) = self._ids.values()
        key = Key("", pl.Series(cells[:_ROWS_AT_A_TIME], dtype=pl.String))
        return key.distinct >= FEWEST_KEYS and key.is_a_coded_id

    def by_ids(self) -> list[Row]:
        ids = identities(self._id_columns(), len(self._wrong))
        return list(zip(ids, self._values, self._wrong, strict=True))

    def plain_ids(self) -> list[str]:
        """The ids `spelled_plainly`, if that changes them."""
        columns = self._id_columns()
        are_respelled = any(map(have_a_plainer_spelling, columns))
        return identities(list(map(spelled_plainly, columns)), len(self._wrong)).to_list() if are_respelled else []

    def _id_columns(self) -> list[pl.Series]:
        return [pl.Series(cells, dtype=pl.String) for cells in self._ids.values() if self.has_ids]

    def content_hashes(self) -> list[list[int]]:
        """For each second key, of the same rows with that in place of the id."""
        return [[*self._hashes.get(key, ()), *self._latest_hashes(key)] for key in self._second_keys()]

    def numbers(self) -> list[list[str]]:
        columns = (pl.Series(name, cells, dtype=pl.String) for name, cells in self._numberings().items())
        numbered = (own for own in columns if own.name in self._numbered)
        numbers = (spell(own) for own in numbered for spell in spellings_of(own, is_coded=own.name in self._coded))
        return [identities([cells], len(self._wrong)).to_list() for cells in numbers]

    def subjects(self) -> list[list[str]]:
        kept = self._numberings()
        return [
            identities([without_queries(pl.Series(kept[name], dtype=pl.String))], len(self._wrong)).to_list()
            for name in self._subjects
        ]

    def _numberings(self) -> dict[str, list[str]]:
        if self._numbers is not None:
            return self._numbers
        rows = zip(self._values, self._wrong, strict=True)
        labels = pl.Series([values.partition("\t")[0] or str(wrong) for values, wrong in rows], dtype=pl.String)
        found = numberings(map(self._waiting, self._unnamed()), labels, self._given_id)
        self._coded = coded_columns(
            (self._waiting(name) for name in self._others if self._given_id in (None, name)), labels
        )
        self._numbered = [*found, *self._coded]
        self._subjects = subject_columns(map(self._waiting, self._others), labels, self._given_id)
        return {name: list(self._others[name]) for name in (*self._numbered, *self._subjects)}

    def _second_keys(self) -> list[_Key]:
        if self._hashes:
            return list(self._hashes)
        measured = measured_keys(map(self._waiting, self._unnamed()))
        columns = (*second_keys(map(self._waiting, self._others), self._given_id), *measured)
        keys: list[_Key] = [((name,), view) for name in columns for view in views_of(self._waiting(name))]
        traits = trait_columns(self._waiting(name) for name in self._others if name != self._given_id)
        return [*keys, (traits, as_text)] if traits else keys

    def _unnamed(self) -> list[str]:
        return [name for name in self._others if self._ids_are_guessed or name not in self._ids]

    def _waiting(self, column: str) -> pl.Series:
        return pl.Series(column, self._others[column], dtype=pl.String)

    def _latest_hashes(self, key: _Key) -> list[int]:
        columns, view = key
        start = len(self._wrong) - len(self._others[columns[0]])
        if start == len(self._wrong):
            return []
        cells = identities([view(self._waiting(name)) for name in columns], len(self._wrong) - start)
        return list(map(self._hash_of, zip(cells, self._values[start:], self._wrong[start:], strict=True)))
