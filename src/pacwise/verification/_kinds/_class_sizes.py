"""How many hypotheses the learners of Boolean functions choose from, restated apart from the classes themselves."""

from collections.abc import Callable

from flint import arb

MOST_VARIABLES = 10_000  # no estimator certifies more


def _decision_lists(dim: int) -> arb:
    """2d, plus the sum over all j >= 0 of (2j + 1)^(d - 1) (2j + 1 - 2d) / 2^j.

    `concepts._classes._decision_lists` derives that.
    From j = 4d on, (2j + 1)^d / 2^j bounds the terms and falls by a factor below 2/3, which bounds the tail.
    """
    terms = 4 * dim + 200
    head = sum((arb(2 * j + 1) ** (dim - 1) * (2 * j + 1 - 2 * dim) / arb(2) ** j for j in range(terms)), arb(2 * dim))
    return head + 3 * arb(2 * terms + 1) ** dim / arb(2) ** terms


# By the name that a claim gives its model, a number that is never below the size of the class on d variables.
CLASS_SIZES: dict[str, Callable[[int], arb]] = {
    "conjunction": lambda dim: arb(3) ** dim + 1,
    "decision list": _decision_lists,
    "parity": lambda dim: arb(2) ** dim + 1,  # and the predictor that is always positive
}
