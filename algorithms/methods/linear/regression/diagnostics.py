"""Whether a regression can be trusted: a Q–Q plot of its errors, and the rows that sway it.

Residuals are internally studentised, and influence is Cook's distance (Cook 1977).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.linear.normal_equations import NormalEquations
from algorithms.methods.linear.plane import ROWS_DRAWN
from algorithms.report.blocks import Beside, Cell, Grid, Reply, Report
from algorithms.report.chart import Axis, Chart, Guide, Labels, Line, Points
from algorithms.report.formula import Formula, Fraction, Root, Sup

_LISTED = 10
_NAMED = 3
_TAIL = 200


@dataclass(frozen=True, eq=False)
class Influence:
    """A value for each row. A row that alone decides a coefficient has a leverage of 1, and NaN
    for the rest. `terms` counts the coefficients, in fractions if there is a ridge."""

    fitted: Floats
    leverage: Floats
    standardised: Floats
    cook: Floats
    terms: float


def influence(
    design: Design, weights: Floats, ridge: float, table: Table
) -> Steps[Influence | None]:
    """None for an exact fit, which leaves no errors to study."""
    if design.width + 1 >= table.rows:
        return None
    x = yield from aside(design.building(table, sparse_columns=1))
    fitted = x.net_inputs(weights[None])[:, 0]
    residuals = (table.y.values - fitted) / (table.y.span[1] - table.y.span[0] or np.inf)
    if np.abs(residuals).max() < 1e-12:
        return None
    equations = NormalEquations(x, residuals, table.weights, ridge)
    yield from aside(equations.solving())
    leverage = np.minimum((yield from equations.leverages()), 1.0)
    residuals, terms = residuals * np.sqrt(table.weights), float(leverage.sum())
    free = np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
    standardised = residuals / np.sqrt(free * (residuals @ residuals) / (table.rows - terms))
    return Influence(
        fitted, leverage, standardised, standardised**2 * leverage / free / terms, terms
    )


def diagnosing(design: Design, weights: Floats, ridge: float, table: Table) -> Steps[Report]:
    found = yield from influence(design, weights, ridge, table)
    if found is None:
        return (Text("The model fits every row exactly, so there are no errors to study."),)
    ranked = np.argsort(-found.cook, kind="stable")[: np.count_nonzero(np.isfinite(found.cook))]
    charts = _quantile_chart(found, table), _leverage_chart(found, table, ranked)
    return Beside(charts), _influence_grid(found, table, ranked[:_LISTED])


def explain() -> Report:
    return (
        Text(
            "The intervals and p-values assume normal errors. Such errors follow the line of the "
            "Q–Q plot; ends that bend away from it mean more large errors than that."
        ),
        Text(
            "A row with unusual inputs has a high leverage h. If its standardised residual r is "
            "large too, it pulls the fit towards itself. Cook's distance D measures that pull, "
            "for a model of k coefficients, and a row above 0.5 deserves a look."
        ),
        Formula("r = ", Fraction("y − ŷ", ("s ", Root("1 − h")))),
        Formula("D = ", Fraction(Sup("r", 2), "k"), " × ", Fraction("h", "1 − h")),
    )


def _quantile_chart(found: Influence, table: Table) -> Chart:
    from scipy.special import ndtri

    count = int(np.isfinite(found.standardised).sum())
    ranks = np.arange(count)
    ranks = np.unique(np.r_[ranks[:_TAIL], ranks[:: 1 + count // ROWS_DRAWN], ranks[-_TAIL:]])
    rows = np.argsort(found.standardised, kind="stable")[ranks]
    normal = ndtri((ranks + 1) / (count + 1))
    return Chart(
        Text("Q–Q plot of the errors"),
        Axis(Text("Normal quantile")),
        Axis(Text("Standardised residual")),
        (
            Line(normal[[0, -1]], normal[[0, -1]], None, thin=True),
            Points(normal, found.standardised[rows], table.ids[rows]),
        ),
        _thinned(len(rows), count),
    )


def _leverage_chart(found: Influence, table: Table, ranked: Ints) -> Chart:
    rows, named = np.union1d(spread_sample(table.rows, ROWS_DRAWN), ranked[:_TAIL]), ranked[:_NAMED]
    x, y = found.leverage, found.standardised
    sizes = 0.7 + 1.5 * np.sqrt(found.cook[rows] / (found.cook[ranked[0]] or 1.0))
    lift = 0.09 * float(np.ptp(y[ranked]))
    return Chart(
        Text("Influence of each row"),
        Axis(Text("Leverage")),
        Axis(Text("Standardised residual")),
        (
            Guide("y", 0.0),
            Points(x[rows], y[rows], table.ids[rows], sizes=sizes),
            Labels(x[named], y[named] + lift, _row_names(table, named)),
        ),
        _thinned(len(rows), table.rows) or Text("A larger point has a larger Cook's distance."),
    )


def _row_names(table: Table, rows: Ints) -> list[Label]:
    if (names := table.row_names) is not None:
        return [names.show(value) for value in names.values[rows]]
    return [Text("row {row}", row=number) for number in table.ids[rows]]


def _thinned(shown: int, count: int) -> Text | None:
    if shown == count:
        return None
    return Text("{shown} of {count} rows, the most extreme among them.", shown=shown, count=count)


def _influence_grid(found: Influence, table: Table, rows: Ints) -> Grid:
    def shown(value: float) -> Cell:
        return table.y.show(round(value)) if table.y.kind == "date" else float(value)

    measures = np.column_stack([found.standardised[rows], found.leverage[rows], found.cook[rows]])
    titles = (
        Text("Fitted"),
        Text("Standardised residual"),
        Text("Leverage"),
        Text("Cook's distance"),
    )
    cells = [
        [shown(table.y.values[row]), shown(found.fitted[row]), *line]
        for row, line in zip(rows, measures.tolist(), strict=True)
    ]
    strong = np.zeros((len(rows), 5), bool)
    strong[:, -1] = found.cook[rows] > 0.5
    return Grid(
        Text("The most influential rows"),
        [table.y.name, *titles],
        cells,
        _row_names(table, rows),
        strong=strong,
        on_cell=partial(_explain_row, found, table, rows),
    )


def _explain_row(found: Influence, table: Table, rows: Ints, line: int, _column: int) -> Reply:
    row = rows[line]
    size, leverage = abs(float(found.standardised[row])), float(found.leverage[row])
    factors = Fraction(Sup(size, 2), found.terms), " × ", Fraction(leverage, ("1 − ", leverage))
    sentence = Text(
        "Cook's distance says how far all the fitted values would move without row {row}.",
        row=table.ids[row],
    )
    working = Formula("D = ", *factors, " = ", float(found.cook[row]))
    return Reply(explain=(sentence, working), rows=table.ids[row : row + 1])
