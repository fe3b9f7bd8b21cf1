"""From any source to the table whose rows count."""

import contextlib
from collections.abc import Mapping
from fnmatch import fnmatch

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.certificate import Settings, assumed_ids
from pacwise.observations._columns import _names as names
from pacwise.observations._columns._detection import holds_only_results
from pacwise.observations._rows._files import are_several_files, as_models, as_they_seem, outcome_columns
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._long_format import side_by_side_models
from pacwise.observations._rows._views import Values, conditions_of, no_row_meets, only_where, stored
from pacwise.observations._vectors import refuse_shuffled_indexes
from pacwise.tables import PartsTable, Table, open_table, words


def open_rows(source: object, options: Reading, progress: bool = False, *, comparing: bool = False) -> Table:
    """The rows that `--where` keeps, with a column for each model where there was a file or a row for each.

    A `Table` is returned as it is. One that lives in a query engine is counted there.
    """
    if isinstance(source, Table):
        return source
    if (files := options.get("files")) not in (None, "parts", "models"):
        raise InputError(f"files is 'parts' or 'models'; got {files!r}.")
    table = _opened(source, options.get("sheet"), progress)
    if isinstance(table, PartsTable) and table.odd_columns and not _may_be_models(table, options):
        _refuse_odd_conditions(table, options)
        table.refuse_odd_columns()
    _name_fields(table, options)
    _refuse_an_id_with_another_part(table, options)
    if options.get("label") is None and options.get("prediction") is None and holds_only_results(table):
        table.keep_empty_rows()
    conditions = conditions_of(options.get("where"), table, options.get("match"))
    if table.scores and (files == "parts" or options.get("model_column") is not None):
        raise InputError(
            f"{table.name} is an evaluation log, which names its models. Leave out --files and --model-column."
        )
    if options.get("model_column") is not None:
        if files == "models":
            raise InputError("--files models and --model-column both say which rows are whose. Give one of them.")
        models = side_by_side_models(_filtered(table, conditions), table, options)
        if (column := table.find(str(options.get("model_column")))) in conditions:
            models.notes.append(
                f"--where picks among the models in {listed([column])}. If the choice was made by looking at these "
                "rows, leave it out, or give the number of all the models as --candidates."
            )
        return models
    if isinstance(table, PartsTable) and are_several_files(table) and files != "parts":
        joined = (
            as_models(table, options, conditions)
            if files
            else as_they_seem(table, options, conditions, comparing=comparing)
        )
        if joined is not None:
            return joined
        table.refuse_odd_columns()
    elif files == "models" and len(table.sources) > 1 and not table.scores:
        raise InputError("The folders are named key=value, so the key is a column. Name it with --model-column.")
    return _filtered(table, conditions)


def _refuse_an_id_with_another_part(table: Table, options: Reading) -> None:
    if (named := options.get("id")) is None or table.scores:
        return
    others = outcome_columns(table, options) if options.get("model_column") is not None else []
    given = (text for name in (*names.RESULT_OPTIONS, "model_column") for text in _checks.texts(options.get(name)))
    if words(named) in {words(text) for text in (*others, *given)}:
        raise InputError(f"{listed([named])} cannot name the examples and tell of the models too. Give another --id.")


def row_settings(table: Table, options: Reading) -> Settings:
    """The options that say which rows count, as a certificate stores them."""
    where, unlabelled = options.get("where"), Values.of(options.get("unlabelled")).texts
    if isinstance(where, Mapping):
        where = [f"{name}={text}" for name, given in where.items() for text in Values.of(given).texts or [""]]
    joined, named = stored(table), options.get("id")
    return Settings(
        match=options.get("match"),
        sheet=options.get("sheet"),
        files=options.get("files"),
        id=joined.key
        if isinstance(joined, JoinedTable) and joined.key
        else None
        if named is None
        else table.find(named),
        model_column=options.get("model_column"),
        where=_checks.texts(where) or None,
        unlabelled=list(unlabelled) or None,
        assume=assumed_ids(options.get("assume")) or None,
    )


def _opened(source: object, sheet: str | None, progress: bool) -> Table:
    is_engine = type(source).__module__.partition(".")[0].lstrip("_") in ("duckdb", "pyspark")
    if sheet is None and (is_engine or isinstance(source, pl.LazyFrame)):
        # Importing these registers an engine's way to sample, to filter and to count.
        from pacwise.observations._doubts import _engine_samples  # noqa: F401
        from pacwise.observations._rows import _engine_views  # noqa: F401
        from pacwise.observations._tally import _engines  # noqa: F401
        from pacwise.tables import EngineTable

        return EngineTable(source)
    if isinstance(source, Mapping):
        refuse_shuffled_indexes(source)
    return open_table(source, sheet=sheet, progress=progress, may_differ=True)


def _may_be_models(table: PartsTable, options: Reading) -> bool:
    """Each model's file may have columns of its own, such as a time taken, as long as they play no part."""
    if not are_several_files(table) or options.get("files") == "parts" or options.get("model_column") is not None:
        return False
    named = [*_named_columns(options), *conditions_of(options.get("where"), table, options.get("match"))]
    shared = [name for name in table.columns if name not in table.odd_columns]
    return bool(set(outcome_columns(table, options)) & set(shared)) and not any(
        names.is_model(name)
        or names.is_mark(name)
        or names.usual_labels([name])
        or any(fnmatch(words(name), text.casefold()) or words(name) == words(text) for text in named)
        for name in table.odd_columns
    )


def _refuse_odd_conditions(table: PartsTable, options: Reading) -> None:
    conditions = conditions_of(options.get("where"), table, options.get("match"))
    if odd := [name for name in conditions if name in table.odd_columns]:
        raise InputError(
            f"--where names {listed(odd)}, which only some of the files have. Add it to the others, or leave out "
            "--where and take the unwanted rows out of every file."
        )


def _name_fields(table: Table, options: Reading) -> None:
    """A path into a nested cell becomes a column when it is named, which must happen before rows are joined."""
    for text in _named_columns(options):
        if "." in text and text not in table.columns:
            with contextlib.suppress(InputError):  # it is looked for again, and reported, when it is used
                table.select(text)


def _named_columns(options: Reading) -> list[str]:
    """The names and patterns by which the options give columns a part."""
    roles = (*names.RESULT_OPTIONS, "label", "id", "cluster", "by")
    return [text for option in roles for text in _checks.texts(options.get(option))]


def _filtered(table: Table, conditions: Mapping[str, Values]) -> Table:
    if not conditions:
        return table
    if (kept := only_where(table, conditions)).head().is_empty():
        raise no_row_meets(table, conditions)
    return kept
