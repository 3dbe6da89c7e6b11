"""Copies and saves what a report view shows: as an image, as vectors or as text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import (
    QBuffer,
    QCoreApplication,
    QEvent,
    QMarginsF,
    QMimeData,
    QPoint,
    QRect,
    QRectF,
    QSize,
    QSizeF,
    Qt,
)
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QLabel, QWidget

from algorithms.report.blocks import Block, Grid, Offer, Verbatim, flattened
from algorithms.report.hierarchy import Hierarchy
from workbench.files.atomic import replacing
from workbench.gui.base import theme
from workbench.gui.base.style import fixed_font
from workbench.gui.base.widgets import NoticeLabel
from workbench.gui.blocks.formula import FormulaWidget
from workbench.gui.blocks.grid import GridWidget
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.blocks.tree import TreeBlock
from workbench.gui.plots.chart import ChartWidget
from workbench.render.hierarchy_text import as_dot
from workbench.render.text import as_text

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_PIXELS, _LONGEST_SIDE, _MOST_LINES = 60e6, 30_000, 400

Paint = Callable[[QPainter], None]


class Picture:
    """Something of a known size that can paint itself on any device."""

    def __init__(self, size: QSize, paint: Paint, dots_per_inch: int) -> None:
        self.size, self._paint, self._dpi = size.expandedTo(QSize(1, 1)), paint, dots_per_inch

    def image(self, scale: float = 2.0) -> QImage:
        width, height = self.size.width(), self.size.height()
        scale = min(
            scale, (_MOST_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height)
        )
        image = QImage(self.size * scale, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self._draw(painter)
        return image

    def encoded(self, suffix: str) -> bytes:
        if suffix == ".png":
            return png_of(self.image())
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device: QSvgGenerator | QPdfWriter
        if suffix == ".svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            device.setOutputDevice(buffer)
            device.setSize(self.size)
            device.setViewBox(QRect(QPoint(), self.size))
            device.setTitle("Namu")
        else:
            device = QPdfWriter(buffer)
            points = QSizeF(self.size) * 72 / self._dpi
            exact = QPageSize.SizeMatchPolicy.ExactMatch
            device.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", exact))
            device.setPageMargins(QMarginsF())
        device.setResolution(self._dpi)  # any other, and pyqtgraph's axes are silently wrong
        with QPainter(device) as painter:
            self._draw(painter)
        return bytes(buffer.data().data())

    def _draw(self, painter: QPainter) -> None:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing
        )
        painter.fillRect(QRect(QPoint(), self.size), QColor(theme.current().paper))
        self._paint(painter)


def side_by_side(parts: Sequence[Picture]) -> Picture:
    def paint(painter: QPainter) -> None:
        for part in parts:
            part._paint(painter)
            painter.translate(part.size.width(), 0)

    size = QSize(sum(p.size.width() for p in parts), max(p.size.height() for p in parts))
    return Picture(size, paint, parts[0]._dpi)


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def picture_of(view: ReportView, *, whole: bool = True) -> Picture:
    """With `whole`, a lone tree or a long text takes the size that it needs."""
    dpi = view.logicalDpiX()
    if whole and len(view.trees) == 1 and not view.charts:
        tree = view.trees[0]
        size = tree.picture_size()
        return Picture(size, lambda p: tree.paint_picture(p, QRectF(QPoint(), size)), dpi)
    size = view.page.size()
    for block, widget in view.widgets[-1:] if whole else ():
        if isinstance(block, Verbatim):
            needed = widget.fontMetrics().size(0, _first_lines(block.text))
            size = size.expandedTo(needed + QSize(widget.x() + 16, widget.y() + 16))
    return Picture(size, partial(_paint_blocks, view.widgets), dpi)


def _first_lines(text: str) -> str:
    lines = text.splitlines()
    return "\n".join([*lines[:_MOST_LINES], "…"] if len(lines) > _MOST_LINES else lines)


def _paint_blocks(widgets: Sequence[tuple[Block, QWidget]], painter: QPainter) -> None:
    for block, widget in widgets:
        painter.save()
        painter.translate(widget.pos())
        painter.setPen(QColor(theme.current().ink))
        if isinstance(widget, ChartWidget):
            _paint_chart(widget, painter)
        elif isinstance(widget, GridWidget | FormulaWidget):
            widget.paint_into(painter)
        elif isinstance(widget, TreeBlock):
            widget.paint_picture(painter, QRectF(widget.rect()))
        elif isinstance(block, Verbatim):
            if widget is not widgets[-1][1]:
                painter.setClipRect(widget.rect())
            painter.setFont(fixed_font())
            painter.drawText(widget.rect(), Qt.TextFlag.TextDontClip, _first_lines(block.text))
        elif not isinstance(block, Offer):
            words = widget if isinstance(widget, QLabel) else widget.findChildren(NoticeLabel)[0]
            painter.setFont(words.font())
            painter.drawText(widget.rect(), Qt.TextFlag.TextWordWrap, words.text())
        painter.restore()


def _paint_chart(chart: ChartWidget, painter: QPainter) -> None:
    """Pens are measured in the device's pixels, so a sharper picture would have thinner lines."""
    items = chart.plot.scene().items()
    curves = [
        item for item in items if isinstance(item, pg.PlotCurveItem) and item.opts["antialias"]
    ]
    pens = [(curve, curve.opts["pen"]) for curve in curves]
    pens += [(item, item.pen) for item in items if isinstance(item, pg.InfiniteLine)]
    for item, pen in pens:
        wider = pg.mkPen(pen)
        wider.setWidthF(wider.widthF() * painter.transform().m11())
        item.setPen(wider)
    chart.paint_into(painter)
    for item, pen in pens:
        item.setPen(pen)


def copy_view(view: ReportView) -> None:
    """A picture for slides, and tables as cells. Tables that stand alone go without a picture,
    which a spreadsheet would paste in their place."""
    data, drawn = QMimeData(), bool(view.charts or view.trees)
    tables = any(isinstance(block, Grid) for block in flattened(view.report))
    if drawn or not tables:
        data.setImageData(picture_of(view).image())
    if tables or not drawn:
        data.setText(as_text(view.report, trees=False, tabs=True))
    QGuiApplication.clipboard().setMimeData(data)


def suffixes_for(view: ReportView) -> tuple[str, ...]:
    return (*PICTURE_SUFFIXES, ".txt", *([".dot"] if view.trees else []))


def exporting(view: ReportView, path: Path) -> Callable[[], None]:
    """Paint now, as only this thread may. The function returned writes the file from any."""
    suffix, report = path.suffix.lower(), view.report
    image = picture_of(view).image() if suffix == ".png" else None
    picture = picture_of(view).encoded(suffix) if suffix in (".svg", ".pdf") else None

    def write() -> None:
        trees = [block for block in flattened(report) if isinstance(block, Hierarchy)]
        with replacing(path) as temporary:
            if image is not None:
                temporary.write_bytes(png_of(image))
            elif picture is not None:
                temporary.write_bytes(picture)
            else:
                text = "\n".join(map(as_dot, trees)) if suffix == ".dot" else as_text(report)
                temporary.write_text(text + "\n", encoding="utf-8")

    return write


def laid_out(report: Sequence[Block], width: int, height: int, margin: int = 10) -> ReportView:
    """A view that is never on the screen, at least this large and as tall as it needs."""
    view = ReportView(margin=margin, tree_tools=False)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.resize(width, height)
    view.show()
    show_settled(view, report)
    return view


def show_settled(view: ReportView, report: Sequence[Block]) -> None:
    """Show a report and finish its layout at once, without waiting for the event loop."""
    view.show_report([block for block in report if not isinstance(block, Offer)], at_once=True)
    for _ in range(4):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    for chart in view.charts:
        chart.settle()
