"""Go on training a fitted model with the rows of further files."""

from __future__ import annotations

from collections.abc import Sequence

from algorithms.contract.incremental import Incremental
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.pipeline.fitted import Fitted


def continued(fitted: Fitted, more: Sequence[Table]) -> Steps[Fitted]:
    """Each raw table goes through the run's preprocessing, which is not fitted again."""
    learner = fitted.algorithm
    for place, table in enumerate(more):
        if not isinstance(learner, Incremental):
            raise Problem("{method} cannot continue a trained model.", method=Text(learner.title))
        assert isinstance(fitted.model, Predictor)
        rows, match = fitted.chain.new_rows(table, (*fitted.used, fitted.table.y.name))
        model = yield from WHOLE.part(place, len(more)).run(learner.resume(fitted.model, rows))
        notice = Text(
            "Training continued on {rows:row|rows} from another file. If they repeat tested rows, "
            "the scores are too good.",
            rows=rows.labelled_rows().rows,
        )
        notices = (*model.notices, *match.notices, notice)
        fitted = fitted.changed(model=model.changed(notices=notices))
    return fitted
