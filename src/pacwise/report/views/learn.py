"""A learned model, or the certificate of any fitted estimator."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pacwise._printing import confidence, counted, listed, percent
from pacwise.certificate import Certificate, Claim, Verdict
from pacwise.metrics import ERROR, METRICS
from pacwise.report._bounds_picture import bounds_picture
from pacwise.report._claims import amount, bound_in_words, is_vacuous
from pacwise.report._requirements import MEANINGS, requirements_of
from pacwise.report._view import Block, Grid, Listing, View

_NAMES = {"rules": "rule set"}
_MEANINGS = MEANINGS | {"refuted": ": the rows show that this model does not meet it"}
_MOST_CLASSES = 10  # that a confusion table can show side by side


def view(result: Any) -> View:
    certificate: Certificate = getattr(result, "certificate", result)
    own = [claim for claim in certificate.claims if claim.model == certificate.claims[0].model]
    label = certificate.settings.get("label")
    return View(
        title="Learned model" if label is None else f"Learned model for {label}",
        answer=" ".join([_answer(certificate, own), *_warnings(certificate, own)]),
        evidence=[
            *map(_verdict, certificate.requirements),
            *(_observed(certificate, claim) for claim in own),
            *_baseline(certificate, own),
            *_confusion(certificate),
            *_comparison(certificate),
            *_rule(certificate),
            *_origin(certificate),
        ],
        assumptions=certificate.assumptions,
        notes=certificate.notes,
    )


def _name(claim: Claim) -> str:
    return _NAMES.get(claim.model, claim.model)


def _is_about_clusters(claim: Claim) -> bool:
    return claim.metric == ERROR.name and claim.count is None


def _verdict(verdict: Verdict) -> str:
    return f"The requirement {verdict.text} is {verdict.status}{_MEANINGS[verdict.status]}."


def _answer(certificate: Certificate, own: Sequence[Claim]) -> str:
    first = own[0]
    if all(map(is_vacuous, own)):
        words = " or ".join(METRICS[claim.metric].words for claim in own)
        return f"The bound is vacuous: these rows prove nothing about the {words} of the {_name(first)}."
    scope = "the rows of a new cluster, on average" if _is_about_clusters(first) else "new examples"
    if [claim.metric for claim in own] == [ERROR.name]:
        fact = f"is wrong on {bound_in_words(first)} of {scope}"
    else:
        bounds = (f"{METRICS[claim.metric].words} of {bound_in_words(claim)}" for claim in own)
        fact = f"has {' and '.join(bounds)} on {scope}"
    positive = certificate.settings.get("positive")
    task = "" if positive is None else f", in telling {positive} from the rest"
    for claim in own:
        if "sizes" in claim.parameters and (positive is None or len(claim.parameters["sizes"]) > 2):
            task += f", over the {len(claim.parameters['sizes'])} classes seen"
    return f"With {confidence(certificate.delta)} confidence, the {_name(first)} {fact}{task}."


def _warnings(certificate: Certificate, own: Sequence[Claim]) -> Iterator[str]:
    """A gate can be passed by a model that has learned nothing."""
    if not (certificate.requirements and certificate.passed and (baseline := certificate.details.get("baseline"))):
        return
    cells, guess = _cells(certificate), listed([baseline["class"]])
    if len(predicted := {prediction for _, prediction in cells}) == 1:
        yield f"But it does no better than always guessing: it answered {listed(predicted)} on every scored row."
    elif [claim.metric for claim in own] != [ERROR.name]:
        return
    elif _is_no_better(own[0], cells, baseline):
        yield f"But it does no better than always guessing {guess}, the commonest class."
    elif own[0].upper >= baseline["error"]:
        yield f"But that does not show it to be better than always guessing {guess}, the commonest class."


def _is_no_better(claim: Claim, cells: Counter[tuple[str, str]], baseline: dict[str, Any]) -> bool:
    if claim.count is None or not cells:
        return bool((claim.estimate or 0) >= baseline["error"])
    return claim.count >= sum(count for (label, _), count in cells.items() if label != baseline["class"])


def _observed(certificate: Certificate, claim: Claim) -> str:
    metric, shown = METRICS[claim.metric], amount(claim, claim.estimate)
    if metric != ERROR:
        counts = f": {claim.count:,} of {claim.n:,} {metric.count_words}" if claim.count is not None else ""
        return f"On the scored rows its {metric.words} was {shown}{counts}."
    if claim.count is None:
        observed = f"Its error was {shown} over {counted(claim.n, 'scored cluster')}."
    else:
        rows = counted(claim.n, "row" if claim.n == certificate.data.rows_used else "scored row")
        observed = f"It made {counted(claim.count, 'mistake')} on {rows} ({shown})."
    reasons = []
    if len(errors := claim.parameters.get("errors", ())) > 1:
        mean = percent(statistics.fmean(errors))
        observed += f" That is the best of {len(errors)} splits, which flatters it: their mean is {mean}."
        reasons.append("keeping the best")
    elif _was_fitted_to_them(certificate, claim):
        reasons.append("fitting it to them")
    if (models := len({other.model for other in certificate.claims})) > 1:
        reasons.append(f"choosing it from {models:,} models")
    return f"{observed} The bound allows for {' and for '.join(reasons)}." if reasons else observed


def _was_fitted_to_them(certificate: Certificate, claim: Claim) -> bool:
    is_lecture = claim.method in ("compression", "vc") or claim.n == certificate.data.rows_used
    return is_lecture or "bits" in claim.parameters


def _baseline(certificate: Certificate, own: Sequence[Claim]) -> Iterator[str]:
    if not (baseline := certificate.details.get("baseline")):
        return
    guess, error = listed([baseline["class"]]), percent(baseline["error"])
    scope = "the rows of a cluster, on average" if certificate.settings.get("cluster") else "all the rows"
    text = f"Always guessing {guess}, the commonest class, is wrong on {error} of {scope}."
    if any(claim.metric == ERROR.name and claim.upper >= baseline["error"] for claim in own):
        text += " The bound does not show that any model beats that."
    yield text


def _cells(certificate: Certificate) -> Counter[tuple[str, str]]:
    return Counter({(label, guess): count for label, guess, count in certificate.details.get("confusion", ())})


def _confusion(certificate: Certificate) -> Iterator[Block]:
    cells = _cells(certificate)
    classes = list(dict.fromkeys(name for side in zip(*cells, strict=True) for name in side))
    if 0 < len(classes) <= _MOST_CLASSES:
        heads = [f"predicted {name}" for name in classes] if len(classes) <= 3 else classes
        rows = [(label, *(f"{cells[label, guess]:,}" for guess in classes)) for label in classes]
        corner = "scored rows" if len(classes) <= 3 else "label \\ predicted"
        yield Grid([corner, *heads], rows, is_matrix=len(classes) > 3)
    elif mistakes := [(*pair, f"{count:,}") for pair, count in cells.most_common() if pair[0] != pair[1]]:
        yield "Its commonest mistakes on the scored rows:"
        yield Grid(["label", "predicted", "rows"], mistakes[:_MOST_CLASSES], text_columns=2)


def _comparison(certificate: Certificate) -> Iterator[Block]:
    """A picture for each metric, and a table if there are several models."""
    requirements = requirements_of(certificate)
    for metric in dict.fromkeys(claim.metric for claim in certificate.claims):
        claims = [claim for claim in certificate.claims if claim.metric == metric]
        yield bounds_picture(claims, [_name(claim) for claim in claims], requirements)
        if len(claims) > 1:
            yield _grid(certificate, claims)


def _grid(certificate: Certificate, claims: Sequence[Claim]) -> Grid:
    first = claims[0]
    is_error = first.metric == ERROR.name
    columns = {"model": [_name(claim) for claim in claims]}
    if first.count is not None:
        columns["mistakes" if is_error else "count"] = [f"{claim.count:,}" for claim in claims]
    columns["clusters" if _is_about_clusters(first) else "out of"] = [f"{claim.n:,}" for claim in claims]
    columns["observed" if is_error else METRICS[first.metric].words] = [
        amount(claim, claim.estimate) for claim in claims
    ]
    if first.side == "upper":
        columns["at most"] = [amount(claim, claim.upper, "up") for claim in claims]
    else:
        columns["at least"] = [amount(claim, claim.lower, "down") for claim in claims]
    rows = list(zip(*columns.values(), strict=True))
    if is_error and (baseline := certificate.details.get("baseline")):
        cells = {"model": f"always guess {baseline['class']}", "observed": percent(baseline["error"])}
        rows.append(tuple(cells.get(heading, "") for heading in columns))
    return Grid(list(columns), rows)


def _rule(certificate: Certificate) -> Iterator[Block]:
    readable = [claim for claim in certificate.claims if claim.model in certificate.details.get("readable", ())]
    if not readable:
        return
    best = readable[0]
    if best is certificate.claims[0]:
        yield f"The {_name(best)}:"
    else:
        yield f"The best readable model is this {_name(best)}, wrong on {bound_in_words(best)}:"
    yield Listing(certificate.details["rule"])


def _origin(certificate: Certificate) -> Iterator[str]:
    settings, date = certificate.settings, certificate.details.get("date")
    if "seed" not in settings:
        return
    target = f"predicts the column {listed([settings['label']])}, and " if "label" in settings else ""
    when = "" if date is None else f" on {date}"
    text = f"The model {target}was learned{when} with the seed {settings['seed']}"
    if certificate.version is not None and not settings.get("seed_given"):
        text += ", which was drawn at random. Give that seed to repeat the run"
    yield f"{text}."
