"""Signs that some rows agree with the model because nobody checked them, or because a person had mended its answer."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed, percent
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._agreements import flags_of_disagreement
from pacwise.observations._doubts._blanks import blank_numbers, with_blank_numbers
from pacwise.observations._doubts._effects import MISTAKES_DUE, Contrast, Effects, lacks_due_mistakes
from pacwise.observations._doubts._retries import counts_tries, doubt_of_tries, tried_again
from pacwise.observations._doubts._roles import TRUE, Roles, has_words
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import (
    OF_LABELLING,
    holds_complaints,
    holds_remarks,
    is_a_machine,
    is_an_advice,
    is_model_family,
    is_person_like,
)
from pacwise.observations._labels import ABSENT
from pacwise.tables import as_text, words

_OF_REVIEW = re.compile(f"{OF_LABELLING.pattern}|updated|edited|modified|corrected|overrid")
_OF_EFFORT = re.compile(
    f"(?=.*({_OF_REVIEW.pattern}))"
    r"((n|num)_|.*(time|duration|_(ms|s|secs?|seconds|minutes|count)$))|lead_time|(time|seconds)_(spent|on_task)|dwell"
)
_OF_DISSENT = re.compile(r"disagree|dissent")
_OF_PROGRESS = re.compile(r"(.+_)?(status|state|stage|queue|resolution|disposition)")
_OF_MENDING = re.compile(
    r"overrid|overrul|(human|manual(ly)?|agent|operator)_(edit|correct|fix)|(edited|corrected|fixed)_by"
)
_OF_OVERRULERS = re.compile(r"(.+_)?(overridden|overruled|override)_(by|user|reason|at)")
_OF_AUTHORS = re.compile(
    r"(pred|prediction|answer|output|decision|score)_(source|origin|author)|(predicted|answered|decided)_by"
)
_OF_A_TESTER = re.compile(r"tester|(tested|checked|reviewed|graded)_by")
_OF_NOBODY = re.compile(r"|n_?a|nan|none|null|nobody|default|pending|to_?do|tb[ad]|(un|not_)(assigned|tested|known)")
_OF_TIMES = re.compile(r"(date_)?(created|inserted)(_|$)"), re.compile(r"(last_|date_)?(updated|modified|edited)(_|$)")
_FEWEST_MENDED = 10


def unchecked_rows(roles: Roles, said: str) -> Iterator[Doubt]:
    """`said` is the text of the doubts so far. A column that they name is not doubted again."""
    columns = [name for name in roles.examined if listed([name]) not in said and not names.is_mark(name)]
    sparse = [name for name in columns if as_text(roles.glance[name]).has_nulls() and not holds_complaints(name)]
    efforts = [name for name in columns if _is_an_effort(roles, name)]
    blank = [name for name in with_blank_numbers(roles) if name in columns and name not in efforts]
    mending = {name: values for name in columns if (values := _values_of_mending(roles, name))}
    steps = [name for name in columns if _may_be_a_step(roles, name)]
    of_models = flags_of_disagreement(roles) if steps else {}  # `unchecked_agreements` sees to those
    steps = [name for name in steps if name not in of_models]
    if (sparse or steps) and (first := Effects.of(roles, [*sparse, *steps], sample=glance)):
        # Most columns are cleared at a glance.
        wrong = first.rows.filter(pl.Series(first.losses > 0))
        sparse = [name for name in sparse if _OF_REVIEW.search(words(name)) or not as_text(wrong[name]).has_nulls()]
        steps = [name for name in steps if not roles.is_flag(name) or as_text(wrong[name]).drop_nulls().n_unique() < 2]
    wanted = list(dict.fromkeys([*sparse, *mending, *steps, *efforts, *blank]))
    if not wanted or (effects := Effects.of(roles, wanted)) is None:
        return
    for column in wanted:
        doubt = (
            (_of_mended_answers(column, mending[column], effects) if column in mending else None)
            or (_of_empty_cells(roles, column, effects) if column in sparse else None)
            or (_of_step(roles, column, effects) if column in steps else None)
            or (_of_no_effort(roles, column, effects) if column in efforts else None)
            or (_of_blank_numbers(roles, column, effects) if column in blank else None)
        )
        if doubt:
            yield doubt


def untouched_rows(roles: Roles) -> Iterator[Doubt]:
    """No mistake where 'updated_at' is still 'created_at'. Were most updates corrections, that would be no sign."""
    created, updated = ([name for name in roles.examined if pattern.match(words(name))][:1] for pattern in _OF_TIMES)
    if not (created and updated and roles.label) or (effects := Effects.of(roles, [*created, *updated])) is None:
        return
    is_untouched = as_text(effects.rows[created[0]]).eq_missing(as_text(effects.rows[updated[0]]))
    if contrast := _if_flawless(roles, effects, is_untouched.to_numpy()):
        yield _doubt(f"Where {listed(updated)} equals {listed(created)}", contrast, "label a random sample")


def _may_be_a_step(roles: Roles, column: str) -> bool:
    """A status or a count of tries; or beside labels, any flag. Beside marks, a flag may name the easy questions."""
    if column not in roles.few_values or is_an_advice(column):
        return False
    is_named = _OF_PROGRESS.fullmatch(words(column)) or counts_tries(column)
    return bool(is_named) or (roles.label is not None and roles.is_flag(column))


def _of_empty_cells(roles: Roles, column: str, effects: Effects) -> Doubt | None:
    contrast = effects.contrast(column, only_if_empty=True)
    # Where most of the filled cells stand beside a mistake, they are remarks on the mistakes.
    if contrast is None or contrast.easy or not contrast.is_all_but_flawless or contrast.other_rate >= 0.5:
        return None
    if contrast.other_rate >= 0.2 and holds_remarks(column) and _each_mark_names_its_tester(roles):
        return None
    is_empty = as_text(effects.rows[column]).is_null().to_numpy()
    if not (_OF_REVIEW.search(words(column)) or lacks_due_mistakes(roles, effects, is_empty)):
        return None
    cure = (
        "empty those labels. If the model failed there, empty its answers"
        if roles.label
        else "mark them afresh. If the model failed there, empty their results; remove only rows that hold no example"
    )
    return _doubt(f"Where {listed([column])} is empty", contrast, cure)


def _each_mark_names_its_tester(roles: Roles) -> bool:
    """One of several people. An 'annotator' may only have been assigned, and given labels that were filled in."""
    columns = (name for name in roles.few_values if roles.label is None and _OF_A_TESTER.fullmatch(words(name)))
    return any(
        len(testers := roles.few_values[name]) > 1
        and not as_text(roles.glance[name]).has_nulls()
        and not any(is_a_machine(each) or is_model_family(each) or _OF_NOBODY.fullmatch(each) for each in testers)
        for name in columns
    )


def _is_an_effort(roles: Roles, column: str) -> bool:
    """A number such as 'review_seconds' or 'n_annotators'."""
    if not _OF_EFFORT.match(words(column)) or roles.is_flag(column) or _OF_DISSENT.search(words(column)):
        return False
    return not is_an_advice(column) and roles.table.try_numbers(roles.glance[column].drop_nulls()) is not None


def _of_no_effort(roles: Roles, column: str, effects: Effects) -> Doubt | None:
    if (numbers := roles.table.try_numbers(effects.rows[column])) is None:
        return None
    for limit in (0, *_limit_of_haste(numbers, effects)):
        if contrast := _if_flawless(roles, effects, numbers <= limit):
            return _of_small_numbers(roles, column, limit, contrast)
    return None


def _of_blank_numbers(roles: Roles, column: str, effects: Effects) -> Doubt | None:
    """Under any name, such as the tokens that a judge wrote."""
    is_blank = blank_numbers(roles, effects.rows[column]) & as_text(effects.rows[column]).is_not_null().to_numpy()
    contrast = _if_flawless(roles, effects, is_blank)
    if contrast is None or _fade_out(roles.table.numbers(effects.rows[column]), effects, contrast):
        return None
    return _of_small_numbers(roles, column, 0, contrast)


def _if_flawless(roles: Roles, effects: Effects, part: Mask) -> Contrast | None:
    contrast = effects.contrast_of_part(pl.Series(part))
    return contrast if contrast and contrast.other_rate < 0.5 and lacks_due_mistakes(roles, effects, part) else None


def _of_small_numbers(roles: Roles, column: str, limit: float, contrast: Contrast) -> Doubt:
    cure = "empty those labels" if roles.label else "mark them afresh"
    return _doubt(f"Where {listed([column])} is not above {limit:g}", contrast, cure)


def _fade_out(numbers: Floats, effects: Effects, contrast: Contrast) -> bool:
    """Whether fractions have ever fewer mistakes towards 0, as a word error rate has."""
    usual = numbers[(numbers > 0) & np.isfinite(numbers)]
    if (numbers < 0).any() or (usual == np.floor(usual)).all():
        return False
    is_small = (numbers > 0) & (numbers <= np.quantile(usual, 0.2))
    return bool(3 * effects.losses[is_small].mean() < contrast.other_rate)


def _limit_of_haste(numbers: Floats, effects: Effects) -> Iterator[float]:
    """Easy rows are quickly labelled too. These are far quicker than any mistake, and hardly any row lies between."""
    if (of_mistakes := numbers[(effects.losses > 0) & (np.abs(numbers) < 2**53)]).size < MISTAKES_DUE:
        return
    limit = float(f"{np.median(of_mistakes) / 10:.2g}")
    hasty, between = (numbers <= limit).sum(), ((numbers > limit) & (numbers <= 2 * limit)).sum()
    if 20 * between < hasty:
        yield limit


def _of_step(roles: Roles, column: str, effects: Effects) -> Doubt | None:
    if counts_tries(column) and (doubt := doubt_of_tries(column, effects)):
        return doubt
    cells = as_text(effects.rows[column]).fill_null("")
    for contrast in effects.contrasts(column):
        if contrast.other_rate < 0.5 and lacks_due_mistakes(roles, effects, (cells == contrast.easy).to_numpy()):
            where = f"Where {listed([column])} is {listed([contrast.easy])}"
            if counts_tries(column):
                return tried_again(f"{where}, no row is wrong")
            return _doubt(where, contrast, contrast.cure_for_unchecked(column))
    return None


def _doubt(where: str, contrast: Contrast, cure: str) -> Doubt:
    return Doubt(
        assumption="true-labels",
        text=f"{where}, {percent(contrast.easy_rate)} of the rows are wrong, and elsewhere "
        f"{percent(contrast.other_rate)}. If nobody checked those rows and their labels were copied from the model, "
        f"{cure}.",
    )


def _values_of_mending(roles: Roles, column: str) -> set[str]:
    """The values, as words, by which a column says that a person gave the answer."""
    values = roles.few_values.get(column, set())
    if roles.is_flag(column):
        return {*TRUE, "true"} if _OF_MENDING.search(words(column)) else set()
    names_authors = _OF_AUTHORS.fullmatch(words(column))
    found = {value for value in values if _OF_MENDING.search(value) or (names_authors and is_person_like(value))}
    if _OF_OVERRULERS.fullmatch(words(column)):
        found = values - {"", "model", "nobody", *map(words, ABSENT)}
    return {value for value in found if not value.startswith(("no_", "not_"))}


def _of_mended_answers(column: str, values: set[str], effects: Effects) -> Doubt | None:
    """Where a person overruled the model, its own answer can hardly be right every time."""
    is_set = has_words(effects.rows[column], values)
    if (mended := int(is_set.sum())) < _FEWEST_MENDED or effects.losses[is_set.to_numpy()].mean() > 0.25:
        return None
    return Doubt(
        assumption="fixed-models",
        text=f"{listed([column])} says that a person overruled the model in {counted(mended, 'row')}, yet most of "
        "those count as right. If the results hold the person's answers there, put the model's own back.",
    )
