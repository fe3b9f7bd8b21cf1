"""Signs in what was not read."""

from collections.abc import Iterator

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._failures import OF_A_CRASH
from pacwise.observations._doubts._origins import is_fold, is_split
from pacwise.observations._doubts._retries import counts_tries
from pacwise.observations._doubts._vocabulary import is_person_like
from pacwise.observations._doubts._weights import is_about_sampling
from pacwise.observations._rows._views import stored
from pacwise.tables import Table, words


def unread_columns(table: Table) -> Iterator[Doubt]:
    """Keys that come too late in a file to be read, under a name that would have been looked into."""
    for column in sorted(stored(table).unread_keys()):
        if (
            names.is_another_label(column)
            or names.names_a_model(column)
            or is_about_sampling(column)
            or is_split(column)
            or is_fold(column)
            or OF_A_CRASH.search(words(column))
            or counts_tries(column)
            or is_person_like(column)
        ):
            text = (
                f"The key {listed([column])} may bear on the result, but comes too late in {table.name} to be read. "
                "Give it in the first row too, as null."
            )
            yield Doubt(assumption="true-labels", text=text)
            return
