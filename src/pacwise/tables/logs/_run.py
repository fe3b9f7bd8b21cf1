"""What the readers of all tools produce."""

import contextlib
import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pacwise._errors import InputError
from pacwise._printing import counted, listed, percent
from pacwise.tables._facts import Sign
from pacwise.tables.files._sources import Source
from pacwise.tables.formats._json import as_cell, parse_document

_LONGEST_VALUE = 200  # characters of metadata that are kept


@dataclass(slots=True)
class Answer:
    """One model's scores on one question: one for each repeat, and None where a repeat went unscored."""

    repeats: list[float | None] = field(default_factory=list)
    reduced: float | None = None  # where the tool joins the repeats otherwise than by their mean
    failed: int = 0  # repeats that did not run, although the tool gives them a score

    def scores(self, higher_is_better: bool) -> list[float]:
        """A repeat with no score gets the worst. Leaving it out would flatter a model that fails on hard questions."""
        return [float(not higher_is_better) if score is None else score for score in self.repeats]

    def score(self, higher_is_better: bool = True) -> float:
        if self.reduced is None:
            return mean(self.scores(higher_is_better))
        return self.reduced if higher_is_better or None not in self.repeats else 1.0


@dataclass
class Measure:
    """`answers` lacks the questions that the measure does not apply to. For the rest, see `Score`."""

    answers: dict[str, Answer]
    binary: bool = False
    higher_is_better: bool | None = True
    on_request: bool = False

    def estimate(self) -> float:
        return mean([answer.score(self.higher_is_better is not False) for answer in self.answers.values()])

    def is_in_range(self) -> bool:
        given = [score for answer in self.answers.values() for score in answer.repeats if score is not None]
        return bool(given) and all(0 <= score <= 1 for score in given)

    def unscored(self) -> int:
        answers = (answer for answer in self.answers.values() if answer.repeats)
        return round(sum((answer.repeats.count(None) + answer.failed) / len(answer.repeats) for answer in answers))

    def has_repeats(self) -> bool:
        return any(len(answer.repeats) > 1 for answer in self.answers.values())


@dataclass
class Run:
    """One model's scores on one task."""

    source: Source
    model: str
    task: str | None = None
    started: str | None = None  # where the tool writes a file for each task of one run, what those files share
    questions: dict[str, str | None] = field(default_factory=dict)  # each id, with a digest of its text if there is one
    measures: dict[str, Measure] = field(default_factory=dict)
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)  # by name, then by id
    varying: set[str] = field(default_factory=set)  # metadata that differs between the repeats of a question
    clusters: list[str] = field(default_factory=list)  # metadata by which the log says its questions belong together
    notes: list[str] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    _unsuited: list[str] = field(default_factory=list)

    def add(self, name: str, measure: Measure) -> None:
        """Keep a measure whose scores lie in [0, 1]."""
        if not measure.is_in_range():
            if not measure.on_request:
                self.leave_out(name)
            return
        self.measures[name] = measure
        unscored = sum(answer.repeats.count(None) for answer in measure.answers.values())
        if unscored and not measure.on_request:
            self.note(f"{counted(unscored, 'sample')} had no {name!r} score, and counted as wrong.")

    def leave_out(self, name: str) -> None:
        self._unsuited.append(name)

    def finished(self) -> "Run":
        """Say which measures cannot be certified, and stop if that is all of them."""
        reason = "not a score between 0 and 1 for each question"
        if not self.measures:
            cause = f"what it measures ({listed(self._unsuited)}) is {reason}" if self._unsuited else "it has no scores"
            raise InputError(f"Cannot use {self.source.name}: {cause}. Score the run with a measure such as accuracy.")
        if self._unsuited:
            self.notes.append(f"Left out {listed(self._unsuited)} of {self.source.name}: {reason}.")
        return self

    def note(self, text: str) -> None:
        self.notes.append(f"{self.source.name}: {text}")

    def check_total(self, tool: str, name: str, reported: Any) -> None:
        """Say so where the estimate is not the tool's own total."""
        if name in self.measures and isinstance(reported, float):
            ours = self.measures[name].estimate()
            if 1e-9 < abs(reported - ours) < 2:
                self.notes.append(
                    f"{tool} reported {percent(reported)} for {name!r} in {self.source.name}; "
                    f"counting every sample gives {percent(ours)}."
                )

    def describe(self, question: str, prefix: str, about: Any) -> None:
        """Keep a question's metadata, under dotted names."""
        if isinstance(about, Mapping):
            for key, inner in about.items():
                self.describe(question, f"{prefix}.{as_cell(key)}", inner)
        elif text := _shortened(about):
            known = self.metadata.setdefault(prefix, {}).setdefault(question, text)
            if known != text:
                self.varying.add(prefix)


def _shortened(value: Any) -> str:
    """A long text, such as a passage to cluster by, need only be told from others."""
    text = as_cell(value) if isinstance(value, str | int | float | list) and _is_flat(value) else ""
    return text if len(text) <= _LONGEST_VALUE else f"{text[:40]}... {digest(text)[:16]}"


def _is_flat(value: Any) -> bool:
    return not isinstance(value, list) or all(isinstance(inner, str | int | float) for inner in value)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def as_score(value: Any) -> float | None:
    """None for null and NaN, which mean unscored. What is no number lies out of every range."""
    if value is None or value != value:
        return None
    return float(value) if isinstance(value, int | float) else math.inf


def totals_beside(path: Path) -> dict[str, Any]:
    """The file of totals that a tool writes beside its samples, if it is there."""
    if not path.is_file():
        return {}
    document = parse_document(Source(str(path)).text().whole(), path.name)
    return document if isinstance(document, dict) else {}


@contextlib.contextmanager
def expected_shape(source: Source, tool: str) -> Iterator[None]:
    """Report a field that is absent or of the wrong type, wherever in a log it is."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        cause = f"it lacks {str(error)[:60]}" if isinstance(error, KeyError) else "a field has an unexpected value"
        raise InputError(f"{source.name} looks like {tool}, but {cause}. Give it as the tool wrote it.") from error


def mean(scores: list[float]) -> float:
    return math.fsum(scores) / len(scores)
