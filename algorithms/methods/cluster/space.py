"""The rows that a clusterer works on: scaled, and with a distance between them."""

from __future__ import annotations

from functools import cached_property

from algorithms.compute.distances import (
    measuring_encoder,
    weighted_rows,
)
from algorithms.compute.encoding import Encoder, Scale
from algorithms.compute.random_numbers import spread_sample
from algorithms.compute.space.metric import (
    Distance,
    Metric,
)
from algorithms.compute.space.packing import Packed, Packing
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.methods.cluster.plane import Planes
from algorithms.plots.distances import (
    row_name,
    working,
)
from algorithms.report.blocks import Report


class Space:
    """The rows that have weight. `points` has one in each row, as `metric` measures it."""

    def __init__(self, encoder: Encoder, metric: Metric, table: Table, points: Floats) -> None:
        self.encoder, self.metric, self.table, self.points = encoder, metric, table, points
        self.weights, self.norm = table.weights, metric.norm(encoder)
        self.planes = Planes(encoder, table)

    @staticmethod
    def fit(
        table: Table, scale: Scale, distance: Distance = "euclidean", p: float = 2.0
    ) -> Steps[Space]:
        table = weighted_rows(table)
        encoder = yield from measuring_encoder(table, scale)
        metric = yield from aside(Metric.fitting(distance, p, encoder, table))
        return (yield from Space.of(encoder, metric, table))

    @staticmethod
    def of(
        encoder: Encoder, metric: Metric, table: Table, at_most: int | None = None
    ) -> Steps[Space]:
        """With `at_most`, a repeatable sample of the rows."""
        table = weighted_rows(table)
        if at_most is not None:
            table = table.take(spread_sample(table.rows, at_most))
        return Space(encoder, metric, table, (yield from metric.points(encoder, table)))

    @cached_property
    def packing(self) -> Packing:
        return Packing(self.encoder, self.metric.coded)

    @property
    def packed(self) -> Packed:
        """The points, for a method that takes their means. The distance must be Euclidean."""
        return self.packing.of(self.points)

    def distances(self, rows: Ints | slice, others: Ints | slice = slice(None)) -> Steps[Floats]:
        """Between the rows at these places, of shape (rows, others)."""
        return self.metric.between(self.encoder, self.points[rows], self.points[others])

    def row(self, place: int) -> Table:
        return self.table.take(slice(place, place + 1))

    def name(self, place: int) -> str:
        return row_name(self.table, place)

    def working(self, one: int, other: int) -> Report:
        """The arithmetic of the distance between the rows at two places."""
        return working(self.metric, self.encoder, self.row(one), self.row(other))
