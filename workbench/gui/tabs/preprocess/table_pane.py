"""The views of the table, with its editable cells as one more."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QVBoxLayout

from algorithms.contract.views import View
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.explore.views import table_views
from algorithms.filters.edits.steps import EditCell
from algorithms.report.blocks import Report
from workbench.files.export.writing import writing
from workbench.files.options import WRITE_SUFFIXES
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.export.pinning import add_pin
from workbench.gui.panes.rows import RowsView
from workbench.gui.panes.view_pane import ViewPane
from workbench.render.language import tr
from workbench.render.text import tab_separated
from workbench.session.report import ROWS, Pin

_COPIED_CELLS = 200_000


def _about_cells() -> Report:
    return (
        Text("Double-click a cell to change it. Nothing or ? makes it missing."),
        Text("A click on a heading sorts the view. Rows keep their numbers from the file."),
        Text("Select rows to keep or drop them."),
    )


_DATA = View("data", Text("Data"), tuple, explain=_about_cells)


class TablePane(ViewPane):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.cells = RowsView(editable=True)
        self._table: Table | None = None
        self._cursor: tuple[int, int] | None = None
        self._writing = Lane(self)
        layout = self.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.addWidget(self.cells, 1)
        self.cells.hide()
        self.shown.connect(self._show_cells)
        self.cells.chosen.connect(self._select)
        self.cells.rows.cell_edited.connect(self._edit)
        self.cells.rows.modelReset.connect(self._restore_cursor)
        context.selection_changed.connect(self._light)

    def refresh(self, key: str | None) -> None:
        table = self.context.table
        if table is not self._table:
            self._table = table
            self.show_views((_DATA, *table_views(table)), key or "distributions", keep_options=True)

    def copy(self) -> None:
        if self.key != _DATA.key:
            return super().copy()
        table = self.cells.rows.table
        places = self.cells.rows.places[: max(_COPIED_CELLS // max(len(table.columns), 1), 1)]

        def done(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            copied = tr("Copied {count} of {rows:row|rows}.", count=len(places), rows=table.rows)
            self.context.status.emit(copied)

        self._writing.start(partial(_as_text, table, places), done)

    def pin(self) -> None:
        if self.key != _DATA.key:
            return super().pin()
        header, options = self.cells.horizontalHeader(), {}
        if header.isSortIndicatorShown():
            name = self.cells.rows.table.names[header.sortIndicatorSection()]
            options = {"sort": name, "descending": bool(header.sortIndicatorOrder().value)}
        ids = self.context.selection.ids if len(self.context.selection) else None
        add_pin(
            self.context,
            Pin(view=ROWS, dataset=self.context.dataset, options=options, selected=ids),
        )

    def export(self) -> None:
        if self.key != _DATA.key:
            return super().export()
        stem = f"{self.context.dataset.name.rsplit('.', 1)[0]}-prepared"
        if path := dialogs.ask_to_save(self, tr("Export"), stem, WRITE_SUFFIXES):
            exports().write(path, partial(writing, self.context.table, path))

    def _show_cells(self) -> None:
        wanted = self.key == _DATA.key
        self.report.setHidden(wanted)
        self.cells.setHidden(not wanted)
        if wanted and self.cells.rows.table is not self.context.table:
            self.cells.show_rows(self.context.table)
            self._light()

    def _select(self, ids: Ints) -> None:
        self.context.select(ids)

    def _light(self) -> None:
        if self.key == _DATA.key:
            self.cells.light(self.context.selection)

    def _edit(self, row: int, column: str, text: str) -> None:
        self._cursor = row, self.cells.rows.table.names.index(column)
        self.context.add_step(EditCell(row=row, column=column, value=text))

    def _restore_cursor(self) -> None:
        """Showing the edited table resets the view, which would lose the user's place."""
        if self._cursor is None:
            return
        (row, column), self._cursor = self._cursor, None
        model, selection = self.cells.rows, self.cells.selectionModel()
        for place in np.flatnonzero(model.table.ids[model.places] == row)[:1].tolist():
            selection.setCurrentIndex(model.index(place, column), selection.SelectionFlag.NoUpdate)


def _as_text(table: Table, places: Ints) -> str:
    cells = [[column.show(column.values[place]) for column in table.columns] for place in places]
    return tab_separated([list(table.names), *cells])
