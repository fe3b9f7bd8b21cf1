"""The sign of training rows that needs no name: most rows share a value, and the model never errs on them."""

import re
from collections.abc import Iterator

import numpy as np

from pacwise._printing import counted, listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._agreements import flags_of_disagreement
from pacwise.observations._doubts._effects import MANY_DUE, Effects, lacks_due_mistakes
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import (
    holds_complaints,
    is_an_advice,
    tells_of_a_trait,
    tells_of_difficulty,
)
from pacwise.tables import as_text

_MOST_PARTS = 3  # training, validation and test
_A_LEVEL = re.compile(r"(.+_)?(easy|simple|trivial|hard|difficult|high|low|confident|certain|sure)(_.+)?")


def memorised_rows(roles: Roles, said: str) -> Iterator[Doubt]:
    """Rows with a few mistakes cannot be told from an easy kind of example, such as photographs by day.

    `said` is the text of the doubts so far. A column that they name is not doubted again.
    """
    columns = [name for name in roles.examined if listed([name]) not in said and _may_be_a_split(roles, name)]
    if roles.may_be_training_rows or not columns or (first := Effects.of(roles, columns, sample=glance)) is None:
        return
    # Most columns are cleared at a glance, by one mistake beside each of their values.
    wrong = first.rows.filter(first.losses > 0)
    columns = [name for name in columns if wrong[name].n_unique() < first.rows[name].n_unique()]
    of_models = flags_of_disagreement(roles) if columns else {}  # `unchecked_agreements` sees to those
    columns = [name for name in columns if name not in of_models]
    scores = [name for name in (*roles.results, *roles.examined) if tells_of_difficulty(name)]
    if not columns or (effects := Effects.of(roles, [*columns, *scores])) is None:
        return
    for column in columns:
        if (contrast := effects.contrast(column)) is None or contrast.other_rate >= 0.5:
            continue  # where most of the other rows are wrong, the column is a remark on the mistakes
        part = (as_text(effects.rows[column]).fill_null("") == contrast.easy).to_numpy()
        is_most = part.mean() >= 0.5 and part.sum() * contrast.other_rate >= MANY_DUE
        if not (is_most and lacks_due_mistakes(roles, effects, part)):
            continue
        if not any(_divides(roles, effects, name, part) for name in scores):
            text = (
                f"Where {listed([column])} is {listed([contrast.easy])}, there is no mistake in "
                f"{counted(int(part.sum()), 'row')}, yet {percent(contrast.other_rate)} of the others are wrong. If "
                f"the model was trained on those rows, keep the others with {contrast.keeping_the_others(column)}."
            )
            yield Doubt(assumption="held-out", text=text)
            return


def _may_be_a_split(roles: Roles, column: str) -> bool:
    """A column of very few values, unless it is known to say what an example is like, or how hard it is."""
    values = roles.few_values.get(column, set())
    if not 0 < len(values) <= _MOST_PARTS or column in roles.alike or any(map(_A_LEVEL.fullmatch, values)):
        return False
    is_a_trait = tells_of_a_trait(column) or tells_of_difficulty(column)
    is_a_result = names.is_mark(column) or names.counts_tests_that("passed", column) or holds_complaints(column)
    return not (is_a_trait or is_a_result or is_an_advice(column))


def _divides(roles: Roles, effects: Effects, score: str, part: Mask) -> bool:
    """Whether the part is just the rows beyond some cut-off of a score."""
    if (numbers := roles.table.try_numbers(effects.rows[score])) is None:
        return False
    inside, outside = (numbers[own & np.isfinite(numbers)] for own in (part, ~part))
    if not (inside.size and outside.size):
        return False
    # A chance is surest at both ends, so the others may also lie between the part's rows.
    return bool(np.unique(outside).size > 2 and not ((outside.min() < inside) & (inside < outside.max())).any())
