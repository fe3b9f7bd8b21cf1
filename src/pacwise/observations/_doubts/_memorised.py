"""The sign of training rows that needs no name: most rows share a value, and the model hardly errs on them."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._agreements import flags_of_disagreement
from pacwise.observations._doubts._effects import MANY_DUE, Contrast, Effects, lacks_due_mistakes
from pacwise.observations._doubts._retries import doubt_of_tries
from pacwise.observations._doubts._roles import FEW_VALUES, TRUE, Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import (
    holds_complaints,
    holds_remarks,
    is_an_advice,
    tells_of_a_trait,
    tells_of_difficulty,
)
from pacwise.observations._labels import loose_key
from pacwise.tables import as_text, words

_MOST_PARTS = 3  # training, validation and test
_OF_A_SCOPE = re.compile("(^|_)in_(scope|domain|distribution)$")
_OF_A_KIND = re.compile("(^|_)(type|kind|format|class|genre|domain|layout)$")
_OF_BEING_RIGHT = re.compile("((final_)?(verdict|grade|result|judge?ment)_)?(correct|right|pass|passed)")
_A_LEVEL = re.compile(r"(.+_)?(easy|simple|trivial|hard|difficult|high|low|confident|certain|sure)(_.+)?")


def memorised_rows(roles: Roles, said: str) -> Iterator[Doubt]:
    """Rows with more mistakes cannot be told from an easy kind of example, such as photographs by day.

    `said` is the text of the doubts so far. A column that they name is not doubted again.
    """
    columns = [name for name in roles.examined if listed([name]) not in said and _may_be_a_split(roles, name)]
    if roles.may_be_training_rows or not columns or (first := Effects.of(roles, columns, sample=glance)) is None:
        return
    # Most columns are cleared at a glance, by the mistakes beside their commonest value.
    columns = [name for name in columns if _has_few_mistakes_in_most_rows(first, name)]
    of_models = flags_of_disagreement(roles) if columns else {}  # `unchecked_agreements` sees to those
    columns = [name for name in columns if name not in of_models]
    scores = [name for name in (*roles.results, *roles.examined) if tells_of_difficulty(name)]
    if not columns or (effects := Effects.of(roles, [*columns, *scores])) is None:
        return
    for column in columns:
        if (contrast := effects.contrast(column)) is None or contrast.other_rate >= 0.5:
            continue  # where most of the other rows are wrong, the column is a remark on the mistakes
        if not contrast.easy and holds_remarks(column):
            continue  # `unchecked_rows` judges those
        part = (as_text(effects.rows[column]).fill_null("") == contrast.easy).to_numpy()
        due = part.sum() * contrast.other_rate
        # A word says what kind of example a row is. A flag that is set may as well say what it was used for.
        strays = int(due / 20) if _is_set(roles, column, contrast.easy) else 0
        if not (part.mean() >= 0.5 and due >= MANY_DUE and lacks_due_mistakes(roles, effects, part, strays)):
            continue
        if not any(_divides(roles, effects, name, part) for name in scores):
            yield _doubt(roles, column, contrast, effects, part)


def _doubt(roles: Roles, column: str, contrast: Contrast, effects: Effects, part: Mask) -> Doubt:
    if contrast.easy == "1" and len(contrast.others) > 1 and (of_tries := doubt_of_tries(column, effects)):
        return of_tries
    if _OF_BEING_RIGHT.fullmatch(words(contrast.easy)):
        text = (
            f"Rows count as right although {listed([column])} is not {listed([contrast.easy])}. If that is the "
            "verdict, mark them wrong."
        )
        return Doubt(assumption="true-labels", text=text)
    wrong = int(np.count_nonzero(effects.losses[part]))
    seen = f"the model makes only {counted(wrong, 'mistake')}" if wrong else "there is no mistake"
    if not contrast.easy:
        text = (
            f"Where {listed([column])} is empty, {seen} in {counted(int(part.sum()), 'row')}. If those rows hold no "
            "example, as when a formula was filled down too far, or if the model was trained on them, remove them."
        )
        return Doubt(assumption="held-out", text=text)
    copied = " or their labels were copied from it," if len(roles.few_values[column]) > _MOST_PARTS else ""
    text = (
        f"Where {listed([column])} is {listed([contrast.easy])}, {seen} in {counted(int(part.sum()), 'row')}, yet "
        f"{percent(contrast.other_rate)} of the others are wrong. If the model was trained on those rows,{copied} "
        f"keep the others with {contrast.keeping_the_others(column)}."
    )
    return Doubt(assumption="held-out", text=text)


def _is_set(roles: Roles, column: str, value: str) -> bool:
    """Of a flag; or of a count such as 'epochs_seen', whose only other value is 0."""
    if roles.is_flag(column):
        return loose_key(value) in TRUE
    return loose_key(value).isdecimal() and roles.few_values[column] - {words(value)} in ({"0"}, {"0_0"})


def _has_few_mistakes_in_most_rows(effects: Effects, column: str) -> bool:
    rows = pl.DataFrame({"value": as_text(effects.rows[column]), "loss": effects.losses})
    parts = rows.group_by("value").agg(pl.len(), pl.mean("loss")).filter(3 * pl.col("len") > rows.height)
    return bool((3 * parts["loss"] <= effects.losses.mean()).any())


def _may_be_a_split(roles: Roles, column: str) -> bool:
    """A column of very few values, unless it is known to say what an example is like, or how hard it is."""
    values = roles.few_values.get(column, set())
    # Of many values, one may be an easy kind of question or a count of 0. Labels show whether it has several classes.
    is_a_kind = _OF_A_KIND.search(words(column)) or any(value[:1].isdecimal() for value in values)
    may_have_many = roles.label is not None and not is_a_kind
    if not 0 < len(values) <= (FEW_VALUES if may_have_many else _MOST_PARTS) or any(map(_A_LEVEL.fullmatch, values)):
        return False
    # Beside labels of 0 and 1, any flag looks like a model. Beside marks, nothing tells the two apart.
    if column in roles.alike and (roles.label is None or roles.is_a_rival(column)):
        return False
    is_a_trait = tells_of_a_trait(column) or tells_of_difficulty(column) or _OF_A_SCOPE.search(words(column))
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
