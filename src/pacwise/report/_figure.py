"""The look that all pictures share, and turning a drawing into a file."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from pacwise._printing import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#6b7280"
PALE_GREY = "#e5e7eb"  # for grid lines
WIDTH = 4.4  # of a picture on a page, in inches: 9-point type is then 10 pixels high on a phone
_STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "legend.frameon": False,
    "svg.hashsalt": "pacwise",
    "text.usetex": False,
}


def label(text: str, most: int = 40) -> str:
    """Users' text for a plot: shortened in the middle, and never read as mathematics."""
    text = printable(text)
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
    return text.replace("$", r"\$")


def width_for(names: Iterable[str]) -> float:
    """Of a picture whose rows have these names."""
    return WIDTH + (0.4 if max(map(len, names)) > 16 else 0)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the rows 0, 1, ... down the vertical axis."""
    axes.set_yticks(range(len(names)), [label(name, 32) for name in names], fontsize=9)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.set_axisbelow(True)


def image(draw: Callable[[Figure], object], size: tuple[float, float], file_type: str) -> bytes:
    """A drawing as the bytes of a png, svg or pdf file. It needs no display and leaves pyplot alone."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables beside the picture show such names whole
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        stream = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
        figure.savefig(stream, format=file_type, dpi=130, metadata=undated.get(file_type))
    return stream.getvalue()
