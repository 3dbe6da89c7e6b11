import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QDialog

from tests.driver import settle
from tests.workbench.files.reading_support import FILES, cells
from workbench.files.options import ImportOptions
from workbench.gui.panes.import_dialog import ImportDialog
from workbench.gui.tabs.classify import testing


@pytest.fixture
def shown(qtbot):
    def show(path, **options):
        dialog = ImportDialog(path, ImportOptions(**options))
        qtbot.addWidget(dialog)
        dialog.show()
        settle()
        return dialog

    return show


def choose(dialog, name, value):
    dialog.controls[name].setCurrentIndex(dialog.controls[name].findData(value))
    settle()


def visible(dialog):
    return {name for name, control in dialog.controls.items() if control.isVisible()}


def test_it_says_what_was_found_and_follows_each_choice(shown, qtbot, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("imię;długość\nAnia;1,5\nJan;1,75\n".encode("cp1250"))
    dialog = shown(path, nominal=())
    assert dialog.controls["separator"].currentText() == "Automatic: Semicolon"
    assert dialog.rows.rows.table.names != ("imię", "długość")
    choose(dialog, "encoding", "cp1250")
    assert dialog.rows.rows.table.names == ("imię", "długość")
    dialog.controls["header"].setCurrentIndex(1)
    settle()
    assert dialog.rows.rows.rowCount() == 3
    qtbot.mouseClick(dialog.open_button, Qt.MouseButton.LeftButton)
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.options == ImportOptions(encoding="cp1250", header_row=0)


def test_a_file_that_fails_shows_its_lines_until_an_option_mends_it(shown):
    dialog = shown(FILES / "ragged_row.csv")
    assert "line 7" in dialog.banner.text()
    assert dialog.raw.isVisible() and "  7│" in dialog.raw.toPlainText()
    assert not dialog.open_button.isEnabled()
    choose(dialog, "separator", ";")
    assert dialog.rows.isVisible() and dialog.open_button.isEnabled()


def test_only_the_options_that_apply_are_offered(shown):
    assert visible(shown(FILES / "sparse.arff")) == {"encoding", "max_rows"}
    dialog = shown(FILES / "title_rows.xlsx")
    assert visible(dialog) == {
        "sheet",
        "header",
        "header_row",
        "date_order",
        "max_rows",
        "keep_totals",
    }
    assert dialog.controls["header_row"].value() == 4
    dialog.controls["sheet"].setCurrentIndex(1)
    settle()
    assert "empty" in dialog.banner.text()


def test_the_window_opens_the_file_again_with_the_chosen_options(namu):
    namu.open(FILES / "late_decimal.csv")
    namu.forget_changes()

    def answer():
        dialog = QApplication.activeModalWidget()
        dialog.controls["max_rows"].setValue(1000)
        dialog.accept()

    QTimer.singleShot(0, answer)
    namu.window.documents.ask_options()
    settle()
    assert namu.session.dataset.source.rows == 1000


def choosing(name, value):
    """Answer the next import dialog."""

    def answer():
        dialog = QApplication.activeModalWidget()
        dialog.controls[name].setCurrentIndex(dialog.controls[name].findData(value))
        dialog.accept()

    QTimer.singleShot(0, answer)


def test_one_click_restores_the_totals(namu):
    namu.open(FILES / "total_then_mean.csv")
    assert namu.context.table.rows == 10 and "합계" in namu.window.banner.text()
    namu.press("Keep the totals")
    assert namu.context.table.rows == 12


def test_a_test_file_and_rows_to_predict_have_options_of_their_own(namu, answer_dialogs, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("country:income:y\nNA:20000:namibia\nUS:NA:other\n")
    namu.open(FILES / "countries.csv")
    tab = namu.go("classify")
    options = tab.findChild(testing.TestOptions)
    namu.choose(options.form.findChild(QComboBox), "Test file")
    answer_dialogs(path, path)
    namu.press("Choose the test file…")
    choosing("separator", ":")
    namu.press(options.importer)
    run = namu.run("c45")
    assert run.test.names == ("country", "income", "y") and not run.test_origin

    namu.press("Predict…")
    assert "lacks columns" in tab.predictor.remarks.text()
    choosing("separator", ":")
    namu.press(tab.predictor.importer)
    assert cells(tab.predictor.applied.table)["prediction"] == ["namibia", "other"]


def test_day_numbers_are_predicted_as_dates_and_exported_as_typed(namu, answer_dialogs, tmp_path):
    namu.open(FILES / "joined.csv")
    tab = namu.go("classify")
    namu.run("c45")
    answer_dialogs(FILES / "joined_new_serial.csv", tmp_path / "out.csv")
    namu.press("Predict…")
    namu.press(tab.predictor.exporter)
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert lines[1].startswith("43891,1,Yes,old") and lines[2].startswith("44621,1,Yes,new")


def test_the_window_sets_names_aside_and_opens_a_sheet_with_a_stray_cell(namu):
    namu.open(FILES / "named_points.csv")
    namu.go("cluster")
    run = namu.run("hierarchical", scale="none")
    assert run.fitted.used == ("x", "y") and run.fitted.table.row_names.name == "name"
    namu.open(FILES / "stray_far.xlsx")
    assert namu.context.table.rows == 20 and "XFD1048576" in namu.window.banner.text()
