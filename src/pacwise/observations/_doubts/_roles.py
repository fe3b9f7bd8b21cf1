"""What the doubts are told about a table."""

import functools
import re
import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from shlex import quote
from string import digits

import polars as pl

from pacwise._errors import InputError
from pacwise.certificate import Settings
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._vocabulary import is_model_family
from pacwise.observations._labels import ABSENT, Classes, loose_key
from pacwise.observations._rows._views import Values, conditions_of, unfiltered
from pacwise.observations._tally._tally import tally_values
from pacwise.tables import Table, as_text, is_plain, words

TRUE, FALSE = {"1", "yes", "y", "t"}, {"0", "no", "n", "f"}  # as `loose_key` spells them
FEW_VALUES = 20
_MANY_RIVALS = 5
MOST_RESULTS = 30  # of more models, the first are examined
_MOST_MEASUREMENTS = 20
_UNNAMED_IN_AN_ENGINE = re.compile("(column|_c)0+")  # as DuckDB and Spark call it
MOST_COLUMNS = 200  # of a wider table, only the first columns and those with a known name are looked at


@dataclass(frozen=True, kw_only=True)
class Roles:
    """The parts that a table's columns play.

    Attributes:
        results: The models' predictions, marks, losses or scores.
        alike: Further columns that look like results, and so name no examples.
        taken: Any further columns that an option gave a part, such as groups.
        rows: How many were counted, where that is known.
        can_cluster: Whether the command has a --cluster for a cure to point to.
        may_be_training_rows: Whether the claim pays for fitting to these rows.
        labels_matter: Whether the claim depends on how common each class is, as precision does.
        is_inner: Whether these are only some columns of a table whose repeats have been looked for.
        step: For how many rows each one stands, where the table is itself a sample of another.
        paths: For the fields of a nested cell, what an option must call each, such as 'meta.split' for 'split'.
    """

    table: Table
    settings: Settings
    label: str | None
    results: Sequence[str]
    alike: Collection[str] = ()
    taken: Collection[str] = ()
    rows: int | None = None
    can_cluster: bool = True
    may_be_training_rows: bool = False
    labels_matter: bool = False
    is_inner: bool = False
    step: float = 1
    paths: Mapping[str, str] = field(default_factory=dict)

    def of_one(self, model: str) -> "Roles":
        """As if the other models were not there."""
        rivals = [name for name in self.results if name != model]
        alike, taken = [*self.alike, *rivals], [*self.taken, *rivals]
        return replace(self, results=[model], alike=alike, taken=taken, is_inner=True)

    def within(self, table: Table, results: Sequence[str], alike: Collection[str] = ()) -> "Roles":
        """For a table that was set out from this one's rows, to which no option about rows applies."""
        table.decimal_comma = self.table.decimal_comma
        settings = replace(self.settings, where=None, id=None, model_column=None, cluster=None)
        return replace(
            self, table=table, settings=settings, results=results, alike=alike, taken=(), rows=None, is_inner=True
        )

    @functools.cached_property
    def others(self) -> list[str]:
        """The columns of plain values that hold neither labels nor results."""
        used, kinds = {self.label, *self.results}, self.table.head().schema
        return [column for column in self.table.columns if column not in used and is_plain(kinds[column])]

    @property
    def index(self) -> list[str]:
        """The column, if any, that numbers the rows as they stood in some frame."""
        unnamed = filter(_UNNAMED_IN_AN_ENGINE.fullmatch, self.table.columns[:1])
        return [name for name in (*self.table.index_columns, *unnamed) if name in self.others][:1]

    @functools.cached_property
    def unused(self) -> list[str]:
        used = {*self.taken, self.settings.cluster}
        return [column for column in self.others if column not in used]

    @functools.cached_property
    def glance(self) -> pl.DataFrame:
        """Rows from all over the table. Of many measurements, such as the numbers of an embedding, it has the first."""
        head, others = self.table.head(), self.others[:MOST_COLUMNS]
        measurements = (
            [name for name in others if _are_measurements(head[name])] if len(others) > _MOST_MEASUREMENTS else []
        )
        others = [name for name in others if name not in measurements[_MOST_MEASUREMENTS:]]
        columns = list(dict.fromkeys([*others, *self.results[:MOST_RESULTS], *filter(None, [self.label])]))
        return glance(self.table, columns) if others else head[columns]

    @functools.cached_property
    def examined(self) -> list[str]:
        """The unused columns whose values are looked at, whatever their names."""
        return [column for column in self.unused if column in self.glance]

    @property
    def texts(self) -> list[pl.Series]:
        """The glance at each examined column of text."""
        return [cells for name in self.examined if (cells := self.glance[name]).dtype == pl.String]

    @functools.cached_property
    def worded(self) -> list[pl.Series]:
        """The glance at each examined column of texts that differ in more than a number at their end."""
        return [cells for cells in self.texts if cells.drop_nulls().str.strip_chars_end(f"{digits}.").n_unique() > 1]

    @functools.cached_property
    def few_values(self) -> dict[str, set[str]]:
        """The columns that hold only a few different values, at least in their first rows, with those as words."""
        found, head = {}, self.table.head()
        for name in (name for name in self.glance.columns if name not in self.results[1:]):
            versions = (cells for cells in (self.glance[name], head[name]) if is_plain(cells.dtype))
            few = next((cells for cells in versions if cells.n_unique() <= FEW_VALUES + 1), None)
            if few is not None and not holds_objects(few):
                found[name] = {words(text) for text in as_text(few.unique()).drop_nulls()}
        return {name: values for name, values in found.items() if values}

    def new_classes(self) -> Classes:
        """With no labels known yet, to match cells as the options say."""
        return Classes([], match=self.settings.match or "loose", decimal_comma=self.table.decimal_comma)

    def is_constant(self, column: str) -> bool:
        """At a glance."""
        return column in self.glance and self.glance[column].n_unique() == 1

    def constant_number(self, column: str) -> float | None:
        numbers = self.table.try_numbers(self.glance[column][:1]) if self.is_constant(column) else None
        return None if numbers is None else float(numbers[0])

    def fixes_the_label(self, column: str) -> bool:
        """Whether each value of a column stands beside one label only."""
        rows = self.glance
        return self.label is not None and rows[list({column, self.label})].n_unique() == rows[column].n_unique()

    def is_a_rival(self, column: str) -> bool:
        """Another model that was left out. The rows that it finds easy are easy, whatever its name hints at."""
        cells = self.glance[column]
        if cells.name not in self.alike or cells.name in self.results or re.match("(is|has|was)_", words(cells.name)):
            return False
        if self.label is None:
            return is_model_family(cells.name) or len(self.alike) >= _MANY_RIVALS
        labels = as_text(self.glance[self.label])
        by_chance = labels.unique_counts().to_numpy().max() / labels.len()
        agrees = as_text(cells).eq_missing(labels).to_numpy().mean() > (1 + 3 * by_chance) / 4
        return bool(agrees) or is_model_family(cells.name)

    def holds_only(self, column: str, is_of_kind: Callable[[str], object]) -> bool:
        """Whether a column of few values holds only such words, but for gaps and under a fifth of strays."""
        values = self.few_values.get(column, set()) - set(map(words, ABSENT))
        strays = {value for value in values if not is_of_kind(value)}
        if not strays or strays == values:
            return bool(values) and not strays
        return 5 * has_words(self.glance[column], strays).sum() < has_words(self.glance[column], values).sum()

    def is_flag(self, column: str) -> bool:
        return column in self._flags

    @functools.cached_property
    def _flags(self) -> set[str]:
        return {name for name in self.few_values if self.holds_only(name, _is_true_or_false)}

    @property
    def are_scores(self) -> bool:
        """Whether the results are scores beside labels."""
        return self.label is not None and self.label not in self.results and not self.settings.prediction

    @property
    def weighs_labels(self) -> bool:
        """Scores may be cut anywhere, for precision too, so their labels always matter."""
        return self.labels_matter or self.are_scores

    @property
    def takes_model_column(self) -> bool:
        """Whether the command has a --model-column for a cure to point to. `learn` has only --cluster."""
        return self.can_cluster and self.label not in self.results

    @functools.cached_property
    def conditions(self) -> dict[str, Values]:
        """Those of --where, if the rows that they drop can still be read. Joining models leaves those behind."""
        whole, settings = unfiltered(self.table), self.settings
        if not settings.where or settings.model_column or not set(self.results) <= set(whole.columns):
            return {}
        try:
            return conditions_of(settings.where, whole, settings.match)
        except InputError:  # the column was used up in joining files
            return {}

    def cure_for_models(self, column: str) -> str:
        name = quote(column)
        return f"give --model-column {name}" if self.takes_model_column else f"keep one with --where {name}=NAME"

    def cure_for_repeats(self, key: str) -> str:
        return f"give --cluster {quote(key)}" if self.can_cluster else "keep one random row of each"


def _is_true_or_false(value: str) -> bool:
    return loose_key(value) in TRUE | FALSE


def _are_measurements(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_float() and cells.n_unique() > FEW_VALUES + 1
    return cells.n_unique() > FEW_VALUES + 1 and 2 * cells.str.contains(r"^-?\d+[.,]\d+(e-?\d+)?$").sum() > cells.len()


def has_words(cells: pl.Series, values: Collection[str]) -> pl.Series:
    """Which cells are one of these values, given as `Roles.few_values` gives them."""
    texts = as_text(cells)
    return texts.is_in([text for text in texts.drop_nulls().unique() if words(text) in values]).fill_null(False)


def holds_objects(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype == pl.Struct
    return bool(cells.str.starts_with("{").any() and cells.str.contains(r'^\{\s*"').any())


_CONSTANTS: weakref.WeakKeyDictionary[Table, Collection[str]] = weakref.WeakKeyDictionary()


def keep_constants(table: Table, columns: Collection[str]) -> None:
    """After a whole pass has shown that these columns have one value."""
    _CONSTANTS[table] = columns


def is_known_constant(table: Table, column: str) -> bool:
    return column in _CONSTANTS.get(table, ())


def values_of(table: Table, column: str) -> set[str] | None:
    """All the values of a column, '' for an empty cell. None if there are very many."""
    if is_known_constant(table, column):
        return {(as_text(table.head()[column])[0] or "").strip()}
    tally = tally_values(table, {}, [column], 1000)
    return None if tally.crowded else {value.strip() for value in tally.cells["value"].drop_nulls()} or {""}
