"""Controls of the step editor for what a form cannot hold: another table, and labels' new names."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from algorithms.core.table import Column
from algorithms.core.text import Text
from algorithms.filters.edits.conversion import as_labels
from algorithms.tables.reshape import Combine
from workbench.files.operands import with_files
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import combo, label, stack
from workbench.render.language import tr
from workbench.session.tables import with_table

MOST_RECODED = 2000


class OperandChooser(QWidget):
    """One of the project's other tables, a file, or a folder."""

    chosen = Signal(object)
    """The step, with that table in it."""
    failed = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._lane = context, Lane(self)
        self._step: Combine | None = None
        self.box = combo(tr("Other table"))
        self.box.setPlaceholderText(tr("Choose…"))
        self.setLayout(stack(label(tr("Other table")), self.box, Progress(self._lane), gap=4))
        self.setFocusProxy(self.box)
        self.box.activated.connect(self._activated)

    def show_step(self, step: Combine | None) -> None:
        """A new step starts on the newest table, from another file if there is one."""
        self._step = step
        self._lane.cancel()
        self.setHidden(step is None)
        if step is None:
            return
        others = self._context.session.others
        self.box.clear()
        for dataset in others:
            self.box.addItem(dataset.name, dataset.number)
        self.box.addItem(tr("A file…"), "file")
        if step.stacks:
            self.box.addItem(tr("Every file in a folder…"), "folder")
        if step.operands:
            name = Path(step.file).name or step.operands[0].name
            if self.box.findText(name) < 0:
                self.box.insertItem(0, name)
            self.box.setCurrentIndex(self.box.findText(name))
        elif others:
            own = self._context.dataset.source
            place = max(range(len(others)), key=lambda n: (others[n].source is not own, n))
            self.box.setCurrentIndex(place)
            self._activated(place)

    def _activated(self, place: int) -> None:
        step, choice, dataset = self._step, self.box.itemData(place), self._context.dataset
        if step is None or choice is None:
            return
        work: Any
        if (other := self._context.session.table(choice)) is not None:
            work = partial(with_table, step, dataset, other)
        else:
            ask = dialogs.ask_to_open if choice == "file" else dialogs.ask_for_folder
            if (path := ask(self, tr("Other table"))) is None:
                return self._restore()
            work = partial(with_files, step.changed(file=str(path)), dataset)
        self._lane.start(work, self.chosen.emit, self._refused)

    def _refused(self, message: Text) -> None:
        self._restore()
        self.failed.emit(message)

    def _restore(self) -> None:
        if self._step is not None and self._step.operands:
            self.show_step(self._step)
        else:
            self.box.setCurrentIndex(-1)


class LabelNames(QTableWidget):
    """Each label of a column beside a cell for its new name."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.listed: Column | None = None
        self._lane = Lane(self)
        self._names: dict[str, str] = {}
        self.setAccessibleName(tr("New names"))
        self.setHorizontalHeaderLabels([tr("Label"), tr("New name")])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(6 * self.verticalHeader().defaultSectionSize())
        self.itemChanged.connect(self._changed)

    def show_labels(self, column: Column | None, names: dict[str, str]) -> None:
        self.listed, self._names = column, dict(names)
        self.setRowCount(0)
        self._lane.start(partial(_labels_of, column), self._fill)

    def names(self) -> dict[str, str]:
        return self._names

    def _fill(self, labels: tuple[str, ...]) -> None:
        with QSignalBlocker(self):
            self.setRowCount(len(labels))
            for place, text in enumerate(labels):
                old = QTableWidgetItem(text)
                old.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.setItem(place, 0, old)
                self.setItem(place, 1, QTableWidgetItem(self._names.get(text, "")))

    def _changed(self, item: QTableWidgetItem) -> None:
        old = self.item(item.row(), 0)
        assert old is not None
        self._names[old.text()] = item.text().strip()
        self._names = {label: name for label, name in self._names.items() if name}
        self.edited.emit()


def _labels_of(column: Column | None) -> tuple[str, ...]:
    return () if column is None else as_labels(column).labels[:MOST_RECODED]
