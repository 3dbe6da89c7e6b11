"""Colours and sizes. The window is built again when they change, so read them when building."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtGui import QColor

# Okabe and Ito's colour-blind-safe set, then Paul Tol's muted one.
_LIGHT_GROUPS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9",
    "#882255", "#999933", "#332288", "#44aa99", "#aa4499", "#7a5230",
)  # fmt: skip
_DARK_GROUPS = (
    "#4ba3e3", "#f0b030", "#2cc29a", "#e394c0", "#f5803c", "#a5dcfb",
    "#d65f8f", "#c9c95a", "#9a8cf0", "#7fd6c7", "#d078c2", "#c39a72",
)  # fmt: skip
SHAPES = ("o", "t1", "s", "d", "t", "+", "star", "x", "t2", "t3", "p", "h")


@dataclass(frozen=True)
class Theme:
    """`paper` lies behind pictures and `panel` behind controls; `line` parts areas and `edge`
    outlines controls. `scale` multiplies type sizes, line widths and points. On a `stage` the
    picture and its formula come first, and the controls fold away."""

    ink: str = "#1c2420"
    muted: str = "#5c6862"
    paper: str = "#ffffff"
    panel: str = "#f6f8f7"
    hover: str = "#eaeeeb"
    line: str = "#dfe4e0"
    edge: str = "#c5cdc8"
    accent: str = "#1f7a4d"
    on_accent: str = "#ffffff"
    tint: str = "#dcefe3"
    warning: str = "#fff4d6"
    error: str = "#fde4e1"
    alarm: str = "#c62828"
    neutral: str = "#9aa3a0"
    dark: bool = False
    scale: float = 1.0
    stage: bool = False

    @property
    def groups(self) -> tuple[str, ...]:
        return _DARK_GROUPS if self.dark else _LIGHT_GROUPS

    def colour(self, group: int | None) -> QColor:
        """A class's or cluster's colour. -1 is neutral and None is ink."""
        if group is None:
            return QColor(self.ink)
        return QColor(self.neutral if group < 0 else self.groups[group % len(self.groups)])

    def shape(self, group: int) -> str:
        """The pyqtgraph symbol paired with a group's colour."""
        return SHAPES[max(group, 0) % len(SHAPES)]

    def px(self, size: float) -> int:
        return round(size * self.scale)


LIGHT = Theme()
DARK = Theme(
    ink="#e7ece9",
    muted="#a2aea8",
    paper="#1a1f1d",
    panel="#242a27",
    hover="#303834",
    line="#39423e",
    edge="#515c56",
    accent="#4fbf85",
    on_accent="#0d1a13",
    tint="#274636",
    warning="#4a3d17",
    error="#562623",
    alarm="#ff7b72",
    neutral="#77827d",
    dark=True,
)
PROJECTOR = Theme(
    ink="#000000",
    muted="#262b28",
    line="#a9b1ac",
    edge="#6f7973",
    accent="#0f5c36",
    neutral="#707876",
    scale=1.35,
    stage=True,
)

_current = LIGHT


def current() -> Theme:
    return _current


def use(theme: Theme) -> None:
    global _current
    _current = theme
