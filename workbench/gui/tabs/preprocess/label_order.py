"""Asks for the order of a column's labels."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QCollator, QLocale, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QWidget

from algorithms.core.table import Column
from algorithms.filters.edits.steps import OrderLabels
from workbench.gui.base.context import Context
from workbench.gui.base.widgets import button, label, row, stack
from workbench.render.language import tr

MOST_LABELS = 5000


class LabelOrderDialog(QDialog):
    def __init__(self, context: Context, column: Column, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._name = context, column.name
        self.setWindowTitle(tr("Order labels"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Labels"))
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self._show(list(column.labels))
        self.ordered = QCheckBox(tr("The order has a meaning"))
        self.ordered.setChecked(True)
        moves = stack(
            button(tr("Up"), partial(self._move, -1)),
            button(tr("Down"), partial(self._move, 1)),
            button(tr("Sort"), self._sort),
            button(tr("Reverse"), lambda: self._show(self._labels()[::-1])),
            None,
        )
        apply = button(tr("Apply"), self._apply, primary=True)
        hint = label(tr("Drag the labels of {name} into order, lowest first.", name=column.name))
        ending = row(None, button(tr("Cancel"), self.reject), apply)
        self.setLayout(stack(hint, row(self.list, moves), self.ordered, ending, margin=10))
        apply.setDefault(True)

    def _labels(self) -> list[str]:
        return [self.list.item(place).text() for place in range(self.list.count())]

    def _show(self, labels: list[str]) -> None:
        self.list.clear()
        self.list.addItems(labels)
        self.list.setCurrentRow(0)

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        if place >= 0 and 0 <= place + by < self.list.count():
            self.list.insertItem(place + by, self.list.takeItem(place))
            self.list.setCurrentRow(place + by)

    def _sort(self) -> None:
        """Digits count as numbers, so 9 comes before 10."""
        collator = QCollator(QLocale(QLocale.Language.English))
        collator.setNumericMode(True)
        self._show(sorted(self._labels(), key=collator.sortKey))

    def _apply(self) -> None:
        labels, ordered = tuple(self._labels()), self.ordered.isChecked()
        self._context.add_step(OrderLabels(column=self._name, labels=labels, ordered=ordered))
        self.accept()
