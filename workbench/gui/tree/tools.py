"""The row of controls above a tree."""

from __future__ import annotations

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QSpinBox, QToolButton, QWidget

from workbench.gui.base.widgets import icon_tool
from workbench.render.language import tr


class Tools(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.outline = _button(tr("Outline"), tr("List the nodes beside the picture"))
        self.outline.setCheckable(True)
        self.sideways = _button(tr("Sideways"), tr("Grow from left to right"))
        self.sideways.setCheckable(True)
        self.levels = QSpinBox()
        self.levels.setKeyboardTracking(False)
        self.levels.setAccessibleName(tr("Depth"))
        self.levels.setToolTip(tr("Show every node down to this depth"))
        self.levels.setPrefix(tr("Depth") + " ")
        self.unfold = _button(tr("Unfold all"), tr("Show every node"))
        self.search = QLineEdit()
        self.search.setPlaceholderText(tr("Find a node"))
        self.search.setAccessibleName(tr("Find a node"))
        self.search.setToolTip(
            tr("Type a column, a value or a class. Enter goes to the next find.")
        )
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(70)
        self.finds = QLabel()
        self.zoom_out = icon_tool("zoom-out", tr("Zoom out"))
        self.zoom_in = icon_tool("zoom-in", tr("Zoom in"))
        self.fit = _button(tr("Fit"), tr("Fit the unfolded nodes in the view"))

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 4)
        row.setSpacing(4)
        for control in (self.outline, self.sideways, self.levels, self.unfold):
            row.addWidget(control)
        row.addWidget(self.search, 1)
        for last in (self.finds, self.zoom_out, self.zoom_in, self.fit):
            row.addWidget(last)
        self.setMinimumWidth(180)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow place, such as beside another tree, the least needed controls give way."""
        always = (self.sideways, self.levels, self.finds, self.fit)
        room = self.width() - sum(control.sizeHint().width() + 6 for control in always)
        zooms = self.zoom_out, self.zoom_in
        for group in ((self.search,), (self.outline,), (self.unfold,), zooms):
            room -= sum(6 + min(control.sizeHint().width(), 120) for control in group)
            for control in group:
                control.setVisible(room >= 0)


def _button(words: str, tip: str) -> QToolButton:
    button = QToolButton()
    button.setText(words)
    button.setToolTip(tip)
    button.setAccessibleName(words)
    return button
