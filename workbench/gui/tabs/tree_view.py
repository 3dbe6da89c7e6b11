"""The Tree View tab."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from algorithms import catalog
from algorithms.core.contract import Algorithm
from algorithms.core.report import View
from algorithms.evaluation.protocols import Protocol
from workbench.gui.tabs.method_tab import MethodTab
from workbench.session.dataset import Prepared
from workbench.session.runs import Request, Run


class TreeViewTab(MethodTab):
    key = "tree"

    def methods(self) -> Sequence[type[Algorithm]]:
        return [m for m in catalog.methods("learner") if getattr(m, "grows_trees", False)]

    def requests(self, algorithm: Algorithm) -> Sequence[Request]:
        return [self._request(self.context.session.prepared, algorithm)]

    def views_of(self, run: Run) -> Callable[[], Sequence[View]]:
        return lambda: run.fitted.model.views(run.fitted.table)

    def grow_on(self, prepared: Prepared) -> None:
        """Grow the default tree on other data than the dataset, such as clusters as a target."""
        self.runner.start([self._request(prepared, self.panel.methods[0]())])

    def _request(self, prepared: Prepared, algorithm: Algorithm) -> Request:
        return Request(prepared, algorithm, Protocol(method="training"), self.context.session.seed)
