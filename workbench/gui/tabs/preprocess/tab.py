"""Puts the tab's parts together, and follows the dataset."""

from __future__ import annotations

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from algorithms.contract.methods import Filter
from algorithms.core.text import Text
from workbench.gui.base import theme
from workbench.gui.base.context import Context
from workbench.gui.base.widgets import Banner, framed, icon_tool, stack
from workbench.gui.panes.explain_pane import ExplainPane
from workbench.gui.panes.place import Place
from workbench.gui.panes.player import Player
from workbench.gui.tabs.preprocess.columns import ColumnPanel
from workbench.gui.tabs.preprocess.preview import StepPreview
from workbench.gui.tabs.preprocess.step_editor import StepEditor
from workbench.gui.tabs.preprocess.steps import StepList
from workbench.gui.tabs.preprocess.table_pane import TablePane
from workbench.render.language import tr


class PreprocessTab(QSplitter):
    key = "preprocess"

    def __init__(self, context: Context, page: QWidget | None) -> None:
        super().__init__(page)
        self.context, self.memory = context, context.memory(self.key)
        self._stale = False
        self._told: tuple[Text, ...] = ()

    def building(self) -> Iterator[None]:
        """Make the controls, with pauses in which the window can have a turn."""
        context = self.context
        self.pane, self.preview = TablePane(context), StepPreview(context)
        self.columns, self.steps = ColumnPanel(context), StepList(context)
        yield
        self.editor, self.explain = (
            StepEditor(context, self.preview),
            ExplainPane(self.pane, side="bottom"),
        )
        self.notices = Banner(closable=True, lines=4)
        self._lists = icon_tool("panel-left-open", tr("Show or hide the settings"))
        self._lists.setCheckable(True)
        self._lists.setChecked(not theme.current().stage)
        self._lay_out()
        yield
        self._lists.toggled.connect(self._make_room)
        self.pane.explained.connect(self._make_room)
        self.pane.introduced.connect(self._make_room)
        self.columns.step_wanted.connect(self._add_step)
        self.steps.step_wanted.connect(self._add_step)
        self.steps.opened.connect(self.editor.edit)
        self.editor.toggled.connect(self._show_editor)
        self.pane.view_chosen.connect(self._view_chosen)
        context.data_changed.connect(self._refresh)
        self._show_editor(False)
        self._show_data()
        if (kept := self.memory.extra.pop("place", None)) and kept[0] is context.dataset:
            self.present(*kept[1:])

    @property
    def player(self) -> Player:
        return self.preview.player

    @property
    def busy(self) -> bool:
        return self.preview.wanted is not None

    def present(self, place: Place, step: Filter | None = None, listed: int | None = None) -> None:
        """Show a place among the table's views, or in the preview of a step: a new one, or that
        which is `listed` at this position."""
        if step is None:
            self.editor.finish()
            return place.show(self.pane, None)
        self.editor.add(step) if listed is None else self.editor.edit(listed, step)
        self.preview.wanted = place

    def keep_place(self) -> None:
        """Leave what is in view with the tab's memory, for the tab that is built in its stead."""
        step, listed = self.editor.opened
        if step is None:
            place = Place.of(self.pane, None, self.explain.answer)
        else:
            place = self.preview.wanted or Place.of(self.preview.pane, self.player)
        if not self._stale:
            self.memory.extra["place"] = self.context.dataset, place, step, listed

    def show_settings(self, shown: bool) -> None:
        self._lists.setChecked(shown)

    def showEvent(self, event: object) -> None:
        if self._stale:
            self._refresh()

    def _lay_out(self) -> None:
        px = theme.current().px
        # From the outside in: a widget that gets a new parent has all its parts styled again.
        self.addWidget(self.columns)
        self.addWidget(framed(centre := stack(gap=0)))
        self.addWidget(right := QSplitter(Qt.Orientation.Vertical))
        centre.addWidget(self.pane, 1)
        centre.addWidget(self.preview, 1)
        centre.addWidget(self.notices)
        right.addWidget(self.steps)
        right.addWidget(framed(lower := stack(gap=0)))
        lower.addWidget(self.editor)
        lower.addWidget(self.explain)
        right.setStretchFactor(1, 1)
        right.setSizes([px(160), 500])
        for place in range(self.count()):
            self.setStretchFactor(place, place == 1)
        for splitter in (self, right):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(1)
        self.setSizes([px(215) + 65, 600, px(130) + 170])

        if theme.current().stage:
            self.pane.add_tool(self._lists)

    def _make_room(self, *_: object) -> None:
        """On a stage the lists stand aside, and the explanation waits for a click."""
        lists, editing = self._lists.isChecked(), not self.editor.isHidden()
        self.columns.setHidden(not lists)
        self.steps.setHidden(not lists)
        right = self.steps.parentWidget()
        assert right is not None
        right.setHidden(not (lists or editing or self.explain.answer))

    def _refresh(self) -> None:
        """Nothing is worked out for a hidden tab, as while painting beside another."""
        self._stale = not self.isVisible()
        if not self._stale:
            self._show_data()

    def _show_data(self) -> None:
        self.columns.refresh()
        self.editor.refresh()
        self.steps.refresh()
        self.pane.refresh(self.memory.view)
        notices = self.context.session.prepared.notices
        if notices != self._told:
            self._told = notices
            self.notices.tell_all(notices[::-1])

    def _add_step(self, step: Filter) -> None:
        self.steps.list.setCurrentRow(-1)
        self.editor.add(step)

    def _show_editor(self, editing: bool) -> None:
        for widget in (self.pane, self.explain):
            widget.setHidden(editing)
        for other in (self.preview, self.editor):
            other.setHidden(not editing)
        if not editing:
            self.steps.list.setCurrentRow(-1)
        self._make_room()

    def _view_chosen(self, key: str) -> None:
        self.memory.view = key
        self.editor.finish()
