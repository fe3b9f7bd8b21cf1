"""The signs that a column holds corrections of the labels or the marks, which were never merged into them."""

import math
import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._blanks import is_mostly_empty
from pacwise.observations._doubts._chance import agree_beyond_chance
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._guessed_labels import is_named_for_corrections
from pacwise.observations._doubts._roles import MOST_RESULTS, TRUE, Roles, has_words
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._vocabulary import (
    OF_LABELLING,
    holds_remarks,
    is_person_like,
)
from pacwise.observations._labels import ABSENT, Classes, is_a_mark, is_right
from pacwise.observations._rows._views import Values
from pacwise.tables import are_objections, as_text, words

_FEWEST, _FEWEST_CHANGED, _MOST_VERSIONS, _MOST_VOTERS = 5, 20, 3, 10
_OF_A_VOTER = re.compile(r"annot|rater|worker|^(label|judge|ann|votes?|experts?)_?(\d+|[a-z])$")
_OF_A_VERDICT = re.compile(r"(^|_)(correct|right|verdict|grade|judge?ment|mark|pass(ed)?|result)(_|$)")
_OF_A_SECOND_CLASS = re.compile(r"(^|_)(second(ary)?|alt(ernat(e|ive))?|runner|also|other|extra|additional|top)|2")
_A_FALSE_ALARM = re.compile(r"(?<!not_)(?<!not_a_)false_(positive|alarm)$")
_A_HIT = re.compile(r"true_positive$|^tp$|^confirmed")
_OF_HARMLESS_ROWS = re.compile(r"false|legit|benign|(^|(?<!not)_)(fp|ok|normal|genuine|clean|safe)(_|$)")


def unmerged_corrections(roles: Roles) -> Iterator[Doubt]:
    """A second-best class differs from the label too, but the model is not flawless beside it."""
    if roles.label is None:
        return
    rows = roles.glance
    unnamed = [name for name in roles.examined if not is_named_for_corrections(name)]  # see `other_labels`
    sparse = [name for name in unnamed if is_mostly_empty(rows[name])]
    columns = [name for name in sparse if _corrections(roles, rows[roles.label], rows[name]) >= _FEWEST]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        found = _corrections(roles, effects.rows[roles.label], effects.rows[column])
        times = 20 if _OF_A_SECOND_CLASS.search(words(column)) else 3
        if found >= max(_FEWEST, times * effects.losses.sum()):
            text = (
                f"The model seldom differs from {listed([roles.label])}, yet {listed([column])} gives another "
                f"class in {counted(found, 'row')}. If those are corrections, merge them into the labels. If they are "
                "what the model said before it was corrected, put them back among the predictions."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def one_sided_corrections(roles: Roles) -> Iterator[Doubt]:
    """Labels that differ from an earlier version only where that makes one model right."""
    if roles.label is None or not roles.settings.prediction:
        return
    classes = roles.new_classes()
    columns = [name for name in roles.examined if names.is_another_label(name)][:_MOST_VERSIONS]
    if not columns:
        return
    models = list(roles.results[:MOST_RESULTS])
    wanted = [roles.label, *models, *columns]
    labels, *others = map(classes.keys_of, spread_rows(roles.table, wanted)[wanted])
    are_wrong = [own.ne_missing(labels) for own in others[: len(models)]]
    for column, earlier in zip(columns, others[len(models) :], strict=True):
        is_changed = ((earlier != labels) & earlier.is_in(labels.unique().implode())).fill_null(False)
        changed, inside = int(is_changed.sum()), [int(own.filter(is_changed).sum()) for own in are_wrong]
        if not _FEWEST_CHANGED <= changed <= earlier.count() / 4 or min(inside):
            continue
        # Honest corrections favour a good model too, but it is then wrong on some of them, and its rivals on few.
        due = changed * are_wrong[inside.index(0)].filter(labels.is_not_null()).to_numpy().mean()
        if due >= MISTAKES_DUE or (2 * max(inside) > changed and due >= 3):
            text = (
                f"In all {counted(changed, 'row')} where {listed([roles.label])} differs from {listed([column])}, it "
                f"equals {listed([models[inside.index(0)]])}. If only that model's mistakes were looked at again, the "
                "labels now favour it: use the earlier ones, or review rows without regard to the models."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def overruled_results(roles: Roles) -> Iterator[Doubt]:
    """A second verdict that calls wrong what counts as right, far more often than the other way round."""
    verdicts = {name: found for name in roles.examined if (found := _second_verdicts(roles, name))}
    if (
        not verdicts
        or roles.settings.loss
        or roles.settings.reward
        or (effects := Effects.of(roles, [*verdicts])) is None
    ):
        return
    counts_as_right = effects.losses == 0
    for column, (right, wrong) in verdicts.items():
        raised, lowered = (
            int((has_words(effects.rows[column], values).to_numpy() & among).sum())
            for values, among in ((right, ~counts_as_right), (wrong, counts_as_right))
        )
        if lowered >= _FEWEST and lowered - raised > 2 * math.sqrt(lowered + raised):
            text = (
                f"{listed([column])} says {listed(sorted(wrong)[:1])} in {counted(lowered, 'row')} that count as "
                "right. If it overrules the results, merge it into them."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def corrections_in_remarks(roles: Roles) -> Iterator[Doubt]:
    """Remarks such as 'wrong, should be cat' on rows that count as right."""
    columns = [name for name in roles.examined if holds_remarks(name) and is_mostly_empty(roles.glance[name])]
    if not columns or roles.settings.loss or roles.settings.reward or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        remarks = as_text(effects.rows[column]).filter(effects.losses == 0).drop_nulls()
        found = remarks.filter(are_objections(remarks))
        if found.len() >= max(_FEWEST, effects.losses.sum() / 2):
            text = (
                f"{listed([column])} says such things as {listed([found[0]])} in {counted(found.len(), 'row')} that "
                "count as right. If those remarks overrule the results, merge them in."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def outvoted_labels(roles: Roles) -> Iterator[Doubt]:
    """All of the columns such as 'annotator_1' agree on another class than the label, where the model is right."""
    voters = [name for name in roles.examined if _OF_A_VOTER.search(words(name)) or is_person_like(name)]
    voters = voters[:_MOST_VOTERS]
    if roles.label in (None, *roles.results) or len(voters) < 2 or (effects := Effects.of(roles, voters)) is None:
        return
    classes = roles.new_classes()
    labels, *votes = (classes.keys_of(effects.rows[name]) for name in (str(roles.label), *voters))
    votes = [own for own in votes if own.count() and agree_beyond_chance(labels, own) and (own == labels).any()]
    if len(votes) < 2:
        return
    given = pl.select(pl.concat_list(votes).list.drop_nulls()).to_series()
    is_outvoted = (given.list.len() > 1) & (given.list.n_unique() == 1) & (given.list.first() != labels)
    losses = effects.losses[is_outvoted.fill_null(False).to_numpy()]
    # People who slip alike by chance do so in few rows, and an expert who overrules them need not side with the model.
    slips = sorted(float((own != labels).sum()) / own.count() for own in votes)
    by_chance = sum(
        math.prod(slips[-size:]) * rows for size, rows in given.list.len().value_counts().rows() if size > 1
    )
    if (free := int((losses == 0).sum())) >= max(_FEWEST_CHANGED, 3 * by_chance) and (
        4 * losses.mean() <= effects.losses.mean()
    ):
        text = (
            f"In {counted(free, 'row')} that count as right, {listed([own.name for own in votes])} agree on another "
            f"class than {listed([str(roles.label)])}. If the label was taken from the model there, put theirs back."
        )
        yield Doubt(assumption="true-labels", text=text)


def false_alarms_as_positives(roles: Roles) -> Iterator[Doubt]:
    """Rows that a column calls 'false_positive' have the positive label, as when every closed case was given it."""
    if roles.label is None or _OF_HARMLESS_ROWS.search(words(roles.label)):
        return
    for column in (name for name in roles.examined if name in roles.few_values):
        values = roles.few_values[column]
        if not (alarms := set(filter(_A_FALSE_ALARM.search, values)) | ({"fp"} if {"fp", "tp"} <= values else set())):
            continue
        cells, labels = roles.glance[column], as_text(roles.glance[roles.label])
        of_hits = labels.filter(has_words(cells, set(filter(_A_HIT.search, values)))).drop_nulls()
        positive = roles.settings.positive or (of_hits[0] if of_hits.n_unique() == 1 else tuple(TRUE))
        is_positive = Values.of(positive).found_in(labels)
        found = int((has_words(cells, alarms) & is_positive).sum())
        if found >= max(_FEWEST, int(is_positive.sum()) / 50):
            text = (
                f"{listed([column])} calls {counted(found, 'row')} false alarms, yet {listed([roles.label])} is "
                "positive there. If they were, correct those labels."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _second_verdicts(roles: Roles, column: str) -> tuple[set[str], set[str]] | None:
    """Its words for right and for wrong, if it is a person's column of marks, or a mostly empty one of such words."""
    values = roles.few_values.get(column, set()) - set(map(words, ABSENT))
    marks = {value: is_right(value, column, decimal_comma=True) for value in values if is_a_mark(value)}
    wrong = {value for value, mark in marks.items() if not mark}
    if not wrong or 2 * len(marks) <= len(values) or wrong & roles.few_values.get(roles.label or "", set()):
        return None
    name, is_sparse = words(column), is_mostly_empty(roles.glance[column])
    is_a_persons = is_person_like(name) or bool(OF_LABELLING.search(name))
    is_a_verdict = bool(wrong & {"wrong", "incorrect"} or _OF_A_VERDICT.search(name))
    # In a full column 'human_override', false means that there was none.
    if (is_a_persons and is_a_verdict) or (is_sparse and (is_a_verdict or "overr" in name)):
        return set(marks) - wrong, wrong
    return None


def _corrections(roles: Roles, labels: pl.Series, cells: pl.Series) -> int:
    """How many cells give another class than the label, if most of the filled ones do. Some may have been merged."""
    spellings = as_text(labels).drop_nulls().unique().to_list()
    classes = Classes(spellings, match=roles.settings.match, decimal_comma=roles.table.decimal_comma)
    known, given = classes.keys_of(labels), classes.keys_of(cells)
    differing = given.filter(given.is_in(list(classes.names)) & (given != known))
    is_a_tick = differing.n_unique() == 1 and roles.is_flag(cells.name)
    return 0 if is_a_tick or differing.len() < 0.75 * given.count() else differing.len()
