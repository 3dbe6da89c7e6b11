"""Hands freed memory back to the system. glibc keeps each thread's for that thread, so a string of
jobs on a large table would otherwise hold several tables' worth that nothing uses."""

from __future__ import annotations

import ctypes
import platform
from collections.abc import Callable

_trim: Callable[[int], object] | None = (
    ctypes.CDLL(None).malloc_trim if platform.libc_ver()[0] == "glibc" else None
)


def give_back() -> None:
    if _trim is not None:
        _trim(0)
