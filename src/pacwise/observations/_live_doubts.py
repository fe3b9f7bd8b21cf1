"""The doubts about a stream: those that a table of its latest rows would raise."""

import contextlib
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import polars as pl

from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Reading
from pacwise._printing import counted, listed
from pacwise.certificate import Doubt, settle
from pacwise.observations._columns._detection import has_marks
from pacwise.observations._columns._names import is_model
from pacwise.observations._doubts._labels import blank_marks
from pacwise.observations._doubts._streams import model_names, sorted_lines
from pacwise.observations._doubts._vocabulary import NO_MISTAKE_YET
from pacwise.observations._gate_doubts import settled_doubts, with_choice_of
from pacwise.observations._live_matching import UNLABELLED, Outcome
from pacwise.observations._one_model import OneModel, read_one_model, with_positive
from pacwise.observations._outcomes import Predictions
from pacwise.observations._rows._opening import open_rows
from pacwise.observations._tally._repeated import RepeatFinder, id_hashes
from pacwise.tables import FrameTable, Table

_LATEST_CELLS, _MOST_ROWS = 1_000_000, 100_000
_GOLDEN_RATIO = 0.6180339887498949  # its multiples fall evenly, whatever turns the rows take
_FEW_ROWS = 50  # in which marks may be mostly blank, and a flag may look like the label, by chance
_ALWAYS_UP_TO = 1000  # rows; from there on they are looked at again once a tenth of them is new


class _Line(NamedTuple):
    number: int
    cells: list[str]
    is_right: bool


class _Skipped:
    """It may be a sign which rows do not count. Of too many, an even share is kept, lest a drift look like one.

    The shares that a doubt then states are too high.
    """

    def __init__(self) -> None:
        self.lines: deque[_Line] = deque()
        self.unseen, self._share = 0, 1.0

    def add(self, line: _Line, most: int) -> None:
        if self._is_in_share(line):
            self.lines.append(line)
            self.unseen += 1
        if len(self.lines) > most:
            self._share /= 2
            self.lines = deque(filter(self._is_in_share, self.lines))

    def drop_before(self, line: _Line) -> None:
        while self.lines and self.lines[0].number < line.number:
            self.lines.popleft()

    def _is_in_share(self, line: _Line) -> bool:
        return line.number * _GOLDEN_RATIO % 1 < self._share


@dataclass(kw_only=True)
class Review:
    """Keeps the latest rows, and reads them as a file is read. An open doubt is an error, since a verdict is final.

    Attributes:
        label, result: The columns that the stream counts. Without a label, the result is a column of marks.
    """

    header: Sequence[str]
    options: OneModel
    label: str | None
    result: str
    id_columns: Sequence[str]
    metric: str
    needs_classes: bool
    model_names: tuple[str, ...] = ()
    _counted: deque[_Line] = field(default_factory=deque)
    _unlabelled: _Skipped = field(default_factory=_Skipped)
    _outside: _Skipped = field(default_factory=_Skipped)
    _seen: int = 0
    _unseen: int = 0  # of the rows that count
    _found: list[Doubt] = field(default_factory=list)
    _new_ids: list[str] = field(default_factory=list)
    _all_ids: RepeatFinder = field(default_factory=RepeatFinder)

    def __post_init__(self) -> None:
        self.widen(self.header)
        self._id_places = [self.header.index(name) for name in self.id_columns]

    def widen(self, header: Sequence[str]) -> None:
        self.header, self._most = header, min(max(_LATEST_CELLS // len(header), _ALWAYS_UP_TO), _MOST_ROWS)

    def keep(self, cells: list[str], outcome: Outcome) -> None:
        self._seen += 1
        line = _Line(self._seen, cells, outcome.kind == "right")
        if outcome is UNLABELLED:
            self._unlabelled.add(line, self._most)
            return
        if self._unseen >= self._most:  # so that no row is dropped unseen
            self._look([], is_final=False)
        self._unseen += 1
        self._counted.append(line)
        while len(self._counted) > max(self._most, self._unseen):
            dropped = self._counted.popleft()
            self._unlabelled.drop_before(dropped)
            self._outside.drop_before(dropped)
        if self._id_places:
            self._new_ids.append("\t".join([cells[place] for place in self._id_places]))

    def keep_outside(self, cells: list[str]) -> None:
        """A row that --where leaves out."""
        self._seen += 1
        self._outside.add(_Line(self._seen, cells, is_right=False), self._most)

    def doubts(self, notes: list[str], *, is_final: bool) -> tuple[Doubt, ...]:
        self._look_if_due(notes, is_final=is_final)
        return settle(self._found, self.options.get("assume"), refuse=True)

    def awaits_a_mistake(self) -> bool:
        """Whether the only open doubts are about rows that are all right, as a good model's first ones may be."""
        self._look_if_due([], is_final=False)
        settled = settle(self._found, self.options.get("assume"), refuse=False)
        return {_is_provisional(doubt) for doubt in settled if not doubt.accepted} == {True}

    def _look_if_due(self, notes: list[str], *, is_final: bool) -> None:
        is_new = 10 * self._unseen >= len(self._counted) or (self._unseen and len(self._counted) <= _ALWAYS_UP_TO)
        has_skipped = any(10 * rows.unseen > len(rows.lines) for rows in (self._unlabelled, self._outside))
        if self._counted and (is_final or is_new or has_skipped):
            self._look(notes, is_final=is_final)

    def _look(self, notes: list[str], *, is_final: bool) -> None:
        if self._new_ids:
            self._all_ids.add(id_hashes(pl.Series(self._new_ids)))
            self._new_ids.clear()
        self._unseen = self._unlabelled.unseen = self._outside.unseen = 0
        used = FrameTable(self._frame(self._counted))
        self.model_names = model_names(used, (name for name in self.header if name not in (self.label, self.result)))
        doubts = [
            *self._of_a_table(notes, is_final=is_final),
            *sorted_lines(used, [line.is_right for line in self._counted]),
        ]
        if is_final:
            doubts += self._distant_repeats(used)
        assumptions = {doubt.assumption for doubt in doubts}
        standing = [old for old in self._found if old.assumption not in assumptions]
        if not all(line.is_right for line in self._counted):
            standing = [old for old in standing if not _is_provisional(old)]
        self._found = [*standing, *doubts]

    def _frame(self, lines: Collection[_Line]) -> pl.DataFrame:
        for line in lines:  # it may have come before some of the keys
            line.cells.extend([""] * (len(self.header) - len(line.cells)))
        columns = {name: [line.cells[place] or None for line in lines] for place, name in enumerate(self.header)}
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))

    def _of_a_table(self, notes: list[str], *, is_final: bool) -> Sequence[Doubt]:
        is_early = not is_final and len(self._counted) < _FEW_ROWS
        rows = self._frame(sorted([*self._counted, *self._unlabelled.lines, *self._outside.lines]))
        if self.label is None:  # a stream may write its marks as 1,0 and 0,0
            rows = rows.with_columns(rows[self.result].str.replace(r"^\s*([01]),0+\s*$", "$1"))
        may_guess = not is_early or any(has_marks(rows[name]) for name in self._passed_over)
        try:
            found = self._read(open_rows(rows, only(Reading, self.options)), may_guess=may_guess)
        except InputError:
            if any(line.is_right for line in self._counted):
                raise
            return ()  # a table needs a prediction in the labels' words, and a stream may yet get one
        if is_final:
            notes += found.hints
        if is_early:
            blanks = list(blank_marks(found.models, found.blanks, found.data.rows_used))
            found = replace(found, doubts=[doubt for doubt in found.doubts if doubt not in blanks])
        found = with_choice_of(found, found.models[0], None)
        return settled_doubts(found, gated=False, metrics=[self.metric], may_grow=not is_final)

    def _read(self, table: Table, *, may_guess: bool) -> Predictions:
        """With the user's own options if they lead to the same columns, since a guess has signs of its own."""
        reading, found = only(Reading, self.options), None
        if may_guess and self._passed_over:
            found = read_one_model(table, reading)
        elif may_guess:
            with contextlib.suppress(InputError):
                found = read_one_model(table, reading)
        if found is None or (found.keys.get("label"), found.models[0]) != (self.label, self.result):
            named: Reading = (
                {"label": self.label, "prediction": self.result} if self.label else {"correct": self.result}
            )
            found = read_one_model(table, {**reading, **named})
        with contextlib.suppress(InputError):  # the stream has checked the positive class, which these rows may lack
            found = with_positive(found, self.options) if self.needs_classes else found
        return found

    @property
    def _passed_over(self) -> list[str]:
        """Beside marks that were guessed, the columns such as 'model' or 'prediction', which only values can clear."""
        is_guess = self.label is None and self.options.get("correct") is None
        return list(filter(is_model, self.header)) if is_guess else []

    def _distant_repeats(self, latest: Table) -> Iterator[Doubt]:
        """Ids that name each of the latest rows once, but that recur among those before them."""
        if len(self._counted) < self._most or not self.id_columns:
            return
        are_unique = not latest.collect(self.id_columns).is_duplicated().any()
        if are_unique and (repeats := self._all_ids.repeated().extra_rows):
            text = f"{counted(repeats, 'line')} had the {listed(self.id_columns)} of an earlier one."
            yield Doubt(assumption="independent-rows", text=f"{text} Give each example once.")


def _is_provisional(doubt: Doubt) -> bool:
    return doubt.text.startswith(NO_MISTAKE_YET)
