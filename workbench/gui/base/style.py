"""Applies a theme to the whole application."""

from __future__ import annotations

from functools import cache

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

import resources
from workbench.gui.base import theme
from workbench.gui.base.theme import Theme

_BASE_PIXELS = 13

_SHEET = """
QToolBar {{ border: none; border-bottom: 1px solid {line}; padding: 3px 6px; spacing: 3px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 1px; }}
QToolBar QToolButton {{ padding: 3px 5px; }}
QToolButton[boxed="true"] {{ border-color: {line}; background: {paper}; padding: 2px 3px; }}
QToolButton:hover {{ background: {tint}; }}
QToolButton:checked {{ background: {tint}; border-color: {accent}; }}
QToolButton:focus {{ border-color: {ink}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ border: 1px solid {line}; border-radius: 5px; padding: 4px 10px;
               background: {paper}; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:pressed, QPushButton:checked {{ background: {tint}; }}
QPushButton:disabled {{ color: {neutral}; background: {panel}; }}
QPushButton[primary="true"] {{ background: {accent}; color: {on_accent}; border-color: {accent};
                               font-weight: 600; padding: 6px 12px; }}
QPushButton[primary="true"]:focus {{ border-color: {ink}; }}
QPushButton[primary="true"]:disabled {{ background: {line}; border-color: {line}; color: {muted}; }}
QTabWidget#main::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 18px; border: none; border-bottom: 3px solid transparent;
                color: {muted}; }}
QTabBar::tab:hover {{ color: {ink}; }}
QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accent}; }}
QProgressBar {{ border: none; border-radius: 3px; background: {line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QSplitter::handle {{ background: {line}; }}
QListView, QTreeView, QTableView {{ border: 1px solid {line}; gridline-color: {line}; }}
QListView {{ selection-background-color: {tint}; selection-color: {ink}; }}
QListWidget::item {{ padding: 2px; }}
QListWidget::item:selected, QListWidget::item:hover {{ background: {tint}; color: {ink}; }}
QHeaderView {{ background: {paper}; }}
QHeaderView::section, QTableCornerButton::section {{ background: {panel}; border: none;
    border-right: 1px solid {line}; border-bottom: 1px solid {line}; padding: 1px 5px; }}
QLabel[tone="muted"] {{ color: {muted}; }}
QLabel[tone="heading"] {{ font-weight: 600; }}
QFrame[tone="warning"] {{ background: {warning}; border-radius: 5px; }}
QFrame[tone="error"] {{ background: {error}; border-radius: 5px; }}
QFrame[tone="info"] {{ background: {tint}; border-radius: 5px; }}
QFrame[tone="paper"] {{ background: {paper}; }}
QToolTip {{ color: {ink}; background: {paper}; border: 1px solid {line}; }}
"""
# Fusion outlines controls in a darker shade of the window, which vanishes in the dark.
_DARK_SHEET = """
QLineEdit {{ border: 1px solid {neutral}; border-radius: 3px; padding: 2px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QAbstractSpinBox QLineEdit {{ border: none; padding: 0; }}
QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{ border: 1px solid {neutral};
    width: 12px; height: 12px; }}
"""


@cache
def _families() -> tuple[str, ...]:
    """The system's font, then the bundled one, which has Hangul where the system may not."""
    bundled = [
        family
        for path in sorted((resources.FOLDER / "fonts").glob("*.ttf"))
        for family in QFontDatabase.applicationFontFamilies(
            QFontDatabase.addApplicationFont(str(path))
        )
    ]
    return (QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont).family(), *bundled)


def apply_theme(chosen: Theme) -> None:
    theme.use(chosen)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = (_SHEET + _DARK_SHEET * chosen.dark).format(**vars(chosen))
    if application.styleSheet() == sheet:
        return
    application.setStyleSheet("")
    application.setStyle("Fusion")
    font = QFont(list(_families()))
    font.setPixelSize(chosen.px(_BASE_PIXELS))
    application.setFont(font)
    application.setPalette(_palette(chosen))
    application.setStyleSheet(sheet)


def fixed_font() -> QFont:
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    font = QFont([system, "DejaVu Sans Mono", "Consolas", "Menlo", *_families()[1:]])
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPixelSize(theme.current().px(_BASE_PIXELS - 1))
    return font


def sized_font(scale: float = 1.0, *, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPixelSize(theme.current().px(_BASE_PIXELS * scale))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def _palette(chosen: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.panel), QColor(chosen.panel))
    colours = {
        chosen.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        chosen.paper: (role.Base, role.ToolTipBase),
        chosen.panel: (role.Window, role.AlternateBase, role.Button),
        chosen.accent: (role.Accent, role.Link),
        chosen.muted: (role.PlaceholderText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    palette.setColor(role.Highlight, QColor(chosen.accent))
    palette.setColor(role.HighlightedText, QColor(chosen.on_accent))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.neutral))
    return palette
