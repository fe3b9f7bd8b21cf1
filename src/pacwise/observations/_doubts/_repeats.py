"""Signs that one example stands in several rows, under a key of any name.

Independent draws repeat values too, and must not raise a doubt. What tells the two apart is in `Repeats`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._features import features_among, recur_by_chance
from pacwise.observations._doubts._guesses import agree_beyond_chance
from pacwise.observations._doubts._key_samples import Survey, sample_keys, spread_keys, stem_of
from pacwise.observations._doubts._keys import (
    FEWEST_KEYS,
    MEASUREMENTS,
    WHOLE_ROW,
    Key,
    are_recordings,
    key_columns,
    survey_of,
)
from pacwise.observations._doubts._opening import opening_codes
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance, is_whole
from pacwise.observations._doubts._statistics import Repeats
from pacwise.observations._doubts._vocabulary import OF_LABELLING
from pacwise.observations._rows._sequences import restart
from pacwise.tables import FILE, as_text, words

_MOST_TRIES = 10
_FEW_GROUPS, _MANY_SUBJECTS = 2000, 50
_OF_AN_EXAMPLE = re.compile(r"((example|sample|question|prompt|problem|item|instance)_)?u?id")
_OF_A_KIND = re.compile(r"(category|type|topic|language|lang|country|region|intent)_id$")
_OF_A_QUANTITY = re.compile(r"(.+_)?(weight|mass|length|height|width|depth|area|volume|price|amount)(_[a-z]{1,3})?")
_OF_A_SIZE = re.compile(r"(^|_)(tokens|chars|words|len|length|bytes|ms)$")
_OF_A_DIGEST = re.compile(r"(^|_)(p?hash|digest|checksum|fingerprint|md5|sha_?\d*|cache_key)$")


def repeated_examples(roles: Roles, notes: list[str]) -> Iterator[Doubt]:
    columns = key_columns(roles)
    survey, cluster = survey_of(roles, columns), roles.settings.cluster
    survey = survey.without(features_among(roles.table, survey))
    samples = sample_keys(roles.table, survey) if survey.keys else {}
    found = {key: _repeats_in(rows, roles, survey) for key, rows in samples.items() if rows.height}
    for name in (name for name, repeats in found.items() if roles.settings.prediction and repeats.is_one_hot):
        text = (
            f"Each value of {listed([name])} seems to have a row for each class, so a wrong example counts as two "
            "wrong rows among many. Give one row for each example, with its class and the predicted one."
        )
        yield Doubt(assumption="independent-rows", text=text)
        return
    if cluster is not None:
        yield from _models_within_clusters(roles, cluster, found.pop(cluster, None), columns)
        found = {key: repeats.across_clusters() for key, repeats in found.items()}
    own = [key for name, key in columns.items() if key.is_unique and not (name in found and found[name].extra_rows)]
    context = _Context(roles, survey, columns, own)
    for name, repeats in found.items():
        if repeats.extra_rows and context.names_examples(name, repeats):
            yield Doubt(assumption="independent-rows", text=_described(roles, name, repeats, columns))
            return
        if repeats.extra_rows and cluster is None and context.is_worth_a_note(name, repeats):
            notes.append(_described(roles, name, repeats, columns))
    for name, repeats in _large_groups(roles, survey, columns) if cluster is None else ():
        if context.names_examples(name, repeats):
            yield Doubt(assumption="independent-rows", text=_described(roles, name, repeats, columns))
            return
    # Data sets are sometimes collected in rounds with one order of classes, so order counts only where no key does.
    is_settled = roles.settings.id is not None or cluster is not None or any(key.numbers is None for key in own)
    is_raised = any(sign.assumption == "independent-rows" for sign in roles.table.signs)
    if not (is_settled or is_raised or roles.label in roles.results):
        yield from _repeated_stretch(roles)


def _repeats_in(rows: pl.DataFrame, roles: Roles, survey: Survey) -> Repeats:
    return Repeats(rows, [*survey.companions, FILE], roles.weighs_labels)


def _large_groups(roles: Roles, survey: Survey, columns: Mapping[str, Key]) -> Iterator[tuple[str, Repeats]]:
    """The keys of so few values that a sample of a long table's rows has only a handful of them whole."""
    few = [name for name in survey.keys if name in columns and columns[name].distinct <= _FEW_GROUPS]
    if few and not is_whole(roles.table, few):
        for name, rows in spread_keys(roles.table, survey, few).items():
            if (repeats := _repeats_in(rows, roles, survey)).extra_rows:
                yield name, repeats


@dataclass(frozen=True)
class _Context:
    """`own` are the columns in which every row has a value of its own."""

    roles: Roles
    survey: Survey
    columns: Mapping[str, Key]
    own: Sequence[Key]

    @property
    def has_own_ids(self) -> bool:
        return self.roles.settings.id is not None or any(
            not key.is_measurement and key.name not in self.roles.table.index_columns for key in self.own
        )

    def names_examples(self, name: str, repeats: Repeats) -> bool:
        """Whether the rows that share a value of this key are one example, or as good as one."""
        key = self.columns.get(name)
        if key is None:
            return self._is_derived_key(name, repeats)
        if key.is_sentences:
            return self._repeats_sentences(repeats)
        if self.roles.settings.cluster is not None:
            return _holds_clusters(key, repeats)
        if _starts_over(self.roles, key, repeats, self.columns):
            return False
        if name in self.roles.table.index_columns and name != self.roles.settings.id:
            return repeats.labels_are_equal and not repeats.is_sorted_by_label
        if names.is_id(name) or name == self.roles.settings.id:
            return self._repeats_ids(name, repeats)
        if _OF_A_DIGEST.search(words(name)) and _are_mostly_copies(repeats):
            return True
        return self._repeats_values(key, repeats)

    def is_worth_a_note(self, name: str, repeats: Repeats) -> bool:
        """Whether an id repeats that is neither a constant, nor the class's code, nor a count that starts over."""
        if name not in self.columns or not names.is_id(name):
            return False
        is_constant = repeats.distinct == 1 and repeats.extra_rows > 1
        if OF_LABELLING.search(words(name)):
            return False  # who labelled the row
        if words(name).endswith(("category_id", "type_id")):
            return False
        if _OF_A_KIND.search(words(name)) and not repeats.mistakes_pile_up:
            return False
        if words(name) == "subject" and repeats.distinct < FEWEST_KEYS and not self.columns[name].is_code:
            return False  # the topic of a question
        is_class = repeats.has_few_for_each_class(1) and repeats.labels_are_equal
        return not (is_constant or is_class or _starts_over(self.roles, self.columns[name], repeats, self.columns))

    def _repeats_sentences(self, repeats: Repeats) -> bool:
        """Short texts recur by chance. Long ones hardly do, and in equal numbers they never do."""
        if _are_subjects_with_several_labels(repeats) and not any(key.is_sentences for key in self.own):
            return True
        if (
            repeats.labels_differ
            or repeats.distinct < 5
            or (repeats.has_few_for_each_class(1) and repeats.usual_size > 10)
        ):
            return False
        is_mostly_copies = 4 * repeats.extra_rows > repeats.rows.height and (
            not self.has_own_ids or repeats.only_right_rows_repeat
        )
        return (repeats.is_designed or is_mostly_copies) and not any(key.is_sentences for key in self.own)

    def _repeats_ids(self, name: str, repeats: Repeats) -> bool:
        is_called_so = repeats.distinct >= FEWEST_KEYS and _OF_AN_EXAMPLE.fullmatch(words(name))
        is_only_id = not self.has_own_ids and not repeats.labels_differ
        if repeats.are_revisions or (is_only_id and (repeats.distinct > repeats.extra_rows or is_called_so)):
            return True
        if repeats.has_few_for_each_class(1) and repeats.distinct < repeats.extra_rows / 3:
            return False
        if repeats.distinct < FEWEST_KEYS:
            return repeats.distinct >= 5 and repeats.is_designed and repeats.labels_are_equal
        if _names_a_source(self.columns[name]) and repeats.mistakes_pile_up:
            return True
        is_category = repeats.labels_differ or repeats.mistakes_are_scattered
        is_stratified = self.has_own_ids and is_category and repeats.usual_size > 10
        return repeats.rows_go_together or (repeats.is_designed and not is_stratified)

    def _repeats_values(self, key: Key, repeats: Repeats) -> bool:
        """A column of any other name needs more evidence, since it may be a feature."""
        is_finer_class = repeats.usual_size > 10 and repeats.has_few_for_each_class(5)
        if repeats.distinct < FEWEST_KEYS or is_finer_class:
            return False
        if repeats.labels_differ:
            return (key.is_code or repeats.is_designed) and _are_subjects_with_several_labels(repeats)
        if repeats.is_sorted_by_label or any(own.is_sentences for own in self.own):
            return repeats.is_designed and repeats.mistakes_go_together and not self.has_own_ids
        is_all_there_is = not self.has_own_ids and repeats.distinct >= 2 * FEWEST_KEYS
        if repeats.is_designed:
            is_harmless = repeats.usual_size > 5 and repeats.mistakes_are_scattered
            return repeats.rows_go_together or repeats.crossed_by is not None or (is_all_there_is and not is_harmless)
        if key.is_measurement and names.is_score(key.name):
            # Rows that share a score by chance are not all right or all wrong together.
            return is_all_there_is and 4 * repeats.extra_rows > repeats.rows.height and repeats.mistakes_are_copies
        if (key.is_code or key.is_serial) and _are_mostly_copies(repeats) and not repeats.mistakes_are_scattered:
            return True  # each delivery of a message has its own number, and only the mistakes could clear these rows
        if key.is_whole and _are_mostly_copies(repeats) and not repeats.mistakes_are_scattered and self._is_a_name(key):
            return True
        may_be_a_number = key.is_whole and not _OF_A_SIZE.search(words(key.name))  # long inputs may be the hard ones
        looks_like_an_id = key.is_code or key.is_serial or (may_be_a_number and repeats.distinct > repeats.extra_rows)
        is_all_there_is &= not _OF_A_QUANTITY.fullmatch(words(key.name))  # equal sizes may well mean equal labels
        if not looks_like_an_id or repeats.distinct < 2 * FEWEST_KEYS:
            return False
        return repeats.mistakes_go_together or (is_all_there_is and repeats.rows_go_together)

    def _is_a_name(self, key: Key) -> bool:
        """Whether each number says nothing of the label of the next. Those of a size or an age would."""
        assert self.roles.label is not None
        numbers, labels = map(as_text, glance(self.roles.table, [key.name, self.roles.label]))
        pairs = pl.DataFrame({"number": numbers.cast(pl.Float64, strict=False), "label": labels}).drop_nulls()
        in_order = pairs.unique("number", keep="first").sort("number")["label"]
        is_mixed = in_order.len() - max(in_order.unique_counts(), default=0) >= FEWEST_KEYS
        return is_mixed and not agree_beyond_chance(in_order[1:], in_order[:-1])

    def _is_derived_key(self, name: str, repeats: Repeats) -> bool:
        """The whole row, its measurements, or the stem of a file's name."""
        if name in self.survey.stems and repeats.rows_go_together:
            (paths,) = glance(self.roles.table, self.survey.keys[name])
            if are_recordings(stem_of(paths, self.survey.stems[name])):
                return True
        if repeats.distinct < FEWEST_KEYS or repeats.labels_differ or self.roles.settings.cluster is not None:
            return False
        if name in self.survey.stems:
            is_common = 10 * repeats.extra_rows > repeats.rows.height
            if self.roles.label is None:
                return is_common and _are_tries(repeats)
            # In a folder for each class, any stem has one label. Its rows must then show in some other way.
            look_independent = repeats.mistakes_are_scattered and not repeats.is_designed
            return (
                is_common and _are_versions(repeats) and not (look_independent and self._has_folders_of_classes(name))
            )
        if name == MEASUREMENTS and 10 * repeats.repeated_keys < repeats.distinct:
            return False  # such as zeros, or empty cells, in many rows
        # Several measurements are not all equal by chance, unless they are coarse.
        is_measured = sum(key.is_measurement and not names.is_score(key.name) for key in self.columns.values()) > 1
        is_common = 4 * repeats.extra_rows > repeats.rows.height and repeats.labels_are_equal
        if is_measured and is_common and not recur_by_chance(self.roles.table, self.survey, name):
            return True
        return repeats.is_designed and repeats.rows_go_together and not repeats.is_sorted_by_label

    def _has_folders_of_classes(self, stem: str) -> bool:
        assert self.roles.label is not None
        paths, labels = glance(self.roles.table, [*self.survey.keys[stem], self.roles.label])
        folders = as_text(paths).str.replace(r"[^/\\]*$", "")
        pairs = pl.DataFrame([folders, labels]).drop_nulls()
        return pairs.n_unique() == folders.drop_nulls().n_unique() <= 3 * labels.n_unique()


def _names_a_source(key: Key) -> bool:
    """An id such as 'user_id'. Topics, kinds and labellers differ in difficulty without being drawn together."""
    is_a_kind = _OF_A_KIND.search(words(key.name)) or OF_LABELLING.search(words(key.name))
    return not is_a_kind and (key.is_whole or key.is_code)


def _holds_clusters(key: Key, repeats: Repeats) -> bool:
    """An id such as 'user_id' beside --cluster session, on which the mistakes of different clusters pile up."""
    is_coarser = repeats.distinct >= FEWEST_KEYS and repeats.rows["cluster"].is_unique().all()
    is_a_class = repeats.has_few_for_each_class(1)
    return (
        is_coarser
        and not is_a_class
        and _names_a_source(key)
        and (repeats.mistakes_pile_up or repeats.mistakes_go_together)
    )


def _are_subjects_with_several_labels(repeats: Repeats) -> bool:
    """As when the choices of each question were shuffled. A few values that are hard are only kinds of example."""
    return repeats.labels_differ and repeats.repeated_keys >= _MANY_SUBJECTS and repeats.mistakes_go_together


def _are_mostly_copies(repeats: Repeats) -> bool:
    names_inputs = repeats.distinct >= FEWEST_KEYS and not repeats.has_few_for_each_class(1)
    return names_inputs and repeats.labels_are_equal and 4 * repeats.extra_rows > repeats.rows.height


def _are_versions(stems: Repeats) -> bool:
    """Stems with one label each, unless they name a class or a finer one, as breeds do beside 'cat' and 'dog'."""
    is_finer_class = stems.usual_size > 50 and stems.has_few_for_each_class(25) and stems.mistakes_are_scattered
    return stems.labels_are_equal and not (is_finer_class or stems.has_few_for_each_class(5))


def _are_tries(stems: Repeats) -> bool:
    """Ids such as 'q17_0' to 'q17_9', beside marks, which have no label to show that these are one example."""
    if stems.mistakes_go_together:
        return stems.is_designed or stems.usual_size <= _MOST_TRIES
    is_many_short_runs = stems.distinct >= 2 * FEWEST_KEYS and stems.usual_size <= _MOST_TRIES
    return is_many_short_runs and stems.is_designed and not stems.mistakes_are_scattered


def _starts_over(roles: Roles, key: Key, repeats: Repeats, columns: Mapping[str, Key]) -> bool:
    """Whether the key only numbers the rows of each file or task, which are different examples."""
    within = repeats.crossed_by if key.counts_rows(repeats.distinct) else None
    if within is None or (within != FILE and columns[within].is_whole):
        return False
    if repeats.rows_go_together:
        return False
    return repeats.labels_differ or (within == FILE and roles.settings.files == "parts")


def _described(roles: Roles, key: str, repeats: Repeats, columns: Mapping[str, Key]) -> str:
    if key == MEASUREMENTS:
        return (
            "Many rows have the very measurements and the label of another, as after drawing with replacement. If they "
            f"are copies, keep one of each. If they share a source, add it and {roles.cure_for_repeats('SOURCE')}."
        )
    if key == WHOLE_ROW:
        return "Whole rows are there several times, so they are not independent. Keep one copy of each."
    if key not in columns:
        like = (
            ", as it does for several tries at one question"
            if roles.label is None
            else " with one label, as it does for the frames of a video or for altered copies"
        )
        return f"The {key} repeats{like}. Add a column that names the source, and {roles.cure_for_repeats('SOURCE')}."
    seen = f"Some values of {listed([key])} stand in several rows"
    within, cure = repeats.crossed_by, roles.cure_for_repeats(key)
    if within == FILE:
        models = (
            f"If each file is a model, give --files models --id {quote(key)}. " if roles.settings.files is None else ""
        )
        return f"{seen}, in different files. {models}If one file repeats another, leave it out, or {cure}."
    if within is not None and not (columns[within].is_whole or names.is_a_kind_of_example(within)):
        models = (
            f"give --model-column {quote(within)} --id {quote(key)}"
            if roles.takes_model_column
            else f"keep one with --where {quote(within)}=NAME"
        )
        seen += f", once for each {listed([within])}"
        return f"{seen}. If that tells models apart, {models}; if it marks repeats, {cure}."
    harm = "they are not independent and the bound is too tight"
    return f"{seen}. If those rows share a subject or a question, {harm}: {cure}."


def _models_within_clusters(
    roles: Roles, cluster: str, repeats: Repeats | None, columns: Mapping[str, Key]
) -> Iterator[Doubt]:
    """Clusters cure repeats, but the mean over two models is the error of neither."""
    if repeats is None:
        return
    for companion in repeats.crossing:
        if companion == FILE and roles.settings.files is None:
            cure = (
                f"Give --files models --id {quote(cluster)} if each file is a model, "
                "or --files parts if they are runs of one."
            )
            yield Doubt(
                assumption="independent-rows", text=f"The same values of {listed([cluster])} are in every file. {cure}"
            )
        elif (
            companion != FILE
            and not (columns[companion].is_whole or names.is_run(companion) or names.is_a_kind_of_example(companion))
            and repeats.outcomes_vary_with(companion)
        ):
            text = (
                f"Each cluster has rows for every {listed([companion])}, with different results, and those were "
                f"averaged. If it tells models apart, give --model-column {quote(companion)} --id {quote(cluster)}."
            )
            yield Doubt(assumption="fixed-models", text=text)


def _repeated_stretch(roles: Roles) -> Iterator[Doubt]:
    """With no key at all, rows that were pasted twice or stacked for each model still show in their order."""
    if (start := restart(opening_codes(roles.table, roles.label or roles.results[0]))) is not None:
        what = "labels" if roles.label is not None else "results"
        text = (
            f"From row {start + 1:,} on, the {what} repeat those of the first rows in order, so the same examples seem "
            "to be there twice. Remove the copies, or say what they are with --id and --model-column, or --files."
        )
        yield Doubt(assumption="independent-rows", text=text)
