"""Where Namu keeps its preferences, log and recovery copies. `NAMU_HOME` moves them all."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("NAMU_HOME") or platformdirs.user_data_path("namu", False))
