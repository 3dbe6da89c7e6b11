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

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Problem
from algorithms.methods.sequence import kernels
from algorithms.methods.sequence.observations import Observations
from algorithms.methods.sequence.parameters import Parameters

_SURELY_POSSIBLE = 1e-30
_NEGLIGIBLE = -300.0  # far below the square of the above, and clear of slow subnormal numbers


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
        kernels.tally(
            shares[rows], data.symbols[rows], data.numbers[rows], means, sharpness, symbols, moments
        )
        yield Step()
    return Counts(log_likelihood, shares[data.first].sum(axis=0), moves, symbols.T, moments)


def posteriors(model: Parameters, data: Observations) -> Steps[tuple[Floats, Floats, float]]:
    """P(state | whole sequence) for each row, the expected moves, and the log-likelihood."""
    cells, gains = yield from forward(model, data)
    _refuse_impossible(gains, data)
    moves = np.zeros((model.states, model.states))
    smooth, transitions = kernels.smooth, _plain(model.transitions)
    if _has_zeros(model):
        smooth, transitions = kernels.smooth_logs, logs(model.transitions)
    for rows in reversed(_blocks(model, data)):
        smooth(cells, data.first, transitions, moves, (rows.start, rows.stop))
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
        kernels.emit(
            data.symbols[rows], data.numbers[rows], *emit, _NEGLIGIBLE, cells[rows], gains[rows]
        )
        kernels.exponentiate(cells[rows].reshape(-1))
        kernels.filter_forward(
            cells, data.first, start, transitions, totals, (rows.start, rows.stop)
        )
        gains[rows] += np.log(totals[rows])
        yield Step()
    return cells, gains


def viterbi(model: Parameters, data: Observations) -> Steps[tuple[Ints, float]]:
    """The likeliest path of states, and the logarithm of its joint probability with the data."""
    cells, gains, came_from = yield from log_trellis(model, data, best=True)
    _refuse_impossible(gains, data)
    return kernels.trace_back(cells, came_from, data.first), float(gains.sum())


def log_trellis(
    model: Parameters, data: Observations, *, best: bool
) -> Steps[tuple[Floats, Floats, NDArray[np.int8]]]:
    """The forward trellis, or Viterbi's if `best`, with the state that each cell's best path
    comes from. A cell's true logarithm is its entry plus its sequence's `gains` so far."""
    cells, gains = np.empty((len(data), model.states)), np.empty(len(data))
    came_from = np.zeros(cells.shape, np.int8)
    start, transitions, emit = logs(model.start), logs(model.transitions), _emitter(model)
    for rows in _blocks(model, data):
        kernels.emit(
            data.symbols[rows], data.numbers[rows], *emit, -np.inf, cells[rows], gains[rows]
        )
        kernels.fill(
            cells, data.first, start, transitions, best, came_from, gains, (rows.start, rows.stop)
        )
        yield Step()
    return cells, gains, came_from


def log_emissions(model: Parameters, data: Observations) -> Floats:
    """log P(row | state), for a few rows."""
    cells, peaks = np.empty((len(data), model.states)), np.empty(len(data))
    kernels.emit(data.symbols, data.numbers, *_emitter(model), -np.inf, cells, peaks)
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
