"""Signs that mistakes were merged, forgiven or charged to the wrong model."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._chance import matches_by_chance
from pacwise.observations._doubts._effects import Effects, handicapped
from pacwise.observations._doubts._failures import (
    may_tell_of_failures,
    ran_out_of_time,
    tell_of_failure,
    with_time_limits,
)
from pacwise.observations._doubts._labels import may_be_placeholder
from pacwise.observations._doubts._roles import Roles
from pacwise.tables import as_text, words

_MANY_CLUSTERS, _MANY_CODES, _FEWEST, _MOST_STATUSES = 50, 100, 10, 5
_ROUNDED = r"^\s*(\d[.,]\d{1,6}[eE]\+?[1-3]\d|[1-9]\d{5}0{6,}([.,]0)?)\s*$"
_OF_A_FAILED_CALL = re.compile(r"(?i)rate.?limit|timed.?out|\werror\b|exception|traceback|unavailable")
_OF_NO_CALL = re.compile(r"(?i)^\W*((not?|never|did.?no?.?t)[\W_]|un(scored|tested|evaluated)|offline|disabled|crash)")
_OF_GUESSING = re.compile("rand|dummy|chance|shuffl|naive|coin|guess|untrained|prior|stratified|uniform")
_FEWEST_TO_TELL_GUESSING = 150
_NEAR_CHANCE = 3  # standard deviations
_ORNAMENTS = r"""[\s.,;:!?'"`*_()\[\]<>\u201c\u201d\u3002-]"""
_MIXED_CASE = r"^\S*[a-z]\S*[A-Z]\S*$"


def catch_all_cluster(column: str, rows: pl.DataFrame, mistakes: pl.DataFrame) -> Iterator[Doubt]:
    """One cluster such as 'anonymous', which has many of the rows and of their mistakes, but counts only once."""
    sizes, wrong = (each.group_by("cluster").agg(pl.sum("count")) for each in (rows, mistakes))
    if sizes.height < _MANY_CLUSTERS or wrong.is_empty():
        return
    worst, inside = wrong.sort("count", "cluster").row(-1)
    size = sizes.filter(pl.col("cluster") == worst)["count"].item()
    total, everywhere = int(sizes["count"].sum()), int(wrong["count"].sum())
    is_huge = size >= 20 * np.median(sizes["count"].to_numpy())
    is_harder = inside * (total - size) > 2 * (everywhere - inside) * size
    if is_huge and is_harder and inside >= max(_FEWEST, everywhere / 3):
        text = (
            f"One value of {listed([column])} has {percent(size / total)} of the rows and "
            f"{percent(inside / everywhere)} of the mistakes, but counts as one cluster of {sizes.height:,}. If it "
            "stands for many, as 'anonymous' or 'N/A' does, give each its own value."
        )
        yield Doubt(assumption="independent-rows", text=text)


def harder_rows_than_clusters(
    column: str, models: Sequence[str], rows: pl.DataFrame, mistakes: pl.DataFrame
) -> Iterator[str]:
    """A note where the claim, which is about the average cluster, could be taken for a far better one about rows."""
    sizes = rows.group_by("cluster").agg(size=pl.sum("count"))
    if sizes["size"].to_numpy().max() <= 1.5 * sizes["size"].to_numpy().mean():
        return  # then no weighting by size raises the error by half
    wrong = _mistakes_of_clusters(mistakes, sizes)
    errors = wrong.group_by("column").agg(
        of_rows=pl.sum("wrong") / sizes["size"].sum(),
        of_clusters=(pl.col("wrong") / pl.col("size")).sum() / sizes.height,
    )
    for position, of_rows, of_clusters in errors.sort("of_clusters", "column").head(1).iter_rows():
        if of_rows > 1.5 * of_clusters:
            yield (
                f"Large clusters go worse for {listed([models[position]])}: {percent(of_rows)} of all rows are wrong, "
                f"against {percent(of_clusters)} in the average value of {listed([column])}. The claim is about "
                "that average."
            )


def tried_until_right(column: str, rows: pl.DataFrame, mistakes: pl.DataFrame) -> Iterator[Doubt]:
    """Clusters that have further rows only where the first was wrong, so that their means dilute the mistakes."""
    sizes = rows.group_by("cluster").agg(size=pl.sum("count"))
    if not _FEWEST <= (retried := int((sizes["size"] > 1).sum())) < sizes.height:
        return
    wrong = _mistakes_of_clusters(mistakes, sizes)
    is_retry = (pl.col("size") > 1) & (pl.col("wrong") >= pl.col("size") - 1)
    models = wrong.group_by("column").agg(retries=is_retry.sum(), others=(~is_retry).sum())
    if models.filter(pl.col("retries") >= 0.9 * retried, pl.col("others") <= retried / 2).height:
        text = (
            f"A value of {listed([column])} has further rows only after a mistake, so its mean dilutes that mistake. "
            "If those are retries, keep the first try of each, as with --where attempt=1."
        )
        yield Doubt(assumption="fixed-models", text=text)


def _mistakes_of_clusters(mistakes: pl.DataFrame, sizes: pl.DataFrame) -> pl.DataFrame:
    """How many rows each model has `wrong` in each cluster, beside the cluster's `size`."""
    return mistakes.group_by("cluster", "column").agg(wrong=pl.sum("count")).join(sizes, on="cluster")


def missing_predictions(model: str, own: pl.DataFrame, rivals: pl.DataFrame, rows: pl.DataFrame) -> Iterator[Doubt]:
    """`own` and `rivals` are mistakes."""
    return missing_results(model, _without_result(own, rows), _without_result(rivals, rows), int(own["count"].sum()))


def missing_results(model: str, missing: int, rivals_missing: int, mistakes: int) -> Iterator[Doubt]:
    if missing >= _FEWEST and 4 * missing >= mistakes and missing > 2 * rivals_missing:
        text = (
            f"{listed([model])} has no result in {missing:,} rows. Those count as its mistakes, which flatters the "
            "other model. If it was never run on them, run it on them, or give a file without those rows."
        )
        yield Doubt(assumption="true-labels", text=text)


def handicap(model: str, own: pl.DataFrame, rivals: pl.DataFrame, rows: pl.DataFrame) -> Iterator[Doubt]:
    """Mistakes of `model` that are faults of the file, and so flatter its rival."""
    yield from missing_predictions(model, own, rivals, rows)
    sizes = dict(rows.group_by("label").agg(pl.sum("count")).iter_rows()) if "label" in own.columns else {}
    size, wrong, rivals_wrong = (int(each["count"].sum()) for each in (rows, own, rivals))
    is_never_right = wrong == size >= rivals_wrong + _FEWEST
    lead = _lead_over_chance(own, sizes) if sizes else math.inf
    is_below_chance = lead <= -_NEAR_CHANCE and rivals_wrong < wrong
    if (is_never_right or is_below_chance) and 2 * _without_result(own, rows) < wrong:
        text = (
            f"{listed([model])} is wrong in {percent(wrong / size)} of the rows. If they were picked for being its "
            "mistakes, or if its classes are mixed up, that flatters the other model. Give rows that were drawn at "
            "random, with its classes coded as the labels are."
        )
        yield Doubt(assumption="random-sample", text=text)
    if not sizes:
        return
    pairs = own.drop_nulls("value").group_by("label", "value").agg(pl.sum("count")).sort("count", "label", "value")
    yield from (
        list(_renamed_class(model, pairs, sizes))
        or list(_swapped_classes(model, pairs, sizes))
        or list(_dressed_answers(model, pairs, rivals, sizes))
        or _second_names(model, pairs, rivals, sizes)
    )
    is_guessing = abs(lead) < _NEAR_CHANCE and 9 < _lead_over_chance(rivals, sizes) < math.inf
    if is_guessing and not _OF_GUESSING.search(words(model)):
        text = (
            f"{listed([model])} does no better than guessing, as when its rows are in another order than the labels. "
            "That flatters the other model. Join its predictions by id."
        )
        yield Doubt(assumption="true-labels", text=text)


def _renamed_class(model: str, own: pl.DataFrame, sizes: Mapping[str, int]) -> Iterator[Doubt]:
    """`own` are the kinds of mistake, the commonest last."""
    for label, value, count in own.tail(1).iter_rows():
        if count >= _FEWEST and value not in sizes and 2 * count > sizes[label]:
            text = (
                f"{listed([model])} mostly answers {listed([value])}, which no label has, where the label is "
                f"{listed([label])}. That flatters the other model. If both name one class, spell them alike."
            )
            yield Doubt(assumption="true-labels", text=text)


def _second_names(model: str, own: pl.DataFrame, rivals: pl.DataFrame, classes: Collection[str]) -> Iterator[Doubt]:
    """Answers such as 'LABEL_0' and 'LABEL_1' that no label has, and that each go with one class."""
    is_stray = ~pl.col("value").cast(pl.String).is_in(list(classes))
    is_tied = (pl.col("count") >= _FEWEST) & (pl.col("count") >= 0.8 * pl.sum("count").over("value"))
    tied = own.filter(is_stray).filter(is_tied)
    count, of_the_rival = tied["count"].sum(), rivals.filter(is_stray)["count"].sum()
    if tied["label"].n_unique() > 1 and 4 * count >= own["count"].sum() and count > 2 * of_the_rival:
        label, value, _ = tied.row(-1)
        text = (
            f"In {count:,} rows {listed([model])} seems to call a class by another name, as {listed([value])} for "
            f"{listed([label])}. Those count as mistakes, which flatters the other model. Spell them alike."
        )
        yield Doubt(assumption="true-labels", text=text)


def _swapped_classes(model: str, own: pl.DataFrame, sizes: Mapping[str, int]) -> Iterator[Doubt]:
    """Some classes are each nearly always called by the name of another of them."""
    common = own.filter(pl.col("count") >= _FEWEST).iter_rows()
    called = {label: value for label, value, count in common if count >= 0.75 * sizes[label]}
    for label, value in called.items():
        if len(sizes) > 2 and label in called.values() and value in called:
            text = (
                f"{listed([model])} mostly answers {listed([value])} where the label is {listed([label])}, and "
                f"{listed([called[value]])} where it is {listed([value])}. That flatters the other model. If its "
                "classes are mixed up, map them again."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _dressed_answers(model: str, own: pl.DataFrame, rivals: pl.DataFrame, classes: Collection[str]) -> Iterator[Doubt]:
    """Mistakes that are the label but for a full stop, quotes or the like."""
    label, value = (pl.col(name).cast(pl.String).str.to_lowercase() for name in ("label", "value"))
    are_alike = label.str.replace_all(_ORNAMENTS, "") == value.str.replace_all(_ORNAMENTS, "")
    is_dressed = are_alike & label.str.contains(r"\p{L}") & ~pl.col("value").is_in(list(classes))
    found, of_rival = (int(each.filter(is_dressed)["count"].sum()) for each in (own, rivals))
    if found >= max(_FEWEST, own["count"].sum() / 4) and found > 2 * of_rival:
        text = (
            f"{found:,} mistakes of {listed([model])}, such as {listed(own.filter(is_dressed)['value'][-1:])}, differ "
            "from the label only in punctuation. That flatters the other model. If they are right, spell them alike."
        )
        yield Doubt(assumption="true-labels", text=text)


def _lead_over_chance(mistakes: pl.DataFrame, sizes: Mapping[str, int]) -> float:
    """In standard deviations, over the same predictions in random order. Infinite if they are nearly all alike."""
    predicted = Counter(sizes)
    for label, value, count in mistakes.select("label", "value", "count").iter_rows():
        predicted[label] -= count
        predicted[value] += count
    rows = sum(sizes.values())
    if rows < _FEWEST_TO_TELL_GUESSING or max(predicted.values()) > 0.95 * rows:
        return math.inf
    by_chance = matches_by_chance(sizes, predicted)
    if by_chance < _FEWEST:  # open-ended answers, of which a weak model may well get none right
        return math.inf
    return (rows - int(mistakes["count"].sum()) - by_chance) / math.sqrt(by_chance * (1 - by_chance / rows))


def _without_result(mistakes: pl.DataFrame, rows: pl.DataFrame) -> int:
    """The mistakes that are empty, or that hold what no label does and what tells of a failure, as 'timeout' does."""
    values = mistakes["value"]
    failures = []
    if "label" in rows.columns:
        strangers = values.filter(~values.is_in(rows["label"].implode())).drop_nulls().unique()
        failures = [text for text in strangers if may_be_placeholder(text) or _OF_A_FAILED_CALL.search(text)]
        failures += filter(_OF_NO_CALL.search, strangers)
    return int(mistakes.filter(values.is_null() | values.cast(pl.String).is_in(failures))["count"].sum())


def failed_calls(roles: Roles, rival: str) -> Iterator[Doubt]:
    """Mistakes of the one model in `roles` beside a status such as 429 or a time limit, where its rival did well."""
    columns = [name for name in roles.unused if may_tell_of_failures(roles.table, name)][:_MOST_STATUSES]
    waits = [name for name in with_time_limits(roles) if name not in columns][:_MOST_STATUSES]
    scores = [name for name in roles.examined if names.is_score(name) and name not in (*columns, *waits)]
    scores = [name for name in scores if _lack_a_score(roles, roles.glance, name).any()][:_MOST_STATUSES]
    columns += [*waits, *scores]
    if not columns or (pair := Effects.of_pair(roles, rival, columns)) is None:
        return
    own, rivals = pair
    for column in columns:
        cells = own.rows[column]
        if column in scores:
            failed = _lack_a_score(roles, own.rows, column)
        else:
            failed = ran_out_of_time(roles.table, cells) if column in waits else tell_of_failure(as_text(cells))
        # A column that tells of a failure beside every mistake only repeats the marks.
        if own.crowd_into(failed, rivals) and own.losses[~failed].any():
            where = f"{listed([column])} tells of a failure"
            yield handicapped(roles, own, failed, where, "If it gave no answer there")
            return


def _lack_a_score(roles: Roles, rows: pl.DataFrame, column: str) -> Mask:
    """The rows with one prediction and a score that is empty, or 0 far below the others, as in arrays left unfilled."""
    scores, (model,) = roles.table.try_numbers(rows[column]), roles.results
    if scores is None or not roles.settings.prediction or not (filled := scores[scores > 0]).size:
        return np.zeros(rows.height, bool)
    is_lacking = np.isnan(scores) | ((scores == 0) & (filled.min() > filled.max() / 10))
    return np.asarray(is_lacking & (rows[model].filter(is_lacking).n_unique() == 1))


def shortened_labels(classes: Collection[str]) -> Iterator[Doubt]:
    labels = pl.Series(list(classes), dtype=pl.String)
    yield from _rounded_codes(labels)
    yield from _cut_texts(labels.str.strip_chars())


def _rounded_codes(labels: pl.Series) -> Iterator[Doubt]:
    """A spreadsheet saves a long code as 7.62221E+12, later read as 7622210000000, and so makes many codes one."""
    if 2 * (rounded := labels.filter(labels.str.contains(_ROUNDED))).len() > labels.len():
        text = (
            f"The labels, such as {listed(rounded[:1])}, have lost their last digits, so a wrong answer may count as "
            "right. Export the codes as text."
        )
        yield Doubt(assumption="true-labels", text=text)


def _cut_texts(labels: pl.Series) -> Iterator[Doubt]:
    """A printed frame cuts every long text to one length and ends it with dots, and so makes many texts one."""
    cut, lengths = labels.filter(labels.str.contains(r"^.{15,}(\.\.\.|…)$")), labels.str.len_chars()
    is_more_than_a_phrase = cut.len() > 1 or (cut.str.len_chars() >= 30).any()  # such as 'None of the above...'
    if is_more_than_a_phrase and (cut.str.len_chars() == lengths.max()).all():
        text = (
            f"The longest labels, such as {listed(cut[:1])}, were cut short, so a wrong answer may count as right. "
            "Export the whole texts."
        )
        yield Doubt(assumption="true-labels", text=text)


def loosely_matched_codes(respelled: pl.DataFrame, classes: Collection[str]) -> Iterator[Doubt]:
    """In a postcode or a serial number, unlike the name of a class, zeros and letter case may be part of the answer."""
    if len(classes) <= _MANY_CODES or respelled.is_empty():
        return
    label, value = pl.col("label").str.strip_chars(), pl.col("value").str.strip_chars()
    kinds = {"leading zeros matter": label.str.contains(r"^0\d+$") & (value == label.str.strip_chars_start("0"))}
    if 2 * pl.Series(list(classes)).str.contains(_MIXED_CASE).sum() > len(classes):
        kinds["letter case matters"] = (value != label) & (value.str.to_lowercase() == label.str.to_lowercase())
    for question, is_of_kind in kinds.items():
        for row in respelled.filter(is_of_kind).sort("label", "value").head(1).iter_rows(named=True):
            text = (
                f"{listed([row['value']])} was counted as right for {listed([row['label']])}. Say whether "
                f"{question}, with --match exact or --match loose."
            )
            yield Doubt(assumption="true-labels", text=text)
