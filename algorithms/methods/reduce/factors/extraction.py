"""Unrotated loadings from a correlation matrix, and the tests of whether it is worth factoring.

Maximum likelihood is Jöreskog's (1967) Fisher scoring on the logarithms of the uniquenesses. As in
R's `factanal`, a uniqueness is kept from falling below 0.005.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Record
from algorithms.methods.reduce.correlations import Correlations, Spectrum

LEAST_UNIQUENESS = 0.005
_SETTLED = 1e-6
_SIMULATIONS = 100


@dataclass(frozen=True, eq=False)
class Estimate:
    """Loadings after one iteration. `misfit` is the maximum-likelihood discrepancy."""

    loadings: Floats
    settled: bool
    misfit: float = np.nan

    @property
    def communalities(self) -> Floats:
        return row_squares(self.loadings)


class Adequacy(Record):
    """Kaiser–Meyer–Olkin and Bartlett's test of sphericity; NaN for a singular matrix. KMO sets
    the summed squares of the `plain` correlations against those of the `partial` ones."""

    kind: ClassVar[str] = "factor-adequacy"
    plain: float
    partial: float
    by_column: Floats
    log_determinant: float
    chi2: float
    freedom: int

    @staticmethod
    def of(correlations: Correlations) -> Adequacy:
        spectrum, size = correlations.spectrum, len(correlations.names)
        off = 1 - np.eye(size)
        plain = row_squares(correlations.matrix * off)
        partial, log_determinant = np.full(size, np.nan), np.nan
        if spectrum.real.all():
            scale = np.sqrt(np.diag(spectrum.inverse))
            partial = row_squares(spectrum.inverse / np.outer(scale, scale) * off)
            log_determinant = float(np.log(spectrum.values).sum())
        return Adequacy(
            plain=float(plain.sum()),
            partial=float(partial.sum()),
            by_column=plain / np.where(plain > 0, plain + partial, np.nan),
            log_determinant=log_determinant,
            chi2=-(correlations.count - 1 - (2 * size + 5) / 6) * log_determinant,
            freedom=size * (size - 1) // 2,
        )

    @property
    def kmo(self) -> float:
        return self.plain / (self.plain + self.partial) if self.plain else np.nan


def row_squares(matrix: Floats) -> Floats:
    sums: Floats = (matrix * matrix).sum(axis=1)
    return sums


def upper_tail(chi2: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, np.maximum(chi2, 0.0)))


def chance_eigenvalues(size: int, count: float, seed: int) -> Steps[Floats]:
    """Horn's (1965) parallel analysis: the 95th percentile of each eigenvalue of unrelated normal
    columns. Bartlett's decomposition draws their products without drawing the rows."""
    random, freedom = np.random.default_rng(seed), max(round(count) - 1, 1)
    rank = min(size, freedom)
    draws = np.empty((min(max(int(5e9 / size**3), 5), _SIMULATIONS), size))

    def draw() -> Floats:
        root = np.tril(random.standard_normal((size, rank)), -1)
        root[np.diag_indices(rank)] = np.sqrt(random.chisquare(float(freedom) - np.arange(rank)))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        return np.asarray(np.linalg.eigvalsh(root @ root.T)[::-1], np.float64)

    for number in range(len(draws)):
        draws[number] = yield from detached(draw)
        yield Step((number + 1) / len(draws))
    return np.maximum(np.quantile(draws, 0.95, axis=0), 0.0)


def first_communalities(correlations: Correlations) -> Floats:
    """Each column's R² on the others, or its largest correlation if the matrix is singular."""
    if correlations.spectrum.real.all():
        return 1 - 1 / np.diag(correlations.spectrum.inverse)
    largest: Floats = np.abs(correlations.matrix - np.eye(len(correlations.names))).max(axis=1)
    return largest


def principal_components(correlations: Correlations, count: int) -> Iterator[Estimate]:
    yield Estimate(_leading(correlations.spectrum, count), settled=True)


def principal_axis(correlations: Correlations, count: int) -> Iterator[Estimate]:
    """Put the communalities on the diagonal, take the leading components, and repeat."""
    reduced, communalities = correlations.matrix.copy(), first_communalities(correlations)
    while True:
        np.fill_diagonal(reduced, communalities)
        loadings = _leading(Spectrum.of(reduced), count)
        before, communalities = communalities, np.minimum(row_squares(loadings), 1.0)
        yield Estimate(loadings, settled=bool(np.abs(communalities - before).max() < _SETTLED))


def maximum_likelihood(correlations: Correlations, count: int) -> Iterator[Estimate]:
    matrix, size, lowest = correlations.matrix, len(correlations.names), np.log(LEAST_UNIQUENESS)
    start = (1 - 0.5 * count / size) * (1 - first_communalities(correlations))
    logs = np.log(np.clip(start, LEAST_UNIQUENESS, 1.0))
    point, damping = _Likelihood.at(matrix, logs, count), 1e-6
    while True:
        pressing = ((logs <= lowest) & (point.slope > 0)) | ((logs >= 0) & (point.slope < 0))
        free = np.flatnonzero(~pressing)
        settled = bool(np.abs(point.slope[free]).max(initial=0.0) < _SETTLED) or damping > 1e6
        yield Estimate(point.loadings, settled, point.misfit)
        curvature = point.curvature[np.ix_(free, free)] + damping * np.eye(len(free))
        moved = logs.copy()
        moved[free] -= np.clip(np.linalg.solve(curvature, point.slope[free]), -2.0, 2.0)
        moved = np.clip(moved, lowest, 0.0)
        trial = _Likelihood.at(matrix, moved, count)
        if trial.misfit < point.misfit:
            logs, point, damping = moved, trial, max(damping / 10, 1e-9)
        else:
            damping = max(damping * 10, 1e-3)


@dataclass(frozen=True, eq=False)
class _Likelihood:
    loadings: Floats
    misfit: float
    slope: Floats
    curvature: Floats

    @staticmethod
    def at(matrix: Floats, logs: Floats, count: int) -> _Likelihood:
        """The best loadings for these uniquenesses, and how the misfit changes with them."""
        roots = np.exp(logs / 2)
        spectrum = Spectrum.of(matrix / np.outer(roots, roots))
        rest = (np.arange(len(logs)) >= count) | (spectrum.values <= 1)
        values, vectors = np.maximum(spectrum.values[rest], 1e-300), spectrum.vectors[:, rest]
        return _Likelihood(
            roots[:, None] * _leading(Spectrum(spectrum.values - 1, spectrum.vectors), count),
            float(np.sum(values - np.log(values) - 1)),
            (vectors * vectors) @ (1 - values),
            (vectors @ vectors.T) ** 2,
        )


def _leading(spectrum: Spectrum, count: int) -> Floats:
    loadings = spectrum.vectors[:, :count] * np.sqrt(np.maximum(spectrum.values[:count], 0.0))
    signed: Floats = loadings * np.where(loadings.sum(axis=0) < 0, -1.0, 1.0)
    return signed
