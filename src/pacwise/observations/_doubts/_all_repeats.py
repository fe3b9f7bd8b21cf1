"""All the signs that rows repeat each other, in the order in which they are tried."""

from collections.abc import Iterator
from dataclasses import replace

from pacwise.certificate import Doubt
from pacwise.observations._doubts._behind_marks import (
    for_repeats,
)
from pacwise.observations._doubts._joined_rows import (
    copies_by_design,
    copies_in_a_rare_class,
    neighbouring_copies,
    numbered_copies,
)
from pacwise.observations._doubts._made_up import marked_rows, names_of_versions
from pacwise.observations._doubts._mirrored import mirrored_pairs
from pacwise.observations._doubts._nested import with_nested_keys
from pacwise.observations._doubts._pieces import pieces_of_recordings
from pacwise.observations._doubts._probes import monitors, probes
from pacwise.observations._doubts._raised import first_of
from pacwise.observations._doubts._renamed import renamed_copies
from pacwise.observations._doubts._repeats import repeated_examples
from pacwise.observations._doubts._reworded import reworded_copies
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._runs_of_mistakes import runs_of_labels, runs_of_mistakes, shuffled_runs_of_labels
from pacwise.observations._doubts._scores import (
    copied_scores,
)
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._times import bursts_in_time, repeated_times
from pacwise.observations._labels import as_cluster
from pacwise.observations._tally._repeated import has_repeats
from pacwise.tables import FILE, FrameTable

_OF_REPEATS_WITHOUT_A_KEY = (
    runs_of_mistakes,
    runs_of_labels,
    shuffled_runs_of_labels,
    marked_rows,
    names_of_versions,
    copied_scores,
    probes,
    monitors,
    renamed_copies,
    reworded_copies,
    repeated_times,
    bursts_in_time,
    pieces_of_recordings,
    neighbouring_copies,
    numbered_copies,
    copies_by_design,
    copies_in_a_rare_class,
    mirrored_pairs,
)


def all_repeats(roles: Roles, notes: list[str]) -> list[Doubt]:
    found = (_repeats(own, notes) for own in for_repeats(_without_idle_cluster(roles)))
    return next(filter(None, found), []) or _repeats_across_small_clusters(roles)


def _without_idle_cluster(roles: Roles) -> Roles:
    """Clusters of one row each put no rows together, so they must not switch off a sign that clusters would cure."""
    cluster = roles.settings.cluster
    if cluster is None or roles.table.scores:
        return roles
    if (cluster in roles.glance and roles.glance[cluster].is_duplicated().any()) or has_repeats(roles.table, cluster):
        return roles
    taken = [name for name in roles.taken if name != cluster]
    return replace(roles, settings=replace(roles.settings, cluster=None), taken=taken)


def _repeats_across_small_clusters(roles: Roles) -> list[Doubt]:
    """Where most clusters have one row. With one row of each, the table is as if it had no --cluster."""
    cluster = roles.settings.cluster
    if cluster is None or roles.table.scores or cluster not in roles.glance:
        return []
    if not 0.5 < roles.glance[cluster].n_unique() / roles.glance.height < 1:
        return []
    rows = spread_rows(roles.table, roles.glance.columns)
    singles = rows.filter(as_cluster(rows[cluster]).is_first_distinct()).drop(cluster, FILE)
    results = [name for name in roles.results if name in singles]
    own = replace(roles.within(FrameTable(singles), results, roles.alike), is_inner=False)
    return first_of(own, _OF_REPEATS_WITHOUT_A_KEY)


def _repeats(roles: Roles, notes: list[str]) -> list[Doubt]:
    if roles.table.scores or roles.is_inner:
        return first_of(roles, _OF_REPEATS_WITHOUT_A_KEY)
    return list(repeated_examples(roles, notes)) or first_of(roles, [_repeats_in_fields, *_OF_REPEATS_WITHOUT_A_KEY])


def repeats_for(roles: Roles, model: str) -> list[Doubt]:
    """`doubts_about` goes by the mistakes of the first model, and those of another may show what they do not."""
    if roles.table.scores or model == roles.results[0]:
        return []
    own = replace(_without_idle_cluster(roles), results=[model, *(name for name in roles.results if name != model)])
    found = (_repeats_by_keys(each) or first_of(each, [runs_of_mistakes]) for each in for_repeats(own))
    return next(filter(None, found), [])


def repeated_labels(roles: Roles) -> list[Doubt]:
    """For a metric such as precision, rows that share their label go together however their mistakes fall."""
    return _repeats_by_keys(replace(roles, labels_matter=True))


def _repeats_by_keys(roles: Roles) -> list[Doubt]:
    return first_of(roles, [lambda own: repeated_examples(own, []), _repeats_in_fields, renamed_copies])


def _repeats_in_fields(roles: Roles) -> Iterator[Doubt]:
    for own in with_nested_keys(roles):
        yield from _repeats(own, [])
