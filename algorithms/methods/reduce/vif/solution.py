"""Variance inflation factors and condition indices."""

from __future__ import annotations

from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Embedding
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.methods.reduce.correlations import (
    Correlations,
)


class Diagnostics(Embedding):
    """`proportions` has a row for each dimension and a column for each coefficient, the constant
    first if there is one. The VIF of an exactly dependent column is infinite."""

    base_only = True
    correlations: Correlations
    vif: Floats
    eigenvalues: Floats
    proportions: Floats
    threshold: float
    dropped: tuple[str, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        size, dimensions = len(self.correlations.names), len(self.eigenvalues)
        if self.vif.shape != (size,) or dimensions - size not in (0, 1):
            raise ValueError("columns")
        if self.proportions.shape != (dimensions, dimensions):
            raise ValueError("dimensions")
        return self

    @property
    def condition_indices(self) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            indices: Floats = np.sqrt(self.eigenvalues[0] / self.eigenvalues)
        return indices

    def coordinates(self, table: Table) -> Floats:
        return np.empty((table.rows, 0))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.correlations.names


def dimensions_of(correlations: Correlations, centred: bool) -> tuple[Floats, Floats]:
    """Eigenvalues of the scaled cross-products, and each coefficient's variance shared out among
    them. They come from a square root of those products, which keeps the small ones exact."""
    spectrum, encoder = correlations.spectrum, correlations.encoder
    root = np.sqrt(spectrum.values * spectrum.real)[:, None] * spectrum.vectors.T
    if not centred:
        root = np.block([[1.0, encoder.shift / encoder.spread], [np.zeros((len(root), 1)), root]])
    _, sizes, vectors = np.linalg.svd(root / np.linalg.norm(root, axis=0))
    exact = np.arange(len(sizes)) >= len(sizes) - np.count_nonzero(~spectrum.real)
    squares = vectors**2
    variances = squares / np.where(exact, np.inf, np.maximum(sizes, 1e-100) ** 2)[:, None]
    # All the variance of a coefficient in an exact dependence belongs to that dependence.
    involved = squares[exact].sum(axis=0) > 1e-9
    variances[:, involved] = (squares * exact[:, None])[:, involved]
    return np.where(exact, 0.0, sizes**2), variances / variances.sum(axis=0)
