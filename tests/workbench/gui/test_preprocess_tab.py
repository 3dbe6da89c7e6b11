import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.driver import LEFT, settle
from workbench.files.reading import read_table
from workbench.gui.tabs.preprocess.label_order import LabelOrderDialog
from workbench.gui.tabs.preprocess.steps import listed_filters


@pytest.fixture
def tab(namu):
    namu.open("sample:penguins")
    return namu.go("preprocess")


def pick(menu, text):
    (action,) = [action for action in menu.actions() if action.text() == text]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    settle()


def index_of(tab, name):
    model = tab.columns.list.columns
    return model.index([entry.column.name for entry in model.entries].index(name))


def chip(tab, name, key, choice):
    """Two clicks."""
    view = tab.columns.list
    QTest.mouseClick(view.viewport(), LEFT, pos=view.chip_places(index_of(tab, name))[key].center())
    pick(tab.columns.menu, choice)


def add(tab, title, **settings):
    tab.steps.menu.popup(tab.steps.add.pos())
    pick(tab.steps.menu, title)
    for name, value in settings.items():
        tab.editor.form.editors[name].set(value)
    tab.editor.try_out()
    settle()


def click_step(tab, place):
    steps = tab.steps.list
    QTest.mouseClick(steps.viewport(), LEFT, pos=steps.visualItemRect(steps.item(place)).center())
    settle()


def type_over(view, index, text):
    view.setCurrentIndex(index)
    view.edit(index)
    (line,) = [each for each in view.findChildren(QLineEdit) if each.isVisible()]
    line.setText(text)
    QTest.keyClick(line, Qt.Key.Key_Return)
    settle()


def test_opening_shows_every_column_and_a_bar_selects_its_rows(namu, tab):
    charts = tab.pane.report.charts
    assert [chart.drawing.chart.title for chart in charts] == list(namu.context.table.names)
    namu.click_chart(charts[0], 1, 20)
    assert len(namu.context.selection) == 168
    namu.press("Keep these rows")
    assert namu.context.table.rows == 168
    assert "168" in tab.steps.list.item(0).text()


def test_kind_role_and_name_change_in_two_clicks_and_undo(namu, tab):
    chip(tab, "body_mass_g", "kind", "Nominal")
    chip(tab, "island", "role", "Set aside")
    chip(tab, "sex", "role", "Target")
    type_over(tab.columns.list, index_of(tab, "sex"), "성별")
    table = namu.context.table
    assert (table["body_mass_g"].kind, table["island"].aside) == ("nominal", True)
    assert table.target == "성별"
    assert tab.columns.list.currentIndex().data() == "성별"
    for _ in range(4):
        namu.menu("undo")
    assert (namu.context.table.target, tab.steps.list.count()) == ("species", 0)
    namu.menu("redo")
    assert namu.context.table["body_mass_g"].kind == "nominal"


def test_labels_are_put_in_order(namu, tab):
    chip(tab, "island", "kind", "Order labels…")
    dialog = tab.findChild(LabelOrderDialog)
    for text in ("Sort", "Down", "Apply"):
        namu.press(text, dialog)
    assert namu.context.table["island"].labels == ("Dream", "Biscoe", "Torgersen")


def test_search_narrows_the_list_and_shows_statistics(namu, tab):
    QTest.keyClicks(tab.columns.search, "MASS")
    settle()
    assert tab.columns.list.columns.rowCount() == 1
    (grid,) = namu.grids(tab.columns.details)
    figures = {str(name): value for name, value in grid.grid.cells}
    assert (figures["Missing"], round(figures["Mean"])) == (2, 4202)


def test_a_mostly_numeric_column_warns_until_it_is_mended(namu, tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("mark,y\n" + "".join(f"{n % 40},a\n" for n in range(199)) + "absent,b\n")
    namu.open(path)
    tab = namu.go("preprocess")
    assert "199 of 200" in namu.text(tab.columns.details)
    chip(tab, "mark", "kind", "Numeric")
    assert "199 of 200" not in namu.text(tab.columns.details)
    assert "absent" in tab.notices.text()


def test_cells_are_edited_copied_and_exported(namu, tab, tmp_path, answer_dialogs):
    namu.view("data")
    cells = tab.pane.cells
    type_over(cells, cells.rows.index(3, 1), "40.5")
    assert namu.context.table["bill_length_mm"].values[3] == 40.5
    assert cells.currentIndex().data() == "40.5"
    type_over(cells, cells.rows.index(3, 1), "long")
    assert "holds numbers" in namu.window.banner.text()
    assert len(namu.context.dataset.steps) == 1
    namu.press("Copy", tab.pane)
    assert "40.5" in QGuiApplication.clipboard().text().splitlines()[4]
    answer_dialogs(tmp_path / "out.csv")
    namu.press("Export…", tab.pane)
    assert read_table(tmp_path / "out.csv")["bill_length_mm"].values[3] == 40.5


def test_a_step_is_previewed_applied_edited_moved_and_removed(namu, tab):
    add(tab, "Discretise", bins=3)
    assert len(tab.preview.pane.report.charts) == 2
    assert not namu.context.dataset.steps
    namu.press("Apply")
    assert tab.pane.isVisible()
    add(tab, "Fill missing values")
    namu.press("Apply")

    click_step(tab, 0)
    tab.editor.form.editors["bins"].set(4)
    namu.press("Apply")
    assert len(namu.context.table["body_mass_g"].labels) == 4
    click_step(tab, 1)
    namu.press(tab.steps.up)
    assert [step.kind for step in namu.context.dataset.steps] == ["impute", "discretize"]
    namu.press(tab.steps.remove)
    assert [step.kind for step in namu.context.dataset.steps] == ["discretize"]


def test_the_player_replays_a_step(namu, tab):
    add(tab, "Discretise", method="mdl")
    namu.press(tab.preview.player.step_button)
    assert "is best cut at" in namu.text(tab.preview)
    namu.press("Before and after")
    assert "is cut into" in namu.text(tab.preview)


def test_a_bad_expression_is_explained_and_changes_nothing(namu, tab):
    add(tab, "Compute a column", expression="body_mas / 1000")
    namu.press("Apply")
    assert "no column body_mas" in namu.text(tab.preview)
    namu.press("Cancel")
    assert tab.pane.isVisible()
    assert not namu.context.dataset.steps


def test_editing_a_row_step_keeps_its_rows(namu, tab):
    namu.context.select(np.arange(1, 11))
    settle()
    namu.press("Keep these rows")
    click_step(tab, 0)
    tab.editor.form.editors["keep"].widget.click()
    namu.press("Apply")
    assert namu.context.table.rows == 334


def test_every_filter_in_the_menu_has_a_preview_or_a_reason(namu, tab):
    for method in listed_filters():
        add(tab, method.title)
        assert tab.preview.pane.report.report, method.kind


def test_the_views_answer_clicks(namu, tab):
    namu.view("similarity")
    namu.click_cell(namu.grids()[0], 3, 2)
    assert tab.pane.report.charts[0].drawing.chart.y.title == "body_mass_g"
    assert "dot product" in namu.text(tab.explain)

    namu.view("signal")
    chart = tab.pane.report.charts[0]
    namu.drag(chart, (chart.drawing.handles[0].value(), 36), (200, 36), (100, 36))
    assert tab.pane.report.charts[0].drawing.handles[0].value() == pytest.approx(100, abs=2)
    namu.press("Add as column")
    assert "bill_length_mm_filtered" in namu.context.table

    namu.click_chart(namu.view("ranking").charts[0], 0.2, 0)
    assert "lowers the entropy" in namu.text(tab.explain)
    namu.press("Keep the best 4 columns")
    assert len(namu.context.table.inputs) == 4
