"""The errors that pacwise raises on purpose."""

from collections.abc import Sequence
from typing import Any


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the cure."""


class OpenDoubtError(InputError):
    """The data speaks against an assumption, so a gate gives no verdict."""

    def __init__(self, message: str, doubts: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.doubts = tuple(doubts)
