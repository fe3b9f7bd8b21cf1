"""From the tally of a stratified sample to the evidence about each model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from pacwise._errors import InputError
from pacwise.designs._design import Design
from pacwise.designs._evidence import ByModel, Counts, Evidence
from pacwise.designs._refusal import no_sound_bound
from pacwise.designs._row_evidence import evidence_of_rows
from pacwise.metrics import ERROR, FN, FP, TN, TP, Dice, Mean, Metric, Rate
from pacwise.observations import Predictions, StratifiedRows

WRONG, RIGHT = "wrong", "right"


@dataclass(frozen=True)
class Stratum:
    """`size` is its rows in the pool, or its share of new examples.

    `cells` counts its labelled rows: wrong and right, or by the confusion table. It leaves out the cells that the
    design rules out, as it does false negatives in a stratum of flagged rows.
    """

    name: str
    size: float
    cells: Mapping[str, int]

    @property
    def labelled(self) -> int:
        return sum(self.cells.values())


@dataclass(frozen=True)
class Stratified(Evidence):
    """`weighted_sizes` are each stratum's sum of weights, unrounded, where only weights vouch for the sizes."""

    strata: tuple[Stratum, ...]
    weighted_sizes: Mapping[str, float] | None = None

    @property
    def size(self) -> int:
        return sum(stratum.labelled for stratum in self.strata)


def evidence_in_strata(observed: Predictions, metric: Metric, design: Design) -> ByModel:
    assert isinstance(observed, StratifiedRows)
    if not isinstance(metric.form, Mean | Rate | Dice):
        raise no_sound_bound(metric, design)
    found: ByModel = {}
    for model, by_stratum in observed.once(_counts_by_stratum).items():
        strata = []
        for name, size in observed.pool_sizes.items():
            counts = by_stratum.get(name, Counts(0, 0, dict.fromkeys((TP, FN, FP, TN), 0)))
            assert isinstance(counts, Counts)
            if isinstance(metric.form, Mean):
                cells = {WRONG: counts.mistakes, RIGHT: counts.n - counts.mistakes}
            else:
                cells = _possible_cells(observed, model, name, counts)
            strata.append(Stratum(name, size, cells))
        found[model] = {None: Stratified(tuple(strata), observed.weighted_sizes)}
    return found


def _counts_by_stratum(observed: Predictions) -> ByModel:
    rows, losses = (frame.with_columns(group=pl.col("stratum")) for frame in (observed.rows, observed.losses))
    return evidence_of_rows(replace(observed, keys={**observed.keys, "group": ""}, rows=rows, losses=losses), ERROR)


def _possible_cells(observed: StratifiedRows, model: str, stratum: str, counts: Counts) -> dict[str, int]:
    """Which cells are impossible follows from the options. That the sample has no row in one says nothing."""
    assert observed.classes is not None
    cells = [TP, FN, FP, TN]
    is_class = True
    if observed.given.prevalence is not None:
        cells = [TP, FN] if stratum == "positive" else [FP, TN]
    elif observed.given.strata == model:
        predicted = observed.classes.key(stratum)
        cells = [TP, FP] if predicted == observed.positive else [FN, TN]
        is_class = predicted == observed.positive or predicted in observed.classes.names
    if counts.strays or not is_class or sum(counts.confusion[cell] for cell in cells) < counts.n:
        raise InputError(
            "Some predictions are values that no label has, and in a stratified sample this metric depends on whether "
            "they are classes. List all the classes with --classes."
        )
    return {cell: counts.confusion[cell] for cell in cells}
