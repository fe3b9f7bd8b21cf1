"""A table with some rows left out, or some cells emptied. It streams as the table under it does."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.observations._labels import loose_key, spelled, truths_as_numbers
from pacwise.tables import Table, as_text

Change = Callable[[pl.DataFrame, int], pl.DataFrame]  # given a batch and the position of its first row


@dataclass(frozen=True)
class Values:
    """Values that the user names, matched as labels are. '' stands for an empty cell."""

    texts: tuple[str, ...]
    exact: bool = False

    @classmethod
    def of(cls, given: object, match: str | None = None) -> Self:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        values = given if several else [] if given is None else [given]
        return cls(tuple(dict.fromkeys(map(spelled, values))), match == "exact")  # type: ignore[call-overload]

    def holds(self, text: str | None) -> bool:
        return self._key(text or "") in self._keys

    def found_in(self, cells: pl.Series) -> pl.Series:
        text = as_text(cells).fill_null("")
        return text.is_in([value for value in text.unique() if self.holds(value)])

    @functools.cached_property
    def _keys(self) -> set[str]:
        return set(map(self._key, self.texts))

    def _key(self, text: str) -> str:
        return text if self.exact else loose_key(text)


def conditions_of(where: object, table: Table, match: str | None) -> dict[str, Values]:
    """The values that `--where` allows in each column."""
    pairs: list[tuple[str, object]] = []
    if isinstance(where, Mapping):
        pairs = [(str(name), text) for name, given in where.items() for text in Values.of(given).texts or [""]]
    for condition in [] if isinstance(where, Mapping) else _checks.texts(where):
        splits = [(condition[:place], condition[place + 1 :]) for place, mark in enumerate(condition) if mark == "="]
        if not splits or (splits[0][0].endswith(("!", "<", ">")) and splits[0][0] not in table.columns):
            raise InputError(f"Cannot read --where {condition!r}. Write it as COL=VALUE, as in split=test.")
        pairs.append(next((pair for pair in splits if pair[0] in table.columns), splits[0]))
    allowed: dict[str, list[object]] = {}
    for name, value in pairs:
        allowed.setdefault(table.find(name), []).append(value)
    return {column: Values.of(values, match) for column, values in allowed.items()}


class View(Table):
    """`needs` are the columns that `change` looks at. Rows that it drops count as skipped."""

    def __init__(self, inner: Table, needs: Sequence[str], change: Change) -> None:
        self.inner, self.needs, self.change = inner, list(needs), change
        for name in (
            "name",
            "notes",
            "sources",
            "headerless",
            "decimal_comma",
            "scores",
            "signs",
            "json_types",
            "has_coded_text",
        ):
            setattr(self, name, getattr(inner, name))
        self._follow_columns()

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        wanted, read, kept = self._wanted(columns), 0, 0
        for frame in self.inner.batches([*wanted, *self.needs]):
            changed = self.change(frame, read)
            read, kept = read + frame.height, kept + changed.height
            if changed.height:
                yield pl.DataFrame([changed[name] for name in wanted])
        self.lines_skipped = self.inner.lines_skipped + read - kept

    def find(self, name: str) -> str:
        found = self.inner.find(name)
        self._follow_columns()
        return found

    def select(self, names_or_patterns: str | Iterable[str]) -> list[str]:
        found = self.inner.select(names_or_patterns)
        self._follow_columns()
        return found

    def field_names(self) -> Sequence[str]:
        return self.inner.field_names()

    def _follow_columns(self) -> None:
        """Naming a field makes it a column of the table under this one."""
        if getattr(self, "columns", None) != self.inner.columns:
            self.columns, self.index_columns, self._head = self.inner.columns, self.inner.index_columns, None


def stored(table: Table) -> Table:
    """The table under all the views."""
    return stored(table.inner) if isinstance(table, View) else table


@functools.singledispatch
def unfiltered(table: Table) -> Table:
    """With the rows that --where drops. In a query engine, unlike `stored`, it is another query."""
    return stored(table)


def meeting(frame: pl.DataFrame, conditions: Mapping[str, Values]) -> pl.DataFrame:
    return (
        frame.filter(*(values.found_in(frame[column]) for column, values in conditions.items()))
        if conditions
        else frame
    )


@functools.singledispatch
def only_where(table: Table, conditions: Mapping[str, Values]) -> Table:
    """The rows in which every one of these columns holds one of its values."""
    return View(table, list(conditions), lambda frame, start: meeting(frame, conditions))


@functools.singledispatch
def without_rows_of(table: Table, columns: Sequence[str], values: Values) -> Table:
    """Without the rows in which all of these columns hold one of the values."""

    def change(frame: pl.DataFrame, start: int) -> pl.DataFrame:
        return frame.filter(
            ~pl.all_horizontal(values.found_in(frame[name]).alias(str(n)) for n, name in enumerate(columns))
        )

    return View(table, columns, change)


@functools.singledispatch
def emptied(table: Table, columns: Sequence[str], values: Values) -> Table:
    """With an empty cell wherever one of these columns holds one of the values."""

    def change(frame: pl.DataFrame, start: int) -> pl.DataFrame:
        return frame.with_columns(as_text(frame[name]).set(values.found_in(frame[name]), None) for name in columns)

    return View(table, columns, change)


def with_truths_as_numbers(table: Table, columns: Sequence[str]) -> Table:
    """With 1 for true and 0 for false in these columns of a file's text, as a typed file gives them."""

    def numbers(cells: pl.Series) -> pl.Series:
        if (found := truths_as_numbers(cells)) is None:
            raise InputError(f"The column {listed([cells.name])} mixes true and false with other values. Give numbers.")
        return found

    def change(frame: pl.DataFrame, start: int) -> pl.DataFrame:
        return frame.with_columns(numbers(frame[name]) for name in columns)

    return View(table, columns, change) if columns and table.sources else table


def only_at(table: Table, kept: pl.Series) -> Table:
    """The rows at whose positions `kept` is true."""
    return View(table, [], lambda frame, start: frame.filter(kept.slice(start, frame.height)))


def no_row_meets(table: Table, conditions: Mapping[str, Values]) -> InputError:
    asked = " and ".join(f"{column} is {' or '.join(map(repr, values.texts))}" for column, values in conditions.items())
    column = next(iter(conditions))
    seen = listed(as_text(table.head()[column]).drop_nulls().unique(maintain_order=True))
    return InputError(
        f"{table.name} has no row in which {asked}. Check --where: {listed([column])} starts with {seen}."
    )
