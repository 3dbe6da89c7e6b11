import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QSpinBox,
)

from algorithms.contract.steps import Step
from algorithms.filters.columns.scale import Standardize
from algorithms.methods.cluster.kmeans.method import KMeans
from tests.driver import LEFT, Driver, answer_prompt, settle
from workbench.files.samples import samples
from workbench.folders import home
from workbench.gui.base.jobs import hub
from workbench.lessons import TABS


@pytest.fixture
def clustered(namu):
    namu.open("sample:iris")
    namu.go("cluster")
    namu.run("k-means")
    return namu


@pytest.fixture
def endless(monkeypatch):
    """Makes k-means run until it is stopped. The event is set once it has begun."""
    begun = threading.Event()

    def fit(self, table):
        while True:
            begun.set()
            yield Step(0.5)

    monkeypatch.setattr(KMeans, "fit", fit)
    return begun


def test_a_sample_opens_with_one_click_from_any_tab(namu):
    namu.window.show_tab("reduce")
    listed = namu.window.welcome.lists["samples"]
    QTest.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(listed.item(0)).center())
    settle()
    assert namu.context.dataset.name == samples()[0].name and namu.tab.key == "reduce"


def test_a_file_opens_from_the_button_a_drop_or_the_clipboard(namu, answer_dialogs, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n1.5,a\n2,b\n")
    answer_dialogs(path)
    namu.press("Open a file…")
    assert "a.csv: 2 rows, 2 columns" in namu.text()
    assert f"recent:{path}" in namu.window.menus.actions
    QGuiApplication.clipboard().setText("p\tq\n1.5\t2\n")
    namu.menu("paste")
    assert namu.context.table.names == ("p", "q")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    no_keys = Qt.KeyboardModifier.NoModifier
    answer_prompt("Start a new project")
    namu.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, no_keys))
    settle()
    assert namu.context.table.names == ("x", "y")


@pytest.mark.parametrize(
    "content", [b"", b"\x00\x01\x02\xff" * 50, b"a,b\n1,2\n3,4,5\n6,7\n", None]
)
def test_a_bad_file_leaves_the_work_as_it_was(clustered, tmp_path, content):
    path = tmp_path / "bad.csv"
    if content is not None:
        path.write_bytes(content)
    clustered.open(path)
    assert "bad.csv" in clustered.window.banner.text() or "line 3" in clustered.window.banner.text()
    assert clustered.context.table.rows == 150 and len(clustered.session.runs) == 1


def test_a_setting_out_of_range_is_named(namu):
    namu.open("sample:iris")
    tab = namu.go("cluster")
    assert namu.run("dbscan", eps=-1.0) is None
    assert "must be" in tab.panel.objection.text()


def test_automatic_stays_automatic(namu):
    namu.open("sample:weather")
    namu.go("tree")
    assert namu.run("c45").algorithm.max_depth is None


def test_columns_are_ticked_in_a_drop_down(namu):
    namu.open("sample:iris")
    tab = namu.go("reduce")
    namu.run("vif")
    menu = tab.panel.form.editors["dropped"].widget.menu()
    menu.popup(tab.pos())
    names = menu.findChild(QAbstractItemView)
    assert menu.rect().contains(names.geometry()) and names.height() > 80
    names.item(2).setCheckState(Qt.CheckState.Checked)
    menu.close()
    assert namu.run().algorithm.dropped == ("petallength",)


def test_an_objection_offers_its_mend(namu):
    namu.open("sample:iris")
    tab = namu.go("tree")
    assert namu.run("id3") is None
    namu.press(tab.panel.objection.findChildren(QAbstractButton)[-1])
    assert namu.run() is not None


def test_a_lasso_selects_rows_everywhere(clustered):
    chart = clustered.tab.pane.report.charts[0]
    cloud = chart.clouds[0]
    left, bottom, top = cloud.x.min() - 0.1, cloud.y.min() - 0.1, cloud.y.max() + 0.1
    clustered.press("Lasso")
    clustered.drag(chart, (left, bottom), (-1.3, bottom), (-1.3, top), (left, top))
    assert clustered.context.selection.ids.tolist() == list(range(1, 51))
    assert clustered.window.workspace.selected.view.rows.rowCount() == 50
    clustered.press("Drop these rows")
    assert clustered.context.table.ids[0] == 51
    assert "earlier data" in clustered.tab.notices.text()
    clustered.menu("undo")
    assert clustered.context.table.rows == 150 and "earlier" not in clustered.tab.notices.text()


def test_a_click_on_a_point_selects_its_row(clustered):
    chart = clustered.tab.pane.report.charts[0]
    cloud = chart.clouds[0]
    top = int(cloud.y.argmax())
    clustered.click_chart(chart, cloud.x[top], cloud.y[top])
    assert clustered.context.selection.ids.tolist() == [top + 1]


def test_clusters_become_a_column_and_a_tree(clustered):
    clustered.press("Add as column")
    assert clustered.context.table.names[-1] == "cluster"
    clustered.press("Explain with a tree")
    run = clustered.tab.run
    assert clustered.tab.key == "tree" and run.fitted.table.target == "cluster"
    assert "class" not in run.fitted.used and clustered.context.table.target == "class"


def test_two_runs_stand_side_by_side(clustered):
    clustered.run(k=5)
    history = clustered.tab.history
    place = history.visualItemRect(history.item(1)).center()
    QTest.mouseClick(history.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, place)
    settle()
    assert clustered.tab.second.isVisible() and clustered.tab.second.report.charts


def test_pca_is_drawn_and_can_become_the_dataset(namu):
    namu.open("sample:iris")
    tab = namu.go("reduce")
    namu.run("pca", components=2)
    assert any(chart.has_rows for chart in tab.pane.report.charts)
    namu.press("Use as dataset")
    assert len(namu.context.table.inputs) == 2
    namu.menu("undo")
    assert len(namu.context.table.inputs) == 4


def test_quick_changes_all_land_in_order(namu):
    namu.open("sample:iris")
    for _ in range(3):
        namu.context.add_step(Standardize())
    namu.context.undo()
    settle()
    assert len(namu.context.dataset.steps) == 2


def test_stop_ends_a_run_and_keeps_nothing(namu, endless):
    namu.open("sample:iris")
    tab = namu.go("cluster")
    tab.run_button.click()
    assert endless.wait(60) and tab.run_button.text() == "Stop"
    namu.press("Stop")
    assert not namu.session.runs and tab.run_button.text() == "Run"


def test_closing_in_mid_run_ends_the_worker(namu, endless):
    namu.open("sample:iris")
    namu.go("cluster").run_button.click()
    assert endless.wait(60) and namu.window.close()
    settle(60)
    assert not hub().jobs


def test_an_unexpected_error_is_logged_and_leaves_the_work_open(clustered, monkeypatch):
    monkeypatch.setattr(KMeans, "fit", lambda self, table: 1 / 0)
    clustered.run()
    clustered.press("Copy details")
    assert "ZeroDivisionError" in QGuiApplication.clipboard().text()
    assert "ZeroDivisionError" in (home() / "namu.log").read_text(encoding="utf-8")
    assert clustered.crashes.pop() and len(clustered.session.runs) == 1


def test_unsaved_work_prompts_and_reopens_whole(clustered, answer_dialogs, tmp_path):
    clustered.menu("notes")
    QTest.keyClicks(QApplication.activeWindow().focusWidget(), "three kinds")
    answer_prompt("Cancel")
    assert not clustered.window.close()
    answer_dialogs(tmp_path / "work")
    answer_prompt("Save")
    clustered.menu("sample:weather.nominal")
    assert clustered.context.table.rows == 14
    clustered.open(tmp_path / "work.namu")
    assert clustered.session.notes == "three kinds" and not clustered.session.unsaved
    assert clustered.tab.pane.report.charts


def test_work_is_offered_back_after_a_crash(clustered):
    documents = clustered.window.documents
    documents.keep_copy()
    settle()
    second = Driver()
    assert not second.window.documents.recovery.abandoned()
    documents.recovery._lock.unlock()  # as the death of its process would
    second.window.documents.offer_recovery()
    second.press("Recover")
    assert len(second.session.runs) == 1 and second.session.unsaved
    second.close()
    assert not list((home() / "recovery").glob("*.namu"))


def test_language_and_projector_keep_the_work_and_fit_the_screen(clustered):
    clustered.menu("ko")
    clustered.menu("projector")
    assert clustered.tab.run_button.text() == "실행" and clustered.tab.pane.report.charts
    assert QApplication.font().pixelSize() > 16
    for key in TABS:
        clustered.go(key)
        least = clustered.window.minimumSizeHint()
        assert least.width() <= 1366 and least.height() <= 700, key


@pytest.mark.parametrize("key", TABS)
def test_every_control_has_an_accessible_name(clustered, key):
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSpinBox, QAbstractSlider, QAbstractItemView)
    unnamed = [
        (type(control).__name__, type(control.parent()).__name__)
        for kind in kinds
        for control in clustered.go(key).findChildren(kind)
        if control.isVisible()
        and not isinstance(control, QScrollBar | QHeaderView)
        and not control.objectName().startswith("qt_")
        and not control.inherits("QTableCornerButton")
        and not (control.accessibleName() or (kind is QAbstractButton and control.text()))
    ]
    assert unnamed == []


def test_closed_data_leaves_memory(namu, qtbot):
    namu.open("sample:iris")
    for tab in ("classify", "cluster", "tree"):
        namu.go(tab)
        namu.run()
    values = weakref.ref(namu.context.table.columns[0].values)
    namu.open("sample:wine")
    qtbot.waitUntil(lambda: values() is None, timeout=30_000)


def test_rows_sort_without_losing_their_numbers(clustered):
    clustered.context.select(np.array([1, 2, 3]))
    view = clustered.window.workspace.selected.view
    settle()
    header = view.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPointF(header.sectionSize(0) / 2, 5).toPoint())
    settle()
    assert [view.rows.headerData(n, Qt.Orientation.Vertical) for n in range(3)] == ["3", "2", "1"]


def test_a_result_that_a_later_run_outdates_says_so(namu, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,z,y\n" + "1,5,a\n2,3,a\n8,1,b\n9,2,b\n" * 3)
    namu.open(path)
    tab = namu.go("cluster")
    first = namu.run("k-means")
    namu.context.set_target(None)
    namu.go("reduce")
    namu.run("pca")
    namu.go("cluster")
    assert not namu.session.is_current(first) and "earlier data" in tab.notices.text()
