"""Taking a whole table into a sequential test."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pacwise._errors import InputError
from pacwise._printing import counted, listed
from pacwise.bounds import Mask
from pacwise.certificate import Certificate, Doubt, settle
from pacwise.designs import Counts, Independent
from pacwise.evaluation._flags import refuse_missing_flags
from pacwise.evaluation._watch._ledger import Arrival, Entry
from pacwise.evaluation._watch._piped import repeats_piped_rows
from pacwise.evaluation._watch._run import Run
from pacwise.evaluation._watch._state import State
from pacwise.evaluation._watch._tally import Tally
from pacwise.evaluation._watch._unseen_overlap import (
    if_a_file_held_all_before_it,
    if_digests_hide_repeats,
    with_possible_repeats,
)
from pacwise.metrics import FN, FP, TN, TP, Cell
from pacwise.observations import Batch, unknown_class


class TableRun(Run):
    def add(self, batch: Batch, path: str) -> Certificate:
        self.notes += batch.notes
        tally = self._tally_of(batch)
        if self.store.path is None:
            self.state = self._as_read(self.state.with_tally(tally), batch)
            certificate = self._batch_certificate()
            guesses = {} if batch.predictions is None else batch.predictions.guesses
            settings, details = {**certificate.settings, **batch.settings}, {**certificate.details, **guesses}
            return replace(certificate, data=batch.data, doubts=batch.doubts, settings=settings, details=details)
        if batch.gaps:
            raise InputError(
                f"{batch.name} has {counted(batch.gaps, 'row')} with no mark that do not seem to wait for one, and a "
                "verdict is final. Mark them wrong if the model failed on them. If they do wait, move them to the end, "
                "or give --unlabelled ''."
            )
        with self.store.locked():
            if self._reload().done:
                self._note_if_refuted(batch.name, tally)
                return self._ended_before(batch.name, batch.model_names)
            self.state = self._with_old_files_read(but=path)
            self._save(self._as_read(self._with_file(batch, tally, path), batch))
        return self._batch_certificate()

    def _note_if_refuted(self, name: str, tally: Tally) -> None:
        verdicts = (
            state.monitor().certificate().requirements[0].status for state in (self.state, self.state.with_tally(tally))
        )
        if tuple(verdicts) == ("proven", "refuted"):
            self.notes.append(
                f"By itself, {name} would refute the requirement. If the labels, the model or the data have changed, "
                "the verdict is not about them: start a new --state file."
            )

    def _batch_certificate(self) -> Certificate:
        if self.max_labels is not None and self.state.labels > self.max_labels:
            self.notes.append("A file may be sorted, so it was counted whole, past --max-labels.")
        return self._certificate()

    def _tally_of(self, batch: Batch) -> Tally:
        if batch.predictions is None or not self.watched.needs_classes:
            return Tally(n=batch.data.rows_used, mistakes=batch.mistakes)
        refuse_missing_flags(self.watched.metric, batch.predictions, batch.predictions.models)
        (by_group,) = Independent().evidence(batch.predictions, self.watched.metric).values()
        counts = by_group[None]
        assert isinstance(counts, Counts)
        if (tally := self.watched.tally(counts.confusion)) != self.watched.tally(counts.cleared().confusion):
            raise unknown_class(f"In {counted(counts.strays, 'row')} of {batch.name} the prediction is a value that")
        return tally

    def _tally_of_rows(self, batch: Batch, wanted: Mask) -> Tally:
        rows = Counter((values, wrong) for _, values, wrong in itertools.compress(batch.rows(), wanted))
        if batch.predictions is None or not self.watched.needs_classes:
            return Tally(n=rows.total(), mistakes=sum(count for (_, wrong), count in rows.items() if wrong))
        classes, positive, confusion = batch.predictions.classes, batch.predictions.positive, Counter[Cell]()
        assert classes is not None
        for (values, wrong), count in rows.items():
            if values.startswith(f"{positive}\t"):
                confusion[FN if wrong else TP] += count
            else:  # nothing but a negative class clears a row
                is_cleared = not wrong or values.rpartition("\t")[2] in classes.names.keys() - {positive}
                confusion[TN if is_cleared else FP] += count
        return self.watched.tally(confusion)

    def _as_read(self, state: State, batch: Batch) -> State:
        state = state.of_model((*self.named_column, *batch.model_names), self.assume)
        return state.accepting(batch.doubts).with_classes(self.store.path or "", batch.settings.get("positive"), None)

    def _with_file(self, batch: Batch, tally: Tally, path: str) -> State:
        arrival = Arrival(batch, tally, path, functools.partial(self._tally_of_rows, batch))
        files, notes = arrival.entered(self.state.files, new_rows=self.new_rows)
        adds_rows = sum(entry.size for entry in files) > sum(entry.size for entry in self.state.files)
        if adds_rows and not self.new_rows and repeats_piped_rows(arrival.fingerprint, self.state.piped):
            raise InputError(
                f"{batch.name} repeats lines that were piped into {self.store.path}. Nothing was added. Give only the "
                "new rows; or --new-rows if none was piped; or feed all the rows to a new --state file."
            )
        self.notes += notes
        if len(files) > len(self.state.files) and not self.new_rows:
            files[-1] = with_possible_repeats(files[-1], self.state)
        state = self._with_entries(files).accepting(settle(_slices_of_a_ranking(files), self.assume, refuse=True))
        if batch.open_ended and state.monitor().done and _may_end_in_a_cut_line(files[-1]):
            state = self._minding_the_last_line(batch, state)
        return self._minding_unseen_overlaps(state) if state.monitor().done else state

    def _minding_unseen_overlaps(self, state: State) -> State:
        *others, latest = state.files
        is_taken_for_new = len(others) == len(self.state.files)
        doubts = list(if_digests_hide_repeats(state, others if self.new_rows and is_taken_for_new else state.files))
        doubts += if_a_file_held_all_before_it(state, arriving=latest if is_taken_for_new else None)
        return state.accepting(settle(doubts, self.assume, refuse=True))

    def _minding_the_last_line(self, batch: Batch, state: State) -> State:
        """A line that is cut short looks like a mistake. Later runs can mend a count, but not a verdict."""
        *others, latest = state.files
        before = self._with_entries([*others, replace(latest, n=latest.n - 1, mistakes=latest.mistakes - 1)])
        if before.monitor().done:
            return state
        if self.watched.needs_classes:
            raise InputError(
                f"The last line of {batch.name} may be half written, and could decide. End it with a newline."
            )
        self.notes.append(f"Held back the last line of {batch.name}, which would decide. End it with a newline.")
        return before

    def _with_entries(self, files: list[Entry]) -> State:
        """What came from streams stays, and what came from files is summed anew."""
        tally = self.state.tally - self._total_of(self.state.files) + self._total_of(files)
        return replace(self.state.with_tally(tally), files=tuple(files))

    def _total_of(self, files: Sequence[Entry]) -> Tally:
        n = sum(entry.n for entry in files)
        uncounted = sum(entry.size for entry in files) - n if self.watched.needs_classes else 0
        return Tally(n=n, mistakes=sum(entry.mistakes for entry in files), uncounted=uncounted)


def _may_end_in_a_cut_line(entry: Entry) -> bool:
    return bool(entry.mistakes and entry.rows and entry.rows.open_ended and entry.rows.opened().wrong[-1])


def _slices_of_a_ranking(files: Sequence[Entry]) -> Iterator[Doubt]:
    """Files that were cut from rows in order of confidence. The first ones are the easiest."""
    *earlier, latest = files
    for old in earlier:
        for name in sorted(old.score_ranges.keys() & latest.score_ranges.keys()):
            (_, lower_end), (higher_start, _) = sorted([old.score_ranges[name], latest.score_ranges[name]])
            if lower_end <= higher_start:
                text = (
                    f"The values of {listed([name])} in {latest.paths[0] or 'this table'} all lie on one side of those "
                    f"in {old.name}, so the files seem to be cut from sorted rows. Label rows in random order."
                )
                yield Doubt(assumption="random-sample", text=text)
                return
