"""How wrong can a classifier really be? From counts, from vectors or from a table."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._keywords import spelled_out
from pacwise._printing import counted, listed
from pacwise.certificate import Certificate, Data, Settings
from pacwise.designs import Clusters, Counts, Independent, design_of
from pacwise.evaluation._certify._assembly import assemble
from pacwise.evaluation._certify._drawing import at_prevalence, pool_of_vectors, read_rows
from pacwise.evaluation._certify._fit import refuse_unfit
from pacwise.evaluation._certify._options import Asking, TableOptions, VectorOptions
from pacwise.evaluation._certify._per_class import with_class_rates
from pacwise.evaluation._certify._questions import Sample
from pacwise.evaluation._certify._request import Request
from pacwise.evaluation._losses import refuse_percent_of_reward
from pacwise.metrics import ERROR, REWARD, Mean

if TYPE_CHECKING:
    from pacwise.observations import Predictions


@spelled_out
def certify_counts(errors: int, n: int, **options: Unpack[Asking]) -> Certificate:
    """Certify a model that made `errors` mistakes on `n` examples.

    >>> round(certify_counts(3, 1000).claims[0].upper, 6)
    0.007735
    """
    errors, n = _checks.whole("errors", errors), _checks.whole("n", n, least=1)
    if errors > n:
        raise InputError(f"There cannot be more errors ({errors:,}) than examples (n = {n:,}). Are the two swapped?")
    request = Request.checked(options).about(ERROR, Settings())
    for metric in request.metrics:
        if not isinstance(metric.form, Mean) or metric == REWARD:
            raise InputError(
                f"Counts of mistakes give error and accuracy, not {metric.words}. Give the labels and predictions, or "
                "count only the rows that it is a share of and ask for their error or accuracy."
            )
    sample = Sample(
        design=design_of(request.settings, n),
        evidence={metric: {"model": {None: Counts(n, errors)}} for metric in request.metrics},
        groupings={},
        tried=1,
    )
    return assemble(request, sample, data=Data(rows_read=n, rows_used=n))


@spelled_out
def certify(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    score: Any = None,
    correct: Any = None,
    loss: Any = None,
    reward: Any = None,
    by: Any = None,
    cluster: Any = None,
    judge: Any = None,
    strata: Any = None,
    weight: Any = None,
    pool: Any = None,
    progress: bool = False,
    **options: Unpack[VectorOptions],
) -> Certificate:
    """Certify from vectors: lists, NumPy arrays, or pandas or Polars series, paired by position.

    Give `y_true` with `y_pred` or `score`, or right/wrong marks as `correct`, losses as `loss` or ratings as `reward`.
    Each but the first is one vector, or a mapping or frame with one for each model. `by`, `cluster`, `judge`, `strata`
    and `weight` are vectors too; beside a judge, None or NaN is a row that was not labelled. `pool` is the judge's
    marks, or the strata, of all the rows that the labelled ones were drawn from. For strata that are the
    predictions, give `y_pred` itself.

    >>> certificate = certify(["cat", "dog"] * 50, {"new": ["cat", "dog"] * 50, "old": ["cat", "cat"] * 50})
    >>> certificate.selected, round(certificate.claims[0].upper, 4)
    ('new', 0.0362)
    """
    from pacwise.observations import models_of, refuse_label_among, side_by_side

    kinds = {"prediction": y_pred, "score": score, "correct": correct, "loss": loss, "reward": reward}
    given = [kind for kind, vectors in kinds.items() if vectors is not None]
    if len(given) != 1 or (y_true is None) != (y_pred is None and score is None):
        raise InputError(
            "Give y_true with y_pred or score=, or else correct=, loss= or reward=. For a file, use certify_table."
        )
    vectors = kinds[given[0]]
    models, is_frame = models_of(vectors, "y_pred" if y_pred is not None else given[0]), hasattr(vectors, "columns")
    if is_frame and y_true is not None:
        refuse_label_among(models, y_true)
    columns, names = side_by_side(
        models, label=y_true, by=by, cluster=cluster, judge=judge, strata=strata, weight=weight
    )
    if strata is not None and strata is y_pred:
        del columns[names["strata"]]
        names["strata"] = next(iter(models))
    chosen: Any = {given[0]: list(models), **names, **options}
    if pool is not None:
        chosen["pool"] = pool_of_vectors(pool, names.get("judge") or names.get("strata"))
        if judge is not None and y_true is not None and chosen["pool"] is not pool:
            raise InputError(
                "A stand-in label is held against the prediction, so the pool needs both. Give "
                f"pool={{{names['judge']!r}: ..., {next(iter(models))!r}: ...}}."
            )
    # A frame is given whole, with whatever other columns it has.
    return _certify_rows(columns, chosen, progress, models_are_guess=is_frame and len(models) > 1 and score is None)


@spelled_out
def certify_table(source: Any, *, progress: bool = False, **options: Unpack[TableOptions]) -> Certificate:
    """Certify the models in a table. All the bounds hold at once, so the best model may be picked by them.

    Args:
        source: A path, pattern or folder, or a list of them; a pandas, Polars or PyArrow frame; or a lazy Polars
            frame, DuckDB relation or Spark DataFrame, which is counted inside its engine. Columns that are not named
            are looked for.
        progress: Show a progress bar in a terminal.
    """
    return _certify_rows(source, options, progress)


def _certify_rows(source: Any, options: TableOptions, progress: bool, models_are_guess: bool = False) -> Certificate:
    from pacwise.evaluation._certify._findings import with_findings
    from pacwise.observations import whole_scores_as_marks, with_repeats_of_tests

    request = Request.checked(options)
    found = read_rows(source, _seeking_scores(request, options), request.settings, progress)
    if models_are_guess:
        found = replace(found, models_are_guess=True)
    if options.get("per_class"):
        request = replace(request, metrics=with_class_rates(request.metrics or (ERROR,), options))
        found = replace(found, given=replace(found.given, per_class=True))
    found = at_prevalence(_with_classes(found, request, options))
    if request.settings.population is None and all(isinstance(metric.form, Mean) for metric in request.metrics):
        found = with_repeats_of_tests(found)
    request = request.about(found.usual_metric, found.settings)
    refuse_unfit(request, found)
    refuse_percent_of_reward(options.get("require"), found)
    design = design_of(request.settings, found.data.rows_used)
    if isinstance(design, Independent) and not request.settings.is_textbook:
        found = whole_scores_as_marks(found)
    samples = found.samples
    if found.apart and not isinstance(design, Independent | Clusters):
        raise InputError(f"The models have different rows, and share no bound {design.words}. Give one at a time.")
    sample = Sample(
        design=design,
        evidence={
            metric: {model: own for each in samples for model, own in design.evidence(each, metric).items()}
            for metric in request.metrics
        },
        groupings=found.groupings,
        tried=len(found.models) + len(found.set_aside),
        measures=found.measures,
        rows_by_model={model: int(each.rows["count"].sum()) for each in found.apart for model in each.models},
    )
    notes = [*found.notes, *_choice_note(request.settings, found)]
    return with_findings(assemble(request, sample, data=found.data, notes=notes), found)


def _seeking_scores(request: Request, options: TableOptions) -> TableOptions:
    """Scores that are needed and not named are to be looked for."""
    from pacwise.observations import RESULT_OPTIONS

    needs_scores = options.get("cutoff") is not None or any(metric.form.needs == "scores" for metric in request.metrics)
    if needs_scores and all(options.get(kind) is None for kind in RESULT_OPTIONS):
        return {**options, "score": []}
    return options


def _with_classes(found: "Predictions", request: Request, options: TableOptions) -> "Predictions":
    if found.kind == "score":
        return found  # reading them took both
    if options.get("classes") is not None:
        found = found.with_classes(options["classes"])
    needs_positive = any(metric.form.needs == "positive class" for metric in request.metrics)
    if (needs_positive and not options.get("per_class")) or found.given.prevalence is not None:
        return found if found.classes is None else found.with_positive(options.get("positive"))
    if options.get("positive") is not None:
        raise InputError("--positive is for precision, recall and the like. Ask for one with --metric.")
    return found


def _choice_note(settings: Settings, found: "Predictions") -> list[str]:
    if (settings.candidates, settings.bits, settings.vc_dim) != (None, None, None):
        return []
    if passed_over := found.passed_over:
        columns, models = passed_over
        return [
            f"--where leaves out other values of {listed(columns)}. If the choice was made by looking at these rows, "
            f"the bound needs --candidates {models * len(found.models)}."
        ]
    conditions = found.roles_for(found.models).conditions
    if not (others := [name for name in found.others if name not in conditions]):
        return []
    tried = len(found.models) + len(found.set_aside) + len(others)
    return [
        f"Left out {counted(len(others), 'column')} of the same kind ({listed(others, 3)}). If the choice "
        f"was made by looking at these rows, the bound needs --candidates {tried}."
    ]
