"""The line at the foot of the window: the table's size, the latest message, and work under way."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QWidget

from workbench import warmup
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import empty, icon_tool, label, row, tip, tool
from workbench.render.language import tr

if TYPE_CHECKING:
    from algorithms.contract.steps import Step


class _Activity(QWidget):
    """What is being done, how far it has come, and a button to stop it."""

    def __init__(self, stop: QWidget) -> None:
        super().__init__()
        self.stop, self.title = stop, label(wrap=False)
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName(tr("Progress"))
        self.setLayout(row(self.title, self.bar, stop))
        self.hide()

    def advance(self, step: Step) -> None:
        if step.progress is not None:
            self.bar.setRange(0, 100)
            self.bar.setValue(int(100 * step.progress))

    def hideEvent(self, event: object) -> None:
        self.bar.setRange(0, 0)


class StatusBar(QFrame):
    stop_wanted = Signal()
    notices_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("tone", "bar")
        self._row = row(gap=12)
        self._row.setContentsMargins(12, 1, 8, 0)
        self.setLayout(self._row)
        self._lanes: list[Lane] = []
        self._patience = QTimer(self, singleShot=True, interval=150)
        self._patience.timeout.connect(self._show_work)
        self._fading = QTimer(self, singleShot=True, interval=8000)
        self._fading.timeout.connect(self._fade)
        watch = QTimer(self, interval=500)
        watch.timeout.connect(self._watch_warm_up)
        watch.start()
        exports().changed.connect(self._show_work)
        exports().stepped.connect(self._advance_export)

    def rebuild(self) -> None:
        empty(self._row)
        self.table_size, self.message = label(wrap=False), label("", "muted", wrap=False)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.notices = icon_tool("info", tr("Notices on this file"), self.notices_wanted.emit)
        self.working = _Activity(tool(tr("Stop"), self.stop_wanted.emit))
        self.exporting = _Activity(tool(tr("Stop"), exports().stop))
        for part in (self.table_size, self.notices, self.message, self.working, self.exporting):
            self._row.addWidget(part, part is self.message)
        self.notices.hide()
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self._show_work()

    def follow(self, *lanes: Lane) -> None:
        """Show the progress of these lanes, and no longer of any others."""
        for lane in (lane for lane in lanes if lane not in self._lanes):
            lane.busy_changed.connect(self._show_work_soon)
            lane.stepped.connect(self._advance)
        self._lanes = list(lanes)

    def show_message(self, text: str) -> None:
        self.message.setText(text.replace("\n", " "))
        self.message.setToolTip(tip(text))
        if text:
            self._fading.start()

    def _fade(self) -> None:
        self.show_message("")

    def _watch_warm_up(self) -> None:
        waiting = tr("Preparing for first use…")
        if warmup.preparing() and not self.message.text():
            self.show_message(waiting)
        elif not warmup.preparing() and self.message.text() == waiting:
            self.show_message("")

    def _show_work_soon(self, busy: bool) -> None:
        """A short job shows nothing, so that the bar does not flicker."""
        if not busy:
            self._show_work()
        elif not self._patience.isActive():
            self._patience.start()

    def _show_work(self) -> None:
        self.working.setVisible(any(lane.busy for lane in self._lanes))
        names = [name if len(name) < 32 else name[:30] + "…" for name in exports().names]
        self.exporting.title.setText(tr("Saving {name}…", name=names))
        self.exporting.setVisible(bool(names))

    def _advance(self, step: Step) -> None:
        self.working.advance(step)

    def _advance_export(self, step: Step) -> None:
        self.exporting.advance(step)
