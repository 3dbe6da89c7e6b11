"""Runs one tab's requests in turn, and adds their results to the session."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from algorithms.core.text import Text
from workbench.gui.base.jobs import Lane
from workbench.session.runs import Request, Run, kept_on_stop, running
from workbench.session.state import Session


class Runner(QObject):
    added = Signal(object)
    failed = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane(self)
        self._keeper = Lane(self)
        self._session = session
        self._waiting: deque[Request] = deque()
        self._current: Request | None = None
        self._counts = True

    def start(
        self, requests: Sequence[Request], replacing: Run | None = None, *, counts: bool = True
    ) -> None:
        """With `replacing`, the first result takes that run's place, as while dragging."""
        self._waiting, self._counts = deque(requests), counts
        self._next(replacing)

    def stop(self) -> None:
        self._waiting.clear()
        step = self.lane.cancel()
        if step is not None and step.so_far is not None and self._current is not None:
            self._keeper.start(partial(kept_on_stop, self._current, step), self._add)
        self._current = None

    def _next(self, replacing: Run | None = None) -> None:
        self._current = self._waiting.popleft() if self._waiting else None
        if self._current is not None:
            work = partial(running, self._current)
            self.lane.start(work, partial(self._done, replacing), self._refused)

    def _done(self, replacing: Run | None, run: Run) -> None:
        self._next()
        self._add(run, replacing)

    def _add(self, run: Run | None, replacing: Run | None = None) -> None:
        if run is not None:
            self.added.emit(self._session.add_run(run, replacing, counts=self._counts))

    def _refused(self, message: Text) -> None:
        self._next()
        self.failed.emit(message)
