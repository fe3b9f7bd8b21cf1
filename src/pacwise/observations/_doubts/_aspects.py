"""Signs that columns which were taken for rivals tell of one model: its fields, its conditions or its stages."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._roles import MOST_RESULTS, Roles
from pacwise.observations._doubts._vocabulary import is_model_like

_OF_A_PART = re.compile(
    "(.+_)?(date|total|amount|price|tax|currency|name|address|phone|email|vendor|supplier|number|title|author|city|unit"
    "|quantity|intent|slots?|entity|entities|tool|args|arguments|format|syntax|schema|json|tone|citations?|answer)"
)
_OF_A_CONDITION = re.compile(
    "(clean|noisy|noise|blur(red)?|fog|rain|snow|day|night|dark|rotated|cropped|jpeg|typos?|paraphrased?|adversarial"
    "|perturbed|corrupted|english|spanish|french|german|italian|portuguese|russian|arabic|hindi|bengali|chinese"
    r"|japanese|korean|swahili|turkish)(_?\d+)?"
)


def aspects_of_one_model(roles: Roles, winner: str, unproven: Collection[str], kind: str) -> Iterator[Doubt]:
    """A gate takes the best of rivals. Here it holds for the `winner`, and not for the columns that are `unproven`."""
    if roles.settings.files == "models" or roles.settings.model_column is not None:
        return
    failing = [model for model in roles.results if model in unproven]
    if failing and (reason := _reason(roles, winner, failing, kind)):
        text = (
            f"The gate holds for {listed([winner])} but not for {listed(failing)}, and {reason} of one model. Gate "
            f"each of them by itself, with --{kind}."
        )
        yield Doubt(assumption="fixed-models", text=text)


def _reason(roles: Roles, winner: str, failing: Sequence[str], kind: str) -> str | None:
    own_names = {names.own_name(names.owner_of_marks(column)) for column in roles.results}
    if len(own_names) > 1 and all(map(_OF_A_CONDITION.fullmatch, own_names)):
        return "they are named like conditions"
    if kind != "correct" or any(map(is_model_like, own_names)):
        return None
    # 'direct_answer' and 'cot_answer' are rivals for one part.
    if len({name.rpartition("_")[2] for name in own_names if _OF_A_PART.fullmatch(name)}) > 1:
        return "they are named like measures"
    if _are_stricter(roles, winner, failing):
        return "no row is right for those alone, as if they were stricter checks"
    return None


def _are_stricter(roles: Roles, winner: str, others: Sequence[str]) -> bool:
    """What does not parse cannot run, while a rival gets some of the winner's mistakes right."""
    best, *rest = (Effects.of(replace(roles, results=[model]), []) for model in (winner, *others[:MOST_RESULTS]))
    if best is None:
        return False
    is_wrong = best.losses > 0
    rivals = [own.losses for own in rest if own is not None]
    due = sum(is_wrong.sum() * (1 - losses.mean()) for losses in rivals)
    return bool(due >= MISTAKES_DUE) and all(losses[is_wrong].all() for losses in rivals)
