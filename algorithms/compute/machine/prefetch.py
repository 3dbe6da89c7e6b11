"""A hint that fetches a row into the cache while other work goes on.

k-means visits scattered rows, and without this it spends half its time waiting for memory.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from algorithms.compute.kernels import inline_kernel
from algorithms.core.record import Floats, Ints


@intrinsic  # type: ignore[untyped-decorator]
def _hint(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, word = cgutils.voidptr_t, ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading, keep_near, data = word(0), word(3), word(1)
        builder.call(
            function, [builder.inttoptr(arguments[0], pointer), for_reading, keep_near, data]
        )

    return types.void(types.intp), generate


@inline_kernel
def prefetch_row(points: Floats | Ints, row: int) -> None:
    """Only the start of a long row is fetched; the processor follows on by itself."""
    start, size = int(points.ctypes.data) + row * points.strides[0], min(points.strides[0], 256)
    for offset in range(0, size, 64):
        _hint(start + offset)
    _hint(start + size - 1)
