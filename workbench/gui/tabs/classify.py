"""The Classify tab."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from algorithms import catalog
from algorithms.core.contract import Algorithm
from algorithms.evaluation.protocols import Protocol
from workbench.gui.form import SettingsForm
from workbench.gui.tabs.method_tab import MethodTab, RunAction
from workbench.render.language import tr
from workbench.session.runs import Request


class ClassifyTab(MethodTab):
    key = "classify"

    def methods(self) -> Sequence[type[Algorithm]]:
        return catalog.methods("learner")

    def controls(self) -> Sequence[QWidget]:
        self.protocol: SettingsForm[Protocol] = SettingsForm()
        self.protocol.show_record(Protocol(), self.context.table)
        return [self.protocol]

    def run_actions(self) -> Sequence[RunAction]:
        return [(tr("Show in Tree View"), self.context.tree_wanted.emit)]

    def requests(self, algorithm: Algorithm) -> Sequence[Request]:
        session = self.context.session
        return [Request(session.prepared, algorithm, self.protocol.value(), session.seed)]
