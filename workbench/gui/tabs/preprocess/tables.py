"""What can be done with a project's tables: rename, remove, type in, and replace their data."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from algorithms.contract.steps import Steps
from algorithms.core.text import Remark
from workbench.files.replacing import replacing_data
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.tabs.preprocess.sheet import SheetDialog
from workbench.render.language import tr
from workbench.session.dataset import Dataset
from workbench.session.rerun import Rerun, names_rows


class TableActions(QObject):
    replaced = Signal(object)
    """The sentences that say what came of new data."""

    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(context)
        self._context, self._window = context, window

    def rename(self) -> None:
        question, now = tr("Name of the table"), self._context.dataset.name
        name, given = QInputDialog.getText(self._window, tr("Rename the table"), question, text=now)
        if given and name.strip() and name.strip() != now:
            self._context.rename_table(name.strip())

    def remove(self) -> None:
        name = self._context.dataset.name
        removed = tr("Removed {name}. Undo brings it back.", name=name)
        self._context.remove_table(partial(self._context.status.emit, removed))

    def edit_cells(self) -> None:
        dialog = SheetDialog(self._window, self._context.dataset)
        dialog.typed.connect(self._retype)
        dialog.open()

    def ask_replacement(self) -> None:
        if path := dialogs.ask_to_open(self._window, tr("Choose the new data")):
            self.replace(str(path))

    def replace(self, path: str) -> None:
        session = self._context.session

        def work() -> Steps[Rerun]:
            return replacing_data(session.project(), path, last_run=session.last_run)

        self._context.replace_data(work, self._tell)

    def _tell(self, rerun: Rerun) -> None:
        weighty = [notice for notice in rerun.notices if not isinstance(notice, Remark)]
        self.replaced.emit([rerun.summary, *weighty])

    def _retype(self, typed: Dataset) -> None:
        """Steps that name rows go if rows have come or gone, and a new column is an input."""
        old = self._context.dataset
        same_rows = typed.source.rows == old.source.rows
        steps = tuple(step for step in old.steps if same_rows or not names_rows(step))
        dataset = typed.changed(number=old.number, steps=steps)
        self._context.set_table(dataset.aimed_at(old.target) if old.target_chosen else dataset)
