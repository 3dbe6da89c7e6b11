import numpy as np
import pytest
from PySide6.QtCore import QPoint, QStandardPaths, Qt
from PySide6.QtGui import QFont, QFontMetrics, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QTableView

from algorithms import catalog
from algorithms.core.table import Column, Table
from algorithms.core.text import Remark, Text
from algorithms.report.blocks import Beside, Grid, Reply
from algorithms.report.chart import Axis, Chart, Labels, Points
from algorithms.report.row_names import with_row_names
from tests.driver import LEFT, settle
from workbench.gui.base import theme
from workbench.gui.base.widgets import Banner, shortened
from workbench.gui.forms.method_chooser import by_family, closeness

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def classify(namu):
    namu.open("sample:iris")
    return namu.go("classify")


@pytest.mark.parametrize(
    ("typed", "kind"),
    [
        ("j48", "c45"),
        ("weka.classifiers.bayes.NaiveBayes", "naive-bayes"),
        ("one-r", "one-r"),
        ("로지스틱", "logistic"),
        ("random for", "random-forest"),
    ],
)
def test_a_method_is_found_by_any_of_its_names(typed, kind):
    assert max(catalog.methods("learner"), key=lambda m: closeness(m, typed)).kind == kind


def test_every_method_is_listed_under_one_family():
    methods = [method for method in catalog.methods() if method.role != "filter"]
    families = by_family(methods)
    assert sum(map(len, families.values())) == len(methods)
    assert catalog.method("c45") in families["Decision trees"]
    assert list(by_family([type("Outsider", (), {})])) == ["Plug-ins"]


def test_the_chooser_searches_and_takes_weka_lines(namu, classify):
    chooser = classify.panel.chooser
    QTest.keyClick(chooser, Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
    settle()
    assert chooser.popup.objections[catalog.method("linear-regression")] is not None
    QTest.keyClicks(chooser.popup.search, "naivebayes\r")
    assert classify.panel.method.kind == "naive-bayes" and not chooser.popup.isVisible()
    QTest.keyClicks(chooser, "J")
    QTest.keyClicks(chooser.popup.search, "48 -M 7\r")
    assert classify.panel.algorithm().min_leaf == 7
    QGuiApplication.clipboard().setText("J48 -nonsense")
    QTest.keyClick(chooser, Qt.Key.Key_V, CONTROL)
    assert "-nonsense" in classify.panel.objection.text()


def test_a_tab_opens_on_a_method_that_can_run(namu, classify):
    namu.choose(namu.window.menus.bar.target, "petalwidth")
    assert classify.panel.method.kind != "c45" and classify.panel.fits()


def test_notices_move_no_control(namu, classify):
    namu.run("one-r")
    controls = (classify.run_button, classify.player.step_button, classify.pane.strip)

    def places():
        settle()
        return [control.mapTo(namu.window, QPoint()) for control in controls]

    before = places()
    for banner in (
        namu.window.banner,
        classify.notices,
        classify.failure,
        classify.panel.objection,
    ):
        banner.tell("A long notice. " * 30)
        assert places() == before and banner.isVisible()


def test_notices_that_matter_are_all_shown_with_their_names_as_text(qtbot):
    qtbot.addWidget(banner := Banner())
    weighty = [Text("{name} is set aside.", name=name) for name in ("<i>a", "b", "c")]
    banner.tell_all([Remark("Quiet."), *weighty])
    assert banner.text() == "\n".join(map(str, weighty))
    assert ">&lt;i&gt;a</span>" in banner._label.property("text")


def test_folded_panes_give_the_picture_their_room(namu, classify):
    assert not classify.explain.is_open
    namu.run("one-r")
    assert classify.explain.is_open
    narrow = classify.pane.width()
    for pane in (classify.side, classify.explain):
        namu.press(pane.fold)
    namu.view("confusion")
    assert classify.pane.width() > 1250
    for pane in (classify.side, classify.explain):
        namu.press(pane.fold)
    assert classify.pane.width() == narrow


def test_a_table_goes_under_its_chart_and_its_names_are_clickable(namu, classify):
    def table(columns):
        clicked = lambda row, _: Reply(rows=np.array([row + 1]))  # noqa: E731
        cells = [[123456.789] * columns] * 2
        return Grid("", ["a"] * columns, cells, ["first", "second"], on_cell=clicked)

    chart, pane = Chart("", Axis(), Axis(), []), classify.pane
    for columns, stacked in ((11, True), (2, False)):
        pane.show_instead([Beside([chart, table(columns)])])
        settle()
        grid = namu.grids()[0]
        assert (grid.y() > pane.report.charts[0].y()) == stacked
    names = grid.table.verticalHeader()
    QTest.mouseClick(names.viewport(), LEFT, pos=QPoint(9, names.sectionPosition(1) + 5))
    settle()
    assert namu.context.selection.ids.tolist() == [2]


@pytest.mark.parametrize("middle", [False, True])
def test_a_cut_never_falls_inside_a_number(qapp, middle):
    text, metrics = "age ≥ 12,345.678 and p = 9.16e-32", QFontMetrics(qapp.font())
    for width in range(20, 240, 3):
        words = shortened(text, metrics, width, middle=middle).replace("…", " ").split()
        assert all(word in text.split() for word in words if any(map(str.isdigit, word)))


def test_the_typeface_has_tabular_figures_and_leaves_signs_as_typed(namu):
    width = QFontMetrics(QApplication.font()).horizontalAdvance
    assert width("1111") == width("0000") and width("=>") >= width("=") + width(">") - 1


def test_points_carry_their_names():
    def named(count):
        labels = tuple(f"town {n}" for n in range(count))
        values = np.arange(count, dtype=float)
        names = Column("town", values, "text", labels).changed(identifies="name")
        table = Table.of([names])
        points = Points(values, values, table.ids[::-1])
        return with_row_names([Chart("", Axis(), Axis(), [points])], table)[0].layers

    points, labels = named(3)
    assert isinstance(labels, Labels) and labels.texts == ["town 2", "town 1", "town 0"]
    (points,) = named(200)
    assert points.row_name(0) == "town 199"


def test_ten_classes_have_ten_colours_and_shapes():
    for look in (theme.LIGHT, theme.DARK):
        assert len({look.shape(n) for n in range(10)}) == len(set(look.groups[:10])) == 10


def test_projector_mode_outlasts_the_fonts_that_windows_restores(namu, monkeypatch):
    original = QApplication.setStyleSheet

    def as_on_windows(application, sheet):
        original(application, sheet)
        QApplication.setFont(QFont("Segoe UI", 9), "QAbstractItemView")

    monkeypatch.setattr(QApplication, "setStyleSheet", as_on_windows)
    namu.menu("projector")
    for font in (QApplication.font(QTableView()), namu.window.menuBar().font()):
        assert font.pixelSize() > 16 and font.family() == "Pretendard"


def test_all_five_tabs_show_at_a_projector(namu):
    namu.open("sample:weather")
    namu.menu("projector")
    bar = namu.window.tabs.tabBar()
    assert bar.sizeHint().width() <= bar.width() and bar.font().pixelSize() > 16


def test_open_starts_in_documents(namu, monkeypatch):
    asked = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *a: asked.append(a[2]) or ("", ""))
    namu.menu("open")
    place = QStandardPaths.StandardLocation.DocumentsLocation
    assert asked == [QStandardPaths.writableLocation(place)]
