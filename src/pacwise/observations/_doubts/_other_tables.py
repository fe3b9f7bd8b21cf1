"""Signs that a second column of labels belongs to rows that were not counted, as after a join or on a shared sheet."""

import itertools
import re
from collections.abc import Iterator, Sequence

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._chance import agree_beyond_chance
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._vocabulary import OF_A_GUESSED_LABEL
from pacwise.observations._labels import Classes
from pacwise.tables import as_text, words

_OF_A_STAND_IN = re.compile(f"{OF_A_GUESSED_LABEL.pattern}|annotator|rater")
_OF_MORE_ROWS = re.compile(r"\d+|miss\w*|wrong|fail\w*|errors?|hard|rest|more|cont(inued|d)?|duplicated")
_OF_FAILURES = re.compile(r"fail|error|crash|time_?d?_?out|skip|(^|_)mis|wrong|unanswered|refus|reject|drop|exclu")
_FEWEST_ROWS, _FEWEST_SHARED = 4, 20
_MOST_SHORT = 10  # columns


def uncounted_labels(roles: Roles) -> Iterator[Doubt]:
    if roles.label is None or roles.label in roles.results:
        return
    rows, label = roles.glance, roles.label
    columns = [name for name in roles.examined if _is_named_like(name, label)]
    short = [name for name in roles.examined if _ends_early(rows[name])][:_MOST_SHORT]
    if not columns and len(short) < 2:
        return
    spellings = as_text(rows[label]).drop_nulls().unique().to_list()
    classes = Classes(spellings, match="loose", decimal_comma=roles.table.decimal_comma)
    own = classes.keys_of(rows[label])
    for column in columns:
        other = classes.keys_of(rows[column])
        if _fills_the_gaps(own, other):
            text = (
                f"Rows with no {listed([label])} were skipped, but {listed([column])} has the same labels elsewhere, "
                "and has them there too. A join leaves such gaps where a model failed. Fill them in from that column."
            )
        elif (partner := _partner(roles, column, label)) and _stands_beside(
            own, other, _is_named_as_more(column, label)
        ):
            text = _second_table([column, partner])
        else:
            continue
        yield Doubt(assumption="random-sample", text=text)
        return
    blocks = {name: keys for name in short if _holds_other_examples(own, keys := classes.keys_of(rows[name]))}
    for pair in itertools.combinations(blocks, 2):
        if _are_label_and_prediction(*(blocks[name] for name in pair)):
            yield Doubt(assumption="random-sample", text=_second_table(pair))
            return


def failures_beside(roles: Roles) -> Iterator[Doubt]:
    """A short column such as 'failed_id', whose ids have no row of their own."""
    rows = roles.glance
    for column in (name for name in roles.examined if _OF_FAILURES.search(words(name))):
        failed = as_text(rows[column]).drop_nulls()
        is_named = _ends_early(rows[column]) and re.search("(^|_)ids?$", words(column))
        # Sorting the sheet scatters the list, and then its spelling must show what it is.
        is_a_list = _ends_early(rows[column]) or (
            _FEWEST_ROWS <= failed.len() < rows.height and failed.str.contains(r"\D").all()
        )
        if not (is_named or (is_a_list and _look_like_the_ids(roles, failed))):
            continue
        others = (as_text(rows[name]) for name in roles.examined if name != column)
        if all(2 * failed.is_in(cells.implode()).sum() < failed.len() for cells in others):
            text = (
                f"{listed([column])} lists examples that seem to have no row of their own. Give each one. An empty "
                "result counts as a mistake."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _look_like_the_ids(roles: Roles, cells: pl.Series) -> bool:
    """Whether they are all different, and spelled as a full column of distinct values is, but for their digits."""
    others = (as_text(roles.glance[name]) for name in roles.examined)
    ids = (own for own in others if not own.has_nulls() and own.is_unique().all())
    shapes = cells.str.replace_all("[0-9]", "0")
    return cells.is_unique().all() and any(
        shapes.is_in(own.str.replace_all("[0-9]", "0").implode()).all() for own in ids
    )


def _second_table(columns: Sequence[str]) -> str:
    return (
        f"{listed(columns)} seem to be a second table beside the first, whose rows were not counted. Put all the rows "
        "under one header."
    )


def _ends_early(cells: pl.Series) -> bool:
    return _FEWEST_ROWS <= cells.count() < cells.len() and not cells.head(cells.count()).has_nulls()


def _holds_other_examples(own: pl.Series, other: pl.Series) -> bool:
    is_unrelated = 2 * (own == other).sum() < other.count() or not agree_beyond_chance(own, other)
    return _stands_beside(own, other, is_named_as_more=False) and is_unrelated


def _are_label_and_prediction(one: pl.Series, other: pl.Series) -> bool:
    """Under any names: as in a list of mistakes, or in further results. Two flags go together far less."""
    share = (one == other).sum() / max(one.count(), 1)
    return one.count() == other.count() and (share == 0 or (share >= 0.8 and agree_beyond_chance(one, other)))


def _is_named_like(column: str, label: str) -> bool:
    is_named = names.is_another_label(column) or f"_{words(label)}_" in f"_{words(column)}_"
    return is_named and not (names.is_model(column) or _OF_A_STAND_IN.search(words(column)))


def _fills_the_gaps(own: pl.Series, other: pl.Series) -> bool:
    are_equal = (own == other).drop_nulls()
    is_twin = are_equal.len() >= _FEWEST_SHARED and are_equal.all()
    return is_twin and (own.is_null() & other.is_not_null()).sum() >= _FEWEST_ROWS


def _partner(roles: Roles, column: str, label: str) -> str | None:
    """'missed prediction' for 'missed label'."""
    own = set(words(column).split("_")) - {"label", *words(label).split("_")}
    partners = (name for name in roles.table.columns if name != column and names.is_a_prediction(name))
    return next((name for name in partners if own and own <= set(words(name).split("_"))), None)


def _is_named_as_more(column: str, label: str) -> bool:
    """'label.1' or 'missed label' beside 'label'. 'topic label' is rather that of another task."""
    own, first = (set(words(name).split("_")) for name in (column, label))
    return first < own and any(_OF_MORE_ROWS.fullmatch(word) for word in own - first)


def _stands_beside(own: pl.Series, other: pl.Series, is_named_as_more: bool) -> bool:
    """Whether it holds the same classes for other examples, from the top down.

    If it ends in the same row as the first, it could be a second task's or a second annotator's, and needs more.
    """
    if other.count() == own.count() and (not is_named_as_more or agree_beyond_chance(own, other)):
        return False
    filled = other.drop_nulls() if is_named_as_more else other.head(other.count())  # the sheet may have been sorted
    is_block = filled.len() >= _FEWEST_ROWS and not filled.has_nulls()
    return is_block and filled.is_in(own.implode()).sum() >= 0.9 * filled.len() and not (own == other).all()
