import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["LANGUAGE"] = "en"

import pytest
from hypothesis import settings

from workbench.render.language import set_language

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's preferences, or leaves the language changed."""
    monkeypatch.setenv("NAMU_HOME", str(tmp_path_factory.mktemp("home")))
    yield
    set_language("en")


@pytest.fixture
def namu(qtbot):
    """The real window. An unexpected error in any worker fails the test."""
    from tests.driver import Driver

    driver = Driver()
    yield driver
    driver.close()
    assert not driver.crashes, driver.crashes[0]


@pytest.fixture
def answer_dialogs(monkeypatch):
    """`answer_dialogs(a, b)` gives those paths to the next file dialogs."""
    from PySide6.QtWidgets import QFileDialog

    waiting = []
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_, **__: (str(waiting.pop(0)), ""))
    return lambda *paths: waiting.extend(paths)
