"""What is left of an id when it is written another way: the 64434 of '/data/img_064434.jpg' and of 'run2-64434'."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from pacwise.tables import as_text

TIME = re.compile(r"^([\d./-]{6,10})[ T](\d\d?:\d\d)(:\d\d)?(\.\d{1,3})?.*")
_TIME_IN_ANY_ORDER = (
    r"^(?:[0-9]{4}[./-])?(?P<one>[0-9]{1,2})[./-](?P<other>[0-9]{1,2})(?:[./-][0-9]{2,4})?[ T]"
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})[0-9:.]* ?(?:(?P<half>[AaPp])[Mm])?"
)
_EPOCH = r"^([1-3][0-9]{9})([0-9]{3}|\.[0-9]+)?$"
_ZONED_TIME = r"^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d(?:\.\d+)?) ?([+-]\d\d):?(\d\d)$"
_AFTER_THE_NAME = r"(\.[A-Za-z]\w{1,4})?(\?.*)?$"  # an extension, and the query of an address
_WORD_WITH_A_DIGIT = r"[0-9A-Za-z]*[0-9][0-9A-Za-z]*"
_NUMBERED_WORD = r"^[A-Za-z]*0*([0-9]+)$"
_SPARSE = 70  # numbers from one row to the next
_SHORTEST_DIGEST, _FIRST_DIGESTS, _FEWEST_TIMES = 8, 50, 20


def inner_codes(ids: pl.Series) -> pl.Series:
    """The last word of each id that has a digit; if that is letters and then a number, the number."""
    names = ids.str.strip_chars().str.replace(_AFTER_THE_NAME, "")
    return names.str.extract_all(_WORD_WITH_A_DIGIT).list.last().str.replace(_NUMBERED_WORD, "$1")


def spellings_of(cells: pl.Series, *, is_coded: bool) -> list[Callable[[pl.Series], pl.Series]]:
    """What is compared of a column that numbers the rows. Another export may give a time in its zone, or in UTC."""
    if is_coded:
        return [lambda codes: inner_codes(as_text(codes))]
    if are_epochs(as_text(cells).drop_nulls()):
        return [_from_epochs]
    patterns = {_in_utc: _ZONED_TIME, _to_the_minute: _TIME_IN_ANY_ORDER}
    return [_as_numbering, *(own for own, pattern in patterns.items() if as_text(cells).str.contains(pattern).any())]


def _to_the_minute(cells: pl.Series) -> pl.Series:
    """What a spreadsheet of any country leaves of a time. It may put the day or the month first."""
    parts = as_text(cells).str.extract_groups(_TIME_IN_ANY_ORDER).struct.unnest()
    one, other, hour = (pl.col(name).cast(pl.Int64) for name in ("one", "other", "hour"))
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    numbers = (pl.min_horizontal(one, other), pl.max_horizontal(one, other), hour)
    spelled = pl.format("0000-{}-{} {}:{}", *(own.cast(pl.String).str.zfill(2) for own in numbers), "minute")
    return parts.select(spelled.alias(cells.name)).to_series().fill_null(as_text(cells))


def are_epochs(texts: pl.Series) -> bool:
    """Seconds or milliseconds since 1970, in this century."""
    return bool(texts.len()) and all(own.str.contains(_EPOCH).all() for own in (texts[:1], texts))


def _from_epochs(cells: pl.Series) -> pl.Series:
    texts = as_text(cells)
    seconds, rest = (texts.str.extract(_EPOCH, group) for group in (1, 2))
    times = pl.from_epoch(seconds.cast(pl.Int64)).dt.to_string("%Y-%m-%d %H:%M:%S")
    return _as_numbering((times + "." + rest.str.strip_prefix(".").fill_null("0")).fill_null(texts))


def _in_utc(cells: pl.Series) -> pl.Series:
    zoned = as_text(cells).str.replace(_ZONED_TIME, "${1} ${2}${3}:${4}")
    times = zoned.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%:z", strict=False).dt.to_string("%Y-%m-%d %H:%M:%S%.f")
    return _as_numbering(times.fill_null(zoned))


def _as_numbering(cells: pl.Series) -> pl.Series:
    """Of a time, what every format spells alike."""
    times = as_text(cells).str.replace(TIME.pattern, "${1} ${2}${3}${4}")
    times = times.str.replace(r"( \d+:\d\d:\d\d)(?:\.0+|(\.\d*[1-9])0+)$", "${1}${2}")
    return times.str.replace(r"( \d+:\d\d):00$", "${1}")


def are_sparse(codes: pl.Series, rows: int) -> bool:
    """Whether other examples would hardly have these codes: digests, or irregular numbers from a far wider range."""
    codes = codes.drop_nulls().unique(maintain_order=True)
    numbers = codes.cast(pl.Int64, strict=False).drop_nulls()
    if 2 * numbers.len() <= codes.len():
        first = codes.filter(codes.str.len_bytes() >= _SHORTEST_DIGEST)[:_FIRST_DIGESTS]
        return 2 * first.str.replace_all("[0-9]", "").n_unique() > max(first.len(), _FIRST_DIGESTS / 5)
    steps = np.diff(numbers.sort().to_numpy().astype(np.uint64))
    if 2 * np.unique(steps).size <= steps.size or not steps.any():
        return False  # such as every 300th frame
    return bool(np.median(steps) / np.gcd.reduce(steps) * numbers.len() > _SPARSE * rows)


def are_irregular_times(texts: pl.Series, share: float = 0.5) -> bool:
    """Whether no one step between them has more than this `share`, as it has for a clock that ticks."""
    clocks = texts.str.strip_chars().filter(texts.str.contains(TIME.pattern)).unique().sort()
    parts = clocks.str.extract_groups(r" (\d+):(\d+):?([\d.]*)").struct.unnest().cast(pl.Float64, strict=False)
    if 2 * clocks.len() <= texts.len() or clocks.len() < _FEWEST_TIMES:
        return False
    steps = np.diff(parts.fill_null(0).to_numpy() @ [3600, 60, 1]).round(3) % 86_400
    return bool(np.unique(steps, return_counts=True)[1].max() <= share * steps.size)
