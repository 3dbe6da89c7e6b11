"""Go on training a fitted model with the rows of further files."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from algorithms.contract.incremental import Incremental
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.pipeline.fitted import Fitted


def continued(fitted: Fitted, more: Sequence[Table], tested: Table | None = None) -> Steps[Fitted]:
    """Each raw table goes through the run's preprocessing, which is not fitted again. Rows that
    repeat the prepared rows to be `tested` are left out."""
    learner = fitted.algorithm
    for place, table in enumerate(more):
        if not isinstance(learner, Incremental):
            raise Problem("{method} cannot continue a trained model.", method=Text(learner.title))
        assert isinstance(fitted.model, Predictor)
        rows, match = fitted.chain.new_rows(table, (*fitted.used, fitted.table.y.name))
        if tested is not None:
            rows = rows.take(~_keys(rows, fitted.used).isin(_keys(tested, fitted.used)).to_numpy())
            if not rows.labelled_rows().rows:
                continue
        model = yield from WHOLE.part(place, len(more)).run(learner.resume(fitted.model, rows))
        notice = Text(
            "Training continued on {rows:row|rows} from another file.",
            rows=rows.labelled_rows().rows,
        )
        notices = (*model.notices, *match.notices, notice)
        fitted = fitted.changed(model=model.changed(notices=notices))
    return fitted


def _keys(table: Table, names: Sequence[str]) -> pd.Series[int]:
    return pd.util.hash_pandas_object(pd.DataFrame(table.matrix(names)), index=False)
