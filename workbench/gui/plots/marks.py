"""Words and arrows, which keep their size on the screen while the chart is zoomed."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from algorithms.core.record import Floats
from algorithms.report.chart import Arrows, Labels
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.render.language import say

_MOST_MARKS = 400


class _ScreenItem(pg.GraphicsObject):  # type: ignore[misc]
    """Paints in the scene's pixels, over whatever part of the chart is in view."""

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        back, invertible = self.sceneTransform().inverted()
        if invertible and (view := self.getViewBox()) is not None:
            painter.setTransform(back, True)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, view.sceneBoundingRect())

    def draw(self, painter: QPainter, frame: QRectF) -> None:
        raise NotImplementedError


class LabelsItem(_ScreenItem):
    def __init__(self, layer: Labels, x: Floats, y: Floats) -> None:
        super().__init__()
        self._layer, self._x, self._y = layer, x, y
        self._font = sized_font(0.9)

    def draw(self, painter: QPainter, frame: QRectF) -> None:
        colours, layer, view = theme.current(), self._layer, self.boundingRect().normalized()
        metrics = QFontMetricsF(self._font)
        painter.setFont(self._font)
        seen = (self._x >= view.left()) & (self._x <= view.right())
        seen &= (self._y >= view.top()) & (self._y <= view.bottom())
        taken: list[QRectF] = []
        for place in np.flatnonzero(seen)[:_MOST_MARKS].tolist():
            text = say(layer.texts[place])[:120]
            box = metrics.boundingRect(QRectF(), Qt.AlignmentFlag.AlignCenter, text)
            box = box.adjusted(-6, -3, 6, 3) if layer.boxed else box.adjusted(-2, 0, 2, 0)
            box.moveCenter(self.mapToScene(QPointF(self._x[place], self._y[place])))
            if layer.beside:
                box.translate(0, -box.height() / 2 - colours.px(4))
            box.moveLeft(max(min(box.left(), frame.right() - box.width()), frame.left()))
            box.moveTop(max(min(box.top(), frame.bottom() - box.height()), frame.top()))
            nudges = [0.0] if layer.boxed else [0.0, -box.height(), box.height()]
            nudges = [0.0, box.height() + colours.px(8)] if layer.beside else nudges
            tries = (box.translated(0, nudge) for nudge in nudges)
            free = next((t for t in tries if not any(map(t.intersects, taken))), None)
            if not text or free is None:
                continue
            box = free
            taken.append(box)
            colour = colours.colour(None if layer.groups is None else int(layer.groups[place]))
            ground = QColor(colours.paper)
            ground.setAlphaF(1.0 if layer.boxed else 0.7)
            painter.setBrush(ground)
            painter.setPen(QPen(colour, 1.6) if layer.boxed else QPen(Qt.PenStyle.NoPen))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(colours.ink) if layer.boxed else colour)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


class ArrowsItem(_ScreenItem):
    def __init__(self, layer: Arrows, ends: Floats) -> None:
        super().__init__()
        self._layer, self._ends = layer, ends

    def draw(self, painter: QPainter, frame: QRectF) -> None:
        colours, layer = theme.current(), self._layer
        colour = colours.colour(layer.group)
        painter.setBrush(colour)
        for place in np.flatnonzero(np.isfinite(self._ends).all(axis=1))[:_MOST_MARKS]:
            x0, y0, x1, y1 = self._ends[place]
            tail, tip = self.mapToScene(QPointF(x0, y0)), self.mapToScene(QPointF(x1, y1))
            length = math.hypot(tip.x() - tail.x(), tip.y() - tail.y())
            if not 0 < length < 1e6:
                continue
            width = (1.5 if layer.widths is None else float(layer.widths[place])) * colours.scale
            along = (tip - tail) * ((7 * colours.scale + width) / length)
            across = QPointF(-along.y(), along.x()) * 0.42
            painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
            if length > 7:
                painter.drawLine(tail, tip - along * 0.9)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawPolygon(QPolygonF([tip, tip - along + across, tip - along - across]))
