"""What any model says of prepared rows, as columns: predictions, clusters or coordinates."""

from __future__ import annotations

from algorithms.contract.models import Embedding, Predictor
from algorithms.contract.steps import Step, Steps
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.evaluation.views.prediction import predicted_columns
from algorithms.pipeline.fitted import Fitted


def answers(fitted: Fitted, table: Table) -> Steps[tuple[Column, ...]]:
    """A filter has none."""
    model = fitted.model
    yield Step()
    if isinstance(model, Predictor):
        return predicted_columns(fitted, (yield from model.predicting(table)))
    own = table is fitted.table
    if isinstance(model, Embedding) and not own and not model.places_new_rows:
        raise Problem("{method} cannot place new rows.", method=Text(fitted.algorithm.title))
    return (yield from model.added_columns(table, own=own))
