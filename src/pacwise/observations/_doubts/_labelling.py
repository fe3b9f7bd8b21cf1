"""Whether the rows that have labels were picked by what the model said. Those without are skipped, so that flatters."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from pacwise._printing import listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt, Settings
from pacwise.metrics import ACCURACY, ERROR, PRECISION
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._behind_marks import behind_marks
from pacwise.observations._doubts._blanks import is_mostly_empty
from pacwise.observations._doubts._failures import may_tell_of_failures, tell_of_failure
from pacwise.observations._doubts._labels import may_be_placeholder
from pacwise.observations._doubts._nested import fields_called, nests_of, of_nested_fields
from pacwise.observations._doubts._reasons import (
    FALSE_ALARMS,
    FEWEST_UNLABELLED,
    are_sorted,
    columns_of_verdicts,
    conditions_of_checking,
    meaning_wrong,
    reason_for_no_label,
    says_not_yet,
    unlabelled_failures,
    unmarked_kind,
    where_filled,
    with_words_of_crashes,
    withheld_labels,
)
from pacwise.observations._doubts._roles import FALSE, Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._vocabulary import OF_A_GUESSED_LABEL, PADDING, is_a_response
from pacwise.observations._labels import ABSENT, loose_key
from pacwise.observations._rows._views import Values, only_where, unfiltered
from pacwise.tables import Table, as_text, words

_MOST_COLUMNS, _MOST_CLASSES, _MOST_NAMED = 5, 50, 5
_OF_NO_ANSWER = re.compile(r"impossible|answerable|no_answer|has_answer|out_of_scope")
_OF_A_WRITE_IN = re.compile(r"(^|_)(other|specify|write_in|(custom|new|free_text)_(label|class|category))(_|$)")
_QUANTILES = (0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98)
_FEWEST_REMARKED = 4  # of those, where a column calls them failures or mistakes
_NEVER_RUN = " Rows that the model never got may be removed, but not those on which it failed."
_LOST_CLASS = " But if labels of that class were saved as empty cells, fill those in."

_OF_HOW_IT_WENT = re.compile(
    r"(^|_)(exact_match|em|(auto|llm|model|judge)_(grade|verdict|correct|match|eval|pass(ed)?)|judge|user_(feedback|rating)"
    r"|(finish|stop)_reason|(exit|return)_?code)(_|$)"
)


class _Split(NamedTuple):
    """A `part` of the rows `among` which it is judged, in words, and what else may cure a lack of labels there."""

    text: str
    part: Mask
    among: Mask
    cure: str = ""
    fewest_unlabelled: int = FEWEST_UNLABELLED


@dataclass(frozen=True)
class Labelling:
    """Rows from all over a table: what the models said there, and whether they have a label.

    Attributes:
        failures: Columns that may tell of a failure, such as 'error'.
        verdicts: Columns that may call some rows mistakes, each with the values that the labels show to do so.
        kinds: The --by columns, those that fix or hold the class, and flags for questions whose right answer is none.
            Also where a label stands in another place: in a field of a nested cell, or written in as 'other'.
        outcomes: The columns of few values that say how the model did, such as an automatic grade.
        silences: For each column of what the model wrote, where it is empty.
        states: The other columns of few values, in which the rows without a label may have one of their own.
        sparse: The columns of many values that are mostly empty, each as whether it is filled.
        blanks_are_examples: Whether the rows without a label have ids of their own, unlike the other lines of a log.
            None if the table has no ids.
        checked_by: The columns by which a --where keeps the rows that were checked.
    """

    labels: pl.Series | None
    predictions: list[pl.Series]
    scores: list[pl.Series]
    failures: list[pl.Series]
    verdicts: list[tuple[pl.Series, list[str]]]
    kinds: list[pl.Series]
    outcomes: list[pl.Series]
    silences: list[pl.Series]
    states: list[pl.Series]
    sparse: list[pl.Series]
    is_labelled: Mask
    blanks_are_examples: bool | None
    checked_by: list[str]

    @classmethod
    def of(cls, table: Table, roles: Roles, *, has_gaps: bool) -> list[Self]:
        """`table` still has its unlabelled rows, if it `has_gaps`.

        The rows that a --where drops for not having been checked are as good as unlabelled. They are judged apart,
        since they are often so many that they would hide a gap among the others.
        """
        found = []
        for own in (roles, *(replace(own, table=table) for own in behind_marks(roles))) if has_gaps else ():
            found.append(cls._among(table, own, {}))
            found += [cls._among(inner.table, inner, {}) for _, inner in of_nested_fields(replace(own, table=table))]
        for own in (roles, *behind_marks(roles)) if roles.conditions else ():
            if checked := conditions_of_checking(own):
                whole = unfiltered(own.table)
                others = {name: values for name, values in own.conditions.items() if name not in checked}
                found.append(cls._among(only_where(whole, others) if others else whole, own, checked))
        return [labelling for labelling in found if labelling is not None]

    @classmethod
    def _among(cls, table: Table, roles: Roles, checked: Mapping[str, Values]) -> Self | None:
        """None if the options say how the rows were drawn."""
        settings, results = roles.settings, list(roles.results[:_MOST_COLUMNS])
        if table.scores or settings.to_dict().keys() & {"strata", "prevalence", "pool", "judge"}:
            return None
        predictions = results if settings.prediction else []
        scores = [*(results if roles.label and not predictions else []), *filter(_is_score_or_overlap, roles.unused)]
        scores, label = scores[:_MOST_COLUMNS], roles.label or results[0]
        failures = [name for name in roles.unused if may_tell_of_failures(table, name)]
        failures = list(dict.fromkeys([*failures, *with_words_of_crashes(roles, table)]))[:_MOST_COLUMNS]
        unanswerable = (name for name in roles.unused if _OF_NO_ANSWER.search(words(name)) and roles.is_flag(name))
        kinds = [*settings.groupings, *_finer_classes(roles), *_labels_elsewhere(roles), *unanswerable]
        kinds = [name for name in kinds if name in table.columns and name not in checked]
        verdicts = dict(columns_of_verdicts(roles, table))
        states = [name for name in roles.unused if name in roles.few_values and name in table.columns]
        sparse = _mostly_empty(roles, table)
        outcomes = [name for name in states if _OF_HOW_IT_WENT.search(words(name)) and name not in checked]
        responses = [name for name in roles.unused if is_a_response(name) and name in table.columns][:_MOST_COLUMNS]
        write_ins, nests = _write_ins(roles, table), nests_of(replace(roles, table=table)) if roles.label else []
        beside = [*responses, *failures, *verdicts, *kinds, *states, *sparse, *write_ins, *nests, *checked]
        wanted = list(dict.fromkeys([label, *predictions, *scores, *beside]))
        if len(wanted) == 1 or not set(wanted) <= set(table.columns):
            return None
        rows = spread_rows(table, wanted)
        is_unlabelled = Values.of(settings.unlabelled, settings.match).found_in(rows[label])
        # What only fills a sentence up is no example that lacks a label.
        is_example = ~(is_unlabelled & as_text(rows[label]).str.contains(f"{PADDING}|^pad$").fill_null(False))
        rows, is_unlabelled = rows.filter(is_example), is_unlabelled.filter(is_example)
        if roles.label is not None:
            is_unlabelled |= as_text(rows[label]).is_null()
        for name, values in checked.items():
            is_unlabelled |= ~values.found_in(rows[name])
        numbers = {name: table.try_numbers(rows[name]) for name in scores}
        elsewhere = [*(rows[name] for name in write_ins), *fields_called(label, table, rows[nests])]
        return cls(
            as_text(rows[label]) if roles.label is not None else None,
            [as_text(rows[name]) for name in predictions],
            [pl.Series(name, values) for name, values in numbers.items() if values is not None],
            [as_text(rows[name]) for name in failures],
            [(as_text(rows[name]), values) for name, values in verdicts.items()],
            [*(as_text(rows[name]) for name in dict.fromkeys(kinds)), *map(where_filled, elsewhere)],
            [as_text(rows[name]) for name in outcomes[:_MOST_COLUMNS]],
            [as_text(rows[name]).is_null() for name in responses],
            [as_text(rows[name]) for name in states if name not in failures],
            [where_filled(rows[name]) for name in sparse],
            ~is_unlabelled.to_numpy(),
            _blanks_are_examples(roles, table, label),
            list(checked),
        )

    def doubts(
        self, metrics: Collection[str], settings: Settings, *, may_grow: bool = False, is_flawless: bool = False
    ) -> list[Doubt]:
        """Rows that `may_grow` may yet get a class that they lack. `is_flawless` is whether some model never errs."""
        found = list(self._uneven_labels(metrics, settings, ratio=1 if self._could_hide_a_class(metrics) else 0.9))
        if self.checked_by:
            return found
        if is_flawless and not found:
            found += withheld_labels(self.failures, self.states, self.is_labelled, self.labels)
        if not found and (reason := reason_for_no_label(self.failures, [*self.states, *self.sparse], self.is_labelled)):
            # However few they are, rows that are missing for a reason and on one side may be that side's mistakes.
            uneven = self._uneven_labels(metrics, settings, ratio=1)
            found += [replace(doubt, text=f"The rows where {reason} have no label. {doubt.text}") for doubt in uneven]
        if not found and self.labels is not None and self.blanks_are_examples:
            results = self.predictions or [cells.fill_nan(None) for cells in self.scores[:1]]
            found += unlabelled_failures([*self.failures, *self.states, *self.sparse], results, self.is_labelled)
        if not found and self.labels is None and self.blanks_are_examples is not False:
            found += unmarked_kind([*self.failures, *self.states], self.is_labelled)
        return found if found or may_grow else list(self._blanks_for_a_class(metrics, settings))

    def _could_hide_a_class(self, metrics: Collection[str]) -> bool:
        """Whether the rows without a label are many beside the rarer of two classes, on which the claim depends."""
        if self.labels is None or set(metrics) <= {ERROR.name, ACCURACY.name}:
            return False
        sizes = self.labels.filter(self.is_labelled).unique_counts().to_numpy()
        return bool(sizes.size == 2 and 5 * (~self.is_labelled).sum() > sizes.min())

    def _uneven_labels(self, metrics: Collection[str], settings: Settings, ratio: float) -> Iterator[Doubt]:
        from scipy import special  # here, since a table with all its labels does without SciPy

        is_only_precision = set(metrics) == {PRECISION.name}
        counted = self._flagged(settings) if is_only_precision else np.ones(self.is_labelled.size, dtype=bool)
        splits = list(self._splits(counted, Values.of(settings.unlabelled, settings.match)))
        splits += [_Split(text, part, counted, fewest_unlabelled=_FEWEST_REMARKED) for text, part in self._remarks()]
        found = []
        for text, part, among, cure, fewest in splits:
            inside, outside = self.is_labelled[part & among], self.is_labelled[~part & among]
            if inside.size and outside.size and inside.mean() < ratio * outside.mean():
                # If rows are labelled at random, those with a label and those without lie in the part as any row does.
                share, labelled = inside.size / among.sum(), inside.sum() + outside.sum()
                chance = special.bdtr(inside.sum(), labelled, share)
                if (unlabelled := among.sum() - labelled) >= fewest:
                    chance = min(chance, special.bdtr((~outside).sum(), unlabelled, 1 - share))
                found.append((chance, text, inside.mean(), outside.mean(), cure))
        if found and min(found)[0] * len(splits) < FALSE_ALARMS:
            _, where, own_share, other_share, cure = min(found)
            kept = f" that --where on {listed(self.checked_by)} keeps" if self.checked_by else ""
            yield Doubt(
                assumption="random-sample",
                text=f"Where {where}, {percent(own_share)} of the rows have a label{kept}, against "
                f"{percent(other_share)} of the others. Rows without one are skipped, so their mistakes go uncounted. "
                f"Label a random sample, or one in strata, as `pacwise sample` draws them.{cure}",
            )

    def _blanks_for_a_class(self, metrics: Collection[str], settings: Settings) -> Iterator[Doubt]:
        """People often write only 'fraud', and leave the rest empty. Among the flagged rows, those are the mistakes.

        The other metrics count the rows that were not flagged too, where `_uneven_labels` sees how few have a label.
        """
        is_constant = bool(self.predictions) and all(cells.drop_nulls().n_unique() == 1 for cells in self.predictions)
        is_stated = Values.of(settings.unlabelled, settings.match).holds("")
        if self.labels is None or not (PRECISION.name in metrics or is_constant):
            return
        # Had people looked at rows that were not flagged, they would have found negatives there.
        has_misses = not is_constant and (self.is_labelled & ~self._flagged(settings)).sum() >= _FEWEST_REMARKED
        has_only_positives = has_misses and self.labels.filter(self.is_labelled).n_unique() == 1
        if is_stated and not has_only_positives:
            return
        is_counted = np.ones_like(self.is_labelled) if is_constant else self._flagged(settings)
        if (self.labels.is_null().to_numpy() & is_counted).sum() < _FEWEST_REMARKED:
            return
        classes = Values.of(self.labels.filter(self.is_labelled).unique().to_list(), settings.match)
        if len(set(map(loose_key, classes.texts))) == 1:
            seen = f"Every label in {listed([self.labels.name])} is {listed(classes.texts[:1])} or empty"
        elif lost := [value for cells in self.predictions for value in self._lost_classes(cells, classes)]:
            seen = f"No label is {listed(lost[:1])}, and where that is predicted the label is mostly empty"
        else:
            return
        cure = "." if has_only_positives else "; if those rows were not looked at, give --unlabelled ''."
        text = f"{seen}. Rows without a label are skipped. If an empty cell stands for a class, fill that in{cure}"
        yield Doubt(assumption="random-sample", text=text)

    def _lost_classes(self, predictions: pl.Series, classes: Values) -> Iterator[str]:
        """The commonest prediction that is never a label, if its rows were looked at and yet seldom have one."""
        for value in predictions.filter(~classes.found_in(predictions)).drop_nulls().mode().sort()[:1]:
            is_own = predictions.eq_missing(value).to_numpy()
            own, others = self.is_labelled[is_own], self.is_labelled[~is_own]
            if own.any() and others.size and 2 * own.mean() < others.mean():
                yield value

    def _flagged(self, settings: Settings) -> Mask:
        """Precision is about these rows alone, and the others need no labels."""
        if self.predictions and settings.per_class:  # every row is flagged as some class, if only as an empty one
            return np.ones(self.is_labelled.size, dtype=bool)
        if self.predictions:
            positive = Values.of(settings.positive, settings.match)
            return np.asarray(np.any([positive.found_in(cells).to_numpy() for cells in self.predictions], axis=0))
        if not self.scores:
            return np.ones(self.is_labelled.size, dtype=bool)
        scores = self.scores[0].to_numpy()
        # No cut-off is chosen below the lowest score that has a label.
        lowest = np.nanmin(scores[self.is_labelled], initial=np.inf) if settings.cutoff is None else settings.cutoff
        return np.asarray(scores >= lowest)

    def _splits(self, counted: Mask, fillers: Values) -> Iterator[_Split]:
        for cells in self.predictions:
            among, name = counted & cells.is_not_null().to_numpy(), listed([cells.name])
            for value in (
                cells.drop_nulls().alias("value").value_counts().sort("count", "value")["value"][-_MOST_CLASSES:]
            ):
                part = cells.eq_missing(value).to_numpy()
                cure = _NEVER_RUN if fillers.holds(value) else _LOST_CLASS if loose_key(value) in ABSENT else ""
                yield _Split(f"{name} is {listed([value])}", part, among, cure)
                yield _Split(f"{name} is other than {listed([value])}", ~part, among)
            yield from self._empty_results(cells.name, cells.is_null().to_numpy(), among)
        for one, other in itertools.combinations(self.predictions, 2):
            differ = (one != other).fill_null(False).to_numpy()
            yield _Split(f"{listed([one.name])} differs from {listed([other.name])}", differ, counted)
        for cells in self.scores:
            scores, name = cells.to_numpy(), listed([cells.name])
            among = counted & np.isfinite(scores)
            if cells is self.scores[0] and self.labels is not None and not self.predictions:
                yield from self._empty_results(cells.name, np.isnan(scores), among)
            for cut in np.unique(np.quantile(scores[among], _QUANTILES, method="lower")) if among.any() else ():
                yield _Split(f"{name} is at most {cut:.4g}", scores <= cut, among)
                yield _Split(f"{name} is over {cut:.4g}", scores > cut, among)
        for cells in self.outcomes:
            values = [
                value
                for value in cells.drop_nulls().unique().sort()
                if loose_key(value) in FALSE or not says_not_yet(value)
            ]
            among = counted & cells.is_in(values).fill_null(False).to_numpy()
            for value in values[:_MOST_CLASSES]:
                yield _Split(f"{listed([cells.name])} is {listed([value])}", cells.eq_missing(value).to_numpy(), among)
        for is_empty in self.silences:
            yield from self._empty_results(is_empty.name, is_empty.to_numpy(), counted & ~is_empty.to_numpy())
        for cells in self.kinds:
            labelled = cells.filter(self.is_labelled).drop_nulls().unique().implode()
            unseen = cells.filter(~cells.is_in(labelled)).drop_nulls()
            for value in itertools.filterfalse(may_be_placeholder, unseen.mode().sort()[:1]):
                name, is_a_class = listed([cells.name]), self.labels is not None and value in self.labels
                cure = f" But if {name} holds their labels, merge the two columns." if is_a_class else ""
                yield _Split(f"{name} is {listed([value])}", cells.eq_missing(value).to_numpy(), counted, cure)

    def _empty_results(self, column: str, is_empty: Mask, among: Mask) -> Iterator[_Split]:
        """Rows that have not been run stand together.

        Scattered ones, or any once the rows are sorted, may be examples that crashed, or of a class such as 'None'
        that was lost. If they are most of the rows, the rest are rather a sample.
        """
        may_have_crashed = self.blanks_are_examples and is_empty.mean() <= 0.5
        is_scattered = np.count_nonzero(np.diff(is_empty)) > 2
        is_sorted = self.labels is not None and are_sorted(self.labels.filter(self.is_labelled))
        if (may_have_crashed and (is_scattered or is_sorted)) or (is_scattered and not self.is_labelled[among].all()):
            yield _Split(f"{listed([column])} is empty", is_empty, np.ones_like(is_empty), _NEVER_RUN)

    def _remarks(self) -> Iterator[tuple[str, Mask]]:
        """The parts of the rows that a column calls failures or mistakes, each in words."""
        for cells in self.failures:
            yield f"{listed([cells.name])} tells of a failure", tell_of_failure(cells)
        for cells, known in self.verdicts:
            values = sorted({*known, *meaning_wrong(cells)})
            said = f"is {listed(values)}" if len(values) <= _MOST_NAMED else "tells of a failure or a dispute"
            yield f"{listed([cells.name])} {said}", cells.is_in(values).fill_null(False).to_numpy()


def _mostly_empty(roles: Roles, table: Table) -> list[str]:
    columns = (name for name in roles.examined if name in table.columns and name not in roles.few_values)
    return [name for name in columns if is_mostly_empty(roles.glance[name])][:_MOST_COLUMNS]


def _is_score_or_overlap(column: str) -> bool:
    """A detection that overlaps no true box gets no label, although it is a mistake."""
    return names.is_score(column) or "iou" in words(column).split("_")


def _blanks_are_examples(roles: Roles, whole: Table, label: str) -> bool | None:
    """By the first rows, among which the lines about one example stand near each other."""
    ids = [name for name in roles.others if name in whole.columns and (names.is_id(name) or name == roles.settings.id)]
    rows = whole.head()
    if ids and as_text(rows[label]).null_count() in (0, rows.height):  # as after sorting by the label
        rows = spread_rows(whole, [label, *ids])
    is_blank = as_text(rows[label]).is_null()
    for name in ids:
        blank, labelled = (rows[name].filter(part).drop_nulls() for part in (is_blank, ~is_blank))
        if labelled.len() and 2 * blank.filter(~blank.is_in(labelled.implode())).n_unique() > is_blank.sum():
            return True
    return False if ids else None


def _finer_classes(roles: Roles) -> list[str]:
    """Columns of a few values, each of which has one label. A class that a map of names lacked still shows in them."""
    columns = (name for name in roles.unused if 1 < len(roles.few_values.get(name, ())) < roles.glance.height / 5)
    return list(filter(roles.fixes_the_label, columns))


def _write_ins(roles: Roles, table: Table) -> list[str]:
    """Such as 'Other (please specify)', for a class that the list lacked, and that the model cannot give."""
    named = (name for name in roles.examined if name in table.columns and _OF_A_WRITE_IN.search(words(name)))
    return [name for name in named if is_mostly_empty(roles.glance[name])][:_MOST_COLUMNS] if roles.label else []


def _labels_elsewhere(roles: Roles) -> list[str]:
    """Columns of the label's classes that are filled only where it is empty, as when a key was renamed halfway."""
    if roles.label not in roles.few_values:
        return []
    rows, classes = roles.glance, roles.few_values[roles.label]
    alike = [name for name in roles.unused if len(own := roles.few_values.get(name, set())) > 1 and own <= classes]
    guessed = [name for name in alike if names.is_model(name) or OF_A_GUESSED_LABEL.search(words(name))]
    is_labelled = as_text(rows[roles.label]).is_not_null()
    return [name for name in alike if name not in guessed and not as_text(rows[name]).filter(is_labelled).count()]
