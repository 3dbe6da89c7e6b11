"""The margin and the support vectors among the rows, and a machine to try settings on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Steps
from algorithms.contract.views import Option, Pick, Slider
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.methods.svm.machine import (
    SHAPES,
    Kernel,
    Machine,
    Shape,
    scaled_design,
    scaled_rows,
)
from algorithms.methods.svm.solver import solving
from algorithms.methods.svm.task import Task, restored
from algorithms.plots.contours import contour
from algorithms.plots.scatter import axis_picks, plottable, positions, row_points, telling_pair
from algorithms.report.blocks import Offer, Reply, Report
from algorithms.report.chart import Axis, Chart, Field, Labels, Layer, Line, Points
from algorithms.report.formula import Formula, Sub

ROWS_DRAWN = 1500
_SIDE = 110
_SHAPES: tuple[Shape, ...] = ("linear", "polynomial", "rbf")


def margin_chart(task: Task, machine: Machine, support: Ints, named: Sequence[int] = ()) -> Chart:
    """The rows of `task`, ringed if their ids are in `support`. The rows at the places `named` of
    the machine's own rows get labels.

    Two numbers are drawn as they are. With other inputs, a flat picture of the boundary would put
    rows on the wrong side of it, so one axis is the machine's own value.
    """
    rows, columns = task.rows, task.design.encoder.columns
    at_most = min(ROWS_DRAWN, 20 + 2_000_000 // (task.design.encoder.width + 1))
    drawn = np.union1d(spread_sample(len(rows), at_most), np.array(named, np.int64))
    sample = task.table.take(rows[drawn])
    numbers = not any(column.labelled for column in columns)
    if task.pair is None:
        chart, x, y = _tube(task, machine, sample, numbers and len(columns) == 1)
    elif numbers and len(columns) == 2:
        chart, x, y = _plane(task, machine, sample)
    else:
        chart, x, y = _band(task, machine, sample)
    ringed, marked = np.isin(sample.ids, support), np.searchsorted(drawn, named)
    points = Points(x, y, sample.ids) if task.pair is None else row_points(sample, x, y)
    rings = Points(x[ringed], y[ringed], name=Text("support vectors"), style="ring")
    layers = [*chart.layers, points, rings]
    if len(named):
        names = [Text("row {row}", row=number) for number in sample.ids[marked]]
        layers.append(Labels(x[marked], y[marked] + 0.07 * np.ptp(y), names, boxed=True))
    caption = Text("{count} sampled rows", count=sample.rows) if sample.rows < len(rows) else None
    return replace(chart, title=task.title, layers=layers, caption=caption, width=1.8)


def _plane(task: Task, machine: Machine, sample: Table) -> tuple[Chart, Floats, Floats]:
    encoder = task.design.encoder
    x, y = encoder.decode(encoder.encode(sample)).T
    xs, ys = _ticks(x, _SIDE), _ticks(y, _SIDE)
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])
    values = machine.values((grid - encoder.shift) / encoder.spread).reshape(_SIDE, _SIDE)
    box = xs[0], xs[-1], ys[0], ys[-1]
    sides = np.array(task.pair)[(values > 0) * 1]
    low, high = (contour(xs, ys, values, level) for level in (-1.0, 1.0))
    layers = (
        Field(sides, box, np.where(np.abs(values) < 1, 0.1, 0.6)),
        Line(
            np.append(low[0], high[0]),
            np.append(low[1], high[1]),
            None,
            Text("margin"),
            dashed=True,
            thin=True,
        ),
        Line(*contour(xs, ys, values, 0.0), None),
    )
    across, up = (Axis.of(column) for column in encoder.columns)
    return Chart("", replace(across, limits=box[:2]), replace(up, limits=box[2:]), layers), x, y


def _band(task: Task, machine: Machine, sample: Table) -> tuple[Chart, Floats, Floats]:
    x = machine.values(scaled_rows(task.design, sample))
    column = plottable(sample)[telling_pair(sample)[1]] if len(sample.inputs) > 1 else sample.y
    y = positions(_filled(column), sample, 1)
    xs, ys = _ticks(np.append(x, [-1.5, 1.5]), 400), _ticks(y, 2)
    box = xs[0], xs[-1], ys[0], ys[-1]
    field = Field(
        np.array(task.pair)[(xs[None] > 0) * 1], box, np.where(abs(xs[None]) < 1, 0.1, 0.6)
    )
    edges = np.array([-1, -1, np.nan, 1, 1]), np.array([*ys, np.nan, *ys])
    layers = (
        field,
        Line(*edges, None, Text("margin"), dashed=True, thin=True),
        Line(0 * ys, ys, None),
    )
    across = Axis(Text("The machine's value f(x)"), limits=box[:2])
    return Chart("", across, replace(Axis.of(column), limits=box[2:]), layers), x, y


def _tube(task: Task, machine: Machine, sample: Table, alone: bool) -> tuple[Chart, Floats, Floats]:
    encoder, y = task.design.encoder, sample.y.values
    if alone:
        x, across = encoder.decode(encoder.encode(sample))[:, 0], Axis.of(encoder.columns[0])
        xs = _ticks(x, 200)
        ys = restored(machine.values((xs[:, None] - encoder.shift) / encoder.spread), task.span)
    else:
        x = restored(machine.values(scaled_rows(task.design, sample)), task.span)
        across = replace(Axis.of(sample.y), title=Text("Fitted"))
        xs = ys = _ticks(np.append(x, y), 2)
    reach = task.epsilon * (task.span[1] - task.span[0])
    edges = np.r_[xs, np.nan, xs], np.r_[ys - reach, np.nan, ys + reach]
    layers: list[Layer] = [
        Line(*edges, None, Text("tube"), dashed=True, thin=True),
        Line(xs, ys, None),
    ]
    return Chart("", across, Axis.of(sample.y), layers), x, y


def _ticks(values: Floats, count: int) -> Floats:
    low, high = float(values.min()), float(values.max())
    margin = 0.08 * (high - low) or max(1.0, abs(low))
    return np.linspace(low - margin, high + margin, count)


def _filled(column: Column) -> Column:
    known = column.values[~np.isnan(column.values)]
    middle = np.sort(known)[len(known) // 2] if len(known) else 0.0
    return column.changed(values=np.where(np.isnan(column.values), middle, column.values))


def trial_options(table: Table, kernel: Kernel, c: float, epsilon: float) -> list[Option]:
    shape = 2 if kernel.gamma else int(kernel.degree > 1)
    return [
        *axis_picks(table)[: 1 + table.y.labelled],
        Pick("shape", Text("Kernel"), [Text(title) for title in SHAPES.values()], shape),
        Slider("power", Text("log C"), -2.0, 4.0, float(np.clip(np.log10(c), -2, 4))),
        *[Slider("epsilon", Text("Tube ε"), 0.0, 0.5, epsilon)] * (not table.y.labelled),
    ]


def trial(
    task: Task,
    kernel: Kernel,
    x: int,
    shape: int,
    power: float,
    y: int = -1,
    epsilon: float | None = None,
) -> Steps[Report]:
    """A new machine on two columns alone, where the whole margin can be seen; one for a number."""
    chosen = [plottable(task.table)[place] for place in dict.fromkeys((x, y)) if place >= 0]
    rows = task.rows[spread_sample(len(task.rows), ROWS_DRAWN)]
    table = task.table.with_columns([*chosen, task.table.y]).take(rows)
    task = replace(task, design=(yield from scaled_design(table)), table=table)
    tube = {} if epsilon is None else {"epsilon": round(epsilon, 3)}
    task = replace(task, epsilon=tube.get("epsilon", 0.0))
    scaled, c = scaled_rows(task.design, table), float(f"{10**power:.2g}")
    degree, gamma = max(kernel.degree, 2), kernel.gamma or None
    dual = task.dual(scaled, Kernel.of(_SHAPES[shape], degree, gamma, scaled), c)
    solution = yield from solving(dual)
    chart = margin_chart(task, solution.machine(dual), table.ids[solution.support])
    caption = Text(
        "A new machine on {names} alone, with C = {c}: {count} of {rows} rows are support vectors.",
        names=[column.name for column in chosen],
        c=c,
        count=len(solution.support),
        rows=table.rows,
    )
    adopt = partial(Reply, settings={"c": c, "kernel": _SHAPES[shape], **tube})
    return replace(chart, caption=caption), Offer(Text("Run with these settings"), adopt)


def explain_trial() -> Report:
    return (
        Text(
            "C is the price of each row inside the margin. A small C buys a wide margin that rests "
            "on many rows, and a large C a narrow one that follows single rows."
        ),
        Text(
            "A kernel bends the boundary: it is still straight, but in a space where rows are "
            "compared by the kernel."
        ),
    )


def meaning(kernel: Kernel, classifies: bool) -> Report:
    if classifies:
        sentence = Text(
            "The boundary, where f is 0, keeps as far from both classes as it can. Its margin "
            "reaches to f = −1 and f = 1. Only the rows on the margin, inside it or beyond it on "
            "the wrong side hold it in place: they are the support vectors."
        )
    else:
        sentence = Text(
            "An error inside the tube costs nothing, and a larger one costs in proportion to its "
            "size. Only the rows on the tube or outside it shape the fit: they are the support "
            "vectors."
        )
    return (
        sentence,
        Formula("f(x) = b + Σ ", Sub("β", "i"), " K(", Sub("x", "i"), ", x)"),
        Formula("K(a, b) = ", kernel.written()),
    )
