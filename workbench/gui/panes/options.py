"""The controls for a view's options."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, assert_never

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from algorithms.contract.views import Entry, Kept, Option, Pick, Slider, Toggle
from algorithms.core.text import format_number
from workbench.gui.base import theme
from workbench.gui.base.widgets import FlowBar, caption, combo, empty, label, row
from workbench.render.language import say

_SLIDER_STOPS = 200


class OptionBar(FlowBar):
    changed = Signal(str, object)

    def __init__(self) -> None:
        super().__init__(gap=12)
        self.controls: dict[str, QWidget] = {}

    def show_options(self, options: Sequence[Option], chosen: Mapping[str, Any]) -> None:
        with QSignalBlocker(self):  # an entry that loses the focus would speak for the next view
            empty(self.flow)
        self.controls = {}
        for option in options:
            if isinstance(option, Kept):
                continue
            value, title = chosen.get(option.key, option.default), say(option.title)
            control, *after = _control(option, value, partial(self.changed.emit, option.key))
            control.setAccessibleName(title)
            control.setObjectName(option.key)
            self.controls[option.key] = control
            before = [] if isinstance(option, Toggle) else [label(title, "muted", wrap=False)]
            holder = QWidget()
            holder.setLayout(row(*before, control, *after, gap=5))
            self.flow.addWidget(holder)
            holder.show()
        self.setVisible(bool(self.controls))

    def needed_width(self) -> int:
        """For all the controls on one line."""
        holders = (control.parentWidget() for control in self.controls.values())
        return sum(holder.sizeHint().width() + 12 for holder in holders if holder is not None)


def _control(
    option: Pick | Slider | Entry | Toggle, value: Any, changed: Callable[[Any], None]
) -> list[QWidget]:
    match option:
        case Pick():
            choices = [say(choice) for choice in option.choices]
            box = combo("", choices, 2)
            widest = max(map(box.fontMetrics().horizontalAdvance, choices[:50]), default=0)
            box.setFixedWidth(min(widest, theme.current().px(170)) + theme.current().px(38))
            box.setCurrentIndex(value)
            box.currentIndexChanged.connect(lambda index: changed(index))
            return [box]
        case Toggle():
            tick = QCheckBox(caption(say(option.title)))
            tick.setChecked(value)
            tick.toggled.connect(lambda on: changed(on))
            return [tick]
        case Entry():
            line = QLineEdit(value)
            line.setFixedWidth(theme.current().px(150))
            line.editingFinished.connect(lambda: changed(line.text()))
            return [line]
        case Slider():
            return _slider(option, value, changed)
        case _:
            assert_never(option)


def _slider(option: Slider, value: float, changed: Callable[[Any], None]) -> list[QWidget]:
    step = 1 if option.whole else (option.high - option.low) / _SLIDER_STOPS or 1
    slider, shown = QSlider(Qt.Orientation.Horizontal), label(format_number(value), wrap=False)
    slider.setRange(0, round((option.high - option.low) / step))
    slider.setValue(round((value - option.low) / step))
    slider.setFixedWidth(theme.current().px(130))
    shown.setMinimumWidth(theme.current().px(44))

    def moved(place: int) -> None:
        number = option.low + place * step
        number = int(number) if option.whole else float(f"{number:.12g}")
        shown.setText(format_number(number))
        changed(number)

    slider.valueChanged.connect(moved)
    return [slider, shown]
