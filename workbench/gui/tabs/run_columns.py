"""Chooses the inputs of a tab's next runs, and leaves the table as it is."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QWidget,
    QWidgetAction,
)

from workbench.gui.base.context import Context, TabMemory
from workbench.gui.base.widgets import framed, label, row, stack, tip, tool
from workbench.render.language import tr


class RunColumns(QWidget):
    """The choice is kept for each table, and a column that is added later starts ticked."""

    def __init__(self, context: Context, memory: TabMemory) -> None:
        super().__init__()
        self._context = context
        self._unticked: dict[int, set[str]] = memory.extra.setdefault("left out", {})
        self.opener, self.list = QPushButton(), QListWidget()
        self.opener.setAccessibleName(tr("Inputs of the next run"))
        self.opener.setToolTip(
            tip(tr("Leave columns out of the next run. The table stays as it is."))
        )
        self.opener.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list.setAccessibleName(tr("Inputs of the next run"))
        self.list.setUniformItemSizes(True)
        every, none = tool(tr("Tick all"), self._tick_all), tool(tr("Untick all"), self._untick_all)
        self.menu = QMenu(self.opener)
        holder = QWidgetAction(self.menu)
        holder.setDefaultWidget(framed(stack(row(every, none, None), self.list, margin=4, gap=2)))
        self.menu.addAction(holder)
        self.opener.setMenu(self.menu)
        self.setLayout(layout := row(label(tr("Inputs")), self.opener, gap=4))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.menu.aboutToShow.connect(self._fill)
        self.list.itemChanged.connect(self._toggled)
        context.data_changed.connect(self._show_count)
        self._show_count()

    def left_out(self) -> tuple[str, ...]:
        unticked = self._unticked.get(self._context.dataset.number, set())
        return tuple(name for name in self._inputs() if name in unticked)

    def leave_out(self, names: Iterable[str]) -> None:
        self._unticked[self._context.dataset.number] = set(names)
        self._show_count()

    def _inputs(self) -> list[str]:
        return [column.name for column in self._context.table.inputs]

    def _fill(self) -> None:
        unticked = set(self.left_out())
        with QSignalBlocker(self.list):
            self.list.clear()
            for name in self._inputs():
                state = Qt.CheckState.Unchecked if name in unticked else Qt.CheckState.Checked
                QListWidgetItem(name, self.list).setCheckState(state)
        self.list.setFocus()

    def _toggled(self, item: QListWidgetItem) -> None:
        others = set(self.left_out()) - {item.text()}
        self.leave_out(
            others if item.checkState() == Qt.CheckState.Checked else {*others, item.text()}
        )

    def _tick_all(self) -> None:
        self.leave_out(())
        self._fill()

    def _untick_all(self) -> None:
        self.leave_out(self._inputs())
        self._fill()

    def _show_count(self) -> None:
        count, out = len(self._inputs()), len(self.left_out())
        some = tr("{used} of {count}", used=count - out, count=count)
        self.opener.setText(some if out else tr("All {count}", count=count))
