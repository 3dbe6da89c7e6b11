"""Finds clipped numbers and overlapping text in widgets as they are laid out."""

from itertools import combinations

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QFontMetrics, QPainter, QPicture
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QToolButton, QWidget

from workbench.gui.base.style import sized_font
from workbench.gui.blocks.formula import FormulaWidget
from workbench.gui.blocks.grid import GridWidget
from workbench.gui.blocks.grid_model import PADDING, is_figure
from workbench.gui.plots.chart import ChartWidget

BLOCKS = (GridWidget, ChartWidget, FormulaWidget)
CONTROLS = (QLabel, QAbstractButton, QComboBox)
SMALLEST_FORMULA = 0.6


def faults(root):
    """What is wrong among the visible widgets inside `root`, as sentences."""
    widgets = [w for w in root.findChildren(QWidget) if isinstance(w, (*BLOCKS, *CONTROLS))]
    widgets = [w for w in widgets if w.isVisible() and not isinstance(w.parent(), QLineEdit)]
    found = [fault for widget in widgets for fault in _faults_of(widget)]
    families = {}
    for widget in widgets:
        families.setdefault(widget.parentWidget(), []).append(widget)
        inside = QRect(widget.mapTo(root, QPoint()), widget.size())
        if inside.right() > root.width() or widget.geometry().right() > widget.parent().width():
            found.append(f"{_name(widget)} runs over the edge")
    for siblings in families.values():
        found += _overlaps([(_name(widget), widget.geometry()) for widget in siblings])
    return found


def _name(widget):
    return repr(widget.text()[:40] if hasattr(widget, "text") else type(widget).__name__)


def _overlaps(boxes):
    for (one, first), (other, second) in combinations(boxes, 2):
        shared = first.intersected(second)
        if shared.width() > 2 and shared.height() > 0.3 * min(first.height(), second.height()):
            yield f"{one} overlaps {other}"


def _faults_of(widget):
    if isinstance(widget, GridWidget):
        yield from _grid_faults(widget)
    elif isinstance(widget, ChartWidget):
        yield from _chart_faults(widget)
    elif isinstance(widget, FormulaWidget):
        if widget.height() < widget.heightForWidth(widget.width()):
            yield f"the formula {widget.accessibleName()!r} is cut off"
        if any(shrink < SMALLEST_FORMULA for _, shrink in widget._lines(widget.width())):
            yield f"the formula {widget.accessibleName()!r} is too small to read"
    elif isinstance(widget, QLabel) and widget.wordWrap():
        if widget.height() < widget.heightForWidth(widget.width()):
            yield f"{_name(widget)} is cut off below"
    elif isinstance(widget, QLabel | QAbstractButton):
        bare_icon = isinstance(widget, QToolButton) and not widget.icon().isNull()
        needed = widget.fontMetrics().horizontalAdvance(widget.text())
        if not bare_icon and widget.width() < needed:
            yield f"{_name(widget)} is cut off at the side"


def _grid_faults(widget):
    grid, table, model = widget.grid, widget.table, widget.model
    if not model.numbers_fit:  # a large heat map shows its numbers only on hover
        return
    metrics = QFontMetrics(sized_font(bold=grid.strong is not None))
    for column in range(min(model.columnCount(), 60)):
        for row in range(min(model.rowCount(), 40)):
            text = model.texts(row, column)
            room = table.columnWidth(column) - 2 * PADDING
            if is_figure(text) and metrics.horizontalAdvance(text) > room:
                yield f"{text} does not fit its column"
    hidden = table.horizontalHeader().length() - table.viewport().width()
    if hidden > PADDING and not table.horizontalScrollBar().isVisible():
        yield f"the table {table.accessibleName()!r} is cut off, with no scroll bar"
    if not widget.long and table.verticalHeader().length() > table.viewport().height() + 1:
        yield f"the last row of {table.accessibleName()!r} is cut off"


def _chart_faults(widget):
    widget.settle()
    boxes, canvas = [], widget.plot.sceneRect().adjusted(-2, -3, 2, 3)
    with QPainter(picture := QPicture()) as painter:  # noqa: F841 - it must outlive the painter
        for axis in (axis for axis in widget._axes if axis.isVisible()):
            specs = axis.generateDrawSpecs(painter)
            for box, _, text in specs[2] if specs else ():
                ink = box.adjusted(0, box.height() / 8, 0, -box.height() / 8)
                boxes.append((repr(text), axis.mapRectToScene(ink)))
                if is_figure(text) and not canvas.contains(boxes[-1][1]):
                    yield f"the tick {text} is cut off"
    for item in widget.plot.scene().items():
        if isinstance(item, pg.InfLineLabel) and item.isVisible():
            item.updateTransform()
            box = item.textItem.sceneBoundingRect().adjusted(4, 4, -4, -4)
            boxes.append((repr(item.toPlainText()), box))
    yield from _overlaps(boxes)
    if widget.box.height() < 40:
        yield f"the chart {widget.accessibleName()!r} has no room"
