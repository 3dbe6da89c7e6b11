"""The loops of the passes. `cells` has a row for each step, and `first` marks each start."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import inline_kernel, kernel, reordered_kernel
from algorithms.core.record import Bools, Floats, Ints

Span: TypeAlias = tuple[int, int]

_TAYLOR = tuple(1 / math.factorial(n) for n in range(12, -1, -1))


@kernel
def emit(
    symbols: NDArray[np.int32],
    numbers: Floats,
    log_symbols: Floats,
    means: Floats,
    sharpness: Floats,
    heights: Floats,
    floor: float,
    cells: Floats,
    peaks: Floats,
) -> None:
    """Log emissions, less each row's greatest. A missing cell is equally likely in all states."""
    for t in range(len(cells)):
        peak = -np.inf
        for k in range(cells.shape[1]):
            total = 0.0
            for c in range(symbols.shape[1]):
                if symbols[t, c] >= 0:
                    total += log_symbols[symbols[t, c], k]
            for c in range(numbers.shape[1]):
                if not math.isnan(numbers[t, c]):
                    z = (numbers[t, c] - means[c, k]) * sharpness[c, k]
                    total += heights[c, k] - 0.5 * min(z * z, 1e200)
            cells[t, k] = total
            peak = max(peak, total)
        peaks[t] = peak
        for k in range(cells.shape[1]):
            cells[t, k] = max(cells[t, k] - peak, floor) if peak > -np.inf else 0.0


@reordered_kernel
def exponentiate(values: Floats) -> None:
    """e^x in place, for x from −300 to 0, to 12 digits. Taylor's series at x / 1024 and
    ten squarings vectorise, where the library's function would take a quarter of an iteration."""
    for place in range(len(values)):
        x, result = values[place] / 1024, 0.0
        for coefficient in _TAYLOR:
            result = result * x + coefficient
        for _ in range(10):
            result *= result
        values[place] = result


@inline_kernel
def _filter_rows(
    states: int,
    cells: Floats,
    first: Bools,
    start: Floats,
    transitions: Floats,
    totals: Floats,
    rows: Span,
) -> None:
    for t in range(rows[0], rows[1]):
        total = 0.0
        for j in range(states):
            arriving = start[j]
            if not first[t]:
                arriving = 0.0
                for i in range(states):
                    arriving += cells[t - 1, i] * transitions[i, j]
            cells[t, j] *= arriving
            total += cells[t, j]
        totals[t] = total
        share = 1.0 / total
        for j in range(states):
            cells[t, j] *= share


@inline_kernel
def _smooth_rows(
    states: int, cells: Floats, first: Bools, transitions: Floats, moves: Floats, rows: Span
) -> None:
    surprise = np.empty(states)
    for t in range(min(rows[1], len(cells) - 1) - 1, rows[0] - 1, -1):
        if first[t + 1]:
            continue
        for j in range(states):
            arriving = 0.0
            for i in range(states):
                arriving += cells[t, i] * transitions[i, j]
            surprise[j] = cells[t + 1, j] / arriving
        for i in range(states):
            here, total = cells[t, i], 0.0
            for j in range(states):
                move = here * transitions[i, j] * surprise[j]
                moves[i, j] += move
                total += move
            cells[t, i] = total


# With few states the loops cost more than their sums, and a constant count lets them unroll.
@kernel
def filter_forward(
    cells: Floats, first: Bools, start: Floats, transitions: Floats, totals: Floats, rows: Span
) -> None:
    if len(start) == 2:
        _filter_rows(2, cells, first, start, transitions, totals, rows)
    elif len(start) == 3:
        _filter_rows(3, cells, first, start, transitions, totals, rows)
    elif len(start) == 4:
        _filter_rows(4, cells, first, start, transitions, totals, rows)
    else:
        _filter_rows(len(start), cells, first, start, transitions, totals, rows)


@kernel
def smooth(cells: Floats, first: Bools, transitions: Floats, moves: Floats, rows: Span) -> None:
    if len(moves) == 2:
        _smooth_rows(2, cells, first, transitions, moves, rows)
    elif len(moves) == 3:
        _smooth_rows(3, cells, first, transitions, moves, rows)
    elif len(moves) == 4:
        _smooth_rows(4, cells, first, transitions, moves, rows)
    else:
        _smooth_rows(len(moves), cells, first, transitions, moves, rows)


@inline_kernel
def _pooled(terms: Floats, best: bool) -> tuple[float, int]:
    """The greatest of some logarithms, or the logarithm of their sum; and which is greatest."""
    leader = 0
    for i in range(1, len(terms)):
        if terms[i] > terms[leader]:
            leader = i
    peak = terms[leader]
    if best or peak == -np.inf:
        return peak, leader
    total = 0.0
    for i in range(len(terms)):
        total += math.exp(terms[i] - peak)
    return peak + math.log(total), leader


@kernel
def fill(
    cells: Floats,
    first: Bools,
    start: Floats,
    transitions: Floats,
    best: bool,
    came_from: NDArray[np.int8],
    gains: Floats,
    rows: Span,
) -> None:
    states = len(start)
    terms = np.empty(states)
    for t in range(rows[0], rows[1]):
        for j in range(states):
            arriving = start[j]
            if not first[t]:
                for i in range(states):
                    terms[i] = cells[t - 1, i] + transitions[i, j]
                arriving, came_from[t, j] = _pooled(terms, best)
            cells[t, j] += arriving
        for j in range(states):
            terms[j] = cells[t, j]
        total = _pooled(terms, best)[0]
        gains[t] += total
        if total > -np.inf:
            for j in range(states):
                cells[t, j] -= total


@kernel
def smooth_logs(
    cells: Floats, first: Bools, transitions: Floats, moves: Floats, rows: Span
) -> None:
    """`smooth` from logarithms. It leaves plain probabilities behind."""
    states = len(transitions)
    terms, shares = np.empty(states), np.empty(states)
    for t in range(rows[1] - 1, rows[0] - 1, -1):
        last = t + 1 == len(cells) or first[t + 1]
        for i in range(states):
            shares[i] = math.exp(cells[t, i]) if last else 0.0
        for j in range(states):
            if last or cells[t + 1, j] == 0:
                continue
            for i in range(states):
                terms[i] = cells[t, i] + transitions[i, j]
            arriving = _pooled(terms, False)[0]
            for i in range(states):
                move = math.exp(terms[i] - arriving) * cells[t + 1, j]
                moves[i, j] += move
                shares[i] += move
        for i in range(states):
            cells[t, i] = shares[i]


@kernel
def trace_back(cells: Floats, came_from: NDArray[np.int8], first: Bools) -> Ints:
    path = np.zeros(len(cells), np.int64)
    for t in range(len(cells) - 1, -1, -1):
        if t + 1 == len(cells) or first[t + 1]:
            for j in range(1, cells.shape[1]):
                if cells[t, j] > cells[t, path[t]]:
                    path[t] = j
        else:
            path[t] = came_from[t + 1, path[t + 1]]
    return path


@kernel
def tally(
    shares: Floats,
    symbols: NDArray[np.int32],
    numbers: Floats,
    means: Floats,
    sharpness: Floats,
    counts: Floats,
    moments: Floats,
) -> None:
    for t in range(len(shares)):
        for c in range(symbols.shape[1]):
            symbol = symbols[t, c]
            if symbol >= 0:
                for k in range(shares.shape[1]):
                    counts[symbol, k] += shares[t, k]
        for c in range(numbers.shape[1]):
            number = numbers[t, c]
            if not math.isnan(number):
                for k in range(shares.shape[1]):
                    share, z = shares[t, k], (number - means[c, k]) * sharpness[c, k]
                    moments[c, 0, k] += share
                    moments[c, 1, k] += share * z
                    moments[c, 2, k] += share * z * z
