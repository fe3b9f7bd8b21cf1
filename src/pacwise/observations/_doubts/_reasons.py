"""Columns that may say why some rows have no label."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._failures import OF_A_CRASH
from pacwise.observations._doubts._inner_tables import before_joining
from pacwise.observations._doubts._labels import is_placeholder
from pacwise.observations._doubts._roles import FALSE, FEW_VALUES, TRUE, Roles
from pacwise.observations._doubts._spread import glance, spread_rows
from pacwise.observations._doubts._vocabulary import NO_MISTAKE_YET, OF_LABELLING, is_a_reference
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._sequences import is_periodic
from pacwise.observations._rows._views import Values, stored, unfiltered
from pacwise.tables import Table, as_text, words

FEWEST_UNLABELLED = 10  # fewer are stray rows, which often have a stray prediction too
FALSE_ALARMS = 1e-4  # the chance that rows which were labelled at random raise a doubt
_OF_A_MARK = re.compile(r"(.+_)?(correct|right|match|matches|matched|agree|agrees|ok|accepted|confirmed)")
_OF_A_MISTAKE = (
    r"false_(positive|negative|alarm)|wrong(ly)?|incorrect(ly)?|mistaken?|mis(match|class|label|predict|rout|tag)[a-z]*"
    r"|missed|unmatched|spurious|thumbs_down|not_(right|correct)|bad_(prediction|label|answer|output)|needs?_(fix|correction)|re_?label[a-z]*"
)
_OF_A_HARD_CASE = (
    r"too_hard|difficult|disputed?|contested|conflict(ing)?|disagree[a-z]*|no_(consensus|agreement)|ambiguous|unclear"
    r"|unsure|uncertain|borderline|escalat[a-z]+|can(no|_)?t_(tell|decide)|reject(ed)?|overturned|overruled|overridden"
    r"|appeal(ed)?|complain[a-z]*|adjudicat[a-z]+|arbitrat[a-z]+|tie_?break[a-z]*|second_(opinion|look|review)"
    r"|dismiss(ed)?|declined?|discard(ed)?|undone|reverted|downvoted?|disliked?"
)
# Anywhere in a phrase, unless it is denied there. The shortest words count only alone.
_OF_TROUBLE = re.compile(f"(^|(?<!^no)(?<!not)(?<!non)_)({_OF_A_MISTAKE}|{_OF_A_HARD_CASE})(_|$)|^(fp|fn|miss|hard)$")
_HITS = {"tp", "tn", "true_positive", "true_negative", "correct", "match", "hit", "thumbs_up"}
_OF_A_TURN = "pending|wait|queue|to_?do|backlog|progress|sampl|select|skip|assign|label|annot"
_OF_NO_TURN_YET = re.compile(
    f"{_OF_A_TURN}|(^|_)(un|not_)(yet|start|due|seen|rat|grad|review|check|audit|inspect)|not_done"
    r"|(^|_)(no|new|open|none|na|n_a|unknown|missing|draft|ready|created|received|logged|predicted|scored)(_|$)"
)
_OF_HAVING_HAD_A_TURN = re.compile(f"{_OF_A_TURN}|{OF_LABELLING.pattern}|rated|graded|drawn|gold|truth")
_CHECKED = "reviewed|audited|verified|checked|confirmed|annotated|labell?ed|investigated|inspected"
_UNCHECKED = re.compile(
    f"(^|_)(un|not_|never_|not_yet_)({_CHECKED})$|^(pending|awaiting)_review$|pre_?filled"
    "|^auto_(label|clos|accept|approv|confirm|resolv|fill)"
)
_OF_A_WAY = "(status|state|stage|source|origin|by|method)"
_OF_CHECKING = re.compile(
    f"((is|was|human|manually|label)_)*({_CHECKED})(_by)?|(human_|manual_)?(review|audit|reviewer|annotator)"
    f"|(review|audit|verification|annotation|label|labell?ing|investigation|inspection|qa)_{_OF_A_WAY}"
)
_OF_A_PORTION = re.compile(
    r"(^|_)(batch|shard|chunk|part|page|file|split|round|wave|date|day|week|month|time|timestamp|at"
    r"|grader|rater|reviewer|annotator|assignee|by)(_(id|no|number|name|index))?$"
)
_MARKED = f"{_CHECKED}|scored|judged|evaluated|marked|graded|rated|processed|sampled|selected|assigned|drawn"
_OF_MARKING = re.compile(f"(^|_)({_MARKED}|sample|audit|review|label|grade|mark|check|queue|gold|truth)(_set)?$")
_OF_WAITING = re.compile(
    f"(^|_)(pending|a?wait(ing)?|queued?|to_?(do|grade|mark|review|label)|tbd|backlog|in_(progress|review)|running|scheduled|submitted|later"
    f"|(un|not_(yet_)?)({_MARKED}|started)|(no|needs?)_(label|grade|mark|review))(_|$)"
)
_OF_NO_RUN_YET = re.compile(r"(^|_)(yet|not_run|planned|next)(_|$)|^(still_)?processing$")
_SUCCESSES = {"ok", "done", "success", "completed"}
_MOST_REMARKS, _LONGEST_REMARK = 100, 200  # rows, characters
_FIRST_ROWS = 1000
_FILLED = "filled"


def withheld_labels(
    statuses: Sequence[pl.Series], others: Sequence[pl.Series], is_labelled: Mask, labels: pl.Series | None
) -> Iterator[Doubt]:
    """No row is wrong, and scattered ones lack a label for a reason that a column shows."""
    is_scattered = np.count_nonzero(np.diff(is_labelled)) >= FEWEST_UNLABELLED
    is_regular = not is_scattered or is_periodic(pl.Series(is_labelled[:_FIRST_ROWS]))
    if is_regular and (labels is None or not are_sorted(labels.filter(is_labelled))):
        return  # mistakes come neither in one stretch nor at even steps, unless sorting put them together
    if reason := reason_for_no_label(statuses, others, is_labelled):
        yield Doubt(
            assumption="random-sample",
            text=f"{NO_MISTAKE_YET}, and the rows where {reason} have no label. If that is because the model's answer "
            "was questioned, its mistakes go uncounted. Label those rows too.",
        )


def unmarked_kind(columns: Sequence[pl.Series], is_marked: Mask) -> Iterator[Doubt]:
    """Unlike a label, a mark depends on the answer. So a kind of row that seldom has one may have gone badly."""
    for cells in (cells for cells in columns if not _OF_A_PORTION.search(words(cells.name))):
        kinds = pl.DataFrame({"value": cells, "marked": is_marked}).group_by("value").agg(pl.len(), pl.sum("marked"))
        for value, size, marked in kinds.drop_nulls().sort("value").rows():
            others = (is_marked.sum() - marked) / max(is_marked.size - size, 1)
            is_short = size - marked >= FEWEST_UNLABELLED and 2 * marked < others * size
            if is_short and not _is_waiting(cells.name, value) and _is_no_chance(size, marked, is_marked):
                yield Doubt(
                    assumption="random-sample",
                    text=f"Where {listed([cells.name])} is {listed([value])}, {size - marked:,} of {size:,} rows have "
                    "no result, and are skipped. If they went badly, mark them as wrong.",
                )
                return


def _is_waiting(column: str, value: str) -> bool:
    """'skipped' or 'none' says so under 'review_status', but not under 'tests' or 'output'."""
    is_of_marking = bool(_OF_MARKING.search(words(column)))
    if loose_key(value) in TRUE | FALSE:
        return is_of_marking
    if _OF_WAITING.search(words(value)) or (is_a_reference(column) and is_placeholder(value)):
        return True
    is_of_a_state = is_of_marking or bool(re.search(f"(^|_){_OF_A_WAY}$", words(column)))
    return is_of_a_state and says_not_yet(value) and not words(value).startswith("no_")


def _is_no_chance(size: int, marked: int, is_marked: Mask) -> bool:
    from scipy import special  # here, since a table with all its marks does without SciPy

    return bool(special.bdtr(marked, size, is_marked.mean()) < FALSE_ALARMS / FEW_VALUES)


def reason_for_no_label(statuses: Sequence[pl.Series], others: Sequence[pl.Series], is_labelled: Mask) -> str | None:
    """In words, a value that only rows without a label have, unless it says 'not yet'.

    In columns `others`, whose names give no hint, that must be beyond chance.
    """
    for place, cells in enumerate([*statuses, *others]):
        usual = cells.filter(is_labelled).drop_nulls().unique()
        own = cells.filter(~cells.is_in(usual.implode())).drop_nulls()
        # Where every row has a text of its own, one that no labelled row has is nothing special.
        fewest = 1 if usual.len() <= min(FEW_VALUES, is_labelled.sum() / 5) else FEWEST_UNLABELLED
        common = own.unique(maintain_order=True).filter(own.unique_counts() >= fewest)
        reasons = own.filter(own.is_in([value for value in common if _may_be_a_reason(cells.name, value)]))
        chance = min((1 - reasons.len() / cells.len()) ** is_labelled.sum(), (~is_labelled).mean() ** reasons.len())
        if reasons.len() >= FEWEST_UNLABELLED and (place < len(statuses) or chance < FALSE_ALARMS):
            return f"{listed([cells.name])} is {listed(reasons.mode().sort()[:1])}"
    return None


def unlabelled_failures(
    columns: Sequence[pl.Series], results: Sequence[pl.Series], is_labelled: Mask
) -> Iterator[Doubt]:
    """Rows with neither a label nor a result may be still to run, but then they would carry no message of their own."""
    for result, cells in itertools.product(results, columns):
        is_lost = result.is_null().to_numpy() & ~is_labelled
        messages = cells.filter(is_lost).drop_nulls()
        usual = cells.filter(is_labelled).drop_nulls().unique()
        if usual.len():  # beside 'done', one word is rather a state such as 'planned'
            is_success = usual.len() == 1 and words(usual[0]) in _SUCCESSES
            messages = messages.filter(messages.str.contains(" ") & is_success)
        if messages.len() >= FEWEST_UNLABELLED and _may_be_a_failure(cells.name, value := messages.mode().sort()[0]):
            yield Doubt(
                assumption="random-sample",
                text=f"The rows where {listed([cells.name])} is {listed([value])} have no label and nothing in "
                f"{listed([result.name])}, so they are skipped. If the model failed on them, fill in their labels, "
                "and they count as mistakes.",
            )
            return


def _may_be_a_failure(column: str, message: str) -> bool:
    is_of_a_plan = _OF_A_PORTION.search(words(column)) or _OF_WAITING.search(words(column))
    return not (is_of_a_plan or _is_waiting(column, message) or _OF_NO_RUN_YET.search(words(message)))


def where_filled(cells: pl.Series) -> pl.Series:
    """A column of many values, such as the date of a chargeback, as a flag."""
    return as_text(cells).set(cells.is_not_null(), _FILLED)


def are_sorted(labels: pl.Series) -> bool:
    return 1 < labels.rle().len() == labels.n_unique() < labels.len() / FEWEST_UNLABELLED


def _may_be_a_reason(column: str, value: str) -> bool:
    if loose_key(value) in {*TRUE, *FALSE, _FILLED}:
        return not _OF_HAVING_HAD_A_TURN.search(words(column))
    return not says_not_yet(value)


def says_not_yet(value: str) -> bool:
    return bool(_OF_NO_TURN_YET.search(words(value)))


def conditions_of_checking(roles: Roles) -> dict[str, Values]:
    """Those of --where that keep the rows which somebody checked, such as 'review_status=done' or 'source=human'."""
    whole = unfiltered(roles.table)
    return {
        column: values
        for column, values in roles.conditions.items()
        if _keeps_checked_rows(column, values)
        or (column not in (roles.label, *roles.results) and _drops_unchecked(whole, column, values))
    }


def checking_before_a_join(roles: Roles) -> Iterator[Doubt]:
    """Models are joined after --where, and so nothing shows whether they differ in the rows that it dropped."""
    if not isinstance(stored(roles.table), JoinedTable):
        return
    written = (condition.partition("=") for condition in roles.settings.where or ())
    columns = [column for column, _, value in written if _keeps_checked_rows(column, Values.of(value))]
    if columns := columns or [column for own in before_joining(roles) for column in conditions_of_checking(own)]:
        text = (
            f"--where on {listed(columns[:1])} keeps the rows that were checked. With several models, pacwise cannot "
            "see whether their answers chose those. Give each model a column of one table."
        )
        yield Doubt(assumption="random-sample", text=text)


def _drops_unchecked(whole: Table, column: str, values: Values) -> bool:
    seen = as_text(spread_rows(whole, [column])[column]).drop_nulls().unique()
    return seen.len() <= FEW_VALUES and any(_UNCHECKED.search(words(text)) for text in seen if not values.holds(text))


def _keeps_checked_rows(column: str, values: Values) -> bool:
    name = words(column)
    says_checked = any(re.search(f"(^|_)({_CHECKED}|human|manual|expert)(_|$)", words(text)) for text in values.texts)
    return bool(_OF_CHECKING.fullmatch(name) or (says_checked and re.search(f"(^|_){_OF_A_WAY}$", name)))


def with_words_of_crashes(roles: Roles, whole: Table) -> list[str]:
    """Columns of any name, such as a log's 'level', that speak of a crash in some row without a label."""
    if roles.label is None:
        return []
    return [
        cells.name for cells in _beside_no_label(roles, whole) if cells.str.contains(f"(?i){OF_A_CRASH.pattern}").any()
    ]


def _beside_no_label(roles: Roles, whole: Table) -> list[pl.Series]:
    """The examined columns as text, in the rows that have no label."""
    assert roles.label is not None
    rows = roles.glance.filter(as_text(roles.glance[roles.label]).is_null())
    return [as_text(rows[name]) for name in roles.examined if name in whole.columns]


def columns_of_verdicts(roles: Roles, whole: Table) -> Iterator[tuple[str, list[str]]]:
    """The columns that may call some rows mistakes, each with the values whose labelled rows are all but all wrong."""
    if roles.label is None:
        return
    yield from ((name, []) for name in _with_remarks_of_trouble(roles, whole))
    if not (columns := [name for name in roles.unused if name in roles.few_values and name in whole.columns]):
        return
    effects = Effects.of(roles, columns, sample=glance)
    for column in columns:
        values = []
        if effects is not None and effects.losses.mean() < 0.5:
            cells = pl.DataFrame({"value": as_text(effects.rows[column]), "loss": effects.losses}).drop_nulls()
            rates = cells.group_by("value").agg(pl.len(), pl.mean("loss"))
            is_no_chance = (pl.col("len") >= 5) | (pl.lit(effects.losses.mean()).pow(pl.col("len")) < FALSE_ALARMS)
            values = rates.filter(is_no_chance, pl.col("len") > 1, pl.col("loss") >= 0.9)["value"].to_list()
        seen = as_text(roles.glance[column]).drop_nulls().unique()
        has_verdicts = any(_is_trouble(column, value) or words(value) in _HITS for value in seen)
        if values or has_verdicts or _OF_A_MARK.fullmatch(words(column)):
            yield column, values


def _with_remarks_of_trouble(roles: Roles, whole: Table) -> list[str]:
    """Columns of free text that speak of a mistake or a dispute in most of the rows without a label."""
    texts = (cells for cells in _beside_no_label(roles, whole) if cells.name not in roles.few_values)
    remarks = (cells[:_MOST_REMARKS].drop_nulls().str.head(_LONGEST_REMARK) for cells in texts)
    return [cells.name for cells in remarks if 2 * sum(map(_tells_of_trouble, map(words, cells))) > cells.len()]


def meaning_wrong(cells: pl.Series) -> list[str]:
    is_mark = _OF_A_MARK.fullmatch(words(cells.name))
    values = cells.drop_nulls().unique()
    return [value for value in values if _is_trouble(cells.name, value) or (is_mark and loose_key(value) in FALSE)]


def _is_trouble(column: str, value: str) -> bool:
    points_down = "thumb" in words(column) and words(value) == "down"
    return points_down or value.startswith(("👎", "❌")) or _tells_of_trouble(words(value))


def _tells_of_trouble(value: str) -> bool:
    return bool(_OF_TROUBLE.search(value))
