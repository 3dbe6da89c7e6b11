"""Where compiled kernels are kept, and who compiles a missing one. This imports no numba, so the
window can use it before it has loaded anything heavy."""

from __future__ import annotations

import os
import platform
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

SHIPPED = Path(__file__).parent / "compiled"
"""Kernels compiled while the executable was built. A source install has none."""

compile_elsewhere: Callable[[str, str, Any], None] | None = None
"""If set, it gets a missing kernel's module, name and signature, and should fill the cache."""

_X86_64_V3 = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


@cache
def cache_folder() -> Path:
    chosen = os.environ.get("NAMU_KERNEL_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("namu", False) / "kernels"


def portable_cpu() -> str | None:
    """The processor that shipped kernels are compiled for, or None if this one falls short."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic"
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    return "x86-64-v3" if all(features.get(name) for name in _X86_64_V3) else None


def target(cpu: str) -> None:
    """Compile for this processor instead of the host. It must come before the first kernel."""
    os.environ.update(NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES="")
