"""Forward, backward and Viterbi passes (Rabiner 1989), in blocks so that Stop is quick.

Each step is rescaled to sum to 1, which keeps a million steps in range. The backward pass smooths
those filtered probabilities in place, so it needs no second table. Rescaling is exact only while
every state can follow every other; a model with zeros in it is worked in logarithms.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from algorithms.core import pool
from algorithms.core.contract import Step, Steps
from algorithms.core.kernels import inline_kernel, kernel, reordered_kernel
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Problem
from algorithms.sequence.observations import Observations
from algorithms.sequence.parameters import Parameters

_SURELY_POSSIBLE = 1e-30
_NEGLIGIBLE = -300.0  # far below the square of the above, and clear of slow subnormal numbers
_TAYLOR = tuple(1 / math.factorial(n) for n in range(12, -1, -1))


@dataclass(frozen=True, eq=False)
class Counts:
    """What the E step expects to have happened. `moments[column]` holds each state's sums of
    1, z and z², where z is measured from the state's present mean and deviation."""

    log_likelihood: float
    starts: Floats
    moves: Floats
    symbols: Floats
    moments: Floats


def expected_counts(model: Parameters, data: Observations) -> Steps[Counts]:
    shares, moves, log_likelihood = yield from posteriors(model, data)
    symbols = np.zeros(model.emissions.shape[::-1])
    moments = np.zeros((model.means.shape[1], 3, model.states))
    means, sharpness = _by_column(model.means), 1 / _by_column(model.deviations)
    for rows in _blocks(model, data):
        _tally(
            shares[rows], data.symbols[rows], data.numbers[rows], means, sharpness, symbols, moments
        )
        yield Step()
    return Counts(log_likelihood, shares[data.first].sum(axis=0), moves, symbols.T, moments)


def posteriors(model: Parameters, data: Observations) -> Steps[tuple[Floats, Floats, float]]:
    """P(state | whole sequence) for each row, the expected moves, and the log-likelihood."""
    cells, gains = yield from forward(model, data)
    _refuse_impossible(gains, data)
    moves = np.zeros((model.states, model.states))
    smooth, transitions = _smooth, _plain(model.transitions)
    if _has_zeros(model):
        smooth, transitions = _smooth_logs, logs(model.transitions)
    for rows in reversed(_blocks(model, data)):
        smooth(cells, data.first, transitions, moves, rows.start, rows.stop)
        yield Step()
    return cells, moves, float(gains.sum())


def forward(model: Parameters, data: Observations) -> Steps[tuple[Floats, Floats]]:
    """P(state | rows so far), as logarithms if the model has zeros, and each row's
    log P(row | rows before)."""
    if _has_zeros(model):
        cells, gains, _ = yield from log_trellis(model, data, best=False)
        return cells, gains
    cells, gains = np.empty((len(data), model.states)), np.empty(len(data))
    totals = np.empty(len(data))
    start, transitions, emit = _plain(model.start), _plain(model.transitions), _emitter(model)
    for rows in _blocks(model, data):
        _emit(data.symbols[rows], data.numbers[rows], *emit, _NEGLIGIBLE, cells[rows], gains[rows])
        _exponentiate(cells[rows].reshape(-1))
        _filter(cells, data.first, start, transitions, totals, rows.start, rows.stop)
        gains[rows] += np.log(totals[rows])
        yield Step()
    return cells, gains


def viterbi(model: Parameters, data: Observations) -> Steps[tuple[Ints, float]]:
    """The likeliest path of states, and the logarithm of its joint probability with the data."""
    cells, gains, came_from = yield from log_trellis(model, data, best=True)
    _refuse_impossible(gains, data)
    return _trace_back(cells, came_from, data.first), float(gains.sum())


def log_trellis(
    model: Parameters, data: Observations, *, best: bool
) -> Steps[tuple[Floats, Floats, NDArray[np.int8]]]:
    """The forward trellis, or Viterbi's if `best`, with the state that each cell's best path
    comes from. A cell's true logarithm is its entry plus its sequence's `gains` so far."""
    cells, gains = np.empty((len(data), model.states)), np.empty(len(data))
    came_from = np.zeros(cells.shape, np.int8)
    start, transitions, emit = logs(model.start), logs(model.transitions), _emitter(model)
    for rows in _blocks(model, data):
        _emit(data.symbols[rows], data.numbers[rows], *emit, -np.inf, cells[rows], gains[rows])
        _fill(cells, data.first, start, transitions, best, came_from, gains, rows.start, rows.stop)
        yield Step()
    return cells, gains, came_from


def log_emissions(model: Parameters, data: Observations) -> Floats:
    """log P(row | state), for a few rows."""
    cells, peaks = np.empty((len(data), model.states)), np.empty(len(data))
    _emit(data.symbols, data.numbers, *_emitter(model), -np.inf, cells, peaks)
    return cells + peaks[:, None]


def logs(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(_plain(probabilities))


def _has_zeros(model: Parameters) -> bool:
    return bool(min(model.start.min(), model.transitions.min()) < _SURELY_POSSIBLE)


def _plain(table: Floats) -> Floats:
    return np.array(table, np.float64, order="C")


def _by_column(table: Floats) -> Floats:
    return _plain(table.T)


def _emitter(model: Parameters) -> tuple[Floats, Floats, Floats, Floats]:
    deviations = _by_column(model.deviations)
    heights = -logs(deviations) - 0.5 * math.log(2 * math.pi)
    return logs(model.emissions.T), _by_column(model.means), 1 / deviations, heights


def _blocks(model: Parameters, data: Observations) -> list[slice]:
    cost = model.states * (model.states + data.symbols.shape[1] + data.numbers.shape[1])
    return pool.chunks(len(data), min(max(2_000_000 // cost, 8), 32_768))


def _refuse_impossible(gains: Floats, data: Observations) -> None:
    if not np.isfinite(gains).all():
        raise Problem(
            "Row {row} has probability 0 under these tables: no state that can be reached there "
            "emits it. Replace a 0 with a small number.",
            row=data.ids[np.argmin(np.isfinite(gains))],
        )


@kernel
def _emit(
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
def _exponentiate(values: Floats) -> None:
    """e^x in place, for x from `_NEGLIGIBLE` to 0, to 12 digits. Taylor's series at x / 1024 and
    ten squarings vectorise, where the library's function would take a quarter of an iteration."""
    for place in range(len(values)):
        x, result = values[place] / 1024, 0.0
        for coefficient in _TAYLOR:
            result = result * x + coefficient
        for _ in range(10):
            result *= result
        values[place] = result


@kernel
def _filter(
    cells: Floats,
    first: Bools,
    start: Floats,
    transitions: Floats,
    totals: Floats,
    begin: int,
    end: int,
) -> None:
    states = len(start)
    for t in range(begin, end):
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


@kernel
def _smooth(
    cells: Floats, first: Bools, transitions: Floats, moves: Floats, begin: int, end: int
) -> None:
    states = len(transitions)
    surprise = np.empty(states)
    for t in range(min(end, len(cells) - 1) - 1, begin - 1, -1):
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
def _fill(
    cells: Floats,
    first: Bools,
    start: Floats,
    transitions: Floats,
    best: bool,
    came_from: NDArray[np.int8],
    gains: Floats,
    begin: int,
    end: int,
) -> None:
    states = len(start)
    terms = np.empty(states)
    for t in range(begin, end):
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
def _smooth_logs(
    cells: Floats, first: Bools, transitions: Floats, moves: Floats, begin: int, end: int
) -> None:
    """`_smooth` from logarithms. It leaves plain probabilities behind."""
    states = len(transitions)
    terms, shares = np.empty(states), np.empty(states)
    for t in range(end - 1, begin - 1, -1):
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
def _trace_back(cells: Floats, came_from: NDArray[np.int8], first: Bools) -> Ints:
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
def _tally(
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
