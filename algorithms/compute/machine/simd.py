"""Arithmetic on four neighbouring cells at once, for kernels.

numba vectorises a sum only if it may reorder it, and then the last digit depends on the processor.
These name the four lanes outright, so they round exactly as four plain statements would. They
check no index, and take only float64 matrices that are stored row by row.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_LANES = ir.VectorType(ir.DoubleType(), 4)
_PLACES = [ir.IntType(32)(lane) for lane in range(4)]


def _plus_products(_typing: Any, sums: Any, a: Any, i: Any, j: Any, b: Any, k: Any, m: Any) -> Any:
    """The four `sums` + a[i, j : j + 4] × b[k, m : m + 4]."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = (
            builder.load(at, align=8) for at in _cells(context, builder, signature, values)
        )
        before = _packed(builder, cgutils.unpack_tuple(builder, values[0]))
        after = builder.fadd(before, builder.fmul(left, right))
        lanes = [builder.extract_element(after, place) for place in _PLACES]
        return context.make_tuple(builder, sums, lanes)

    return (sums(sums, a, i, j, b, k, m), build) if _suit(a, b) else None


def _add_multiple(_typing: Any, factor: Any, a: Any, i: Any, j: Any, b: Any, k: Any, m: Any) -> Any:
    """a[i, j : j + 4] += `factor` × b[k, m : m + 4]."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        into, source = _cells(context, builder, signature, values)
        change = builder.fmul(_packed(builder, [values[0]] * 4), builder.load(source, align=8))
        builder.store(builder.fadd(builder.load(into, align=8), change), into, align=8)
        return context.get_dummy_value()

    return (types.void(types.float64, a, i, j, b, k, m), build) if _suit(a, b) else None


def _move_with_momentum(
    _typing: Any, factor: Any, a: Any, i: Any, j: Any, b: Any, k: Any, m: Any, momentum: Any
) -> Any:
    """a[i + 1, j : j + 4] becomes `factor` × b[k, m : m + 4] + `momentum` × itself, and is then
    added to a[i, j : j + 4]."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        into, source = _cells(context, builder, signature, values)
        below = [*values[:2], builder.add(values[2], values[2].type(1)), *values[3:]]
        moves = _cells(context, builder, signature, below)[0]
        pushed = builder.fmul(_packed(builder, [values[0]] * 4), builder.load(source, align=8))
        kept = builder.fmul(_packed(builder, [values[7]] * 4), builder.load(moves, align=8))
        move = builder.fadd(pushed, kept)
        builder.store(move, moves, align=8)
        builder.store(builder.fadd(builder.load(into, align=8), move), into, align=8)
        return context.get_dummy_value()

    arguments = types.float64, a, i, j, b, k, m, types.float64
    return (types.void(*arguments), build) if _suit(a, b) else None


move_with_momentum = intrinsic(_move_with_momentum)
plus_products = intrinsic(_plus_products)
add_multiple = intrinsic(_add_multiple)


def _suit(*matrices: Any) -> bool:
    return all(matrix.layout == "C" and matrix.dtype == types.float64 for matrix in matrices)


def _cells(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Pointers to the four cells of each matrix."""
    pointers = []
    for place in (1, 4):
        kind, index = signature.args[place], values[place + 1 : place + 3]
        matrix = context.make_array(kind)(context, builder, values[place])
        first = cgutils.get_item_pointer(context, builder, kind, matrix, index)
        pointers.append(builder.bitcast(first, _LANES.as_pointer()))
    return pointers


def _packed(builder: Any, numbers: list[Any]) -> Any:
    lanes = ir.Constant(_LANES, None)
    for place, number in zip(_PLACES, numbers, strict=True):
        lanes = builder.insert_element(lanes, number, place)
    return lanes
