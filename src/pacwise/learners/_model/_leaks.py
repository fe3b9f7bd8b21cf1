"""Signs that a column gives the label away in a way that it will not for new rows."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.learners._model._suspects import ENOUGH, gives_the_label_away, is_like_an_id
from pacwise.learners._rows._subjects import changes_by_chance
from pacwise.models import Column, Indices, Rows
from pacwise.observations import are_epochs, is_id, usual_labels
from pacwise.tables import Table, as_text, is_plain, words

_LIKE_EMPTY = r"(?i)^\s*(n/?a|not[ _]applicable|none|null|-+)\s*$"
_OF_A_VARIABLE = re.compile(r"[a-z]|[a-z]*_?\d+")
_OF_A_STATE = re.compile("(^|_)(status|state|stage|reason|outcome|result|resolution|disposition)(_|$)")
_MOST_STATES, _MANY_VALUES = 20, 100


def filled_for_one_class(cells: pl.DataFrame, labels: Indices, classes: Sequence[str]) -> Iterator[Doubt]:
    """A column such as 'churn_reason' is filled in after the outcome. Until then it is empty, 0 or '9999-12-31'."""
    for column in cells:
        texts, seen = as_text(column), None
        is_filled = ~texts.str.contains(_LIKE_EMPTY)
        if (place := _class_with_all(is_filled, labels, strays=0.02)) is not None:
            seen = f"is filled in most rows of the class {listed([classes[place]])}, and in hardly any other"
        elif _may_come_later(column) and (place := _class_with_all(is_filled, labels, strays=0, least=0.2)) is not None:
            seen = f"is filled in many rows of the class {listed([classes[place]])}, and in no other"
        elif cells.width > 1 and texts.n_unique() > ENOUGH and not _is_a_variable(column.name):
            default = texts.drop_nulls().mode().sort()[0]
            # A good feature may be nearly constant in one class too: hardly any row may stray, and small counts pass.
            place = _class_with_all(texts != default, labels, strays=0.002)
            is_varied = texts.n_unique() >= min(_MANY_VALUES, (texts != default).sum() / 4)
            if place is not None and (is_varied or ((texts != default) == pl.Series(labels == place)).all()):
                seen = f"is {listed([default])} in all classes but {listed([classes[place]])}"
        if seen:
            text = (
                f"{listed([column.name])} {seen}. If it is filled in after the outcome, new rows will not have it: "
                "leave it out with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def _class_with_all(filled: pl.Series, labels: Indices, *, strays: float, least: float = 0.8) -> int | None:
    """The class in which the share `least` of the rows is filled, if at most the share `strays` of the others are."""
    is_filled = filled.fill_null(False).to_numpy()
    if not ENOUGH <= is_filled.sum() <= is_filled.size - ENOUGH:
        return None
    is_own = labels == (place := int(np.bincount(labels[is_filled]).argmax()))
    is_alone = (~is_own).sum() >= ENOUGH and is_filled[~is_own].mean() <= strays
    return place if is_alone and is_filled[is_own].mean() >= least else None


def gaps_filled_by_class(rows: Rows, labels: Indices) -> Iterator[Doubt]:
    """Two classes each have a middling value of their own in many rows, as when gaps got the median of the class."""
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:ENOUGH]
    for name, column in rows.columns.items():
        fillers = (_filler(column.numbers, labels == place) for place in commonest if column.holds_numbers)
        found = [f"{value:g}" for value in fillers if value is not None]
        if len(found) > 1 or len(found := _means_among_whole_numbers(column, labels)) > 1:
            text = (
                f"{listed([name])} has values such as {listed(found[:2])} in many rows of one class each. If gaps were "
                "filled by class, new rows cannot be: empty those cells again."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _means_among_whole_numbers(column: Column, labels: Indices) -> list[str]:
    """For each class, a fraction that stands in many of its rows and in no other, where the rest are whole numbers."""
    if not column.holds_numbers:
        return []
    is_fraction = np.nan_to_num(column.numbers, posinf=0, neginf=0) % 1 != 0
    if not is_fraction.any() or np.unique(column.numbers[~is_fraction]).size <= 2 * ENOUGH:
        return []
    rows = pl.DataFrame({"value": column.numbers[is_fraction], "label": labels[is_fraction]})
    values = rows.group_by("value").agg(pl.len(), pl.min("label"), classes=pl.n_unique("label")).sort("value")
    if values["classes"].max() != 1 or 2 * ENOUGH * values.height > rows.height:
        return []
    return [f"{value:g}" for value in values.unique("label", keep="first", maintain_order=True)["value"]]


def _filler(numbers: Floats, is_own: Mask) -> float | None:
    values, counts = np.unique(own := numbers[is_own & np.isfinite(numbers)], return_counts=True)
    if values.size <= ENOUGH:
        return None
    value, (second, most) = values[counts.argmax()], np.sort(counts)[-2:]
    if most < max(ENOUGH, own.size / 10, 4 * second) or 20 * (numbers[~is_own] == value).sum() > most:
        return None
    known = own[own != value].clip(-1e100, 1e100)
    is_median = abs((known < value).mean() - 0.5) <= 0.02 + 1.5 / known.size**0.5
    return float(value) if is_median or abs(known.mean() - value) <= 2 * known.std() / known.size**0.5 else None


def recoded_labels(cells: pl.DataFrame, label: str, labels: Indices) -> Iterator[Doubt]:
    """A column such as 'diagnosis_encoded' or 'refunded' has one value for each class, but for a few slips.

    Alone, or under a name such as 'x3', it is rather the concept of an exercise.
    """
    classes, baseline_mistakes = np.unique(labels).size, labels.size - np.bincount(labels).max()
    for column in cells:
        is_named = f"_{words(label)}_" in f"_{words(column.name)}_" or usual_labels([column.name])
        is_suspect = is_named or (cells.width > 1 and not _is_a_variable(column.name))
        if not (is_suspect and is_plain(column.dtype) and 1 < (values := column.n_unique()) <= labels.size / ENOUGH):
            continue
        if values != classes and not (values <= _MOST_STATES and _may_come_later(column)):
            continue
        pairs = pl.DataFrame({"value": column, "label": labels}).group_by("value", "label").len()
        slips = labels.size - int(pairs.group_by("value").agg(pl.max("len"))["len"].sum())
        if slips <= baseline_mistakes / (20 if is_named else 100):  # with more, it may be a good feature
            but = f" (but for {counted(slips, 'row')})" if slips else ""
            text = (
                f"{listed([column.name])} is {listed([label])} in another spelling{but}. If new rows will not have "
                "it, leave it out with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def telltale_measures(rows: Rows, labels: Indices, table: Table) -> Iterator[Doubt]:
    """One number gives the label away, and is a time since some event, or the table gives it several units.

    Any other such number may be just the rule that is to be learned.
    """
    columns = [name for name in table.columns if re.search("_units?$", words(name))]
    units = {words(cells.name) for cells in (table.collect(columns) if columns else ()) if cells.n_unique() > 1}
    for name, column in rows.columns.items():
        if not units.isdisjoint((f"{words(name)}_unit", f"{words(name)}_units")):
            cure = "If the classes were measured in different units, convert it to one."
        elif re.search("(^|_)(since|recency)(_|$)", words(name)):
            cure = "If it was measured after the outcome, leave it out with --ignore."
        else:
            continue
        if column.holds_numbers and gives_the_label_away(column, labels):
            yield Doubt(assumption="random-sample", text=f"{listed([name])} alone gives the label. {cure}")


def _may_come_later(column: pl.Series) -> bool:
    """A status, the date of an export, or a question that does not apply yet, of which a class has several values."""
    texts = as_text(column)
    has_no_answer_yet = texts.str.contains(r"(?i)^\s*(n/a|not[ _](applicable|yet)|still)\b").any()
    return bool(
        _OF_A_STATE.search(words(column.name)) or has_no_answer_yet or texts.str.contains(r"^\d{4}-\d\d-\d\d").all()
    )


def _is_a_variable(column: str) -> bool:
    return bool(_OF_A_VARIABLE.fullmatch(words(column)))


def means_of_the_label(rows: Rows, label: str, labels: Indices) -> Iterator[Doubt]:
    """A column such as 'zip_churn_mean' is 0 in one class and 1 in another, since it averages each row's own label."""
    of_a_mean = f"(^|_)({re.escape(words(label))}|target|te|rate|mean|avg|enc|encoded)(_|$)"
    for name, column in rows.columns.items():
        if not (column.holds_numbers and re.search(of_a_mean, words(name))):
            continue
        low, high = (labels[column.numbers == end] for end in (0, 1))
        if min(low.size, high.size) < ENOUGH or not labels.size / 4 <= low.size + high.size < labels.size:
            continue
        if np.unique(low).size == np.unique(high).size == 1 and low[0] != high[0]:
            text = (
                f"{listed([name])} seems to be a mean of {listed([label])} that includes each row's own, which new "
                "rows will not have. Leave it out with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def means_of_other_labels(rows: Rows, labels: Indices) -> Iterator[Doubt]:
    """The mean label of the other rows in a group is a little lower where a row's own is 1, which gives that away."""
    for name, column in rows.columns.items():
        if not (column.holds_numbers and ((column.numbers >= 0) & (column.numbers <= 1)).all()):
            continue
        values, first, codes = np.unique(column.numbers, return_index=True, return_inverse=True)
        is_by_turns = np.count_nonzero(np.diff(labels[first])) >= max(3, values.size / 4)
        are_pairs = is_by_turns and np.quantile(np.diff(values), 0.25) < 0.02
        if values.size <= labels.size / 4 and are_pairs and (labels[first][codes] != labels).mean() < 0.01:
            text = (
                f"Each value of {listed([name])} has one label, and values close together have different ones, as in a "
                "mean of the labels that leaves each row's own out. New rows cannot have that: leave it out with "
                "--ignore."
            )
            yield Doubt(assumption="random-sample", text=text)


def ids_sorted_by_class(rows: Rows, labels: Indices) -> Iterator[Doubt]:
    """A number that counts the rows of a table that was sorted by class gives the label away, for these rows only."""
    baseline_mistakes = labels.size - np.bincount(labels).max()
    if baseline_mistakes < ENOUGH:
        return
    for name, column in rows.columns.items():
        is_named = is_id(name) or words(name) == "level_0"
        is_counter = column.holds_numbers and (is_named or (len(rows.columns) > 1 and _counts_on(column)))
        if is_counter and is_like_an_id(name, column) and _come_in_runs(labels[np.argsort(column.numbers)]):
            text = f"{listed([name])} only numbers the rows, class by class. Leave it out with --ignore."
            yield Doubt(assumption="random-sample", text=text)
            return


def times_apart_by_class(cells: pl.DataFrame, labels: Indices) -> Iterator[Doubt]:
    """Each class has times of its own, in seconds since 1970, as when the classes were exported one by one."""
    if cells.width < 2 or labels.size - np.bincount(labels).max() < ENOUGH:
        return
    for column in (as_text(column) for column in cells if is_plain(column.dtype) and are_epochs(as_text(column[:1]))):
        if not are_epochs(column.drop_nulls()):
            continue
        rows = pl.DataFrame({"time": column, "label": labels}).sample(fraction=1, shuffle=True, seed=0)
        if _come_in_runs(rows.sort("time", maintain_order=True)["label"].to_numpy()):
            text = (
                f"{listed([column.name])} looks like a time, and each class has a stretch of its own. If that tells "
                "only when the rows were gathered, leave it out with --ignore."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _come_in_runs(labels: Indices) -> bool:
    """Whether the class changes under a tenth as often as in random order, beyond the changes that must happen."""
    by_chance, fewest = changes_by_chance(labels), np.count_nonzero(np.bincount(labels)) - 1
    return bool(10 * (np.count_nonzero(np.diff(labels)) - fewest) < by_chance - fewest)


def _counts_on(column: Column) -> bool:
    """As the numbers of rows do: they lie so close that fifteen would repeat by chance, or rise from row to row."""
    size = column.numbers.size
    return bool(np.ptp(column.numbers) <= max(2 * size, size**2 / 30) or (np.diff(column.numbers) > 0).all())
