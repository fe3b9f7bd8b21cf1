"""What the rows that share a key have in common, and whether chance would explain it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from pacwise.bounds import Floats

_SIGMAS = 4  # how far beyond chance a sign must be. Many columns are looked at, and a false alarm stops a release
_OF_THE_VALUE = np.uint64(2**20 - 1)  # the bits of a key's hash that give way to a value's, so that one sort does both
_SKEWED_SIGMAS = 6  # the same for a sum of squares, to which a single large key gives a long tail


def rank_correlation(one: Floats, other: Floats) -> float:
    """Spearman's, over the rows that have both numbers. It is 0 where either stands still."""
    pairs = pl.DataFrame({"one": one, "other": other}).drop_nans()
    return float(pairs.select(pl.corr("one", "other", method="spearman").fill_nan(0)).item() or 0)


@dataclass(frozen=True)
class Agreement:
    """Of so many pairs of rows that share a key, the share that agree on a column, and would by chance."""

    pairs: int
    observed: float
    chance: float

    @property
    def kappa(self) -> float:
        return (self.observed - self.chance) / (1 - self.chance) if self.chance < 1 else 1.0

    @property
    def sigmas(self) -> float:
        spread = math.sqrt(self.chance * (1 - self.chance) / max(self.pairs, 1))
        return (self.observed - self.chance) / max(spread, 1e-9) if self.pairs else 0.0

    @property
    def is_beyond_chance(self) -> bool:
        return self.sigmas > _SIGMAS


@dataclass(frozen=True)
class Repeats:
    """`rows` is a sample from `_key_samples`, and `companions` names its last columns.

    Where `labels_matter`, scattered mistakes do not show that rows which share their label are as good as independent.
    """

    rows: pl.DataFrame
    companions: Sequence[str]
    labels_matter: bool = False

    @cached_property
    def distinct(self) -> int:
        return self.rows["key"].n_unique()

    @property
    def extra_rows(self) -> int:
        return self.rows.height - self.distinct

    @cached_property
    def _sizes(self) -> pl.Series:
        return self.rows["key"].value_counts()["count"]

    @property
    def repeated_keys(self) -> int:
        return int((self._sizes > 1).sum())

    @property
    def usual_size(self) -> int:
        """The commonest number of rows among the keys that have several."""
        return int(np.bincount(self._sizes.filter(self._sizes > 1).to_numpy(), minlength=2).argmax())

    @cached_property
    def is_designed(self) -> bool:
        """Whether far more keys have some one number of rows than independent draws could give.

        With f(k) keys drawn k times, f(k)² is at most about f(k - 1)·f(k + 1)·(k + 1)/k, whatever the distribution,
        since each key's count is nearly Poisson. Copies, repeats and stacked models make a spike.
        """
        roots = np.sqrt(np.append(np.bincount(self._sizes.to_numpy(), minlength=3), 0))
        k, slack = np.arange(2, roots.size - 1), 1.25  # the root of a count varies by about a half
        ceiling = np.sqrt((k + 1) / k) * (roots[k - 1] + slack) * (roots[k + 1] + slack)
        return bool((np.maximum(roots[k] - slack, 0) ** 2 > ceiling).any())

    @property
    def labels_differ(self) -> bool:
        """Whether the labels show that these are not the same examples."""
        return self._labels.observed < 1 and self._labels.kappa < 0.5

    @property
    def labels_are_unrelated(self) -> bool:
        """So far that they would still differ if a quarter of the rows were copies."""
        return self._labels.kappa < 0.25

    @property
    def rows_go_together(self) -> bool:
        """Whether rows with one key have the same label, or are right and wrong together, far more than by chance."""
        return (self._labels.kappa >= 0.8 and self._labels.is_beyond_chance) or self.mistakes_go_together

    @property
    def labels_are_equal(self) -> bool:
        """Whether rows with one key all but always have one label, as copies do, and not by chance."""
        return self._labels.kappa >= 0.97 and self._labels.is_beyond_chance

    @property
    def mistakes_go_together(self) -> bool:
        return self._outcomes.kappa >= 0.25 and self._outcomes.is_beyond_chance

    @property
    def are_revisions(self) -> bool:
        """Whether rows with one key mostly have opposite outcomes, as where corrections are added below."""
        return self._outcomes.pairs > 1 and self._outcomes.observed <= 0.5 and self._outcomes.sigmas < -_SIGMAS

    @cached_property
    def mistakes_pile_up(self) -> bool:
        """Whether the number of mistakes varies half as much again as among independent rows, far beyond chance.

        Keys with many rows each do that even if any two of their rows go together only a little.
        """
        is_odd = pl.col("outcome") != self.rows["outcome"].mode().min()
        keys = self.rows.drop_nulls("key").with_columns(odd=is_odd.fill_null(True)).group_by("key")
        odd, sizes = keys.agg(pl.sum("odd"), pl.len()).drop("key").cast(pl.Float64).to_numpy().T
        if odd.sum() < 10:
            return False
        rate = odd.sum() / sizes.sum()
        variance = rate * (1 - rate)
        # Over the ordered pairs of rows with one key, the sum of the products of their distances from the rate.
        excess = ((odd - sizes * rate) ** 2).sum() - sizes.sum() * variance
        by_chance = variance * math.sqrt(2 * sizes @ (sizes - 1))
        return bool(excess > max(sizes.sum() * variance / 2, _SKEWED_SIGMAS * by_chance))

    @property
    def outcomes_never_change(self) -> bool:
        return self._outcomes.observed == 1

    @property
    def mistakes_are_copies(self) -> bool:
        return self.outcomes_never_change and self._outcomes.is_beyond_chance

    @property
    def mistakes_are_scattered(self) -> bool:
        """Whether there are enough mistakes to see that they fall on the keys as on independent rows."""
        are_enough = self.rows.height * (1 - self._outcomes.chance) >= 10
        return are_enough and self._outcomes.kappa < 0.1 and not (self.labels_matter and not self.labels_differ)

    @property
    def only_right_rows_repeat(self) -> bool:
        """Whether ten or more keys have mistakes, yet hardly any of those repeats, although most of the others do."""
        is_usual = pl.col("outcome") == self.rows["outcome"].mode().min()
        keys = self.rows.group_by("key").agg(right=is_usual.all(), repeats=pl.len() > 1)
        right, wrong = keys.filter("right")["repeats"], keys.filter(~pl.col("right"))["repeats"]
        return wrong.len() >= 10 and 10 * wrong.sum() <= wrong.len() and 2 * right.sum() > right.len()

    @cached_property
    def is_one_hot(self) -> bool:
        """Whether each key has a row for each class: one row has the rarer of two labels, and none or two are wrong."""
        if self.distinct < 20 or self.rows.height < 3 * self.distinct or self.rows["label"].n_unique() != 2:
            return False
        is_rare, is_wrong = (pl.col(name) != self.rows[name].mode().min() for name in ("label", "outcome"))
        keys = self.rows.group_by("key").agg(rare=is_rare.sum(), wrong=is_wrong.sum())
        return bool(10 * ((keys["rare"] == 1) & keys["wrong"].is_in([0, 2])).sum() >= 9.9 * keys.height)

    @property
    def may_be_one_hot(self) -> bool:
        """The same where these are only some rows of each key: hardly any key has the rarer label twice."""
        if self.rows["label"].n_unique() != 2:
            return False
        rare = self.rows.filter(pl.col("label") != self.rows["label"].mode().min())["key"]
        return bool(20 * (rare.unique_counts() > 1).sum() < self.distinct)

    def has_few_for_each_class(self, most: float) -> bool:
        """Whether the key may be the class by another name, or a finer class."""
        return (
            self._labels.chance < 1 and not self.labels_differ and self.distinct <= most * self.rows["label"].n_unique()
        )

    @cached_property
    def is_sorted_by_label(self) -> bool:
        """Whether neighbouring rows share their label whatever their keys, so that sharing it shows nothing."""
        keys, labels = self.rows["key"].to_numpy(), self.rows["label"].fill_null(0).to_numpy()
        between = keys[1:] != keys[:-1]
        agreement = Agreement(
            int(between.sum()),
            float((labels[1:] == labels[:-1])[between].mean()) if between.any() else 0,
            self._labels.chance,
        )
        return 2 * between.sum() < keys.size and agreement.kappa > 0.7 and agreement.chance < 1

    def without_spikes(self, fewest_subjects: int) -> "Repeats":
        """Without values such as 0 or the port 443, far commoner than the usual one, if too few to be subjects."""
        most = max(self.extra_rows / 50, 50 * np.median(self._sizes.to_numpy()))
        if (self._sizes > most).sum() >= fewest_subjects:
            return self
        return replace(self, rows=self.rows.filter(pl.len().over("key") <= most))

    def across_clusters(self) -> "Repeats":
        return replace(self, rows=self.rows.unique(["key", "cluster"], maintain_order=True))

    @cached_property
    def _labels(self) -> Agreement:
        return self._agreement("label")

    @cached_property
    def _outcomes(self) -> Agreement:
        return self._agreement("outcome")

    def _agreement(self, column: str) -> Agreement:
        """Each key of m rows gives m - 1 pairs, which agree as often as all its pairs do, so no order matters."""
        rows = self.rows.select("key", column).drop_nulls()
        if rows.is_empty():
            return Agreement(0, 1.0, 1.0)
        values = rows[column].to_numpy().astype(np.uint64) & _OF_THE_VALUE
        cells, alike = np.unique(rows["key"].to_numpy() & ~_OF_THE_VALUE | values, return_counts=True)
        starts = np.flatnonzero(np.append(True, np.diff(cells & ~_OF_THE_VALUE)))
        agreeing = np.add.reduceat(alike * (alike - 1), starts) / np.add.reduceat(alike, starts)
        pairs, shares = rows.height - starts.size, np.unique(values, return_counts=True)[1] / rows.height
        return Agreement(pairs, float(agreeing.sum() / pairs) if pairs else 1.0, float(shares @ shares))

    @cached_property
    def crossing(self) -> list[str]:
        """The companions of which most keys that repeat have several values, equally often, as with stacked models."""
        repeated = self.rows.filter(pl.col("key").is_duplicated())
        found = []
        for place, name in enumerate(self.companions if repeated.height else ()):
            cells = repeated.group_by("key", f"companion {place}").len()
            spans = cells["key"].value_counts()["count"].to_numpy()
            is_even = np.bincount(cells["len"].to_numpy()).max() >= 0.9 * cells.height
            is_wide = 2 * spans.mean() >= cells[f"companion {place}"].n_unique() or place == len(self.companions) - 1
            if is_even and is_wide and (spans > 1).mean() >= 0.9:
                found.append(name)
        return found

    @property
    def crossed_by(self) -> str | None:
        """The file if that crosses the key, and otherwise the first companion that does."""
        return self.companions[-1] if self.companions[-1] in self.crossing else next(iter(self.crossing), None)

    def stand_once_for_each(self, companion: str) -> bool:
        """As stacked models do. A stray copy or two show no such thing."""
        pairs = self.rows.n_unique(["key", f"companion {self.companions.index(companion)}"])
        return pairs >= 0.9 * self.rows.height and 20 * self.extra_rows > self.rows.height

    def outcomes_vary_with(self, companion: str) -> bool:
        """Whether the commonest outcome is far likelier under one value of the companion than under another."""
        column = f"companion {self.companions.index(companion)}"
        is_usual = pl.col("outcome") == self.rows["outcome"].mode().min()
        rates = self.rows.group_by(column).agg(rate=is_usual.mean(), n=pl.len()).sort("rate").drop(column)
        (low, n_low), (high, n_high), overall = rates.row(0), rates.row(-1), self.rows.select(is_usual.mean()).item()
        return bool(high - low > (_SIGMAS - 1) * math.sqrt(overall * (1 - overall) * (1 / n_low + 1 / n_high)))


def is_cut_from(scores: np.ndarray[tuple[int, ...], np.dtype[np.float64]], keys: pl.Series) -> bool:
    rows = pl.DataFrame({"score": scores, "key": keys}).fill_nan(None).drop_nulls()
    ranges = rows.group_by("key").agg(low=pl.min("score"), high=pl.max("score"), n=pl.len()).sort("low")
    return ranges.height == 2 and ranges["high"][0] <= ranges["low"][1] and min(ranges["n"]) >= 5
