"""A thin bar that follows a lane's job."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QProgressBar

from workbench.gui.base.jobs import Lane
from workbench.render.language import tr

if TYPE_CHECKING:
    from algorithms.contract.steps import Step


class Progress(QProgressBar):
    """It keeps its place while hidden, so that nothing jumps when a job starts."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.setTextVisible(False)
        self.setAccessibleName(tr("Progress"))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        lane.busy_changed.connect(self._follow)
        lane.stepped.connect(self._advance)
        self.setRange(0, 0)
        if not lane.busy:
            self.hide()

    def _follow(self, busy: bool) -> None:
        self._show(0, 0)
        self.setVisible(busy)

    def _advance(self, step: Step) -> None:
        if step.progress is not None:
            self._show(int(1000 * min(max(step.progress, 0.0), 1.0)), 1000)

    def _show(self, value: int, whole: int) -> None:
        """Qt's bar repaints at once, and with it all else in the window that is half drawn."""
        self.setUpdatesEnabled(False)
        self.setRange(0, whole)
        self.setValue(value)
        self.setUpdatesEnabled(True)
