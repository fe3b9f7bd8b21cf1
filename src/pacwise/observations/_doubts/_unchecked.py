"""Signs that some rows agree with the model because nobody checked them, or because a person had mended its answer."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._printing import counted, listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._agreements import flags_of_disagreement
from pacwise.observations._doubts._effects import MISTAKES_DUE, Contrast, Effects, lacks_due_mistakes
from pacwise.observations._doubts._roles import FALSE, TRUE, Roles, has_words
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import (
    NO_MISTAKE_YET,
    OF_LABELLING,
    PADDING,
    is_a_response,
    is_an_advice,
    is_person_like,
)
from pacwise.observations._labels import ABSENT
from pacwise.tables import as_text, words

_OF_REVIEW = re.compile(f"{OF_LABELLING.pattern}|updated|edited|modified|corrected|overrid")
_OF_PROGRESS = re.compile(r"(.+_)?(status|state|stage|queue|resolution|disposition)")
_OF_TRIES = re.compile(r"(.+_)?(attempts?|retry|retries|try|tries)(_.+)?")
_OF_OTHER_TRIES = re.compile(r"log_?[io]n|sign_?in|password|payment|delivery|contact|http|network|connect")
_OF_A_FIRST_TRY = re.compile(r"(^|_)(first|initial|original|orig|draft)(_|$)")
_OF_REMARKS = re.compile(r"(judge|grader?|grading|eval)_(reason|explanation|rationale|comment|note|error)|^reason$")
_NOT_GRADED = r"(?i)default(ing|ed|s)? to (a )?(pass|true|correct|1)|(could not|failed to|unable to) (parse|grade)"
_OF_MENDING = re.compile(
    r"overrid|overrul|(human|manual(ly)?|agent|operator)_(edit|correct|fix)|(edited|corrected|fixed)_by"
)
_OF_OVERRULERS = re.compile(r"(.+_)?(overridden|overruled|override)_(by|user|reason|at)")
_OF_AUTHORS = re.compile(
    r"(pred|prediction|answer|output|decision|score)_(source|origin|author)|(predicted|answered|decided)_by"
)
_RETRIED = r"(?i)^\S+[-_#:./ ](re-?(try|tried|run|do)[-_]?\d*|(attempt|try)[-_]?[2-9])$"
_FEWEST_MENDED, _FEWEST_WAITING = 10, 30
_WAITING = {"pending", "todo", "to_do", "waiting", "queued", "not_started"}
_UNREVIEWED = re.compile(r"(un|not_)(reviewed|checked)|pre_?(filled|labell?ed|annotated)|(pending|awaiting)_review")
_OF_BEING_REVIEWED = re.compile(r"((is|was|human|label)_)*reviewed|(human|label)_(checked|verified|confirmed)")


def unchecked_rows(roles: Roles, said: str) -> Iterator[Doubt]:
    """`said` is the text of the doubts so far. A column that they name is not doubted again."""
    columns = [name for name in roles.examined if listed([name]) not in said and not names.is_mark(name)]
    sparse = [name for name in columns if as_text(roles.glance[name]).has_nulls()]
    mending = {name: values for name in columns if (values := _values_of_mending(roles, name))}
    steps = [name for name in columns if _may_be_a_step(roles, name)]
    of_models = flags_of_disagreement(roles) if steps else {}  # `unchecked_agreements` sees to those
    steps = [name for name in steps if name not in of_models]
    if (sparse or steps) and (first := Effects.of(roles, [*sparse, *steps], sample=glance)):
        # Most columns are cleared at a glance.
        wrong = first.rows.filter(pl.Series(first.losses > 0))
        sparse = [name for name in sparse if _OF_REVIEW.search(words(name)) or not as_text(wrong[name]).has_nulls()]
        steps = [name for name in steps if not roles.is_flag(name) or as_text(wrong[name]).drop_nulls().n_unique() < 2]
    wanted = list(dict.fromkeys([*sparse, *mending, *steps]))
    if not wanted or (effects := Effects.of(roles, wanted)) is None:
        return
    for column in wanted:
        doubt = (
            (_of_mended_answers(column, mending[column], effects) if column in mending else None)
            or (_of_empty_cells(roles, column, effects) if column in sparse else None)
            or (_of_step(roles, column, effects) if column in steps else None)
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


def failed_grading(roles: Roles) -> Iterator[Doubt]:
    """Marks that count as right beside a remark such as 'could not parse the verdict; defaulting to pass'."""
    remarks = [name for name in roles.unused if _OF_REMARKS.search(words(name))]
    if roles.label is not None or not remarks or (effects := Effects.of(roles, remarks)) is None:
        return
    for column in remarks:
        cells = as_text(effects.rows[column])
        free = cells.filter(cells.str.contains(_NOT_GRADED).fill_null(False) & pl.Series(effects.losses == 0))
        if free.len() >= max(3, effects.losses.sum() / 10):
            text = (
                f"Rows count as right although {listed([column])} says {listed([free[0]])}. If grading failed there, "
                "mark them wrong, or grade them again."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def empty_answers(roles: Roles) -> Iterator[Doubt]:
    """Marks that count as right although the model wrote nothing, as when a grader asks whether '' is in the answer."""
    responses = [name for name in roles.unused if is_a_response(name) or words(name) in names.PREDICTIONS]
    references = [name for name in roles.unused if names.usual_labels([name]) or words(name) == "answer"][:1]
    if roles.label is not None or len(roles.results) > 1 or not responses:
        return
    if (effects := Effects.of(roles, [*responses, *references])) is None:
        return
    for column in responses:
        is_right, is_empty = effects.losses == 0, _are_empty(effects.rows[column])
        # Saying nothing may be right where nothing is expected, and some logs keep only the wrong responses.
        free = is_right & is_empty & (~_are_empty(effects.rows[references[0]]) if references else True)
        if (is_right & ~is_empty).any() and free.sum() >= max(3, effects.losses.sum() / 10):
            text = (
                f"{percent(free.mean())} of the rows count as right although {listed([column])} is empty. If the "
                "model gave no answer there, mark them wrong."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def filled_in_answers(roles: Roles) -> Iterator[Doubt]:
    """Predictions that are always right where the model's own answer is empty, as if the label had filled the gaps."""
    if roles.label is None or not roles.settings.prediction or len(roles.results) > 1:
        return
    rows, model = roles.glance, roles.results[0]
    gappy = [name for name in roles.others if name in rows and as_text(rows[name]).has_nulls()]
    columns = [name for name in gappy if _is_the_raw_answer(rows[name], rows[model])]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        is_right, is_empty = effects.losses == 0, _are_empty(effects.rows[column])
        # One class may be the right answer to nothing, and some logs keep only the wrong responses.
        is_varied = effects.rows[model].filter(is_empty).n_unique() > 1 and (is_right & ~is_empty).any()
        if is_varied and is_empty.sum() >= _FEWEST_MENDED and is_right[is_empty].all():
            text = (
                f"{listed([model])} is right in all the {counted(int(is_empty.sum()), 'row')} where {listed([column])} "
                "is empty. If the model gave no answer there, empty those predictions, which counts them as mistakes."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _is_the_raw_answer(cells: pl.Series, predictions: pl.Series) -> bool:
    """By a name such as 'raw_output', or as a copy with gaps. A bare 'reply' may be a person's, to the ticket."""
    if words(cells.name) in ("reply", "response"):
        texts, answers = (as_text(own).str.to_lowercase() for own in (cells, predictions))
        holds_them = pl.select(pl.lit(texts).str.contains(pl.lit(answers), literal=True)).to_series()
        return bool(2 * holds_them.sum() > holds_them.count())
    if is_a_response(cells.name):
        return True
    is_a_label = names.is_another_label(cells.name) or is_person_like(cells.name)
    are_equal = (as_text(cells) == as_text(predictions)).drop_nulls()
    return not is_a_label and 2 * are_equal.len() > cells.len() and are_equal.all()


def names_of_retries(roles: Roles) -> Iterator[Doubt]:
    """Ids such as 'q17-retry' on some rows, which hold every mistake."""
    texts = (cells for name in roles.examined if (cells := roles.glance[name]).dtype == pl.String)
    columns = [cells.name for cells in texts if cells.str.contains(_RETRIED).any()][:1]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    is_retried = as_text(effects.rows[columns[0]]).str.contains(_RETRIED).fill_null(False).to_numpy()
    if _FEWEST_MENDED <= is_retried.sum() < is_retried.size and not effects.losses[~is_retried].any():
        yield _tried_again(f"Where {listed(columns)} tells of no second try, no row is wrong")


def retried_mistakes(roles: Roles) -> Iterator[Doubt]:
    """Further tries just where an earlier answer was wrong, which only the label could have told."""
    counts = [name for name in roles.examined if _OF_TRIES.fullmatch(words(name)) and name in roles.few_values]
    earlier = [name for name in (*roles.results, *roles.others) if _OF_A_FIRST_TRY.search(words(name))]
    if not (roles.label and roles.settings.prediction and counts and earlier) or roles.results == earlier:
        return
    if (first := Effects.of(replace(roles, results=earlier[:1]), counts, sample=glance)) is None:
        return
    answers, labels = (as_text(first.rows[name]) for name in (earlier[0], roles.label))
    # Anyone can see that an answer is no class at all.
    is_wrong = (first.losses > 0) & answers.is_in(labels.unique().implode()).fill_null(False).to_numpy()
    for column in counts:
        tries = as_text(first.rows[column]).cast(pl.Int64, strict=False)
        is_retried = (tries > tries.min()).fill_null(False).to_numpy() if tries.count() else np.zeros_like(is_wrong)
        if is_retried.sum() >= _FEWEST_MENDED and 20 * (is_retried != is_wrong).sum() < is_retried.sum():
            text = (
                f"{listed([column])} tells of further tries just where {listed(earlier[:1])} is wrong. If the label "
                "chose them, give the first try of each, since nobody will know in use which answers to try again."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def padding_tokens(roles: Roles) -> Iterator[Doubt]:
    """Rows for a token such as '[PAD]', which only fills a sentence up."""
    texts = (cells for cells in roles.worded if cells.name not in roles.few_values)
    columns = [cells.name for cells in texts if cells.str.contains(PADDING).any()][:1]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    is_padding = as_text(effects.rows[columns[0]]).str.contains(PADDING).fill_null(False)
    if contrast := effects.contrast_of_part(is_padding):
        text = (
            f"In {percent(is_padding.to_numpy().mean())} of the rows {listed(columns)} is only padding, and "
            f"{percent(contrast.other_rate)} of the others are wrong. Leave the padding out."
        )
        yield Doubt(assumption="true-labels", text=text)


def _are_empty(cells: pl.Series) -> Mask:
    return np.asarray(as_text(cells).str.strip_chars().fill_null("") == "")


def _may_be_a_step(roles: Roles, column: str) -> bool:
    """A status or a count of tries; or beside labels, any flag. Beside marks, a flag may name the easy questions."""
    if column not in roles.few_values or is_an_advice(column):
        return False
    is_named = _OF_PROGRESS.fullmatch(words(column)) or _OF_TRIES.fullmatch(words(column))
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


def _of_step(roles: Roles, column: str, effects: Effects) -> Doubt | None:
    cells = as_text(effects.rows[column]).fill_null("")
    if _OF_TRIES.fullmatch(words(column)) and (last := _last_try_of_all_mistakes(cells, effects)):
        return _tried_again(f"Where {listed([column])} is under {last}, no row is wrong")
    are_own_tries = _OF_TRIES.fullmatch(words(column)) and not _OF_OTHER_TRIES.search(words(column))
    if are_own_tries and not effects.losses.any() and _were_tried_again(cells):
        return _tried_again(f"{NO_MISTAKE_YET}, whatever {listed([column])} is")
    for contrast in effects.contrasts(column):
        if contrast.other_rate < 0.5 and lacks_due_mistakes(roles, effects, (cells == contrast.easy).to_numpy()):
            where = f"Where {listed([column])} is {listed([contrast.easy])}"
            if _OF_TRIES.fullmatch(words(column)):
                return _tried_again(f"{where}, no row is wrong")
            return _doubt(where, contrast, contrast.cure_for_unchecked(column))
    return None


def _last_try_of_all_mistakes(cells: pl.Series, effects: Effects) -> int | None:
    """The most tries that a row had, if it is unlikely to be chance that every mistake had so many."""
    tries, is_wrong = cells.cast(pl.Int64, strict=False).fill_null(0).to_numpy(), effects.losses > 0
    is_last = tries == tries.max()
    return int(tries.max()) if is_last[is_wrong].all() and is_last.mean() ** is_wrong.sum() < 0.1 else None


def _were_tried_again(cells: pl.Series) -> bool:
    tries = cells.cast(pl.Int64, strict=False).drop_nulls()
    return (tries > tries.min()).sum() >= MISTAKES_DUE if tries.len() else False


def _tried_again(seen: str) -> Doubt:
    return Doubt(
        assumption="fixed-models",
        text=f"{seen}. If the wrong ones were tried again, give the first try of each, since nobody "
        "will know in use which answers to try again.",
    )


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
