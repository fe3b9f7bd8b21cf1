"""Signs that the rows on which two models are compared were picked, or added, for being mistakes."""

import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import counted, listed
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._failures import may_tell_of_failures
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._vocabulary import tells_of_a_trait, tells_of_difficulty
from pacwise.tables import FILE, as_text, words

_FEWEST_MINED, _FEWEST_ELSEWHERE = 10, 3
_OF_MINING = re.compile(r"(^|_)(from|in)_|regress|hard|mined|fail|known|bug|added|advers|curat|escalat|error|miss")
_OF_A_REMARK = re.compile(r"(^|_)(notes?|comments?|remarks?|cause|analysis|(error|failure)_(type|mode|reason))(_|$)")


def mined_mistakes(roles: Roles, rival: str, said: str) -> Iterator[Doubt]:
    """Rows of one value or file, on nearly all of which the one model in `roles` is wrong, and its rival is not.

    `said` is the text of the doubts so far. A column that they name is not doubted again.
    """
    columns = [name for name in roles.unused if name != rival and listed([name]) not in said]
    columns = [name for name in columns if _may_name_a_source(roles, name)]
    if not columns and len(roles.table.sources) < 2:
        return
    if (pair := Effects.of_pair(roles, rival, columns)) is None:
        return
    own, rivals = pair
    is_wrong, is_mended = own.losses > 0.5, (own.losses > 0.5) & (rivals.losses <= 0.5)
    has_result = as_text(own.rows[roles.results[0]]).is_not_null().to_numpy()
    for column in [*columns, FILE]:
        cells = as_text(own.rows[column]).fill_null("")
        parts = {value: (cells == value).to_numpy() for value in cells.unique().sort()}
        mined = [value for value, part in parts.items() if _is_all_wrong(is_wrong[part], is_mended[part])]
        others = ~cells.is_in(mined).to_numpy()
        if may_tell_of_failures(roles.table, column):  # for its own failures, see `missing_results`
            mined = [value for value in mined if has_result[parts[value]].any()]
        # A column that only says how each row turned out leaves no such row among the others.
        if is_mended[others].sum() < _FEWEST_ELSEWHERE or is_wrong[others].mean() > 0.5:
            continue
        for value in (value for value in mined if not _has_classes_of_its_own(roles, own.rows, parts[value], is_wrong)):
            source = roles.table.sources[int(value)].name if column == FILE else None
            where = f"of {source}" if source else f"where {listed([column])} is {listed([value])}"
            text = (
                f"{listed(roles.results)} is wrong in nearly all the {counted(int(parts[value].sum()), 'row')} "
                f"{where}. If they were added for being its mistakes, they flatter the other model. Give only the rows "
                "that were drawn at random."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def never_both_right(roles: Roles, rival: str) -> Iterator[Doubt]:
    """Only rows that one of two models got wrong, as are kept to study mistakes. A difference is far larger on them."""
    if (pair := Effects.of_pair(roles, rival, [])) is None:
        return
    is_right, rival_is_right = (each.losses == 0 for each in pair)
    if not (is_right & rival_is_right).any() and is_right.sum() * rival_is_right.mean() >= MISTAKES_DUE:
        yield Doubt(
            assumption="random-sample",
            text=f"{listed([*roles.results, rival])} are never both right. If the rows that both got right were left "
            "out, the difference looks far larger than it is. Give all the rows.",
        )


def _may_name_a_source(roles: Roles, column: str) -> bool:
    if column not in roles.few_values or names.is_mark(column) or _OF_A_REMARK.search(words(column)):
        return False
    return not (tells_of_a_trait(column) or tells_of_difficulty(column) or _holds_results(roles, column))


def _holds_results(roles: Roles, column: str) -> bool:
    """As another model's predictions do, or marks such as 'prod_correct'."""
    if roles.label is None:
        is_named = names.is_model(column) or re.search("correct|pass", words(column))
        is_one_of_many = roles.is_a_rival(column) and not _OF_MINING.search(words(column))
        return roles.is_flag(column) and bool(is_named or is_one_of_many)
    return len(values := roles.few_values[column]) > 2 and values <= roles.few_values.get(roles.label, set())


def _is_all_wrong(is_wrong: Mask, is_mended: Mask) -> bool:
    return bool(is_wrong.mean() >= 0.95 and is_mended.sum() >= _FEWEST_MINED)


def _has_classes_of_its_own(roles: Roles, rows: pl.DataFrame, part: Mask, is_wrong: Mask) -> bool:
    """Whether the model simply does not know these classes, as when they are new."""
    if roles.label is None:
        return False
    labels = as_text(rows[roles.label])
    return not labels.filter(part).is_in(labels.filter(~is_wrong).unique().implode()).any()
