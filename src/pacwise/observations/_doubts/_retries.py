"""Signs that wrong answers were tried again, which nobody can do without the labels."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._chance import agree_beyond_chance
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._roles import FALSE, MOST_COLUMNS, Roles
from pacwise.observations._doubts._spread import glance, spread_rows
from pacwise.observations._doubts._vocabulary import NO_MISTAKE_YET
from pacwise.observations._rows._views import Values, unfiltered
from pacwise.tables import FrameTable, as_text, words

_OF_TRIES = re.compile(r"(.+_)?(attempts?|retry|retries|try|tries|reruns?)(_.+)?")
_OF_OTHER_TRIES = re.compile(r"log_?[io]n|sign_?in|password|payment|delivery|contact|http|network|connect|(^|_)pin_")
_OF_A_FIRST_TRY = re.compile(r"(^|_)(first|initial|original|orig|draft)(_|$)")
_OF_FAILED_TRIES = re.compile(
    r"(wrong|incorrect|failed|rejected)_(guess(es)?|predictions)$|^(previous|prior|earlier)_guesses$"
    r"|^(previous|prior|earlier)_(wrong|incorrect|failed|rejected)_(answers?|attempts?|tries|outputs?)$"
    r"|^((n|num|times)_)?(wrong|incorrect)(_count)?$"
)
_RETRIED = r"(?i)^\S+[-_#:./ ](re-?(try|tried|run|do)[-_]?\d*|(attempt|try)[-_]?[2-9])$"
_FEWEST_RETRIED = 10  # rows
_FAILURES_DUE = 5  # that none of so many happens by chance is about 1 in 150
_MOST_IDS = 3


def counts_tries(column: str) -> bool:
    return bool(_OF_TRIES.fullmatch(words(column)))


def counts_the_models_tries(column: str) -> bool:
    return counts_tries(column) and not _OF_OTHER_TRIES.search(words(column))


def doubt_of_tries(column: str, effects: Effects) -> Doubt | None:
    """Every mistake had the most tries; or there is none, although many rows were tried again."""
    cells = as_text(effects.rows[column]).fill_null("")
    if last := _last_try_of_all_mistakes(cells, effects):
        return tried_again(f"Where {listed([column])} is under {last}, no row is wrong")
    if not (_OF_OTHER_TRIES.search(words(column)) or effects.losses.any()) and _were_tried_again(cells):
        return tried_again(f"{NO_MISTAKE_YET}, whatever {listed([column])} is")
    if counts_the_models_tries(column) and _later_tries_never_fail(cells, effects):
        return tried_again(f"Where {listed([column])} tells of a further try, no row is wrong")
    return None


def names_of_retries(roles: Roles) -> Iterator[Doubt]:
    """Ids such as 'q17-retry' on some rows, which hold every mistake."""
    columns = [cells.name for cells in roles.texts if cells.str.contains(_RETRIED).any()][:1]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    is_retried = as_text(effects.rows[columns[0]]).str.contains(_RETRIED).fill_null(False).to_numpy()
    if _FEWEST_RETRIED <= is_retried.sum() < is_retried.size and not effects.losses[~is_retried].any():
        yield tried_again(f"Where {listed(columns)} tells of no second try, no row is wrong")


def lists_of_failed_tries(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'previous_wrong_guesses' that is filled in some of the rows which count as right."""
    columns = [name for name in roles.table.columns[:MOST_COLUMNS] if _OF_FAILED_TRIES.search(words(name))]
    kinds = roles.table.head().schema
    columns = [name for name in columns if kinds[name] in (pl.String, pl.List) or kinds[name].is_integer()]
    columns = [name for name in columns if name not in roles.results and not _OF_OTHER_TRIES.search(words(name))][:1]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    cells = effects.rows[columns[0]]
    counts = cells.list.len() if cells.dtype == pl.List else cells
    has_some = (as_text(counts).is_not_null() & ~Values(("[]", *FALSE)).found_in(counts)).to_numpy()
    # Where every row has some, they are the wrong choices of a question.
    if has_some.mean() < 0.9 and effects.would_matter(int((has_some & (effects.losses == 0)).sum())):
        yield tried_again(f"Rows count as right although {listed(columns)} tells of an earlier answer that was wrong")


def retried_mistakes(roles: Roles) -> Iterator[Doubt]:
    """Further tries just where an earlier answer was wrong, which only the label could have told."""
    counts = [name for name in roles.examined if counts_tries(name) and name in roles.few_values]
    earlier = [name for name in (*roles.results, *roles.others) if _OF_A_FIRST_TRY.search(words(name))]
    if not (roles.label and counts and earlier) or roles.results == earlier or roles.label in roles.results:
        return
    at_first = replace(roles, results=earlier[:1], settings=replace(roles.settings, prediction=earlier[:1]))
    if (first := Effects.of(at_first, counts, sample=glance)) is None:
        return
    answers, labels = (as_text(first.rows[name]) for name in (earlier[0], roles.label))
    # Anyone can see that an answer is no class at all.
    is_wrong = (first.losses > 0) & answers.is_in(labels.unique().implode()).fill_null(False).to_numpy()
    for column in counts:
        tries = as_text(first.rows[column]).cast(pl.Int64, strict=False)
        is_retried = (tries > tries.min()).fill_null(False).to_numpy() if tries.count() else np.zeros_like(is_wrong)
        if is_retried.sum() >= _FEWEST_RETRIED and 20 * (is_retried != is_wrong).sum() < is_retried.sum():
            text = (
                f"{listed([column])} tells of further tries just where {listed(earlier[:1])} is wrong. If the label "
                "chose them, give the first try of each, since nobody will know in use which answers to try again."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def revised_with_the_label(roles: Roles) -> Iterator[Doubt]:
    """Each example was logged before its label came and again after, and by then it had a far better answer."""
    ids = [name for name in roles.others if names.is_id(name) or name in (roles.settings.id, roles.settings.cluster)]
    if roles.label is None or roles.label in roles.results or not ids:
        return
    label, model, table = roles.label, roles.results[0], roles.table
    if not as_text(roles.glance[label]).has_nulls():  # an option may have left those rows out
        table = unfiltered(table)
        if not {label, model, *ids} <= set(table.columns) or not as_text(table.head()[label]).has_nulls():
            return
    for key in ids[:_MOST_IDS]:
        rows = spread_rows(table, [key, label, model])[[key, label, model]].drop_nulls([key, model])
        is_labelled = as_text(rows[label]).is_not_null()
        early, late = rows.filter(~is_labelled), rows.filter(is_labelled)
        if 10 * late[key].n_unique() < 9 * late.height or 10 * early[key].n_unique() < 9 * early.height:
            continue  # it names subjects, and not examples
        pairs = (late.join(early[[key]], on=key, how="semi"), early[[key, model]].join(late[[key, label]], on=key))
        after, before = (
            Effects.of(roles.of_one(model), [], FrameTable(each)) if each.height else None for each in pairs
        )
        if after and before and _were_mended(roles, before, after):
            text = (
                f"Values of {listed([key])} stand in a row without a label and in one with a label, where "
                f"{listed([model])} is far more often right. Give the answers from before the labels were known."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def _were_mended(roles: Roles, before: Effects, after: Effects) -> bool:
    """The answers for other examples would be no better than chance."""
    answers, labels = (as_text(before.rows[name]) for name in (roles.results[0], str(roles.label)))
    are_for_these = before.losses.mean() < 0.4 if roles.are_scores else agree_beyond_chance(labels, answers)
    first, last = before.losses.sum(), after.losses.sum()
    return bool(are_for_these and first > 1.5 * last and first - last > 4 * np.sqrt(first + last))


def _last_try_of_all_mistakes(cells: pl.Series, effects: Effects) -> int | None:
    """The most tries that a row had, if it is unlikely to be chance that every mistake had so many."""
    tries, is_wrong = cells.cast(pl.Int64, strict=False).fill_null(0).to_numpy(), effects.losses > 0
    is_last = tries == tries.max()
    return int(tries.max()) if is_last[is_wrong].all() and is_last.mean() ** is_wrong.sum() < 0.1 else None


def _later_tries_never_fail(cells: pl.Series, effects: Effects) -> bool:
    """As when the failures were run again, and only the successes were written back."""
    tries = cells.cast(pl.Int64, strict=False)
    is_later = (tries > tries.min()).fill_null(False).to_numpy() if tries.count() else np.zeros(tries.len(), bool)
    if not is_later.any() or effects.losses[is_later].any():
        return False
    return bool(is_later.sum() * effects.losses[~is_later].mean() >= _FAILURES_DUE)


def _were_tried_again(cells: pl.Series) -> bool:
    tries = cells.cast(pl.Int64, strict=False).drop_nulls()
    return (tries > tries.min()).sum() >= MISTAKES_DUE if tries.len() else False


def tried_again(seen: str) -> Doubt:
    return Doubt(
        assumption="fixed-models",
        text=f"{seen}. If the wrong ones were tried again, give the first try of each, since nobody "
        "will know in use which answers to try again.",
    )
