"""The window's fixed parts: the five tabs, and the places where it speaks to the user."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QWidget

from algorithms.core.text import N_, Text
from workbench.gui.base import preferences, theme
from workbench.gui.base.exports import exports
from workbench.gui.base.icons import icon, icon_size
from workbench.gui.base.style import apply_theme, sized_font
from workbench.gui.base.widgets import Banner, framed, stack
from workbench.gui.shell.status_bar import StatusBar
from workbench.lessons import TABS
from workbench.render.language import say, set_language, tr

_TAB_TITLES = (N_("Preprocess"), N_("Classify"), N_("Cluster"), N_("Reduce"), N_("Tree View"))
_TAB_ICONS = ("table-2", "target", "shapes", "shrink", "network")


class _Floating(QWidget):
    """Holds banners over the lower right of its parent, so that they move nothing."""

    def __init__(self, parent: QWidget, *banners: Banner) -> None:
        super().__init__(parent)
        self._area, self._banners = parent, stack(*banners)
        for banner in banners:
            banner.setProperty("floating", True)
        self.setLayout(self._banners)
        parent.installEventFilter(self)
        self.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            area, px = self._area.rect(), theme.current().px
            width = min(px(640), area.width() - 32)
            height = max(self._banners.totalHeightForWidth(width), 0)
            self.setGeometry(
                area.right() - width - 16, area.bottom() - height - px(72), width, height
            )
        return False


class WindowFrame(QMainWindow):
    """`banner` has the latest notice or error. `offer` stays until it is answered."""

    restyled = Signal()
    """The language or the theme has changed, so every control must be built again."""

    def __init__(self) -> None:
        super().__init__()
        self.projector = False
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.apply_look()
        self.tabs = QTabWidget()
        self.tabs.setObjectName("main")
        self.pages = {key: stack() for key in TABS}
        for page in self.pages.values():
            self.tabs.addTab(framed(page, "panel"), "")
        self.guide_place, self.status_bar = stack(), StatusBar()
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self.splitter.addWidget(self.tabs)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setHandleWidth(1)
        self.splitter.setChildrenCollapsible(False)
        layout = stack(self.guide_place, self.splitter, self.status_bar, gap=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(centre := framed(layout, "paper"))
        self.banner, self.offer = Banner(closable=True), Banner(closable=True)
        _Floating(centre, self.banner, self.offer)
        self.tabs.tabBarClicked.connect(self.banner.clear)
        exports().told.connect(self._tell_export)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.restyled)

    def show_tab(self, key: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(key))

    def show_problem(self, message: Text) -> None:
        self.banner.tell(message, "error")

    def show_status(self, text: str) -> None:
        self.status_bar.show_message(text)

    def set_language(self, code: str) -> None:
        set_language(code)
        preferences.remember("language", code)
        self.restyled.emit()

    def set_look(self, look: str) -> None:
        """`look` is "system", "light" or "dark"."""
        preferences.remember("look", look)
        self.restyled.emit()

    def set_projector(self, on: bool) -> None:
        self.projector = on
        whole, state = Qt.WindowState.WindowFullScreen, self.windowState()
        # A window that spans several screens is already larger than filling one would make it.
        fills = on and self.screen().size().width() >= self.width()
        self.setWindowState(state | whole if fills else state & ~whole)
        self.restyled.emit()

    def show_bars(self) -> None:
        """A lesson at a projector chooses its own tabs, and its pictures need the bars' room."""
        shown = not (self.projector and self.guide_place.count())
        self.tabs.tabBar().setVisible(shown)
        self.status_bar.setVisible(shown)
        for corner in (Qt.Corner.TopLeftCorner, Qt.Corner.TopRightCorner):
            if (tools := self.tabs.cornerWidget(corner)) is not None and tools.isEnabled():
                tools.setVisible(shown)

    def apply_look(self) -> None:
        look = preferences.recall("look", "system")
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = look == "dark" or (look == "system" and system_dark)
        apply_theme(theme.PROJECTOR if self.projector else theme.DARK if dark else theme.LIGHT)

    def name_tabs(self) -> None:
        # These outlast a change of theme, and a style sheet may hold them to their first font.
        lasting = (self.tabs.tabBar(), self.menuBar(), self.status_bar)
        for widget in (
            *lasting,
            *self.banner.findChildren(QWidget),
            *self.offer.findChildren(QWidget),
        ):
            widget.setFont(sized_font())
        self.tabs.setIconSize(icon_size())
        for place, (title, picture) in enumerate(zip(_TAB_TITLES, _TAB_ICONS, strict=True)):
            self.tabs.setTabText(place, tr(title))
            self.tabs.setTabIcon(place, icon(picture, theme.current().accent))

    def _tell_export(self, outcome: Text, notices: Sequence[Text]) -> None:
        self.show_status(say(outcome))
        if notices:
            self.banner.tell_all(notices)
