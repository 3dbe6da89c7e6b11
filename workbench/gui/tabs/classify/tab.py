"""Runs learners and tests them, lines them up, and puts them to work on new rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from algorithms import catalog
from algorithms.contract.incremental import Incremental
from algorithms.contract.methods import Algorithm, Learner
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.text import Text
from algorithms.evaluation.importance.contributions import explaining_row
from algorithms.evaluation.protocols import Protocol
from algorithms.evaluation.views.prediction import prepared_rows
from algorithms.report.blocks import Reply, Report
from workbench.files.opening import reading_like
from workbench.gui.base import dialogs
from workbench.gui.base.jobs import Lane
from workbench.gui.tabs.classify.experiment import ExperimentDialog
from workbench.gui.tabs.classify.predict import PredictPanel
from workbench.gui.tabs.classify.rivals import Rivals
from workbench.gui.tabs.classify.testing import TestOptions
from workbench.gui.tabs.method_tab import MethodTab, RunAction
from workbench.render.language import tr
from workbench.session.across_runs import COMPARE, LEARNING, views_across_runs
from workbench.session.dataset import preparing
from workbench.session.runs import Request, Run


class ClassifyTab(MethodTab):
    key = "classify"

    def building(self) -> Iterator[None]:
        context, self._with_rivals = self.context, False
        self.predictor = PredictPanel(context)
        yield from super().building()
        self._explaining, self._continuing = Lane(self), Lane(self)
        self._just_explained = QTimer(self, singleShot=True, interval=0)
        self.centre.addWidget(self.predictor, 1)
        self.predictor.opened.connect(self._make_room)
        self.predictor.explained.connect(self.explain.show_report)
        self.pane.explained.connect(self._note_explanation)
        self.second.explained.connect(self._note_explanation)
        self.pane.report.replied.connect(self._test_again)
        self.second.report.replied.connect(partial(self._test_again, second=True))
        context.selection_changed.connect(self._explain_selected_row)
        context.runs_changed.connect(self._redraw_comparison)

    def methods(self) -> Sequence[type[Algorithm]]:
        return catalog.methods("learner")

    def controls(self) -> Sequence[QWidget]:
        self.rivals = Rivals(self.context, self.panel, self.memory)
        self.rivals.several.triggered.connect(self.open_experiment)
        self.testing = TestOptions(self.context, self.memory)
        return [self.rivals, self.testing]

    def run_actions(self) -> Sequence[RunAction]:
        return [
            (tr("Predict…"), self.predictor.ask_for_file),
            (tr("Type a row"), self.predictor.type_a_row),
            (tr("Show in Tree View"), self.context.tree_wanted.emit),
            (tr("Continue training…"), self._continue),
        ]

    def requests(self, algorithm: Algorithm) -> Sequence[Request]:
        """The chosen method comes last, so that it is the one left in view."""
        rivals = self.rivals.ticked() if self._with_rivals else []
        requests = [self.testing.request(each) for each in (*rivals, algorithm)]
        if rivals:
            self.memory.view = COMPARE
        return requests

    def run_or_stop(self) -> None:
        """Only Run itself takes the ticked methods along: a lesson, a drag or painting does not."""
        self._with_rivals = True
        try:
            super().run_or_stop()
        finally:
            self._with_rivals = False

    def views_of(self, run: Run) -> Callable[[], Sequence[View]]:
        session = self.context.session
        return partial(views_across_runs, lambda: session.runs, run, overlay=self.beside is None)

    def notices_of(self, run: Run) -> Sequence[Text]:
        """The prediction panel has notices of its own."""
        return run.notices if self.predictor.isHidden() else ()

    def show_run(self, run: Run | None, beside: Run | None = None) -> None:
        self.predictor.close_panel()
        super().show_run(run, beside)
        learner = None if run is None else run.algorithm
        *_, tree, more = self.action_bar.findChildren(QPushButton)
        tree.setVisible(isinstance(learner, Learner) and learner.grows_trees)
        more.setVisible(isinstance(learner, Incremental))

    def open_experiment(self) -> None:
        """The method in the form is the base, and those ticked beside it follow."""
        chosen = [self.panel.settings_for(self.panel.method), *self.rivals.ticked()]
        others = [self.panel.settings_for(method) for method in self.panel.methods]
        dialog = self.findChild(ExperimentDialog)
        dialog = dialog or ExperimentDialog(self.context, chosen, others, self)
        dialog.show()
        dialog.raise_()

    def _test_again(self, reply: Reply, *, second: bool = False) -> None:
        run = self.beside if second else self.run
        if reply.testing is not None and run is not None and run.protocol is not None:
            protocol = run.protocol.changed(**reply.testing)
            if self.context.session.is_current(run):
                self.testing.show_protocol(protocol)
            work = partial(_repetition, run, protocol)
            self._continuing.start(work, lambda request: self.runner.start([request]), self._fail)

    def _make_room(self, predicting: bool) -> None:
        pictures = self.pane.parentWidget()
        assert pictures is not None
        pictures.setVisible(not predicting)
        self.player.setVisible(not predicting)
        self.player.leave()
        self._show_notices()
        if predicting:
            self.pane.lane.cancel()
        else:
            self.pane.show_view(self.pane.key)

    def _redraw_comparison(self) -> None:
        """A run that is removed leaves the views that it shared."""
        drawn = (
            self.pane.key in (COMPARE, LEARNING) and self.pane.buttons[self.pane.key].isChecked()
        )
        if drawn and self.pane.isVisible() and not self._viewing.busy:
            self.pane.show_view(self.pane.key)

    def _note_explanation(self, _report: Report) -> None:
        """A click that explains itself, and also selects one row, keeps its own explanation."""
        self._just_explained.start()

    def _explain_selected_row(self) -> None:
        self._explaining.cancel()
        run, ids = self.run, self.context.selection.ids
        if run is None or len(ids) != 1 or self._just_explained.isActive():
            return
        if self.pane.isVisible() and self.pane.linked:
            work = partial(_explanation, run, int(ids[0]))
            self._explaining.start(work, partial(self._show_explanation, run), self._fail)

    def _show_explanation(self, run: Run, report: Report) -> None:
        if run is self.run and report:
            self.explain.show_report(report)

    def _continue(self, run: Run) -> None:
        if path := dialogs.ask_to_open(self, tr("Choose the rows to continue with")):
            self.failure.clear()
            self._continuing.start(partial(_continuation, run, path), self._start_more, self._fail)

    def _start_more(self, request: Request) -> None:
        self.memory.view = LEARNING
        self.runner.start([request])


def _explanation(run: Run, number: int) -> Steps[Report]:
    rows = run.fitted.table
    if number not in rows.ids:
        rows = prepared_rows(run.fitted, run.dataset.source, np.array([number]))
    if not rows.rows:
        return ()
    return (yield from explaining_row(run.fitted, rows, number, run.evaluation))


def _continuation(run: Run, path: Path) -> Steps[Request]:
    """The run's own recipe with one more file, so that its folds and its command stay true."""
    more = (yield from reading_like(run.dataset, path)).table
    request = yield from _repetition(run, run.protocol or Protocol())
    return replace(request, more=(*run.more, more), more_origins=(*run.more_origins, str(path)))


def _repetition(run: Run, protocol: Protocol) -> Steps[Request]:
    chosen_by_cost = run.protocol is not None and run.protocol.least_cost
    return Request(
        (yield from preparing(run.dataset)),
        run.algorithm,
        protocol,
        run.seed,
        run.test,
        run.test_origin,
        run.more,
        run.more_origins,
        threshold=None if chosen_by_cost else run.fitted.threshold,
        left_out=run.left_out,
    )
