"""Rows drawn apart from each of several strata: a judge's two verdicts, the values of a column, or the two classes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from pacwise._printing import exact_percent
from pacwise.certificate import INDEPENDENCE, Assumption, Settings
from pacwise.designs._design import Design
from pacwise.metrics import Metric

if TYPE_CHECKING:
    from pacwise.designs._evidence import ByModel
    from pacwise.observations import Predictions

_FIXED_JUDGE = Assumption("fixed-models", "the judge was chosen and tuned without these labels")


class InStrata(Design):
    """What the three designs share. Their rows are read by `observations.read_stratified`."""

    def evidence(self, observed: Predictions, metric: Metric) -> ByModel:
        from pacwise.designs._strata_evidence import evidence_in_strata

        return evidence_in_strata(observed, metric, self)


@dataclass(frozen=True)
class Judged(InStrata):
    """`pool` is the number of rows that the judge marked, if the claim is about those."""

    pool: int | None

    words = "with a judge"
    cure = "For precision, recall or F1, give --population, and the claim is about that pool. Or ask for the error."

    @classmethod
    def of(cls, settings: Settings, rows: int) -> Self | None:
        return None if settings.judge is None else cls(settings.population)

    def assumptions(self) -> list[Assumption]:
        drawn = (
            "the labelled rows were drawn at random, from all the rows or from those with each of the judge's verdicts"
        )
        if self.pool is not None:
            return [_FIXED_JUDGE, Assumption("random-sample", f"{drawn}, {_about_pool(self.pool)}")]
        fixed = Assumption("random-sample", f"{drawn}, and their total did not depend on the verdicts")
        return [INDEPENDENCE, _FIXED_JUDGE, fixed]

    @property
    def scope(self) -> str:
        return "new examples" if self.pool is None else f"the pool's {self.pool:,} rows"


@dataclass(frozen=True)
class Strata(InStrata):
    column: str
    weight: str | None
    pool: int

    words = "in a stratified sample"
    cure = "Ask for error, accuracy, precision, recall, F1 or another share of rows."

    @classmethod
    def of(cls, settings: Settings, rows: int) -> Self | None:
        if settings.strata is None:
            return None
        if settings.population is None:
            raise ValueError("strata without the size of their pool")
        return cls(settings.strata, settings.weight, settings.population)

    def assumptions(self) -> list[Assumption]:
        drawn = f"the rows were drawn at random within each stratum ({self.column}), {_about_pool(self.pool)}"
        found = [Assumption("random-sample", drawn)]
        if self.weight is not None:
            weights = f"each row stands for as many rows of the pool as its weight ({self.weight}) says"
            found.append(Assumption("random-sample", weights))
        return found

    @property
    def scope(self) -> str:
        return f"the pool's {self.pool:,} rows"


@dataclass(frozen=True)
class CaseControl(InStrata):
    prevalence: float

    words = "at a stated prevalence"
    cure = "Ask for error, precision, F1 or another share of rows, or leave out --prevalence."

    @classmethod
    def of(cls, settings: Settings, rows: int) -> Self | None:
        return None if settings.prevalence is None else cls(settings.prevalence)

    def assumptions(self) -> list[Assumption]:
        return [
            Assumption(
                "independent-rows", "the rows of each class are independent draws from those that the model will meet"
            ),
            Assumption("random-sample", f"{exact_percent(self.prevalence)} of new examples are positive"),
        ]

    @property
    def scope(self) -> str:
        return f"new examples of which {exact_percent(self.prevalence)} are positive"


@dataclass(frozen=True)
class Disagreements(Design):
    """Of a pool, only rows on which two models predict differently were labelled. It is for `compare` alone."""

    pool: int | None

    words = "from disagreements"

    @classmethod
    def of(cls, settings: Settings, rows: int) -> Self | None:
        return None if settings.pool is None else cls(settings.population)

    def assumptions(self) -> list[Assumption]:
        drawn = "the labelled rows were drawn at random, without replacement, from those on which the models differ"
        if self.pool is not None:
            return [Assumption("random-sample", f"{drawn}, {_about_pool(self.pool)}")]
        return [INDEPENDENCE, Assumption("random-sample", drawn)]


def _about_pool(size: int) -> str:
    return f"and the claim is about the pool's {size:,} rows, not about new examples"
