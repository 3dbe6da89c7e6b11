"""The normal equations of weighted least squares, solved an input at a time.

The indicators of a column of many labels never share a row, so their block of the equations is
diagonal. They are eliminated first, by a division, and cost no more than one pass over the rows.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute import pool
from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.compute.linear.least_squares import sweep
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats

MAX_INPUTS = 3000
_DETERMINED = 1e-11  # the share of an input's sum of squares left once earlier inputs are in


class NormalEquations:
    """For a matrix whose sparse part is `disjoint`. Places are those of packed weights.

    `sums` holds the cross-products of 1, the dense inputs and the target, less what the sparse
    columns explain. `means` holds the same columns' means within each sparse column.
    """

    def __init__(self, x: DesignMatrix, y: Floats, row_weights: Floats, ridge: float = 0.0) -> None:
        self.x, self.y, self.row_weights, self.ridge = x, y, row_weights, ridge
        size = x.first_sparse + 1
        self.sums, self.means = np.zeros((size, size)), np.zeros((0, size))
        self.masses, self.squares = np.zeros(0), np.zeros(size)
        self.entered = np.arange(len(x.order)) >= x.first_sparse

    def summing(self) -> Steps[None]:
        """Add up the rows, and bring in the intercept and the sparse columns."""
        x, size = self.x, len(self.sums)
        pieces = pool.chunks(x.rows, min(4096, 1 + 2**31 // size**2))
        for wave in pool.chunks(len(pieces), 1 + 2**22 // size**2):
            self.sums += sum((yield from paced(self._products, pieces[wave])))
        self.squares = self.sums.diagonal().copy()
        if x.sparse_width:
            weighted = x.sparse.T.multiply(self.row_weights).tocsr()
            totals = np.column_stack([weighted.sum(axis=1), weighted @ x.dense, weighted @ self.y])
            self.masses = x.sparse.T.power(2) @ self.row_weights + self.ridge
            self.means = totals / self.masses[:, None]
            self.sums -= totals.T @ self.means
        inputs = np.arange(1, size - 1)
        self.sums[inputs, inputs] += self.ridge
        sweep(self.sums, 0)
        self.entered[0] = True

    def enter(self, place: int) -> bool:
        """Bring in a dense input, unless those that are in already determine it."""
        if self.sums[place, place] > _DETERMINED * self.squares[place]:
            sweep(self.sums, place)
            self.entered[place] = True
        return bool(self.entered[place])

    def solving(self) -> Steps[None]:
        """`summing`, then every dense input in turn."""
        yield from self.summing()
        for place in range(1, self.x.first_sparse):
            self.enter(place)
            yield Step()

    @property
    def independent(self) -> Bools:
        """Which inputs entered, in the table's order."""
        return self.x.unpacked(self.entered)[1:]

    @property
    def squared_errors(self) -> float:
        """What is left of the target so far, with the ridge's penalty."""
        return max(float(self.sums[-1, -1]), 0.0)

    def weights(self) -> Floats:
        """The solution so far, bias first, in the table's order."""
        dense = self.sums[-1, :-1] * self.entered[: self.x.first_sparse]
        return self.x.unpacked(np.append(dense, self.means[:, -1] - self.means[:, :-1] @ dense))

    def refined(self) -> Floats:
        """`weights` after one round of refinement, which restores the digits that squaring lost."""
        x, weights = self.x, self.weights()
        downhill = x.weighted_sum(self.residuals(weights) * self.row_weights)
        downhill[1:] -= self.ridge * x.packed(weights)[1:]
        sparse, means = downhill[x.first_sparse :], self.means[:, :-1]
        dense = self._inverse() @ (downhill[: x.first_sparse] - sparse @ means)
        return weights + x.unpacked(np.append(dense, sparse / self.masses - means @ dense))

    def residuals(self, weights: Floats) -> Floats:
        return self.y - self.x.net_inputs(weights[None])[:, 0]

    def variances(self, origin: Floats) -> Floats:
        """For errors of variance 1: that of the fit at the row `origin`, then of each slope."""
        inverse, means = self._inverse(), self.means[:, :-1]
        sparse = 1 / self.masses + np.einsum("ij,ij->i", means @ inverse, means)
        packed, at = np.append(inverse.diagonal(), sparse), self.x.packed(origin)[: len(inverse)]
        packed[0] = at @ inverse @ at
        return self.x.unpacked(np.abs(packed))

    def leverages(self) -> Steps[Floats]:
        """The diagonal of the hat matrix: how far each row pulls its own fitted value."""
        x, inverse = self.x, self._inverse()

        def part(rows: slice) -> Floats:
            z, own = np.column_stack([np.ones(rows.stop - rows.start), x.dense[rows]]), 0.0
            if x.sparse_width:
                z -= x.sparse[rows] @ self.means[:, :-1]
                own = x.sparse[rows].power(2) @ (1 / self.masses)
            return np.asarray(np.einsum("ij,ij->i", z @ inverse, z) + own)

        parts = yield from paced(part, pool.chunks(x.rows, min(16_384, 1 + 2**29 // inverse.size)))
        return np.asarray(np.concatenate(parts) * self.row_weights)

    def _inverse(self) -> Floats:
        entered = self.entered[: self.x.first_sparse]
        return np.asarray(-self.sums[:-1, :-1] * np.outer(entered, entered))

    def _products(self, rows: slice) -> Floats:
        z = np.empty((rows.stop - rows.start, len(self.sums)))
        z[:, 0], z[:, 1:-1], z[:, -1] = 1.0, self.x.dense[rows], self.y[rows]
        if (self.row_weights[rows] != 1).any():
            z *= np.sqrt(self.row_weights[rows])[:, None]
        return z.T @ z


def smallest_exact_fit(x: Floats, y: Floats, row_weights: Floats, ridge: float) -> Steps[Floats]:
    """Weights, bias first, for a centred `y`. Solved over the rows, the fewer of the two."""
    roots, means = np.sqrt(row_weights), np.average(x, axis=0, weights=row_weights)
    z = (x - means) * roots[:, None]
    sums = np.zeros((len(z) + 1, len(z) + 1))
    for rows in pool.chunks(len(z), 1 + 2**30 // z.size):
        sums[rows, :-1] = z[rows] @ z.T
        yield Step()
    lengths = sums.diagonal().copy()
    sums[-1, :-1] = sums[:-1, -1] = y * roots
    # A trace of ridge lets copies of a row with different targets share their mean.
    sums[np.diag_indices(len(z))] += max(ridge, 1e-9 * lengths.max(), 1e-300)
    for place in range(len(z)):
        sweep(sums, place)
        yield Step(place / len(z))
    slopes = sums[-1, :-1] @ z
    return np.append(-slopes @ means, slopes)
