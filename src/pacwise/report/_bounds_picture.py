"""Claims as a picture: what was observed, how far the bound reaches, and where the requirement lies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pacwise._printing import exact_percent
from pacwise.certificate import Claim, Requirement
from pacwise.metrics import METRICS, Spread
from pacwise.report._figure import BLUE, GREEN, GREY, PALE_GREY, RED, name_rows, width_for
from pacwise.report._view import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 25


def certificate_pictures(
    claims: Sequence[Claim], name: str, requirements: Sequence[Requirement], noun: str = "model"
) -> Iterator[Picture]:
    """For each metric, a picture of the models, and one of the groups of the first model, which is called `name`."""
    leading = [claim for claim in claims if claim.model == claims[0].model]
    places = {group: place for place, group in enumerate(dict.fromkeys(claim.group for claim in leading))}
    ranks, has_said_so = _worst_ranks(leading), False
    for metric in dict.fromkeys(claim.metric for claim in leading):
        overall = [claim for claim in claims if claim.metric == metric and claim.group is None]
        groups = [claim for claim in leading if claim.metric == metric and claim.group is not None]
        if len(overall) > 1 or not groups:
            names = [name if claim.model == claims[0].model else claim.model for claim in overall]
            yield bounds_picture(overall, names, requirements, noun)
        if groups:
            # A long list is cut to its worst groups, the same in every picture and in the table's order.
            worst = sorted(groups, key=lambda claim: ranks[claim.group])[: MOST_ROWS - 1]
            shown = [*overall[:1], *sorted(worst, key=lambda claim: places[claim.group])]
            names = [f"{name}: all rows" if claim.group is None else claim.group for claim in shown]
            is_of_classes = not overall and not isinstance(METRICS[metric].form, Spread)
            caption = f"{_title(shown[0])}, by {'class' if is_of_classes else 'group'}."
            if len(groups) > len(worst) and not has_said_so:
                caption += f" Pictures show the {len(worst)} with the worst bounds, of {len(groups):,} in the table."
                has_said_so = True
            yield replace(bounds_picture(shown, names, requirements), caption=caption)


def bounds_picture(
    claims: Sequence[Claim], names: Sequence[str], requirements: Sequence[Requirement] = (), noun: str = "model"
) -> Picture:
    """One line for each claim, all on one metric, the first on top. Of a long list only the first are drawn."""
    shown = claims[:MOST_ROWS]
    rules = [requirement for requirement in requirements if requirement.metric == claims[0].metric]
    caption = f"{_title(claims[0])}, by {noun}." if len(claims) > 1 else f"{_title(claims[0])}."
    if len(claims) > len(shown):
        caption += f" These are the first {len(shown)} of {len(claims):,}; the table has them all."
    key = ["A dot is the estimate, and its line ends at the guaranteed bound."]
    if rules:
        key.append("The dashed line is the requirement's limit. Bounds that meet it are green, and the others grey.")
    size = (width_for(names), 1.1 + 0.24 * len(shown))
    return Picture(caption, lambda axes: _draw(axes, shown, names, rules), size, key)


def _title(claim: Claim) -> str:
    words = METRICS[claim.metric].words
    return words[0].upper() + words[1:]


def _worst_ranks(claims: Sequence[Claim]) -> dict[str | None, int]:
    """For each group, its place from the bottom in the metric by which it does worst."""
    ranks: dict[str | None, int] = {}
    for metric in {claim.metric for claim in claims}:
        own = (claim for claim in claims if claim.metric == metric and claim.group is not None)
        for rank, claim in enumerate(sorted(own, key=_worst_first)):
            ranks[claim.group] = min(rank, ranks.get(claim.group, rank))
    return ranks


def _worst_first(claim: Claim) -> float:
    is_lower = claim.side == "lower" or (claim.side == "both" and METRICS[claim.metric].higher_is_better)
    return claim.lower if is_lower else -claim.upper


def _draw(axes: Axes, claims: Sequence[Claim], names: Sequence[str], rules: Sequence[Requirement]) -> None:
    from matplotlib.ticker import MaxNLocator

    for row, claim in enumerate(claims):
        if claim.estimate is None:
            continue
        met = all(rule.status(claim) == "proven" for rule in rules)
        colour = BLUE if not rules else GREEN if met else GREY
        ends = {"upper": [claim.upper], "lower": [claim.lower], "both": [claim.lower, claim.upper]}[claim.side]
        axes.plot([min(claim.estimate, *ends), max(claim.estimate, *ends)], [row, row], color=colour, linewidth=2)
        axes.plot(ends, [row] * len(ends), "|", color=colour, markersize=9, markeredgewidth=2, clip_on=False)
        axes.plot([claim.estimate], [row], "o", color=colour, markersize=5, clip_on=False)
    is_rate = METRICS[claims[0].metric].is_percentage
    for rule in rules:
        axes.axvline(rule.limit, color=RED, linestyle="--", linewidth=1.2)
        limit = exact_percent(rule.limit) if is_rate else f"{rule.limit:g}"
        sign = rule.operator.replace("<=", "≤").replace(">=", "≥")
        place = axes.get_xaxis_transform()
        axes.annotate(f"{sign} {limit}", (rule.limit, 1), (0, 4), place, "offset points", color=RED, ha="center")
    name_rows(axes, names[: len(claims)])
    axes.set_xlabel(METRICS[claims[0].metric].words)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if is_rate:
        axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:.6g}%")
    axes.grid(axis="x", color=PALE_GREY)
