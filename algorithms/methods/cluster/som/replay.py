"""The replay of a self-organising map: the grid unfolding, round by round."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.arithmetic import centre_distance, coordinates
from algorithms.methods.cluster.partition import one_by_one
from algorithms.methods.cluster.som.lattice import Lattice, closeness
from algorithms.methods.cluster.som.views import error_formula, flat_grid, grid_layers
from algorithms.methods.cluster.space import Space
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Chart, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Sub, Sup

_ROWS_INSIDE = 30


def start(space: Space, lattice: Lattice, units: Floats, init: str) -> Report:
    sentence = Text("The units start as a small grid in the plane of the first two principal axes.")
    if init == "random":
        sentence = Text("The units start on rows picked at random, so the grid is tangled.")
    first = space.planes.for_arithmetic.coordinates(space.packing.encoded(units[0]))
    picture = _picture(space, lattice, Text("The start"), units, np.full(len(space.points), -1))
    return sentence, Formula(Sub("m", "1"), " = ", coordinates(first)), picture


def end(space: Space, lattice: Lattice, units: Floats, winners: Ints, error: float) -> Report:
    filled, labels = np.unique(winners, return_inverse=True)
    sizes = flat_grid(
        Text("Rows in each unit"), lattice, np.bincount(winners, minlength=lattice.size)
    )
    return (
        Text(
            "Each row joins its nearest unit, which gives {count:cluster|clusters}.",
            count=len(filled),
        ),
        error_formula(error, float(space.weights.sum())),
        Beside([_picture(space, lattice, Text("The result"), units, labels), sizes]),
    )


@dataclass(frozen=True, eq=False)
class Round:
    """`before` and `after` hold the units as packed centres, and `winners` each row's nearest
    unit before."""

    space: Space
    lattice: Lattice
    number: int
    radius: float
    before: Floats
    after: Floats
    winners: Ints

    def explain(self) -> Report:
        space, places = self.space, self.lattice.places
        winners = self.winners.astype(np.int64)
        unit = int(space.packed.lengths(self.after - self.before).argmax())
        pulls = closeness(np.linalg.norm(places - places[unit], axis=1), self.radius)
        mass = float(pulls[winners] @ space.weights)
        mean = space.planes.for_arithmetic.coordinates(space.packing.encoded(self.after[unit]))
        line, column = divmod(unit, self.lattice.width)
        bell = "exp(−", Fraction(1, ("2 × ", Sup(self.radius, "2"))), ")"
        shares = flat_grid(Text("Weight h of each unit's rows"), self.lattice, pulls.round(3))
        return (
            Text(
                "Each unit moves to a mean of all rows, in which a row's weight h falls with the "
                "steps from that unit to the row's nearest. The unit in line {line}, column "
                "{column} moves farthest.",
                line=line + 1,
                column=column + 1,
            ),
            Formula(
                Text("h at one step"), " = ", *bell, " = ", closeness(np.ones(1), self.radius)[0]
            ),
            Formula(
                "m = ",
                Fraction("Σ h x", "Σ h"),
                " = ",
                Fraction(coordinates(mean * mass), mass),
                " = ",
                coordinates(mean),
            ),
            Beside([_picture(space, self.lattice, self._title, self.after, winners), shares]),
        )

    def row_by_row(self) -> Iterator[Step]:
        return one_by_one(
            self._one_row, spread_sample(len(self.space.points), _ROWS_INSIDE).tolist()
        )

    @property
    def _title(self) -> Text:
        return Text("Round {number}", number=self.number)

    def _one_row(self, row: int) -> Report:
        space, plane = self.space, self.space.planes.for_arithmetic
        unit = int(finish(space.packed.take(slice(row, row + 1)).nearest(self.before))[0][0])
        line, column = divmod(unit, self.lattice.width)
        x, y = plane.place(space.packing.encoded(self.before[unit]))
        ends = np.append(plane.x.rows[row], x), np.append(plane.y.rows[row], y)
        grey, marks = np.full(len(space.points), -1), (Line(*ends, 1), Points(*ends, style="ring"))
        return (
            Text(
                "Row {row} is nearest to the unit in line {line}, column {column}.",
                row=space.name(row),
                line=line + 1,
                column=column + 1,
            ),
            centre_distance(space, row, self.before[unit]),
            _picture(space, self.lattice, self._title, self.before, grey, *marks),
        )


def _picture(
    space: Space, lattice: Lattice, title: Text, units: Floats, labels: Ints, *over: Layer
) -> Chart:
    plane = space.planes.for_arithmetic
    grid = grid_layers(plane, lattice, space.packing.encoded(units))
    return plane.chart(title, [plane.rows(labels, 0), *grid, *over])
