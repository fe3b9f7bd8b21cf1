"""What is kept of a stream's labelled rows, so that they can be known again as a table's are."""

import sys
from collections.abc import Sequence

import polars as pl

from pacwise.observations._doubts._keys import long_texts
from pacwise.observations._identities import Row, identities

_ROWS_TO_FIND_TEXTS = 100


class KeptRows:
    """The outcome of each row, with its ids and its long text. The first rows show which column holds that."""

    def __init__(self, id_places: Sequence[int], other_places: Sequence[int]) -> None:
        self._id_places, self._other_places = id_places, other_places
        self._cells: dict[int, list[str]] = {place: [] for place in (*id_places, *other_places)}
        self._values: list[str] = []
        self._wrong: list[bool] = []

    def add(self, cells: list[str], values: str, wrong: bool) -> None:
        for place, column in self._cells.items():
            column.append(cells[place])
        self._values.append(sys.intern(values))
        self._wrong.append(wrong)
        if len(self._wrong) == _ROWS_TO_FIND_TEXTS:
            self._other_places = self._text_places(_ROWS_TO_FIND_TEXTS)
            self._cells = {place: self._cells[place] for place in (*self._id_places, *self._other_places)}

    def by_ids(self, size: int) -> list[Row]:
        """The first `size` rows."""
        return self._known_by(self._id_places, size)

    def by_texts(self, size: int) -> list[Row] | None:
        """The same rows with a long text in place of the id, if they have one."""
        places = self._text_places(min(size, _ROWS_TO_FIND_TEXTS))
        return self._known_by(places, size) if places else None

    def _text_places(self, size: int) -> list[int]:
        return [int(name) for name in long_texts(self._column(place, size) for place in self._other_places)]

    def _column(self, place: int, size: int) -> pl.Series:
        return pl.Series(str(place), self._cells[place][:size], dtype=pl.String)

    def _known_by(self, places: Sequence[int], size: int) -> list[Row]:
        ids = identities([self._column(place, size) for place in places], size)
        return list(zip(ids, self._values[:size], self._wrong[:size], strict=True))
