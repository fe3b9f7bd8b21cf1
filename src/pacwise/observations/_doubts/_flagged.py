"""Signs that a table holds only the rows that the model flagged, without the positives that it missed."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.metrics import FALSE_NEGATIVE_RATE, PRECISION
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._nested import of_nested_fields
from pacwise.observations._doubts._roles import TRUE, Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._views import Values
from pacwise.tables import as_text, words

_OF_A_CUTOFF = re.compile(r"(.+_)?(threshold|cut_?off)")
_OF_AN_ALERT = re.compile(r"((is|was)_)?(alert(ed)?|flagged|triggered|blocked)")
_OF_A_QUEUE = re.compile(r"(^|_)(flagged|alert(s|ed)?|blocked|triggered|detections|hits|queue|escalated)(_|$)")
_OF_MISSES = {"recall", FALSE_NEGATIVE_RATE.name, "f1", "fbeta", "jaccard", "cost"}
_FEWEST_ROWS, _FEWEST_FALSE = 50, 5


def only_flagged_rows(roles: Roles, metrics: Collection[str], *, are_scores: bool) -> Iterator[Doubt]:
    """`are_scores` says whether the results are scores, or else predictions."""
    if roles.label is None or set(metrics) <= {PRECISION.name}:
        return
    of_all_rows = None if are_scores else _no_row_was_cleared(roles, metrics)
    if not are_scores and roles.table.head()[roles.results[0]].n_unique() > 1:
        # The rows that another model flagged are no sample either.
        if (rival := next((name for name in roles.results if _always_flags(roles, name)), None)) is None:
            return
        # Beside a baseline that always says yes, a confidence in one of two classes begins at a half anyway.
        confidences = [
            name for name in names.named(roles.unused, {"confidence"}) if not _favours_yes(roles, name, rival)
        ]
        roles = replace(roles, results=[rival], taken=[*roles.taken, *roles.results, *confidences])
    for own in (roles, *(own for _, own in of_nested_fields(roles))):
        columns = [own.results[0], *(name for name in own.unused if _may_show_it(name))]
        if seen := _evidence(own, spread_rows(own.table, columns), are_scores) or of_all_rows:
            text = (
                f"{seen}, so these may be only the rows that the model flagged, without the positives that it missed. "
                "Those prove precision alone. For anything else, label a sample of all the rows."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _no_row_was_cleared(roles: Roles, metrics: Collection[str]) -> str | None:
    """A model that flags every row, negatives too, has no misses.

    Where most rows are negative and no name speaks of alerts, it is taken for one that always says yes.
    """
    model = roles.results[0]
    if roles.label is None or _OF_MISSES.isdisjoint(metrics) or not _always_flags(roles, model):
        return None
    labels, answers = map(roles.new_classes().keys_of, spread_rows(roles.table, [roles.label, model])[:, :2])
    rows, false_alarms = labels.count(), (labels != answers).sum()
    if rows < _FEWEST_ROWS or answers.n_unique() > 1 or false_alarms < _FEWEST_FALSE:
        return None
    titles = [*(file.path.stem for file in roles.table.sources), str(roles.settings.sheet)]
    is_named = any(_OF_A_QUEUE.search(words(title)) for title in titles)
    return f"{listed([model])} flags every row" if is_named or false_alarms < 0.4 * rows else None


def _always_flags(roles: Roles, model: str) -> bool:
    """A baseline that always guesses the commonest class does not."""
    first = roles.table.head()[model]
    if first.n_unique() > 1:
        return False
    value = as_text(first)[0] or ""
    return loose_key(value) in TRUE or (bool(value) and Values.of(roles.settings.positive).holds(value))


def _favours_yes(roles: Roles, column: str, rival: str) -> bool:
    """Whether it is far higher in the positives that a model missed than in true negatives, as no confidence is."""
    assert roles.label is not None
    rows = spread_rows(roles.table, [column, rival, roles.label, roles.results[0]]).drop_nulls([column, roles.label])
    if (numbers := roles.table.try_numbers(rows[column])) is None:
        return False
    yes = Values.of(as_text(roles.table.head()[rival])[0])
    is_positive, says_yes = (yes.found_in(rows[name]).to_numpy() for name in (roles.label, roles.results[0]))
    missed, negatives = numbers[is_positive & ~says_yes], numbers[~is_positive & ~says_yes]
    if not (missed.size and negatives.size):
        return False
    return bool(missed.mean() - negatives.mean() > 3 * numbers.std() * np.sqrt(1 / missed.size + 1 / negatives.size))


def _may_show_it(column: str) -> bool:
    return names.is_score(column) or any(name.fullmatch(words(column)) for name in (_OF_A_CUTOFF, _OF_AN_ALERT))


def _evidence(roles: Roles, rows: pl.DataFrame, are_scores: bool) -> str | None:
    if rows.height < _FEWEST_ROWS or not (are_scores or rows[roles.results[0]].n_unique() == 1):
        return None
    beside = [name for name in roles.unused if _may_show_it(name)]
    constant = {name: as_text(rows[name])[0] or "" for name in beside if rows[name].n_unique() == 1}
    for name, value in constant.items():
        if _OF_AN_ALERT.fullmatch(words(name)) and loose_key(value) in TRUE:
            return f"{listed([name])} is {listed([value])} in every row"
    stated = (roles.table.try_numbers(rows[name][:1]) for name in constant if _OF_A_CUTOFF.fullmatch(words(name)))
    cutoffs = [number[0] for number in stated if number is not None]
    cutoffs += [] if roles.settings.cutoff is None else [roles.settings.cutoff]
    for column in roles.results[:1] if are_scores else filter(names.is_score, beside):
        if (numbers := roles.table.try_numbers(rows[column])) is None or not (np.abs(numbers) < 1e30).all():
            continue
        low, middle, high = np.quantile(numbers, [0, 0.5, 1])
        for cutoff in [*cutoffs, *([0.5] if 0.9 < high <= 1 else [])]:
            if 0 < cutoff <= low < cutoff + (middle - cutoff) / 10:
                return f"{listed([column])} begins right at {cutoff:g}"
    return None
