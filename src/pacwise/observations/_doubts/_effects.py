"""Whether the results differ with a column. A name that merely hints at trouble is a sign only if they do."""

import contextlib
import math
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise._printing import listed, percent
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._doubts._roles import MOST_RESULTS, Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._labels import holds_truths, is_right, truths_as_numbers
from pacwise.tables import FILE, Table, as_text, is_plain

_SIGMAS = 3.0
MISTAKES_DUE = 8  # that none of so many happens by chance is about 1 in 3,000
MANY_DUE = 30
_FEWEST_EXTRA = 10  # mistakes


@dataclass(frozen=True)
class Contrast:
    """One value of a column on whose rows the model does far better than on the rest."""

    easy: str
    easy_rate: float
    others: tuple[str, ...]  # the value with the worst results first
    other_rate: float

    @property
    def is_all_but_flawless(self) -> bool:
        return 20 * self.easy_rate < self.other_rate

    @property
    def hard(self) -> str:
        return self.others[0]

    def keeping_the_others(self, column: str) -> str:
        options = [f"--where {shlex.quote(f'{column}={value}')}" for value in self.others]
        return " ".join(options[:4]) + (" and so on" if len(options) > 4 else "")

    def cure_for_unchecked(self, column: str) -> str:
        options = self.keeping_the_others(column)
        return f"label a random sample. If the other rows are such a sample, keep them with {options}"


@dataclass(frozen=True)
class Effects:
    """Rows at even steps through the table, with the loss of the best model, from 0 to 1."""

    rows: pl.DataFrame
    losses: Floats

    @classmethod
    def of(
        cls,
        roles: Roles,
        columns: Sequence[str],
        table: Table | None = None,
        *,
        sample: Callable[[Table, Sequence[str]], pl.DataFrame] = spread_rows,
    ) -> "Effects | None":
        """None where the rows have no losses, as before a model is learned."""
        settings, results = roles.settings, list(roles.results[:MOST_RESULTS])
        is_numeric = settings.loss or settings.reward
        if roles.label in results or roles.table.scores or not (roles.label or settings.correct or is_numeric):
            return None
        wanted = [*(name for name in columns if name != FILE), *results, *filter(None, [roles.label])]
        rows = sample(table or roles.table, list(dict.fromkeys(wanted)))
        if roles.label is not None:
            rows = rows.filter(as_text(rows[roles.label]).is_not_null())
        with contextlib.suppress(InputError):  # rows that --where leaves out may hold anything
            return cls(rows, min((_losses(roles, rows, name) for name in results), key=np.sum)) if rows.height else None
        return None

    @classmethod
    def of_pair(cls, roles: Roles, rival: str, columns: Sequence[str]) -> "tuple[Effects, Effects] | None":
        """Of the one model in `roles`, and of its rival on the same rows."""
        own, rivals = (cls.of(each, columns) for each in (roles, replace(roles, results=[rival])))
        return None if own is None or rivals is None else (own, rivals)

    def crowd_into(self, part: Mask, rivals: "Effects") -> bool:
        """Whether this model's mistakes do, and its rival's do not."""
        is_much = (self.losses - rivals.losses)[part].sum() >= max(_FEWEST_EXTRA, self.losses.sum() / 4)
        return bool(is_much and not part.all() and self.losses[part].mean() > 2 * self.losses[~part].mean())

    def contrast(self, column: str, *, only_if_empty: bool = False) -> Contrast | None:
        return next(iter(self.contrasts(column, only_if_empty=only_if_empty)), None)

    def contrast_of_part(self, is_inside: pl.Series) -> Contrast | None:
        """The contrast, if it is the rows inside that are the easy ones."""
        contrast = Effects(is_inside.to_frame("inside"), self.losses).contrast("inside")
        return contrast if contrast and contrast.easy == "true" else None

    def contrasts(self, column: str, *, only_if_empty: bool = False) -> list[Contrast]:
        """The values whose rows have under half the loss of the others, the widest margin beyond chance first.

        With `only_if_empty`, all cells that are filled count as one value.
        """
        values = as_text(self.rows[column])
        values = values.set(values.is_not_null(), "filled") if only_if_empty else values
        cells = pl.DataFrame({"value": values.fill_null(""), "loss": self.losses})
        groups = cells.group_by("value").agg(n=pl.len(), total=pl.sum("loss")).sort("value").rows()
        size, total, spread = self.losses.size, float(self.losses.sum()), float(self.losses.std())
        found = []
        for value, n, own in (group for group in groups if group[1] < size and spread):
            rate, others = own / n, (total - own) / (size - n)
            sigmas = (others - rate) / (spread * math.sqrt(1 / n + 1 / (size - n)))
            if 2 * rate < others and sigmas > _SIGMAS + math.log10(len(groups) / 2):
                by_loss = sorted(groups, key=lambda group: -group[2] / (group[1] + 10))
                rest = tuple(group[0] for group in by_loss if group[0] != value)
                found.append((sigmas, value, Contrast(value, rate, rest, others)))
        return [contrast for _, _, contrast in sorted(found, reverse=True)]

    def would_matter(self, rows: int) -> bool:
        """Whether so many further mistakes would raise the error by a tenth."""
        return bool(rows >= max(3, self.losses.sum() / 10))

    def belie(self, stated_error: float) -> bool:
        """Whether the rows are far better than a figure that is stated of them."""
        due, seen = stated_error * self.losses.size, np.count_nonzero(self.losses)
        return bool(due > 1.5 * seen and due - seen > 4 * math.sqrt(due))

    def rises_with(self, numbers: Floats, factor: float = 1.5) -> bool:
        """Whether weighting the rows by these numbers would raise the mean loss by a factor, and not by chance."""
        known = np.isfinite(numbers)
        weights, losses = numbers[known], self.losses[known]
        if weights.size < 3 or weights.min() < 0 or weights.min() == weights.max() or not losses.std():
            return False
        weights = weights / weights.max()  # so that their sum is finite
        # A few huge weights would drown the rest, so the heaviest rows are also compared with the others.
        rise = weights @ losses / weights.sum() / losses.mean()
        heaviest = (weights > np.quantile(weights, share) for share in (0.9, 0.98))
        tried = [weights, *(1.0 * part for part in heaviest if rise > 2 * factor or not _may_be_luck(losses, part))]
        sigmas = max(np.corrcoef(each, losses)[0, 1] for each in tried if each.std()) * math.sqrt(weights.size)
        return bool(rise > factor and sigmas > _SIGMAS + 2)


def _may_be_luck(losses: Floats, part: Mask) -> bool:
    """By Chernoff's bound. Three mistakes where a fifth of one was due are many standard deviations, yet not rare."""
    seen, due = losses[part].sum() / losses.max(), part.sum() * losses.mean() / losses.max()
    return bool(seen <= due or seen - due - seen * math.log(seen / due) > math.log(1e-3))


def lacks_due_mistakes(roles: Roles, effects: Effects, part: Mask, strays: int = 0) -> bool:
    """Whether the part has no mistake but for `strays`, where many were due even from rows of the same classes.

    A part with only one class is often flawless, as are the payments that are too small to be fraud.
    """
    if np.count_nonzero(effects.losses[part]) > strays:
        return False
    labels = pl.repeat("", part.size, eager=True) if roles.label is None else as_text(effects.rows[roles.label])
    by_class = (
        pl.DataFrame({"label": labels, "inside": part, "loss": effects.losses})
        .group_by("label")
        .agg(pl.sum("inside"), due=pl.sum("inside") * pl.col("loss").filter(~pl.col("inside")).mean().fill_null(0))
    )
    has_several_classes = (by_class["inside"] >= max(MANY_DUE, part.sum() / 50)).sum() > 1
    if has_several_classes and by_class["due"].sum() >= MANY_DUE:
        return True  # also for a model that errs on one class only
    due = np.sort(by_class["due"].to_numpy())
    return bool((due.sum() if roles.label is None else due[:-1].sum()) >= MISTAKES_DUE)


def _losses(roles: Roles, rows: pl.DataFrame, column: str) -> Floats:
    if roles.settings.loss or roles.settings.reward:
        best, worst = roles.settings.ends if roles.settings.loss else roles.settings.ends[::-1]
        cells = rows[column]
        if holds_truths(cells.drop_nulls()[:1]):  # in the rows that --where drops
            cells = own if (own := truths_as_numbers(cells)) is not None else cells
        return np.nan_to_num((roles.table.numbers(cells) - best) / (worst - best), nan=1.0)
    if roles.label is None:
        return are_wrong(rows[column]).to_numpy().astype(np.float64)
    classes = roles.new_classes()
    if not roles.settings.prediction:
        beside = [cells for cells in rows if cells.name not in (roles.label, *roles.results) and is_plain(cells.dtype)]
        return _wrong_at_best_cut(roles.table.numbers(rows[column]), classes.keys_of(rows[roles.label]), beside)
    return classes.keys_of(rows[column]).ne_missing(classes.keys_of(rows[roles.label])).to_numpy().astype(np.float64)


def _wrong_at_best_cut(scores: Floats, labels: pl.Series, beside: Sequence[pl.Series]) -> Floats:
    """A stand-in for the loss of a score: the mistakes at the cut-off that best tells the commonest class."""
    is_usual, scores = (labels == labels.mode().min()).to_numpy(), np.nan_to_num(scores)
    cuts = np.unique(scores)
    usual, rest = (
        np.searchsorted(np.sort(scores[own]), cuts, "right") / max(own.sum(), 1) for own in (is_usual, ~is_usual)
    )
    best = np.abs(usual - rest).argmax()
    belongs_below = is_usual == (usual[best] >= rest[best])
    cut = np.clip(cuts[best], *_flawless_cuts(scores, belongs_below, beside))
    return np.asarray((scores <= cut) != belongs_below, np.float64)


def _flawless_cuts(scores: Floats, belongs_below: Mask, beside: Sequence[pl.Series]) -> tuple[float, float]:
    """The least and greatest cut-off with no mistake on the rows of some value of a column; any, if there are none.

    Labels that were copied from a score show only at their own cut-off, which need not be the best for all the rows.
    """
    sides = pl.DataFrame({"score": scores}).select(
        below=pl.when(pl.Series(belongs_below)).then("score"), above=pl.when(pl.Series(~belongs_below)).then("score")
    )
    is_flawless = pl.max("below") < pl.min("above")
    is_large = (4 * pl.len() >= scores.size) & (pl.min_horizontal(pl.count("below", "above")) >= MISTAKES_DUE)
    for cells in beside:
        parts = sides.group_by(part=cells).agg(pl.max("below"), pl.min("above"), is_sign=is_flawless & is_large)
        for below, above in parts.filter("is_sign").sort("below", "above")[["below", "above"]].rows():
            return below, math.nextafter(above, -math.inf)
    return -math.inf, math.inf


def are_wrong(marks: pl.Series) -> pl.Series:
    text = as_text(marks)
    right = [value for value in text.drop_nulls().unique() if is_right(value, marks.name, decimal_comma=True)]
    return ~text.is_in(right).fill_null(False)


def handicapped(roles: Roles, own: Effects, part: Mask, where: str, cure: str) -> Doubt:
    """The doubt that the mistakes of the one model in `roles` crowd into a part for no fault of its own."""
    text = (
        f"{listed(roles.results)} makes {percent(own.losses[part].sum() / own.losses.sum())} of its mistakes where "
        f"{where}, which flatters the other model. {cure}, run those rows again."
    )
    return Doubt(assumption="true-labels", text=text)
