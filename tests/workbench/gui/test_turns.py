"""Tabs and heavy pages are built over several turns. Whatever comes between, they end up whole."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from algorithms.core.text import Text
from algorithms.report.blocks import Grid
from algorithms.report.chart import Axis, Chart, Points
from tests.driver import settle
from workbench.gui.blocks.grid import GridWidget
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.tabs.method_tab import MethodTab
from workbench.session.selection import Selection


def test_the_first_window_waits_for_no_heavy_import():
    script = (
        "import sys, workbench.cli, workbench.gui.shell.app as app\n"
        "application, window = app.QApplication([]), app.MainWindow()\n"
        "assert not {'numpy', 'pydantic', 'pyqtgraph'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=True)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda namu: None,
        lambda namu: [namu.window.show_tab(key) for key in ("cluster", "tree", "classify")],
        lambda namu: namu.window.restyled.emit(),
        lambda namu: namu.window.documents.adopt(namu.session),
    ],
    ids=["nothing", "other tabs", "another look", "other work"],
)
def test_a_tab_that_is_interrupted_while_it_is_built_still_works(namu, meanwhile):
    namu.open("sample:iris")
    namu.window.show_tab("classify")
    meanwhile(namu)
    settle()
    tabs = [tab for tab in namu.window.findChildren(MethodTab) if tab.key == "classify"]
    assert [tab.isVisible() for tab in tabs] == [True]
    assert namu.run("c45").evaluation is not None


def heavy_page(title):
    x = np.arange(3.0)
    chart = Chart(Text(title), Axis("x"), Axis("y"), (Points(x, x, ids=np.arange(3)),))
    return [chart, *(Grid(Text(title), ["a"], [[number]]) for number in range(3))]


def test_a_page_that_is_replaced_while_it_is_prepared_leaves_nothing(qtbot):
    qtbot.addWidget(view := ReportView())
    view.show()
    view.show_report(heavy_page("First"))
    view.show_report(second := heavy_page("Second"))
    view.show_selection(chosen := Selection(np.array([1])))
    settle()
    assert [block for block, widget in view.widgets if widget.isVisible()] == second
    assert len(view.findChildren(GridWidget)) == 3
    assert view.charts[0].drawing.clouds[0]._selection is chosen
