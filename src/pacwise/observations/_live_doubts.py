"""The doubts about a stream: those that a table of its latest rows would raise."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt, Settings, settle
from pacwise.observations._doubts._all import doubts_about
from pacwise.observations._doubts._guesses import other_labels
from pacwise.observations._doubts._labels import LabelCounts, placeholders
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._streams import model_names, sorted_lines
from pacwise.observations._live_matching import Matcher
from pacwise.observations._tally._repeated import RepeatFinder, id_hashes
from pacwise.tables import FrameTable, Table

_LATEST_CELLS = 200_000
_ALWAYS_UP_TO = 1000  # rows; from there on they are looked at again once a tenth of them is new


class Review:
    """Keeps the latest labelled rows. An open doubt is an error, since a verdict is final."""

    def __init__(
        self,
        name: str,
        header: Sequence[str],
        settings: Settings,
        result: str,
        matcher: Matcher | None,
        id_columns: Sequence[str],
    ) -> None:
        self._name, self._header, self._settings, self._result, self._matcher = name, header, settings, result, matcher
        self._rows: deque[list[str]] = deque(maxlen=max(_LATEST_CELLS // len(header), _ALWAYS_UP_TO))
        self._unseen = 0
        self._id_columns, self._id_places = id_columns, [header.index(name) for name in id_columns]
        self._new_ids: list[str] = []
        self._all_ids = RepeatFinder()
        self.model_names: tuple[str, ...] = ()

    def keep(self, cells: list[str]) -> None:
        self._rows.append(cells)
        self._unseen += 1
        if self._id_places:
            self._new_ids.append("\t".join([cells[place] for place in self._id_places]))

    def doubts(self, notes: list[str], *, is_final: bool) -> tuple[Doubt, ...]:
        is_due = is_final or len(self._rows) <= _ALWAYS_UP_TO or 10 * self._unseen >= len(self._rows)
        if self._new_ids and is_due:
            self._all_ids.add(id_hashes(pl.Series(self._new_ids)))
            self._new_ids.clear()
        if not ((self._unseen and is_due) or (is_final and len(self._rows) == self._rows.maxlen)):
            return ()
        self._unseen, label, hints = 0, self._settings.label, list[str]()
        columns = {name: [row[place] or None for row in self._rows] for place, name in enumerate(self._header)}
        table = FrameTable(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), self._name)
        roles = Roles(table=table, settings=self._settings, label=label, results=[self._result], can_cluster=False)
        found = doubts_about(roles, hints) if roles.others else []
        found += sorted_lines(table)
        if is_final:
            found += self._distant_repeats(table)
        self.model_names = model_names(table, roles.others)
        if self._matcher is not None and label is not None:
            classes, rows = self._matcher.classes_of(Counter(text for text in columns[label] if text))
            positive = None if self._matcher.positive is None else classes.key(self._matcher.positive)
            found += placeholders(classes, LabelCounts(rows), positive)
            found += other_labels(table, label, roles.unused, classes, is_guess=False)
        if is_final:
            notes += hints
        return settle(found, self._settings.assume, refuse=True)

    def _distant_repeats(self, latest: Table) -> Iterator[Doubt]:
        """Ids that name each of the latest rows once, but that recur among those before them."""
        if len(self._rows) != self._rows.maxlen or not self._id_columns:
            return
        are_unique = not latest.collect(self._id_columns).is_duplicated().any()
        if are_unique and (repeats := self._all_ids.repeated().extra_rows):
            text = f"{counted(repeats, 'line')} had the {listed(self._id_columns)} of an earlier one."
            yield Doubt(assumption="independent-rows", text=f"{text} Give each example once.")
