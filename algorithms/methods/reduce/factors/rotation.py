"""Varimax (Kaiser 1958) and promax (Hendrickson and White 1964), with Kaiser's normalisation.

Varimax turns one pair of factors at a time. Promax raises the normalised varimax loadings to a
power for its target, as SPSS does; R's `promax` raises them unnormalised, and differs a little.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from algorithms.core.record import Floats


@dataclass(frozen=True, eq=False)
class Turn:
    """Two factors turned through `angle`; tan(4 × angle) is `top` over `bottom`."""

    pair: tuple[int, int]
    angle: float
    top: float
    bottom: float
    before: Floats
    after: Floats


def varimax_sweep(loadings: Floats) -> Iterator[Turn]:
    """Turn every pair of factors of `loadings`, in place, to its best angle."""
    lengths, size = _lengths(loadings), len(loadings)
    for pair in combinations(range(loadings.shape[1]), 2):
        before = loadings[:, pair]
        squares = ((before[:, 0] + 1j * before[:, 1]) / lengths) ** 2
        moment = (squares * squares).sum() - squares.sum() ** 2 / size
        angle = float(np.angle(moment)) / 4 if abs(moment) > 1e-12 else 0.0
        after = before @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        loadings[:, pair] = after
        yield Turn(pair, angle, float(moment.imag), float(moment.real), before, after)


def simplicity(loadings: Floats) -> Floats:
    """What varimax raises: for each factor, the variance of its squared normalised loadings."""
    variances: Floats = ((loadings / _lengths(loadings)[:, None]) ** 2).var(axis=0)
    return variances


def promax(loadings: Floats, power: float) -> tuple[Floats, Floats] | None:
    """The pattern and the factors' correlations; None if the factors would merge."""
    normalised = loadings / _lengths(loadings)[:, None]
    target = np.sign(normalised) * np.abs(normalised) ** power
    turn = np.linalg.lstsq(loadings, target)[0]
    turn /= np.maximum(np.linalg.norm(turn, axis=0), 1e-300)
    if not np.linalg.cond(turn) < 1e7:
        return None
    back = np.linalg.inv(turn)
    lengths = np.linalg.norm(back, axis=1)
    back /= lengths[:, None]
    return loadings @ turn * lengths, back @ back.T


def tidied(pattern: Floats, between: Floats) -> tuple[Floats, Floats]:
    """The strongest factor first, and each with mostly positive loadings."""
    order = np.argsort(-explained(pattern, between).round(10), kind="stable")
    signs = np.where(pattern.sum(axis=0) < 0, -1.0, 1.0)
    return (pattern * signs)[:, order], (between * np.outer(signs, signs))[np.ix_(order, order)]


def explained(pattern: Floats, between: Floats) -> Floats:
    """Each factor's part of the common variance. The parts add up even when factors correlate."""
    parts: Floats = (pattern * (pattern @ between)).sum(axis=0)
    return parts


def _lengths(loadings: Floats) -> Floats:
    lengths = np.linalg.norm(loadings, axis=1)
    return np.where(lengths > 1e-10, lengths, 1.0)
