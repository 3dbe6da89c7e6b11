"""The pictures of learning neurons: their rule, their curve and their path over the cost."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design_matrix import net_inputs
from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Label, Text
from algorithms.methods.linear.neurons.rules import Rule
from algorithms.methods.linear.plane import Plane
from algorithms.report.blocks import Report
from algorithms.report.chart import Axis, Chart, Field, Guide, Line, Points
from algorithms.report.formula import Formula, Fraction, Sub, Sup

_SURFACE_ROWS = 300
_SURFACE_SIDE = 140
_BANDS = 18


def weight_names(encoder: Encoder) -> list[Label]:
    return [Text("bias"), *encoder.names]


def law(rule: Rule) -> Report:
    """The learning rule, and what the learning curve counts."""
    change, value = Sub("Δw", "j"), Sub("x", "j")
    if rule == "perceptron":
        return (
            Text(
                "The curve counts the updates in each epoch. It reaches 0 only if a line can "
                "separate the classes."
            ),
            Formula(change, " = η (y − ŷ) ", value),
        )
    summed = "Σ " if rule == "batch" else ""
    squared = Sup("(y − z)", 2)
    cost = ("½ Σ ", squared) if summed else (Fraction(1, "n"), " Σ ½ ", squared)
    return (
        Text(
            "The cost should fall and level off. A rate that is too small crawls; one that is "
            "too large overshoots the minimum, and the cost grows."
        ),
        Formula("J = ", *cost),
        Formula(change, f" = η {summed}(y − z) ", value),
    )


def curve(
    rule: Rule, history: Sequence[float] | Floats, diverged: bool, resumed: Sequence[int]
) -> Chart:
    costs = np.array(history, np.float64)
    title = {
        "perceptron": Text("Updates"),
        "batch": Text("Half the summed squared error"),
        "stochastic": Text("Mean of half the squared error"),
    }[rule]
    counts, most = rule == "perceptron", float(costs.max(initial=1))
    log = not counts and len(costs) > 0 and costs.min() > 0
    log = bool(log and (diverged or costs.max() > 1000 * costs.min()))
    return Chart(
        Text("Learning curve"),
        Axis(Text("Epoch"), whole=True),
        Axis(title, log=log, whole=counts, limits=(-0.04 * most, 1.06 * most) if counts else None),
        (
            Line(np.arange(1.0, len(costs) + 1), costs, markers=len(costs) <= 60),
            *(Guide("x", epoch + 0.5, Text("new rows")) for epoch in resumed),
        ),
    )


def surface(
    rule: Rule, plane: Plane, weights: Floats, path: Floats, shown: Ints, diverged: bool
) -> Chart:
    """The first neuron's cost over two of its weights, with the way that it came."""
    aimed = plane.classes[int(len(plane.classes) == 2)]
    rows = spread_sample(len(plane.x), _SURFACE_ROWS)
    x = np.column_stack([np.ones(len(rows)), plane.x[rows]])
    aims = np.where(plane.sample.y.values[rows] == aimed, 1.0, -1.0)
    others = weights[:1].copy()
    others[0, shown] = 0.0
    rest, pair = net_inputs(others, plane.x[rows])[:, 0], x[:, shown]
    middle = (path.max(axis=0) + path.min(axis=0)) / 2
    reach = max(0.75 * float(np.ptp(path, axis=0).max()), 1e-3 * np.abs(middle).max(), 1e-6)
    if rule != "perceptron" and not diverged and np.abs(rest).max() < 1e50:
        lowest = np.linalg.lstsq(pair, aims - rest)[0]
        known = np.vstack([path, lowest])
        middle = (known.max(axis=0) + known.min(axis=0)) / 2
        reach = max(reach, 0.75 * float(np.ptp(known, axis=0).max()))
    steps = reach * ((2 * np.arange(_SURFACE_SIDE) + 1) / _SURFACE_SIDE - 1)
    shares = plane.sample.weights[rows] / plane.sample.weights[rows].sum()
    with np.errstate(all="ignore"):
        along = rest + (middle[0] + steps)[:, None] * pair[:, 0]
        costs = np.array(
            [_cost(rule, along + up * pair[:, 1], aims) @ shares for up in middle[1] + steps]
        )
    costs = np.nan_to_num(costs, nan=1e300, posinf=1e300)
    # Bands show the contours. Over a bowl, equal steps of the root are equally wide.
    rise = np.sqrt(costs - costs.min())
    banded = np.floor(_BANDS * rise / (rise.max() or 1.0))
    (left, bottom), (right, top) = middle - reach, middle + reach
    names = [Text("Weight of {name}", name=weight_names(plane.encoder)[place]) for place in shown]
    return Chart(
        Text("Share of wrong rows") if rule == "perceptron" else Text("Cost per row"),
        Axis(names[0], limits=(left, right)),
        Axis(names[1], limits=(bottom, top)),
        (
            Field(banded, (left, right, bottom, top)),
            Line(path[:, 0], path[:, 1], 1, markers=len(path) <= 60),
            Points(path[-1:, 0], path[-1:, 1], groups=1, style="centre"),
        ),
        Text(
            "Darker is lower. The neuron for {label} on {rows} rows, its other weights fixed.",
            label=plane.table.y.labels[aimed],
            rows=len(rows),
        ),
    )


def _cost(rule: Rule, nets: Floats, aims: Floats) -> Floats:
    if rule == "perceptron":
        return np.asarray((nets >= 0) != (aims > 0), np.float64)
    return 0.5 * (aims - nets) ** 2
