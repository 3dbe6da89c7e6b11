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
from algorithms.core.sparse import SparseBlock
from algorithms.core.table import Column
from algorithms.core.text import Problem


def addresses(columns: Sequence[Column], rows: int) -> Ints:
    """Where each column starts in memory, negated if it lies in a sparse block. The caller keeps
    the columns while it uses these."""
    if any(column.rows != rows for column in columns):
        raise Problem("The columns of the table differ in length.")
    blocks = {id(column.block): column.block for column in columns if column.block is not None}
    heads = {key: _heads(block) for key, block in blocks.items()}
    found = [
        c.values.ctypes.data if c.block is None else heads[id(c.block)][c.place] for c in columns
    ]
    return np.array(found, dtype=np.int64)


def _heads(block: SparseBlock) -> Ints:
    return -(block.packed.ctypes.data + 8 * (2 * block.starts[:-1] + np.arange(block.width)))


@intrinsic  # type: ignore[untyped-decorator]
def _load(typing_context: Any, address: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.inttoptr(arguments[0], ir.DoubleType().as_pointer())
        return builder.load(builder.gep(start, [arguments[1]]))

    return types.float64(types.int64, types.int64), generate


@lean_kernel
def _sparse_cell(address: int, row: int) -> float:
    """A binary search of the rows that `SparseBlock.packed` lists."""
    count = int(_load(address, 0))
    low, high = 1, count + 1
    while low < high:
        middle = (low + high) >> 1
        if _load(address, middle) < row:
            low = middle + 1
        else:
            high = middle
    value: float = (
        _load(address, low + count) if low <= count and _load(address, low) == row else 0.0
    )
    return value


@lean_kernel
def cell(address: int, row: int) -> float:
    """A matrix of the columns would double the memory that a fold needs."""
    value: float = _load(address, row) if address >= 0 else _sparse_cell(-address, row)
    return value
