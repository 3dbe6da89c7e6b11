"""A chart's title and legend. They stand above the plot, so they never cover a point."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import shortened
from workbench.gui.plots.palette import ramp

MOST_KEYS = 60
_MOST_LINES = 3


@dataclass(frozen=True)
class Key:
    text: str
    colour: QColor
    mark: Literal["filled", "hollow", "line", "dashed", "ramp"] = "filled"
    symbol: str = "s"


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title = ""
        self._keys: Sequence[Key] = ()
        self._font, self._bold = sized_font(0.9), sized_font(bold=True)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_keys(self, title: str, keys: Sequence[Key]) -> None:
        self._title, self._keys = title, list({key.text: key for key in keys}.values())
        self.setAccessibleName(", ".join([title, *(key.text for key in self._keys[:20])]))
        self._fit()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(100, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_into(painter)

    def paint_into(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        for key, text, box in self._arranged():
            if key is not None:
                _draw_mark(painter, key, box)
                box = box.adjusted(_mark_width(key, box.height()), 0, 0, 0)
            painter.setFont(self._bold if key is None and text[0] != "+" else self._font)
            painter.setPen(QColor(theme.current().ink))
            painter.drawText(box, middle, text)

    def _fit(self) -> None:
        self.setFixedHeight(int(max((box.bottom() for _, _, box in self._arranged()), default=0)))

    def _arranged(self) -> list[tuple[Key | None, str, QRectF]]:
        metrics, bold = QFontMetrics(self._font), QFontMetrics(self._bold)
        height, width = bold.height() + 2, max(self.width(), 80)
        placed: list[tuple[Key | None, str, QRectF]] = []
        x, line = 4.0, 0
        if title := shortened(self._title, bold, width - 8):
            placed.append((None, title, QRectF(x, 0, bold.horizontalAdvance(title), height)))
            x += placed[0][2].width() + 16
        for number, key in enumerate(self._keys):
            text = shortened(key.text.replace("\n", " "), metrics, min(width - 60, 260))
            needed = _mark_width(key, height) + metrics.horizontalAdvance(text)
            last_line = line == _MOST_LINES - 1
            if x + needed > width - (44 if last_line else 0):
                if last_line:
                    more = "+…" if len(self._keys) >= MOST_KEYS else f"+{len(self._keys) - number}"
                    return [*placed, (None, more, QRectF(x, line * height, 44, height))]
                x, line = 4.0, line + 1
            placed.append((key, text, QRectF(x, line * height, needed, height)))
            x += needed + 12
        return placed


def _mark_width(key: Key, height: float) -> float:
    return height * {"ramp": 2.6, "line": 1.3, "dashed": 1.3}.get(key.mark, 0.85)


def _draw_mark(painter: QPainter, key: Key, box: QRectF) -> None:
    size, y = box.height() * 0.55, box.center().y()
    end = box.left() + _mark_width(key, box.height()) - 5
    painter.save()
    if key.mark == "ramp":
        gradient = QLinearGradient(box.left(), 0, end, 0)
        for place, colour in enumerate(ramp()):
            gradient.setColorAt(place / (len(ramp()) - 1), colour)
        painter.fillRect(QRectF(box.left(), y - size / 2, end - box.left(), size), gradient)
    elif key.mark in ("line", "dashed"):
        style = Qt.PenStyle.DashLine if key.mark == "dashed" else Qt.PenStyle.SolidLine
        painter.setPen(QPen(key.colour, 2 * theme.current().scale, style))
        painter.drawLine(QPointF(box.left(), y), QPointF(end, y))
    else:
        painter.translate(box.left() + size / 2, y)
        painter.scale(size, size)
        hollow = key.mark == "hollow"
        painter.setPen(QPen(key.colour, 0.14) if hollow else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else key.colour)
        painter.drawPath(pg.graphicsItems.ScatterPlotItem.Symbols[key.symbol])
    painter.restore()
