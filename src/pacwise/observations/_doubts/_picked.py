"""Signs that the model was picked from many by its results on these very rows."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.bounds import Floats
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._behind_marks import behind_marks
from pacwise.observations._doubts._chance import agree_beyond_chance
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._inner_tables import before_joining
from pacwise.observations._doubts._nested import nests_of, of_nested_fields, unexamined_fields
from pacwise.observations._doubts._roles import FEW_VALUES, MOST_RESULTS, Roles
from pacwise.observations._doubts._statistics import rank_correlation
from pacwise.observations._doubts._sweeps import BEYOND_LUCK, best_of_the_runs
from pacwise.observations._doubts._vocabulary import is_model_like
from pacwise.observations._rows._views import stored
from pacwise.tables import as_text, words

_MANY_MODELS = 5
_OF_UNORDERED_RUNS = re.compile(r"(^|_)(trial|seed|run|prompt|config|variant|candidate)_?\d")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class _Choice:
    """The best of so many was taken. `seen` is the evidence, in words."""

    tried: int
    seen: str


def picked_by_result(roles: Roles, others: Sequence[str], paid_for: float | None, models: int = 1) -> Iterator[Doubt]:
    """The one model in `roles` is the best of those that --where drops, or is or repeats the best of `others`.

    `paid_for` is the number of models that the claim allows for, or None if the command has no --candidates. Each of
    the `models` in the table, and each of the `others`, has all the checkpoints, so the numbers multiply.
    """
    runs = filter(None, map(best_of_the_runs, before_joining(roles) or [roles]))
    of_rows = [
        _Choice(tried, f"--where keeps the value of {listed(columns)} that does best on these rows, of {tried:,}")
        for columns, tried in runs
    ]
    of_rows += _sheets_of_runs(roles)
    of_columns = sorted(_copies_of_the_best(roles, others), key=lambda choice: choice.tried)[-1:]
    choices = [*of_rows, *of_columns]
    tried = math.prod(choice.tried for choice in choices)
    columns = models + sum(choice.tried - 1 for choice in of_columns)
    due = columns * math.prod(choice.tried for choice in of_rows)
    if tried >= _MANY_MODELS and due > (paid_for or 1):
        cure = "use new rows" if paid_for is None else f"give --candidates {due}"
        seen = " ".join(f"{choice.seen}." for choice in choices)
        yield Doubt(assumption="fixed-models", text=f"{seen} If it was picked for that, {cure}.")


def _sheets_of_runs(roles: Roles) -> Iterator[_Choice]:
    """A sheet such as 'run5' beside 'run0' to 'run11'. The others are not read, so it may be the best."""
    own, *others = stored(roles.table).sheets or [""]
    series = [name for name in others if _NUMBER.sub("0", name) == _NUMBER.sub("0", own)]
    is_earlier_version = series and is_model_like(own) and _numbers_in(own) < max(map(_numbers_in, series))
    if series and (
        _OF_UNORDERED_RUNS.search(words(own)) or (is_earlier_version and re.search("v|[a-z]{2}", words(own)))
    ):
        tried = len(series) + 1
        yield _Choice(tried, f"The sheet {listed([own])} may be the best of {tried:,} with names like it")


def _copies_of_the_best(roles: Roles, others: Sequence[str]) -> Iterator[_Choice]:
    """Among the `others` that were left out, or among nested fields."""
    may_have_runs = len(others) >= _MANY_MODELS or nests_of(roles)
    yield from _best_of_its_series(roles, others)
    for own in (roles, *(behind_marks(roles) if may_have_runs else ())):
        yield from _copy_among(own, [name for name in others if name not in (own.label, *own.results)])
        for _, fields in of_nested_fields(own):
            yield from _copy_among(fields, _like_the_results(fields), unexamined_fields(own))


def _best_of_its_series(roles: Roles, others: Sequence[str]) -> Iterator[_Choice]:
    """Such as 'trial_20' beside 'trial_0' to 'trial_29'. The last epoch may be the best as a matter of course."""
    (model,), columns = roles.results, roles.table.head().columns
    series = [name for name in others if name in columns and _NUMBER.sub("0", name) == _NUMBER.sub("0", model)]
    if len(series) < _MANY_MODELS - 1:
        return
    if max(map(_numbers_in, series)) < _numbers_in(model) and not _OF_UNORDERED_RUNS.search(words(model)):
        return
    parts = (series[start : start + MOST_RESULTS] for start in range(0, len(series), MOST_RESULTS))
    rivals = filter(None, (Effects.of(replace(roles, results=part), []) for part in parts))
    next_best = min((each.losses.sum() for each in rivals), default=0)
    # A model's first guess is ahead of its second beyond any luck.
    own = Effects.of(roles, []) if next_best else None
    if own and 0 <= next_best - own.losses.sum() <= BEYOND_LUCK * math.sqrt(next_best):
        tried = len(series) + 1
        yield _Choice(tried, f"{listed([model])} does best on these rows, of {tried:,} columns with names like it")


def _numbers_in(name: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(name)]


def _copy_among(roles: Roles, others: Sequence[str], unexamined: int = 0) -> Iterator[_Choice]:
    """So many more columns were `unexamined`, and may have been tried too."""
    (model,), head = roles.results, roles.table.head()
    others = [name for name in others if name in head.columns]
    if len(others) < 2 or model not in head.columns:
        return
    copies = [name for name in others if as_text(head[name]).equals(as_text(head[model]))]
    rest = [name for name in others if name not in copies]
    if not (copies and rest):
        return
    own, best = Effects.of(roles, []), Effects.of(replace(roles, results=rest), [])
    if own and best and own.losses.sum() <= best.losses.sum():
        seen = f"{listed([model])} repeats {listed(copies[:1])}, the best of {len(others):,} columns on these rows"
        yield _Choice(len(others) + unexamined, seen)


def scores_beside(roles: Roles) -> list[str]:
    """The columns of numbers that rise and fall with the one score in `roles` and on its scale, as other runs do.

    Their number is what a choice must pay for, so those that the glance at a wide table lacks count too: by their
    first rows, or for being named like the others.
    """
    found = _scores_among(roles, roles.glance, roles.examined)
    if not (rest := [name for name in roles.unused if name not in roles.glance]):
        return found
    series = {_NUMBER.sub("0", name) for name in (*roles.results, *found)}
    alike = set(_scores_among(roles, roles.table.head(), rest) if found else ())  # an embedding has none
    return [*found, *(name for name in rest if name in alike or _NUMBER.sub("0", name) in series)]


def _scores_among(roles: Roles, rows: pl.DataFrame, columns: Sequence[str]) -> list[str]:
    numbers = {name: roles.table.try_numbers(rows[name]) for name in (*roles.results, *columns)}
    varied = {name: own for name, own in numbers.items() if own is not None and np.unique(own).size > FEW_VALUES}
    if (scores := varied.pop(roles.results[0], None)) is None:
        return []
    alike = [
        name for name, own in varied.items() if _share_a_scale(scores, own) and rank_correlation(scores, own) > 0.25
    ]
    # The scores for other classes, such as 'insult' beside 'toxicity', follow the label far less closely than runs do.
    labels = as_text(rows[str(roles.label)]).rank("dense").cast(pl.Float64).to_numpy()
    least = 0.9 * abs(rank_correlation(labels, scores))
    return [name for name in alike if _is_named_as_a_run(name) or abs(rank_correlation(labels, varied[name])) >= least]


def _is_named_as_a_run(column: str) -> bool:
    return is_model_like(column) or names.is_model(column) or bool(re.search(r"\d", column))


def _share_a_scale(scores: Floats, others: Floats) -> bool:
    ends, other_ends = (np.quantile(own[np.isfinite(own)], [0.02, 0.98]) for own in (scores, others))
    return bool(np.abs(ends - other_ends).max() < np.ptp(ends) / 4)


def _like_the_results(roles: Roles) -> list[str]:
    if roles.are_scores:
        return scores_beside(roles)
    results = as_text(roles.glance[roles.results[0]])
    others = (cells for name in roles.examined if 2 * (cells := as_text(roles.glance[name])).count() > cells.len())
    return [cells.name for cells in others if agree_beyond_chance(results, cells)]
