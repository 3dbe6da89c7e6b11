"""The factors that an analysis finds, and what follows from their loadings."""

from __future__ import annotations

from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.principal_axes import projected
from algorithms.contract.models import Embedding
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.methods.reduce.correlations import (
    Correlations,
    as_numbers,
)
from algorithms.methods.reduce.factors import extraction
from algorithms.methods.reduce.factors.extraction import Adequacy


class Solution(Embedding):
    """`loadings` is the pattern matrix, and `between` holds the factors' correlations. `chance`
    has the eigenvalues of random data, and `initial` the communalities before extraction."""

    base_only = True
    correlations: Correlations
    adequacy: Adequacy
    chance: Floats
    initial: Floats
    unrotated: Floats
    loadings: Floats
    between: Floats
    misfit: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shape = len(self.correlations.names), len(self.between)
        if not self.loadings.shape == self.unrotated.shape == shape:
            raise ValueError("loadings")
        if (
            not self.chance.shape
            == self.initial.shape
            == self.adequacy.by_column.shape
            == shape[:1]
        ):
            raise ValueError("columns")
        if self.between.shape != (self.count, self.count) or not self.count:
            raise ValueError("factors")
        return self

    @property
    def count(self) -> int:
        return len(self.between)

    @property
    def oblique(self) -> bool:
        return not np.array_equal(self.between, np.eye(self.count))

    @property
    def communalities(self) -> Floats:
        return extraction.row_squares(self.unrotated)

    @property
    def structure(self) -> Floats:
        """The correlation of each column with each factor."""
        return self.loadings @ self.between

    @property
    def score_weights(self) -> Floats:
        return self.correlations.spectrum.inverse @ self.structure

    @property
    def fit_test(self) -> tuple[float, int]:
        """χ² and degrees of freedom for the hypothesis that so many factors are enough."""
        size = len(self.loadings)
        rows = self.correlations.count - 1 - (2 * size + 5) / 6 - 2 * self.count / 3
        return rows * self.misfit, degrees_of_freedom(size, self.count)

    def scores(self, table: Table, factors: slice | list[int]) -> Steps[Floats]:
        """Shape (rows, factors), in standard deviations."""
        correlations = self.correlations
        # Scores use the sample deviation, as in SPSS, and the encoder the population's.
        weights = self.score_weights[:, factors] * np.sqrt(1 - 1 / correlations.count)
        rows = as_numbers(table, correlations.names)
        return projected(correlations.encoder, rows, np.zeros(len(weights)), weights.T)

    def coordinates(self, table: Table) -> Floats:
        return finish(self.scores(table, slice(None)))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.correlations.names


def factor_names(count: int) -> list[str]:
    return [f"F{number}" for number in range(1, count + 1)]


def degrees_of_freedom(size: int, count: int) -> int:
    return ((size - count) ** 2 - size - count) // 2
