"""The Cluster tab."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QAbstractButton

from algorithms import catalog
from algorithms.contract.methods import Algorithm
from algorithms.contract.models import Clustering
from workbench.gui.tabs.method_tab import MethodTab, RunAction
from workbench.render.language import tr
from workbench.session.runs import Run


class ClusterTab(MethodTab):
    key = "cluster"

    def methods(self) -> Sequence[type[Algorithm]]:
        return catalog.methods_in("cluster")

    def run_actions(self) -> Sequence[RunAction]:
        return [
            (tr("Add as column"), self.commands.add_columns),
            (tr("Export…"), self.commands.export_rows),
            (tr("Explain with a tree"), self.explain_with_tree),
            (tr("New rows…"), self.commands.apply_to_file),
            (tr("Name the clusters…"), partial(self.commands.ask_names, tr("Name the clusters"))),
        ]

    def show_run(self, run: Run | None, beside: Run | None = None) -> None:
        """A result without clusters has only its rows to export."""
        super().show_run(run, beside)
        clustered = run is None or isinstance(run.fitted.model, Clustering)
        buttons = self.action_bar.findChildren(QAbstractButton)
        for button, (_, act) in zip(buttons, self.run_actions(), strict=True):
            general = act in (self.commands.export_rows, self.commands.apply_to_file)
            button.setVisible(clustered or general)

    def explain_with_tree(self, run: Run) -> None:
        """Grow a tree that tells the clusters apart by the columns that made them. The dataset
        stays as it is."""
        self.commands.clusters_as_target(run, self.context.tree_of_wanted.emit)
