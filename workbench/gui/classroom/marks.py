"""The marks of a folder of answer files."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from algorithms.contract.steps import Steps
from workbench.classroom.assignments import read_assignment
from workbench.classroom.marking import SUFFIXES, Marks, marking
from workbench.files.export.writing import writing
from workbench.gui.base import dialogs
from workbench.gui.base.progress import Progress
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import button, label, row, stack
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.classroom.frame import ClassroomWindow
from workbench.render.language import tr


class MarksWindow(ClassroomWindow):
    def __init__(self, parent: QWidget, assignment: Path, folder: Path) -> None:
        super().__init__(parent, tr("Marks"), 940, 600)
        self._own, self._folder = [assignment], folder
        self.marks: Marks | None = None
        self.title, self.report = label(assignment.stem), ReportView()
        self.title.setFont(sized_font(1.25, bold=True))
        self.save_button = button(tr("Save the spreadsheet…"), self.save, primary=True)
        actions = row(button(tr("Mark again"), self.mark), None, self.save_button)
        page = stack(
            self.title, Progress(self.lane), self.report, self.banner, actions, margin=12, gap=8
        )
        page.setStretchFactor(self.report, 1)
        self.setLayout(page)
        self.mark()

    def mark(self) -> None:
        self.save_button.setEnabled(False)
        self.start(partial(_marking, tuple(self._own), self._folder), self._show)

    def save(self) -> None:
        assert self.marks is not None
        stem = f"{self.marks.assignment.title} - {tr('Marks')}"
        if path := dialogs.ask_to_save(self, tr("Save the spreadsheet…"), stem, SUFFIXES):
            self._own.append(path)
            self.write(path, partial(writing, self.marks.table(), path))

    def _show(self, marks: Marks) -> None:
        self.marks = marks
        self.title.setText(marks.assignment.title)
        self.report.show_report(marks.report())
        self.save_button.setEnabled(True)


def _marking(own: tuple[Path, ...], folder: Path) -> Steps[Marks]:
    """The first of the teacher's `own` files is the assignment."""
    return (yield from marking(read_assignment(own[0]), folder, own))
