"""Unexpected errors go to a log file, so that users see a sentence and not a traceback."""

from __future__ import annotations

import platform
import traceback
from contextlib import suppress
from datetime import datetime

from algorithms.core.text import Problem, Text
from workbench import VERSION
from workbench.folders import home

_LARGEST_LOG = 1_000_000


def expected(error: BaseException) -> Text | None:
    """The message for an error that is no fault of Namu's."""
    if isinstance(error, Problem):
        return error.text
    if isinstance(error, MemoryError):
        return Text("There is not enough memory for this. Sample the rows or use fewer columns.")
    return None


def record(error: BaseException) -> tuple[Text, str]:
    """Log an error. Gives a short message and the details to copy."""
    system = f"Namu {VERSION}, Python {platform.python_version()}, {platform.platform()}"
    details = f"{system}\n{''.join(traceback.format_exception(error))}"
    path = home() / "namu.log"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _LARGEST_LOG:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8") as log:
            log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {details}\n")
    message = Text(
        "Namu met an unexpected error ({error}). The details are in {path}.",
        error=type(error).__name__,
        path=str(path),
    )
    return message, details
