"""Counts and running rates that tell of examples which failed, and have no row."""

import re
from collections.abc import Iterator

import numpy as np

from pacwise._printing import listed, percent
from pacwise.bounds import Floats
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import first_rows, glance_in_order
from pacwise.observations._rows._views import unfiltered
from pacwise.tables import as_text, words

_OF_LOST_EXAMPLES = re.compile(r"time_?d?_?out|fail|errors|errored|exceptions|crash|refus|skip|drop(ped|s)|lost|reject")
_OF_MISTAKES = re.compile("wrong|mistake|incorrect")
_OF_LOST_ROWS = re.compile(
    r"(?!.*train)(?=.*(rows|examples|samples|records|items))(?=.*(dropped|skipped|removed|filtered|excluded|discarded))"
)
_OF_A_RUNNING_RATE = re.compile(r"(^|_)(running|cum[a-z]*|overall|so_far|to_date)(_|$)")
_OF_ACCURACY = re.compile(r"(^|_)(acc|accuracy|pass_rate)(_|$)")
_OF_ERROR = re.compile(r"(^|_)(?<!abs_)(?<!squared_)(err|error)(_|$)")
_LARGEST_RISE = 10  # as a rule. What rises by more is a clock, such as 'timeout_at'


def running_count_of_failures(roles: Roles) -> Iterator[Doubt]:
    """It is named for failures or rises at every mistake, yet it also rises between rows that are right."""
    named = [name for name in roles.examined if _OF_LOST_EXAMPLES.search(words(name))]
    is_alone = len(roles.results) == 1 and not roles.alike  # or it may count the mistakes of a worse model
    columns = [name for name in (roles.examined if is_alone else named) if _is_a_running_count(roles, name)]
    if not columns or (effects := Effects.of(roles, columns, sample=first_rows)) is None:
        return
    for column in columns:
        rises = _rises(roles, effects, column)
        is_named = column in named or (_OF_MISTAKES.search(words(column)) and rises[effects.losses[1:] > 0].all())
        if not (is_named or _rises_at_every_mistake(effects, rises)):
            continue
        unexplained = _between_right_rows(effects, rises)
        is_explained = _counts_a_class(roles, effects, rises) or _counts_rows_left_out(roles, column)
        if effects.would_matter(unexplained) and not is_explained:
            text = (
                f"{listed([column])} rises by {unexplained:,} between rows that are right, so it seems to count "
                "examples that have no row. Add those in their places, with an empty prediction where the model "
                "failed."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def stated_losses(roles: Roles) -> Iterator[Doubt]:
    """A constant such as 'rows_dropped'."""
    for column in (name for name in roles.examined if _OF_LOST_ROWS.match(words(name))):
        count = roles.constant_number(column)
        if count is None or not 1 < count < 2**53 or (effects := Effects.of(roles, [])) is None:
            continue
        if effects.would_matter(int(count * effects.losses.size / (roles.rows or effects.losses.size))):
            text = (
                f"By {listed([column])}, {count:,.0f} examples have no row. If they were left out for how the "
                "model did, add them."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def belied_running_rate(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'running_accuracy' that ends far below the accuracy of the rows."""
    columns = [name for name in roles.examined if _OF_A_RUNNING_RATE.search(words(name))]
    columns = [name for name in columns if _OF_ACCURACY.search(words(name)) or _OF_ERROR.search(words(name))]
    settings = roles.settings
    is_accuracy = len(roles.results) == 1 and (settings.prediction or settings.correct) and not settings.where
    if not (columns and is_accuracy) or (effects := Effects.of(roles, columns, sample=glance_in_order)) is None:
        return
    for column in columns:
        rates = roles.table.try_numbers(effects.rows[column].drop_nulls())
        if rates is None or not (rates := rates[np.isfinite(rates)]).size or not 0 <= rates.min() <= rates.max() <= 100:
            continue
        if (rates == np.floor(rates)).all() or (np.diff(rates) >= 0).all():
            continue  # a count, or a sum
        # An error of 0.6 may be in percent, as the rows then show.
        of_accuracy = _OF_ACCURACY.search(words(column))
        fits_percent = not of_accuracy and rates[-1] / 200 <= effects.losses.mean() <= rates[-1] / 50
        rates = rates / 100 if rates.max() > 1 or fits_percent else rates
        errors = 1 - rates if of_accuracy else rates
        stated = float(min(errors[-1], np.median(errors)))  # the rows may be in another order by now
        if effects.belie(stated):
            text = (
                f"By {listed([column])}, about {percent(stated)} of the examples were wrong, but far fewer of the rows "
                "are. If those that failed have no row, add them."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _rises(roles: Roles, effects: Effects, column: str) -> Floats:
    counts = roles.table.numbers(effects.rows[column])
    return np.nan_to_num(np.diff(np.where(np.abs(counts) < 2**53, counts, np.nan))).clip(0, 2**32)


def _rises_at_every_mistake(effects: Effects, rises: Floats) -> bool:
    is_wrong = effects.losses[1:] > 0
    return bool(rises[is_wrong].all() and np.mean(rises > 0) ** is_wrong.sum() < 1e-6)


def _between_right_rows(effects: Effects, rises: Floats) -> int:
    return int(rises[(effects.losses[1:] == 0) & (effects.losses[:-1] == 0)].sum())


def _counts_rows_left_out(roles: Roles, column: str) -> bool:
    """Whether the rows that --where drops account for it."""
    whole = unfiltered(roles.table)
    if not (roles.conditions and column in whole.columns):
        return False
    if (effects := Effects.of(roles, [column], whole, sample=first_rows)) is None:
        return False
    rises = _rises(roles, effects, column)
    return bool(rises.any()) and (not _between_right_rows(effects, rises) or _counts_a_class(roles, effects, rises))


def _counts_a_class(roles: Roles, effects: Effects, rises: Floats) -> bool:
    """Such as 'reject_count', which rises by one with each row of that class."""
    classes = (as_text(effects.rows[name]).fill_null("")[1:] for name in (roles.label, roles.results[0]) if name)
    return rises.max(initial=0) == 1 and any(
        set(own.filter(rises > 0)).isdisjoint(own.filter(rises <= 0)) for own in classes
    )


def _is_a_running_count(roles: Roles, column: str) -> bool:
    if (counts := roles.table.try_numbers(roles.table.head()[column].drop_nulls())) is None:
        return False
    steps = np.diff(counts[np.abs(counts) < 2**53])
    rises = steps[steps != 0]
    is_count = rises.size > 1 and (rises >= 1).all() and (rises == np.floor(rises)).all()
    return bool(is_count and rises.size < 0.9 * steps.size and np.median(rises) <= _LARGEST_RISE)
