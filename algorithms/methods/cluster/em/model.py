"""The fitted mixture. A new row joins its likeliest component."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.em.kernels import Layout, Mixture
from algorithms.methods.cluster.em.search import Comparison, bic
from algorithms.methods.cluster.em.views import EmViews, Fit
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes


class Gaussians(Partition):
    """The likelihood is that of the scaled rows. `comparison` is there if it chose k."""

    kind = "em-gaussians"
    mixture: Mixture
    log_likelihood: float
    weight: float
    iterations: int
    comparison: Comparison | None
    seed: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        layout, mixture = Layout(self.encoder), self.mixture
        sizes = (*mixture.means.shape, mixture.chances.shape[1])
        if sizes != (self.count, layout.numbers, len(layout.owners)):
            raise ValueError("shapes")
        return self

    @property
    def parameters(self) -> int:
        return self.mixture.parameters(Layout(self.encoder))

    @property
    def bic(self) -> float:
        return bic(self.log_likelihood, self.parameters, self.weight)

    @property
    def log_likelihood_per_row(self) -> float:
        """In the columns' original units, as WEKA prints it."""
        spreads = self.encoder.spread[~Layout(self.encoder).labelled]
        return self.log_likelihood / self.weight - float(np.log(spreads).sum())

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        return (yield from self.mixture.likeliest(Layout(self.encoder), points))[0]

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        fit = Fit(self.log_likelihood, self.parameters, self.weight)
        return EmViews(self, planes, self.mixture, fit, self.comparison, self.seed).views()

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "log_likelihood": self.log_likelihood,
            "log_likelihood_per_row": self.log_likelihood_per_row,
            "bic": self.bic,
            "weights": self.mixture.shares,
            "centers": self.encoder.decode(self.mixture.centres(Layout(self.encoder))),
            "center_columns": self.encoder.names,
            "iterations": self.iterations,
        }

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}, BIC {bic:,.1f}", count=self.count, bic=self.bic)
