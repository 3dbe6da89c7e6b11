"""What is being minimised: squared error for a number, and log loss for classes.

Scores are outcomes × rows. A number is one outcome. Two classes are one too, the log-odds of the
second, and more classes are an outcome each.
"""

from __future__ import annotations

import numpy as np
from scipy.special import expit, softmax

from algorithms.compute.kernels import kernel
from algorithms.compute.machine.exponential import exponential
from algorithms.core.record import Floats

_FLATTEST = 1e-9


def outcomes_of(target: Floats, classes: int) -> Floats:
    """What each outcome truly is in each row: the number, or 1 and 0 for a class."""
    if not classes:
        return target[None].copy()
    return np.asarray(target == np.arange(classes == 2, classes)[:, None], np.float64)


def first_scores(outcomes: Floats, weights: Floats, classes: int) -> Floats:
    """The best scores before any tree: the mean, or the logarithms of the classes' shares."""
    means = (outcomes * weights).sum(axis=1) / weights.sum()
    if not classes:
        return np.asarray(means)
    shares = np.clip(means, _FLATTEST, 1 - _FLATTEST)
    return np.asarray(np.log(shares / (1 - shares) if classes == 2 else shares))


def expected(scores: Floats, classes: int) -> Floats:
    """The number that the scores predict, or the probability of each outcome."""
    if not classes:
        return scores
    return np.asarray(expit(scores) if classes == 2 else softmax(scores, axis=0))


def answers(scores: Floats, classes: int) -> Floats:
    """Rows × classes, or rows × 1 for a number."""
    return expected(np.vstack([-scores, scores]) if classes == 2 else scores, classes).T.copy()


@kernel
def total_loss(scores: Floats, outcomes: Floats, weights: Floats, classes: int) -> float:
    """The weighted sum of squared errors, or of −ln P(true class)."""
    total = 0.0
    for row in range(len(weights)):
        if not classes:
            total += weights[row] * (outcomes[0, row] - scores[0, row]) ** 2
            continue
        odds, true = 1.0 * (classes == 2), 0.0
        for line in range(len(scores)):
            odds += exponential(scores[line, row])
            true += outcomes[line, row] * min(max(scores[line, row], -600.0), 600.0)
        total += weights[row] * (np.log(odds) - true)
    return total


@kernel
def fill_pairs(
    scores: Floats,
    outcomes: Floats,
    weights: Floats,
    classes: int,
    start: int,
    stop: int,
    pairs: Floats,
) -> None:
    """The residual y − p and the curvature p(1 − p) of some rows, each times the row's weight,
    into outcomes × rows × 2. A number has a curvature of 1."""
    odds, totals = np.empty((len(scores), 512)), np.empty(512)
    for first in range(start, stop, 512):
        last = min(first + 512, stop)
        weight = weights[first:last]
        for row in range(last - first):
            totals[row] = classes == 2
        for line in range(len(scores) * (classes > 0)):
            score, own = scores[line, first:last], odds[line]
            for row in range(last - first):
                own[row] = exponential(score[row])
                totals[row] += own[row]
        for line in range(len(scores)):
            score, own = scores[line, first:last], odds[line]
            truth, out = outcomes[line, first:last], pairs[line, first:last]
            for row in range(last - first):
                p = own[row] / totals[row] if classes else score[row]
                out[row, 0] = weight[row] * (truth[row] - p)
                out[row, 1] = weight[row] * (max(p * (1 - p), _FLATTEST) if classes else 1.0)
