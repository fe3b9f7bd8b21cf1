"""How the views of `compare` word, print and draw a metric and the differences in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from pacwise._printing import Direction, counted, exact_percent, number, percent
from pacwise.certificate import Certificate, Claim, Requirement, Settings
from pacwise.metrics import ERROR, LOSS, METRICS, subject_of
from pacwise.report._bounds_picture import MOST_ROWS
from pacwise.report._figure import BLUE, GREY, RED, label, width_for
from pacwise.report._view import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Scale:
    """The metric that a difference is in."""

    words: str
    is_percentage: bool
    higher_is_better: bool | None

    @classmethod
    def of(cls, difference: str, settings: Settings) -> Self:
        metric = subject_of(METRICS[difference])
        metric = LOSS if metric == ERROR and settings.loss is not None else metric
        words = metric.words if settings.beta is None else metric.words.replace("F-beta", f"F{settings.beta:g}")
        return cls(words, metric.is_percentage, metric.higher_is_better)

    def shown(self, value: float | None, direction: Direction = "nearest") -> str:
        return "-" if value is None else (percent if self.is_percentage else number)(value, direction)

    def mark(self, axes: Axes) -> None:
        """Put ticks on this scale along the horizontal axis."""
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        if self.is_percentage:
            axes.xaxis.set_major_formatter(PercentFormatter(1))


def sample_of(certificate: Certificate) -> str:
    rows = counted(certificate.data.rows_used, "row")
    return f"{counted(certificate.claims[0].n, 'cluster')} ({rows})" if "cluster" in certificate.settings else rows


def differences_picture(claims: Sequence[Claim], scale: Scale, requirements: Sequence[Requirement]) -> Picture:
    """A line for all rows, and one for each group that there is room for, in the table's order."""
    rules = [requirement for requirement in requirements if requirement.metric == claims[0].metric]
    overall, *groups = claims
    caption = f"The difference in {scale.words}{', by group' if groups else ''}."
    key = [
        "A dot is the observed difference, and its line holds the true one.",
        "There is a winner only if the line is clear of 0.",
    ]
    if rules:
        key.append("The dashed line is the required limit.")
    kept = {claim.group for claim in sorted(groups, key=lambda claim: _priority(claim, rules))[: MOST_ROWS - 1]}
    if len(kept) < len(groups):
        first = "those in which a requirement is not proven, then the clearest" if rules else "the clearest"
        caption += f" These are {len(kept)} of the table's {len(groups):,} groups: {first}."
    shown, limits = [overall, *(claim for claim in groups if claim.group in kept)], [rule.limit for rule in rules]
    size = width_for(claim.group or "" for claim in shown), 1.8 + 0.24 * len(shown)
    return Picture(caption, lambda axes: _draw(axes, shown, scale, limits), size, key)


def _priority(claim: Claim, rules: Sequence[Requirement]) -> tuple[bool, float]:
    """The groups that stop a gate come first, and then those furthest from a tie."""
    return all(rule.status(claim) == "proven" for rule in rules), min(-claim.lower, claim.upper)


def _draw(axes: Axes, claims: Sequence[Claim], scale: Scale, limits: Sequence[float]) -> None:
    axes.axvline(0, color=GREY, linewidth=1)
    for limit in limits:
        axes.axvline(limit, color=RED, linestyle="--", linewidth=1.2)
        text, place = exact_percent(limit) if scale.is_percentage else f"{limit:g}", axes.get_xaxis_transform()
        offset, side = ((-3, 3), "right") if limit < 0 else ((3, 3), "left")  # away from the line at 0
        axes.annotate(text, (limit, 0), offset, place, "offset points", ha=side, color=RED, fontsize=9)
    for row, claim in enumerate(claims):
        ends = [claim.lower, claim.upper]
        axes.plot(ends, [row, row], "|-", color=BLUE, linewidth=2.5, markersize=11, markeredgewidth=2.5)
        if claim.estimate is not None:
            axes.plot([claim.estimate], [row], "o", color=BLUE, markersize=7)
    reach = 1.15 * max(*(max(-claim.lower, claim.upper) for claim in claims), *map(abs, limits), 1e-12)
    axes.set(xlim=(-reach, reach), ylim=(len(claims) - 0.3, -0.7), xlabel=f"difference in {scale.words}")
    names = ["all rows" if claim.group is None else label(claim.group, 24) for claim in claims] if claims[1:] else []
    axes.set_yticks(range(len(names)), names, fontsize=9)
    axes.tick_params(axis="y", length=0)
    a, b = (label(model, 26) for model in claims[0].parameters["models"])
    left, right = (a, b) if scale.higher_is_better is False else (b, a)
    word = "higher" if scale.higher_is_better is None else "better"
    line_end = "\n" if len(left + right) > 20 else ""  # two long names would meet
    axes.set_title(f"← {word}: {left}{line_end}", loc="left", fontsize=9)
    axes.set_title(f"{word}: {right} →", loc="right", fontsize=9)
    axes.spines["left"].set_visible(False)
    scale.mark(axes)
