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
from pacwise.observations._doubts._roles import FALSE, TRUE, Roles, has_words
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import (
    NO_MISTAKE_YET,
    OF_LABELLING,
    holds_complaints,
    is_an_advice,
    is_person_like,
)
from pacwise.observations._labels import ABSENT
from pacwise.observations._rows._views import Values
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
_OF_A_WINDOW = re.compile(r"^(?!context)(.+_)?(window|horizon|maturity|follow_?up)(_|$)")
_OF_AN_AGE = re.compile(r"(^|_)(age|since|elapsed|tenure|observed|hours|days|weeks|months)(_|$)")
_FEWEST_MENDED, _FEWEST_WAITING = 10, 30
_WAITING = {"pending", "todo", "to_do", "waiting", "queued", "not_started"}
_UNREVIEWED = re.compile(r"(un|not_)(reviewed|checked)|pre_?(filled|labell?ed|annotated)|(pending|awaiting)_review")
_OF_BEING_REVIEWED = re.compile(
    r"((is|was|human|label)_)*(reviewed|labell?ed|matured?)|(human|label)_(checked|verified|confirmed)"
    r"|has_(label|outcome)|(is_)?(label|outcome|target|truth)_(is_)?(observed|known|final|matured?|available|resolved)"
)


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
            return


def pending_labels(roles: Roles) -> Iterator[Doubt]:
    """Counted rows still wait for their review: most rows, and none is wrong; or many, all with one label."""
    states = {name: values for name in roles.examined if (values := _states_of_waiting(roles, name))}
    if not states or (effects := Effects.of(roles, list(states))) is None:
        return
    cure = "empty those labels" if roles.label else "or their marks are a default, mark them afresh"
    for column, values in states.items():
        is_waiting = has_words(effects.rows[column], values).to_numpy()
        if is_waiting.sum() >= max(_FEWEST_WAITING, is_waiting.size / 2) and not effects.losses[is_waiting].any():
            seen = "No row that waits for its review is wrong" if effects.losses.any() else NO_MISTAKE_YET
            text = (
                f"{seen}, and {listed([column])} says that most rows have not been reviewed. If their "
                f"labels were copied from the model, {cure}."
            )
        elif roles.label is not None and (default := _default_label(as_text(effects.rows[roles.label]), is_waiting)):
            text = (
                f"The rows that {listed([column])} calls not reviewed all have the label {listed([default])}. If that "
                "is only a default, empty those labels."
            )
        else:
            continue
        yield Doubt(assumption="true-labels", text=text)
        return


def unripe_labels(roles: Roles) -> Iterator[Doubt]:
    """All the rows that are younger than a constant such as 'outcome_window_days' have one label."""
    rows = roles.glance
    windows = [name for name in roles.examined if _OF_A_WINDOW.search(words(name)) and roles.is_constant(name)][:1]
    if roles.label is None or not windows or (window := roles.constant_number(windows[0])) is None:
        return
    is_labelled = as_text(rows[roles.label]).is_not_null().to_numpy()
    labels = as_text(rows[roles.label]).filter(is_labelled)
    for column in (name for name in roles.examined if _OF_AN_AGE.search(words(name)) and name not in windows):
        ages = roles.table.try_numbers(rows[column])
        if ages is not None and (default := _default_label(labels, (ages < window)[is_labelled])):
            text = (
                f"The rows in which {listed([column])} is under {listed(windows)} all have the label "
                f"{listed([default])}. If their outcome is not known yet, empty those labels."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def wait_for_their_marks(roles: Roles, states: pl.Series, marks: pl.Series) -> Mask:
    """The rows with no mark, in a state such as 'awaiting_review'. A bare 'pending' may be a call that hangs."""
    texts, may_be_empty = as_text(states), Values.of(roles.settings.unlabelled).holds("")
    spelled = {text: words(text) for text in texts.drop_nulls().unique()}
    waiting = [
        text for text, own in spelled.items() if _UNREVIEWED.fullmatch(own) or (may_be_empty and own in _WAITING)
    ]
    is_waiting = texts.is_in(waiting).fill_null(False) & as_text(marks).is_null()
    return np.asarray(is_waiting.to_numpy() & (roles.label is None))


def _default_label(labels: pl.Series, is_waiting: Mask) -> str | None:
    """The one label of the rows that wait, unless other labels are too rare elsewhere to be missed there."""
    own, others = labels.filter(is_waiting), labels.filter(~is_waiting)
    if own.len() < _FEWEST_WAITING or own.n_unique() > 1:
        return None
    return str(own[0]) if own.len() * (others != own[0]).sum() >= MISTAKES_DUE * max(others.len(), 1) else None


def _states_of_waiting(roles: Roles, column: str) -> set[str]:
    values = roles.few_values.get(column, set())
    if _OF_BEING_REVIEWED.fullmatch(words(column)) and roles.is_flag(column):
        return values & {*FALSE, "false"}
    is_about_review = OF_LABELLING.search(words(column)) and not is_an_advice(column)
    return {value for value in values if _UNREVIEWED.fullmatch(value) or (is_about_review and value in _WAITING)}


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
    is_empty = as_text(effects.rows[column]).is_null().to_numpy()
    if not (_OF_REVIEW.search(words(column)) or lacks_due_mistakes(roles, effects, is_empty)):
        return None
    cure = "empty those labels" if roles.label else "mark them afresh, or remove the rows if they hold no example"
    return _doubt(f"Where {listed([column])} is empty", contrast, cure)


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
