"""Records of an earlier format, brought up to date while a project is read.

A new field whose default means what old projects meant needs nothing here. Any other change gets a
function in `FROM_FORMAT_1` under the record's kind. It takes the old fields, in which inner records
are already converted, and gives the new ones.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

Fields: TypeAlias = dict[str, Any]


def _one_table(fields: Fields) -> Fields:
    """Format 1 held a single table, to which every run belongs."""
    return fields | {"others": ()}


FROM_FORMAT_1: dict[str, Callable[[Fields], Fields]] = {
    "project": _one_table,
}


def migrated(kind: str, fields: Fields, version: int) -> Fields:
    return FROM_FORMAT_1[kind](fields) if version == 1 and kind in FROM_FORMAT_1 else fields
