"""The components that PCA finds, and the scores of rows on them."""

from __future__ import annotations

from typing import Self

from pydantic import model_validator

from algorithms.compute.encoding import Encoder
from algorithms.compute.principal_axes import projected
from algorithms.contract.models import Embedding
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats
from algorithms.core.table import Table


class Solution(Embedding):
    """`variances` covers every component found. `vectors` holds the `kept` ones in its rows, and
    a second one for the picture even if only one is kept."""

    base_only = True
    encoder: Encoder
    mean: Floats
    vectors: Floats
    variances: Floats
    total: float
    kept: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.mean.shape == self.vectors.shape[1:] == (self.encoder.width,)):
            raise ValueError("shapes")
        if self.variances.ndim != 1 or not 0 < self.kept <= len(self.vectors) <= len(self.shares):
            raise ValueError("kept")
        return self

    @property
    def shares(self) -> Floats:
        return self.variances / (self.total or 1.0)

    def scores(self, table: Table, components: slice | list[int]) -> Steps[Floats]:
        """Shape (rows, components), in the units of the scaled columns."""
        return projected(self.encoder, table, self.mean, self.vectors[components])

    def coordinates(self, table: Table) -> Floats:
        return finish(self.scores(table, slice(self.kept)))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names
