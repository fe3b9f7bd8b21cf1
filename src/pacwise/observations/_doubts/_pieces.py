"""Rows that are pieces of a few recordings, which are too few to show in the mistakes that their rows go together."""

import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key, are_recordings
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.tables import words

MANY_SOURCES = 30  # of fewer, it may be luck that the model fails on none
_FEWEST_PIECES, _MOST_PLACES, _MOST_SOURCES = 5, 2, 8
_OF_A_PLACE = re.compile(r"(^|_)(start|begin|onset|frame|window|slice)(?!_(line|row))(_|$)")
_OF_A_MATCH = re.compile(r"ref(erence)?_|match|nearest|template|gallery|catalog|prototype")


def pieces_of_recordings(roles: Roles) -> Iterator[Doubt]:
    """A column names media files with one label each, or a place such as 'start_s' starts over in each value."""
    if roles.settings.cluster is not None:
        return
    places = [name for name in roles.examined if _is_a_place(roles.glance[name])][:_MOST_PLACES]
    named_files = [cells.name for cells in roles.texts if are_recordings(cells.head(100))]
    named_files = [name for name in named_files if not _OF_A_MATCH.search(words(name))]
    columns = [name for name in roles.examined if name not in places and (places or name in named_files)]
    sources = [name for name in columns if _may_name_sources(roles, name)][:_MOST_SOURCES]
    found = [name for name in sources if name in named_files and _is_finer_than_the_label(roles, name)]
    if places and sources and not found:
        rows = spread_rows(roles.table, [*sources, *places])
        found = [name for name in sources if any(_starts_over(rows[place], rows[name]) for place in places)]
    if found:
        text = (
            f"The rows with one value of {listed(found[:1])} seem to be pieces of one recording, so they are not "
            f"independent and the bound is too tight: {roles.cure_for_repeats(found[0])}."
        )
        yield Doubt(assumption="independent-rows", text=text)


def _is_a_place(cells: pl.Series) -> bool:
    """It counts from near zero, as the time of day does not."""
    if not _OF_A_PLACE.search(words(cells.name)) or (numbers := Key.of(cells).numbers) is None:
        return False
    return bool(numbers.to_numpy().min() < numbers.to_numpy().max() / 2)


def _may_name_sources(roles: Roles, column: str) -> bool:
    key = Key.of(roles.glance[column])
    if not 1 < key.distinct <= key.cells.len() / _FEWEST_PIECES or key.is_measurement or key.is_about_the_run:
        return False
    return _is_finer_than_the_label(roles, column) if roles.fixes_the_label(column) else key.distinct < MANY_SOURCES


def _is_finer_than_the_label(roles: Roles, column: str) -> bool:
    rows = roles.glance
    return roles.fixes_the_label(column) and rows[column].n_unique() > rows[str(roles.label)].n_unique()


def _starts_over(places: pl.Series, sources: pl.Series) -> bool:
    """Each source has a place once, and most places are in several, far too often for that to be chance."""
    pairs = pl.DataFrame([places, sources]).drop_nulls()
    is_a_grid = pairs[places.name].n_unique() <= pairs.height - max(3 * FEWEST_KEYS, pairs.height / 3)
    return is_a_grid and pairs.is_unique().all()
