"""Lines for expressions and summaries, which complete the names of columns and functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QMenu, QPushButton, QWidget

from algorithms.core.table import Table
from algorithms.filters.expressions.syntax import quoted
from algorithms.tables.summaries import FUNCTIONS, suits
from workbench.gui.base.widgets import caption, row, stack
from workbench.render.language import tr

_TYPED_NAME = re.compile(r"(\[[^\]]*|[^\W\d][\w.]*)?$")
_MOST_OFFERED = 200


class CompletingLine(QLineEdit):
    """Offers names as they are typed, and all of them on the Down key. Enter or Tab takes one."""

    def __init__(self, columns: Iterable[str], functions: Iterable[str]) -> None:
        super().__init__()
        self._names = [(name.casefold(), quoted(name)) for name in columns]
        self._names += [(name, f"{name}(") for name in functions]
        self._offered = QStringListModel(self)
        self.offers = QCompleter(self._offered, self)
        self.offers.setWidget(self)
        self.offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offers.activated.connect(self._take)
        popup = self.offers.popup()
        assert popup is not None
        self.popup = popup
        self.textEdited.connect(self._typed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        taking = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
        if self.popup.isVisible() and event.key() in taking:
            self._take(self.popup.currentIndex().data() or self._offered.stringList()[0])
        elif self.popup.isVisible() and event.key() == Qt.Key.Key_Escape:
            self.popup.hide()
        elif event.key() == Qt.Key.Key_Down:
            self._offer(asked=True)
        else:
            super().keyPressEvent(event)

    def _fragment(self) -> str:
        found = _TYPED_NAME.search(self._before_cursor())
        return found[0] if found else ""

    def _before_cursor(self) -> str:
        """Qt counts the cursor's place in UTF-16 units."""
        return self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le")

    def _typed(self, _: str) -> None:
        self._offer(asked=False)

    def _offer(self, *, asked: bool) -> None:
        fragment = self._fragment()
        wanted = fragment.removeprefix("[").casefold()
        fitting = sorted(
            (not name.startswith(wanted), place, written)
            for place, (name, written) in enumerate(self._names)
            if wanted in name
        )
        offers = [written for _, _, written in fitting[:_MOST_OFFERED]]
        in_label = self._before_cursor().count('"') % 2
        if not offers or not (asked or (fragment and fragment not in offers and not in_label)):
            return self.popup.hide()
        self._offered.setStringList(offers)
        self.offers.complete()

    def _take(self, written: str) -> None:
        self.popup.hide()
        self.cursorBackward(True, len(self._fragment()))
        self.insert(written)


class SummaryLine(QWidget):
    """The line, and a menu that writes summaries into it."""

    def __init__(self, table: Table, *, several: bool) -> None:
        super().__init__()
        self._table, self._several = table, several
        self.line = CompletingLine(table.names, FUNCTIONS)
        self.line.setAccessibleName(tr("Summaries"))
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill)
        opener = QPushButton(tr("Add a summary") if several else tr("Choose a summary"))
        opener.setAccessibleName(opener.text())
        opener.setMenu(self.menu)
        self.setLayout(stack(self.line, row(opener, None), gap=3))
        self.setFocusProxy(self.line)

    def _fill(self) -> None:
        if not self.menu.isEmpty():
            return
        self.menu.addAction(tr("Number of rows"), partial(self._write, "count()"))
        for function, title in FUNCTIONS.items():
            names = [column.name for column in self._table.columns if suits(function, column)]
            columns = self.menu.addMenu(tr(title))
            columns.setEnabled(bool(names))
            for name in names[:_MOST_OFFERED]:
                write: Callable[[], None] = partial(self._write, f"{function}({quoted(name)})")
                columns.addAction(caption(name), write)

    def _write(self, summary: str) -> None:
        before = self.line.text().strip(" ,") if self._several else ""
        self.line.selectAll()
        self.line.insert(f"{before}, {summary}" if before else summary)
