"""Columns that lie hidden in a table, set out under plain names so that they raise the doubts that they would alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from pacwise._printing import listed
from pacwise.observations._columns._names import PREDICTIONS, is_id, is_mark, is_model, is_score, own_name
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._roles import MOST_COLUMNS, Roles, holds_objects
from pacwise.observations._doubts._spread import row_count, spread_rows
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import conditions_of, only_where, stored
from pacwise.tables import FILE, FrameTable, Table, words

_MOST_NESTS, _MOST_FIELDS, _MOST_MODELS, _MOST_ROWS = 3, 20, 10, 8192
_NO_NAME = re.compile(r"\.(\d*|\*|\^.*\$)(\.|$)")  # a place in a list, or a key that Polars reads as a pattern


def inner_tables(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """Each with the words that say where it is."""
    yield from _of_joined_models(roles)
    yield from _of_named_models(roles)
    yield from of_nested_fields(roles)


def with_nested_keys(roles: Roles) -> Iterator[Roles]:
    """Rows from all over the table, with fields such as 'meta.question_id' beside its own columns."""
    if roles.settings.cluster is not None or not (nests := nests_of(roles)):
        return
    if not (paths := _fields_for_keys(_with_fields(roles.table.head()[nests], roles.table.name))):
        return
    own = [name for name in roles.others[:MOST_COLUMNS] if is_id(name) or name in roles.glance]
    own = [name for name in [*own, *filter(None, [roles.label]), roles.results[0]] if name not in {*nests, *paths}]
    columns = list(dict.fromkeys([*own, *nests]))
    sample = _with_fields(spread_rows(roles.table, columns)[columns], roles.table.name)
    paths = [sample.find(path) for path in paths if path in sample.field_names()]
    table = FrameTable(sample.collect(list(dict.fromkeys([*own, *paths]))), roles.table.name)
    yield replace(roles, table=table, results=roles.results[:1], rows=None)


def _with_fields(rows: pl.DataFrame, name: str) -> Table:
    """Nobody asked for these fields, so a cell that was cut short is no error."""
    table = FrameTable(rows, name)
    table.skips_broken_cells = True
    return table


def _fields_for_keys(first: Table) -> list[str]:
    """Those that may name examples, and if there are any, those of few values in which such a name may start over."""
    paths = [path for path in first.field_names() if not _NO_NAME.search(path)]
    paths = [first.find(path) for path in sorted(paths, key=lambda path: not is_id(path))[:_MOST_FIELDS]]
    fields = {path: Key.of(first.head()[path].alias(path.rpartition(".")[2])) for path in paths}
    keys = [path for path, field in fields.items() if _may_be_a_key(field)]
    # Several measurements may tell examples apart between them.
    measured = [path for path, field in fields.items() if field.is_measurement and not is_score(field.name)]
    keys += [path for path in measured if len(measured) > 1 and path not in keys]
    few = [path for path, field in fields.items() if path not in keys and 0 < field.distinct < FEWEST_KEYS]
    return [*keys, *few] if keys else []


def _may_be_a_key(field: Key) -> bool:
    is_varied = field.distinct >= FEWEST_KEYS or (field.distinct > 1 and field.is_code)
    return is_id(field.name) or (is_varied and not (field.is_measurement or field.is_about_the_run))


def nests_of(roles: Roles) -> list[str]:
    used, head = {roles.label, *roles.results}, roles.table.head()
    nests = [cells.name for cells in head[:, :MOST_COLUMNS] if cells.name not in used and holds_objects(cells)]
    return [] if roles.table.scores else nests[:_MOST_NESTS]


def of_nested_fields(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """Cells such as {"split": "train", "lang": "en"}, on rows from all over the table."""
    results = [*filter(None, [roles.label]), *roles.results[:_MOST_FIELDS]]
    nests = nests_of(roles)
    indices = [name for name in roles.table.index_columns if name in roles.others and name not in nests][:1]
    for nest in nests:
        ids = [name for name in roles.unused if is_id(name) and f"{nest}.{name}" not in roles.table.field_names()]
        columns = list(dict.fromkeys([nest, *results, *ids[:1], *indices]))
        rows = spread_rows(roles.table, columns)[columns]
        rows = rows.gather_every(1 + rows.height // _MOST_ROWS)
        sample = _with_fields(rows, roles.table.name)
        # A field that an option names is a column already, and the place in a list is no name.
        paths = [
            path for path in sample.field_names() if path.startswith(f"{nest}.") and path not in roles.table.columns
        ]
        by_name = {path.rpartition(".")[2]: path for path in paths if not _NO_NAME.search(path)}
        names = {
            sample.find(path): name
            for name, path in list(by_name.items())[:_MOST_FIELDS]
            if name and name not in columns[1:]
        }
        if names:
            table = FrameTable(sample.collect([*names, *columns[1:]]).rename(names), roles.table.name)
            where = f"Inside {listed([nest])} (whose fields are named as in {listed(list(names)[:1])})"
            table.index_columns = tuple(indices)
            step = row_count(roles.table, nest) / rows.height
            yield where, replace(_alone(roles, table, roles.results[:_MOST_FIELDS], ()), step=step)


def _alone(roles: Roles, table: FrameTable, results: Sequence[str], alike: Sequence[str]) -> Roles:
    table.decimal_comma = roles.table.decimal_comma
    settings = replace(roles.settings, where=None, id=None, model_column=None, cluster=None)
    return replace(
        roles, table=table, settings=settings, results=results, alike=alike, taken=(), rows=None, is_inner=True
    )


def _of_named_models(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """Columns such as 'small_answered_by' beside 'pred_small', on rows from all over the table."""
    if roles.table.scores or isinstance(stored(roles.table), JoinedTable):
        return
    others = [name for name in roles.examined if name not in roles.alike]
    for model in roles.results[:_MOST_MODELS] if roles.label not in roles.results else ():
        if words(model) in PREDICTIONS or (len(roles.results) == 1 and own_name(model) == words(model)):
            continue  # it says what it holds, and not whose it is
        own, results = re.escape(own_name(model)), [*filter(None, [roles.label]), model]
        by_name = {re.sub(f"^{own}_|_{own}$", "", words(column), count=1): column for column in others}
        names = {column: name for name, column in by_name.items() if name not in (words(column), *results)}
        if not all(map(is_score, names.values())):
            rows = spread_rows(roles.table, [*names, *results])[[*names, *results]]
            table = FrameTable(rows.gather_every(1 + rows.height // _MOST_ROWS).rename(names), roles.table.name)
            yield f"Among the columns named for {listed([own_name(model)])}", _alone(roles, table, [model], ())


def _of_joined_models(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """The models that have more columns of their own than results and scores."""
    joined = stored(roles.table)
    if not isinstance(joined, JoinedTable):
        return
    names_by_model: dict[str, dict[str, str]] = defaultdict(dict)
    shown, results = set(roles.table.columns), set(roles.results)
    for column, (model, name) in joined.halves.items():
        if column in shown:
            names_by_model[model][column] = name
    for model, names in names_by_model.items():
        own_results = [name for column, name in names.items() if column in results]
        # Here a flag may have been counted as one more model. In a table of its own it would not be.
        own_results = [name for name in own_results if is_model(name) or is_mark(name)] or own_results
        if own_results and not all(name in own_results or is_score(name) for name in names.values()):
            rows = roles.table.collect([*names, *filter(None, [roles.label])])
            rows = rows.filter(pl.any_horizontal(rows[column].is_not_null() for column in names)).rename(names)
            alike = [name for column, name in names.items() if column in roles.alike]
            own = replace(roles, label=roles.label and names.get(roles.label, roles.label))
            yield f"In the rows of {listed([model])}", _alone(own, FrameTable(rows, joined.name), own_results, alike)


def before_joining(roles: Roles) -> list[Roles]:
    """The first models, each as if in a table of its own, which still has the rows that --where dropped."""
    joined = stored(roles.table)
    if not isinstance(joined, JoinedTable) or not roles.settings.where:
        return []
    found, any_model = [], next(iter(joined.before_where))
    for column in roles.results[:_MOST_MODELS]:
        model, result = joined.halves.get(column, (any_model, column))
        whole, label = (
            joined.before_where[model](),
            roles.label and joined.halves.get(roles.label, ("", roles.label))[1],
        )
        conditions = conditions_of(roles.settings.where, whole, roles.settings.match)
        columns = [*whole.columns[:MOST_COLUMNS], *conditions, result, *filter(None, [label])]
        own = _alone(
            replace(roles, label=label), FrameTable(spread_rows(whole, columns).drop(FILE), joined.name), [result], ()
        )
        if not (kept := only_where(own.table, conditions)).head().is_empty():
            found.append(replace(own, table=kept, settings=replace(own.settings, where=roles.settings.where)))
    return found
