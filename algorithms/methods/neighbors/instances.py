"""The stored training rows, and the search among them for the neighbours of new ones."""

from __future__ import annotations

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.distances import (
    encoded,
)
from algorithms.compute.encoding import Encoder, Scale
from algorithms.compute.space import kdtree, search
from algorithms.compute.space.metric import (
    Metric,
    effort,
)
from algorithms.compute.space.norms import Norm
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps, aside, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.methods.neighbors import kernels

_TREE_FROM_QUERIES = 200
_TREE_FROM_ROWS = 2000
_LISTED_CELLS = 2_000_000


class Instances(Predictor):
    """`columns` holds the scaled training rows, of shape (inputs, rows). An input is scaled as
    (value − `lows`) / `ranges`, and its range is 0 if it never varied.

    The cosine and Mahalanobis distances need whole rows of numbers: for them `encoder` fills the
    gaps and spells out the labels, and `columns` holds the metric's points.
    """

    base_only = True
    schema_table: Table
    k: int
    by_distance: bool
    lows: Floats
    ranges: Floats
    columns: Floats
    targets: Floats
    row_weights: Floats
    scale: Scale = "range"
    metric: Metric = Metric()
    encoder: Encoder | None = None
    smoothed: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        inputs, target = len(self.schema_table.inputs), self.schema_table.y
        cells = inputs if self.encoder is None else self.metric.columns(self.encoder)
        if (
            not self.lows.shape == self.ranges.shape == (inputs,)
            or not self.columns.shape == (cells, *self.targets.shape)
            or not self.targets.shape == self.row_weights.shape == (self.targets.size,)
            or not 1 <= self.k <= len(self.targets)
            or (target.labelled and not np.isin(self.targets, range(len(target.labels))).all())
            or self.metric.by_columns != (self.encoder is None)
        ):
            raise ValueError("shapes")
        return self

    @cached_property
    def scaler(self) -> Encoder:
        return self.encoder or keeping_gaps(self.schema_table, self.scale, self.lows, self.ranges)

    def scaled(self, table: Table) -> Floats:
        """Of shape (rows, inputs)."""
        return finish(scaled_rows(self.scaler, self.metric, table))

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        x = yield from aside(scaled_rows(self.scaler, self.metric, table))
        result = np.empty((len(x), max(self._ballot.classes, 1)))
        left = np.arange(len(x))
        if self._suits_a_tree(len(x)):
            left = yield from self._search_tree(x, result)

        def scan(part: slice) -> None:
            result[left[part]] = kernels.scan_and_vote(
                self.stored, self._ballot, x[left[part]], self.k
            )

        cost = self.columns.size * effort(Norm(self.metric.power)) + 8 * len(self.targets)
        parts = pool.chunks(len(left), min(max(100_000_000 // cost, kernels.TILE), 4096))
        scanning = pool.stepping(scan, parts)
        yield from scanning if len(left) == len(x) else aside(scanning)
        return result

    def nearest(self, row: Table, without: int | None = None) -> tuple[Ints, Floats]:
        """Where the rows that vote on `row` stand, nearest first, and their distances."""
        reduced = kernels.reduced_distances(self.stored, self.scaled(row))[0]
        order = np.argsort(reduced, kind="stable")
        order = order[order != without]
        order = order[reduced[order] <= reduced[order[: self.k]].max(initial=0.0)]
        return order, self.metric.distances(np.minimum(reduced[order], 1e300))

    def votes(self, places: Ints, distances: Floats) -> Floats:
        weights = self.row_weights[places]
        return weights / (distances + kernels.SOFTENING) if self.by_distance else weights

    @cached_property
    def stored(self) -> kernels.Stored:
        columns = np.require(self.columns, np.float64, ["C", "W"])
        nominal = np.array([column.labelled for column in self.schema_table.inputs], np.bool_)
        if self.encoder is not None:
            nominal = np.zeros(len(columns), np.bool_)
        bounds = np.tile([0.0, 1.0], (len(columns), 1))
        if self.scale != "range":
            ends = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
            bounds = np.nan_to_num(np.column_stack(ends))
        return kernels.Stored(columns, nominal, bounds, self.metric.power)

    @cached_property
    def _ballot(self) -> kernels.Ballot:
        known = np.array(self.targets, np.float64), np.array(self.row_weights, np.float64)
        classes, power = len(self.schema_table.y.labels), self.metric.power
        start = 1 / len(self.targets) if classes and self.smoothed else 0.0
        root = 1.0 if power == np.inf or self.metric.distance == "cosine" else 1 / power
        factor = float(self.metric.distances(np.ones(1))[0])
        return kernels.Ballot(*known, classes, start, root * self.by_distance, factor)

    def _suits_a_tree(self, queries: int) -> bool:
        columns, nominal = self.stored[:2]
        large = queries >= _TREE_FROM_QUERIES and len(self.targets) >= max(
            _TREE_FROM_ROWS, 50 * self.k
        )
        # Among labels alone nearly every query has ties, which only the scan can settle.
        return large and not nominal.all() and not np.isnan(columns.sum(axis=1)[~nominal]).any()

    def _search_tree(self, x: Floats, result: Floats) -> Steps[Ints]:
        """Fill in `result` for most rows. Gives the rest: those with a missing number, and those
        whose next neighbour is as near as the k-th but for rounding."""
        columns, nominal = self.stored[:2]
        order, numbers = np.argsort(nominal, kind="stable"), np.count_nonzero(~nominal)
        points, queries = np.ascontiguousarray(columns[order].T), x.take(order, axis=1)
        # A missing label differs from every label, and from another missing one.
        np.nan_to_num(points[:, numbers:], copy=False, nan=-1.0)
        np.nan_to_num(queries[:, numbers:], copy=False, nan=-2.0)
        norm = Norm(self.metric.power, int(nominal.sum()))
        tree = yield from aside(kdtree.build(points, norm))

        settled = np.logical_not(np.isnan(queries).sum(axis=1))
        whole = np.flatnonzero(settled)
        parts = pool.chunks(len(whole), _LISTED_CELLS // (self.k + 10) + 1)
        for part, stage in zip(parts, WHOLE.split(len(parts)), strict=True):
            rows = whole[part]
            found, reduced = yield from stage.run(
                search.nearest_rows(tree, queries[rows], self.k + 1)
            )
            settled[rows] = reduced[:, 1:].max(axis=1) < reduced[:, 0] * (1 - 1e-12)
            by_row = np.argsort(found[:, 1:], axis=1) + 1  # votes add up in the order of a scan
            voters = np.take_along_axis(found, by_row, 1), np.take_along_axis(reduced, by_row, 1)
            result[rows] = kernels.vote(self._ballot, *voters)
        return np.flatnonzero(~settled)


def keeping_gaps(schema: Table, scale: Scale, lows: Floats, ranges: Floats) -> Encoder:
    """An encoder that leaves a missing cell missing, and a label as its code. A column that never
    varied is 0 wherever it is known."""
    numeric = (column.changed(kind="numeric", labels=()) for column in schema.inputs)
    return Encoder(
        schema_table=schema.with_columns(numeric),
        scale=scale,
        fill=np.full(len(lows), np.nan),
        shift=lows,
        spread=np.where(ranges > 0, ranges, np.inf),
    )


def scaled_rows(encoder: Encoder, metric: Metric, table: Table) -> Steps[Floats]:
    """Of shape (rows, inputs), and small enough to square."""
    if not encoder.width:
        return np.empty((table.rows, 0))
    points = yield from (
        encoded(encoder, table) if metric.by_columns else metric.points(encoder, table)
    )
    return np.clip(points, -1e100, 1e100, out=points)
