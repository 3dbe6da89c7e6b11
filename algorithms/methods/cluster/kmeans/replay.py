"""The replay of k-means: assign, then move. Each step is worked from the centres of its round."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.arithmetic import centre_distance, coordinates
from algorithms.methods.cluster.kmeans.lloyd import Descent, best_of
from algorithms.methods.cluster.kmeans.views import trails
from algorithms.methods.cluster.plane import Plane, segments
from algorithms.methods.cluster.space import Space
from algorithms.plots.distances import (
    row_heading,
)
from algorithms.report.blocks import Beside, Grid, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Sub, Sup, joined

_SPOKES_UP_TO = 500
_ROWS_INSIDE = 200
_TABLE_UP_TO = 30
_TABLE_FOR_GIVEN_START = 1000
_STARTS = {
    "k-means++": N_("The centres start on {k:row|rows} that k-means++ picks to be far apart."),
    "random": N_("The centres start on {k:row|rows} picked at random."),
    "first": N_("The centres start on the first {k:row|rows}, skipping duplicates."),
    "rows": N_("The centres start on the {k:row|rows} that you chose."),
    "placed": N_("The run starts from the {k:centre|centres} that you placed."),
}


def steps(space: Space, descent: Descent, start: str, modes: bool) -> Iterator[Step]:
    """With `modes`, a nominal column's centre is its commonest label."""
    listed = _TABLE_FOR_GIVEN_START if start in ("rows", "placed") else _TABLE_UP_TO
    replay = _Replay(space, descent, modes, len(space.points) <= listed)
    yield Step(None, partial(replay.start, start))
    for done in range(len(descent.trail)):
        yield Step(None, partial(replay.assign, done), partial(replay.row_by_row, done))
        if done + 1 < len(descent.trail):
            yield Step(None, partial(replay.move, done), partial(replay.centre_by_centre, done))


def restarts(space: Space, descents: list[Descent]) -> Report:
    errors, best = np.array([descent.sse for descent in descents]), best_of(descents)
    numbers = np.arange(1.0, len(errors) + 1)
    bars = Bars(numbers, errors, groups=np.where(numbers == best + 1, 0, -1))
    starts = Chart(
        Text("The error of each start"), Axis(Text("Start"), whole=True), Axis("SSE"), [bars]
    )
    labels, replay = descents[best].labels.astype(np.int64), _Replay(space, descents[best])
    return (
        Text(
            "That was start number {best} of {count}; it is kept because it ends with the least "
            "squared error.",
            count=len(errors),
            best=best + 1,
        ),
        Formula("SSE = min(", *joined(", ", errors.tolist(), 5), ") = ", errors[best]),
        Beside([replay.picture(Text("The result"), labels, descents[best].trail), starts]),
    )


@dataclass(frozen=True, eq=False)
class _Replay:
    """`done` counts the rounds before the one on show. Centres print in the picture's units."""

    space: Space
    descent: Descent
    modes: bool = False
    tabulated: bool = False

    @property
    def plane(self) -> Plane:
        return self.space.planes.for_arithmetic

    def start(self, start: str) -> Report:
        trail = self.descent.trail[:1]
        listed: list[Part] = [
            (Sub("c", str(number)), " = ", coordinates(centre))
            for number, centre in enumerate(self._printed(trail[0][:6]), 1)
        ]
        return (
            Text(_STARTS[start], k=len(trail[0])),
            Formula(*joined(",  ", listed), *([",  …"] if len(trail[0]) > 6 else [])),
            self.picture(Text("The start"), np.full(len(self.space.points), -1), trail),
        )

    def assign(self, done: int) -> Report:
        space, centres, plane = self.space, self.descent.trail[done], self.plane
        labels, squares = self._nearest(done)
        errors = np.bincount(labels, squares * space.weights, len(centres))
        changed = None
        if not done:
            sentence = Text("Each row joins its nearest centre.")
        elif len(changed := np.flatnonzero(labels != self._members(done - 1))):
            sentence = Text(
                "Each row joins its nearest centre, which changes the cluster of {count:row|rows}.",
                count=len(changed),
            )
        else:
            sentence = Text("No row changes cluster, so k-means has finished.")
        spokes: list[Layer] = []
        if len(labels) <= _SPOKES_UP_TO:
            x, y = plane.place(space.packing.encoded(centres))
            spokes = [
                Line(*segments(plane.x.rows, plane.y.rows, x[labels], y[labels]), -1, thin=True)
            ]
        title = Text("Round {number}: assign", number=done + 1)
        total = joined(" + ", errors.tolist())
        return (
            sentence,
            Formula("SSE = Σ", Sup("‖x − c‖", "2"), " = ", *total, " = ", errors.sum()),
            self.picture(title, labels, self.descent.trail[: done + 1], *spokes, ring=changed),
            *([self._distances(centres, np.arange(len(labels)))] if self.tabulated else []),
        )

    def move(self, done: int) -> Report:
        labels, trail = self._members(done), self.descent.trail[: done + 2]
        moves = np.nan_to_num(self.space.packed.lengths(trail[-1] - trail[-2]), nan=-1.0)
        sentence = Text(
            "Each centre moves to the mean of its rows; centre {number} moves farthest.",
            number=moves.argmax() + 1,
        )
        if self.modes:
            sentence = Text(
                "Each centre moves to the mean of its rows, and takes their commonest label in a "
                "nominal column. A centre with no rows is dropped."
            )
        if emptied := [cluster + 1 for when, cluster, _ in self.descent.reseeded if when == done]:
            sentence = Text(
                "Each centre moves to the mean of its rows, and those left with none ({numbers}) "
                "take the rows that lie farthest from a centre.",
                numbers=emptied,
            )
        few = self.tabulated and len(moves) <= 4
        shown = np.unique(labels).tolist() if few else [int(moves.argmax())]
        return (
            sentence,
            Formula(*joined(",  ", [self._mean(labels, c, trail[-1]).parts for c in shown])),
            self.picture(Text("Round {number}: move", number=done + 1), labels, trail),
        )

    def row_by_row(self, done: int) -> Iterator[Step]:
        labels = self._nearest(done)[0]
        before = self._members(done - 1) if done else np.full_like(labels, -1)
        for row in spread_sample(len(labels), _ROWS_INSIDE).tolist():
            yield Step(None, partial(self._one_row, done, before, labels, row))

    def centre_by_centre(self, done: int) -> Iterator[Step]:
        labels = self._members(done)
        for cluster in np.unique(labels).tolist():
            yield Step(None, partial(self._one_centre, done, labels, cluster))

    def picture(
        self,
        title: Text,
        labels: Ints,
        trail: list[Floats],
        *under: Layer,
        ring: Ints | None = None,
    ) -> Chart:
        plane, path = self.plane, self.space.packing.encoded(np.array(trail))
        layers = [*under, plane.rows(labels, len(trail[-1]))]
        if ring is not None and 0 < len(ring) <= _SPOKES_UP_TO:
            layers.append(Points(plane.x.rows[ring], plane.y.rows[ring], style="ring"))
        return plane.chart(title, [*layers, *trails(plane, path), plane.centres(path[-1])])

    def _nearest(self, done: int) -> tuple[Ints, Floats]:
        centres = self.descent.trail[done]
        standing = np.flatnonzero(~np.isnan(centres[:, 0]))
        labels, squares = finish(self.space.packed.nearest(centres[standing]))
        return standing[labels], squares

    def _members(self, done: int) -> Ints:
        """Each row's cluster at the end of a round, after any rescue."""
        labels = self._nearest(done)[0]
        for when, cluster, row in self.descent.reseeded:
            if when == done:
                labels[row] = cluster
        return labels

    def _printed(self, centres: Floats) -> Floats:
        return self.plane.coordinates(self.space.packing.encoded(centres))

    def _mean(self, labels: Ints, cluster: int, centres: Floats) -> Formula:
        name, centre = Sub("c", str(cluster + 1)), self._printed(centres[cluster])
        total = float(self.space.weights[labels == cluster].sum())
        if not total or (self.modes and self.space.packed.nominal_columns):
            return Formula(name, " = ", coordinates(centre))
        return Formula(
            name, " = ", Fraction(coordinates(centre * total), total), " = ", coordinates(centre)
        )

    def _distances(self, centres: Floats, rows: Ints) -> Grid:
        """The squared distance from each of these rows to each centre, the least in bold."""
        space = self.space
        squares = finish(space.packed.take(rows).squares(centres))
        squares[:, np.isnan(centres[:, 0])] = np.nan

        def explain(line: int, cluster: int) -> Reply:
            row = int(rows[line])
            formula = centre_distance(space, row, centres[cluster])
            return Reply((formula, space.encoder.statement()), space.table.ids[row : row + 1])

        return Grid(
            Text("Squared distances to the centres"),
            [Text("Centre {number}", number=number + 1) for number in range(len(centres))],
            squares,
            [row_heading(space.table, row) for row in rows],
            strong=np.arange(len(centres)) == np.nanargmin(squares, axis=1)[:, None],
            on_cell=explain,
        )

    def _one_row(self, done: int, before: Ints, after: Ints, row: int) -> Report:
        space, trail, plane = self.space, self.descent.trail[: done + 1], self.plane
        centres, cluster = trail[-1], int(after[row])
        ends = plane.place(space.packing.encoded(centres))
        x, y = segments(plane.x.rows[row], plane.y.rows[row], *ends)
        labels = np.where(np.arange(len(after)) <= row, after, before)
        title = Text("Round {number}: assign", number=done + 1)
        if len(after) > _ROWS_INSIDE:
            title = Text("Round {number}: assign, for a sample of the rows", number=done + 1)
        own = slice(3 * cluster, 3 * cluster + 2)
        strokes = Line(x, y, -1, dashed=True), Line(x[own], y[own], cluster)
        return (
            Text(
                "Row {row} is nearest to centre {number}.", row=space.name(row), number=cluster + 1
            ),
            centre_distance(space, row, centres[cluster]),
            self.picture(title, labels, trail, *strokes, ring=np.array([row])),
            self._distances(centres, np.array([row])),
        )

    def _one_centre(self, done: int, labels: Ints, cluster: int) -> Report:
        *earlier, after = self.descent.trail[: done + 2]
        so_far = np.concatenate([after[: cluster + 1], earlier[-1][cluster + 1 :]])
        title = Text("Round {number}: move", number=done + 1)
        return (
            Text(
                "Centre {number} moves to the mean of its {count:row|rows}.",
                number=cluster + 1,
                count=np.count_nonzero(labels == cluster),
            ),
            self._mean(labels, cluster, after),
            self.picture(title, np.where(labels == cluster, labels, -1), [*earlier, so_far]),
        )
