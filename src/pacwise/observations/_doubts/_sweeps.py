"""A --where that keeps one of several runs on the same examples."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from pacwise._errors import InputError
from pacwise.certificate import Settings
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._keys import Key
from pacwise.observations._doubts._roles import Roles, values_of
from pacwise.observations._doubts._spread import is_whole, spread_rows
from pacwise.observations._doubts._statistics import rank_correlation
from pacwise.observations._doubts._vocabulary import tells_of_a_trait
from pacwise.observations._rows._views import Values, conditions_of, unfiltered
from pacwise.observations._tally._tally import tally_values
from pacwise.tables import FrameTable, Table, as_text, words

_Totals = tuple[pl.DataFrame, pl.DataFrame]  # values of the columns in --where, and the `loss` and `len` of their rows

_MOST_KEYS, _MOST_CLASSES = 3, 1000
_FEWEST_SHARED = 30  # examples
_ROUND_NUMBER = 10
BEYOND_LUCK = 6  # standard deviations
_OF_PROGRESS = re.compile(
    r"(^|_)(model|checkpoint|ckpt|epoch|step|iter(ation)?|round|version|release|build|date|day|week|month|at)s?(_|$)"
    "|^(train(ing)?|data(set)?|sample)_size$"
)
_OF_A_TASK = re.compile(
    r"(^|_)(task|bench(mark)?|suite|subset|source|(test|eval)_set|config_name|level|difficulty)(_name)?$"
)
_OF_A_SETTING = re.compile(
    r"(^|_)(lr|rate|temp(erature)?|top|prompt|template|config|variant|params?|decay|size|step|shots?)(_|$)"
)
_PLAIN_CHOICE = re.compile(r"0(_0+)?|none|off|no|false|original|orig|clean|plain|base(line)?|default|final|last|full")


def passed_over(table: Table, settings: Settings) -> tuple[list[str], int] | None:
    """The columns that name models and of which --where keeps only some, with the number of models in them."""
    whole, conditions = unfiltered(table), _conditions(table, settings)
    columns = [name for name in filter(_names_runs, conditions) if _count(whole, [name]) > len(conditions[name].texts)]
    return (columns, _count(whole, columns)) if columns else None


def best_of_the_runs(roles: Roles) -> tuple[list[str], int] | None:
    """The columns by which --where keeps the run that does best, with the number of runs in them."""
    whole, conditions = unfiltered(roles.table), _conditions(roles.table, roles.settings)
    columns = [name for name in filter(_may_name_runs, conditions) if name not in (roles.label, *roles.results)]
    plain = {name for name in columns if _is_a_plain_choice(name, conditions[name])}
    if set(columns) <= plain or not set(roles.results) <= set(whole.columns):
        return None
    if (effects := Effects.of(roles, list(conditions), whole)) is None:
        return None
    samples = [_totals(effects, conditions)]
    columns = [name for name in columns if any(map(_may_keep_the_best, _runs(samples, name, conditions)))]
    columns = [name for name in columns if _names_runs(name) or _holds_the_same_examples(roles, name, conditions)]
    if columns and not is_whole(whole, list(conditions)):  # in a sample, another run may be ahead
        samples = _totals_of_all_rows(roles, conditions)
    columns = [name for name in columns if any(_keeps_the_best(own, name) for own in _runs(samples, name, conditions))]
    return None if set(columns) <= plain else (columns, _count(whole, columns))


def _conditions(table: Table, settings: Settings) -> dict[str, Values]:
    with contextlib.suppress(InputError):  # the column was used up in joining files
        return conditions_of(settings.where, unfiltered(table), settings.match) if settings.where else {}
    return {}


def _names_runs(column: str) -> bool:
    return names.names_a_model(column) or words(column) in ("epoch", "seed")


def _may_name_runs(column: str) -> bool:
    """Nobody picks a language by its results."""
    is_a_kind = names.is_a_kind_of_example(column) or tells_of_a_trait(column) or _OF_A_TASK.search(words(column))
    return names.is_run(column) or not is_a_kind


def _is_a_plain_choice(column: str, kept: Values) -> bool:
    """Such as the images without noise."""
    return not names.is_run(column) and any(_PLAIN_CHOICE.fullmatch(words(text)) for text in kept.texts)


def _count(whole: Table, columns: Sequence[str]) -> int:
    """How many combinations of values they hold. Two columns may well name one run."""
    most = max(len(values_of(whole, name) or ()) for name in columns)
    return max(most, spread_rows(whole, columns)[list(columns)].n_unique())


def _where_others_hold(rows: pl.DataFrame, conditions: Mapping[str, Values], column: str) -> pl.Series:
    hold = pl.repeat(True, rows.height, eager=True)
    for name in conditions.keys() - {column}:
        hold &= conditions[name].found_in(rows[name])
    return hold


def _totals(effects: Effects, conditions: Mapping[str, Values]) -> _Totals:
    groups = pl.DataFrame({str(place): as_text(effects.rows[name]) for place, name in enumerate(conditions)})
    totals = groups.with_columns(loss=effects.losses).group_by(groups.columns).agg(pl.sum("loss"), pl.len())
    values = pl.DataFrame([totals[str(place)].alias(name) for place, name in enumerate(conditions)])
    return values, totals[["loss", "len"]]


def _totals_of_all_rows(roles: Roles, conditions: Mapping[str, Values]) -> list[_Totals]:
    whole, found = unfiltered(roles.table), []
    for batch in whole.batches(list(dict.fromkeys([*conditions, *roles.results, *filter(None, [roles.label])]))):
        if effects := Effects.of(roles, list(conditions), FrameTable(batch), sample=Table.collect):
            found.append(_totals(effects, conditions))
    return found


def _runs(totals: Sequence[_Totals], column: str, conditions: Mapping[str, Values]) -> Iterator[pl.DataFrame]:
    """The mean loss of each run: over all rows, and where the other conditions hold. One that broke off is no rival."""
    if not totals:
        return
    values, sums = (pl.concat(parts) for parts in zip(*totals, strict=True))
    rows = sums.with_columns(run=values[column], kept=conditions[column].found_in(values[column]))
    for part in (rows, rows.filter(_where_others_hold(values, conditions, column))):
        runs = part.group_by("run").agg(pl.first("kept"), pl.sum("len"), loss=pl.sum("loss") / pl.sum("len"))
        runs = runs.filter(2 * pl.col("len") >= pl.col("len").filter("kept").min())
        if not runs["kept"].all():
            yield runs.with_columns(is_best=pl.col("loss") == pl.min("loss"))


def _may_keep_the_best(runs: pl.DataFrame) -> bool:
    in_order = runs.sort("loss", "len")
    return _are_close(in_order[:1], in_order.filter("kept")[:1])


def _keeps_the_best(runs: pl.DataFrame, column: str) -> bool:
    if not (runs["kept"] & runs["is_best"]).any() or 2 * runs["is_best"].sum() > runs.height:
        return False  # where most runs tie, a choice gains nothing
    in_order = runs.sort("loss", "len")
    return not _ends_a_progress(runs, column) and (_names_runs(column) or _are_close(in_order[:1], in_order[1:2]))


def _are_close(better: pl.DataFrame, worse: pl.DataFrame) -> bool:
    """Whether luck may have put one run ahead of the other."""
    (loss, size), (other_loss, other_size) = (run[["loss", "len"]].row(0) for run in (better, worse))
    return bool(other_loss - loss <= BEYOND_LUCK * math.sqrt(abs(loss) / size + abs(other_loss) / other_size))


def _ends_a_progress(runs: pl.DataFrame, column: str) -> bool:
    """The last checkpoint is the best as a matter of course. Names that differ in more than numbers have no order."""
    name, shape = pl.col("run"), pl.col("run").str.replace_all(r"\d+(\.\d+)*", "0")
    order = [name.str.extract_all(r"\d+").cast(pl.List(pl.Float64), strict=False)]
    if not re.search("version|release|build|model", words(column)):  # there, 1.11 comes after 1.9
        order.insert(0, name.cast(pl.Float64, strict=False))
    series = runs.filter(shape == shape.mode().sort().first()).sort(order)
    if 2 * series.height <= runs.height or not (series["kept"][-1] or series["is_best"][-1]):
        return False
    is_falling = rank_correlation(np.arange(series.height, dtype=np.float64), series["loss"].to_numpy()) < -0.9
    return bool(_OF_PROGRESS.search(words(column))) or (is_falling and series.height > 3)


def _holds_the_same_examples(roles: Roles, column: str, conditions: Mapping[str, Values]) -> bool:
    """As a sweep over a setting of any name does."""
    whole, head = unfiltered(roles.table), roles.table.head()
    keys = [name for name in roles.others if name in whole.columns and name not in conditions]
    keys = [name for name in keys if names.is_id(name) or name == roles.settings.id or _are_names(head[name])]
    keys = sorted(keys, key=lambda name: not names.is_id(name))[:_MOST_KEYS]
    if (effects := Effects.of(roles, [*conditions, *keys], whole)) is None:
        return False
    rows = effects.rows
    is_kept = conditions[column].found_in(rows[column])
    is_own = is_kept & _where_others_hold(rows, conditions, column)
    # Beside marks, parts that each number their rows look like runs, but for a setting or for mistakes in common.
    is_a_fraction = Key.of(rows[column]).is_measurement
    is_a_setting = is_a_fraction or names.is_run(column) or bool(_OF_A_SETTING.search(words(column)))
    labels = "" if roles.label is None else as_text(rows[roles.label])
    for key in keys:
        examples = pl.DataFrame({"key": rows[key], "label": labels, "loss": effects.losses})
        own, others = examples.filter(is_own).drop_nulls("key"), examples.filter(~is_kept)
        is_telling = roles.label is not None or is_a_setting or not Key.of(head[key]).is_one_series
        if own["key"].is_unique().all() and _are_the_same(own.join(others, on="key"), is_telling=is_telling):
            return True
    if roles.label is not None:
        return _have_equal_classes(whole, rows, column, roles.label)
    sizes = tally_values(whole, {}, [column], _MOST_CLASSES).cells["count"]  # all that bare marks can show
    return is_a_setting and not keys and sizes.n_unique() == 1 and sizes[0] >= _FEWEST_SHARED


def _are_names(cells: pl.Series) -> bool:
    """Such as prompts or the names of files. Two examples may well have one number."""
    return cells.dtype == pl.String and cells.is_unique().all() and cells.str.contains(r"\p{L}").all()


def _are_the_same(pairs: pl.DataFrame, *, is_telling: bool) -> bool:
    """Of rows with one key. An id that starts over in each part has other labels each time."""
    if pairs.height < _FEWEST_SHARED or 100 * (pairs["label"] != pairs["label_right"]).sum() > pairs.height:
        return False
    return (
        is_telling or rank_correlation(pairs["loss"].to_numpy(), pairs["loss_right"].to_numpy()) > 5 / pairs.height**0.5
    )


def _have_equal_classes(whole: Table, rows: pl.DataFrame, column: str, label: str) -> bool:
    """So do parts that were drawn with a round number of each class, but not with their labels in one order."""
    counts = tally_values(whole, {"run": column}, [label], _MOST_CLASSES).cells.drop_nulls("value")
    sizes = counts.sort("value").group_by("run").agg("count")["count"].to_list()
    usual: list[int] = max(sizes, key=sizes.count, default=[])
    if sum(usual) < _FEWEST_SHARED or sizes.count(usual) < max(2, len(sizes) / 2):
        return False
    orders = [part["label"] for part in pl.DataFrame({"run": rows[column], "label": rows[label]}).partition_by("run")]
    is_one_order = len(orders) > 1 and orders[0].rle().len() >= _FEWEST_SHARED and orders[0].equals(orders[1])
    return is_one_order or math.gcd(*usual) < _ROUND_NUMBER
