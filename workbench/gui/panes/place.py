"""A place in a result, to go to for a lesson or to come back to when the window is built again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.chart import Chart
from algorithms.report.hierarchy import Hierarchy
from workbench.gui.panes.player import Player
from workbench.gui.panes.view_pane import ViewPane


@dataclass(frozen=True)
class Place:
    """A view with its `options` by name, or else a replay's step: `steps` counts from 0, after the
    steps that were opened to reach it, and `testing` replays the test instead of the fit.

    The explanation is the one given, or the answer to a click on a table's `cell` (row and column,
    from 0), a chart's `point`, or the tree's `node` that these branches lead to from the root.
    """

    view: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    steps: tuple[int, ...] = ()
    testing: bool = False
    asking: bool = False
    explanation: Report = ()
    cell: tuple[int, ...] | None = None
    point: tuple[float, ...] | None = None
    node: tuple[int, ...] | None = None

    @staticmethod
    def of(pane: ViewPane, player: Player | None, explanation: Report = ()) -> Place:
        if player is not None and player.positions:
            testing, asking = player.subject.currentIndex() == 1, player.ask_button.isChecked()
            return Place(pane.key, pane.named_options(), player.positions, testing, asking)
        return Place(pane.key, pane.named_options(), explanation=explanation)

    def show(self, pane: ViewPane, player: Player | None) -> None:
        pane.present(self.view, self.options, None if self.steps else partial(self._explain, pane))
        if player is not None:
            player.ask_button.setChecked(self.asking)
            player.go_to(self.steps, testing=self.testing)

    def _explain(self, pane: ViewPane) -> None:
        if self.explanation:
            return pane.explained.emit(self.explanation)
        for block, _ in pane.report.widgets:
            click: Callable[[], Reply] | None = None
            match block:
                case Grid() if block.on_cell and self.cell:
                    row, column = self.cell
                    if 0 <= row < len(block.cells) and 0 <= column < len(block.columns):
                        click = partial(block.on_cell, row, column)
                case Chart() if block.on_click and self.point:
                    click = partial(block.on_click, *self.point)
                case Hierarchy() if block.on_node and self.node is not None:
                    node = _reached(block, self.node)
                    pane.report.trees[0].light_path(block.lineage(node))
                    click = partial(block.on_node, node)
            if click is not None:
                return pane.report.ask(partial(_explanation_only, click))


def _reached(tree: Hierarchy, branches: tuple[int, ...]) -> int:
    node = 0
    for branch in branches:
        if not 0 <= branch < len(tree.children(node)):
            break
        node = tree.children(node)[branch]
    return node


def _explanation_only(click: Callable[[], Reply]) -> Reply:
    """A click that nobody made selects no rows and changes no work."""
    return Reply(explain=click().explain)
