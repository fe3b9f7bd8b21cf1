"""How each model did on the rows of a table: as counts, or row by row."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.bounds import GRID, Floats
from pacwise.certificate import (
    Data,
    Doubt,
    Settings,
)
from pacwise.metrics import ACCURACY, ERROR, LOSS, REWARD, ROC_AUC, Metric
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._choices import harmless_positives, outliers_as_negatives
from pacwise.observations._doubts._labelling import Labelling
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._sweeps import passed_over
from pacwise.observations._doubts._vocabulary import is_model_like
from pacwise.observations._labels import Classes, is_right
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import stored
from pacwise.observations._tally._tally import FINE, Keys
from pacwise.tables import Table, words

_Result = TypeVar("_Result")


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """How each model did on the rows of a table.

    Attributes:
        kind: What the models' columns hold.
        keys: The columns of the "label", "cluster" and "group" (then "group 2" and so on), where there are any.
        rows: The `count` of usable rows for each combination of keys.
        losses: For each model (`column` is its position) and combination of keys, the `count` of mistakes with the
            predicted `value` (null if missing); or for losses the `count` in each `cell` of the grid and their `steps`.
            Rewards are held as losses are, so for them a higher cell is better.
        binary: For each model, whether its loss on a row can only be 0 or 1.
        others: Columns that were not chosen but look like further models.
        set_aside: Columns that could be models by name and type, and were left out for their values. They get a share.
        asked: The names or patterns that the models were given by, if any.
        blanks: The missing marks or losses of each model, by its position.
        apart: Where the models do not all have the same rows: each set of models that do, counted on its own rows.
        repeats: Where each group is one test of a log: the same scores, with a row for each repeat.
        doubts: Those about the rows. `settled_doubts` adds the ones that depend on the metric and on the winner.
        labellings: Which rows have labels, if some have none.
        count_notes: The notes on how cells were counted, which `apart` has its own of.
        may_be_training_rows: Whether the claim pays for fitting to these rows.
        hints: The notes on signs that are too weak to stop a gate.
        positive: The key of the positive class, once a metric needs one.
        given: The options that are stored as the user gave them.
    """

    table: Table
    kind: Literal["prediction", "score", "correct", "loss", "reward"]
    models: tuple[str, ...]
    keys: Keys
    rows: pl.DataFrame
    losses: pl.DataFrame
    binary: tuple[bool, ...]
    loss_range: tuple[float, float] = (0.0, 1.0)
    classes: Classes | None = None
    positive: str | None = None
    given: Settings = field(default_factory=Settings)
    unlabelled: int = 0
    others: Sequence[str] = ()
    set_aside: Sequence[str] = ()
    asked: list[str] | None = None
    label_is_guess: bool = False
    models_are_guess: bool = False
    blanks: Mapping[int, int] = field(default_factory=dict)
    apart: Sequence["Predictions"] = ()
    repeats: "Predictions | None" = None
    doubts: Sequence[Doubt] = ()
    labellings: Sequence[Labelling] = ()
    count_notes: Sequence[str] = ()
    may_be_training_rows: bool = False
    hints: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    _computed: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def cluster(self) -> str | None:
        return self.keys.get("cluster")

    @property
    def data(self) -> Data:
        return self.table.data(int(self.rows["count"].sum()), self.unlabelled)

    @property
    def has_losses(self) -> bool:
        """Whether `losses` holds cells of the grid, and not mistakes."""
        return "cell" in self.losses

    @property
    def usual_metric(self) -> Metric:
        if self.kind == "score" and self.given.cutoff is None:
            return ROC_AUC
        return {"loss": LOSS, "reward": REWARD}.get(self.kind, ACCURACY if self.table.scores else ERROR)

    @property
    def settings(self) -> Settings:
        """The keywords with which the same columns are read again."""
        by, models = [self.keys[role] for role in self.group_roles], list(self.models)
        if isinstance(joined := stored(self.table), JoinedTable) and joined.outcomes:
            owners = {*joined.halves, *(model for model, _ in joined.halves.values())}
            if not self.asked or not set(self.asked) <= owners - set(joined.outcomes):  # unless models were named
                models = list(joined.outcomes)  # in long format, the columns as the file has them
        return replace(
            self.given,
            label=self.keys.get("label"),
            prediction=models if self.kind == "prediction" else None,
            score=models if self.kind == "score" else None,
            correct=models if self.kind == "correct" else None,
            loss=models if self.kind == "loss" else None,
            reward=models if self.kind == "reward" else None,
            loss_range=list(self.loss_range) if self.kind in ("loss", "reward") else None,
            by=by[0] if len(by) == 1 else by or None,
            cluster=self.cluster,
        )

    @property
    def samples(self) -> list["Predictions"]:
        """What to take evidence from: this itself, or each set of models on its own rows."""
        return [
            replace(each, classes=self.classes, positive=self.positive, given=self.given) for each in self.apart
        ] or [self]

    @property
    def measures(self) -> dict[str, list[str]]:
        """The models that have several columns, each a measure of the same answers."""
        table, owners = stored(self.table), defaultdict(list)
        at_k = {names.owner_of_marks(column) for column in self.models if names.is_at_k(column)}
        stems = {column: words(column).rpartition("_") for column in self.models}
        marked = {stem for stem, _, ending in stems.values() if stem and ending in names.ENDINGS_OF_MARKS}
        for column in self.models:
            if column in table.scores:
                owners[table.scores[column].model].append(column)
            elif isinstance(table, JoinedTable) and column in table.halves and self.kind != "prediction":
                owners[table.halves[column][0]].append(column)
            elif self.kind == "correct" and names.owner_of_marks(column) in at_k:
                owners[names.owner_of_marks(column)].append(column)
            elif self.kind == "correct" and self.asked is None:
                owners["model"].append(column)  # 'correct' beside 'is_correct'
            elif self.kind == "correct" and stems[column][0] in marked:
                owners[stems[column][0]].append(column)  # 'coder_compiled' beside 'coder_correct'
        return {model: columns for model, columns in owners.items() if len(columns) > 1}

    @property
    def guesses(self) -> dict[str, dict[str, list[str] | None]]:
        """For a certificate's details: the options that were left out or were patterns, as they were given."""
        asked: dict[str, list[str] | None] = {"label": None} if self.label_is_guess else {}
        if self.asked is None or any(mark in text for text in self.asked for mark in "*?["):
            asked[self.kind] = self.asked
        return {"asked": asked} if asked else {}

    @property
    def passed_over(self) -> tuple[list[str], int] | None:
        """The columns of models' names of which --where keeps only some, and how many they name."""
        return passed_over(self.table, self.given)

    @property
    def mistakes(self) -> dict[int, int]:
        """Of each model, by its position."""
        totals = self.as_mistakes.group_by("column").agg(pl.sum("count"))
        return {position: math.ceil(total) for position, total in totals.iter_rows()}

    @property
    def as_mistakes(self) -> pl.DataFrame:
        """`losses`, in which a loss or a reward counts as its share of the worst possible."""
        share = pl.col("cell") / (2 * GRID) if self.has_losses else pl.lit(1)
        return self.losses.with_columns(pl.col("count") * (1 - share if self.kind == "reward" else share))

    @property
    def roles(self) -> Roles:
        flags = dict.fromkeys(self._may_be_flags())
        return replace(
            self.roles_for([model for model in self.models if model not in flags]),
            alike=[*self.others, *self.set_aside, *flags],
            taken=[column for role, column in self.keys.items() if role != "label"],
            rows=self.data.rows_used,
            may_be_training_rows=self.may_be_training_rows,
        )

    def _may_be_flags(self) -> list[str]:
        """Poor models that were only guessed to be models. They keep their share of δ, and may be signs as well."""
        if not self.models_are_guess or len(self.models) == 1:
            return []
        totals = self.mistakes
        mistakes = [totals.get(position, 0) for position in range(len(self.models))]
        many = max(min(mistakes), self.data.rows_used / 5)
        poor = (model for model, count in zip(self.models, mistakes, strict=True) if count > many)
        return [model for model in poor if not (names.is_model(model) or is_model_like(model))]

    def roles_for(self, models: Sequence[str]) -> Roles:
        return Roles(table=self.table, settings=self.settings, label=self.keys.get("label"), results=models)

    def with_classes(self, declared: object) -> "Predictions":
        """With the classes that the user lists, in place of those that happen to have been drawn."""
        if self.classes is None:
            raise InputError("--classes is for labels and predictions. Give --label and --prediction, or leave it out.")
        classes = self.classes.declared(declared)
        return replace(self, classes=classes, given=replace(self.given, classes=list(classes.names.values())))

    def with_positive(self, given: object) -> "Predictions":
        """With the positive class that the user names, or else the obvious one."""
        assert self.classes is not None
        key = self.classes.positive(given, predicted=self.losses["value"].drop_nulls().unique())
        sizes = dict(self.rows.group_by("label").agg(pl.sum("count")).iter_rows())
        doubts = list(self.doubts)
        if given is None:
            doubts += [*outliers_as_negatives(sizes), *harmless_positives(self.table, self.keys["label"], key)]
        settings = replace(self.given, positive=self.classes.names.get(key, key))
        return replace(self, positive=key, given=settings, doubts=doubts)

    def once(self, compute: Callable[["Predictions"], _Result]) -> _Result:
        """`compute(self)`, kept for the next metric that needs it."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        return cast("_Result", self._computed[compute])

    @property
    def group_roles(self) -> list[str]:
        return [role for role in self.keys if role.startswith("group")]

    @property
    def groupings(self) -> dict[str, list[str]]:
        """The groups that each --by column makes, by the names that claims give them."""
        return {
            self.keys[role]: self.rows.select(self.group_name(role).unique().sort()).to_series().to_list()
            for role in self.group_roles
        }

    def group_prefix(self, role: str) -> str:
        """What stands before a value in the name of its group."""
        return "" if len(self.group_roles) == 1 else f"{self.keys[role]}="

    def group_name(self, role: str) -> pl.Expr:
        return (pl.lit(self.group_prefix(role)) + pl.col(role)).alias("group")

    def by_group(self, counts: pl.DataFrame) -> pl.DataFrame:
        """The counts once with a null `group`, for all rows, and once more under each group that they belong to."""
        overall = counts.with_columns(group=pl.lit(None, pl.String))
        return pl.concat([overall, *(counts.with_columns(self.group_name(role)) for role in self.group_roles)])

    def cluster_losses(self) -> Floats:
        """The mean loss of each cluster (a row) and model (a column)."""
        clusters = self.once(_clusters)
        rows = self.losses["cluster"].cast(pl.Enum(clusters["cluster"])).to_physical()
        places = rows.cast(pl.Int64) * len(self.models) + self.losses["column"]
        totals = np.zeros(clusters.height * len(self.models))
        if self.has_losses:
            steps = pl.col("cell") // 2 * pl.col("count").cast(pl.Int128) * FINE + pl.col("steps")
            sums = self.losses.select(place=places, steps=steps).group_by("place").sum()
            totals[sums["place"].to_numpy()] = sums["steps"].cast(pl.Float64).to_numpy() / (GRID * FINE)
        else:
            np.add.at(totals, places.to_numpy(), self.losses["count"].cast(pl.Float64).to_numpy())
        means = totals.reshape(clusters.height, -1)
        means /= clusters["count"].to_numpy()[:, None]
        return means

    def clusters_by_group(self) -> dict[str | None, NDArray[np.uint32]]:
        """The rows of `cluster_losses` in each group."""
        members = self.by_group(self.once(_clusters)).group_by("group", maintain_order=True)
        return {group: frame["row"].to_numpy() for (group,), frame in members}


def _clusters(found: Predictions) -> pl.DataFrame:
    """Each cluster's name, groups and `count` of rows, and its `row` in the array of losses."""
    clusters = found.rows.group_by("cluster", *found.group_roles).agg(pl.sum("count")).sort("cluster")
    for role in found.group_roles:
        pairs = clusters.select("cluster", role).unique(maintain_order=True)
        for name in pairs.filter(pl.col("cluster").is_duplicated())["cluster"].head(1):
            raise InputError(
                f"The cluster {listed([name])} has rows in several groups of {listed([found.keys[role]])}, so "
                "the groups are not independent of each other. Group by something that a whole cluster shares, or "
                "certify each group's rows on their own with delta divided among the groups."
            )
    return clusters.with_row_index("row")


def marks_of(table: Table, texts: pl.Series, column: str) -> pl.Series:
    """True for right, False for wrong, null for missing."""
    distinct = texts.drop_nulls().unique().sort()
    right = [is_right(text, column, decimal_comma=table.decimal_comma) for text in distinct]
    return texts.replace_strict(distinct, pl.Series(right, dtype=pl.Boolean), default=None, return_dtype=pl.Boolean)
