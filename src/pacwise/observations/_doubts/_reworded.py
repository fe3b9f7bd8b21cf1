"""The sign that texts have come again with another opening or another ending."""

from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._key_evidence import are_mostly_copies
from pacwise.observations._doubts._key_samples import Survey
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._statistics import Repeats
from pacwise.tables import as_text

_MOST_COLUMNS, _SHORTEST = 2, 25  # columns, characters


def reworded_copies(roles: Roles) -> Iterator[Doubt]:
    """Independent texts share stock phrases too, so the labels and the mistakes must both bear it out."""
    if roles.settings.cluster is not None or roles.is_inner or roles.label is None:
        return
    survey = Survey(keys={}, label=roles.label, result=roles.results[0], companions=[], is_scored=roles.are_scores)
    for key in [key for key in map(Key.of, roles.worded) if key.is_sentences][:_MOST_COLUMNS]:
        length = max(_SHORTEST, int(0.6 * (key.cells.str.len_chars().quantile(0.25) or 0)))
        for verb, start in (("end", -length), ("begin", 0)):
            if _part(key.cells, start, length).n_unique() > key.distinct - FEWEST_KEYS:
                continue
            rows = spread_rows(roles.table, [key.name, *survey.beside_keys]).drop_nulls(key.name)
            rows = rows.unique(key.name, maintain_order=True)
            repeats = Repeats(survey.described(rows, _part(rows[key.name], start, length).hash()), [])
            is_borne_out = repeats.mistakes_go_together or (repeats.is_designed and not repeats.mistakes_are_scattered)
            if are_mostly_copies(repeats) and is_borne_out:
                text = (
                    f"Many texts in {listed([key.name])} {verb} with the same words and have one label, so they "
                    "seem to be versions of one example. Keep one of each, or add a column that names the example and "
                    f"{roles.cure_for_repeats('EXAMPLE')}."
                )
                yield Doubt(assumption="independent-rows", text=text)
                return


def _part(texts: pl.Series, start: int, length: int) -> pl.Series:
    return as_text(texts).str.strip_chars().str.slice(start, length).str.to_lowercase()
