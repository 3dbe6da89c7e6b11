"""What the window remembers between starts."""

from __future__ import annotations

import json
from typing import Any

from PySide6.QtCore import QSettings

from workbench.folders import home

_RECENT_FILES = 10


def _store() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def recall(name: str, default: Any) -> Any:
    """The stored value if it has the default's type; a damaged one never stops a start."""
    try:
        value = json.loads(str(_store().value(name, "null")))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def remember(name: str, value: Any) -> None:
    _store().setValue(name, json.dumps(value))


def recent_files() -> list[str]:
    return [str(path) for path in recall("recent", [])]


def add_recent(path: str) -> None:
    remember("recent", [path, *(p for p in recent_files() if p != path)][:_RECENT_FILES])
