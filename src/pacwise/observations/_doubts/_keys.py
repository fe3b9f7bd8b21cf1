"""The columns that may name examples, as a glance at a table shows them."""

import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pacwise._printing import listed
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._key_samples import ENDINGS, LAST_LETTER, Survey, stem_of
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._statistics import rank_correlation
from pacwise.observations._inner_codes import TIME
from pacwise.tables import as_text, words

FEWEST_KEYS = 10  # fewer values than this are categories
WHOLE_ROW, MEASUREMENTS = "(the whole row)", "(the measurements)"
_MOST_KEYS, _MOST_COMPANIONS, _FEWEST_SHARED = 6, 8, 3
_MOST_RIVALS, _MOST_MEASUREMENTS = 10, 3
_CODE = r"^[^\s]*(?:[A-Za-z][^\s]*\d|\d[^\s]*[A-Za-z])[^\s]*$"  # such as img_1081.jpg or P-0042
_SPACED_CODE = r"^([A-Z]{1,4}|\+\d+)( \d+)* \d{3,}$"  # such as DE 09 123456
_A_RECORDING = r"(?i)\.(wav|mp3|flac|ogg|m4a|mp4|avi|mov|mkv|webm|edf|pdf|svs|tiff?|dcm|nii|jpe?g|png)$"
_DATE = re.compile(r"^(\d{4}-\d\d-\d\d|(19|20|99)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$)")
_OF_PROCESSING = re.compile(
    r"(batch|chunk|shard|worker|thread|step|page|job|gpu)(_?(id|idx|index|no|number))?|(.+_)?(rank|percentile|quantile|bin|bucket)"
    r"|(running|cum|cumulative)_(acc|accuracy|err|error|loss|mean|rate)(_.+)?|(acc|accuracy|err|error)(_.+)?_so_far"
)
_OF_CONTENT_TOO = ("page", "chunk", "thread")  # an address, a passage or a conversation, unless it is only a number


@dataclass(frozen=True)
class Key:
    name: str
    cells: pl.Series  # those that are filled
    empty_cells: int = 0

    @classmethod
    def of(cls, cells: pl.Series) -> "Key":
        return cls(cells.name, as_text(cells).drop_nulls(), cells.null_count())

    @cached_property
    def distinct(self) -> int:
        return self.cells.n_unique()

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.cells.len() > max(1, 4 * self.empty_cells)

    @cached_property
    def numbers(self) -> pl.Series | None:
        numbers = self.cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        return None if numbers.has_nulls() or numbers.is_empty() else numbers

    @cached_property
    def is_whole(self) -> bool:
        return self.numbers is not None and bool((self.numbers % 1 == 0).all())

    @property
    def is_measurement(self) -> bool:
        return self.numbers is not None and not self.is_whole

    @property
    def is_serial(self) -> bool:
        """Whole numbers too long and too irregular for a count or an amount."""
        return (
            self.numbers is not None and self.is_whole and (self.numbers >= 1e5).all() and (self.numbers % 10 > 0).any()
        )

    @cached_property
    def is_code(self) -> bool:
        if self.numbers is not None:
            return False
        pattern = f"{_CODE}|{_SPACED_CODE}" if self.distinct >= 2 * FEWEST_KEYS else _CODE
        return 10 * self.cells.str.contains(pattern).sum() >= 9 * self.cells.len()

    @cached_property
    def is_sentences(self) -> bool:
        long = self.cells.filter(self.cells.str.len_chars() >= 25)
        return 2 * long.len() > self.cells.len() and 2 * (long.str.count_matches(" ") >= 3).sum() > self.cells.len()

    @property
    def has_letters(self) -> bool:
        return self.numbers is None and 10 * self.cells.str.contains(r"\p{L}").sum() >= 9 * self.cells.len()

    @property
    def is_phrases(self) -> bool:
        """Sentences, or shorter texts such as 'What is 7 + 5?'."""
        are_words = 2 * self.cells.str.contains(r"\p{L}{2}.* .* | .* .*\p{L}{2}").sum() > self.cells.len()
        return self.is_sentences or (are_words and not self.is_about_the_run)

    @cached_property
    def is_one_series(self) -> bool:
        """Such as 'ex_1' to 'ex_900', which differ only in the number at their end."""
        return self.cells.str.strip_chars_end(string.digits).n_unique() == 1

    @cached_property
    def is_about_the_run(self) -> bool:
        """A time, a batch or a bin, which equally many rows share by construction."""
        are_dates = all(map(_DATE.match, self.cells[:1])) and self.cells.str.contains(_DATE.pattern).all()
        if are_dates or not _OF_PROCESSING.fullmatch(name := words(self.name)):
            return are_dates
        if name.startswith(_OF_CONTENT_TOO):
            return self.numbers is not None or (self.is_one_series and not self.cells.str.contains("/| .* ").any())
        return not self.is_sentences

    @property
    def is_a_time(self) -> bool:
        """Of a day, and not a date alone."""
        return bool(self.cells.len()) and all(map(TIME.search, (self.cells[0], self.cells[-1])))

    @property
    def is_a_coded_id(self) -> bool:
        return self.is_unique and self.is_code and not self.is_about_the_run

    def counts_rows(self, distinct: int) -> bool:
        return self.is_whole and self.numbers is not None and self.numbers.to_numpy().max() <= 1.1 * distinct + 1


def key_columns(roles: Roles) -> dict[str, Key]:
    given = [roles.settings.id, roles.settings.cluster]
    others = [name for name in roles.others if name not in roles.alike or _has_too_many_values(roles, name)]
    looked_at = [*filter(None, given), *filter(names.is_id, others), *(name for name in others if name in roles.glance)]
    rows = glance(roles.table, looked_at) if looked_at else ()
    return {cells.name: Key(cells.name, cells.drop_nulls(), cells.null_count()) for cells in map(as_text, rows)}


def _has_too_many_values(roles: Roles, column: str) -> bool:
    """For another model's results. Numbers of examples are set aside as such if they begin with 0 or 1."""
    if column not in roles.glance or column in roles.few_values:
        return False
    if roles.label is None:
        return bool(roles.settings.correct)
    cells, classes = as_text(roles.glance[column]), as_text(roles.glance[roles.label]).unique()
    return cells.n_unique() > 2 * classes.len() and 2 * cells.is_in(classes.implode()).sum() < cells.len()


def survey_of(roles: Roles, columns: Mapping[str, Key]) -> Survey:
    given, cluster = roles.settings.id, roles.settings.cluster
    free = [key for key in columns.values() if key.name not in {*roles.taken, cluster} and not key.is_about_the_run]
    # The scores of the other classes repeat wherever the one beside the labels does.
    if roles.label is not None and names.is_score(roles.results[0]):
        free = [key for key in free if not (names.is_score(key.name) and key.is_measurement)]
    likely = [key for key in free if _may_be_key(key, given) and (cluster is None or _may_span_clusters(key))]
    # What repeats already comes first, or a row's several ids would leave no place for its text.
    likely.sort(
        key=lambda key: (
            key.name != given,
            key.is_unique,
            not (names.is_id(key.name) or key.is_sentences),
            key.is_measurement,
            -key.distinct,
        )
    )
    repeating, unique = ([key for key in likely if key.is_unique == wanted] for wanted in (False, True))
    chosen = [*repeating[: _MOST_KEYS - min(len(unique), 3)], *unique][:_MOST_KEYS]
    keys: dict[str, Sequence[str]] = {
        name: [name] for name in [*filter(None, [cluster]), *(key.name for key in chosen)]
    }
    endings = ((key.name, ending) for key in unique for ending in ENDINGS if _has_stems(key, ending, roles))
    stems = {}
    if cluster is None:
        keys |= _whole_row(roles, free) | _fine_measurements(roles, free)
    if cluster is None and (found := next(endings, None)):
        name = f"start of {listed([found[0]])}"
        keys[name], stems[name] = [found[0]], found[1]
    # A key of a few words, such as 'subject', may also be what another key starts over in.
    others = [key for key in columns.values() if key.name not in keys or key.numbers is None]
    beside = {*roles.unused, *roles.settings.groupings}
    companions = [key for key in others if key.name in beside and _is_companion(key, roles)]
    companions.sort(key=lambda key: key.is_whole)
    ids = [key.name for key in chosen if _may_name_each_row(key, given)]
    return Survey(
        keys=keys,
        label=roles.label,
        result=roles.results[0],
        companions=[key.name for key in companions[:_MOST_COMPANIONS]],
        stems=stems,
        cluster=cluster,
        is_scored=roles.are_scores,
        rivals=roles.results[1:_MOST_RIVALS],
        ids=ids,
        measurements=[key.name for key in chosen if key.is_measurement and key.name not in ids],
    )


def _may_span_clusters(key: Key) -> bool:
    return key.is_sentences or (names.is_id(key.name) and not key.is_unique)


def _may_name_each_row(key: Key, given: str | None) -> bool:
    is_named = names.is_id(key.name) or key.name == given
    return is_named or (key.is_unique and not key.is_measurement)


def _may_be_key(key: Key, given: str | None) -> bool:
    is_named = names.is_id(key.name) or key.name == given
    return is_named or key.is_sentences or key.distinct >= FEWEST_KEYS


def are_recordings(stems: pl.Series) -> bool:
    """As 'a.wav' is in 'a.wav#t=2,6'. Such a stem names one source, and never a class."""
    return 2 * stems.str.contains(_A_RECORDING).sum() > stems.len()


def _has_stems(key: Key, ending: str, roles: Roles) -> bool:
    """In a long table that was shuffled, a glance meets only a few rows of one stem."""
    if key.is_one_series or not key.is_code:
        return False
    if ending == LAST_LETTER and _count_with_letters(as_text(roles.table.head()[key.name]).drop_nulls()):
        return False
    for cells in (key.cells, roles.table.head()[key.name].drop_nulls()):
        stems = stem_of(cells, ending)
        fewest = 2 if are_recordings(stems) else FEWEST_KEYS
        if fewest <= stems.n_unique() <= cells.n_unique() - _FEWEST_SHARED and not _fit_by_chance(cells, stems):
            return True
    return False


def _count_with_letters(codes: pl.Series) -> bool:
    """Whether letters stand where other codes have their last digit, as in '4109' and '410a'."""
    codes = codes.str.replace(r"\.[A-Za-z]\w{0,4}$", "")
    before_digits, before_letters = (codes.str.extract(f"^(.*){last}$").drop_nulls() for last in (r"\d", "[A-Za-z]"))
    shared = before_letters.is_in(before_digits.implode()).sum()
    return shared > (before_letters.is_duplicated() | before_letters.is_in(codes.implode())).sum() / 4


def _fit_by_chance(paths: pl.Series, stems: pl.Series) -> bool:
    """Whether the ending takes off the whole name of a few files, as of 'cat/889122-6c.jpg' among random names."""
    is_cut = stems != paths
    folders = paths.filter(~is_cut).str.replace(r"[/\\][^/\\]*$", "")
    return 2 * is_cut.sum() < paths.len() and 2 * stems.filter(is_cut).is_in(folders.implode()).sum() > is_cut.sum()


def _whole_row(roles: Roles, free: Sequence[Key]) -> dict[str, Sequence[str]]:
    """Columns that each repeat may still tell rows apart between them."""
    head = roles.table.head()
    repeating = (key.name for key in free if key.distinct and head[key.name].n_unique() < head.height / 2)
    features, fewest = [name for name in repeating if not names.is_run(name)], max(FEWEST_KEYS, head.height / 50)
    return {WHOLE_ROW: features} if len(features) > 1 and glance(roles.table, features).n_unique() >= fewest else {}


def _fine_measurements(roles: Roles, free: Sequence[Key]) -> dict[str, Sequence[str]]:
    """Those that recur too seldom for `_whole_row`, as they do when rows were drawn with replacement."""
    head = roles.table.head()
    measured = [key.name for key in free if key.is_measurement and not names.is_score(key.name)][:_MOST_MEASUREMENTS]
    if roles.label is None or len(measured) < 2 or all(2 * head[name].n_unique() < head.height for name in measured):
        return {}
    first, *others = (roles.table.try_numbers(head[name]) for name in measured)
    # A price and the tax on it are one measurement, which may recur by chance.
    are_several = first is not None and any(
        own is not None and abs(rank_correlation(first, own)) < 0.999 for own in others
    )
    return {MEASUREMENTS: measured} if are_several else {}


def _is_companion(key: Key, roles: Roles) -> bool:
    """The first rows decide, since tasks or models that are stacked may be many in all."""
    return key.distinct > 0 and roles.table.head()[key.name].n_unique() <= 50 and not key.is_measurement
