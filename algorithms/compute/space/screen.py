"""A quick first test of which rows may be near, by blocked matrix products in single precision.

In many columns a tree rules out little, so most pairs must be looked at. Since
‖a − b‖² = ‖a‖² + ‖b‖² − 2 a·b, a block of pairs costs one multiply-add for each column. Rounding
is allowed for, so a near row always passes; whatever passes is then measured exactly.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from algorithms.compute.distances import BLOCK
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.core.record import Floats

Singles: TypeAlias = NDArray[np.float32]

AT_ONCE = 4
"""Queries that are tested together. With 16 rows they fill the processor's registers."""

_LANES = 16
_WORD, _SINGLE = ir.IntType(32), ir.FloatType()
_VECTOR = ir.VectorType(_SINGLE, _LANES)


class Screen(NamedTuple):
    """`blocks[block, :, place]` holds a row's numbers as (value − `origin`) × `factor`, its label
    codes, and last ‖b‖² / 2 less the allowance. `slack` is the allowance, as a share."""

    blocks: Singles
    origin: Floats
    factor: float
    slack: float


NO_SCREEN = Screen(np.empty((0, 0, BLOCK), np.float32), np.empty(0), 1.0, 0.0)


def screen_of(blocks: Floats, low: Floats, high: Floats, labels: int) -> Screen:
    """For rows in `blocks` of shape (blocks, columns, BLOCK), which lie from `low` to `high`."""
    numbers = blocks.shape[1] - labels
    origin = np.median(blocks[:: len(blocks) // 64 + 1, :numbers, 0], axis=0)
    widest = float((high - low)[:numbers].max(initial=1.0 if labels else 1e-150))
    singles = np.empty((len(blocks), blocks.shape[1] + 1, BLOCK), np.float32)
    screen = Screen(singles, origin, 1 / widest, (blocks.shape[1] + 8) * 2.0**-22)
    _fill(screen, blocks)
    return screen


@kernel
def _fill(screen: Screen, blocks: Floats) -> None:
    singles, origin, width = screen.blocks, screen.origin, blocks.shape[1]
    squares = np.empty(BLOCK)
    for block in range(len(blocks)):
        for place in range(BLOCK):
            squares[place] = 0.0
        for column in range(width):
            for place in range(BLOCK):
                value = blocks[block, column, place]
                if column < len(origin):
                    value = (value - origin[column]) * screen.factor
                    squares[place] += value * value
                singles[block, column, place] = value if value < np.inf else 0.0
        for place in range(BLOCK):
            singles[block, width, place] = squares[place] * (1 - screen.slack) / 2


@inline_kernel
def write_query(screen: Screen, points: Floats, row: int, queries: Singles, query: int) -> float:
    """Put a point into `queries`, negated. Gives ‖a‖² less the allowance, for `threshold`."""
    square, numbers = 0.0, len(screen.origin)
    for column in range(numbers):
        value = (screen.origin[column] - points[row, column]) * screen.factor
        queries[query, column] = value if abs(value) < 1e12 else 0.0
        square += value * value
    for column in range(numbers, points.shape[1]):
        queries[query, column] = points[row, column]
    # A point too far off for single precision passes every row.
    return square * (1 - screen.slack) if square < 1e24 else -np.inf


@inline_kernel
def threshold(screen: Screen, square: float, limit: float) -> float:
    """The last cell of a query that looks for rows within this squared distance."""
    return (limit * screen.factor * screen.factor * (1 + screen.slack) - square) / 2 + 1e-30


@intrinsic  # type: ignore[untyped-decorator]
def passing(
    _typing: Any, blocks: Any, block: Any, queries: Any, first: Any, numbers: Any, mismatch: Any
) -> Any:
    """Bit q is set if a row of the block may be near enough to `queries[first + q]`.
    `mismatch` is half the squared distance between two different labels. No index is checked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows, asked = (
            context.make_array(signature.args[place])(context, builder, values[place])
            for place in (0, 2)
        )
        cells = builder.extract_value(asked.shape, 1)
        whole = cells.type
        last = builder.sub(cells, whole(1))
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{_LANES}f32")

        def everywhere(value: Any) -> Any:
            one = builder.insert_element(_VECTOR(None), value, _WORD(0))
            return builder.shuffle_vector(one, one, ir.VectorType(_WORD, _LANES)(None))

        def of_rows(column: Any, start: int) -> Any:
            line = builder.add(builder.mul(values[1], cells), column)
            at = builder.gep(
                rows.data, [builder.add(builder.mul(line, whole(BLOCK)), whole(start))]
            )
            return builder.load(builder.bitcast(at, _VECTOR.as_pointer()), align=4)

        def of_query(column: Any, query: int) -> Any:
            line = builder.mul(builder.add(values[3], whole(query)), cells)
            return everywhere(builder.load(builder.gep(asked.data, [builder.add(line, column)])))

        sums = [cgutils.alloca_once(builder, _VECTOR) for _ in range(AT_ONCE)]
        apart, passed = everywhere(builder.fptrunc(values[5], _SINGLE)), whole(0)
        for start in range(0, BLOCK, _LANES):
            for total in sums:
                builder.store(of_rows(last, start), total)
            with cgutils.for_range(builder, values[4]) as loop:
                held = of_rows(loop.index, start)
                for query, total in enumerate(sums):
                    operands = of_query(loop.index, query), held, builder.load(total)
                    builder.store(builder.call(fused, operands), total)
            with cgutils.for_range(builder, last, start=values[4]) as loop:
                held = of_rows(loop.index, start)
                for query, total in enumerate(sums):
                    differs = builder.fcmp_unordered("!=", of_query(loop.index, query), held)
                    added = builder.select(differs, apart, _VECTOR(None))
                    builder.store(builder.fadd(builder.load(total), added), total)
            for query, total in enumerate(sums):
                near = builder.fcmp_ordered("<=", builder.load(total), of_query(last, query))
                bits = builder.bitcast(near, ir.IntType(_LANES))
                some = builder.zext(builder.icmp_unsigned("!=", bits, bits.type(0)), whole)
                passed = builder.or_(passed, builder.shl(some, whole(query)))
        return passed

    return types.intp(blocks, types.intp, queries, types.intp, types.intp, types.float64), build
