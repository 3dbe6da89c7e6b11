"""Two sums in one instruction, which is most of the work of counting a histogram."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def add_pair(typing_context: Any, address: Any, place: Any, first: Any, second: Any) -> Any:
    """Add to the pair of float64 cells that is number `place` from `address`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes, lane = ir.VectorType(ir.DoubleType(), 2), ir.IntType(32)
        at = builder.gep(builder.inttoptr(values[0], lanes.as_pointer()), [values[1]])
        pair = builder.insert_element(ir.Constant(lanes, None), values[2], lane(0))
        pair = builder.insert_element(pair, values[3], lane(1))
        builder.store(builder.fadd(builder.load(at, align=8), pair), at, align=8)

    return types.void(types.uint64, types.uint64, types.float64, types.float64), generate
