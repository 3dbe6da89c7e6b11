"""The Tree View tab: any tree that has been grown, alone or beside another, and a calculator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Learner
from algorithms.contract.views import View
from algorithms.core.text import Text
from algorithms.evaluation.protocols import Protocol
from algorithms.explore.impurity_calculator import calculator_view
from algorithms.report.blocks import Heading, Report
from workbench.gui.base.widgets import caption
from workbench.gui.tabs.method_tab import MethodTab, RunAction
from workbench.render.language import say, tr
from workbench.session.dataset import Prepared
from workbench.session.runs import Request, Run

_OFFERED_RUNS = 8
_FEWEST_TO_HOLD_BACK = 30
"""A textbook's table is smaller, and its exercise needs every row."""


class TreeViewTab(MethodTab):
    """A tree grown here is fitted once, on all rows, and Classify is the place to test it. One
    grown by hand never shows the rows that will test it, or no later score of it could be fair."""

    key = "tree"
    _awaiting_partner: Run | None = None
    _known_runs: tuple[Run, ...] = ()

    def building(self) -> Iterator[None]:
        yield from super().building()
        self.compare_menu = QMenu(self)
        self.runner.lane.busy_changed.connect(self._forget_partner)

    def methods(self) -> Sequence[type[Algorithm]]:
        return [m for m in catalog.methods("learner") if getattr(m, "grows_trees", False)]

    def run_actions(self) -> Sequence[RunAction]:
        return [(tr("Compare with…"), self._offer_partners)]

    def requests(self, algorithm: Algorithm) -> Sequence[Request]:
        return [self._request(self.context.session.prepared, algorithm)]

    def views_of(self, run: Run) -> Callable[[], Sequence[View]]:
        extra = [calculator_view()] if self.beside is None else []
        return lambda: [*run.fitted.model.views(run.fitted.table), *extra]

    def notices_of(self, run: Run) -> Sequence[Text]:
        """No view here shows the evaluation, so its notices are left to Classify."""
        about_testing = run.evaluation.notices if run.evaluation else ()
        notices = [notice for notice in run.notices if notice not in about_testing]
        if run.evaluation is not None and _holds_rows_back(run):
            said = Text(
                "You see {seen} training rows. On the {held} rows held back, your tree scores: "
                "{result}.",
                seen=run.fitted.table.rows,
                held=run.evaluation.rows.rows,
                result=run.evaluation.figure(),
            )
            notices.append(said)
        return notices

    def show_run(self, run: Run | None, beside: Run | None = None) -> None:
        is_new = run is not None and not any(run is known for known in self._known_runs)
        if self._awaiting_partner is not None and is_new:
            run, beside = self._awaiting_partner, run
        super().show_run(run, beside)

    def grow_on(self, prepared: Prepared) -> None:
        """Grow the default tree on other data than the dataset, such as clusters as a target."""
        self.runner.start([self._request(prepared, self.panel.methods[0]())])

    def invite(self) -> None:
        """The calculator needs no tree, so it is there before the first run."""
        start = View("start", Text("Start"), partial(_invitation, self.panel.method))
        self.pane.show_views((start, calculator_view()), self.memory.view)

    def _request(self, prepared: Prepared, algorithm: Algorithm) -> Request:
        protocol = Protocol(method="training")
        if isinstance(algorithm, Learner) and algorithm.grown_by_hand:
            if self.run is not None and _holds_rows_back(self.run):
                protocol = self.run.protocol or Protocol()
            elif prepared.table.rows >= _FEWEST_TO_HOLD_BACK:
                protocol = Protocol()
        return Request(prepared, algorithm, protocol, self.context.session.seed)

    def _offer_partners(self, run: Run) -> None:
        menu = self.compare_menu
        menu.clear()
        if self.beside is not None:
            menu.addAction(tr("Show one tree only"), partial(self.show_run, run))
            menu.addSeparator()
        for method in self.panel.methods:
            if method is not type(run.algorithm):
                title = tr("New: {method}", method=Text(method.title))
                menu.addAction(caption(title), partial(self._grow_partner, run, method))
        menu.addSeparator()
        others = [other for other in self.history.runs if other is not run]
        for other in others[:_OFFERED_RUNS]:
            menu.addAction(caption(say(other.title)), partial(self.show_run, run, other))
        menu.popup(self.action_bar.mapToGlobal(QPoint(0, self.action_bar.height())))

    def _grow_partner(self, run: Run, method: type[Algorithm]) -> None:
        """On the first tree's own data, which may be older than the dataset."""
        self.failure.clear()
        same_data = Prepared(run.dataset, run.fitted.table)
        self.runner.start([self._request(same_data, self.panel.settings_for(method))])
        self._awaiting_partner, self._known_runs = run, tuple(self.context.session.runs)

    def _forget_partner(self, busy: bool) -> None:
        self._awaiting_partner, self._known_runs = None, ()


def _holds_rows_back(run: Run) -> bool:
    by_hand = isinstance(run.algorithm, Learner) and run.algorithm.grown_by_hand
    method = "training" if run.protocol is None else run.protocol.method
    return by_hand and method not in ("training", "file")


def _invitation(method: type[Algorithm]) -> Report:
    return (
        Heading(Text(method.title)),
        Text(method.about),
        Text("Press Run to see the result, or Step to watch it being worked out."),
        Text("Then click a node to see why it splits, or select a row to light its path."),
        Text("Trees grown in Classify appear here too."),
    )
