"""Deciding which predictions are mistakes, from a tally of labels and predictions as they were spelled."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from shlex import quote
from typing import Self

import polars as pl

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.observations._labels import ABSENT, Classes, is_usual_pair, loose_key, number_of
from pacwise.observations._tally._tally import Tally


@dataclass(frozen=True)
class Pairs:
    """A tally of the labelled rows, with classes' keys in place of spellings.

    Attributes:
        rows: The count of each label.
        mistakes: The count of each label and wrong or missing `value`, for each `column`.
        respelled: The same for the predictions that are right but are spelled otherwise than their label.
        unlabelled: How many rows were left out.
    """

    classes: Classes
    rows: pl.DataFrame
    mistakes: pl.DataFrame
    respelled: pl.DataFrame
    unlabelled: int

    @classmethod
    def of(cls, tally: Tally, label: str, *, match: str | None, decimal_comma: bool) -> Self:
        rows, cells = (frame.filter(pl.col("label").is_not_null()) for frame in (tally.rows, tally.cells))
        if rows.is_empty():
            raise InputError(
                f"The column {listed([label])} holds no labels. Fill it in, or choose another with --label. If it "
                "holds formulas, recalculate the workbook and save it."
            )
        classes = Classes(rows["label"].unique(), match=match, decimal_comma=decimal_comma)
        keyed = cells.with_columns(classes.keys_of(cells["label"]), classes.keys_of(cells["value"]))
        wrong = keyed["value"].ne_missing(keyed["label"])
        return cls(
            classes,
            rows.with_columns(classes.keys_of(rows["label"])),
            keyed.filter(wrong),
            cells.filter(~wrong),
            int(tally.rows["count"].sum()) - int(rows["count"].sum()),
        )

    def only(self, positions: Sequence[int]) -> Self:
        """With these columns alone, renumbered."""
        renumbered = pl.col("column").replace_strict(positions, range(len(positions)), default=None)
        mistakes, respelled = (
            frame.with_columns(renumbered).drop_nulls("column") for frame in (self.mistakes, self.respelled)
        )
        return replace(self, mistakes=mistakes, respelled=respelled)

    def refuse_other_vocabularies(self, models: Sequence[str], known: Collection[str] = ()) -> None:
        """Predictions that could never match (yes/no against 1/0, or probabilities) are an error, not 100%.

        If a label is among the `known` values, the others are classes too.
        """
        rows, keys = int(self.rows["count"].sum()), {self.classes.key(text) for text in known}
        totals = dict(self.mistakes.group_by("column").agg(pl.sum("count")).iter_rows())
        missing = dict(
            self.mistakes.filter(pl.col("value").is_null()).group_by("column").agg(pl.sum("count")).iter_rows()
        )
        labels = [number_of(loose_key(key)) for key in self.classes.names]
        labels_are_json = any(key.startswith("{") for key in self.classes.names)
        whole_labels = all(number is None or number.is_integer() for number in labels)
        for position, strangers in self._strangers().items():
            model, count = listed([models[position]]), sum(strangers.values())
            if whole_labels and _are_scores(strangers, rows, binary=len(labels) <= 2):
                raise InputError(
                    f"The predictions of {model} look like probabilities or scores ({listed(strangers, 3)}), not "
                    "classes. Give them with --score and a --cutoff, or let `pacwise threshold` choose the cut-off."
                )
            unmatched = totals[position] == rows == count + missing.get(position, 0)
            is_known = strangers.keys() <= keys and not keys.isdisjoint(self.classes.names)
            if unmatched and strangers and all(text.startswith('{"') for text in strangers) and not labels_are_json:
                field = quote(f"{models[position]}.FIELD")
                raise InputError(
                    f"The cells of {model} hold JSON. Name the field with the class: --prediction {field}."
                )
            if unmatched and not is_known and not is_usual_pair([*self.classes.names, *strangers]):
                raise InputError(
                    f"The labels ({listed(self.classes.names.values(), 4)}) and the predictions of {model} "
                    f"({listed(strangers, 4)}) have no value in common. Write both in the same values, or choose other "
                    "columns with --label and --prediction."
                )

    def notes(self, models: Sequence[str]) -> list[str]:
        notes = []
        if self.unlabelled:
            notes.append(f"Skipped {counted(self.unlabelled, 'row')} with no label.")
        if not self.respelled.is_empty():
            label, value = self.respelled.select("label", "value").sort("label", "value").row(0)
            notes.append(
                f"Counted {counted(int(self.respelled['count'].sum()), 'prediction')} as right although spelled "
                f"otherwise than the label, such as {listed([value])} for {listed([label])}. --match exact does not."
            )
        if strangers := self._strangers():
            values = sorted({value for found in strangers.values() for value in found})
            count = sum(sum(found.values()) for found in strangers.values())
            notes.append(
                f"Counted {counted(count, 'prediction')} as wrong for a value that no label has: {listed(values, 4)}, "
                f"from {listed((models[position] for position in strangers), 4)}."
            )
        if absent := [name for name in self.classes.names.values() if name.strip().lower() in ABSENT]:
            notes.append(
                f"Took {listed(absent)} for a class. If it stands for a missing label, leave those cells empty."
            )
        return notes

    def _strangers(self) -> dict[int, dict[str, int]]:
        """For each column, the predicted values that are no label's, with their counts."""
        unknown = self.mistakes.filter(~pl.col("value").is_in(list(self.classes.names)))
        found: dict[int, dict[str, int]] = {}
        for position, value, count in (
            unknown.group_by("column", "value").agg(pl.sum("count")).sort("column", "value").rows()
        ):
            found.setdefault(position, {})[value] = count
        return found


def _are_scores(strangers: dict[str, int], rows: int, *, binary: bool) -> bool:
    numbers = {text: number_of(loose_key(text, decimal_comma=True)) for text in strangers}
    fractions = {text: number for text, number in numbers.items() if number is not None and not number.is_integer()}
    if binary and any(0 < number < 1 for number in fractions.values()):
        return True
    return 2 * sum(strangers[text] for text in fractions) > rows
