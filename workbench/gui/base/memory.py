"""Hands freed memory back to the system. glibc keeps each thread's for that thread, so a string of
jobs on a large table would otherwise hold several tables' worth that nothing uses."""

from __future__ import annotations

import ctypes
import platform

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def keep_little() -> None:
    """Each thread may otherwise keep 64 MB that `give_back` cannot reach."""
    if _glibc is not None:
        _glibc.mallopt(_TRIM_THRESHOLD, 2**23)
        _glibc.mallopt(_MMAP_THRESHOLD, 2**25)  # setting the first stops this one from growing


def give_back() -> None:
    if _glibc is not None:
        _glibc.malloc_trim(0)
