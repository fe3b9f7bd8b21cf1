"""For a column that may name examples: all the rows of a bounded sample of its values, as hashes."""

import functools
import weakref
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from pacwise.observations._doubts._spread import batches_with_files, detached, spread_rows
from pacwise.observations._labels import as_cluster, as_whole
from pacwise.observations._tally._repeated import Repeated, RepeatFinder, id_hashes
from pacwise.tables import FILE, Table, as_text

LAST_LETTER = r"[A-Za-z](\.[A-Za-z]\w{0,4})?$"  # a letter for each repeat, as in 'oil017b'
ENDINGS = (
    r"[_\-/\\#:|@][^_\-/\\#:|@]*$",  # the last word
    r"\.\d+(\.[A-Za-z]\w{0,4})*$",  # a number between dots
    r"([_\-/\\#:|@][A-Za-z]{0,5}\d+(\.\d+)?[a-z]{0,2}){2}(\.[A-Za-z]\w{0,4})?$",  # a start and an end, or an x and a y
    r"\?(t|start|from|offset|frame|page)=.*$",  # a place in a recording
    LAST_LETTER,
)
_MOST_SAMPLED = 2**17
_FEW_RESULTS = 4  # with the empty cell
_ALL_HASHES = 2**64 - 1
_HASH = "\0hash"


@dataclass(frozen=True)
class Survey:
    """What to gather.

    Attributes:
        keys: Each key's name, with the columns that make it up.
        companions: Columns of few values, which may tell the repeats of an example apart.
        stems: The keys that stand for their column without one of the `ENDINGS`, as 'v3/frame' for 'v3/frame_12.jpg'.
        cluster: Rows of one key within one of these count once.
        is_scored: Whether the result is a score, which is right on one side of a cut-off.
        rivals: Further results that a sample keeps, lest the table be read again for the one that wins.
        ids: The keys that may name each example once, so that a single repeat matters.
        measurements: The keys that are fractions, whose spelling needs no tidying.
    """

    keys: Mapping[str, Sequence[str]]
    label: str | None
    result: str
    companions: Sequence[str]
    stems: Mapping[str, str] = field(default_factory=dict)
    cluster: str | None = None
    is_scored: bool = False
    rivals: Sequence[str] = ()
    ids: Collection[str] = ()
    measurements: Collection[str] = ()

    @property
    def columns(self) -> list[str]:
        parts = (column for key in self.keys.values() for column in key)
        return list(dict.fromkeys([*parts, *self.kept_beside_keys]))

    @property
    def beside_keys(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.label, self.cluster]), self.result, *self.companions]))

    @property
    def kept_beside_keys(self) -> list[str]:
        return list(dict.fromkeys([*self.beside_keys, *self.rivals]))

    def hashes(self, batch: pl.DataFrame, key: str) -> pl.Series:
        """Of the key in each row; null where it is empty."""
        first, *others = (batch[name] for name in self.keys[key])
        if others:
            return pl.DataFrame([_without_point_zero(cells) for cells in (first, *others)]).hash_rows()
        if key in self.measurements:
            return first.hash().set(first.is_null(), None) if first.has_nulls() else first.hash()
        return id_hashes(stem_of(as_whole(first), self.stems[key]) if key in self.stems else first)

    def labels(self, rows: pl.DataFrame) -> pl.Series:
        assert self.label is not None
        return _hash_or_null(_folded(rows[self.label]))

    def only(self, keys: Collection[str]) -> "Survey":
        return replace(self, keys={key: self.keys[key] for key in keys}, ids=[key for key in self.ids if key in keys])

    def without(self, keys: Collection[str]) -> "Survey":
        return self.only([key for key in self.keys if key not in keys])

    def described(self, rows: pl.DataFrame, hashes: pl.Series) -> pl.DataFrame:
        """The `key`, `label`, `outcome` and `cluster` of each row, then its companions and last its file, as hashes."""
        result = _folded(rows[self.result])
        label = pl.repeat("", rows.height, eager=True) if self.label is None else _folded(rows[self.label])
        companions = [*(_small_hash(as_text(rows[name])) for name in self.companions), rows[FILE]]
        described = pl.DataFrame(
            {
                "key": hashes,
                "label": _hash_or_null(label),
                "outcome": _small_hash(self._outcomes(result, label)),
                "cluster": hashes if self.cluster is None else as_cluster(rows[self.cluster]).hash(),
                **{f"companion {place}": cells for place, cells in enumerate(companions)},
            }
        )
        if not label.has_nulls():
            return described
        latest = described.filter(~_await_their_label(hashes, result, label))
        return latest if latest["key"].is_unique().all() else described

    def _outcomes(self, results: pl.Series, labels: pl.Series) -> pl.Series:
        if self.label is None:
            return _coarse(results)
        return _are_right_at_best_cut(results, labels) if self.is_scored else results.eq_missing(labels)


def _are_right_at_best_cut(scores: pl.Series, labels: pl.Series) -> pl.Series:
    """At the cut-off that tells the commonest class from the rest with the fewest mistakes."""
    rows = pl.DataFrame({"score": _numbers(scores), "is_usual": labels == (labels.drop_nulls().mode().min() or "")})
    # How many more rows are right, with the usual class at or below each score, than with it nowhere.
    steps = (
        rows.drop_nulls().group_by("score").agg(gain=(2 * pl.col("is_usual").cast(pl.Int64) - 1).sum()).sort("score")
    )
    if steps.is_empty():
        return pl.repeat(False, rows.height, eager=True)
    gains = steps["gain"].cum_sum().to_numpy()
    lies_below = bool(gains.max() >= gains[-1] - gains.min())
    cut = steps["score"][int(gains.argmax() if lies_below else gains.argmin())]
    seems_usual: pl.Series = rows["score"].le(cut) if lies_below else rows["score"].gt(cut)
    return seems_usual.eq(rows["is_usual"]).fill_null(False)


def _numbers(cells: pl.Series) -> pl.Series:
    return cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)


def _await_their_label(keys: pl.Series, results: pl.Series, labels: pl.Series) -> pl.Series:
    """Rows without a label that stand there again with one, as in a log. With another result, they are tries."""
    rows = pl.DataFrame({"key": keys, "result": results, "is_labelled": labels.is_not_null()})
    return rows.select(~pl.col("is_labelled") & pl.col("is_labelled").any().over("key", "result")).to_series()


def stem_of(cells: pl.Series, ending: str) -> pl.Series:
    return cells.cast(pl.String).str.replace(ending, "")


def _without_point_zero(cells: pl.Series) -> pl.Series:
    return cells.str.strip_suffix(".0") if cells.dtype == pl.String and cells.str.ends_with(".0").any() else cells


def _folded(cells: pl.Series) -> pl.Series:
    """Classes are few and mostly in this spelling already, which their distinct values show in far less time."""
    if cells.dtype == pl.String and as_whole(distinct := cells.unique()).str.to_lowercase().equals(distinct):
        return cells
    return as_whole(cells).str.to_lowercase()


def _coarse(results: pl.Series) -> pl.Series:
    """Losses and rewards of many values are hardly ever equal, so only their side of the mean is compared."""
    numbers = _numbers(results)
    if numbers.n_unique() <= _FEW_RESULTS:
        return results
    return numbers > numbers.mean()


def _small_hash(cells: pl.Series) -> pl.Series:
    return (cells.hash() % 2**32).cast(pl.UInt32)


def _hash_or_null(cells: pl.Series) -> pl.Series:
    return _small_hash(cells).set(cells.is_null(), None) if cells.has_nulls() else _small_hash(cells)


class _Sample:
    """The rows of one key. When they grow too many, the values in the upper half of the range of hashes are dropped."""

    def __init__(self) -> None:
        self.ceiling = _ALL_HASHES
        self._frames: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame, hashes: pl.Series) -> None:
        is_kept = hashes <= self.ceiling
        self._frames.append(detached(rows.filter(is_kept)).hstack([hashes.filter(is_kept).alias(_HASH)]))
        if sum(frame.height for frame in self._frames) > _MOST_SAMPLED:
            kept = pl.concat(self._frames, how="vertical_relaxed")
            while (kept[_HASH] <= self.ceiling).sum() > _MOST_SAMPLED:
                self.ceiling //= 2
            self._frames = [kept.filter(kept[_HASH] <= self.ceiling)]

    def described(self, survey: Survey) -> list[pl.DataFrame]:
        if not self._frames:
            return []
        rows = pl.concat(self._frames, how="vertical_relaxed")
        return [survey.described(rows, rows[_HASH])]


class KeyReader:
    """Takes a table's batches in order. Ids are only checked for repeats, since most tables have none."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.finders = {key: RepeatFinder() for key in survey.ids}
        self.samples = {key: _Sample() for key in survey.keys if key not in survey.ids}

    def add(self, batch: pl.DataFrame) -> None:
        self.add_ids(batch)
        self.add_samples(batch)

    def add_ids(self, batch: pl.DataFrame) -> None:
        for key, finder in self.finders.items():
            finder.add_ids(batch[key])

    def add_samples(self, batch: pl.DataFrame) -> None:
        for key, sample in self.samples.items():
            sample.add(batch[[*self.survey.kept_beside_keys, FILE]], self.survey.hashes(batch, key))

    def has_read(self, survey: Survey, key: str) -> bool:
        own = self.survey
        if (own.keys.get(key), own.stems.get(key)) != (survey.keys[key], survey.stems.get(key)):
            return False
        is_hashed_alike = (key in own.measurements) == (key in survey.measurements)
        has_the_rows = key not in survey.ids and set(survey.beside_keys) <= set(own.kept_beside_keys)
        return is_hashed_alike and (key in self.finders or has_the_rows)


_READ: weakref.WeakKeyDictionary[Table, KeyReader] = weakref.WeakKeyDictionary()


def keep_keys(table: Table, reader: KeyReader) -> None:
    """After a whole pass, so that `sample_keys` need not make another."""
    _READ[table] = reader
    for finder in reader.finders.values():
        finder.begin_comparing()


@functools.singledispatch
def sample_keys(table: Table, survey: Survey) -> dict[str, pl.DataFrame]:
    """The rows of each key, as `Survey.described` gives them. An id that never repeats is left out."""
    earlier = _READ.get(table)
    unread = [key for key in survey.keys if earlier is None or not earlier.has_read(survey, key)]
    reader = KeyReader(survey.only(unread))
    for batch in batches_with_files(table, reader.survey.columns) if unread else ():
        reader.add(batch)
    found: dict[str, list[pl.DataFrame]] = {}
    repeated = {}
    for key in survey.keys:
        source = reader if earlier is None or key in unread else earlier
        if key in source.samples:
            found[key] = source.samples[key].described(survey)
        elif (repeats := source.finders[key].repeated()).extra_rows:
            repeated[key] = repeats
    found |= _rows_of_repeated_ids(table, survey.only(repeated), repeated)
    return {key: pl.concat(found[key]) for key in survey.keys if found.get(key)}


def spread_keys(table: Table, survey: Survey, keys: Collection[str]) -> dict[str, pl.DataFrame]:
    """Some rows of every common value. In a long table, all the rows of a few values may miss those that matter."""
    rows = spread_rows(table, survey.only(keys).columns)
    return {key: survey.described(rows, survey.hashes(rows, key)).drop_nulls("key") for key in keys}


def _rows_of_repeated_ids(
    table: Table, survey: Survey, repeated: Mapping[str, Repeated]
) -> dict[str, list[pl.DataFrame]]:
    """A sample of each id. The rows of the few values that repeat most are added, lest it miss them."""
    samples = {key: _Sample() for key in repeated}
    commonest: dict[str, list[pl.DataFrame]] = {key: [] for key in repeated}
    for batch in batches_with_files(table, survey.columns) if repeated else ():
        rows = batch[[*survey.beside_keys, FILE]]
        for key, sample in samples.items():
            sample.add(rows, hashes := survey.hashes(batch, key))
            places = hashes.is_in(pl.Series(repeated[key].commonest).implode()).arg_true()
            places = places.gather_every(1 + int(repeated[key].rows.sum()) // _MOST_SAMPLED)
            commonest[key].append(survey.described(rows[places], hashes.gather(places)))
    return {
        key: [
            *sample.described(survey),
            *(rows.filter(pl.col("key") > sample.ceiling) for rows in commonest[key]),
        ]
        for key, sample in samples.items()
    }
