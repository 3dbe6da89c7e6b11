"""Collinearity diagnostics (Belsley, Kuh and Welsch 1980).

A column's VIF is 1 / (1 − R²) for its regression on all the others, which is the diagonal of the
inverse correlation matrix. Condition indices come, as in SPSS, from the uncentred columns and a
constant, each scaled to length 1.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Objection, Reducer
from algorithms.contract.models import Embedding
from algorithms.contract.steps import Step, Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.reduce.correlations import (
    Correlations,
    Missing,
    column_objections,
    missing_setting,
)
from algorithms.methods.reduce.vif.views import VifViews

_REPLAYED_COLUMNS = 40


class Vif(Reducer):
    kind = "vif"
    title = N_("Collinearity (VIF)")
    about = N_(
        "Finds columns that the other columns already predict. Such columns make the coefficients "
        "of a regression unstable."
    )
    source = "Belsley, Kuh and Welsch (1980), Regression diagnostics"
    order = 30

    threshold: float = setting(
        10.0, N_("Threshold"), help=N_("A column with a higher VIF is marked."), ge=1.0
    )
    dropped: tuple[str, ...] = setting(
        (),
        N_("Dropped columns"),
        editor="columns",
        help=N_("Left out of this analysis. The dataset keeps them."),
    )
    centred: bool = setting(
        False,
        N_("Centre for condition indices"),
        advanced=True,
        help=N_("Leaves out the constant, so that only the columns' own relations count."),
    )
    missing: Missing = missing_setting()

    def fit(self, table: Table) -> Steps[Collinearity]:
        self.check(table)
        fitting = Correlations.fit(table, self.missing, self.dropped)
        correlations, notices = yield from within(fitting, 0.0, 0.7)
        spectrum = correlations.spectrum
        vif = np.where(spectrum.dependent, np.inf, np.maximum(np.diag(spectrum.inverse), 1.0))
        if (singular := correlations.dependence()) is not None:
            notices.append(singular)
        if high := correlations.named((vif > self.threshold) & np.isfinite(vif)):
            notices.append(
                Text("VIF is above {threshold} for: {names}.", threshold=self.threshold, names=high)
            )
        yield Step(0.8)
        eigenvalues, proportions = yield from detached(
            partial(_dimensions, correlations, self.centred)
        )
        model = Collinearity(
            correlations=correlations,
            vif=vif,
            eigenvalues=eigenvalues,
            proportions=proportions,
            threshold=self.threshold,
            dropped=tuple(name for name in self.dropped if name in table),
            notices=tuple(notices),
        )
        views = VifViews(model)
        yield Step(1.0, views.correlated)
        for column in range(min(len(vif), _REPLAYED_COLUMNS)):
            yield Step(1.0, partial(views.regressed, column))
        yield Step(1.0, views.conditioned)
        return model

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return column_objections(table, self.dropped)


class Collinearity(Embedding):
    """`proportions` has a row for each dimension and a column for each coefficient, the constant
    first if there is one. The VIF of an exactly dependent column is infinite."""

    kind = "collinearity"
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

    def views(self, table: Table) -> tuple[View, ...]:
        return VifViews(self).all()

    def headline(self) -> Text:
        return Text("Highest VIF {value}", value=self.vif.max())

    def facts(self) -> dict[str, Any]:
        return {
            "vif": self.vif,
            "tolerance": 1 / self.vif,
            "above_threshold": self.correlations.named(self.vif > self.threshold),
            "dependent": self.correlations.named(np.isinf(self.vif)),
            "condition_indices": self.condition_indices,
            "variance_proportions": self.proportions,
        }


def _dimensions(correlations: Correlations, centred: bool) -> tuple[Floats, Floats]:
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
