"""Runs of several models as one table, joined by question."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.tables._facts import Score, Sign
from pacwise.tables.files._sources import Source
from pacwise.tables.frames._frames import FrameTable
from pacwise.tables.logs._first_release import keep_shared_questions, read_as_then
from pacwise.tables.logs._run import Answer, Run
from pacwise.tables.logs._tasks import join_tasks

_MOST_NOTES = 20


class LogTable(FrameTable):
    """A row for each question that any model was given. Metadata becomes a column once it is named.

    A score's column gives an unscored repeat the worst score, taking higher for better unless the log says otherwise.

    Attributes:
        clusters: The metadata by which the logs say that their questions belong together.
    """

    def __init__(self, runs: Sequence[Run], counted_before: Collection[str] | None = None) -> None:
        """`counted_before` is for a certificate of the first release: the scores in which it counted mistakes."""
        sources = tuple(dict.fromkeys(run.source for run in runs))
        name = sources[0].name + (f" (with {counted(len(sources) - 1, 'more file')})" if len(sources) > 1 else "")
        self.is_read_as_released = counted_before is not None
        uneven = [] if self.is_read_as_released else list(_lacking_questions(runs))
        self._runs = runs = join_tasks(runs)
        _refuse_different_questions(runs)
        if counted_before is not None:
            self.lines_skipped = keep_shared_questions(runs)
        self._questions = list(dict.fromkeys(question for run in runs for question in run.questions))
        self._answers: dict[str, dict[str, Answer]] = {}
        self.scores = self._name_scores(name, counted_before)
        columns = [self._scored(column, score.higher_is_better is not False) for column, score in self.scores.items()]
        super().__init__(pl.DataFrame([pl.Series("id", self._questions, pl.String), *columns]), name)
        self.sources, self.signs = sources, [*uneven, *(sign for run in runs for sign in run.signs)]
        self._metadata = _short_names([name for run in runs for name in run.metadata], self.columns)
        self.clusters = tuple(dict.fromkeys(name for run in runs for name in run.clusters))
        notes = list(dict.fromkeys(note for run in runs for note in run.notes))
        if (more := len(notes) - _MOST_NOTES) > 0:
            notes[_MOST_NOTES:] = [f"{counted(more, 'more such note')} on the files are not shown."]
        self.notes = notes

    def _name_scores(self, where: str, counted_before: Collection[str] | None) -> dict[str, Score]:
        main = {name for run in self._runs for name, measure in run.measures.items() if not measure.on_request}
        scores = {}
        for run, model in zip(self._runs, _model_names(self._runs), strict=True):
            for name, measure in run.measures.items():
                column = f"{model}/{name}" if len(main) > 1 or measure.on_request or model == "id" else model
                if column in scores:
                    raise InputError(f"Two models in {where} are both called {column!r}. Rename one.")
                if counted_before is not None:
                    read_as_then(run, column, measure, right_or_wrong=column in counted_before)
                scores[column] = Score(
                    model, name, measure.binary, measure.higher_is_better, measure.on_request, measure.unscored()
                )
                self._answers[column] = dict(measure.answers)
        return scores

    def orient(self, column: str, higher_is_better: bool, *, complement: bool) -> None:
        """Settle which way a score points. With `complement`, its column holds 1 minus the score."""
        scores = self._scored(column, higher_is_better)
        self._frame, self._head = self._frame.with_columns((1 - scores if complement else scores).alias(column)), None

    def _scored(self, column: str, higher_is_better: bool) -> pl.Series:
        answers = map(self._answers[column].get, self._questions)
        return pl.Series(column, [answer and answer.score(higher_is_better) for answer in answers], pl.Float64)

    def repeats(self, column: str, higher_is_better: bool) -> pl.Series | None:
        """Each question's list of scores; None if the tool joins them otherwise than by their mean."""
        if any(answer.reduced is not None for answer in self._answers[column].values()):
            return None
        answers = map(self._answers[column].get, self._questions)
        lists = [answer and answer.scores(higher_is_better) for answer in answers]
        return pl.Series(column, lists, pl.List(pl.Float64))

    def field_names(self) -> Sequence[str]:
        return [name for name in self._metadata if name not in self.columns]

    def _add_field(self, name: str) -> None:
        full, values = self._metadata[name], dict[str, str]()
        for run in self._runs:
            own = run.metadata.get(full, {})
            if full in run.varying or any(values.setdefault(key, text) != text for key, text in own.items()):
                raise InputError(
                    f"{listed([name])} differs between the repeats or the models of one question in {self.name}, so "
                    "it describes the answers. Name something that describes the questions."
                )
        if full in self.clusters:  # a task that declares no clusters has independent questions
            values = {question: values.get(question, f"question {question}") for question in self._questions}
        self._frame = self._frame.with_columns(pl.Series(name, list(map(values.get, self._questions)), pl.String))
        self.columns, self._head = (*self.columns, name), None


def _short_names(names: Sequence[str], taken: Sequence[str]) -> dict[str, str]:
    """The full name behind each name: 'topic' stands for 'metadata.topic', if for nothing else."""
    full = {name: name for name in names}
    short = {name: name.partition(".")[2] for name in full}
    uses = Counter([*short.values(), *full, *taken])
    return {text: name for name, text in short.items() if text and uses[text] == 1} | full


def _lacking_questions(runs: Sequence[Run]) -> Iterator[Sign]:
    """Within one file, which model gets which question is a setting. Between files of one task, nothing explains it."""
    of_file: dict[tuple[Source, str | None], set[str]] = defaultdict(set)
    of_task: dict[str | None, set[str]] = defaultdict(set)
    for run in runs:
        of_file[run.source, run.task] |= run.questions.keys()
        of_task[run.task] |= run.questions.keys()
    for (source, task), questions in of_file.items():
        if lacking := sorted(of_task[task] - questions):
            yield Sign(
                "random-sample",
                f"The ids do not line up: {source.name} lacks {counted(len(lacking), 'question')} that another run "
                f"has ({listed(lacking, 3)}). The rest are a fair sample only if results played no part in that.",
                "Give runs of the same questions.",
            )


def _refuse_different_questions(runs: Sequence[Run]) -> None:
    seen: dict[str, tuple[object, Run]] = {}
    for run in runs:
        for question, digest in run.questions.items():
            if digest and (first := seen.setdefault(question, (digest, run)))[0] != digest:
                raise InputError(
                    f"Question {listed([question])} is not the same in {first[1].source.name} and {run.source.name}, "
                    "so they cannot be joined by id. Give runs of the same questions in the same order."
                )


def _model_names(runs: Sequence[Run]) -> list[str]:
    """The models' own names, with the file's name or else its path where two runs share one."""
    names = [run.model or "model" for run in runs]
    for longer in (
        [f"{run.model} ({run.source.name.rpartition('/')[2]})" for run in runs],
        [run.source.name if run.model in run.source.name else f"{run.model} ({run.source.name})" for run in runs],
    ):
        counts = Counter(names)
        names = [name if counts[name] == 1 else other for name, other in zip(names, longer, strict=True)]
    return names
