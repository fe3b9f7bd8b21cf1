"""Drawing the rows to label from a file."""

import os
import shlex
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._files import StrPath, refuse_overwriting
from pacwise._keywords import spelled_out
from pacwise._printing import as_argument, counted, listed
from pacwise._result import Result, plain
from pacwise._seeds import seed_of
from pacwise.certificate import SourceFile
from pacwise.observations import Classes, predicted_classes
from pacwise.planning._sample import _strata
from pacwise.planning._sample._columns import Columns, stratum_column
from pacwise.planning._sample._draw import draw
from pacwise.planning._sample._options import SampleOptions
from pacwise.planning._sample._strata import Stratum
from pacwise.tables import Table, open_table, table_format, write_table


@dataclass(frozen=True, kw_only=True)
class Sample(Result):
    """Rows drawn at random, without replacement.

    Attributes:
        rows: The rows, as a Polars frame, in the order drawn. They are not part of the JSON.
        n: How many there are.
        population: How many rows they were drawn from.
        seed: What repeats the draw.
        label: The column to fill in.
        out: Where they were written, if anywhere.
        command: The command to run once they are labelled.
        strata: How the rows were spread, with a judge, strata or two models that disagree.
        allows_new_examples: Whether that command makes a claim about new examples once --population is left out.
        files: The files that they came from.
        notes: What was added, skipped or worth a second look.
    """

    rows: pl.DataFrame = field(repr=False, compare=False)
    n: int
    population: int
    seed: int
    label: str
    out: str | None
    command: str
    strata: tuple[Stratum, ...] = ()
    allows_new_examples: bool = True
    files: tuple[SourceFile, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def _view_name(self) -> str:
        return "sample"

    def to_dict(self) -> dict[str, Any]:
        return {item.name: plain(getattr(self, item.name)) for item in fields(self) if item.name != "rows"}


@spelled_out
def sample(
    source: object, n: int, *, out: StrPath | None = None, progress: bool = False, **options: Unpack[SampleOptions]
) -> Sample:
    """Draw n rows to label, keeping only them in memory.

    The draw depends on the seed and the rows' positions and strata alone. Without strata, a larger n starts with the
    same rows.

    Args:
        source: A file, several, or a data frame.
        n: How many rows to draw.
        out: A .csv, .tsv, .xlsx, .parquet or .jsonl file to write them to. Labels in it are never replaced by blanks.
        progress: Show a progress bar.

    >>> drawn = sample({"prediction": ["cat", "dog"] * 500}, 59)
    >>> drawn.rows.shape, drawn.command
    ((59, 2), 'pacwise certify FILE --label label --prediction prediction --population 1000')
    """
    n, seed = _checks.whole("n", n, least=1), seed_of(options.get("seed"))
    suffix = None if out is None else table_format(out)[0]
    match = options.get("match")
    if options.get("verbatim") and suffix not in ("", ".csv", ".tsv", ".txt"):
        raise InputError("verbatim applies only when the rows are written as CSV or TSV. Leave it out.")
    if options.get("classes") is not None and suffix != ".xlsx":
        raise InputError("--classes fills the drop-down of a workbook. Write to an .xlsx file, or leave it out.")
    table = open_table(source, sheet=options.get("sheet"), progress=progress)
    if table.scores:
        raise InputError(f"{table.name} is an evaluation log, so it needs no labels. Give it to `pacwise certify`.")
    refuse_overwriting(out, *(file.path for file in table.sources))
    columns = Columns.of(table, options)
    if columns.disagree:
        predicted_classes(table, columns.models, match)  # refuses spellings that may be two classes
    classes = Classes([], match=match, decimal_comma=table.decimal_comma)
    rows, population, strata = _drawn(table, columns, classes, n, seed)
    notes = [*table.notes, *_notes(table, rows, columns)]
    if strata and options.get("sheet") is not None:
        notes.append("--pool takes no sheet. Save this one as a file of its own, and give that as POOL.")
    if columns.to_fill not in table.columns:
        rows = rows.with_columns(pl.Series(columns.to_fill, [None] * n, dtype=pl.String))
    saved = None if out is None or os.fspath(out) == "-" else os.fspath(out)
    if saved is not None:
        _refuse_losing_labels(saved, rows, columns.to_fill)
    if out is not None:
        form = columns.form(table, options.get("classes"), match) if suffix == ".xlsx" else None
        write_table(table.typed(rows), out, verbatim=options.get("verbatim", False), form=form)
        if hidden := [name for name in rows.columns if form and name in form.hidden]:
            notes.append(
                f"Hid {listed(hidden, 10)} from the labeller. Hide any other column that gives the answer away."
            )
    flags = [*columns.flags, *(["--match", match] if match else [])]
    if strata:
        flags += [word for name in _pool_names(source, table, options.get("sheet")) for word in ("--pool", name)]
    flags += ["--population", str(population)]
    command = ["pacwise", "compare" if columns.disagree else "certify", as_argument(saved or "FILE"), *flags]
    return Sample(
        rows=rows,
        n=n,
        population=population,
        seed=seed,
        label=columns.to_fill,
        out=saved,
        command=shlex.join(command),
        strata=strata,
        allows_new_examples=columns.strata is None,
        files=table.files,
        notes=tuple(notes),
    )


def _drawn(
    table: Table, columns: Columns, classes: Classes, n: int, seed: int
) -> tuple[pl.DataFrame, int, tuple[Stratum, ...]]:
    """The rows, the size of the pool, and its strata if it has any."""
    if (splitter := _strata.splitter_for(table, columns, classes)) is None:
        rows, population = draw(((batch, np.zeros(batch.height, np.intp)) for batch in table.batches()), [n], seed)
        _refuse_small_pool(table, population, n)
        return rows, population, ()
    sizes = _strata.sizes_of(table, splitter, most=max(n, 2))
    _refuse_small_pool(table, sum(sizes.values()), n)
    strata = _strata.spread(sizes, columns, n)
    return _strata.draw_strata(table, splitter, strata, seed, stratum_column(table)), sum(sizes.values()), strata


def _refuse_small_pool(table: Table, population: int, n: int) -> None:
    if population < n:
        raise InputError(f"{table.name} has only {counted(population, 'row')}, fewer than {n:,}. Lower n.")


def _notes(table: Table, rows: pl.DataFrame, columns: Columns) -> list[str]:
    notes, name = [], listed([columns.to_fill])
    if columns.to_fill not in table.columns:
        notes.append(f"Added the empty column {name}.")
    elif filled := _filled(rows, columns.to_fill):
        truths, flag = ("checked marks", "--correct") if columns.is_marked else ("true labels", "--label")
        notes.append(
            f"{name} is already filled in on {counted(filled, 'row')}. If it does not hold {truths}, name a new "
            f"column with {flag}."
        )
    if not columns.models and not columns.is_marked:
        notes.append("`certify` will look for the predictions by itself. To name them, give --prediction.")
    return notes


def _refuse_losing_labels(path: str, rows: pl.DataFrame, label: str) -> None:
    if (filled := _filled(rows, label)) < rows.height and (done := _labels_in(path, label)) > filled:
        raise InputError(
            f"{path} already has {listed([label])} filled in on {counted(done, 'row')}, which would be lost. "
            "Choose another name, or delete it first."
        )


def _filled(rows: pl.DataFrame, label: str) -> int:
    cells = rows[label]
    return int((cells.str.strip_chars() != "" if cells.dtype == pl.String else cells.is_not_null()).sum())


def _labels_in(path: str, label: str) -> int:
    """How many rows someone has labelled in a sample that was drawn earlier."""
    if not Path(path).is_file():
        return 0
    try:
        table = open_table(Path(path))
        column = table.find(label)
        return _filled(table.collect([column]), column)
    except InputError:  # no such sample
        return 0


def _pool_names(source: object, table: Table, sheet: str | None) -> list[str]:
    """What to give to --pool, or a placeholder where the pool cannot be read again."""
    if sheet is not None or not table.sources or not all(file.path.is_file() for file in table.sources):
        return ["POOL"]
    given: Any = source if isinstance(source, list | tuple) else [source]
    return [as_argument(os.fspath(name)) for name in given]
