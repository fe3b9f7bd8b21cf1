"""A comparison of two models."""

from collections.abc import Iterator, Sequence

from pacwise._printing import confidence
from pacwise.certificate import Certificate, Claim, Requirement, Settings
from pacwise.metrics import ERROR_DIFFERENCE
from pacwise.report._differences import Scale, differences_picture, sample_of
from pacwise.report._requirements import MEANINGS, in_groups, requirements_of, worst_status
from pacwise.report._view import Block, Grid, View
from pacwise.report.views._disagreements import disagreement_blocks


def view(certificate: Certificate) -> View:
    claims, settings = certificate.claims, Settings.of(certificate.settings)
    scales = {claim.metric: Scale.of(claim.metric, settings) for claim in claims}
    requirements = requirements_of(certificate)
    overall = [claim for claim in claims if claim.group is None]
    evidence: list[Block] = [_interval(claim, scales[claim.metric], certificate) for claim in overall]
    if settings.positive is not None:
        evidence.append(f"The positive class is {settings.positive}.")
    evidence += _verdict_lines(requirements, claims, scales)
    for name, scale in scales.items():
        evidence.append(differences_picture([claim for claim in claims if claim.metric == name], scale, requirements))
    first = scales[claims[0].metric]
    if settings.pool is not None:
        evidence += disagreement_blocks(claims[0])
    else:
        evidence.append(_grid(claims, scales, requirements) if claims[1:] else _models_grid(certificate, first))
    return View(
        title="Comparison",
        answer=_answer(certificate, first),
        evidence=evidence,
        assumptions=certificate.assumptions,
        notes=certificate.notes,
    )


def _answer(certificate: Certificate, scale: Scale) -> str:
    claim, level = certificate.claims[0], confidence(certificate.delta)
    a, b = claim.parameters["models"]
    is_error_alone = claim.metric == ERROR_DIFFERENCE.name and len(certificate.claims) == 1
    has_groups = certificate.claims[-1].group is not None
    where = "" if is_error_alone else f" in {scale.words}{' overall' if has_groups else ''}"
    if claim.lower <= 0 <= claim.upper:
        return f"At {level} confidence, these rows cannot tell {a} and {b} apart{where}."
    higher, lower, gap = (a, b, claim.lower) if claim.lower > 0 else (b, a, -claim.upper)
    margin = scale.shown(gap, "down").replace("%", " percentage points")
    first, second = (lower, higher) if certificate.selected == lower else (higher, lower)
    relation = "higher" if certificate.selected is None else "better"
    return f"With {level} confidence, {first} is {relation} than {second}{where}, by at least {margin}."


def _interval(claim: Claim, scale: Scale, certificate: Certificate) -> str:
    a, b = claim.parameters["models"]
    observed = "undefined" if claim.estimate is None else scale.shown(claim.estimate)
    seen = "the estimate is" if "pool" in certificate.settings else f"on {sample_of(certificate)} it was"
    return (
        f"The {scale.words} of {a} minus that of {b} is between {scale.shown(claim.lower, 'down')} and "
        f"{scale.shown(claim.upper, 'up')}; {seen} {observed}."
    )


def _verdict_lines(
    requirements: Sequence[Requirement], claims: Sequence[Claim], scales: dict[str, Scale]
) -> Iterator[str]:
    has_several_metrics = len({requirement.metric for requirement in requirements}) > 1
    for requirement in requirements:
        status = requirement.verdict(claims[0].model, claims).status
        own = (claim for claim in claims if claim.metric == requirement.metric)
        groups = [claim.group for claim in own if claim.group is not None and requirement.status(claim) == status]
        yield f"The requirement {requirement.text} is {status}{in_groups(status, groups)}{MEANINGS[status]}."
        if scales[requirement.metric].higher_is_better is not None:
            scale = scales[requirement.metric]
            subject = f"In {scale.words}, it" if has_several_metrics else "It"
            yield _in_words(subject, requirement, scale, *claims[0].parameters["models"])


def _in_words(subject: str, requirement: Requirement, scale: Scale, a: str, b: str) -> str:
    """Which model a limit protects depends on their order, on its sign and on the metric, and is easily mistaken."""
    lead = requirement.limit if requirement.side == "lower" else -requirement.limit
    ahead, other = (a, b) if (requirement.side == "lower") == scale.higher_is_better else (b, a)
    margin = scale.shown(abs(lead)).replace("%", " percentage points")
    asked = f"at least {margin} better" if lead > 0 else f"at most {margin} worse" if lead else "no worse"
    return f"{subject} asks that {ahead} be {asked} than {other}, and sets no limit on how much worse {other} may be."


def _models_grid(certificate: Certificate, scale: Scale) -> Grid:
    claim = certificate.claims[0]
    models = claim.parameters["models"]
    values = claim.parameters.get("observed") or [certificate.details["errors"][model] for model in models]
    columns = {"model": models, f"observed {scale.words}": [scale.shown(value) for value in values]}
    if claim.count is not None and scale.higher_is_better is not None:
        lost = [f"{claim.parameters[key]:,}" for key in ("only_a", "only_b")]
        columns["wrong where the other is right"] = lost[::-1] if scale.higher_is_better else lost
    return Grid(list(columns), list(zip(*columns.values(), strict=True)))


def _grid(claims: Sequence[Claim], scales: dict[str, Scale], requirements: Sequence[Requirement]) -> Grid:
    texts: dict[str, list[str]] = {}
    if claims[-1].group is not None:
        texts["group"] = ["(all rows)" if claim.group is None else claim.group for claim in claims]
    if len(scales) > 1:
        texts["metric"] = [scales[claim.metric].words for claim in claims]
    header = [*texts, "n", *claims[0].parameters["models"], "difference", "at least", "at most"]
    rows = []
    for place, claim in enumerate(claims):
        shown = scales[claim.metric].shown
        row = [*(column[place] for column in texts.values()), f"{claim.n:,}", *map(shown, claim.parameters["observed"])]
        row += [shown(claim.estimate), shown(claim.lower, "down"), shown(claim.upper, "up")]
        rows.append([*row, worst_status(claim, requirements)] if requirements else row)
    return Grid([*header, "verdict"] if requirements else header, rows, text_columns=len(texts))
