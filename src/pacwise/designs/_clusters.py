"""Rows that come in clusters, such as a patient's visits. Each cluster is one observation: its mean loss."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from pacwise._errors import InputError
from pacwise.certificate import Assumption, Settings, clusters_drawn
from pacwise.designs._design import Design
from pacwise.metrics import Mean, Metric, SquaredError

if TYPE_CHECKING:
    from pacwise.designs._evidence import ByModel
    from pacwise.observations import Predictions


@dataclass(frozen=True)
class Clusters(Design):
    column: str

    words = "where each cluster (--cluster, or an --id that repeats) is one observation"
    cure = "Ask for error, accuracy, brier or loss, or keep one random row of each cluster in the file."

    @classmethod
    def of(cls, settings: Settings, rows: int) -> Self | None:
        if settings.cluster is None:
            return None
        if settings.population is not None:
            raise InputError("--population is for rows drawn one by one, so it does not go with --cluster.")
        return cls(settings.cluster)

    def assumptions(self) -> list[Assumption]:
        return [clusters_drawn(self.column)]

    @property
    def scope(self) -> str:
        return "new clusters"

    def evidence(self, observed: Predictions, metric: Metric) -> ByModel:
        from pacwise.bounds import Histogram
        from pacwise.designs._evidence import Losses
        from pacwise.designs._refusal import no_sound_bound
        from pacwise.observations import squared_errors

        if isinstance(metric.form, SquaredError):
            observed = squared_errors(observed)
        elif not isinstance(metric.form, Mean):
            raise no_sound_bound(metric, self)
        means, members = observed.cluster_losses(), observed.clusters_by_group()
        return {
            model: {
                group: Losses(Histogram.of(losses[rows]), math.fsum(losses[rows]) / len(rows))
                for group, rows in members.items()
            }
            for model, losses in zip(observed.models, means.T, strict=True)
        }
