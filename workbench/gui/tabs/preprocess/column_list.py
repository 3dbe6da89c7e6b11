"""The list of columns. Each row is painted, not built from widgets, so ten thousand cost little."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.explore.summary import thumbnail
from algorithms.filters.edits.transforms import KINDS, kind_of
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import tip
from workbench.render.language import say, tr

Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag

ROLES = {"input": N_("Input"), "target": N_("Target"), "aside": N_("Set aside")}


def role_of(column: Column, table: Table) -> str:
    if column.name == table.target:
        return "target"
    return "aside" if column.aside or column.kind == "text" else "input"


@dataclass(frozen=True)
class Listed:
    column: Column
    warnings: tuple[Text, ...]
    bars: Floats | None = None
    """Its thumbnail's heights. Further down the list, they are counted when first shown."""


class ColumnModel(QAbstractListModel):
    renamed = Signal(str, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = Table.of([])
        self.entries: Sequence[Listed] = ()
        self._thumbnails: dict[str, QPixmap] = {}

    def show_columns(self, table: Table, entries: Sequence[Listed]) -> None:
        self.beginResetModel()
        self.table, self.entries, self._thumbnails = table, entries, {}
        self.endResetModel()

    def thumbnail(self, entry: Listed, size: QSize, density: float) -> QPixmap:
        column = entry.column
        if column.name not in self._thumbnails:
            heights = thumbnail(self.table, column) if entry.bars is None else entry.bars
            self._thumbnails[column.name] = _bars(heights, size, density)
        return self._thumbnails[column.name]

    def chips(self, column: Column) -> dict[str, str]:
        return {"kind": tr(KINDS[kind_of(column)]), "role": tr(ROLES[role_of(column, self.table)])}

    def missing(self, column: Column) -> str:
        share = column.missing / max(self.table.rows, 1)
        shown = "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
        return tr("{share} missing", share=shown) if share else ""

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = 0) -> Any:
        entry = self.entries[index.row()]
        if role in (_Role.DisplayRole, _Role.EditRole):
            return entry.column.name
        if role not in (_Role.ToolTipRole, _Role.AccessibleTextRole):
            return None
        column = entry.column
        lines = [
            column.name,
            column.description,
            *self.chips(column).values(),
            self.missing(column),
        ]
        text = "\n".join(filter(None, [*lines, *map(say, entry.warnings)]))
        return tip(text) if role == _Role.ToolTipRole else text

    def setData(self, index: Index, value: Any, role: int = 2) -> bool:
        old, new = self.entries[index.row()].column.name, str(value).strip()
        if new != old:
            self.renamed.emit(old, new)
        return True


class _Delegate(QStyledItemDelegate):
    """The name, description and missing share; under them the kind and role; then a warning."""

    def __init__(self, model: ColumnModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model
        self._bold, self._small = sized_font(bold=True), sized_font(0.88)
        self._line = QFontMetrics(self._bold).height() + 2

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 3 if self._model.entries[index.row()].warnings else 2
        return QSize(100, lines * self._line + 8)

    def updateEditorGeometry(self, editor: QWidget, option: Any, index: Index) -> None:
        editor.setGeometry(self._band(option.rect, 0).adjusted(-3, -1, 0, 1))

    def chip_places(self, rect: QRect, column: Column) -> dict[str, QRect]:
        band, places = self._band(rect, 1), {}
        for key, text in self._model.chips(column).items():
            band.setWidth(QFontMetrics(self._small).horizontalAdvance(f"{text} ˅") + 12)
            places[key] = QRect(band)
            band.moveLeft(band.right() + 5)
        return places

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        look, entry, rect = theme.current(), self._model.entries[index.row()], option.rect
        column, role = entry.column, role_of(entry.column, self._model.table)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(look.tint))
        focused = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(QColor(look.accent if focused else look.line))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        picture = self._band(rect, 0).united(self._band(rect, 1))
        picture.setLeft(picture.right() - look.px(60))
        bars = self._model.thumbnail(entry, picture.size(), painter.device().devicePixelRatioF())
        painter.drawPixmap(picture.topLeft(), bars)
        top = self._band(rect, 0)
        top.setRight(picture.left() - 6)
        painter.setFont(self._small)
        missing = self._model.missing(column)
        _draw_text(painter, top, missing, look.muted, _Align.AlignRight)
        top.setRight(top.right() - painter.fontMetrics().horizontalAdvance(missing) - 4)
        beside = QRect(top)
        beside.setLeft(top.left() + QFontMetrics(self._bold).horizontalAdvance(column.name) + 8)
        _draw_text(painter, beside, column.description, look.muted)
        if entry.warnings:
            painter.fillRect(self._band(rect, 2).adjusted(-2, 2, 0, 1), QColor(look.warning))
            _draw_text(
                painter, self._band(rect, 2).translated(0, 1), say(entry.warnings[0]), look.ink
            )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        texts = self._model.chips(column)
        for key, place in self.chip_places(rect, column).items():
            lit = key == "role" and role == "target"
            painter.setPen(QColor(look.line))
            painter.setBrush(QColor(look.accent if lit else look.panel))
            painter.drawRoundedRect(QRectF(place).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            ink = look.on_accent if lit else look.ink
            _draw_text(painter, place, f"{texts[key]} ˅", ink, _Align.AlignHCenter)
        painter.setFont(self._bold)
        _draw_text(painter, top, column.name, look.neutral if role == "aside" else look.ink)
        painter.restore()

    def _band(self, rect: QRect, line: int) -> QRect:
        return QRect(
            rect.left() + 6, rect.top() + 2 + line * self._line, rect.width() - 12, self._line
        )


def _bars(heights: Floats, size: QSize, density: float) -> QPixmap:
    picture = QPixmap(size * density)
    picture.setDevicePixelRatio(density)
    picture.fill(Qt.GlobalColor.transparent)
    width, heights = size.width() / heights.shape[1], heights * (size.height() - 3)
    tops = size.height() - np.cumsum(heights, axis=0)
    with QPainter(picture) as painter:
        for group, bar in np.argwhere(heights > 0).tolist():
            colour = theme.current().colour(-1 if 0 < group == len(heights) - 1 else group)
            box = QRectF(bar * width, tops[group, bar], width - (width > 4), heights[group, bar])
            painter.fillRect(box, colour)
    return picture


def _draw_text(
    painter: QPainter, rect: QRect, text: str, ink: str, side: Qt.AlignmentFlag = _Align.AlignLeft
) -> None:
    painter.setPen(QColor(ink))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, side | _Align.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


class ColumnList(QListView):
    menu_wanted = Signal(str, QPoint)
    """"kind", "role" or "all", for the selected columns, and where to show it."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = ColumnModel(self)
        self._delegate = _Delegate(self.columns, self)
        self.setModel(self.columns)
        self.setItemDelegate(self._delegate)
        self.setAccessibleName(tr("Columns"))
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def selected(self) -> list[Column]:
        rows = sorted(index.row() for index in self.selectedIndexes())
        return [self.columns.entries[row].column for row in rows]

    def chip_places(self, index: Index) -> dict[str, QRect]:
        column = self.columns.entries[index.row()].column
        return self._delegate.chip_places(self.visualRect(index), column)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        for key, place in self.chip_places(index).items() if index.isValid() else ():
            if place.contains(point) and event.button() == Qt.MouseButton.LeftButton:
                if not self.selectionModel().isSelected(index):
                    self.setCurrentIndex(index)
                return self.menu_wanted.emit(key, self.viewport().mapToGlobal(place.bottomLeft()))
        super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit("all", event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QListView.State.EditingState
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not editing:
            corner = self.visualRect(self.currentIndex()).bottomLeft()
            self.menu_wanted.emit("all", self.viewport().mapToGlobal(corner))
        else:
            super().keyPressEvent(event)
