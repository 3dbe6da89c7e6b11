"""The loss of a logistic regression, and the steps that lower it. Weights are packed, and hold a
row for each class but the last."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.methods.linear.logistic.kernels import add_slope, scale_by_curvature

_NEWTON_WEIGHTS = 300
_NEWTON_CELLS = 5_000_000
_CACHED_CELLS = 2**16


@dataclass(frozen=True, eq=False)
class Curvature:
    """The Hessian in three parts: among the `dense` weights, between each indicator's weights and
    those (`cross`: indicators × classes × dense weights), and among each indicator's `own`.
    Indicators of one column never meet, so they are eliminated one by one."""

    dense: Floats
    cross: Floats
    own: Floats

    def solved(self, slope: Floats, damping: float) -> Floats:
        """The Hessian, with `damping` added to its diagonal, divided into `slope`."""
        reduced, own_inverse, shares = self._eliminated(damping)
        size = len(self.dense) // len(slope)
        sparse = slope[:, size:].T
        dense = np.linalg.solve(reduced, slope[:, :size].ravel() - sparse.ravel() @ shares)
        sparse = np.einsum("ijk,ik->ij", own_inverse, sparse) - (shares @ dense).reshape(
            sparse.shape
        )
        return np.hstack([dense.reshape(len(slope), size), sparse.T])

    def variances(self, origin: Floats) -> Floats:
        """For each class: that of its sum at the dense row `origin`, then of each slope."""
        reduced, own_inverse, shares = self._eliminated(self.least_damping)
        inverse, units = np.linalg.inv(reduced), self.own.shape[1]
        sparse = np.einsum("ij,ij->i", shares @ inverse, shares).reshape(-1, units)
        dense = inverse.diagonal().reshape(units, -1).copy()
        blocks = inverse.reshape(units, len(origin), units, len(origin))
        dense[:, 0] = np.einsum("i,kikj,j->k", origin, blocks, origin)
        return np.abs(np.hstack([dense, (sparse + own_inverse.diagonal(0, 1, 2)).T]))

    @property
    def least_damping(self) -> float:
        return 1e-14 * float(self.dense.max()) + 1e-100

    def _eliminated(self, damping: float) -> tuple[Floats, Floats, Floats]:
        own_inverse = np.linalg.inv(self.own + damping * np.eye(self.own.shape[1])).astype(float)
        shares = (own_inverse @ self.cross).reshape(-1, len(self.dense))
        reduced = self.dense - self.cross.reshape(shares.shape).T @ shares
        return reduced + damping * np.eye(len(reduced)), own_inverse, shares


@dataclass(frozen=True, eq=False)
class Point:
    weights: Floats
    value: float
    slope: Floats
    curvature: Curvature | None


class Loss:
    """The negative log-likelihood, plus the ridge times each standardised weight's square."""

    def __init__(self, x: DesignMatrix, codes: Ints, row_weights: Floats, ridge: float) -> None:
        self.x, self.codes, self.row_weights = x, codes, row_weights.copy()
        even = np.full(x.rows, 1 / x.rows)
        self.variances = np.abs(x.weighted_squares(even) - x.weighted_sum(even) ** 2)
        self.penalty = ridge * np.append(0.0, self.variances[1:])
        self.units = units = int(codes.max())
        self.newton = (
            units * x.first_sparse <= _NEWTON_WEIGHTS
            and units**2 * x.first_sparse * x.sparse_width <= _NEWTON_CELLS
            and x.disjoint
        )
        self._line = self.newton * units * (units + 1) // 2 * x.first_sparse

    def at(self, weights: Floats) -> Steps[Point]:
        x, size = self.x, self.x.first_sparse
        work = size * (self._line + 4 * self.units) + 400 * (self.units + 1)
        rows = min(max(16_384, 8 * x.sparse_width), 1 + 200_000_000 // work)
        value, slope = float((self.penalty * weights**2).sum()), 2 * self.penalty * weights
        products = np.zeros((size + x.sparse_width, self._line))
        pieces = pool.chunks(x.rows, rows)
        for wave in pool.chunks(len(pieces), 8):
            for more in pool.each(partial(self._part, weights), pieces[wave]):
                value, slope, products = value + more[0], slope + more[1], products + more[2]
            yield Step()
        return Point(weights, value, slope, self._curvature(products) if self._line else None)

    def downhill(self, point: Point, memory: deque[tuple[Floats, Floats]]) -> Floats:
        """Newton's step where there is a curvature, else that of L-BFGS (Nocedal 1980) from the
        `memory` of how the weights moved and the slope turned."""
        if point.curvature is not None:
            # A class that is already separated has almost no curvature, and would ask for a step
            # so long that the line search stalls. So steps are damped while the slope is steep.
            steepness = float(np.linalg.norm(point.slope)) * min(1.0, 1000 / self.x.rows)
            damping = 0.01 * steepness + point.curvature.least_damping
            return -point.curvature.solved(point.slope, damping)
        scales = np.ones(len(self.penalty))
        scales[self.x.first_sparse :] = 1 / self.variances[self.x.first_sparse :]
        if not memory:
            return np.asarray(-point.slope / (np.linalg.norm(point.slope) or 1.0))
        step, shares = -point.slope, []
        for moved, turned in reversed(memory):
            shares.append(np.vdot(moved, step) / np.vdot(moved, turned))
            step = step - shares[-1] * turned
        moved, turned = memory[-1]
        step = step * scales * (np.vdot(moved, turned) / np.vdot(turned, scales * turned))
        for (moved, turned), share in zip(memory, reversed(shares), strict=True):
            step = step + (share - np.vdot(turned, step) / np.vdot(moved, turned)) * moved
        return np.asarray(step)

    def _part(self, weights: Floats, piece: slice) -> tuple[float, Floats, Floats]:
        x, size = self.x, self.x.first_sparse
        value, slope = 0.0, np.zeros_like(weights)
        products = np.zeros((size + x.sparse_width, self._line))
        block = min(max(_CACHED_CELLS // (self._line + size), 64), piece.stop - piece.start)
        scaled, chances = np.empty((block, self._line)), np.empty((block, self.units + 1))
        for start in range(piece.start, piece.stop, block):
            rows = slice(start, min(start + block, piece.stop))
            dense, row_weights = x.dense[rows], self.row_weights[rows]
            sparse = x.starts[start : rows.stop + 1], x.places, x.values
            value += add_slope(
                weights, dense, sparse, self.codes[rows], row_weights, slope, chances
            )
            if self._line:
                scale_by_curvature(dense, sparse, chances, row_weights, scaled, products[size:])
                products[0] += np.ones(len(dense)) @ scaled[: len(dense)]
                products[1:size] += dense.T @ scaled[: len(dense)]
        return value, slope, products

    def _curvature(self, products: Floats) -> Curvature:
        """`products` has a line for each packed weight, as `scale_by_curvature` lays them out."""
        units, size = self.units, self.x.first_sparse
        pairs, upper = np.zeros((units, units), np.int64), np.triu_indices(units)
        pairs[upper] = pairs.T[upper] = np.arange(len(upper[0]))
        blocks = products.reshape(len(products), -1, size).take(pairs, axis=1)
        dense = blocks[:size].transpose(1, 0, 2, 3).reshape(units * size, -1)
        dense = dense + np.diag(np.tile(2 * self.penalty[:size], units))
        own = blocks[size:, :, :, 0] + 2 * self.penalty[size:, None, None] * np.eye(units)
        return Curvature(dense, blocks[size:].reshape(-1, units, units * size), own)
