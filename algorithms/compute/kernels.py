"""Compiled loops.

A kernel releases the GIL and should return within about 100 ms, which bounds Stop. Arrays that
differ in dtype, layout or writability compile another version, so keep each argument to one form.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from algorithms.compute import kernel_home
from algorithms.compute.kernel_cache import HealingCache

F = TypeVar("F", bound=Callable[..., Any])

if kernel_home.SHIPPED.is_dir() and (_cpu := kernel_home.portable_cpu()):
    kernel_home.target(_cpu)
    numba.core.config.reload_config()


def kernel(function: F) -> F:
    """Compile a loop. Division by zero gives infinity or NaN, as in numpy."""
    return _compiled(function)


def checked_kernel(function: F) -> F:
    """A kernel that checks its indices: for arrays that may come from a project file."""
    return _compiled(function, boundscheck=True)


def reordered_kernel(function: F) -> F:
    """A kernel whose sums may be regrouped, so that they vectorise. NaN still works."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def inner_kernel(function: F) -> F:
    """A kernel that only other kernels call. It compiles sooner, but Python must never call it."""
    return _compiled(function, no_cpython_wrapper=True)


def lean_kernel(function: F) -> F:
    """An inner kernel that neither makes nor returns arrays, and so counts no references."""
    return _compiled(function, no_cpython_wrapper=True, _nrt=False)


def inline_kernel(function: F) -> F:
    """A small helper of other kernels, pasted into them to spare the cost of passing arrays."""
    return _compiled(function, inline="always")


def _compiled(function: F, **options: Any) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    dispatcher._cache = HealingCache(function)
    dispatcher.compile = partial(_fetch_or_compile, dispatcher, dispatcher.compile)
    return cast(F, dispatcher)


def _fetch_or_compile(dispatcher: Any, compile_here: Callable[[Any], Any], signature: Any) -> Any:
    """Compiling holds the GIL for seconds, so the window has another process do it. The wait is
    outside numba's lock, which other threads need in order to load their own kernels."""
    elsewhere, function = kernel_home.compile_elsewhere, dispatcher.py_func
    if (
        elsewhere is not None
        and not global_compiler_lock.is_locked()
        and signature not in dispatcher.overloads
        and not dispatcher._cache.holds(signature, dispatcher.targetctx)
    ):
        elsewhere(function.__module__, function.__qualname__, signature)
    return compile_here(signature)
