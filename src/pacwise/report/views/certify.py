"""A certificate of `certify`."""

from collections.abc import Iterator, Sequence

from pacwise._printing import confidence, counted, percent
from pacwise.certificate import Certificate, Claim, Requirement, Settings, range_of
from pacwise.designs import design_of
from pacwise.metrics import ACCURACY, ERROR, METRICS, Confusion, Mean, Rate, Spread
from pacwise.report._bounds_picture import certificate_pictures
from pacwise.report._claims import amount, bound_in_words, is_vacuous
from pacwise.report._confusion import observed_table
from pacwise.report._requirements import MEANINGS, in_groups, requirements_of, worst_status
from pacwise.report._view import Block, Grid, View
from pacwise.report.views._classes import confusion_table, each_class, extent, facts, group_rates, is_of_a_class
from pacwise.report.views._strata import observed_in_strata, strata_blocks

_TEXTBOOK_NAMES = {
    "hoeffding": "Hoeffding's inequality",
    "consistent": "The textbook bound for no mistakes",
    "vc-textbook": "The textbook VC bound",
}


def view(certificate: Certificate) -> View:
    first, settings = certificate.claims[0], Settings.of(certificate.settings)
    leading = [claim for claim in certificate.claims if claim.model == first.model]
    models = len({claim.model for claim in certificate.claims})
    noun = "measure" if _models_measured(certificate) < models else "model"
    requirements = requirements_of(certificate)
    rows = certificate.details.get("rows_by_model", {}).get(first.model, certificate.data.rows_used)
    observed = _observed(first, settings, rows)
    evidence: list[Block] = [observed + _choice(certificate, settings, models)]
    evidence += _verdict_lines(certificate, requirements, leading, models)
    evidence += strata_blocks(certificate, settings)
    evidence += certificate_pictures(certificate.claims, _name(first, settings), requirements, noun)
    if len(certificate.claims) > 1:
        evidence.append(_grid(certificate, requirements, models, noun))
    evidence += group_rates(leading)
    evidence += _textbook_line(certificate)
    return View(
        title="Certificate",
        answer=_answer(certificate, settings, leading),
        evidence=evidence,
        page_only=list(confusion_table(certificate)),
        assumptions=certificate.assumptions,
        notes=certificate.notes,
    )


def _name(claim: Claim, settings: Settings) -> str:
    # Beside a judge, the column of marks is named for who labelled it.
    is_marker = settings.judge is not None and settings.correct is not None
    return "the model" if is_marker or claim.model == "model" else claim.model


def _stands_alone(claim: Claim, settings: Settings) -> bool:
    """Whether a claim has a group's name, but no claim on all rows above it."""
    return claim.group is not None and (
        is_of_a_class(claim, settings) or isinstance(METRICS[claim.metric].form, Spread)
    )


def _answer(certificate: Certificate, settings: Settings, leading: Sequence[Claim]) -> str:
    overall = [claim for claim in leading if claim.group is None or _stands_alone(claim, settings)]
    first, metric = overall[0], METRICS[overall[0].metric]
    name = _name(first, settings)
    scope, level = design_of(settings, certificate.data.rows_used).scope, confidence(certificate.delta)
    if all(map(is_vacuous, overall)):
        return f"The bound is vacuous: these rows prove nothing about the {metric.words} of {name}."
    if settings.verdict_only and certificate.passed:
        return f"With {level} confidence, {name} meets every requirement on {scope}."
    # A mean of fractional losses is no share of the examples.
    is_counted = first.count is not None or "strata" in first.parameters
    is_counted = is_counted or (settings.cluster is not None and settings.loss is None)
    if len(overall) == 1 and metric in (ERROR, ACCURACY) and is_counted:
        scope = scope if settings.cluster is None else "the rows of a new cluster, on average"
        fact = f"is {'wrong' if metric == ERROR else 'right'} on {bound_in_words(first)} of {scope}"
    else:
        *most, last = facts(overall, settings)
        fact = f"has {', '.join(most)}{' and ' if most else ''}{last} on {scope}"
        fact += "" if settings.positive is None else f", with {settings.positive} as the positive class"
    flagging = "" if settings.cutoff is None else f" at a cut-off of {settings.cutoff!r}"
    # These bounds may all meet their limits, beside a gate that some group fails.
    are_pooled = settings.groupings and not certificate.passed and all(claim.group is None for claim in overall)
    return f"With {level} confidence, {name}{flagging} {fact}{', over all groups together' if are_pooled else ''}."


def _observed(claim: Claim, settings: Settings, rows_used: int) -> str:
    if "strata" in claim.parameters:
        return observed_in_strata(claim, settings)
    rows, estimate, metric = counted(rows_used, "row"), amount(claim, claim.estimate), METRICS[claim.metric]
    if isinstance(metric.form, Confusion):
        return observed_table(claim)
    if is_of_a_class(claim, settings):
        return f"It was tested on {rows}"
    if claim.count is None:
        over = rows if settings.cluster is None else f"{counted(claim.n, 'cluster')} ({rows})"
        return f"Its {metric.words} was {estimate} over {over}"
    if isinstance(metric.form, Mean):
        if metric.form.of_rest:
            return f"It was right on {claim.count:,} of {rows} ({estimate})"
        return f"It made {counted(claim.count, 'mistake')} on {rows} ({estimate})"
    share = f"On {rows}, {claim.count:,} of {claim.n:,} {metric.count_words}"
    if not claim.n:
        return share
    return f"{share} ({estimate})" if isinstance(metric.form, Rate) else f"{share} ({metric.words} {estimate})"


def _models_measured(certificate: Certificate) -> int:
    """A log can have several columns for one model, such as acc and acc_norm."""
    owners = {column: model for model, columns in certificate.details.get("measures", {}).items() for column in columns}
    return len({owners.get(claim.model, claim.model) for claim in certificate.claims})


def _choice(certificate: Certificate, settings: Settings, models: int) -> str:
    first, tried = certificate.claims[0], settings.candidates or certificate.details.get("models_tried", models)
    best, rivals = "best", f"{models:,} models"
    if certificate.requirements:
        best = "best" if certificate.passed else "closest"
    elif first.metric == ERROR.name and first.count is not None:
        best = "fewest"
    if (measured := _models_measured(certificate)) < models:
        rivals = f"{models:,} measures of {'one model' if measured == 1 else counted(measured, 'model')}"
    ending = f", the {best} of {rivals}." if models > 1 else "."
    if settings.vc_dim is not None:
        return f"{ending} The bound allows for fitting it to these rows."
    if settings.bits is not None or tried > models:
        return f"{ending} The bound allows for choosing among all the models tried."
    return f"{ending} The bound allows for that choice." if models > 1 else ending


def _verdict_lines(
    certificate: Certificate, requirements: Sequence[Requirement], leading: Sequence[Claim], models: int
) -> Iterator[str]:
    settings = Settings.of(certificate.settings)
    for requirement in requirements:
        status = requirement.verdict(leading[0].model, leading).status
        own = [claim for claim in leading if claim.metric == requirement.metric]
        groups = [claim.group for claim in own if claim.group is not None and requirement.status(claim) == status]
        where, first = in_groups(status, groups), own[0]
        if is_of_a_class(first, settings):
            unproven = in_groups(status, groups, ("class", "classes"))
            where = f" in {each_class(own, settings)}" if status == "proven" else unproven
        elif status == "proven" and _stands_alone(first, settings):
            where = " between the groups seen in each column"
        elif status == "proven":
            where = where + extent(first, settings)
        yield f"The requirement {requirement.text} is {status}{where}{MEANINGS[status]}."
    if baseline := certificate.details.get("baseline"):
        is_on_rows = all(isinstance(METRICS[rule.metric].form, Mean) for rule in requirements)
        advice = "Consider a requirement on " + ("recall or balanced_accuracy." if is_on_rows else "the error too.")
        yield (
            f"But it does no better than always guessing {baseline['class']}, which is wrong on "
            f"{percent(baseline['error'])} of these rows. {advice}"
        )
    if certificate.settings.get("verdict_only") and certificate.passed:
        yield "The tests reuse one delta, so the verdict holds, but the bounds do not hold together."
    if not certificate.passed and models > 1:
        where = " on all its measures" if _models_measured(certificate) < models else ""
        yield f"No model is proven to meet every requirement{where}."


def _grid(certificate: Certificate, requirements: Sequence[Requirement], models: int, noun: str) -> Grid:
    claims = certificate.claims
    metrics, sides = {claim.metric for claim in claims}, {claim.side for claim in claims}
    texts: dict[str, list[str]] = {}
    if models > 1:
        texts[noun] = [claim.model for claim in claims]
    if any(claim.group is not None for claim in claims):
        texts["class" if certificate.settings.get("per_class") else "group"] = [
            "(all rows)" if claim.group is None else claim.group for claim in claims
        ]
    if len(metrics) > 1:
        texts["metric"] = [METRICS[claim.metric].words for claim in claims]
    numbers: dict[str, list[str]] = {}
    if any(claim.count is not None for claim in claims):
        heading = "mistakes" if metrics == {ERROR.name} else "right" if metrics == {ACCURACY.name} else "count"
        numbers[heading] = ["-" if claim.count is None else f"{claim.count:,}" for claim in claims]
    if len({claim.n for claim in claims}) > 1:
        numbers["out of"] = [f"{claim.n:,}" for claim in claims]
    numbers["observed"] = [amount(claim, claim.estimate) for claim in claims]
    if sides != {"upper"}:
        numbers["at least"] = ["" if claim.side == "upper" else amount(claim, claim.lower, "down") for claim in claims]
    if sides != {"lower"}:
        numbers["at most"] = ["" if claim.side == "lower" else amount(claim, claim.upper, "up") for claim in claims]
    if requirements:
        heading = requirements[0].text if len(requirements) == 1 else "verdict"
        numbers[heading] = [worst_status(claim, requirements) for claim in claims]
    columns = texts | numbers
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), text_columns=len(texts))


def _textbook_line(certificate: Certificate) -> Iterator[str]:
    claim, textbook = certificate.claims[0], certificate.details.get("textbook")
    subject = _first_claim_in_words(certificate.claims)
    if claim.method in _TEXTBOOK_NAMES:
        bound = f"the bound{subject}" if subject else "this bound"
        yield f"{_TEXTBOOK_NAMES[claim.method]} gave {bound}; without --method textbook it is tighter."
    elif textbook is not None and not is_vacuous(claim):
        name, (low, high) = _TEXTBOOK_NAMES[textbook["method"]], range_of(claim)
        if claim.side == "lower":
            shown = None if textbook["lower"] <= low else amount(claim, textbook["lower"], "down")
        else:
            shown = None if textbook["upper"] >= high else amount(claim, textbook["upper"], "up")
        end = " as the upper end" if shown and claim.side == "both" else ""
        yield f"{name} would give {shown or 'a vacuous bound'}{end}{subject}."


def _first_claim_in_words(claims: Sequence[Claim]) -> str:
    """What tells it from the claims on other metrics or groups, if there are any."""
    first = claims[0]
    if all((claim.metric, claim.group) == (first.metric, first.group) for claim in claims):
        return ""
    words = f" for the {METRICS[first.metric].words}"
    if first.group is not None:
        return f"{words} of {first.group}"
    return f"{words} on all rows" if any(claim.group is not None for claim in claims) else words
