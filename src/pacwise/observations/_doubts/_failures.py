"""Columns and cells that tell of a call that failed."""

import re

import numpy as np
import polars as pl

from pacwise.bounds import Mask
from pacwise.observations._doubts._roles import FALSE
from pacwise.tables import Table, as_text, is_plain, words

OF_A_CRASH = re.compile(r"time_?d?[_ ]?out|fail|error|exception|crash|refus")
_OF_AN_OUTCOME = re.compile(f"{OF_A_CRASH.pattern}|status|state|reason|disposition|(user|agent|reviewer)_(re)?action")
_OF_A_REMARK = re.compile(r"(^|_)(comment|note|remark|feedback)s?$")
_FAILURES = "(errors?|failures?|failed|exceptions?|timeouts?|crashes|refusals?)"
_DENIED = rf"(^|[ (])(0|no|zero|without) {_FAILURES}\b|{_FAILURES} ?[:=] ?0($|[ ,;)])"  # as in a log's '0 errors'
_HTTP_CODE = r"^(20[01]|4(0\d|13|22|29|99)|5(0[0-4]|2\d))(\.0)?$"


def may_tell_of_failures(table: Table, column: str) -> bool:
    if column not in table.columns:
        return False
    is_named = _OF_AN_OUTCOME.search(words(column)) or _is_a_remark(column)
    return bool(is_named) or holds_http_codes(table.head()[column])


def _is_a_remark(column: str) -> bool:
    return bool(_OF_A_REMARK.search(words(column)))


def holds_http_codes(cells: pl.Series) -> bool:
    if not is_plain(cells.dtype) or not (cells := cells.drop_nulls()).len():
        return False
    return all(as_text(part).str.contains(_HTTP_CODE).all() for part in (cells[:1], cells))


def tell_of_failure(cells: pl.Series) -> Mask:
    """Under a name such as 'error', any cell that is not empty or false. Under 'status', by word or HTTP code."""
    text = cells.str.strip_chars().str.to_lowercase()
    if OF_A_CRASH.search(words(cells.name)):
        return np.asarray((~text.is_in(["false", "none", "ok", *FALSE])).fill_null(False))
    text = text.str.replace_all(_DENIED, " ")
    if _is_a_remark(cells.name):
        return np.asarray(text.str.contains(f"{OF_A_CRASH.pattern}|wrong|incorrect|mistake|misclass").fill_null(False))
    return np.asarray(text.str.contains(rf"{OF_A_CRASH.pattern}|rate.?limit|^[45]\d\d(\.0)?$").fill_null(False))
