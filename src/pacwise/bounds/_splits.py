"""The bound on the best of several splits of one sample.

Each of K arms runs one learner on equally many rows, and scores its model on n others. With F the distribution
function of Binomial(n, p), the bound of arm j with k mistakes is the least p for which

    G(k, j, p) = j·F(k) + (K - j)·F(k - 1) ≤ δ.

It rises with k and, for equal k, with j. So the first arm with the fewest mistakes has the least bound.

Proof. Let Rⱼ be the true error of arm j's model, and kⱼ its mistakes. The arm fails if Rⱼ exceeds its bound. G falls as
p rises, so failing implies G(kⱼ, j, Rⱼ) ≤ δ.

1. The scored rows are independent of the training rows. So given the model, kⱼ is Binomial(n, Rⱼ), and the arm fails
   with chance at most gⱼ(Rⱼ), where gⱼ(p) is the Binomial(n, p) mass of the k with G(k, j, p) ≤ δ.
2. Fix p. List the pairs (k, j) in dictionary order, and give each the mass of its k. The pairs up to and including
   (k, j) weigh K·F(k - 1) + j·(F(k) - F(k - 1)), which is G(k, j, p). So the pairs with G ≤ δ are the beginning of the
   list, and together they weigh at most δ. That is, Σ gⱼ(p) ≤ δ for every p.
3. Each arm runs the same learner on equally many independent rows, so all the Rⱼ have one distribution. Hence
   P(some arm fails) ≤ Σ E gⱼ(Rⱼ) = Σ E gⱼ(R₁) = E Σ gⱼ(R₁) ≤ δ.

The arms share rows, but the proof never needs them to be independent. A random shuffle of a sorted file gives the rows
the same distribution as a shuffle of an unsorted one, so with a random seed the order of the file does not matter.

The proof does not cover different learners (step 3), or clusters, whose mean loss is not binomial (step 1). Nor does it
cover recall or precision, for which the number of rows that count differs from arm to arm. The order of the arms serves
the upper bound only.
"""

import numpy as np
from scipy.special import logsumexp

from pacwise import _checks
from pacwise.bounds._arguments import one_log_delta
from pacwise.bounds._binomial import binomial_upper
from pacwise.bounds._tails import log_binomial_cdf

_GRID, _ROUNDS = 64, 7  # each round narrows the root 63-fold
_MARGIN = 1e-10  # relative, and far more than the error of the tails


def best_split_upper(
    k: int, n: int, delta: float | None = None, *, position: int, arms: int, log_delta: float | None = None
) -> float:
    """The highest true error left open by k mistakes on n scored rows, for the model at `position` among `arms`.

    Every arm must be the same learner, trained on equally many rows and scored on n others. The bounds of all the
    arms then hold together. With F the Binomial(n, p) distribution function, the result is never below the p with
    position · F(k) + (arms - position) · F(k - 1) = δ, and at most 1e-9 above it, relatively. Positions count from 1.

    >>> round(best_split_upper(5, 284, position=1, arms=10), 7)
    0.0444976
    """
    n, arms = _checks.whole("n", n, least=1), _checks.whole("arms", arms, least=1)
    k, position = _checks.whole("k", k, most=n), _checks.whole("position", position, least=1, most=arms)
    log_delta = one_log_delta(delta, log_delta)
    # The root lies between the plain union bound's for k mistakes and for one fewer.
    low, high = 0.0, binomial_upper(k, n, log_delta=log_delta - np.log(arms))
    if k:
        low = binomial_upper(k - 1, n, log_delta=log_delta - np.log(arms)) * (1 - 1e-8)
    for _ in range(_ROUNDS):
        rates = np.linspace(low, high, _GRID)
        tails = log_binomial_cdf([[k], [k - 1]], n, rates)
        is_open = logsumexp(tails, axis=0, b=[[position], [arms - position]]) > log_delta
        last = min(int(np.flatnonzero(is_open).max(initial=0)), _GRID - 2)
        low, high = rates[last], rates[last + 1]
    return min(float(high) * (1 + _MARGIN), 1.0)
