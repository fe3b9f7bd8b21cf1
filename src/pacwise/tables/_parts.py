"""Several files as the parts of one table."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.tables._facts import Sign
from pacwise.tables._names import folded
from pacwise.tables._table import stacked
from pacwise.tables.files._stored import Advance, StoredTable
from pacwise.tables.frames._series import spelled_out

FILE = "\0file"  # the number of the part that a row is in, asked for like a column. No header holds a NUL
_NO_VALUE = ("", "__HIVE_DEFAULT_PARTITION__")
_MOST_NOTES = 10


class PartsTable(StoredTable):
    """The parts must have the same columns, in any order and letter case. Folders named key=value add a column.

    With `may_differ`, a column that some parts lack is empty in those. It is then among the `odd_columns`.
    """

    def __init__(self, parts: Sequence[StoredTable], *, may_differ: bool = False) -> None:
        first = parts[0]
        super().__init__(first.sources[0])
        self.name += f" (with {counted(len(parts) - 1, 'more file')})" if len(parts) > 1 else ""
        self.sources = tuple(part.sources[0] for part in parts)
        stored = _all_columns(parts)
        self._parts = [(part, _own_names(part, stored)) for part in parts]
        self.odd_columns = [name for name in stored if not all(name in own for _, own in self._parts)]
        if not may_differ:
            self.refuse_odd_columns()
        keys = dict.fromkeys(key for source in self.sources for key in source.partition if key not in stored)
        self.columns = (*stored, *keys)
        odd_indexes = (name for part in parts for name in part.index_columns if name in self.odd_columns)
        self.index_columns = tuple(dict.fromkeys([*first.index_columns, *odd_indexes]))
        self.headerless, self.has_coded_text = first.headerless, all(part.has_coded_text for part in parts)
        self.decimal_comma = any(part.decimal_comma for part in parts)
        self.json_types = {
            name: set().union(*(part.json_types.get(own[name], {str}) for part, own in self._parts if name in own))
            for name in stored
        }
        found: dict[str, set[pl.DataType]] = {name: set() for name in self.columns}
        for part, names in self._parts:
            kinds = part.kinds()
            for name, own in names.items():
                found[name].add(kinds[own])
        self._kinds = {name: _common(kinds) for name, kinds in found.items()}
        self.signs = [_for_first_part(sign, own) for part, own in self._parts for sign in part.signs]
        _refuse_copies(parts)

    def refuse_odd_columns(self) -> None:
        first, usual = self._parts[0]
        for part, own in self._parts:
            if odd := [name for name in self.odd_columns if (name in own) != (name in usual)]:
                raise InputError(
                    f"{first.name} and {part.name} are read as parts of one table, but their columns differ: only one "
                    f"has {listed(odd)}. Give them the same header, or read them one at a time."
                )

    def keep_empty_rows(self) -> None:
        for part, _ in self._parts:
            part.keep_empty_rows()

    def kinds(self) -> dict[str, pl.DataType]:
        return self._kinds

    def read(self, names: list[str], advance: Advance) -> Iterator[pl.DataFrame]:
        def rows(part: StoredTable, own: list[str]) -> Iterator[pl.DataFrame]:
            part.sources[0].start_hashing()
            return part.read(own or [part.columns[0]], advance)

        yield from self._through_parts(names, rows)
        self._sum_up()

    def part_batches(self, number: int, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows of one part, under the first part's names."""
        part, own = self._parts[number]

        def read(names: list[str]) -> Iterator[pl.DataFrame]:
            for frame in part.batches([own[name] for name in names if name in own] or part.columns[:1]):
                yield self._conformed(frame, names, own, {})

        return self._with_fields(columns, read)

    def unread_keys(self) -> set[str]:
        return {key for part, _ in self._parts for key in part.unread_keys()}

    def part_head(self, number: int, column: str) -> pl.Series:
        part, own = self._parts[number]
        if column in self._named or column not in own:
            return stacked(list(itertools.islice(self.part_batches(number, [column]), 1)), [column])[column]
        return part.head()[own[column]]

    def each(self, columns: Sequence[str]) -> list[pl.DataFrame]:
        """All the rows of each part, under the first part's names. It is not for tables with partitions."""
        frames = [stacked(list(self.part_batches(number, columns)), columns) for number in range(len(self._parts))]
        self._sum_up()
        no_rows = self.head().clear()[list(columns)]
        return [frame if frame.height else no_rows for frame in frames]

    def _sum_up(self) -> None:
        self.lines_skipped = sum(part.lines_skipped for part, _ in self._parts)
        notes = [note for part, _ in self._parts for note in part.notes]
        if (more := len(notes) - _MOST_NOTES) > 0:
            notes[_MOST_NOTES:] = [f"{counted(more, 'more such note')} on the files are not shown."]
        self._replace_pass_notes(notes)

    def first_batches(self) -> Iterator[pl.DataFrame]:
        return self._through_parts(list(self.columns), lambda part, own: part.first_batches())

    def _through_parts(
        self, names: list[str], rows: Callable[[StoredTable, list[str]], Iterator[pl.DataFrame]]
    ) -> Iterator[pl.DataFrame]:
        for number, (part, own) in enumerate(self._parts):
            partition = {key: value for key, value in part.sources[0].partition.items() if value not in _NO_VALUE}
            for frame in rows(part, [own[name] for name in names if name in own]):
                yield self._conformed(frame, names, own, {FILE: number, **partition})

    def _conformed(
        self, frame: pl.DataFrame, names: list[str], own: dict[str, str], constants: dict[str, object]
    ) -> pl.DataFrame:
        columns = [
            _cast(frame[own[name]], self._kinds[name]).alias(name)
            if name in own
            else pl.Series(name, [constants.get(name)], self._kinds.get(name, pl.Int32)).new_from_index(0, frame.height)
            for name in names
        ]
        return pl.DataFrame(columns)


def _all_columns(parts: Sequence[StoredTable]) -> list[str]:
    """Those of the first part, and then any that only later parts have."""
    columns = list(parts[0].columns)
    for part in parts[1:]:
        known = set(_own_names(part, columns).values())
        columns += [name for name in part.columns if name not in known]
    return columns


def _own_names(part: StoredTable, columns: Sequence[str]) -> dict[str, str]:
    """What this part calls each of the columns that it has."""
    exact, wanted = set(part.columns), set(columns)
    alike = {folded(name): name for name in part.columns if name not in wanted}
    names = {name: name if name in exact else alike.pop(folded(name), "") for name in columns}
    return {name: own for name, own in names.items() if own}


def _for_first_part(sign: Sign, own: dict[str, str]) -> Sign:
    names: dict[str | None, str] = {spelling: name for name, spelling in own.items()}
    return replace(sign, column=names.get(sign.column), other_column=names.get(sign.other_column))


def _common(kinds: set[pl.DataType]) -> pl.DataType:
    kinds = kinds - {pl.Null()}
    if len(kinds) == 1:
        return next(iter(kinds))
    if kinds and all(kind.is_integer() and kind not in (pl.UInt64, pl.Int128, pl.UInt128) for kind in kinds):
        return pl.Int64()
    # Text loses nothing, whereas a float would merge long ids, and make 0.1 in 32 bits differ from 0.1 in 64.
    return pl.String()


def _cast(series: pl.Series, kind: pl.DataType) -> pl.Series:
    return series if series.dtype == kind else spelled_out(series) if kind == pl.String else series.cast(kind)


def _refuse_copies(parts: Sequence[StoredTable]) -> None:
    sizes = Counter(part.sources[0].size for part in parts)
    seen: dict[object, StoredTable] = {}
    for part in parts:
        source = part.sources[0]
        if sizes[source.size] > 1:
            first = seen.setdefault((source.sha256(), *source.partition.items()), part)
            if first is not part and part.head().height:
                raise InputError(f"{part.name} is a copy of {first.name}, so its rows would count twice. Leave it out.")
