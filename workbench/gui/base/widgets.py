"""Small controls in Namu's manner. All show their text as plain text, never as markup."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLayoutItem,
    QListView,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from algorithms.core.text import Label, Remark, Text
from workbench.gui.base import theme
from workbench.gui.base.icons import icon, icon_size
from workbench.render.language import say, tr, translate

B = TypeVar("B", bound=QBoxLayout)
Action = tuple[str, Callable[[], object]]

_SIGNS = {"info": "info", "warning": "triangle-alert", "error": "circle-alert"}
_MOST_NOTICES = 200
_NUMBER = re.compile(r"\d+([.,]\d+)*(e[-+]?\d+)?")


def label(text: str = "", tone: str | None = None, *, wrap: bool = True) -> QLabel:
    """`tone` is "muted" or "heading"."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setWordWrap(wrap)
    result.setProperty("tone", tone)
    if wrap:
        result.setMinimumWidth(40)  # or one long word would widen its whole pane
    return result


def tip(text: str) -> str:
    """A tooltip that shows this very text."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def shortened(text: str, metrics: QFontMetrics, width: int, *, middle: bool = False) -> str:
    """Cut to fit, but never inside a number, whose remains would read as another number."""
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    shown = metrics.elidedText(text, mode, width)
    start, cut, end = shown.partition("…")
    if shown == text or not cut or cut in text:
        return shown
    left, right = len(start), len(text) - len(end)
    for number in _NUMBER.finditer(text):
        left = number.start() if number.start() < left < number.end() else left
        right = number.end() if number.start() < right < number.end() else right
    return f"{text[:left]}…{text[right:]}"


def caption(text: str) -> str:
    """Text for a button or a menu, where & would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, pressed: Callable[[], object], *, primary: bool = False) -> QPushButton:
    result = QPushButton(caption(text))
    result.setAccessibleName(text)
    result.setProperty("primary", primary)
    result.clicked.connect(lambda: pressed())
    return result


def tool(text: str, pressed: Callable[[], object] | None = None, name: str = "") -> QToolButton:
    """A flat button. `name` is its tooltip and accessible name where `text` is only a sign."""
    result = QToolButton()
    result.setText(caption(text))
    result.setAccessibleName(name or text)
    result.setToolTip(tip(name))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if pressed is not None:
        result.clicked.connect(lambda: pressed())
    return result


def icon_tool(
    picture: str, text: str, pressed: Callable[[], object] | None = None, *, named: bool = False
) -> QToolButton:
    """A flat button with one of base/icons.py's icons. Unless `named`, `text` is its tooltip."""
    result = tool(text, pressed, "" if named else text)
    result.setIcon(icon(picture))
    result.setIconSize(icon_size())
    if named:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return result


def rule() -> QFrame:
    """A short upright line between groups of controls."""
    result = QFrame()
    result.setProperty("tone", "rule")
    result.setFixedSize(1, icon_size().height())
    return result


class DropDown(QComboBox):
    """Ends a choice that is too long in an ellipsis, where Qt would cut through a letter."""

    def paintEvent(self, event: object) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        whole, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, field, self).width()
        text = self.currentText() if self.currentIndex() >= 0 else self.placeholderText()
        option.currentText = shortened(text, self.fontMetrics(), room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(whole, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)


def combo(name: str, items: Iterable[str] = (), letters: int = 8) -> QComboBox:
    """A drop-down list whose width does not follow its longest item."""
    result = DropDown()
    result.setAccessibleName(name)
    result.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    result.setMinimumContentsLength(letters)
    result.setMaxVisibleItems(24)
    view = QListView()
    view.setUniformItemSizes(True)
    view.setMinimumWidth(220)
    result.setView(view)
    result.addItems(list(items))
    return result


def _filled(layout: B, items: Sequence[QWidget | QLayout | None], margin: int, gap: int) -> B:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, gap: int = 6) -> QHBoxLayout:
    """None is a stretch."""
    return _filled(QHBoxLayout(), items, margin, gap)


def stack(*items: QWidget | QLayout | None, margin: int = 0, gap: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, gap)


def framed(layout: QLayout, tone: str | None = None) -> QFrame:
    """`tone` is "paper", "panel", "info", "warning" or "error"."""
    result = QFrame()
    result.setProperty("tone", tone)
    result.setLayout(layout)
    return result


def empty(layout: QLayout, keep: Iterable[QWidget] = ()) -> None:
    """Take everything out of a layout, deleting all widgets but those to `keep`."""
    kept = list(keep)
    while (item := layout.takeAt(0)) is not None:
        if (inner := item.layout()) is not None:
            empty(inner, kept)
            inner.deleteLater()
        elif (widget := item.widget()) in kept:
            shiboken6.delete(item)  # while it lives, the widget's next item keeps stale heights
        elif widget is not None:
            widget.hide()
            widget.deleteLater()


def in_view(first: int, last: int, count: int) -> range:
    """The rows or columns between those at a table's two edges; Qt gives -1 past the end."""
    return range(max(first, 0), count if last < 0 else last + 1)


class NoticeLabel(QLabel):
    """Sentences in which the user's own words, such as a column's name, are bold."""

    def __init__(self) -> None:
        super().__init__()
        self._plain = ""
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def text(self) -> str:
        return self._plain

    def show_lines(self, lines: Sequence[Label]) -> None:
        self._plain = "\n".join(map(say, lines))
        marked = (
            line.render(translate, "\x02{}\x03".format) if isinstance(line, Text) else line
            for line in lines
        )
        safe = html.escape("\n".join(marked))
        bold = safe.replace("\x02", "<span style='font-weight:600'>").replace("\x03", "</span>")
        self.setText(f"<div style='white-space:pre-wrap'>{bold}</div>")


class _FewLines(QScrollArea):
    """As tall as its label, up to some lines; after that it scrolls."""

    def __init__(self, words: QLabel, most: int) -> None:
        super().__init__()
        self._words, self._most = words, most
        self.setObjectName("clear")
        self.setWidget(words)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        words.setMinimumWidth(40)

    def heightForWidth(self, width: int) -> int:
        return min(self._words.heightForWidth(width), self._most * self.fontMetrics().height() + 9)

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Banner(QFrame):
    """A notice in place, with the buttons that would deal with it. Hidden when it has no text.
    Beyond `lines` it scrolls. A narrow one has its buttons `below`."""

    def __init__(self, *, closable: bool = False, below: bool = False, lines: int = 10) -> None:
        super().__init__()
        self._sign, self._label, self._buttons = QLabel(), NoticeLabel(), row()
        self._words = _FewLines(self._label, lines)
        body = (stack if below else row)(self._words, self._buttons)
        body.setStretch(0, 1)
        self._close = icon_tool("x", tr("Dismiss"), self.clear)
        layout = row(self._sign, body, self._close, gap=8)
        layout.setStretch(1, 1)
        layout.setContentsMargins(10, 5, 6, 5)
        self.setLayout(layout)
        self._sign.setHidden(below)
        self._close.setHidden(not closable)
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def tell(self, text: Label, tone: str = "warning", actions: Sequence[Action] = ()) -> None:
        """`tone` is "info", "warning" or "error"."""
        self._show([text] if text else [], tone, actions)

    def tell_all(
        self, notices: Sequence[Label], actions: Sequence[Action] = (), *, remarks: bool = False
    ) -> None:
        """Every notice that matters. `Remark`s stay a click away, unless they are asked for."""
        weighty = [notice for notice in notices if not isinstance(notice, Remark)]
        quiet = [notice for notice in notices if isinstance(notice, Remark)]
        if quiet and not remarks:
            everything = partial(self.tell_all, notices, actions, remarks=True)
            actions = [*actions, (tr("{count:remark|remarks}", count=len(quiet)), everything)]
        self._show([*weighty, *quiet * remarks], "warning" if weighty else "info", actions)

    def clear(self) -> None:
        self.tell("")

    def _show(self, lines: Sequence[Label], tone: str, actions: Sequence[Action]) -> None:
        self._label.show_lines(lines[:_MOST_NOTICES])
        self._words.updateGeometry()
        self._sign.setPixmap(icon(_SIGNS[tone], theme.current().ink).pixmap(icon_size()))
        self._close.setIcon(icon("x"))
        empty(self._buttons)
        for title, pressed in actions:
            self._buttons.addWidget(button(title, pressed))
        self.setProperty("tone", tone)
        self.style().polish(self)
        self.setVisible(bool(lines))


class Flow(QLayout):
    """Lays items in a row that wraps, so that nothing is clipped in a narrow pane."""

    def __init__(self, gap: int = 4) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._gap = gap
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self.invalidate()
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return self._arrange(QRect(0, 0, width, 0), move=False)

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        self._arrange(rect, move=True)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSize(self) -> QSize:
        return QSize(60, max((item.sizeHint().height() for item in self._items), default=0))

    def _arrange(self, rect: QRect, *, move: bool) -> int:
        lines: list[list[tuple[QLayoutItem, int, QSize]]] = [[]]
        x = 0
        for item in (item for item in self._items if not item.isEmpty()):
            size = item.sizeHint().boundedTo(QSize(rect.width(), 10_000))
            if x and x + size.width() > rect.width():
                lines.append([])
                x = 0
            lines[-1].append((item, x, size))
            x += size.width() + self._gap
        y = 0
        for line in lines:
            height = max((size.height() for _, _, size in line), default=0)
            for item, left, size in line if move else ():
                corner = QPoint(left, y + (height - size.height()) // 2)
                item.setGeometry(QRect(rect.topLeft() + corner, size))
            y += height + 2
        return y - 2


class FlowBar(QWidget):
    """A strip of controls that grows taller as it wraps."""

    def __init__(self, *items: QWidget, gap: int = 4) -> None:
        super().__init__()
        self.flow = Flow(gap)
        self.setLayout(self.flow)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for item in items:
            self.flow.addWidget(item)
