"""The classic learners' bounds on their own error.

R is the true error, U(k, n, δ) is the exact binomial bound, and k counts the mistakes on all n rows.

Compression (Littlestone and Warmuth). Suppose that the hypothesis is one of m (`choices`) that can be rebuilt from s
(`kept`) of the rows alone. Fix which s rows, and which of the m. The other n - s rows are then a fair test, on which it
makes at most k mistakes. There are m·C(n, s) ways to fix them, so R ≤ U(k, n - s, δₛ/(m·C(n, s))) holds for all at
once. The largest possible size c (`most`) is known beforehand; it gets δₛ = 0.9δ, and each smaller size 0.1δ/c. Size 0
stands for the two constant predictors, which covers a sample with one label.

Realizable. With support c, P(R > ε) ≤ P(Bin(n, ε) ≤ c - 1), so R ≤ U(c - 1, n, δ).

- Boxes, intervals and thresholds. Push one face of the target inward until it meets a positive example, set that
  example aside, and go on to the next face. The c slabs swept out cover all of the target that the learned box misses.
  Break ties by a random number on each example: then the slabs' total mass is distributed as the c-th least of n
  uniform numbers, or is smaller if the positives run out (Wilks; Tukey). Atoms can therefore only lower the risk.
- Stumps. Fix a column and a direction. A stump with no mistake errs only on positives below the lowest positive example
  and on negatives above the highest negative one. Those are two slabs. There are 2d columns and directions.
- Halfspaces. The learner minimises |w|² subject to a margin of 1 on every row, with the offset as one more weight. That
  is a convex program in c unknowns with one optimum, which a new example violates with the stated chance (Campi and
  Garatti, 2008). A mistake is a violation. Their theorem needs every sample to be feasible. Through the origin that
  fails if examples lie on the target's boundary, so there the d unknowns count as d + 1 (Calafiore, "Random Convex
  Programs", 2010). The `halfspace` scenario, whose Gaussian points miss the boundary, uses d.

The realizable bounds have no slack, so a billionth of δ is set aside beforehand for the samples that they do not cover:
one whose only label could be either side, and one whose optimum does not exist or cannot be confirmed in exact
arithmetic. Those get the default bound at that share. A finite class sets the same share aside for its guess at the
labels.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pacwise._budget import Budget
from pacwise.bounds import binomial_upper, ghost_bound
from pacwise.certificate import Bound, Claim
from pacwise.metrics import ERROR

_LARGEST_STATED = 2**53  # other readers of JSON round a larger whole number, and Python refuses one of 4,300 digits


@dataclass(frozen=True)
class Evidence:
    """A model's mistakes on the n rows that it was fitted to, and the share of δ that its claim may spend."""

    model: str
    mistakes: int
    n: int
    budget: Budget

    def finite(self, size: int) -> Claim:
        """For one of `size` hypotheses that were fixed beforehand."""
        share = self.budget.split(size)
        upper = binomial_upper(self.mistakes, self.n, log_delta=share.log_delta)
        return self._claim("binomial", upper, share, {"candidates": size} if size <= _LARGEST_STATED else {})

    def growth(self, growth: Callable[[int], int]) -> Claim:
        """For any hypothesis of a class with this growth function."""
        upper, parameters = ghost_bound(self.mistakes, self.n, self.budget.log_delta, growth=growth)
        return self._claim("vc", upper, self.budget, parameters)

    def compression(self, *, kept: int, most: int, choices: int = 1) -> Claim:
        """For a hypothesis that is one of `choices` rebuilt from `kept` rows alone. `most` is fixed beforehand."""
        upper = 1.0
        if self.mistakes < self.n - kept:
            full, fewer = self.budget.portions(9, 1)
            share = (full if kept == most else fewer.split(most)).split(choices * math.comb(self.n, kept))
            upper = binomial_upper(self.mistakes, self.n - kept, log_delta=share.log_delta)
        return self._claim("compression", upper, self.budget, {"kept": kept, "most": most, "choices": choices})

    def realizable(self, *, support: int, candidates: int = 1) -> Claim:
        """For a learner whose risk exceeds ε with a chance of at most `candidates` · P(Bin(n, ε) < `support`)."""
        share = self.budget.split(candidates)
        upper = binomial_upper(min(support - 1, self.n), self.n, log_delta=share.log_delta)
        return self._claim("realizable", upper, share, {"support": support, "candidates": candidates})

    def _claim(self, method: str, upper: float, share: Budget, parameters: dict[str, Any]) -> Claim:
        bound = Bound(
            method=method,
            n=self.n,
            count=self.mistakes,
            estimate=self.mistakes / self.n,
            lower=0.0,
            upper=upper,
            parameters=parameters,
        )
        return bound.claim(self.model, ERROR, "upper", share.log_delta)


def stating(claim: Claim, **facts: Any) -> Claim:
    """The claim, with the facts about its class from which `verify` works out what it must pay."""
    return replace(claim, parameters={**claim.parameters, **facts})
