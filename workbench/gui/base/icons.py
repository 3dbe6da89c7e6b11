"""Icons from the Lucide set, in the theme's colours. resources/icons/lucide holds those in use."""

from __future__ import annotations

from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

import resources
from workbench.gui.base import theme

FOLDER = resources.FOLDER / "icons" / "lucide"


def icon_size() -> QSize:
    return QSize(theme.current().px(16), theme.current().px(16))


def icon(name: str, colour: str | None = None) -> QIcon:
    colours = theme.current()
    return _icon(name, colour or colours.muted, colours.line, icon_size().width())


@cache
def _icon(name: str, colour: str, disabled: str, side: int) -> QIcon:
    drawing, result = (FOLDER / f"{name}.svg").read_text(encoding="utf-8"), QIcon()
    for mode, stroke in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        renderer = QSvgRenderer(drawing.replace("currentColor", stroke).encode())
        for density in (1, 2, 3):
            pixmap = QPixmap(side * density, side * density)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
    return result
