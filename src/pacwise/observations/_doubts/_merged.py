"""The sign that several classes were given one code, so that confusing them counts as right."""

import itertools
from collections.abc import Iterator
from shlex import quote

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.tables import as_text, words

_MOST_COLUMNS, _FEWEST, _ROWS_OF_A_CLASS = 20, 10, 5


def merged_classes(roles: Roles) -> Iterator[Doubt]:
    """Two columns hold finer classes than the label and the prediction, and only one of three or more has several.

    Coarser classes that were meant have several each, or set one class against the rest.
    """
    if not roles.settings.prediction or len(roles.few_values.get(str(roles.label), ())) < 3:
        return
    label, model, rows = str(roles.label), roles.results[0], roles.glance
    if roles.table.try_numbers(rows[label]) is None:
        return  # a class with a name, such as 'wildlife', says what it is meant to hold
    others = [name for name in roles.examined[:_MOST_COLUMNS] if _ROWS_OF_A_CLASS * rows[name].n_unique() < rows.height]
    truths = [name for name in others if _splits_one_class(rows, name, label)]
    answers = [name for name in others if truths and _splits_one_class(rows, name, model)]
    for truth, answer in ((one, other) for one, other in itertools.product(truths, answers) if one != other):
        if (effects := Effects.of(roles, [truth, answer], sample=glance)) is None:
            return
        fine, given = (as_text(effects.rows[name]) for name in (truth, answer))
        spellings = {text: words(text) for text in pl.concat([fine, given]).drop_nulls().unique()}
        differs = (fine.replace(spellings) != given.replace(spellings)).fill_null(False).to_numpy()
        hidden = int((differs & (effects.losses == 0)).sum())
        if hidden >= max(_FEWEST, effects.losses.sum() / 2):
            text = (
                f"{counted(hidden, 'row')} count as right although {listed([answer])} is not {listed([truth])}, since "
                f"one value of {listed([label])} stands for several classes. If those are mistakes, give --label "
                f"{quote(truth)} --prediction {quote(answer)}."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _splits_one_class(rows: pl.DataFrame, fine: str, coarse: str) -> bool:
    pairs = rows[[fine, coarse]].drop_nulls().unique()
    return pairs[fine].is_unique().all() and (pairs[coarse].unique_counts() > 1).sum() == 1
