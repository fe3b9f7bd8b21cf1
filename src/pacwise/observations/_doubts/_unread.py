"""Signs in what was not read."""

import re
from collections.abc import Iterator

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._folds import is_fold
from pacwise.observations._doubts._origins import is_split
from pacwise.observations._doubts._retries import counts_the_models_tries
from pacwise.observations._doubts._weights import is_about_sampling
from pacwise.observations._rows._views import stored
from pacwise.tables import Table, words

_OF_A_MISHAP = re.compile(r"(^|_)(errors?|exception|fail(ed|ure)?|timeout|timed_out|crash(ed)?|overrid(e|den))(_|$)")


def unread_columns(table: Table) -> Iterator[Doubt]:
    """Keys that come too late in a file to be read, under a name that would have been looked into."""
    for column in sorted(stored(table).unread_keys()):
        if (
            names.is_another_label(column)
            or names.names_a_model(column)
            or is_about_sampling(column)
            or is_split(column)
            or is_fold(column)
            or _OF_A_MISHAP.search(words(column))
            or counts_the_models_tries(column)
        ):
            text = (
                f"The key {listed([column])} may bear on the result, but comes too late in {table.name} to be read. "
                "Give it in the first row too, as null."
            )
            yield Doubt(assumption="true-labels", text=text)
            return
