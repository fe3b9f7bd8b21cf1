"""The sign that examples have come again under ids that are written another way, as when their folder has moved."""

from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._key_samples import Survey
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._statistics import Repeats
from pacwise.observations._inner_codes import are_sparse, inner_codes
from pacwise.observations._rows._sequences import is_periodic
from pacwise.tables import as_text

_MOST_COLUMNS, _MOST_COPIES, _FEWEST_GLANCED = 3, 10, 3


def renamed_copies(roles: Roles) -> Iterator[Doubt]:
    """Each folder or task may well number its own examples, so the labels or the mistakes must bear it out."""
    if roles.settings.cluster is not None or roles.is_inner:
        return
    ids = [key for key in map(Key.of, roles.worded) if key.is_a_coded_id or _are_partly_bare(key)]
    survey = Survey(keys={}, label=roles.label, result=roles.results[0], companions=[], is_scored=roles.are_scores)
    for key in ids[:_MOST_COLUMNS]:
        if not FEWEST_KEYS <= inner_codes(key.cells).n_unique() <= key.distinct - _FEWEST_GLANCED:
            continue
        rows = spread_rows(roles.table, [key.name, *survey.beside_keys]).unique(key.name, maintain_order=True)
        codes = inner_codes(as_text(rows[key.name]))
        rows, codes = rows.filter(codes.is_not_null()), codes.drop_nulls()
        if _are_copies(roles, Repeats(survey.described(rows, codes.hash()), [], roles.weighs_labels), codes):
            pair = as_text(rows[key.name]).filter(codes == codes.filter(codes.is_duplicated())[0])[:2]
            text = (
                f"Values of {listed([key.name])} such as {listed(pair.to_list())} end in the same code and have like "
                "results, so they seem to name one example. Keep one copy of each, or add a column that names the "
                f"example and {roles.cure_for_repeats('EXAMPLE')}."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def _are_partly_bare(key: Key) -> bool:
    """Such as '4229' in some rows, and 'tickets/4229' in others."""
    is_bare = key.cells.str.contains(r"^\d+$")
    return bool(is_bare.any()) and key.is_unique and Key(key.name, key.cells.filter(~is_bare)).is_a_coded_id


def _are_copies(roles: Roles, repeats: Repeats, codes: pl.Series) -> bool:
    if repeats.extra_rows < FEWEST_KEYS or repeats.has_few_for_each_class(5):
        return False
    if repeats.usual_size > _MOST_COPIES and not (repeats.is_designed and repeats.mistakes_go_together):
        return False
    if repeats.labels_differ or repeats.mistakes_are_scattered:
        return False
    if repeats.rows_go_together:
        return not is_periodic(roles.table.head()[roles.label or roles.results[0]])
    return 20 * repeats.extra_rows > codes.len() and are_sparse(codes, roles.rows or codes.len())
