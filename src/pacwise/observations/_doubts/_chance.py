"""How often two columns would agree if their rows were in random order."""

from collections import Counter
from collections.abc import Mapping

import polars as pl


def matches_by_chance(one: Mapping[str, int], other: Mapping[str, int]) -> float:
    """In how many rows, given how often each value stands in each of two columns of one length."""
    return sum(count * other.get(value, 0) for value, count in one.items()) / max(sum(one.values()), 1)


def counts_of(cells: pl.Series) -> Counter[str]:
    return Counter(cells.to_list())


def agree_beyond_chance(labels: pl.Series, others: pl.Series, least_kappa: float = 0.25) -> bool:
    """Also true where too few rows have both to tell."""
    both = pl.DataFrame({"label": labels, "other": others}).drop_nulls()
    chance = matches_by_chance(counts_of(both["label"]), counts_of(both["other"]))
    return both.height < 30 or (both["label"] == both["other"]).sum() >= chance + least_kappa * (both.height - chance)
