"""Rechecks the bound on the best of several splits. `bounds._splits` has the proof."""

from flint import arb

from pacwise.certificate import Claim
from pacwise.verification._methods._stated import is_trivial, whole
from pacwise.verification._methods._tails import binomial_cdf, binomial_sf


def check(claim: Claim, side: str, bound: float, log_delta: arb) -> bool:
    if is_trivial(side, bound):
        return True
    k, arms, position = claim.count, whole(claim, "arms", 1), whole(claim, "position", 1)
    if claim.metric != "error" or k is None or k < 0 or position > arms:
        return False
    if side == "lower":  # the order of the arms serves the upper side only, so this is the plain union bound
        chance = arms * binomial_sf(k, claim.n, arb(bound))
    else:
        at_most, fewer = (binomial_cdf(count, claim.n, arb(bound)) for count in (k, k - 1))
        chance = position * at_most + (arms - position) * fewer
    return bool(chance <= log_delta.exp())
