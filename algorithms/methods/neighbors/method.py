"""k nearest neighbours (Aha, Kibler and Albert 1991), with WEKA's distance and its rule for ties.

Departure: by default numbers are scaled by the training rows' ranges alone. WEKA lets each test row
widen them, so that its prediction for a row depends on the rows before it.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import Literal

import numpy as np

from algorithms.compute.distances import (
    check_measurable,
)
from algorithms.compute.encoding import Encoder, Scale, scale_setting
from algorithms.compute.space.metric import (
    WEKA_DISTANCES,
    Distance,
    Metric,
    distance_setting,
    power_setting,
)
from algorithms.contract import weka
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Floats, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.neighbors import replay
from algorithms.methods.neighbors.instances import keeping_gaps, scaled_rows
from algorithms.methods.neighbors.model import Neighbours

MAX_ROWS = 250_000


class NearestNeighbours(Learner):
    kind = "knn"
    title = N_("k nearest neighbours")
    about = N_(
        "Keeps every training row, and lets the k rows most like a new one vote on its class or "
        "average its number."
    )
    suits = N_(
        "Irregular class borders, where similar rows have similar answers and inputs are few."
    )
    source = "Aha, Kibler and Albert (1991), Instance-based learning algorithms"
    order = 21
    textbook = (("scale", "none"),)
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.lazy.IBk",
            weka.Value("K", "k"),
            weka.Fixed("W", "0"),
            weka.Flag("I", weighting="distance"),
            weka.Part("A", weka.Scheme("weka.core.neighboursearch.LinearNNSearch", WEKA_DISTANCES)),
            k=1,
            ranges="weka",
        ),
    )

    k: int = setting(
        3,
        N_("Neighbours (k)"),
        help=N_("Few neighbours follow every quirk of the data; many smooth it over."),
        ge=1,
        le=MAX_ROWS,
    )
    weighting: Literal["equal", "distance"] = setting(
        "equal",
        N_("Votes"),
        choices={"equal": N_("All equal"), "distance": N_("Nearer rows count more")},
    )
    distance: Distance = distance_setting()
    scale: Scale = scale_setting("range")
    p: float = power_setting()
    ranges: Literal["training", "weka"] = setting(
        "training",
        N_("Ranges from"),
        help=N_("In WEKA a row's prediction in a test depends on the rows tested before it."),
        choices={"training": N_("The training rows"), "weka": N_("Test rows too, as in WEKA")},
        advanced=True,
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.rows > MAX_ROWS:
            reason = Text(
                "Nearest neighbours compares every pair of rows, so it takes at most {limit} "
                "rows. Sample the rows first.",
                limit=MAX_ROWS,
            )
            return (Objection(reason),)
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Neighbours]:
        table = learnable_rows(table)
        fitted = yield from Encoder.fitting(table, self.scale, indicator=0.5**0.5)
        schema = table.with_columns([*table.inputs, table.y]).schema()
        lows, ranges = _scaling(fitted, table)
        whole_rows = self.distance in ("cosine", "mahalanobis")
        if whole_rows or (self.scale == "none" and fitted.width):
            check_measurable(fitted, table)
        metric = yield from aside(Metric.fitting(self.distance, self.p, fitted, table))
        scaler = fitted if whole_rows else keeping_gaps(schema, self.scale, lows, ranges)
        widens = self.ranges == "weka" and self.scale == "range" and not whole_rows
        model = Neighbours(
            schema_table=schema,
            k=min(self.k, table.rows),
            by_distance=self.weighting == "distance",
            lows=lows,
            ranges=ranges,
            columns=(yield from aside(scaled_rows(scaler, metric, table))).T.copy(),
            targets=table.y.values,
            row_weights=table.weights,
            scale=self.scale,
            metric=metric,
            encoder=fitted if whole_rows else None,
            training=table.with_columns(table.inputs) if widens else None,
            notices=(*scaler.notices, *self._notices(table.rows, widens)),
        )
        yield from replay.steps(model, table)
        return model

    def _notices(self, rows: int, widens: bool) -> Iterator[Text]:
        if self.k > rows:
            yield Text("k is more than the {rows} training rows, so all vote.", rows=rows)
        if widens:
            yield Remark(
                "As in WEKA, each test row widens the ranges that scale the rows tested after it. "
                "Predictions for new rows use the training ranges alone."
            )


def _scaling(encoder: Encoder, table: Table) -> tuple[Floats, Floats]:
    """The shift and spread of each input. Codes stay as they are, and a constant has no spread."""
    starts = accumulate((len(c.labels) if c.labelled else 1 for c in encoder.columns), initial=0)
    places = dict(zip(encoder.schema_table.names, starts, strict=False))
    pairs = np.zeros((2, len(table.inputs)))
    for place, column in enumerate(table.inputs):
        if column.labelled:
            pairs[1, place] = 1.0
        elif column.name in places:
            pairs[:, place] = (
                encoder.shift[places[column.name]],
                encoder.spread[places[column.name]],
            )
        elif np.isinf(column.span[0]):
            raise Problem("{name} holds values too large to compute with.", name=column.name)
    return pairs[0], pairs[1]
