"""Signs, in names and flags, that rows were made from others: altered copies, the parts of one recording, SMOTE."""

import re
from collections.abc import Iterator
from shlex import quote

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._roles import TRUE, Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._labels import loose_key
from pacwise.tables import as_text, words

_MADE_UP = re.compile(r"((is|was)_)?(augmented|aug|synthetic|(re|over|up)sampled|smote)(_(row|sample|flag))?")
_ORIGINAL = {"original", "real"}
_EXTENSION = r"\.[A-Za-z]\w{1,4}$"
_ALTERATION = (
    r"[hv]?flip(ped)?|mirror(ed)?|rot(ated?)?|aug(mented)?|blur(red)?|noisy?|noise|jitter|zoom|copy|orig(inal)?"
)
_PART = r"(frame|window|win|slice|segment|seg|patch|tile|crop|chunk|seed|trial|rep(eat)?|rollout|attempt)[_-]?\d+"
_ENDING = rf"(?i)([_\-/\\ #:](({_ALTERATION})[_-]?\d*|{_PART}))+$"


def marked_rows(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'is_synthetic'. Before learning it is a sign alone, and otherwise if it fills up one class."""
    if roles.label is None or roles.settings.cluster is not None:
        return
    for column in (name for name in roles.unused if name in roles.few_values):
        is_flag, values = roles.is_flag(column) and _MADE_UP.fullmatch(words(column)), roles.few_values[column]
        if not (is_flag or values & _ORIGINAL or any(map(_MADE_UP.fullmatch, values))):
            continue
        rows = spread_rows(roles.table, [column, roles.label])
        cells, labels = as_text(rows[column]), as_text(rows[roles.label])
        texts = cells.drop_nulls().unique().to_list()
        marks = [text for text in texts if (loose_key(text) in TRUE if is_flag else _MADE_UP.fullmatch(words(text)))]
        is_marked = cells.is_in(marks).fill_null(False)
        classes = labels.filter(is_marked).unique()
        # A class that has no real rows is what a detector of fakes looks for.
        fills_a_class = classes.len() < labels.n_unique() and labels.filter(~is_marked).is_in(classes.implode()).any()
        has_real_rows = not is_marked.all() and (is_flag or _ORIGINAL & set(map(words, texts)))
        if marks and has_real_rows and (fills_a_class or roles.label in roles.results):
            text = (
                f"The column {listed([column])} marks rows that were made from others, and a model would be scored "
                f"on those. Keep the originals with --where {quote(column)}=VALUE, "
                "or name each row's original with --cluster."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def names_of_versions(roles: Roles) -> Iterator[Doubt]:
    """Files such as 'part_7.png' and 'part_7_hflip.png', or 'clip_2/frame_1.jpg' and 'clip_2/frame_2.jpg'."""
    if roles.settings.cluster is not None:
        return
    texts = (cells for cells in roles.worded if cells.name not in roles.few_values)
    files = [cells.name for cells in texts if not cells.str.contains(" .* ").any()]
    files = [name for name in files if _bare(roles.glance[name]).str.contains(_ENDING).any()][:1]
    if not files:
        return
    rows = spread_rows(roles.table, [*files, *filter(None, [roles.label])]).unique(files).drop_nulls(files)
    sources = _bare(rows[files[0]]).str.replace(_ENDING, "")
    if not 1 < sources.n_unique() < 0.8 * rows.height:
        return
    if roles.label is not None:
        folders = sources.str.extract(r"([^/\\]*)$").str.to_lowercase()
        if (folders == as_text(rows[roles.label]).str.to_lowercase()).all():
            return  # a folder for each class
    yield Doubt(
        assumption="independent-rows",
        text=f"By {listed(files)}, {counted(rows.height, 'row')} are versions or parts of at most "
        f"{sources.n_unique():,} originals. Add a column that names the original, and "
        f"{roles.cure_for_repeats('ORIGINAL')}.",
    )


def _bare(files: pl.Series) -> pl.Series:
    return files.str.replace(_EXTENSION, "")
