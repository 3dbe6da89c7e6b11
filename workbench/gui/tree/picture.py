"""All the unfolded nodes of a drawing with title and legend, for files and the clipboard."""

from __future__ import annotations

import math

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from workbench.gui.base import theme
from workbench.gui.tree.drawing import Drawing, Font
from workbench.gui.tree.painting import (
    Highlights,
    legend_entries,
    paint_in_full,
    paint_legend,
    paint_sketch,
)
from workbench.render.language import say, tr

IN_FULL_AT_MOST = 1_500
_LONGEST_SIDE = 14_000
_MOST_PIXELS = 16e6
_SKETCH_SIZE = (1600.0, 900.0)
_HEAD = 34.0
_LEGEND_ROWS = 6


def natural_size(drawing: Drawing) -> QSize:
    width, height = _page(drawing)
    scale = min(1.0, _LONGEST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / width / height))
    return QSize(math.ceil(width * scale), math.ceil(height * scale))


def paint(painter: QPainter, drawing: Drawing, marks: Highlights, area: QRectF) -> None:
    look, title = theme.current(), say(drawing.tree.title)
    width, height = _page(drawing)
    scale = min(area.width() / width, area.height() / height)
    painter.save()
    painter.fillRect(area, QColor(look.paper))
    painter.translate(area.center())
    painter.scale(scale, scale)
    painter.translate(-width / 2, -height / 2)

    body = QRectF(0, _HEAD, *_body(drawing))
    lit, (tree_width, tree_height) = Highlights(path=marks.path), drawing.layout.size
    if len(drawing.layout.nodes) <= IN_FULL_AT_MOST:
        centred = QTransform.fromTranslate((width - tree_width) / 2, _HEAD)
        paint_in_full(painter, drawing, lit, centred, body)
    else:
        squeezed = QTransform(width / tree_width, 0, 0, body.height() / tree_height, 0, _HEAD)
        paint_sketch(painter, drawing, lit, squeezed, body)
        title = tr("{title} (too many nodes to label; fold some to see words)", title=title)

    face = Font(15, True)
    painter.setFont(face.font)
    painter.setPen(QColor(look.ink))
    heading = "".join(face.wrap(title, width - 20, 1))
    painter.drawText(QRectF(10, 0, width - 20, _HEAD), Qt.AlignmentFlag.AlignVCenter, heading)
    painter.translate(10, body.bottom() + 4)
    paint_legend(painter, drawing, legend_entries(drawing, width - 20, _LEGEND_ROWS))
    painter.restore()


def _body(drawing: Drawing) -> tuple[float, float]:
    if len(drawing.layout.nodes) > IN_FULL_AT_MOST:
        return _SKETCH_SIZE
    return max(drawing.layout.size[0], 420.0), drawing.layout.size[1]


def _page(drawing: Drawing) -> tuple[float, float]:
    width, height = _body(drawing)
    entries = legend_entries(drawing, width - 20, _LEGEND_ROWS)
    return width, _HEAD + height + (entries[-1][0].bottom() + 12 if entries else 0)
