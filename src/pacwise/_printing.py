"""Numbers and names as people read them. Bounds round outward in print too."""

import unicodedata
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

Direction = Literal["up", "down", "nearest"]
_ROUNDING = {"up": ROUND_CEILING, "down": ROUND_FLOOR, "nearest": ROUND_HALF_EVEN}
_WIDE = Context(prec=400)


def number(value: float, direction: Direction = "nearest", digits: int = 4) -> str:
    """`value` to so many significant digits.

    >>> number(0.123411, "up"), number(1234567.0, "down")
    ('0.1235', '1,234,000')
    """
    return _show(Context(prec=digits, rounding=_ROUNDING[direction]).create_decimal(repr(float(value))).normalize())


def percent(rate: float, direction: Direction = "nearest") -> str:
    """A rate with two decimals, or more where it is close to 0% or 100%.

    >>> percent(0.0341607988, "up"), percent(0.9999912, "down"), percent(0.0)
    ('3.42%', '99.99912%', '0%')
    """
    exact = Decimal(repr(float(rate))).scaleb(2)
    room = min(abs(exact), abs(100 - abs(exact)))
    if room == 0:
        return f"{int(exact)}%"
    step = Decimal(1).scaleb(min(-2, room.adjusted() - 1))
    return _show(exact.quantize(step, _ROUNDING[direction], _WIDE)) + "%"


def exact_percent(rate: float) -> str:
    """A rate that the user typed, with no digit added or lost: 0.05 is '5%'."""
    return _show(Decimal(repr(float(rate))).scaleb(2).normalize()) + "%"


def confidence(delta: float) -> str:
    """1 - δ as a percentage, never rounded up."""
    if delta < 1e-12:
        return f"1 - {delta!r}"
    return _show(Context(prec=15, rounding=ROUND_FLOOR).subtract(100, Decimal(repr(delta)) * 100).normalize()) + "%"


def _show(value: Decimal) -> str:
    return f"{value:,f}" if not value or -9 < value.adjusted() < 15 else f"{value:e}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,000 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names in quotes, for a message."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot move a cursor or reorder a line."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in text)


def _is_control(char: str) -> bool:
    joiners = "\u200c\u200d"  # ordinary in Persian, in Indic scripts and in emoji
    return unicodedata.category(char) in {"Cc", "Cf", "Cs", "Zl", "Zp"} and char not in joiners


def as_argument(file: str) -> str:
    """The name of a file as it is typed in a command, where it must not pass for an option."""
    if file in ("standard input", "-"):
        return "-"
    return f"./{file}" if file.startswith("-") else file
