"""The table as far as a format's reader has got with it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.core.text import Text
from workbench.files.options import Conventions, ImportOptions

Format: TypeAlias = Literal["text", "workbook", "markup", "json", "declared", "parquet"]


@dataclass
class Draft:
    """`options` come to hold what was detected. `warnings` are the notices that concern one
    column, by its name."""

    options: ImportOptions
    format: Format = "text"
    first_lines: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    weights: Floats | None = None
    target: str | None = None
    sheets: tuple[str, ...] = ()
    notices: list[Text] = field(default_factory=list)
    warnings: dict[str, list[Text]] = field(default_factory=dict)
    conventions: Conventions = field(default_factory=dict)

    def warn(self, name: str, warning: Text) -> None:
        self.warnings.setdefault(name, []).append(warning)

    def trained(self, name: str) -> Column | None:
        """The column of that name in the training data, if this file holds further rows."""
        like = self.options.like
        return like[name] if like is not None and name in like else None
