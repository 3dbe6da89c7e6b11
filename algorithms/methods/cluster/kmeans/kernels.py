"""Which cluster each row is in, kept up to date as the centres move.

As in Hamerly (2010), a row is measured again only when the centres have moved far enough to
change its cluster. The result is that of the plain loop.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.distances import (
    WORK,
    add_squares,
    in_slices,
)
from algorithms.compute.kernels import kernel, reordered_kernel
from algorithms.compute.machine.prefetch import prefetch_row
from algorithms.compute.pacing import paced
from algorithms.compute.space.packing import Packed
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints

Labels: TypeAlias = NDArray[np.int16]

_BATCH = 80


class Members:
    """Which cluster each row is in, and how that pulls on the centres.

    `slack` is at most the gap between a row's nearest and second nearest centre. `pull` is the
    weighted sum of row − centre over a cluster, which is zero just after a move.
    Where a centre holds the shares of labels, `pull` holds the cluster's whole weight of each.
    """

    def __init__(self, rows: Packed, weights: Floats, k: int) -> None:
        self.rows, self.points, self.weights = rows, rows.values, weights
        points, self.numbers = rows.values, rows.numbers
        self.labels: Labels = np.full(len(points), -1, np.int16)
        self.wanted = self.labels.copy()
        self.slack = np.zeros(len(points))
        self.closing = np.zeros(k)
        self.pull = np.zeros((k, rows.width))
        self.mass = np.zeros(k)
        self.sizes = np.zeros(k, np.int64)
        self.parts = pool.chunks(len(points), max(min(WORK // (4 * points.shape[1]), 2**17), k))

    def assign(self, centres: Floats) -> Steps[int]:
        """Give each row to its nearest centre, and count those that changed cluster."""
        given = self.numbers, centres, self.rows.label_terms(centres), self.closing

        def search(rows: slice) -> None:
            _nearest(self.points[rows], *given, self.slack[rows], self.wanted[rows])

        yield from in_slices(search, len(self.points), len(centres) * self.points.shape[1])
        return (yield from self._transfer(self.parts, centres))

    def reseed(self, centres: Floats) -> Steps[list[tuple[int, int]]]:
        """Give each emptied cluster the row that lies farthest from its own centre."""
        rescues: list[tuple[int, int]] = []
        if self.sizes.all():
            return rescues
        squares, _ = yield from self.residuals(centres)
        for cluster in np.flatnonzero(self.sizes == 0).tolist():
            row = int(np.where(self.sizes[self.labels] > 1, squares, 0.0).argmax())
            if squares[row] > 0 and self.sizes[self.labels[row]] > 1:
                self.wanted[row], self.slack[row] = cluster, 0.0
                yield from self._transfer([slice(row, row + 1)], centres)
                rescues.append((cluster, row))
            yield Step()
        return rescues

    def means(self, centres: Floats) -> Floats:
        """The mean of each cluster's rows. A cluster with none keeps its centre."""
        means, filled = self._per_weight(self.pull), (self.sizes > 0) & (self.mass > 0)
        means[:, : self.numbers] += centres[:, : self.numbers]
        means[~filled] = centres[~filled]
        self.pull[:, : self.numbers] = 0.0
        moves = self.rows.lengths(means - centres)
        second, first = np.sort(np.append(moves, 0.0))[-2:]
        self.closing = moves + np.where(moves == first, second, first)
        return means

    def residuals(self, centres: Floats) -> Steps[tuple[Floats, Floats]]:
        """Each row's squared distance to its centre, and each centre's gap to its true mean."""
        squares, terms = np.empty(len(self.points)), self.rows.label_terms(centres)

        def gather(rows: slice) -> Floats:
            part = self.points[rows], self.weights[rows], self.labels[rows]
            return _residuals(*part, self.numbers, centres, terms, squares[rows])

        pulls = yield from paced(gather, self.parts)
        return squares, self._per_weight(sum(pulls[1:], pulls[0]))

    def _per_weight(self, pull: Floats) -> Floats:
        filled = (self.sizes > 0) & (self.mass > 0)
        return pull / np.where(filled, self.mass, np.inf)[:, None]

    def _transfer(self, parts: list[slice], centres: Floats) -> Steps[int]:
        """Move the rows that want another cluster, and count them."""

        def move(rows: slice) -> tuple[int, Floats, Floats, Ints]:
            labels, wanted = self.labels[rows], self.wanted[rows]
            moving = np.flatnonzero(labels != wanted)
            changes = np.zeros_like(self.pull), np.zeros_like(self.mass), np.zeros_like(self.sizes)
            part = self.points[rows], self.numbers, self.weights[rows]
            _transfer(moving, *part, labels, wanted, centres, *changes)
            return len(moving), *changes

        moved = 0
        for count, pull, mass, sizes in (yield from paced(move, parts)):
            self.pull += pull
            self.mass += mass
            self.sizes += sizes
            moved += count
        return moved


@kernel
def _nearest(
    points: Floats,
    numbers: int,
    centres: Floats,
    terms: Floats,
    closing: Floats,
    slack: Floats,
    labels: Labels,
) -> None:
    doubtful, count = np.empty(len(points), np.uint32), 0
    for row in range(len(points)):
        slack[row] -= closing[np.uint16(max(labels[row], 0))]
        doubtful[np.uint32(count)] = row
        count += int(slack[row] <= 0.0)
    blocks, squares = np.zeros((1, points.shape[1], _BATCH)), np.empty(_BATCH)
    best, second, winner = np.empty(_BATCH), np.empty(_BATCH), np.empty(_BATCH)
    ahead = -(-_BATCH // len(centres))
    for start in range(0, count, _BATCH):
        size = min(_BATCH, count - start)
        for place in range(size):
            at = doubtful[start + place]
            for column in range(points.shape[1]):
                blocks[0, column, place] = points[at, column]
        for place in range(_BATCH):
            best[place], second[place], winner[place] = np.inf, np.inf, 0.0
        for centre in range(len(centres)):
            coming = start + _BATCH + centre * ahead
            for place in range(coming, min(coming + ahead, start + 2 * _BATCH, count)):
                prefetch_row(points, doubtful[place])
            add_squares(blocks, 0, centres, centre, numbers, squares)
            for place in range(size if numbers < points.shape[1] else 0):
                rest = terms[centre]
                for column in range(numbers, points.shape[1]):
                    rest -= centres[centre, np.uint32(blocks[0, column, place])]
                squares[place] += max(rest, 0.0)
            for place in range(len(squares)):
                square, least, runner_up = squares[place], best[place], second[place]
                beaten = least if square < least else square
                second[place] = beaten if beaten < runner_up else runner_up
                winner[place] = max(winner[place], centre * (square < least))
                best[place] = square if square < least else least
        for place in range(size):
            at = doubtful[start + place]
            labels[at] = int(winner[place])
            slack[at] = np.sqrt(second[place]) * (1 - 1e-12) - np.sqrt(best[place])


@kernel
def _transfer(
    moving: Ints,
    points: Floats,
    numbers: int,
    weights: Floats,
    labels: Labels,
    wanted: Labels,
    centres: Floats,
    pull: Floats,
    mass: Floats,
    sizes: Ints,
) -> None:
    for place, row in enumerate(moving):
        prefetch_row(points, moving[min(place + 8, len(moving) - 1)])
        for cluster, sign in ((labels[row], -1), (wanted[row], 1)):
            if cluster >= 0:
                weight = sign * weights[row]
                sizes[cluster] += sign
                mass[cluster] += weight
                for column in range(numbers):
                    gap = points[row, column] - centres[cluster, column]
                    pull[cluster, column] += weight * gap
                for column in range(numbers, points.shape[1]):
                    pull[cluster, int(points[row, column])] += weight
        labels[row] = wanted[row]


@reordered_kernel
def _residuals(
    points: Floats,
    weights: Floats,
    labels: Labels,
    numbers: int,
    centres: Floats,
    terms: Floats,
    squares: Floats,
) -> Floats:
    pull = np.zeros_like(centres)
    for row in range(len(points)):
        cluster, weight, total = labels[row], weights[row], 0.0
        for column in range(numbers):
            gap = points[row, column] - centres[cluster, column]
            total += gap * gap
            pull[cluster, column] += weight * gap
        rest = terms[cluster]
        for column in range(numbers, points.shape[1]):
            rest -= centres[cluster, int(points[row, column])]
        squares[row] = total + max(rest, 0.0)
    return pull


@kernel
def add_distinct(points: Floats, order: Ints, chosen: Ints, found: int) -> int:
    for row in order:
        new = found < len(chosen)
        for earlier in range(found):
            column = 0
            while new and points[row, column] == points[chosen[earlier], column]:
                column += 1
                new = column < points.shape[1]
        if new:
            chosen[found] = row
            found += 1
    return found


@kernel
def nearest_in_order(
    points: Floats, nominal: Bools, centres: Floats, labels: Labels, squares: Floats
) -> None:
    """WEKA's nearest centre. Nominal columns hold codes, and all are added up in the table's order,
    which decides ties. A centre of NaN is never chosen."""
    for row in range(len(points)):
        least = np.inf
        for centre in range(len(centres)):
            total = 0.0
            for column in range(len(nominal)):
                gap = points[row, column] - centres[centre, column]
                total += min(abs(gap), 1.0) if nominal[column] else gap * gap
            if np.sqrt(total) < least and not np.isnan(centres[centre, 0]):
                least, labels[row], squares[row] = np.sqrt(total), centre, total
