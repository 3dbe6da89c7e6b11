"""How strongly t-SNE ties each row to its nearest neighbours. The neighbours are exact."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.distances import BLOCK, in_slices, measure_block
from algorithms.compute.heap import replace_largest
from algorithms.compute.kernels import kernel
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints

Rows: TypeAlias = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Affinities:
    """Row i is tied to `others[starts[i] : starts[i + 1]]`. A pair is listed once, and its tie
    p is the same both ways, so `ties` add up to a half. `entropy` is −Σ p ln p over both ways."""

    starts: Ints
    others: Rows
    ties: Floats
    entropy: float


def neighbour_count(perplexity: float, rows: int) -> int:
    return min(int(3 * perplexity) + 1, rows - 1)


def affinities(points: Floats, perplexity: float) -> Steps[Affinities]:
    """The ties among `points`, of shape (rows, columns)."""
    rows = len(points)
    count = neighbour_count(perplexity, rows)
    others, squares = yield from neighbours(points, count, rows)

    def calibrate(part: slice) -> None:
        squares[part] = conditionals(squares[part], perplexity)[0]

    yield from aside(in_slices(calibrate, rows, 1000 * count))

    def pair(part: slice) -> tuple[Ints, Rows, Floats, float]:
        ties = _paired(others, squares, part.start, part.stop) / (2 * rows)
        kept = ties > 1e-30
        entropy = -2 * float(ties[kept] @ np.log(ties[kept]))
        return kept.sum(axis=1), others[part][kept], ties[kept], entropy

    parts = yield from aside(in_slices(pair, rows, 300 * count))
    counts, tied, ties, entropies = zip(*parts, strict=True)
    starts = np.append(0, np.cumsum(np.concatenate(counts)))
    return Affinities(starts, np.concatenate(tied), np.concatenate(ties), sum(entropies))


def neighbours(points: Floats, count: int, rows: int) -> Steps[tuple[Rows, Floats]]:
    """For each of the first `rows`, its nearest other rows in row order, and squared distances."""
    blocks = np.full((-(-len(points) // BLOCK), points.shape[1], BLOCK), np.inf)
    for place in range(BLOCK):
        blocks[: len(points[place::BLOCK]), :, place] = points[place::BLOCK]
        yield Step()
    others, squares = np.zeros((rows, count), np.uint32), np.full((rows, count), np.inf)

    def search(part: slice) -> None:
        _nearest(blocks, points, part.start, others[part], squares[part])
        order = np.argsort(others[part], axis=1)
        others[part] = np.take_along_axis(others[part], order, axis=1)
        squares[part] = np.take_along_axis(squares[part], order, axis=1)

    yield from in_slices(search, rows, len(points) * (points.shape[1] + 10) // 4 + 300 * count)
    return others, squares


@kernel
def conditionals(squares: Floats, perplexity: float) -> tuple[Floats, Floats]:
    """p(j | i) for each row's neighbours, and the σ that gives the row this perplexity."""
    chances, sigmas = np.empty_like(squares), np.empty(len(squares))
    wanted = np.log(perplexity)
    for row in range(len(squares)):
        least, most = np.inf, 0.0
        for square in squares[row]:
            least, most = min(least, square), max(most, square)
        unit = most - least if most > least else 1.0
        # Bisection on the logarithm of 1 / 2σ², in units that suit this row.
        low, high, sharpness, total = -20.0, 80.0, 1.0, 1.0
        for _ in range(50):
            middle = (low + high) / 2
            sharpness, total, mean = np.exp(middle), 0.0, 0.0
            for place in range(squares.shape[1]):
                power = min((squares[row, place] - least) / unit * sharpness, 200.0)
                chances[row, place] = np.exp(-power)
                total += chances[row, place]
                mean += chances[row, place] * power
            excess = np.log(total) + mean / total - wanted
            if abs(excess) < 1e-5:
                break
            low, high = (middle, high) if excess > 0 else (low, middle)
        for place in range(squares.shape[1]):
            chances[row, place] /= total
        sigmas[row] = np.sqrt(unit / (2 * sharpness))
    return chances, sigmas


@kernel
def _nearest(blocks: Floats, points: Floats, start: int, others: Rows, squares: Floats) -> None:
    """Each row of `squares` is a heap, with the farthest neighbour so far on top."""
    measured = np.empty(BLOCK)
    for turn in range(len(blocks)):
        # Beginning at home means that, of many duplicates, not every row picks the same few.
        block = (start // BLOCK + turn) % len(blocks)
        for query in range(len(squares)):
            measure_block(blocks, block, points, start + query, measured)
            worst, nearer = squares[query, 0], 0
            for place in range(BLOCK):
                nearer += int(measured[place] < worst)
            for place in range(BLOCK if nearer else 0):
                square, other = measured[place], block * BLOCK + place
                if square < squares[query, 0] and other != start + query:
                    replace_largest(squares, others, query, square, other)


@kernel
def _paired(others: Rows, chances: Floats, start: int, stop: int) -> Floats:
    """p(j | i) + p(i | j). Two rows that are each other's neighbours get it at the earlier."""
    sums = np.empty((stop - start, others.shape[1]))
    for row in range(start, stop):
        for place in range(others.shape[1]):
            other, total = others[row, place], chances[row, place]
            low, high = 0, others.shape[1] - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if others[other, middle] < row else (low, middle)
            if others[other, low] == row:
                total = total + chances[other, low] if row < other else 0.0
            sums[row - start, place] = total
    return sums
