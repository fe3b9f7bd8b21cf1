"""Taking lines into a sequential test as they arrive.

Lines that already wait in the pipe are read before the answer is given. They are not counted past the verdict, but if
they would turn "proven" into "refuted", the pipe seems sorted, and that is a doubt.

"Proven" is held back while the label or a topic may be sorted (`Order`), and is given once the values mix. If the lines
end first, and plainly came value by value, all of them together must prove it too. After `_MOST_AHEAD` lines, or at
--max-labels, the wait ends in a doubt. There is no wait with --assume random-sample, for a column that --where fixes,
or for the label under a metric of one class. Lines also wait while none is wrong and a column such as 'retries'
suggests that mistakes are hidden. Lines that are held back are not yet in the state.
"""

import select
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from pacwise._errors import InputError
from pacwise._printing import counted, listed, printable
from pacwise.certificate import UNSORTED_LINES, Certificate, Data, Doubt, assumed_ids, settle
from pacwise.evaluation._flags import missing_flags
from pacwise.evaluation._watch._fingerprint import Fingerprint
from pacwise.evaluation._watch._monitor import Monitor
from pacwise.evaluation._watch._piped import new_name, repeated_file, repeats_piped_rows, with_run
from pacwise.evaluation._watch._run import Run
from pacwise.evaluation._watch._state import State
from pacwise.evaluation._watch._tally import Tally
from pacwise.evaluation._watch._unseen_overlap import if_a_file_held_all_before_it, if_digests_hide_repeats
from pacwise.observations import Order, Outcome, OutcomeStream
from pacwise.tables import stream_rows

_ALWAYS_UP_TO, _MOST_AHEAD = 10_000, 100_000  # rows
_LONGEST_AHEAD = 2.0  # seconds
_UNTIL_MIXED = (
    "The lines so far would prove the requirement, but {} has changed seldom or never, as at the start of sorted "
    "lines. Reading on until its values mix or the lines end. If the order is random, or it has only one value, "
    "--assume random-sample saves the wait."
)
_UNTIL_A_MISTAKE = (
    "No line so far is wrong, and another column suggests that mistakes may be hidden. Reading on until one comes or "
    "the lines end."
)


class _RepeatError(InputError):
    """Ends the reading of a stream whose lines were counted before."""


class _FinishedError(Exception):
    """Ends the reading of a stream that would otherwise wait for its next line."""


@dataclass
class StreamRun(Run):
    _name: str = field(default_factory=new_name)
    _piped: Tally = field(default_factory=Tally)  # what this run has added to the state
    _remembered: int = 0
    _reading_since: float = 0.0  # when the first of the lines that wait was seen
    _why_waiting: str | None = None  # for more lines, before a verdict is given
    _has_told_of_waiting: bool = False

    def follow(self, source: IO[bytes], stream: OutcomeStream, progress: bool) -> Certificate:
        if self.state.monitor(self.max_labels).done:
            return self._ended_before("standard input")
        self._take_up_the_state()
        waiting: list[Outcome] = []
        taken: Counter[str] = Counter()

        def before_read() -> None:
            if self._is_reading_ahead(source, waiting):
                return
            if self._count_waiting(stream, waiting, taken, is_last=False):
                raise _FinishedError
            if progress:
                self._show_progress(is_typed=source.isatty())

        try:
            for outcome in stream.read(stream_rows(source, before_read=before_read)):
                waiting.append(outcome)  # one at a time, since reading the next one may empty the list
            self._count_waiting(stream, waiting, taken, is_last=True)
        except _FinishedError:
            if stream.model_names:  # the lines still to come may be another model's
                self.notes.append(f"The lines that were counted have {listed(stream.model_names)}.")
        except _RepeatError:
            raise
        except InputError as error:
            # The rows before a bad line stand. After an open doubt none is waiting, and none is added.
            if not ((waiting or taken) and self._count_waiting(stream, waiting, taken, is_last=True, is_cut=True)):
                rows = counted(taken.total(), "row")
                which = f"first {rows}" if waiting else f"{rows} before it"
                kept = f" The {which} went into {self.store.path}: give only the rest."
                raise InputError(f"{error}{kept if self.store.path and taken else ''}") from None
        self.notes += stream.notes
        return self._stream_certificate(taken)

    def _show_progress(self, *, is_typed: bool) -> None:
        if self._why_waiting is not None and not self._has_told_of_waiting:
            self._has_told_of_waiting = True
            print(printable(f"Note: {self._why_waiting}"), file=sys.stderr, flush=True)
        if is_typed:
            print(f"[{self.state.mistakes:,} wrong of {self.state.n:,}] ", end="", file=sys.stderr, flush=True)

    def _take_up_the_state(self) -> None:
        if any(entry.digests for entry in self.state.files):
            with self.store.locked():
                self._reload()
                self._save(self._with_old_files_read())
        if self.state.labels:
            self.notes.append(
                f"Took every line for new, on top of the {self.state.labels:,} counted before. If some may be repeats, "
                "name the file instead of piping it."
            )

    def _is_reading_ahead(self, source: IO[bytes], waiting: list[Outcome]) -> bool:
        """Lines that are there already, as those of a file are, may show that the first ones were not typical."""
        self._reading_since = self._reading_since if waiting and self._reading_since else time.monotonic()
        is_brief = len(waiting) < _MOST_AHEAD and time.monotonic() - self._reading_since < _LONGEST_AHEAD
        return is_brief and _has_more_ready(source)

    def _unmixed(self, stream: OutcomeStream) -> list[Order]:
        matter = (order for order in stream.orders if self.watched.mixes_classes or not order.is_label)
        return [order for order in matter if order.may_be_sorted]

    def _may_read_on(self, waiting: Sequence[Outcome]) -> bool:
        if len(waiting) >= _MOST_AHEAD or "random-sample" in assumed_ids(self.assume):
            return False
        labelled = (outcome.kind != "unlabelled" for outcome in waiting)
        return self.max_labels is None or self.state.labels + sum(labelled) < self.max_labels

    def _doubts_of_order(
        self, monitor: Monitor, later: Sequence[Outcome], unmixed: Sequence[Order], *, is_whole: bool
    ) -> Iterator[Doubt]:
        """In random order, one of two opposite verdicts is wrong, and that is rare. All the lines have no order."""
        kinds = Counter(map(self._is_mistake, (outcome for outcome in later if outcome.kind != "unlabelled")))
        total = Tally(n=monitor.n + kinds[True] + kinds[False], mistakes=monitor.mistakes + kinds[True])
        status = self.state.with_tally(total).monitor().status
        if is_whole:
            unmixed = [order for order in unmixed if order.is_sorted and status != "proven"]
        if status == "refuted":
            seen = f"with the {len(later):,} that came behind them it is refuted, so they seem to be sorted"
        elif unmixed:
            seen = f"they may be sorted by {listed([unmixed[0].column])}, whose values are not mixed"
        else:
            return
        text = (
            f"The first lines prove the requirement, but {seen}. Name the file instead of piping it, or shuffle them."
        )
        yield Doubt(assumption="random-sample", text=text)

    def _feed(self, monitor: Monitor, outcomes: Sequence[Outcome]) -> int:
        """How many of them it took before the end of the test."""
        for place, outcome in enumerate(outcomes):
            if monitor.done:
                return place
            if outcome.kind == "missing" and self.watched.metric.higher_is_better is None:
                raise missing_flags(self.watched.metric, "the stream")
            if outcome.kind != "unlabelled":
                monitor.add_row(self._is_mistake(outcome))
        return len(outcomes)

    def _is_mistake(self, outcome: Outcome) -> bool | None:
        return outcome.kind != "right" if outcome.cell is None else self.watched.is_mistake(outcome.cell)

    def _count_waiting(
        self, stream: OutcomeStream, waiting: list[Outcome], taken: Counter[str], *, is_last: bool, is_cut: bool = False
    ) -> bool:
        """Move outcomes into the state, in order and up to the end of the test. Whether it has ended.

        Where a bad line has cut the reading short, the last lines that were read are not all that there are.
        """
        arrived, is_whole = waiting.copy(), is_last and not is_cut
        waiting.clear()  # after an error, none is left to be added
        self._reading_since = 0.0
        if not is_last and stream.awaits_a_mistake() and self._may_read_on(arrived):
            self._why_waiting = _UNTIL_A_MISTAKE
            waiting += arrived
            return False
        with self.store.locked():
            used = self._feed(monitor := self._reload(), arrived)
            is_proven = used > 0 and monitor.status == "proven"
            if (unmixed := self._unmixed(stream)) and is_proven and not is_whole and self._may_read_on(arrived):
                self._why_waiting = _UNTIL_MIXED.format(listed([unmixed[0].column]))
                stream.doubts(is_final=False)
                waiting += arrived
                if is_cut and self._is_due(self._piped.labels, is_final=True):
                    self._save(self._remembering(self.state, stream, self._piped.labels))
                return False
            state = self.state.accepting(stream.doubts(is_final=is_last or monitor.done))
            if is_proven:
                doubts = self._doubts_of_order(monitor, arrived[used:], unmixed, is_whole=is_whole)
                state = state.accepting(settle(doubts, self.assume, refuse=True))
            state = state.of_model((*self.named_column, *stream.model_names), self.assume)
            size = self._piped.labels + monitor.labels - state.labels
            if self._is_due(size, is_final=is_last or monitor.done):
                state = self._remembering(state, stream, size)
            state = state.with_classes(self.store.path or "", stream.positive, None)
            if monitor.labels > state.labels or (state.doubts, state.piped) != (self.state.doubts, self.state.piped):
                total = Tally(n=monitor.n, mistakes=monitor.mistakes, uncounted=monitor.labels - monitor.n)
                if monitor.status != "undecided":
                    state = self._minding_unseen_overlaps(state, total)
                self._save(state.with_tally(total))
                self._piped += total - state.tally
        taken.update(outcome.kind for outcome in arrived[:used])
        return monitor.done

    def _minding_unseen_overlaps(self, state: State, total: Tally) -> State:
        doubts = [] if self.new_rows else list(if_digests_hide_repeats(state.with_tally(total), state.files))
        doubts += if_a_file_held_all_before_it(state.with_tally(total))
        return state.accepting(settle(doubts, self.assume, refuse=True))

    def _is_due(self, size: int, *, is_final: bool) -> bool:
        """Whether to put this run's rows on record. After the first ones, that waits until a quarter more have come."""
        if self.store.path is None or size == self._remembered:
            return False
        return is_final or size <= _ALWAYS_UP_TO or size >= 1.25 * self._remembered

    def _remembering(self, state: State, stream: OutcomeStream, size: int) -> State:
        """The state with this run's `size` rows on record. If they are a repeat, the run is taken back.

        So it is if the lines that were read behind them are, since those may correct rows that were counted.
        """
        assert stream.kept is not None
        lines = stream.kept.by_ids()
        rows = Fingerprint.of_rows(lines, stream.id_columns, len(lines))
        rows = rows.with_contents(stream.kept.content_hashes()).with_numbers(stream.kept.numbers())
        rows = rows.with_subjects(stream.kept.subjects())
        rows = rows.with_plain_ids(stream.kept.plain_ids(), len(lines))
        others = tuple(run for run in state.piped if run.name != self._name)
        file = None if self.new_rows else repeated_file(rows, lines, state.files)
        if file or (not self.new_rows and repeats_piped_rows(rows, others)):
            self._save(replace(self.state, piped=others).with_tally(self.state.tally - self._piped))
            raise _RepeatError(
                f"The piped lines repeat rows that {self.store.path} has from {file.name if file else 'another run'}. "
                "Nothing was added. Pipe only the new lines, or give --new-rows if all are new."
            )
        rows, self._remembered = rows.part(slice(size)), size
        return replace(state, piped=with_run(others, self._name, rows))

    def _stream_certificate(self, taken: Counter[str]) -> Certificate:
        if skipped := taken["unlabelled"]:
            self.notes.append(f"Skipped {counted(skipped, 'row')} with no label, or outside --where.")
        if taken["missing"]:
            self.notes.append(f"Counted {counted(taken['missing'], 'row')} with no prediction or mark as wrong.")
        if taken["wrong"] > 1 and not taken["right"]:
            self.notes.append("Every outcome was wrong. Check that labels and predictions use the same values.")
        certificate, labels = self._certificate(), self.state.labels
        data = Data(rows_read=labels + skipped, rows_used=labels, rows_skipped=skipped)
        return replace(certificate, data=data, assumptions=(*certificate.assumptions, UNSORTED_LINES.text))


def _has_more_ready(source: IO[bytes]) -> bool:
    try:
        return bool(select.select([source], [], [], 0)[0])
    except (OSError, ValueError):  # it has no descriptor, or this system can ask only sockets
        return False
