"""Signs that many rows test nothing: a health check sends the same inputs again, or a file is paired with itself."""

import itertools
import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._labels import loose_key
from pacwise.tables import as_text, words

_FEWEST_OTHERS = _FEWEST_PROBES = 20
_MOST_KEYS = 4
_OF_A_FILE = re.compile(r"(^|_)(image|img|file|filename|path|photo|audio|wav|utt|utterance)(_|\d|$)")
_A_MONITOR = (
    r"(?i)^((elb-)?health[-_]?check(er)?|kube-probe|googlehc|uptime[-_ ]?(robot|kuma)|pingdom\S*|blackbox[-_ ]exporter"
    r"|/(healthz?|readyz|livez|ping)|synthetic[-_ ]?(monitor(ing)?|probe)|(smoke|load)[-_]test|warm[-_]?up)(/\S+)?$"
)


def monitors(roles: Roles) -> Iterator[Doubt]:
    """A column that names a monitor, such as 'kube-probe/1.29', in a quarter of the rows, none of which is wrong."""
    columns = [cells.name for cells in roles.texts if 4 * cells.str.contains(_A_MONITOR).sum() >= cells.len()]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        is_probe = (cells := effects.rows[column]).str.contains(_A_MONITOR).fill_null(False)
        is_a_class = roles.label is not None and as_text(effects.rows[roles.label]).str.contains(_A_MONITOR).any()
        if is_probe.sum() >= _FEWEST_PROBES and not (is_a_class or effects.losses[is_probe.to_numpy()].any()):
            text = (
                f"{listed([column])} is {listed(cells.filter(is_probe)[:1])} or the like in "
                f"{percent(is_probe.to_numpy().mean())} of the rows, and none of those is wrong. If they are only "
                "test messages, leave them out."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def self_pairs(roles: Roles) -> Iterator[Doubt]:
    """Two columns of files that are equal in many rows. Ids of persons would be equal in every genuine pair."""
    if roles.label is None or roles.label in roles.results:
        return
    keys = [cells for cells in roles.texts if cells.name not in roles.few_values and _names_one_file_of_a_pair(cells)]
    for one, other in itertools.combinations(keys[:_MOST_KEYS], 2):
        is_itself = (one == other).fill_null(False)
        labels = as_text(roles.glance[roles.label])
        is_of_one_class = (own := labels.filter(is_itself).drop_nulls().unique()).len() == 1 < labels.n_unique()
        if is_of_one_class and is_itself.sum() >= max(_FEWEST_PROBES, labels.eq(own[0]).sum() / 10):
            text = (
                f"In {percent(is_itself.to_numpy().mean())} of the rows, {listed([one.name])} is the same as "
                f"{listed([other.name])}. If such a pair cannot occur in use, leave those rows out."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _names_one_file_of_a_pair(cells: pl.Series) -> bool:
    is_one_of_two = re.search(r"(^|_)(a|b|left|right|query|gallery|probe|reference)(_|$)|[12]$", words(cells.name))
    return bool(is_one_of_two and _OF_A_FILE.search(words(cells.name)))


def probes(roles: Roles) -> Iterator[Doubt]:
    """One easy input in a quarter of the rows, among inputs that hardly ever recur."""
    if roles.label is None:
        return
    labels = as_text(roles.glance[roles.label])
    found = {cells.name: probe for cells in roles.texts if (probe := _probe_among(cells, labels))}
    if not found or (effects := Effects.of(roles, list(found))) is None:
        return
    for column, probe in found.items():
        is_probe = effects.rows[column].eq_missing(probe)
        if contrast := effects.contrast_of_part(is_probe):
            text = (
                f"{listed([column])} is {listed([probe])} in {percent(is_probe.to_numpy().mean())} of the rows, and "
                f"{percent(contrast.other_rate)} of the others are wrong. If that is only a test message or padding, "
                "leave those rows out."
            )
            yield Doubt(assumption="independent-rows", text=text)
            return


def _probe_among(cells: pl.Series, labels: pl.Series) -> str | None:
    """A stock phrase such as 'No finding' is none: its label is the commonest in the other rows too."""
    if not _FEWEST_OTHERS < (distinct := cells.n_unique()) < 0.75 * cells.len():
        return None
    probe = cells.drop_nulls().mode().min()
    if loose_key(str(probe), decimal_comma=True) == "0":
        return None  # an amount that one class never has
    is_probe = cells.eq_missing(probe)
    own, others = labels.filter(is_probe).drop_nulls().unique(), labels.filter(~is_probe)
    stands_out = 4 * is_probe.sum() >= cells.len() and distinct >= 0.8 * others.len()
    return str(probe) if stands_out and own.len() == 1 and 2 * (others == own[0]).sum() < others.count() else None
