"""What every clustering here shares: its scaled space, its facts and its summary views."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.encoding import Encoder
from algorithms.compute.space.metric import (
    Metric,
)
from algorithms.contract.models import Clustering
from algorithms.contract.steps import Step, Steps, aside, finish
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.views import clusters
from algorithms.methods.cluster import silhouette
from algorithms.methods.cluster.plane import Planes
from algorithms.plots.distances import (
    matrix_view,
    working,
)
from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Line, Points

BY_HAND = 15
"""Rows in a table small enough for a replay to print every distance."""


class Partition(Clustering):
    """`incorrect` counts the rows whose cluster does not stand for their class, if any."""

    base_only = True
    encoder: Encoder
    metric: Metric = Metric()
    incorrect: int | None = None

    @model_validator(mode="after")
    def _assignments_in_range(self) -> Self:
        labels = self.assignments
        if labels.ndim != 1 or labels.dtype != np.int64 or not 0 <= self.count <= len(labels):
            raise ValueError("assignments")
        if len(labels) and not -1 <= labels.min() <= labels.max() < self.count:
            raise ValueError("assignments")
        origin, whitening, width = self.metric.origin, self.metric.whitening, (self.encoder.width,)
        if any(part is not None and part.shape[:1] != width for part in (origin, whitening)):
            raise ValueError("metric")
        return self

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        """The clusters of new rows, given as the metric's points."""
        raise NotImplementedError

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        raise NotImplementedError

    def assign(self, table: Table) -> Ints:
        return finish(self.nearest_clusters(finish(self.metric.points(self.encoder, table))))

    def completed(self, table: Table) -> Steps[Self]:
        """Given the clusters of the rows that have weight, add those of the rest, and compare them
        all with the classes."""
        labels, idle = self.assignments, ~(table.weights > 0)
        if idle.any():
            labels = np.empty(table.rows, np.int64)
            labels[~idle] = self.assignments
            points = yield from aside(self.metric.points(self.encoder, table.take(idle)))
            labels[idle] = yield from aside(self.nearest_clusters(points))
        classes = table.classes
        matching = None if classes is None else clusters.match_classes(classes.codes, labels)
        return self.changed(assignments=labels, incorrect=matching.incorrect if matching else None)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignments + 1, minlength=self.count + 1)[1:]

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names

    def facts(self) -> dict[str, Any]:
        return {"sizes": self.sizes, "incorrect": self.incorrect}

    def size_grid(self, table: Table) -> Grid:
        return clusters.sizes(table, self.assignments, clusters.cluster_names(self.count))

    def distance_view(self, table: Table) -> View:
        encoder, metric = self.encoder, self.metric

        def among(rows: Table) -> Steps[Floats]:
            points = yield from metric.points(encoder, rows)
            return (yield from metric.between(encoder, points, points))

        explain = partial(working, metric, encoder)
        return matrix_view(lambda: table, metric.title, encoder.statement(), among, explain)

    def views(self, table: Table) -> tuple[View, ...]:
        labels, names = self.assignments, partial(clusters.cluster_names, self.count)
        profiles = View(
            "profiles",
            Text("Profiles"),
            lambda: clusters.profiles(self.used(table), table, labels, names()),
            explain=clusters.explain_profiles,
        )
        classes = View(
            "classes",
            Text("Classes"),
            lambda: clusters.against_classes(table, labels, names()),
            explain=clusters.explain_rand,
        )
        widths = View(
            "silhouette",
            Text("Silhouette"),
            partial(silhouette.plot, self.encoder, self.metric, table, labels, self.count),
            explain=silhouette.explain,
        )
        shared = (profiles, widths) if table.classes is None else (profiles, classes, widths)
        return (*self.own_views(Planes(self.encoder, table)), *shared)


def one_by_one(explain: Callable[[int], Report], events: Iterable[int]) -> Iterator[Step]:
    for event in events:
        yield Step(None, partial(explain, event))


def stretches(explain: Callable[[int], Report], ends: Ints) -> Iterator[Step]:
    """A step for each of `ends`, which opens into all the events since the step before."""
    for begin, end in pairwise([-1, *ends.tolist()]):
        inside = partial(one_by_one, explain, range(begin + 1, end + 1))
        yield Step(None, partial(explain, end), inside if end - begin > 1 else None)


def fewer_clusters(asked: int, made: int) -> tuple[Text, ...]:
    if made >= asked:
        return ()
    notice = Text(
        "The rows fill only {made:cluster|clusters}, not the {asked} asked for: "
        "too few of them are distinct.",
        made=made,
        asked=asked,
    )
    return (notice,)


def choice_of_k(
    title: Text,
    measure: Text,
    ks: Floats,
    values: Floats,
    best: int,
    current: int,
    caption: Text,
    also: dict[str, Any],
) -> Chart:
    """A score for each k. A click runs again with the nearest k, and `also` these settings."""

    def choose(x: float, y: float) -> Reply:
        return Reply(settings={"k": int(ks[np.abs(ks - x).argmin()]), **also})

    suggested = Text("Suggested: {k}", k=int(ks[best]))
    layers = (
        Guide("x", float(current), Text("now")),
        Line(ks, values, None, markers=True),
        Points(ks[best : best + 1], values[best : best + 1], name=suggested, style="ring"),
    )
    across = Axis(Text("Clusters (k)"), whole=True)
    return Chart(title, across, Axis(measure), layers, caption, on_click=choose)


def sample_caption(scored: int, table: Table) -> Text:
    if scored >= np.count_nonzero(table.weights):
        return Text("Click a point to run with that k.")
    return Text("Click a point to run with that k. Scored on a sample of {rows} rows.", rows=scored)
