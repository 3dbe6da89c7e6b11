"""The names of a pane's views on one line: the groups, then the views of the group in view."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from algorithms.contract.views import MODEL, View
from workbench.gui.base.widgets import combo, empty, framed, row, tool
from workbench.render.language import say, tr


class ViewStrip(QWidget):
    """Views that do not fit as buttons go into a drop-down list. A `compact` strip has only that
    list, with every view in it."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self.group_buttons: dict[str, QToolButton] = {}
        self.groups: dict[str, list[View]] = {}
        self.compact = False
        self._group = ""
        self._last_in: dict[str, str] = {}
        self._segments, self._names = row(margin=1, gap=0), row(gap=1)
        self._segment_box = framed(self._segments, "segments")
        self.list = combo(tr("View"), letters=12)
        self.list.activated.connect(self._pick_listed)
        self.setLayout(row(self._segment_box, self._names, self.list, None, gap=8))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.list.sizeHint().height() + 2)

    def show_views(self, views: Sequence[View]) -> None:
        empty(self._segments)
        empty(self._names)
        self.buttons, self.group_buttons, self.groups = {}, {}, {}
        for view in views:
            self.groups.setdefault(say(view.group or MODEL), []).append(view)
            choice = tool(say(view.title), partial(self.picked.emit, view.key))
            choice.setCheckable(True)
            self.buttons[view.key] = choice
            self._names.addWidget(choice)
        for name in self.groups:
            choice = self.group_buttons[name] = tool(name, partial(self._pick_group, name))
            choice.setCheckable(True)
            self._segments.addWidget(choice)
        self._group = next(iter(self.groups), "")
        self.mark(None)

    def mark(self, key: str | None) -> None:
        """Show which view is on the screen; None for something else, such as a replay's step."""
        for name, views in self.groups.items():
            if key is not None and any(view.key == key for view in views):
                self._group, self._last_in[name] = name, key
        for each, choice in self.buttons.items():
            choice.setChecked(each == key)
        for name, choice in self.group_buttons.items():
            choice.setChecked(name == self._group)
        self.list.clear()
        for view in self._offered():
            self.list.addItem(say(view.title), view.key)
        self.list.setPlaceholderText(tr("View"))
        self.list.setCurrentIndex(self.list.findData(key))
        self._arrange()

    def needed_width(self) -> int:
        """For the group in view, as buttons."""
        names = [self.buttons[view.key].sizeHint().width() + 1 for view in self._offered()]
        groups = [choice.sizeHint().width() for choice in self.group_buttons.values()]
        return sum(names) + (sum(groups) + 12 if len(groups) > 1 else 0)

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def _offered(self) -> list[View]:
        names = list(self.groups) if self.compact else [self._group]
        return [view for name in names for view in self.groups.get(name, ())]

    def _arrange(self) -> None:
        grouped, keys = len(self.groups) > 1, [view.key for view in self._offered()]
        listed = self.compact or self.needed_width() > self.width()
        named_by_group = grouped and len(keys) == 1
        self._segment_box.setVisible(grouped and not self.compact)
        self.list.setVisible(listed and bool(keys) and not named_by_group)
        for key, choice in self.buttons.items():
            choice.setVisible(key in keys and not listed and not named_by_group)

    def _pick_group(self, name: str) -> None:
        quick = [view.key for view in self.groups[name] if not view.on_demand]
        last = self._last_in.get(name, "")
        self.picked.emit(last if last in quick else (quick or [self.groups[name][0].key])[0])

    def _pick_listed(self, place: int) -> None:
        self.picked.emit(self.list.itemData(place))
