"""A bound on a ratio of two means, E u/E v, from a sample in any number of strata whose shares are known.

A row of stratum s scores (wₛ/nₛ)(u - θv), so the scores add up, on average, to E u - θ·E v, which is 0 at the true θ.
Each row multiplies a gambler's wealth by 1 - λ·score/(the greatest possible score). The strata's own means differ, but
a product is at most what its mean factor would give, so the wealth has mean at most 1. Drawing without replacement can
only lower that mean (Hoeffding, 1963). The wealth grows with θ, and reaches 1/δ at the true θ with chance at most δ.

The stake λ is below 1, and the wealth is averaged over a fixed set of stakes, as for a mean loss in a pool.
"""

from collections.abc import Sequence

import numpy as np

from pacwise._errors import InputError
from pacwise.bounds._arguments import floats, one_log_delta, wholes
from pacwise.bounds._mean import betting_upper

# For each stratum, how many of its labelled rows are in each cell; None for a cell that the stratum cannot hold.
Tallies = Sequence[Sequence[int | None]]
Cells = Sequence[tuple[float, float]]


def stratified_upper(sizes: Sequence[float], tallies: Tallies, cells: Cells, log_delta: float) -> float:
    """A value that E u/E v exceeds with chance at most δ. Each cell is a pair (u, v), with 0 ≤ u ≤ v.

    `sizes` are in proportion to the strata's rows. Which cells are impossible must be known without the labels.

    >>> import math
    >>> wrong, right = (1, 1), (0, 1)
    >>> round(stratified_upper([5, 3, 2], [[2, 248], [6, 144], [20, 80]], [wrong, right], math.log(0.05)), 3)
    0.094
    """
    counts = wholes("The counts", [[count or 0 for count in tally] for tally in tallies])
    weights, (tops, bottoms) = floats("The sizes", sizes), floats("The cells", cells).T
    if counts.shape != (weights.size, tops.size) or weights.min() <= 0 or not counts.sum(axis=1).all():
        raise InputError("Give each stratum a size above 0, a count for each cell, and at least one labelled row.")
    if (tops < 0).any() or (tops > bottoms).any():
        raise InputError("Each cell must be a pair (u, v) with 0 <= u <= v.")
    weights = (weights / counts.sum(axis=1))[:, None]
    can_raise = np.array([[count is not None for count in tally] for tally in tallies]) & (tops > 0)
    if not can_raise.any():
        return 0.0
    weights = weights / (weights * bottoms)[can_raise].max()
    rests, whole, rows = (weights * (bottoms - tops))[counts > 0], (weights * bottoms)[counts > 0], counts[counts > 0]
    return betting_upper(rests, whole, rows, one_log_delta(None, log_delta))


def stratified_lower(sizes: Sequence[float], tallies: Tallies, cells: Cells, log_delta: float) -> float:
    """The mirror image of `stratified_upper`."""
    return 1 - stratified_upper(sizes, tallies, [(bottom - top, bottom) for top, bottom in cells], log_delta)
