"""Signs in the data that an assumption is false, and what follows from them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pacwise import _checks
from pacwise._errors import InputError, OpenDoubtError
from pacwise._printing import listed
from pacwise.certificate._assumptions import ASSUMPTION_IDS, AssumptionId


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """The data speaks against an assumption.

    Attributes:
        assumption: The assumption's id, which `--assume` takes.
        text: The evidence, and the option that would say what the data is.
        accepted: Whether the user chose to go on in spite of it.
    """

    assumption: AssumptionId
    text: str
    accepted: bool = False


def assumed_ids(assume: object) -> list[str]:
    """The ids given to `--assume`, checked."""
    given = [text.strip().lower().replace("_", "-") for text in _checks.texts(assume)]
    for text in given:
        if text not in ASSUMPTION_IDS:
            raise InputError(f"There is no assumption {text!r}. --assume takes {listed(ASSUMPTION_IDS)}.")
    return sorted(set(given))


def settle(doubts: Iterable[Doubt], assume: object, *, refuse: bool) -> tuple[Doubt, ...]:
    """The doubts, with those that were assumed away marked. With `refuse`, as in a gate, any other is an error."""
    assumed = assumed_ids(assume)
    settled = tuple(replace(doubt, accepted=doubt.assumption in assumed) for doubt in dict.fromkeys(doubts))
    still_open = [doubt for doubt in settled if not doubt.accepted]
    if refuse and still_open:
        raise OpenDoubtError("\n".join(map(_refusal, still_open)), still_open)
    return settled


def _refusal(doubt: Doubt) -> str:
    return f"{doubt.text} If that is a false alarm, give --assume {doubt.assumption}; the certificate will say so."
