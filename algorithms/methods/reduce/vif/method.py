"""Collinearity diagnostics (Belsley, Kuh and Welsch 1980).

A column's VIF is 1 / (1 − R²) for its regression on all the others, which is the diagonal of the
inverse correlation matrix. Condition indices come, as in SPSS, from the uncentred columns and a
constant, each scaled to length 1.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Objection, Reducer
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.reduce.correlations import (
    Correlations,
    Missing,
    column_objections,
    missing_setting,
)
from algorithms.methods.reduce.vif import replay
from algorithms.methods.reduce.vif.model import Collinearity
from algorithms.methods.reduce.vif.solution import dimensions_of

CORRELATING, CONDITIONING = stages(
    {N_("Correlating the columns"): 3, N_("Finding condition indices"): 1}
)


class Vif(Reducer):
    kind = "vif"
    title = N_("Collinearity (VIF)")
    about = N_(
        "Finds columns that the other columns already predict. Such columns make the coefficients "
        "of a regression unstable."
    )
    suits = N_("Checking numeric inputs for overlap before a regression.")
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
        correlations, notices = yield from CORRELATING.run(fitting)
        spectrum = correlations.spectrum
        vif = np.where(spectrum.dependent, np.inf, np.maximum(np.diag(spectrum.inverse), 1.0))
        if (singular := correlations.dependence()) is not None:
            notices.append(singular)
        if high := correlations.named((vif > self.threshold) & np.isfinite(vif)):
            notices.append(
                Text("VIF is above {threshold} for: {names}.", threshold=self.threshold, names=high)
            )
        yield CORRELATING.step()
        eigenvalues, proportions = yield from detached(
            partial(dimensions_of, correlations, self.centred)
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
        yield from replay.steps(model)
        return model

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return column_objections(table, self.dropped)
