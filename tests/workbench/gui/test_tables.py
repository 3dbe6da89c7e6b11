"""Several tables in the window, from an order log to a report that next month refreshes."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from algorithms.contract.steps import finish
from tests.driver import settle
from tests.workbench.gui.test_preprocess_tab import add, chip, pick
from tests.workbench.shop import kind_of, write_shop
from workbench.files.project.archive import open_project
from workbench.gui.base import dialogs
from workbench.gui.tabs.naming import NamingDialog
from workbench.gui.tabs.preprocess.sheet import SheetDialog
from workbench.session.dataset import preparing


@pytest.fixture
def shop(namu, tmp_path, answer_dialogs, monkeypatch):
    """The customer list and January's log, with the log shown."""
    write_shop(tmp_path)
    namu.open(tmp_path / "customers.csv")
    answer_dialogs(tmp_path / "orders-jan.csv")
    monkeypatch.setattr(dialogs, "choose", lambda _, __, *all: all.index("Add to this project"))
    namu.menu("open")
    return namu.go("preprocess")


def names(namu):
    box = namu.window.menus.bar.table
    return [box.itemText(place) for place in range(box.count())]


def segments(table):
    """The names that each kind of customer has been given."""
    pairs = zip(table["customer"].values, table["cluster"].values, strict=True)
    return {(kind_of(int(customer)), table["cluster"].show(code)) for customer, code in pairs}


def test_a_log_becomes_named_segments_and_a_report_that_next_month_refreshes(
    namu, shop, tmp_path, answer_dialogs
):
    add(shop, "Group rows", by=["customer"], summaries="count(), mean(amount), days_since(date)")
    assert "become 51" in namu.text(shop.preview)
    namu.press("Apply")
    add(shop, "Join a table")
    shop.editor.operand.box.activated.emit(shop.editor.operand.box.findText("customers.csv"))
    settle()
    assert "51 of 51 rows" in namu.text(shop.preview)
    assert shop.editor.form.editors["other"].get() == ("id",)
    namu.press("Apply")
    assert names(namu)[2:] == ["orders-jan by customer", "orders-jan by customer + customers"]

    tab = namu.go("cluster")
    tab.inputs.leave_out(["age", "days_since_date"])
    run = namu.run("k-means", k=3)
    assert run.fitted.used == ("count", "mean_amount") and len(namu.context.table.inputs) == 4
    namu.press("Add to report", tab.pane)
    namu.press("Name the clusters…")
    dialog = tab.findChild(NamingDialog)
    customers, clusters = run.fitted.table["customer"].values, run.fitted.model.assignments
    for cluster in range(3):
        kind = kind_of(int(customers[clusters == cluster][0]))
        dialog.names.setCurrentCell(cluster, 1)
        QTest.keyClicks(dialog.names.indexWidget(dialog.names.currentIndex()), kind)
    namu.press("Apply", dialog)
    right = {(kind, kind) for kind in ("big", "small", "rare")}
    assert segments(namu.context.table) == right
    namu.go("preprocess")
    namu.view("distributions")
    namu.press("Add to report", shop.pane)

    answer_dialogs(tmp_path / "orders-feb.csv", tmp_path / "shop.namu")
    namu.menu("replace")
    assert "1 run and the report were repeated" in namu.window.banner.text()
    assert namu.context.table.rows == 60 and segments(namu.context.table) == right
    assert namu.context.table.target is None and namu.session.is_current(namu.session.runs[-1])
    assert names(namu)[1:3] == ["orders-feb.csv", "orders-feb by customer"]
    namu.menu("save")
    saved = finish(open_project(tmp_path / "shop.namu"))
    assert len(saved.tables) == 4 and [run.number for run in saved.runs] == [1, 2]
    for report, rows in zip(saved.reports, (51, 60), strict=True):
        picture, table = report.pins
        assert picture.runs[0].fitted.table.rows == rows
        assert finish(preparing(table.dataset)).table.rows == rows
        named = picture.runs[0]
        ids, clusters = named.fitted.table["customer"].values, named.fitted.model.assignments
        assert [named.names[str(n + 1)] for n in clusters] == [kind_of(int(n)) for n in ids]
        assert "rare (" in repr(finish(named.views()[0].building()))
    namu.menu("undo")
    assert namu.context.table.rows == 51


def test_each_table_keeps_its_selection_and_runs_and_undo_takes_a_table_back(namu, shop):
    bar = namu.window.menus.bar
    namu.context.select(namu.context.table.ids[:5])
    tab = namu.go("cluster")
    namu.run("k-means")
    namu.choose(bar.table, "customers.csv")
    assert not len(namu.context.selection) and "another table" in tab.notices.text()
    assert "orders-jan.csv" in tab.history.item(0).text()
    namu.press("Show that table")
    assert len(namu.context.selection) == 5 and namu.session.is_current(tab.run)
    namu.menu("remove-table")
    assert names(namu) == ["customers.csv"] and namu.session.runs
    namu.menu("undo")
    assert bar.table.currentText() == "orders-jan.csv"
    namu.menu("undo")
    assert names(namu) == ["customers.csv"]
    namu.menu("redo")
    assert len(names(namu)) == 2


def test_a_file_that_lacks_a_column_changes_nothing(namu, shop, tmp_path, answer_dialogs):
    add(shop, "Group rows", by=["customer"], summaries="sum(amount)")
    namu.press("Apply")
    before = namu.session.tables
    (tmp_path / "bad.csv").write_text("customer,date\n1,2024-03-01\n2,2024-03-02\n")
    answer_dialogs(tmp_path / "bad.csv")
    namu.menu("replace")
    assert "lacks amount" in namu.window.banner.text()
    assert all(a is b for a, b in zip(before, namu.session.tables, strict=True))


def test_labels_are_merged_in_the_step_editor(namu):
    namu.open("sample:penguins")
    tab = namu.go("preprocess")
    chip(tab, "island", "kind", "Rename or merge labels…")
    for place in (0, 1):
        tab.editor.labels.item(place, 1).setText("North")
    namu.press("Apply")
    assert len(namu.context.table["island"].labels) == 2


def test_expressions_and_summaries_are_completed(namu):
    namu.open("sample:penguins")
    tab = namu.go("preprocess")
    add(tab, "Compute a column")
    line = tab.editor.form.editors["expression"].widget
    for typed in ("sqr", "mass"):
        QTest.keyClicks(line, typed)
        QTest.keyClick(line.popup, Qt.Key.Key_Return)
    assert line.text() == "sqrt(body_mass_g" and tab.editor.isVisible()
    add(tab, "Group rows", by=["island"])
    summaries = tab.editor.form.editors["summaries"].widget
    summaries.menu.popup(tab.pos())
    (means,) = [action.menu() for action in summaries.menu.actions() if action.text() == "Mean"]
    means.popup(tab.pos())
    pick(means, "body_mass_g")
    summaries.menu.close()
    namu.press("Apply")
    assert namu.context.table.names == ("island", "count", "mean_body_mass_g")


def test_a_table_is_typed_pasted_into_and_edited_again(namu):
    namu.press("Type a table…")
    dialog = namu.window.findChild(SheetDialog)
    sheet = dialog.sheet
    for text in ("x", "1"):
        QTest.keyClick(sheet, text)
        QTest.keyClick(QApplication.focusWidget() or sheet, Qt.Key.Key_Return)
        settle()
    sheet.setCurrentCell(0, 1)
    QGuiApplication.clipboard().setText("play\n" + "yes\nno\n" * 10)
    namu.press("Paste", dialog)
    namu.press("Apply", dialog)
    table = namu.context.table
    assert (table.names, table.rows, table["x"].values[0]) == (("x", "play"), 20, 1)
    assert namu.session.unsaved
    namu.menu("edit-cells")
    dialog = namu.window.findChild(SheetDialog)
    dialog.sheet.item(21, 1).setText("maybe")
    namu.press("Apply", dialog)
    assert namu.context.table.rows == 21
    namu.menu("undo")
    assert namu.context.table.rows == 20


def test_dropping_a_models_mistakes_leaves_them_in_the_test(namu):
    namu.open("sample:iris")
    namu.context.select(namu.context.table.ids[:10], by_outcome=True)
    settle()
    namu.press("Drop these rows")
    namu.go("classify")
    run = namu.run("naive-bayes")
    assert (run.fitted.table.rows, len(run.evaluation.ids)) == (140, 150)
