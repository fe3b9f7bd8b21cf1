"""What the views of the lab's results share."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pacwise._printing import Direction, confidence, exact_percent, number, percent
from pacwise.report._figure import WIDTH
from pacwise.report._view import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pacwise.simulation import Comparison, PacCheck, Simulation

FIGURES = ("textbook", "exact", "observed")
_MARKS = {
    "≤": "≤ marks a proven upper bound. Even an exact one can lie far above the true figure for this problem.",
    "≈": "≈ marks an estimate from the trials. By chance it can land a little above a bound.",
}
_MODULES = {
    "failure_curve": "_curves",
    "growth": "_counting",
    "histogram": "_histograms",
    "labellings": "_counting",
    "learning_curve": "_curves",
    "memorized": "_geometry",
    "rectangle": "_geometry",
    "risk_distribution": "_histograms",
    "sample_complexity": "_curves",
    "sample_sizes": "_curves",
    "wedge": "_geometry",
}
_TALL = ("labellings", "learning_curve", "memorized", "rectangle", "wedge")


def picture(plot: str, caption: str, **arguments: Any) -> Picture:
    return Picture(caption, functools.partial(_draw, plot, arguments), (WIDTH, 4.4 if plot in _TALL else 3.6))


def _draw(plot: str, arguments: dict[str, Any], ax: Axes) -> None:
    getattr(importlib.import_module(f"pacwise.report.plots.{_MODULES[plot]}"), plot)(**arguments, ax=ax)


def pictures(simulation: Simulation, prefix: str = "") -> list[Picture]:
    return [picture(exhibit.plot, prefix + exhibit.caption, **exhibit.arguments) for exhibit in simulation._exhibits]


def verdict(result: PacCheck | Simulation, event: str) -> str:
    return (
        f"{'Consistent' if result.consistent else 'Not consistent'} with δ = {exact_percent(result.delta)}: "
        f"at n = {result.n:,}, {event} in {result.failures:,} of {result.trials:,} trials "
        f"({percent(result.failures / result.trials)})."
    )


def interval(result: PacCheck | Simulation) -> str:
    text = (
        f"The chance of that is between {percent(result.lower, 'down')} and {percent(result.upper, 'up')}, "
        f"with {confidence(result.false_alarm)} confidence."
    )
    if result.consistent and result.failures > result.delta * result.trials:
        text += " The observed rate is over δ, but these trials cannot tell that from luck."
    return text


def figures(row: Comparison) -> list[str]:
    outward: Direction = "up" if row.unit == "bound" else "nearest"
    is_size = row.what == "examples needed"
    is_promised = row.unit == "rate" and row.textbook is not None and row.textbook == row.exact  # both are δ
    bound = "≤ " if row.unit == "bound" or is_size or is_promised else ""
    estimate = "≈ " if row.unit != "count" or is_size else ""  # any other count is what a search found
    cells: list[tuple[str, float | None, Direction]] = [
        (bound, row.textbook, outward),
        (bound, row.exact, outward),
        (estimate, row.observed, "nearest"),
    ]
    return ["-" if value is None else mark + _cell(value, row.unit, direction) for mark, value, direction in cells]


def key(rows: Sequence[Sequence[str]]) -> list[str]:
    """What the marks in these rows of `figures` mean."""
    return [meaning for mark, meaning in _MARKS.items() if any(cell.startswith(mark) for row in rows for cell in row)]


def _cell(value: float, unit: str, direction: Direction) -> str:
    if unit == "count":
        return f"{value:,.0f}"
    if unit == "number":
        return number(value, digits=3)
    return number(value, direction, digits=3) if 0 < value < 1e-6 else percent(value, direction)
