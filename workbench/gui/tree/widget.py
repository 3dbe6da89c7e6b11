"""The tree viewer that every `Hierarchy` block is shown in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import QModelIndex, QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import QSplitter, QTreeView, QVBoxLayout, QWidget

from algorithms.report.hierarchy import Hierarchy
from workbench.gui.base import theme
from workbench.gui.tree import picture
from workbench.gui.tree.canvas import ZOOM_STEP, Canvas
from workbench.gui.tree.drawing import Drawing
from workbench.gui.tree.navigation import Legend, Minimap, OutlineModel, Search
from workbench.gui.tree.painting import WORDS_FROM, nodes_in
from workbench.gui.tree.tools import Tools
from workbench.render.language import say, tr

READABLE = 0.84
"""The least zoom that a tree opens at."""
_READABLE_AT_A_PINCH = 0.62
_FEWEST_IN_VIEW = 6
_OUTLINE_FOLLOWS_TO = 100


class HierarchyWidget(QWidget):
    """Until the user folds or steers, it shows as much of the tree as its size lets them read."""

    node_clicked = Signal(int)

    def __init__(self, tools: bool = True, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.canvas = Canvas()
        self.minimap = Minimap(self.canvas)
        self.legend = Legend(self.canvas)
        self.outline = QTreeView()
        self.tools = Tools()
        self.search = Search(self)
        self._sideways: bool | None = None
        self._depth: int | None = None
        self._held: dict[int, bool] = {}
        self._find = -1

        self.outline.setHeaderHidden(True)
        self.outline.setUniformRowHeights(True)
        self.outline.setIndentation(12)
        self.outline.setAccessibleName(tr("Outline"))
        splitter = QSplitter()
        splitter.addWidget(self.outline)
        splitter.addWidget(self.canvas)
        splitter.setSizes([230, 530])
        splitter.setChildrenCollapsible(False)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.tools)
        column.addWidget(splitter, 1)
        column.addWidget(self.legend)
        self.outline.hide()
        self.tools.setVisible(tools)
        self.canvas.setMinimumSize(160, 140)
        self.setFocusProxy(self.canvas)
        self._connect()

    def _connect(self) -> None:
        self.canvas.chosen.connect(self.choose)
        self.canvas.fold_asked.connect(self.toggle_fold)
        self.canvas.resized.connect(self._refit)
        self.search.progressed.connect(self._show_finds)
        self.tools.outline.toggled.connect(self._show_outline)
        self.tools.sideways.toggled.connect(self._turn)
        self.tools.levels.valueChanged.connect(self.show_depth)
        self.tools.unfold.clicked.connect(self._unfold_all)
        self.tools.search.textChanged.connect(self._search_again)
        self.tools.search.returnPressed.connect(self._next_find)
        self.tools.zoom_in.clicked.connect(self._zoom_in)
        self.tools.zoom_out.clicked.connect(self._zoom_out)
        self.tools.fit.clicked.connect(self.canvas.fit)
        find = QShortcut(QKeySequence.StandardKey.Find, self)
        find.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        find.activated.connect(self.tools.search.setFocus)

    @property
    def drawing(self) -> Drawing:
        if self.canvas.drawing is None:
            raise RuntimeError("no tree has been set")
        return self.canvas.drawing

    @property
    def hierarchy(self) -> Hierarchy | None:
        return None if self.canvas.drawing is None else self.canvas.drawing.tree

    def set_hierarchy(
        self, hierarchy: Hierarchy, layout: Literal["down", "sideways"] | None = None
    ) -> None:
        """Show a tree. If it is the last one grown or pruned, the user's folds and view stay.

        With no `layout` the tree grows downwards, unless sideways shows far more of it.
        """
        old, marks = self.hierarchy, self.canvas.marks
        root_pixel = self.canvas.pixel_of(0)
        if old is not None and _same_tree(old, hierarchy):
            moved = (
                (_counterpart(old, hierarchy, node), fold) for node, fold in self._held.items()
            )
            self._held = {node: fold for node, fold in moved if node is not None}
            clicked = None if marks.chosen == old.focus else marks.chosen
            marks.chosen = None if clicked is None else _counterpart(old, hierarchy, clicked)
            if marks.chosen is not None and not old.child_count[clicked]:
                self._held[marks.chosen] = False  # a leaf just split by hand shows its branches
        else:
            self._held, self._depth, self.canvas.steered, marks.chosen = {}, None, False, None
        if layout is not None:
            self._sideways = layout == "sideways"
        marks.path, marks.hovered, marks.found = frozenset(), None, set()
        if hierarchy.focus is not None:
            marks.chosen = hierarchy.focus
            for node in hierarchy.lineage(hierarchy.focus):
                if self._held.get(node):
                    del self._held[node]

        self.canvas.show_drawing(Drawing(hierarchy, old is not None and self.drawing.sideways))
        self.canvas.setAccessibleName(say(hierarchy.title))
        self.legend.refresh()
        self._open()
        if self.canvas.steered and root_pixel is not None:
            self._hold(0, root_pixel)
            self._bring_family(hierarchy.focus)
        self._show_outline(self.tools.outline.isChecked())
        self._search_again()

    def light_path(self, nodes: Sequence[int]) -> None:
        """Light the nodes that a row passes through, unfolding down to them; none clears it."""
        path = [int(node) for node in nodes]
        if self.hierarchy is None or frozenset(path) == self.canvas.marks.path:
            return
        self.canvas.marks.path = frozenset(path)
        if not path:
            return self.canvas.repaint_tree()
        root_pixel = self.canvas.pixel_of(0)
        self._open()
        if self.canvas.steered and root_pixel is not None:
            self._hold(0, root_pixel)
        self.canvas.bring_into_view(*path[-8:])

    def choose(self, node: int) -> None:
        """What a click on a node does."""
        self._go_to(node)
        self.node_clicked.emit(node)

    def toggle_fold(self, node: int) -> None:
        drawing, pixel = self.drawing, self.canvas.pixel_of(node)
        if pixel is None or not drawing.tree.child_count[node]:
            return
        drawing.folded[node] = not drawing.folded[node]
        self._held[node] = bool(drawing.folded[node])
        self._take_over()
        self._hold(node, pixel)
        self._bring_family(node)

    def show_depth(self, depth: int) -> None:
        if self.hierarchy is not None:
            self._depth, self._held, self.canvas.steered = depth, {}, False
            self._open()

    def folds(self) -> tuple[int | None, bool | None, dict[int, bool]]:
        """What the user has chosen: the depth, the turn, and for some nodes whether they fold."""
        return self._depth, self._sideways, dict(self._held)

    def set_folds(self, depth: int | None, sideways: bool | None, held: dict[int, bool]) -> None:
        self._depth, self._sideways = depth, sideways
        self._held = {n: fold for n, fold in held.items() if 0 <= n < len(self.drawing.folded)}
        self._open()

    def picture_size(self) -> QSize:
        """The size at which `paint_picture` shows all unfolded nodes, in view or not."""
        return picture.natural_size(self.drawing)

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        picture.paint(painter, self.drawing, self.canvas.marks, QRectF(rect))

    def sizeHint(self) -> QSize:
        return QSize(640, 400)

    def _open(self) -> None:
        """Fold by the user's choices, and for the rest by what fits."""
        drawing, canvas = self.drawing, self.canvas
        tree, readable = drawing.tree, READABLE * theme.current().scale
        needed = [*canvas.marks.path, *([] if tree.focus is None else tree.lineage(tree.focus))]
        if canvas.marks.chosen and self._depth is None:
            needed += tree.lineage(canvas.marks.chosen)[:-1]
        held = self._held | dict.fromkeys(needed, False)
        if self._depth is not None:
            drawing.sideways = drawing.sideways if self._sideways is None else self._sideways
            drawing.fold_below(self._depth)
            drawing.hold(held)
        else:
            room = canvas.width() / readable, canvas.height() / readable
            keep_turn = drawing.sideways if canvas.steered else None
            drawing.open(*room, held, keep_turn if self._sideways is None else self._sideways)
        self._show_state()
        if not canvas.steered:
            self._frame(readable)
            # Asked for many levels, the user would rather see all of them small than a lone root.
            lonely = len(nodes_in(drawing, canvas.seen())) < _FEWEST_IN_VIEW
            if self._depth is not None and (lonely or canvas.fitting_zoom() >= WORDS_FROM):
                canvas.fit()

    def _frame(self, least_zoom: float) -> None:
        """Centre what fits; in a direction that does not, start from the root."""
        canvas, layout = self.canvas, self.drawing.layout
        zoom = max(canvas.fitting_zoom(), least_zoom)
        size, half = np.array(layout.size), np.array([canvas.width(), canvas.height()]) / zoom / 2
        centre = np.where(size <= 2 * half, size / 2, np.clip(layout.centres[0], half, size - half))
        canvas.look(QPointF(*centre), zoom)
        self._bring_family(self.drawing.tree.focus)

    def _refit(self) -> None:
        canvas, tree = self.canvas, self.hierarchy
        if tree is None or canvas.steered:
            canvas.look(canvas.centre, canvas.zoom)
        elif canvas.marks.chosen in (None, tree.focus):
            self._open()
        else:
            # A click opens the table of its rows. Nodes must not vanish under the pointer then.
            self._frame(_READABLE_AT_A_PINCH * theme.current().scale)
            canvas.bring_into_view(canvas.marks.chosen or 0)

    def _take_over(self) -> None:
        """After a fold by hand, nothing else opens or closes by itself."""
        drawing = self.drawing
        drawing.arrange()
        self.canvas.steered = True
        if self._depth is None:
            shown = drawing.layout.nodes
            self._held |= dict.fromkeys(
                shown[~drawing.folded[shown] & (drawing.tree.child_count[shown] > 0)].tolist(),
                False,
            )
        self._show_state()

    def _hold(self, node: int, pixel: QPointF) -> None:
        layout = self.drawing.layout
        self.canvas.hold(QPointF(*layout.centres[layout.place(node)]), pixel, self.canvas.zoom)

    def _bring_family(self, node: int | None) -> None:
        if node is not None:
            children = self.drawing.tree.children(node)
            self.canvas.bring_into_view(*children[-1:], *children[:1], node)

    def _go_to(self, node: int) -> None:
        drawing, canvas = self.drawing, self.canvas
        canvas.marks.chosen = node
        if drawing.layout.place(node) is None:
            lineage = drawing.tree.lineage(node)
            anchor = next(above for above in lineage if drawing.folded[above])
            pixel = canvas.pixel_of(anchor) or QPointF()
            drawing.folded[lineage[:-1]] = False
            self._held |= dict.fromkeys(lineage[:-1], False)
            self._take_over()
            self._hold(anchor, pixel)
        canvas.bring_into_view(node)
        canvas.setAccessibleDescription(say(drawing.tree.label(node)))
        model = self.outline.model()
        if isinstance(model, OutlineModel) and drawing.tree.depths[node] <= _OUTLINE_FOLLOWS_TO:
            self.outline.setCurrentIndex(model.index_of(node))

    def _show_state(self) -> None:
        drawing, tools = self.drawing, self.tools
        depths = drawing.tree.depths
        with QSignalBlocker(tools.levels), QSignalBlocker(tools.sideways):
            tools.sideways.setChecked(drawing.sideways)
            tools.levels.setRange(0, int(depths[drawing.tree.attached].max()))
            tools.levels.setValue(int(depths[drawing.layout.nodes].max()))
        tools.unfold.setEnabled(bool(drawing.folded[drawing.layout.nodes].any()))

    def _turn(self, sideways: bool) -> None:
        self._sideways, self.canvas.steered = sideways, False
        if self.hierarchy is not None:
            self._open()

    def _unfold_all(self) -> None:
        self.show_depth(len(self.drawing.folded))

    def _zoom_in(self) -> None:
        self.canvas.zoom_by(ZOOM_STEP)

    def _zoom_out(self) -> None:
        self.canvas.zoom_by(1 / ZOOM_STEP)

    def _show_outline(self, shown: bool) -> None:
        stale = self.outline.model(), self.outline.selectionModel()
        self.outline.setVisible(shown)
        if shown and self.hierarchy is not None:
            model = OutlineModel(self.hierarchy, self.outline)
            self.outline.setModel(model)
            self.outline.expand(model.index_of(0))
            self.outline.selectionModel().currentChanged.connect(self._outline_moved)
        else:
            self.outline.setModel(None)
        for owned in stale:
            if owned is not None and owned is not self.outline.selectionModel():
                owned.deleteLater()

    def _outline_moved(self, index: QModelIndex) -> None:
        if index.isValid() and index.internalId() != self.canvas.marks.chosen:
            self.choose(index.internalId())

    def _search_again(self) -> None:
        self._find = -1
        if self.hierarchy is not None:
            self.search.start(self.hierarchy, self.tools.search.text())

    def _show_finds(self) -> None:
        found, searching = self.search.found, bool(self.tools.search.text().strip())
        if len(found) != len(self.canvas.marks.found) or not self.search.busy:
            self.canvas.marks.found = set(found)
            self.canvas.repaint_tree()
        words = tr("{count} found", count=len(found))
        if self._find >= 0:
            words = tr("{place} of {count}", place=self._find + 1, count=len(found))
        self.tools.finds.setText(words + "…" * self.search.busy if searching else "")

    def _next_find(self) -> None:
        if self.search.found:
            self._find = (self._find + 1) % len(self.search.found)
            self.canvas.look(self.canvas.centre, max(self.canvas.zoom, READABLE))
            self.choose(self.search.found[self._find])
            self._show_finds()


def _same_tree(old: Hierarchy, new: Hierarchy) -> bool:
    """Grown from the same rows, and split alike at the root if both are split."""
    if tuple(old.names) != tuple(new.names) or not np.isclose(old.weights[0], new.weights[0]):
        return False
    return not (old.child_count[0] and new.child_count[0]) or old.label(0) == new.label(0)


def _counterpart(old: Hierarchy, new: Hierarchy, node: int) -> int | None:
    """The node of the new tree that the same branches lead to."""
    found = 0
    for step in old.lineage(node)[1:]:
        branch = step - int(old.first_child[old.parents[step]])
        if branch >= new.child_count[found]:
            return None
        found = int(new.first_child[found]) + branch
    return found
