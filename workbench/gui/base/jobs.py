"""Work off the GUI thread. Results come back on it, and never from a job that was replaced."""

from __future__ import annotations

import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from algorithms.core.text import Text
from workbench import error_log, warmup
from workbench.gui.base.memory import give_back, keep_little

if TYPE_CHECKING:
    from algorithms.contract.steps import Step

_REPORT_EVERY = 0.05
_TRIM_EVERY = 0.3
_HEAVY_CALL, _REST_MILLISECONDS = 0.015, 20


class Hub(QObject):
    """Carries calls to the GUI thread, and collects garbage there: a collection in a worker that
    freed a plot would crash."""

    posted = Signal(object)
    failed = Signal(object)
    """A message for a job with no handler of its own."""
    crashed = Signal(object, str)
    """An unexpected error's message and details."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.jobs: set[_Job] = set()
        self.untidy = False
        """Set when much may have become garbage. It is collected at the next pause."""
        self._waiting: deque[Callable[[], None]] = deque()
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._call_next)
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        gc.disable()
        keep_little()
        sys.setswitchinterval(0.0002)  # the GUI thread gets the GIL back this soon
        timer = QTimer(self)
        timer.timeout.connect(self._collect)
        timer.start(500)

    def _call(self, function: Callable[[], None]) -> None:
        self._waiting.append(function)
        if not self._rest.isActive():
            self._call_next()

    def _call_next(self) -> None:
        """After a heavy call the window has a turn, so that results never add up to a stall."""
        if not self._waiting:
            return
        function, began = self._waiting.popleft(), time.monotonic()
        self._rest.start(0)  # a call may open a dialog, and the others must not wait for it
        function()
        if time.monotonic() - began > _HEAVY_CALL:
            self._rest.start(_REST_MILLISECONDS)

    def _collect(self) -> None:
        young, middle, old = gc.get_count()
        if self.untidy and not self.jobs:
            self.untidy = False
            gc.collect()
            threading.Thread(target=give_back).start()
        elif young > 700:
            gc.collect(2 if old >= 3 else 1 if middle >= 4 else 0)

    def stop_all(self, seconds: float = 3.0) -> bool:
        """Cancel every job and wait. Says whether all have ended."""
        deadline = time.monotonic() + seconds
        for job in list(self.jobs):
            job.cancelled.set()
        for job in list(self.jobs):
            job.thread.join(max(deadline - time.monotonic(), 0))
        return not any(job.thread.is_alive() for job in self.jobs)


@cache
def hub() -> Hub:
    return Hub()


@dataclass(eq=False)
class _Job:
    thread: threading.Thread = field(init=False)
    cancelled: threading.Event = field(default_factory=threading.Event)
    reported: bool = True
    last_step: Step | None = None


class Lane(QObject):
    """Runs one job at a time: starting another cancels the one before. In a `serial` lane the new
    job also waits until the old has ended, so the two can share state."""

    busy_changed = Signal(bool)
    stepped = Signal(object)

    def __init__(self, parent: QObject, *, serial: bool = False) -> None:
        super().__init__(parent)
        hub()
        self._serial = serial
        self._current: list[_Job] = []
        self._previous: threading.Thread | None = None
        self.destroyed.connect(partial(_cancel, self._current))

    @property
    def busy(self) -> bool:
        return bool(self._current)

    def start(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[Text], object] | None = None,
    ) -> None:
        """`work` is a plain function or makes a generator of steps."""
        was_busy = self.busy
        _cancel(self._current)
        job = _Job()
        waited_for = self._previous if self._serial else None
        job.thread = self._previous = threading.Thread(
            target=self._work, args=(job, waited_for, work, done, failed), daemon=True
        )
        self._current.append(job)
        hub().jobs.add(job)
        job.thread.start()
        if not was_busy:
            self.busy_changed.emit(True)

    def next_turn(self, action: Callable[[], object]) -> None:
        """Do one piece of long GUI work after the window has had a turn."""
        self.start(lambda: time.sleep(0.008), lambda _: action())

    def cancel(self) -> Step | None:
        """Gives the last step that the job reached."""
        if not self.busy:
            return None
        step = self._current[0].last_step
        _cancel(self._current)
        self.busy_changed.emit(False)
        return step

    def _work(
        self,
        job: _Job,
        waited_for: threading.Thread | None,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[Text], object] | None,
    ) -> None:
        outcome: Callable[[], object]
        warmup.stop_asked.set(job.cancelled.is_set)
        began = time.monotonic()
        try:
            if waited_for is not None:
                waited_for.join()
            result = None if job.cancelled.is_set() else work()
            if isinstance(result, Generator):
                result = self._drain(job, result)
            outcome = partial(done, result)
        except warmup.Interrupted:
            outcome = job.cancelled.set
        except Exception as error:
            message = error_log.expected(error)
            if message is None:
                message, details = error_log.record(error)
                hub().crashed.emit(message, details)
            outcome = partial(failed or hub().failed.emit, message)
        if time.monotonic() - began > _TRIM_EVERY:
            hub().untidy = True
            if not job.cancelled.is_set():
                give_back()
        hub().posted.emit(partial(self._finish, job, outcome))

    def _drain(self, job: _Job, steps: Generator[Step, None, Any]) -> Any:
        reported, trimmed = 0.0, time.monotonic()
        try:
            while not job.cancelled.is_set():
                step = next(steps)
                if step.so_far or not (job.last_step and job.last_step.so_far):
                    job.last_step = step
                now = time.monotonic()
                if now - trimmed > _TRIM_EVERY:
                    give_back()
                    trimmed = now
                if job.reported and (step.live or now - reported > _REPORT_EVERY):
                    job.reported, reported = False, now
                    hub().posted.emit(partial(self._report, job, step))
        except StopIteration as end:
            return end.value
        finally:
            steps.close()

    def _report(self, job: _Job, step: Step) -> None:
        job.reported = True
        if not job.cancelled.is_set() and shiboken6.isValid(self):
            self.stepped.emit(step)

    def _finish(self, job: _Job, outcome: Callable[[], object]) -> None:
        hub().jobs.discard(job)
        if job.cancelled.is_set() or not shiboken6.isValid(self):
            return
        self._current.clear()
        try:
            outcome()
        finally:
            if shiboken6.isValid(self) and not self.busy:
                self.busy_changed.emit(False)


def _cancel(current: list[_Job], *_: object) -> None:
    for job in current:
        job.cancelled.set()
    current.clear()
