"""Lists of classes beside the answers, which may be earlier tries, or a ranking that the label picked from."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import MANY_DUE, MISTAKES_DUE, Effects
from pacwise.observations._doubts._retries import tried_again
from pacwise.observations._doubts._roles import MOST_COLUMNS, Roles
from pacwise.observations._doubts._spread import glance
from pacwise.tables import as_text, words

_MOST_LISTS, _MOST_ITEMS, _LONGEST = 10, 20, 1000  # columns, items, characters
_OF_FURTHER_CLASSES = re.compile(
    r"(^|_)(labels?|tags?|categories|topics?|second(ary)?|also|others?|related|distractors?|choices|options|runners?"
    r"|alt(ernat(iv)?e)?s?|top(_?\d+|_?k)?|candidates?|negatives?|ruled|excluded|set)(_|$)"
)
_OF_THE_PAST = re.compile("histor|previous|prior|earlier|past|attempt|tries|tried|guess|trace|reject|outputs|rounds")
_BETWEEN_ITEMS = re.compile(r"""[][(){}'",;|]|->|(?<=\d) (?=\d)""")


def lists_of_wrong_classes(roles: Roles) -> Iterator[Doubt]:
    """Under any name, lists that some rows have of other classes, and that hardly ever hold the label."""
    if roles.label is None or roles.label in roles.results or roles.are_scores:
        return
    head = roles.table.head()[:, :MOST_COLUMNS]
    columns = [cells.name for cells in head if cells.name not in (roles.label, *roles.results) and _holds_lists(cells)]
    if not columns or (effects := Effects.of(roles, columns[:_MOST_LISTS], sample=glance)) is None:
        return
    texts = (as_text(effects.rows[name]).str.to_lowercase() for name in (roles.label, roles.results[0]))
    labels, answers = (own.to_list() for own in texts)
    for column in columns[:_MOST_LISTS]:
        items = [_items(cell) for cell in effects.rows[column].to_list()]
        if _are_tries(column, effects, items, labels, answers):
            yield tried_again(f"In some rows that count as right, {listed([column])} lists wrong classes")
            return
        if _hold_the_picks(effects, items, labels):
            text = (
                f"No row is wrong where {listed([column])} holds the label, even if it does not come first. If the "
                "label picked the prediction from those, give the one that the model would pick by itself."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return
        if reranked := _reranked_without_fail(effects, items, labels, answers):
            text = (
                f"In {counted(reranked, 'row')}, {listed(roles.results[:1])} is not the first class in "
                f"{listed([column])}, and there it is never wrong. If the label picked it, give the model's own "
                "answers."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def _reranked_without_fail(
    effects: Effects, items: list[list[str]], labels: list[str], answers: list[str | None]
) -> int:
    """In how many rows the answer is not the first of a ranking, if they are many and all right. Otherwise 0."""
    classes = {*labels, *answers}
    firsts = [next(filter(classes.__contains__, own), None) for own in items]
    differs = np.array([first not in (None, answer) for first, answer in zip(firsts, answers, strict=True)])
    is_a_ranking = len(set(firsts) - {None}) > 1 and 3 * differs.sum() <= len(firsts) - firsts.count(None)
    return int(differs.sum()) if is_a_ranking and differs.sum() >= MANY_DUE and not effects.losses[differs].any() else 0


def _hold_the_picks(effects: Effects, items: list[list[str]], labels: list[str]) -> bool:
    """A model that chooses by itself sometimes passes over the right one."""
    has_label = np.array([label in own for label, own in zip(labels, items, strict=True)])
    comes_later = has_label & np.array([own[:1] != [label] for label, own in zip(labels, items, strict=True)])
    is_wrong, first_picks = effects.losses > 0, has_label.sum() - comes_later.sum()
    is_ranked = first_picks > 2 * comes_later.sum() >= 2 * max(MANY_DUE, is_wrong.sum())
    return bool(is_ranked and not is_wrong[has_label].any() and is_wrong[~has_label].all() and is_wrong.sum() >= 5)


def _are_tries(
    column: str, effects: Effects, items: list[list[str]], labels: list[str], answers: list[str | None]
) -> bool:
    classes, is_right = {*labels, *answers}, effects.losses == 0
    known = [[item for item in own if item in classes] for own in items]
    if 5 * sum(map(bool, known)) <= 4 * sum(map(bool, items)):
        return False
    tries = [own[:-1] if own[-1:] == [answer] else own for own, answer in zip(known, answers, strict=True)]
    has_some = np.array(list(map(bool, tries)))
    has_label = np.array([label in own for label, own in zip(labels, tries, strict=True)])
    retried = int((has_some & is_right).sum())
    # The model's second choices often hold the label where it errs. Where every row has some, they are distractors.
    if 20 * has_label.sum() > has_some.sum() or 4 * has_label[~is_right].sum() > has_some[~is_right].sum():
        return False
    # A row that was never tried again was right at once, which tells tries from an example's further labels.
    if _OF_FURTHER_CLASSES.search(words(column)):
        may_be_tries = has_some[~is_right].all() and (~is_right).sum() >= MISTAKES_DUE
    else:
        is_easier = has_some[~is_right].all() or effects.contrast_of_part(pl.Series(~has_some)) is not None
        may_be_tries = is_easier or bool(_OF_THE_PAST.search(words(column)))
    return bool(may_be_tries and retried < 0.9 * is_right.sum() and effects.would_matter(retried))


def _holds_lists(cells: pl.Series) -> bool:
    if isinstance(cells.dtype, pl.List):
        return cells.dtype.inner in (pl.String, pl.Categorical, pl.Enum, pl.Struct) or cells.dtype.inner.is_integer()
    if cells.dtype != pl.String or not (texts := cells.drop_nulls()).len():
        return False
    comma = "|, ?" if words(cells.name).startswith(("top", "rank", "candidates")) else ""
    are_joined = texts.str.contains(rf"\S([;|]| ?-> ?{comma})\S")
    is_joined = are_joined.any() if cells.has_nulls() else are_joined.all()
    return is_joined or texts.str.contains(r"(?s)^[\[(].*[\])]$").all()


def _items(cell: object) -> list[str]:
    """In lower case, of a list or of one that was written as text."""
    if isinstance(cell, str):
        return [item for part in _BETWEEN_ITEMS.split(cell[:_LONGEST].lower()) if (item := part.strip())]
    own = cell[:_MOST_ITEMS] if isinstance(cell, list) else []
    fields = [field for item in own if isinstance(item, dict) for field in item.values() if isinstance(field, str)]
    return [str(item).lower() for item in fields or own]
