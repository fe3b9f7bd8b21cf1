"""Signs, in the answers beside the marks, that the grader lets wrong answers through."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import is_a_reference, is_a_response
from pacwise.tables import as_text, words

_MOST_COLUMNS, _FEWEST = 8, 10
_OF_A_PASS_MARK = re.compile(
    r"((pass(ing)?|judge|score|grade)_)?(threshold|cut_?off)|pass(ing)?_(mark|score)|min_score"
)
_OF_A_GRADE = re.compile(r"(^|_)(score|rating|grade|similarity)$")


def lists_of_options(roles: Roles) -> Iterator[Doubt]:
    """A reply such as 'A, B, C, D' counts as right, where the grader only looks for the reference within it."""
    responses = [name for name in roles.examined if is_a_response(name)][:1]
    references = [name for name in roles.examined if is_a_reference(name) and name in roles.few_values][:1]
    if not (roles.settings.correct and responses and references) or responses == references:
        return
    if (effects := Effects.of(roles, [*responses, *references], sample=glance)) is None:
        return
    options = as_text(effects.rows[references[0]]).drop_nulls().str.strip_chars().unique().implode()
    replies = as_text(effects.rows[responses[0]])
    items = replies.str.replace_all(r"[,;/|]|\b(and|or)\b", " ").str.extract_all(r"\S+").list.unique()
    are_options = items.list.eval(pl.element().is_in(options)).list.all()
    hedged = replies.filter((are_options & (items.list.len() > 1)).fill_null(False) & pl.Series(effects.losses == 0))
    has_single_options = not options.explode().str.contains(r"[\s,;/|]").any()
    if has_single_options and hedged.len() >= _FEWEST and effects.would_matter(hedged.len()):
        text = (
            f"Replies such as {listed(hedged[:1])} count as right, although they list several of the values of "
            f"{listed(references)}. If only one was asked for, mark them wrong."
        )
        yield Doubt(assumption="true-labels", text=text)


def one_sided_tolerance(roles: Roles) -> Iterator[Doubt]:
    """Two numbers agree in most right rows. Of their differences, large ones pass on one side and fail on the other."""
    if not roles.settings.correct or len(roles.results) > 1:
        return
    many = (name for name in roles.examined if name not in roles.few_values)
    columns = [name for name in many if roles.table.try_numbers(roles.glance[name]) is not None][:_MOST_COLUMNS]
    if len(columns) < 2 or (effects := Effects.of(roles, columns, sample=glance)) is None:
        return
    is_wrong = effects.losses > 0
    numbers = {name: roles.table.numbers(effects.rows[name]).clip(-1e100, 1e100) for name in columns}
    for one, other in itertools.combinations(columns, 2):
        gaps = np.nan_to_num(numbers[one] - numbers[other])
        failed = gaps[is_wrong & (gaps != 0)]
        if (gaps == 0).mean() < 0.5 or failed.size < max(_FEWEST, 0.8 * is_wrong.sum()):
            continue
        if (failed > 0).any() == (failed < 0).any():
            continue
        passed = int((gaps * np.sign(failed[0]) <= -np.abs(failed).min()).sum())
        if passed >= _FEWEST and effects.would_matter(passed):
            text = (
                f"A row is wrong only where {listed([one])} is {'above' if failed[0] > 0 else 'below'} "
                f"{listed([other])}, and {counted(passed, 'row')} that are as far off the other way count as right. "
                "If the check lacks an absolute value, grade them again."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def below_the_pass_mark(roles: Roles) -> Iterator[Doubt]:
    """Rows count as right although a grader's score is under a column such as 'pass_threshold'."""
    marks = [name for name in roles.examined if _OF_A_PASS_MARK.fullmatch(words(name))][:1]
    grades = [name for name in roles.examined if _OF_A_GRADE.search(words(name)) and name not in marks][:_MOST_COLUMNS]
    if not (roles.settings.correct and marks and grades) or (effects := Effects.of(roles, [*marks, *grades])) is None:
        return
    limits, is_right = roles.table.try_numbers(effects.rows[marks[0]]), effects.losses == 0
    numbers = {name: roles.table.try_numbers(effects.rows[name]) for name in grades}
    under = {name: own < limits for name, own in numbers.items() if own is not None and limits is not None}
    # The marks are about the score that they follow best. One that is nearly always under is on another scale.
    name = min(under, key=lambda name: np.count_nonzero(under[name] == is_right), default=None)
    if name is None or under[name].mean() > 0.7 or 10 * (~under[name] & ~is_right).sum() > (~is_right).sum():
        return
    if effects.would_matter(passed := int((under[name] & is_right).sum())):
        text = (
            f"{counted(passed, 'row')} count as right although {listed([name])} is under {listed(marks)}. If that is "
            "the score needed, mark them wrong."
        )
        yield Doubt(assumption="true-labels", text=text)


def parts_of_other_classes(roles: Roles) -> Iterator[Doubt]:
    """'unsafe' counts as right for 'safe', where the grader only looks for the reference within the reply."""
    responses = [name for name in roles.examined if is_a_response(name)][:1]
    references = [name for name in roles.examined if is_a_reference(name) and name in roles.few_values][:1]
    if not (roles.settings.correct and responses and references) or responses == references:
        return
    if (effects := Effects.of(roles, [*responses, *references], sample=glance)) is None:
        return
    replies, truths = (as_text(effects.rows[name]).str.to_lowercase() for name in (*responses, *references))
    classes = truths.drop_nulls().unique().sort()[: FEW_VALUES + 1]
    for short, long in ((one, other) for one, other in itertools.permutations(classes, 2) if one in other):
        rest = replies.str.replace_all(long, " ", literal=True)
        is_free = (truths == short) & (rest != replies) & ~rest.str.contains(rf"\b{pl.escape_regex(short)}\b")
        if effects.would_matter(free := int((is_free.fill_null(False).to_numpy() & (effects.losses == 0)).sum())):
            text = (
                f"{counted(free, 'row')} count as right where {listed(responses)} says {listed([long])} and "
                f"{listed(references)} is {listed([short])}. If the grader found one in the other, grade them again."
            )
            yield Doubt(assumption="true-labels", text=text)
            return
