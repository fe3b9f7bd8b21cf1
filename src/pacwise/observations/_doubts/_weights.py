"""Signs that some kinds of row were drawn more often than others."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.bounds import Floats
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._failures import holds_http_codes
from pacwise.observations._doubts._roles import FEW_VALUES, Roles, values_of
from pacwise.observations._doubts._vocabulary import is_a_response, tells_of_difficulty
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import stored
from pacwise.observations._strata._splitters import DIFFERENT, JUDGED_RIGHT, JUDGED_WRONG
from pacwise.observations._tally._tally import tally_values
from pacwise.tables import Table, as_text, words

_MOST_GROUPED, _MOST_DECIDERS = 6, 8  # columns
_FEWEST_HEAVY = 5  # rows
_WEIGHT_NAME = re.compile(r"(.+_)?(weights?|wts?|wgts?|w)(_?\d+|_.+)?")
_OF_ANOTHER_WEIGHT = re.compile(r"^(class|font|body|birth|img|image|box|bbox|has|is)_|_(kg|g|lbs?|oz)$")
_OF_A_MASS = re.compile(r"^(body|birth|parcel|package|shipment|product|gross|net)_weight|weight_(kg|g|grams|lbs?|oz)$")
_MAY_BE_WEIGHT = re.compile(
    r"weight|wgt|^wt|wts?(_|$)|^(w|n|total|cases|rows)$"
    "|expansion|grossing|gewicht|hochrechn|(^|_)(raking|poids|ponder[a-z]*|peso|fex|fexp|factor_(de_)?exp)(_|$)"
    "|^((n|num)_)?(counts?|cnt|freq|frequency|impressions|hits|occurrences|traffic)$|^count_(star|1)$"
    "|(search|query|request|traffic)_volume$|^(n|num)_(duplicates|dups|copies)(_|$)"
    "|(^|_)(one|1)_in(_n)?$|^(sample_interval|multiplier|represents|stands_for|times_(seen|asked|searched|requested))$"
)
_ROWS = "(row|record|example|sample|case|item|message|email|request|query|querie|call|event|ticket|transaction)s?"
_COUNT_OF_ROWS = re.compile(f"(n|num|total)_{_ROWS}|{_ROWS}_(count|cnt)")
_OF_A_GROUPS_SIZE = re.compile("n|count|cnt|count_star|count_1|freq|frequency|rows|events|cases")
_COUNT = re.compile(r"(n|num|total|count)_.+|.+_(count|cnt)|(group|cluster|bucket)_size|len|size")
_OF_AN_ANSWER = re.compile(r"(^|_)(tokens?|words?|chars?|steps|turns|rank|position)(_|$)")
_MAY_BE_CHANCE = re.compile(r"(^|_)(rate|frac|fraction|ratio|propensity|keep|kept|sampled?|pi)(_|$)")
_OF_THINNING = re.compile(r"sampled|sampling|thinn|(down|sub|under)_?sampl")
_ONE_IN_MANY = re.compile(r"(1|one)_(in|of|out_of|per)_\d+|every_\d+(th)?|1_\d+0")
_OF_A_STATUS = re.compile("status|http|code|response")
_OF_A_PRICE = re.compile("cost|price|fee|amount|loss|reward|time")
_OF_A_MEASURE = re.compile(
    r"cost|price|amount|latency|duration|(^|_)(ms|time|cents|usd|eur|len|length|size|bytes)(_|$)"
    r"|(^|(?<!\d)_)(minutes|mins|hours|days|secs?|seconds)(_|$)"  # but not 'seen_in_30_days'
)
_OF_A_QUANTITY = re.compile(
    r"dist|err|diff|edits|levensh|mismatch|retries|ppl|elapsed|revenue|balance|(^|_)(s|value|nll|wer|cer)$"
)
_OF_A_SETTING = re.compile(r"thresh|cut_?off|limit|dose|size|toleran|_(mg|g|kg|ml|l|mm|cm|m|s|ppm)$")
_OF_ONE_CLASS = re.compile(r"(^|_)(neg|pos|negatives?|positives?|majority|minority)(_|$)")
_OF_KEEPING = re.compile(r"keep|kept|retain|sampled")
_OF_RESAMPLING = re.compile(r"thinn|(down|sub|under|over)_?sampl")
_A_SHARE = r"^0[.,]\d*[1-9]|^\d\d?([.,]\d+)? ?%$|^1 ?(in|of|/|:) ?\d\d*$"
_A_FACTOR = r"(?i)^([2-9]|[1-9]\d+)(\.0)?x?$|^(true|yes)$"
_OF_BEING_DRAWN = re.compile(
    r"(p|pr|prob|probability|chance)_(of_)?(sel|incl|sampl|draw|pick)[a-z]*|(sel|incl|draw|pick)[a-z]*_(p|prob[a-z]*|chance)"
)
_SAMPLING_NAME = re.compile(
    r"(sample|sampling|survey|design|importance|inverse|inv|ips|ipw|row|case|instance)_?(weights?|wts?|wgts?|w)|ipw"
    r"|(.+_)?(down|sub|under|over)?(sample|sampling|incl|inclusion)_?(prob|probability|rate|fraction)"
    r"|(.+_)?(stratum|strata)(_.+)?"
)


def is_about_sampling(column: str) -> bool:
    return bool(_SAMPLING_NAME.fullmatch(words(column)))


def may_be_weights(table: Table, column: str) -> bool:
    """A name such as 'weight' over a few numbers. What a thing weighs has many."""
    cells = table.head()[column].drop_nulls()
    is_named = bool(_WEIGHT_NAME.fullmatch(words(column))) and not _OF_ANOTHER_WEIGHT.search(words(column))
    return is_named and cells.n_unique() <= FEW_VALUES and table.try_numbers(cells) is not None


def is_told_of_the_draw(roles: Roles) -> bool:
    """Whether the options say how the rows were drawn."""
    return bool(roles.settings.to_dict().keys() & {"strata", "prevalence", "pool"})


def sampling_weights(roles: Roles) -> Iterator[Doubt]:
    """A column that is named as weights or strata are, or that gives each kind of row one number."""
    if is_told_of_the_draw(roles):
        return
    # A weight for each class is for training. It says nothing of how the rows were drawn.
    aside = names.named(roles.others, {"class_weight", "class_weights"})
    if aside := [*aside, *(name for name in roles.examined if _is_the_status_of_a_call(roles, name))]:
        roles = replace(roles, taken=[*roles.taken, *aside])
    few, unused_or_grouping = roles.few_values, {*roles.unused, *roles.settings.groupings}
    candidates = [name for name in roles.others if name in unused_or_grouping]
    named = [name for name in candidates if is_about_sampling(name) and _has_strata(roles, name)]
    # With many values, 'p_selected' is rather a model's score.
    named += [name for name in candidates if len(few.get(name, ())) > 1 and _OF_BEING_DRAWN.fullmatch(words(name))]
    numeric = [name for name in roles.unused if name in few and not names.is_score(name) and _are_weights(roles, name)]
    named = [name for name in dict.fromkeys(named) if not _is_another_rate(roles, name)]
    named += [name for name in roles.examined if name not in named and _tells_how_a_class_was_kept(roles, name)]
    sizes = _group_sizes(roles)
    if not named and (counts := [name for name in sizes if _counts_rows(roles, name)]):
        text = f"By {listed(counts)}, it seems that a row stands for several examples. Give each a row of its own."
        yield Doubt(assumption="random-sample", text=text)
    elif (
        found := named
        or _weights_that_matter(roles, sizes)
        or [name for name in roles.unused if name in few and _is_a_chance_for_each_class(roles, name)]
        or [name for name in roles.unused if name in few and _says_that_a_class_was_thinned(roles, name)]
        or [name for name in numeric[:FEW_VALUES] if _follows_a_stratum(roles, name) or _thins_one_class(roles, name)]
    ):
        yield Doubt(
            assumption="random-sample",
            text=f"By {listed(found)}, it seems that some kinds of row were drawn more often than others, and then the "
            f"plain rates are not the true ones. {_cure(roles, found[0])}",
        )


def _is_the_status_of_a_call(roles: Roles, column: str) -> bool:
    return bool(_OF_A_STATUS.search(words(column))) and holds_http_codes(roles.glance[column])


def _cure(roles: Roles, column: str) -> str:
    if roles.few_values.get(column, set()) & {words(JUDGED_RIGHT), words(JUDGED_WRONG)}:
        return "`pacwise certify` takes such a sample, given the --judge that it was drawn by, and the --pool."
    if any(value.startswith(words(DIFFERENT)) for value in roles.few_values.get(column, ())):
        return "`pacwise compare` takes such a sample, given the --pool that it was drawn from."
    cure = (
        "`pacwise certify` takes the predictions or marks of such a sample (not scores), given --strata with --weight "
        "or --pool, if each stratum has one weight. Other commands need rows that were all drawn with one chance."
    )
    may_count_rows = roles.table.try_numbers(roles.table.head()[column]) is not None
    return f"{cure} If it counts rows, give each of them a row and an id of its own." if may_count_rows else cure


def _has_strata(roles: Roles, column: str) -> bool:
    """One value means a plain sample, unless it is the rate of one class, or `sample --disagree` wrote it."""
    values = values_of(roles.table, column)
    if values is not None and roles.settings.judge is not None and values <= {JUDGED_RIGHT, JUDGED_WRONG, ""}:
        return False  # `finer_strata` checks that they are this judge's verdicts on this model
    if values is None or len(values) > 1 or min(values).startswith(DIFFERENT):
        return True
    return bool(_OF_ONE_CLASS.search(words(column))) and not values & {"1", "1.0", ""}


def _tells_how_a_class_was_kept(roles: Roles, column: str) -> bool:
    """Such as 'neg_keep_rate', which may well have one value in all rows."""
    if not _OF_ONE_CLASS.search(name := words(column)) or column not in roles.few_values:
        return False
    values = as_text(roles.glance[column]).str.strip_chars()
    if _OF_RESAMPLING.search(name):
        return values.str.contains(f"{_A_SHARE}|{_A_FACTOR}").any()
    return bool(_OF_KEEPING.search(name)) and values.str.contains(_A_SHARE).any()


def _is_another_rate(roles: Roles, column: str) -> bool:
    """Such as the sample rate of a recording, in hertz."""
    numbers = roles.table.try_numbers(roles.table.head()[column].drop_nulls())
    return words(column).endswith("rate") and (numbers is None or bool((numbers > 100).any()))


def _weights_that_matter(roles: Roles, sizes: list[str]) -> list[str]:
    """Columns that may be weights, counts of rows or chances of being drawn, and by which the model looks far worse."""
    head = roles.table.head()
    chances = [name for name in roles.unused if _MAY_BE_CHANCE.search(words(name)) and name in roles.few_values]
    chances += [name for name in roles.unused if names.is_a_chance_of_being_drawn(name) and name not in chances]
    chances += [name for name in roles.unused if _OF_BEING_DRAWN.fullmatch(words(name)) and name not in chances]
    chances += [name for name in roles.examined if name not in chances and _is_a_small_share_of_each_kind(roles, name)]
    columns = [*chances, *(name for name in roles.unused if _MAY_BE_WEIGHT.search(words(name))), *sizes]
    others = [name for name in roles.unused if _COUNT_OF_ROWS.fullmatch(words(name)) and name not in columns]
    # A count of anything else, such as tokens, often goes with mistakes, so it must change the result far more.
    counts = [name for name in roles.unused if name not in (*columns, *others) and _may_count_something(roles, name)]
    if _width_for_one_model(roles) <= _MOST_GROUPED:  # in a wider table, such a count is more likely a feature
        columns, others, counts = [*columns, *others], counts, []
    else:
        others += names.named(counts, {"len", "size"})
    counts = [name for name in counts if not _OF_AN_ANSWER.search(words(name))]
    counts = [name for name in counts if name in roles.glance and _is_lopsided(roles.table, roles.glance[name])]
    columns = [name for name in dict.fromkeys([*columns, *others, *counts]) if not _OF_A_MASS.search(words(name))]
    columns = [name for name in columns if roles.table.try_numbers(head[name]) is not None]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return []
    numbers = {name: found for name in columns if (found := roles.table.try_numbers(effects.rows[name])) is not None}
    for name in [name for name, own in numbers.items() if _is_zero_for_a_class(roles, effects, own)]:
        numbers[name] = np.where(numbers[name] == 0, np.nan, numbers[name])
    are_weights = {name for name, own in numbers.items() if _MAY_BE_WEIGHT.search(words(name)) and (own > 1).any()}
    for name in (numbers.keys() & chances) - are_weights:
        numbers[name] = 1 / np.where((numbers[name] > 1e-300) & (numbers[name] <= 1), numbers[name], np.nan)
    for name in numbers.keys() & set(counts) - set(others):  # among many features, one has a huge value in a mistake
        numbers[name] = _capped(numbers[name])
    for name in numbers.keys() & {*others, *counts}:
        if (numbers[name] == 0).any() and np.array_equal(numbers[name], np.floor(numbers[name]), equal_nan=True):
            numbers[name] = numbers[name] + 1  # a row stands at least for itself
    factors = dict.fromkeys([*others, *counts], 5)
    return [name for name, weights in numbers.items() if effects.rises_with(weights, factors.get(name, 1.5))]


def _is_a_small_share_of_each_kind(roles: Roles, column: str) -> bool:
    """Under any name but a measure's: such as 0.004 in one zone, and 0.00006 in the other."""
    if (
        len(roles.few_values.get(column, ())) < 2
        or _OF_A_PRICE.search(words(column))
        or _OF_A_SETTING.search(words(column))
    ):
        return False
    shares = roles.table.try_numbers(roles.glance[column].unique())
    if shares is None or not 0 < shares.min() <= shares.max() / 10 <= 0.025:
        return False
    if _width_for_one_model(roles) <= _MOST_GROUPED and shares.size <= _MOST_GROUPED:
        return True  # in a narrow table, the kinds may go unnamed
    named = (cells.name for cells in roles.texts if cells.name in roles.few_values and cells.name != column)
    kinds = (roles.glance[[name, column]] for name in itertools.islice(named, _MOST_DECIDERS))
    return any(rows.n_unique() == rows.to_series().n_unique() for rows in kinds)


def _is_zero_for_a_class(roles: Roles, effects: Effects, numbers: Floats) -> bool:
    """As the count of animals is, just for the pictures that are labelled empty."""
    if roles.label is None or not (numbers == 0).any():
        return False
    labels = as_text(effects.rows[roles.label])
    return bool(((labels == labels.filter(numbers == 0)[0]).to_numpy() == (numbers == 0)).all())


def _is_lopsided(table: Table, cells: pl.Series) -> bool:
    """Weights cannot raise the error fivefold unless some are several times their mean."""
    numbers = table.try_numbers(cells.drop_nulls())
    numbers = np.empty(0) if numbers is None else numbers[np.isfinite(numbers) & (numbers >= 0)]
    return bool(numbers.any() and 3 * (numbers / numbers.max()).mean() < 1)


def _capped(numbers: Floats) -> Floats:
    largest = np.sort(numbers[np.isfinite(numbers)])[-_FEWEST_HEAVY:]
    return np.minimum(numbers, largest[0]) if largest.size else numbers


def _width_for_one_model(roles: Roles) -> int:
    joined = stored(roles.table)
    halves = joined.halves if isinstance(joined, JoinedTable) else {}
    columns = (name for name in roles.table.columns if name not in roles.results[1:])
    return len({halves[name][1] if name in halves else name for name in columns})


def _may_count_something(roles: Roles, column: str) -> bool:
    """By its name; or by its numbers under any name but a measure's, as each tool has its own for a count."""
    if _COUNT.fullmatch(words(column)):
        return True
    if column not in roles.glance or names.is_id(column) or _OF_A_MEASURE.search(words(column)):
        return False
    if is_a_response(column) or names.is_a_prediction(column) or words(column) in ("answer", "guess", "got"):
        return False  # a wrong answer may well be a large one
    if (numbers := roles.table.try_numbers(roles.glance[column].drop_nulls())) is None or not numbers.size:
        return False
    if not ((numbers >= 0) & (numbers < 2**53)).all():
        return False
    are_whole, are_from_one = bool((numbers == np.floor(numbers)).all()), bool(numbers.min() >= 1)
    if are_whole and are_from_one:
        return True
    if tells_of_difficulty(column) or _OF_A_QUANTITY.search(words(column)):
        return False
    if are_whole:  # further copies, counted from 0; a count of errors is 0 in all rows that are right
        return bool(4 * np.count_nonzero(numbers) >= numbers.size)
    return are_from_one or _are_shares(roles, numbers)  # one over a chance is at least 1


def _are_shares(roles: Roles, numbers: Floats) -> bool:
    """Whether they were scaled to a mean of 1, or to a sum of 1 or 100. Rows may have been left out since."""
    rows, mean = max(roles.rows or 0, numbers.size), numbers.mean()
    of_a_sample = numbers.std() * (1 / numbers.size - 1 / rows) ** 0.5  # the standard error, in a long table
    slack = mean / 500 + 4 * of_a_sample
    return bool(mean - slack <= 1 / rows or min(abs(mean - 1), abs(mean - 100 / rows)) <= slack)


def _is_a_chance_for_each_class(roles: Roles, column: str) -> bool:
    """Such as 'keep_prob', which is 1 for the rare class and 0.02 for the other."""
    if roles.label is None or not (_MAY_BE_CHANCE.search(words(column)) or names.is_score(column)):
        return False
    pairs = roles.glance[[roles.label, column]].drop_nulls().unique()
    if pairs[roles.label].is_duplicated().any() or (chances := roles.table.try_numbers(pairs[column])) is None:
        return False
    is_fixed = 0 < 10 * pairs.height <= roles.glance.height
    return is_fixed and bool(chances.max() <= 1 and 0 < chances.min() <= chances.max() / 2)


def _says_that_a_class_was_thinned(roles: Roles, column: str) -> bool:
    """In words, such as '1 in 50' beside 'all', or as a flag such as 'downsampled', alike in all rows of a class."""
    values = roles.few_values[column]
    if roles.label is None or not (_OF_THINNING.search(words(column)) or any(map(_ONE_IN_MANY.fullmatch, values))):
        return False
    pairs = roles.glance[[roles.label, column]].drop_nulls(roles.label).unique()
    return pairs[roles.label].is_unique().all() and 1 < pairs[column].n_unique() <= roles.glance.height / 10


def _group_sizes(roles: Roles) -> list[str]:
    """Whole numbers in what looks like the result of a GROUP BY: a row for each combination of the other columns."""
    if not roles.glance.width == len(roles.table.columns) <= _MOST_GROUPED:
        return []
    numbers = {
        name: found for name in roles.unused if (found := roles.table.try_numbers(roles.glance[name])) is not None
    }
    # A mean over each group, the number of its row or a constant does not tell groups apart.
    means = [name for name, own in numbers.items() if (np.isfinite(own) & (own != np.floor(own))).any()]
    counters = [name for name, own in numbers.items() if np.array_equal(own, own[:1] + np.arange(own.size))]
    counters = [name for name in counters if not words(name).endswith("id")]  # that says that each row is an example
    constants = [name for name in roles.unused if roles.glance[name].n_unique() == 1]
    aside = {*means, *counters, *constants, *roles.table.index_columns}
    rows = pl.DataFrame([cells for cells in roles.glance if cells.name not in aside])
    whole = (name for name in numbers if name in rows and (numbers[name] >= 1).all())
    if roles.label is None:  # with so few columns, only a name tells a count from a measurement
        whole = (name for name in whole if _counts_rows(roles, name))
    return [name for name in whole if _is_one_row_each(roles, rows, name)]


def _is_one_row_each(roles: Roles, rows: pl.DataFrame, column: str) -> bool:
    keys, sizes = rows[[name for name in rows.columns if name != column]], rows[column]
    if keys.n_unique() < keys.height:
        return False
    is_confusion_table = roles.label is not None and keys.width == 2 and sizes.n_unique() < 0.9 * keys.height
    return is_confusion_table or all(cells.n_unique() < 0.9 * keys.height for cells in keys)


def _counts_rows(roles: Roles, column: str) -> bool:
    is_named = _OF_A_GROUPS_SIZE.fullmatch(words(column)) or _COUNT_OF_ROWS.fullmatch(words(column))
    return bool(is_named) and roles.glance[column].n_unique() > 1


def _are_weights(roles: Roles, column: str) -> bool:
    numbers = roles.table.try_numbers(roles.table.head()[column].drop_nulls())
    return (
        numbers is not None
        and bool(((numbers > 0) & np.isfinite(numbers)).all())
        and not names.is_id(column)
        and not names.is_run(column)
    )


def _follows_a_stratum(roles: Roles, column: str) -> bool:
    """Whether the number is fixed by a prediction; or, under a name such as 'weight', by any column of few values."""
    is_named = bool(_WEIGHT_NAME.fullmatch(words(column)))
    deciders = [*roles.results[:_MOST_DECIDERS]]
    if is_named:
        groups = [roles.label or column, *(name for name in roles.few_values if name in roles.others)]
        deciders += groups[:_MOST_DECIDERS]
    for decider in dict.fromkeys(name for name in deciders if name != column):
        if roles.glance[decider].n_unique() > FEW_VALUES + 1:
            continue
        if roles.glance[[decider, column]].n_unique() > roles.glance[decider].n_unique():
            continue
        cells = tally_values(roles.table, {"decider": decider}, [column], FEW_VALUES).cells
        weights = roles.table.try_numbers(cells["value"].drop_nulls())
        is_fixed = not cells["decider"].is_duplicated().any() and 2 * (cells["count"] >= 5).sum() >= cells.height
        if weights is None or weights.size < 2 or not np.isfinite(weights).all() or not is_fixed:
            continue
        # Small whole numbers are another spelling of the classes.
        is_code = (weights == np.floor(weights)).all() and weights.max() <= weights.size + 1
        is_other = weights.max() <= 1 or _OF_A_PRICE.search(words(column))
        if weights.max() / 1.2 > weights.min() and (is_named or not (is_code or is_other)):
            return True
    return False


def _thins_one_class(roles: Roles, column: str) -> bool:
    """A number that is 1 for one of two classes, and 50 or 0.02 for the other, as when that was kept 1 in 50.

    A cost or a weight for training would single out the class that is rare in the table.
    """
    if roles.label is None or _OF_A_PRICE.search(words(column)):
        return False
    pairs = roles.glance[[roles.label, column]].drop_nulls()
    if (numbers := roles.table.try_numbers(pairs[column])) is None or (others := numbers[numbers != 1]).size == 0:
        return False
    sides = pairs.with_columns(pl.Series(column, numbers == 1))
    if not (sides.n_unique() == sides[roles.label].n_unique() == 2):
        return False
    is_far_from_one = bool((others >= 4).all() or ((others > 0) & (others <= 1 / 4)).all())
    return is_far_from_one and 0.4 * numbers.size <= others.size < numbers.size
