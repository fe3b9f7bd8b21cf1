"""Telling a feature from a key by rows at even steps, so that a long table need not be searched for its repeats.

Where most of those rows share their value with others of unrelated labels, so do most rows of the table. Every sign of
repeats passes over such a column, unless it is an id.
"""

from collections.abc import Collection

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise.observations._doubts._key_samples import Survey
from pacwise.observations._doubts._spread import MOST_SPREAD, is_whole, spread_rows
from pacwise.observations._doubts._statistics import Repeats
from pacwise.tables import Table

_LEAST_SHARED = 0.75
_FEWEST_PAIRS = 1000


def features_among(table: Table, survey: Survey) -> list[str]:
    if not (keys := _plain_keys(survey)):
        return []
    columns = [*filter(None, [survey.label]), *(name for key in keys for name in survey.keys[key])]
    if is_whole(table, columns):
        return []
    found = _with_labels(spread_rows(table, columns), survey, keys)
    return [key for key, repeats in found.items() if _is_a_feature(repeats)]


def likely_features(head: pl.DataFrame, survey: Survey) -> list[str]:
    """The keys that `features_among` will probably find, going by the first rows. A miss only costs another pass."""
    found = _with_labels(head, survey, _plain_keys(survey))
    # Among n rows of v values, about n² / 2v repeat one. The smallest spread must have four rows for each value.
    fewest_repeats = 4 * head.height**2 / MOST_SPREAD
    return [key for key, repeats in found.items() if repeats.extra_rows >= fewest_repeats and repeats.labels_differ]


def recur_by_chance(table: Table, survey: Survey, key: str) -> bool:
    """Whether the key's columns repeat together as often when each is shuffled within every class."""
    assert survey.label is not None
    columns = list(survey.keys[key])
    rows = spread_rows(table, [survey.label, *columns])[[survey.label, *columns]]
    shuffled = rows.with_columns(
        cells.gather(_shuffle_within(rows[survey.label], seed)) for seed, cells in enumerate(rows[columns])
    )
    distinct, by_chance = rows.n_unique(), shuffled.n_unique()
    return distinct >= 0.9 * by_chance and rows.height - by_chance > 0.9 * (rows.height - distinct)


def _shuffle_within(labels: pl.Series, seed: int) -> NDArray[np.intp]:
    """For each row, the place of a random one with the same label."""
    classes = labels.hash().to_numpy()
    places = np.empty(classes.size, np.intp)
    places[np.argsort(classes)] = np.lexsort((np.random.default_rng(seed).random(classes.size), classes))
    return places


def _plain_keys(survey: Survey) -> list[str]:
    """Without labels nothing shows that rows are different examples, and among clusters the keys are few anyway."""
    if survey.label is None or survey.cluster is not None:
        return []
    return [key for key in survey.keys if key not in survey.ids]


def _with_labels(rows: pl.DataFrame, survey: Survey, keys: Collection[str]) -> dict[str, Repeats]:
    if not keys:
        return {}
    labels = survey.labels(rows)
    return {
        key: Repeats(pl.DataFrame({"key": survey.hashes(rows, key), "label": labels}).drop_nulls(), []) for key in keys
    }


def _is_a_feature(repeats: Repeats) -> bool:
    is_shared = repeats.extra_rows >= max(_FEWEST_PAIRS, _LEAST_SHARED * repeats.rows.height)
    return is_shared and repeats.labels_are_unrelated and not repeats.may_be_one_hot
