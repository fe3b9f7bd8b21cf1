"""The JSON export of Label Studio, as a table of labels and predictions.

The label is the annotation that is marked as ground truth, or else the first. One that was skipped, or that a reviewer
rejected, is passed over.
"""

from collections import defaultdict
from typing import Any

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted
from pacwise.tables._facts import Sign
from pacwise.tables.files._sources import Source
from pacwise.tables.files._stored import HeldTable
from pacwise.tables.formats._json import as_cell
from pacwise.tables.logs._run import expected_shape

_CLASSIFYING = ("choices", "taxonomy", "rating")
_NO_CHOICE = "(no choice)"  # an answer like any other: leaving such rows out would hide a model's false alarms


def is_export(records: list[Any]) -> bool:
    """Whether these are tasks in which something was classified. Regions and spans have no right or wrong."""
    try:
        results = (result for task in records for each in task["annotations"] for result in _results(each))
        return "data" in records[0] and any(result.get("type") in _CLASSIFYING for result in results)
    except (LookupError, TypeError, AttributeError):
        return False


class LabelStudioTable(HeldTable):
    """A `label`, and a `prediction` for each model version. With several controls, each has such columns."""

    def __init__(self, source: Source, tasks: list[Any]) -> None:
        super().__init__(source)
        with expected_shape(source, "an export of Label Studio"):
            labels = self._labels(tasks)
            models = self._predictions(tasks)
            columns = {"id": [as_cell(task.get("id")) or None for task in tasks]}
        controls = list(dict.fromkeys(control for choices in labels.values() for control in choices))
        for control in controls:
            prefix = f"{control}/" if len(controls) > 1 else ""
            columns[f"{prefix}label"] = _column(labels, control, len(tasks))
            for version, predictions in models.items():
                name = f"{prefix}prediction {version}".rstrip() if len(models) > 1 else f"{prefix}prediction"
                columns[name] = _column(predictions, control, len(tasks))
        columns["data"] = [as_cell(task.get("data")) or None for task in tasks]
        self.columns, self.index_columns = tuple(columns), ("data",)
        self.frame = pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in columns.items()])

    def _labels(self, tasks: list[Any]) -> dict[int, dict[str, str]]:
        labels, disputed, prefilled, copied = {}, 0, 0, 0
        for row, task in enumerate(tasks):
            done = [annotation for annotation in task["annotations"] if not _is_withdrawn(annotation)]
            if done := [annotation for annotation in done if annotation.get("ground_truth")] or done:
                first = min(done, key=lambda annotation: (_is_bulk_copy(annotation), _order(annotation)))
                labels[row] = _choices(first)
                disputed += any(_choices(other) != labels[row] for other in done)
                copied += _is_bulk_copy(first)
                prefilled += first.get("parent_prediction") is not None and not _is_bulk_copy(first)
        if copied:
            text = (
                f"The labels of {counted(copied, 'task')} in {self.name} were copied in bulk, as by Create Annotations "
                "From Predictions, and nobody has checked them."
            )
            self.signs = (Sign("true-labels", text, "Open and submit each of them in Label Studio."),)
        if disputed:
            self._note(
                f"Annotations disagree on {counted(disputed, 'task')} of {self.name}, and the first is the label. "
                "Mark one as the ground truth to choose another."
            )
        if prefilled:
            self._note(
                f"{counted(prefilled, 'annotation')} in {self.name} began as a prediction. People tend to accept "
                "what they are shown, which flatters that model."
            )
        return labels

    def _predictions(self, tasks: list[Any]) -> dict[str, dict[int, dict[str, str]]]:
        models: dict[str, dict[int, dict[str, str]]] = defaultdict(dict)
        for row, task in enumerate(tasks):
            # The first of a version counts: a later one may have been made after training on the label.
            for prediction in sorted(self._in_full(task), key=_order):
                models[as_cell(prediction.get("model_version"))].setdefault(row, _choices(prediction))
        return models

    def _in_full(self, task: dict[str, Any]) -> list[dict[str, Any]]:
        """The usual export lists a task's predictions by id. Its annotations hold a copy of the one then in use."""
        copies = (annotation.get("prediction") or {} for annotation in task["annotations"])
        by_id = {copy["id"]: copy for copy in copies if "id" in copy}
        found = [by_id.get(each) if isinstance(each, int) else each for each in task.get("predictions") or []]
        if None in found and not all(map(_is_withdrawn, task["annotations"])):
            raise InputError(
                f"{self.name} holds only the ids of some predictions. Export a snapshot with the predictions in "
                'full: "serialization_options": {"predictions": {"only_id": false}}.'
            )
        return [prediction for prediction in found if prediction is not None]


def _results(answer: dict[str, Any]) -> list[Any]:
    return answer["result"] or []  # a skipped task can have null here, and an empty prediction {}


def _is_withdrawn(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("was_cancelled")) or annotation.get("last_action") == "rejected"


def _is_bulk_copy(annotation: dict[str, Any]) -> bool:
    """The editor records the time spent. The actions that copy a prediction or an annotation to many tasks do not."""
    has_parent = any(annotation.get(key) is not None for key in ("parent_prediction", "parent_annotation"))
    return has_parent and annotation.get("lead_time") is None


def _order(answer: dict[str, Any]) -> int:
    return int(answer.get("id") or 0)


def _choices(answer: dict[str, Any]) -> dict[str, str]:
    """What was chosen under each control. Several choices make one class, in any order."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for result in _results(answer):
        if (kind := result.get("type")) in _CLASSIFYING:
            value = result["value"][kind]
            chosen[as_cell(result["from_name"])] += map(as_cell, value if isinstance(value, list) else [value])
    return {control: ", ".join(sorted(values)) for control, values in chosen.items()}


def _column(answers: dict[int, dict[str, str]], control: str, height: int) -> list[str | None]:
    return [answers[row].get(control) or _NO_CHOICE if row in answers else None for row in range(height)]
