"""A result as GitHub-flavoured Markdown, for a pull request."""

import re
from collections.abc import Sequence

from pacwise._printing import printable
from pacwise._result import Result
from pacwise.report._view import Grid, Listing, view_of

# Markup, and the marks that would turn a name into a link, a mention or an emoji.
_ACTIVE = re.compile(r"[\\`*\[\]|~$#@!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= \S)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def to_markdown(result: Result) -> str:
    """The result as Markdown in which users' names stay text."""
    view = view_of(result)
    parts = [*(f"> {_escaped(doubt)}" for doubt in view.doubts), f"**{_escaped(view.answer)}**"]
    for block in view.evidence:
        if isinstance(block, str):
            parts.append(_escaped(block))
        elif isinstance(block, Grid):
            parts.append(_table(block))
        elif isinstance(block, Listing):
            parts.append(_fenced("\n".join(map(printable, block.lines))))
    for heading, items in (("Assumes:", view.assumptions), ("Notes:", view.notes)):
        if items:
            parts += [heading, "\n".join(f"- {_escaped(item)}" for item in items)]
    return "\n\n".join(parts)


def stopped_by(doubts: Sequence[str]) -> str:
    return "\n\n".join([*(f"> {_escaped(doubt)}" for doubt in doubts), "**No verdict: a doubt is open.**"])


def _escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", printable(text).strip()).translate(_ENTITIES)


def _table(grid: Grid) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = ["---" if column < grid.text_columns else "---:" for column in range(len(grid.header))]
    header, *rows = ([_escaped(cell) for cell in row] for row in (grid.header, *grid.rows))
    return "\n".join(map(line, [header, rule, *rows]))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
