"""Cells that stand for nothing: empty ones, and numbers such as the latency of 0 for a call that was not made."""

import numpy as np
import polars as pl

from pacwise.bounds import Mask
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.tables import as_text, is_plain

_MOST_COLUMNS, _FEWEST_BLANK, _STEPS_APART = 10, 10, 10


def with_blank_numbers(roles: Roles) -> list[str]:
    columns = (name for name in roles.examined if name not in roles.few_values)
    return [name for name in columns if blank_numbers(roles, roles.glance[name]).sum() >= _FEWEST_BLANK][:_MOST_COLUMNS]


def blank_numbers(roles: Roles, cells: pl.Series) -> Mask:
    """The cells that are empty, or hold one number up to 0 that stands apart from many positive ones."""
    if (numbers := roles.table.try_numbers(cells)) is None:
        return np.zeros(cells.len(), bool)
    is_blank, is_low = np.isnan(numbers), numbers <= 0
    if not is_low.any() or np.unique(numbers[is_low]).size > 1:
        return is_blank
    usual = np.unique(numbers[(numbers > 0) & np.isfinite(numbers)])
    is_apart = usual.size > FEW_VALUES and (
        numbers[is_low][0] < 0 or usual[0] > _STEPS_APART * np.median(np.diff(usual[:FEW_VALUES]))
    )
    return is_blank | is_low if is_apart else is_blank


def is_mostly_empty(cells: pl.Series) -> bool:
    return is_plain(cells.dtype) and 2 * as_text(cells).null_count() > cells.len()
