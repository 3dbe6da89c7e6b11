"""Drives the real window as a user would, for GUI tests and for screenshots."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel

from algorithms import catalog
from workbench.gui.base.jobs import hub
from workbench.gui.blocks.grid import GridWidget
from workbench.gui.shell.window import MainWindow
from workbench.lessons import TABS
from workbench.render.language import tr

LEFT = Qt.MouseButton.LeftButton


def settle(seconds=300):
    """Process events until no job is left. The limit allows for compiling kernels."""
    deadline, quiet = time.monotonic() + seconds, 0
    while quiet < 4:
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        quiet = 0 if hub().jobs else quiet + 1
        time.sleep(0.002)
        assert time.monotonic() < deadline, "a job never ended"


def answer_prompt(text):
    """Press a button of the next message box."""

    def press():
        box = QApplication.activeModalWidget()
        if box is None:
            return QTimer.singleShot(5, press)
        next(button for button in box.buttons() if button.text() == text).click()

    QTimer.singleShot(0, press)


class Driver:
    """`crashes` collects the details of unexpected errors in workers."""

    def __init__(self):
        self.crashes = []
        self.window = MainWindow()
        self.window.resize(1366, 768)
        self.window.show()
        hub().crashed.connect(self._crashed)

    def _crashed(self, message, details):
        self.crashes.append(details)

    @property
    def context(self):
        return self.window.workspace.context

    @property
    def session(self):
        return self.context.session

    @property
    def tab(self):
        return self.window.workspace.tab(TABS[self.window.tabs.currentIndex()])

    def forget_changes(self):
        if self.window.workspace is not None:
            self.session.saved_revision = self.session.revision

    def open(self, source):
        """Open a file or sample:NAME, discarding unsaved work."""
        self.forget_changes()
        self.window.documents.open_source(str(source))
        settle()

    def go(self, key):
        bar = self.window.tabs.tabBar()
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(TABS.index(key)).center())
        settle()
        return self.tab

    def button(self, text, within=None):
        """The visible button with this English text."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        found = [b for b in buttons if b.isVisible() and b.text() == tr(text).replace("&", "&&")]
        assert found, f"no button {text!r} among {[b.text() for b in buttons if b.isVisible()]}"
        return found[0]

    def press(self, button, within=None):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        button = self.button(button, within) if isinstance(button, str) else button
        assert button.isEnabled()
        QTest.mouseClick(button, LEFT)
        settle()

    def menu(self, key):
        self.window.menus.actions[key].trigger()
        settle()

    def key(self, key):
        """Press a key wherever the focus is."""
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        QTest.keyClick(QApplication.focusWidget() or self.window, key)
        settle()

    def choose(self, box: QComboBox, text):
        assert box.findText(text) >= 0, [box.itemText(n) for n in range(box.count())]
        box.setCurrentIndex(box.findText(text))
        settle()

    def run(self, kind=None, **settings):
        """Choose a method in the current tab, fill in its form and press Run."""
        if kind is not None:
            self.choose(self.tab.panel.chooser, tr(catalog.method(kind).title))
        for name, value in settings.items():
            self.tab.panel.form.editors[name].set(value)
        self.press(self.tab.run_button)
        return self.tab.run

    def view(self, key):
        strip = self.tab.pane.strip
        group = next(name for name, views in strip.groups.items() if key in [v.key for v in views])
        if strip.group_buttons[group].isVisible() and not strip.group_buttons[group].isChecked():
            self.press(strip.group_buttons[group])
        if strip.buttons[key].isVisible():
            self.press(strip.buttons[key])
        else:
            strip.list.activated.emit(strip.list.findData(key))
            settle()
        return self.tab.pane.report

    def grids(self, report=None):
        return [w for _, w in (report or self.tab.pane.report).widgets if isinstance(w, GridWidget)]

    def click_cell(self, grid, row, column):
        place = grid.table.visualRect(grid.model.index(row, column)).center()
        QTest.mouseClick(grid.table.viewport(), LEFT, pos=place)
        settle()

    def pixel(self, chart, x, y):
        return chart.plot.mapFromScene(chart.box.mapViewToScene(QPointF(x, y)))

    def click_chart(self, chart, x, y):
        QTest.mouseClick(chart.plot.viewport(), LEFT, pos=self.pixel(chart, x, y))
        settle()

    def drag(self, chart, *points, modifier=Qt.KeyboardModifier.NoModifier):
        """Drag through (x, y) points given in the chart's own values."""
        canvas, places = chart.plot.viewport(), [self.pixel(chart, *point) for point in points]
        QTest.qWait(15)  # pyqtgraph drops mouse moves that come within 10 ms of the last
        QTest.mouseMove(canvas, places[0])
        QTest.mousePress(canvas, LEFT, modifier, places[0])
        for place in places[1:]:
            QTest.qWait(15)
            QTest.mouseMove(canvas, place)
        QTest.mouseRelease(canvas, LEFT, modifier, places[-1])
        settle()

    def text(self, within=None):
        labels = (within or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def screenshot(self, path):
        settle()
        self.window.grab().save(str(path))

    def close(self):
        self.forget_changes()
        self.window.close()
        hub().stop_all(300)
        hub().crashed.disconnect(self._crashed)
        self.window.deleteLater()
        # Qt's offscreen clipboard outlives Python, and would crash at exit freeing our data.
        QApplication.clipboard().clear()
        settle()
