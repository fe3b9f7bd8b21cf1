"""Closing in on the VC dimension from both sides, on every core, until done or told to stop.

It asks for 1, 2, ... shattered points, and checks each witness against the definition. Points are ordered by how evenly
they split the hypotheses, and every set among the first k is tried before the next point is used. So witnesses come
early, and uneven points, which prune best, are the first to be chosen in the large branches.
"""

import contextlib
import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from pacwise._progress import progress_bar
from pacwise.concepts._search._problems import Problem

Stop = Literal["time limit", "interrupted", "too many labellings"]

_PROBE = -1  # in place of a first root
_TICK = 0.1  # seconds between looks at the clock and at Ctrl-C
_BRIEF_SECONDS = 0.3  # a size that takes longer is put aside while the upper end is brought down


@dataclass(frozen=True)
class Outcome:
    """`witness` is shattered, and no set of more than `upper` points is."""

    witness: tuple[int, ...]
    upper: int
    stopped: Stop | None = None
    seconds: float = 0.0


@dataclass(frozen=True)
class _Job:
    """A probe, or the search of a range of roots with its share of the work."""

    first_root: int
    share: float
    run: Callable[[], list[int] | None]


def search(
    problem: Problem, *, at_most: float = math.inf, time_limit: float = math.inf, progress: bool = False
) -> Outcome:
    """The VC dimension of `problem`, known to be `at_most`. Compiling does not count towards `time_limit`."""
    run = _Run(problem, int(min(problem.ceiling(), at_most)), progress)
    with _noting_ctrl_c(run):
        is_needed = run.is_open and time_limit > 0
        if is_needed:
            with _announcing_compilation():
                problem.search(run.upper, 0, 1, np.ones(1, dtype=np.int64))
        start = time.monotonic()
        if is_needed:
            run.close_in(start + time_limit)
    stopped: Stop = "interrupted" if run.is_interrupted else "time limit"
    if not problem.is_shattered(run.best):
        raise AssertionError(f"The search gave the points {run.best}, which are not shattered. Please report this.")
    witness = tuple(sorted(problem.origin[run.best].tolist()))
    return Outcome(witness, run.upper, stopped if len(witness) < run.upper else None, time.monotonic() - start)


class _Run:
    """The range proven so far. It is true at every moment, so the search can be cut off anywhere."""

    def __init__(self, problem: Problem, upper: int, progress: bool) -> None:
        self.problem, self.upper, self.progress = problem, upper, progress
        self.witness = problem.first_witness()
        self.is_interrupted = False
        self._out_of_turn: list[int] = []  # found out of turn; it counts only if the search is cut off
        self._cleared: set[tuple[int, int]] = set()  # (size, first root) of jobs that found no shattered set

    @property
    def is_open(self) -> bool:
        return len(self.witness) < self.upper

    @property
    def best(self) -> list[int]:
        return max(self.witness, self._out_of_turn, key=len)

    def _seconds_left(self, deadline: float) -> float:
        return 0.0 if self.is_interrupted else deadline - time.monotonic()

    def close_in(self, deadline: float) -> None:
        brief = min(_BRIEF_SECONDS, (deadline - time.monotonic()) / 4)
        with ThreadPoolExecutor(_cores()) as pool:

            def briefly(size: int) -> bool:
                return self._settle(pool, size, min(deadline, time.monotonic() + brief))

            while self.is_open and self._seconds_left(deadline) > 0:
                size = len(self.witness) + 1
                if size == self.upper or not briefly(size):
                    while self.is_open and size < self.upper and briefly(self.upper):
                        pass
                    if self.is_open:
                        self._settle(pool, size, deadline)

    def _settle(self, pool: ThreadPoolExecutor, size: int, deadline: float) -> bool:
        """Find `size` shattered points or prove that there are none. False if time runs out first."""
        if self.is_interrupted:
            return False
        stop = np.zeros(1, dtype=np.int64)
        jobs = [_Job(_PROBE, 0, partial(self.problem.probe, size, stop))]
        for first, last, share in self.problem.chunks(size):
            jobs.append(_Job(first, share, partial(self.problem.search, size, first, last, stop)))
        jobs = [job for job in jobs if (size, job.first_root) not in self._cleared]
        label = f"VC dimension {len(self.witness)} to {self.upper}: looking for {size} shattered points"
        tasks: list[Future[list[int] | None]] = []
        try:
            tasks.extend(pool.submit(job.run) for job in jobs)
            with progress_bar(label, 1, show=self.progress and deadline - time.monotonic() > _BRIEF_SECONDS) as advance:
                advance(1 - sum(job.share for job in jobs))
                # Taken in order, so that the witness does not depend on which thread is quicker.
                for task, job in zip(tasks, jobs, strict=True):
                    while not task.done():
                        if (left := self._seconds_left(deadline)) <= 0:
                            return False
                        wait([task], min(_TICK, left))
                    if found := task.result():
                        self.witness = found
                        return True
                    self._cleared.add((size, job.first_root))
                    advance(job.share)
            self.upper = size - 1
            return True
        finally:
            stop[0] = 1
            for task in tasks:
                task.cancel()
            self._out_of_turn = max(self._out_of_turn, *map(_found, tasks), [], key=len)


def _found(task: Future[list[int] | None]) -> list[int]:
    return (task.result() or []) if task.done() and not task.cancelled() and not task.exception() else []


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def _noting_ctrl_c(run: _Run) -> Iterator[None]:
    """Make Ctrl-C set a flag.

    As an exception it is lost if it lands in a callback of LLVM or of the garbage collector, and it hangs the thread
    pool if it lands between taking and releasing one of its locks.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # the caller's own handling stands
        return
    signal.signal(signal.SIGINT, lambda *_: setattr(run, "is_interrupted", True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextlib.contextmanager
def _announcing_compilation() -> Iterator[None]:
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                logging.getLogger("pacwise").warning("Compiling the search for this machine; it takes a few seconds.")

        def on_end(self, _: object) -> None:
            """Numba asks for this too."""

    with event.install_listener("numba:compile", Announcer()):
        yield
