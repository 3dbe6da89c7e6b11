"""Applies a theme to the whole application."""

from __future__ import annotations

import re
from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

import resources
from workbench.gui.base import icons, theme
from workbench.gui.base.theme import Theme

_BASE_PIXELS = 13


@cache
def _families() -> tuple[str, ...]:
    """The bundled typeface, for Latin and Hangul, then the system's for other scripts."""
    bundled = {
        family
        for path in sorted((resources.FOLDER / "fonts").glob("*.otf"))
        for family in QFontDatabase.applicationFontFamilies(
            QFontDatabase.addApplicationFont(str(path))
        )
    }
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont).family()
    return (*sorted(bundled), system)


@cache
def _sheet(chosen: Theme) -> str:
    template = (resources.FOLDER / "window.qss").read_text(encoding="utf-8")
    scaled = re.sub(r"(\d+)px", lambda size: f"{chosen.px(int(size[1]))}px", template)
    return Template(scaled).substitute(vars(chosen), icons=icons.FOLDER.as_posix())


def apply_theme(chosen: Theme) -> None:
    theme.use(chosen)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.styleSheet() == _sheet(chosen):
        return
    application.setStyleSheet("")
    application.setStyle("Fusion")
    font = QFont(list(_families()))
    font.setPixelSize(chosen.px(_BASE_PIXELS))
    font.setFeature(QFont.Tag("tnum"), 1)  # figures of one width, so that columns line up
    for ligatures in ("calt", "clig"):  # or a user's "3x9" and "=>" would be redrawn as signs
        font.setFeature(QFont.Tag(ligatures), 0)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    application.setFont(font)
    application.setPalette(_palette(chosen))
    application.setStyleSheet(_sheet(chosen))
    # On Windows a new style sheet brings back the system's fonts for lists, tables and menus.
    application.setFont(font)


def fixed_font() -> QFont:
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    font = QFont([system, "DejaVu Sans Mono", "Consolas", "Menlo", *_families()])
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
