"""Chooses a method from a list that is grouped by family, and searched by any of its names."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from algorithms.contract.methods import Algorithm
from algorithms.core.text import N_, Text
from algorithms.weka.reading import is_line, schemes_of
from workbench.gui.base import theme
from workbench.gui.base.icons import icon
from workbench.gui.base.jobs import Lane
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import DropDown, label, stack
from workbench.render.language import LANGUAGES, messages, say, tr

Method = type[Algorithm]
Objector = Callable[[Method], Text | None]
"""Says why a method cannot run on the data as it stands. It is called in a worker."""

_FAMILIES = {
    "trees": N_("Decision trees"),
    "rules": N_("Rules"),
    "linear": N_("Linear models"),
    "svm": N_("Support vector machines"),
    "neural": N_("Neural networks"),
    "bayes": N_("Bayes"),
    "neighbors": N_("Nearest neighbours"),
    "meta": N_("Ensembles and tuning"),
    "cluster": N_("Clustering"),
    "reduce": N_("Fewer dimensions"),
    "patterns": N_("Association rules"),
    "sequence": N_("Sequences"),
    "recommend": N_("Recommenders"),
}
_OTHERS, _PLUG_INS = N_("Other methods"), N_("Plug-ins")
_METHOD = Qt.ItemDataRole.UserRole
_WEKA_LINE = -1
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def family_of(method: Method) -> str:
    """The untranslated title of the folder under algorithms/methods that holds it, unless
    it names another folder as its `family`."""
    package, *folders = method.__module__.split(".")
    if package != "algorithms":
        return _PLUG_INS
    folder = folders[1] if folders[0] == "methods" else ""
    return _FAMILIES.get(getattr(method, "family", folder), _OTHERS)


def by_family(methods: Sequence[Method]) -> dict[str, list[Method]]:
    titles = (*_FAMILIES.values(), _OTHERS, _PLUG_INS)
    groups = {title: [m for m in methods if family_of(m) == title] for title in titles}
    return {title: members for title, members in groups.items() if members}


def closeness(method: Method, typed: str) -> int:
    """4 for one of its very names, 3 for the start of one, 2 for a part, 1 for words of its
    family or description, and 0 for none."""

    def translations(*templates: str) -> list[str]:
        codes = () if typed.isascii() else LANGUAGES
        return [*templates, *(messages(code).get(t, t) for code in codes for t in templates)]

    def bare(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    weka = [name for scheme in schemes_of(method) for name in (scheme.short_name, scheme.name)]
    names = [bare(name) for name in (method.kind, *translations(method.title), *weka[::2])]
    wanted = bare(typed)
    if wanted in (*names, *map(bare, weka)):
        return 4
    if any(wanted in name for name in names):
        return 2 + any(name.startswith(wanted) for name in names)
    about = bare("".join(translations(family_of(method), method.suits, method.about)))
    return int(all(bare(word) in about for word in typed.split()))


class MethodChooser(DropDown):
    """A drop-down list of `methods`, in their order, that opens as a `MethodList`."""

    line_given = Signal(str)
    """A WEKA line was pasted or typed."""

    def __init__(
        self, name: str, methods: Sequence[Method], objector: Objector | None = None
    ) -> None:
        """With an `objector` it is a tab's own chooser, and takes WEKA lines too."""
        super().__init__()
        self.methods, self.objector = list(methods), objector
        self.popup: MethodList | None = None
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.addItems([tr(method.title) for method in methods])

    def showPopup(self) -> None:
        self.popup = self.popup or MethodList(self)
        self.popup.open_under()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pasted = event.matches(QKeySequence.StandardKey.Paste)
        typed = QGuiApplication.clipboard().text() if pasted else event.text()
        if pasted and self.objector is not None and is_line(typed):
            self.line_given.emit(typed)
        elif typed.strip() and typed.isprintable():
            self.showPopup()
            assert self.popup is not None
            self.popup.search.setText(typed)
        else:
            super().keyPressEvent(event)


class MethodList(QFrame):
    def __init__(self, chooser: MethodChooser) -> None:
        # As the chooser's child it would be styled as a part of that drop-down list.
        super().__init__(chooser.window(), Qt.WindowType.Popup)
        chooser.destroyed.connect(self.deleteLater)
        self.chooser = chooser
        self.objections: dict[Method, Text | None] = {}
        self._lane = Lane(self)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setProperty("tone", "paper")
        self.setProperty("floating", True)
        self.search, self.list, self.detail = QLineEdit(), QListWidget(), label(tone="muted")
        invitation = tr("Search, or paste a WEKA line") if chooser.objector else tr("Find a method")
        self.search.setPlaceholderText(invitation)
        self.search.setAccessibleName(invitation)
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._choose_current)
        self.list.setAccessibleName(chooser.accessibleName())
        self.list.setStyleSheet("QListWidget { border: none; }")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_MethodRows(self))
        self.list.setMouseTracking(True)
        self.list.itemEntered.connect(self._point_at)
        self.list.itemClicked.connect(self._choose)
        self.list.currentItemChanged.connect(self._describe)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setContentsMargins(6, 0, 6, 0)
        self.detail.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self.setLayout(stack(self.search, self.list, self.detail, margin=8))

    def open_under(self) -> None:
        self.search.clear()
        self._fill("")
        chooser, px = self.chooser, theme.current().px
        window = chooser.window().geometry()
        corner = chooser.mapToGlobal(QPoint(0, chooser.height() + 2))
        wanted = QSize(px(880), self.list.count() * px(24) + px(110))
        size = wanted.boundedTo(QSize(window.width() - 16, window.height() - px(110)))
        corner.setX(min(corner.x(), window.right() - size.width()))
        corner.setY(min(corner.y(), window.bottom() - size.height()))
        self.setGeometry(QRect(corner, size))
        self.show()
        self.search.setFocus()
        self.list.scrollToItem(self.list.currentItem())
        if (objector := chooser.objector) is not None:
            self._lane.start(partial(_objections, objector, chooser.methods), self._grey_out)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        moves = isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS
        return moves and QApplication.sendEvent(self.list, event)

    def _fill(self, typed: str) -> None:
        methods, typed = self.chooser.methods, typed.strip()
        found = {method: closeness(method, typed) if typed else 1 for method in methods}
        best = (
            max(methods, key=found.__getitem__) if typed else methods[self.chooser.currentIndex()]
        )
        self.list.clear()
        if self.chooser.objector is not None and is_line(typed):
            self.list.setCurrentItem(self._add(tr("Use this WEKA line"), _WEKA_LINE))
        options_given = self.list.count() and " " in typed
        for family, members in by_family([m for m in methods if found[m]]).items():
            self._add(tr(family), None).setFlags(Qt.ItemFlag.NoItemFlags)
            for method in members:
                item = self._add(tr(method.title), methods.index(method))
                if method is best and not options_given:
                    self.list.setCurrentItem(item)
        self._describe()

    def _add(self, text: str, place: int | None) -> QListWidgetItem:
        item = QListWidgetItem(text, self.list)
        item.setData(_METHOD, place)
        item.setSizeHint(QSize(100, theme.current().px(24)))
        return item

    def _grey_out(self, objections: dict[Method, Text | None]) -> None:
        self.objections = objections
        self.list.viewport().update()
        self._describe()

    def _point_at(self, item: QListWidgetItem) -> None:
        if item.data(_METHOD) is not None:
            self.list.setAutoScroll(False)
            self.list.setCurrentItem(item)
            self.list.setAutoScroll(True)

    def _describe(self, *_: object) -> None:
        item = self.list.currentItem()
        place = None if item is None else item.data(_METHOD)
        if place is None or place == _WEKA_LINE:
            return self.detail.setText("" if self.list.count() else tr("No method has this name."))
        method = self.chooser.methods[place]
        first = self.objections.get(method) or Text(method.suits)
        self.detail.setText(f"{say(first) if first.template else ''}\n{tr(method.about)}".strip())

    def _choose_current(self) -> None:
        if (item := self.list.currentItem()) is not None:
            self._choose(item)

    def _choose(self, item: QListWidgetItem) -> None:
        if (place := item.data(_METHOD)) is None:
            return
        self.hide()
        if place == _WEKA_LINE:
            self.chooser.line_given.emit(self.search.text())
        else:
            self.chooser.setCurrentIndex(place)
            self.chooser.activated.emit(place)


def _objections(objector: Objector, methods: Sequence[Method]) -> dict[Method, Text | None]:
    return {method: objector(method) for method in methods}


class _MethodRows(QStyledItemDelegate):
    """A method's title, what it suits, and WEKA's name for it. It is grey if it cannot run."""

    def __init__(self, owner: MethodList) -> None:
        super().__init__(owner)
        self._owner = owner

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        colours, place, px = theme.current(), index.data(_METHOD), theme.current().px
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.tint))

        def write(text: str, left: int, right: int, colour: str, scale: float = 1.0) -> None:
            painter.setFont(sized_font(scale, bold=place is None))
            painter.setPen(QColor(colour))
            box = QRect(left, option.rect.top(), right - left, option.rect.height())
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)

        end = option.rect.right() - 4
        if place is None or place == _WEKA_LINE:
            return write(index.data(), px(6), end, colours.accent, 0.92 if place is None else 1.0)
        method = self._owner.chooser.methods[place]
        unfit = self._owner.objections.get(method) is not None
        weka = next((scheme.short_name for scheme in schemes_of(method)), "")
        write(index.data(), px(16), px(200), colours.neutral if unfit else colours.ink)
        muted = colours.neutral if unfit else colours.muted
        write(tr(method.suits or method.about), px(208), end - px(140), muted, 0.92)
        write(weka, end - px(130), end, colours.neutral, 0.88)
