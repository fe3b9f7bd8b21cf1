"""Signs that what is counted as a label or a mark is not one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from shlex import quote

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import MISTAKES_DUE
from pacwise.observations._labels import Classes, is_usual_pair, loose_key, number_of
from pacwise.tables import words

_LABELLED = "label+(ed|ing)?|annotat(ed|ion)|reviewed|checked"
_SETTLED = (
    "known|set|available|(de)?(cided|termined)|assigned|specified|recorded|rated|graded|scored|classified|verified"
)
# No class is called so.
_PLACEHOLDER = re.compile(
    rf"to_?\s?do|tb[acd]|fixme|xxx+|(un|(not?|to|needs?|awaiting)[\W_]((yet|be|been)[\W_])*)({_LABELLED})([\W_]yet)?"
    rf"|(not[\W_]yet|to[\W_]be)[\W_]({_SETTLED})|not[\W_]({_SETTLED})[\W_]yet"
    r"|too[\W_](early|soon|recent|young)[\W_]to[\W_].*|(outcome|label)[\W_](not[\W_]known|unknown|pending)"
    r"|#[\w/]+[!?]?|nan|nat|<na>|n/a|-100|-9{2,}|\?{2,}|<(pad|ignored?|mask)>"
    r"|\[object \w+\]|<.* object at 0x\w+>|system\.(object|collections\.).*|\{\{.*\}\}|\$\{.*\}"  # what a program left
)
# These may be classes, and are doubted only if the models treat them unlike one.
_MAYBE_PLACEHOLDER = re.compile(
    rf"(un|not[\W_])({_SETTLED})|(awaiting|not[\W_]yet|to[\W_]be)([\W_].*)?|.*[\W_]yet"
    r"|too[\W_](early|soon)|can\W?(no)?t[\W_](tell|say|decide)|immature|censored|unresolved|(under|in)[\W_](investigation|review)"
    r"|na|none|nil|unk|pad|-1|9{2,}|255|[\W_]+|(.*[\W_])?(null|unknown|unclear|unsure|pending|missing|skip(ped)?|ignored?"
    r"|masked|error|failed|timeout|invalid|empty|blank|default|undefined|no[\W_]?(data|answer|value))([\W_].*)?"
)
# Beside 'fraud' and 'legit' these wait for an outcome. Beside 'closed' they are a class.
_UNDECIDED = re.compile(r"(still_|case_)?open|in_progress|ongoing|on_hold|waiting|suspected|uncertain|inconclusive")
_DECIDED = re.compile(r"(^|_)(closed?|shut|resolved|done|merged)(_|$)")
_NEGATION = re.compile(r"(^|_)(not?|non|never|free|false)(_|$)")
_MANY_CLASSES = 20
IF_NEVER_CHECKED = "If they were never checked, give --unlabelled ''"


@dataclass(frozen=True)
class LabelCounts:
    """By each class's key: its rows, the models' mistakes on those rows, and how often it was wrongly predicted.

    `models` is 0 where there are no predictions to go by.
    """

    rows: Mapping[str, int]
    models: int = 0
    missed: Mapping[str, int] = field(default_factory=dict)
    wrongly_predicted: Mapping[str | None, int] = field(default_factory=dict)

    def is_predicted(self, key: str) -> bool:
        return self.missed.get(key, 0) < self.models * self.rows[key] or key in self.wrongly_predicted

    def is_too_easy(self, key: str, due: int = 4) -> bool:
        """Whether it is never confused, although at the other classes' rate it would have been several times."""
        others = sum(self.rows.values()) - self.rows[key]
        expected = self.rows[key] * sum(self.missed.values()) / max(others, 1)
        return not self.missed.get(key) and key not in self.wrongly_predicted and expected >= due


def is_placeholder(text: str) -> bool:
    key = loose_key(text)
    return bool(_PLACEHOLDER.fullmatch(key)) and not re.fullmatch(r"#[0-9a-f]{3,8}|#\w+", key)


def may_be_placeholder(text: str) -> bool:
    return is_placeholder(text) or bool(_MAYBE_PLACEHOLDER.fullmatch(loose_key(text)))


def placeholders(classes: Classes, counts: LabelCounts, positive: str | None = None) -> Iterator[Doubt]:
    """`positive` is given under a metric for two classes, where every other label counts as negative."""
    if classes.is_declared or len(counts.rows) > 10_000:
        return
    keys = [key for key in counts.rows if key != positive]
    keys = [key for key in keys if not _is_a_state_of_tickets(key, counts)]
    found = [key for key in keys if is_placeholder(key) or _is_odd_one_out(key, counts)]
    found = [key for key in found if not _is_a_number_like_others(key, counts)]
    if not found and positive is not None:
        found = _third_labels(keys, counts)
        if found and (of_kinds := list(_kinds_of_positive(classes, keys, positive))):
            yield from of_kinds
            return
    if found:
        values, rows = [classes.names[key] for key in found], sum(counts.rows[key] for key in found)
        cures = [f"If it means 'not labelled', give --unlabelled={quote(values[0])}"]
        if positive is not None:
            cures.append("if those rows are positive, label them so")
        if counts.models:  # the commands that count no predictions have no --classes
            cures.append("if it is a class, list all with --classes")
        yield Doubt(
            assumption="true-labels",
            text=f"The labels hold {listed(values)} in {counted(rows, 'row')}, which looks like a placeholder but was "
            f"counted as a class. {'; '.join(cures)}.",
        )
    elif positive is not None and not counts.models and len(keys) <= _MANY_CLASSES:
        yield from _kinds_of_positive(classes, keys, positive)


def free_for_the_winner(classes: Classes, own: LabelCounts) -> Iterator[Doubt]:
    """A label such as 'unknown' that the winner never confuses, whatever the other models make of it."""
    keys = [key for key in own.rows if may_be_placeholder(key) and own.is_too_easy(key, due=MISTAKES_DUE)]
    if keys and len(own.rows) > 2 and not classes.is_declared:
        yield Doubt(
            assumption="true-labels",
            text=f"The best model never errs on the label {listed([classes.names[keys[0]]])}, which looks like a "
            "placeholder. If it is one, give it to --unlabelled; if it is a class, list all with --classes.",
        )


def _kinds_of_positive(classes: Classes, negatives: Sequence[str], positive: str) -> Iterator[Doubt]:
    """Scores predict no class, so only its name shows that 'fraud (chargeback)' or 'fruad' is no negative."""
    name = classes.names.get(positive, positive)
    kinds = [classes.names[key] for key in negatives if _is_kind_of(words(classes.names[key]), words(name))]
    if kinds and len(kinds) < len(negatives):
        yield Doubt(
            assumption="true-labels",
            text=f"The labels hold {listed(kinds)}, which was counted as negative but reads like {listed([name])}. "
            "If it is positive, spell it the same.",
        )


def _is_kind_of(label: str, name: str) -> bool:
    if len(name) < 3 or re.search(r"\d", name) or (_NEGATION.search(label) and not _NEGATION.search(name)):
        return False
    if re.search(rf"(^|_){re.escape(name)}" + ("(s?$|s?_)" if len(name) < 5 else ""), label):
        return True
    is_opposite = label.endswith(name) or name.endswith(label)  # as 'irrelevant' is
    return len(name) >= 5 and not is_opposite and SequenceMatcher(None, label, name).ratio() >= 0.8


def _is_a_state_of_tickets(key: str, counts: LabelCounts) -> bool:
    """'To Do' among several classes, where the models find it, miss it and wrongly predict it as they do any other."""
    is_confused = (
        0 < 2 * counts.missed.get(key, 0) < counts.models * counts.rows[key] and key in counts.wrongly_predicted
    )
    return words(key) in ("todo", "to_do") and len(counts.rows) > 2 and is_confused


def _is_a_number_like_others(key: str, counts: LabelCounts) -> bool:
    """-100 among the answers to sums, where there are many numbers near it, and it is hardly commoner than they are."""
    if not (own := number_of(loose_key(key))):
        return False
    numbers = ((number_of(loose_key(other)), rows) for other, rows in counts.rows.items() if other != key)
    near = [rows for number, rows in numbers if number and abs(number - own) <= max(abs(own) / 2, 10)]
    lie_around = len(near) >= 10 and any((number_of(loose_key(other)) or 0) < own for other in counts.rows)
    return lie_around and counts.rows[key] <= 3 + 3 * sum(near) / len(near)


def _is_odd_one_out(key: str, counts: LabelCounts) -> bool:
    if len(counts.rows) < 3:
        return False
    if not _MAYBE_PLACEHOLDER.fullmatch(text := loose_key(key)):
        # Whatever it is called: most of the rows, and never a mistake where a dozen were due.
        return 2 * counts.rows[key] > sum(counts.rows.values()) and counts.is_too_easy(key, due=12)
    numbers = [number_of(loose_key(other)) for other in counts.rows if other != key]
    if (number := number_of(text)) is not None and number > 0:
        return all(other is not None and other < number / 4 for other in numbers)
    if text == "?" and len(counts.rows) <= _MANY_CLASSES:
        return True
    if not counts.models:
        return len(counts.rows) == 3 or 2 * counts.rows[key] > sum(counts.rows.values())
    is_rare_among_many = len(counts.rows) > _MANY_CLASSES and counts.rows[key] < 5
    return counts.is_too_easy(key) or not (counts.is_predicted(key) or is_rare_among_many)


def _third_labels(negatives: Sequence[str], counts: LabelCounts) -> list[str]:
    if len(negatives) < 2:
        return []
    if not counts.models:
        undecided = [key for key in negatives if _UNDECIDED.fullmatch(words(key))]
        if len(counts.rows) == 3 and undecided and not any(_DECIDED.search(words(key)) for key in counts.rows):
            return undecided
        pair = [key for key in counts.rows if is_usual_pair([key])]
        return [key for key in negatives if key not in pair] if len(pair) == 2 and is_usual_pair(pair) else []
    unpredicted = [key for key in negatives if not counts.is_predicted(key)]
    is_two_class_model = len(negatives) - len(unpredicted) <= 1
    is_common = 10 * sum(counts.rows[key] for key in unpredicted) >= sum(counts.rows.values())
    if is_two_class_model or (is_common and len(counts.rows) <= _MANY_CLASSES):
        return unpredicted
    # A label that every model gets right, always, only adds to the negatives.
    return [key for key in negatives if counts.is_too_easy(key) and len(negatives) == 2]


def label_counts(rows: pl.DataFrame, mistakes: pl.DataFrame, models: int) -> LabelCounts:
    def totals(frame: pl.DataFrame, column: str) -> dict[str, int]:
        return dict(frame.group_by(column).agg(pl.sum("count")).sort(column).iter_rows())

    return LabelCounts(
        totals(rows, "label"), models, totals(mistakes, "label"), dict(totals(mistakes, "value").items())
    )


def blank_marks(models: Sequence[str], blanks: Mapping[int, int], rows: int) -> Iterator[Doubt]:
    """`blanks` counts the missing marks or losses of each model, by its position."""
    for position, count in sorted(blanks.items()):
        if 2 * count > rows:
            yield Doubt(
                assumption="true-labels",
                text=f"The column {listed([models[position]])} is empty in {count:,} of {rows:,} rows, and those were "
                f"counted as wrong. {IF_NEVER_CHECKED}, or use `certify --judge`.",
            )
            return
