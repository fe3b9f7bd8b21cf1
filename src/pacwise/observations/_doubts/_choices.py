"""Signs that an option, or the default for one, makes the claim about something easier than was meant."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed, percent
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt, Settings
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._behind_marks import behind_marks
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._guesses import agree_beyond_chance
from pacwise.observations._doubts._inner_tables import before_joining
from pacwise.observations._doubts._nested import nests_of, of_nested_fields
from pacwise.observations._doubts._roles import FEW_VALUES, MOST_COLUMNS, Roles, values_of
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._statistics import rank_correlation
from pacwise.observations._doubts._vocabulary import is_a_response, is_model_like, is_person_like
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._views import Values, conditions_of, unfiltered
from pacwise.tables import Table, as_text, is_plain, words

_MANY_MODELS = 5
_OF_THE_TRUTH = re.compile(
    r"(^|_)(true|truth|gold|gt|target|actual|reference|expected|correct_(label|class|answer))(_|$)"
)
_OF_A_CHANCE = re.compile(r"prob|(^|_)p(_|$)")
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


def passed_over(table: Table, settings: Settings) -> tuple[str, int] | None:
    """A column that names models and of which --where keeps only some, with the number of models in it."""
    if not settings.where:
        return None
    whole = unfiltered(table)
    with contextlib.suppress(InputError):  # the column was used up in joining files
        for column, kept in conditions_of(settings.where, whole, settings.match).items():
            is_of_models = names.names_a_model(column) or words(column) in ("epoch", "seed")
            if is_of_models and (tried := len(values_of(whole, column) or ())) > len(kept.texts):
                return column, tried
    return None


def picked_by_result(roles: Roles, paid_for: float | None, models: int = 1) -> Iterator[Doubt]:
    """--where keeps the best of many checkpoints, and not the last, which would be the best as a matter of course.

    `paid_for` is the number of models that the claim allows for, or None if the command has no --candidates. Each of
    the `models` in the table has all the checkpoints.
    """
    for own in before_joining(roles) or [roles]:
        yield from _best_checkpoint(own, paid_for, models)


def _are_unpaid(tried: int, paid_for: float | None, models: int = 1) -> bool:
    return tried >= _MANY_MODELS and tried * models > (paid_for or 1)


def _cure(tried: int, paid_for: float | None) -> str:
    return "use new rows" if paid_for is None else f"give --candidates {tried}"


def _best_checkpoint(roles: Roles, paid_for: float | None, models: int) -> Iterator[Doubt]:
    found = passed_over(roles.table, roles.settings)
    if found is None or not _are_unpaid(found[1], paid_for, models):
        return
    (column, tried), whole = found, unfiltered(roles.table)
    if not set(roles.results) <= set(whole.columns) or (effects := Effects.of(roles, [column], whole)) is None:
        return
    kept = conditions_of(roles.settings.where, whole, roles.settings.match)[column].found_in(effects.rows[column])
    means = (
        pl.DataFrame({"model": as_text(effects.rows[column]), "kept": kept, "loss": effects.losses})
        .group_by("model")
        .agg(pl.first("kept"), pl.mean("loss"))
        .sort(pl.col("model").str.extract(r"(\d+)\D*$").cast(pl.Int64, strict=False), "model")
    )
    best = means.filter(pl.col("loss") == pl.min("loss"))
    if best.height == 1 and best["kept"][0] and not means["kept"][-1]:
        text = (
            f"--where keeps the value of {listed([column])} that does best on these rows, of {tried:,}. If it was "
            f"picked for that, {_cure(tried * models, paid_for)}."
        )
        yield Doubt(assumption="fixed-models", text=text)


def copy_of_the_best(roles: Roles, others: Sequence[str], paid_for: float | None) -> Iterator[Doubt]:
    """The one model in `roles` only repeats the best of many `others` that were left out, or of nested fields."""
    may_have_runs = len(others) >= _MANY_MODELS or nests_of(roles)
    for own in (roles, *(behind_marks(roles) if may_have_runs else ())):
        yield from _copy_among(own, [name for name in others if name not in (own.label, *own.results)], paid_for)
        for _, fields in of_nested_fields(own):
            yield from _copy_among(fields, _like_the_results(fields), paid_for)


def scores_beside(roles: Roles) -> list[str]:
    """The columns of numbers that rise and fall with the one score in `roles` and on its scale, as other runs do."""
    rows = roles.glance
    numbers = {name: roles.table.try_numbers(rows[name]) for name in (*roles.results, *roles.examined)}
    varied = {name: own for name, own in numbers.items() if own is not None and np.unique(own).size > FEW_VALUES}
    if (scores := varied.pop(roles.results[0], None)) is None:
        return []
    alike = [
        name for name, own in varied.items() if _share_a_scale(scores, own) and rank_correlation(scores, own) > 0.25
    ]
    # The scores for other classes, such as 'insult' beside 'toxicity', follow the label far less closely than runs do.
    labels = as_text(rows[str(roles.label)]).rank("dense").cast(pl.Float64).to_numpy()
    least = 0.9 * abs(rank_correlation(labels, scores))
    return [name for name in alike if _is_named_as_a_run(name) or abs(rank_correlation(labels, varied[name])) >= least]


def _is_named_as_a_run(column: str) -> bool:
    return is_model_like(column) or names.is_model(column) or bool(re.search(r"\d", column))


def _share_a_scale(scores: Floats, others: Floats) -> bool:
    ends, other_ends = (np.quantile(own[np.isfinite(own)], [0.02, 0.98]) for own in (scores, others))
    return bool(np.abs(ends - other_ends).max() < np.ptp(ends) / 4)


def _like_the_results(roles: Roles) -> list[str]:
    if roles.are_scores:
        return scores_beside(roles)
    results = as_text(roles.glance[roles.results[0]])
    others = (cells for name in roles.examined if 2 * (cells := as_text(roles.glance[name])).count() > cells.len())
    return [cells.name for cells in others if agree_beyond_chance(results, cells)]


def _copy_among(roles: Roles, others: Sequence[str], paid_for: float | None) -> Iterator[Doubt]:
    (model,), head = roles.results, roles.table.head()
    others = [name for name in others if name in head.columns]
    if not _are_unpaid(len(others), paid_for) or model not in head.columns:
        return
    copies = [name for name in others if as_text(head[name]).equals(as_text(head[model]))]
    rest = [name for name in others if name not in copies]
    if not (copies and rest):
        return
    own, best = Effects.of(roles, []), Effects.of(replace(roles, results=rest), [])
    if own and best and own.losses.sum() <= best.losses.sum():
        text = (
            f"{listed([model])} repeats {listed(copies[:1])}, the best of {len(others):,} columns on these rows. If it "
            f"was picked for that, {_cure(len(others), paid_for)}."
        )
        yield Doubt(assumption="fixed-models", text=text)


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
    if _OF_THE_TRUTH.search(words(score)) or (is_too_low and _OF_A_CHANCE.search(words(score))):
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


def _is_a_cut(scores: Floats, is_above: Mask) -> bool:
    above, below = scores[is_above], scores[~is_above]
    return min(above.size, below.size) >= 20 and bool(np.min(above) >= np.max(below))


def filtered_files(roles: Roles) -> Iterator[Doubt]:
    """A file whose name says that only the rows that the model was sure of, or got right, were kept."""
    for name in [file.path.name for file in roles.table.sources if _OF_A_FILTER.search(words(file.path.name))][:1]:
        text = f"The name {listed([name])} says that rows were kept by how the model did. Give all the rows."
        yield Doubt(assumption="random-sample", text=text)


def overwritten_verdicts(table: Table, judge: str, rows: pl.DataFrame, mistakes: pl.DataFrame) -> Iterator[Doubt]:
    """A judge that never errs on the labelled rows, beside a column that says that a person decided those."""
    wrong = dict(mistakes.group_by("stratum").agg(pl.sum("count")).iter_rows())
    sizes = dict(rows.group_by("stratum").agg(pl.sum("count")).iter_rows())
    if sum(wrong.values()) < 10 or any(wrong.get(stratum, 0) not in (0, size) for stratum, size in sizes.items()):
        return
    for cells in table.head():
        values = as_text(cells).unique().to_list() if is_plain(cells.dtype) else []
        if len(values) == 1 and is_person_like(values[0] or ""):
            text = (
                f"{listed([judge])} agrees with every label, and {listed([cells.name])} is {listed(values)} in the "
                "labelled rows. If the labels overwrote the judge's verdicts there, put its own verdicts back."
            )
            yield Doubt(assumption="random-sample", text=text)
            return
