"""What every clustering here shares: its scaled space, its facts and its summary views."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.distances import encoded, measuring_encoder, weighted_rows
from algorithms.compute.encoding import Encoder, Scale
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Clustering
from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.views import clusters
from algorithms.methods.cluster import silhouette
from algorithms.methods.cluster.plane import Scene
from algorithms.report.blocks import Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Line, Points


class Space:
    """The rows that have weight, as points."""

    def __init__(self, encoder: Encoder, table: Table, points: Floats) -> None:
        self.encoder, self.table, self.points = encoder, table, points
        self.weights = table.weights
        self.scene = Scene(encoder, table)

    @staticmethod
    def fit(table: Table, scale: Scale) -> Steps[Space]:
        encoder = yield from measuring_encoder(weighted_rows(table), scale)
        return (yield from Space.of(encoder, table))

    @staticmethod
    def of(encoder: Encoder, table: Table, at_most: int | None = None) -> Steps[Space]:
        table = weighted_rows(table)
        if at_most is not None:
            table = table.take(spread_sample(table.rows, at_most))
        points = yield from within(encoded(encoder, table), 0.0, 0.02)
        return Space(encoder, table, points)


class Partition(Clustering):
    encoder: Encoder

    @model_validator(mode="after")
    def _assignments_in_range(self) -> Self:
        labels = self.assignments
        if labels.ndim != 1 or labels.dtype != np.int64 or not 0 <= self.count <= len(labels):
            raise ValueError("assignments")
        if len(labels) and not -1 <= labels.min() <= labels.max() < self.count:
            raise ValueError("assignments")
        return self

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        raise NotImplementedError

    def own_views(self, scene: Scene) -> tuple[View, ...]:
        raise NotImplementedError

    def assign(self, table: Table) -> Ints:
        return finish(self.nearest_clusters(self.encoder.encode(table)))

    def covering(self, table: Table) -> Steps[Self]:
        """Given the clusters of the rows that have weight, add those of the rest."""
        idle = ~(table.weights > 0)
        if not idle.any():
            return self
        labels = np.empty(table.rows, np.int64)
        labels[~idle] = self.assignments
        points = yield from within(encoded(self.encoder, table.take(idle)), 1.0, 1.0)
        labels[idle] = yield from within(self.nearest_clusters(points), 1.0, 1.0)
        return self.changed(assignments=labels)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignments + 1, minlength=self.count + 1)[1:]

    def used(self, table: Table) -> tuple[str, ...]:
        return self.encoder.schema_table.names

    def facts(self) -> dict[str, Any]:
        return {"sizes": self.sizes}

    def size_grid(self, table: Table) -> Grid:
        return clusters.sizes(table, self.assignments, clusters.cluster_names(self.count))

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
            partial(silhouette.plot, self.encoder, table, labels, self.count),
            explain=silhouette.explain,
        )
        shared = (profiles, widths) if table.classes is None else (profiles, classes, widths)
        return (*self.own_views(Scene(self.encoder, table)), *shared)


def one_by_one(explain: Callable[[int], Report], events: Iterable[int]) -> Iterator[Step]:
    for event in events:
        yield Step(None, partial(explain, event))


def stretches(explain: Callable[[int], Report], ends: Ints) -> Iterator[Step]:
    """A step for each of `ends`, which opens into all the events since the step before."""
    for begin, end in pairwise([-1, *ends.tolist()]):
        inside = partial(one_by_one, explain, range(begin + 1, end + 1))
        yield Step(1.0, partial(explain, end), inside if end - begin > 1 else None)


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
