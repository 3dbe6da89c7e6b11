"""Files that a file manager sends, and the first window on a small screen."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QProcess
from PySide6.QtGui import QFileOpenEvent

from tests.driver import settle
from workbench.cli.arguments import parse
from workbench.gui.shell.app import OpenRequests

FITS = """
from PySide6.QtWidgets import QApplication
from workbench.gui.shell.window import MainWindow
application, window = QApplication([]), MainWindow()
window.show()
print(window.screen().availableSize().height() - window.frameGeometry().height())
"""


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / name for name in ("첫째.csv", "second.csv")]
    for path in paths:
        path.write_text("x,y\n1,a\n2,b\n", "utf-8")
    return [str(path) for path in paths]


def test_several_files_may_follow_the_command(files):
    given = parse(files)
    assert [given.file, *given.more_files] == files


def test_files_sent_before_the_window_is_ready_each_get_a_window(namu, files, monkeypatch):
    started = []
    monkeypatch.setattr(QProcess, "startDetached", lambda _, words: started.append(words[-1]))
    requests = OpenRequests(namu.window, files[:1])
    assert requests.eventFilter(namu.window, QFileOpenEvent(files[1]))
    requests.begin()
    settle()
    assert namu.context.dataset.name == "첫째.csv" and list(map(Path, started)) == [Path(files[1])]
    requests.eventFilter(namu.window, QFileOpenEvent(files[1]))
    settle()
    assert namu.context.dataset.name == "second.csv"


def test_the_first_window_fits_a_screen_at_150_percent():
    scaled = os.environ | {"QT_SCALE_FACTOR": "1.5", "QT_QPA_PLATFORM": "offscreen"}
    root = Path(__file__).parents[3]
    assert int(subprocess.check_output([sys.executable, "-c", FITS], env=scaled, cwd=root)) >= 0
