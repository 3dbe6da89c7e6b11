"""A report's pages, one under another, as they will be printed."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea

from workbench.gui.base import theme
from workbench.gui.export.pages import PAGE_HEIGHT, PAGE_WIDTH, Pages, paint_page
from workbench.render.language import tr
from workbench.render.paper import Figure

_GAP = 14
_PITCH = PAGE_HEIGHT + _GAP


class Preview(QAbstractScrollArea):
    """Its scroll bar counts in the pages' own pixels, so the place holds when it is resized."""

    def __init__(self) -> None:
        super().__init__()
        self.pages = Pages()
        self._images: dict[Figure, QImage] = {}
        self.setAccessibleName(tr("Preview"))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(30)

    def show_pages(self, pages: Pages) -> None:
        self.pages = pages
        self._fit()
        self.viewport().update()

    def show_item(self, place: int) -> None:
        """Scroll to an item, counting the title as 0, unless its start is well in view."""
        if 0 <= place < len(self.pages.starts):
            (page, down), bar = self.pages.starts[place], self.verticalScrollBar()
            top = int(page * _PITCH + down)
            if not bar.value() <= top <= bar.value() + bar.pageStep() / 2:
                bar.setValue(top - 2 * _GAP)

    def resizeEvent(self, event: object) -> None:
        self._images = {}
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, bar = self._scale(), self.verticalScrollBar()
        first, last = bar.value() // _PITCH, (bar.value() + bar.pageStep()) // _PITCH
        seen = self.pages.marks[first : last + 1]
        figures = {mark.figure for marks in seen for mark in marks}
        self._images = {key: image for key, image in self._images.items() if key in figures}
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(theme.current().line))
            painter.translate((self.viewport().width() - PAGE_WIDTH * scale) / 2, 0)
            painter.scale(scale, scale)
            painter.translate(0, _GAP + first * _PITCH - bar.value())
            for marks in seen:
                painter.fillRect(QRectF(0, 0, PAGE_WIDTH, PAGE_HEIGHT), Qt.GlobalColor.white)
                paint_page(painter, marks, self._image_of)
                painter.translate(0, _PITCH)

    def _image_of(self, figure: Figure) -> QImage:
        """Shrunk once and smoothly; the painter's own shrinking would lose thin lines."""
        if figure not in self._images:
            width = round(figure.width * self._scale() * self.devicePixelRatio())
            smooth = Qt.TransformationMode.SmoothTransformation
            self._images[figure] = QImage.fromData(figure.png).scaledToWidth(width, smooth)
        return self._images[figure]

    def _scale(self) -> float:
        return min(max(self.viewport().width(), 100) / (PAGE_WIDTH + 2 * _GAP), 1.5)

    def _fit(self) -> None:
        bar, seen = self.verticalScrollBar(), int(self.viewport().height() / self._scale())
        bar.setPageStep(seen)
        bar.setRange(0, max(len(self.pages.marks) * _PITCH + _GAP - seen, 0))
