"""The Tree View tab, from opening a sample to the drawn tree."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from tests.driver import LEFT, settle
from tests.workbench.gui.tree.test_layout import assert_apart
from workbench.gui.tree.widget import READABLE
from workbench.render.text import as_text


def grown(namu, sample, kind="c45", **settings):
    namu.open(f"sample:{sample}")
    namu.go("tree")
    namu.run(kind, **settings)
    return viewer(namu)


def viewer(namu):
    return namu.tab.pane.report.trees[0]


def click(tree, node):
    QTest.mouseClick(tree.canvas.viewport(), LEFT, pos=tree.canvas.pixel_of(node).toPoint())
    settle()


def labels(tree, nodes):
    return [str(tree.hierarchy.label(node)) for node in sorted(nodes)]


def explanation(namu):
    return as_text(namu.tab.explain.report.report)


def compare_with(namu, words):
    namu.press("Compare with…")
    menu = namu.tab.compare_menu
    (entry,) = [action for action in menu.actions() if words in action.text()]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
    settle()


@pytest.mark.parametrize(("sample", "nodes"), [("credit-g", 140), ("soybean", 93)])
def test_a_large_tree_opens_readable_and_nothing_overlaps(namu, sample, nodes):
    tree = grown(namu, sample)
    assert tree.hierarchy.sizes[0] == nodes
    assert tree.canvas.zoom >= READABLE and len(tree.drawing.layout.nodes) >= 13
    assert not tree.minimap.isVisible()
    assert_apart(tree.drawing.layout)
    namu.press("Unfold all")
    assert len(tree.drawing.layout.nodes) == nodes
    assert_apart(tree.drawing.layout)


def test_a_node_says_why_and_selects_its_rows_and_a_row_lights_its_path(namu):
    tree = grown(namu, "weather", "id3")
    assert "0.247" in explanation(namu)
    click(tree, 1)
    assert "humidity" in explanation(namu) and "0.247" not in explanation(namu)
    assert namu.context.selection.ids.tolist() == [1, 2, 8, 9, 11]
    namu.context.select(np.array([6]))
    settle()
    assert labels(tree, tree.canvas.marks.path) == ["outlook", "windy", "no"]


def test_a_tree_from_classify_opens_with_one_click(namu):
    namu.open("sample:iris")
    namu.go("classify")
    run = namu.run("c45")
    namu.press("Show in Tree View")
    assert namu.tab.key == "tree" and namu.tab.run is run
    assert labels(viewer(namu), [0]) == ["petalwidth"]


def test_two_methods_side_by_side(namu):
    grown(namu, "contact-lenses")
    compare_with(namu, "ID3")
    left, right = viewer(namu), namu.tab.second.report.trees[0]
    assert (left.hierarchy.sizes[0], right.hierarchy.sizes[0]) == (7, 15)
    assert left.isVisible() and right.isVisible()
    click(right, 1)
    assert len(namu.context.selection) == 12
    compare_with(namu, "one tree only")
    assert not namu.tab.second.isVisible()
    compare_with(namu, "2. ID3")
    assert namu.tab.beside.number == 2


def test_a_partner_that_cannot_grow_says_why_and_is_forgotten(namu):
    grown(namu, "iris")
    compare_with(namu, "ID3")
    assert "ID3" in namu.tab.failure.text()
    assert namu.run("c45").number == 2 and namu.tab.beside is None


def test_the_calculator_works_before_any_tree(namu):
    namu.open("sample:iris")
    namu.go("tree")
    report = namu.view("calculator")
    for typed, shown in (("9 5", "0.459"), ("9 five", "“five” is not a count"), ("1 1 2", "1.5")):
        entry = namu.tab.pane.options.controls["counts"]
        entry.selectAll()
        QTest.keyClicks(entry, typed)
        QTest.keyClick(entry, Qt.Key.Key_Return)
        settle()
        assert shown in as_text(report.report)
    namu.run("c45")
    assert namu.tab.pane.key == "tree"


def test_every_export(namu, answer_dialogs, tmp_path):
    grown(namu, "weather")
    paths = {suffix: tmp_path / f"나무.{suffix}" for suffix in ("png", "svg", "pdf", "dot", "txt")}
    for path in paths.values():
        answer_dialogs(path)
        namu.press("Export…")
    assert QImage(str(paths["png"])).size() == viewer(namu).picture_size() * 2
    assert {"outlook", "overcast", "windy"} <= set(
        ElementTree.parse(paths["svg"]).getroot().itertext()
    )
    assert paths["pdf"].read_bytes().startswith(b"%PDF")
    assert paths["dot"].read_text("utf-8").count(" -> ") == 7
    assert "overcast: yes (4)" in paths["txt"].read_text("utf-8")
    namu.view("rules")
    answer_dialogs(paths["txt"].with_name("rules.txt"))
    namu.press("Export…")
    assert "outlook = overcast" in (tmp_path / "rules.txt").read_text("utf-8")


def test_the_replay_grows_the_tree_in_one_viewer(namu):
    tree = grown(namu, "weather", "id3")
    sizes = []
    while 8 not in sizes and len(sizes) < 30:
        namu.press("Step")
        assert viewer(namu) is tree
        sizes.append(len(tree.drawing.layout.nodes))
    assert list(dict.fromkeys(sizes)) == [1, 4, 6, 8]
    namu.view("tree")
    assert tree.canvas.marks.chosen is None


def test_a_student_grows_a_tree_by_hand(namu):
    tree = grown(namu, "weather", "manual-tree")
    for leaf in (0, 1, 3):
        click(tree, leaf)
        namu.click_cell(namu.grids(namu.tab.explain.report)[0], 0, 0)
    assert labels(tree, [0, 1, 3]) == ["outlook", "humidity", "windy"]
    assert len(tree.drawing.layout.nodes) == 8 and "100" in explanation(namu)


def test_a_hand_grown_tree_never_shows_the_rows_that_score_it(namu):
    tree = grown(namu, "iris", "manual-tree")
    click(tree, 0)
    namu.click_cell(namu.grids(namu.tab.explain.report)[0], 0, 0)
    run = namu.tab.run
    assert tree.hierarchy.weights[0] == 99 and len(tree.hierarchy.weights) == 3
    assert not set(run.fitted.table.ids) & set(run.evaluation.ids)
    assert "51 rows held back" in str(namu.tab.notices_of(run)[-1])


def test_nodes_give_the_share_of_their_largest_class(namu):
    drawing = grown(namu, "weather", "id3").drawing
    assert [drawing.words(node).share for node in range(3)] == ["64%", "60%", "100%"]


def test_a_forest_shows_the_member_that_is_picked(namu):
    tree = grown(namu, "iris", "random-forest", trees=3)
    first = tree.hierarchy
    namu.choose(namu.tab.pane.options.controls["member"], "3")
    assert viewer(namu).hierarchy.shares[0].tolist() != first.shares[0].tolist()
