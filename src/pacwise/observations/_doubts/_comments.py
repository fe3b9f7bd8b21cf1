"""When flawless rows without a comment are no sign, since people comment on what is wrong."""

import re

import polars as pl

from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._failures import is_a_remark
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.tables import as_text, words

_OF_WHO_CHECKED = re.compile(r"(checked|reviewed|verified|graded|marked)_by")
_OF_NOBODY = re.compile(
    r"^$|^(na|n_a|tbd|todo)$|no(ne|body|t_)|unknown|unassigned|pending|default|auto|system|model|bot"
)


def is_empty_where_all_is_well(roles: Roles, column: str) -> bool:
    """Whether somebody checked each row, and the column has a few remarks, each for right rows or for wrong ones."""
    if not (is_a_remark(column) and column in roles.few_values and _says_who_checked_each(roles)):
        return False
    if (effects := Effects.of(roles, [column], sample=glance)) is None:
        return False
    rows = pl.DataFrame({"remark": as_text(effects.rows[column]), "is_wrong": effects.losses > 0}).drop_nulls()
    return rows.n_unique() == rows["remark"].n_unique()


def _says_who_checked_each(roles: Roles) -> bool:
    """A single name in every row may have been filled in beforehand."""
    columns = [name for name in roles.unused if _OF_WHO_CHECKED.fullmatch(words(name)) and name in roles.few_values]
    if not columns or any(map(_OF_NOBODY.search, roles.few_values[columns[0]])):
        return False
    checkers = as_text(roles.glance[columns[0]])
    return not checkers.has_nulls() and checkers.n_unique() > 1
