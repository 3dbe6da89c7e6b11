"""The trained map. A new row joins the nearest unit that is a cluster."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.space.packing import Packing
from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes
from algorithms.methods.cluster.som.views import MapViews


class Map(Partition):
    """`units` holds encoded centres, of shape (height, width, columns). Cluster c is the unit
    `filled[c]`. `quantisation_error` is the rows' mean distance to their units, in scaled units."""

    kind = "som-map"
    units: Floats
    filled: Ints
    quantisation_error: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.units.shape[2:] != (self.encoder.width,) or self.filled.shape != (self.count,):
            raise ValueError("shapes")
        if not (
            self.count and 0 <= self.filled.min() <= self.filled.max() < self.units[..., 0].size
        ):
            raise ValueError("units")
        return self

    @property
    def centres(self) -> Floats:
        """Those of the clusters, of shape (clusters, encoded columns)."""
        return np.array(self.units.reshape(-1, self.encoder.width)[self.filled], np.float64)

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        packing = Packing(self.encoder, self.metric.coded)
        return (yield from packing.of(points).nearest(packing.centres(self.centres)))[0]

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        return MapViews(self, planes, self.units, self.filled, self.quantisation_error).views()

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "grid": self.units.shape[:2],
            "places": np.column_stack(np.divmod(self.filled, self.units.shape[1])) + 1,
            "centers": self.encoder.decode(self.centres),
            "center_columns": self.encoder.names,
            "quantisation_error": self.quantisation_error,
        }

    def headline(self) -> Text:
        height, width = self.units.shape[:2]
        return Text(
            "{width} × {height} units, error {error}",
            width=width,
            height=height,
            error=self.quantisation_error,
        )
