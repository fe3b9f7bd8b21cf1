"""Signs that some rows do not hold a model's own answers: it was not run there, or cut off, or its column slipped."""

import itertools
import math
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._blanks import blank_numbers, with_blank_numbers
from pacwise.observations._doubts._chance import counts_of, matches_by_chance
from pacwise.observations._doubts._effects import Effects, handicapped
from pacwise.observations._doubts._roles import TRUE, Roles, has_words
from pacwise.observations._doubts._spread import is_whole, spread_rows
from pacwise.observations._doubts._vocabulary import tells_of_difficulty
from pacwise.tables import as_text, words

_FEWEST, _FEWEST_BORROWED, _MOST_MODELS, _MOST_COLUMNS = 10, 30, 5, 10
_OF_A_WAIT = re.compile(r"latency|duration|time|elapsed|(^|_)(ms|seconds|wait|cost)(_|$)")
_OF_THE_INPUT = re.compile(r"(^|_)(read|seen|input|prompt|context)(_|$)")
_OF_ONE_SIDE = {"left_only", "right_only"}  # as pandas marks the rows that a join did not match
_BY_CHANCE = 1e-6


def answers_that_are_not_its_own(roles: Roles, rival: str) -> Iterator[Doubt]:
    """The first sign of that in the one model in `roles`, whose mistakes count in favour of `rival`."""
    of_parts = itertools.chain(
        _filled_in_rival(roles, rival), _cut_off_rival(roles, rival), _stopped_rival(roles, rival)
    )
    return itertools.islice(itertools.chain(of_parts, _slipped_rival(roles, rival), _echoing_rival(roles)), 1)


def _filled_in_rival(roles: Roles, rival: str) -> Iterator[Doubt]:
    """The one model in `roles` has one result all through a long run of rows, or wherever some number is blank."""
    columns = [name for name in with_blank_numbers(roles) if roles.label and _is_of_the_call(roles, name)]
    joins = [name for name in roles.examined if roles.few_values.get(name, set()) & _OF_ONE_SIDE]
    if roles.are_scores or (pair := Effects.of_pair(roles, rival, [*columns, *joins, *_tasks(roles)])) is None:
        return
    own, rivals = pair
    answers = as_text(own.rows[roles.results[0]]).fill_null("")
    parts = {
        f"where {listed([name])} is blank or not above 0": blank_numbers(roles, own.rows[name]) for name in columns
    }
    for name, side in itertools.product(joins, sorted(_OF_ONE_SIDE)):
        parts[f"where {listed([name])} is {listed([side])}"] = has_words(own.rows[name], [side]).to_numpy()
    if _may_be_filler(roles, own.rows, run := _longest_run(answers, own)):
        parts["in one long run of rows"] = run
    for where, part in parts.items():
        if own.crowd_into(part, rivals) and _stands_still(answers, part):
            text = (
                f"{listed(roles.results)} is always {listed(answers.filter(part)[:1])} {where}, and makes "
                f"{percent(own.losses[part].sum() / own.losses.sum())} of its mistakes there, which flatters the "
                "other model. If that is only a filler, run those rows again."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _is_of_the_call(roles: Roles, column: str) -> bool:
    """For an input that is missing, a model may have a rule. A time, a score or a number of its own is no input."""
    is_named = tells_of_difficulty(column) or _OF_A_WAIT.search(words(column))
    return bool(is_named or _is_named_for(roles.results[0], column) or not as_text(roles.glance[column]).has_nulls())


def _is_named_for(model: str, column: str) -> bool:
    return f"_{names.own_name(model)}_" in f"_{words(column)}_"


def _cut_off_rival(roles: Roles, rival: str) -> Iterator[Doubt]:
    """The one model in `roles` errs mostly where a number of its own piles up at an end, as tokens do at a limit."""
    columns = [
        name for name in roles.examined if _is_named_for(roles.results[0], name) and name not in roles.few_values
    ]
    # A short context is the model's own fault.
    columns = [name for name in columns if not _OF_THE_INPUT.search(words(name))][:_MOST_COLUMNS]
    if not columns or (pair := Effects.of_pair(roles, rival, columns)) is None:
        return
    own, rivals = pair
    for column in columns:
        if (numbers := roles.table.try_numbers(own.rows[column])) is None:
            continue
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        if values.size <= _FEWEST or (place := counts.argmax()) not in (0, values.size - 1):
            continue
        if values[place] == 0 and names.is_score(column):
            continue  # as where no keyword matched
        if counts[place] >= 5 * np.sort(counts)[-2] and own.crowd_into(part := numbers == values[place], rivals):
            where = f"{listed([column])} is just {values[place]:g}"
            yield handicapped(roles, own, part, where, "If it was cut off there or gave no answer")
            return


def _stopped_rival(roles: Roles, rival: str) -> Iterator[Doubt]:
    """The one model in `roles` errs mostly where 'old_truncated' is set, or its 'finish_reason' is 'length'."""
    own_columns = (name for name in roles.few_values if _is_named_for(roles.results[0], name) and name in roles.unused)
    stops = {name: values for name in own_columns if (values := _values_for_a_stop(roles, name))}
    if not stops or (pair := Effects.of_pair(roles, rival, list(stops))) is None:
        return
    own, rivals = pair
    for column, values in stops.items():
        if own.crowd_into(part := has_words(own.rows[column], values).to_numpy(), rivals):
            where = f"{listed([column])} says that it was cut off"
            yield handicapped(roles, own, part, where, "If it would not be in use")
            return


def _values_for_a_stop(roles: Roles, column: str) -> set[str]:
    if _OF_THE_INPUT.search(words(column)):
        return set()
    if roles.is_flag(column):
        return {*TRUE, "true"} if re.search("truncated|cut_off", words(column)) else set()
    return roles.few_values[column] & {"length", "max_tokens", "truncated"}


def _slipped_rival(roles: Roles, rival: str) -> Iterator[Doubt]:
    """From some row on, the predictions of the one model in `roles` belong to the row before or after."""
    if roles.label is None or not roles.settings.prediction:
        return
    labels, answers = _neighbouring_answers(roles, roles.label)
    right, *moved = (answers.shift(step).eq_missing(labels).to_numpy().astype(np.int64) for step in (0, 1, -1))
    for own in moved:
        gains = np.cumsum((own - right)[::-1])[::-1]
        start = int(gains.argmax())
        by_chance = matches_by_chance(counts_of(answers[start:]), counts_of(labels[start:]))
        if min(gains[start], own[start:].sum() - by_chance) > max(_FEWEST_BORROWED, (own.size - start) / 4):
            text = (
                f"In its later rows, {listed(roles.results)} fits the labels far better when it is moved by one row. "
                f"That flatters {listed([rival])}. Line the columns up."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _echoing_rival(roles: Roles) -> Iterator[Doubt]:
    """The mistakes of the one model in `roles` repeat the answer above far more often than by chance."""
    if roles.label is None or not roles.settings.prediction:
        return
    labels, answers = _neighbouring_answers(roles, roles.label)
    rows = pl.DataFrame({"label": labels, "answer": answers, "above": answers.shift()}).drop_nulls()
    is_right, is_echo = pl.col("answer") == pl.col("label"), pl.col("answer") == pl.col("above")
    wrong = rows.with_columns(usual=is_echo.filter(is_right).mean().over("answer").fill_null(1)).filter(~is_right)
    # Where neighbours have different labels, as in pairs, a mistake is the answer above anyway.
    confusions = wrong.group_by("label", above="answer").len()
    chances = rows.with_columns(size=pl.len().over("label")).join(confusions, on=["label", "above"])
    due = max(float(wrong["usual"].sum()), float((chances["len"] / chances["size"]).sum()))
    if wrong.filter(is_echo).height - due >= max(wrong.height / 4, 3 * math.sqrt(wrong.height), _FEWEST):
        text = (
            f"The mistakes of {listed(roles.results)} often repeat its answer in the row above, which flatters the "
            "other model. If gaps were filled downwards, run those rows again."
        )
        yield Doubt(assumption="true-labels", text=text)


def _neighbouring_answers(roles: Roles, label: str) -> tuple[pl.Series, pl.Series]:
    """The labels and predictions of a short table, or of the first rows of a long one."""
    columns = [label, roles.results[0]]
    rows = spread_rows(roles.table, columns) if is_whole(roles.table, columns) else roles.table.head()
    return as_text(rows[label]), as_text(rows[roles.results[0]])


def _longest_run(answers: pl.Series, effects: Effects) -> Mask:
    """The neighbouring rows with one answer that hold the most mistakes."""
    runs = answers.rle_id().to_numpy()
    return np.asarray(runs == np.bincount(runs, effects.losses).argmax())


def _may_be_filler(roles: Roles, rows: pl.DataFrame, run: Mask) -> bool:
    """Sorted labels come in runs too, and a model may fail a whole task. Beside marks, only the end is suspect."""
    if roles.label is None:
        is_by_task = any(_is_a_task(rows[name], run) for name in _tasks(roles))
        return bool(run[-1]) and not is_by_task and not _are_sorted_by_difficulty(roles)
    return as_text(rows[roles.label]).filter(run).rle().len() >= _FEWEST


def _are_sorted_by_difficulty(roles: Roles) -> bool:
    named = (
        roles.table.head()[name]
        for name in roles.examined
        if tells_of_difficulty(name) and not _OF_A_WAIT.search(words(name))
    )
    numbers = (own for own in map(roles.table.try_numbers, named) if own is not None and own[0] != own[-1])
    return any((own[1:] >= own[:-1]).all() or (own[1:] <= own[:-1]).all() for own in numbers)


def _tasks(roles: Roles) -> list[str]:
    return [name for name in roles.others if name in roles.few_values and roles.label is None]


def _is_a_task(cells: pl.Series, run: Mask) -> bool:
    """Whether the rows with the last value are about those of the run."""
    is_last = cells.eq_missing(cells[-1]).to_numpy()
    return bool(4 * (is_last != run).sum() <= run.sum())


def _stands_still(answers: pl.Series, part: Mask) -> bool:
    """Whether the part has one answer, although elsewhere the answers change too often for that to be chance."""
    inside, others = answers.filter(part), answers.filter(~part)
    if inside.n_unique() > 1 or others.len() < _FEWEST:
        return False
    stays = (others[1:] == others[:-1]).to_numpy()
    follows_it = (others[:-1] == inside[0]).to_numpy()
    chance = max(stays.mean(), stays[follows_it].mean() if follows_it.any() else 0, 1 / others.len())
    return inside.len() * math.log(chance) < math.log(_BY_CHANCE / answers.len())


def answers_without_a_call(roles: Roles) -> Iterator[Doubt]:
    """Where 'new_confidence' is blank, or the very number that 'old_confidence' is, 'new' always equals 'old'."""
    models = [name for name in (*roles.results, *roles.alike) if name in roles.glance][:_MOST_MODELS]
    columns = {words(name): name for name in roles.examined}
    for model, lender in itertools.product(roles.results[:_MOST_MODELS], models):
        own_name, lenders_name = (f"_{names.own_name(name)}_" for name in (model, lender))
        for column in (name for name in roles.examined if model != lender and _is_named_for(model, name)):
            twin = columns.get(f"_{words(column)}_".replace(own_name, lenders_name).strip("_"))
            if twin is None or model not in roles.glance:
                continue
            differs = as_text(roles.glance[model]).ne_missing(as_text(roles.glance[lender])).to_numpy()
            for seen, part, cure in _parts_without_a_call(roles, column, twin):
                if differs.any() and not differs[part].any():
                    text = (
                        f"Where {listed([column])} {seen} {listed([twin])}, {listed([model])} always equals "
                        f"{listed([lender])}. {cure}"
                    )
                    yield Doubt(assumption="fixed-models", text=text)
                    return


def _parts_without_a_call(roles: Roles, column: str, twin: str) -> Iterator[tuple[str, Mask, str]]:
    """Each with how the column stands to its twin there, and the cure."""
    own, twins = roles.glance[column], roles.glance[twin]
    is_blank = _are_blank(roles, own)
    if is_blank.sum() >= max(_FEWEST_BORROWED, 10 * _are_blank(roles, twins).sum()):
        cure = "If it gave no answer of its own there, empty those cells, which counts them as mistakes."
        yield "is blank, unlike", is_blank, cure
    is_copy = (as_text(own) == as_text(twins)).fill_null(False)
    # Rounded scores are often equal by chance, but then they have few values, and the others lie near each other.
    copied = as_text(own).filter(is_copy)
    is_fine = copied.n_unique() >= max(_FEWEST_BORROWED, copied.len() / 10)
    if (
        is_fine
        and 4 * is_copy.sum() > own.len()
        and _lie_far_apart(roles, own.filter(~is_copy), twins.filter(~is_copy))
    ):
        cure = "If only one of them was run there, keep the rows on which both were."
        yield "is the same as", is_copy.to_numpy(), cure


def _lie_far_apart(roles: Roles, own: pl.Series, twins: pl.Series) -> bool:
    """Whether these are two models' scores, and not those of one model before and after quantizing it."""
    one, other = roles.table.try_numbers(own), roles.table.try_numbers(twins)
    if one is None or other is None or not (is_share := (np.abs(one) <= 1) & (np.abs(other) <= 1)).any():
        return False
    return bool(np.median(np.abs(one - other)[is_share]) > 0.02)


def _are_blank(roles: Roles, cells: pl.Series) -> Mask:
    return np.asarray(as_text(cells).is_null().to_numpy() | blank_numbers(roles, cells))
