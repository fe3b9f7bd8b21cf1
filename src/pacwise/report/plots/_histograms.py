"""How a quantity was spread over trials, against a limit."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._printing import exact_percent, percent
from pacwise.bounds import Floats, floats
from pacwise.report._figure import BLUE, ORANGE, RED
from pacwise.report.plots._axes import axes, percent_ticks
from pacwise.simulation import above


def risk_distribution(risks: ArrayLike, *, epsilon: float | None = None, ax: Axes | None = None) -> Axes:
    """A histogram of risks, such as those of a `PacCheck`, with the ones above ε marked."""
    values = floats("risks", risks).ravel()
    if not values.size:
        raise InputError("There are no risks to draw. Give those of check_pac, as check.risks.")
    name = "" if epsilon is None else f"ε = {exact_percent(_checks.rate('epsilon', epsilon, zero=True))}"
    return histogram({"": values}, limit=epsilon, limit_name=name, quantity="true risk", ax=ax)


def histogram(
    values: Mapping[str, Any],
    *,
    limit: float | None,
    limit_name: str,
    quantity: str,
    tail: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Whole numbers are shown as counts and the rest as rates. A single series has its `tail` marked."""
    ax = axes(ax)
    pooled = np.concatenate(list(values.values()))
    edges = _edges(pooled, limit)

    def bars(series: Any, trials: int, colour: str, name: str) -> None:
        shares = np.histogram(series, edges)[0] / trials
        ax.stairs(shares, edges, fill=True, color=colour, alpha=0.85 if len(values) == 1 else 0.6, lw=0, label=name)

    for (name, series), colour in zip(values.items(), (BLUE, ORANGE), strict=False):
        bars(series, len(series), colour, name)
    if limit is not None:
        ax.axvline(limit, color="black", linestyle="--", linewidth=1, label=limit_name)
        if tail and len(values) == 1:
            over = above(pooled, limit)
            bars(pooled[over], len(pooled), RED, f"above it: {percent(over.mean())} of trials")
        ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 1.03),
            ncols=2,
            fontsize=9,
            frameon=True,
            edgecolor="none",
            framealpha=1,
            columnspacing=1,
            handlelength=1.5,
        )
    ax.set(xlabel=quantity, ylabel="share of trials", ylim=(0, 1.18 * ax.get_ylim()[1]))
    percent_ticks(ax.yaxis)
    if pooled.dtype.kind == "f":
        percent_ticks(ax.xaxis)
    return ax


def _edges(values: Floats, limit: float | None) -> Floats:
    """Bins with an edge at the limit. On a lattice each bin gets the same number of values, or it would show a comb."""
    anchor = float(values.min()) if limit is None else limit
    low, high = min(values.min(), anchor), max(np.quantile(values, 0.9995, method="higher"), anchor)
    width = (high - low) / np.clip(math.sqrt(len(values)) / 1.8, 25, 175) or 0.001
    steps = np.diff(np.unique(values.round(12)))
    if steps.size > 2 and np.allclose(steps / steps.min(), np.rint(steps / steps.min()), atol=1e-3, rtol=0):
        step = float(steps.min())
        width = step * math.ceil(width / step)
        anchor = values[0] + step * (math.floor((anchor - values[0]) / step + 1e-6) + 0.5)
    elif anchor > low + width:  # so that the first bin is a whole one
        width = (anchor - low) / round((anchor - low) / width) * (1 + 1e-6)
    return anchor + 1e-9 * width + width * np.arange((low - anchor) // width - 1, (high - anchor) // width + 2)
