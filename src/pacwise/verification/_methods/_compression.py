"""Rechecks the bounds on hypotheses rebuilt from a few rows. `learners._lecture._claims` proves both."""

from flint import arb

from pacwise.certificate import Claim
from pacwise.verification._methods._stated import is_trivial, whole
from pacwise.verification._methods._tails import binomial_cdf, log_choose


def check(claim: Claim, side: str, bound: float, log_delta: arb) -> bool:
    if is_trivial(side, bound):
        return True
    if side != "upper" or claim.metric != "error" or claim.count is None or claim.count < 0:
        return False
    if claim.method == "realizable":
        support = whole(claim, "support", 1)
        return claim.count == 0 and bool(binomial_cdf(support - 1, claim.n, arb(bound)) <= log_delta.exp())
    kept, most, choices = whole(claim, "kept", 0), whole(claim, "most", 1), whole(claim, "choices", 1)
    if kept > most or kept >= claim.n:
        return False
    # Nine tenths go to the full size, and the rest in equal parts to the sizes below it.
    portion = arb(9) / 10 if kept == most else 1 / arb(10 * most)
    share = (log_delta - log_choose(claim.n, kept)).exp() * portion / choices
    return bool(binomial_cdf(claim.count, claim.n - kept, arb(bound)) <= share)
