"""Records of an earlier format, brought up to date while a project is read.

A new field whose default means what old projects meant needs nothing here. Any other change gets a
function in `FROM_FORMAT_1` under the record's kind. It takes the old fields, in which inner records
are already converted, and gives the new ones.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from workbench.files.options import WORKBOOK_SUFFIXES

Fields: TypeAlias = dict[str, Any]


def _one_table(fields: Fields) -> Fields:
    """Format 1 held a single table, to which every run belongs."""
    return fields | {"others": ()}


def _conventions(fields: Fields) -> Fields:
    """Format 1 kept no units. It read 81% as 81 in a text file, where a warning named the unit,
    but as 0.81 in a workbook. New rows must be read the same way."""
    conventions = {name: dict(habit) for name, habit in fields.pop("habits", {}).items()}
    for name in fields["source"].names:
        warnings = fields.get("warnings", {}).get(name, ())
        units = [str(w.values["unit"]) for w in warnings if "without the {unit}" in w.template]
        if units or fields["name"].lower().endswith(WORKBOOK_SUFFIXES):
            conventions.setdefault(name, {})["unit"] = units[0] if units else "1"
    return fields | {"conventions": conventions}


FROM_FORMAT_1: dict[str, Callable[[Fields], Fields]] = {
    "dataset": _conventions,
    "project": _one_table,
}


def migrated(kind: str, fields: Fields, version: int) -> Fields:
    return FROM_FORMAT_1[kind](fields) if version == 1 and kind in FROM_FORMAT_1 else fields
