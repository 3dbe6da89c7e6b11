"""A table's rows under their numbers in the file, served straight from its arrays."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from algorithms.core.record import Bools, Ints
from algorithms.core.table import Column, Table
from algorithms.explore.sorting import sorted_rows
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import in_view, tip
from workbench.render.language import tr
from workbench.render.text import tab_separated
from workbench.session.selection import Selection

Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_SHOWN, _TIP, _EDIT = _Role.DisplayRole.value, _Role.ToolTipRole.value, _Role.EditRole.value
_LEFT, _RIGHT = (_Align.AlignVCenter | side for side in (_Align.AlignLeft, _Align.AlignRight))
_ELIDE = Qt.TextElideMode.ElideRight
_MEASURED_COLUMNS, _COPIED_CELLS = 60, 200_000


def _brief(column: Column, value: float) -> str:
    if column.value_labels and (named := column.label_of(value)) != column.show(value):
        return f"{column.show(value)} ({named})"
    if column.kind == "numeric" and value == value and abs(value) < 1e15 and value != int(value):
        return f"{value:.{max(len(str(int(value))) + 2, 7)}g}"
    return column.show(value)


class RowsModel(QAbstractTableModel):
    """`places` are the table's rows that are shown, in order."""

    cell_edited = Signal(int, str, str)
    """Row id, column name and the typed text."""

    def __init__(self, parent: QWidget, *, editable: bool) -> None:
        super().__init__(parent)
        self.table = Table.of([])
        self.places: Ints = np.empty(0, np.int64)
        self.lit: Bools | None = None
        self._flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if editable:
            self._flags |= Qt.ItemFlag.ItemIsEditable

    def show_rows(self, table: Table, places: Ints) -> None:
        self.beginResetModel()
        self.table, self.places, self.lit = table, places, None
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.places)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in (_SHOWN, _TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.table.ids[self.places[section]])
        name = self.table.columns[section].name
        return name if role == _SHOWN else tip(name)

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (_SHOWN, _EDIT, _TIP):
            return None
        column = self.table.columns[index.column()]
        value = float(column.values[self.places[index.row()]])
        if role == _SHOWN:
            return _brief(column, value)[:200]
        return tip(column.show(value)[:2000]) if role == _TIP else column.show(value)

    def setData(self, index: Index, value: Any, role: int = 2) -> bool:
        if value != self.data(index, _EDIT):
            row = int(self.table.ids[self.places[index.row()]])
            self.cell_edited.emit(row, self.table.columns[index.column()].name, str(value))
        return True


class RowsView(QTableView):
    """A click on a column's name sorts by it, in a worker. `chosen` gives the ids of the rows
    that the user picks, and `light` marks those picked elsewhere."""

    chosen = Signal(object)

    def __init__(self, *, editable: bool = False) -> None:
        super().__init__()
        self.rows = RowsModel(self, editable=editable)
        self.lane = Lane(self)
        self._all: Ints = np.empty(0, np.int64)
        self._sorted_by: tuple[str, bool] | None = None
        self._selection = Selection()
        self._choosing = False
        self._too_narrow: dict[int, int] = {}
        self._widening = QTimer(self, singleShot=True, interval=0)
        self._widening.timeout.connect(self._widen)
        self.setModel(self.rows)
        self.setAccessibleName(tr("Rows"))
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        # Sharing the table's selection, a header would scan a million rows for every repaint.
        across.setSelectionModel(QItemSelectionModel(self.rows, self))
        down.setSelectionModel(QItemSelectionModel(self.rows, self))
        across.sectionPressed.disconnect()
        across.sectionClicked.connect(self._sort_by)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMinimumSectionSize(10)
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)
        down.setDefaultAlignment(_RIGHT)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_rows(self, table: Table, places: Ints | None = None) -> None:
        """Show all rows, or those at `places`. The sorting and the scroll position stay."""
        self._all = np.arange(table.rows) if places is None else places
        if self._sorted_by is not None and self._sorted_by[0] not in table:
            self._sorted_by = None
        if self._sorted_by is None:
            self.lane.cancel()
            self._show(table, self._all)
        else:
            name, descending = self._sorted_by
            work = partial(sorted_rows, table[name], self._all, descending)
            self.lane.start(work, partial(self._show, table))

    def light(self, selection: Selection) -> None:
        self._selection = selection
        self.rows.lit = selection.mask(self.rows.table.ids) if len(selection) else None
        if not self._choosing:
            with QSignalBlocker(self.selectionModel()):
                self.clearSelection()
        self.viewport().update()

    def picked_places(self) -> Ints:
        ranges = self.selectionModel().selection()
        if ranges.count() == 1:
            return self.rows.places[ranges.at(0).top() : ranges.at(0).bottom() + 1]
        picked = np.zeros(len(self.rows.places), np.bool_)
        for span in (ranges.at(place) for place in range(ranges.count())):
            picked[span.top() : span.bottom() + 1] = True
        return self.rows.places[picked]

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the cells here: Qt's delegate would call into Python seven times for each."""
        look, model, area = theme.current(), self.rows, self.viewport().rect()
        rows = in_view(self.rowAt(0), self.rowAt(area.bottom()), len(model.places))
        columns = in_view(self.columnAt(0), self.columnAt(area.right()), model.columnCount())
        places, metrics = model.places[rows.start : rows.stop], self.fontMetrics()
        height, top = self.rowHeight(rows.start), self.rowViewportPosition(rows.start)
        right, bottom = (
            self.horizontalHeader().length() - self.horizontalOffset(),
            top + height * len(rows),
        )
        ink, muted, chosen = QColor(look.ink), QColor(look.neutral), self.selectionModel()
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(look.line))
            for line, (row, place) in enumerate(zip(rows, places, strict=True)):
                y = top + line * height
                if (model.lit is not None and model.lit[place]) or chosen.isSelected(
                    model.index(row, 0)
                ):
                    painter.fillRect(0, y, right, height, QColor(look.tint))
                painter.drawLine(0, y + height - 1, right, y + height - 1)
            for section in columns:
                column = model.table.columns[section]
                left, width = self.columnViewportPosition(section), self.columnWidth(section)
                painter.setPen(QColor(look.line))
                painter.drawLine(left + width - 1, 0, left + width - 1, bottom - 1)
                side = (_LEFT if column.labelled else _RIGHT) | Qt.TextFlag.TextSingleLine
                for line, value in enumerate(column.values[places].tolist()):
                    whole = _brief(column, value)[:200]
                    text = metrics.elidedText(whole, _ELIDE, width - 8)
                    if text != whole and not (column.labelled or column.value_labels):
                        text = "…"  # part of a number would read as another number
                        self._too_narrow[section] = metrics.horizontalAdvance(whole) + 12
                        self._widening.start()
                    painter.setPen(muted if value != value or column.aside else ink)
                    painter.drawText(left + 4, top + line * height, width - 8, height, side, text)
            if self.hasFocus():
                painter.setPen(QColor(look.accent))
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            return super().keyPressEvent(event)
        columns = self.rows.table.columns
        places = self.picked_places()[: _COPIED_CELLS // max(len(columns), 1)]
        cells = [[column.show(column.values[place]) for column in columns] for place in places]
        QGuiApplication.clipboard().setText(tab_separated([list(self.rows.table.names), *cells]))

    def _show(self, table: Table, places: Ints) -> None:
        same_columns = table.names == self.rows.table.names
        scrolled = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        self.rows.show_rows(table, places)
        self.light(self._selection)
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        for section, column in enumerate(table.columns[:_MEASURED_COLUMNS]):
            texts = [column.name, *(_brief(column, v) for v in column.values[places[:20]].tolist())]
            width = max(metrics.horizontalAdvance(text[:60]) for text in texts) + 26
            header.resizeSection(section, min(width, theme.current().px(220)))
        digits = "0" * len(str(table.ids.max(initial=0)))
        self.verticalHeader().setFixedWidth(metrics.horizontalAdvance(digits) + 18)
        header.setSortIndicatorShown(self._sorted_by is not None)
        if self._sorted_by is not None:
            order = Qt.SortOrder(int(self._sorted_by[1]))
            header.setSortIndicator(table.names.index(self._sorted_by[0]), order)
        if same_columns:
            self.updateGeometries()
            self.horizontalScrollBar().setValue(scrolled[0])
            self.verticalScrollBar().setValue(scrolled[1])

    def _widen(self) -> None:
        while self._too_narrow:
            self.horizontalHeader().resizeSection(*self._too_narrow.popitem())

    def _sort_by(self, section: int) -> None:
        """Ascending, then descending, then the file's order."""
        name = self.rows.table.columns[section].name
        turns: dict[Any, Any] = {(name, False): (name, True), (name, True): None}
        self._sorted_by = turns.get(self._sorted_by, (name, False))
        self.show_rows(self.rows.table, self._all)

    def _announce(self, *_: object) -> None:
        self._choosing = True
        try:
            ids, places = self.rows.table.ids, self.picked_places()
            self.chosen.emit(ids if len(places) == len(ids) else ids[places])
        finally:
            self._choosing = False
