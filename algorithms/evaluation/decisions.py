"""From scores to decisions: what each threshold finds and costs, and whether probabilities hold."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.evaluation.measures import ratio, scorable
from algorithms.evaluation.result import Evaluation

Costs = tuple[tuple[float, ...], ...]

TENTHS = np.arange(1, 11) / 10
_ABOVE_ALL = 1.01
_CORNERS_DRAWN = 2000


@dataclass(frozen=True, eq=False)
class Curve:
    """The members and others that score at least each threshold, from infinity downwards."""

    thresholds: Floats
    hits: Floats
    false_alarms: Floats

    @staticmethod
    def of(evaluation: Evaluation, code: int) -> Curve:
        known = scorable(evaluation.rows)
        order = np.flatnonzero(known)[np.argsort(-evaluation.predictions[known, code])]
        scores, weights = evaluation.predictions[order, code], evaluation.rows.weights[order]
        members = evaluation.rows.y.values[order] == code
        last_of_ties = np.diff(scores, append=-np.inf) != 0
        return Curve(
            np.append(np.inf, scores[last_of_ties]),
            np.append(0.0, np.cumsum(weights * members)[last_of_ties]),
            np.append(0.0, np.cumsum(weights * ~members)[last_of_ties]),
        )

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.hits[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.false_alarms, self.false_alarms[-1])

    @property
    def precision(self) -> Floats:
        """With no row called positive it is undefined; the curve starts level."""
        known = ratio(self.hits, self.hits + self.false_alarms)[1:]
        return np.append(known[:1], known)

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        return float((np.diff(self.recall) * self.precision[1:]).sum())

    def corners(self) -> Ints:
        """Enough of the points to draw the curve to within a pixel."""
        count = len(self.thresholds)
        return np.linspace(0, count - 1, min(count, _CORNERS_DRAWN)).round().astype(np.int64)

    @property
    def called(self) -> Floats:
        """The share of all rows that reach each threshold."""
        return ratio(self.hits + self.false_alarms, self.hits[-1] + self.false_alarms[-1])

    def gain(self, shares: Floats) -> Floats:
        """The share of the members among these top shares of the rows. Tied rows count evenly."""
        return np.interp(shares, self.called, self.recall)

    def costs(self, costs: Costs, positive: int) -> Floats:
        """The total at each threshold. `costs` has a row for each of two actual classes."""
        misses, left_alone = self.hits[-1] - self.hits, self.false_alarms[-1] - self.false_alarms
        member, other = costs[positive], costs[1 - positive]
        of_members = self.hits * member[positive] + misses * member[1 - positive]
        of_others = self.false_alarms * other[positive] + left_alone * other[1 - positive]
        return np.asarray(of_members + of_others)


def break_even(costs: Costs, positive: int) -> float:
    """The probability at which both answers cost the same: the best threshold, if the
    probabilities are calibrated."""
    miss = costs[positive][1 - positive] - costs[positive][positive]
    alarm = costs[1 - positive][positive] - costs[1 - positive][1 - positive]
    return float(np.clip(alarm / (alarm + miss), 0, 1)) if alarm + miss > 0 else 0.5


def cheapest_threshold(evaluation: Evaluation, costs: Costs, positive: int) -> float:
    """Midway between two scores. Of equally cheap ones, the nearest to `break_even`."""
    curve = Curve.of(evaluation, positive)
    scores, totals = np.clip(curve.thresholds[1:], 0, 1), curve.costs(costs, positive)
    # Only a threshold above 1 turns away a row whose probability is 1.
    above = 1.0 if scores[0] < 1 else _ABOVE_ALL
    cuts = np.concatenate([[above], (scores[:-1] + scores[1:]) / 2, [0.0]])
    cheapest = cuts[totals <= totals.min() + 1e-12 * np.abs(totals).max()]
    return float(cheapest[np.abs(cheapest - break_even(costs, positive)).argmin()])


@dataclass(frozen=True, eq=False)
class Calibration:
    """For each tenth of the probability scale that has rows: their weight, their mean probability,
    and the share of them that are members. `brier` is the mean squared error of all."""

    rows: Floats
    predicted: Floats
    observed: Floats
    brier: float

    @staticmethod
    def of(evaluation: Evaluation, code: int) -> Calibration:
        known = scorable(evaluation.rows)
        chances, weights = evaluation.predictions[known, code], evaluation.rows.weights[known]
        members = evaluation.rows.y.values[known] == code
        bins = np.searchsorted(TENTHS[:-1], chances)
        rows, said, seen = (
            np.bincount(bins, weights * each).astype(np.float64) for each in (1.0, chances, members)
        )
        brier = float(np.average((chances - members) ** 2, weights=weights))
        used = rows > 0
        return Calibration(rows[used], said[used] / rows[used], seen[used] / rows[used], brier)


def decision_facts(evaluation: Evaluation) -> dict[str, Any]:
    """For the command's JSON, if there is a positive class."""
    if evaluation.positive is None or not scorable(evaluation.rows).any():
        return {}
    gain = Curve.of(evaluation, evaluation.positive).gain(TENTHS)
    calibration = Calibration.of(evaluation, evaluation.positive)
    return {"gain": gain, "lift": gain / TENTHS, "calibration": vars(calibration)}
