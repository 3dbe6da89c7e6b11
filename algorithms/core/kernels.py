"""Compiled loops, and the cache that spares users their compilation.

A kernel releases the GIL and should return within about 100 ms, which bounds Stop. Arrays that
differ in dtype, layout or writability compile another version, so keep each argument to one form.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching

F = TypeVar("F", bound=Callable[..., Any])

_stamps: dict[str, str] = {}


def kernel(function: F) -> F:
    """Compile a loop. Division by zero gives infinity or NaN, as in numpy."""
    return _compiled(function)


def checked_kernel(function: F) -> F:
    """A kernel that checks its indices: for arrays that may come from a project file."""
    return _compiled(function, boundscheck=True)


def reordered_kernel(function: F) -> F:
    """A kernel whose sums may be regrouped, so that they vectorise. NaN still works."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def inline_kernel(function: F) -> F:
    """A small helper of other kernels, pasted into them to spare the cost of passing arrays."""
    return _compiled(function, inline="always")


@cache
def cache_folder() -> Path:
    chosen = os.environ.get("NAMU_KERNEL_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("namu", False) / "kernels"


def _compiled(function: F, **options: Any) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _HealingCache(function)
    return cast(F, dispatcher)


def _stamp(function: Any) -> str:
    """Hash the kernel's module and those whose kernels it imports; numba's own stamp would miss
    a change in a callee from another file."""
    if function.__module__ not in _stamps:
        callees = {
            _stamps[value.py_func.__module__]
            for value in function.__globals__.values()
            if isinstance(value, numba.core.dispatcher.Dispatcher)
        }
        digest = hashlib.sha256(Path(function.__globals__["__file__"]).read_bytes())
        digest.update("".join(sorted(callees)).encode())
        _stamps[function.__module__] = digest.hexdigest()[:16]
    return _stamps[function.__module__]


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, py_file: str) -> None:
        self._py_file = py_file
        self._stamp = _stamp(function)

    def get_cache_path(self) -> str:
        return str(cache_folder() / self._stamp)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return "0"

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> _Locator:
        return cls(py_func, py_file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _HealingCache(caching.FunctionCache):  # type: ignore[misc]
    """A damaged or unwritable cache costs a compilation, never a run."""

    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
