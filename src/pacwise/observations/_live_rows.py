"""What is kept of a stream's labelled rows, so that they can be known again as a table's are."""

import sys
from array import array
from collections.abc import Callable, Sequence

import polars as pl

from pacwise.observations._doubts._keys import FEWEST_KEYS, Key, long_texts
from pacwise.observations._identities import Row, identities

_ROWS_AT_A_TIME = 100


class KeptRows:
    """The outcome and the ids of each row, and a hash of its long text. The first rows show which column holds that."""

    def __init__(
        self,
        id_places: Sequence[int],
        other_places: Sequence[int],
        hash_of: Callable[[Row], int],
        *,
        ids_are_guessed: bool = False,
    ) -> None:
        self._ids_are_guessed = ids_are_guessed
        self._ids: dict[int, list[str]] = {place: [] for place in id_places}
        self._texts: dict[int, list[str]] = {place: [] for place in other_places}  # of the rows not hashed yet
        self._hash_of, self._hashes = hash_of, array("Q")
        self._values: list[str] = []
        self._wrong: list[bool] = []

    def add(self, cells: list[str], values: str, wrong: bool) -> None:
        for place, column in (*self._ids.items(), *self._texts.items()):
            column.append(cells[place])
        self._values.append(sys.intern(values))
        self._wrong.append(wrong)
        if self._texts and len(self._wrong) % _ROWS_AT_A_TIME == 0:
            places = self._text_places()
            self._hashes.extend(self._latest_hashes(places))
            self._texts = {place: [] for place in places}

    @property
    def has_ids(self) -> bool:
        """A column that is not named like an id counts as one if it starts with distinct codes, such as file names."""
        if not (self._ids and self._ids_are_guessed):
            return bool(self._ids)
        (cells,) = self._ids.values()
        key = Key("", pl.Series(cells[:_ROWS_AT_A_TIME], dtype=pl.String))
        return key.distinct >= FEWEST_KEYS and key.is_unique and key.is_code and not key.is_about_the_run

    def by_ids(self, size: int) -> list[Row]:
        """The first `size` rows."""
        columns = list(self._ids.values()) if self.has_ids else []
        ids = identities([pl.Series(cells[:size], dtype=pl.String) for cells in columns], size)
        return list(zip(ids, self._values[:size], self._wrong[:size], strict=True))

    def text_hashes(self, size: int) -> list[int]:
        """Of the same rows with a long text in place of the id. Empty if they have none."""
        return [*self._hashes, *self._latest_hashes(self._text_places())][:size]

    def _text_places(self) -> list[int]:
        if self._hashes:
            return list(self._texts)
        columns = (pl.Series(str(place), cells, dtype=pl.String) for place, cells in self._texts.items())
        return list(map(int, long_texts(columns)))

    def _latest_hashes(self, places: Sequence[int]) -> list[int]:
        start = len(self._hashes)
        if not places or start == len(self._wrong):
            return []
        texts = identities(
            [pl.Series(self._texts[place], dtype=pl.String) for place in places], len(self._wrong) - start
        )
        return list(map(self._hash_of, zip(texts, self._values[start:], self._wrong[start:], strict=True)))
