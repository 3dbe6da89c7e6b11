"""Principal component analysis (Pearson, 1901; Hotelling, 1933), as a method and as a step.

Standardised columns give the eigenvalues of the correlation matrix; other scalings give those of
the sample covariance matrix. A nominal column enters as one 0/1 column for each label. Each
component's largest loading is positive, so signs are stable.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.distances import measuring_encoder, weighted_rows
from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.principal_axes import LEADING_AT_MOST, Axes, principal_axes
from algorithms.contract.methods import Filter, Reducer
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.reduce.pca import replay
from algorithms.methods.reduce.pca.model import ComponentColumns, Components
from algorithms.methods.reduce.pca.views import component_names

SCALING, DECOMPOSING = stages({N_("Scaling the columns"): 1, N_("Finding the components"): 4})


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
    suits = N_("Many correlated numeric columns that a few new ones could stand for.")
    source = "Pearson (1901); Hotelling (1933)"
    order = 0
    textbook = (("scale", "none"),)

    def fit(self, table: Table) -> Steps[Components]:
        table = weighted_rows(table)
        encoder = yield from SCALING.run(measuring_encoder(table, self.scale, indicator=1.0))
        most = max(self.components or LEADING_AT_MOST, 2)
        share = 1.0 if self.components else self.variance
        axes = yield from DECOMPOSING.run(principal_axes(encoder, table, most, share))

        weight = float(table.weights.sum())
        divisor = weight if self.scale == "standard" or weight <= 1 else weight - 1
        reached = np.cumsum(axes.variances) >= (self.variance - 1e-12) * axes.total
        wanted = self.components or max(int(np.count_nonzero(~reached)) + 1, 2)
        kept = min(wanted, len(axes.variances))
        model = Components(
            encoder=encoder,
            mean=axes.mean,
            vectors=axes.vectors[: max(kept, 2)].copy(),
            variances=axes.variances * weight / divisor,
            total=axes.total * weight / divisor,
            kept=kept,
            notices=(*encoder.notices, *self._notices(axes, kept)),
        )
        yield from replay.steps(model, table, divisor)
        return model

    def _notices(self, axes: Axes, kept: int) -> list[Text]:
        notices = []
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
                    asked=self.components,
                )
            )
        return notices

    def as_step(self) -> Filter:
        """The same analysis as a step, which cross-validation refits in each fold."""
        return PrincipalComponents(**dict(self))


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
