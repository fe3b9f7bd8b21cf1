"""What the doubts so far have said, so that a further sign need not say it again."""

from collections.abc import Iterable

from pacwise.certificate import AssumptionId, Doubt, Settings


def is_doubted(assumption: AssumptionId, doubts: Iterable[Doubt]) -> bool:
    return any(doubt.assumption == assumption for doubt in doubts)


def text_of(doubts: Iterable[Doubt]) -> str:
    return " ".join(doubt.text for doubt in doubts)


def still_open(doubts: Iterable[Doubt], settings: Settings) -> list[Doubt]:
    """Those that --assume does not overrule."""
    return [doubt for doubt in doubts if doubt.assumption not in (settings.assume or ())]
