"""Signs that columns which were taken for rivals tell of one model: its fields, its conditions or its stages."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MANY_DUE, MISTAKES_DUE, Effects
from pacwise.observations._doubts._roles import MOST_RESULTS, Roles
from pacwise.observations._doubts._vocabulary import is_model_family, is_model_like
from pacwise.tables import words

_OF_A_PART = re.compile(
    "(.+_)?(date|total|amount|price|tax|currency|name|address|phone|email|vendor|supplier|number|title|author|city|unit"
    "|quantity|intent|slots?|entity|entities|tool|args|arguments|format|syntax|schema|json|tone|citations?|answer"
    "|polite|grounded|complete|faithful|relevant|safe|helpful|harmless|concise|fluent|coherent|factual|valid|accurate)"
)
_OF_A_CHECK = re.compile(r"(^|_)(checks?|chk|criteria|criterion|rubric|metrics?|assertions?|tests|fields?)_")
_OF_A_PROMPT = re.compile(r"shot|prompt|(^|_)(cot|rag)(_|$)")
_OF_THE_ONLY_MODEL = {"model", "model_name", "model_id", "model_version", "checkpoint"}
_OF_A_CONDITION = re.compile(
    "(clean|noisy|noise|blur(red)?|fog|rain|snow|day|night|dark|rotated|cropped|jpeg|typos?|paraphrased?|adversarial"
    "|perturbed|corrupted|english|spanish|french|german|italian|portuguese|russian|arabic|hindi|bengali|chinese"
    r"|japanese|korean|swahili|turkish)(_?\d+)?"
)


def aspects_of_one_model(
    roles: Roles, winner: str, unproven: Collection[str], kind: str, *, by_pattern: bool
) -> Iterator[Doubt]:
    """A gate takes the best of rivals. Here it holds for the `winner`, and not for the columns that are `unproven`."""
    if roles.settings.files == "models" or roles.settings.model_column is not None:
        return
    failing = [model for model in roles.results if model in unproven]
    if not failing:
        return
    if reason := _reason(roles, winner, failing, kind):
        text = (
            f"The gate holds for {listed([winner])} but not for {listed(failing)}, and {reason} of one model. Gate "
            f"each of them by itself, with --{kind}."
        )
        yield Doubt(assumption="fixed-models", text=text)
    elif kind == "correct" and by_pattern and not any(map(_names_a_rival, _after_one_model(roles.results))):
        text = (
            f"The gate holds for {listed([winner])} but not for {listed(failing)}, and nothing says that they are "
            "rivals. If they are, name each in full with --correct; if they check one model, gate each by itself."
        )
        yield Doubt(assumption="fixed-models", text=text)


def _after_one_model(columns: Sequence[str]) -> list[str]:
    """'format' and 'tone' for 'llama3_format' and 'llama3_tone'. A model's name that all share makes no rivals."""
    starts, _, rests = zip(*(words(column).partition("_") for column in columns), strict=True)
    is_one_model = len(set(starts)) == 1 and is_model_family(starts[0]) and not names.is_model(starts[0])
    return list(rests if is_one_model and all(rests) else columns)


def _own_name(column: str) -> str:
    return names.own_name(names.owner_of_marks(column))


def _names_a_rival(column: str) -> bool:
    """A model, a size or a prompt, such as 'bert', 'coder_7b' or 'few_shot'; or any name after 'model_' or 'm_'."""
    own, start = _own_name(column), words(column).partition("_")[0]
    is_a_variant = bool(_OF_A_PROMPT.search(own) or re.search(r"\d", own))
    return is_a_variant or is_model_like(own) or is_model_like(start) or names.is_model(column)


def _reason(roles: Roles, winner: str, failing: Sequence[str], kind: str) -> str | None:
    own_names = set(map(_own_name, _after_one_model(roles.results)))
    if len(own_names) > 1 and all(map(_OF_A_CONDITION.fullmatch, own_names)):
        return "they are named like conditions"
    if kind != "correct" or any(is_model_like(name) or _OF_A_PROMPT.search(name) for name in own_names):
        return None
    if column := next(filter(roles.is_constant, names.named(roles.others, _OF_THE_ONLY_MODEL)), None):
        return f"{listed([column])} is the same in all rows, so they seem to be measures"
    # 'direct_answer' and 'cot_answer' are rivals for one part.
    parts = {name.rpartition("_")[2] for name in own_names if _OF_A_PART.fullmatch(name)}
    if len(parts) > 1 or all(_OF_A_CHECK.search(words(column)) for column in roles.results):
        return "they are named like measures"
    if _are_stricter(roles, winner, failing):
        return "no row is right for those alone, as if they were stricter checks"
    return None


def _are_stricter(roles: Roles, winner: str, others: Sequence[str]) -> bool:
    """What does not parse cannot run. Rivals share their hardest rows too, but not many."""
    found = (Effects.of(replace(roles, results=[model]), []) for model in (winner, *others[:MOST_RESULTS]))
    mistakes = sorted((effects.losses > 0 for effects in found if effects is not None), key=lambda own: own.sum())
    nested = [(few, more) for few, more in itertools.pairwise(mistakes) if more[few].all()]
    are_all_stricter = all(own[mistakes[0]].all() for own in mistakes)
    due = sum(few.sum() * (1 - more.mean()) for few, more in nested)
    is_far_ahead = len(mistakes) > 1 and 5 * mistakes[0].sum() <= mistakes[-1].sum()
    return are_all_stricter and bool(due >= (MISTAKES_DUE if is_far_ahead else MANY_DUE))
