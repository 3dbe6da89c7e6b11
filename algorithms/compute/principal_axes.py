"""Principal axes: the directions along which encoded rows vary most.

They are the eigenvectors of the covariance matrix or, with fewer rows than columns, come from
those of the rows' own products. Where both matrices would be too large, the leading axes are
found by subspace iteration (Halko, Martinsson and Tropp, 2011). Columns of many labels are
read from their codes, and never written out as indicators.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute import pool
from algorithms.compute.distances import encoded, in_slices
from algorithms.compute.encoding import Encoder
from algorithms.compute.pacing import detached
from algorithms.compute.space.covariance import CodedCovariance
from algorithms.compute.space.packing import Packing
from algorithms.contract.steps import WHOLE, Step, Steps, aside
from algorithms.core.record import Floats
from algorithms.core.table import Table

EXACT_UP_TO = 1000
LEADING_AT_MOST = 200
_CODED_FROM = 100  # labels
_PARTS = 8
_ITERATIONS = 8


@dataclass(frozen=True, eq=False)
class Axes:
    """`vectors` has an axis in each row. Variances divide by the total weight, and `total` is
    that of all columns together."""

    mean: Floats
    vectors: Floats
    variances: Floats
    total: float
    exact: bool = True


def principal_axes(encoder: Encoder, table: Table, wanted: int, share: float = 1.0) -> Steps[Axes]:
    """Every axis where that is affordable, else about the `wanted` leading ones. There may be fewer
    if they hold this `share` of the variance with plenty to spare."""
    packing = Packing(encoder)
    many = encoder.width - packing.numbers >= _CODED_FROM and packing.numbers <= EXACT_UP_TO
    if many and table.rows > min(encoder.width, EXACT_UP_TO):
        return (yield from _from_codes(packing, table, min(wanted, LEADING_AT_MOST), share))
    if encoder.width <= EXACT_UP_TO and encoder.width <= max(table.rows, 100):
        mean, covariance = yield from _moments(encoder, table)
        variances, vectors = _eigen(covariance, table.rows)
        return Axes(mean, _signed(vectors), variances, float(np.trace(covariance)))

    points = yield from aside(encoded(encoder, table))
    shares = table.weights / table.weights.sum()
    mean = shares @ points

    def centre(rows: slice) -> float:
        points[rows] -= mean
        points[rows] *= np.sqrt(shares[rows, None])
        return float(np.vdot(points[rows], points[rows]))

    total = sum((yield from aside(in_slices(centre, table.rows, 4 * encoder.width))))
    exact = table.rows <= EXACT_UP_TO
    if not exact:
        points = yield from _leading_rows(points, min(wanted, LEADING_AT_MOST))
    products = yield from aside(_product(points, points.T))
    variances, mixes = _eigen(products, table.rows)
    real = variances > 1e-12 * variances[0]
    if not exact:
        real[min(wanted, LEADING_AT_MOST) :] = False
    vectors = yield from aside(_product(mixes[real], points))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return Axes(mean, _signed(vectors), variances[real], total, exact=exact)


def projected(encoder: Encoder, table: Table, mean: Floats, vectors: Floats) -> Steps[Floats]:
    """Each row's position along each of `vectors`, of shape (rows, vectors), without ever holding
    all encoded rows."""
    packing, result = Packing(encoder), np.empty((table.rows, len(vectors)))
    numbers, columns = packing.numbers, packing.numbers + packing.nominal_columns
    mean, vectors = mean[packing.order], vectors[:, packing.order]
    by_label = np.ascontiguousarray((vectors / packing.units).T)
    offset = vectors[:, numbers:] @ mean[numbers:]

    def project(rows: slice) -> None:
        block = np.empty((columns, rows.stop - rows.start)).T
        packing.write(table, rows, block)
        block[:, :numbers] -= mean[:numbers]
        result[rows] = block[:, :numbers] @ vectors[:, :numbers].T - offset
        for places in block.T[numbers:]:
            result[rows] += by_label[places.astype(np.int64)]

    cells = numbers * (20 + len(vectors) // 8) + packing.nominal_columns * (20 + 4 * len(vectors))
    yield from in_slices(project, table.rows, cells)
    return result


def _from_codes(packing: Packing, table: Table, wanted: int, share: float) -> Steps[Axes]:
    covariance = yield from CodedCovariance.of(packing, table)
    exact = packing.encoder.width <= EXACT_UP_TO
    if exact:
        matrix = covariance.columns(np.arange(packing.encoder.width))
        variances, vectors = yield from detached(lambda: _eigen(matrix, table.rows))
    else:
        # Leading axes hold at least as much as that many of the columns do.
        held = np.cumsum(np.sort(covariance.diagonal)[::-1])
        enough = int(np.searchsorted(held, share * held[-1])) + 1
        variances, vectors = yield from covariance.leading(min(wanted, max(2 * enough, 20)))
    back = np.argsort(packing.order)
    total = float(covariance.diagonal.sum())
    return Axes(covariance.mean[back], _signed(vectors[:, back]), variances, total, exact)


def _moments(encoder: Encoder, table: Table) -> Steps[tuple[Floats, Floats]]:
    # Products are taken about the training means, so that little cancels afterwards.
    centred, width = encoder.centred(), encoder.width
    pieces = pool.chunks(table.rows, min(16_384, 2**20 // width))
    weighted = bool((table.weights != 1).any())

    def gather(part: int) -> Steps[Floats]:
        # A last row of ones makes the same product yield the sums and the total weight.
        products, room = np.zeros((width + 1, width + 1)), np.empty((width + 1, pieces[0].stop + 8))
        for place in range(part, len(pieces), _PARTS):
            rows = pieces[place]
            block = room[:, : rows.stop - rows.start]
            centred.write(table, rows, block[:-1].T)
            block[-1] = 1.0
            if weighted:
                block *= np.sqrt(table.weights[rows])
            products += block @ block.T
            yield Step((place + 1) / len(pieces))
        return products

    parts = yield from pool.together([gather(part) for part in range(min(_PARTS, len(pieces)))])
    sums = np.sum(parts, axis=0)
    offset, second = sums[-1, :-1] / sums[-1, -1], sums[:-1, :-1] / sums[-1, -1]
    mean = (centred.shift - encoder.shift) / encoder.spread + offset
    return mean, second - np.outer(offset, offset)


def _leading_rows(points: Floats, wanted: int) -> Steps[Floats]:
    """A few mixtures of the rows that hold nearly all of their `wanted` leading axes."""
    mixed = np.random.default_rng(0).standard_normal((wanted + 20, points.shape[1]))
    for iteration in WHOLE.split(_ITERATIONS):
        basis = yield from aside(_product(points, mixed.T))
        # The small matrix of products gives an orthonormal basis in steps that can be stopped.
        for _ in range(2):
            basis /= np.linalg.norm(basis, axis=0)
            sizes, turns = _eigen(basis.T @ basis, len(points))
            real = sizes > 1e-14 * sizes[0]
            turn = turns[real].T / np.sqrt(sizes[real])
            basis = yield from aside(_product(basis, turn))
        mixed = (yield from iteration.run(_product(points.T, basis))).T
    return mixed


def _product(left: Floats, right: Floats) -> Steps[Floats]:
    parts = yield from in_slices(lambda rows: left[rows] @ right, len(left), right.size // 16)
    return np.concatenate(parts)


def _eigen(matrix: Floats, at_most: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1][:at_most], 0.0), vectors.T[::-1][:at_most]


def _signed(vectors: Floats) -> Floats:
    """Make each axis's largest entry positive; of entries equal but for rounding, the first."""
    sizes = np.abs(vectors)
    largest = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)
    signs = np.sign(vectors[np.arange(len(vectors)), largest])
    return np.ascontiguousarray(vectors * signs[:, None])
