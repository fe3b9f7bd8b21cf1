"""Each model's own columns of a joined table, under their first names, to raise the doubts that they would alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from pacwise.observations._columns._names import is_mark, is_model, is_score
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import stored
from pacwise.tables import FrameTable


def own_rows(roles: Roles) -> Iterator[tuple[str, Roles]]:
    """The models that have more columns of their own than results and scores, each with a table of those."""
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
            table = FrameTable(rows, roles.table.name)
            table.decimal_comma = roles.table.decimal_comma
            alike = [name for column, name in names.items() if column in roles.alike]
            settings = replace(roles.settings, where=None, id=None, model_column=None)
            yield model, replace(roles, table=table, settings=settings, results=own_results, alike=alike, taken=())
