"""Asks for the names of a run's clusters or factors, with its pictures still in view."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from algorithms.core.table import Column
from algorithms.core.text import Text
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import button, label, row, stack
from workbench.gui.tabs.preprocess.step_parts import LabelNames
from workbench.render.language import say, tr
from workbench.session.dataset import Dataset
from workbench.session.naming import nameable, with_names
from workbench.session.runs import Run


class NamingDialog(QDialog):
    def __init__(self, context: Context, run: Run, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._run = context, run
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.names = LabelNames()
        self.names.setHorizontalHeaderLabels([say(run.title), tr("New name")])
        self.hint = label(tr("The results are added to the table under these names."))
        self.apply = button(tr("Apply"), self._apply, primary=True)
        self.apply.setDefault(True)
        ending = row(None, button(tr("Cancel"), self.reject), self.apply)
        self.setLayout(stack(self.hint, self.names, ending, margin=12, gap=8))
        self._lane = Lane(self)
        self._lane.start(partial(nameable, run), self._fill, self._refuse)

    def _fill(self, results: tuple[str, ...]) -> None:
        listed = Column("", np.empty(0), "nominal", results)
        self.names.show_labels(listed, self._run.names)
        self.names.setFocus()

    def _refuse(self, message: Text) -> None:
        self.hint.setText(say(message))

    def _apply(self) -> None:
        self.apply.setFocus()  # which commits the name being typed
        work = partial(with_names, self._context.session.prepared, self._run, self.names.names())
        self._lane.start(work, self._add, self._refuse)

    def _add(self, named: Dataset) -> None:
        self._context.set_steps(
            named.steps, partial(_added, self._context, self._run, self.names.names())
        )
        self.accept()


def _added(context: Context, run: Run, names: dict[str, str]) -> None:
    context.session.name_results(run, names)
    context.runs_changed.emit()
    context.status.emit(tr("The named results are now in the table."))
