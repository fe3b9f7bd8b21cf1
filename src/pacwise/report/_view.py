"""What a person sees, apart from the medium. Every string is plain text: the renderers escape it."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pacwise._result import Result
from pacwise.certificate import Certificate, Doubt
from pacwise.report._figure import WIDTH

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Grid:
    """A table. The first `text_columns` are aligned left and the rest, numbers, right.

    A page for a phone breaks up the rows of a wide table, unless it `is_matrix`: one whose columns are classes.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    is_matrix: bool = False


@dataclass(frozen=True)
class Listing:
    """Lines whose indentation matters: a rule, or a command to run."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Picture:
    """Drawn only on a page. `size` is in inches; the wider it is, the smaller its type on a phone.

    `key` says how to read it. A page has each such sentence once, under the first picture that needs it.
    """

    caption: str
    draw: Callable[[Axes], object]
    size: tuple[float, float] = (WIDTH, 3.6)
    key: Sequence[str] = ()


Block = str | Grid | Listing | Picture


@dataclass(frozen=True, kw_only=True)
class View:
    """The answer first, in a sentence; then the evidence, a paragraph to a string; then what it rests on."""

    title: str
    answer: str
    evidence: Sequence[Block] = ()
    page_only: Sequence[Block] = ()  # further evidence, too wide for a terminal
    assumptions: Sequence[str] = ()
    notes: Sequence[str] = ()
    doubts: Sequence[str] = ()  # shown above the answer; `view_of` fills in a certificate's


def view_of(result: Result) -> View:
    view: View = importlib.import_module(f"pacwise.report.views.{result._view_name}").view(result)
    certificate = getattr(result, "certificate", result)
    if not isinstance(certificate, Certificate):
        return view
    raised = {doubt.text for doubt in certificate.doubts}
    notes = [note for note in view.notes if note not in raised]
    return replace(view, notes=notes, doubts=[_in_words(doubt) for doubt in certificate.doubts])


def _in_words(doubt: Doubt) -> str:
    if doubt.accepted:
        return f"Doubt, overruled by --assume {doubt.assumption}: {doubt.text}"
    return f"Doubt ({doubt.assumption}): {doubt.text}"
