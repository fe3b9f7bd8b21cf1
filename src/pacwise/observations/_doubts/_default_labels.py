"""Signs that labels are only a default: their rows wait for a review or an outcome, or were never looked into."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._roles import FALSE, Roles, has_words
from pacwise.observations._doubts._vocabulary import NO_MISTAKE_YET, OF_LABELLING, is_an_advice
from pacwise.observations._rows._views import Values
from pacwise.tables import as_text, words

_FEWEST_WAITING, _NEAR_THE_CUT = 30, 100
_OF_ITS_SCORE = {"score", "prob", "proba", "probability", "model_score", "risk_score", "y_score", "y_prob"}
_OF_A_WINDOW = re.compile(r"^(?!context)(.+_)?(window|horizon|maturity|follow_?up)(_|$)")
_OF_AN_AGE = re.compile(r"(^|_)(age|since|elapsed|tenure|observed|hours|days|weeks|months)(_|$)")
_WAITING = {"pending", "todo", "to_do", "waiting", "queued", "not_started"}
_UNREVIEWED = re.compile(r"(un|not_)(reviewed|checked)|pre_?(filled|labell?ed|annotated)|(pending|awaiting)_review")
_NOT_LOOKED_INTO = re.compile(
    r"(un|(not|never)_(yet_)?)(reviewed|checked|investigated|audited|inspected|examined|assessed|adjudicated|tested|worked)"
    r"|(no|under|in|pending|awaiting)_(review|investigation|audit|inspection|follow_?up|outcome|result)"
)
# Elsewhere, 'open' may be an eye or a circuit.
_OF_A_CASE = re.compile(r"(^|_)(status|outcome|disposition|resolution|verdict|case|alert|investigation|^state)(_|$)")
_UNSETTLED = {*_WAITING, "in_progress", "ongoing", "unresolved", "undetermined", "inconclusive"}
_OF_BEING_REVIEWED = re.compile(
    r"((is|was|human|label)_)*(reviewed|labell?ed|matured?)|(human|label)_(checked|verified|confirmed)"
    r"|has_(label|outcome)|(is_)?(label|outcome|target|truth)_(is_)?(observed|known|final|matured?|available|resolved)"
)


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
        elif roles.label is not None and (default := only_label(as_text(effects.rows[roles.label]), is_waiting)):
            text = (
                f"The rows that {listed([column])} calls unsettled all have the label {listed([default])}. If that "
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
        if ages is not None and (default := only_label(labels, (ages < window)[is_labelled])):
            text = (
                f"The rows in which {listed([column])} is under {listed(windows)} all have the label "
                f"{listed([default])}. If their outcome is not known yet, empty those labels."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def labels_below_a_cut(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'case_id' is empty just at one end of the score, and the other label stops dead there."""
    columns = roles.results[:1] if roles.are_scores else names.named(roles.examined, _OF_ITS_SCORE)[:1]
    if roles.label in (None, *roles.results) or not columns or (score := columns[0]) in roles.few_values:
        return
    rows = roles.glance.filter(as_text(roles.glance[str(roles.label)]).is_not_null())
    if (scores := roles.table.try_numbers(rows[score])) is None or not (known := np.count_nonzero(~np.isnan(scores))):
        return
    in_order, scores = rows[np.argsort(scores)[:known]], np.sort(scores)[:known].clip(-1e100, 1e100)
    labels = as_text(in_order[str(roles.label)])
    for column in (name for name in roles.examined if name != score and not names.may_be_a_mark(name)):
        cells = as_text(in_order[column])
        parts = cells if column in roles.few_values and not cells.has_nulls() else cells.is_null()
        # Across a wide gap in the scores, the labels may well change at once.
        cuts = (own for own in _low_rows(parts) if 20 * np.ptp(scores[int(own.sum()) - 1 :][:2]) <= np.ptp(scores))
        if default := next(filter(None, (_stops_dead(labels, is_low) for is_low in cuts)), None):
            text = (
                f"Where {listed([column])} changes with {listed([score])}, the rows below have the label "
                f"{listed([default])}, and many just above have another. If only those above were looked into, the "
                "other labels are a default. Label a random sample of all the rows."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _low_rows(parts: pl.Series) -> Iterator[pl.Series]:
    """The rows with the first value, or with the first two, if those nearly all come before the middle of the rest."""
    for count in (1, 2):
        is_low = parts.is_in(parts.unique(maintain_order=True)[:count].implode())
        if not (others := (~is_low).arg_true()).is_empty():
            is_low &= pl.Series(np.arange(parts.len()) < others[others.len() // 2])
            # Rounded scores mix at the cut, and a few cells may be empty anywhere.
            if 30 * (~is_low[: int(is_low.sum())]).sum() <= is_low.sum():
                yield is_low


def _stops_dead(labels: pl.Series, is_low: pl.Series) -> str | None:
    """The label of the low rows, if the nearest of the others often have another."""
    end = int(is_low.sum())
    inside, near = labels[:end].filter(is_low[:end]), labels.filter(~is_low).head(min(end // 4, _NEAR_THE_CUT))
    usual = inside.mode().sort()[0]
    is_other, is_a_stray = (near != usual).to_numpy(), inside != usual
    # Where the classes only part sharply, the other label thins out towards the cut.
    closer, further = (int(half.sum()) for half in np.array_split(is_other, 2))
    is_sudden = closer >= MISTAKES_DUE * (1 + is_a_stray.tail(near.len()).sum()) and 2 * closer >= further
    is_mixed_above = 10 * is_other.sum() < 9 * is_other.size
    return str(usual) if is_sudden and is_mixed_above and 200 * is_a_stray.sum() <= inside.len() else None


def wait_for_their_marks(roles: Roles, states: pl.Series, marks: pl.Series) -> Mask:
    """The rows with no mark, in a state such as 'awaiting_review'. A bare 'pending' may be a call that hangs."""
    texts, may_be_empty = as_text(states), Values.of(roles.settings.unlabelled).holds("")
    spelled = {text: words(text) for text in texts.drop_nulls().unique()}
    waiting = [
        text for text, own in spelled.items() if _UNREVIEWED.fullmatch(own) or (may_be_empty and own in _WAITING)
    ]
    is_waiting = texts.is_in(waiting).fill_null(False) & as_text(marks).is_null()
    return np.asarray(is_waiting.to_numpy() & (roles.label is None))


def only_label(labels: pl.Series, is_waiting: Mask) -> str | None:
    """The label of all but a stray one of the rows that wait, unless others are too rare elsewhere to be missed."""
    own, others = labels.filter(is_waiting).drop_nulls(), labels.filter(~is_waiting)
    if own.len() < _FEWEST_WAITING:
        return None
    usual = own.mode().sort()[0]
    due = own.len() * (others != usual).sum() / max(others.len(), 1)
    return str(usual) if due >= MISTAKES_DUE + 50 * (own != usual).sum() else None


def _states_of_waiting(roles: Roles, column: str) -> set[str]:
    values = roles.few_values.get(column, set())
    if _OF_BEING_REVIEWED.fullmatch(words(column)) and roles.is_flag(column):
        return values & {*FALSE, "false"}
    is_about_review = OF_LABELLING.search(words(column)) and not is_an_advice(column)
    states = {value for value in values if _UNREVIEWED.fullmatch(value) or (is_about_review and value in _WAITING)}
    if _OF_A_WINDOW.search(words(column)) and "_" in words(column):  # a bare 'window' may be one of glass
        states |= values & {*_UNSETTLED, "open", "running", "active", "incomplete", "immature", "censored"}
    unsettled = {*_UNSETTLED, "open"} if _OF_A_CASE.search(words(column)) else _UNSETTLED
    if roles.label is None or not (further := {*filter(_NOT_LOOKED_INTO.fullmatch, values), *(values & unsettled)}):
        return states
    # The label was then made from this column, with a rule such as "1 if confirmed, else 0".
    is_its_source = len(values) > len(roles.few_values.get(roles.label, values)) and roles.fixes_the_label(column)
    return states | further if is_its_source else states
