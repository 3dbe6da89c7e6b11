"""Lloyd's loop (1982) and its starts, among them greedy k-means++ (Arthur and Vassilvitskii, 2007).

As in Hamerly (2010), a row is measured again only when the centres have moved far enough to
change its cluster. The result is that of the plain loop.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.distances import WORK, in_slices, measure_block, squared_distances
from algorithms.compute.kernels import kernel, reordered_kernel
from algorithms.compute.pacing import paced
from algorithms.compute.prefetch import prefetch_row
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Floats, Ints

Labels: TypeAlias = NDArray[np.int16]

_BATCH = 80


@dataclass(frozen=True, eq=False)
class Descent:
    """`trail` holds the centres at the start and after each move, and `reseeded` the round,
    cluster and row of each rescue of an emptied cluster."""

    trail: list[Floats]
    labels: Labels
    sse: float
    iterations: int
    settled: bool
    reseeded: list[tuple[int, int, int]]

    def outcome(self) -> Descent:
        """The same without its arrays: all that is kept of a start that lost."""
        return replace(self, trail=[], labels=np.empty(0, np.int16))


def lloyd(points: Floats, weights: Floats, centres: Floats, rounds: int) -> Steps[Descent]:
    members = _Members(points, weights, len(centres))
    trail, reseeded, settled = [centres], [], False
    for done in range(rounds):
        progress = max(done / rounds, done / (done + 25))
        moved = yield from within(members.assign(centres), progress, progress)
        if settled := not moved:
            break
        for cluster, row in (yield from within(members.reseed(centres), progress, progress)):
            reseeded.append((done, cluster, row))
        centres = members.means(centres)
        trail.append(centres)
    if not settled:
        yield from within(members.assign(centres), 1.0, 1.0)
    squares, drift = yield from within(members.residuals(centres), 1.0, 1.0)
    if settled:
        # Means were updated from the rows that moved; this clears what rounding built up.
        trail[-1] = centres + drift
    return Descent(trail, members.labels, float(squares @ weights), done + 1, settled, reseeded)


def spread_start(
    points: Floats, weights: Floats, k: int, random: np.random.Generator
) -> Steps[Ints]:
    """k-means++: the rows to start from. Fewer than k if no distinct row is left."""
    chosen: list[int] = []
    least = np.full(len(points), np.inf)
    chances = np.cumsum(weights)
    while len(chosen) < k and chances[-1] > 0:
        draws = random.random(2 + int(np.log(k)) if chosen else 1) * chances[-1]
        tried = np.minimum(np.searchsorted(chances, draws, "right"), len(points) - 1)
        share = len(chosen) / k, (len(chosen) + 1) / k
        squares = yield from within(squared_distances(points, points[tried]), *share)
        np.minimum(squares, least[:, None], out=squares)
        best = int(np.einsum("i,ij", weights, squares).argmin())
        chosen.append(int(tried[best]))
        least = squares[:, best].copy()
        chances = np.cumsum(weights * least)
    return np.array(chosen)


def distinct_start(points: Floats, order: Ints, k: int) -> Steps[Ints]:
    """The first k distinct rows in this order, or as many as there are."""
    chosen, found = np.empty(k, np.int64), 0
    for rows in pool.chunks(len(order), max(WORK // (k * points.shape[1]), 1)):
        found = _add_distinct(points, order[rows], chosen, found)
        if found == k:
            break
        yield Step(found / k)
    return chosen[:found]


def best_of(descents: list[Descent]) -> int:
    """The first with the least error, so that rounding never decides between equal results."""
    errors = np.array([descent.sse for descent in descents])
    return int((errors <= errors.min() * (1 + 1e-10)).argmax())


class _Members:
    """Which cluster each row is in, and how that pulls on the centres.

    `slack` is at most the gap between a row's nearest and second nearest centre. `pull` is the
    weighted sum of row − centre over a cluster, which is zero just after a move.
    """

    def __init__(self, points: Floats, weights: Floats, k: int) -> None:
        self.points, self.weights = points, weights
        self.labels: Labels = np.full(len(points), -1, np.int16)
        self.wanted = self.labels.copy()
        self.slack = np.zeros(len(points))
        self.closing = np.zeros(k)
        self.pull = np.zeros((k, points.shape[1]))
        self.mass = np.zeros(k)
        self.sizes = np.zeros(k, np.int64)
        self.parts = pool.chunks(len(points), max(min(WORK // (4 * points.shape[1]), 2**17), k))

    def assign(self, centres: Floats) -> Steps[int]:
        """Give each row to its nearest centre, and count those that changed cluster."""

        def search(rows: slice) -> None:
            _nearest(self.points[rows], centres, self.closing, self.slack[rows], self.wanted[rows])

        yield from in_slices(search, len(self.points), centres.size)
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
        means = centres + self._per_weight(self.pull)
        self.pull[:] = 0.0
        moves = np.linalg.norm(means - centres, axis=1)
        second, first = np.sort(np.append(moves, 0.0))[-2:]
        self.closing = moves + np.where(moves == first, second, first)
        return means

    def residuals(self, centres: Floats) -> Steps[tuple[Floats, Floats]]:
        """Each row's squared distance to its centre, and each centre's gap to its true mean."""
        squares = np.empty(len(self.points))

        def measure(rows: slice) -> Floats:
            part = self.points[rows], self.weights[rows], self.labels[rows]
            return _residuals(*part, centres, squares[rows])

        pulls = yield from paced(measure, self.parts)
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
            _transfer(
                moving, self.points[rows], self.weights[rows], labels, wanted, centres, *changes
            )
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
    points: Floats, centres: Floats, closing: Floats, slack: Floats, labels: Labels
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
            measure_block(blocks, 0, centres, centre, squares)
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
                for column in range(points.shape[1]):
                    gap = points[row, column] - centres[cluster, column]
                    pull[cluster, column] += weight * gap
        labels[row] = wanted[row]


@reordered_kernel
def _residuals(
    points: Floats, weights: Floats, labels: Labels, centres: Floats, squares: Floats
) -> Floats:
    pull = np.zeros_like(centres)
    for row in range(len(points)):
        cluster, weight, total = labels[row], weights[row], 0.0
        for column in range(points.shape[1]):
            gap = points[row, column] - centres[cluster, column]
            total += gap * gap
            pull[cluster, column] += weight * gap
        squares[row] = total
    return pull


@kernel
def _add_distinct(points: Floats, order: Ints, chosen: Ints, found: int) -> int:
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
