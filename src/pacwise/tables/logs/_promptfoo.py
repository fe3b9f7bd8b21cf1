"""Results of promptfoo, written with --output: one entry for each test, provider and prompt.

Entries with the same variables, assertions, description and given output are repeats of one question. The CSV shows
only the variables and the description.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.tables._facts import Sign
from pacwise.tables.files._sources import Source
from pacwise.tables.formats._json import as_cell
from pacwise.tables.logs._promptfoo_suite import REDACTED, Settings, questions_in_suite
from pacwise.tables.logs._run import Answer, Measure, Run, as_score, digest, expected_shape

PROVIDER_ERROR = 2
_ADDED_WHILE_RUNNING = ("__", "_conversation", "sessionId")
_ROW_NUMBER = re.compile(r"^Row\s#(\d{1,9})")  # how promptfoo describes a test that it read from a sheet
_NO_ASSERTIONS = "No assertions"


@dataclass(slots=True)
class _Entry:
    """One result. Each repeat of a test has a `test` number of its own."""

    test: int
    success: float
    failed: bool  # the provider gave no answer
    is_unchecked: bool  # promptfoo passes a test that has no assertion
    named: dict[str, float | None]
    about: dict[str, Any]
    digest: str | None
    is_redacted: bool
    repeat: int | None  # where the test sets its own


def is_result(record: Any) -> bool:
    return isinstance(record, dict) and {"testIdx", "promptIdx", "success"} <= record.keys()


def results_in(document: Any) -> list[Any] | None:
    for _ in range(2):
        document = document.get("results") if isinstance(document, dict) else document
    return document if isinstance(document, list) and document and is_result(document[0]) else None


def read_results(source: Source, results: Iterable[dict[str, Any]], document: Any = None) -> list[Run]:
    """A run for each pair of provider and prompt. Only a whole `document` has the run's settings."""
    columns: dict[tuple[int, str], dict[int, _Entry]] = defaultdict(dict)
    with expected_shape(source, "results of promptfoo"):
        for result in results:
            provider, entry = as_cell(result["provider"].get("label") or result["provider"]["id"]), _entry(result)
            if columns[int(result["promptIdx"]), provider].setdefault(entry.test, entry) is not entry:
                raise shared_id(source, provider)
        entries = [entry for column in columns.values() for entry in column.values()]
        settings = Settings(document if isinstance(document, dict) else {})
        questions = _questions(source, entries, settings)
        prompts = Counter(provider for _, provider in columns)
        runs = [
            _run(source, provider if prompts[provider] == 1 else f"{provider} (prompt {prompt})", column, questions)
            for (prompt, provider), column in sorted(columns.items())
        ]
        _check_all_tests_ran(runs[0], questions, settings, entries)
    return runs


def _check_all_tests_ran(run: Run, questions: dict[int, str], settings: Settings, entries: list[_Entry]) -> None:
    ran, distinct, planned = len(questions), len(set(questions.values())), settings.planned()
    in_suite = questions_in_suite(run.source, settings, [entry.about["vars"] for entry in entries])
    descriptions = (entry.about["description"] or entry.about["vars"].get("Description") for entry in entries)
    rows = {int(found[1]) for text in descriptions if (found := _ROW_NUMBER.search(as_cell(text)))}
    if ran < planned:
        gap = f"{ran:,} of the {planned:,} test runs in its configuration"
    elif len(rows) < max(rows, default=0):
        gap = f"{len(rows):,} of the first {max(rows):,} rows of its sheet of tests"
    elif distinct < (in_suite or 0):
        gap = f"{distinct:,} of the {in_suite:,} tests that its suite now has"
    else:
        if settings.names_files and in_suite != distinct:
            run.notes.append(
                f"Took {run.source.name} for a run of all the tests. To have that checked, keep it with the YAML, "
                "JSON or CSV files of its tests."
            )
        return
    text = f"{run.source.name} holds {gap}, as after --filter-failing or an interruption."
    run.signs.append(Sign("random-sample", text, "Give a run of all the tests."))


def shared_id(source: Source, provider: str) -> InputError:
    return InputError(
        f"In {source.name}, two providers or two runs share the name {listed([provider])}, and their results cannot be "
        "told apart. Give each provider its own label and each run its own file."
    )


def _entry(result: dict[str, Any]) -> _Entry:
    case, failed = result.get("testCase") or {}, result.get("failureReason") == PROVIDER_ERROR
    given = case.get("vars") or result.get("vars") or {}
    variables = {key: value for key, value in given.items() if not key.startswith(_ADDED_WHILE_RUNNING)}
    content = [variables, case.get("assert"), case.get("description"), case.get("providerOutput")]
    says_what_it_asks = any(content)
    if not variables:  # they can be stripped from the output, and then only the prompt shows them
        content.append((result.get("prompt") or {}).get("raw"))
    text = json.dumps(content, sort_keys=True)
    return _Entry(
        test=int(result["testIdx"]),
        success=0.0 if failed else {True: 1.0, False: 0.0, None: 0.0}[result["success"]],
        failed=failed,
        is_unchecked=(result.get("gradingResult") or {}).get("reason") == _NO_ASSERTIONS,
        named={as_cell(name): as_score(score) for name, score in (result.get("namedScores") or {}).items()},
        about={"vars": variables, "metadata": case.get("metadata"), "description": case.get("description")},
        digest=digest(text)[:16] if says_what_it_asks else None,
        is_redacted=REDACTED in json.dumps(variables or content[-1]),
        repeat=(case.get("options") or {}).get("repeat"),
    )


def _questions(source: Source, entries: list[_Entry], settings: Settings) -> dict[int, str]:
    """The question behind each test number: what it asks, under every provider and prompt."""
    tests: dict[int, _Entry] = {}
    for entry in sorted(entries, key=lambda entry: (entry.test, not entry.digest, entry.failed, entry.digest or "")):
        tests.setdefault(entry.test, entry)  # one that ran to its end, if there is one
    questions = {test: entry.digest or str(test) for test, entry in tests.items()}
    seen: Counter[str] = Counter()
    for test, entry in tests.items():
        # Redacted tests look alike. But the repeats of one follow each other, so it is enough to know how many.
        if entry.is_redacted and entry.digest:
            earlier, repeat = seen[entry.digest], entry.repeat or settings.repeat
            if earlier and (repeat is None or (repeat > 1 and settings.interleaves_repeats)):
                raise InputError(
                    f"promptfoo redacted the variables in {source.name}, so its tests cannot be told from repeats. "
                    "Give each test a description, or give the .json output of a run without --repeat."
                )
            questions[test] += f" {earlier // (repeat or 1)}"
            seen[entry.digest] += 1
    return questions


def _run(source: Source, model: str, entries: dict[int, _Entry], questions: dict[int, str]) -> Run:
    run, success = Run(source, model), Measure(defaultdict(Answer))
    names = (name for entry in entries.values() for name in entry.named if name != "success")
    named = {name: Measure(defaultdict(Answer), on_request=True) for name in names}
    for entry in entries.values():
        run.questions[question := questions[entry.test]] = None
        success.answers[question].repeats.append(entry.success)
        success.answers[question].failed += entry.failed
        for name, measure in named.items():
            # A test that lacks an assertion is not asked it. One whose provider failed has no scores, and fails all.
            if name in entry.named or entry.failed:
                measure.answers[question].repeats.append(None if entry.failed else entry.named.get(name))
        for prefix, about in entry.about.items():
            run.describe(question, prefix, about)
    success.binary = not success.has_repeats()
    for name, measure in {"success": success, **named}.items():
        run.add(name, measure)
    if errors := sum(entry.failed for entry in entries.values()):
        run.note(
            f"{model} had {counted(errors, 'provider error')}. These are not wrong answers, but they count as failures."
        )
    if unchecked := sum(entry.is_unchecked for entry in entries.values()):
        text = f"{unchecked:,} of the {len(entries):,} results of {model} passed only for having no assertion."
        run.signs.append(Sign("true-labels", text, "Give every test an assertion."))
    if success.has_repeats():
        run.notes.append(
            f"{source.name} repeats tests: {len(entries):,} results are of {counted(len(run.questions), 'question')}. "
            "Each counts once, with its mean score."
        )
    if len({len(answer.repeats) for answer in success.answers.values()}) > 1:
        run.note("some tests are repeated more than others, so the pass rate can differ from promptfoo's.")
    return run
