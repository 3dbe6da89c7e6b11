"""Learners that can take up a trained model and go on with more rows."""

from __future__ import annotations

from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps
from algorithms.core.table import Table


class Incremental(Learner):
    def resume(self, model: Predictor, table: Table) -> Steps[Predictor]:
        """Train `model` further. `table` has its columns and labels, but is not of the dataset."""
        raise NotImplementedError
