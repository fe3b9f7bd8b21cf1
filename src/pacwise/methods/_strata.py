"""Theorems on a share of rows, from a sample in strata. docs/reference/strata.md says which is used when."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from pacwise import bounds, designs
from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.certificate import Bound, Side
from pacwise.designs import CaseControl, InStrata, Judged
from pacwise.methods._method import Method, Question
from pacwise.metrics import Dice, Mean, Rate, underlying_form


@dataclass(frozen=True)
class _Part:
    """A stratum's labelled rows that count towards the share, against it, and not at all. None where none can."""

    name: str
    size: float
    counted: int | None
    others: int | None
    neither: int | None
    in_pool: bool

    @property
    def tally(self) -> tuple[int | None, ...]:
        return self.counted, self.others, self.neither

    @property
    def labelled(self) -> int:
        return sum(count or 0 for count in self.tally)

    @property
    def kind(self) -> str:
        """Which of the three its rows can be, if they can be only two."""
        possible = tuple(count is not None for count in self.tally)
        kinds = {(True, True, False): "mixed", (True, False, True): "counted", (False, True, True): "others"}
        return kinds.get(possible, "any")  # type: ignore[arg-type]

    def count(self, events: int | None) -> "bounds.Count":
        return bounds.Count(events or 0, self.labelled, int(self.size) if self.in_pool else None)


class JudgedDraw(Method):
    """The bound on the pool's errors, carried over to new examples."""

    names = ("judged",)

    def supports(self, question: Question) -> bool:
        return _is_about_new_judged_rows(question) and isinstance(question.metric.form, Mean)

    def bound(self, question: Question) -> Bound:
        def limit(parts: Sequence[_Part], side: Side, log_delta: float) -> Fraction:
            first, *rest = (part.count(part.counted if side == "upper" else part.others) for part in parts)
            upper = Fraction(bounds.judged_upper(first, rest[0] if rest else None, log_delta))
            return upper if side == "upper" else 1 - upper

        return _bound(question, self.names[0], limit)


class TwoStrata(Method):
    """Buehler's limit, where the share is a function of two rates; the exact bound, where it is one rate.

    With the strata set by the prediction or by the class, each stratum has one rate. With W for the sizes, error is a
    weighted sum; 1/recall or 1/precision is 1 + W₀p₀/W₁p₁; and 1/Jaccard is (W₁ + W₀p₀)/W₁p₁, which gives F1.
    """

    names = ("two-strata",)

    def supports(self, question: Question) -> bool:
        if not isinstance(question.design, InStrata) or _is_about_new_judged_rows(question):
            return False
        kinds = sorted(part.kind for part in _relevant(_parts(question)))
        return kinds in (["mixed"], ["mixed", "mixed"], ["counted", "others"], ["mixed", "others"])

    def bound(self, question: Question) -> Bound:
        sizes = _evidence(question).weighted_sizes
        limit = _two_strata_limit if sizes is None else partial(_limit_also_for_larger_pools, sizes)
        return _bound(question, self.names[0], limit)


class StratifiedBetting(Method):
    names = ("stratified-betting",)

    def supports(self, question: Question) -> bool:
        return isinstance(question.design, InStrata) and not _is_about_new_judged_rows(question)

    def bound(self, question: Question) -> Bound:
        def limit(parts: Sequence[_Part], side: Side, log_delta: float) -> Fraction:
            if empty := [part.name for part in parts if not part.labelled]:
                raise InputError(f"The stratum {listed(empty)} has no labelled row. Label some rows of each.")
            bound = bounds.stratified_upper if side == "upper" else bounds.stratified_lower
            sizes, tallies = [part.size for part in parts], [part.tally for part in parts]
            return Fraction(bound(sizes, tallies, [(1, 1), (0, 1), (0, 0)], log_delta))

        return _bound(question, self.names[0], limit)


def _is_about_new_judged_rows(question: Question) -> bool:
    return isinstance(question.design, Judged) and question.design.pool is None


def _evidence(question: Question) -> "designs.Stratified":
    assert isinstance(question.evidence, designs.Stratified)  # not imported by name, since that would load Polars
    return question.evidence


def _parts(question: Question) -> list[_Part]:
    form = underlying_form(question.metric.form)
    counted: Sequence[str]
    others: Sequence[str]
    if isinstance(form, Rate):
        counted, others = form.counted, form.others
    else:
        counted, others = (["right"], ["wrong"]) if form == Mean(of_rest=True) else (["wrong"], ["right"])
    parts = []
    for stratum in _evidence(question).strata:
        neither = stratum.cells.keys() - {*counted, *others}
        found = (
            [stratum.cells[cell] for cell in cells if cell in stratum.cells] for cells in (counted, others, neither)
        )
        one, other, rest = (sum(counts) if counts else None for counts in found)
        parts.append(_Part(stratum.name, stratum.size, one, other, rest, not isinstance(question.design, CaseControl)))
    return parts


def _relevant(parts: Sequence[_Part]) -> list[_Part]:
    return [part for part in parts if (part.counted, part.others) != (None, None)]


def _limit_also_for_larger_pools(
    sizes: Mapping[str, float], parts: Sequence[_Part], side: Side, log_delta: float
) -> Fraction:
    """A bound on the stated pool, and on every larger one with the same shares.

    The bound for an endless pool does not cover every finite one, so it is taken at δ/ρ₀ρ₁, where ρ is a stratum's tail
    ratio: a tail's chance in the pool, over its binomial chance. The outcomes with a small p-value form a staircase,
    whose chance is then at most ρ₀ρ₁ times the binomial one. The rates are confined as before, since Bernstein's
    inequality holds in any pool.
    """
    total = sum(sizes[part.name] for part in _relevant(parts))
    endless = [replace(part, size=sizes[part.name] / total, in_pool=False) for part in parts]
    log_ratio = sum(part.count(None).log_tail_ratio for part in _relevant(parts))
    limits = _two_strata_limit(parts, side, log_delta), _two_strata_limit(endless, side, log_delta - log_ratio)
    return max(limits) if side == "upper" else min(limits)


def _two_strata_limit(parts: Sequence[_Part], side: Side, log_delta: float) -> Fraction:
    first, *rest = sorted(_relevant(parts), key=lambda part: part.kind)
    if all(part.kind == "mixed" for part in rest):
        upper = _mean_upper([first, *rest], side, log_delta)
        return upper if side == "upper" else 1 - upper
    (second,) = rest
    top, bottom = first.count(first.counted), second.count(second.others)
    # The share is 1/(1 + r·scale) if the first stratum adds only counted rows, and otherwise 1/(r·scale).
    scale = Fraction(second.size) / Fraction(first.size)
    offset = 0.0 if first.kind == "counted" else float(1 / scale)
    ratio = (bounds.ratio_upper if side == "lower" else bounds.ratio_lower)(bottom, top, log_delta, (offset, 0.0))
    if math.isinf(ratio):
        return Fraction(0)
    return 1 / max(Fraction(ratio) * scale + (first.kind == "counted"), Fraction(1))


def _mean_upper(parts: Sequence[_Part], side: Side, log_delta: float) -> Fraction:
    """A bound on the share of the counted rows, or for the lower side on that of the others."""
    first, *rest = (part.count(part.counted if side == "upper" else part.others) for part in parts)
    if first.pool is not None:
        most = bounds.judged_pool_upper(first, rest[0] if rest else None, log_delta)
        return Fraction(most, sum(int(part.size) for part in parts))
    if not rest:
        return Fraction(bounds.binomial_upper(first.k, first.n, log_delta=log_delta))
    upper = bounds.sum_upper(first, rest[0], (parts[0].size, parts[1].size), log_delta)
    return min(Fraction(upper * (1 + 1e-15)), Fraction(1))


def _bound(question: Question, method: str, limit: Callable[[Sequence[_Part], Side, float], Fraction]) -> Bound:
    parts, log_delta = _parts(question), question.budget_a_side.log_delta

    def of_metric(share: Fraction) -> Fraction:
        return 2 * share / (1 + share) if isinstance(question.metric.form, Dice) else share

    # A stratum without labels is left out of the estimate. The bounds allow it any rate.
    weights = [(Fraction(part.size) / part.labelled, part) for part in parts if part.labelled]
    counted = sum(weight * (part.counted or 0) for weight, part in weights)
    among = counted + sum(weight * (part.others or 0) for weight, part in weights)
    strata = [{"name": each.name, "size": each.size, "cells": dict(each.cells)} for each in _evidence(question).strata]
    return Bound(
        method=method,
        n=question.evidence.size,
        count=None,
        estimate=float(of_metric(Fraction(counted) / among)) if among else None,
        lower=bounds.rounded_down(of_metric(limit(parts, "lower", log_delta))) if question.needs("lower") else 0.0,
        upper=bounds.rounded_up(of_metric(limit(parts, "upper", log_delta))) if question.needs("upper") else 1.0,
        parameters={"strata": strata},
    )
