"""An interval on the difference between two models' errors, from labels on the rows where they predict differently.

Rows on which they predict alike add nothing, so the difference is the share of rows on which they differ, times the
difference among those. Each factor is bounded on its own. For a claim about new examples, rows drawn without
replacement from the pool's disagreements are independent draws of disagreements.
"""

from dataclasses import dataclass

from pacwise._budget import Budget
from pacwise.bounds._binomial import binomial_lower, binomial_upper
from pacwise.bounds._difference import difference_interval, plausible_rates
from pacwise.bounds._population import most_marked


@dataclass(frozen=True)
class ScaledDifference:
    """`among` bounds the difference where the models differ, and `share` how often they do."""

    among: tuple[float, float]
    share: tuple[float, float]
    plausible: list[list[float]]

    @property
    def limits(self) -> tuple[float, float]:
        lower, upper = min(self.among[0] * end for end in self.share), max(self.among[1] * end for end in self.share)
        return max(lower - 1e-15 * abs(lower), -1.0), min(upper + 1e-15 * abs(upper), 1.0)


def pool_difference(only_a: int, only_b: int, labelled: int, differing: int, budget: Budget) -> tuple[int, int]:
    """Limits on how many more rows of the pool A gets wrong than B, from exact limits on each model's own count.

    The two counts nearly add up to the rows that differ, so little is lost by bounding them apart.
    """
    log_delta = budget.split(4).log_delta
    most_a, most_b = (most_marked(count, labelled, differing, log_delta) for count in (only_a, only_b))
    least_a, least_b = (
        differing - most_marked(labelled - count, labelled, differing, log_delta) for count in (only_a, only_b)
    )
    return least_a - most_b, most_a - least_b


def scaled_difference(
    only_a: int, only_b: int, labelled: int, differing: int, rows: int, budget: Budget
) -> ScaledDifference:
    """The models differ on `differing` of `rows`. On `labelled` of those, A alone was wrong `only_a` times.

    Each limit fails with chance at most δ/2: the sign of the true difference decides which end of the share matters.
    """
    of_difference, of_share = budget.portions(9, 1)
    log_delta = of_share.split(2).log_delta
    share = binomial_lower(differing, rows, log_delta=log_delta), binomial_upper(differing, rows, log_delta=log_delta)
    if not labelled:
        return ScaledDifference((-1.0, 1.0), share, [])
    among = difference_interval(only_a, only_b, labelled, log_delta=of_difference.log_delta)
    return ScaledDifference(among, share, plausible_rates(only_a, only_b, labelled, of_difference.split(2)).tolist())
