"""What a file says about its own rows, as plain facts. What follows from them is decided elsewhere."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Score:
    """What a column of an evaluation log holds: for each question, a score in [0, 1] over its repeats.

    A null is a question that the model was not given, or that the measure does not apply to.

    Attributes:
        binary: Whether the format itself declares a pass or a fail. It is never read off the values, since
            choosing the bound by looking at the data would void it.
        higher_is_better: None where the log does not say.
        on_request: Whether this is a side measure, which counts only if it is named.
        unscored: How many questions' worth of samples failed to run, and so have the worst score.
    """

    model: str
    measure: str
    binary: bool
    higher_is_better: bool | None = True
    on_request: bool = False
    unscored: int = 0


@dataclass(frozen=True)
class Sign:
    """Something in a file that speaks against an assumption. With a `column`, it matters only if that is used.

    One that `is_about_fitting` does not matter to a claim that pays for fitting to the rows, nor one that
    `is_about_sampling` to a claim that is told how the rows were drawn.
    """

    assumption: Literal["independent-rows", "held-out", "true-labels", "random-sample"]
    text: str
    cure: str
    column: str | None = None
    is_about_fitting: bool = False
    other_column: str | None = None  # that must be used too
    stated_error: float | None = None  # with this, it matters only if far fewer of the rows are wrong
    is_about_sampling: bool = False
