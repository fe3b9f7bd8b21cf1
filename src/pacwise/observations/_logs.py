"""What the scores in an evaluation log mean."""

from collections.abc import Sequence
from dataclasses import replace
from shlex import quote
from typing import Literal

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.bounds import GRID, checked_range
from pacwise.certificate import Doubt
from pacwise.observations._outcomes import Predictions
from pacwise.observations._readers import chosen_columns
from pacwise.observations._rows._views import stored
from pacwise.observations._tally._tally import FINE, Keys, tally_losses
from pacwise.tables import LogTable, Table

_Kind = Literal["correct", "loss", "reward"]
_KINDS: tuple[_Kind, ...] = ("correct", "loss", "reward")


def log_of(table: Table) -> LogTable:
    log = stored(table)
    assert isinstance(log, LogTable)
    return log


def read_scores(table: Table, keys: Keys, options: Reading) -> Predictions:
    """The scores that the options name, or else the main ones. Naming a score says which way it points."""
    log, notes = log_of(table), list[str]()
    if (ends := options.get("loss_range")) is not None and checked_range(ends) != (0, 1):
        raise InputError(f"The scores of {log.name} lie between 0 and 1. Leave out --range.")
    kind = next((kind for kind in _KINDS if options.get(kind) is not None), None)
    if kind is None:
        kind, models = _main_scores(log, notes)
        doubts = _unknown_directions(log, models)
    else:
        models, doubts = _named_scores(log, _checks.texts(options[kind]), kind), []
    for column in models:
        # Whatever it measures, the column of a score holds 1 minus what is tallied.
        log.orient(column, kind != "loss", complement=kind != "correct")
    tally = tally_losses(table, keys, models, (0.0, 1.0))
    cell, measures = pl.col("cell").fill_null(0), _measures(log, models)
    losses = tally.cells.with_columns(cell=2 * GRID - cell, steps=cell % 2 * pl.col("count") * FINE - pl.col("steps"))
    rivals = [name for name, score in log.scores.items() if score.measure in measures or _is_like(log, name, kind)]
    return Predictions(
        table=table,
        kind=kind,
        models=tuple(models),
        keys=keys,
        rows=tally.rows,
        losses=losses,
        binary=tuple(log.scores[model].binary and kind == "correct" for model in models),
        others=[column for column in rivals if column not in models],
        doubts=[*doubts, *_split_clusters(log, keys)],
        notes=notes,
    )


def _is_like(log: LogTable, column: str, kind: _Kind) -> bool:
    """Whether this is a main score, and could point the way that `kind` says."""
    return not log.scores[column].on_request and not _points_otherwise(log, column, kind)


def _points_otherwise(log: LogTable, column: str, kind: _Kind) -> bool:
    return log.scores[column].higher_is_better == (kind == "loss")


def _measures(log: LogTable, columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(log.scores[column].measure for column in columns))


def _main_scores(log: LogTable, notes: list[str]) -> tuple[_Kind, list[str]]:
    """One certificate is about accuracies or about losses, and accuracies come first."""
    main = [column for column, score in log.scores.items() if not score.on_request]
    if not main:
        raise InputError(
            f"{log.name} has no usual measure. Name one with --correct, or with --loss if lower is better: "
            f"{listed(_measures(log, list(log.scores)), 30)}."
        )
    lower = [column for column in main if log.scores[column].higher_is_better is False]
    if lower == main:
        notes.append(f"Lower is better for {listed(_measures(log, lower))}, so the bound is on a loss.")
        return "loss", main
    if lower:
        notes.append(f"Left out {listed(_measures(log, lower))}, for which lower is better. Name it with --loss.")
    return "correct", [column for column in main if column not in lower]


def _named_scores(log: LogTable, asked: Sequence[str], kind: _Kind) -> list[str]:
    """A name is a column, a measure or a model, in that order."""
    wanted = []
    for text in asked:
        measures = [name for name, score in log.scores.items() if text in _spellings(score.measure)]
        models = [name for name, score in log.scores.items() if score.model == text and _is_like(log, name, kind)]
        wanted += [text] if text in log.scores else measures or models or [text]
    chosen = chosen_columns(log, wanted, [name for name in log.scores if _is_like(log, name, kind)], f"--{kind}")
    for column in chosen:
        if column not in log.scores:
            raise InputError(f"{listed([column])} is not a score. The scores are {listed(log.scores, 30)}.")
        if _points_otherwise(log, column, kind):
            better, flag = ("Higher", "--correct") if kind == "loss" else ("Lower", "--loss")
            raise InputError(f"{better} is better for {listed(_measures(log, [column]))}. Name it with {flag}.")
    return chosen


def _spellings(measure: str) -> list[str]:
    """A measure may be named as the columns of lighteval's details and of promptfoo's CSV name it."""
    return [measure, f"metric.{measure}", "Status" if measure == "success" else f"Metric: {measure}"]


def _unknown_directions(log: LogTable, columns: Sequence[str]) -> list[Doubt]:
    unknown = _measures(log, [column for column in columns if log.scores[column].higher_is_better is None])
    return [
        Doubt(
            assumption="true-labels",
            text=f"{log.name} does not say which way {listed([measure])} points. If higher is better, give "
            f"--correct {quote(measure)}; if lower is, give --loss {quote(measure)}.",
        )
        for measure in unknown
    ]


def for_comparison(found: Predictions, rivals: Sequence[str]) -> Predictions:
    """Even without a gate a comparison names a winner, so it never guesses which way its measure points."""
    log = log_of(found.table)
    for doubt in _unknown_directions(log, rivals) if found.asked is None else ():
        raise InputError(doubt.text)
    unused = _unknown_directions(log, found.models)
    return replace(found, doubts=[doubt for doubt in found.doubts if doubt not in unused])


def with_declared_cluster(table: Table, keys: dict[str, str], notes: list[str], *, can_cluster: bool) -> dict[str, str]:
    if not table.scores or "cluster" in keys or not (declared := log_of(table).clusters):
        return keys
    if not can_cluster:
        raise InputError(f"The questions of {table.name} come in clusters ({listed(declared)}). Use `pacwise certify`.")
    if len(declared) > 1:
        raise InputError(f"{table.name} declares the clusters {listed(declared)}. Name the widest with --cluster.")
    notes.append(f"The task declares {listed(declared)} as its clusters, so each is one observation.")
    return keys | {"cluster": table.find(declared[0])}


def _split_clusters(log: LogTable, keys: Keys) -> list[Doubt]:
    doubts = []
    for declared in log.clusters if "cluster" in keys else ():
        pairs = log.collect([log.find(declared), keys["cluster"]]).unique()
        if pairs[declared].is_duplicated().any():
            cure = f"Give --cluster {quote(declared)}."
            text = f"--cluster {quote(keys['cluster'])} splits the clusters that the task declares. {cure}"
            doubts.append(Doubt(assumption="independent-rows", text=text))
    return doubts


def whole_scores_as_marks(found: Predictions) -> Predictions:
    """Scores that are all 0 or 1, as counts of mistakes.

    This looks at the values, so it is only for a bound that is the same either way, as Gaffke's and the binomial are.
    """
    if not found.table.scores or found.kind != "correct" or log_of(found.table).is_read_as_released:
        return found
    partial = set(found.losses.filter(~pl.col("cell").is_in([0, 2 * GRID]))["column"])
    binary = tuple(position not in partial for position in range(len(found.models)))
    repeats = found.repeats and whole_scores_as_marks(found.repeats)
    return replace(found, binary=binary, apart=list(map(whole_scores_as_marks, found.apart)), repeats=repeats)


def rivals_in_logs(predictions: Predictions, models: Sequence[str] | None) -> tuple[list[str], list[str]]:
    """A name is a score's column or a log's model. Models are compared on a measure that all of them have."""
    scores = {column: predictions.table.scores[column] for column in predictions.models}
    if len({score.model for score in scores.values()}) == 1:
        # One model's measures, such as two ways of extracting its answers, are compared only if they are named.
        by_measure = {score.measure: column for column, score in scores.items()}
        models = [by_measure.get(name, name) for name in models or ()]
    if models and all(name in scores for name in models):
        mixed = len({scores[name].measure for name in models}) > 1
        return list(models), [f"{listed(models)} are different measures."] if mixed else []
    columns: dict[str, dict[str, str]] = {}
    for column, score in scores.items():
        columns.setdefault(score.model, {})[score.measure] = column
    names = list(models or columns)
    for name in names:
        if name not in columns:
            raise InputError(
                f"The logs have no model {listed([name])}. The models are {listed(columns, 30)}, and their scores "
                f"{listed(scores, 30)}."
            )
    shared = [measure for measure in columns[names[0]] if all(measure in columns[name] for name in names)]
    if not shared:
        raise InputError(
            f"{listed(names)} have no measure in common. Name two of the scores with --models: {listed(scores, 30)}."
        )
    shared.sort(key=lambda measure: scores[columns[names[0]][measure]].higher_is_better is None)
    note = f"Compared on {listed(shared[:1])}. --correct chooses another measure: {listed(shared[1:])}."
    return [columns[name][shared[0]] for name in names], [note] if len(shared) > 1 else []
