"""Finding the label and the predictions in a table. A wrong guess would be a silent misread, so doubt is an error.

A column that is left out only because of its values still gets its share of δ. Otherwise the poor models would be
dropped by luck, and the bound for the lucky ones would be too tight. A column that holds none of a fixed set of classes
is of another type, and gets no share.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._vocabulary import is_model_family, is_model_like
from pacwise.observations._labels import ABSENT, Classes, is_a_mark, is_usual_pair, loose_key, number_of
from pacwise.observations._matching import Pairs
from pacwise.tables import Table, as_text, is_plain, words

MOST_VALUES = 20_000  # a column with more is not taken for predictions unless it is named
_CHANCE_LEVEL = 0.2  # Cohen's kappa, below which a column follows the label too little to be taken for a model
_OF_BOOKKEEPING = {"stratum", "batch", "shard", "chunk", "worker", "page", "retries", "attempt", "attempts"}


def cannot_tell(table: Table, what: str, cure: str) -> InputError:
    return InputError(f"Cannot tell {what} in {table.name}. {table.choices()} {cure}")


def no_label(table: Table, free: Sequence[str]) -> InputError:
    if table.headerless:
        return cannot_tell(table, "which columns to use", "For example: --label 2 --prediction 3.")
    named = (name for name in free if words(name).rpartition("_")[2] in names.ENDINGS_OF_MARKS)
    marks = [name for name in named if is_right_or_wrong(table.head()[name])]
    if len(marks) > 1:
        cure = "If the best of them may pass, --correct '*' takes them all. Otherwise name one with --correct."
        return cannot_tell(table, f"whether {listed(marks, 3)} are several models or checks on one", cure)
    cure = "Name them with --label and --prediction, or give right/wrong columns with --correct or losses with --loss."
    if any(is_right_or_wrong(table.head()[column]) for column in free):
        cure += " If each 0/1 column says where one model was right, --correct '*' takes them all."
    return cannot_tell(table, "which column holds the true labels", cure)


def is_right_or_wrong(cells: pl.Series) -> bool:
    """Whether these cells, or most of them, are right/wrong marks: one stray value is reported, not passed over."""
    if not is_plain(cells.dtype) or not (counts := _frequencies(cells)):
        return False
    marks = sum(count for text, count in counts.items() if is_a_mark(text))
    return marks >= 0.9 * counts.total()


def has_marks(cells: pl.Series) -> bool:
    """Whether any cell is a right/wrong mark. A column with none is of another type."""
    return is_plain(cells.dtype) and any(map(is_a_mark, _frequencies(cells)))


def has_numbers(cells: pl.Series) -> bool:
    return is_plain(cells.dtype) and any(
        number_of(loose_key(text, decimal_comma=True)) is not None for text in _frequencies(cells)
    )


def may_be_classes(table: Table, column: str, label: str) -> bool:
    """Whether a column that a pattern matches can be counted: one named like an id or a score must hold a class."""
    head = table.head()
    if not is_plain(head[column].dtype):
        return False
    if not (names.is_id(column) or names.is_score(column)):
        return True
    classes = Classes(as_text(head[label]), match="loose")
    keys = classes.keys_of(head[column]).drop_nulls()
    return 2 * keys.is_in(list(classes.names)).sum() >= keys.len()


def holds_only_results(table: Table) -> bool:
    """Whether a row of empty cells may be an example on which every model failed, for want of an id or a label."""
    columns = [name for name in table.columns if name not in table.index_columns]
    if (
        table.scores
        or len(columns) < len(table.columns)
        or any(map(names.is_id, columns))
        or names.usual_labels(columns)
    ):
        return False
    head = table.head()
    return all(
        is_right_or_wrong(cells) or (is_plain(cells.dtype) and table.try_numbers(cells) is not None) for cells in head
    )


def _frequencies(cells: pl.Series) -> Counter[str]:
    return Counter(text for text in as_text(cells).drop_nulls() if text.strip().lower() not in ABSENT)


def worth_counting(table: Table, columns: Iterable[str]) -> list[str]:
    """Those that could be predictions, by their names and types."""
    kinds = table.head().schema
    plain = (column for column in columns if is_plain(kinds[column]))
    return [column for column in plain if not (names.is_id(column) or names.is_score(column))]


def worth_detecting(table: Table, columns: Iterable[str]) -> list[str]:
    """Of those, the ones that may be taken without being named."""
    return [column for column in worth_counting(table, columns) if not _is_named_otherwise(column)]


def _is_named_otherwise(column: str) -> bool:
    if words(column) == "model":  # a model's predictions, or its name in every row: the values will tell
        return False
    return names.is_mark(column) or names.is_another_label(column) or names.is_run(column) or names.is_group(column)


def look_like_predictions(table: Table, columns: Iterable[str], classes: Classes) -> list[str]:
    """Those whose first rows hold the label's values. Good enough for a note, and never used for a count."""
    found = []
    for column in (column for column in worth_detecting(table, columns) if not names.is_run(column)):
        keys = classes.keys_of(table.head()[column]).drop_nulls()
        if keys.len() and keys.is_in(list(classes.names)).sum() >= 0.9 * keys.len():
            found.append(column)
    return found


def _holds_names_of_models(table: Table, column: str, truths: Iterable[str]) -> bool:
    """Whether a column such as 'judge_model' has a few values, none of them in a column that may hold the truth."""
    head = table.head()
    if not names.may_hold_a_models_name(column) or head[column].n_unique() > max(1, head.height // 10):
        return False
    own = {loose_key(text) for text in _frequencies(head[column])}
    plain = (name for name in truths if is_plain(head[name].dtype))
    return not any(loose_key(text) in own for name in plain for text in _frequencies(head[name]))


def _holds_open_answers(cells: pl.Series) -> bool:
    counts = _frequencies(cells)
    is_scores = all(number_of(loose_key(text, decimal_comma=True)) is not None for text in counts) and any(
        "." in text or "," in text for text in counts
    )
    marks = sum(count for text, count in counts.items() if is_a_mark(text))
    return len(counts) > 2 and 10 * marks < counts.total() and not is_scores


def is_a_setting(cells: pl.Series) -> bool:
    """Such as a temperature of 0 or a sample's stratum, which nobody would have tried as a model."""
    is_constant = cells.len() >= 20 and cells.n_unique() == 1
    is_zero = is_constant and loose_key(as_text(cells)[0] or "") == "0"
    return (
        is_zero
        or (is_constant and words(cells.name).startswith(("n_", "num_", "max_", "top_")))
        or (is_constant and words(cells.name).endswith("status"))
        or words(cells.name) in _OF_BOOKKEEPING
    )


def may_hold_predictions(table: Table, columns: Sequence[str], label: str | None) -> bool:
    truths = [name for name in columns if name == label or names.is_mark(name)]
    named = filter(names.is_model, worth_detecting(table, columns))
    if label is None:  # answers in other words than the marks cannot have those for their labels
        named = filter(lambda column: not _holds_open_answers(table.head()[column]), named)
    if any(not _holds_names_of_models(table, column, truths) for column in named):
        return True
    classes = None if label is None else Classes(as_text(table.head()[label]), match="loose")
    return classes is not None and bool(look_like_predictions(table, set(columns) - {label or ""}, classes))


@dataclass(frozen=True)
class _Profile:
    values: Counter[str]
    in_labels: float  # the share of its values that are classes
    kappa: float


def choose_predictions(
    table: Table, columns: Sequence[str], pairs: Pairs, crowded: frozenset[int]
) -> tuple[list[str], list[str]]:
    """The columns that hold the label's values, provided that the table is not one of features; and those set aside.

    A column is set aside, and keeps its share of δ, if only its values keep it from being a model: some of them are
    classes, or the labels are open-ended answers, of which a poor model may have matched none.
    """
    profiles = dict(zip(columns, _profiles(pairs, len(columns)), strict=True))
    for position in crowded:
        profiles[columns[position]] = _Profile(_frequencies(table.head()[columns[position]]), 0, 0)
    is_open = _are_open_ended(pairs)
    if usual := names.named(columns, names.PREDICTIONS):
        least = 0 if is_open else 0.5 - 1e-12
        models = [column for column, profile in profiles.items() if column in usual or profile.in_labels > least]
    elif is_open and any(profile.kappa > 0.05 for profile in profiles.values()):
        models = [column for column, profile in profiles.items() if profile.kappa > 0 and profile.in_labels > 0]
    else:
        models = _among_unnamed(table, profiles, pairs)
    rest = (column for column in columns if column not in models)
    return models, [
        column
        for column in rest
        if profiles[column].in_labels > 0 or (is_open and _could_be_answers(profiles[column], pairs))
    ]


def _are_open_ended(pairs: Pairs) -> bool:
    """Whether the labels are answers, most of which occur once or twice, and not a fixed set of classes."""
    distinct = len(pairs.classes.names)
    return distinct > 20 and 5 * distinct > pairs.rows["count"].sum()


def _could_be_answers(profile: _Profile, pairs: Pairs) -> bool:
    is_number = all(number_of(loose_key(text)) is not None for text in profile.values)
    return len(profile.values) > 20 and is_number == all(
        number_of(loose_key(key)) is not None for key in pairs.classes.names
    )


def _among_unnamed(table: Table, profiles: Mapping[str, _Profile], pairs: Pairs) -> list[str]:
    # Features often hold 0/1, yes/no or single letters, but hardly ever the label's own words.
    keys = [loose_key(key) for key in pairs.classes.names]
    is_generic = is_usual_pair(keys) or all(len(key) == 1 or number_of(key) is not None for key in keys)
    models, unexplained = [], []
    for column, profile in profiles.items():
        if profile.in_labels >= (0.9 if is_generic else 0.5) or (
            profile.in_labels > 0 and _is_skilled(column, profile)
        ):
            models.append(column)
        elif not _is_beside_the_point(profile.values):
            unexplained.append(column)
    overlapping = [column for column in unexplained if profiles[column].in_labels > 0]
    mostly_unskilled = 2 * sum(not _is_skilled(column, profiles[column]) for column in models) > len(models)
    may_be_features = bool(unexplained) and (is_generic or bool(overlapping) or len(unexplained) > len(models))
    may_be_features = (may_be_features or any(map(names.is_feature, models))) and not all(map(names.is_model, models))
    is_misread = any(map(names.is_model, overlapping))
    fewest_values = max(len(keys) / 10, min(3, len(keys) / 2))  # among five classes or more, two values are a flag
    has_too_few_values = any(len(profiles[column].values) < fewest_values for column in models)
    may_have_flags = may_be_features or mostly_unskilled or has_too_few_values
    if may_have_flags and not is_misread and (named := _named_among_flags(models, profiles)):
        return named
    if not models or may_be_features or mostly_unskilled or is_misread:
        raise cannot_tell(
            table,
            "which columns hold predictions",
            "Name them with --prediction (a pattern such as 'model_*' works), and the truth with --label. If these "
            "are features and there is no model yet, use `pacwise learn`; if they are scores, give --score, or "
            "use `pacwise threshold`.",
        )
    return models


def _named_among_flags(models: Sequence[str], profiles: Mapping[str, _Profile]) -> list[str]:
    """Those named like 'int8_pred', if the others neither follow the label nor are named like a model.

    So are several such as 'xgboost' that all follow the label. One alone may be a feature, as 'forest' is.
    """
    families = [column for column in models if is_model_family(column)]
    are_models = len(families) > 1 and all(_is_skilled(column, profiles[column]) for column in families)
    others = [column for column in models if not (names.is_a_prediction(column) or (are_models and column in families))]
    if any(_is_skilled(column, profiles[column]) or is_model_like(column) for column in others):
        return []
    return [column for column in models if column not in others]


def choice_notes(models: Sequence[str], pairs: Pairs) -> list[str]:
    """Values alone cannot tell a model from a strong feature or from a copy of the label."""
    unnamed = [position for position, model in enumerate(models) if not names.is_model(model)]
    caution = " If any is not a model, name the models with --prediction." if unnamed else ""
    notes = [f"Took {listed(models, 5)} for the predictions.{caution}"]
    if flawless := sorted(set(unnamed) - set(pairs.mistakes["column"].unique())):
        notes.append(
            f"{listed(models[position] for position in flawless)}: no mistake at all. Is it a copy of the label?"
        )
    return notes


def _is_skilled(column: str, profile: _Profile) -> bool:
    return names.is_model(column) or (profile.kappa >= _CHANCE_LEVEL and profile.in_labels >= 0.5)


def _profiles(pairs: Pairs, columns: int) -> list[_Profile]:
    labels: Counter[str] = Counter(dict(pairs.rows.group_by("label").agg(pl.sum("count")).iter_rows()))
    values, wrong = [labels.copy() for _ in range(columns)], [0] * columns
    mistakes = pairs.mistakes.group_by("column", "label", "value").agg(pl.sum("count"))
    for position, label, value, count in mistakes.iter_rows():
        values[position][label] -= count
        wrong[position] += count
        if value is not None and (value in labels or value not in ABSENT):
            values[position][value] += count
    profiles, rows = [], labels.total()
    for seen, missed in zip(values, wrong, strict=True):
        chance = sum(count * labels[value] for value, count in seen.items()) / rows**2
        # Labels that happen to be all 1 still speak in 0 and 1.
        paired = len(labels) == 1 and is_usual_pair([*labels, *seen])
        known = sum(count for value, count in seen.items() if paired or value in labels) / max(seen.total(), 1)
        profiles.append(_Profile(+seen, known, 1 - missed / rows / (1 - chance) if chance < 1 else 1.0))
    return profiles


def _is_beside_the_point(values: Counter[str]) -> bool:
    """Whether a column is empty or constant, or holds ids, scores or free text."""
    if len(values) <= 1:
        return True
    numbers = [number_of(loose_key(text.removesuffix("%"), decimal_comma=True)) for text in values]
    if None in numbers:
        return 2 * len(values) > values.total() or sum(map(len, values)) > 20 * len(values)
    array = np.array(numbers)
    if (array == np.floor(array)).all():
        return len(values) == values.total()
    return bool(array.min() >= 0 and array.max() <= (100 if next(iter(values)).endswith("%") else 1))
