"""How many rows each stratum has: from the rest of the file, from a pool, or from weights."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from pacwise._checks import MAX_N
from pacwise._errors import InputError
from pacwise._printing import counted, listed, number, percent
from pacwise.certificate import Doubt
from pacwise.observations._columns._names import is_id
from pacwise.observations._doubts._vocabulary import OF_LABELLING
from pacwise.observations._labels import loose_key
from pacwise.observations._strata._labelled import LabelledRows, Labelling
from pacwise.observations._strata._membership import matches_in, membership_doubts
from pacwise.observations._strata._other_draws import copies_in_pool, finer_strata, missing_weight
from pacwise.observations._strata._randomness import bunching_doubts, columns_to_compare, unlike_doubts
from pacwise.observations._strata._skipped import columns_with_gaps, skipped_doubts
from pacwise.observations._strata._splitters import Splitter
from pacwise.observations._strata._survey import Survey, plain_ids, shared_id, survey
from pacwise.observations._tally._repeated import has_repeats
from pacwise.tables import Table, words

_OF_A_TOTAL = re.compile(r"(^|_)(size|total|population|pop|pool)(_|$)(?!.*(weight|wt))")
_LEAST_PLAIN_WEIGHT = 5  # few samples hold over a fifth of a stratum, and relative weights are mostly near 1


@dataclass(frozen=True)
class Sizes:
    """The rows of each stratum in the pool, its labelled ones included, and how many are labelled."""

    rows: Mapping[str, int]
    labelled: Mapping[str, int]
    doubts: Sequence[Doubt] = ()
    notes: Sequence[str] = field(default_factory=list)
    weighted: Mapping[str, float] | None = None  # the sums of the weights, where nothing confirms that they are counts

    @property
    def total(self) -> int:
        return sum(self.rows.values())

    def require_total(self, population: int | None) -> None:
        if population not in (None, self.total):
            raise InputError(
                f"--population is {population:,}, but the pool has {self.total:,} rows. Give that number if those are "
                "all the rows that the sample was drawn from, its own included."
            )


def sizes_in_file(table: Table, splitter: Splitter, labelling: Labelling, *, is_confirmed: bool) -> Sizes:
    compared = columns_to_compare([table], [*labelling.columns, splitter.columns[0]])
    watched = [*compared, *columns_with_gaps(table, [*compared, *labelling.columns, *splitter.columns])]
    found = _labelled_survey(table, splitter, labelling, watched)
    labelled, others = found.labelled.rows, found.unlabelled.rows
    doubts, notes = list(unlike_doubts(labelled, others, compared, table)), list[str]()
    doubts = doubts or skipped_doubts(found, labelling, watched)
    doubts += [*bunching_doubts(labelled, others, table.name, notes), *finer_strata(table, splitter, table)]
    # The labelled rows may have been added to the pool, and not joined to it.
    id_column = next((name for name in table.columns if is_id(name) and not OF_LABELLING.search(words(name))), None)
    if not is_confirmed and id_column is not None and has_repeats(table, id_column):
        rows = LabelledRows(table, labelling, (), None).collect([id_column])
        doubts += copies_in_pool(table, id_column, plain_ids(rows[id_column]).to_list(), labelling.columns)
    if 2 * found.labelled_sizes.total() > found.sizes.total() and not is_confirmed:
        text = (
            f"Most rows of {table.name} are labelled, so it may be a sample with a few gaps, and not the whole pool. "
            "If so, give the rows that it was drawn from with --pool."
        )
        doubts.append(Doubt(assumption="random-sample", text=text))
    return Sizes(found.sizes, found.labelled_sizes, doubts, notes)


def sizes_in_pool(
    table: Table,
    pool: Table,
    splitter_of: Callable[[Table], Splitter],
    labelling: Labelling,
    *,
    id_column: str | None,
    population: int | None,
    is_about_pool: bool,
) -> Sizes:
    """The pool holds the labelled rows too, unless its ids or the `population` show that it holds only the others."""
    splitter, pool_splitter = splitter_of(table), splitter_of(pool)
    taken = [*labelling.columns, splitter.columns[0], pool_splitter.columns[0], *filter(None, [id_column])]
    shared, id_column = columns_to_compare([table, pool], taken), id_column or shared_id(table, pool)
    drawn = _labelled_survey(table, splitter, labelling, shared, id_column)
    sought = [name for name, _ in drawn.ids]
    # With ids the labelled rows are found in the pool, where they have columns and places that the sample lacks.
    compared = [*shared, *columns_to_compare([pool], [*taken, *shared])] if sought else shared
    whole = survey(pool, pool_splitter, compared, id_column=id_column and pool.find(id_column), sought=sought)
    if not whole.sizes:
        raise InputError(f"The pool, {pool.name}, has no rows. Give the file that the labelled rows were drawn from.")
    spelling = _spelled_as(whole.sizes, drawn.sizes)
    rows = Counter({spelling.get(name, name): size for name, size in whole.sizes.items()})
    has_ids = drawn.ids.total() == drawn.labelled_sizes.total()
    is_one_file = drawn.sizes.total() == rows.total()
    columns = list(dict.fromkeys([*splitter.columns, *shared]))
    matches = None if has_ids and whole.ids else matches_in(pool, table, columns)
    is_apart = population == rows.total() + drawn.sizes.total() or (bool(sought) and not is_about_pool)
    doubts: list[Doubt] = []
    if is_apart and not whole.ids:
        if matches is not None and matches.are_in_pool:
            cure = f"Make their {listed([id_column])} agree" if id_column else f"Give --population {rows.total()}"
            raise InputError(f"Going by their cells, {pool.name} holds the labelled rows too. {cure}.")
        rows += drawn.sizes
        notes = [f"Took {pool.name} for the unlabelled rows alone, which makes {rows.total():,} rows in all."]
    else:
        _refuse_strangers(drawn, whole, rows, spelling, id_column)
        notes = [f"Took the {rows.total():,} rows of {pool.name} for the whole pool, the labelled ones included."]
        is_confirmed = population is not None
        if is_one_file and 2 * drawn.labelled_sizes.total() > rows.total() and not is_confirmed:
            raise InputError(
                f"The pool, {pool.name}, has no more rows than the sample, so it cannot show the strata's sizes. "
                "Give the file that the sample was drawn from."
            )
        if matches is not None and matches.missing and sought:
            raise InputError(
                f"Some labelled rows of {table.name} have no {listed([id_column])}, and not all can be found in "
                f"{pool.name} by their cells. Fill in the ids, or remove the rows that were not drawn from it."
            )
        if matches is not None and matches.missing and matches.are_in_pool:
            notes.append(f"Going by their cells, {matches.missing:,} of them cannot be found there. Were they edited?")
        if matches is not None and not is_one_file:
            doubts += membership_doubts(
                matches, drawn.sizes, rows, pool.name, is_about_pool=is_about_pool, is_confirmed=is_confirmed
            )
    if has_ids and whole.ids.total() == drawn.ids.total():
        doubts += unlike_doubts(whole.labelled.rows, whole.unlabelled.rows, compared, pool)
        doubts += bunching_doubts(
            whole.labelled.rows, whole.unlabelled.rows, pool.name, notes, is_in_parts=len(pool.sources) > 1
        )
    elif whole.unlabelled.rows.height:
        others = whole.unlabelled.rows.with_columns(pl.col("stratum").replace(spelling))
        doubts += unlike_doubts(drawn.labelled.rows, others, shared, table)
    if drawn.sizes.total() < rows.total():
        doubts += _unfinished(drawn)
    if population is None and id_column is not None and whole.ids.total() > drawn.ids.total():
        doubts += copies_in_pool(pool, pool.find(id_column), sought, labelling.columns)
    doubts += [
        *finer_strata(table, splitter, pool if is_about_pool else None),
        *missing_weight(table, pool, rows.total()),
    ]
    return Sizes(rows, drawn.labelled_sizes, doubts, notes)


def sizes_by_weight(
    table: Table, splitter: Splitter, labelling: Labelling, weight: str, *, is_confirmed: bool
) -> Sizes:
    found, weights = _labelled_survey(table, splitter, labelling, []), _weights(table, splitter, weight)
    weighted = {name: weights[name] * size for name, size in found.sizes.items()}
    rows = {name: round(size) for name, size in weighted.items()}
    if sum(rows.values()) > MAX_N:
        raise InputError(f"The weights in {listed([weight])} add up to over {MAX_N:,} rows, which is the limit.")
    doubts = [*_unfinished(found), *finer_strata(table, splitter)]
    if not is_confirmed and _OF_A_TOTAL.search(words(weight)):
        text = (
            f"{listed([weight])} is named like a stratum's total, but a weight is the number of rows that one row "
            f"stands for. If it is the total, divide it by the rows drawn; if not, give "
            f"--population {sum(rows.values())}."
        )
        doubts.append(Doubt(assumption="random-sample", text=text))
    elif not is_confirmed and (sign := _sign_of_relative_weights(weights, found.sizes)):
        text = (
            f"{sign}. If the weights are only relative, scale them to the rows that each stands for; if not, give "
            f"--population {sum(rows.values())}."
        )
        doubts.append(Doubt(assumption="random-sample", text=text))
    return Sizes(rows, found.labelled_sizes, doubts, weighted=None if is_confirmed else weighted)


def _sign_of_relative_weights(weights: Mapping[str, float], drawn: Mapping[str, int]) -> str | None:
    """Taken for counts, relative weights misstate the pool that the claim is about."""
    least = min(sorted(weights), key=weights.__getitem__)
    if weights[least] < _LEAST_PLAIN_WEIGHT:
        share = "every row" if weights[least] == 1 else percent(1 / weights[least])
        return f"A weight of {weights[least]:g} says that {share} of the stratum {listed([least])} was drawn"
    if math.isclose(sum(weights.values()), 100):
        return "The strata's weights add up to 100, as percentages do"
    for name, weight in sorted(weights.items()):
        rows, decimals = weight * drawn[name], len(f"{weight:.7g}".partition(".")[2])
        if decimals and abs(rows - round(rows)) > drawn[name] * 10.0**-decimals:
            return f"The weights in the stratum {listed([name])} add up to {rows:,.2f}, which is no number of rows"
    return None


def _labelled_survey(
    table: Table, splitter: Splitter, labelling: Labelling, compared: Sequence[str], id_column: str | None = None
) -> Survey:
    found = survey(table, splitter, compared, labelling=labelling, id_column=id_column)
    if not found.labelled_sizes:
        raise InputError(f"No row of {table.name} is labelled in {listed(labelling.columns)}. Fill in those drawn.")
    return found


def _spelled_as(names: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For the names that `others` spells otherwise, as a spreadsheet does TRUE and true, that spelling."""
    own, theirs = set(names), set(others)
    keys = Counter(map(loose_key, own)) + Counter(map(loose_key, theirs))
    by_key = {loose_key(name): name for name in theirs - own}
    return {name: by_key[key] for name in own - theirs if (key := loose_key(name)) in by_key and keys[key] == 2}


def _refuse_strangers(
    drawn: Survey, whole: Survey, rows: Counter[str], spelling: Mapping[str, str], id_column: str | None
) -> None:
    pool = whole.table.name
    cure = (
        "Give the file that they were drawn from. If it holds only the other rows, add --population "
        f"{rows.total() + drawn.sizes.total()}."
    )
    known = Counter({(name, spelling.get(stratum, stratum)): count for (name, stratum), count in whole.ids.items()})
    if strangers := sorted(name or "0" for name, _ in drawn.ids - known):
        raise InputError(
            f"{counted(len(strangers), 'labelled row')} ({id_column} {listed(strangers, 3)}) cannot be found in "
            f"{pool}, in the same stratum and as many times. {cure}"
        )
    for name in sorted(drawn.sizes - rows):
        raise InputError(
            f"The labelled rows are not all in the pool: the stratum {listed([name])} has {drawn.sizes[name]:,} rows "
            f"in {drawn.table.name}, and {rows[name]:,} in {pool}. {cure}"
        )


def _unfinished(drawn: Survey) -> list[Doubt]:
    if not (blank := drawn.sizes.total() - drawn.labelled_sizes.total()):
        return []
    text = (
        f"{blank:,} of the {drawn.sizes.total():,} rows that were drawn {'has' if blank == 1 else 'have'} no label. "
        "If they were passed over for being hard, the rest are not a random draw. Label them all."
    )
    return [Doubt(assumption="random-sample", text=text)]


def _weights(table: Table, splitter: Splitter, weight: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for batch in table.batches([*splitter.columns, weight]):
        pairs = pl.DataFrame({"stratum": splitter.names_of(batch), "weight": table.numbers(batch[weight])})
        for name, value in pairs.unique(maintain_order=True).iter_rows():
            if not 1 <= value <= MAX_N:
                raise InputError(
                    f"The column {listed([weight])} holds {'a gap' if math.isnan(value) else f'{value:g}'}. A weight "
                    "is how many rows of the pool a row stands for, so at least 1. Scale them, or give --pool."
                )
            if abs(found.setdefault(name, value) - value) > 1e-9 * value:
                raise InputError(
                    f"The weights vary within the stratum {listed([name])}: {number(found[name], digits=10)} and "
                    f"{number(value, digits=10)}. Give as --strata a column within which each row had the same chance. "
                    "If each row had a chance of its own, as in many surveys, no bound here holds: draw a sample with "
                    "`pacwise sample`."
                )
    return found
