"""Decision lists whose rules each test one Boolean variable.

Giving the rules rapidly falling weights shows that every list is a halfspace, so the VC dimension is at most d + 1. The
origin and the d unit vectors reach that.

The number of distinct lists, `size`, is counted as follows. A list in which k ≥ 2 variables all matter is given by the
value tested for each, the first label, and an ordered partition of the variables into layers of alternating label, of
which the last has two or more. With F(k) ordered partitions in all, there are 2^(k + 1) (F(k) - k F(k - 1)) such
functions. Adding the constants and the 2d literals, and using F(k) = Σ j^k / 2^(j + 1), gives

    size = 2d + Σ (2j + 1)^(d - 1) (2j + 1 - 2d) / 2^j, over all j ≥ 0.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pacwise import _checks
from pacwise.concepts._classes._base import ConceptClass, check_size
from pacwise.concepts._classes._halfspaces import Halfspaces
from pacwise.concepts._masks import MAX_LABELLINGS, check_room, mask_of, too_many, unpacked
from pacwise.concepts._points import Labels, Points, assignments, assignments_for, labels_of

Rule = tuple[int, int, int]  # a variable, the value that it is tested for, and the label given then

_MAX_STEPS = 8_000_000  # labellings and literals handled


@dataclass(frozen=True)
class DecisionList:
    """The label of the first rule (variable, value, label) whose variable has that value; if none has, `default`."""

    rules: tuple[Rule, ...] = ()
    default: int = 0

    def __call__(self, points: Any) -> Labels:
        sample = assignments_for("decision list", points, [variable for variable, _, _ in self.rules])
        labels = np.full(len(sample), bool(self.default))
        for variable, value, label in reversed(self.rules):
            labels[sample[:, variable] == value] = label
        return labels


@dataclass(frozen=True)
class DecisionLists(ConceptClass):
    """Lists of rules "if x[i] is v, say y" over `dim` variables. `consistent` is Rivest's greedy learner.

    >>> DecisionLists(2).consistent([(0, 0), (0, 1), (1, 0), (1, 1)], [0, 1, 1, 1])
    DecisionList(rules=((0, 1, 1), (1, 0, 0)), default=1)
    """

    dim: int = 2

    def __post_init__(self) -> None:
        check_size(self, "dim")

    @property
    def size(self) -> int:
        """The number of distinct hypotheses: 4, 14, 96, 1050, ..."""
        return _count(self.dim)

    @property
    def vc_dimension(self) -> int:
        return self.dim + 1

    def shattered_set(self) -> Points:
        return np.eye(self.dim + 1, self.dim, dtype=int)

    def growth(self, n: int) -> int:
        """Every decision list is a halfspace."""
        n = _checks.whole("n", n)
        return 1 << n if n <= self.vc_dimension else min(self.size, Halfspaces(self.dim).growth(n))

    def growth_is_exact(self, n: int) -> bool:
        return super().growth_is_exact(n) or n >= 1 << self.dim

    def consistent(self, points: Any, labels: Any) -> DecisionList | None:
        sample = self._sample(points)
        positive = labels_of(labels, len(sample))
        hypothesis = greedy_decision_list(sample, positive)
        return hypothesis if np.array_equal(hypothesis(sample), positive) else None

    def labellings(self, points: Any) -> Labels:
        sample = self._sample(points)
        literals = _literals(sample)
        known: dict[int, set[int]] = {}
        steps = 0

        def masks_on(left: int, depth: int) -> set[int]:
            nonlocal steps
            if left not in known:
                check_room(1 << depth, len(sample))  # each rule on the way here could give either label
                masks = {0, left}
                for taken in {literal & left for literal in literals} - masks:
                    rest = masks_on(left ^ taken, depth + 1)
                    steps += len(rest) * (1 + len(sample) // 500)
                    if steps > _MAX_STEPS or len(masks) > MAX_LABELLINGS:
                        raise too_many(len(sample))
                    masks.update(rest, [mask | taken for mask in rest])
                known[left], steps = masks, steps + len(literals)
            return known[left]

        return unpacked(masks_on((1 << len(sample)) - 1, 0), len(sample))

    def effective_size(self, points: Any) -> int:
        sample = np.unique(self._sample(points), axis=0)
        if len(sample) == 1 << self.dim:
            return self.size
        core = _core(sample)
        return len(self.labellings(sample[core])) << (len(sample) - len(core))

    def _sample(self, points: Any) -> Points:
        return assignments(points, self.dim)

    def _hardest_labellings(self, sample: Points) -> Iterator[Labels]:
        yield from Halfspaces(self.dim)._hardest_labellings(sample.astype(float))
        core = _core(sample)
        for missing in self._missing_labellings(sample[core]):
            yield np.isin(np.arange(len(sample)), core[: len(missing)][missing])

    def _largest_shattered(self, sample: Points) -> list[int] | None:
        return None if len(_core(sample)) else list(range(len(sample)))


def greedy_decision_list(sample: Labels, positive: Labels) -> DecisionList:
    """Each rule is the one that errs on the smallest share of the points that it takes, and then takes the most.

    If some list fits, a rule that never errs exists at every step and leaves points that the list still fits.
    """
    # counts[label, variable, value] is of the points that no rule has taken yet.
    counts, left = _counts(sample, positive), np.ones(len(sample), dtype=bool)
    rules: list[Rule] = []
    while counts[0].any() and counts[1].any():
        sizes = counts.sum(axis=0)
        splits = sizes.all(axis=1, keepdims=True)
        if not splits.any():
            break
        errors = np.where(splits, counts.min(axis=0) / np.maximum(sizes, 1), np.inf)
        variable, value = divmod(int(np.where(errors == errors.min(), sizes, 0).argmax()), 2)
        rules.append((variable, value, int(counts[:, variable, value].argmax())))
        taken = left & (sample[:, variable] == value)
        counts, left = counts - _counts(sample[taken], positive[taken]), left & ~taken
    default = int(counts[:, 0].sum(axis=1).argmax())
    while rules and rules[-1][2] == default:
        rules.pop()
    return DecisionList(tuple(rules), default)


def _counts(sample: Labels, positive: Labels) -> Any:
    ones = np.array([sample[~positive].sum(axis=0), sample[positive].sum(axis=0)])
    totals = np.array([[np.count_nonzero(~positive)], [np.count_nonzero(positive)]])
    return np.stack([totals - ones, ones], axis=-1)


def _literals(sample: Labels) -> set[int]:
    return {mask_of(side) for values in sample.T for side in (values, ~values)}


def _core(sample: Labels) -> Any:
    """The points left when those that a literal picks out alone are removed, again and again.

    A first rule can give such a point either label and touch no other, so each one doubles the number of labellings.
    """
    left = np.arange(len(sample))
    while len(left) > 1:
        rows = sample[left]
        ones = rows.sum(axis=0)
        alone = rows[:, ones == 1].any(axis=1) | ~rows[:, ones == len(rows) - 1].all(axis=1)
        if not alone.any():
            return left
        left = left[~alone]
    return left[:0]


@functools.cache
def _count(dim: int) -> int:
    """2 G(d) - 4d G(d - 1) + 2d, where G(d) is the sum over all j >= 0 of (2j + 1)^d / 2^(j + 1).

    For a polynomial of degree d that sum equals one over j <= d, with whole weights that a recurrence gives.
    """
    from flint import fmpz

    total, weight, binomial = fmpz(0), fmpz(0), fmpz(1)
    for j in reversed(range(dim + 1)):
        weight = 2 * weight + (-1) ** (dim - j) * binomial  # binomial is C(d + 1, j + 1)
        total += weight * fmpz(2 * j + 1) ** (dim - 1) * (2 * (2 * j + 1) - 4 * dim)
        binomial = binomial * (j + 1) // (dim + 1 - j)
    return int(total) + 2 * dim
