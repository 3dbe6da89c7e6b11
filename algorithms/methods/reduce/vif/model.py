"""The fitted diagnostics, with their pictures and facts."""

from __future__ import annotations

from typing import Any

import numpy as np

from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.reduce.vif.solution import Diagnostics
from algorithms.methods.reduce.vif.views import VifViews


class Collinearity(Diagnostics):
    kind = "collinearity"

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
