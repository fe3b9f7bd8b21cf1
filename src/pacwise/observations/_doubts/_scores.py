"""Signs in a model's scores of how the rows were chosen: some were copied, or only the surest were kept."""

import itertools
import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.observations._doubts._spread import glance, row_count, spread_rows
from pacwise.observations._doubts._statistics import Repeats
from pacwise.tables import as_text, words

_OF_A_LOG_LOSS = re.compile(r"^((log|ce|sample|example)_?)?loss$|^nll$|cross_entropy")
_FEWEST_COPIED, _FEWEST_REDRAWN, _FEWEST_OTHERS = 10, 30, 50


def copied_scores(roles: Roles) -> Iterator[Doubt]:
    label, head = roles.label, roles.table.head()
    if label is None or label in roles.results or roles.settings.cluster is not None:
        return
    scores = [*([] if roles.settings.prediction else roles.results), *filter(names.is_score, roles.unused)][:1]
    if not scores or head[label].n_unique() > FEW_VALUES:
        return
    rows = spread_rows(roles.table, [label, *scores])
    if (numbers := roles.table.try_numbers(rows[scores[0]])) is None:
        return
    frame = (
        pl.DataFrame({"label": as_text(rows[label]), "score": numbers}).drop_nulls().filter(pl.col("score").is_finite())
    )
    if np.unique(frame["score"].to_numpy()).size == frame.height:
        return
    if _recur_equally_often(frame):
        text = (
            f"{frame.height:,} rows have only {frame['score'].n_unique():,} values of {listed(scores)}, about "
            "equally often and with one label each, as after a join that repeats examples, or a draw with "
            "replacement. Keep one row of each."
        )
        yield Doubt(assumption="independent-rows", text=text)
        return
    by_class = {name: own.to_numpy() for name, own in zip(*frame.group_by("label").all().sort("label"), strict=True)}
    control = max((own for own in by_class.values() if np.unique(own).size > 0.98 * own.size), key=len, default=None)
    for name, own in by_class.items():
        if control is not None and control.size >= _FEWEST_OTHERS and _are_copies(own, control):
            text = (
                f"In the class {listed([name])}, {own.size:,} rows have only {np.unique(own).size:,} values of "
                f"{listed(scores)}, while the others' hardly recur, as after oversampling. Give the rows as they "
                "were drawn."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def scales_by_class(roles: Roles) -> Iterator[Doubt]:
    """One class's scores fill the range from 0 to 1, and another's that from 1 to 100."""
    if not roles.are_scores or roles.table.scores or roles.label is None:
        return
    rows = roles.glance
    if (scores := roles.table.try_numbers(rows[roles.results[0]])) is None or not (scores > 50).any():
        return
    classes = pl.DataFrame({"label": as_text(rows[roles.label]), "score": scores}).fill_nan(None).drop_nulls()
    score = pl.col("score")
    scales = classes.group_by("label").agg(
        size=pl.len(),
        are_shares=score.is_between(0, 1).all() & (score.max() > 0.5) & (score.n_unique() > FEW_VALUES),
        are_percent=score.is_between(0, 100).all() & ((score > 1).mean() > 0.95) & (score.min() < 50),
    )
    scales = scales.filter(pl.col("size") >= _FEWEST_OTHERS).sort("label")
    if scales["are_shares"].any() and (names_in_percent := scales.filter("are_percent")["label"]).len():
        text = (
            f"{listed(roles.results[:1])} seems to be in percent in the class {listed(names_in_percent[:1])}, and a "
            "share of 1 in another, which tells them apart for free. Put all the scores on one scale."
        )
        yield Doubt(assumption="fixed-models", text=text)


def surest_rows(roles: Roles) -> Iterator[Doubt]:
    """Rows sorted by a high confidence, beside an index that shows how many more there were."""
    ids = [name for name in roles.others if names.is_id(name) and name not in roles.index]
    indices = [*roles.index, *ids[:1]]
    for column, index in itertools.product(filter(names.is_score, roles.unused), indices):
        if not _falls(roles, column):
            continue
        rows = spread_rows(roles.table, [column, index])
        sure, places = (roles.table.try_numbers(rows[name]) for name in (column, index))
        if sure is None or places is None or not 0.6 < sure.min() < sure.max() <= 1:
            continue
        if places.max() > 1.5 * _rows_in(roles, column) and _stop_short(sure):
            text = (
                f"The rows are sorted by {listed([column])} and stop short at {sure.min():.3g}, and their index runs "
                f"to {places.max():,.0f}. If only the surest were kept, give all the rows."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def floor_of_confidence(roles: Roles) -> Iterator[Doubt]:
    """A confidence that begins right at a round number, beside a numbering of the rows that has gaps."""
    head = roles.table.head()
    for column in filter(names.is_score, roles.unused if head.height >= _FEWEST_OTHERS else ()):
        sure = roles.table.try_numbers(head[column])
        if sure is None or not 0.6 <= sure.min() < sure.max() <= 1 or np.unique(sure).size < _FEWEST_OTHERS:
            continue
        least, tenth = np.quantile(sure, [0, 0.1])
        floor = np.floor(20 * least + 1e-9) / 20
        is_cut = least - floor < (tenth - least) / 10 and _stop_short(sure)
        if is_cut and (numbering := numbering_with_gaps(roles)):
            text = (
                f"{listed([column])} begins right at {floor:g}, and {numbering} has gaps. If the rows below that were "
                "dropped, give all the rows; `pacwise threshold` bounds the error where the model is sure."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def ceiling_of_loss(roles: Roles) -> Iterator[Doubt]:
    """The losses of the mistakes end right at a round number, beside a numbering of the rows that has gaps."""
    columns = [name for name in roles.examined if _OF_A_LOG_LOSS.search(words(name))][:1]
    if not columns or (effects := Effects.of(roles, columns, sample=glance)) is None:
        return
    if (losses := roles.table.try_numbers(effects.rows[columns[0]])) is None or not (np.abs(losses) < 1e30).all():
        return
    if np.unique(of_mistakes := losses[effects.losses > 0]).size < _FEWEST_COPIED:
        return
    ceiling, step = np.ceil(2 * losses.max()) / 2, np.ptp(of_mistakes) / of_mistakes.size
    is_cut = (
        ceiling - losses.max() < 3 * step < 0.06
        and np.median(of_mistakes) > of_mistakes.min() + np.ptp(of_mistakes) / 3
    )
    if is_cut and (numbering := numbering_with_gaps(roles)):
        text = (
            f"{listed(columns)} ends right at {ceiling:g}, and {numbering} has gaps. If the rows above that "
            "were dropped, give all the rows."
        )
        yield Doubt(assumption="random-sample", text=text)


def numbering_with_gaps(roles: Roles, *, least: float = 0.1) -> str | None:
    """In words, the first numbering of the rows whose gaps add at least this share to them."""
    for column in (*roles.index, *roles.examined):
        if _has_gaps(roles, column, least):
            return "the index" if column in roles.index else listed([column])
    return None


def _has_gaps(roles: Roles, column: str, least: float) -> bool:
    """An index in order, or any whole numbers that often rise by just one, as those of a random sample would not."""
    places = roles.table.try_numbers(roles.table.head()[column])
    if places is None or not np.isfinite(places).all() or not ((steps := np.diff(places)) > 0).all():
        return False
    is_a_numbering = column in roles.index or (steps == 1).mean() > 1 / 3
    return bool(is_a_numbering and np.ptp(places) >= (1 + least) * places.size * roles.step)


def top_of_a_ranking(roles: Roles) -> Iterator[Doubt]:
    """Rows in falling order of a score, beside a total that is far above their number."""
    head = roles.table.head()
    totals = [name for name in roles.unused if words(name).startswith("total_") and head[name].n_unique() == 1]
    for column in filter(names.is_score, [*roles.results, *roles.unused] if totals else ()):
        if not _falls(roles, column) or (total := roles.table.try_numbers(head[totals[0]])) is None:
            continue
        if (rows := _rows_in(roles, column)) < total[0] / 1.5:
            text = (
                f"The {rows:,} rows are sorted by {listed([column])}, and {listed(totals[:1])} is {total[0]:,.0f}. If "
                "they are only the top of a ranking, give all the rows or a random sample."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _rows_in(roles: Roles, column: str) -> int:
    return round(row_count(roles.table, column) * roles.step)


def _stop_short(confidences: Floats) -> bool:
    """Confidences thin out towards the lowest, unless they were cut off there."""
    least, tenth, fifth = np.quantile(confidences, [0, 0.1, 0.2])
    return bool(tenth - least < 2 * (fifth - tenth))


def _falls(roles: Roles, column: str) -> bool:
    """Whether the first rows hold many different numbers, none above the one before it."""
    numbers = roles.table.try_numbers(roles.table.head()[column])
    return numbers is not None and np.unique(numbers).size >= _FEWEST_OTHERS and not (np.diff(numbers) > 0).any()


def _recur_equally_often(frame: pl.DataFrame) -> bool:
    scores = frame["score"].to_numpy()
    if not _are_copies(scores, scores):
        return False
    has_one_label_each = frame.n_unique() == frame["score"].n_unique()
    counts = frame["score"].unique_counts().to_numpy()
    # Drawing with replacement gives counts that vary no more than Poisson's. Inputs that recur by nature vary far more.
    are_redrawn = counts.size >= _FEWEST_REDRAWN and counts.mean() > 1.4 and counts.var() < 1.5 * counts.mean()
    return has_one_label_each and (bool(are_redrawn) or Repeats(frame.select(key="score"), ()).is_designed)


def _are_copies(scores: Floats, control: Floats) -> bool:
    """Scores that were rounded recur too, but then they stand only a step of the rounding apart."""
    values, counts = np.unique(scores, return_counts=True)
    copied = values[counts > 1]
    if copied.size < max(_FEWEST_COPIED, values.size / 4):
        return False
    step = np.diff(np.unique(np.concatenate([values, control]))).min()
    return bool(np.median(np.diff(copied)) > max(20 * step, 1e-5 * np.abs(copied).max()))


def unscored_negatives(score: str, values: Floats, is_positive: Mask, metrics: Collection[str]) -> Iterator[Doubt]:
    """A row without a score is never flagged, so gaps among the negatives alone take away false alarms."""
    is_unscored = np.isnan(values)
    is_helped = not {"precision", "false_positive_rate"}.isdisjoint(metrics)
    if is_helped and is_unscored.sum() * is_positive.mean() >= MISTAKES_DUE and not is_positive[is_unscored].any():
        text = (
            f"{listed([score])} is empty in {counted(int(is_unscored.sum()), 'row')}, none of them positive, and such "
            "a row is never flagged. If the gaps depend on the label, score those rows again; a filter "
            "that will run in real use too does no harm."
        )
        yield Doubt(assumption="fixed-models", text=text)
