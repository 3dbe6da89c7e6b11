"""Clicks at random, mostly without waiting. `NAMU_CLICKS=3000` makes it the long form."""

import gc
import os
import random
import weakref

import psutil
import pytest
import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QMessageBox,
    QSlider,
)

from tests.driver import LEFT, settle
from workbench.gui.tabs.method_tab import MethodTab
from workbench.lessons import TABS

CLICKS = int(os.environ.get("NAMU_CLICKS", "150"))
SAMPLES = ["iris", "weather.numeric", "cpu", "penguins", "faithful", "film-ratings", "xor"]
MENUS = ["undo", "undo", "redo", "all", "none", "ko", "en", "projector", "dark", "light", "save"]


class Clicker:
    def __init__(self, namu, seed):
        self.namu, self.random = namu, random.Random(seed)
        self.columns_seen = weakref.WeakSet()

    def visible(self, kind):
        found = self.namu.window.centralWidget().findChildren(kind)
        usable = [widget for widget in found if widget.isVisible() and widget.isEnabled()]
        return self.random.choice(usable) if usable else None

    def somewhere_in(self, widget):
        return QPoint(*(self.random.randrange(max(n, 1)) for n in widget.size().toTuple()))

    def press_a_button(self):
        button, tab = self.visible(QAbstractButton), self.namu.tab
        if isinstance(tab, MethodTab) and button is tab.notices._close:
            return  # it would dismiss the notice that marks a stale result
        if button and not getattr(button, "menu", lambda: None)():
            button.click()

    def choose_from_a_list(self):
        if (box := self.visible(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))

    def move_a_slider(self):
        if slider := self.visible(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def click_a_picture_or_table(self):
        if view := self.visible(self.random.choice([QGraphicsView, QAbstractItemView])):
            QTest.mouseClick(view.viewport(), LEFT, pos=self.somewhere_in(view.viewport()))

    def run_or_stop(self):
        if isinstance(tab := self.namu.tab, MethodTab):
            tab.run_button.click()

    def step_or_play(self):
        if isinstance(tab := self.namu.tab, MethodTab):
            self.random.choice([tab.player.step_button, tab.player.play_button]).click()

    def change_tab(self):
        self.namu.window.show_tab(self.random.choice(TABS))

    def use_a_menu(self):
        self.namu.window.menus.actions[self.random.choice(MENUS)].trigger()

    def switch_data(self):
        self.namu.window.menus.actions[f"sample:{self.random.choice(SAMPLES)}"].trigger()

    def once(self):
        actions = {
            self.press_a_button: 30,
            self.choose_from_a_list: 14,
            self.click_a_picture_or_table: 14,
            self.run_or_stop: 14,
            self.step_or_play: 7,
            self.change_tab: 8,
            self.move_a_slider: 4,
            self.use_a_menu: 5,
            self.switch_data: 3,
        }
        self.columns_seen.update(self.namu.context.table.columns)
        self.random.choices(list(actions), list(actions.values()))[0]()
        QTest.qWait(self.random.choice([0, 0, 5, 30]))
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        for window in QApplication.topLevelWidgets():
            if shiboken6.isValid(window) and window.isVisible() and window is not self.namu.window:
                window.close()

    def check_nothing_is_stale(self):
        assert self.namu.tab  # which finishes one that is half built
        for tab in self.namu.window.findChildren(MethodTab):
            tab.player.leave()
            tab.runner.stop()
        settle()
        tab, session = self.namu.tab, self.namu.session
        if isinstance(tab, MethodTab) and tab.run is not None:
            assert any(tab.run is run for run in session.runs)
            assert session.is_current(tab.run) or tab.notices.text()


def resting_size(namu):
    """Megabytes and widgets, with a small dataset open and nothing run."""
    namu.window.show_tab("cluster")
    namu.open("sample:iris")
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6, len(QApplication.allWidgets())


@pytest.mark.parametrize("seed", [1, 2])
def test_random_clicks_break_nothing(namu, monkeypatch, tmp_path, seed):
    def discard(box):
        roles = {box.buttonRole(button): button for button in box.buttons()}
        roles.get(QMessageBox.ButtonRole.DestructiveRole, box.buttons()[0]).click()

    monkeypatch.setattr(QMessageBox, "exec", discard)
    monkeypatch.setattr(QDialog, "exec", lambda _: 0)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: ("", ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    clicker, sizes = Clicker(namu, seed), [resting_size(namu)]
    for _ in range(3):
        for click in range(CLICKS // 3):
            clicker.once()
            if click % 25 == 24:
                clicker.check_nothing_is_stale()
            assert not namu.crashes, namu.crashes[0]
        clicker.check_nothing_is_stale()
        sizes.append(resting_size(namu))
        assert not clicker.columns_seen, "closed data is still in memory"
    print("megabytes and widgets at rest:", sizes)
    assert sizes[-1][1] <= sizes[0][1] + 30
    namu.tab.run_button.click()  # the fixture then closes the window in mid-run
