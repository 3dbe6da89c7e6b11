"""The Reduce tab."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from algorithms import catalog
from algorithms.contract.methods import Algorithm, Reducer
from workbench.gui.tabs.method_tab import MethodTab, RunAction
from workbench.render.language import tr
from workbench.session.runs import Run


class ReduceTab(MethodTab):
    key = "reduce"

    def methods(self) -> Sequence[type[Algorithm]]:
        return catalog.methods_in("reduce")

    def run_actions(self) -> Sequence[RunAction]:
        return [
            (tr("Use as dataset"), self.use_as_dataset),
            (tr("Export…"), self.commands.export_rows),
            (tr("Add as columns"), self.commands.add_columns),
            (tr("New rows…"), self.commands.apply_to_file),
            (tr("Name the columns…"), partial(self.commands.ask_names, tr("Name the columns"))),
        ]

    def use_as_dataset(self, run: Run) -> None:
        """As a step that is refitted in each fold, where the method can be one."""
        step = run.algorithm.as_step() if isinstance(run.algorithm, Reducer) else None
        if step is None or run.left_out:
            return self.commands.add_columns(run, instead=True)
        self.context.add_step(step)
        self.context.status.emit(tr("Added: {names}", names=step.caption()))
