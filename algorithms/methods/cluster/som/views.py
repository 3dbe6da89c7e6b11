"""The pictures of a self-organising map: its grid over the rows, and the grid laid flat."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Label, Text
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Plane, Planes, segments
from algorithms.methods.cluster.som.lattice import Lattice
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Layer, Line, Points
from algorithms.report.formula import Formula, Fraction

_COLUMNS_OFFERED = 200


def grid_layers(plane: Plane, lattice: Lattice, units: Floats) -> list[Layer]:
    """The units, of shape (units, encoded columns), and the links between them."""
    (x, y), (one, other) = plane.place(units), lattice.links
    links = Line(*segments(x[one], y[one], x[other], y[other]), None)
    return [links, Points(x, y, groups=-1, name=Text("Units"), style="centre")]


def flat_grid(title: Label, lattice: Lattice, values: Floats | Ints) -> Grid:
    """A value for each unit, in its place and shaded from the least to the greatest."""
    cells = values.reshape(lattice)
    across, down = ([str(n) for n in range(1, count + 1)] for count in lattice[::-1])
    return Grid(
        title, across, cells, down, shade=0.8 * (cells - cells.min()) / (np.ptp(cells) or 1)
    )


def error_formula(error: float, weight: float) -> Formula:
    mean = Fraction("Σ ‖x − m‖", "n"), " = ", Fraction(error * weight, weight)
    return Formula(Text("quantisation error"), " = ", *mean, " = ", error)


class MapViews:
    def __init__(
        self, model: Partition, planes: Planes, units: Floats, filled: Ints, error: float
    ) -> None:
        self.model, self.planes, self.filled, self.error = model, planes, filled, error
        self.lattice, self.units = Lattice(*units.shape[:2]), units.reshape(-1, units.shape[2])

    def views(self) -> tuple[View, ...]:
        shown: list[Label] = [Text("Distance to neighbours"), Text("Cluster number")]
        shown += self.model.encoder.names[:_COLUMNS_OFFERED]
        pick = Pick("shown", Text("Show"), shown)
        return (
            View(
                "clusters",
                Text("Clusters"),
                self._clusters,
                self.planes.picks(),
                explain=self._explain,
            ),
            View("map", Text("Map"), partial(self._map, shown), (pick,), explain=_explain_map),
        )

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        plane = yield from self.planes.plane(x, y)
        layers = [
            plane.rows(self.model.assignments, 0),
            *grid_layers(plane, self.lattice, self.units),
        ]
        return (Beside([plane.chart(Text("The grid over the rows"), layers), self._sizes()]),)

    def _map(self, titles: list[Label], shown: int) -> Report:
        if shown == 1:
            numbers = np.full(self.lattice.size, np.nan)
            numbers[self.filled] = np.arange(1, len(self.filled) + 1)
            grid = replace(
                self._sizes(), title=titles[1], cells=numbers.reshape(self.lattice), shade=None
            )
        else:
            values = self.model.encoder.decode(self.units)[:, shown - 2] if shown else self._gaps()
            grid = replace(flat_grid(titles[shown], self.lattice, values), on_cell=self._select)
        return (Beside([grid, self._sizes()]),)

    def _sizes(self) -> Grid:
        sizes = np.zeros(self.lattice.size, np.int64)
        sizes[self.filled] = self.model.sizes
        grid = flat_grid(Text("Rows in each unit"), self.lattice, sizes)
        return replace(grid, on_cell=self._select, caption=Text("Click a unit to select its rows."))

    def _gaps(self) -> Floats:
        """The U-matrix: each unit's mean distance to those beside it."""
        (one, other), size = self.lattice.links, self.lattice.size
        lengths = np.tile(np.linalg.norm(self.units[one] - self.units[other], axis=1), 2)
        ends = np.append(one, other)
        return np.bincount(ends, lengths, size) / np.maximum(np.bincount(ends, minlength=size), 1)

    def _select(self, line: int, column: int) -> Reply:
        inside = self.filled[self.model.assignments] == line * self.lattice.width + column
        return Reply(rows=self.planes.table.ids[inside])

    def _explain(self) -> Report:
        return (
            Text(
                "Each row x belongs to its nearest unit m. Linked units are neighbours on the "
                "grid, so long links cross the gaps between groups of rows."
            ),
            error_formula(self.error, float(self.planes.table.weights.sum())),
        )


def _explain_map() -> Report:
    return (
        Text(
            "The grid is laid flat. A ridge of large distances to neighbours, known as the "
            "U-matrix, parts two groups. Show a column to see where its values are high."
        ),
    )
