"""The tree viewer as a block: clicks become questions, and a selected row lights its path."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal

from algorithms.report.hierarchy import Hierarchy
from workbench.gui.base.jobs import Lane
from workbench.gui.tree.widget import HierarchyWidget
from workbench.session.selection import Selection


class TreeBlock(HierarchyWidget):
    asked = Signal(object)

    def __init__(self, *, tools: bool) -> None:
        super().__init__(tools)
        self._lane = Lane(self)
        self.node_clicked.connect(self._ask_about)

    def show_tree(self, hierarchy: Hierarchy, selection: Selection) -> None:
        self.set_hierarchy(hierarchy)
        self.show_selection(selection)

    def show_selection(self, selection: Selection) -> None:
        tree = self.hierarchy
        if tree is not None and tree.path is not None and len(selection) == 1:
            self._lane.start(partial(tree.path, int(selection.ids[0])), self.light_path)
        else:
            self._lane.cancel()
            self.light_path(())

    def _ask_about(self, node: int) -> None:
        if self.hierarchy is not None and self.hierarchy.on_node is not None:
            self.asked.emit(partial(self.hierarchy.on_node, node))
