"""Signs of rows that are right where nothing says that they should be: filler, mended answers, a belied total."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MANY_DUE, MISTAKES_DUE, Effects
from pacwise.observations._doubts._opening import is_known_to_end_mixed
from pacwise.observations._doubts._roles import TRUE, Roles
from pacwise.observations._doubts._spread import first_rows, glance, glance_in_order, row_count
from pacwise.observations._doubts._vocabulary import NO_MISTAKE_YET, OF_LABELLING, is_best_of_several
from pacwise.observations._rows._sequences import is_distinctive
from pacwise.tables import Sign, as_text, words

_SHORTEST_TAIL, _ROWS_BEFORE, _FEWEST_GAPS = 30, 100, 5
_MOST_ROUTES, _MOST_MEASURES, _FEWEST_BEYOND = 5, 10, 50
_OF_A_VERDICT = re.compile("verdict|result|decision|feedback")
_APPROVALS = [{word} for word in ("approved", "accepted", "agreed", "agree", "confirmed", "correct", "pass", "passed")]
_OF_ACCEPTING = re.compile(
    r"((is|was|agent|user|human|reviewer|operator|suggestion|prediction|answer)_)*(accepted|approved|agreed)(_by_.+)?"
)
_OF_A_CONFIDENCE = re.compile(r"(^|_)(conf|confidence|certainty)(_|$)")


def belied_accuracy(roles: Roles, signs: Sequence[Sign]) -> Iterator[Sign]:
    """The best accuracy that any file states, if the rows are far better still. Some of a run's rows may well be."""
    is_of_one_model = len(roles.results) <= len(roles.table.sources) and not roles.is_inner
    are_plain_marks = roles.settings.correct and all(map(names.is_mark, roles.results))
    is_accuracy = (roles.settings.prediction or are_plain_marks) and not any(map(is_best_of_several, roles.results))
    if (
        not (signs and is_of_one_model and is_accuracy)
        or roles.settings.where
        or (effects := Effects.of(roles, [])) is None
    ):
        return
    best = min(signs, key=lambda sign: sign.stated_error or 0)
    if effects.belie(best.stated_error or 0):
        yield best


def filler_at_the_end(roles: Roles) -> Iterator[Doubt]:
    """Mixed classes, and then only one, always right, as in arrays that were made larger than they were filled."""
    if roles.label is None or roles.label in roles.results:
        return
    if is_known_to_end_mixed(roles.table, roles.label):
        return
    labels = as_text(glance_in_order(roles.table, [roles.label])[roles.label]).drop_nulls()
    if labels.n_unique() < 2:
        return
    is_last_class = (labels == labels[-1]).to_numpy()
    start = int(np.flatnonzero(~is_last_class)[-1]) + 1
    before, length = labels[:start].tail(_ROWS_BEFORE), labels.len() - start
    # In sorted rows the classes come in blocks, or the last one takes over little by little.
    was_mixed = is_distinctive(before) and is_last_class[:start].any()
    is_abrupt = length >= _SHORTEST_TAIL and (before == labels[-1]).to_numpy().mean() ** length < 1e-9
    beside = [name for name in roles.others if name in roles.glance]
    if not (was_mixed and is_abrupt) or (effects := Effects.of(roles, beside, sample=glance_in_order)) is None:
        return
    if _are_sorted(roles, effects.rows[roles.results[0]]):
        return
    tail = effects.rows.tail(length // 2)
    others = [name for name in beside if not effects.rows[name].is_unique().all()]
    # An id that stands still is one example again, which `repeated_examples` sees to.
    says_nothing = all(tail[name].n_unique() == 1 and not (names.is_id(name) and tail[name].count()) for name in others)
    says_nothing &= not roles.are_scores or np.unique(roles.table.numbers(tail[roles.results[0]])).size == 1
    if says_nothing and effects.losses.any() and not effects.losses[-tail.height :].any():
        what = "the score stands still and the labels" if roles.are_scores else "label and prediction"
        text = (
            f"The rows end in a long run in which {what} are all {listed([labels[-1]])}, after mixed "
            "classes. If that is only filler, leave it out."
        )
        yield Doubt(assumption="true-labels", text=text)


def _are_sorted(roles: Roles, results: pl.Series) -> bool:
    if not roles.are_scores:
        return 1 < as_text(results).n_unique() == as_text(results).rle().len()
    steps = np.diff(roles.table.numbers(results))
    return not ((steps > 0).any() and (steps < 0).any())


def unsure_yet_right(roles: Roles) -> Iterator[Doubt]:
    """The answers that the model was least sure of are flawless, while surer ones are wrong."""
    columns = [name for name in roles.examined if _OF_A_CONFIDENCE.search(words(name))][:1]
    if not columns or roles.settings.loss or roles.settings.reward or len(roles.results) > 1:
        return
    few = [name for name in roles.unused if name in roles.few_values]
    if (effects := Effects.of(roles, [*columns, *few], sample=glance)) is None or not effects.losses.any():
        return
    sure = roles.table.try_numbers(effects.rows[columns[0]])
    if sure is None or not ((sure >= 0) & (sure <= 1)).all():
        return
    is_unsure = sure < sure[effects.losses > 0].min()
    if (1 - sure[is_unsure]).sum() < MANY_DUE:
        return
    if roles.are_scores and _are_one_class(effects.rows[str(roles.label)].filter(is_unsure)):
        return  # that confidence is lowest elsewhere than near the best cut-off, as the chance of one class is
    is_no_chance = (1 - is_unsure.mean()) ** np.count_nonzero(effects.losses) < 1e-4
    if is_no_chance or any(_marks_off(effects, name, is_unsure) for name in few):
        text = (
            f"The {percent(is_unsure.mean())} of the rows with the lowest {listed(columns)} are all right, while surer "
            "ones are wrong. If a person answered in the model's place there, put the model's own answers back."
        )
        yield Doubt(assumption="fixed-models", text=text)


def flawless_past_the_worst(roles: Roles) -> Iterator[Doubt]:
    """Under any names: mistakes pile up towards one end of a number, and stop dead where a column changes its value."""
    parts = [name for name in roles.unused if 1 < len(roles.few_values.get(name, ())) <= _MOST_ROUTES]
    measures = [name for name in roles.examined if name not in roles.few_values][:_MOST_MEASURES]
    if not (parts and measures and len(roles.results) == 1) or roles.are_scores:
        return
    if (effects := Effects.of(roles, [*measures, *parts], sample=glance)) is None or not effects.losses.any():
        return
    for column, sign in itertools.product(measures, (1, -1)):
        numbers = roles.table.try_numbers(effects.rows[column])
        if numbers is None or not np.isfinite(numbers).all():
            continue
        is_beyond = sign * numbers < (sign * numbers)[effects.losses > 0].min()
        if (size := int(is_beyond.sum())) < _FEWEST_BEYOND or 2 * size > is_beyond.size:
            continue
        wrong = effects.losses[np.argsort(sign * numbers, kind="stable")][size:] > 0
        nearest, further = np.split(wrong, [size // 2])
        piles_up = nearest.sum() >= MISTAKES_DUE and nearest.mean() > 3 * further.mean()
        is_abrupt = 2 * nearest[: size // 4].sum() >= 0.8 * nearest.sum()
        if roles.label is not None and _are_one_class(effects.rows[roles.label].filter(is_beyond)):
            continue
        for part in (name for name in parts if piles_up and is_abrupt and _marks_off(effects, name, is_beyond)):
            text = (
                f"Mistakes pile up as {listed([column])} {'falls' if sign > 0 else 'rises'}, but there are none past "
                f"the point where {listed([part])} changes. If a person answered in the model's place there, put the "
                "model's own answers back."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def _are_one_class(labels: pl.Series) -> bool:
    return bool(as_text(labels).unique_counts().to_numpy().max() > 0.95 * labels.len())


def _marks_off(effects: Effects, column: str, part: Mask) -> bool:
    """Whether some values of a column, such as 'escalated', stand in most of these rows and in no other."""
    cells = as_text(effects.rows[column]).fill_null("")
    return bool(2 * (~cells.is_in(cells.filter(~part).unique().implode())).sum() > part.sum())


def only_approved_rows(roles: Roles) -> Iterator[Doubt]:
    """No mistake, a verdict such as 'approved' in every row, and gaps in the numbers of the rows."""
    verdicts = [name for name in roles.examined if roles.few_values.get(name) in _APPROVALS]
    verdicts = [name for name in verdicts if OF_LABELLING.search(words(name)) or _OF_A_VERDICT.search(words(name))]
    ids = [name for name in roles.others if names.is_id(name) or name in roles.index][:1]
    if not (verdicts and ids) or roles.settings.where or (effects := Effects.of(roles, ids, sample=first_rows)) is None:
        return
    if effects.losses.any() or (numbers := roles.table.try_numbers(effects.rows[ids[0]].drop_nulls())) is None:
        return
    steps = np.diff(np.unique(numbers))
    if _FEWEST_GAPS <= (steps > 1).sum() < (steps == 1).sum():
        text = (
            f"{NO_MISTAKE_YET}, {listed(verdicts[:1])} approves of every one, and {listed(ids)} has gaps. If the rows "
            "that were turned down are missing, export them too."
        )
        yield Doubt(assumption="random-sample", text=text)


def only_accepted_answers(roles: Roles) -> Iterator[Doubt]:
    """No mistake, and a flag such as 'agent_accepted' that is always set, unless the ids have no gap."""
    flags = [name for name in roles.examined if _OF_ACCEPTING.fullmatch(words(name)) and roles.is_constant(name)]
    flags = [name for name in flags if name in roles.few_values and roles.few_values[name] <= {*TRUE, "true"}]
    ids = [name for name in roles.others if names.is_id(name) or name in roles.index][:1]
    if not flags or (effects := Effects.of(roles, [])) is None or effects.losses.any():
        return
    numbers = roles.table.try_numbers(glance(roles.table, ids)[ids[0]]) if ids else None
    if numbers is None or not np.ptp(numbers.clip(-1e100, 1e100)) < row_count(roles.table, ids[0]) * roles.step:
        text = (
            f"{NO_MISTAKE_YET}, and {listed(flags[:1])} is set in every one. If the answers that were turned down are "
            "missing, export them too."
        )
        yield Doubt(assumption="random-sample", text=text)
