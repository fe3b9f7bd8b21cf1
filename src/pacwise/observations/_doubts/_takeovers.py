"""Signs that the predictions hold a person's answers in the rows that were handed over."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._mended import were_worse
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import is_a_handler, is_a_machine, is_model_family
from pacwise.tables import as_text, words

_MODIFIED = "(modified|updated|edited|changed)_by"
_OF_A_HANDLER = re.compile(
    "(handled|resolved|routed|classified|served|processed|answered|decided|scored|flagged|predicted)_by|handler"
    f"|(last_)?{_MODIFIED}|(pred|prediction|answer|decision)_(source|origin|author)"
)
_OF_THE_UNEDITED = re.compile(
    r"(^|_)((before|pre)_(edit|review|correction|override|qa)|unedited|(overridden|overwritten)_(pred|answer))"
)
_FEWEST_HANDED_OVER = 50  # rows. They are the hard ones, so a model would err on some
_FEWEST_REPLACED = 10
_MOST_HANDLERS = 5
_CURE = "If a person answered in the model's place there, put the model's own answers back."


def handled_by_people(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'handled_by' names a machine and people, and there is no mistake on the people's rows."""
    named = (name for name in roles.examined if _OF_A_HANDLER.fullmatch(words(name)))
    columns = [name for name in named if any(map(_is_the_model, as_text(roles.glance[name]).drop_nulls().unique()))]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        cells = as_text(effects.rows[column])
        people = [value for value in cells.drop_nulls().unique() if _is_a_person(column, value)]
        is_theirs = cells.is_in(people).fill_null(False)
        # A few rows of a good model are often flawless by chance.
        is_much = is_theirs.sum() * effects.losses.mean() >= 2 or _is_a_tenth_of_a_class(roles, effects, is_theirs)
        if is_theirs.sum() >= _FEWEST_HANDED_OVER and is_much and not effects.losses[is_theirs.to_numpy()].any():
            text = f"No row is wrong where {listed([column])} is {listed(sorted(people), 3)}. {_CURE}"
            yield Doubt(assumption="fixed-models", text=text)
            return


def _is_a_tenth_of_a_class(roles: Roles, effects: Effects, is_inside: pl.Series) -> bool:
    labels = as_text(effects.rows[roles.label]) if roles.label else ""
    classes = pl.DataFrame({"inside": is_inside, "label": labels}).group_by("label").agg(pl.sum("inside"), pl.len())
    large = classes.filter(pl.col("inside") >= _FEWEST_HANDED_OVER)
    return bool(10 * is_inside.sum() >= is_inside.len() or (10 * large["inside"] >= large["len"]).any())


def _is_the_model(value: str) -> bool:
    return is_a_machine(value) or is_model_family(value)


def _is_a_person(column: str, value: str) -> bool:
    """By a role or a user name. Whoever modified a row is one too."""
    is_named = re.fullmatch(r"(?i)[a-z]+[.@][a-z.@]+", value) or re.search(_MODIFIED, words(column))
    return is_a_handler(value) or (bool(is_named) and not _is_the_model(value))


def edited_answers(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'prediction_before_edit' gives another answer, and there the prediction is mostly right."""
    columns = [name for name in (*roles.results, *roles.examined) if _OF_THE_UNEDITED.search(words(name))]
    edited = replace(roles, results=[name for name in roles.results if name not in columns])
    columns = [name for name in columns if not names.is_another_label(name)]
    # 'new_before_edit' is about 'new', and says nothing of 'old'.
    owners = [name for name in edited.results if any(words(column).startswith(f"{words(name)}_") for column in columns)]
    edited = replace(edited, results=owners[:1] or edited.results)
    if not (roles.label and columns and edited.results) or (effects := Effects.of(edited, columns)) is None:
        return
    model = edited.results[0]
    for column in columns:
        differs = (as_text(effects.rows[column]) != as_text(effects.rows[model])).fill_null(False).to_numpy()
        are_classes = as_text(effects.rows[column]).drop_nulls().is_in(as_text(effects.rows[model]).implode()).any()
        if roles.are_scores and not were_worse(replace(roles, results=[column]), effects, differs):
            continue  # they were rescaled or clipped
        if are_classes and differs.sum() >= _FEWEST_REPLACED and effects.losses[differs].mean() < 0.25:
            text = f"{listed([model])} is mostly right in the rows where {listed([column])} differs from it. {_CURE}"
            yield Doubt(assumption="fixed-models", text=text)
            return


def replaced_answers(roles: Roles) -> Iterator[Doubt]:
    """Under any names: the predictions are another column's, but for the rows of one value, which are flawless."""
    if roles.label is None or len(roles.results) > 1:
        return
    model = roles.results[0]
    alike = filter(names.is_score, roles.examined) if roles.are_scores else roles.alike
    drafts = [name for name in alike if name != model and name in roles.glance]
    parts = [name for name in roles.unused if 1 < len(roles.few_values.get(name, ())) <= _MOST_HANDLERS]
    if not (drafts and parts) or (effects := Effects.of(roles, [*drafts, *parts], sample=glance)) is None:
        return
    for draft in drafts:
        differs = (as_text(effects.rows[draft]) != as_text(effects.rows[model])).fill_null(False)
        for column in (name for name in parts if name not in drafts and differs.sum() >= _FEWEST_REPLACED):
            cells = as_text(effects.rows[column])
            if (own := cells.filter(differs).unique()).len() == 1 and _is_handed_over(roles, effects, cells, differs):
                text = (
                    f"{listed([model])} equals {listed([draft])} but for {counted(int(differs.sum()), 'row')} where "
                    f"{listed([column])} is {listed(own.fill_null(''))}, and there it is never wrong. {_CURE}"
                )
                yield Doubt(assumption="fixed-models", text=text)
                return


def _is_handed_over(roles: Roles, effects: Effects, cells: pl.Series, differs: pl.Series) -> bool:
    """A flag that only says where the two differ, or that gives the class, hands nothing over."""
    is_inside = cells.eq_missing(cells.filter(differs)[0])
    is_a_part = differs.sum() < is_inside.sum() < 0.75 * is_inside.len() and not roles.fixes_the_label(cells.name)
    return is_a_part and not effects.losses[is_inside.to_numpy()].any()
