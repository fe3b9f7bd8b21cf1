"""The answer to "how many examples?"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pacwise._result import Result

Unknown = Literal["n", "epsilon", "delta"]
DEFAULT_POWER = 0.9


@dataclass(frozen=True, kw_only=True)
class Plan(Result):
    """An n, an ε and a δ that go together. The one that was solved for is rounded up.

    Attributes:
        kind: The question, as the command line names it.
        solved_for: Which of the three is the answer.
        n: The examples to label.
        epsilon: The limit on the error. `explanation` says what exactly it bounds.
        delta: The chance that the guarantee fails.
        textbook: The name of the textbook rule.
        textbook_n: What that rule asks for at this ε and δ; None if no sample would satisfy it.
        textbook_epsilon: What it gives for ε, when ε is the answer. 1 is vacuous.
        textbook_delta: What it gives for δ, when δ is the answer. 1 is vacuous.
        max_errors: The pass mark: the most mistakes that still prove the limit.
        n_stable: The size from which every larger sample works too, each with its own pass mark.
        power: The chance of passing when the truth is as expected.
        n_counted: For precision, recall and the like, how many of the n rows must count towards the metric.
        cutoff: For the rare event and the coin, the fewest hits or heads at which to say "it happens" or "biased".
        n_lower: A size that no learner can beat, where one is known.
        unit: What `n` and `textbook_n` count: "example", or "actual positive" for recall without a share, and so on.
        advice: What to do next, in a sentence.
        explanation: What that achieves.
        draw_command: The command that draws the rows, if they are not a plain random sample.
        command: The command to run afterwards, if there is one.
        assumptions: What the plan rests on.
        warnings: Signs that an input does not mean what was intended.
        notes: What is worth a second look.
        details: The other inputs and findings, as JSON values.
    """

    kind: str
    solved_for: Unknown
    n: int
    epsilon: float
    delta: float
    textbook: str
    textbook_n: int | None
    textbook_epsilon: float | None = None
    textbook_delta: float | None = None
    max_errors: int | None = None
    n_stable: int | None = None
    power: float | None = None
    n_counted: int | None = None
    cutoff: int | None = None
    n_lower: int | None = None
    unit: str = field(default="example", repr=False)
    advice: str
    explanation: tuple[str, ...] = field(default=(), repr=False)
    draw_command: str | None = field(default=None, repr=False)
    command: str | None = field(default=None, repr=False)
    assumptions: tuple[str, ...] = field(default=(), repr=False)
    warnings: tuple[str, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    details: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)

    @property
    def _view_name(self) -> str:
        return "plan"
