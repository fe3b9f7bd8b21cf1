"""Options of one command that people will try on another, and why they do not apply there."""

from collections.abc import Sequence

from pacwise._errors import InputError

_ONE_A_CLUSTER = "it needs independent rows. Keep one random row of each cluster"
_REASONS = {
    ("compare", "--judge"): (
        "it uses labelled rows only. Compare on a plain random sample, or on one from `pacwise sample --disagree`. "
        "To bound each model with the judge, run `pacwise certify --judge` on each, with --candidates 2"
    ),
    ("compare", "--two-sided"): "its interval is always two-sided. Leave it out",
    ("plan", "--bits"): "it counts models. For K bits, give --candidates 2^K",
    ("plan", "--prevalence"): "it plans a plain random sample. Give the share of the rows that count as --share",
    ("threshold", "--cluster"): _ONE_A_CLUSTER,
    ("threshold", "--loss"): "it needs labels, or --correct, beside the scores",
    ("watch", "--by"): "it follows one rate. Watch each of K groups with --where, and divide --delta by K",
    ("watch", "--candidates"): "it follows one model. For one of K, divide --delta by K",
    ("watch", "--cluster"): _ONE_A_CLUSTER,
    ("watch", "--loss"): "it counts rows that are right or wrong. Give --correct, or use `pacwise certify`",
}


def refuse_inapplicable(arguments: Sequence[str]) -> None:
    for argument in arguments[1:]:
        if reason := _REASONS.get((arguments[0], flag := argument.partition("=")[0])):
            raise InputError(f"`pacwise {arguments[0]}` has no {flag}: {reason}.")
