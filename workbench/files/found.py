"""What each format's reader hands back."""

from __future__ import annotations

from dataclasses import dataclass, field

from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.core.text import Text
from workbench.files.options import Habits, ImportOptions


@dataclass
class Found:
    """`warnings` are the notices that concern one column, by its name."""

    options: ImportOptions
    columns: list[Column] = field(default_factory=list)
    weights: Floats | None = None
    target: str | None = None
    sheets: tuple[str, ...] = ()
    notices: list[Text] = field(default_factory=list)
    warnings: dict[str, list[Text]] = field(default_factory=dict)
    habits: Habits = field(default_factory=dict)

    def warn(self, name: str, warning: Text) -> None:
        self.warnings.setdefault(name, []).append(warning)
