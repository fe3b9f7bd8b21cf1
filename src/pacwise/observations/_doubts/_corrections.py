"""The sign that the labels are the model's own answers, and that a column of any name holds what they should be."""

import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._guesses import is_mostly_empty, is_named_for_corrections
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._labels import Classes
from pacwise.tables import as_text, words

_FEWEST = 5
_OF_A_SECOND_CLASS = re.compile(r"(^|_)(second(ary)?|alt(ernat(e|ive))?|runner|also|other|extra|additional|top)|2")


def unmerged_corrections(roles: Roles) -> Iterator[Doubt]:
    """A second-best class differs from the label too, but the model is not flawless beside it."""
    if roles.label is None:
        return
    rows = roles.glance
    unnamed = [name for name in roles.examined if not is_named_for_corrections(name)]  # see `other_labels`
    sparse = [name for name in unnamed if is_mostly_empty(rows[name])]
    columns = [name for name in sparse if _corrections(roles, rows[roles.label], rows[name]) >= _FEWEST]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        found = _corrections(roles, effects.rows[roles.label], effects.rows[column])
        times = 20 if _OF_A_SECOND_CLASS.search(words(column)) else 3
        if found >= max(_FEWEST, times * effects.losses.sum()):
            text = (
                f"The model seldom differs from {listed([roles.label])}, yet {listed([column])} gives another "
                f"class in {counted(found, 'row')}. If those are corrections, merge them into the labels."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _corrections(roles: Roles, labels: pl.Series, cells: pl.Series) -> int:
    """How many cells give another class than the label, if that is what nearly all the filled ones do."""
    spellings = as_text(labels).drop_nulls().unique().to_list()
    classes = Classes(spellings, match=roles.settings.match, decimal_comma=roles.table.decimal_comma)
    known, given = classes.keys_of(labels), classes.keys_of(cells)
    differing = given.filter(given.is_in(list(classes.names)) & (given != known))
    is_a_tick = differing.n_unique() == 1 and roles.is_flag(cells.name)
    return 0 if is_a_tick or differing.len() < 0.9 * given.count() else differing.len()
