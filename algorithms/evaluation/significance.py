"""The corrected resampled t-test of Nadeau and Bengio (2003), which allows for the training rows
that folds share."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.core.record import Floats

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class PairedTest:
    """`difference` is the mean over `folds` of the first learner's score minus the second's."""

    difference: float
    deviation: float
    folds: int
    test_ratio: float
    t: float
    p: float


def corrected_t_test(first: Floats, second: Floats, test_ratio: float) -> PairedTest | None:
    from scipy.special import stdtr

    if len(first) != len(second) or len(first) < 2:
        return None
    gaps, folds = first - second, len(first)
    unit = float(np.abs(gaps).max()) or 1.0
    mean, deviation = float(gaps.mean()), unit * float((gaps / unit).std(ddof=1))
    error = deviation * float(np.sqrt(1 / folds + test_ratio))
    t = mean / error if error else float(np.copysign(np.inf, mean)) if mean else 0.0
    return PairedTest(mean, deviation, folds, test_ratio, t, float(2 * stdtr(folds - 1, -abs(t))))
