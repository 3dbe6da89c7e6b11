"""Principal component analysis (Pearson, 1901; Hotelling, 1933), as a method and as a step.

Standardised columns give the eigenvalues of the correlation matrix; other scalings give those of
the sample covariance matrix. A nominal column enters as one 0/1 column for each label. Each
component's largest loading is positive, so signs are stable.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.distances import measuring_encoder, weighted_rows
from algorithms.compute.encoding import Encoder, Scale, scale_setting
from algorithms.compute.principal_axes import LEADING_AT_MOST, principal_axes, projected
from algorithms.contract.methods import Filter, Reducer
from algorithms.contract.models import Embedding, Transform
from algorithms.contract.steps import Steps, finish
from algorithms.contract.views import View
from algorithms.core.record import Floats, Record, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.methods.reduce.pca import replay
from algorithms.methods.reduce.pca.views import PcaViews, component_names


class _Settings(Record):
    components: int | None = setting(
        None,
        N_("Components"),
        help=N_("How many to keep. Automatic keeps enough for the share of variance."),
        ge=1,
    )
    variance: float = setting(
        0.95,
        N_("Share of variance"),
        help=N_("Used when the number of components is automatic. At least two are kept."),
        gt=0.0,
        le=1.0,
    )
    scale: Scale = scale_setting("standard")


class Pca(_Settings, Reducer):
    kind = "pca"
    title = N_("Principal components (PCA)")
    about = N_(
        "Turns the columns into new, uncorrelated ones, ordered by how much of the variance they "
        "hold, so that the first few can stand for all."
    )
    source = "Pearson (1901); Hotelling (1933)"
    order = 0

    def fit(self, table: Table) -> Steps[Components]:
        table = weighted_rows(table)
        encoder = yield from measuring_encoder(table, self.scale, indicator=1.0)
        axes = yield from principal_axes(encoder, table, max(self.components or LEADING_AT_MOST, 2))

        weight = float(table.weights.sum())
        divisor = weight if self.scale == "standard" or weight <= 1 else weight - 1
        reached = np.cumsum(axes.variances) >= (self.variance - 1e-12) * axes.total
        wanted = self.components or max(int(np.count_nonzero(~reached)) + 1, 2)
        kept = min(wanted, len(axes.variances))
        notices = list(encoder.notices)
        if not axes.exact:
            notices.append(
                Text(
                    "With so many rows and columns, the leading {count} components are "
                    "approximated and the rest are left out.",
                    count=len(axes.variances),
                )
            )
        elif kept < (self.components or 0):
            notices.append(
                Text(
                    "This data has only {kept:component|components}, not the {asked} asked for.",
                    kept=kept,
                    asked=wanted,
                )
            )
        model = Components(
            encoder=encoder,
            mean=axes.mean,
            vectors=axes.vectors[: max(kept, 2)].copy(),
            variances=axes.variances * weight / divisor,
            total=axes.total * weight / divisor,
            kept=kept,
            notices=tuple(notices),
        )
        yield from replay.steps(model, table, divisor)
        return model

    def as_step(self) -> Filter:
        """The same analysis as a step, which cross-validation refits in each fold."""
        return PrincipalComponents(**dict(self))


class Components(Embedding):
    """`variances` covers every component found. `vectors` holds the `kept` ones in its rows, and
    a second one for the picture even if only one is kept."""

    kind = "pca-components"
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
        return projected(self.encoder, table, self.mean, self.vectors[components])

    def coordinates(self, table: Table) -> Floats:
        return finish(self.scores(table, slice(self.kept)))

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names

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


class PrincipalComponents(_Settings, Filter):
    kind = "principal-components"
    title = N_("Principal components")
    about = N_("Replaces the input columns with their leading principal components.")
    source = Pca.source

    def fit(self, table: Table) -> Steps[ComponentColumns]:
        model = yield from Pca(**dict(self)).fit(table)
        replaced = tuple(column.name for column in table.inputs)
        rest = table.with_columns(c for c in table.columns if c not in table.inputs)
        names = tuple(rest.free_name(name) for name in component_names(model.kept))
        return ComponentColumns(model=model, replaced=replaced, names=names, notices=model.notices)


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
