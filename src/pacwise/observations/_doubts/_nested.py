"""The fields of cells such as {"split": "train", "lang": "en"}, set out as columns so that they raise doubts too."""

import re
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from shlex import quote
from typing import ClassVar

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns._names import is_id, is_score
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._roles import MOST_COLUMNS, Roles, holds_objects
from pacwise.observations._doubts._spread import row_count, spread_rows
from pacwise.tables import FrameTable, Table

MOST_INNER_ROWS = 8192
_MOST_NESTS, _MOST_FIELDS, _FEWEST_COPIES = 3, 20, 3
_NO_NAME = re.compile(r"\.(\d*|\*|\^.*\$)(\.|$)")  # a place in a list, or a key that Polars reads as a pattern


class _Cells:
    """Some rows of nested columns. Parsing JSON is slow, and several signs ask for the fields of the same cells."""

    _of_tables: ClassVar[weakref.WeakKeyDictionary[Table, list["_Cells"]]] = weakref.WeakKeyDictionary()

    def __init__(self, rows: pl.DataFrame, name: str) -> None:
        self._rows, self._table = rows, FrameTable(rows, name)
        self._table.skips_broken_cells = True  # nobody asked for these fields, so a cell that was cut short is no error
        self._unpacked: dict[str, pl.Series] = {}
        self.paths = [path for path in self._table.field_names() if not _NO_NAME.search(path)]

    @classmethod
    def of(cls, table: Table, rows: pl.DataFrame) -> "_Cells":
        if any(kind != pl.String for kind in rows.dtypes):
            return cls(rows, table.name)  # a struct needs no parsing
        known = cls._of_tables.setdefault(table, [])
        if (cells := next((cells for cells in known if cells._rows.equals(rows)), None)) is None:
            known.append(cells := cls(rows, table.name))
        return cells

    def fields(self, paths: Sequence[str]) -> pl.DataFrame:
        if missing := [path for path in paths if path not in self._unpacked]:
            found = self._table.collect([self._table.find(path) for path in missing])
            self._unpacked |= {path: cells.alias(path) for path, cells in zip(missing, found, strict=True)}
        return pl.DataFrame([self._unpacked[path] for path in paths])


def nests_of(roles: Roles) -> list[str]:
    used, head = {roles.label, *roles.results}, roles.table.head()
    nests = [cells.name for cells in head[:, :MOST_COLUMNS] if cells.name not in used and holds_objects(cells)]
    return [] if roles.table.scores else nests[:_MOST_NESTS]


def of_nested_fields(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """Each nest's fields under their own names, on rows from all over the table, with the words that say where."""
    results, nests = roles.results[:_MOST_FIELDS], nests_of(roles)
    indices = [name for name in roles.index if name not in nests]
    for nest in nests:
        ids = [name for name in roles.unused if is_id(name) and name not in indices]
        ids = [name for name in ids if f"{nest}.{name}" not in roles.table.field_names()]
        beside = [name for name in dict.fromkeys([roles.label, *results, *indices, *ids[:1]]) if name and name != nest]
        rows = _fewer(spread_rows(roles.table, [nest, *beside]))
        cells = _Cells.of(roles.table, rows[[nest]])
        # A field that an option names is a column already.
        by_name = {path.rpartition(".")[2]: path for path in cells.paths if path not in roles.table.columns}
        names = {path: name for name, path in list(by_name.items())[:_MOST_FIELDS] if name and name not in beside}
        if names:
            table = FrameTable(cells.fields(list(names)).rename(names).hstack(rows[beside]), roles.table.name)
            table.index_columns = tuple(indices)
            where = f"Inside {listed([nest])} (whose fields are named as in {listed(list(names)[:1])})"
            step, paths = row_count(roles.table, nest) / rows.height, {name: path for path, name in names.items()}
            yield where, replace(roles.within(table, results), step=step, paths=paths)


def with_full_paths(doubt: Doubt, paths: Mapping[str, str]) -> Doubt:
    """So that a cure such as '--where split=test' can be typed as it stands."""

    def with_path(found: re.Match[str]) -> str:
        option, opening, name = found.groups()
        path = paths.get(name, name)
        return option + (opening + path.replace("'", "'\\''") if opening else quote(path))

    return replace(doubt, text=re.sub(r"(--[a-z-]+ )('?)(\w+)", with_path, doubt.text))


def unexamined_fields(roles: Roles) -> int:
    """How many fields `of_nested_fields` leaves out for being too many."""
    nests = (_Cells.of(roles.table, roles.table.head()[[nest]]) for nest in nests_of(roles))
    return sum(max(0, len(cells.paths) - _MOST_FIELDS) for cells in nests)


def fields_called(name: str, table: Table, nests: pl.DataFrame) -> list[pl.Series]:
    """The fields of this name in some rows of nested columns, such as the 'payload.label' of a dead letter."""
    texts = (cells.str.contains(name, literal=True).any() for cells in nests if cells.dtype == pl.String)
    if not (any(texts) or any(kind != pl.String for kind in nests.dtypes)):
        return []
    cells = _Cells.of(table, nests)
    return cells.fields([path for path in cells.paths if path.endswith(f".{name}")][:_MOST_NESTS]).get_columns()


def with_nested_keys(roles: Roles) -> Iterator[Roles]:
    """Rows from all over the table, with fields such as 'meta.question_id' beside its own columns."""
    if roles.settings.cluster is not None or not (nests := nests_of(roles)):
        return
    if not (paths := _fields_for_keys(roles.table, nests)):
        return
    own = [name for name in roles.others[:MOST_COLUMNS] if is_id(name) or name in roles.glance]
    own = [name for name in [*own, *filter(None, [roles.label]), roles.results[0]] if name not in {*nests, *paths}]
    rows = spread_rows(roles.table, [*own, *nests])
    cells = _Cells.of(roles.table, rows[nests])
    fields = cells.fields([path for path in paths if path in cells.paths])
    table = FrameTable(pl.DataFrame([*(rows[name] for name in dict.fromkeys(own)), *fields]), roles.table.name)
    yield replace(roles, table=table, results=roles.results[:1], rows=None)


def _fewer(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.gather_every(1 + rows.height // MOST_INNER_ROWS)


def _fields_for_keys(table: Table, nests: list[str]) -> list[str]:
    """Those that may name examples, and if there are any, those of few values in which such a name may start over."""
    first = _Cells.of(table, table.head()[nests])
    paths = sorted(first.paths, key=lambda path: not is_id(path))[:_MOST_FIELDS]
    fields = {cells.name: Key.of(cells.alias(cells.name.rpartition(".")[2])) for cells in first.fields(paths)}
    keys = [path for path, field in fields.items() if _may_be_a_key(field)]
    measured = [path for path, field in fields.items() if field.is_measurement and not is_score(field.name)]
    if len(measured) > 1 and _recur_together(table, nests, measured):
        keys += [path for path in measured if path not in keys]
    few = [path for path, field in fields.items() if path not in keys and 0 < field.distinct < FEWEST_KEYS]
    return [*keys, *few] if keys else []


def _may_be_a_key(field: Key) -> bool:
    is_varied = field.distinct >= FEWEST_KEYS or (field.distinct > 1 and field.is_code)
    return is_id(field.name) or (is_varied and not (field.is_measurement or field.is_about_the_run))


def _recur_together(table: Table, nests: list[str], paths: list[str]) -> bool:
    """Several measurements may tell examples apart between them. Copies may be next to each other, or far apart."""
    samples = (_Cells.of(table, rows[nests]) for rows in (table.head(), _fewer(spread_rows(table, nests))))
    found = (cells.fields([path for path in paths if path in cells.paths][:3]) for cells in samples)
    return any(rows.width and rows.height - rows.n_unique() >= _FEWEST_COPIES for rows in found)
