"""A run's predictions for a file or a typed row. The panel takes the picture's place."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame

from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.importance.contributions import explaining_row, why_row
from algorithms.evaluation.views.prediction import prediction_chart
from algorithms.report.blocks import Cell, Grid, Report
from workbench.files.export.writing import writing
from workbench.files.opening import reading_like
from workbench.files.options import AUTOMATIC, WRITE_SUFFIXES, ImportOptions
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import Banner, button, label, row, stack, tool
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.panes.import_dialog import ask_options
from workbench.gui.panes.rows import RowsView
from workbench.gui.tabs.classify.typed_row import MAX_COLUMNS, TypedRow
from workbench.render.language import tr
from workbench.session.outputs import Applied, applying, with_reasons
from workbench.session.runs import Run
from workbench.session.selection import Selection

_EXPLAINING, _WRITING = stages({N_("Working out the reasons"): 9, N_("Writing the file"): 1})


class PredictPanel(QFrame):
    opened = Signal(bool)
    explained = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._run: Run | None = None
        self._stem = ""
        self._source = Path(), AUTOMATIC
        self.applied: Applied | None = None
        self.lane, self._explaining = Lane(self), Lane(self)
        self.title, self.matching = label(tone="heading"), label(tone="muted")
        self.remarks = Banner()
        self.rows, self.typed, self.answer = RowsView(), TypedRow(), ReportView()
        self.details = tool(
            tr("Columns"), self._explain_matching, tr("How the columns were matched")
        )
        self.importer = button(tr("Import options…"), self._ask_options)
        self.exporter = button(tr("Export…"), self._export)
        self.why = QCheckBox(tr("With reasons"))
        self.why.setToolTip(tr("Add each input's part in each prediction."))
        closer = button(tr("Close"), self.close_panel)
        top = row(self.title, self.details, self.importer, self.why, self.exporter, closer)
        top.setStretch(0, 1)
        body = row(self.rows, self.typed, self.answer)
        for place in range(3):
            body.setStretch(place, 1)
        progress = Progress(self.lane)
        self.setLayout(
            layout := stack(top, self.matching, self.remarks, progress, body, None, margin=8)
        )
        layout.setStretch(4, 1000)
        self.setProperty("tone", "paper")
        self.rows.chosen.connect(self._explain_rows)
        self.typed.edited.connect(self._predict_typed)
        self.hide()

    def ask_for_file(self, run: Run) -> None:
        if path := dialogs.ask_to_open(self.window(), tr("Choose the rows to predict")):
            self._read(run, path, AUTOMATIC)

    def _ask_options(self) -> None:
        path, options = self._source
        if (run := self._run) and (chosen := ask_options(self, run.dataset, path, options)):
            self._read(run, path, chosen)

    def _read(self, run: Run, path: Path, options: ImportOptions) -> None:
        self._open(run, tr("{run} on {name}", run=run.title, name=path.name), typing=False)
        self._stem, self._source = f"{path.stem}-predictions", (path, options)
        work = partial(_applied_to_file, run, path, options)
        self.lane.start(work, self._show_file, self._refuse)

    def type_a_row(self, run: Run) -> None:
        """The form starts from the selected row, or else the first."""
        chain = run.fitted.chain
        self._open(run, tr("{run} on a typed row", run=run.title), typing=True)
        self._stem = "prediction"
        try:
            columns = [chain.raw[name] for name in chain.raw_sources(run.fitted.used)]
            if (count := len(columns)) > MAX_COLUMNS:
                raise Problem("{count} columns are too many to type. Use a file.", count=count)
        except Problem as problem:
            self.typed.hide()
            return self._refuse(problem.text)
        selected = (
            self._context.selection if run.dataset.same_rows(self._context.dataset) else Selection()
        )
        cells: dict[str, str] = {}
        for table in (run.fitted.table, run.dataset.source):  # reshaping makes columns anew
            place = int(selected.mask(table.ids).argmax())
            known = [table[column.name] for column in columns if column.name in table]
            cells |= {
                c.name: "" if np.isnan(c.values[place]) else c.show(c.values[place]) for c in known
            }
        self.typed.show_columns(columns, cells)
        self.matching.setText(tr("Change a value, and the prediction follows. A blank is missing."))
        self._predict_typed()

    def close_panel(self) -> None:
        if self._run is not None:
            self._clear()
            self._run = None
            self.hide()
            self.opened.emit(False)

    def _open(self, run: Run, title: str, *, typing: bool) -> None:
        self._run = run
        self._clear()
        self.title.setText(title)
        self.matching.clear()
        self.details.setVisible(not typing)
        self.importer.setVisible(not typing)
        self.rows.hide()
        self.typed.setVisible(typing)
        self.answer.setVisible(typing)
        self.show()
        self.opened.emit(True)
        self.explained.emit(())

    def _clear(self) -> None:
        self.lane.cancel()
        self._explaining.cancel()
        self._keep(None)
        self.rows.show_rows(Table.of([]))
        self.answer.show_report(())

    def _keep(self, applied: Applied | None, *notices: Text) -> None:
        self.applied = applied
        self.exporter.setEnabled(applied is not None)
        self.details.setEnabled(applied is not None)
        self.remarks.tell_all(notices)

    def _refuse(self, message: Text) -> None:
        self._clear()
        self.explained.emit(())
        self.remarks.tell(message, "error")

    def _show_file(self, result: tuple[Applied, tuple[Text, ...]]) -> None:
        applied, notices = result
        self._keep(applied, *applied.notices, *notices)
        table, own = applied.table, len(applied.table.columns) - len(applied.added)
        self.rows.show_rows(table.with_columns([*applied.added, *table.columns[:own]]))
        self.rows.show()
        self.matching.setText(
            tr(
                "Rows predicted: {rows}. Columns matched by name: {matched}. Ignored: {ignored}. "
                "Click a row to see why.",
                rows=table.rows,
                matched=len(applied.match.matched),
                ignored=len(applied.match.ignored),
            )
        )
        self._explain_matching()

    def _explain_matching(self) -> None:
        if self._run is not None and self.applied is not None:
            self._explaining.start(partial(_matching, self._run, self.applied), self.explained.emit)

    def _explain_rows(self, ids: Ints) -> None:
        if self._run is not None and self.applied is not None and len(ids) == 1:
            fitted, rows = self._run.fitted, self.applied.prepared
            self._explaining.start(
                partial(explaining_row, fitted, rows, int(ids[0])), self.explained.emit
            )

    def _predict_typed(self) -> None:
        if self._run is not None:
            work = partial(_applied_to_row, self._run, self.typed.table())
            self.lane.start(work, self._show_typed, self._refuse)

    def _show_typed(self, result: tuple[Applied, Report, Report]) -> None:
        applied, picture, working = result
        self._keep(applied, *applied.notices)
        self.answer.show_report(picture)
        self.explained.emit(working)

    def _export(self) -> None:
        run, applied = self._run, self.applied
        if run is None or applied is None:
            return
        if path := dialogs.ask_to_save(self, tr("Export rows"), self._stem, WRITE_SUFFIXES):
            exports().write(path, partial(_exporting, run, applied, self.why.isChecked(), path))


def _exporting(run: Run, applied: Applied, why: bool, path: Path) -> Steps[tuple[Text, ...]]:
    if not why:
        return (yield from writing(applied.table, path))
    applied = yield from _EXPLAINING.run(with_reasons(run, applied))
    return applied.notices[-1], *(yield from _WRITING.run(writing(applied.table, path)))


def _applied_to_file(
    run: Run, path: Path, options: ImportOptions
) -> Steps[tuple[Applied, tuple[Text, ...]]]:
    read = yield from reading_like(run.dataset, path, options)
    return (yield from applying(run, read.table)), read.notices


def _applied_to_row(run: Run, typed: Table) -> Steps[tuple[Applied, Report, Report]]:
    applied = yield from applying(run, typed)
    fitted, prepared = run.fitted, applied.prepared
    assert isinstance(fitted.model, Predictor)
    working = fitted.model.explain_row(prepared, fitted.table)
    reasons = yield from why_row(fitted, prepared)
    return applied, prediction_chart(fitted, prepared), (*reasons, *working)


def _matching(run: Run, applied: Applied) -> Report:
    match, needed = applied.match, set(run.fitted.chain.raw_sources(run.fitted.used))
    outcomes: dict[str, Cell] = {}
    for name in match.matched:
        outcomes[name] = Text("matched") if name in needed else Text("not needed")
        if name in needed and name in match.unseen:
            outcomes[name] = Text("unseen: {labels}", labels=match.unseen[name])
    outcomes |= dict.fromkeys(match.absent, Text("absent, not needed"))
    outcomes |= dict.fromkeys(match.ignored, Text("ignored"))
    return (
        Text(
            "Columns and labels are matched by name, in any order. The rows then go through the "
            "run's own preprocessing."
        ),
        Grid("", (Text("In this file"),), [[cell] for cell in outcomes.values()], list(outcomes)),
    )
