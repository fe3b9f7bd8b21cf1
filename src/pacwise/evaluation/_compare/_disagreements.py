"""Comparing two models from labels on the rows where they predict differently, scaled to all rows."""

import math
from dataclasses import asdict, replace
from fractions import Fraction

from pacwise import _checks, bounds
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.certificate import Bound, Certificate
from pacwise.designs import assumptions_of
from pacwise.evaluation._compare._handicaps import with_handicaps
from pacwise.evaluation._compare._options import CompareOptions
from pacwise.evaluation._compare._request import Request
from pacwise.metrics import ERROR_DIFFERENCE
from pacwise.observations import DIFFERENT, StratifiedRows, read_disagreements, settled_doubts

_UNFIT = ("cluster", "loss", "reward", "by", "ranks", "positive", "beta", "classes")


def compare_disagreements(source: object, options: CompareOptions, progress: bool) -> Certificate:
    request = _checked(options)
    delta, requirements = request.delta, request.requirements
    population = None if (size := options.get("population")) is None else _checks.whole("population", size, least=1)
    found = read_disagreements(
        source, options["pool"], options.get("models"), only(Reading, options), population=population, progress=progress
    )
    candidates = options.get("candidates")
    tried = 2 + len(found.set_aside)
    if candidates is not None:
        tried = _checks.whole("candidates", candidates, least=2)
    budget, (a, b) = Budget.of(delta).split(math.comb(tried, 2)), found.models
    claim = _bound(found, budget).claim(f"{a} - {b}", ERROR_DIFFERENCE, "both", budget.log_delta)
    settings = replace(found.settings, candidates=tried, require=[requirement.text for requirement in requirements])
    selected = b if claim.lower > 0 else a if claim.upper < 0 else None
    notes = found.notes
    doubted = with_handicaps(found, [a, b], requirements, [claim], selected, tried)
    doubts = settled_doubts(doubted, gated=bool(requirements), winners=[a, b], compared=[a, b])
    if found.others and candidates is None:
        notes.append(
            f"Left out {listed(found.others, 3)}. If the two were picked for how they did on these labels, give "
            f"--candidates {len(found.others) + 2}."
        )
    return Certificate(
        kind="compare",
        delta=delta,
        claims=(claim,),
        selected=selected,
        requirements=tuple(requirement.verdict(claim.model, [claim]) for requirement in requirements),
        assumptions=assumptions_of("compare", settings, rows=found.data.rows_used),
        doubts=doubts,
        notes=(*notes, *(doubt.text for doubt in doubts)),
        data=found.data,
        settings=settings.to_dict(),
        details={"pool_files": [asdict(file) for file in found.pool_files]},
    )


def _checked(options: CompareOptions) -> Request:
    request = Request.checked(options)
    if options.get("pool") is None:
        raise InputError("In a comparison, --population goes with --pool: the rows that the disagreements came from.")
    if any(options.get(name) for name in _UNFIT) or set(request.metrics) - {ERROR_DIFFERENCE}:
        raise InputError(
            "Rows on which two models differ tell only of the difference in their error, over all rows. For other "
            "metrics, groups, clusters or ranks, label a plain sample and leave out --pool."
        )
    for requirement in request.requirements:
        if abs(requirement.limit) >= 1:
            raise InputError(f"Cannot require {requirement.text!r}. Write it like 'error_difference>=-1%'.")
    return request


def _bound(found: StratifiedRows, budget: Budget) -> Bound:
    differing, rows = int(found.pool_sizes.get(DIFFERENT, 0)), int(sum(found.pool_sizes.values()))
    labelled = int(found.rows.filter(stratum=DIFFERENT)["count"].sum())
    # Where they differ, a model that is right is right alone.
    only_b, only_a = (
        labelled - int(found.losses.filter(stratum=DIFFERENT, column=place)["count"].sum()) for place in (0, 1)
    )
    proof: dict[str, object]
    if found.given.population is not None:
        least, most = bounds.pool_difference(only_a, only_b, labelled, differing, budget)
        limits = bounds.rounded_down(Fraction(least, rows)), bounds.rounded_up(Fraction(most, rows))
        proof = {"population": rows}
    elif bounds.is_exact(labelled, budget.split(2)):
        scaled = bounds.scaled_difference(only_a, only_b, labelled, differing, rows, budget)
        limits = scaled.limits
        proof = {"among": list(scaled.among), "share": list(scaled.share), "plausible": scaled.plausible}
    else:
        raise InputError("That is too small a delta, or too many labels, for new examples. Give --population.")
    return Bound(
        method="disagreements",
        n=labelled,
        count=None,
        estimate=(only_a - only_b) * differing / (labelled * rows) if labelled else 0.0,
        lower=limits[0],
        upper=limits[1],
        ends=(-1.0, 1.0),
        parameters={
            "models": list(found.models),
            "range": [-1.0, 1.0],
            "only_a": only_a,
            "only_b": only_b,
            "counts": [differing, rows - differing],
            **proof,
        },
    )
