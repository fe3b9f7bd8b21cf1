"""What the doubts so far have said, and how to keep a further sign from saying it again."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from pacwise.certificate import AssumptionId, Doubt, Settings
from pacwise.observations._doubts._roles import Roles


def is_doubted(assumption: AssumptionId, doubts: Iterable[Doubt]) -> bool:
    return any(doubt.assumption == assumption for doubt in doubts)


def text_of(doubts: Iterable[Doubt]) -> str:
    return " ".join(doubt.text for doubt in doubts)


def still_open(doubts: Iterable[Doubt], settings: Settings) -> list[Doubt]:
    """Those that --assume does not overrule."""
    return [doubt for doubt in doubts if doubt.assumption not in (settings.assume or ())]


def first_of(roles: Roles, signs: Iterable[Callable[[Roles], Iterator[Doubt]]]) -> list[Doubt]:
    """Of signs of one fault, the first that shows is enough."""
    return list(itertools.islice((doubt for sign in signs for doubt in sign(roles)), 1))
