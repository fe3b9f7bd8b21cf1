"""Columns that lie hidden in a table, set out under plain names so that they raise the doubts that they would alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from pacwise._printing import listed
from pacwise.observations._columns._names import PREDICTIONS, is_mark, is_model, is_score, own_name
from pacwise.observations._doubts._nested import MOST_INNER_ROWS, of_nested_fields
from pacwise.observations._doubts._roles import MOST_COLUMNS, Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import conditions_of, only_where, stored
from pacwise.tables import FILE, FrameTable, words

_MOST_MODELS = 10


def inner_tables(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """Each with the words that say where it is."""
    yield from _of_joined_models(roles)
    yield from _of_named_models(roles)
    yield from of_nested_fields(roles)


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
            table = FrameTable(rows.gather_every(1 + rows.height // MOST_INNER_ROWS).rename(names), roles.table.name)
            yield f"Among the columns named for {listed([own_name(model)])}", roles.within(table, [model])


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
            yield f"In the rows of {listed([model])}", own.within(FrameTable(rows, joined.name), own_results, alike)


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
        rows = FrameTable(spread_rows(whole, columns).drop(FILE), joined.name)
        own = replace(roles, label=label).within(rows, [result])
        if not (kept := only_where(own.table, conditions)).head().is_empty():
            found.append(replace(own, table=kept, settings=replace(own.settings, where=roles.settings.where)))
    return found
