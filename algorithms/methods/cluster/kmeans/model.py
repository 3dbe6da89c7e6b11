"""The centres that k-means ends on. A new row joins the nearest."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.space.packing import Packing
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.kmeans.views import KMeansViews
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes


class Centres(Partition):
    """`trail` holds the encoded centres, of shape (rounds, clusters, columns), or only the first
    and last rounds if large. `placed` says that the user chose the start."""

    kind = "k-means-centres"
    trail: Floats
    placed: bool
    sse: float
    iterations: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.trail.shape[1:] != (self.count, self.encoder.width) or not self.trail.size:
            raise ValueError("trail")
        return self

    @property
    def centres(self) -> Floats:
        return np.array(self.trail[-1], dtype=np.float64)

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        packing = Packing(self.encoder, self.metric.coded)
        return (yield from packing.of(points).nearest(packing.centres(self.centres)))[0]

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        return KMeansViews(self, planes, self.trail, self.placed, self.sse, self.iterations).views()

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "centers": self.encoder.decode(self.centres),
            "center_columns": self.encoder.names,
            "sse": self.sse,
            "iterations": self.iterations,
        }

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}, SSE {sse}", count=self.count, sse=self.sse)
