"""Signs that predictions or scores were changed once the outcome was known."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._printing import counted, listed
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._default_labels import only_label
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import FEW_VALUES, Roles
from pacwise.observations._doubts._runs_of_mistakes import seconds_of
from pacwise.observations._doubts._spread import glance
from pacwise.tables import FrameTable, as_text, words

_OF_A_DRAFT = re.compile(r"(^|_)(raw|orig|original|initial|draft|uncorrected|top_?1|argmax)(_|$)")
_OF_A_MENDED_COPY = re.compile(r"(^|_)(fixed|clean(ed)?|patched|adjusted|amended|updated)(_|$)")
_OF_EDITORS = {"edited_by", "corrected_by", "fixed_by", "changed_by", "modified_by", "editor"}
_FEWEST_MISTAKES, _FEWEST_MENDED, _FEWEST_OVERWRITTEN = 10, 30, 50
_MOST_DRAFTS = 5
_OF_SCORING = "(re)?scored?|scoring|predicted|prediction|pred|inference"
_OF_THE_OUTCOME = "label(l?ed)?|(label|outcome)(_known)?|reviewed|resolved|confirmed|chargeback"
_OF_A_TIME = "(at|on|time|timestamp|ts|date)(_utc)?"
_A_DAY = 86_400  # seconds
_IN_MILLISECONDS = 1e11  # since 1970. So many seconds would be the year 5138


def mended_copies(roles: Roles) -> Iterator[Doubt]:
    """The results are a copy of another column, and every change in the copy made a row right."""
    if roles.label is None or roles.label in roles.results:
        return
    for model, draft in itertools.islice(_with_drafts(roles), _MOST_DRAFTS):
        if (effects := Effects.of(replace(roles, results=[model]), [draft])) is None:
            continue
        answers, earlier = (as_text(effects.rows[name]) for name in (model, draft))
        differs = (answers != earlier).fill_null(False).to_numpy()
        if not _FEWEST_MENDED <= differs.sum() <= 0.75 * differs.size:
            continue
        labels = as_text(effects.rows[roles.label])
        if roles.are_scores and _follow_the_label(roles, earlier, labels, differs):
            seen = f"all of which have the label {listed(labels.filter(differs)[:1])}"
        elif effects.losses[differs].any() or not were_worse(replace(roles, results=[draft]), effects, differs):
            continue
        elif roles.are_scores or earlier.filter(differs).is_in(answers.implode()).all():
            seen = "and there it is never wrong"
        else:
            continue
        text = (
            f"{listed([model])} equals {listed([draft])} but for {counted(int(differs.sum()), 'row')}, {seen}. If it "
            "was changed once the outcome was known, give the model's own answers."
        )
        yield Doubt(assumption="fixed-models", text=text)
        return


def _follow_the_label(roles: Roles, earlier: pl.Series, labels: pl.Series, differs: Mask) -> bool:
    """Whether the scores were changed in one class only, although many rows of another had the like."""
    own, numbers = labels.filter(differs), roles.table.try_numbers(earlier)
    if own.n_unique() > 1 or numbers is None:
        return False
    low, high = np.quantile(numbers[differs].clip(-1e100, 1e100), [0.05, 0.95])
    return bool(((low <= numbers) & (numbers <= high) & (labels != own[0]).to_numpy()).sum() >= _FEWEST_MENDED)


def _with_drafts(roles: Roles) -> Iterator[tuple[str, str]]:
    models = roles.results[:_MOST_DRAFTS]
    columns = [name for name in (*models, *roles.examined) if not names.is_another_label(name)]
    pairs = sorted(itertools.product(models, columns), key=lambda pair: not _OF_A_DRAFT.search(words(pair[1])))
    has_an_editor = bool(names.named(roles.unused, _OF_EDITORS))
    return (pair for pair in pairs if pair[0] != pair[1] and _may_be_a_copy(roles, *pair, has_an_editor=has_an_editor))


def _may_be_a_copy(roles: Roles, model: str, draft: str, *, has_an_editor: bool) -> bool:
    """Equal scores show a copy. Two models often give equal classes, so those take a name such as 'prediction_raw'."""
    if roles.are_scores:
        return _share_scores(roles.glance[model], roles.glance[draft])
    if _OF_A_MENDED_COPY.search(words(model)):
        return draft in roles.results or draft in roles.alike
    if has_an_editor and (draft in roles.results or draft in roles.alike):
        return True
    return bool(_OF_A_DRAFT.search(words(draft)))


def _share_scores(scores: pl.Series, others: pl.Series) -> bool:
    shared = scores.filter((as_text(scores) == as_text(others)).fill_null(False))
    return 4 * shared.len() >= scores.len() and shared.n_unique() > FEW_VALUES


def were_worse(earlier: Roles, now: Effects, part: Mask) -> bool:
    before = Effects.of(earlier, [], FrameTable(now.rows[[*earlier.results, str(earlier.label)]]))
    return before is not None and before.losses[part].sum() >= _FEWEST_MISTAKES + 2 * now.losses[part].sum()


def overwritten_scores(roles: Roles) -> Iterator[Doubt]:
    """The rows of one value all have the very top score, which hardly any other row has, and all have one label."""
    parts = [name for name in roles.unused if len(roles.few_values.get(name, ())) > 1]
    if not (roles.are_scores and parts) or (model := roles.results[0]) in roles.few_values:
        return
    rows = roles.glance.drop_nulls([str(roles.label), model])
    if (scores := roles.table.try_numbers(rows[model])) is None or not scores.size:
        return
    is_top, labels = pl.Series(scores == scores.max()), as_text(rows[str(roles.label)])
    if is_top.sum() < _FEWEST_OVERWRITTEN or labels.filter(is_top).n_unique() > 1:
        return
    for column in parts:
        cells = as_text(rows[column]).fill_null("")
        if 3 < cells.n_unique() == cells[np.argsort(scores)].rle().len():
            continue  # the bins of the score
        value = cells.filter(is_top).mode().min()
        own, of_class = (cells == value), labels == labels.filter(is_top)[0]
        if is_top.filter(own).all() and own.sum() >= max(0.9 * int(is_top.sum()), int(of_class.sum()) / 10):
            text = (
                f"{listed([model])} is {scores.max():g} just where {listed([column])} is {listed([str(value)])}, and "
                "never wrong there. If it was changed once the outcome was known, give the model's own scores."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def scored_after_the_label(roles: Roles) -> Iterator[Doubt]:
    """Some rows were scored only after they were labelled, and those all have one label or are far easier."""
    scored, labelled = (
        [name for name in roles.examined if re.fullmatch(f"({event})_{_OF_A_TIME}", words(name))][:1]
        for event in (_OF_SCORING, _OF_THE_OUTCOME)
    )
    if not (scored and labelled) or (effects := Effects.of(roles, [*scored, *labelled], sample=glance)) is None:
        return
    both = np.array([seconds_of(effects.rows[name]) for name in (*scored, *labelled)])
    both = np.where(both > _IN_MILLISECONDS, both / 1000, both)
    is_known = ~np.isnan(both[0] + both[1])
    (times, deadlines), effects = both[:, is_known], Effects(effects.rows.filter(is_known), effects.losses[is_known])
    # A date alone stands for its midnight, and two clocks may be in different zones.
    is_late = times > deadlines + _A_DAY
    if not is_late.any() or np.ptp(times) < _A_DAY:
        return  # all the rows were scored in one batch
    if effects.contrast_of_part(pl.Series(is_late)):
        seen = "in some rows, which are far more often right"
    elif roles.label is not None and (label := only_label(as_text(effects.rows[roles.label]), is_late)):
        seen = f"only in rows with the label {listed([label])}"
    else:
        return
    text = (
        f"{listed(scored)} is later than {listed(labelled)} {seen}. If they were scored again once the outcome was "
        "known, give the model's first answers."
    )
    yield Doubt(assumption="fixed-models", text=text)


def curves_by_class(roles: Roles) -> Iterator[Doubt]:
    """The score rises exactly with another within each class, but in all the rows it parts the classes better."""
    columns = [name for name in roles.examined if names.is_score(name) and name not in roles.few_values]
    if not roles.are_scores or len(roles.few_values.get(str(roles.label), ())) != 2:
        return
    scores, labels = roles.table.try_numbers(roles.glance[roles.results[0]]), as_text(roles.glance[str(roles.label)])
    for column in columns[:_MOST_DRAFTS]:
        if scores is None or (others := roles.table.try_numbers(roles.glance[column])) is None:
            continue
        rows = pl.DataFrame({"label": labels, "other": others, "score": scores}).drop_nulls().drop_nans()
        falls = pl.col("score") < pl.col("score").shift()
        overall, by_class = rows.sort("other", "score").select(falls.sum(), own=falls.over("label").sum()).row(0)
        if overall < _FEWEST_MENDED or by_class or rows["label"].n_unique() != 2:
            continue
        gaps = rows.select("label", pl.col("score", "other").rank()).group_by("label").mean().drop("label").to_numpy()
        if np.ptp(gaps[:, 0]) > np.ptp(gaps[:, 1]):
            text = (
                f"{listed(roles.results[:1])} follows from {listed([column])} by one curve for each class. If the "
                "label chose the curve, give the model's own scores."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def scores_filled_by_class(roles: Roles) -> Iterator[Doubt]:
    """Two classes each have a middling score of their own in many rows, as when gaps got the mean of the class."""
    if not roles.are_scores or roles.label not in roles.few_values or (model := roles.results[0]) in roles.few_values:
        return
    if (scores := roles.table.try_numbers(roles.glance[model])) is None:
        return
    rows = pl.DataFrame({"score": scores, "label": as_text(roles.glance[str(roles.label)])}).drop_nans().drop_nulls()
    counts = rows.group_by("score").agg(pl.len(), pl.min("label"), classes=pl.n_unique("label")).sort("len", "score")
    piles, rest = counts.tail(2), counts.head(-2)
    is_inside = pl.col("score").is_between(rows["score"].min(), rows["score"].max(), closed="none")
    is_high = pl.col("len") >= max(_FEWEST_MENDED, 10 * max(rest["len"], default=rows.height))
    if piles.filter(is_inside, is_high, classes=1)["label"].n_unique() == 2:
        values = listed([f"{value:.4g}" for value in piles["score"]])
        text = (
            f"{listed([model])} has the values {values} in many rows of one class each. If gaps were filled by class, "
            "score those rows again."
        )
        yield Doubt(assumption="fixed-models", text=text)


def against_its_own_chances(roles: Roles) -> Iterator[Doubt]:
    """Where the prediction is not the class with the largest of columns such as 'prob_cat', it is always right."""
    if not roles.settings.prediction or len(roles.results) > 1:
        return
    classes, model = sorted(roles.few_values.get(str(roles.label), ())), roles.results[0]
    many = [name for name in roles.examined if name not in roles.few_values]
    columns = [next((name for name in many if words(name).endswith(f"_{own}")), "") for own in classes]
    if len(columns) < 2 or not all(columns) or (effects := Effects.of(roles, columns, sample=glance)) is None:
        return
    chances = [own for name in columns if (own := roles.table.try_numbers(effects.rows[name])) is not None]
    if len(chances) < len(columns):
        return
    if not all(map(names.is_score, columns)) and not np.allclose(np.sum(np.clip(chances, -1, 2), axis=0), 1, atol=0.02):
        return  # features, such as 'pca_0' and 'pca_1'
    answers = as_text(effects.rows[model]).fill_null("")
    places = answers.replace_strict({text: [*classes, words(text)].index(words(text)) for text in answers.unique()})
    stacked = np.column_stack([*chances, np.full(answers.len(), np.inf)])  # the last is for any other answer
    differs = stacked[np.arange(answers.len()), places.to_numpy()] < stacked[:, :-1].max(axis=1)
    if _FEWEST_MENDED <= differs.sum() <= differs.size / 2 and not effects.losses[differs].any():
        text = (
            f"In {counted(int(differs.sum()), 'row')}, {listed([model])} is not the class with the largest of "
            f"{listed(columns, 3)}, and there it is never wrong. If the label picked it, give the model's own answers."
        )
        yield Doubt(assumption="fixed-models", text=text)
