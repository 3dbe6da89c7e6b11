"""Inputs as a dense part and a sparse part, and weighted sums over them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.machine.simd import add_multiple, plus_products
from algorithms.core.record import Bools, Floats, Ints

S = TypeVar("S", bound=np.generic)


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Row r is `dense[r]`, and `values[starts[r] : starts[r + 1]]` in the sparse columns.

    Kernels hold weights *packed*: the bias, the dense columns, then the sparse ones. `places` are
    positions in such a vector, and `order` gives each position's place in a model's own weights,
    which have the bias first and the inputs in the table's order. The sparse columns are the
    `indicators` of labels, unless some come from a sparse block.
    """

    dense: Floats
    starts: Ints
    places: Ints
    values: Floats
    order: Ints
    indicators: bool = True

    @staticmethod
    def of(dense: Floats) -> DesignMatrix:
        starts, order = np.zeros(len(dense) + 1, np.int64), np.arange(dense.shape[1] + 1)
        return DesignMatrix(dense, starts, np.zeros(0, np.int64), np.zeros(0), order)

    @property
    def rows(self) -> int:
        return len(self.dense)

    @property
    def first_sparse(self) -> int:
        """Where the sparse columns begin in packed weights."""
        return int(self.dense.shape[1]) + 1

    @property
    def sparse_width(self) -> int:
        return len(self.order) - self.first_sparse

    @cached_property
    def disjoint(self) -> bool:
        """Whether no row has two sparse cells, so that those columns' products are diagonal."""
        return not len(self.places) or (self.indicators and int(np.diff(self.starts).max()) <= 1)

    @cached_property
    def sparse(self) -> Any:
        """The sparse part as SciPy's compressed rows."""
        from scipy.sparse import csr_array

        parts = self.values, self.places - self.first_sparse, self.starts
        return csr_array(parts, (self.rows, self.sparse_width))

    def packed(self, weights: Floats) -> Floats:
        return np.asarray(weights, np.float64).take(self.order, axis=-1)

    def unpacked(self, packed: NDArray[S]) -> NDArray[S]:
        weights = np.empty_like(packed)
        weights[..., self.order] = packed
        return weights

    def only(self, chosen: Bools) -> DesignMatrix:
        """Without some dense columns. `chosen` has a mark for each packed weight."""
        dense = self.dense.compress(chosen[1 : self.first_sparse], axis=1)
        places = self.places - (self.dense.shape[1] - dense.shape[1])
        order = np.argsort(np.argsort(self.order[chosen]))
        return DesignMatrix(dense, self.starts, places, self.values, order, self.indicators)

    def row(self, row: int) -> Floats:
        """One row in full, in the table's order."""
        packed = np.concatenate([[1.0], self.dense[row], np.zeros(self.sparse_width)])
        cells = slice(self.starts[row], self.starts[row + 1])
        packed[self.places[cells]] = self.values[cells]
        return self.unpacked(packed)[1:]

    def net_inputs(self, weights: Floats) -> Floats:
        """Rows × units, from `weights` of units × (1 + inputs). Always finite; and unlike a BLAS
        product, a row's last digit does not depend on how many rows come with it."""
        if weights.shape[1] != len(self.order):
            raise ValueError("shapes")
        return _net_inputs(self.packed(weights), self.dense, self.starts, self.places, self.values)

    def weighted_sum(self, factors: Floats) -> Floats:
        """Σ factor × row over the rows, with a 1 for the bias, packed."""
        sparse = factors @ self.sparse if self.sparse_width else []
        return np.concatenate([[factors.sum()], np.einsum("ij,i->j", self.dense, factors), sparse])

    def weighted_squares(self, factors: Floats) -> Floats:
        """The same for the squares of the cells."""
        sparse = factors @ self.sparse.power(2) if self.sparse_width else []
        dense = np.einsum("ij,ij,i->j", self.dense, self.dense, factors)
        return np.concatenate([[factors.sum()], dense, sparse])


def net_inputs(weights: Floats, x: Floats) -> Floats:
    """`DesignMatrix.net_inputs` for rows that are all dense."""
    return DesignMatrix.of(np.ascontiguousarray(x)).net_inputs(weights)


def softmax(scores: Floats) -> Floats:
    """Each row of scores as probabilities."""
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


@inline_kernel
def dense_net_input(weights: Floats, unit: int, x: Floats, row: int) -> float:
    """Four running sums keep the processor busy, in an order that is the same on every machine."""
    sums, width = (0.0, 0.0, 0.0, 0.0), x.shape[1]
    for four in range(width >> 2):
        sums = plus_products(sums, weights, unit, 4 * four + 1, x, row, 4 * four)
    a, b, c, d = sums
    for column in range(width & ~3, width):
        a += weights[unit, column + 1] * x[row, column]
    return float((a + b) + (c + d) + weights[unit, 0])


@inline_kernel
def add_dense_row(weights: Floats, unit: int, amount: float, x: Floats, row: int) -> None:
    """Add `amount` × the row, and `amount` itself to the bias."""
    weights[unit, 0] += amount
    width = x.shape[1]
    for four in range(width >> 2):
        add_multiple(amount, weights, unit, 4 * four + 1, x, row, 4 * four)
    for column in range(width & ~3, width):
        weights[unit, column + 1] += amount * x[row, column]


@kernel
def _net_inputs(
    weights: Floats, dense: Floats, starts: Ints, places: Ints, values: Floats
) -> Floats:
    nets = np.empty((len(dense), len(weights)))
    for row in range(len(dense)):
        for unit in range(len(weights)):
            net = dense_net_input(weights, unit, dense, row)
            for cell in range(starts[row], starts[row + 1]):
                net += weights[unit, places[cell]] * values[cell]
            nets[row, unit] = min(max(net, -1e300), 1e300) if net == net else 0.0
    return nets
