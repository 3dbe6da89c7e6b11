"""The pictures and working of boosting and winnowing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Bools, Floats
from algorithms.core.text import Text
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.explain.growth import Growth
from algorithms.plots.scatter import column_points, plottable, scatter, telling_pair
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Axis, Chart, Line, marked
from algorithms.report.formula import Formula, Fraction

_POINTS_AT_MOST = 2000


def explain_winnowing(kept: Sequence[str], dropped: Sequence[str]) -> Report:
    cells = [[Text("kept")]] * len(kept) + [[Text("dropped")]] * len(dropped)
    return (
        Text(
            "A trial tree is grown on half the rows. Columns that it never tests, or that do not "
            "help it on the other half, are dropped."
        ),
        Formula(Text("columns"), " = ", len(cells), " − ", len(dropped), " = ", len(kept)),
        Grid(Text("Winnowing"), [Text("Outcome")], cells, [*kept, *dropped]),
    )


def explain_trial(growth: Growth, member: int, wrong: Bools) -> Report:
    weights = growth.training.weights
    lost, total = float(weights @ wrong), float(weights.sum())
    return (
        Text(
            "Trial {number} grows a tree with {leaves:leaf|leaves} on the weighted rows, and gets "
            "{wrong:row|rows} wrong. Open this step to watch it grow.",
            number=member + 1,
            leaves=growth.final.leaves,
            wrong=wrong.sum(),
        ),
        Formula(
            Text("weighted error"),
            " = ",
            Fraction(lost, total),
            " = ",
            lost / total,
        ),
        growth.picture(),
    )


def explain_weights(training: Training, wrong: Bools, after: Floats) -> Report:
    lost, right = float(training.weights @ wrong), float(training.weights @ ~wrong)
    moved, count = (right - lost) / 4, int(wrong.sum())
    rows = spread_sample(training.table.rows, _POINTS_AT_MOST)
    table = training.table.take(rows)
    x, y = (plottable(table)[place] for place in telling_pair(table))
    sizes = np.clip(np.sqrt(after[rows] / after.mean()), 0.4, 4.0)
    points = replace(column_points(table, x, y), sizes=sizes)
    chart = scatter(
        Text("The rows' new weights"), x, y, [points, marked(points, wrong[rows], Text("wrong"))]
    )
    caption = Text("A point's area is its weight.")
    if len(rows) < training.table.rows:
        caption = Text(
            "A point's area is its weight. A sample of {count} rows is shown.", count=len(rows)
        )
    return (
        Text(
            "Weight moves from the right rows to the wrong ones, so that the next tree "
            "attends to those."
        ),
        Formula(Text("weight moved"), " = ", Fraction((right, " − ", lost), 4), " = ", moved),
        Formula(Text("each wrong row"), ": w + ", Fraction(moved, count), " = w + ", moved / count),
        Formula(
            Text("each right row"),
            ": w × (1 − ",
            Fraction(moved, right),
            ") = w × ",
            1 - moved / right,
        ),
        replace(chart, caption=caption),
    )


def explain_vote(own: Floats, together: Floats) -> Report:
    return (
        Text("The first {count} trials vote, each with its class probabilities.", count=len(own)),
        Formula(Text("training error"), ": ", together[0], " → ", together[-1]),
        error_chart(own, together),
    )


def about_boosting() -> Report:
    return (
        Text(
            "Later trials face the hard rows, so their own errors are often higher. But they err "
            "on different rows, and so the error of their vote falls."
        ),
    )


def error_chart(own: Floats, together: Floats) -> Chart:
    trials = np.arange(1.0, len(own) + 1)
    return Chart(
        Text("Boosting"),
        Axis(Text("Trial"), whole=True),
        Axis(Text("Error rate")),
        [
            Line(trials, own, 0, Text("Each trial, on its weights"), markers=True),
            Line(trials, together, 1, Text("The vote so far"), markers=True),
        ],
        caption=Text("Both are measured on the training rows."),
        height=1.6,
    )


def error_grid(own: Floats, together: Floats, leaves: Sequence[int]) -> Grid:
    heads = [Text("Leaves"), Text("Each trial, on its weights"), Text("The vote so far")]
    numbers = [str(trial + 1) for trial in range(len(own))]
    return Grid(Text("Trials"), heads, np.column_stack([leaves, own, together]), numbers)
