"""What scikit-learn's conventions ask of an estimator's inputs."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.certificate import Certificate, Claim, Data, Doubt, settle
from pacwise.learners._certificates import Seed, split_certificate
from pacwise.learners._claims import Answers
from pacwise.learners._goal import Goal
from pacwise.learners._lecture._base import as_input_error
from pacwise.learners._rows._copies import copy_doubts
from pacwise.learners._rows._examples import baseline
from pacwise.learners._rows._split import cluster_codes, count_units
from pacwise.models import Indices, Rows
from pacwise.observations import Classes
from pacwise.tables import as_series


def rows_of(estimator: Any, X: Any, *, reset: bool) -> Rows:
    """An array or a frame, each cell as it is. Columns without names are x0, x1, ..."""
    is_frame = hasattr(X, "columns") and len(X.columns) > 0
    with as_input_error():
        X = validate_data(estimator, X, reset=reset, skip_check_array=is_frame, dtype=None, ensure_all_finite=False)
    columns = _columns(X)
    names = getattr(estimator, "feature_names_in_", [f"x{place}" for place in range(len(columns))])
    return Rows.of(pl.DataFrame([as_series(str(name), column) for name, column in zip(names, columns, strict=True)]))


def _columns(X: Any) -> list[Any]:
    if hasattr(X, "items"):  # pandas
        return [column for _, column in X.items()]
    return list(X.columns) if hasattr(X, "column_names") else [X[:, place] for place in range(X.shape[1])]


@dataclass(frozen=True)
class Targets:
    """The classes, each row's position among them, and each row's cluster."""

    classes: NDArray[Any]
    labels: Indices
    clusters: Indices | None

    @classmethod
    def of(cls, X: Any, y: Any, cluster: Any) -> Self:
        if y is None:
            raise InputError("This classifier requires y to be passed, but the target y is None.")
        if np.ma.is_masked(y):
            raise InputError("Some labels are masked. Remove those rows.")
        with as_input_error():
            y = column_or_1d(y, warn=True)
            if y.dtype == object and as_series("y", y).null_count():
                raise InputError("Some labels are missing. Remove those rows.")
            assert_all_finite(y, input_name="y")
            check_consistent_length(X, y, cluster)
            check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        return cls(classes, labels, None if cluster is None else cluster_codes(as_series("cluster", cluster)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.classes))

    @property
    def units(self) -> int:
        return count_units(self.labels, self.clusters)

    def positive(self, given: object) -> int:
        """The position of the class that was given, or of the obvious one of 0/1, no/yes and the like."""
        name = Classes(self.names, match="exact").positive(given)
        if name not in self.names:
            raise InputError(f"The positive class {listed([name])} is not among the labels, {listed(self.names)}.")
        return self.names.index(name)

    def doubts(self, X: Any, assume: object = None, *, refuse: bool = False) -> tuple[Doubt, ...]:
        """Whether rows of X were copied. Only a frame or a dense matrix has cells to compare."""
        is_table = hasattr(X, "columns") or (isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biufU")
        cells = [as_series(str(place), column) for place, column in enumerate(_columns(X))] if is_table else []
        frame = pl.DataFrame(cells)
        return settle(copy_doubts(frame, Rows.of(frame), self.labels, self.clusters, self.names), assume, refuse=refuse)

    def certificate(
        self,
        claims: Sequence[Claim],
        answers: Answers,
        *,
        delta: float,
        goal: Goal,
        seed: Seed,
        doubts: Sequence[Doubt],
        settings: Mapping[str, Any],
        details: Mapping[str, Any] | None = None,
    ) -> Certificate:
        """`answers` are those of the first claim's model."""
        return split_certificate(
            claims,
            delta=delta,
            goal=goal,
            seed=seed,
            doubts=doubts,
            data=Data(rows_read=self.labels.size, rows_used=self.labels.size),
            settings={**settings, "cluster": None if self.clusters is None else "cluster"},
            details={
                "baseline": baseline(self.labels, self.clusters, self.names),
                "confusion": answers.confusion([*self.names, "(no label)"]),
                **(details or {}),
            },
        )


def seed_of(random_state: Any) -> Seed:
    if random_state is not None and not isinstance(random_state, numbers.Integral):
        with as_input_error():
            random_state = int(check_random_state(random_state).randint(2**31))
    return Seed.of(random_state, "random_state")
