"""Files being written. Each has a lane of its own, which outlives the tab that asked for it and
the dataset that it came from, so nothing but Stop ends it early."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Signal

from algorithms.core.text import Text
from workbench.gui.base.jobs import Lane


class Exports(QObject):
    changed = Signal()
    stepped = Signal(object)
    told = Signal(object, object)
    """The `Text` that says how a file ended, and the notices of its writer."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._lanes: dict[Path, Lane] = {}

    @property
    def names(self) -> list[str]:
        return [path.name for path in self._lanes]

    def write(self, path: Path, work: Callable[[], Any]) -> None:
        """`work` writes the file in a worker, and may give a sequence of notices."""
        self.lane(path).start(work, partial(self._written, path))

    def lane(self, path: Path) -> Lane:
        """For a file that takes a chain of jobs. Start the first at once; the lane goes when it
        falls idle."""
        if path not in self._lanes:
            lane = self._lanes[path] = Lane(self, serial=True)
            lane.stepped.connect(self.stepped)
            lane.busy_changed.connect(self._forget_idle)
        return self._lanes[path]

    def stop(self) -> None:
        if names := self.names:
            for lane in list(self._lanes.values()):
                lane.cancel()
            self.told.emit(Text("Stopped before {names} was written.", names=names), ())

    def _written(self, path: Path, notices: Sequence[Text] | None) -> None:
        self.told.emit(Text("Saved {name}.", name=path.name), notices or ())

    def _forget_idle(self) -> None:
        for path in [path for path, lane in self._lanes.items() if not lane.busy]:
            self._lanes.pop(path).deleteLater()
        self.changed.emit()


@cache
def exports() -> Exports:
    return Exports()
