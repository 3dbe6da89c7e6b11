"""The pane at the bottom that lists the selected rows."""

from __future__ import annotations

import numpy as np
from PySide6.QtWidgets import QWidget

from algorithms.core.record import Ints
from algorithms.filters.edits.steps import KeepRows
from workbench.gui.base import theme
from workbench.gui.base.context import Context
from workbench.gui.base.widgets import row, stack, tool
from workbench.gui.panes.rows import RowsView
from workbench.render.language import tr

_TALLEST = 16_777_215


class SelectedRows(QWidget):
    """It opens when rows are selected, unless the user has folded it or it is on a stage."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.view = RowsView()
        self._folded = theme.current().stage
        self.heading = tool("", self.toggle, tr("Show or hide the selected rows"))
        self.only = tool(tr("Select only the marked row"), self._narrow)
        self.keep = tool(tr("Keep these rows"), lambda: self._filter(keep=True))
        self.drop = tool(tr("Drop these rows"), lambda: self._filter(keep=False))
        self.clear = tool(tr("Clear selection"), lambda: context.select(None))
        head = row(self.heading, None, self.only, self.keep, self.drop, self.clear, margin=1, gap=2)
        self.setLayout(stack(head, self.view, gap=0))
        self.view.setMinimumHeight(theme.current().px(70))
        self.view.chosen.connect(self._marked)
        self.view.activated.connect(self._narrow)
        context.selection_changed.connect(self.refresh)
        context.data_changed.connect(self.refresh)
        self.refresh()

    def toggle(self) -> None:
        self._folded = not self._folded
        self.refresh()

    def refresh(self) -> None:
        table = self.context.table
        places = np.flatnonzero(self.context.selection.mask(table.ids))
        shown = bool(len(places)) and not self._folded
        count = tr("Selected: {count:row|rows}", count=len(places))
        self.heading.setText(f"{'˅' if shown else '›'} {count}")
        self.only.hide()
        self.view.setVisible(shown)
        if shown:
            self.view.show_rows(table, places)
        self.setMaximumHeight(_TALLEST if shown else self.heading.sizeHint().height() + 2)
        self.setVisible(bool(len(places)))

    def _marked(self, ids: Ints) -> None:
        self.only.setVisible(len(ids) == 1 and len(self.context.selection) > 1)

    def _narrow(self, *_: object) -> None:
        self.context.select(self.view.rows.table.ids[self.view.picked_places()])

    def _filter(self, *, keep: bool) -> None:
        selection = self.context.selection
        step = KeepRows(ids=selection.ids, keep=keep, training_only=selection.by_outcome)
        self.context.add_step(step, lambda: self.context.select(None))
