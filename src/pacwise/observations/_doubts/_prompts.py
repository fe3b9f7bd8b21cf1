"""The sign that the model was shown the right answer."""

import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._vocabulary import is_a_reference
from pacwise.tables import as_text, words

_OF_AN_INPUT = re.compile(r"((model|full|user|rendered)_)?(prompt|input|question|query|instruction)(_text)?|text|body")
_AN_ANSWER = (
    r"""(?s)^.*\b(?:label|answer|class|category|gold|target|truth)["']? ?[:=] *["'(]?([^\s"'()][^\n"'()]{0,60})"""
)
_LONGEST, _FEWEST_ROWS = 2000, 30  # characters at the end of a prompt; rows


def labels_in_prompts(roles: Roles) -> Iterator[Doubt]:
    """The last line such as 'Label: billing' in a prompt gives the row's own label. A worked example's would not."""
    prompts = [cells for cells in roles.texts if _OF_AN_INPUT.fullmatch(words(cells.name))]
    label = roles.label or next(filter(is_a_reference, roles.examined), None)
    if not prompts or label is None or label in roles.results:
        return
    labels = as_text(roles.glance[label]).str.to_lowercase().str.strip_chars()
    for cells in prompts:
        shown = cells.str.tail(_LONGEST).str.to_lowercase().str.extract(_AN_ANSWER).str.strip_chars(" \r.,;}]")
        rows = pl.DataFrame({"label": labels, "shown": shown}).drop_nulls()
        is_shown = rows["label"] == rows["shown"]
        # Examples that were picked for being like the row often have its label too, but not all but always.
        strays, by_chance = (~is_shown).sum(), rows.height - max(rows["label"].unique_counts(), default=0)
        if by_chance >= _FEWEST_ROWS and 100 * strays <= by_chance:
            text = (
                f"{listed([cells.name])} states the row's own {listed([label])}, so the model could copy it. Take that "
                "out, and run the model again."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return
