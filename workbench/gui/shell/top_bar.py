"""Beside the tabs: Open, Samples, Save and Undo on the left; the table and target on the right."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTabWidget, QToolButton, QWidget

from workbench.gui.base import theme
from workbench.gui.base.icons import icon
from workbench.gui.base.widgets import combo, framed, icon_tool, label, row, rule, tip
from workbench.render.language import tr

if TYPE_CHECKING:
    from workbench.gui.base.context import Context

_ICONS = {"open": "folder-open", "save": "save", "undo": "undo-2", "redo": "redo-2"}


class TopBar(QObject):
    """It is made again for each dataset, language and theme."""

    def __init__(
        self,
        tabs: QTabWidget,
        actions: Mapping[str, QAction],
        samples: QMenu,
        tables: QMenu,
        context: Context | None,
    ) -> None:
        super().__init__(tabs)
        self._tabs, self._context = tabs, context
        self._target_names: list[str] = []
        buttons = [_button_for(actions[key], picture) for key, picture in _ICONS.items()]
        opener = icon_tool("library-big", tr("Samples"))
        opener.setMenu(samples)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        left = row(buttons[0], opener, *buttons[1:], rule(), gap=3)
        left.setContentsMargins(8, 3, 6, 3)
        self._place(framed(left), Qt.Corner.TopLeftCorner)
        letters = 14 if theme.current().scale == 1 else 8  # at a projector the tabs need the room
        self.target = combo(tr("Target"), letters=letters)
        self.target.currentIndexChanged.connect(self._choose_target)
        self.table = combo(tr("Table"), letters=letters)
        self.table.currentIndexChanged.connect(self._choose_table)
        more = icon_tool("table", tr("Tables"))
        more.setMenu(tables)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        right = row(more, self.table, label(tr("Target"), "muted", wrap=False), self.target)
        right.setContentsMargins(6, 2, 8, 4)
        self._place(framed(right), Qt.Corner.TopRightCorner, shown=context is not None)

    def refresh(self) -> None:
        if self._context is None:
            return
        table = self._context.table
        session = self._context.session
        with QSignalBlocker(self.table):
            self.table.clear()
            for each in session.tables:
                self.table.addItem(each.name, each.number)
            self.table.setCurrentIndex(self.table.findData(session.dataset.number))
        self.table.setToolTip(tip(session.dataset.name))
        with QSignalBlocker(self.target):
            if self.target.count() == 0 or list(table.names) != self._target_names:
                self.target.clear()
                self.target.addItems([tr("None"), *table.names])
                self._target_names = list(table.names)
            self.target.setCurrentIndex(1 + table.names.index(table.target) if table.target else 0)

    def _place(self, widget: QWidget, corner: Qt.Corner, *, shown: bool = True) -> None:
        if (old := self._tabs.cornerWidget(corner)) is not None:
            old.deleteLater()
        self._tabs.setCornerWidget(widget, corner)
        widget.setEnabled(shown)
        widget.setVisible(shown)

    def _choose_table(self, index: int) -> None:
        assert self._context is not None
        self._context.show_table(self.table.itemData(index))

    def _choose_target(self, index: int) -> None:
        assert self._context is not None
        self._context.set_target(self._target_names[index - 1] if index else None)


def _button_for(action: QAction, picture: str) -> QToolButton:
    action.setIcon(icon(picture))
    action.setIconVisibleInMenu(False)
    keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
    action.setToolTip(f"{action.iconText()} ({keys})")
    result = icon_tool(picture, action.text())
    result.setDefaultAction(action)
    return result
