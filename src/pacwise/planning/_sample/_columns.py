"""What the columns of a pool are for: the one to fill in, the models, and those that split the rows into strata."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.observations import (
    MOST_COLUMNS,
    PREDICTIONS,
    RIGHT_OR_WRONG,
    Classes,
    agree_beyond_chance,
    find_label,
    is_model,
    is_score,
    marks_of,
    named,
)
from pacwise.planning._sample._options import SampleOptions
from pacwise.tables import LabelForm, Table, as_text, folded, is_plain, words

_MOST_CHOICES = 200  # beyond that the predictions are open-ended answers, not classes
_OF_A_VERDICT = re.compile("judge|grade|verdict|correct(?!_(answer|label))|pass(ed)?$")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """`to_fill` gets right/wrong marks if `is_marked`, and otherwise true labels."""

    to_fill: str
    is_marked: bool
    models: list[str]
    judge: str | None
    strata: str | None
    id: str | None
    disagree: bool

    @classmethod
    def of(cls, table: Table, options: SampleOptions) -> Self:
        _refuse_clashes(options)
        judge, strata, ids = (
            None if name is None else table.find(name)
            for name in (options.get("judge"), options.get("strata"), options.get("id"))
        )
        free = [column for column in table.columns if column != judge]
        given = options.get("correct") if options.get("label") is None else options.get("label")
        chosen = None if given is None else _existing_or_new(table, given)
        label = chosen or find_label(free, or_paired=False)
        models = _models(table, options, [column for column in free if column != label])
        is_marked = options.get("correct") is not None or _judge_gives_marks(table, judge, models, options)
        to_fill = chosen or (_mark_column(table, free) if is_marked else label or _unused(table, "label"))
        if to_fill in (judge, strata, ids):
            raise InputError(f"{listed([to_fill])} is to be filled in, so it cannot serve twice. Name another column.")
        if judge is not None and not is_marked and (len(models) != 1 or models == [judge]):
            raise InputError("A judge's labels are held against one other model's. Name that with --prediction.")
        return cls(
            to_fill=to_fill,
            is_marked=is_marked,
            models=[] if is_marked else models,
            judge=judge,
            strata=strata,
            id=ids,
            disagree=options.get("disagree") is not None,
        )

    @property
    def flags(self) -> list[str]:
        """The options that name these columns again."""
        pairs = [("--correct" if self.is_marked else "--label", self.to_fill)]
        pairs += [("--prediction", model) for model in self.models]
        others = {"--judge": self.judge, "--strata": self.strata, "--id": self.id}
        pairs += [(flag, column) for flag, column in others.items() if column is not None]
        return [word for pair in pairs for word in pair]

    def form(self, table: Table, classes: object, match: str | None) -> LabelForm:
        """A labeller who sees what a model said tends to agree with it. To mark an answer, though, one must read it."""
        hidden = {self.judge, self.strata, stratum_column(table), *filter(is_score, table.columns)}
        if self.is_marked:
            verdicts = (name for name in table.columns if _OF_A_VERDICT.search(words(name)))
            hidden |= {name for name in verdicts if _is_filled(table, name) and _looks_like_marks(table, name)}
            return LabelForm(self.to_fill, ["right", "wrong"], [name for name in hidden - {self.to_fill} if name])
        predictions = [*self.models, *filter(is_model, table.columns), *named(table.columns, PREDICTIONS)]
        predictions_under_any_name = _like_the_first(table, predictions, match)
        unseen = [name for name in {*hidden, *predictions, *predictions_under_any_name} - {self.to_fill} if name]
        declared = [text.strip() for item in _checks.texts(classes) for text in item.split(",") if text.strip()]
        holding = [name for name in (*(self.models or predictions), self.judge, self.to_fill) if name in table.columns]
        return LabelForm(self.to_fill, declared or _classes_in(table, holding, match), unseen)


def _is_filled(table: Table, column: str) -> bool:
    return table.head()[column].count() > 0


def _like_the_first(table: Table, models: list[str], match: str | None) -> list[str]:
    """The columns that mostly give the first model's answer, as another model or a judge does."""
    if not models:
        return []
    classes = Classes([], match=match or "loose", decimal_comma=table.decimal_comma)
    first = classes.keys_of(table.head()[models[0]])
    if first.n_unique() > min(_MOST_CHOICES, first.len() / 2):
        return []  # an open-ended answer may well repeat its input, which the labeller must read
    others = (cells for cells in table.head()[:, :MOST_COLUMNS] if is_plain(cells.dtype))
    return [cells.name for cells in others if _mostly_agree(first, classes.keys_of(cells))]


def _mostly_agree(answers: pl.Series, others: pl.Series) -> bool:
    are_equal = (answers == others).drop_nulls()
    return others.n_unique() > 1 and 2 * are_equal.sum() > are_equal.len() and agree_beyond_chance(answers, others)


def stratum_column(table: Table) -> str:
    """A name for the column that says which stratum a row was drawn from."""
    name = "stratum"
    while folded(name) in map(folded, table.columns):
        name = f"sample_{name}"
    return name


def _refuse_clashes(options: SampleOptions) -> None:
    for group in (("judge", "strata", "disagree"), ("label", "correct"), ("correct", "prediction", "disagree")):
        given = [f"--{name}" for name in group if options.get(name) is not None]
        if len(given) > 1:
            raise InputError(f"{given[0]} and {given[1]} do not go together. Choose one.")


def _existing_or_new(table: Table, name: str) -> str:
    if not name.strip():
        raise InputError("The column to fill in needs a name. Give one, or leave the option out.")
    return table.find(name) if folded(name) in map(folded, table.columns) else name.strip()


def _unused(table: Table, name: str) -> str:
    return f"true_{name}" if folded(name) in map(folded, table.columns) else name


def _mark_column(table: Table, free: list[str]) -> str:
    return next(iter(named(free, RIGHT_OR_WRONG)), None) or _unused(table, "correct")


def _models(table: Table, options: SampleOptions, free: list[str]) -> list[str]:
    if (pair := options.get("disagree")) is not None:
        models = [table.find(name) for name in _checks.texts(pair)]
        if len(models) != 2 or len(set(models) & set(free)) != 2:
            raise InputError("--disagree takes the columns of two different models, as in --disagree old new.")
        return models
    if (prediction := options.get("prediction")) is not None:
        selected = table.select(prediction)
        if not (models := [column for column in selected if column in free]):
            raise InputError(f"{listed(selected)} is the label or the judge, so it cannot be the prediction too.")
        return models
    usual = named(free, PREDICTIONS)
    # With other models about, naming only the usual one would hide them from `certify`.
    return [] if any(is_model(column) for column in free if column not in usual) else usual


def _judge_gives_marks(table: Table, judge: str | None, models: list[str], options: SampleOptions) -> bool:
    """Where no option says so. Either reading gives a true bound, but the labeller is asked another question."""
    if judge is None or options.get("prediction") is not None or not _looks_like_marks(table, judge):
        return False
    if not any(_looks_like_marks(table, model) for model in models):
        return True
    if options.get("label") is None:
        raise InputError(
            f"{listed([judge])} could hold right/wrong marks or labels. For marks, name the column to fill in with "
            "--correct; for labels, with --label."
        )
    return False


def _looks_like_marks(table: Table, column: str) -> bool:
    try:
        marks_of(table, as_text(table.head()[column]), column)
    except InputError:
        return False
    return True


def _classes_in(table: Table, columns: list[str], match: str | None) -> list[str]:
    """The classes in the whole pool, so that the list does not give away what was predicted for the rows drawn."""
    texts: set[str] = set()
    for batch in table.batches(columns) if columns else ():
        texts.update(pl.concat([as_text(series).rename("") for series in batch]).drop_nulls().unique())
        if len(texts) > _MOST_CHOICES:
            return []
    return list(Classes((text for text in texts if text.strip()), match=match or "loose").names.values())
