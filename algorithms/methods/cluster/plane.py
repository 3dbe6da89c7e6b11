"""The flat picture of a clustering: rows, centres and ellipses on two chosen axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.compute.distances import weighted_rows
from algorithms.compute.encoding import Encoder
from algorithms.compute.principal_axes import principal_axes, projected
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Steps, finish
from algorithms.contract.views import Pick
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.evaluation.views.clusters import cluster_names
from algorithms.plots.scatter import positions
from algorithms.report.chart import Axis, Chart, Labels, Layer, Line, Points
from algorithms.report.pixels import row_image

_PRINTED = 6
_NUMBERED_UP_TO = 15
_AXES_FROM_ROWS = 5000
_AXES_FROM_WIDE_ROWS = 300


@dataclass(frozen=True, eq=False)
class Direction:
    """One axis. An encoded point stands at point · `vector` + `offset`, or on a nominal axis at
    the largest of its `labels` columns. `rows` is where the table's own rows stand."""

    axis: Axis
    rows: Floats
    vector: Floats
    offset: float
    labels: slice | None = None
    principal: bool = False

    def place(self, points: Floats) -> Floats:
        if self.labels is not None:
            return np.asarray(points[..., self.labels].argmax(axis=-1), dtype=np.float64)
        return points @ self.vector + self.offset


@dataclass(frozen=True, eq=False)
class Plane:
    x: Direction
    y: Direction
    table: Table
    encoder: Encoder

    def place(self, points: Floats) -> tuple[Floats, Floats]:
        return self.x.place(points), self.y.place(points)

    def coordinates(self, points: Floats) -> Floats:
        """Encoded points as a formula prints them beside this picture: on its principal axes, or
        else in the columns' original units."""
        if self.x.principal:
            return np.stack(self.place(points), axis=-1)
        return self.encoder.decode(points)

    def moved(self, point: Floats, x: float, y: float) -> Floats:
        """The encoded point nearest to `point` that stands at x and y."""
        point = point.copy()
        gaps = np.array([x - self.x.place(point), y - self.y.place(point)])
        lengths = np.array([length or 1.0 for length in self.radii(1.0)])
        point += np.linalg.lstsq(self._vectors / lengths[:, None], gaps / lengths)[0]
        for direction, position in ((self.x, x), (self.y, y)):
            if direction.labels is not None:
                shares = point[direction.labels]
                chosen = min(max(round(position), 0), len(shares) - 1)
                shares[:] = (np.arange(len(shares)) == chosen) * shares.sum()
        return point

    def radii(self, distance: float) -> tuple[float, float]:
        """How far a distance in the scaled space reaches along each axis."""
        across, up = distance * np.hypot.reduce(self._vectors, axis=1, initial=0.0)
        return float(across), float(up)

    @property
    def continuous(self) -> bool:
        """Whether circles and ellipses mean anything on both axes."""
        return all(self.radii(1.0))

    def rows(self, labels: Ints, count: int, strength: Floats | None = None) -> Points:
        """Every row, coloured by its cluster."""
        names, image = cluster_names(count), row_image(self.table)
        x, y, ids = self.x.rows, self.y.rows, self.table.ids
        return Points(x, y, ids, labels, names, strength=strength, image=image)

    def numbers(self) -> list[Layer]:
        """The numbers of a few rows, beside their points. Named rows are labelled when drawn."""
        if self.table.rows > _NUMBERED_UP_TO or self.table.row_names is not None:
            return []
        names = [str(number) for number in self.table.ids]
        return [Labels(self.x.rows, self.y.rows + 0.06 * np.ptp(self.y.rows), names)]

    def centres(self, centres: Floats) -> Points:
        return Points(*self.place(centres), groups=np.arange(len(centres)), style="centre")

    def ellipse(
        self, centre: Floats, along: Callable[[Floats], Floats], group: int | None, size: float
    ) -> Line:
        """The shadow of an ellipsoid. `along` gives its 2 × 2 covariance along two vectors,
        and `size` counts standard deviations."""
        lengths = np.array(self.radii(1.0))
        values, turn = np.linalg.eigh(along(self._vectors / lengths[:, None]))
        angles = np.linspace(0, 2 * np.pi, 73)
        ring = (size * turn * np.sqrt(np.maximum(values, 0))) @ [np.cos(angles), np.sin(angles)]
        x, y = self.place(centre)
        return Line(x + lengths[0] * ring[0], y + lengths[1] * ring[1], group)

    def chart(self, title: Label, layers: Sequence[Layer]) -> Chart:
        layers = [*layers, *self.numbers()]
        return Chart(title, self.x.axis, self.y.axis, layers, self.encoder.statement(), width=1.5)

    @property
    def _vectors(self) -> Floats:
        return np.stack([self.x.vector, self.y.vector])


class Planes:
    """The axes on offer for a table: each column, then the two principal axes, or the row number
    where there is only one column. It costs nothing until a plane is asked for."""

    def __init__(self, encoder: Encoder, table: Table) -> None:
        self.encoder, self.table = encoder, table
        self._count = len(encoder.columns)
        self._default = (self._count, self._count + 1) if self._count > 2 else (0, 1)
        self._principal: list[Direction] = []

    def picks(self) -> tuple[Pick, Pick]:
        names: list[Label] = [column.name for column in self.encoder.columns]
        if self._count == 1:
            names.append(Text("Row"))
        else:
            names += [Text("Principal axis {number}", number=number) for number in (1, 2)]
        x, y = self._default
        return Pick("x", Text("X"), names, x), Pick("y", Text("Y"), names, y)

    def plane(self, x: int, y: int) -> Steps[Plane]:
        if max(x, y) >= self._count > 1 and not self._principal:
            self._principal = yield from self._principal_directions()
        return Plane(self._direction(x, 0), self._direction(y, 1), self.table, self.encoder)

    @cached_property
    def usual(self) -> Plane:
        """The plane on the default axes, which replays use."""
        return finish(self.plane(*self._default))

    @cached_property
    def for_arithmetic(self) -> Plane:
        """The plane for a replay that prints coordinates. With few enough to print them all, it
        shows the columns that lead the principal axes, so that formula and picture agree."""
        if self._count <= 2 or self.encoder.width > _PRINTED:
            return self.usual
        owners = np.repeat(
            np.arange(self._count), [s.stop - s.start for s in column_spans(self.encoder)]
        )
        across, up = np.abs([self.usual.x.vector, self.usual.y.vector]).round(9)
        x = int(owners[across.argmax()])
        y = int(owners[np.where(owners == x, -1.0, up).argmax()])
        return finish(self.plane(min(x, y), max(x, y)))

    def _direction(self, place: int, side: int) -> Direction:
        vector = np.zeros(self.encoder.width)
        if place >= self._count > 1:
            return self._principal[place - self._count]
        if place >= self._count:
            numbers = self.table.ids.astype(np.float64)
            return Direction(Axis(Text("Row"), whole=True), numbers, vector, float(numbers.mean()))
        column = self.table[self.encoder.columns[place].name]
        if column.missing:
            filled = np.where(np.isnan(column.values), self.encoder.fill[place], column.values)
            column = column.changed(values=filled)
        span = column_spans(self.encoder)[place]
        rows = positions(column, self.table, side)
        if column.labelled:
            return Direction(Axis.of(column), rows, vector, 0.0, span)
        vector[span] = self.encoder.spread[span]
        return Direction(Axis.of(column), rows, vector, float(self.encoder.shift[span.start]))

    def _principal_directions(self) -> Steps[list[Direction]]:
        counted = weighted_rows(self.table)
        numbers = sum(not column.labelled for column in self.encoder.columns)
        at_most = _AXES_FROM_ROWS if numbers <= 300 else _AXES_FROM_WIDE_ROWS
        sample = counted.take(spread_sample(counted.rows, at_most))
        axes = yield from principal_axes(self.encoder, sample, 2)
        vectors, shares = np.zeros((2, self.encoder.width)), np.zeros(2)
        found = min(len(axes.vectors), 2)
        vectors[:found], shares[:found] = axes.vectors[:2], axes.variances[:2] / (axes.total or 1)
        rows = yield from projected(self.encoder, self.table, axes.mean, vectors)
        directions = []
        for place, vector in enumerate(vectors):
            title = Text(
                "PC{number} ({share:.0%}), led by {column}",
                number=place + 1,
                share=shares[place],
                column=self.encoder.names[int(np.abs(vector).argmax())],
            )
            offset = -float(axes.mean @ vector)
            directions.append(
                Direction(Axis(title), rows[:, place].copy(), vector, offset, None, True)
            )
        return directions


def column_spans(encoder: Encoder) -> list[slice]:
    """Where each of the encoder's columns lies in an encoded row."""
    ends = np.cumsum([len(c.labels) if c.labelled else 1 for c in encoder.columns]).tolist()
    return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def segments(from_x: Floats, from_y: Floats, to_x: Floats, to_y: Floats) -> tuple[Floats, Floats]:
    """Separate strokes as the x and y of one `Line`."""
    from_x, from_y, to_x, to_y, gap = np.broadcast_arrays(from_x, from_y, to_x, to_y, np.nan)
    return np.stack([from_x, to_x, gap], -1).ravel(), np.stack([from_y, to_y, gap], -1).ravel()
