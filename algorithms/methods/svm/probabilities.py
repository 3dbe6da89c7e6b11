"""Probabilities from the machines' values. They never overrule the vote."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.methods.svm.solver import Dual, Solution, solving

_FOLDS, _FOLDED_ROWS = 3, 1200
_FEW_ON_MARGIN = 0.02


def fair_slope(dual: Dual, solution: Solution, c: float) -> Steps[float]:
    """A machine bends to the rows on its margin, and so is too sure of its own rows. Unless those
    are few, the sigmoid is fitted to rows that three machines like it did not learn from."""
    on_margin = np.abs(solution.coefficients) < dual.bounds[solution.support]
    rows = np.argsort(dual.targets, kind="stable")[:: -(-len(dual.x) // _FOLDED_ROWS)]
    rarer = min(np.count_nonzero(dual.targets[rows] == side) for side in (-1, 1))
    if on_margin.sum() < _FEW_ON_MARGIN * len(dual.x) or rarer < _FOLDS:
        return sigmoid_slope(dual.targets * solution.values, dual.bounds / c)
    values, folds = np.empty(len(rows)), np.arange(len(rows)) % _FOLDS
    for fold in range(_FOLDS):
        kept = rows[folds != fold]
        part = replace(dual, x=dual.x[kept], targets=dual.targets[kept], bounds=dual.bounds[kept])
        machine = (yield from solving(part)).machine(part)
        values[folds == fold] = machine.values(dual.x[rows[folds == fold]])
    return sigmoid_slope(dual.targets[rows] * values, dual.bounds[rows] / c)


def sigmoid_slope(margins: Floats, weights: Floats) -> float:
    """The A for which 1 / (1 + exp(−A f)) fits best; `margins` are f times the class, ±1.

    As in Platt (1999), the targets stop a little short of 1, which keeps A finite. His offset is
    left out, since it would move the boundary.
    """
    aim, slope = (len(margins) + 2) / (len(margins) + 4), 0.0
    for _ in range(30):
        chances = 0.5 + 0.5 * np.tanh(0.5 * slope * margins)
        curvature = float((weights * margins**2 * chances * (1 - chances)).sum())
        step = float((weights * margins * (aim - chances)).sum()) / (curvature + 1e-12)
        slope += step
        if step < 1e-4 * slope:
            break
    return max(slope, 1e-3)


def votes(values: Floats, pairs: Ints, classes: Ints, count: int) -> Floats:
    """Rows × `count` classes, from `values` of machines × rows. As in WEKA, each of the `classes`
    met in training also beats every class that was not."""
    tally = np.zeros((count, values.shape[1]))
    tally[classes] = max(count - len(classes), not len(pairs))
    for (first, second), line in zip(pairs, values, strict=True):
        tally[second] += line > 0
        tally[first] += line <= 0
    return tally.T


def coupled(log_odds: Floats, pairs: Ints, tally: Floats) -> Floats:
    """Each class's chance from its odds against the others (Price and others, 1995). A class that
    would pass the winner of the vote is held just below it."""
    against = np.zeros(tally.shape[::-1])
    for (first, second), line in zip(pairs, np.clip(log_odds, -30, 30), strict=True):
        against[first] += np.exp(line)
        against[second] += np.exp(-line)
    chances = np.zeros(tally.shape)
    chances[:, np.unique(pairs)] = 1 / (1 + against[np.unique(pairs)].T)
    winners = np.arange(len(tally)), tally.argmax(axis=1)
    best = chances[winners]
    chances = np.minimum(chances, best[:, None] * (1 - 1e-9))
    chances[winners] = best
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
