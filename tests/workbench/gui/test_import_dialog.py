import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from tests.driver import settle
from tests.workbench.files.reading_support import FILES
from workbench.files.options import ImportOptions
from workbench.gui.shell.import_dialog import ImportDialog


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
    assert visible(dialog) == {"sheet", "header", "header_row", "date_order", "max_rows"}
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
