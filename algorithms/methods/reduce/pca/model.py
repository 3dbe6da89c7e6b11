"""The fitted components, with their pictures and facts."""

from __future__ import annotations

from typing import Any

from algorithms.contract.models import Transform
from algorithms.contract.views import View
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.methods.reduce.pca.solution import Solution
from algorithms.methods.reduce.pca.views import PcaViews


class Components(Solution):
    kind = "pca-components"
    axis = "PC"

    def views(self, table: Table) -> tuple[View, ...]:
        return PcaViews(self, table).views()

    def facts(self) -> dict[str, Any]:
        return {
            "explained_variance_ratio": self.shares[: self.kept],
            "explained_variance": self.variances[: self.kept],
            "components": self.vectors[: self.kept],
            "component_columns": self.encoder.names,
        }

    def headline(self) -> Text:
        return Text(
            "{count:component|components}, {share:.1%} of the variance",
            count=self.kept,
            share=self.shares[: self.kept].sum(),
        )


class ComponentColumns(Transform):
    kind = "principal-component-columns"
    model: Components
    replaced: tuple[str, ...]
    names: tuple[str, ...]

    def apply(self, table: Table) -> Table:
        scores, replaced = self.model.coordinates(table), set(self.replaced)
        made = [Column(name, values) for name, values in zip(self.names, scores.T, strict=True)]
        return table.with_columns([*made, *(c for c in table.columns if c.name not in replaced)])

    def views(self, table: Table) -> tuple[View, ...]:
        return (View("preview", Text("Before and after"), PcaViews(self.model, table).preview),)

    def used(self, table: Table) -> tuple[str, ...]:
        return self.model.used(table)

    def sources(self, name: str) -> tuple[str, ...]:
        return self.model.encoder.schema_table.names if name in self.names else (name,)
