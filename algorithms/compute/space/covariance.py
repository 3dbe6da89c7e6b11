"""The covariance matrix of encoded rows with many labels, held in parts and never written out.

Its leading eigenvectors are found by Davidson's method: they are sought among the columns that
vary most and a few more directions, to which whatever they still lack is added round by round.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.kernels import kernel
from algorithms.compute.pacing import detached
from algorithms.compute.space.packing import Packing
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table

_PARTS = 2
_ROUNDS = 20
_REFINED = 40
_SETTLED = 1e-5


@dataclass(frozen=True, eq=False)
class CodedCovariance:
    """Columns are in the order of a packed centre: the numbers, then the labels.

    `by_numbers` holds the covariances of every column with the numbers, of shape (width, numbers).
    `pairs` is a sparse matrix of the mean product of each two labels' indicators.
    """

    mean: Floats
    by_numbers: Floats
    pairs: Any

    @staticmethod
    def of(packing: Packing, table: Table) -> Steps[CodedCovariance]:
        from scipy.sparse import csr_array

        numbers, width, count = packing.numbers, packing.encoder.width, packing.nominal_columns
        shares = table.weights / table.weights.sum()
        places = np.empty((table.rows, count), np.int32)
        pieces = pool.chunks(table.rows, min(16_384, 2**20 // (numbers + count) + 1))
        room = (numbers + count, pieces[0].stop + 8)
        # Products are taken about the first rows' means, so that little cancels afterwards.
        head = np.empty((min(table.rows, 256), numbers + count))
        packing.write(table, slice(0, len(head)), head)
        origin = head[:, :numbers].mean(axis=0)

        def gather(part: int) -> Steps[Floats]:
            """A last column of ones makes the same products yield the means."""
            products, block = np.zeros((width, numbers + 1)), np.empty(room).T
            for place in range(part, len(pieces), _PARTS):
                rows = pieces[place]
                own = block[: rows.stop - rows.start]
                packing.write(table, rows, own)
                places[rows] = own[:, numbers:]
                gaps, roots = own[:, : numbers + 1], np.sqrt(shares[rows, None])
                gaps -= np.append(origin, 0.0)
                gaps[:, numbers] = 1.0
                gaps *= roots
                products[:numbers] += gaps[:, :numbers].T @ gaps
                _add_by_label(block.T, places[rows], products)
                yield Step((place + 1) / len(pieces))
            return products

        parts = yield from pool.together([gather(part) for part in range(_PARTS)])
        products = np.sum(parts, axis=0)
        products /= packing.units[:, None]
        mean = products[:, numbers].copy()
        by_numbers = products[:, :numbers] - np.outer(mean, mean[:numbers])
        mean[:numbers] += origin

        pairs = csr_array((width - numbers,) * 2)
        for rows in pool.chunks(table.rows, 2**22 // count**2 + 1):
            cells = (np.sqrt(shares[rows, None]) / packing.units[places[rows]]).ravel()
            starts = np.arange(rows.stop - rows.start + 1) * count
            shape = len(starts) - 1, width - numbers
            marks = csr_array((cells, places[rows].ravel() - numbers, starts), shape)
            pairs = pairs + marks.T @ marks
            yield Step()
        return CodedCovariance(mean, by_numbers, pairs)

    @cached_property
    def diagonal(self) -> Floats:
        labels = self.pairs.diagonal() - self._shares**2
        return np.append(self.by_numbers.diagonal(), labels)

    def columns(self, places: Ints) -> Floats:
        """The covariances among these columns, which are ascending, as a square matrix."""
        count = np.count_nonzero(places < self._numbers)
        labels, result = places[count:] - self._numbers, np.empty((len(places), len(places)))
        result[:, :count] = self.by_numbers[places][:, places[:count]]
        result[:count, count:] = result[count:, :count].T
        shares = self._shares[labels]
        result[count:, count:] = self.pairs[labels][:, labels].toarray() - np.outer(shares, shares)
        return result

    def times(self, vectors: Floats) -> Floats:
        """The matrix times `vectors`, of shape (width, count)."""
        numbers, labels = self._numbers, vectors[self._numbers :]
        result = self.by_numbers @ vectors[:numbers]
        result[:numbers] += self.by_numbers[numbers:].T @ labels
        result[numbers:] += self.pairs @ labels - np.outer(self._shares, self._shares @ labels)
        return result

    def leading(self, wanted: int) -> Steps[tuple[Floats, Floats]]:
        """The `wanted` largest eigenvalues, and their eigenvectors of shape (wanted, width)."""
        widest = np.argsort(-self.diagonal, kind="stable")[: wanted + 10]
        chosen = np.union1d(np.arange(self._numbers), widest)
        extra = _widened(np.empty((len(self.mean), 0)), self.by_numbers[:, :_REFINED], chosen)
        for _ in range(_ROUNDS):
            values, vectors, lacking = yield from detached(
                partial(self._best_within, chosen, extra, wanted)
            )
            lacking = lacking[:, np.linalg.norm(lacking, axis=0) > _SETTLED * values[0]]
            if not lacking.size:
                break
            extra = yield from detached(partial(_widened, extra, lacking, chosen))
        return values, vectors

    def _best_within(
        self, chosen: Ints, extra: Floats, wanted: int
    ) -> tuple[Floats, Floats, Floats]:
        """The leading eigenpairs within these columns and directions, and what the first lack."""
        turned = self.times(extra)
        small = np.block(
            [[self.columns(chosen), turned[chosen]], [turned[chosen].T, extra.T @ turned]]
        )
        values, mixes = np.linalg.eigh(small)
        values, mixes = np.maximum(values[::-1][:wanted], 0.0), mixes.T[::-1][:wanted]
        vectors = mixes[:, len(chosen) :] @ extra.T
        vectors[:, chosen] += mixes[:, : len(chosen)]
        first = vectors[:_REFINED].T.copy()
        return values, vectors, self.times(first) - first * values[:_REFINED]

    @property
    def _numbers(self) -> int:
        return int(self.by_numbers.shape[1])

    @property
    def _shares(self) -> Floats:
        return self.mean[self._numbers :]


@kernel
def _add_by_label(gaps: Floats, places: NDArray[np.int32], sums: Floats) -> None:
    """`gaps` has a line for each column of `sums`. Rows are scaled by the roots of their shares,
    which the last of those lines holds."""
    width = sums.shape[1]
    for row in range(len(places)):
        for place in places[row]:
            for column in range(width):
                sums[place, column] += gaps[width - 1, row] * gaps[column, row]


def _widened(basis: Floats, directions: Floats, chosen: Ints) -> Floats:
    """An orthonormal basis, zero in the `chosen` cells, with what it lacked of these directions."""
    directions = directions.copy()
    directions[chosen] = 0.0
    directions /= np.maximum(np.linalg.norm(directions, axis=0), 1e-300)
    for _ in range(2):
        directions -= basis @ (basis.T @ directions)
        sizes, turns = np.linalg.eigh(directions.T @ directions)
        directions = directions @ (turns[:, sizes > 1e-10] / np.sqrt(sizes[sizes > 1e-10]))
    return np.hstack([basis, directions])
