"""What can be done with a finished run, whatever its method."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from algorithms.contract.methods import Filter
from algorithms.contract.steps import Steps
from algorithms.core.text import Problem, Text
from algorithms.weka.writing import write_line
from workbench.files.export.writing import writing
from workbench.files.opening import reading_like
from workbench.files.options import WRITE_SUFFIXES
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.tabs.naming import NamingDialog
from workbench.render.language import tr
from workbench.session.command import command_for
from workbench.session.dataset import Prepared
from workbench.session.naming import results_step
from workbench.session.outputs import applying, run_output, with_answers_as_target
from workbench.session.runs import Run


class RunActions(QObject):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self.context, self._parent = context, parent
        self.lane = Lane(self)

    def copy_command(self, run: Run) -> None:
        session = self.context.session
        try:
            command = command_for(run, None if session.unsaved else session.path)
        except Problem as problem:
            return self.context.problem.emit(problem.text)
        QGuiApplication.clipboard().setText(command)
        self.context.status.emit(tr("Copied: {command}", command=command))

    def copy_weka_line(self, run: Run) -> None:
        table = run.fitted.table
        numeric = table.target is not None and not table.y.labelled
        try:
            line = write_line(run.algorithm, numeric_target=numeric)
        except Problem as problem:
            return self.context.problem.emit(problem.text)
        QGuiApplication.clipboard().setText(line.text)
        self.context.status.emit(tr("Copied: {command}", command=line.text))
        if notice := line.notice():
            self.context.problem.emit(notice)

    def export_rows(self, run: Run) -> None:
        if path := self._ask_where(run):
            exports().write(path, partial(_exporting, run, path))

    def apply_to_file(self, run: Run) -> None:
        source = dialogs.ask_to_open(self._parent, tr("Choose the new rows"))
        if source and (path := self._ask_where(run)):
            exports().write(path, partial(_applying, run, source, path))

    def add_columns(self, run: Run, *, instead: bool = False) -> None:
        """Add the run's method to the dataset as a step, `instead` of its inputs if wanted."""

        def add(step: Filter) -> None:
            added = tr("Added: {names}", names=step.caption())
            self.context.add_step(step, partial(self.context.status.emit, added))

        work = partial(results_step, run, self.context.session.prepared, replace=instead)
        self.lane.start(work, add, self.context.problem.emit)

    def ask_names(self, title: str, run: Run) -> None:
        NamingDialog(self.context, run, title, self._parent).show()

    def clusters_as_target(self, run: Run, then: Callable[[Prepared], None]) -> None:
        self.lane.start(partial(with_answers_as_target, run), then)

    def _ask_where(self, run: Run) -> Path | None:
        stem = f"{Path(run.dataset.name).stem}-{run.algorithm.kind}"
        return dialogs.ask_to_save(self._parent, tr("Export rows"), stem, WRITE_SUFFIXES)


def _exporting(run: Run, path: Path) -> Steps[tuple[Text, ...]]:
    return (yield from writing((yield from run_output(run)), path))


def _applying(run: Run, source: Path, path: Path) -> Steps[tuple[Text, ...]]:
    read = yield from reading_like(run.dataset, source)
    applied = yield from applying(run, read.table)
    written = yield from writing(applied.table, path)
    return *applied.notices, *read.notices, *written
