"""What comparing two models and ranking many have in common: choosing the columns, and reading their rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pacwise import _checks
from pacwise._budget import Budget
from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.certificate import Certificate, Kind, Settings, Side
from pacwise.designs import Design, Differences, Evidence, PairedCounts, assumptions_of, design_of
from pacwise.evaluation._compare._fit import fitted
from pacwise.evaluation._compare._handicaps import with_handicaps
from pacwise.evaluation._compare._measures import Measure, measure_of
from pacwise.evaluation._compare._options import CompareOptions
from pacwise.evaluation._compare._request import Request
from pacwise.evaluation._compare._tally import Tally
from pacwise.evaluation._losses import refuse_percent_of_reward
from pacwise.methods import Question
from pacwise.metrics import DIFFERENCES, ERROR, ERROR_DIFFERENCE, METRICS, REWARD, Metric, subject_of
from pacwise.observations import (
    Predictions,
    RowOutcomes,
    doubted_if_all_differ,
    names_a_model,
    read_rivals,
    rivals_in_logs,
    row_outcomes,
    settled_doubts,
)
from pacwise.tables import words


@dataclass(frozen=True)
class Contest:
    """The models to be compared, among the columns that were read, and how many were tried in all."""

    request: Request
    predictions: Predictions
    models: tuple[str, ...]
    candidates: int
    notes: tuple[str, ...]

    @cached_property
    def usual_measure(self) -> Measure:
        return self._measure(REWARD if self.predictions.kind == "reward" else ERROR)

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """By the name of the difference that is claimed."""
        asked = {metric.name: self._measure(subject_of(metric)) for metric in self.request.metrics}
        return asked or {DIFFERENCES[self.usual_measure.metric.name].name: self.usual_measure}

    def _measure(self, metric: Metric) -> Measure:
        # Whether every observation is right or wrong follows from the options, never from the values.
        found = self.predictions
        is_binary = dict(zip(found.models, found.binary, strict=True))
        binary = not found.cluster and all(is_binary[model] for model in self.models)
        return measure_of(metric, found.loss_range, self.request.beta, binary=binary)

    @property
    def observations(self) -> int:
        found = self.predictions
        return found.rows["cluster"].n_unique() if found.cluster else found.data.rows_used

    def rows(self) -> Iterator[RowOutcomes]:
        return row_outcomes(self.predictions, self.models)

    def count(self, *tallies: Tally) -> None:
        """Fill the tallies in one pass over the rows."""
        for rows in self.rows():
            for tally in tallies:
                tally.add(rows)

    def observed(self, usual: Tally, order: Sequence[int] = (0, 1)) -> dict[str, Any]:
        """Each model's observed error, mean loss or mean reward, for a certificate's details."""
        key, values = "rewards" if usual.measure.metric == REWARD else "errors", usual.values()
        return {key: {self.models[place]: values[place] for place in order}}

    def question(self, metric: str, pair: Evidence, side: Side, budget: Budget, group: str | None = None) -> Question:
        assert isinstance(pair, Differences | PairedCounts)
        return Question(
            model=f"{pair.a} - {pair.b}",
            group=group,
            metric=METRICS[metric],
            side=side,
            evidence=pair,
            design=self.design,
            settings=self.settings,
            budget=budget,
        )

    @cached_property
    def design(self) -> Design:
        return design_of(self.settings, self.predictions.data.rows_used)

    @cached_property
    def settings(self) -> Settings:
        return replace(
            self.predictions.settings,
            models=list(self.models),
            candidates=self.candidates,
            metric=[metric.name for metric in self.request.metrics] or None,
            beta=self.request.beta,
            require=[requirement.text for requirement in self.request.requirements],
            ranks=self.request.ranks or None,
        )

    def certificate(
        self, kind: Kind, notes: Sequence[str] = (), *, selected: str | None, details: dict[str, Any], **fields: Any
    ) -> Certificate:
        # A gate on a difference is met by either model's doing well, so a doubt about either one matters.
        winners = [selected] if selected and not self.request.requirements else self.models
        metrics, is_gated = [metric.name for metric in self.request.metrics], bool(self.request.requirements)
        found = with_handicaps(
            self.predictions, self.models, self.request.requirements, fields["claims"], selected, self.candidates
        )
        compared = self.models if set(metrics) <= {ERROR_DIFFERENCE.name} else ()
        metrics = metrics or [ERROR_DIFFERENCE.name]
        doubts = settled_doubts(found, gated=is_gated, winners=winners, metrics=metrics, compared=compared)
        data = self.predictions.data
        return Certificate(
            kind=kind,
            delta=self.request.delta,
            assumptions=assumptions_of(kind, self.settings, rows=data.rows_used),
            doubts=doubts,
            notes=(*self.predictions.notes, *self.notes, *notes, *(doubt.text for doubt in doubts)),
            data=data,
            selected=selected,
            details=details | self.predictions.guesses,
            settings=self.settings.to_dict(),
            **fields,
        )


def read_contest(source: object, options: CompareOptions, progress: bool) -> Contest:
    request, models, candidates = Request.checked(options), options.get("models"), options.get("candidates")
    if models is not None and not isinstance(models, str):
        models = [str(name) for name in models]
    if models is not None and (isinstance(models, str) or len(models) < 2):
        raise InputError(f"models is a list of two or more names; got {models!r:.60}.")
    predictions = read_rivals(source, models, only(Reading, options), progress)
    refuse_percent_of_reward(options.get("require"), predictions)
    table = predictions.table
    chosen, notes = rivals_in_logs(predictions, models) if table.scores else (_in_table(predictions, models), [])
    if len(set(chosen)) < len(chosen):
        raise InputError(f"A model is named twice in {listed(chosen)}. Name different ones.")
    if len(chosen) < 2:
        cure = "Give each model a column, and name them with --models."
        if column := next(filter(names_a_model, table.columns), None):
            cure += (
                f" If {listed([column])} tells them apart, give it as --model-column, and the examples' key as --id."
            )
        if len(table.sources) > 1:
            cure += " If each file is a model, give --files models, and --id with the column that names the examples."
        if table.scores:
            cure = f"Give a log for each model, or name two scores with --models: {listed(table.scores)}."
        raise InputError(f"{table.name} holds one model, and a comparison needs two. {cure}")
    rest = {*predictions.models, *predictions.others} - set(chosen)
    if table.scores:
        rest = {table.scores[column].model for column in rest} - {table.scores[column].model for column in chosen}
    else:  # in long format, 'prod/retries' is a further column of the model 'prod'
        rest = {column for column in rest if column.rpartition("/")[0] not in {*chosen, *rest}}
    if not any("judge" in words(column) for column in chosen):
        rest = {column for column in rest if "judge" not in words(column)}
    if rest and candidates is None:
        total = len(chosen) + len(rest)
        notes.append(
            f"There seem to be {total:,} models. If these were picked for how they did on these rows, "
            f"give --candidates {total}."
        )
    tried = len(chosen) + (0 if models else len(predictions.set_aside))
    if candidates is not None:
        tried = _checks.whole("candidates", candidates, least=len(chosen), most=None)
    predictions = doubted_if_all_differ(predictions, chosen)
    return Contest(request, fitted(predictions, chosen, request, options), tuple(chosen), tried, tuple(notes))


def _in_table(predictions: Predictions, models: Sequence[str] | None) -> list[str]:
    known = set(predictions.models)
    chosen = [_column_of(name, predictions) for name in models or predictions.models]
    for name in chosen:
        if name not in known:
            raise InputError(
                f"{listed([name])} is not among the --{predictions.kind} columns, {listed(predictions.models)}. "
                "Name it there too."
            )
    return chosen


def _column_of(model: str, predictions: Predictions) -> str:
    """A model that was joined from a file may have several columns, of which one was counted."""
    counted = (
        []
        if model in predictions.table.columns
        else [name for name in predictions.models if name.startswith(f"{model}/")]
    )
    return counted[0] if len(counted) == 1 else predictions.table.find(model)
