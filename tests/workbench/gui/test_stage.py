"""Projector mode without a lesson."""

from PySide6.QtCore import Qt

from algorithms import catalog
from tests.driver import settle
from workbench.gui.panes.place import Place

DOWN, UP = Qt.Key.Key_PageDown, Qt.Key.Key_PageUp


def test_the_stage_keeps_an_opened_step_and_a_clicker_drives_it(namu):
    namu.open("sample:iris-two-class")
    tab = namu.go("classify")
    namu.run("perceptron")
    tab.player.go_to((1, 2))
    settle()
    namu.key(DOWN)
    assert tab.player.positions == (1, 2)
    words = namu.text(tab.explain)
    namu.menu("projector")
    tab = namu.tab
    assert tab.player.positions == (1, 2) and namu.text(tab.explain) == words
    assert not tab.side.is_open and tab.pane.width() + tab.explain.width() > 1280
    seen = []
    for key in (DOWN, UP, UP, UP, UP, DOWN):
        namu.key(key)
        seen.append(tab.player.positions)
    assert seen == [(1, 3), (1, 2), (1, 1), (1, 0), (1,), (2,)]
    namu.menu("projector")
    assert namu.tab.player.positions == (2,) and namu.tab.side.is_open


def test_the_stage_keeps_a_views_options_and_the_run_beside_it(namu):
    namu.open("sample:iris")
    tab = namu.go("cluster")
    first = namu.run("k-means")
    tab.show_run(namu.run("k-means", k=4), first)
    settle()
    namu.choose(tab.pane.options.controls["x"], "sepalwidth")
    namu.menu("projector")
    assert namu.tab.beside is first
    assert namu.tab.pane.options.controls["x"].currentText() == "sepalwidth"


def test_the_stage_keeps_a_filters_replay(namu):
    namu.open("sample:iris")
    namu.tab.present(Place(steps=(1,)), catalog.method("standardize")())
    settle()
    namu.menu("projector")
    namu.key(DOWN)
    assert namu.tab.player.positions == (2,) and not namu.tab.columns.isVisible()
