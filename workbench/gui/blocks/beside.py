"""Blocks side by side while each has the width that it needs, and else one under another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

GAP = 16


@dataclass(frozen=True)
class Part:
    """A block as it is laid out. `least` and `best` are widths in pixels. `stretch` is its share
    of spare height, and `spread` of spare width: a picture takes it, and a table does not."""

    item: QWidget | QLayout
    stretch: int = 0
    least: int = 0
    best: int = 0
    spread: float = 0.0


class BesideLayout(QBoxLayout):
    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(QBoxLayout.Direction.LeftToRight)
        self._parts = parts
        self.setSpacing(GAP)
        for part in parts:
            self.addLayout(part.item) if isinstance(part.item, QLayout) else self.addWidget(
                part.item
            )

    def arrange(self, width: int) -> None:
        parts = self._parts
        spare = width - GAP * (len(parts) - 1) - sum(part.least for part in parts)
        if spare < 0:
            self.setDirection(QBoxLayout.Direction.TopToBottom)
            widths, shares = [width] * len(parts), [part.stretch for part in parts]
        else:
            self.setDirection(QBoxLayout.Direction.LeftToRight)
            # Tables get their full width first, and pictures share what is left.
            wanted = sum(part.best - part.least for part in parts)
            granted, rest = min(spare / (wanted or 1), 1.0), max(spare - wanted, 0)
            pictured = any(part.spread for part in parts)
            spreads = [part.spread if pictured else 1.0 for part in parts]
            widths = shares = [
                int(part.least + granted * (part.best - part.least) + rest * spread / sum(spreads))
                for part, spread in zip(parts, spreads, strict=True)
            ]
        for place, part in enumerate(parts):
            self.setStretch(place, shares[place])
            if isinstance(part.item, BesideLayout):
                part.item.arrange(widths[place])
