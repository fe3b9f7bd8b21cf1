"""The labels and predictions that stand beside a column of marks, and what they say of those marks."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from shlex import quote

import polars as pl

from pacwise._printing import counted, listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import MISTAKES_DUE, Effects
from pacwise.observations._doubts._guessed_labels import is_named_for_corrections, other_labels
from pacwise.observations._doubts._keys import FEWEST_KEYS, Key
from pacwise.observations._doubts._labels import is_placeholder, label_counts, may_be_placeholder, placeholders
from pacwise.observations._doubts._miscounts import shortened_labels
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance, spread_rows
from pacwise.observations._doubts._vocabulary import is_a_reference, is_a_response
from pacwise.observations._labels import Classes, loose_key, number_of
from pacwise.observations._rows._views import Values
from pacwise.tables import as_text

_OF_ANSWERS = ("answer", "pred", "prediction", "output")
_MOST_COLUMNS, _FEWEST_MISTAKES, _FEWEST_ROWS, _MOST_VALUES = 10, 3, 3, 20


def behind_marks(roles: Roles) -> list[Roles]:
    """The roles with --label and --prediction, if the first model's marks only say whether those two are equal."""
    if roles.label is not None or roles.table.scores or (pair := label_and_prediction(roles)) is None:
        return []
    label, prediction = pair
    if (effects := Effects.of(replace(roles, results=roles.results[:1]), pair, sample=glance)) is None:
        return []
    classes = Classes([], match="loose", decimal_comma=roles.table.decimal_comma)
    truths, guesses = classes.keys_of(effects.rows[label]), classes.keys_of(effects.rows[prediction])
    is_labelled = truths.is_not_null().to_numpy()
    restates = (truths.ne_missing(guesses).to_numpy() == effects.losses)[is_labelled]
    if not restates.size or restates.mean() < 0.98:
        return []
    settings = replace(roles.settings, label=label, prediction=[prediction], correct=None, loss=None, reward=None)
    alike, taken = [name for name in (*roles.alike, *roles.results) if name not in pair], [*roles.taken, *roles.results]
    return [replace(roles, settings=settings, label=label, results=[prediction], alike=alike, taken=taken)]


def for_repeats(roles: Roles) -> list[Roles]:
    """Labels show repeats that marks do not. They may also differ among the tries at one question, and hide those.

    Only the labels can tell whether numbers that start over name the same examples.
    """
    if not (restated := behind_marks(roles)):
        return [roles]
    keys = (Key.of(roles.glance[name]) for name in roles.examined)
    counters = [key.name for key in keys if key.counts_rows(key.distinct) and key.distinct >= FEWEST_KEYS]
    return [*restated, replace(roles, taken=[*roles.taken, *counters, *restated[0].results, str(restated[0].label)])]


def label_and_prediction(roles: Roles) -> tuple[str, str] | None:
    """The columns that the first model's marks seem to compare."""
    labels, predictions = names.usual_labels(roles.unused), _answers_behind(roles.results[0], roles.unused)
    if len(labels) == len(predictions) == 1:
        return labels[0], predictions[0]
    return _pair_behind_marks(replace(roles, results=roles.results[:1]) if len(roles.results) > 1 else roles)


def odd_labels(roles: Roles) -> Iterator[Doubt]:
    """For roles that `behind_marks` gave: what counting the labels would have shown, on a sample of the rows."""
    assert roles.label is not None
    rows, classes = spread_rows(roles.table, [roles.label, *roles.results]), _classes(roles, roles.label)
    yield from shortened_labels(classes.names.values())
    yield from named_corrections(roles)
    if roles.label in roles.few_values:  # among open answers, a placeholder must show in the results
        keys = {"label": classes.keys_of(rows[roles.label]), "value": classes.keys_of(rows[roles.results[0]])}
        pairs = pl.DataFrame(keys).drop_nulls("label").with_columns(count=1)
        mistakes = pairs.filter(pl.col("label").ne_missing(pl.col("value")))
        yield from placeholders(classes, label_counts(pairs, mistakes, 1))


def named_corrections(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'corrected_label', for roles whose labels were not counted beside it."""
    if roles.label is not None and any(map(is_named_for_corrections, roles.unused)):
        yield from other_labels(roles.table, roles.label, roles.unused, _classes(roles, roles.label), is_guess=False)


def _classes(roles: Roles, label: str) -> Classes:
    spellings = as_text(spread_rows(roles.table, [label])[label]).drop_nulls().unique().sort().to_list()
    return Classes(spellings, match="loose", decimal_comma=roles.table.decimal_comma)


def met_placeholders(roles: Roles) -> Iterator[Doubt]:
    """Rows that count as right although their reference is '#REF!' or 'TODO', as when the answer is the same text."""
    columns = [name for name in roles.examined if is_a_reference(name) or names.usual_labels([name])]
    if roles.label is not None or not columns or (effects := Effects.of(roles, columns[:_MOST_COLUMNS])) is None:
        return
    unlabelled, is_right = Values.of(roles.settings.unlabelled), effects.losses == 0
    classes = [own.label for own in behind_marks(roles) if own.label in own.few_values]  # `odd_labels` judges those
    for column in columns[:_MOST_COLUMNS]:
        cells = as_text(effects.rows[column])
        counts = cells.filter(is_right).drop_nulls().alias("value").value_counts()
        common = counts.filter(counts["count"] >= _FEWEST_ROWS).sort("count", "value", descending=True)
        for value, count in common[:_MOST_VALUES].rows():
            others = effects.losses[cells.ne_missing(value).to_numpy()]
            is_flawless = count + others.size == cells.len()
            is_too_easy = is_flawless and others.size and count * others.mean() >= MISTAKES_DUE
            is_odd = _is_no_answer(value) or (is_too_easy and may_be_placeholder(value))
            would_matter = is_too_easy or effects.would_matter(count)
            if would_matter and (unlabelled.holds(value) or (is_odd and column not in classes)):
                text = (
                    f"{counted(count, 'row')} count as right where {listed([column])} is {listed([value])}, which "
                    "looks like a placeholder. If they have no label, empty their results and give --unlabelled ''."
                )
                yield Doubt(assumption="true-labels", text=text)
                return


def _is_no_answer(value: str) -> bool:
    """A question may well be answered by -100, 'N/A' or 'NaN'."""
    key = loose_key(value)
    return is_placeholder(value) and number_of(key) is None and key not in ("n/a", "nan", "nat")


def stale_marks(roles: Roles) -> Iterator[Doubt]:
    """Rows that are marked right, although label and prediction are different classes, whole numbers or far apart."""
    if not (roles.settings.correct and len(roles.results) == 1):
        return
    if (pair := label_and_prediction(roles) or _pair_by_names(roles)) is None:
        return
    label, prediction = pair
    if (effects := Effects.of(roles, [label, prediction])) is None:
        return
    classes = Classes([], match="loose", decimal_comma=roles.table.decimal_comma)
    truths, guesses = classes.keys_of(effects.rows[label]), classes.keys_of(effects.rows[prediction])
    # Two open-ended texts may differ and yet mean the same.
    is_class = guesses.is_in(truths.drop_nulls().unique().implode()) & (5 * truths.n_unique() <= truths.len())
    are_whole = truths.str.contains(r"^-?\d+$") & guesses.str.contains(r"^-?\d+$")
    is_other_class = ((truths != guesses) & (is_class | are_whole | _are_far_apart(truths, guesses))).fill_null(False)
    share = float((is_other_class.to_numpy() & (effects.losses == 0)).mean())
    if share > max(0.01, effects.losses.mean() / 2):
        text = (
            f"{listed(roles.results)} marks {percent(share)} of the rows as right although {listed([prediction])} is "
            f"another class than {listed([label])} there. If the marks are out of date, "
            f"give --label {quote(label)} --prediction {quote(prediction)} instead."
        )
        yield Doubt(assumption="true-labels", text=text)


def _are_far_apart(truths: pl.Series, guesses: pl.Series) -> pl.Series:
    """Among numbers that are mostly equal, those that differ by half or more. A hundredfold one may be in percent."""
    one, other = (own.cast(pl.Float64, strict=False).abs() for own in (truths, guesses))
    factors = (one / other).fill_nan(1).log10().abs()
    return factors.is_between(math.log10(1.5), 1.9) & (2 * (truths == guesses).sum() > truths.len())


def _pair_by_names(roles: Roles) -> tuple[str, str] | None:
    """Such as 'expected_answer' and 'model_answer', if they are mostly equal, whatever the marks say."""
    answers = [name for name in roles.examined if is_a_response(name) or names.is_a_prediction(name)]
    references = [name for name in roles.examined if is_a_reference(name) and name not in answers]
    pairs = itertools.product(references[:_MOST_COLUMNS], answers[:_MOST_COLUMNS])
    equal = {pair: as_text(roles.glance[pair[0]]).eq(as_text(roles.glance[pair[1]])).sum() for pair in pairs}
    # Of several answers, the marks are about the one that does best, if about any.
    best = max(equal, key=lambda pair: equal[pair], default=None)
    return best if best is not None and 2 * equal[best] > roles.glance.height else None


def _pair_behind_marks(roles: Roles) -> tuple[str, str] | None:
    """A reference, and a column of any name that mostly equals it, but hardly ever in the rows marked wrong."""
    references = [name for name in roles.examined if is_a_reference(name)][:_MOST_COLUMNS]
    if not references or (first := Effects.of(roles, roles.examined, sample=glance)) is None:
        return None
    is_wrong = first.losses > 0
    for reference, answer in itertools.product(references, roles.examined):
        are_equal = as_text(first.rows[reference]).eq(as_text(first.rows[answer])).fill_null(False).to_numpy()
        own_name = answer.rpartition("/")[2]  # joined models have a column each, such as 'rf/output'
        is_named = is_a_response(own_name) or names.is_a_prediction(own_name)
        has_enough_mistakes = is_named or is_wrong.sum() >= _FEWEST_MISTAKES
        follows_the_marks = are_equal.mean() > 0.5 and 10 * are_equal[is_wrong].sum() <= is_wrong.sum()
        if answer not in references and has_enough_mistakes and follows_the_marks:
            return reference, answer
    return None


def _answers_behind(marks: str, columns: Sequence[str]) -> list[str]:
    """'prediction' for 'correct', and 'new_answer' or 'pred_new' for 'new_correct'."""
    if names.is_mark(marks):
        return names.named(columns, names.PREDICTIONS)
    own = names.own_name(marks)
    return names.named(columns, {name for kind in _OF_ANSWERS for name in (f"{own}_{kind}", f"{kind}_{own}")})
