"""The replay of OPTICS: the walk from row to row while the plot grows, then its valleys."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.record import Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.optics.kernels import Walk
from algorithms.methods.cluster.optics.views import reachability_plot, reachability_working
from algorithms.methods.cluster.partition import stretches
from algorithms.methods.cluster.plane import segments
from algorithms.methods.cluster.space import Space
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Guide, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction

_STEPS = 40
_PATHS_UP_TO = 2000


def steps(space: Space, walk: Walk, labels: Ints, radius: float | None) -> Iterator[Step]:
    ends = np.unique(np.linspace(0, len(labels) - 1, _STEPS).round().astype(np.int64))
    yield from stretches(partial(_visit, space, walk), ends)
    yield Step(None, partial(_valleys, space, walk, labels, radius))


def _visit(space: Space, walk: Walk, visit: int) -> Report:
    row, plane = int(walk.order[visit]), space.planes.for_arithmetic
    source, x, y = int(walk.source[row]), plane.x.rows, plane.y.rows
    colours = np.full(len(x), -1)
    colours[walk.order[:visit]], colours[row] = 0, 1
    reached = walk.order[1 : visit + 1][-_PATHS_UP_TO:]
    sources = walk.source[reached]
    layers: list[Layer] = [
        Line(*segments(x[sources], y[sources], x[reached], y[reached]), None, thin=True),
        plane.rows(colours, 0),
        Points(x[row : row + 1], y[row : row + 1], style="ring"),
    ]
    title = Text("Visit {number} of {count}", number=visit + 1, count=len(x))
    distance = float(finish(space.distances(np.array([source]), np.array([row])))[0, 0])
    sentence, formula = reachability_working(walk, space.table, row, distance)
    plot = reachability_plot(walk, space.table, colours, visit + 1)
    measured = space.working(source, row) if visit else ()
    return sentence, *measured, formula, Beside([plane.chart(title, layers), plot])


def _valleys(space: Space, walk: Walk, labels: Ints, radius: float | None) -> Report:
    plane, count = space.planes.for_arithmetic, int(labels.max()) + 1
    plot = reachability_plot(walk, space.table, labels)
    if radius is None:
        sentence = Text(
            "Each innermost valley between a steep fall and a steep rise is a cluster, which gives "
            "{count:cluster|clusters}.",
            count=count,
        )
        formula = Formula(Fraction(Text("lower bar"), Text("higher bar")), " ≤ 1 − ξ")
    else:
        sentence = Text(
            "Each stretch of bars under the line is a cluster, with the row before it, which gives "
            "{count:cluster|clusters}.",
            count=count,
        )
        formula = Formula(Text("reachability"), " ≤ ε = ", radius)
        plot = replace(plot, layers=[*plot.layers, Guide("y", radius, "ε")])
    rows = plane.chart(Text("Clusters"), [plane.rows(labels, count)])
    return sentence, formula, Beside([rows, plot])
