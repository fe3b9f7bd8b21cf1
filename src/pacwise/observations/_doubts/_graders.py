"""Signs, in the answers beside the marks, that the grader lets wrong answers through."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import is_a_reference, is_a_response
from pacwise.tables import as_text, words

_MOST_COLUMNS, _FEWEST = 8, 10
_OF_A_PASS_MARK = re.compile(
    r"(min_)?pass(ing)?_(threshold|cut_?off|mark|score)|(min|required)_score|(judge|grader?|similarity)_threshold"
)
_OF_A_GRADE = re.compile(r"(judge|grader|rubric)_score|(^|_)(rating|grade|similarity)(_score)?$")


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
    """Rows count as right although a grader's score is under a column such as 'pass_threshold'.

    A bare 'threshold' beside a bare 'score' is more likely a classifier's own cut-off.
    """
    plain_marks = [name for name in roles.examined if _OF_A_PASS_MARK.fullmatch(words(name))]
    marks = (plain_marks or names.named(roles.examined, {"threshold", "cutoff"}))[:1]
    others = [name for name in roles.examined if name not in marks]
    named = [name for name in others if _OF_A_GRADE.search(words(name)) or (plain_marks and words(name) == "score")]
    grades = [*named, *(name for name in others if name not in named and not names.is_score(name))][:_MOST_COLUMNS]
    if not (roles.settings.correct and marks and grades) or (effects := Effects.of(roles, [*marks, *grades])) is None:
        return
    limits, is_right = roles.table.try_numbers(effects.rows[marks[0]]), effects.losses == 0
    mistakes = int((~is_right).sum())
    # Under any other name, only enough mistakes can show that the marks follow a number.
    numbers = {
        name: roles.table.try_numbers(effects.rows[name]) for name in grades if name in named or mistakes >= _FEWEST
    }
    under = {name: own < limits for name, own in numbers.items() if own is not None and limits is not None}
    # One that is nearly always under is on another scale.
    followed = [name for name, own in under.items() if own.mean() <= 0.7 and 10 * (~own & ~is_right).sum() <= mistakes]
    if (name := min(followed, key=lambda name: under[name].sum(), default=None)) is None:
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
