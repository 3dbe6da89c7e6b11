import threading

import numpy as np
import pytest

from algorithms.contract.steps import Step, finish
from algorithms.filters.columns.scale import Standardize
from algorithms.filters.edits.steps import KeepRows, Rename
from tests.driver import Driver, answer_prompt, settle
from workbench.cli import main
from workbench.files.project.archive import open_project
from workbench.gui.base.exports import exports
from workbench.gui.panes.import_dialog import ImportDialog
from workbench.gui.shell import app, documents


@pytest.fixture
def saved(namu, answer_dialogs, tmp_path):
    namu.open("sample:iris")
    answer_dialogs(path := tmp_path / "my.namu")
    namu.menu("save")
    return path


@pytest.fixture
def second(namu):
    other = Driver()
    yield other
    other.close()


@pytest.fixture
def slow_export(namu, monkeypatch, answer_dialogs, tmp_path, qtbot):
    """An export of a.csv that stands at 50% until the event is set."""
    go_on, writing = threading.Event(), documents.writing

    def slowly(table, path):
        while not go_on.wait(0.01):
            yield Step(0.5)
        return (yield from writing(table, path))

    monkeypatch.setattr(documents, "writing", slowly)
    namu.open("sample:iris")
    answer_dialogs(tmp_path / "a.csv")
    namu.window.menus.actions["export"].trigger()
    qtbot.waitUntil(lambda: namu.window.status_bar.exporting.bar.value() == 50)
    yield go_on
    go_on.set()


def notes_in(path):
    return finish(open_project(path)).notes


def test_a_second_window_does_not_erase_the_firsts_work(namu, saved, second, answer_dialogs):
    second.open(saved)
    for window, notes in ((namu, "first"), (namu, "first again"), (second, "second")):
        window.session.set_notes(notes)
        if window is second:
            answer_prompt("Cancel")
        window.menu("save")
    assert notes_in(saved) == "first again" and second.session.unsaved
    answer_prompt("Save as…")
    answer_dialogs(copy := saved.with_name("copy.namu"))
    second.menu("save")
    assert (notes_in(saved), notes_in(copy)) == ("first again", "second")


def test_the_window_asks_before_erasing_what_the_command_saved(namu, saved):
    assert main(["run", "one-r", "sample:weather", "--save", str(saved)]) == 0
    answer_prompt("Cancel")
    namu.menu("save")
    assert len(finish(open_project(saved)).runs) == 1
    answer_prompt("Replace")
    namu.menu("save")
    assert not finish(open_project(saved)).runs


def test_saves_in_quick_succession_ask_nothing(namu, saved):
    for notes in ("a", "b"):
        namu.session.set_notes(notes)
        namu.window.menus.actions["save"].trigger()
    settle()
    assert notes_in(saved) == "b" and not namu.session.unsaved


def test_an_export_outlasts_a_new_theme_and_other_data(namu, slow_export, tmp_path, qtbot):
    namu.window.set_look("dark")
    namu.window.documents.open_source("sample:weather")
    qtbot.waitUntil(lambda: namu.context.table.rows == 14)
    assert "Saving a.csv…" in namu.text()
    slow_export.set()
    settle()
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 151
    assert "Saved a.csv." in namu.text() and not exports().names


def test_closing_waits_for_an_export(namu, slow_export, tmp_path):
    answer_prompt("Close when it is done")
    assert not namu.window.close()
    slow_export.set()
    settle()
    assert (tmp_path / "a.csv").exists() and not namu.window.isVisible()


def test_a_stopped_export_says_so(namu, slow_export, tmp_path):
    namu.press(namu.window.status_bar.exporting.stop)
    assert "Stopped before a.csv was written." in namu.text() and not list(tmp_path.iterdir())


def test_recovery_is_offered_when_a_project_is_opened_at_the_start(namu, saved, second):
    namu.session.set_notes("unsaved")
    namu.window.documents.keep_copy()
    settle()
    namu.window.documents.recovery._lock.unlock()  # as the death of its process would
    app.OpenRequests(second.window, [str(saved)]).begin()
    settle()
    second.menu("dark")
    assert second.session.path == saved
    second.press("Recover")
    assert second.session.notes == "unsaved" and not second.window.offer.isVisible()


@pytest.fixture
def reopen(namu, tmp_path, monkeypatch):
    """Opens a file, and gives a function that reads it again with one control changed."""
    path = tmp_path / "a.csv"
    path.write_text("x,z,y\n" + "".join(f"{n + 0.5},{'pq'[n % 2]},{n % 3}\n" for n in range(9)))
    namu.open(path)

    def again(change):
        monkeypatch.setattr(ImportDialog, "exec", lambda dialog: change(dialog.controls) or True)
        namu.menu("import")

    return again


def test_import_options_keep_the_steps_the_target_and_the_notes(namu, reopen):
    steps = (KeepRows(ids=np.array([1]), keep=False), Standardize())
    namu.context.set_target("z")
    namu.context.set_steps(steps)
    namu.session.set_notes("mine")
    settle()
    reopen(lambda controls: controls["max_rows"].setValue(5))
    assert namu.context.table.ids.tolist() == [2, 3, 4, 5] and namu.context.table.target == "z"
    assert len(namu.context.dataset.steps) == 2 and namu.session.notes == "mine"
    namu.menu("undo")
    assert namu.context.table.rows == 8


def test_steps_that_no_longer_fit_are_named(namu, reopen):
    namu.context.set_steps([KeepRows(ids=np.array([1, 2])), Rename(column="x", name="w")])
    settle()
    reopen(lambda controls: controls["header"].setCurrentIndex(1))
    assert namu.context.table.rows == 10 and namu.window.banner.text().count("was left out") == 2
