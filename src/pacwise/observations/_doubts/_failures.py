"""Columns and cells that tell of a call that failed."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from pacwise.bounds import Mask
from pacwise.observations._doubts._roles import FALSE, Roles
from pacwise.tables import Table, as_text, is_plain, words

OF_A_CRASH = re.compile(r"time_?d?[_ ]?out|fail|error|exception|crash|refus")
_OF_AN_OUTCOME = re.compile(f"{OF_A_CRASH.pattern}|status|state|reason|disposition|(user|agent|reviewer)_(re)?action")
_OF_A_REMARK = re.compile(r"(^|_)(comment|note|remark|feedback)s?$")
_FAILURES = "(errors?|failures?|failed|exceptions?|timeouts?|crashes|refusals?)"
_DENIED = rf"(^|[ (])(0|no|zero|without) {_FAILURES}\b|{_FAILURES} ?[:=] ?0($|[ ,;)])"  # as in a log's '0 errors'
_OF_A_LOST_CALL = "rate.?limit|deadline.?exceeded|dead.?letter|^dlq$"
_OF_A_WAIT = re.compile(r"latency|elapsed|(^|_)(ms|s|secs?|seconds|time|runtime|took)$")
_OF_A_RECORDING = re.compile("duration|length|audio|video|clip|start|end|offset")
_FEWEST_CUT_OFF = 10
_A_FAILURE = r"(?i)^\s*(timed?[_ -]?out|(runtime_|api_)?error(ed)?|exception|crash(ed)?|killed|aborted|oom)\s*$"
_OF_AN_EXIT_CODE = re.compile(r"(.+_)?(exit|return)_?(code|status)|exit|rc")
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
    return np.asarray(text.str.contains(rf"{OF_A_CRASH.pattern}|{_OF_A_LOST_CALL}|^[45]\d\d(\.0)?$").fill_null(False))


def columns_of_bad_ends(table: Table, columns: Sequence[str]) -> list[str]:
    """Exit codes and waits; and under any name, those in which some cell is a word such as 'timeout'."""
    found = {name for name in columns if _is_a_wait(name) or _OF_AN_EXIT_CODE.fullmatch(words(name))}
    kinds = table.head().schema
    texts = [name for name in columns if name not in found and kinds[name] in (pl.String, pl.Categorical, pl.Enum)]
    for batch in table.batches(texts) if texts else ():
        found |= {cells.name for cells in batch if cells.cast(pl.String).str.contains(_A_FAILURE).any()}
    return [name for name in columns if name in found]


def ended_badly(table: Table, cells: pl.Series, is_right: Mask) -> Mask:
    """The rows in which a whole column tells of a failure. Beside a right answer, 'error' is only a topic."""
    pattern = rf"{_A_FAILURE}|^-?[1-9]\d*(\.0)?$" if _OF_AN_EXIT_CODE.fullmatch(words(cells.name)) else _A_FAILURE
    failed = np.asarray(as_text(cells).str.contains(pattern).fill_null(False))
    if _is_a_wait(cells.name):
        failed = failed | ran_out_of_time(table, cells)
    return np.zeros_like(failed) if is_right[failed].any() else failed


def _is_a_wait(column: str) -> bool:
    return bool(_OF_A_WAIT.search(words(column))) and not _OF_A_RECORDING.search(words(column))


def with_time_limits(roles: Roles) -> list[str]:
    waits = filter(_is_a_wait, roles.examined)
    return [name for name in waits if ran_out_of_time(roles.table, roles.glance[name]).any()]


def ran_out_of_time(table: Table, waits: pl.Series) -> Mask:
    """The rows at a time limit: the longest waits are within 1% of each other, and twice as long as the usual ones."""
    numbers = table.try_numbers(waits)
    if numbers is None or (known := numbers[np.abs(numbers) < 2**53]).size < 2 * _FEWEST_CUT_OFF or known.min() < 0:
        return np.zeros(waits.len(), bool)
    limit = 0.99 * np.sort(known)[-_FEWEST_CUT_OFF]
    others, longest = known[known < limit], known[known >= limit]
    is_a_limit = 2 * others.size > known.size and np.median(longest) <= 1.02 * limit
    is_a_limit = is_a_limit and np.unique(others).size > _FEWEST_CUT_OFF and limit > 2 * np.quantile(others, 0.9)
    return np.asarray((numbers >= limit) & is_a_limit)
