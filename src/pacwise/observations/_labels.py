"""When two cells name the same class."""

import copy
import csv
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.observations._identities import with_plain_uuids
from pacwise.tables import as_text

_NUMBER = re.compile(r"[+-]?(\d{1,400}\.?\d{0,400}|\.\d{1,400})(e[+-]?\d{1,3})?", re.ASCII)
_TRUTH = {"true": "1", "false": "0"}
# (negative, positive), as loose keys
_USUAL_PAIRS = [
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("f", "t"),
    ("negative", "positive"),
    ("neg", "pos"),
]
_AS_EMOJI = "\ufe0f"  # follows a sign that was picked from a menu of emoji
_TICKS, _CROSSES = ({sign + end for sign in signs for end in ("", _AS_EMOJI)} for signs in ("✓✔✅☑👍", "✗✘✖❌❎☒👎"))
_RIGHT = {"1", "yes", "y", "t", "right", "correct", "pass", "passed", "success", "ok", *_TICKS}
_WRONG = {"0", "no", "n", "f", "wrong", "incorrect", "fail", "failed", "failure", *_CROSSES}
NO_GROUP = "(missing)"
ABSENT = {"na", "n/a", "#n/a", "nan", "none", "null", "<na>"}


def as_name(cells: pl.Series) -> pl.Series:
    """Names of groups as text, with outer spaces, Unicode forms and a spreadsheet's '.0' made alike."""
    if not (text := as_text(cells)).str.contains(r"[^!-~]|[.,]0$").any():  # far quicker than the three changes
        return text
    return text.str.strip_chars().str.normalize("NFC").str.replace(r"^(-?\d+)[.,]0$", "$1")


def as_whole(cells: pl.Series) -> pl.Series:
    """Text without outer spaces, and without the '.0' or ',0' that a whole number gets in a column of floats."""
    return as_text(cells).str.strip_chars().str.strip_suffix(".0").str.strip_suffix(",0")


def truths_as_numbers(cells: pl.Series) -> pl.Series | None:
    """'1' for the word true and '0' for false, if no cell holds a number. Beside those, False may mean no result."""
    text = as_text(cells).str.strip_chars().str.to_lowercase()
    if text.str.contains(r"\d").any():
        return None
    return text.replace({"true": "1", "false": "0"})


def holds_truths(cells: pl.Series) -> bool:
    """Whether a column of text has the words true or false, and no numbers."""
    numbers = truths_as_numbers(cells) if cells.dtype == pl.String else None
    return numbers is not None and numbers.is_in(["0", "1"]).any()


def as_cluster(cells: pl.Series) -> pl.Series:
    """Names of clusters. Taking two for one costs a little width; taking one for two would void the bound."""
    names = with_plain_uuids(as_name(cells).str.to_lowercase())
    return names.str.replace(r"^0+(\d+)$", "$1") if names.str.starts_with("0").any() else names


def with_named_keys(counts: pl.DataFrame) -> pl.DataFrame:
    """Groups and clusters by their names, however those were spelled."""
    groups = [as_name(counts[role]).fill_null(NO_GROUP) for role in counts.columns if role.startswith("group")]
    return counts.with_columns(*groups, *([as_cluster(counts["cluster"])] if "cluster" in counts else []))


@functools.lru_cache(2**14)
def loose_key(text: str, *, decimal_comma: bool = False) -> str:
    """One text for all the spellings of a value.

    >>> loose_key(" 1.0"), loose_key("TRUE"), loose_key("Café") == loose_key("cafe\\u0301")
    ('1', '1', True)
    """
    key = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()
    digits = (key.replace(",", ".") if decimal_comma else key).replace("−", "-")
    if not _NUMBER.fullmatch(digits):
        return _TRUTH.get(key, key)
    # In decimal, since long ids that differ in their last digit are one float.
    plain = f"{Decimal(digits):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return "0" if plain == "-0" else plain


def spelled(value: object) -> str:
    """A value that the user gives, as the text that a cell holding it has."""
    return (
        as_text(pl.Series([value if isinstance(value, bool | float) else str(value)]))[0] or ""
        if value is not None
        else ""
    )


def number_of(key: str) -> float | None:
    return float(key) if _NUMBER.fullmatch(key) else None


def is_a_mark(text: str) -> bool:
    """Whether `is_right` reads it as right or as wrong."""
    return (key := loose_key(text, decimal_comma=True)) in _RIGHT or key in _WRONG


def is_right(text: str | None, column: str, *, decimal_comma: bool = False) -> bool | None:
    """A right/wrong cell. None if it is missing."""
    key = "none" if text is None else loose_key(text, decimal_comma=decimal_comma)
    if key in _RIGHT or key in _WRONG:
        return key in _RIGHT
    if key in ABSENT:
        return None
    raise InputError(
        f"The column {listed([column])} holds {listed([text])}, which is neither right (1, true, yes) nor wrong "
        "(0, false, no). Use --prediction for predicted classes, and --loss for losses."
    )


class Classes:
    """The classes that a column of labels holds, and the matching of other cells against them.

    `match` is "exact" (the same text), "loose" (see `loose_key`), or None: loose, unless the labels themselves hold
    spellings that may be meant as different classes. `holder` starts the message that says so.
    """

    def __init__(
        self,
        labels: Iterable[str | None],
        *,
        match: str | None = None,
        decimal_comma: bool = False,
        holder: str = "The labels hold",
    ) -> None:
        if match not in (None, "exact", "loose"):
            raise InputError(f"match is 'exact' or 'loose'; got {match!r}.")
        self.is_exact, self._decimal_comma = match == "exact", decimal_comma
        spellings = defaultdict(list)
        for label in sorted({label for label in labels if label is not None}):
            spellings[self.key(label)].append(label)
        if match is None:
            for key, texts in spellings.items():
                _refuse_ambiguous(key, texts, holder)
        self.names: dict[str, str] = {key: texts[0] for key, texts in spellings.items()}
        """A spelling for each class's key."""
        self.is_declared = False

    def declared(self, given: object) -> "Classes":
        """The classes that the user lists, as a collection or as 'A,B,C'. Every label must be one of them."""
        if isinstance(given, str):
            given = [text.strip() for text in next(csv.reader([given], skipinitialspace=True), [])]
        texts = [spelled(value) for value in given] if isinstance(given, Iterable) else []
        names = {self.key(text): text for text in texts}
        if len(names) < 2 or len(names) < len(texts) or "" in names:
            raise InputError(f"--classes lists two or more different classes, as in A,B,C; got {listed(texts)}.")
        if unlisted := [name for key, name in self.names.items() if key not in names]:
            raise InputError(
                f"The labels hold {listed(unlisted)}, which --classes does not list. Add it there, or give "
                "--unlabelled if it is no class."
            )
        classes = copy.copy(self)
        classes.names, classes.is_declared = names | self.names, True
        return classes

    def negatives(self, positive: str) -> list[str]:
        return [key for key in self.names if key != positive]

    def key(self, text: str) -> str:
        return text if self.is_exact else loose_key(text, decimal_comma=self._decimal_comma)

    def keys_of(self, cells: pl.Series) -> pl.Series:
        """The key of each cell, of any type; null for a missing one."""
        text = as_text(cells)
        distinct = text.drop_nulls().unique()
        keys = pl.Series([self.key(value) for value in distinct], dtype=pl.String)
        return text if keys.equals(distinct) else text.replace_strict(distinct, keys, default=None)

    def positive(self, given: object = None, *, predicted: Iterable[str] = ()) -> str:
        """The key of the positive class: `given`, or the obvious one of 0/1, no/yes and the like."""
        known = {*self.names, *predicted}
        by_loose_key = {loose_key(key): key for key in (*sorted(known), *self.names)}
        if given is not None:
            key = self.key(spelled(given))
            if key in known or loose_key(key) in by_loose_key:
                return key if key in known else by_loose_key[loose_key(key)]
            if is_usual_pair([*self.names, key]):
                return key
            raise InputError(f"The positive class {listed([given])} is not among the labels, {self._listed()}.")
        present = {loose_key(key) for key in self.names}
        for negative, positive in _USUAL_PAIRS:
            if present <= {negative, positive}:
                return by_loose_key.get(positive, positive)
        raise InputError(f"Which class is positive? The labels are {self._listed()}. Name it with --positive.")

    def _listed(self) -> str:
        return listed(self.names.values())


def is_usual_pair(keys: Iterable[str]) -> bool:
    """Whether all of these belong to one pair such as 0/1 or no/yes."""
    present = set(map(loose_key, keys))
    return any(present <= set(pair) for pair in _USUAL_PAIRS)


def _refuse_ambiguous(key: str, spellings: Iterable[str], holder: str) -> None:
    forms = sorted({unicodedata.normalize("NFC", text).strip() for text in spellings})
    only_case = len({unicodedata.normalize("NFC", form.casefold()) for form in forms}) == 1
    if len(forms) > 1 and (
        len(forms[0]) == 1 or not only_case or (number_of(key) is not None and not forms[0].isalpha())
    ):
        raise InputError(
            f"{holder} {listed(forms)}, which may be one class or several. "
            "Say which: --match exact keeps them apart, and --match loose takes them as one."
        )
