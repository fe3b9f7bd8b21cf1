"""The sign that pairs, such as two records to be matched, are listed in both orders."""

import itertools
import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._keys import Key
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import first_rows, spread_rows
from pacwise.tables import as_text, words

_OF_A_MEMBER = re.compile(r"id(_|\d|$)|left|right|source|target|src|dst|node|record|_[ab]$")  # of a pair, if a number
_MOST_COLUMNS, _FEWEST_MIRRORED = 8, 20


def mirrored_pairs(roles: Roles) -> Iterator[Doubt]:
    """Most pairs stand there in both orders, although few of all the possible pairs do."""
    if roles.settings.cluster is not None or roles.is_inner:
        return
    head = roles.table.head()
    columns = [name for name in roles.examined if name not in roles.few_values]
    columns = [name for name in columns if _OF_A_MEMBER.search(words(name)) or Key.of(head[name][:20]).numbers is None]
    values = {name: set(as_text(head[name]).drop_nulls()) for name in columns[:_MOST_COLUMNS]}
    pairs = [pair for pair in itertools.combinations(values, 2) if not values[pair[0]].isdisjoint(values[pair[1]])]
    label = roles.label or roles.results[0]
    for sample in (first_rows, spread_rows) if pairs else ():
        rows = sample(roles.table, list(dict.fromkeys([*itertools.chain(*pairs), label])))
        for one, other in pairs:
            if _are_mirrored(*map(as_text, (rows[one], rows[other], rows[label]))):
                text = (
                    f"Most pairs of {listed([one, other])} are there in both orders, so each counts twice. Keep one "
                    f"order of each, or add a column that names the pair and {roles.cure_for_repeats('PAIR')}."
                )
                yield Doubt(assumption="independent-rows", text=text)
                return


def _are_mirrored(left: pl.Series, right: pl.Series, labels: pl.Series) -> bool:
    """A match and its return differ in their labels. Routes between a few towns are mirrored by chance."""
    pairs = (
        pl.DataFrame({"left": left, "right": right, "label": labels}).filter(left != right).unique(maintain_order=True)
    )

    def mirrored(others: pl.DataFrame, *more: str) -> int:
        turned = others.rename({"left": "right", "right": "left"})
        return pairs.join(turned, on=["left", "right", *more], how="semi").height

    if (found := mirrored(pairs)) <= max(_FEWEST_MIRRORED, left.len() / 2):
        return False
    by_chance = mirrored(pairs.with_columns(pairs["right"].shuffle(seed=0)))
    return mirrored(pairs, "label") > 0.9 * found and 4 * by_chance < pairs.height
