"""Signs that a column which was taken for a model is none, or is not the one that was meant."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._statistics import is_cut_from
from pacwise.observations._doubts._vocabulary import (
    is_best_of_several,
    is_mended_by_people,
    is_model_family,
    is_model_like,
    is_person_like,
)
from pacwise.tables import Table, as_text, words

_FORMER = re.compile(r"(^|_)(old|prev|previous|prod|production|current|live|baseline|champion|legacy|teacher)(_|$)")
_NEWER = re.compile(r"(^|_)(new|candidate|challenger|student|distilled|quantized|pruned)(_|$)")
_OF_A_VERSION = re.compile(r"(^|_)(v|ver|version|run|build|ckpt|checkpoint|epoch|step)_?\d|^\d|20\d\d")  # no size
_OF_A_CHECKPOINT = re.compile(r"(epoch|ep|ckpt|checkpoint|step|iter)_?\d+k?")
_OF_THE_KEY = re.compile(
    r"(^|_)(ref|reference|gold(en)?|(ground)?truth|gt|key|solutions?|canonical|expected|targets?|labels?|oracle|ideal"
    r"|perfect|ceiling|upper_?bound|sanity|cheat)(_|$)"
)
_FEWEST_VOTERS = 3
_OF_A_VOTE = re.compile("((hard|soft|majority)_)?vote|majority")
_OF_A_CHECKED_COPY = re.compile("qc|qa|qced|checked|audited|validated|approved")
_OF_A_REVISION = re.compile("_(fixed|revised|curated)$")
_OF_A_BASELINE = re.compile("base|dummy|old|prev|legacy")
_FLAG_LIKE = re.compile(
    r"(?!is_correct_)(is|has|was|needs|should)_.+|valid|active|done|complete|(?!.*(tun|train|quantiz|prun|distill))\w{3,}ed"
)


def suspicious_models(
    table: Table, models: Sequence[str], mistakes: Mapping[int, int], rows: int, flag: str
) -> dict[str, Doubt]:
    """For each guessed column that may be no model, the doubt that it raises if it wins."""
    errors = [mistakes.get(position, 0) for position in range(len(models))]
    fewest = sorted(errors)[:2]
    own_words, doubts = _without_common_words(models), {}
    if sum(not _OF_A_CHECKPOINT.fullmatch(name) for name in own_words.values()) == 1 < len(models):
        # Beside checkpoints, 'final' is the last of them and no person's verdict.
        own_words = {model: "ckpt" if name == "final" else name for model, name in own_words.items()}
    own_words |= {model: "ensemble" for model in models if _is_their_vote(table, model, own_words)}
    unknown = [model for model in models if not is_model_like(own_words[model])]
    for model, own in zip(models, errors, strict=True):
        next_best = fewest[-1] if own == fewest[0] and len(models) > 1 else None
        reason = _reason(model, own_words[model], own, next_best, rows, is_alone=len(models) == 1)
        if not reason and _is_far_ahead(own, next_best) and _is_a_revised_copy(model, models):
            reason = "is far ahead, and named as a revised copy of another column"
        if not reason and own == fewest[0] and _beats_all_named_models(model, models, errors):
            reason = "is far closer to the truth than any column that is named for a model"
        if not reason and unknown == [model] and len(models) > 2 and _is_far_ahead(own, next_best):
            reason = "is far closer to the truth than the others, and the only one that is not named for a model"
        if reason:
            text = f"{listed([model])} was only guessed to be a model, and {reason}. Name the models with {flag}."
            if flag != "--prediction" and len(models) > 1:
                text += " If the columns are measures of one model, gate each of them by itself."
            doubts[model] = Doubt(assumption="fixed-models", text=text)
    return doubts


def _beats_all_named_models(model: str, models: Sequence[str], errors: Sequence[int]) -> bool:
    """One plain word, such as 'Tom' or 'chargeback', with half the mistakes of 'xgb'. A baseline is soon beaten."""
    if not words(model).isalpha() or is_model_like(model) or names.is_model(model) or names.is_mark(model):
        return False
    mistakes = dict(zip(models, errors, strict=True))
    named = [own for name, own in mistakes.items() if is_model_family(name) and not _OF_A_BASELINE.search(words(name))]
    return _is_far_ahead(mistakes[model], min(named, default=None), times=2)


def _is_a_revised_copy(model: str, models: Sequence[str]) -> bool:
    """Such as 'prediction_fixed' beside 'prediction'."""
    name = words(model)
    return bool(_OF_A_REVISION.search(name)) and any(name.startswith(f"{words(other)}_") for other in models)


def _is_their_vote(table: Table, model: str, own_words: Mapping[str, str]) -> bool:
    """Whether a column such as 'pred_vote' gives the answer of most of the other models, wherever most agree."""
    voters = [name for name in own_words if name != model]
    if not (_OF_A_VOTE.fullmatch(own_words[model]) and names.is_a_prediction(model)) or len(voters) < _FEWEST_VOTERS:
        return False
    vote, *answers = (as_text(cells).fill_null("").to_numpy() for cells in glance(table, [model, *voters]))
    majorities = (2 * np.sum([own == other for other in answers], axis=0) > len(answers) for own in answers)
    return all((own == vote)[is_majority].all() for own, is_majority in zip(answers, majorities, strict=True))


def key_among_models(winner: str, models: Sequence[str], mistakes: Mapping[int, int]) -> Iterator[Doubt]:
    """Among runs, files or the matches of a pattern, one is often the truth itself, as a check of the harness."""
    errors = {model: mistakes.get(position, 0) for position, model in enumerate(models)}
    own, name = errors.pop(winner), words(winner)
    if not errors or is_model_family(name) or not _is_far_ahead(own, next_best := min(errors.values())):
        return
    is_named = _OF_THE_KEY.search(name) and not all(_OF_THE_KEY.search(words(other)) for other in errors)
    is_odd = not is_model_like(name) and all(map(is_model_family, errors))
    if is_mended_by_people(winner) and not all(map(is_mended_by_people, errors)):
        text = f"{listed([winner])} is far ahead, and is named as if people had corrected its answers. Leave it out."
        yield Doubt(assumption="fixed-models", text=text)
    elif (is_named and 10 * own <= next_best) or (is_odd and not own):
        text = (
            f"{listed([winner])} is {'hardly ever' if own else 'never'} wrong, unlike the other models, so it may be "
            "the answer key. Leave it out."
        )
        yield Doubt(assumption="fixed-models", text=text)


def former_model(
    winner: str, models: Sequence[str], mistakes: Mapping[int, int], unproven: Collection[str] | None, flag: str
) -> Iterator[Doubt]:
    """A gate that takes the best model may be passed by the one in use, in place of the one that is to ship.

    `unproven` fail a gate that the winner passes. It is None if there is no such gate.
    """
    errors = {model: mistakes.get(position, 0) for position, model in enumerate(models)}
    own, newer = errors[winner], (model for model in models if _NEWER.search(words(model)))
    successors = names.named(models, names.PREDICTIONS)
    if unproven is None:
        successors = successors or [name for name in newer if errors[name] - own > 3 * math.sqrt(errors[name] + own)]
    else:
        successors = [name for name in (*successors, *newer) if name in unproven]
    if _FORMER.search(words(winner)) and successors:
        text = (
            f"The best column, {listed([winner])}, is named like the model that {listed(successors[:1])} is to "
            f"replace. Name the one that is to be certified with {flag}."
        )
        yield Doubt(assumption="fixed-models", text=text)


def marks_as_predictions(models: Sequence[str], label: str, asked: Sequence[str]) -> Iterator[Doubt]:
    """Columns such as 'model_correct' or 'new/correct' that were taken for predictions without being spelled out."""
    marks = [name for name in models if names.may_be_a_mark(name) and {name, name.rpartition("/")[2]}.isdisjoint(asked)]
    if marks and not names.may_be_a_mark(label):
        text = (
            f"{listed(marks[:1])} is named like right/wrong marks, but was compared with the labels. Give it to "
            "--correct if it holds marks, or to --prediction if not."
        )
        yield Doubt(assumption="true-labels", text=text)


def reversed_order(model: str, rival: str) -> Iterator[Doubt]:
    """A gate protects `rival` for coming second, as 'v9' does after 'v10' and 'old' after 'new' in a folder."""
    (one, other), (own, others) = map(words, (model, rival)), (re.findall(r"\d{1,30}", name) for name in (model, rival))
    is_later_version = re.sub(r"\d+", "", one) == re.sub(r"\d+", "", other) and [*map(int, own)] > [*map(int, others)]
    is_called_newer = (_FORMER.search(other) or _NEWER.search(one)) and not (
        _FORMER.search(one) or _NEWER.search(other)
    )
    if (is_later_version and _OF_A_VERSION.search(one)) or is_called_newer:
        text = (
            f"By their order, the requirement asks that {listed([rival])} do as well as {listed([model])}, which is "
            "named like its successor. To gate on the successor, name it second (--models OLD NEW) and face the "
            "limit its way, as in 'error_difference>=-1%' or 'accuracy_difference<=1%'."
        )
        yield Doubt(assumption="fixed-models", text=text)


def _without_common_words(models: Sequence[str]) -> dict[str, str]:
    """'bert' and 'gpt' for 'bert_ok' and 'gpt_ok'."""
    split = {model: words(model.rpartition("/")[2]).split("_") for model in models}
    common = set.intersection(*map(set, split.values()))
    return {model: "_".join([word for word in own if word not in common] or own) for model, own in split.items()}


def _reason(model: str, name: str, mistakes: int, next_best: int | None, rows: int, *, is_alone: bool) -> str | None:
    if is_person_like(name):
        return "is named like a person's verdict or a label"
    if _OF_A_CHECKED_COPY.fullmatch(name) and _is_far_ahead(mistakes, next_best):
        return "is far ahead, and named as if people had checked its answers"
    if re.search(r"(^|_)train(ing)?(_|$)", name):
        return "is named as if it came from training"
    if is_best_of_several(model) and not is_alone:
        return "is named as if it were right whenever one of several guesses is"
    if names.is_model(model) or names.is_mark(model):
        return None
    if _FLAG_LIKE.fullmatch(name) and not is_alone:
        return "is named like a flag"
    if is_model_like(name) and (mistakes or len(name) > 1 or is_alone):
        return None
    if not mistakes and rows >= 50 and (next_best is None or next_best >= 5):
        return "is never wrong, as a flag or a copy of the label would be"
    if _is_far_ahead(mistakes, next_best):
        return "is far closer to the truth than any other column, as a second opinion or a flag would be"
    return None


def _is_far_ahead(mistakes: int, next_best: int | None, times: int = 3) -> bool:
    if next_best is None:
        return False
    return next_best > times * mistakes and next_best - mistakes > 4 * math.sqrt(next_best + mistakes)


def stale_predictions(roles: Roles) -> Iterator[Doubt]:
    """Two models that never differ, although only one of their two scores gives those predictions."""
    scores = [name for name in roles.unused if names.is_score(name)]
    if not (roles.settings.prediction and len(roles.results) == len(scores) == 2):
        return
    rows = glance(roles.table, [*roles.results, *scores])
    one, other = (as_text(rows[name]) for name in roles.results)
    if not one.eq_missing(other).all():
        return
    numbers = {name: found for name in scores if (found := roles.table.try_numbers(rows[name])) is not None}
    unused = [name for name, own in numbers.items() if not is_cut_from(own, one)]
    if len(numbers) == 2 and len(unused) == 1:
        text = (
            f"{listed(roles.results)} never differ, and no cut-off on {listed(unused)} gives them, so one may be a "
            "copy of the other. Predict afresh."
        )
        yield Doubt(assumption="fixed-models", text=text)
