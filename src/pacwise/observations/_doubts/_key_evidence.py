"""Whether a key that repeats names examples, or is only a feature, a class or a count that starts over."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._chance import agree_beyond_chance
from pacwise.observations._doubts._features import recur_by_chance
from pacwise.observations._doubts._key_samples import Survey, stem_of
from pacwise.observations._doubts._keys import (
    FEWEST_KEYS,
    MEASUREMENTS,
    Key,
    are_recordings,
)
from pacwise.observations._doubts._pieces import MANY_SOURCES
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._statistics import Repeats
from pacwise.observations._doubts._vocabulary import OF_LABELLING, is_a_response
from pacwise.tables import FILE, as_text, words

_MANY_SUBJECTS = 50
_MOST_TRIES = 10
_OF_AN_EXAMPLE = re.compile(r"((example|sample|question|prompt|problem|item|instance)_)?u?id")
_OF_A_PERSON = re.compile(r"patient|(patient|user|speaker|customer|participant|author|writer|animal)_id")
_OF_A_KIND = re.compile(r"(category|type|topic|language|lang|country|region|intent)_id$")
_OF_A_QUANTITY = re.compile(r"(.+_)?(weight|mass|length|height|width|depth|area|volume|price|amount)(_[a-z]{1,3})?")
_OF_A_SIZE = re.compile(r"(^|_)(tokens|chars|words|len|length|bytes|ms)$")
_OF_A_TILE = r"(?i)^(.+?)[_\-/\\](?:x_?\d+[_-]?y|r(?:ow)?_?\d+[_-]?c(?:ol)?)_?\d+(?:\.\w+)?$"
_OF_A_DIGEST = re.compile(r"(^|_)(p?hash|digest|checksum|fingerprint|md5|sha_?\d*|cache_key)$")


@dataclass(frozen=True)
class KeyEvidence:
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
            has_own_questions = any(own.is_phrases for own in self.own)
            if is_a_response(name) and has_own_questions:  # a stock answer, such as a refusal, suits many of them
                repeats = repeats.without_spikes(FEWEST_KEYS)
            return self._repeats_sentences(repeats)
        if self.roles.settings.cluster is not None:
            return _holds_clusters(key, repeats)
        if _starts_over(self.roles, key, repeats, self.columns):
            return False
        if name == self.roles.settings.id and not self.roles.can_cluster:
            return True  # by the user's own word, and nothing else would count those rows once
        if name in self.roles.table.index_columns and name != self.roles.settings.id:
            return repeats.labels_are_equal and not repeats.is_sorted_by_label
        if names.is_id(name) or name == self.roles.settings.id:
            return self._repeats_ids(name, repeats)
        if _OF_A_DIGEST.search(words(name)) and are_mostly_copies(repeats):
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
        is_called_so = repeats.distinct >= FEWEST_KEYS and names_an_example(name)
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
        may_name_cases = key.is_code or not (self.has_own_ids or key.is_measurement)
        if may_name_cases and repeats.only_right_rows_repeat and repeats.rows_go_together:
            return True
        # Texts that all differ are different examples, unless they go together as translations of many questions do.
        are_subjects = repeats.repeated_keys >= _MANY_SUBJECTS and repeats.mistakes_go_together
        if repeats.is_sorted_by_label or (any(own.is_sentences for own in self.own) and not are_subjects):
            return repeats.is_designed and repeats.mistakes_go_together and not self.has_own_ids
        is_all_there_is = not self.has_own_ids and repeats.distinct >= 2 * FEWEST_KEYS
        if repeats.is_designed:
            is_harmless = repeats.usual_size > 5 and repeats.mistakes_are_scattered
            return repeats.rows_go_together or repeats.crossed_by is not None or (is_all_there_is and not is_harmless)
        if key.is_measurement and names.is_score(key.name):
            # Rows that share a score by chance are not all right or all wrong together.
            return is_all_there_is and 4 * repeats.extra_rows > repeats.rows.height and repeats.mistakes_are_copies
        # Each delivery of a message has its own number, and only the mistakes could clear these rows.
        of_subjects = repeats if key.is_code or key.is_serial else repeats.without_spikes(FEWEST_KEYS)
        seem_copied = are_mostly_copies(of_subjects) and not repeats.mistakes_are_scattered
        if seem_copied and (key.is_code or key.is_serial or (key.is_whole and self._is_a_name(key))):
            return True
        may_be_a_number = key.is_whole and not _OF_A_SIZE.search(words(key.name))  # long inputs may be the hard ones
        looks_like_an_id = key.is_code or key.is_serial or (may_be_a_number and repeats.distinct > repeats.extra_rows)
        is_all_there_is &= not _OF_A_QUANTITY.fullmatch(words(key.name))  # equal sizes may well mean equal labels
        if not looks_like_an_id or repeats.distinct < 2 * FEWEST_KEYS:
            return False
        return repeats.mistakes_go_together or (is_all_there_is and of_subjects.rows_go_together)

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
        if name in self.survey.stems:
            paths, *labels = glance(self.roles.table, [*self.survey.keys[name], *filter(None, [self.roles.label])])
            if _are_tiles(paths, *labels) or (
                repeats.rows_go_together and are_recordings(stem_of(paths, self.survey.stems[name]))
            ):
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
        varied = (key for key in self.columns.values() if key.is_measurement and not names.is_score(key.name))
        is_measured = sum(not key.is_unique for key in varied) > 1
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


def names_an_example(column: str) -> bool:
    """Such as 'sample_id', and not 'user_id'."""
    return bool(_OF_AN_EXAMPLE.fullmatch(words(column)))


def _are_tiles(paths: pl.Series, labels: pl.Series | None = None) -> bool:
    """Such as 'slide7_x512_y0.png', of few pictures."""
    pictures = as_text(paths).str.extract(_OF_A_TILE)
    if labels is not None:
        pairs = pl.DataFrame({"picture": pictures, "label": as_text(labels)}).drop_nulls().unique()
        if len({picture.replace(label, "") for picture, label in pairs.rows()}) == 1:
            return False  # 'cat/tile' and 'dog/tile' name classes, and no pictures
    pictures = pictures.drop_nulls()
    return 2 * pictures.len() > paths.len() and 1 < pictures.n_unique() < min(MANY_SOURCES, pictures.len() / 2)


def _names_a_source(key: Key) -> bool:
    """An id such as 'user_id'. Topics, kinds and labellers differ in difficulty without being drawn together."""
    is_a_kind = _OF_A_KIND.search(words(key.name)) or OF_LABELLING.search(words(key.name))
    return not is_a_kind and (key.is_whole or key.is_code or bool(_OF_A_PERSON.fullmatch(words(key.name))))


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


def are_mostly_copies(repeats: Repeats) -> bool:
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
    if repeats.rows_go_together or (key.name == roles.settings.id and not repeats.stand_once_for_each(within)):
        return False
    return repeats.labels_differ or (within == FILE and roles.settings.files == "parts")
