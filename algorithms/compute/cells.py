"""Kernels read a table's columns where they lie, by address, so that none is copied."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from algorithms.compute.kernels import lean_kernel
from algorithms.core.record import Ints
from algorithms.core.table import Column
from algorithms.core.text import Problem


def addresses(columns: Sequence[Column], rows: int) -> Ints:
    """Where each column starts in memory. The caller keeps the columns while it uses these."""
    if any(column.values.shape != (rows,) for column in columns):
        raise Problem("The columns of the table differ in length.")
    return np.array([column.values.ctypes.data for column in columns], dtype=np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def _load(typing_context: Any, address: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.inttoptr(arguments[0], ir.DoubleType().as_pointer())
        return builder.load(builder.gep(start, [arguments[1]]))

    return types.float64(types.int64, types.int64), generate


@lean_kernel
def cell(address: int, row: int) -> float:
    """A matrix of the columns would double the memory that a fold needs."""
    value: float = _load(address, row)
    return value
