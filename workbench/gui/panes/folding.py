"""A side pane that folds to a thin strip, to give the picture its room."""

from __future__ import annotations

from typing import Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from workbench.gui.base import theme
from workbench.gui.base.icons import icon
from workbench.gui.base.widgets import icon_tool, row, stack

_LARGEST = 16_777_215


class FoldingPane(QFrame):
    """`side` is the edge that it folds to. While it is folded, `strip` stands in for `body`."""

    toggled = Signal(bool)
    """The user opened or folded it."""

    def __init__(self, side: Literal["left", "right", "bottom"], name: str) -> None:
        super().__init__()
        self._side = side
        self.is_open = True
        self.open_width = theme.current().px(100) + 235
        self.fold = icon_tool(f"panel-{side}-close", name, self.toggle)
        self.head, self.strip = row(gap=2), stack(gap=4)
        self.head.setContentsMargins(8, 6, 6, 2)
        self._hidden_when_folded: list[QWidget] = []
        self._layout = stack(self.head, self.strip, gap=0)
        self._layout.addStretch(0)
        self.setLayout(self._layout)

    def fill(self, heading: QWidget, *tools: QWidget, body: QWidget) -> None:
        self.head.addWidget(heading, 1)
        for control in tools:
            self.head.addWidget(control)
        self.head.addWidget(self.fold, 0, Qt.AlignmentFlag.AlignRight)
        self._layout.insertWidget(1, body, 1)
        self._hidden_when_folded = [body, *tools, *[heading] * (self._side != "bottom")]

    def toggle(self) -> None:
        self.set_open(not self.is_open)
        self.toggled.emit(self.is_open)

    def set_open(self, shown: bool) -> None:
        changed, self.is_open = shown != self.is_open, shown
        for widget in self._hidden_when_folded:
            widget.setHidden(not shown)
        for place in range(self.strip.count()):
            if (item := self.strip.itemAt(place)) and (control := item.widget()):
                control.setHidden(shown)
        self.fold.setIcon(icon(f"panel-{self._side}-{'close' if shown else 'open'}"))
        folded = self.fold.sizeHint()
        if self._side == "bottom":
            self.setMaximumHeight(_LARGEST if shown else folded.height() + 12)
        else:
            self.setMinimumWidth(theme.current().px(130) + 90 if shown else 0)
            self.setMaximumWidth(_LARGEST if shown else folded.width() + 14)
            if changed:
                self.take_width()

    def take_width(self) -> None:
        """In the splitter that it shares with one other pane."""
        if isinstance(splitter := self.parentWidget(), QSplitter):
            own = self.open_width if self.is_open else self.maximumWidth()
            sizes = [own, max(splitter.width() - own - 1, 300)]
            splitter.setSizes(sizes if self._side == "left" else sizes[::-1])
