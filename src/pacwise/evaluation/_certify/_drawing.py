"""Samples that were not drawn plainly: with a judge, in strata, or class by class."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pacwise import _checks, bounds
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Drawing, ScoredReading
from pacwise.certificate import Certificate, Claim, Settings
from pacwise.evaluation._certify._options import TableOptions
from pacwise.metrics import ACCURACY, ERROR

if TYPE_CHECKING:
    from pacwise.observations import Predictions

_DESIGNS = ("judge", "strata", "prevalence")
# What none of the designs goes with, and what to do instead.
_UNFIT = {
    "by": "Certify each group on its own with --where, and divide delta among the groups.",
    "cluster": "Keep one random row of each cluster.",
    "loss": "Give right/wrong marks with --correct.",
    "reward": "Give right/wrong marks with --correct.",
    "score": "Add a column of predicted classes, and give it with --prediction.",
    "per_class": "Certify one class at a time, with --positive.",
    "vc_dim": "Use --candidates or --bits.",
}


def read_rows(source: object, options: TableOptions, settings: Settings, progress: bool) -> "Predictions":
    from pacwise import observations

    _refuse_conflicts({name: value for name, value in options.items() if value is not None and value is not False})
    reading = only(ScoredReading, options)
    if options.get("judge") is None and options.get("strata") is None:
        prevalence = None if (given := options.get("prevalence")) is None else _checks.rate("prevalence", given)
        return observations.read_predictions(
            source,
            progress=progress,
            can_cluster=prevalence is None,
            drawing=Settings(prevalence=prevalence),
            may_be_training_rows=settings.vc_dim is not None,
            **reading,
        )
    drawing, population = only(Drawing, options), settings.population
    return observations.read_stratified(source, drawing, reading, population=population, progress=progress)


def at_prevalence(found: "Predictions") -> "Predictions":
    from pacwise import observations

    return found if found.given.prevalence is None else observations.by_class(found)


def _refuse_conflicts(given: dict[str, Any]) -> None:
    designs = [f"--{name}" for name in _DESIGNS if name in given]
    if "weight" in given and "strata" not in given:
        raise InputError("--weight needs --strata: the column within whose values the rows were drawn at random.")
    if "pool" in given and not given.keys() & {"judge", "strata"}:
        raise InputError("--pool goes with --judge or --strata. For a plain draw from a pool, give its --population.")
    if not designs:
        return
    if len(designs) > 1:
        raise InputError(f"{' and '.join(designs)} each say how the rows were drawn. Give the one that is true.")
    if given.keys() >= {"weight", "pool"}:
        raise InputError("--pool and --weight each give the sizes of the strata. Give one; --pool is the surer.")
    if given.keys() >= {"weight", "where"}:
        raise InputError("The weights do not say how many rows of the pool --where keeps. Give --pool in their place.")
    for name in sorted(_UNFIT.keys() & given.keys()):
        raise InputError(f"{designs[0]} does not go with --{name.replace('_', '-')}. {_UNFIT[name]}")
    if given.get("method") == "textbook":
        raise InputError(f"The textbook has no bound for {designs[0]}. Leave out --method textbook.")
    if given.keys() >= {"prevalence", "population"}:
        raise InputError("--prevalence makes a claim about new examples, so it does not go with --population.")


def drawing_details(found: "Predictions", certificate: Certificate) -> dict[str, Any]:
    """The pool's files, and what the judge added."""
    if "stratum" not in found.rows:
        return {}
    from pacwise.observations import JUDGED_RIGHT, JUDGED_WRONG, StratifiedRows

    assert isinstance(found, StratifiedRows)
    details: dict[str, Any] = {"pool_files": [asdict(file) for file in found.pool_files]} if found.pool_files else {}
    if found.given.judge is not None:
        passed, flagged = (found.losses.filter(stratum=name)["count"].sum() for name in (JUDGED_RIGHT, JUDGED_WRONG))
        details["judge"] = {
            "judged_right_but_wrong": int(passed),
            "judged_wrong_but_right": int(found.rows.filter(stratum=JUDGED_WRONG)["count"].sum()) - int(flagged),
            "worth": _plain_labels(certificate.claims[0], found.given.population),
        }
    return details


def _plain_labels(claim: Claim, pool: int | None) -> int | None:
    """How many labels drawn without a judge would have given the same bound."""
    if claim.metric not in (ERROR.name, ACCURACY.name) or claim.estimate is None:
        return None
    is_upper = claim.side == "upper" or (claim.side == "both" and claim.metric == ERROR.name)
    estimate, upper = (claim.estimate, claim.upper) if is_upper else (1 - claim.estimate, 1 - claim.lower)
    if not estimate < upper < 1:
        return None
    log_delta = Budget(claim.log_delta).split(2 if claim.side == "both" else 1).log_delta
    return round(bounds.plain_labels_for(estimate, upper, log_delta, pool))


def pool_of_vectors(pool: Any, column: str | None) -> object:
    """A vector stands for the one column that the strata come from. A mapping or a frame names its own."""
    return pool if isinstance(pool, Mapping) or hasattr(type(pool), "columns") else {column or "pool": pool}
