"""A sequential test that is fed from standard input or from tables, over one run or many."""

import contextlib
import functools
import os
import stat
from pathlib import Path
from typing import IO, Unpack

from pacwise import _checks
from pacwise._errors import InputError
from pacwise._files import refuse_overwriting
from pacwise._keywords import only, spelled_out
from pacwise.certificate import Certificate, Requirement, assumed_ids
from pacwise.evaluation._watch._fingerprint import key_hash
from pacwise.evaluation._watch._monitor import Monitor
from pacwise.evaluation._watch._options import WatchOptions
from pacwise.evaluation._watch._state import State, Store
from pacwise.evaluation._watch._stream_run import StreamRun
from pacwise.evaluation._watch._table_run import TableRun
from pacwise.evaluation._watch._tally import Watched
from pacwise.observations import Classes, OneModel, OutcomeStream, Values, read_batch
from pacwise.tables import standard_input


@spelled_out
def watch(source: object = "-", *, progress: bool = False, **options: Unpack[WatchOptions]) -> Certificate:
    """Feed a `Monitor` from a pipe or a table, and return its certificate.

    A pipe or a terminal on standard input ('-') is read a line at a time until there is a verdict. A file or a frame
    may be sorted, so it is one batch, also when it is redirected to standard input.

    >>> watch({"correct": [1] * 120}, require="error<=0.05").passed
    True
    """
    store, live, new_rows = Store(options.get("state")), _live_input(source), options.get("new_rows", False)
    if new_rows and store.path is None:
        raise InputError("--new-rows is for rows that are added to a --state. Leave it out.")
    for name in ("sheet", "files"):
        if options.get(name) is not None and live is not None:
            raise InputError(f"--{name} is for files. Name the file, or leave it out.")
    if isinstance(source, str | os.PathLike):
        refuse_overwriting(store.path, source)
    assumed_ids(options.get("assume"))  # refuses an unknown id before any row is counted
    state = _opening_state(store, options)
    watched = Watched.of(Requirement.parse(state.require))
    if not watched.needs_classes and (state.positive is not None or state.classes is not None):
        raise InputError(f"--positive and --classes are for recall and the like, not the {watched.metric.words}.")
    reading = only(OneModel, {**options, "positive": state.positive, "classes": state.classes})
    named = (f"column={name}" for kind in ("prediction", "correct") for name in _checks.texts(options.get(kind)))
    read = functools.partial(
        read_batch, options=reading, progress=progress, metric=watched.metric.name, needs_classes=watched.needs_classes
    )
    run = (TableRun if live is None else StreamRun)(
        store=store,
        state=state,
        watched=watched,
        max_labels=options.get("max_labels"),
        new_rows=new_rows,
        assume=options.get("assume"),
        named_column=tuple(named),
        read=read,
    )
    if isinstance(run, TableRun):
        return run.add(read(source), _path_of(source, options))
    assert live is not None
    hash_of = None if store.path is None else key_hash
    stream = OutcomeStream(
        reading, "standard input", metric=watched.metric.name, needs_classes=watched.needs_classes, hash_of=hash_of
    )
    return run.follow(live, stream, progress)


def _live_input(source: object) -> IO[bytes] | None:
    if not (isinstance(source, str) and source == "-"):
        return None
    stream = standard_input()
    with contextlib.suppress(OSError):  # a stream with no descriptor is not a file
        status = os.fstat(stream.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size:
            return None
    return stream


def _path_of(source: object, options: WatchOptions) -> str:
    if not isinstance(source, str | os.PathLike) or source == "-":
        return ""
    sheet = options.get("sheet")
    return str(Path(source).resolve()) + ("" if sheet is None else f" (sheet {sheet})")


def _opening_state(store: Store, options: WatchOptions) -> State:
    saved, require = store.load(), options.get("require")
    if saved is None and not require:
        raise InputError("Say what is to be proven, as in --require 'error<=0.05'.")
    stated = options.get("delta"), options.get("confidence")
    delta = None if stated == (None, None) else _checks.delta_of(*stated)
    test = Monitor(
        require or (saved.require if saved else ""),
        expected=options.get("expected"),
        max_labels=options.get("max_labels"),
        delta=delta,
    ).certificate()
    text, expected = test.settings["require"][0], test.settings["expected"]
    state = saved or State(require=text, delta=test.delta, expected=expected)
    state.refuse_changes(store.path or "", require=text, delta=delta, expected=expected)
    positive, classes = next(iter(Values.of(options.get("positive")).texts), None), options.get("classes")
    declared = None if classes is None else Classes([], match=options.get("match")).declared(classes).names.values()
    return state.with_classes(store.path or "", positive, None if declared is None else tuple(declared))
