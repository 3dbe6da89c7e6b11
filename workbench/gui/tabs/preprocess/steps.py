"""The dataset's steps in order, and the menu of filters to add."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QMenu, QPushButton, QWidget

from algorithms import catalog
from algorithms.contract.methods import Filter
from workbench.gui.base.context import Context
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import caption, label, row, stack, tip, tool
from workbench.render.language import say, tr


def listed_filters() -> list[type[Filter]]:
    return [m for m in catalog.methods("filter") if issubclass(m, Filter) and m.listed]


class StepList(QWidget):
    step_wanted = Signal(object)
    opened = Signal(int)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self._moved: Filter | None = None
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Steps"))
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(50)
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        methods = listed_filters()
        for before, method in zip((methods[0], *methods), methods, strict=False):
            if method.order // 10 > before.order // 10:
                self.menu.addSeparator()
            entry = self.menu.addAction(caption(tr(method.title)), partial(self._want, method))
            entry.setToolTip(tip(tr(method.about)))
        self.add = QPushButton(tr("Add a step"))
        self.add.setAccessibleName(self.add.text())
        self.add.setMenu(self.menu)
        self.up = tool("↑", partial(self._move, -1), tr("Move the step up"))
        self.down = tool("↓", partial(self._move, 1), tr("Move the step down"))
        self.remove = tool("×", self._remove, tr("Remove the step"))
        self.stop = tool(tr("Stop"), context.stop)
        self._none = label(
            tr("No steps yet. Each one you add can be changed or removed later."), "muted"
        )
        self._none.setAlignment(Qt.AlignmentFlag.AlignTop)
        heading = label(tr("Steps"), "heading", wrap=False)
        head = row(heading, None, self.stop, self.up, self.down, self.remove, self.add, gap=1)
        layout = stack(head, Progress(context.lane), self._none, self.list, margin=8, gap=1)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        delete = QShortcut(QKeySequence(QKeySequence.StandardKey.Delete), self.list)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        delete.activated.connect(self._remove)
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)
        self.list.currentRowChanged.connect(self._show_tools)
        context.lane.busy_changed.connect(self._show_tools)

    def refresh(self) -> None:
        steps, before = self.context.dataset.steps, self.list.count()
        self.list.clear()
        self.list.addItems([f"{n}. {say(step.caption())}" for n, step in enumerate(steps, 1)])
        self.list.setHidden(not steps)
        self._none.setHidden(bool(steps))
        moved = [place for place, step in enumerate(steps) if step is self._moved]
        self.list.setCurrentRow(moved[0] if moved else -1)
        self._moved = None
        if len(steps) > before:
            self.list.scrollToBottom()
        self._show_tools()

    def _want(self, method: type[Filter]) -> None:
        self.step_wanted.emit(method())

    def _open(self, index: QModelIndex) -> None:
        if not self.context.lane.busy:
            self.opened.emit(index.row())

    def _show_tools(self, *_: object) -> None:
        place, busy = self.list.currentRow(), self.context.lane.busy
        self.stop.setHidden(not busy)
        for each in (self.up, self.down, self.remove):
            each.setHidden(place < 0 or busy)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < self.list.count() - 1)

    def _move(self, by: int) -> None:
        steps, place = list(self.context.dataset.steps), self.list.currentRow()
        steps.insert(place + by, steps.pop(place))
        self._moved = steps[place + by]
        self.context.set_steps(steps)

    def _remove(self) -> None:
        steps, place = self.context.dataset.steps, self.list.currentRow()
        if place >= 0 and not self.context.lane.busy:
            self.context.set_steps((*steps[:place], *steps[place + 1 :]))
