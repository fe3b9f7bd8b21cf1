"""The columns by which a counted row is known again when it comes under a new id."""

import itertools
import math
from collections.abc import Callable, Iterable

import polars as pl

from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._statistics import rank_correlation
from pacwise.observations._doubts._vocabulary import tells_of_difficulty
from pacwise.observations._inner_codes import are_epochs, inner_codes
from pacwise.observations._rows._sequences import is_periodic
from pacwise.tables import as_text

_MOST_NUMBERINGS, _MOST_TIMES, _MOST_MEASURED_KEYS = 3, 2, 2
_MOST_TRAITS, _MOST_SUBJECTS = 20, 3
_LAST_LETTERS = 24
_CURRENCY = r"\p{Sc}"


def second_keys(columns: Iterable[pl.Series], given_id: str | None) -> list[str]:
    """The columns that may show an example which has come again under a new id.

    They hold phrases, many of them different, or distinct names or codes such as a ticket's. Nothing tells which are
    new with each export, so all are kept. So is the id, since the next file may have another beside it.
    """
    keys = [Key.of(cells) for cells in columns]
    texts = [key.name for key in keys if key.is_phrases and 4 * key.distinct > key.cells.len()]
    codes = (key for key in keys if key.is_unique and (key.has_letters or key.is_serial) and not key.is_about_the_run)
    # Beside an id that was named, the codes of shops or the names of files may recur. Words are an input.
    codes = (key for key in codes if given_id in (None, key.name) or key.cells.str.contains(r"\p{L} \S").all())
    return list(dict.fromkeys([*texts, *(key.name for key in codes)]))


def views_of(cells: pl.Series) -> list[Callable[[pl.Series], pl.Series]]:
    """What is compared of a second key. A text may come again in other letter case, behind 'RE:' or in HTML."""
    if (key := Key.of(cells)).is_sentences:
        return [as_text, _last_letters]
    return [_as_amounts if key.cells.str.contains(_CURRENCY).all() else as_text]


def _as_amounts(cells: pl.Series) -> pl.Series:
    """'1254.60' for '$1,254.60' and for '1.254,60 €'."""
    texts = as_text(cells)
    amounts = texts.str.replace_all(rf"{_CURRENCY}|\s", "").str.replace_all(r"[.,'](\d{3})\b", "${1}")
    return amounts.zip_with(texts.str.contains(_CURRENCY).fill_null(False), texts)


def _last_letters(texts: pl.Series) -> pl.Series:
    endings = as_text(texts).str.tail(4 * _LAST_LETTERS).str.to_lowercase()
    return endings.str.replace_all(r"<[^<>]*>|&#?\w+;|[\W\d]", "").str.tail(_LAST_LETTERS)


def measured_keys(columns: Iterable[pl.Series]) -> list[str]:
    """The columns of fine measurements, such as amounts or scores. Those of a clock or a grid recur in every run."""
    found = []
    keys = (Key.of(_as_amounts(cells)) for cells in columns)
    for key in (key for key in keys if key.is_measurement and 10 * key.distinct > 9 * key.cells.len()):
        assert key.numbers is not None
        numbers = key.numbers.filter(key.numbers.is_finite())
        if numbers.len() < 2 * FEWEST_KEYS:
            continue
        is_a_grid = 10 * numbers.sort().diff().round_sig_figs(3).n_unique() <= numbers.len()
        is_in_order = rank_correlation(numbers[1:].to_numpy(), numbers[:-1].to_numpy()) >= 0.5
        if not is_a_grid and (names.is_score(key.name) or not is_in_order):  # rows may be sorted by a score
            found.append(key.name)
    return found[:_MOST_MEASURED_KEYS]


def trait_columns(columns: Iterable[pl.Series]) -> tuple[str, ...]:
    """Those such as an age and a country, which another run would not change, if together they tell most rows apart."""
    keys = {cells.name: Key.of(cells) for cells in itertools.islice(columns, _MOST_TRAITS)}
    found = {name: key for name, key in keys.items() if _may_be_a_trait(key)}
    if len(found) < 2:
        return ()
    rows = pl.DataFrame({name: key.cells for name, key in found.items()})
    is_a_grid = math.prod(key.distinct for key in found.values()) < 5 * rows.height  # as the wells of every plate are
    return tuple(sorted(found)) if 10 * rows.n_unique() > 9 * rows.height and not is_a_grid else ()


def _may_be_a_trait(key: Key) -> bool:
    """Not what counts on or comes in rounds, as the number of a batch or the place in one does in every run."""
    if key.empty_cells or key.distinct < 2 or key.cells.len() < 2 * FEWEST_KEYS or names.is_id(key.name):
        return False
    if key.is_measurement or key.is_a_time or key.is_about_the_run or tells_of_difficulty(key.name):
        return False
    if key.is_unique and (key.numbers is None or key.is_serial or key.counts_rows(key.distinct)):
        return False
    ranks = (key.cells if key.numbers is None else key.numbers).rank().to_numpy()
    return rank_correlation(ranks[1:], ranks[:-1]) < 0.5 and not is_periodic(key.cells)


def subject_columns(columns: Iterable[pl.Series], labels: pl.Series, given_id: str | None) -> list[str]:
    """Further ids or codes, such as 'patient_id'. A subject with one row in each file shows only across the files."""
    keys = [key for key in map(Key.of, columns) if key.name != given_id and not key.is_about_the_run]
    ids = [key for key in keys if names.is_id(key.name)]
    further = [*ids, *(key for key in keys if key.is_code and not names.is_id(key.name))]
    found = [key.name for key in further if 2 * key.distinct > key.cells.len() and (given_id or len(further) > 1)]
    return found[:_MOST_SUBJECTS] if found and not is_periodic(labels) else []


def without_queries(cells: pl.Series) -> pl.Series:
    """What is compared of a subject. A signed address has another query in each export."""
    return as_text(cells).str.replace(r"^(\w+://[^?]*\.\w{2,5})\?.*[Ss]ig.*$", "$1")


def numberings(columns: Iterable[pl.Series], labels: pl.Series, given_id: str | None) -> list[str]:
    """The columns of distinct whole numbers, such as 'question_no', or times. Other examples may well have the same."""
    keys = [Key.of(cells) for cells in columns]
    # Any code of ten digits may look like seconds since 1970, so those come last.
    timed = [*(key for key in keys if key.is_a_time), *(key for key in keys if are_epochs(key.cells))]
    times = [key.name for key in timed if 4 * key.distinct >= key.cells.len() + key.empty_cells]
    found = [key for key in keys if key.is_unique and key.is_whole and key.name not in times]
    if given_id is not None:  # then only the place in a list of questions, which like labels must bear out
        found = [key for key in found if key.counts_rows(key.distinct) and not is_periodic(labels)]
    found.sort(key=lambda key: not key.counts_rows(key.distinct))
    return [*(key.name for key in found[:_MOST_NUMBERINGS]), *times[:_MOST_TIMES]]


def coded_columns(columns: Iterable[pl.Series], labels: pl.Series) -> list[str]:
    """The columns of ids whose `inner_codes` number the rows. Where labels come in rounds, like codes show nothing."""
    codes = (key for key in map(Key.of, columns) if key.is_a_coded_id)
    found = [key.name for key in codes if 2 * inner_codes(key.cells).n_unique() > key.distinct]
    return found[:_MOST_NUMBERINGS] if found and not is_periodic(labels) else []
