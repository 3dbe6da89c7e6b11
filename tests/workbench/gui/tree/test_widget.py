from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.hierarchies import chain_counts, full_counts, hierarchy_of
from workbench.gui.base import theme
from workbench.gui.tree.canvas import node_tip
from workbench.gui.tree.widget import READABLE, HierarchyWidget

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def show(qtbot):
    def shown(tree, layout="down"):
        widget = HierarchyWidget(tools=True)
        qtbot.addWidget(widget)
        widget.resize(760, 480)
        widget.set_hierarchy(tree, layout)
        widget.show()
        qtbot.waitExposed(widget)
        return widget

    return shown


def in_view(widget, node):
    pixel = widget.canvas.pixel_of(node)
    return pixel is not None and widget.canvas.rect().contains(pixel.toPoint())


def first_folded(widget):
    return next(int(n) for n in widget.drawing.layout.nodes if widget.drawing.folded[n])


def click_tag(qtbot, widget, node):
    layout = widget.drawing.layout
    pixel = widget.canvas.to_pixels.map(QRectF(*layout.tags[layout.place(node)]).center())
    qtbot.mouseClick(widget.canvas.viewport(), LEFT, pos=pixel.toPoint())


def drag(qtbot, widget, by):
    port = widget.canvas.viewport()
    qtbot.mousePress(port, LEFT, pos=QPoint(20, 200))
    qtbot.mouseMove(port, QPoint(20, 200) + by)
    qtbot.mouseRelease(port, LEFT, pos=QPoint(20, 200) + by)


def test_it_opens_readable_with_the_rest_folded(show):
    widget = show(hierarchy_of(full_counts(7)))
    shown = widget.drawing.layout.nodes.tolist()
    assert len(shown) >= 11
    assert widget.canvas.zoom >= READABLE
    assert all(in_view(widget, node) for node in shown)
    assert not widget.minimap.isVisible()
    node = first_folded(widget)
    assert widget.drawing.tag(node) == f"+{2 ** (8 - widget.hierarchy.depths[node]) - 2} nodes"


def test_a_wide_fan_opens_sideways(show):
    assert show(
        hierarchy_of([9] + [0] * 9, lambda node: "a rather long class"), None
    ).drawing.sideways
    assert not show(hierarchy_of([3, 0, 0, 0]), None).drawing.sideways


def test_a_click_chooses_a_node_and_a_drag_only_pans(qtbot, show):
    widget = show(hierarchy_of(full_counts(3)))
    clicks = []
    widget.node_clicked.connect(clicks.append)
    before = widget.canvas.pixel_of(2)
    qtbot.mouseClick(widget.canvas.viewport(), LEFT, pos=before.toPoint())
    drag(qtbot, widget, QPoint(40, 30))
    assert clicks == [2]
    assert (widget.canvas.pixel_of(2) - before).toPoint() == QPoint(40, 30)


def test_the_wheel_zooms_about_the_pointer(show):
    widget = show(hierarchy_of(full_counts(3)))
    at, zoom = widget.canvas.pixel_of(1), widget.canvas.zoom
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        widget.canvas.viewport(), QWheelEvent(at, at, QPoint(), QPoint(0, 360), *nothing, False)
    )
    assert widget.canvas.zoom > 1.9 * zoom
    assert (widget.canvas.pixel_of(1) - at).manhattanLength() < 1
    assert widget.minimap.isVisible()


def test_a_tag_unfolds_and_folds_its_branch(qtbot, show):
    widget = show(hierarchy_of(full_counts(7)))
    node, count = first_folded(widget), len(widget.drawing.layout.nodes)
    click_tag(qtbot, widget, node)
    assert all(in_view(widget, child) for child in widget.hierarchy.children(node))
    click_tag(qtbot, widget, node)
    assert len(widget.drawing.layout.nodes) == count


def test_depth_orientation_and_fit(qtbot, show):
    widget = show(hierarchy_of(full_counts(7)))
    widget.tools.levels.setValue(1)
    assert len(widget.drawing.layout.nodes) == 3
    qtbot.mouseClick(widget.tools.sideways, LEFT)
    assert widget.canvas.pixel_of(1).x() == widget.canvas.pixel_of(2).x()
    qtbot.mouseClick(widget.tools.unfold, LEFT)
    qtbot.mouseClick(widget.tools.fit, LEFT)
    assert all(in_view(widget, node) for node in range(255))


def test_keys_walk_and_fold(qtbot, show):
    widget = show(hierarchy_of(full_counts(7)))
    clicks = []
    widget.node_clicked.connect(clicks.append)
    for key in ("Home", "Down", "Right", "Down", "Left", "Up", "Return"):
        qtbot.keyClick(widget.canvas, getattr(Qt.Key, f"Key_{key}"))
    assert clicks == [0, 1, 2, 5, 4, 1]
    assert widget.drawing.folded[1]


def test_search_goes_to_a_folded_node(qtbot, show):
    widget = show(
        hierarchy_of(full_counts(7), lambda node: "습도 High" if node in (90, 200) else "x")
    )
    widget.tools.search.setText("도 hi")
    qtbot.waitUntil(lambda: widget.tools.finds.text() == "2 found")
    for node in (90, 200, 90):
        qtbot.keyClick(widget.tools.search, Qt.Key.Key_Return)
        assert in_view(widget, node) and widget.canvas.marks.chosen == node


def test_the_outline_and_the_picture_follow_each_other(qtbot, qtmodeltester, show):
    widget = show(hierarchy_of(full_counts(4)))
    qtbot.mouseClick(widget.tools.outline, LEFT)
    model = widget.outline.model()
    qtmodeltester.check(model)
    with qtbot.waitSignal(widget.node_clicked, check_params_cb=lambda node: node == 30):
        widget.outline.setCurrentIndex(model.index_of(30))
    assert in_view(widget, 30)
    widget.choose(1)
    assert widget.outline.currentIndex().data().startswith("= 1: node 1")


def test_the_minimap_moves_the_view(qtbot, show):
    widget = show(hierarchy_of(chain_counts(40)))
    qtbot.mouseClick(widget.tools.unfold, LEFT)
    assert not in_view(widget, 80)
    qtbot.mouseClick(widget.minimap, LEFT, pos=widget.minimap.rect().bottomRight() - QPoint(5, 5))
    assert in_view(widget, 80)


def test_a_path_is_unfolded_and_lit(show):
    widget = show(hierarchy_of(full_counts(7)))
    widget.light_path(widget.hierarchy.lineage(200))
    lit = widget.grab().toImage()
    widget.light_path([])
    assert in_view(widget, 200) and widget.grab().toImage() != lit


def test_a_clicked_node_stays_in_view_when_the_picture_shrinks(show):
    widget = show(hierarchy_of(full_counts(7)))
    shown = widget.drawing.layout.nodes.tolist()
    widget.choose(shown[-1])
    widget.resize(760, 300)
    assert widget.drawing.layout.nodes.tolist() == shown and in_view(widget, shown[-1])


def test_a_growing_tree_keeps_folds_and_view_and_shows_its_focus(qtbot, show):
    small = hierarchy_of([2, 2, 2, 0, 0, 0, 0])
    widget = show(small)
    click_tag(qtbot, widget, 1)
    drag(qtbot, widget, QPoint(30, 0))
    zoom = widget.canvas.zoom
    grown = hierarchy_of([2, 2, 2, 0, 0, 0, 2, 0, 0], focus=8)
    widget.set_hierarchy(
        replace(grown, weights=grown.weights * small.weights[0] / grown.weights[0])
    )
    assert widget.drawing.folded[1] and widget.canvas.zoom == zoom
    assert in_view(widget, 8)
    widget.set_hierarchy(hierarchy_of(full_counts(2), classes=2))
    assert not widget.drawing.folded.any()


@pytest.mark.parametrize(
    "counts",
    [full_counts(15), chain_counts(1000), [5000] + [0] * 5000],
    ids=["big", "deep", "wide"],
)
def test_a_huge_tree_makes_only_the_labels_in_view(qtbot, show, counts):
    asked = set()
    widget = show(hierarchy_of(counts, lambda node: asked.add(node) or "x"))
    assert in_view(widget, 0)
    widget.show_depth(1000)
    assert len(widget.drawing.layout.nodes) == len(counts)
    widget.canvas.look(QPointF(*widget.drawing.layout.centres[-1]), 1.0)
    drag(qtbot, widget, QPoint(40, 30))
    widget.grab()
    widget.canvas.fit()
    widget.grab()
    assert len(counts) - 1 in asked and len(asked) < 400
    size = widget.picture_size()
    assert size.width() * size.height() < 17e6


def test_the_picture_holds_what_is_out_of_view(show):
    tree = hierarchy_of(chain_counts(12), classes=4)
    shares = np.tile([1.0, 0, 0, 0], (25, 1))
    shares[24] = 0, 0, 0, 1
    widget = show(replace(tree, shares=shares, names=()))
    widget.show_depth(12)
    image = QImage(widget.picture_size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        widget.paint_picture(painter, image.rect())
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    assert (pixels[-60:] == theme.current().colour(3).rgb()).any()


def test_lone_empty_faded_and_numeric_nodes_paint(show):
    lone = hierarchy_of([0])
    tree = hierarchy_of([2, 0, 0])
    for odd in (
        replace(lone, weights=np.zeros(1), shares=np.zeros((1, 3))),
        replace(tree, shares=None, names=(), values=np.array([1e308, -1e308, np.nan])),
        replace(tree, shares=None, faded=np.array([False, True, True])),
        hierarchy_of([2, 0, 0], classes=1000),
    ):
        widget = show(odd)
        image = widget.canvas.grab().toImage()
        assert len(np.unique(np.frombuffer(image.constBits(), np.uint32))) > 10


def test_a_tip_gives_the_whole_label_as_text():
    tip = node_tip(hierarchy_of([2, 0, 0], lambda node: "<img src=x>" + "가" * 80), 1)
    assert "&lt;img src=x&gt;" + "가" * 80 in tip
    assert "class 1: 2 (100%)" in tip
