"""A table typed or pasted by hand."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.filters.edits.transforms import KINDS, kind_of
from workbench.files.opening import dataset_of
from workbench.files.options import ImportOptions
from workbench.files.reading import reading_pasted
from workbench.gui.base import dialogs, theme
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import button, label, row, stack
from workbench.render.language import say, tr
from workbench.session.dataset import Dataset
from workbench.session.state import MAX_TYPED_CELLS

Cells = list[list[str]]


class Sheet(QTableWidget):
    """The first row holds the columns' names. There is always a spare row and a spare column."""

    edited = Signal()
    refused = Signal(object)

    def __init__(self, cells: Cells) -> None:
        super().__init__()
        self.setAccessibleName(tr("Cells"))
        self.horizontalHeader().hide()
        self.horizontalHeader().setDefaultSectionSize(theme.current().px(110))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self._earlier: list[Cells] = []
        self._cells: Cells = []
        self._show(cells)
        self.setCurrentCell(0, 0)
        self.itemChanged.connect(self._typed)

    def cells(self) -> Cells:
        """Rows of one length, without the empty rows and columns."""
        rows = [self._cells[0], *(cells for cells in self._cells[1:] if any(cells))]
        used = [place for place, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
        return [[cells[place] for place in used] for cells in rows]

    def add_row(self) -> None:
        place = self.currentRow() + 1
        self._change([*self._cells[:place], [], *self._cells[place:]])
        self.setCurrentCell(place, 0)

    def add_column(self) -> None:
        place = self.currentColumn() + 1
        self._change([[*cells[:place], "", *cells[place:]] for cells in self._cells])
        self.setCurrentCell(0, place)

    def remove_rows(self) -> None:
        gone = {index.row() for index in self.selectedIndexes()} - {0}
        self._change([cells for place, cells in enumerate(self._cells) if place not in gone])

    def remove_columns(self) -> None:
        gone = {index.column() for index in self.selectedIndexes()}
        self._change([[c for n, c in enumerate(cells) if n not in gone] for cells in self._cells])

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        lines = max(top + text.count("\n") + 1, self.rowCount())
        width = max(left + max(line.count("\t") for line in text.split("\n")) + 1, 1)
        if lines * max(width, self.columnCount()) > MAX_TYPED_CELLS or len(text) > 10**7:
            message = Text(
                "A typed table holds at most {limit} cells. Open more than that from a file.",
                limit=MAX_TYPED_CELLS,
            )
            return self.refused.emit(message)
        try:
            block = list(csv.reader(io.StringIO(text, newline=None), delimiter="\t"))
        except csv.Error:
            block = [line.split("\t") for line in text.splitlines()]
        cells = [list(line) for line in self._cells] + [[] for _ in range(lines - self.rowCount())]
        for line, pasted in zip(cells[top:], block, strict=False):
            line += [""] * (left - len(line))
            line[left : left + len(pasted)] = [cell.strip() for cell in pasted]
        self._change(cells)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.matches(QKeySequence.StandardKey.Undo):
            if self._earlier:
                self._show(self._earlier.pop())
                self.edited.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            cells = [list(line) for line in self._cells]
            for index in self.selectedIndexes():
                cells[index.row()][index.column()] = ""
            self._change(cells)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # Leaving the cell commits what was typed in it, which may add the row to go to.
            if (editor := self.indexWidget(self.currentIndex())) is not None:
                self.commitData(editor)
            self.setCurrentCell(
                min(self.currentRow() + 1, self.rowCount() - 1), self.currentColumn()
            )
        else:
            super().keyPressEvent(event)

    def _typed(self, item: QTableWidgetItem) -> None:
        cells = list(self._cells)
        cells[item.row()] = line = list(cells[item.row()])
        line[item.column()] = item.text().strip()
        self._change(cells)

    def _change(self, cells: Cells) -> None:
        self._earlier = [*self._earlier[-99:], self._cells]
        self._show(cells)
        self.edited.emit()

    def _show(self, cells: Cells) -> None:
        width = max(5, *(len(line) + any(line[-1:]) for line in cells))
        height = max(12, len(cells) + any(cells[-1]))
        before = self._cells
        lines = [*cells, *[[]] * (height - len(cells))]
        self._cells = [line + [""] * (width - len(line)) for line in lines]
        bold = QFont(self.font())
        bold.setBold(True)
        with QSignalBlocker(self):
            self.setRowCount(height)
            self.setColumnCount(width)
            self.setVerticalHeaderLabels([tr("Name"), *map(str, range(1, height))])
            for r, line in enumerate(self._cells):
                for c, text in enumerate(line if before[r : r + 1] != [line] else ()):
                    if (item := self.item(r, c)) is None:
                        self.setItem(r, c, item := QTableWidgetItem())
                    item.setText(text)
                    if r == 0:
                        item.setFont(bold)
                        item.setBackground(self.palette().alternateBase())


class SheetDialog(QDialog):
    """Starts blank, or from the cells of `dataset`. Its cells are read as a file's would be."""

    typed = Signal(object)
    """The `Dataset`, with no steps."""

    def __init__(self, parent: QWidget, dataset: Dataset | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Type a table"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.sheet = sheet = Sheet([[]] if dataset is None else _cells_of(dataset.source))
        self._original = sheet.cells()
        self.name = QLineEdit(tr("Typed table") if dataset is None else dataset.name)
        self.name.setAccessibleName(tr("Name of the table"))
        self.reading = label(tone="muted")
        self._lane = Lane(self)
        self._typing = QTimer(self, singleShot=True, interval=200)
        tools = [
            button(tr("Add a row"), sheet.add_row),
            button(tr("Add a column"), sheet.add_column),
            button(tr("Remove rows"), sheet.remove_rows),
            button(tr("Remove columns"), sheet.remove_columns),
            button(tr("Paste"), sheet.paste),
        ]
        ending = [button(tr("Cancel"), self.reject), button(tr("Apply"), self._apply, primary=True)]
        for each in (*tools, *ending):
            each.setAutoDefault(False)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus if each in tools else each.focusPolicy())
        hint = label(
            tr(
                "Type the names of the columns in the first row, and the values under them. "
                "You can also paste cells from a spreadsheet."
            )
        )
        named = row(label(tr("Name of the table"), wrap=False), self.name, None, *ending)
        layout = stack(hint, row(*tools, None), sheet, self.reading, named, margin=12, gap=8)
        self.setLayout(layout)
        self.resize(theme.current().px(700), theme.current().px(500))
        sheet.setFocus()
        sheet.edited.connect(self._typing.start)
        sheet.refused.connect(self._tell)
        self._typing.timeout.connect(self._try_out)
        if dataset is not None:
            self._try_out()

    def reject(self) -> None:
        if self.sheet.cells() != self._original:
            box = dialogs.plain_box(self, tr("Discard what you typed?"))
            discard = box.addButton(tr("Discard"), box.ButtonRole.DestructiveRole)
            box.addButton(tr("Cancel"), box.ButtonRole.RejectRole)
            box.exec()
            if box.clickedButton() is not discard:
                return
        super().reject()

    def _try_out(self) -> None:
        self._lane.start(partial(_read, self.sheet.cells(), ""), self._describe, self._tell)

    def _describe(self, dataset: Dataset) -> None:
        kinds = [
            Text("{name} ({kind})", name=column.name, kind=Text(KINDS[kind_of(column)]))
            for column in dataset.source.columns
        ]
        self._tell(Text("{rows:row|rows}: {columns}", rows=dataset.source.rows, columns=kinds))

    def _tell(self, message: Text) -> None:
        self.reading.setText(say(message))

    def _apply(self) -> None:
        self._typing.stop()
        name = self.name.text().strip() or tr("Typed table")
        self._lane.start(partial(_read, self.sheet.cells(), name), self._finish, self._tell)

    def _finish(self, dataset: Dataset) -> None:
        self.accept()
        self.typed.emit(dataset)


def _cells_of(table: Table) -> Cells:
    columns = [["" if v != v else c.show(v) for v in c.values.tolist()] for c in table.columns]
    return [list(table.names), *map(list, zip(*columns, strict=True))]


def _read(cells: Sequence[Sequence[str]], name: str) -> Steps[Dataset]:
    if len(cells) < 2:
        raise Problem("Type the names of the columns, and at least one row under them.")
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    read = yield from reading_pasted(text.getvalue(), ImportOptions(separator="\t", header_row=1))
    return dataset_of(read, None).changed(name=name)
