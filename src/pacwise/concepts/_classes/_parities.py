"""Parities: linear algebra modulo 2, on the columns of the sample as bit masks.

Write the points as the rows of a 0/1 matrix. The labellings are the span of its columns, modulo 2. There are
2^rank of them, and points are shattered exactly when they are linearly independent.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pacwise import _checks
from pacwise.concepts._classes._base import ConceptClass, check_size
from pacwise.concepts._masks import check_room, mask_of, unpacked
from pacwise.concepts._points import Labels, Points, assignments, assignments_for, labels_of

# For each first positive point, a labelling that starts there and the mask of the variables whose parity gives it.
_Basis = dict[int, tuple[int, int]]


@dataclass(frozen=True)
class Parity:
    """1 where an odd number of the `variables` are 1."""

    variables: tuple[int, ...] = ()

    def __call__(self, points: Any) -> Labels:
        sample = assignments_for("parity", points, self.variables)
        return np.asarray(np.logical_xor.reduce(sample[:, list(self.variables)], axis=1))


@dataclass(frozen=True)
class Parities(ConceptClass):
    """The XOR of any subset of `dim` variables. `consistent` is Gaussian elimination.

    >>> Parities(3).consistent([(1, 0, 0), (1, 1, 0), (1, 1, 1)], [1, 1, 0])
    Parity(variables=(0, 2))
    """

    dim: int = 2

    def __post_init__(self) -> None:
        check_size(self, "dim")

    @property
    def size(self) -> int:
        """The number of distinct hypotheses."""
        return 1 << self.dim

    @property
    def vc_dimension(self) -> int:
        return self.dim

    def shattered_set(self) -> Points:
        return np.eye(self.dim, dtype=int)

    def growth(self, n: int) -> int:
        return 1 << min(_checks.whole("n", n), self.dim)

    def growth_is_exact(self, n: int) -> bool:
        _checks.whole("n", n)
        return True

    def consistent(self, points: Any, labels: Any) -> Parity | None:
        sample = self._sample(points)
        positive = labels_of(labels, len(sample))
        hypothesis = parity_of_first_rows(sample, positive)
        return hypothesis if np.array_equal(hypothesis(sample), positive) else None

    def labellings(self, points: Any) -> Labels:
        sample = self._sample(points)
        basis, masks = _basis(sample), [0]
        check_room(1 << len(basis), len(sample))
        for labelling, _ in basis.values():
            masks += [mask ^ labelling for mask in masks]
        return unpacked(masks, len(sample))

    def effective_size(self, points: Any) -> int:
        return 1 << len(_basis(self._sample(points)))

    def _sample(self, points: Any) -> Points:
        return assignments(points, self.dim)

    def _hardest_labellings(self, sample: Points) -> Iterator[Labels]:
        # A point at which no labelling starts cannot be the first positive one.
        basis = _basis(sample)
        yield from (np.arange(point + 1) == point for point in range(len(sample)) if point not in basis)

    def _largest_shattered(self, sample: Points) -> list[int]:
        return sorted(_basis(sample))


def parity_of_first_rows(sample: Labels, positive: Labels) -> Parity:
    """The parity that fits each row that is independent of those before it. If any parity fits all, this one does."""
    rows = sorted(_basis(sample))
    _, variables = _reduced(_basis(sample[rows]), mask_of(positive[rows]), 0)
    return Parity(tuple(place for place in range(sample.shape[1]) if variables >> place & 1))


def _basis(sample: Labels) -> _Basis:
    basis: _Basis = {}
    for variable, values in enumerate(sample.T):
        labelling, variables = _reduced(basis, mask_of(values), 1 << variable)
        if labelling:
            basis[_first(labelling)] = labelling, variables
    return basis


def _reduced(basis: _Basis, labelling: int, variables: int) -> tuple[int, int]:
    while labelling and (entry := basis.get(_first(labelling))):
        labelling, variables = labelling ^ entry[0], variables ^ entry[1]
    return labelling, variables


def _first(mask: int) -> int:
    return (mask & -mask).bit_length() - 1
