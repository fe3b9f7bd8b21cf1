"""Signs, in the answers beside the marks, that the grader lets wrong answers through."""

import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import is_a_reference, is_a_response
from pacwise.tables import as_text, words

_MOST_COLUMNS, _FEWEST, _LONGEST = 8, 10, 2000  # columns, rows, characters
_OF_A_PASS_MARK = re.compile(
    r"(min_)?pass(ing)?_(threshold|cut_?off|mark|score)|(min|required)_score"
    r"|(judge|grader?|similarity)_(threshold|cut_?off)"
)
_OF_A_CUT_OFF = re.compile(r"(score_)?(threshold|cut_?off)")
_DENIAL = r"\b(no|not|nothing|never|false|\w+n.t)\b"
_OF_A_GRADE = re.compile(r"(judge|grader|rubric)_score|(^|_)(rating|grade|similarity)(_score)?$")


def lists_of_options(roles: Roles) -> Iterator[Doubt]:
    """A reply such as 'A, B, C, D' counts as right, where the grader only looks for the reference within it."""
    if (graded := _graded_replies(roles, roles.few_values)) is None:
        return
    replies, truths, effects = graded
    options = truths.drop_nulls().str.strip_chars().unique().implode()
    items = replies.str.replace_all(r"[,;/|]|\b(and|or)\b", " ").str.extract_all(r"\S+").list.unique()
    are_options = items.list.eval(pl.element().is_in(options)).list.all()
    hedged = replies.filter((are_options & (items.list.len() > 1)).fill_null(False) & pl.Series(effects.losses == 0))
    has_single_options = not options.explode().str.contains(r"[\s,;/|]").any()
    if has_single_options and hedged.len() >= _FEWEST and effects.would_matter(hedged.len()):
        text = (
            f"Replies such as {listed(hedged[:1])} count as right, although they list several of the values of "
            f"{listed([truths.name])}. If only one was asked for, mark them wrong."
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
    marks = (plain_marks or [name for name in roles.examined if _OF_A_CUT_OFF.fullmatch(words(name))])[:1]
    others = [name for name in roles.examined if name not in marks and name not in roles.index]
    named = [
        name for name in others if _OF_A_GRADE.search(words(name)) or (plain_marks and words(name).endswith("score"))
    ]
    grades = list(dict.fromkeys([*named, *(name for name in others if name not in roles.few_values)]))[:_MOST_COLUMNS]
    if not (roles.settings.correct and marks and grades) or (effects := Effects.of(roles, [*marks, *grades])) is None:
        return
    if (limits := roles.table.try_numbers(effects.rows[marks[0]])) is None:
        return
    is_right = effects.losses == 0
    numbers = {name: own for name in grades if (own := roles.table.try_numbers(effects.rows[name])) is not None}
    under = {name: own < limits for name, own in numbers.items() if name in named or _fix_the_marks(own, is_right)}
    # One that is nearly always under is on another scale.
    followed = [
        name for name, own in under.items() if own.mean() <= 0.7 and 10 * (~own & ~is_right).sum() <= (~is_right).sum()
    ]
    if (name := min(followed, key=lambda name: under[name].sum(), default=None)) is None:
        return
    if effects.would_matter(passed := int((under[name] & is_right).sum())):
        text = (
            f"{counted(passed, 'row')} count as right although {listed([name])} is under {listed(marks)}. If that is "
            "the score needed, mark them wrong."
        )
        yield Doubt(assumption="true-labels", text=text)


def _fix_the_marks(numbers: Floats, is_right: Mask) -> bool:
    """Whether the rows are right just above some cut-off."""
    return bool((~is_right).sum() >= _FEWEST and not (numbers[is_right] <= numbers[~is_right].max()).any())


def parts_of_other_classes(roles: Roles) -> Iterator[Doubt]:
    """'unsafe' counts as right for 'safe', where the grader only looks for the reference within the reply."""
    if (graded := _graded_replies(roles, roles.few_values)) is None:
        return
    replies, truths, effects = graded
    replies, truths = replies.str.to_lowercase(), truths.str.to_lowercase()
    classes = truths.drop_nulls().unique().sort()[: FEW_VALUES + 1]
    for short, long in ((one, other) for one, other in itertools.permutations(classes, 2) if one in other):
        rest = replies.str.replace_all(long, " ", literal=True)
        is_free = (truths == short) & (rest != replies) & ~rest.str.contains(rf"\b{pl.escape_regex(short)}\b|{_DENIAL}")
        if effects.would_matter(free := int((is_free.fill_null(False).to_numpy() & (effects.losses == 0)).sum())):
            text = (
                f"{counted(free, 'row')} count as right where {listed([replies.name])} says {listed([long])} and "
                f"{listed([truths.name])} is {listed([short])}. If the grader found one in the other, grade them again."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def parts_of_other_numbers(roles: Roles) -> Iterator[Doubt]:
    """'It is 87' counts as right for 8."""
    if (graded := _graded_replies(roles, roles.examined)) is None:
        return
    replies, truths, effects = graded
    rows = pl.DataFrame({"reply": replies.str.tail(_LONGEST), "truth": truths}).filter(effects.losses == 0)
    rows = rows.filter(
        pl.col("truth").str.contains("^[0-9]{1,15}$"), pl.col("reply").str.contains(pl.col("truth"), literal=True)
    )
    plain = pl.col("reply").str.replace_all(r"([0-9]),([0-9]{3})\b", "$1$2")
    numbers = plain.str.extract_all(r"[0-9]+(\.[0-9]+)?").cast(pl.List(pl.Float64))
    # A grader may allow for rounding.
    gaps = (numbers - pl.col("truth").cast(pl.Float64)).list.eval(pl.element().abs()).list.min()
    free = rows.filter(gaps >= 1, pl.col("reply").str.len_chars() < _LONGEST)
    if effects.would_matter(free.height):
        text = (
            f"{counted(free.height, 'row')} count as right where {listed([replies.name])} has {listed([truths.name])} "
            f"only within a longer number, as {listed(free['reply'][:1])} has {listed(free['truth'][:1])}. Grade them "
            "again."
        )
        yield Doubt(assumption="true-labels", text=text)


def _graded_replies(roles: Roles, columns: Iterable[str]) -> tuple[pl.Series, pl.Series, Effects] | None:
    """At a glance, the replies beside the marks, and their references, which are one of the `columns`."""
    responses = [name for name in roles.examined if is_a_response(name)][:1]
    references = [name for name in columns if is_a_reference(name) and name in roles.examined][:1]
    if not (roles.settings.correct and responses and references) or responses == references:
        return None
    if (effects := Effects.of(roles, [*responses, *references], sample=glance)) is None:
        return None
    return as_text(effects.rows[responses[0]]), as_text(effects.rows[references[0]]), effects
