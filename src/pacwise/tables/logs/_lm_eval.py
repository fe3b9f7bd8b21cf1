"""Sample files of lm-evaluation-harness, written with --log_samples: one line for each question and filter.

The results_*.json beside the samples gives each metric's direction and total, and the number of questions. A metric
does not apply to a question that does not list it. Nor does one that is -1, if it is one of RULER's context lengths or
the run's total shows that the harness left it out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from pacwise._printing import counted
from pacwise.tables._facts import Sign
from pacwise.tables.files._sources import Source
from pacwise.tables.formats._json import as_cell
from pacwise.tables.logs._measures import is_kind_of_error, is_mean_of_scores, usual_direction
from pacwise.tables.logs._run import Answer, Measure, Run, as_score, expected_shape, totals_beside

_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl(\.gz|\.zst)?")
_FIELDS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
_TOXICITY = "perspective_api_toxicity_score"  # its task calls the flag for a toxic answer 'score'
_NOT_APPLICABLE = -1

Answers = dict[str, Answer]


def is_sample(record: dict[str, Any]) -> bool:
    has_responses = any(key in record for key in ("filtered_resps", "resps", "doc_hash"))
    return "doc_id" in record and (has_responses or isinstance(record.get("metrics"), list))


def is_summary(document: Any) -> bool:
    return isinstance(document, dict) and {"results", "configs", "versions"} <= document.keys()


def read_samples(source: Source, records: Iterable[dict[str, Any]]) -> Run:
    run = _named_run(source)
    found: dict[tuple[str, str], Answers] = defaultdict(lambda: defaultdict(Answer))  # by metric and filter
    seen: Counter[str] = Counter()
    with expected_shape(source, "a sample file of lm-evaluation-harness"):
        for record in records:
            digest = as_cell(record.get("doc_hash"))
            run.questions[question := f"{as_cell(record['doc_id'])} {digest}"] = digest
            seen[question] += 1
            run.describe(question, "doc", record.get("doc"))
            run.describe(question, "target", record.get("target"))
            # Older releases name neither filters nor metrics, and write the questions once for each filter.
            filter_name = as_cell(record.get("filter", "none" if seen[question] == 1 else f"filter {seen[question]}"))
            metrics = record.get("metrics") or [key for key in record if key not in _FIELDS and key[-5:] != "_hash"]
            for metric in metrics:
                found[as_cell(metric), filter_name][question].repeats.append(as_score(record.get(metric)))
        _name_questions(run, found)
        totals = totals_beside(source.path.with_name(f"results_{run.started}.json"))
        _add_measures(run, found, totals)
        _check_count(run, totals)
    return run.finished()


def _named_run(source: Source) -> Run:
    """The harness names the file after the task and its folder after the model.

    Only the name as given is used, since that is what a certificate records.
    """
    path = PurePath(source.name)
    stem = re.sub(r"\.jsonl?(\.gz|\.zst)?$", "", path.name)
    if named := _FILE_NAME.fullmatch(path.name):
        return Run(source, path.parent.name.strip(".") or stem, task=named[1], started=named[2])
    return Run(source, stem)


def _name_questions(run: Run, found: dict[tuple[str, str], Answers]) -> None:
    """Each task counts its questions from 0, so only in files that were put together does an id need its digest."""
    numbers = {question: question.rpartition(" ")[0] for question in run.questions}
    uses = Counter(numbers.values())
    names = {question: question if uses[number] > 1 else number for question, number in numbers.items()}
    run.questions = {names[question]: digest for question, digest in run.questions.items()}
    for name, values in run.metadata.items():
        run.metadata[name] = {names[question]: text for question, text in values.items()}
    for key, answers in found.items():
        found[key] = {names[question]: answer for question, answer in answers.items()}
    if len(uses) < len(names):
        run.notes.append(f"{run.source.name} has different questions under one id, as several tasks do. Each counts.")


def _add_measures(run: Run, found: dict[tuple[str, str], Answers], totals: dict[str, Any]) -> None:
    metrics, filters = {metric for metric, _ in found}, {filter_name for _, filter_name in found}
    declared = dict.fromkeys([_TOXICITY, "score"], False) if _TOXICITY in metrics else {}
    declared |= {name: way for name, way in _of_task(totals, "higher_is_better", run).items() if way is not None}
    for (metric, filter_name), answers in found.items():
        name = f"{metric},{filter_name}" if len(filters) > 1 else metric
        if not is_mean_of_scores(metric) or (is_kind_of_error(metric) and metric not in declared):
            run.leave_out(name)
            continue
        measure = Measure(dict(answers), higher_is_better=declared.get(metric, usual_direction(metric)))
        reported = _of_task(totals, "results", run).get(f"{metric},{filter_name}")
        measure = _where_it_applies(measure, metric, reported)
        if not measure.answers:
            continue
        run.add(name, measure)
        run.check_total("The harness", name, reported)
        if name in run.measures and (others := len(run.questions) - len(measure.answers)):
            run.note(f"{name!r} does not apply to {counted(others, 'question')}, which the harness leaves out too.")
        if measure.has_repeats():
            run.notes.append(f"{run.source.name} repeats questions; each counts once, with its mean score.")


def _where_it_applies(measure: Measure, metric: str, reported: Any) -> Measure:
    """RULER has a metric for each context length, with -1 at the other lengths. Elsewhere -1 could be a failure."""
    rest = {
        question: answer for question, answer in measure.answers.items() if set(answer.repeats) != {_NOT_APPLICABLE}
    }
    if metric.isdigit():
        is_ruler = int(metric) >= 1024 and measure.higher_is_better is None
        return Measure(rest, higher_is_better=True if is_ruler else measure.higher_is_better)
    without = Measure(rest, higher_is_better=measure.higher_is_better)
    is_confirmed = isinstance(reported, float) and without.is_in_range() and abs(without.estimate() - reported) < 1e-9
    return without if is_confirmed else measure


def _check_count(run: Run, totals: dict[str, Any]) -> None:
    if len(run.questions) < (scored := _of_task(totals, "n-samples", run).get("effective", 0)):
        text = f"{run.source.name} holds {len(run.questions):,} of the {scored:,} questions that its run scored."
        run.signs.append(Sign("random-sample", text, "Give the file as the harness wrote it."))


def _of_task(totals: dict[str, Any], part: str, run: Run) -> dict[str, Any]:
    return dict((totals.get(part) or {}).get(run.task) or {})
