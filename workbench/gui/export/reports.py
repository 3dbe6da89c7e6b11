"""Writes a report of chosen runs as HTML or PDF. Blocks are built in a worker; their pictures are
painted here, one at a time, so that the window stays alive."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMarginsF, QObject, QSizeF, Qt, Signal
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication, QDialog, QListWidget, QListWidgetItem, QWidget

from algorithms.core.text import Text
from algorithms.report.blocks import flattened
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from workbench.files.atomic import replacing
from workbench.gui.base import dialogs, theme
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import Banner, button, label, row, stack
from workbench.gui.export import pictures
from workbench.render.documents import Section, report_sections
from workbench.render.html import Drawn, as_html
from workbench.render.language import say, tr
from workbench.session.project import Project

_WIDTH, _CHART_HEIGHT = 660, 380


class ReportWriter(QObject):
    finished = Signal(object)
    """None, or the `Text` that says why the report was not written."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lane = Lane(self)
        self._pictures: dict[int, tuple[str, int]] = {}

    def write(self, project: Project, path: Path) -> None:
        built = partial(self._built, project.dataset.name, path)
        self.lane.start(partial(report_sections, project), built, self.finished.emit)

    def _built(self, title: str, path: Path, sections: list[Section]) -> None:
        blocks = (block for _, section in sections for block in flattened(section))
        waiting = [block for block in blocks if isinstance(block, Chart | Hierarchy | Formula)]
        work = partial(self._save, title, sections, path)
        self._paint_next(waiting, work)

    def _paint_next(self, waiting: list[Drawn], work: partial[None]) -> None:
        if not waiting:
            return self.lane.start(work, self.finished.emit, self.finished.emit)
        block = waiting.pop()
        self._pictures[id(block)] = _picture(block)
        self.lane.next_turn(partial(self._paint_next, waiting, work))

    def _save(self, title: str, sections: Sequence[Section], path: Path) -> None:
        page = as_html(title, sections, lambda block: self._pictures[id(block)])
        with replacing(path) as temporary:
            if path.suffix.lower() == ".pdf":
                _print(page, temporary)
            else:
                temporary.write_text(page, encoding="utf-8")


def _picture(block: Drawn) -> tuple[str, int]:
    """Pages are white, whatever the window's theme."""
    shown = theme.current()
    theme.use(theme.LIGHT)
    try:
        view = pictures.laid_out(
            [block], _WIDTH, 10 if isinstance(block, Formula) else _CHART_HEIGHT
        )
        picture = pictures.picture_of(view)
        address = "data:image/png;base64," + base64.b64encode(picture.encoded(".png")).decode()
        view.deleteLater()
    finally:
        theme.use(shown)
    width, height = picture.size.width(), picture.size.height()
    return address, int(width * min(_WIDTH / width, 900 / height, 1.0))


def _print(page: str, path: Path) -> None:
    writer = QPdfWriter(str(path))
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
    writer.setResolution(96)
    document, font = QTextDocument(), QApplication.font()
    font.setPointSize(9)
    document.setDefaultFont(font)
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(page)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)


class ReportDialog(QDialog):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._runs = context, list(context.session.runs)
        self.setWindowTitle(tr("Report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.writer, self._failure = ReportWriter(self), Banner()
        self.listed = QListWidget()
        self.listed.setAccessibleName(tr("Runs to report"))
        for run in self._runs:
            item = QListWidgetItem(f"{say(run.title)}   {say(run.headline() or '')}", self.listed)
            item.setCheckState(Qt.CheckState.Checked)
        about = label(tr("The report holds the data summary, your notes and the ticked runs."))
        self.save = button(tr("Save as HTML or PDF…"), self._save, primary=True)
        buttons = row(None, button(tr("Cancel"), self.reject), self.save)
        progress = Progress(self.writer.lane)
        self.setLayout(stack(about, self.listed, self._failure, progress, buttons, margin=10))
        self.resize(520, 340)
        self.writer.finished.connect(self._finished)

    def _save(self) -> None:
        project = self._context.session.project()
        stem = Path(project.dataset.name).stem
        if path := dialogs.ask_to_save(self, tr("Report"), stem, (".html", ".pdf")):
            states = (self.listed.item(n).checkState() for n in range(len(self._runs)))
            ticked = zip(self._runs, states, strict=True)
            runs = tuple(run for run, state in ticked if state == Qt.CheckState.Checked)
            self._name = path.name
            self.save.setEnabled(False)
            self.writer.write(project.changed(runs=runs), path)

    def _finished(self, failure: Text | None) -> None:
        self.save.setEnabled(True)
        if failure is not None:
            return self._failure.tell(say(failure), "error")
        self._context.status.emit(tr("Saved {name}.", name=self._name))
        self.accept()
