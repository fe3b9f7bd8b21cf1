"""What one run of a sequential test does with its state, whether a stream or a table feeds it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pacwise.certificate import Certificate, Settings
from pacwise.evaluation._watch._ledger import with_rows_read_again
from pacwise.evaluation._watch._monitor import Monitor
from pacwise.evaluation._watch._state import State, Store
from pacwise.evaluation._watch._tally import Watched
from pacwise.observations import Batch


@dataclass
class Run:
    store: Store
    state: State
    watched: Watched
    max_labels: int | None
    new_rows: bool
    assume: object
    named_column: tuple[str, ...]  # among the names of the model, if an option gave it
    read: Callable[[str], Batch]  # a file, with the options of this run
    notes: list[str] = field(default_factory=list)

    def _reload(self) -> Monitor:
        """Under the lock: take up what other processes have added."""
        if (saved := self.store.load()) is not None:
            mine, where = self.state, self.store.path or ""
            saved.refuse_changes(where, require=mine.require, delta=mine.delta, expected=mine.expected)
            self.state = saved.with_classes(where, mine.positive, mine.classes)
        return self.state.monitor(self.max_labels)

    def _with_old_files_read(self, but: str = "") -> State:
        files = (old if but and but in old.paths else with_rows_read_again(old, self.read) for old in self.state.files)
        return replace(self.state, files=tuple(files))

    def _save(self, state: State) -> None:
        self.store.save(state)
        self.state = state

    def _certificate(self) -> Certificate:
        state, certificate = self.state, self.state.monitor(self.max_labels).certificate()
        assumed = sorted(doubt.assumption for doubt in state.doubts)
        kept = Settings(positive=state.positive, classes=list(state.classes or ()) or None, assume=[*assumed] or None)
        return replace(
            certificate,
            doubts=state.doubts,
            notes=(*self.notes, *(doubt.text for doubt in state.doubts)),
            settings={**certificate.settings, **kept.to_dict()},
        )

    def _ended_before(self, name: str, model_names: tuple[str, ...] = ()) -> Certificate:
        self.state = self.state.of_model((*self.named_column, *model_names), self.assume)
        self.notes.append(f"The test had already ended, so nothing from {name} was counted.")
        return self._certificate()
