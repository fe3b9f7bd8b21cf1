"""Signs that an option, or the default for one, makes the claim about something easier than was meant."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._roles import FEW_VALUES, MOST_COLUMNS, Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import is_a_response, is_model_family, is_person_like
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._views import Values
from pacwise.tables import Table, as_text, is_plain, words

_OF_THE_TRUTH = re.compile(
    r"(^|_)(true|truth|gold|gt|target|actual|reference|expected|correct_(label|class|answer))(_|$)"
)
_OF_A_CHANCE = re.compile(r"prob|(^|_)p(_|$)")
_OF_A_MODELS_SCORE_TOO = re.compile("(^|_)(final|corrected|majority|vote|consensus|dr|opinion)(?=_|$)")
_OF_A_CONFIDENCE = re.compile(f"conf|certain|logit|margin|entropy|{_OF_A_CHANCE.pattern}")
_OF_A_FILTER = re.compile(
    r"(^|_)((conf|confidence|prob|score)_(gte?|ge|over|above)_?\d+|high_?conf(idence)?(_only)?_[a-z]+$"
    r"|(confident|correct)_only|only_(confident|correct)|(without|no)_(failures|mistakes))(_|$)"
)
_HARMLESS = re.compile(r"benign|normal|healthy|legit(imate)?|genuine|ham|safe|clean|negative|(no|non|not)_.+")


def outliers_as_negatives(rows: Mapping[str, int]) -> Iterator[Doubt]:
    """Where the positive class was not named. Outlier detectors call the rare class -1."""
    sizes = {loose_key(key): size for key, size in rows.items()}
    if sizes.keys() == {"-1", "1"} and sizes["1"] >= 4 * sizes["-1"]:
        share = percent(sizes["-1"] / sum(sizes.values()))
        text = (
            f"1 was taken for the positive class, but only {share} of the labels are -1, as outliers are marked. "
            "Choose with --positive=-1 or --positive=1."
        )
        yield Doubt(assumption="true-labels", text=text)


def harmless_positives(table: Table, label: str, positive: str) -> Iterator[Doubt]:
    """Where the positive class was not named, and another column calls it 'benign' or the like."""
    texts = [cells.name for cells in table.head()[:, :MOST_COLUMNS] if _holds_few_words(cells) and cells.name != label]
    if not texts:
        return
    rows = glance(table, [label, *texts])
    is_positive = Values((positive,)).found_in(rows[label])
    for column in texts:
        own = as_text(rows[column].filter(is_positive)).unique()
        is_harmless = own.len() == 1 and _HARMLESS.fullmatch(words(own[0] or ""))
        if is_harmless and own[0] not in as_text(rows[column].filter(~is_positive)):
            text = (
                f"{listed([positive])} was taken for the positive class, but {listed([column])} calls it "
                f"{listed(own)}. Choose with --positive."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _holds_few_words(cells: pl.Series) -> bool:
    return cells.dtype in (pl.String, pl.Categorical, pl.Enum) and cells.n_unique() <= FEW_VALUES


def graders_score(table: Table, score: str, scores: Floats, is_right: Mask) -> Iterator[Doubt]:
    """A score that the marks were cut from is not known when the model answers."""
    others = [name for name in table.columns if name != score and names.is_score(name)]
    if (others or not _OF_A_CONFIDENCE.search(words(score))) and _is_a_cut(scores, is_right):
        text = (
            f"A cut-off on {listed([score])} tells every right answer from every wrong one, so it may be the "
            "grader's score, and not the model's own confidence. Name that with --score."
        )
        yield Doubt(assumption="true-labels", text=text)


def score_of_the_truth(score: str, scores: Floats, is_right: Mask, classes: int | None) -> Iterator[Doubt]:
    """The chance that a model gave the true class takes the label to know. In a mistake it is at most a half."""
    known = ~np.isnan(scores)
    chances, is_right = scores[known], is_right[known]
    if (~is_right).sum() < 10:
        return
    chances = np.exp(chances) if chances.max() <= 0 else chances / 100 if chances.max() > 1 else chances
    if chances.min() < 0 or chances[~is_right].max() > 0.5 or chances.max() <= 0.5:
        return
    # The chance of the class that was predicted is never less than an even share.
    is_too_low = classes is not None and bool(np.quantile(chances[~is_right], 0.2) < 1 / classes)
    # A margin is low in some right answers too.
    is_a_chance = _OF_A_CHANCE.search(words(score)) or (classes and (chances[is_right] >= 1 / classes - 1e-3).all())
    if _OF_THE_TRUTH.search(words(score)) or (is_too_low and is_a_chance):
        text = (
            f"{listed([score])} is never above a half in a mistake, so it may be the chance of the true class, which "
            "is not known when the model answers. Name the model's own confidence with --score."
        )
        yield Doubt(assumption="true-labels", text=text)


def raters_score(table: Table, score: str, scores: Floats, is_positive: Mask) -> Iterator[Doubt]:
    """A score that was only guessed, and that the labels were cut from, beside another column of a model's numbers."""
    head = table.head()
    others = [name for name in table.columns if name != score and (names.is_model(name) or is_a_response(name))]
    others = [name for name in others if table.try_numbers(head[name]) is not None]
    if (others := [name for name in others if head[name].n_unique() > FEW_VALUES]) and _is_a_cut(scores, is_positive):
        text = (
            f"A cut-off on {listed([score])} gives every label exactly, so the labels may have been made from it, and "
            f"the model's scores may be in {listed(others)}. Choose with --score."
        )
        yield Doubt(assumption="true-labels", text=text)


def persons_score(score: str, columns: Sequence[str]) -> Iterator[Doubt]:
    """A score that was only guessed, and is named like 'analyst_score'.

    A 'human_score' may tell people from bots, so it counts only beside another of the `columns` that may be a model's.
    """
    whose = _OF_A_MODELS_SCORE_TOO.sub("", words(score))
    rivals = (name for name in columns if words(name) not in names.PREDICTIONS)
    has_a_rival = any(is_model_family(name) or names.is_model(name) for name in rivals)
    is_plain_sign = is_person_like(whose.replace("human", ""))
    if is_person_like(whose) and (has_a_rival or is_plain_sign):
        text = f"{listed([score])} was only guessed to be a model's score, and is named like a person's. Give --score."
        yield Doubt(assumption="fixed-models", text=text)


def _is_a_cut(scores: Floats, is_above: Mask) -> bool:
    above, below = scores[is_above], scores[~is_above]
    return min(above.size, below.size) >= 20 and bool(np.min(above) >= np.max(below))


def filtered_files(roles: Roles) -> Iterator[Doubt]:
    """A file whose name says that only the rows that the model was sure of, or got right, were kept."""
    for name in [file.path.name for file in roles.table.sources if _OF_A_FILTER.search(words(file.path.name))][:1]:
        text = f"The name {listed([name])} says that rows were kept by how the model did. Give all the rows."
        yield Doubt(assumption="random-sample", text=text)


def overwritten_verdicts(
    table: Table, judge: str, strata: str, rows: pl.DataFrame, mistakes: pl.DataFrame
) -> Iterator[Doubt]:
    """A judge that never errs on the labelled rows, although a person decided those, or its own score errs."""
    wrong = dict(mistakes.group_by("stratum").agg(pl.sum("count")).iter_rows())
    sizes = dict(rows.group_by("stratum").agg(pl.sum("count")).iter_rows())
    if sum(wrong.values()) < 10 or any(wrong.get(stratum, 0) not in (0, size) for stratum, size in sizes.items()):
        return
    for cells in table.head():
        values = as_text(cells).unique().to_list() if is_plain(cells.dtype) else []
        if len(values) == 1 and is_person_like(values[0] or ""):
            seen = f"{listed([cells.name])} is {listed(values)}"
        elif words(cells.name) in (f"{words(judge)}_score", f"{words(judge)}_prob") and _overlap(table, cells, strata):
            seen = f"does not follow {listed([cells.name])}"
        else:
            continue
        text = (
            f"{listed([judge])} agrees with every label, and {seen} in the labelled rows. If the labels overwrote the "
            "judge's verdicts there, put its own verdicts back."
        )
        yield Doubt(assumption="random-sample", text=text)
        return


def _overlap(table: Table, cells: pl.Series, strata: str) -> bool:
    """Whether no cut-off on these scores gives the two strata."""
    if (scores := table.try_numbers(cells)) is None:
        return False
    rows = pl.DataFrame({"score": scores, "verdict": as_text(table.head()[strata])}).drop_nans().drop_nulls()
    ranges = rows.group_by("verdict").agg(low=pl.min("score"), high=pl.max("score")).sort("low", "high")
    return ranges.height == 2 and ranges["high"][0] > ranges["low"][1]
