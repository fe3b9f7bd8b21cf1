"""Signs that a --where drops the rows on which the model did badly."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from shlex import quote

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._default_labels import wait_for_their_marks
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._failures import may_tell_of_failures, tell_of_failure
from pacwise.observations._doubts._roles import Roles, values_of
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._rows._views import unfiltered
from pacwise.tables import as_text, words

_SEPARATOR = re.compile(r"(?<=[^\W\d_]{2})[-_ ](?=[^\W_])")  # after two letters
_OF_EXCLUSION = re.compile(r"(^|_)((ex|in)cluded?|drop(ped)?|ignored?|skip(ped)?|keep|omit(ted)?|outlier)(_|$)")


def filter_on_results(roles: Roles) -> Iterator[Doubt]:
    """A --where that keeps the rows that the model got right, and drops those that it got wrong."""
    if not (conditions := roles.conditions):
        return
    whole = unfiltered(roles.table)
    with contextlib.suppress(InputError):  # the rows that --where drops may hold anything
        for model in roles.results[:3]:
            effects = Effects.of(replace(roles, results=[model]), list(conditions), whole)
            for column, values in conditions.items() if effects else ():
                assert effects is not None
                kept = values.found_in(effects.rows[column]).to_numpy()
                dropped = ~kept
                if (
                    dropped.sum() >= 5
                    and not wait_for_their_marks(roles, effects.rows[column], effects.rows[model])[dropped].all()
                    and effects.losses[dropped].mean() > (0.5 if _OF_EXCLUSION.search(words(column)) else 0.9)
                    and effects.losses[kept].sum() < 0.05 * kept.sum()
                ):
                    text = (
                        f"--where on {listed([column])} drops the mistakes of {listed([model])}. Leave it out, unless "
                        "those rows were added to the sample for being mistakes."
                    )
                    if roles.label is None and effects.rows[model].filter(dropped).is_null().all():
                        text += " If they only wait for their marks, give --unlabelled '' in its place."
                    yield Doubt(assumption="random-sample", text=text)
                    return


def filter_on_failures(roles: Roles) -> Iterator[Doubt]:
    """A --where such as 'http_status=200', which drops the rows that have no score because the call failed."""
    whole = unfiltered(roles.table)
    columns = [name for name in roles.conditions if may_tell_of_failures(whole, name)] if roles.are_scores else []
    if not columns:
        return
    rows = spread_rows(whole, [*columns, roles.results[0]])
    for column in columns:
        dropped = rows.filter(~roles.conditions[column].found_in(rows[column]))
        is_lost = tell_of_failure(as_text(dropped[column])) & as_text(dropped[roles.results[0]]).is_null().to_numpy()
        if is_lost.sum() >= 5:
            text = (
                f"--where on {listed([column])} drops rows where {listed(roles.results[:1])} is empty after a failure. "
                "The model missed those too, so leave the --where out."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def filter_on_a_spelling(roles: Roles) -> Iterator[Doubt]:
    """A --where that keeps 'de_DE' and drops 'de-DE'."""
    for column, kept in roles.conditions.items():
        wanted = {_without_separators(text) for text in kept.texts if _SEPARATOR.search(text)}
        others = sorted(values_of(unfiltered(roles.table), column) or ()) if wanted and not kept.exact else ()
        for value in (value for value in others if not kept.holds(value) and _without_separators(value) in wanted):
            text = (
                f"--where drops the rows where {listed([column])} is {listed([value])}, which may be another spelling "
                f"of a value that it keeps. Give --where {quote(f'{column}={value}')} too."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _without_separators(text: str) -> str:
    return _SEPARATOR.sub("", text).casefold()
